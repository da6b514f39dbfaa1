"""Products with, and columns of, one block of a design across all its recordings."""

from collections.abc import Iterator, Sequence
from functools import cached_property, reduce
from operator import iadd

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from affectlib.rvm._threads import spread

#: Entries of a matrix worked on at once: few enough to stay in the processor's cache.
PIECE_SIZE = 2**19
_SHORTEST_VIEW = 32
#: Rows of the design, and the array and the frames that they come from.
_Piece = tuple[slice, np.ndarray, slice | np.ndarray]


class OneLag:
    """A block with one lag. Runs of consecutive frames are read in place."""

    def __init__(self, values: list[np.ndarray], frames: list[np.ndarray], lag: int) -> None:
        self._width = values[0].shape[1]
        self._pieces: list[_Piece] = []
        step, row = max(64, PIECE_SIZE // max(1, self._width) // 4 * 4), 0
        for source, times in zip(values, frames, strict=True):
            index = (times - lag).clip(0, len(source) - 1)
            for start, stop, consecutive in _stretches(index):
                for first in range(start, stop, step):
                    part = index[first : min(first + step, stop)]
                    where = slice(part[0], part[-1] + 1) if consecutive else part
                    self._pieces.append((slice(row, row + len(part)), source, where))
                    row += len(part)

    def gather(self, columns: np.ndarray, out: np.ndarray, slots: np.ndarray) -> None:
        """Write the given columns into the rows ``slots`` of ``out``."""

        def copy(pieces: Sequence[_Piece]) -> None:
            for rows, source, where in pieces:
                index = where if isinstance(where, slice) else where[:, None]
                out[slots, rows] = source[index, columns].T

        list(spread(copy, self._pieces, out.shape[1] * min(self._width, 16 * len(columns))))

    def products(self, vectors: np.ndarray, moments: bool) -> np.ndarray:
        """See `FrameDesign.products`."""
        if moments:
            vectors = np.vstack([vectors, np.ones(vectors.shape[1])])

        @np.errstate(all="ignore")  # each thread has a state of its own
        def multiply(pieces: Sequence[_Piece]) -> np.ndarray:
            total = np.zeros((len(vectors) + moments, self._width))
            for rows, source, where in pieces:
                piece = np.asarray(source[where], dtype=float)
                total[: len(vectors)] += vectors[:, rows] @ piece
                if moments:
                    total[-1] += np.einsum("ij,ij->j", piece, piece)
            return total

        return reduce(iadd, spread(multiply, self._pieces, vectors.shape[1] * self._width))


def _stretches(index: np.ndarray) -> Iterator[tuple[int, int, bool]]:
    """Split positions into long runs of consecutive values, and whatever lies between."""
    edges = np.concatenate([[0], np.flatnonzero(np.diff(index) != 1) + 1, [len(index)]])
    done = 0
    for run in np.flatnonzero(np.diff(edges) >= _SHORTEST_VIEW):
        yield done, edges[run], False
        yield edges[run], edges[run + 1], True
        done = edges[run + 1]
    yield done, len(index), False


class ManyLags:
    """A block with many lags. A product is then a cross-correlation, found by FFT.

    The recordings are padded with their edge frames and laid end to end, so that each design
    entry is ``series[column, position of the row + offset of the lag]``.
    """

    def __init__(
        self, values: list[np.ndarray], frames: list[np.ndarray], lags: Sequence[int]
    ) -> None:
        longest = max(map(len, values))
        reach = np.clip(lags, -longest, longest)
        self._offsets = reach.max() - reach
        span = int(self._offsets.max())
        padded, positions, length = [], [], 0
        for source, times in zip(values, frames, strict=True):
            index = np.arange(times[0], times[-1] + span + 1) - reach.max()
            padded.append(source[index.clip(0, len(source) - 1)].T)
            positions.append(times - times[0] + length)
            length += len(index)
        self._positions = np.concatenate(positions)
        # Overlap-save: each segment of the series serves `hop` positions.
        self._n_fft = 1 << max(6, (4 * span).bit_length())
        self._hop = self._n_fft - span
        self._n_segments = -(-length // self._hop)
        self._series = np.zeros((len(padded[0]), self._n_segments * self._hop + span))
        np.concatenate(padded, axis=1, out=self._series[:, :length])

    def gather(self, columns: np.ndarray, out: np.ndarray, slots: np.ndarray) -> None:
        """Write the given columns into the rows ``slots`` of ``out``."""
        for slot, source, lag in zip(slots, *np.divmod(columns, len(self._offsets)), strict=True):
            out[slot] = self._series[source, self._offsets[lag] :][self._positions]

    def products(self, vectors: np.ndarray, moments: bool) -> np.ndarray:
        """See `FrameDesign.products`."""
        if not moments:
            return self._correlate(vectors, self._spectra)
        ones, power = np.ones((1, len(self._positions))), self._series**2
        result = self._correlate(np.vstack([vectors, ones]), self._spectra)
        sums = self._correlate(ones, self._transform(power))
        # The FFT's rounding is relative to the whole series, and can swamp a quiet part.
        sums[sums < 1e-3 * power.sum(axis=1).repeat(len(self._offsets))] = np.nan
        return np.vstack([result, sums])

    @cached_property
    def _spectra(self) -> np.ndarray:
        return self._transform(self._series)

    def _transform(self, series: np.ndarray) -> np.ndarray:
        """Conjugate spectra, shape (n_frequencies, n_segments, n_sources)."""
        segments = sliding_window_view(series, self._n_fft, axis=1)[:, :: self._hop]
        return np.ascontiguousarray(fft.rfft(segments).T.conj())

    def _correlate(self, vectors: np.ndarray, spectra: np.ndarray) -> np.ndarray:
        placed = np.zeros(self._n_segments * self._hop)
        transformed = np.empty((len(spectra), len(vectors), self._n_segments), dtype=complex)
        for slot, vector in enumerate(vectors):
            placed[self._positions] = vector
            transformed[:, slot] = fft.rfft(placed.reshape(-1, self._hop), self._n_fft).T
        lagged = fft.irfft((transformed @ spectra).conj(), self._n_fft, axis=0)[self._offsets]
        return lagged.transpose(1, 2, 0).reshape(len(vectors), -1)
