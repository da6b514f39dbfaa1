"""The sequential sparse Bayesian algorithm of Tipping and Faul (2003), for any likelihood.

The solver is a generator. It pauses whenever its model needs a pass over the data, so that
one pass can serve many fits.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
from scipy.linalg import lapack

T = TypeVar("T")
#: A computation that yields requests for data, is sent the answers, and returns a ``T``.
Paused = Generator[Any, Any, T]

ALIGNED = 0.999  # a column this close to one in the model is refused
SETTLED = 1e-3  # a change in log precision too small to make
TIE = 1e-6  # gains this close, relatively, are equal, and the lowest column wins
NO_GAIN = 1e-9
IN_SPAN = 1e-10  # share of a column that the model must leave unexplained for it to be added
PATIENCE = 100  # steps without a new best evidence; Laplace's approximation can cycle


class Move(NamedTuple):
    """One action on one column, and the prior precision that the column then has."""

    action: str
    column: int = -1
    alpha: float = math.inf


class Step(NamedTuple):
    """A move and the model after it, in standardised units."""

    action: str
    column: int
    log_evidence: float
    active: np.ndarray
    alpha: np.ndarray
    mean: np.ndarray
    bias: float
    beta: float


class Model(ABC):
    """A likelihood, and the Gaussian posterior of the weights of the active columns.

    The arrays are replaced, never changed in place, because steps keep them.
    """

    def __init__(self, centred: bool) -> None:
        self.centred = centred
        self.active = np.empty(0, dtype=np.intp)
        self.alpha = np.empty(0)  # prior precisions
        self.mean = np.empty(0)
        self.variance = np.empty(0)
        self.bias = 0.0
        self.beta = math.nan  # noise precision
        self.log_evidence = math.nan
        self.screens = False  # whether `candidates` offers only a shortlist, unless thorough

    @abstractmethod
    def start(self) -> Paused[Move]:
        """Take in the first column, if any is of use."""

    @abstractmethod
    def candidates(self, closed: np.ndarray, thorough: bool) -> Paused[np.ndarray]:
        """Return Q squared over S for every column, or 0 for one that is not on offer."""

    @abstractmethod
    def sparsity(self, column: int) -> float:
        """Return S for a column that was just offered."""

    @abstractmethod
    def overlaps(self, column: int) -> Paused[np.ndarray]:
        """Return the inner products of a column with the active ones."""

    @abstractmethod
    def apply(self, move: Move) -> Paused[None]:
        """Add, re-estimate or delete, and update the posterior."""

    def update_noise(self) -> bool:
        """Re-estimate the noise, if the likelihood has any. Return whether it moved."""
        return False

    def slot(self, move: Move) -> int:
        """Return the place of the move's column among the active ones."""
        return len(self.active) if move.action == "add" else self.active.tolist().index(move.column)

    def move_prior(self, move: Move, slot: int) -> None:
        """Make the move in `active` and `alpha`."""
        if move.action == "add":
            self.active = np.append(self.active, move.column)
            self.alpha = np.append(self.alpha, move.alpha)
        elif move.action == "delete":
            self.active, self.alpha = np.delete(self.active, slot), np.delete(self.alpha, slot)
        else:
            self.alpha = self.alpha.copy()
            self.alpha[slot] = move.alpha

    def step(self, move: Move) -> Step:
        """Record the present state."""
        state = self.log_evidence, self.active, self.alpha, self.mean, self.bias, self.beta
        return Step(move.action, move.column, *state)


def inverse_root(gram: np.ndarray, ridge: np.ndarray) -> np.ndarray:
    """Return the lower triangular R with ``R.T @ R == inv(gram + diag(ridge))``."""
    if not len(gram):
        return gram
    jitter = 0.0
    while jitter < 1:
        matrix = gram.copy()
        matrix.ravel()[:: len(gram) + 1] += ridge + jitter * gram.trace() if jitter else ridge
        try:
            return _invert_cholesky(matrix)
        except np.linalg.LinAlgError:  # rounding has made a near-singular matrix indefinite
            jitter = max(1e-15, 100 * jitter)
    raise np.linalg.LinAlgError("the posterior precision is not positive definite")


def _invert_cholesky(matrix: np.ndarray) -> np.ndarray:
    if len(matrix) <= 100:
        lower, failed = lapack.dpotrf(matrix.T, lower=True)
        if failed:
            raise np.linalg.LinAlgError
        return lapack.dtrtri(lower, lower=True, overwrite_c=True)[0]
    # By halves: on larger matrices SciPy's BLAS starts threads, which then compete with NumPy's.
    half, root = len(matrix) // 2, np.zeros_like(matrix)
    root[:half, :half] = first = _invert_cholesky(matrix[:half, :half])
    link = matrix[half:, :half] @ first.T
    root[half:, half:] = second = _invert_cholesky(matrix[half:, half:] - link @ link.T)
    root[half:, :half] = -second @ (link @ first)
    return root


