"""A design matrix of stacked, delayed and windowed recordings that is never built."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from affectlib.rvm._lags import PIECE_SIZE, ManyLags, OneLag


@dataclass(frozen=True, eq=False)
class Block:
    """Some columns of one recording, each seen at one lag or several.

    Row ``t`` holds ``values[clip(t - lag, 0, n_frames - 1)]``: the first source column at each
    lag, then the second, and so on.

    Parameters
    ----------
    values : ndarray of shape (n_frames, n_columns)
        Never written to, so it may be a read-only memory map. With one lag it is not copied.
    lags : sequence of int
        In frames; a positive lag looks into the past. A feature delay is one lag, and an
        output-associative window is ``range(-k, k + 1)``.
    """

    values: np.ndarray
    lags: Sequence[int] = (0,)

    def __post_init__(self) -> None:
        values, lags = np.asarray(self.values), np.asarray(self.lags)
        if values.ndim != 2 or not len(values):
            raise ValueError(f"a block's values have shape {values.shape}, not (frames, columns)")
        if lags.ndim != 1 or not lags.size or lags.dtype.kind not in "iu":
            raise ValueError(f"lags must be a sequence of whole frames, not {self.lags!r}")
        if values.dtype != np.float32:
            values = np.asarray(values, dtype=float)
        object.__setattr__(self, "values", values)
        object.__setattr__(self, "lags", tuple(lags.tolist()))

    @property
    def width(self) -> int:
        """Number of design columns."""
        return self.values.shape[1] * len(self.lags)

    def rows(self, frames: np.ndarray) -> np.ndarray:
        """Return the design's entries at some rising frames: shape (len(frames), width)."""
        first, last = frames[0] - self.lags[0], frames[-1] - self.lags[0]
        in_range = first >= 0 and last < len(self.values)
        if len(self.lags) == 1 and in_range and last - first == len(frames) - 1:
            return self.values[first : last + 1]
        lagged = self.values[(frames[:, None] - self.lags).clip(0, len(self.values) - 1)]
        return lagged.swapaxes(1, 2).reshape(len(frames), self.width)


