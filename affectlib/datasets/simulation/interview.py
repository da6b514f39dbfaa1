"""One simulated interview: its dialogue, voice and face, made on demand from a seed."""

import functools
import zlib
from dataclasses import astuple, dataclass
from typing import NamedTuple

import numpy as np
from scipy import signal, special

from affectlib.datasets.interviews.daic_woz import INTERVIEWER
from affectlib.datasets.interviews.transcripts import (
    PARTICIPANT,
    Row,
    Span,
    during_interview,
    participant_turns,
)
from affectlib.datasets.simulation.landmarks import count_parameters, place_landmarks
from affectlib.datasets.speech import synthesize
from affectlib.interview import Turn

AUDIO_RATE = 16_000
VIDEO_RATE = 30.0

_CONTROL_RATE = 100
_NEUTRAL_FORMANTS = np.array([500.0, 1500.0, 2500.0, 3500.0])
_FORMANT_RANGE = np.array([0.22, 0.18, 0.08, 0.04])  # in running speech, on a log scale
# Each word said alone: how common it is, and its first two formants relative to a neutral vowel.
_WORDS = {
    "uh": (5, 1.2, 0.8),
    "no": (3, 0.9, 0.6),
    "mhm": (3, 0.6, 0.8),
    "hmm": (2, 0.6, 0.8),
    "um": (4, 1.0, 0.75),
    "so": (1, 0.95, 0.65),
    "mm": (1, 0.55, 0.8),
    "yeah": (3, 1.3, 1.15),
    "yes": (2, 1.1, 1.2),
    "okay": (1, 0.95, 1.25),
}
_PHRASES = ("i like the river in spring", "we moved there <laughter> years ago", "it was xxx fine")
_FACE_WIDTHS = {"facet_emotions": 10, "gaze": 12, "pose": 6}
_FACE_SPREAD = {"gaze": 0.1, "pose": 0.1}  # between frames, in the set's own units


class Size(NamedTuple):
    """The dimensions of one interview."""

    speech: float  # seconds, the participant's
    phrase: float  # mean seconds
    single_words: float  # share of the participant's turns
    landmarks: int
    action_units: int


SIZES = {"small": Size(6.0, 1.3, 0.6, 4, 6), "full": Size(500.0, 3.2, 0.25, 68, 20)}


class Effects(NamedTuple):
    """How far depression moves each trait, in deviations between speakers for 6 PHQ-8 points.

    Attributes
    ----------
    coordination : float
        The articulators move more slowly and more in step.
    voice : float
        The voice is breathier, quieter and flatter, in fillers and phrases alike.
    face : float
        The face moves less and more in step, and its resting position shifts.
    gender : float
        The voice effect is multiplied by ``1 + gender`` in women and ``1 - gender`` in men.
    """

    coordination: float = 0.7
    voice: float = 0.7
    face: float = 0.7
    gender: float = 0.0