def best_of(gains: np.ndarray, columns: np.ndarray | None = None) -> int:
    """Return the place of the largest gain; among near ties, that of the lowest column."""
    place = int(gains.argmax())
    top = float(gains[place])
    tied = (gains >= top - TIE * abs(top)).nonzero()[0]
    if len(tied) == 1:
        return place
    return int(tied[0] if columns is None else tied[columns[tied].argmin()])


def _choose(model: Model, barred: dict[int, set[int]], thorough: bool) -> Paused[Move]:
    """Pick the next move.

    Adding and re-estimating both gain ``(z - 1 - ln z) / 2`` in log evidence, with
    ``z = Q**2 / S``. For active columns the factors come from the posterior itself, which
    cancels less than the usual expressions.
    """
    active, alpha = model.active, model.alpha
    move, gain = Move("stop"), NO_GAIN
    if len(active):
        prior_share = alpha * model.variance  # alpha / (alpha + s)
        data_share = np.maximum(1 - prior_share, 1e-12)
        size = np.square(model.mean) * alpha
        z = size / data_share
        margin = z - prior_share  # of the sign of q**2 - s
        if margin[margin.argmin()] <= 0:
            gains = np.where(margin <= 0, -np.log(prior_share) - size / prior_share, -np.inf)
            return Move("delete", int(active[best_of(gains, active)]))
        gains = z - 1 - np.log(z)
        slot = best_of(gains, active)
        if gains[slot] > gain:
            gain = float(gains[slot])
            factor = float(data_share[slot] / margin[slot])
            if abs(math.log(factor)) >= SETTLED:
                move = Move("re-estimate", int(active[slot]), factor * float(alpha[slot]))
    closed = np.concatenate([active, list(barred)]) if barred else active
    ratios = yield from model.candidates(closed, thorough)
    best = float(ratios[ratios.argmax()])
    # Adding a duplicate gains as much as re-estimating its original, but is scored less exactly.
    if best > 1 and best - 1 - math.log(best) > gain * (1 + TIE) + NO_GAIN:
        column = best_of(ratios)
        return Move("add", column, model.sparsity(column) / (float(ratios[column]) - 1))
    return move


def solve(model: Model, max_iter: int) -> Paused[list[Step]]:
    """Maximise the evidence one column at a time. Return the start and each step."""
    steps = [model.step((yield from model.start()))]
    barred: dict[int, set[int]] = {}  # refused columns, and the active ones they resemble
    record, record_step = -math.inf, 0
    for number in range(1, max_iter + 1):
        move = yield from _choose(model, barred, thorough=False)
        if move.action == "stop" and model.screens:
            move = yield from _choose(model, barred, thorough=True)
        if number - record_step > PATIENCE:
            move = Move("stop")
        if move.action == "add":
            overlaps = yield from model.overlaps(move.column)
            # Once columns are centred, their signs are arbitrary.
            partners = model.active[(abs(overlaps) if model.centred else overlaps) > ALIGNED]
            if len(partners):
                barred[move.column] = set(partners.tolist())
                move = Move("refuse", move.column)
                record_step += 1
        elif move.action == "delete":
            barred = {c: rest for c, near in barred.items() if (rest := near - {move.column})}
        if move.action not in ("stop", "refuse"):
            yield from model.apply(move)
        stopping = move.action == "stop"
        if (stopping or number <= 10 or number % 5 == 0) and model.update_noise() and stopping:
            move = Move("noise")
        steps.append(model.step(move))
        if move.action == "stop":
            break
        if model.log_evidence > record + NO_GAIN:
            record, record_step = model.log_evidence, number
    return steps


def solve_together(
    models: Sequence[Model], max_iter: int, answer: Callable[[dict[int, Any]], dict[int, Any]]
) -> list[list[Step]]:
    """Solve several models in step.

    ``answer`` is given the waiting models' requests, by position, and answers one or more.
    """
    solvers = [solve(model, max_iter) for model in models]
    results: dict[int, list[Step]] = {}
    waiting: dict[int, Any] = {}
    answers: dict[int, Any] = dict.fromkeys(range(len(models)))
    while True:
        for number in list(answers):
            try:
                waiting[number] = solvers[number].send(answers.pop(number))
            except StopIteration as finished:
                results[number] = finished.value
                waiting.pop(number, None)
        if not waiting:
            return [results[number] for number in range(len(models))]
        answers = answer(waiting)
