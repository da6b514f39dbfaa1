"""Regression: the Gaussian likelihood, worked from inner products alone."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from affectlib.rvm._solver import IN_SPAN, Model, Move, Paused, best_of, inverse_root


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
    active: np.ndarray
    scores: np.ndarray  # Q / sqrt(S) for each column


class GaussianModel(Model):
    """The exact posterior. A centred fit has an intercept with a flat prior.

    Parameters
    ----------
    problem : Problem
    gram_row : callable
        Returns one row of the Gram matrix, or None until it has been requested.
    """

    def __init__(self, problem: Problem, gram_row: Callable[[int], np.ndarray | None]) -> None:
        super().__init__(problem.centred)
        self.problem, self._gram_row = problem, gram_row
        self._freedom = problem.n_rows - problem.centred
        self._energy = problem.n_rows if problem.target_scale else 0
        self._lengths = (problem.gain > 0).astype(float)
        self._cross = np.empty((0, len(problem.gain)))  # the active rows of the Gram matrix
        self._gram = np.empty((0, 0))
        self._scores = problem.projections
        self.fetched: dict[int, np.ndarray] = {}
        variance = max(problem.target_variance, 1e-6)
        self._largest_beta = 1e6 / variance
        self.beta = 100 / variance
        self._factorise(rescore=True)

    def _factorise(self, rescore: bool) -> np.ndarray:
        """Find the posterior afresh, and return the root of its covariance times beta."""
        ridge = self.alpha / self.beta
        root = inverse_root(self._gram, ridge)
        whitened = root.dot(self.problem.projections[self.active])
        self.mean = whitened.dot(root)
        self._inverse = root.T.dot(root)
        self.variance = self._inverse.diagonal() / self.beta
        self._misfit = self._energy - float(whitened.dot(whitened))
        self._residual = self.problem.projections - self.mean.dot(self._cross)  # Q / beta
        if rescore:
            explained = root.dot(self._cross)
            # S / beta
            self._unexplained = self._lengths - np.einsum("ij,ij->j", explained, explained)
        noise = math.log(2 * math.pi / self.beta) + 2 * math.log(self.problem.target_scale or 1)
        volume = float(np.log(ridge * root.diagonal() ** 2).sum())
        self.log_evidence = (volume - self._freedom * noise - self.beta * self._misfit) / 2
        return root

    def start(self) -> Paused[Move]:
        column = best_of(abs(self.problem.projections))
        q2 = (self.beta * self.problem.projections[column]) ** 2
        if q2 < 1e-20:
            return Move("start")
        alpha = self.beta**2 / (q2 - self.beta) if q2 > self.beta else 1000.0
        yield from self.apply(Move("add", column, alpha))
        return Move("start", column)

    def candidates(self, closed: np.ndarray, thorough: bool) -> Paused[np.ndarray]:
        yield from ()
        self._scores = self._residual / np.sqrt(np.maximum(self._unexplained, IN_SPAN) / self.beta)
        self._scores[self._unexplained <= IN_SPAN] = 0
        self._scores[closed] = 0
        return np.square(self._scores)

    def sparsity(self, column: int) -> float:
        return self.beta * self._unexplained[column]

    def overlaps(self, column: int) -> Paused[np.ndarray]:
        yield from ()
        return self._cross[:, column]

    def apply(self, move: Move) -> Paused[None]:
        slot = self.slot(move)
        if move.action == "add":
            row = self.fetched.get(move.column)
            while row is None and (row := self._gram_row(move.column)) is None:
                yield Wanted(move.column, self.active, self._scores)
            self.fetched[move.column] = row
            self._cross = np.concatenate([self._cross, row[None]])
        else:
            self._change_precision(slot, move.alpha)
        self.move_prior(move, slot)
        if move.action == "re-estimate":
            return
        if move.action == "delete":
            self._cross = np.delete(self._cross, slot, axis=0)
        self._gram = self._cross.take(self.active, axis=1)
        root = self._factorise(rescore=False)
        if move.action == "add":
            self._unexplained -= root[-1].dot(self._cross) ** 2

    def _change_precision(self, slot: int, alpha: float) -> None:
        """Update by rank one. Rounding cannot build up: `update_noise` starts afresh."""
        inverse, old = self._inverse[slot], float(self.alpha[slot])
        change = inverse.dot(self._cross)
        if alpha == math.inf:
            self._unexplained += np.square(change) / inverse[slot]
            return
        # The factor by which the precision's determinant grows, kept within its true bounds.
        growth = max(1 + (alpha - old) / self.beta * float(inverse[slot]), min(alpha / old, 1))
        weight = (alpha - old) / self.beta / growth
        self._unexplained += weight * np.square(change)
        mean = float(self.mean[slot])
        self._residual += weight * mean * change
        self.mean = self.mean - weight * mean * inverse
        self._misfit += weight * mean**2
        volume = math.log(alpha / old / growth)
        self.log_evidence += (volume - self.beta * weight * mean**2) / 2
        self._inverse -= (weight * inverse)[:, None].dot(inverse[None])
        self.variance = self._inverse.diagonal() / self.beta

    def update_noise(self) -> bool:
        residual = self._misfit - float(self.alpha.dot(self.mean**2)) / self.beta
        determined = len(self.active) - float(self.alpha.dot(self.variance))
        freedom = max(self._freedom - determined, 1e-9)
        beta = freedom / max(residual, freedom / self._largest_beta)
        moved = abs(math.log(beta / self.beta)) > 1e-6
        if moved:
            self.beta = beta
        self._factorise(rescore=True)
        return moved
