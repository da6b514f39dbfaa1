"""Cut frames or samples into windows, and describe each window by its VTC eigenspectra."""

from collections.abc import Sequence

import numpy as np

from affectlib.features import vtc_eigenspectra


def windows(values: np.ndarray, rate: float, window: float, hop: float | None) -> list[np.ndarray]:
    """Return the whole windows of ``values``, or all of it as one if it is shorter than a window.

    ``window`` and ``hop`` are in seconds, ``rate`` in rows a second. Without a hop, windows abut.
    """
    length, step = round(window * rate), round((window if hop is None else hop) * rate)
    if min(length, step) < 1:
        raise ValueError(f"window and hop must be one frame or more, got {window} and {hop} s")
    starts = range(0, max(len(values) - length, 0) + 1, step)
    return [values[start : start + length] for start in starts]


def vtc_windows(
    frames: np.ndarray,
    rate: float,
    window: float,
    hop: float | None = None,
    spacings: Sequence[int] = (1, 3, 7, 15),
    n_delays: int = 15,
    *,
    reduce: bool = False,
) -> np.ndarray:
    """VTC eigenspectra of each window of a sequence.

    A sequence shorter than the window is one window. One shorter than the widest delay has none.

    Parameters
    ----------
    frames : ndarray of shape (n_frames, n_channels)
    rate : float
        Frames a second.
    window, hop : float
        In seconds. By default windows do not overlap.
    spacings, n_delays, reduce
        As for `vtc_eigenspectra`.

    Returns
    -------
    ndarray of shape (n_windows, len(spacings) * n_channels * n_delays)
    """
    shortest = (n_delays - 1) * max(spacings) + 2
    if round(window * rate) < shortest:
        raise ValueError(f"a VTC window needs {shortest / rate:.2f} s or more, not {window}")
    if len(frames) < shortest:
        return np.empty((0, len(spacings) * frames.shape[1] * n_delays))
    parts = windows(frames, rate, window, hop)
    return np.array([vtc_eigenspectra(part, spacings, n_delays, reduce=reduce) for part in parts])
