"""Put features extracted from a corpus's audio on its ratings' clock, through the cache."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from affectlib.cache import cached, file_checksum
from affectlib.corpus import AudioLoader, Corpus, Recording
from affectlib.errors import DataError, MissingInputError
from affectlib.features import smile, spectral, voice
from affectlib.features.dynamics import FUNCTIONALS, sliding_functionals
from affectlib.features.files import AudioFile, AudioInfo, check_audio, read_stretch
from affectlib.features.parallel import extract_all
from affectlib.features.waveform import FRAME_RATE, SPEECH_RATE, is_silent, require_extra, resample

DEFAULT_WINDOW = 3.0  # seconds, as in the 2015 paper

_TOLERANCE = 0.5  # seconds by which the ratings may outlast the audio
_STRETCH = 360  # seconds of a file that one worker takes
_CONTEXT = 10  # seconds heard on either side of a stretch, so that no seam shows
_EXTRAS = ("opensmile", "praat-parselmouth")


class _FrontEnd(NamedTuple):
    extract: Callable[[np.ndarray, int], np.ndarray]
    names: Callable[[], Iterable[str]]
    windowed: bool
    extra: str = ""


_FRONT_ENDS = {
    "voice": _FrontEnd(voice.voice_features, lambda: voice.VOICE_FEATURES, False, "parselmouth"),
    "sdc": _FrontEnd(spectral.shifted_delta_cepstra, spectral.sdc_names, False),
    "spectral": _FrontEnd(spectral.spectral_descriptors, spectral.descriptor_names, True),
    "compare": _FrontEnd(smile.compare_descriptors, smile.compare_names, True, "opensmile"),
    "egemaps": _FrontEnd(smile.egemaps_descriptors, smile.egemaps_names, True, "opensmile"),
}


def add_audio_features(
    corpus: Corpus, names: str | Iterable[str], window: float | None = None
) -> Corpus:
    """Return the corpus with modalities extracted from its audio.

    Each rated frame takes the 10 ms frame nearest in time, or the window centred there.
    Extraction is cached by the audio's content, and runs on all cores.

    Parameters
    ----------
    corpus : Corpus
        A test recording without audio is left as it is; any other must have audio.
    names : str or iterable of str
        ``"voice"`` (13 columns) and ``"sdc"`` (96) are frame-level. ``"compare"`` (650),
        ``"egemaps"`` (125) and ``"spectral"`` (125) are five sliding functionals of each
        descriptor. A modality that already has the name is replaced.
    window : float, optional
        Seconds over which functionals are taken; 3 by default.

    Raises
    ------
    MissingInputError
        If audio or the audio extra is absent.
    DataError
        If audio is damaged or silent, or ends more than half a second before the ratings do.
    """
    names = [names] if isinstance(names, str) else list(names)
    window = DEFAULT_WINDOW if window is None else window
    if unknown := [name for name in names if name not in _FRONT_ENDS]:
        raise ValueError(f"unknown audio features {unknown}: choose from {list(_FRONT_ENDS)}")
    if not 1 / FRAME_RATE <= window < np.inf:
        raise ValueError(f"window must be at least {1 / FRAME_RATE} seconds, got {window}")
    if not any(recording.audio for recording in corpus):
        raise MissingInputError("audio")
    if lacking := [r.id for r in corpus if r.audio is None and r.partition != "test"]:
        raise MissingInputError(f"audio for {', '.join(lacking)}")
    for extra in filter(None, (_FRONT_ENDS[name].extra for name in names)):
        require_extra(extra)

    width = round(window * FRAME_RATE)
    jobs = {r.id: _jobs(r, r.audio, width) for r in corpus if r.audio is not None}
    calls = [(job, names, width) for own in jobs.values() for job in own]
    extracted = iter(extract_all(_extract, calls, "audio features"))
    columns = {name: _columns(_FRONT_ENDS[name]) for name in names}

    def with_features(recording: Recording) -> Recording:
        if not (parts := list(islice(extracted, len(jobs.get(recording.id, ()))))):
            return recording
        added = {name: _joined([part[name] for part in parts]) for name in names}
        by_dimension = {
            dimension: {name: values for name, values in arrays.items() if name not in added}
            for dimension, arrays in recording.dimension_features.items()
        }
        return replace(
            recording,
            features={**recording.features, **added},
            columns={**recording.columns, **columns},
            dimension_features=by_dimension,
        )

    return corpus.map(with_features)


def check_audio_covers(id: str, times: np.ndarray, duration: float) -> None:
    """Refuse audio of ``duration`` seconds that does not cover a recording's frame times."""
    if times[0] < -_TOLERANCE or times[-1] > duration + _TOLERANCE:
        raise DataError(
            f"recording {id}: its frames run from {times[0]:g} to {times[-1]:g} s, "
            f"but its audio lasts {duration:g} s"
        )


