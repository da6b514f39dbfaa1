"""Put features extracted from a corpus's audio on its ratings' clock, through the cache."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from joblib import Parallel, delayed

from affectlib.cache import Arrays, cached
from affectlib.corpus import AudioLoader, Corpus, Recording
from affectlib.errors import DataError, MissingInputError
from affectlib.features.dynamics import sliding_functionals
from affectlib.features.smile import compare_descriptors, egemaps_descriptors
from affectlib.features.spectral import shifted_delta_cepstra
from affectlib.features.voice import voice_features
from affectlib.features.waveform import (
    FRAME_RATE,
    SPEECH_RATE,
    count_frames,
    require_extra,
    resample,
)

_DEFAULT_WINDOW = 3.0  # seconds, as in the 2015 paper
_TOLERANCE = 0.5  # seconds by which the ratings may outlast the audio


class _FrontEnd(NamedTuple):
    extract: Callable[[np.ndarray, int], np.ndarray]
    windowed: bool
    extras: dict[str, str]  # module: the package that installs it


_FRONT_ENDS = {
    "voice": _FrontEnd(voice_features, False, {"parselmouth": "praat-parselmouth"}),
    "sdc": _FrontEnd(shifted_delta_cepstra, False, {}),
    "compare": _FrontEnd(compare_descriptors, True, {"opensmile": "opensmile"}),
    "egemaps": _FrontEnd(egemaps_descriptors, True, {"opensmile": "opensmile"}),
}


def add_audio_features(
    corpus: Corpus, names: str | Iterable[str], window: float | None = None
) -> Corpus:
    """Return the corpus with modalities extracted from its audio.

    Each rated frame takes the 10 ms frame nearest in time, or the window centred there.
    Extraction is cached by the audio's content, and runs over recordings through joblib.

    Parameters
    ----------
    corpus : Corpus
        A test recording without audio is left as it is; any other must have audio.
    names : str or iterable of str
        ``"voice"`` (13 columns) and ``"sdc"`` (96) are frame-level. ``"compare"`` (650) and
        ``"egemaps"`` (125) are five sliding functionals of each descriptor. A modality that
        already has the name is replaced.
    window : float, optional
        Seconds over which functionals are taken; 3 by default.

    Raises
    ------
    MissingInputError
        If audio or the audio extra is absent.
    DataError
        If audio is damaged, or ends more than half a second before the ratings do.
    """
    names = [names] if isinstance(names, str) else list(names)
    window = _DEFAULT_WINDOW if window is None else window
    if unknown := [name for name in names if name not in _FRONT_ENDS]:
        raise ValueError(f"unknown audio features {unknown}: choose from {list(_FRONT_ENDS)}")
    if not 1 / FRAME_RATE <= window < np.inf:
        raise ValueError(f"window must be at least {1 / FRAME_RATE} seconds, got {window}")
    loaders = {r.id: r.audio for r in corpus if r.audio is not None}
    if not loaders:
        raise MissingInputError("audio")
    if silent := [r.id for r in corpus if r.audio is None and r.partition != "test"]:
        raise MissingInputError(f"audio for {', '.join(silent)}")
    for name in names:
        for module in _FRONT_ENDS[name].extras:
            require_extra(module)

    width = round(window * FRAME_RATE)
    extracted = Parallel()(
        delayed(_extract)(r.id, loaders[r.id], r.times, names, width)
        for r in corpus
        if r.id in loaders
    )
    added = dict(zip(loaders, extracted, strict=True))
    return corpus.map(lambda r: _with_features(r, added.get(r.id, {})))


def check_audio_covers(id: str, times: np.ndarray, duration: float) -> None:
    """Refuse audio of ``duration`` seconds that does not cover a recording's frame times."""
    if times[0] < -_TOLERANCE or times[-1] > duration + _TOLERANCE:
        raise DataError(
            f"recording {id}: its frames run from {times[0]:g} to {times[-1]:g} s, "
            f"but its audio lasts {duration:g} s"
        )


def _with_features(recording: Recording, added: Arrays) -> Recording:
    by_dimension = {
        dimension: {name: values for name, values in arrays.items() if name not in added}
        for dimension, arrays in recording.dimension_features.items()
    }
    features = {**recording.features, **added}
    return replace(recording, features=features, dimension_features=by_dimension)


def _extract(id: str, load: AudioLoader, times: np.ndarray, names: list[str], width: int) -> Arrays:
    try:
        speech = resample(*load())
    except DataError as error:
        raise DataError(f"recording {id}: {error}") from error
    check_audio_covers(id, times, len(speech) / SPEECH_RATE)
    frames = np.rint(times * FRAME_RATE).astype(int).clip(0, count_frames(speech, SPEECH_RATE) - 1)
    features = {}
    for name in names:
        front_end = _FRONT_ENDS[name]
        values = cached("scipy", *front_end.extras.values())(_descriptors)(speech, name)[name]
        features[name] = (
            _functionals(values, width, frames)["values"] if front_end.windowed else values[frames]
        )
    return features


def _descriptors(speech: np.ndarray, name: str) -> Arrays:
    return {name: _FRONT_ENDS[name].extract(speech, SPEECH_RATE)}


@cached()
def _functionals(descriptors: np.ndarray, width: int, frames: np.ndarray) -> Arrays:
    return {"values": sliding_functionals(descriptors, width, frames)}
