"""The rules of Tipping and Faul's (2003) sequential algorithm, for any likelihood.

A step is `revise`, then `choose` unless that deletes, then `vet` if that adds, then `make`. The
likelihood updates its posterior, and `count` ends the step.
"""

import math
from typing import NamedTuple

import numpy as np

from affectlib.rvm._compiled import compiled, inner

ACTIONS = ("start", "add", "re-estimate", "delete", "refuse", "noise", "stop")
START, ADD, REESTIMATE, DELETE, REFUSE, NOISE, STOP = range(len(ACTIONS))

ALIGNED = 0.999  # a column this close to one in the model is refused
SETTLED = 1e-3  # a change in log precision too small to make
TIE = 1e-6  # gains this close, relatively, are equal, and the lowest column wins
NO_GAIN = 1e-9
IN_SPAN = 1e-10  # share of a column that the model must leave unexplained for it to be added
PATIENCE = 100  # steps without a new best evidence; Laplace's approximation can cycle


class Move(NamedTuple):
    """One action on one column, and the prior precision that the column then has."""

    action: int
    column: int
    slot: int  # its place among the active columns
    alpha: float


class Prior(NamedTuple):
    """The columns in the model, and those kept out. Steps keep the arrays, so none is changed."""

    active: np.ndarray
    alpha: np.ndarray  # their precisions
    refused: np.ndarray  # a refused column, once for each active one that it resembles
    resembled: np.ndarray


class Progress(NamedTuple):
    """How long a fit has run, and how long since it last gained."""

    n_steps: int = -1  # the start is not counted
    record: float = -math.inf  # the best log evidence
    idle_steps: int = 0


HALT = Move(STOP, -1, -1, math.inf)
EMPTY_START = Move(START, -1, -1, math.inf)  # no column is of any use
NO_COLUMNS = Prior(np.empty(0, np.intp), np.empty(0), np.empty(0, np.intp), np.empty(0, np.intp))


@compiled
def best_of(gains: np.ndarray) -> int:
    """Return the place of the largest gain; among near ties, the first."""
    top = -math.inf
    for gain in gains:
        top = gain if gain > top else top
    for place in range(len(gains)):
        if gains[place] >= top - TIE * abs(top):
            return place
    return 0


@compiled
def revise(prior: Prior, mean: np.ndarray, variance: np.ndarray) -> tuple[Move, float]:
    """Return the best move among the active columns, and twice its gain in log evidence.

    A deletion comes first. Re-estimating gains ``(z - 1 - ln z) / 2``, with ``z = Q**2 / S``. The
    factors come from the posterior itself, which cancels less than the usual expressions.
    """
    gains, revised = np.empty(len(mean)), np.empty(len(mean))
    deleting = False
    for slot in range(len(mean)):
        prior_share = prior.alpha[slot] * variance[slot]  # alpha / (alpha + s)
        data_share = 1 - prior_share if 1 - prior_share > 1e-12 else 1e-12
        size = mean[slot] * mean[slot] * prior.alpha[slot]
        z = size / data_share
        if z > prior_share:  # q**2 > s
            gains[slot] = z - 1 - math.log(z)
            revised[slot] = prior.alpha[slot] * data_share / (z - prior_share)
        else:
            gains[slot], revised[slot] = -math.log(prior_share) - size / prior_share, math.inf
            deleting = True
    top = -math.inf
    for slot in range(len(mean)):
        if deleting and revised[slot] < math.inf:
            gains[slot] = -math.inf
        top = gains[slot] if gains[slot] > top else top
    best = -1
    for slot in range(len(mean)):
        tied = gains[slot] >= top - TIE * abs(top)
        if tied and (best < 0 or prior.active[slot] < prior.active[best]):
            best = slot
    if best < 0 or not (deleting or gains[best] > NO_GAIN):
        return HALT, NO_GAIN
    if abs(math.log(revised[best] / prior.alpha[best])) < SETTLED:
        return HALT, gains[best]
    action = DELETE if deleting else REESTIMATE
    return Move(action, prior.active[best], best, revised[best]), gains[best]


@compiled
def choose(
    prior: Prior, revision: Move, gain: float, ratios: np.ndarray, sparsity: np.ndarray
) -> Move:
    """Return the best addition if it beats the revision, given each column's Q**2 / S and S."""
    for column in prior.active:
        ratios[column] = 0
    for column in prior.refused:
        ratios[column] = 0
    column = best_of(ratios)
    z = ratios[column]
    # Adding a duplicate gains as much as re-estimating its original, but is scored less exactly.
    if z > 1 and z - 1 - math.log(z) > gain * (1 + TIE) + NO_GAIN:
        return Move(ADD, column, len(prior.active), sparsity[column] / (z - 1))
    return revision


@compiled
def vet(prior: Prior, move: Move, overlaps: np.ndarray, centred: bool) -> tuple[Prior, Move]:
    """Refuse an addition whose inner product with an active column is too near to one."""
    refused, resembled = prior.refused, prior.resembled
    for slot in range(len(prior.active)):
        # Once columns are centred, their signs are arbitrary.
        if (abs(overlaps[slot]) if centred else overlaps[slot]) > ALIGNED:
            refused = _put(refused, len(refused), move.column)
            resembled = _put(resembled, len(resembled), prior.active[slot])
            move = Move(REFUSE, move.column, -1, math.inf)
    return Prior(prior.active, prior.alpha, refused, resembled), move


@compiled
def make(prior: Prior, move: Move) -> Prior:
    """Return the prior after a move. A deletion frees the columns that were refused for it."""
    active, alpha, refused, resembled = prior
    if move.action == DELETE:
        active, alpha = _without(active, move.slot), _without(alpha, move.slot)
        for place in range(len(refused) - 1, -1, -1):
            if resembled[place] == move.column:
                refused, resembled = _without(refused, place), _without(resembled, place)
    elif move.slot >= 0:
        active, alpha = _put(active, move.slot, move.column), _put(alpha, move.slot, move.alpha)
    return Prior(active, alpha, refused, resembled)


@compiled
def count(progress: Progress, move: Move, log_evidence: float) -> Progress:
    """Count a step. A refusal does not try the patience."""
    if move.action != START and log_evidence > progress.record + NO_GAIN:
        return Progress(progress.n_steps + 1, log_evidence, 0)
    idle = move.action != START and move.action != REFUSE
    return Progress(progress.n_steps + 1, progress.record, progress.idle_steps + idle)


@inner
def _put(values: np.ndarray, place: int, value: float) -> np.ndarray:
    """Return a copy with one value replaced, or appended."""
    copy = np.empty(len(values) + (place == len(values)), values.dtype)
    for other in range(len(values)):
        copy[other] = values[other]
    copy[place] = value
    return copy


@inner
def _without(values: np.ndarray, place: int) -> np.ndarray:
    copy = np.empty(len(values) - 1, values.dtype)
    for other in range(len(copy)):
        copy[other] = values[other + (other >= place)]
    return copy
