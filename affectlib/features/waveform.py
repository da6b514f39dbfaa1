"""Check, resample and frame waveforms."""

import importlib.util
from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike
from scipy.signal import resample_poly

from affectlib.errors import DataError, MissingInputError

#: Frames a second of every frame-level feature.
FRAME_RATE = 100
#: Recordings are brought to this rate, in Hz, so that their features are comparable.
SPEECH_RATE = 16_000

_MIN_RATE, _MAX_RATE = 4_000, 384_000
_MAX_SAMPLE = 2.0**32
_BATCH_FRAMES = 256  # transformed together, so that their spectra stay in the processor's cache
_QUIETEST = 1e-4  # -80 dB, or three steps of 16-bit audio: above dither, and below any speech
_CLICK_FRAMES = 5  # so few frames of sound are a click


def checked_rate(rate: float) -> int:
    """Return a sampling rate as a whole number of Hz, or raise ``DataError``."""
    if not _MIN_RATE <= rate <= _MAX_RATE or rate % 1:
        raise DataError(
            f"the sampling rate is {rate} Hz, not a whole number from {_MIN_RATE} to {_MAX_RATE}"
        )
    return int(rate)


def checked_signal(signal: ArrayLike, rate: float) -> tuple[np.ndarray, int]:
    """Return a finite, non-empty, 1-D float signal and its rate. Signed PCM is scaled to -1..1."""
    signal = np.asarray(signal)
    if signal.ndim != 1:
        raise DataError(f"expected one channel of shape (n_samples,), got shape {signal.shape}")
    if not len(signal):
        raise DataError("the audio is empty")
    if signal.dtype in (np.int16, np.int32):
        signal = signal / np.float32(-np.iinfo(signal.dtype).min)
    elif signal.dtype not in (np.float32, np.float64):
        signal = signal.astype(float)
    if not -_MAX_SAMPLE <= signal.min() <= signal.max() <= _MAX_SAMPLE:
        raise DataError("the audio holds NaN, infinity or samples far beyond full scale")
    return signal, checked_rate(rate)


def is_silent(signal: ArrayLike, rate: int) -> bool:
    """Say whether a signal of shape (n_samples,) is empty, or stays below -80 dB but for clicks."""
    return not np.size(signal) or too_quiet(frame_levels(*checked_signal(signal, rate)))


def frame_levels(signal: np.ndarray, rate: int) -> np.ndarray:
    """Return the standard deviation of each whole 10 ms of a signal, or of a shorter signal."""
    length = min(rate // FRAME_RATE, len(signal))
    return signal[: len(signal) // length * length].reshape(-1, length).std(axis=1)


def too_quiet(levels: np.ndarray) -> bool:
    """Say whether `frame_levels` are those of silence."""
    return bool((levels > _QUIETEST).sum() <= min(_CLICK_FRAMES, len(levels) // 2))


def resample(signal: ArrayLike, rate: int, new_rate: int = SPEECH_RATE) -> np.ndarray:
    """Return a signal of shape (n_samples,) at ``new_rate`` samples a second."""
    signal, rate = checked_signal(signal, rate)
    return signal if rate == new_rate else resample_poly(signal, new_rate, rate)


def count_frames(signal: ArrayLike, rate: int) -> int:
    """Return the number of frames whose centres lie within the signal, its end included."""
    return 1 + int(np.size(signal) * FRAME_RATE // rate)


def frame_batches(
    signal: np.ndarray, rate: int, frames: np.ndarray, length: int
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield a few of the rising frame numbers at a time, with ``length`` samples around each.

    Each centre is rounded separately, so no rate drifts. Beyond its ends the signal is zero.
    """
    for first in range(0, len(frames), _BATCH_FRAMES):
        batch = frames[first : first + _BATCH_FRAMES]
        starts = batch * rate // FRAME_RATE - length // 2
        low, high = starts[0], starts[-1] + length
        stretch = np.zeros(high - low, dtype=signal.dtype)
        inside = signal[max(low, 0) : high]
        stretch[max(-low, 0) :][: len(inside)] = inside
        yield batch, sliding_window_view(stretch, length)[starts - low]


def require_extra(module: str) -> None:
    """Raise ``MissingInputError`` unless ``"opensmile"`` or ``"parselmouth"`` is installed."""
    if importlib.util.find_spec(module) is None:
        raise MissingInputError(f"{module}, from the extra affectlib[audio]")
