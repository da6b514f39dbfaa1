"""Rows of the Gram matrix for regression: fetched ahead of need, and shared between fits."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import chain, zip_longest
from typing import NamedTuple

import numpy as np

from affectlib.rvm._basis import SAFE_SHARE, Basis, reciprocal, standardise
from affectlib.rvm._design import FrameDesign
from affectlib.rvm._gaussian import GaussianModel, Problem, Wanted
from affectlib.rvm._solver import Step, inverse_root, solve_together
from affectlib.rvm._threads import borrowed_threads

_BATCH = 16  # rows whose arithmetic costs about as much as reading the matrix once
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
        self._basis, self._max_iter = basis, max_iter
        self._most_sampled = 4096 if n_fits == 1 else 2048  # one fit's miss may serve another
        self._spent = 0  # on passes so far, in rows
        self._sampled: dict[int, np.ndarray] = {}
        self.rows: dict[int, np.ndarray] = {}

    def fetch(self, requests: dict[int, Wanted]) -> dict[int, None]:
        """Compute the wanted rows, and those likely to be wanted soon, in one pass."""
        design = self._basis.design
        n_rows, n_columns = design.shape
        room = self._max_iter + 1 - min(len(wanted.active) for wanted in requests.values())
        to_come = min(3 * room, max(150, self._spent)) * np.sqrt(len(requests))
        if n_columns <= _WIDEST_WHOLE and n_columns**2 / design.product_cost / 2 <= to_come:
            gram = self._basis.sum_over_pieces(lambda _, piece: piece.T @ piece)
            self.rows.update(enumerate(gram))
            return dict.fromkeys(requests)
        columns = {wanted.column for wanted in requests.values()}
        # Guessing pays on tall matrices. Among a kernel's near copies it nearly always misses.
        if n_rows > n_columns and n_rows * design.product_cost > 2048 * n_columns:
            # Take each fit's next guess in turn, up to a count that suits BLAS.
            size = max(_BATCH if room > 3 else 8, 8 * math.ceil(3 * len(columns) / 8))
            guessers = [self._foresee(wanted) for wanted in requests.values()]
            for column in chain.from_iterable(zip_longest(*guessers)):
                if column is not None and column not in self.rows:
                    columns.add(column)
                if len(columns) == size:
                    break
        index = np.array(sorted(columns))
        products = self._basis.products(self._basis.columns(index))
        self.rows.update(zip(index.tolist(), products, strict=True))
        self._spent += len(index) + _BATCH // 2
        return dict.fromkeys(requests)

    @cached_property
    def _sketch(self) -> tuple[np.ndarray, np.ndarray]:
        design = self._basis.design
        size = len(design) * design.product_cost // design.shape[1] // 16
        _, sketch = self._basis.sketch(min(max(size, 512), self._most_sampled), np.float32)
        return sketch, np.einsum("ij,ij->j", sketch, sketch)

    def _sampled_row(self, column: int) -> np.ndarray:
        if column not in self._sampled:
            sketch, _ = self._sketch
            self._sampled[column] = sketch[:, column].copy() @ sketch
        return self._sampled[column]

    def _foresee(self, wanted: Wanted) -> Iterator[int]:
        """Guess the next additions by forward selection on a sample of the rows.

        A wrong guess costs time, and never changes the fit.
        """
        left, quality = self._sketch[1], wanted.scores
        n_active = len(wanted.active)
        known = np.empty((n_active + 2 * _BATCH, len(left)))  # of each column, along those taken
        if n_active:
            cross = np.array([self._sampled_row(column) for column in wanted.active.tolist()])
            root = inverse_root(cross[:, wanted.active].astype(float), np.full(n_active, 1e-4))
            left = left - np.square(np.matmul(root, cross, out=known[:n_active])).sum(axis=0)
        left = np.maximum(left, 1e-4)
        quality, column = quality * np.sqrt(left), wanted.column
        for count in range(n_active, min(len(known), self._max_iter)):
            along = self._sampled_row(column) - known[:count, column] @ known[:count]
            limit = np.sqrt(left)
            known[count] = along = np.clip(along / limit[column], -limit, limit)
            quality -= along * (quality[column] / limit[column])
            quality[column] = 0
            left = np.maximum(left - along**2, 1e-4)
            promise = quality**2 / left
            column = int(promise.argmax())
            yield column
            best, promise[column] = promise[column], 0
            if promise.max() > 0.95 * best:  # too close for the sample to call
                yield int(promise.argmax())
        # Near the last step, spend what room is left on the runners-up.
        yield from np.argsort(-(quality**2) / left)[:_BATCH].tolist()


class _Subset:
    """Statistics of most of a basis's rows: those of all of them, less the dropped ones."""

    def __init__(self, basis: Basis, gram: GramRows, edge: np.ndarray, dropped: np.ndarray) -> None:
        self._gram = gram
        last = np.flatnonzero(dropped).max(initial=-1) + 1
        self._edge, self._dropped = edge[:last], dropped[:last].astype(float)
        self._n_rows = len(basis.design) - int(dropped.sum())
        self._mean = -(self._dropped @ self._edge) / self._n_rows * basis.centred
        lost = np.einsum("ij,ij->j", *[self._edge[dropped[:last]]] * 2)
        share = np.where(basis.gain > 0, 1 - lost - self._n_rows * self._mean**2, 1)
        self.accurate = bool((share > SAFE_SHARE).all())
        self.stretch = 1 / np.sqrt(np.maximum(share, SAFE_SHARE))
        self.centre = basis.centre + self._mean * reciprocal(basis.gain)

    def gram_row(self, column: int) -> np.ndarray | None:
        row = self._gram.rows.get(column)
        if row is None or not len(self._edge):
            return row
        row = row - (self._dropped * self._edge[:, column]) @ self._edge
        row -= self._n_rows * self._mean[column] * self._mean
        return row * (self.stretch[column] * self.stretch)


