"""Choose training frames by how the ratings change (Huang et al., 2016, section 4.3)."""

from collections.abc import Callable
from dataclasses import dataclass
from zlib import crc32

import numpy as np
from scipy import ndimage

from affectlib.corpus import Corpus
from affectlib.emotion.delay import to_frames

#: Maps one recording's ratings and frame rate to a mask of the frames to train on.
type Selector = Callable[[np.ndarray, float], np.ndarray]


def change_partitions(trace: np.ndarray, min_still: int = 1) -> np.ndarray:
    """Label each frame as before a change (B), changing (C) or after a change (A).

    A frame changes if it differs from the one before. The first half of a still run is A, with
    the middle frame, and the rest is B. An opening run is all B and a closing run all A.

    Parameters
    ----------
    trace : ndarray of shape (n_frames,)
    min_still : int
        The paper's L, in frames: shorter still runs between two changes count as C.

    Returns
    -------
    ndarray of str, shape (n_frames,)
    """
    frame = np.arange(len(trace))
    # Ignore rounding error, which can make two equal means of raters differ.
    changes = np.flatnonzero(np.abs(np.diff(trace)) > 1e-12 * np.abs(trace).max()) + 1
    position = np.searchsorted(changes, frame, side="right")
    previous, following = np.r_[-1, changes][position], np.r_[changes, -1][position]
    still_for = following - previous - 1
    return np.select(
        [frame == previous, previous < 0, following < 0, still_for < min_still],
        ["C", "B", "A", "C"],
        np.where(2 * frame <= previous + following, "A", "B"),
    )


def large_changes(trace: np.ndarray, window: int, threshold: float, reach: int) -> np.ndarray:
    """Mark the frames near a large smoothed change: the paper's [W, T, R] rule.

    Parameters
    ----------
    trace : ndarray of shape (n_frames,)
    window : int
        W: frames in the centred mean of the signed first differences.
    threshold : float
        T: the size that this mean must exceed, in rating units a frame.
    reach : int
        R: frames kept on each side of such a frame.

    Returns
    -------
    ndarray of bool, shape (n_frames,)
    """
    slope = ndimage.uniform_filter1d(np.diff(trace, prepend=trace[0]), window, mode="constant")
    # Rounded ratings often land exactly on the threshold; rounding error must not decide those.
    return ndimage.maximum_filter1d(np.abs(slope) > threshold * (1 + 1e-9) + 1e-14, 2 * reach + 1)


@dataclass(frozen=True)
class ChangePartition:
    """Select the named `change_partitions`, such as ``"C"``; ``min_still`` is in seconds."""

    parts: str = "C"
    min_still: float = 0.0

    def __call__(self, trace: np.ndarray, rate: float) -> np.ndarray:
        if not self.parts or set(self.parts) - set("BCA"):
            raise ValueError(f"parts is {self.parts!r}; use the letters B, C and A")
        return np.isin(change_partitions(trace, to_frames(self.min_still, rate)), list(self.parts))


@dataclass(frozen=True)
class LargeChanges:
    """Select `large_changes`: ``window`` and ``reach`` in seconds, ``slope`` in units a second."""

    window: float
    slope: float
    reach: float

    @classmethod
    def from_frames(
        cls, window: int, threshold: float, reach: int, rate: float = 25.0
    ) -> LargeChanges:
        """Convert the paper's [W, T, R], which counts frames at ``rate`` a second."""
        return cls(window / rate, threshold * rate, reach / rate)

    def __call__(self, trace: np.ndarray, rate: float) -> np.ndarray:
        window = max(1, to_frames(self.window, rate))
        return large_changes(trace, window, self.slope / rate, to_frames(self.reach, rate))


@dataclass(frozen=True)
class RandomFrames:
    """A control: select, at random, as many frames of each recording as ``like`` does."""

    like: Selector
    seed: int = 0

    def __call__(self, trace: np.ndarray, rate: float) -> np.ndarray:
        mask = self.like(trace, rate)
        return np.random.default_rng([self.seed, crc32(mask.tobytes())]).permutation(mask)


def kept_share(select: Selector, corpus: Corpus) -> dict[str, float]:
    """Return, for each dimension, the share of the corpus's frames that ``select`` keeps."""
    return {
        dimension: float(
            np.concatenate([select(r.rating(dimension), r.rate) for r in corpus]).mean()
        )
        for dimension in corpus.dimensions
    }