@dataclass
class _Stretch:
    """The part of a file from ``start`` to ``stop`` seconds, and the frames wanted within it."""

    path: Path
    checksum: str
    info: AudioInfo
    start: int
    stop: int
    frames: np.ndarray

    @property
    def cache_key(self) -> object:
        return self.checksum, self.start, self.stop, self.frames

    def speech(self) -> np.ndarray:
        return resample(read_stretch(self.path, self.info, self.start, self.stop), self.info.rate)


@dataclass
class _Whole:
    """All that some other loader returns, and the frames wanted."""

    id: str
    load: AudioLoader
    frames: np.ndarray

    @property
    def cache_key(self) -> object:
        return None  # only what it loads can tell what it holds

    def speech(self) -> np.ndarray:
        try:
            if is_silent(speech := resample(*self.load()), SPEECH_RATE):
                raise DataError("the audio is silent")
        except DataError as error:
            raise DataError(f"recording {self.id}: {error}") from error
        check_audio_covers(self.id, self.frames / FRAME_RATE, len(speech) / SPEECH_RATE)
        return speech


def _jobs(recording: Recording, audio: AudioLoader, width: int) -> list[_Stretch | _Whole]:
    frames = np.rint(recording.times * FRAME_RATE).astype(int)
    if type(audio) is not AudioFile:
        return [_Whole(recording.id, audio, frames)]
    info, checksum = check_audio(audio.path), file_checksum(audio.path)
    check_audio_covers(recording.id, recording.times, info.seconds)
    context = _CONTEXT * math.ceil((width / 2 / FRAME_RATE + 2) / _CONTEXT)
    numbers = frames.clip(0) // (_STRETCH * FRAME_RATE)
    jobs: list[_Stretch | _Whole] = []
    for number in np.unique(numbers).tolist():
        start, stop = max(number * _STRETCH - context, 0), (number + 1) * _STRETCH + context
        inside = frames[numbers == number] - start * FRAME_RATE
        jobs.append(_Stretch(audio.path, checksum, info, start, stop, inside))
    return jobs


@cached(*_EXTRAS)
def _extract(job: _Stretch | _Whole, names: list[str], width: int) -> dict[str, np.ndarray]:
    speech, features = job.speech(), {}
    # A file's features are stored once, by this function. Any other's are stored by content.
    functionals = sliding_functionals if isinstance(job, _Stretch) else _functionals
    for name in names:
        values = _descriptors(speech, name)
        frames = job.frames.clip(0, len(values) - 1)
        windowed = _FRONT_ENDS[name].windowed
        features[name] = functionals(values, width, frames) if windowed else values[frames]
    return features


@cached(*_EXTRAS)
def _descriptors(speech: np.ndarray, name: str) -> np.ndarray:
    return _FRONT_ENDS[name].extract(speech, SPEECH_RATE)


@cached()
def _functionals(descriptors: np.ndarray, width: int, frames: np.ndarray) -> np.ndarray:
    return sliding_functionals(descriptors, width, frames)


def _joined(parts: list[np.ndarray]) -> np.ndarray:
    return parts[0] if len(parts) == 1 else np.concatenate(parts)  # one part stays mapped


def _columns(front_end: _FrontEnd) -> tuple[str, ...]:
    names = tuple(front_end.names())
    if front_end.windowed:
        return tuple(f"{name}_{functional}" for functional in FUNCTIONALS for name in names)
    return names
