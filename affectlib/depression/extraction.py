"""Reduce interviews to rows of features, one interview at a time, through the cache."""

import functools
import inspect
from collections.abc import Callable, Collection, Sequence

import joblib
import numpy as np
from cachetools import LRUCache
from sklearn.base import BaseEstimator

from affectlib.cache import Arrays, cached
from affectlib.depression.windows import vtc_windows, windows
from affectlib.features import (
    FRAME_RATE,
    deltas,
    egemaps_functionals,
    require_extra,
    spectral_features,
)
from affectlib.interview import FACE_SETS, Interviews, Media, Turn

SPEECH_SETS = ("mfcc", "delta_mfcc", "scf", "scm")

_CODE = ("numpy", "scipy", "affectlib.features", "affectlib.datasets")
_EGEMAPS_WIDTH = 88
# Searches and folds ask for the same rows many times, so the latest stay in memory.
_recent: LRUCache[tuple[str, Media], np.ndarray] = LRUCache(1 << 28, lambda rows: rows.nbytes + 512)


class Features(BaseEstimator):
    """A recipe for one interview's rows. Searches can set its parameters."""

    def rows(self, media: Media) -> np.ndarray:
        """Return an array of shape (n_rows, n_columns), which may have no rows."""
        raise NotImplementedError


def extract(features: Features, corpus: Interviews) -> list[np.ndarray]:
    """Return each interview's read-only (n_rows, n_columns) array, in the corpus's order."""
    if not _is_built_in(features):  # a user's class may be edited, and keep its name
        return joblib.Parallel()(joblib.delayed(_rows)(features, item.media) for item in corpus)
    recipe = joblib.hash(features)
    found = {item.media: _recent.get((recipe, item.media)) for item in corpus}
    known = {media: rows for media, rows in found.items() if rows is not None}
    if wanted := [media for media in found if media not in known]:
        computed = joblib.Parallel()(joblib.delayed(_rows)(features, media) for media in wanted)
        for media, rows in zip(wanted, computed, strict=True):
            rows.setflags(write=False)
            known[media] = rows
            if _recent.getsizeof(rows) <= _recent.maxsize:
                _recent[recipe, media] = rows
    return [known[item.media] for item in corpus]


def _is_built_in(features: Features) -> bool:
    parts = features.parts if isinstance(features, Joined) else []
    if isinstance(features, Vtc):
        parts = [features.channels]
    return type(features).__module__ == __name__ and all(map(_is_built_in, parts))


def _uncached_unless_built_in(
    compute: Callable[..., Arrays], features: Features
) -> Callable[..., Arrays]:
    return compute if _is_built_in(features) else inspect.unwrap(compute)


def _rows(features: Features, media: Media) -> np.ndarray:
    return np.array(features.rows(media))  # a copy, so that no mapped file stays open


class Speech(Features):
    """Spectral features of the participant's speech, one frame every 10 ms.

    Parameters
    ----------
    name : {"mfcc", "delta_mfcc", "scf", "scm"}
        16, 16, 13 and 13 columns.
    words : collection of str, optional
        Keep only the phrases that are one of these token words alone.
    stride : float
        Seconds between the frames that become rows. `Vtc` always takes every frame.
    """

    def __init__(
        self, name: str, words: Collection[str] | None = None, stride: float = 0.01
    ) -> None:
        self.name = name
        self.words = words
        self.stride = stride

    def frames(self, media: Media) -> tuple[np.ndarray, float]:
        """Return the frames, with the phrases joined, and frames a second."""
        _check_name(self.name, SPEECH_SETS)
        arrays = _speech_frames(media)
        if self.words is None:
            return arrays[self.name], FRAME_RATE
        words = _as_words(self.words)
        chosen = np.array([turn.word in words for turn in media.turns()])
        return arrays[self.name][np.repeat(chosen, arrays["lengths"])], FRAME_RATE

    def rows(self, media: Media) -> np.ndarray:
        """Return one frame in each stride."""
        return _thinned(*self.frames(media), self.stride)


class Face(Features):
    """One set of video features, on the frames where the face was tracked.

    Parameters
    ----------
    name : {"facet_emotions", "facet_aus", "landmarks_2d", "landmarks_3d", "gaze", "pose"}
    stride : float
        Seconds between the frames that are classified. `Vtc` always takes every frame.
    """

    def __init__(self, name: str, stride: float = 1.0) -> None:
        self.name = name
        self.stride = stride

    def frames(self, media: Media) -> tuple[np.ndarray, float]:
        """Return every tracked frame, and frames a second."""
        _check_name(self.name, FACE_SETS)
        return media.face(self.name)

    def rows(self, media: Media) -> np.ndarray:
        """Return one frame in each stride."""
        return _uncached_unless_built_in(_strided, self)(self, media)["rows"]


