"""Simulate emotion, the raters who follow it and the features that show it."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.special import ndtri

from affectlib.corpus import GENDERS, Corpus, Recording
from affectlib.datasets.gold import gold_standard
from affectlib.datasets.simulation.designs import Design, Modality, folder_design, recola_design
from affectlib.datasets.simulation.effects import MAX_SHIFT, EmotionEffects
from affectlib.datasets.simulation.signals import slow_noise, stream
from affectlib.datasets.simulation.voice import speak

_RATING_SCALE = 0.2  # deviation of the emotion, on the raters' scale of -1 to 1
_N_DISTRACTIONS = 4  # causes other than emotion that a modality's columns share


def simulate_recola(
    release: str | int = "2015", size: str = "small", seed: int = 0, **effects: Any
) -> Corpus:
    """Simulate a corpus of RECOLA's shape, with genders, test ratings and lazy 16 kHz audio.

    Parameters
    ----------
    release : {"2015", "2016"}
        The releases share ratings and audio. The 2016 features differ by dimension.
    size : {"small", "full"}
        27 recordings at 25 Hz: 60 s each with few columns, or 300 s with the real columns
        (1 GB of memory for 2015, 3 GB for 2016).
    seed : int
    **effects
        Fields of `EmotionEffects`.

    Examples
    --------
    >>> simulate_recola("2015", arousal_lag=0.8)
    Corpus(RECOLA, simulated: 9 train, 9 dev, 9 test)
    """
    return Simulator(recola_design(str(release), size), EmotionEffects(**effects), seed).corpus()


def simulate_folder(size: str = "small", seed: int = 0, **effects: Any) -> Corpus:
    """Simulate a researcher's own corpus; the parameters are those of :func:`simulate_recola`.

    It has 18 recordings of 90 s (450 s at full size) at 10 Hz, the modalities ``face``,
    ``pulse`` and ``speech``, and four raters of ``energy`` and ``mood``.
    """
    return Simulator(folder_design(size), EmotionEffects(**effects), seed).corpus()


@dataclass(frozen=True)
class Simulator:
    """Makes each recording from the seed and its id alone."""

    design: Design
    effects: EmotionEffects
    seed: int

    def __post_init__(self) -> None:
        names = [modality.name for modality in self.design.modalities]
        if unknown := set(self.effects.leads) - set(names):
            raise ValueError(f"leads names {sorted(unknown)}, but the modalities are {names}")

    def corpus(self) -> Corpus:
        """Return every recording."""
        return Corpus(map(self.recording, range(len(self.design.recordings))), self.design.source)

    def recording(self, position: int) -> Recording:
        """Return one recording. Women and men alternate."""
        design, effects = self.design, self.effects
        id, partition = design.recordings[position]
        gender = GENDERS[position % 2]
        female = gender == "female"
        emotion = self._emotion(id)
        raters = {
            dimension: self._raters(id, dimension, trace, lag)
            for dimension, trace, lag in zip(
                design.dimensions, emotion.T, effects.lags.values(), strict=True
            )
        }
        shared: dict[str, np.ndarray] = {}
        by_dimension: dict[str, dict[str, np.ndarray]] = {}
        face_found = self._face_found(id)
        for modality in design.modalities:
            values = self._features(id, female, modality, emotion)
            if modality.needs_face:
                values *= face_found[:, None]
            averaged = [
                uniform_filter1d(values, round(window * design.rate) | 1, axis=0, mode="nearest")
                for window in modality.windows
            ]
            if len(averaged) == 1:
                shared[modality.name] = averaged[0]
                continue
            for dimension, array in zip(design.dimensions, averaged, strict=True):
                by_dimension.setdefault(dimension, {})[modality.name] = array
        voiced = self._expressed(emotion, effects.leads.get("audio", 0))
        return Recording(
            id,
            partition,
            design.rate,
            shared,
            {dimension: gold_standard(traces) for dimension, traces in raters.items()},
            gender=gender,
            raters=raters,
            audio=partial(speak, voiced, design.rate, female, effects.speaker, self.seed, id),
            dimension_features=by_dimension,
        )

    @property
    def _margin(self) -> int:
        """Frames of emotion before and after the recording, for lags and leads to reach into."""
        return round(2 * MAX_SHIFT * self.design.rate)

    def _shifted(self, trace: np.ndarray, seconds: float) -> np.ndarray:
        first = self._margin + round(seconds * self.design.rate)
        return trace[first : first + self.design.n_frames]

    def _noise(self, rng: np.random.Generator, n_columns: int, seconds: float) -> np.ndarray:
        return slow_noise(rng, self.design.n_frames, n_columns, seconds * self.design.rate)

    def _emotion(self, id: str) -> np.ndarray:
        """Two correlated traces of unit variance: reactions of a few seconds on a slower mood."""
        rng, length = stream(self.seed, id, "emotion"), self.design.n_frames + 2 * self._margin
        reactions, mood = (slow_noise(rng, length, 2, s * self.design.rate) for s in (1.5, 6))
        first, other = (0.8 * reactions + 0.6 * mood).T
        correlation = self.effects.correlation
        return np.column_stack([first, correlation * first + np.sqrt(1 - correlation**2) * other])

    def _raters(self, id: str, dimension: str, emotion: np.ndarray, lag: float) -> np.ndarray:
        effects, n_raters = self.effects, self.design.n_raters
        habits = stream(self.seed, "raters", dimension)  # the same people rate every recording
        lags = lag * (1 + effects.lag_spread * habits.permutation(np.linspace(-1, 1, n_raters)))
        traces = _RATING_SCALE * np.column_stack([self._shifted(emotion, -s) for s in lags])
        traces += effects.rater_bias * habits.standard_normal(n_raters)
        traces += effects.rater_noise * self._noise(stream(self.seed, id, dimension), n_raters, 2)
        if effects.rater_step:
            traces = np.round(traces / effects.rater_step) * effects.rater_step
        return traces.clip(-1, 1)

    def _expressed(self, emotion: np.ndarray, lead: float) -> np.ndarray:
        shown, saturation = self._shifted(emotion, lead), self.effects.saturation
        if saturation:
            shown = np.tanh(saturation * shown) / saturation
        return self.effects.signal * shown

    def _face_found(self, id: str) -> np.ndarray:
        turned_away = self._noise(stream(self.seed, id, "face"), 1, 1)[:, 0]
        return turned_away > ndtri(self.effects.lost_faces)

    def _features(
        self, id: str, female: bool, modality: Modality, emotion: np.ndarray
    ) -> np.ndarray:
        """Mix a few causes into many columns, which are therefore collinear."""
        effects, n_causes, n_columns = self.effects, 2 + _N_DISTRACTIONS, modality.columns
        sensor = stream(self.seed, "sensor", modality.name)
        common, by_gender = sensor.standard_normal((2, n_causes + 1, n_columns))
        weights = common + (1 if female else -1) * effects.gender * by_gender
        # Each cause reaches about half of the columns, and always at least one.
        reaches = sensor.random((n_causes, n_columns)) < 0.5
        loadings, offsets = weights[1:] * (reaches | (np.eye(n_causes, n_columns) > 0)), weights[0]
        units = 10 ** sensor.uniform(-1, 1, n_columns)

        rng = stream(self.seed, id, modality.name)
        causes = effects.noise * 0.7 * self._noise(rng, n_causes, 1)
        causes += effects.speaker * rng.standard_normal(n_causes)
        expressed = self._expressed(emotion, effects.leads.get(modality.name, 0))
        causes[:, :2] += expressed * modality.carries
        values = causes @ loadings
        values += effects.noise * 0.5 * self._noise(rng, n_columns, 0.5)
        values += offsets + 0.5 * effects.speaker * rng.standard_normal(n_columns)
        values *= units
        return values
