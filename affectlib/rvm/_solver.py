"""Tipping and Faul's (2003) sequential algorithm, for regression and classification alike.

Each column has a prior precision ``alpha``, which is infinite while it is out of the model. Its
quality ``q`` says how well it matches what the other columns leave unexplained, and its sparsity
``s`` is the variance that ``q`` would have by chance. If ``q**2 > s`` the evidence peaks at
``alpha = s**2 / (q**2 - s)``. Otherwise it is highest without the column.

Those are the textbook rules. The guarded rules differ in `_chance`, `_freedom_spent` and
`_look_ahead`, and never refuse a near copy.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple, Protocol

import numpy as np

from affectlib.rvm._threads import Paused

TIE = 1e-6  # gains this close, relatively, are equal, and the lowest column wins
NO_GAIN = 1e-9
SETTLED = 1e-3  # a change in log alpha too small to make
PATIENCE = 100  # steps without a new best evidence; Laplace's approximation can cycle
IN_SPAN = 1e-12  # share of a column that the model must leave unexplained for it to be added
ALIGNED = 0.999  # the textbook rules refuse a column this close to one in the model
LOOK_AHEAD = 10  # columns that the guarded rules try together before they stop
LOOSEN = 1e-4  # the factor on the active precisions while they do
FLAT = 1e-12  # alpha / s of a prior that leaves its weight free


class Move(NamedTuple):
    """One action on one column, and the prior precision that the column then has."""

    action: str
    column: int = -1
    alpha: float = math.inf
    gain: float = NO_GAIN  # twice the rise in log evidence


class Step(NamedTuple):
    """A move and the model after it, in standardised units."""

    action: str
    column: int
    log_evidence: float
    active: np.ndarray
    alpha: np.ndarray
    mean: np.ndarray
    bias: float
    beta: float  # the noise's precision


class Posterior(Protocol):
    """What the algorithm asks of a likelihood. The arrays have one entry an active column."""

    active: np.ndarray
    alpha: np.ndarray
    mean: np.ndarray
    variance: np.ndarray
    log_evidence: float
    bias: float
    beta: float
    capacity: float  # columns that would fit the rows perfectly, were they noise
    n_columns: int  # that are not constant

    def textbook_start(self) -> Move:
        """Choose the first column as SparseBayes does."""

    def set_prior(self, active: np.ndarray, alpha: np.ndarray) -> Paused[None]:
        """Find the posterior after one column is appended or removed, or precisions change."""

    def update_noise(self, cost: float) -> bool:
        """Re-estimate any noise at ``cost`` degrees of freedom a weight. Say whether it moved."""

    def factors(self, closed: list[int], exact: bool) -> Paused[tuple[np.ndarray, np.ndarray]]:
        """Return each column's ``s`` and ``q**2 / s``. Unless exact, poor ones may get zero."""

    def overlaps(self, column: int) -> Paused[np.ndarray]:
        """Return a column's cosine with each active one, unsigned if they are centred."""


def maximise_evidence(model: Posterior, max_iter: int, textbook: bool) -> Paused[list[Step]]:
    """Take the best move until none gains. Return the start and each step."""
    refused: dict[int, set[int]] = {}  # a column, and the active ones that it resembles
    steps: list[Step] = []
    summit = -math.inf  # the evidence when the fit last came to rest
    record, idle = -math.inf, 0
    move = model.textbook_start() if textbook else (yield from _addition(model, textbook, ()))
    move = move._replace(action="start")
    while True:
        yield from _make(model, move)
        if move.action == "stop" or 0 < len(steps) <= 10 or (steps and len(steps) % 5 == 0):
            moved = model.update_noise(1 if textbook else _freedom_spent(model))
            move = Move("noise") if moved and move.action == "stop" else move
        taken = [_record(model, move)]
        if move.action == "stop" and not textbook and model.log_evidence > summit + 0.01:
            summit, record = model.log_evidence, -math.inf
            taken = (yield from _look_ahead(model)) or taken
        steps += taken
        if steps[-1].action == "stop" or len(steps) > max_iter:
            return steps[: max_iter + 1]
        if len(steps) > 1 and model.log_evidence > record + NO_GAIN:
            record, idle = model.log_evidence, 0
        elif move.action not in ("start", "refuse"):
            idle += 1
        move = (
            (yield from _best_move(model, textbook, refused)) if idle < PATIENCE else Move("stop")
        )
        if textbook:
            move = yield from _refuse_near_copy(model, move, refused)


def _make(model: Posterior, move: Move) -> Paused[None]:
    slot = model.active == move.column
    if move.action == "delete":
        yield from model.set_prior(model.active[~slot], model.alpha[~slot])
    elif move.action == "re-estimate":
        yield from model.set_prior(model.active, np.where(slot, move.alpha, model.alpha))
    elif move.alpha < math.inf:
        active, alpha = np.append(model.active, move.column), np.append(model.alpha, move.alpha)
        yield from model.set_prior(active, alpha)


def _record(model: Posterior, move: Move) -> Step:
    state = model.log_evidence, model.active, model.alpha, model.mean, model.bias, model.beta
    return Step(move.action, move.column, *state)


