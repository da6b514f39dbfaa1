"""The ComParE 2013 and eGeMAPS feature sets, computed by openSMILE at 16 kHz."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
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
_INTEGER_SCALE = 256  # samples beyond this are integers that were never scaled
# The shared parts of openSMILE's configuration, by the option that names each.
_PARTS = {
    "source": "standard_external_wave_input",
    "sink": "standard_external_data_output_single",
    "bufferModeRbConf": "BufferModeRb",
    "frameModeFunctionalsConf": "FrameModeFunctionals",
}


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


def compare_names() -> list[str]:
    """Return the names of the columns of `compare_descriptors`."""
    names = _names("IS13")
    return names + [f"{name}_de" for name in names]


def egemaps_names() -> list[str]:
    """Return the names of the columns of `egemaps_descriptors`."""
    return _names("eGeMAPSv02")


def _names(feature_set: str) -> list[str]:
    with _opensmile(feature_set, "lld") as smile:
        count = smile.external_sink_get_num_elements("extsink")
        return [smile.external_sink_get_element_name("extsink", n) for n in range(count)]


def _descriptors(signal: ArrayLike, rate: int, feature_set: str) -> np.ndarray:
    # openSMILE starts its 20 ms frames where we centre ours, and drops the last few.
    speech = np.pad(resample(signal, rate), (_HOP, _SHORTEST))
    return _extract(speech, feature_set, "lld")[: count_frames(signal, rate)]


def _extract(speech: np.ndarray, feature_set: str, level: str) -> np.ndarray:
    if np.abs(speech).max() > _INTEGER_SCALE:
        raise DataError("the samples are far beyond full scale: divide them to lie within -1 to 1")
    samples = speech.astype(np.float32, copy=False).clip(-1, _LARGEST_SAMPLE) * 32768
    rows: list[np.ndarray] = []
    with _opensmile(feature_set, level) as smile:
        smile.external_sink_set_callback("extsink", lambda row: rows.append(row.copy()))
        smile.external_audio_source_write_data("extsource", samples.astype(np.int16).tobytes())
        smile.external_audio_source_set_eoi("extsource")
        smile.run()
    values = np.array(rows, dtype=float)
    if not rows or not np.isfinite(values).all():
        raise DataError(f"openSMILE's {feature_set} features of this audio are not finite")
    return values


@contextmanager
def _opensmile(feature_set: str, level: str) -> Iterator[Any]:
    """Start openSMILE as ``opensmile.Smile`` does, which fails unless its own path is ASCII."""
    require_extra("opensmile")
    from opensmile import FeatureSet
    from opensmile.core import lib

    folder = Path(lib.__file__).with_name("config")
    options = {"sinkLevel": level, "sampleRate": str(SPEECH_RATE)}
    options |= {option: str(folder / f"shared/{name}.conf.inc") for option, name in _PARTS.items()}
    config = folder / f"{FeatureSet[feature_set].value}.conf"
    if feature_set == "IS13":
        options["descriptors"] = str(config.with_name("IS13_ComParE_core.lld.conf.inc"))
        config = Path(__file__).with_name("compare.conf")
    words = lib.c_char_p_arr([os.fsencode(word) for pair in options.items() for word in pair])
    smile = lib.OpenSMILE()
    smile._smileobj, smile._callbacks = lib.smileapi.smile_new(), []
    try:
        status = lib.smileapi.smile_initialize(
            smile._smileobj, os.fsencode(config), len(options), words, 2, 0, 0, 0
        )
        smile._check_smile_result(status)
        yield smile
    finally:
        smile.free()
