"""How frame-level features move: deltas, shifted deltas and sliding statistics."""

import numpy as np
from numpy.typing import ArrayLike

from affectlib.errors import DataError

#: The statistics of `sliding_functionals`, in order.
FUNCTIONALS = ("mean", "std", "min", "max", "range")


def checked_frames(values: ArrayLike) -> np.ndarray:
    """Return finite float64 values of shape (n_frames, n_columns), or raise ``DataError``."""
    values = np.asarray(values, dtype=float)
    if values.ndim != 2 or not values.size:
        raise DataError(f"expected a non-empty (frames, columns) array, got shape {values.shape}")
    if not np.isfinite(values).all():
        raise DataError("the frames hold NaN or infinity")
    return values


def _difference(values: np.ndarray, centre: int, spread: int) -> np.ndarray:
    frames = np.arange(len(values)) + centre
    later, earlier = (values.take(frames + step, axis=0, mode="clip") for step in (spread, -spread))
    return later - earlier


def deltas(values: ArrayLike, reach: int = 2) -> np.ndarray:
    """Slope of the least-squares line through ``reach`` frames on either side, per frame.

    The shape (n_frames, n_columns) is kept, by repeating the first and last frames.
    """
    values = checked_frames(values)
    if reach < 1:
        raise ValueError(f"reach must be at least 1, got {reach}")
    steps = range(1, reach + 1)
    rise = np.sum([step * _difference(values, 0, step) for step in steps], axis=0)
    return rise / (2 * sum(step**2 for step in steps))


def shifted_deltas(
    values: ArrayLike, spread: int = 3, shift: int = 3, n_blocks: int = 5, statics: bool = True
) -> np.ndarray:
    """Stack differences taken further and further ahead.

    Block ``i`` at frame ``t`` is ``c[t + i * shift + spread] - c[t + i * shift - spread]``.
    The first and last frames are repeated.

    Parameters
    ----------
    values : array-like of shape (n_frames, n_columns)
    spread, shift, n_blocks : int
        The d, P and k of the usual N-d-P-k notation, in frames.
    statics : bool
        Put the values themselves first.

    Returns
    -------
    ndarray of shape (n_frames, n_columns * (n_blocks + statics))
    """
    values = checked_frames(values)
    if min(spread, shift, n_blocks) < 1:
        raise ValueError("spread, shift and n_blocks must each be at least 1")
    blocks = [_difference(values, block * shift, spread) for block in range(n_blocks)]
    return np.hstack([values, *blocks] if statics else blocks)


def sliding_functionals(values: ArrayLike, width: int, at: ArrayLike | None = None) -> np.ndarray:
    """Mean, standard deviation, minimum, maximum and range in a centred, sliding window.

    The cost does not depend on ``width``. At either end the window holds the frames that exist.

    Parameters
    ----------
    values : array-like of shape (n_frames, n_columns)
    width : int
        Frames in the window. The window of frame ``t`` starts at ``t - width // 2``.
    at : array-like of int, shape (n_windows,), optional
        The frames to centre windows on; by default all.

    Returns
    -------
    ndarray of shape (n_windows, 5 * n_columns)
        All the means, then all the deviations, and so on.
    """
    values = checked_frames(values)
    n_frames = len(values)
    centres = np.arange(n_frames) if at is None else np.asarray(at)
    if width < 1:
        raise ValueError(f"the window must hold at least one frame, got {width}")
    if ((centres < 0) | (centres >= n_frames)).any():
        raise ValueError(f"window centres must be frames from 0 to {n_frames - 1}")
    width = min(width, 2 * n_frames)  # any wider window holds every frame too
    starts = centres - width // 2
    counts = np.minimum(starts + width, n_frames) - np.maximum(starts, 0)

    result = np.empty((5, values.shape[1], len(centres)))
    for column, series in enumerate(np.ascontiguousarray(values.T)):
        origin = np.median(series[:: 1 + n_frames // 256])  # keeps the squares from cancelling
        offsets = series - origin
        mean = _slide(np.add, 0, offsets, width, centres) / counts
        variance = _slide(np.add, 0, offsets**2, width, centres) / counts - mean**2
        low = _slide(np.minimum, np.inf, series, width, centres)
        high = _slide(np.maximum, -np.inf, series, width, centres)
        # The bounds make a constant window exact.
        deviation = np.minimum(np.sqrt(variance.clip(0)), (high - low) / 2)
        result[:, column] = (mean + origin).clip(low, high), deviation, low, high, high - low
    return np.ascontiguousarray(result.reshape(5 * values.shape[1], -1).T)


def _slide(
    combine: np.ufunc, neutral: float, series: np.ndarray, width: int, centres: np.ndarray
) -> np.ndarray:
    """Reduce each window as the end of one block of ``width`` frames and the start of the next.

    This is van Herk's method. Nothing is subtracted, so an outlier spoils no later window.
    """
    blocks = np.full((len(series) // width + 2, width), float(neutral))
    blocks.ravel()[width // 2 :][: len(series)] = series
    to_end, before = np.empty_like(blocks), np.full_like(blocks, neutral)
    combine.accumulate(blocks[:, ::-1], axis=1, out=to_end[:, ::-1])
    combine.accumulate(blocks[:, :-1], axis=1, out=before[:, 1:])
    return combine(to_end.ravel()[centres], before.ravel()[centres + width])