def _best_move(model: Posterior, textbook: bool, refused: Iterable[int]) -> Paused[Move]:
    """A deletion comes first. Otherwise the larger gain wins."""
    revision = _revision(model.active, model.alpha, model.mean, model.variance)
    if revision.action == "delete":
        return revision
    # Adding a duplicate gains as much as re-estimating its original, but is scored less exactly.
    to_beat = revision.gain * (1 + TIE) + NO_GAIN
    addition = yield from _addition(model, textbook, refused)
    if addition.gain <= to_beat and revision.action == "stop":
        addition = yield from _addition(model, textbook, refused, exact=True)
    return addition if addition.gain > to_beat else revision


def _revision(active: np.ndarray, alpha: np.ndarray, mean: np.ndarray, var: np.ndarray) -> Move:
    """Return the best deletion or, if none is due, the best re-estimate."""
    if not len(active):
        return Move("stop")
    # Taken from the posterior, s and q cancel less than in the paper's expressions.
    s = np.maximum(1 / var - alpha, 1e-12 / var)
    q2 = (mean / var) ** 2
    if (useless := q2 <= s).any():
        gains = np.where(useless, np.log1p(s / alpha) - q2 / (s + alpha), -np.inf)
        return Move("delete", int(active[best_of(gains, active)]))
    z = q2 / s * alpha * var
    gains = z - 1 - np.log(z)
    slot = best_of(gains, active)
    revised = s[slot] / (q2[slot] / s[slot] - 1)
    if gains[slot] <= NO_GAIN or abs(math.log(revised / alpha[slot])) < SETTLED:
        return Move("stop", gain=max(gains[slot], NO_GAIN))
    return Move("re-estimate", int(active[slot]), revised, gains[slot])


def _addition(
    model: Posterior, textbook: bool, refused: Iterable[int], exact: bool = False
) -> Paused[Move]:
    """Return the best addition, if its ``q**2 / s`` is high enough."""
    s, z = yield from _open_factors(model, refused, exact)
    column = best_of(z)
    ratio = z[column]
    if ratio <= (1 if textbook else _chance(model)):
        return Move("stop")
    return Move("add", column, s[column] / (ratio - 1), ratio - 1 - math.log(ratio))


def _open_factors(
    model: Posterior, refused: Iterable[int], exact: bool
) -> Paused[tuple[np.ndarray, np.ndarray]]:
    """Return ``s`` and ``q**2 / s``, with a ratio of zero for columns that cannot be added."""
    closed = [*model.active.tolist(), *refused]
    s, z = yield from model.factors(closed, exact)
    z = z.copy()
    z[closed] = 0
    return s, z


def _chance(model: Posterior) -> float:
    """Return the ``q**2 / s`` that the next column would reach if it were useless.

    Among ``p`` useless columns, the ``k``-th best reaches about ``2 ln(p / k)``. The bar rises
    again as the model uses up the rows.
    """
    k, p = len(model.active), max(model.n_columns, 1)
    return max(1, 2 * math.log(p / (k + 1)) / max(1 - k / model.capacity, 1e-9))


def _freedom_spent(model: Posterior) -> float:
    """Return the degrees of freedom that a kept weight costs, with the search for its column."""
    return 1 + math.sqrt(2 * math.log(max(model.n_columns, 1) / max(len(model.active), 1)))


def _look_ahead(model: Posterior) -> Paused[list[Step]]:
    """Return additions that beat chance together though the first fails alone, or none.

    Columns that share one large, useless part help only in combination: broad kernels do, and so
    do features with the same outlying rows. Loose priors let their weights cancel that part.
    """
    steps, surplus = [], 0.0
    yield from model.set_prior(model.active, model.alpha * LOOSEN)
    for _ in range(min(LOOK_AHEAD, int(model.capacity - len(model.active)) // 2)):
        s, z = yield from _open_factors(model, (), exact=False)
        column, bar = best_of(z), _chance(model)
        if not z[column] > 0:
            break
        if z[column] > bar:
            move = Move("add", column, s[column] / (z[column] - 1))
        else:  # the largest q brings the most that is new
            column = best_of(z * np.where(z > 0, s, 0))
            move = Move("add", column, s[column] * FLAT)
        yield from _make(model, move)
        steps.append(_record(model, move))
        surplus += z[column] - bar
        if surplus > 0:
            return steps
    return []


def _refuse_near_copy(model: Posterior, move: Move, refused: dict[int, set[int]]) -> Paused[Move]:
    """Bar a column that resembles active ones, until they have all been deleted."""
    if move.action == "delete":
        for column in list(refused):
            refused[column].discard(move.column)
            if not refused[column]:
                del refused[column]
    elif move.action == "add":
        resembled = model.active[(yield from model.overlaps(move.column)) > ALIGNED]
        if len(resembled):
            refused[move.column] = set(resembled.tolist())
            return Move("refuse", move.column)
    return move


def best_of(gains: np.ndarray, columns: np.ndarray | None = None) -> int:
    """Return the place of the largest gain; among near ties, that of the lowest column."""
    top = gains.max()
    tied = np.flatnonzero(gains >= top - TIE * abs(top))
    return int(tied[0 if columns is None else columns[tied].argmin()])
