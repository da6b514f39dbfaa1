"""Regression: the Gaussian likelihood, worked from inner products alone."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from affectlib.rvm import _rules as rules
from affectlib.rvm._cholesky import inverse_root
from affectlib.rvm._compiled import compiled, inner
from affectlib.rvm._rules import Move, Prior, Progress
from affectlib.rvm._solver import Paused, Step


@dataclass(frozen=True)
class Problem:
    """All that regression needs of the data, besides some rows of the Gram matrix.

    Columns have unit length, and the target a mean square of one (or is all zero).
    """

    n_rows: int
    centred: bool
    centre: np.ndarray  # a basis vector is (column - centre) * gain
    gain: np.ndarray
    projections: np.ndarray  # of the standardised target on the basis
    target_centre: float
    target_scale: float
    target_variance: float = 1.0  # below one if the target is not centred


class Wanted(NamedTuple):
    """A request for one row of the Gram matrix, with clues to the rows wanted next."""

    column: int
    steps_left: int  # after the one that adds it
    prior: Prior
    residual: np.ndarray  # Q / beta for each column
    unexplained: np.ndarray  # S / beta


class _Data(NamedTuple):
    """A problem as compiled code takes it."""

    projections: np.ndarray
    lengths: np.ndarray  # of the columns: one, or zero
    centred: bool
    freedom: float  # a centred fit has an intercept with a flat prior
    energy: float  # the target's sum of squares
    log_scale: float
    largest_beta: float
    max_iter: int


class _Posterior(NamedTuple):
    """The exact posterior. Re-estimates change ``inverse`` and ``residual`` in place."""

    mean: np.ndarray
    inverse: np.ndarray  # its covariance times beta
    residual: np.ndarray
    misfit: float  # squared error and penalty, over beta
    log_evidence: float


def solve(
    problem: Problem, gram_row: Callable[[int], np.ndarray | None], max_iter: int
) -> Paused[tuple[list[Step], dict[int, np.ndarray]]]:
    """Maximise the evidence. Return the start and each step, and the Gram rows that were used.

    ``gram_row`` returns one row of the Gram matrix, or None until it has been requested.
    """
    variance = max(problem.target_variance, 1e-6)
    data = _Data(
        problem.projections,
        (problem.gain > 0).astype(float),
        bool(problem.centred),
        float(problem.n_rows - problem.centred),
        float(problem.n_rows if problem.target_scale else 0),
        math.log(problem.target_scale or 1),
        1e6 / variance,
        min(int(max_iter), 2**62),
    )
    prior, progress, beta = rules.NO_COLUMNS, Progress(), 100 / variance
    residual, unexplained = problem.projections, data.lengths.copy()
    move = _first_move(problem.projections, beta)
    store = np.empty((16, len(unexplained)))  # the active rows of the Gram matrix
    steps: list[Step] = []
    fetched: dict[int, np.ndarray] = {}
    while move.action != rules.STOP:
        if move.slot >= 0:
            row = fetched.get(move.column)
            while row is None and (row := gram_row(move.column)) is None:
                yield Wanted(move.column, data.max_iter - len(steps), prior, residual, unexplained)
            if move.slot == len(store):
                store = np.concatenate([store, store])
            store[move.slot] = fetched[move.column] = row
        taken, move, prior, progress, beta, residual = _advance(
            data, move, prior, progress, beta, store, unexplained
        )
        steps += [Step(rules.ACTIONS[step[0]], *step[1:]) for step in taken]
    return steps, fetched


def _first_move(projections: np.ndarray, beta: float) -> Move:
    column = rules.best_of(abs(projections))
    q2 = (beta * projections.item(column)) ** 2
    if q2 < 1e-20:
        return rules.EMPTY_START
    return Move(rules.START, column, 0, beta**2 / (q2 - beta) if q2 > beta else 1000.0)


@compiled
def _advance(
    data: _Data,
    move: Move,
    prior: Prior,
    progress: Progress,
    beta: float,
    store: np.ndarray,
    unexplained: np.ndarray,
) -> tuple[list[tuple], Move, Prior, Progress, float, np.ndarray]:
    """Add a column, and step on until the next addition, which needs a row, or the end."""
    prior = rules.make(prior, move)
    posterior = _factorise(data, prior, beta, store, unexplained, move.slot)
    steps = []
    while True:
        number, stopping = progress.n_steps + 1, move.action == rules.STOP
        if number and (stopping or number <= 10 or number % 5 == 0):
            revised = _noise_precision(data, prior, beta, posterior)
            if abs(math.log(revised / beta)) > 1e-6:
                beta = revised
                move = Move(rules.NOISE, -1, -1, math.inf) if stopping else move
            posterior = _factorise(data, prior, beta, store, unexplained, 0)
        evidence, mean = posterior.log_evidence, posterior.mean
        active, alpha = prior.active, prior.alpha
        steps.append((move.action, move.column, evidence, active, alpha, mean, 0.0, beta))
        progress = rules.count(progress, move, evidence)
        if move.action == rules.STOP or number == data.max_iter:
            move = rules.HALT
            break
        prior, move = _next_move(data, prior, progress, beta, posterior, store, unexplained)
        if move.action == rules.ADD:
            break
        if move.slot >= 0:
            posterior = _change_precision(move, prior, beta, posterior, store, unexplained)
            prior = rules.make(prior, move)
        if move.action == rules.DELETE:
            for row in range(move.slot, len(prior.active)):
                for column in range(len(unexplained)):
                    store[row, column] = store[row + 1, column]
            posterior = _factorise(data, prior, beta, store, unexplained, len(mean))
    return steps, move, prior, progress, beta, posterior.residual


@inner
def _next_move(
    data: _Data,
    prior: Prior,
    progress: Progress,
    beta: float,
    posterior: _Posterior,
    store: np.ndarray,
    unexplained: np.ndarray,
) -> tuple[Prior, Move]:
    if progress.idle_steps >= rules.PATIENCE:
        return prior, rules.HALT
    variance = np.empty(len(prior.active))
    for slot in range(len(variance)):
        variance[slot] = posterior.inverse[slot, slot] / beta
    move, gain = rules.revise(prior, posterior.mean, variance)
    if move.action == rules.DELETE:
        return prior, move
    ratios, sparsity = np.empty(len(unexplained)), np.empty(len(unexplained))
    residual = posterior.residual
    for column in range(len(ratios)):
        sparsity[column] = beta * unexplained[column]
        ratio = beta * residual[column] * residual[column] / unexplained[column]
        ratios[column] = ratio if unexplained[column] > rules.IN_SPAN else 0
    move = rules.choose(prior, move, gain, ratios, sparsity)
    if move.action == rules.ADD:
        return rules.vet(prior, move, store[:, move.column], data.centred)
    return prior, move


@inner
def _factorise(
    data: _Data,
    prior: Prior,
    beta: float,
    store: np.ndarray,
    unexplained: np.ndarray,
    n_counted: int,
) -> _Posterior:
    """Find the posterior afresh, and bring ``unexplained`` up to date.

    It already allows for the first ``n_counted`` active columns.
    """
    size = len(prior.active)
    gram, ridge, whitened = np.empty((size, size)), np.empty(size), np.empty(size)
    for slot in range(size):
        ridge[slot] = prior.alpha[slot] / beta
        for other in range(slot + 1):
            gram[slot, other] = store[slot, prior.active[other]]
    root = inverse_root(gram, ridge)
    misfit, volume = data.energy, 0.0
    for slot in range(size):
        along = 0.0
        for other in range(slot + 1):
            along += root[slot, other] * data.projections[prior.active[other]]
        whitened[slot] = along
        misfit -= along * along
        volume += math.log(ridge[slot] * root[slot, slot] * root[slot, slot])
    mean = np.dot(whitened, root)
    residual = np.dot(mean, store[:size])
    for column in range(len(residual)):
        residual[column] = data.projections[column] - residual[column]
        if n_counted == 0:
            unexplained[column] = data.lengths[column]
    if 0 <= n_counted < size:
        explained = np.dot(root[n_counted:], store[:size])
        for row in range(len(explained)):
            for column in range(len(unexplained)):
                unexplained[column] -= explained[row, column] * explained[row, column]
    noise = math.log(2 * math.pi / beta) + 2 * data.log_scale
    log_evidence = (volume - data.freedom * noise - beta * misfit) / 2
    return _Posterior(mean, np.dot(root.T, root), residual, misfit, log_evidence)


@inner
def _change_precision(
    move: Move,
    prior: Prior,
    beta: float,
    posterior: _Posterior,
    store: np.ndarray,
    unexplained: np.ndarray,
) -> _Posterior:
    """Update by rank one. Rounding cannot build up: each update of the noise starts afresh."""
    old_mean, inverse, residual, misfit, log_evidence = posterior
    along = inverse[move.slot].copy()
    old, own, moved = prior.alpha[move.slot], along[move.slot], old_mean[move.slot]
    weight = 1 / own
    if move.action == rules.REESTIMATE:
        # The factor by which the precision's determinant grows, kept within its true bounds.
        growth = max(1 + (move.alpha - old) / beta * own, min(move.alpha / old, 1.0))
        weight = (move.alpha - old) / beta / growth
        misfit += weight * moved * moved
        log_evidence += (math.log(move.alpha / old / growth) - beta * weight * moved * moved) / 2
    change = np.dot(along, store[: len(along)])
    for column in range(len(change)):
        unexplained[column] += weight * change[column] * change[column]
        residual[column] += weight * moved * change[column]
    mean = np.empty(len(along))
    for slot in range(len(along)):
        mean[slot] = old_mean[slot] - weight * moved * along[slot]
        factor = weight * along[slot]
        for other in range(len(along)):
            inverse[slot, other] -= factor * along[other]
    return _Posterior(mean, inverse, residual, misfit, log_evidence)


@inner
def _noise_precision(data: _Data, prior: Prior, beta: float, posterior: _Posterior) -> float:
    squares, freedom = posterior.misfit, data.freedom
    for slot in range(len(prior.active)):
        ridge = prior.alpha[slot] / beta
        squares -= ridge * posterior.mean[slot] * posterior.mean[slot]
        freedom -= 1 - ridge * posterior.inverse[slot, slot]
    freedom = max(freedom, 1e-9)
    return freedom / max(squares, freedom / data.largest_beta)
