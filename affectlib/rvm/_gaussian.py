"""Regression: the Gaussian likelihood, worked from inner products alone."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from affectlib.rvm._cholesky import inverse_root
from affectlib.rvm._solver import IN_SPAN, Move, best_of
from affectlib.rvm._threads import Paused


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


class GaussianPosterior:
    """The exact posterior of the weights. See `Posterior` for its methods.

    ``gram_row`` returns one row of the Gram matrix, or None if it has not been computed. The fit
    then pauses and yields itself, so that the row is fetched with those that it may want next.
    """

    bias = 0.0

    def __init__(self, problem: Problem, gram_row: Callable[[int], np.ndarray | None]) -> None:
        self._problem, self._gram_row = problem, gram_row
        self._lengths = (problem.gain > 0).astype(float)
        self._variance = max(problem.target_variance, 1e-6)
        self.capacity, self.n_columns = float(problem.n_rows), int(self._lengths.sum())
        self.active, self.alpha = np.empty(0, np.intp), np.empty(0)
        self.beta = 1 / self._variance
        self.fetched: dict[int, np.ndarray] = {}
        self.wanted = -1  # the row that it waits for
        self.closed: list[int] = []  # columns that it cannot add
        self._rows = np.empty((0, len(self._lengths)))  # the active rows of the Gram matrix
        self._solve()

    def _solve(self) -> None:
        problem, ridge = self._problem, self.alpha / self.beta
        self._root = inverse_root(self._rows[:, self.active], ridge)
        whitened = self._root @ problem.projections[self.active]
        self.mean = whitened @ self._root
        self.variance = np.einsum("ij,ij->j", self._root, self._root) / self.beta
        # The squared error plus the prior's penalty, over beta.
        self._misfit = problem.n_rows * (problem.target_scale > 0) - whitened @ whitened
        self._freedom = problem.n_rows - problem.centred  # the intercept has a flat prior
        volume = np.log(ridge * self._root.diagonal() ** 2).sum()
        noise = math.log(2 * math.pi / self.beta) + 2 * math.log(problem.target_scale or 1)
        self.log_evidence = (volume - self._freedom * noise - self.beta * self._misfit) / 2

    def remainders(self) -> tuple[np.ndarray, np.ndarray]:
        """Return each column's ``q / beta`` and ``s / beta``: what the model leaves of it."""
        explained = self._root @ self._rows
        unexplained = self._lengths - np.einsum("ij,ij->j", explained, explained)
        return self._problem.projections - self.mean @ self._rows, unexplained

    def textbook_start(self) -> Move:
        self.beta = 100 / self._variance
        self._solve()
        column = best_of(abs(self._problem.projections))
        s, q2 = self.beta, (self.beta * self._problem.projections.item(column)) ** 2
        if q2 < 1e-20:
            return Move("start")
        return Move("start", column, s**2 / (q2 - s) if q2 > s else 1000.0)

    def set_prior(self, active: np.ndarray, alpha: np.ndarray) -> Paused[None]:
        if len(active) > len(self.active):
            column = int(active[-1])
            while (row := self._gram_row(column)) is None:
                self.wanted = column
                yield self
            self.fetched[column] = row
            self._rows = np.vstack([self._rows, row])
        elif len(active) < len(self.active):
            self._rows = self._rows[np.isin(self.active, active)]
        self.active, self.alpha = active, alpha
        self._solve()

    def update_noise(self, cost: float) -> bool:
        freedom = max(self._freedom - cost * (1 - self.alpha * self.variance).sum(), 1e-9)
        squares = self._misfit - self.alpha @ self.mean**2 / self.beta
        beta = freedom / max(squares, 1e-6 * self._variance * freedom)
        if moved := abs(math.log(beta / self.beta)) > 1e-6:
            self.beta = beta
            self._solve()
        return moved

    def factors(self, closed: list[int], exact: bool) -> Paused[tuple[np.ndarray, np.ndarray]]:
        yield from ()  # the active rows are all that it needs
        self.closed = closed
        residual, unexplained = self.remainders()
        unexplained[unexplained <= IN_SPAN] = np.inf
        return self.beta * unexplained, self.beta * residual**2 / unexplained

    def overlaps(self, column: int) -> Paused[np.ndarray]:
        yield from ()
        return abs(self._rows[:, column]) if self._problem.centred else self._rows[:, column]
