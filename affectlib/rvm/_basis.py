"""A design's columns as the solver sees them: of unit length, and centred if asked."""

from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from math import prod
from operator import iadd

import numpy as np

from affectlib.rvm._design import FrameDesign, require_finite
from affectlib.rvm._lags import PIECE_SIZE
from affectlib.rvm._threads import spread

#: A sum of squares is found by subtraction only if at least this share of it is left.
SAFE_SHARE = 1e-4


def standardise(values: np.ndarray, centred: bool) -> tuple[float, float]:
    """Return a vector's centre and its length about that centre, at any offset or scale.

    The length is zero if the values differ by no more than their own rounding.
    """
    low, high = values.min(), values.max()
    size = max(-low, high)
    if size < 1e-300 or (centred and high - low <= 4 * np.spacing(size)):
        return (float(low) if centred else 0.0), 0.0
    unit = np.ldexp(0.5, np.frexp(size)[1])  # a power of two, so dividing is exact
    scaled = values / unit
    centre = scaled.mean() if centred else 0.0
    return float(centre * unit), float(np.linalg.norm(scaled - centre) * unit)


def reciprocal(lengths: np.ndarray) -> np.ndarray:
    """Return ``1 / lengths``, with zero for a length of zero."""
    return np.divide(1, lengths, out=np.zeros_like(lengths), where=lengths > 0)


class Basis:
    """Standardised columns, without a standardised copy.

    Centring and scaling are applied to the results of products. That would cancel or overflow
    for a column with a huge offset or an extreme scale, so those few are standardised first.

    Parameters
    ----------
    design : FrameDesign
    centred : bool
    targets : ndarray of shape (n_targets, n_rows)
        Vectors whose products with the basis are found in the same pass as its statistics.

    Attributes
    ----------
    centre, gain : ndarray of shape (n_columns,)
        A basis vector is ``(column - centre) * gain``. A column that says nothing has no gain.
    projections : ndarray of shape (n_targets, n_columns)
    """

    def __init__(self, design: FrameDesign, centred: bool, targets: np.ndarray) -> None:
        self.design, self.centred = design, centred
        n_rows, n_columns = design.shape
        raw = design.products(targets, moments=True)
        sums, squares = raw[-2:]
        with np.errstate(all="ignore"):
            self.centre = sums / n_rows if centred else np.zeros(n_columns)
            scatter = squares - n_rows * self.centre**2
            plain = (scatter > SAFE_SHARE * squares) & (squares > 1e-200) & (squares < 1e200)
            lengths = np.sqrt(scatter)
        for group in self._groups(np.flatnonzero(~plain)):
            gathered = require_finite(design.columns(group), group)
            for column, values in zip(group, gathered, strict=True):
                self.centre[column], lengths[column] = standardise(values, centred)
        self.gain = reciprocal(lengths)
        self._plain = plain
        self._awkward = list(self._groups(np.flatnonzero(~plain & (self.gain > 0))))
        self.projections = self._adjust(np.ascontiguousarray(raw[:-2]), targets)

    @staticmethod
    def _groups(columns: np.ndarray) -> Iterator[np.ndarray]:
        return (columns[start : start + 32] for start in range(0, len(columns), 32))

    def _adjust(self, raw: np.ndarray, vectors: np.ndarray) -> np.ndarray:
        """Turn products with the columns into products with the basis, in place."""
        raw[:, ~self._plain] = 0
        if self.centred:
            raw -= np.outer(vectors.sum(axis=1), self.centre * self._plain)
        raw *= self.gain
        for group in self._awkward:
            raw[:, group] = vectors @ self.columns(group).T
        return raw

    def products(self, vectors: np.ndarray) -> np.ndarray:
        """Return the products of vectors (k, n_rows) with every basis vector: (k, n_columns)."""
        return self._adjust(self.design.products(vectors), vectors)

    def columns(self, columns: np.ndarray) -> np.ndarray:
        """Return some basis vectors, shape (len(columns), n_rows)."""
        values = self.design.columns(columns)
        values -= self.centre[columns, None]
        values *= self.gain[columns, None]
        return values

    def build(self, part: FrameDesign) -> np.ndarray:
        """Return the standardised matrix of some of the design's rows."""
        values = np.asarray(part)
        values -= self.centre
        values *= self.gain
        return values

    def sum_over_pieces(self, term: Callable[[slice, np.ndarray], np.ndarray]) -> np.ndarray:
        """Sum ``term(rows, standardised rows)`` over the design, a few rows at a time."""

        def add_up(chunks: Sequence[tuple[slice, FrameDesign]]) -> np.ndarray:
            return reduce(iadd, (term(rows, self.build(chunk)) for rows, chunk in chunks))

        chunks = self._chunks(self.design, 1024)
        return reduce(iadd, spread(add_up, chunks, prod(self.design.shape), fewest=1))

    def _chunks(self, design: FrameDesign, fewest_rows: int) -> list[tuple[slice, FrameDesign]]:
        return list(design.chunks(max(fewest_rows, PIECE_SIZE // design.shape[1])))

    def sketch(self, size: int, dtype: type) -> tuple[np.ndarray, np.ndarray]:
        """Return about ``size`` evenly spread rows, and their matrix scaled to stand for all."""
        n_rows, n_columns = self.design.shape
        strata = np.arange(size)
        jitter = strata * 0.6180339887498949 % 1  # so as not to lock on to periodic data
        rows = np.unique(((strata + jitter) * (n_rows / size)).astype(int))
        values: np.ndarray = np.empty((len(rows), n_columns), dtype)
        scale = np.sqrt(n_rows / len(rows))

        def fill(chunks: Sequence[tuple[slice, FrameDesign]]) -> None:
            for where, chunk in chunks:
                np.multiply(self.build(chunk), scale, out=values[where])

        list(spread(fill, self._chunks(self.design.take(rows), 64), values.size))
        return rows, values
