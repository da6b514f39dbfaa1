"""Rows of the Gram matrix for regression: fetched ahead of need, and shared between fits."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from itertools import chain, zip_longest
from typing import NamedTuple

import numpy as np

from affectlib.rvm._basis import Basis, standardise
from affectlib.rvm._design import FrameDesign
from affectlib.rvm._forecast import Forecast
from affectlib.rvm._gaussian import GaussianPosterior, Problem
from affectlib.rvm._solver import Step, maximise_evidence
from affectlib.rvm._subsets import Subsets, dropped_rows
from affectlib.rvm._threads import Paused, borrowed_threads, run_together

_PASS = 8  # rows whose arithmetic costs about as much as reading the matrix once
_WIDEST_WHOLE = 2048  # columns of the largest Gram matrix worth computing whole: 34 MB


class Solution(NamedTuple):
    """A regression's steps, with the Gram matrix of the columns that were ever ``used``."""

    problem: Problem
    steps: list[Step]
    used: np.ndarray
    gram: np.ndarray


class GramRows:
    """The rows of a basis's Gram matrix that have been computed so far."""

    def __init__(self, basis: Basis, n_fits: int, max_iter: int) -> None:
        self._basis, self._alone, self._max_iter = basis, n_fits == 1, max_iter
        self._expected = 2 * min(max_iter + 1, 75) * math.sqrt(n_fits)  # rows, misses included
        self._spent = 0  # on passes so far, in rows
        n_rows, n_columns = basis.design.shape
        cost = basis.design.product_cost
        self._whole_cost = n_columns**2 / cost / 2 if n_columns <= _WIDEST_WHOLE else math.inf
        # Guessing pays on tall matrices. Among a kernel's near copies it nearly always misses.
        self._guesses = n_rows > n_columns and n_rows * cost > 2048 * n_columns
        self.rows: dict[int, np.ndarray] = {}

    def fetch(self, requests: dict[int, GaussianPosterior]) -> dict[int, None]:
        """Compute the wanted rows, and those likely to be wanted soon, in one pass."""
        room = max(1, self._max_iter + 1 - min(len(fit.active) for fit in requests.values()))
        if min(3 * room, max(150, self._spent)) * math.sqrt(len(requests)) >= self._whole_cost:
            gram = self._basis.sum_over_pieces(lambda _, piece: piece.T @ piece)
            self.rows.update(enumerate(gram))
            return dict.fromkeys(requests)
        columns = {fit.wanted for fit in requests.values()}
        if self._guesses:
            self._add_guesses(columns, requests.values())
        index = np.array(sorted(columns))
        rows = self._basis.products(self._basis.columns(index))
        self.rows.update(zip(index.tolist(), rows, strict=True))
        if self._guesses and room > 1:
            self._forecast.learn(index, rows)
        self._spent += len(index) + _PASS
        return dict.fromkeys(requests)

    def _add_guesses(self, columns: set[int], fits: Iterable[GaussianPosterior]) -> None:
        """Take each fit's next guess in turn, up to a count that suits BLAS."""
        fewest = 20 if self._expected < 100 else 32  # a long fit finds a use for more of its misses
        size = max(fewest, 8 * math.ceil(len(columns) / 2))
        guesses = [self._forecast.additions(fit, self._max_iter - len(fit.active)) for fit in fits]
        for column in chain.from_iterable(zip_longest(*guesses)):
            if column is not None and column not in self.rows:
                columns.add(column)
            if len(columns) >= size:
                break

    @cached_property
    def _forecast(self) -> Forecast:
        design = self._basis.design
        n_columns = design.shape[1]
        # Multiplying the sample by itself costs as much as this many of its rows, one at a time.
        at_once = n_columns <= 2 * _WIDEST_WHOLE and self._expected > n_columns / 16
        # A larger sample repays a long fit, but not several: one's miss often serves another.
        share = 1 / 8 if at_once and self._alone else 1 / 16
        size = int(min(len(design) * design.product_cost / n_columns, 2**16) * share)
        return Forecast(self._basis, max(size, 512), at_once)


@borrowed_threads()
def regress(
    design: FrameDesign,
    problems: Sequence[tuple[np.ndarray, np.ndarray]],
    centred: bool,
    max_iter: int,
    textbook: bool,
) -> list[Solution]:
    """Fit each ``(rows, y)``, sharing every pass over the design."""
    dropped = dropped_rows(len(design), [rows for rows, _ in problems])
    needed = ~dropped.all(axis=0)  # rows that no problem uses must not even be read
    shared, dropped = design.take(np.flatnonzero(needed)), dropped[:, needed]
    targets = np.zeros(dropped.shape)
    moments = []
    for target, mask, (_, y) in zip(targets, dropped, problems, strict=True):
        centre, length = standardise(y, centred)
        scale = length / np.sqrt(len(y))
        target[~mask] = standard = (y - centre) / scale if scale else np.zeros(len(y))
        moments.append((centre, scale, standard.var() or 1.0))
    basis = Basis(shared, centred, targets)
    gram, subsets = GramRows(basis, len(problems), max_iter), Subsets(basis, dropped)
    fits = {}
    for number in np.flatnonzero(subsets.accurate).tolist():
        stretch, n_rows = subsets.stretch[number], len(problems[number][0])
        columns = subsets.centre[number], basis.gain * stretch, basis.projections[number] * stretch
        problem = Problem(n_rows, centred, *columns, *moments[number])
        gram_row = partial(subsets.gram_row, gram.rows, number)
        fits[number] = _fit(problem, gram_row, max_iter, textbook)
    solutions = run_together(list(fits.values()), gram.fetch, effort=2 * subsets.edge.size)
    solved = dict(zip(fits, solutions, strict=True))
    return [
        solved.get(number) or regress(design, [problem], centred, max_iter, textbook)[0]
        for number, problem in enumerate(problems)
    ]


def regress_stored(problem: Problem, gram: np.ndarray, max_iter: int, textbook: bool) -> Solution:
    """Fit from a whole Gram matrix."""
    return run_together([_fit(problem, gram.__getitem__, max_iter, textbook)], dict.fromkeys)[0]


def _fit(problem: Problem, gram_row: Callable, max_iter: int, textbook: bool) -> Paused[Solution]:
    model = GaussianPosterior(problem, gram_row)
    steps = yield from maximise_evidence(model, max_iter, textbook)
    used = np.array(sorted(model.fetched), dtype=np.intp)
    gram = np.array([model.fetched[column][used] for column in used.tolist()])
    return Solution(problem, steps, used, gram.reshape(len(used), len(used)))
