"""Reduce interviews to rows of features, one interview at a time, through the cache."""

from collections.abc import Collection, Sequence

import numpy as np
from sklearn.base import BaseEstimator

from affectlib.cache import Arrays, cached
from affectlib.depression.windows import vtc_windows, windows
from affectlib.features import (
    FRAME_RATE,
    SPEECH_RATE,
    deltas,
    egemaps_functionals,
    require_extra,
    resample,
    spectral_features,
)
from affectlib.features.parallel import extract_all
from affectlib.interview import FACE_SETS, Interviews, Media

SPEECH_SETS = ("mfcc", "delta_mfcc", "scf", "scm")

_EGEMAPS_WIDTH = 88
_LANDMARKS = ("landmarks_2d", "landmarks_3d")


class Features(BaseEstimator):
    """A recipe for one interview's rows. Searches can set its parameters."""

    def rows(self, media: Media) -> np.ndarray:
        """Return an array of shape (n_rows, n_columns), which may have no rows."""
        raise NotImplementedError


def extract(features: Features, corpus: Interviews) -> list[np.ndarray]:
    """Return each interview's (n_rows, n_columns) array, in the corpus's order."""
    return extract_all(_rows, [(features, item.media) for item in corpus], "interviews")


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
        return _thinned(*self.frames(media), self.stride)


class Vtc(Features):
    """`vtc_windows` of `Speech` or `Face` frames: one row of eigenspectra for each window.

    Parameters
    ----------
    channels : `Speech` or `Face`
    window, hop : float
        In seconds. By default windows do not overlap.
    spacings, n_delays
        As for `vtc_eigenspectra`.
    exact : bool
        Solve landmarks in every direction. By default they get ``reduce=True``, which is many
        times faster. Other channels are always solved exactly.
    """

    exact = True  # for a system that was stored without this parameter, and so fitted that way

    def __init__(
        self,
        channels: Speech | Face,
        window: float = 20.0,
        hop: float | None = None,
        spacings: Sequence[int] = (1, 3, 7, 15),
        n_delays: int = 15,
        exact: bool = False,
    ) -> None:
        self.channels = channels
        self.window = window
        self.hop = hop
        self.spacings = spacings
        self.n_delays = n_delays
        self.exact = exact

    def rows(self, media: Media) -> np.ndarray:
        """Return each window's eigenspectra."""
        frames, rate = self.channels.frames(media)
        reduce = not self.exact and getattr(self.channels, "name", "") in _LANDMARKS
        scales = list(self.spacings), self.n_delays
        return _eigenspectra(frames, rate, self.window, self.hop, *scales, reduce=reduce)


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
            speech = np.concatenate(_phrases(media))
            if self.window is None:
                return _functionals([speech])
            return _functionals(windows(speech, SPEECH_RATE, self.window, self.hop))
        if self.window is not None:
            raise ValueError("give either a window or token words, not both")
        spoken = list(zip(media.turns(), _phrases(media), strict=True))
        parts = (
            _functionals([phrase for turn, phrase in spoken if turn.word == word])
            for word in sorted(_as_words(self.words))
        )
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


def _phrases(media: Media) -> list[np.ndarray]:
    """Return each phrase at 16 kHz. Those past the end of the audio are cut short, or empty."""
    speech = resample(*media.audio())
    return [
        speech[round(t.start * SPEECH_RATE) : round(t.stop * SPEECH_RATE)] for t in media.turns()
    ]


# A call that holds a user's own Features or Media is never cached. So the costly steps are cached
# as well, by the samples or frames that they are given.


@cached("opensmile")
def _rows(features: Features, media: Media) -> np.ndarray:
    return features.rows(media)


@cached()
def _speech_frames(media: Media) -> Arrays:
    # Each phrase is analysed alone, so that no frame or delta spans a join.
    phrases = _phrases(media)
    spectra = [spectral_features(phrase, SPEECH_RATE) for phrase in phrases if len(phrase)]
    lengths = np.zeros(len(phrases), dtype=int)
    lengths[[len(phrase) > 0 for phrase in phrases]] = [len(part.scf) for part in spectra]
    return {
        "mfcc": np.vstack([part.mfcc for part in spectra]),
        "delta_mfcc": np.vstack([deltas(part.mfcc) for part in spectra]),
        "scf": np.vstack([part.scf for part in spectra]),
        "scm": np.vstack([part.scm for part in spectra]),
        "lengths": lengths,
    }


_eigenspectra = cached()(vtc_windows)


@cached("opensmile")
def _functionals(segments: Sequence[np.ndarray]) -> np.ndarray:
    rows = [egemaps_functionals(segment, SPEECH_RATE) for segment in segments if len(segment)]
    return np.reshape(rows, (-1, _EGEMAPS_WIDTH))
