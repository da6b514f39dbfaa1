"""The ComParE 2013 and eGeMAPS feature sets, computed by openSMILE at 16 kHz."""

import functools
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.ndimage import maximum_filter1d

from affectlib.errors import DataError
from affectlib.features.dynamics import deltas
from affectlib.features.waveform import (
    FRAME_RATE,
    SPEECH_RATE,
    count_frames,
    require_extra,
    resample,
)

_HOP = SPEECH_RATE // FRAME_RATE
_N_VOICING = 6  # ComParE's first columns: F0, voicing, two jitters, shimmer and HNR
_SHORTEST = SPEECH_RATE // 10  # openSMILE gives NaN for less than its 60 ms pitch frame
_LARGEST_SAMPLE = 32767 / 32768  # openSMILE casts to 16 bits, where +1 would wrap round to -1


def compare_descriptors(signal: ArrayLike, rate: int) -> np.ndarray:
    """The 65 ComParE 2013 descriptors and their deltas, shape (n_frames, 130), every 10 ms.

    Needs the audio extra. The deltas are ours, because openSMILE's deltas of the six voicing
    descriptors shrink with the time since the start. Those six are 0 within two frames of an
    unvoiced one; the other 59 equal openSMILE's.
    """
    values = _descriptors(signal, rate, "IS13")
    slopes = deltas(values)
    slopes[maximum_filter1d(values[:, 0] == 0, 5), :_N_VOICING] = 0
    return np.hstack([values, slopes])


def egemaps_descriptors(signal: ArrayLike, rate: int) -> np.ndarray:
    """The 25 eGeMAPS (v02) descriptors, shape (n_frames, 25), every 10 ms.

    Needs the audio extra.
    """
    return _descriptors(signal, rate, "eGeMAPSv02")


def egemaps_functionals(signal: ArrayLike, rate: int) -> np.ndarray:
    """The 88 eGeMAPS (v02) functionals of a whole signal, shape (88,). Needs the audio extra.

    A signal shorter than 0.1 s is filled out with silence.
    """
    speech = resample(signal, rate)
    speech = np.pad(speech, (0, max(_SHORTEST - len(speech), 0)))
    return _extract(speech, "eGeMAPSv02", "func")[0]


def _descriptors(signal: ArrayLike, rate: int, feature_set: str) -> np.ndarray:
    # openSMILE starts its 20 ms frames where we centre ours, and drops the last few.
    speech = np.pad(resample(signal, rate), (_HOP, _SHORTEST))
    return _extract(speech, feature_set, "lld")[: count_frames(signal, rate)]


def _extract(speech: np.ndarray, feature_set: str, level: str) -> np.ndarray:
    require_extra("opensmile")
    speech = speech.astype(np.float32, copy=False).clip(-1, _LARGEST_SAMPLE)
    values = _extractor(feature_set, level)(speech, SPEECH_RATE)[0].T
    if not np.isfinite(values).all():
        raise DataError(f"openSMILE's {feature_set} features of this audio are not finite")
    return np.ascontiguousarray(values, dtype=float)


@functools.cache
def _extractor(feature_set: str, level: str) -> Any:
    import opensmile

    return opensmile.Smile(opensmile.FeatureSet[feature_set], level)
