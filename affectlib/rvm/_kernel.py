"""The Gaussian kernel, whose exponentials are much of the cost of a small fit."""

from collections.abc import Sequence

import numpy as np

from affectlib.rvm._threads import spread

_BAND = 32  # rows worked on at once, while they are in the processor's cache


def gaussian_kernel(
    X: np.ndarray, vectors: np.ndarray, gamma: float, origin: np.ndarray
) -> np.ndarray:
    """Return ``exp(-gamma * squared distance)``, shape (len(X), len(vectors)).

    Distances come from products, which would cancel badly far from ``origin``. If ``X is
    vectors``, half of the matrix is a copy of the other.
    """
    symmetric = X is vectors
    left, right = X - origin, vectors - origin
    left = np.column_stack([2 * left, -np.square(left).sum(axis=1), np.ones(len(left))])
    right = gamma * np.vstack([right.T, np.ones(len(right)), -np.square(right).sum(axis=1)])
    kernel = np.empty((len(X), len(vectors)))

    def fill(starts: Sequence[int]) -> None:
        for start in starts:
            rows, columns = slice(start, start + _BAND), slice(start * symmetric, None)
            band = left[rows] @ right[:, columns]
            kernel[rows, columns] = np.exp(np.minimum(band, 0, out=band), out=band)
            if symmetric:
                kernel[columns, rows] = band.T

    list(spread(fill, range(0, len(X), _BAND), kernel.size))
    return kernel