class FrameDesign:
    """The matrix with each recording's blocks side by side, and the recordings stacked.

    The estimators accept it in place of ``X`` and work on the blocks where they lie.
    ``np.asarray(design)`` builds it. Lags never reach from one recording into another.

    Parameters
    ----------
    recordings : sequence of sequence of Block
        Every recording has blocks of the same columns and lags, in the same order.

    Attributes
    ----------
    shape : tuple of int
        ``(n_rows, n_columns)``.
    """

    def __init__(self, recordings: Sequence[Sequence[Block]]) -> None:
        self.recordings = [list(blocks) for blocks in recordings]
        if not self.recordings or not sum(block.width for block in self.recordings[0]):
            raise ValueError("a design needs at least one recording and one column")
        layout = [(block.width, block.lags) for block in self.recordings[0]]
        for number, blocks in enumerate(self.recordings):
            if [(block.width, block.lags) for block in blocks] != layout:
                raise ValueError(f"recording {number} has other columns or lags than recording 0")
            if len({len(block.values) for block in blocks}) > 1:
                raise ValueError(f"the blocks of recording {number} differ in length")
        self._edges = np.cumsum([0] + [width for width, _ in layout])
        self._frames = [np.arange(len(blocks[0].values)) for blocks in self.recordings]

    @cached_property
    def shape(self) -> tuple[int, int]:
        return sum(map(len, self._frames)), int(self._edges[-1])

    def __len__(self) -> int:
        return self.shape[0]

    def __repr__(self) -> str:
        return f"FrameDesign({self.shape[0]} rows, {self.shape[1]} columns)"

    def __getstate__(self) -> dict[str, Any]:
        # The readers hold views, which pickling would turn into a second copy.
        return {name: vars(self)[name] for name in ("recordings", "_edges", "_frames")}

    def check_rows(self, rows: ArrayLike) -> np.ndarray:
        """Return ``rows`` as an array, having checked that they can be taken."""
        index = np.asarray(rows)
        if index.ndim != 1 or not index.size or index.dtype.kind not in "iu":
            raise ValueError("rows must be a non-empty sequence of integers")
        if index[0] < 0 or index[-1] >= len(self) or (index[1:] <= index[:-1]).any():
            raise ValueError(f"rows must rise strictly, within 0 to {len(self) - 1}")
        return index

    def take(self, rows: ArrayLike) -> FrameDesign:
        """Return the design of some rising ``rows``. Lags still see the frames left out."""
        index = self.check_rows(rows)
        if len(index) == len(self):
            return self
        starts = np.cumsum([0] + [len(frames) for frames in self._frames])
        cuts = np.searchsorted(index, starts)
        kept = np.flatnonzero(np.diff(cuts))
        taken = object.__new__(FrameDesign)
        taken._edges = self._edges
        taken.recordings = [self.recordings[i] for i in kept]
        taken._frames = [self._frames[i][index[cuts[i] : cuts[i + 1]] - starts[i]] for i in kept]
        return taken

    def chunks(self, n_rows: int) -> Iterator[tuple[slice, FrameDesign]]:
        """Yield consecutive slices of at most ``n_rows`` rows, each with its design."""
        for start in range(0, len(self), n_rows):
            stop = min(start + n_rows, len(self))
            yield slice(start, stop), self.take(np.arange(start, stop))

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> np.ndarray:
        if copy is False:
            raise ValueError("a FrameDesign cannot become an array without a copy")
        matrix = np.empty(self.shape, dtype=dtype or float)
        step, row = max(1, PIECE_SIZE // self.shape[1]), 0
        for blocks, frames in zip(self.recordings, self._frames, strict=True):
            for start in range(0, len(frames), step):
                times = frames[start : start + step]
                piece = matrix[row : row + len(times)]
                for block, edge in zip(blocks, self._edges, strict=False):
                    piece[:, edge : edge + block.width] = block.rows(times)
                require_finite(piece.T, range(self.shape[1]))
                row += len(times)
        return matrix

    @cached_property
    def _readers(self) -> list[OneLag | ManyLags]:
        readers: list[OneLag | ManyLags] = []
        for blocks in zip(*self.recordings, strict=True):
            values, lags = [block.values for block in blocks], blocks[0].lags
            if len(lags) == 1:
                readers.append(OneLag(values, self._frames, lags[0]))
            else:
                readers.append(ManyLags(values, self._frames, lags))
        return readers

    @property
    def product_cost(self) -> int:
        """Width of a plain matrix whose product with a vector costs about as much."""
        return sum(b.values.shape[1] * min(len(b.lags), 12) for b in self.recordings[0])

    def columns(self, columns: np.ndarray) -> np.ndarray:
        """Return the given columns, one a row: shape (len(columns), n_rows)."""
        gathered = np.empty((len(columns), len(self)))
        owners = np.searchsorted(self._edges, columns, side="right") - 1
        for owner in set(owners.tolist()):
            slots = np.flatnonzero(owners == owner)
            self._readers[owner].gather(columns[slots] - self._edges[owner], gathered, slots)
        return gathered

    def products(self, vectors: np.ndarray, moments: bool = False) -> np.ndarray:
        """Return ``vectors @ X`` for vectors of shape (k, n_rows), in one pass.

        With ``moments``, two more rows hold each column's sum and its sum of squares, or NaN where
        that could not be found accurately. Bad values give NaN or infinity, for the caller to
        look into.
        """
        with np.errstate(all="ignore"):
            return np.hstack([reader.products(vectors, moments) for reader in self._readers])


def require_finite(values: np.ndarray, columns: Sequence[int] | np.ndarray) -> np.ndarray:
    """Return ``values``, whose rows are the design's ``columns``, unless one is not finite."""
    if not np.isfinite(values).all():
        column = columns[int(np.argmin(np.isfinite(values).all(axis=1)))]
        raise ValueError(f"Input X contains NaN or infinity, in column {column}")
    return values


def as_design(X: np.ndarray | FrameDesign) -> FrameDesign:
    """View a plain matrix as a design of one block."""
    return X if isinstance(X, FrameDesign) else FrameDesign([[Block(X)]])
