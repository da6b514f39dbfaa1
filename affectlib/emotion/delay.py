"""Move a trace later in time, to meet ratings that lag behind what was rated."""

from functools import lru_cache

import numpy as np
from scipy.stats import binom

from affectlib.errors import check_choice

REALIGNMENTS = ("binomial", "shift", "none")


def to_frames(seconds: float, rate: float) -> int:
    """Return the nearest whole number of frames to a duration."""
    if not 0 <= seconds < np.inf:
        raise ValueError(f"a delay, window or stride must be zero or more seconds, not {seconds}")
    return round(seconds * rate)


def binomial_filter(delay: int) -> np.ndarray:
    """Return the ``2 * delay + 1`` binomial taps. Run causally, they lag by ``delay`` frames."""
    return binom.pmf(np.arange(2 * delay + 1), 2 * delay, 0.5)


_taps = lru_cache(maxsize=256)(binomial_filter)


def realign(trace: np.ndarray, delay: int, how: str = "binomial") -> np.ndarray:
    """Delay one recording's trace, repeating its first value before the start.

    Parameters
    ----------
    trace : ndarray of shape (n_frames,)
    delay : int
        In frames.
    how : {"binomial", "shift", "none"}
        The 2015 paper's smoothing filter, a plain shift, or no change.

    Returns
    -------
    ndarray of shape (n_frames,)
    """
    check_choice("realign", how, REALIGNMENTS)
    if how == "none" or not delay:
        return trace
    padded = np.pad(trace, (2 * delay, 0), mode="edge")
    if how == "shift":
        return padded[delay:-delay]
    return np.convolve(padded, _taps(delay), mode="valid")
