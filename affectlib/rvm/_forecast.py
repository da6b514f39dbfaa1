"""Guess which columns a regression will add next, so that one pass can fetch all their rows.

A wrong guess costs time, and never changes the fit. Single precision is enough.
"""

from collections.abc import Iterator, Sequence
from functools import reduce
from operator import iadd

import numpy as np

from affectlib.rvm._basis import Basis
from affectlib.rvm._gaussian import GaussianPosterior
from affectlib.rvm._threads import spread

_FLOOR = 1e-4  # share of a column below which single precision says nothing of it
_MOST_KNOWN = 512  # rows that later guesses build on
_HORIZON = 48  # steps; by then the guessed path has left the true one
_CLOSE = 0.95  # a runner-up with this share of the best promise is fetched too
_DIVERGED = 1e12  # a quality this large is all error, and its square would soon overflow
_PIECE = 512  # rows of the sample


def _orthogonalised(columns: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Turn some columns' Gram rows into coordinates along orthogonal directions that span them."""
    squares, directions = np.linalg.eigh(rows[:, columns])
    # Rounding can leave a square negative, or a coordinate longer than its column.
    return np.clip((directions / np.sqrt(abs(squares) + _FLOOR)).T @ rows, -1, 1)


class _Span:
    """Every column's coordinates along some orthogonal directions, found from Gram rows."""

    def __init__(self, n_columns: int) -> None:
        self.coordinates = np.empty((0, n_columns), np.float32)
        self.left = np.ones(n_columns, np.float32)  # of each column's squared length

    def outside(self, columns: int | np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Return the part of some Gram rows that lies outside the span."""
        return rows - self.coordinates[:, columns].T @ self.coordinates

    def extend(self, columns: np.ndarray, rows: np.ndarray) -> None:
        added = _orthogonalised(columns, self.outside(columns, rows))
        self.coordinates = np.concatenate([self.coordinates, added])
        self.left = np.maximum(self.left - np.einsum("ij,ij->j", added, added), _FLOOR)


class Forecast:
    """An estimate of the Gram matrix: exact within the span of its known rows, else sampled.

    Parameters
    ----------
    basis : Basis
    n_sampled : int
        Rows of the design to sample.
    at_once : bool
        Multiply the whole sample by itself, which pays if many rows will be asked for.
    """

    def __init__(self, basis: Basis, n_sampled: int, at_once: bool) -> None:
        _, self._sample = basis.sketch(n_sampled, np.float32)
        self._sampled: dict[int, np.ndarray] = {}
        self._estimated: dict[int, np.ndarray] = {}
        self._known: dict[int, np.ndarray] = {}
        if at_once:
            starts = range(0, len(self._sample), _PIECE)
            gram = reduce(iadd, spread(self._sample_gram, starts, self._sample.size))
            self._sampled.update(enumerate(gram))
        lengths = np.sqrt(np.einsum("ij,ij->j", self._sample, self._sample))
        self._gain = 1 / np.maximum(lengths, _FLOOR)
        self._exact, self._rough = _Span(len(lengths)), _Span(len(lengths))
        self._stretch = np.ones_like(lengths)  # from the sample's residual lengths to the true

    def _sample_gram(self, starts: Sequence[int]) -> np.ndarray:
        part = self._sample[starts[0] : starts[-1] + _PIECE]
        return part.T @ part

    def _sampled_row(self, column: int) -> np.ndarray:
        if column not in self._sampled:
            self._sampled[column] = self._sample[:, column].copy() @ self._sample
        return self._sampled[column] * (self._gain[column] * self._gain)

    def learn(self, columns: np.ndarray, rows: np.ndarray) -> None:
        """Take in exact rows. A missed guess still helps: it is usually near the right column."""
        rows = rows.astype(np.float32)
        self._known.update(zip(columns.tolist(), rows, strict=True))
        if len(self._exact.coordinates) < _MOST_KNOWN:
            self._exact.extend(columns, rows)
            new = [column for column in columns.tolist() if column not in self._sampled]
            if len(new) > 2:  # one product is then quicker than one each
                self._sampled.update(zip(new, self._sample[:, new].T @ self._sample, strict=True))
            self._rough.extend(columns, np.array([self._sampled_row(c) for c in columns.tolist()]))
            self._stretch = np.sqrt(self._exact.left / self._rough.left)
            self._estimated.clear()

    def row(self, column: int) -> np.ndarray:
        """Return the estimate of one row."""
        if column in self._known:
            return self._known[column]
        if column not in self._estimated:
            outside = self._rough.outside(column, self._sampled_row(column))
            inside = self._exact.coordinates[:, column] @ self._exact.coordinates
            self._estimated[column] = inside + self._stretch[column] * self._stretch * outside
        return self._estimated[column]

    def additions(self, fit: GaussianPosterior, steps_left: int) -> Iterator[int]:
        """Yield the columns that forward selection would take after the one that a fit wants."""
        active, column = fit.active, fit.wanted
        quality, left = (values.astype(np.float32) for values in fit.remainders())
        np.maximum(left, _FLOOR, out=left)
        is_open = np.ones_like(left)
        is_open[fit.closed] = 0
        known = np.empty((len(active) + min(max(steps_left, 0), _HORIZON), len(left)), np.float32)
        if len(active):
            rows = np.array([self.row(other) for other in active.tolist()])
            known[: len(active)] = _orthogonalised(active, rows)
        for count in range(len(active), len(known)):
            # Project the column out of the others, and take the best of what is left.
            along = self.row(column) - known[:count, column] @ known[:count]
            limit = np.sqrt(left)
            known[count] = along = np.minimum(np.maximum(along / limit[column], -limit), limit)
            quality -= quality[column] / limit[column] * along
            if abs(quality).max() > _DIVERGED:
                return
            left = np.maximum(left - along * along, _FLOOR)
            is_open[column] = 0
            promise = is_open * quality * quality / left
            yield (column := int(promise.argmax()))
            close, promise[column] = _CLOSE * promise[column], 0
            if promise[rival := int(promise.argmax())] > close:
                yield rival