class Vtc(Features):
    """`vtc_windows` of `Speech` or `Face` frames: one row of eigenspectra for each window.

    Parameters
    ----------
    channels : `Speech` or `Face`
    window, hop : float
        In seconds. By default windows do not overlap.
    spacings, n_delays
        As for `vtc_eigenspectra`.
    """

    def __init__(
        self,
        channels: Speech | Face,
        window: float = 20.0,
        hop: float | None = None,
        spacings: Sequence[int] = (1, 3, 7, 15),
        n_delays: int = 15,
    ) -> None:
        self.channels = channels
        self.window = window
        self.hop = hop
        self.spacings = spacings
        self.n_delays = n_delays

    def rows(self, media: Media) -> np.ndarray:
        """Return each window's eigenspectra."""
        scales = list(self.spacings), self.n_delays
        compute = _uncached_unless_built_in(_eigenspectra, self.channels)
        return compute(self.channels, media, self.window, self.hop, *scales)["rows"]


class Egemaps(Features):
    """The 88 eGeMAPS functionals of the participant's speech. Needs the audio extra.

    By default there is one row, for all the phrases joined.

    Parameters
    ----------
    window, hop : float, optional
        One row for each window of the joined phrases, in seconds.
    words : collection of str, optional
        One row for each phrase that is one of these token words alone.
    """

    def __init__(
        self,
        window: float | None = None,
        hop: float | None = None,
        words: Collection[str] | None = None,
    ) -> None:
        self.window = window
        self.hop = hop
        self.words = words

    def rows(self, media: Media) -> np.ndarray:
        """Return the functionals."""
        require_extra("opensmile")
        if self.words is None:
            return _egemaps_of_windows(media, self.window, self.hop)["rows"]
        if self.window is not None:
            raise ValueError("give either a window or token words, not both")
        said = sorted(_as_words(self.words) & {turn.word for turn in media.turns()})
        parts = (_egemaps_of_word(media, word)["rows"] for word in said)
        return np.vstack([np.empty((0, _EGEMAPS_WIDTH)), *parts])


class Joined(Features):
    """Several ``parts`` side by side. They must describe the same frames or windows."""

    def __init__(self, parts: Sequence[Features]) -> None:
        self.parts = parts

    def rows(self, media: Media) -> np.ndarray:
        """Return the parts' columns, joined."""
        return np.hstack([part.rows(media) for part in self.parts])


def _check_name(name: str, names: Sequence[str]) -> None:
    if name not in names:
        raise ValueError(f"name is {name!r}, not one of {names}")


def _as_words(words: Collection[str]) -> set[str]:
    return {word.lower() for word in ([words] if isinstance(words, str) else words) if word}


def _thinned(frames: np.ndarray, rate: float, stride: float) -> np.ndarray:
    return frames[:: max(round(stride * rate), 1)]


@functools.lru_cache(maxsize=1)  # an interview's token words are cached one by one
def _audio(media: Media) -> tuple[np.ndarray, int]:
    return media.audio()


def _cut(signal: np.ndarray, rate: int, turns: Sequence[Turn]) -> list[np.ndarray]:
    """Return each phrase's samples. Those past the end of the audio are cut short, or empty."""
    return [signal[round(turn.start * rate) : round(turn.stop * rate)] for turn in turns]


@cached(*_CODE)
def _speech_frames(media: Media) -> Arrays:
    # Each phrase is analysed alone, so that no frame or delta spans a join.
    signal, rate = _audio(media)
    phrases = _cut(signal, rate, media.turns())
    spectra = [spectral_features(phrase, rate) for phrase in phrases if len(phrase)]
    lengths = np.zeros(len(phrases), dtype=int)
    lengths[[len(phrase) > 0 for phrase in phrases]] = [len(part.scf) for part in spectra]
    return {
        "mfcc": np.vstack([part.mfcc for part in spectra]),
        "delta_mfcc": np.vstack([deltas(part.mfcc) for part in spectra]),
        "scf": np.vstack([part.scf for part in spectra]),
        "scm": np.vstack([part.scm for part in spectra]),
        "lengths": lengths,
    }


@cached(*_CODE)
def _strided(face: Face, media: Media) -> Arrays:
    return {"rows": _thinned(*face.frames(media), face.stride)}


@cached(*_CODE)
def _eigenspectra(
    channels: Speech | Face,
    media: Media,
    window: float,
    hop: float | None,
    spacings: Sequence[int],
    n_delays: int,
) -> Arrays:
    return {"rows": vtc_windows(*channels.frames(media), window, hop, spacings, n_delays)}


@cached(*_CODE, "opensmile")
def _egemaps_of_windows(media: Media, window: float | None, hop: float | None) -> Arrays:
    signal, rate = _audio(media)
    speech = np.concatenate(_cut(signal, rate, media.turns()))
    return _functionals([speech] if window is None else windows(speech, rate, window, hop), rate)


@cached(*_CODE, "opensmile")
def _egemaps_of_word(media: Media, word: str) -> Arrays:
    signal, rate = _audio(media)
    return _functionals(_cut(signal, rate, [t for t in media.turns() if t.word == word]), rate)


def _functionals(segments: Sequence[np.ndarray], rate: int) -> Arrays:
    rows = [egemaps_functionals(segment, rate) for segment in segments if len(segment)]
    return {"rows": np.reshape(rows, (-1, _EGEMAPS_WIDTH))}