def _dropped_rows(n_rows: int, subsets: Sequence[np.ndarray]) -> np.ndarray:
    dropped = np.ones((len(subsets), n_rows), dtype=bool)
    for mask, rows in zip(dropped, subsets, strict=True):
        mask[rows] = False
    return dropped


def worth_sharing(n_rows: int, subsets: Sequence[np.ndarray]) -> bool:
    """Whether so few rows are left out of any subset that subtracting them pays."""
    return bool(_dropped_rows(n_rows, subsets).any(axis=0).mean() <= 1 / 3)


@borrowed_threads()
def regress(
    design: FrameDesign,
    problems: Sequence[tuple[np.ndarray, np.ndarray]],
    centred: bool,
    max_iter: int,
) -> list[Solution]:
    """Fit each ``(rows, y)``, sharing every pass over the design."""
    dropped = _dropped_rows(len(design), [rows for rows, _ in problems])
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
    gram = GramRows(basis, len(problems), max_iter)

    # Rows dropped most often come first, so that nested subsets each read only their own.
    counts = dropped.sum(axis=0)
    edge_rows = np.flatnonzero(counts)
    order = np.argsort(-counts[edge_rows], kind="stable")
    edge = np.empty((0, design.shape[1]))
    if len(edge_rows):
        edge = basis.build(shared.take(edge_rows))[order]
    models = {}
    for number, (rows, _) in enumerate(problems):
        subset = _Subset(basis, gram, edge, dropped[number, edge_rows[order]])
        if subset.accurate:
            gain, projections = np.array([basis.gain, basis.projections[number]]) * subset.stretch
            problem = Problem(
                len(rows), centred, subset.centre, gain, projections, *moments[number]
            )
            models[number] = GaussianModel(problem, subset.gram_row)
    solved = dict(zip(models, _solve(list(models.values()), max_iter, gram.fetch), strict=True))
    return [
        solved.get(number) or regress(design, [problem], centred, max_iter)[0]
        for number, problem in enumerate(problems)
    ]


def regress_stored(problem: Problem, gram: np.ndarray, max_iter: int) -> Solution:
    """Fit from a whole Gram matrix."""
    return _solve([GaussianModel(problem, gram.__getitem__)], max_iter, dict.fromkeys)[0]


def _solve(models: list[GaussianModel], max_iter: int, fetch: Callable) -> list[Solution]:
    solutions = []
    for model, steps in zip(models, solve_together(models, max_iter, fetch), strict=True):
        used = np.array(sorted(model.fetched), dtype=np.intp)
        gram = np.array([model.fetched[column][used] for column in used.tolist()])
        solutions.append(Solution(model.problem, steps, used, gram.reshape(len(used), len(used))))
    return solutions
