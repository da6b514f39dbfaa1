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
        self._unexplained: np.ndarray | None = self._lengths.copy()  # S / beta
        self._scores = problem.projections
        self.fetched: dict[int, np.ndarray] = {}
        variance = max(problem.target_variance, 1e-6)
        self._largest_beta = 1e6 / variance
        self.beta = 100 / variance
        self._update_posterior()

    def _update_posterior(self) -> None:
        ridge = self.alpha / self.beta
        self._root = root = inverse_root(self._gram, ridge)
        whitened = root @ self.problem.projections[self.active]
        self.mean = whitened @ root
        self.variance = np.einsum("ij,ij->j", root, root) / self.beta
        self._misfit = self._energy - whitened @ whitened
        noise = 2 * math.pi / self.beta
        self.log_evidence = 0.5 * (
            np.log(ridge * root.diagonal() ** 2).sum()
            - self._freedom * (math.log(noise) + 2 * math.log(self.problem.target_scale or 1))
            - self.beta * self._misfit
        )

    def start(self) -> Paused[Move]:
        column = best_of(abs(self.problem.projections))
        q2 = (self.beta * self.problem.projections[column]) ** 2
        if q2 < 1e-20:
            return Move("start")
        alpha = self.beta**2 / (q2 - self.beta) if q2 > self.beta else 1000.0
        yield from self.apply(Move("add", column, alpha))
        return Move("start", column)

    def candidates(self, closed: np.ndarray, thorough: bool) -> Paused[tuple[np.ndarray, ...]]:
        yield from ()
        if self._unexplained is None:
            whitened = self._root @ self._cross
            self._unexplained = self._lengths - np.einsum("ij,ij->j", whitened, whitened)
        left = np.where(self._unexplained > IN_SPAN, self._unexplained, np.inf)
        self._scores = (self.problem.projections - self.mean @ self._cross) / np.sqrt(left)
        self._scores[closed] = 0
        return self.beta * left, self.beta * self._scores**2

    def overlaps(self, column: int) -> Paused[np.ndarray]:
        yield from ()
        return self._cross[:, column]

    def apply(self, move: Move) -> Paused[None]:
        slot, root = self.slot(move), self._root
        # S changes by a rank-one term; it is found afresh whenever the noise moves.
        if move.action == "add":
            row = self.fetched.get(move.column)
            while row is None and (row := self._gram_row(move.column)) is None:
                yield Wanted(move.column, self.active, self._scores)
            self.fetched[move.column] = row
            change = row - (root @ row[self.active]) @ root @ self._cross
            weight = -1 / (move.alpha / self.beta + max(change[move.column], IN_SPAN))
            self._cross = np.concatenate([self._cross, row[None]])
        else:
            inverse = root[:, slot] @ root
            change = inverse @ self._cross
            weight = 1 / (inverse[slot] + self.beta / (move.alpha - self.alpha[slot]))
            if move.action == "delete":
                self._cross = np.delete(self._cross, slot, axis=0)
        if self._unexplained is not None:
            self._unexplained += weight * change**2
        self.move_prior(move, slot)
        if move.action != "re-estimate":
            self._gram = self._cross[:, self.active]
        self._update_posterior()

    def update_noise(self) -> bool:
        residual = self._misfit - self.alpha @ self.mean**2 / self.beta
        freedom = max(self._freedom - len(self.active) + self.alpha @ self.variance, 1e-9)
        beta = freedom / max(residual, freedom / self._largest_beta)
        if abs(math.log(beta / self.beta)) <= 1e-6:
            return False
        self.beta, self._unexplained = beta, None
        self._update_posterior()
        return True
