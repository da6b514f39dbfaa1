"""Statistics of most of a design's rows: those of all of them, less the few that are dropped."""

from collections.abc import Mapping, Sequence

import numpy as np

from affectlib.rvm._basis import SAFE_SHARE, Basis, reciprocal


def dropped_rows(n_rows: int, subsets: Sequence[np.ndarray]) -> np.ndarray:
    """Mark the rows that each subset leaves out: shape (len(subsets), n_rows)."""
    dropped = np.ones((len(subsets), n_rows), dtype=bool)
    for mask, rows in zip(dropped, subsets, strict=True):
        mask[rows] = False
    return dropped


def worth_sharing(n_rows: int, subsets: Sequence[np.ndarray]) -> bool:
    """Whether so few rows are left out of any subset that subtracting them pays."""
    return bool(dropped_rows(n_rows, subsets).any(axis=0).mean() <= 1 / 3)


class Subsets:
    """A basis standardised afresh on each of several subsets of its rows.

    Parameters
    ----------
    basis : Basis
    dropped : ndarray of shape (n_subsets, n_rows)

    Attributes
    ----------
    edge : ndarray of shape (n_ever_dropped, n_columns)
        The rows of the basis that any subset drops.
    centre, stretch : ndarray of shape (n_subsets, n_columns)
        Each column's centre on a subset, and the factor by which its gain grows.
    accurate : ndarray of shape (n_subsets,)
        False where so little of a column is left that the subtraction cancels.
    """

    def __init__(self, basis: Basis, dropped: np.ndarray) -> None:
        counts = dropped.sum(axis=0)
        rows = np.flatnonzero(counts)
        # Rows dropped most often come first, so that nested subsets each read only their own.
        order = np.argsort(-counts[rows], kind="stable")
        self.edge = np.empty((0, len(basis.gain)))
        if len(rows):
            self.edge = basis.build(basis.design.take(rows))[order]
        self._dropped = dropped[:, rows[order]].astype(float)
        self._reach = (self._dropped * np.arange(1, len(rows) + 1)).max(axis=1, initial=0)
        self._n_rows = dropped.shape[1] - self._dropped.sum(axis=1, keepdims=True)
        self._mean = -(self._dropped @ self.edge) / self._n_rows * basis.centred
        share = 1 - self._dropped @ self.edge**2 - self._n_rows * self._mean**2
        share[:, basis.gain == 0] = 1
        self.accurate = (share > SAFE_SHARE).all(axis=1)
        self.stretch = 1 / np.sqrt(np.maximum(share, SAFE_SHARE))
        self.centre = basis.centre + self._mean * reciprocal(basis.gain)

    def gram_row(
        self, rows: Mapping[int, np.ndarray], subset: int, column: int
    ) -> np.ndarray | None:
        """Return a row of a subset's Gram matrix, if the whole basis's is among ``rows``."""
        row = rows.get(column)
        if row is None or not (reach := int(self._reach[subset])):
            return row
        edge, mean, stretch = self.edge[:reach], self._mean[subset], self.stretch[subset]
        row = row - (self._dropped[subset, :reach] * edge[:, column]) @ edge
        row -= self._n_rows[subset] * mean[column] * mean
        return row * (stretch[column] * stretch)