@dataclass(frozen=True, repr=False)
class SimulatedMedia:
    """The `Media` of a simulated participant. Lengths and words do not depend on the score.

    ``answers`` are the PHQ-8's item scores. ``offset`` and ``interruption`` are the faults that
    DAIC-WOZ has under this id.
    """

    id: str
    seed: int
    size: Size
    female: bool
    answers: tuple[int, ...]
    effects: Effects
    offset: float
    interruption: Span

    @property
    def score(self) -> int:
        """The PHQ-8 total."""
        return sum(self.answers)

    @property
    def cache_key(self) -> object:
        """The fields, which decide all that is synthesised."""
        return repr(astuple(self))

    @functools.lru_cache(maxsize=256)  # noqa: B019 (the instances are a few numbers each)
    def rows(self) -> tuple[Row, ...]:
        """Return the whole transcript."""
        rng = self._rng("dialogue")
        shares = np.array([share for share, *_ in _WORDS.values()], dtype=float)
        if rng.random() < 0.05:
            shares[:4] = 0  # a few people never use the commonest token words
        # The recording starts before the interview, by enough for a transcript to be out of sync.
        now = 0.5 + np.ceil(self.offset)
        rows = []

        def say(speaker: str, text: str, seconds: float) -> None:
            nonlocal now
            rows.append(Row(round(float(now), 3), round(float(now + seconds), 3), speaker, text))
            now += seconds + rng.uniform(0.3, 0.9)

        say(PARTICIPANT, "<sync>", 0.3)
        left = self.size.speech
        while left > 0:
            if rng.random() < 0.5:
                say(INTERVIEWER, "tell_me (tell me more)", rng.uniform(1.5, 4))
            if rng.random() < self.size.single_words:
                text, seconds = rng.choice(list(_WORDS), p=shares / shares.sum()), 0.3
            else:
                text, seconds = rng.choice(_PHRASES), min(self.size.phrase, max(left, 0.5))
            seconds *= rng.uniform(0.7, 1.3)
            say(PARTICIPANT, str(text), seconds)
            left -= seconds
            if rng.random() < 0.03:
                say(PARTICIPANT, "scrubbed_entry", 0.5)
        return tuple(rows)

    def turns(self) -> list[Turn]:
        """Return the participant's phrases."""
        return participant_turns(self.rows(), self.interruption)

    def audio(self) -> tuple[np.ndarray, int]:
        """Return the head microphone's signal, with a little of the interviewer in it."""
        rng, rows = self._rng("audio"), self.rows()
        length = round((rows[-1].stop + 0.5) * AUDIO_RATE)
        wave = 1e-3 * (rng.random(length, dtype=np.float32) - 0.5)
        voice = self._voice()
        for row in rows:
            stretch = wave[round(row.start * AUDIO_RATE) : round(row.stop * AUDIO_RATE)]
            if row.text == "scrubbed_entry":
                stretch[:] = 0
            else:
                own = row.speaker == PARTICIPANT
                sound = _utter(voice if own else _INTERVIEWER_VOICE, row, rng)
                stretch += sound[: len(stretch)]
        return wave, AUDIO_RATE

    def face(self, name: str) -> tuple[np.ndarray, float]:
        """Return the tracked frames of one face set."""
        times, tracked = self.video_frames()
        keep = tracked & during_interview(times, self.turns(), self.interruption)
        return self.face_track(name, len(times))[keep], VIDEO_RATE

    def video_frames(self) -> tuple[np.ndarray, np.ndarray]:
        """Return each video frame's time, and whether the face was found in it."""
        times = np.arange(int(self.rows()[-1].stop * VIDEO_RATE)) / VIDEO_RATE
        return times, _wander(self._rng("tracking"), len(times), 1, 4)[:, 0] < 2

    def face_track(self, name: str, n_frames: int) -> np.ndarray:
        """Return one face set at every video frame, tracked or not."""
        if name.startswith("landmarks"):  # both sets show one face
            parameters = self._movement("shape", n_frames, count_parameters(self.size.landmarks))
            return place_landmarks(parameters, self.size.landmarks, 2 if "2d" in name else 3)
        width = _FACE_WIDTHS.get(name, self.size.action_units)
        return _FACE_SPREAD.get(name, 1.0) * self._movement(name, n_frames, width)

    def _movement(self, name: str, n_frames: int, width: int) -> np.ndarray:
        """Channels that wander about their resting values, of which the first two can shift."""
        rng = self._rng(name)
        stillness, coupling = self._traits(name + " movement", 2, self.effects.face)
        rest = rng.normal(size=width)
        rest[:2] = self._traits(name + " rest", 2, self.effects.face)
        motion = _in_step(rng, n_frames, width, 6, special.expit(0.5 * coupling - 1))
        return rest + np.exp(-0.2 * stillness) * motion + 0.2 * rng.normal(size=motion.shape)

    def _voice(self) -> _Voice:
        pitch, tract = self._traits("anatomy", 2, 0)
        effect = self.effects.voice * (1 + self.effects.gender * (1 if self.female else -1))
        breathy, quiet, flat = self._traits("voice", 3, effect)
        coupled, slow = self._traits("coordination", 2, self.effects.coordination)
        return _Voice(
            pitch=(205 if self.female else 115) * np.exp(0.12 * pitch),
            tract=(1.15 if self.female else 1.0) * np.exp(0.04 * tract),
            level=0.04 * np.exp(-0.2 * quiet),
            breathiness=special.expit(0.5 * breathy - 1.7),
            melody=0.1 * np.exp(-0.25 * flat),
            coupling=special.expit(0.7 * coupled - 0.7),
            gesture=3 * np.exp(0.15 * slow),
        )

    def _traits(self, name: str, count: int, effect: float) -> np.ndarray:
        """Draw standard normal traits, shifted by the effect, and kept within a human range."""
        shifted = self._rng(name).normal(size=count) + effect * (self.score - 7) / 6
        return shifted.clip(-6, 6)

    def _rng(self, purpose: str) -> np.random.Generator:
        return np.random.default_rng([self.seed, int(self.id), zlib.crc32(purpose.encode())])


class _Voice(NamedTuple):
    pitch: float  # Hz
    tract: float  # scales every formant
    level: float
    breathiness: float
    melody: float  # deviation of log pitch
    coupling: float  # share of the articulators' movement that is common to them
    gesture: float  # their time constant, in control frames


_INTERVIEWER_VOICE = _Voice(220, 1.15, 0.003, 0.1, 0.1, 0.3, 3)


def _utter(voice: _Voice, row: Row, rng: np.random.Generator) -> np.ndarray:
    n = int((row.stop - row.start) * _CONTROL_RATE) + 2
    gestures = _in_step(rng, n, 5, voice.gesture, voice.coupling).clip(-3, 3)
    formants = voice.tract * _NEUTRAL_FORMANTS
    pitch = voice.pitch * np.exp(voice.melody * _wander(rng, n, 1, 12)[:, 0])
    if row.text in _WORDS:  # a filler holds one vowel
        formants = formants * [*_WORDS[row.text][1:], 1, 1]
        gestures *= 0.25
    else:
        pitch[gestures[:, 4] < -1.2] = 0  # the weakest stretches are consonants
    tracks = formants * np.exp(_FORMANT_RANGE * gestures[:, :4])
    level = voice.level * np.exp(0.35 * gestures[:, 4]) * signal.windows.tukey(n, min(8 / n, 1))
    return synthesize(pitch, tracks, level, voice.breathiness, _CONTROL_RATE, AUDIO_RATE, rng)


def _wander(rng: np.random.Generator, n_frames: int, width: int, memory: float) -> np.ndarray:
    """Smooth noise of unit variance, with a time constant of ``memory`` frames."""
    lags = np.arange(1, int(8 * memory))
    kernel = lags * np.exp(-lags / memory)
    noise = rng.normal(size=(n_frames + len(lags) - 1, width))
    return signal.fftconvolve(noise, kernel[:, None] / np.linalg.norm(kernel), "valid", axes=0)


def _in_step(
    rng: np.random.Generator, n_frames: int, width: int, memory: float, coupling: float
) -> np.ndarray:
    """Wandering channels, with the share ``coupling`` of their variance in common."""
    sources = _wander(rng, n_frames, width + 1, memory)
    return np.sqrt(coupling) * sources[:, :1] + np.sqrt(1 - coupling) * sources[:, 1:]
