"""Add up products with one piece of a matrix.

BLAS copies the piece before it multiplies, which a few vectors do not repay. Those go through
loops that read it once, four rows at a time.
"""

import numpy as np

from affectlib.rvm._compiled import compiled

_FEW = 8


def add_products(total: np.ndarray, vectors: np.ndarray, piece: np.ndarray) -> None:
    """Add ``vectors @ piece`` to ``total``."""
    done = _streamable(piece) if 1 < len(vectors) <= _FEW else 0
    if done:
        _stream_products(total, vectors[:, :done].copy(), piece[:done])
    if done < len(piece):
        total += vectors[:, done:] @ piece[done:]


def add_moments(total: np.ndarray, vectors: np.ndarray, piece: np.ndarray) -> None:
    """Likewise, and add the columns' sums and sums of squares to two more rows of ``total``."""
    if done := _streamable(piece):
        _stream_moments(total[0], total[-2], total[-1], vectors[0].copy(), piece[:done])
    if len(rest := piece[done:]):
        total[0] += vectors[0, done:] @ rest
        total[-2:] += rest.sum(axis=0), np.einsum("ij,ij->j", rest, rest)
    if len(vectors) > 1:
        add_products(total[1:-2], vectors[1:], piece)


def _streamable(piece: np.ndarray) -> int:
    return len(piece) // 4 * 4 if piece.flags.c_contiguous else 0


@compiled
def _stream_products(total: np.ndarray, vectors: np.ndarray, piece: np.ndarray) -> None:
    spare = np.zeros(piece.shape[1])  # vectors go in pairs, and an odd one's twin lands here
    for row in range(0, len(piece), 4):
        for slot in range(0, len(vectors), 2):
            twin = min(slot + 1, len(vectors) - 1)
            first, second = total[slot], total[twin] if twin > slot else spare
            p, q = vectors[slot, row], vectors[slot, row + 1]
            r, s = vectors[slot, row + 2], vectors[slot, row + 3]
            u, v = vectors[twin, row], vectors[twin, row + 1]
            w, x = vectors[twin, row + 2], vectors[twin, row + 3]
            for column in range(piece.shape[1]):
                a, b = piece[row, column], piece[row + 1, column]
                c, d = piece[row + 2, column], piece[row + 3, column]
                first[column] += p * a + q * b + r * c + s * d
                second[column] += u * a + v * b + w * c + x * d


@compiled
def _stream_moments(
    products: np.ndarray,
    sums: np.ndarray,
    squares: np.ndarray,
    vector: np.ndarray,
    piece: np.ndarray,
) -> None:
    for row in range(0, len(piece), 4):
        u, v, w, x = vector[row], vector[row + 1], vector[row + 2], vector[row + 3]
        for column in range(piece.shape[1]):
            a, b = piece[row, column], piece[row + 1, column]
            c, d = piece[row + 2, column], piece[row + 3, column]
            products[column] += (u * a + v * b) + (w * c + x * d)
            sums[column] += (a + b) + (c + d)
            squares[column] += (a * a + b * b) + (c * c + d * d)
