"""What the emotion simulator plants."""

from collections.abc import Mapping
from dataclasses import dataclass, field

MAX_SHIFT = 10.0  # seconds


@dataclass(frozen=True)
class EmotionEffects:
    """The planted effects. Zero switches each one off; none is taken from the papers.

    In the simulated plain folder, "arousal" and "valence" mean its first and second dimension.

    Parameters
    ----------
    arousal_lag, valence_lag : float
        Mean time by which the raters follow the emotion, from 0 to 10 s.
    lag_spread : float
        The slowest and quickest raters differ from the mean lag by this share of it, 0 to 1.
    leads : mapping of modality to float
        Seconds by which a modality shows the emotion early, from -10 to 10. Its best delay is
        the raters' lag plus its lead.
    correlation : float
        Between arousal and valence, from -1 to 1.
    rater_bias : float
        Deviation of the raters' offsets, on the rating scale of -1 to 1.
    rater_noise : float
        Deviation of each rater's slow wandering, on the rating scale.
    rater_step : float
        Raters hold a value until they would move by a step of this size.
    signal : float
        Strength of the emotion in features and speech. At zero, nothing can be predicted.
    saturation : float
        How far expression levels off at strong emotion. At zero it is linear.
    noise : float
        Strength of everything in the features that is not emotion and changes with time.
    speaker : float
        Deviation of each speaker's own offsets, relative to the emotion's.
    gender : float
        How far women and men differ in their offsets and in which columns carry the emotion.
    lost_faces : float
        Share of time in which no face is found and the video features are zero, 0 to 1.
    """

    arousal_lag: float = 2.4
    valence_lag: float = 3.2
    lag_spread: float = 0.3
    leads: Mapping[str, float] = field(default_factory=dict)
    correlation: float = 0.3
    rater_bias: float = 0.08
    rater_noise: float = 0.1
    rater_step: float = 0.04
    signal: float = 1.0
    saturation: float = 0.5
    noise: float = 1.0
    speaker: float = 0.3
    gender: float = 0.2
    lost_faces: float = 0.02

    def __post_init__(self) -> None:
        limits = [
            ("arousal_lag", self.arousal_lag, 0, MAX_SHIFT),
            ("valence_lag", self.valence_lag, 0, MAX_SHIFT),
            ("lag_spread", self.lag_spread, 0, 1),
            ("correlation", self.correlation, -1, 1),
            ("lost_faces", self.lost_faces, 0, 1),
            *((f"the {name} lead", s, -MAX_SHIFT, MAX_SHIFT) for name, s in self.leads.items()),
        ]
        for name, value, low, high in limits:
            if not low <= value <= high:
                raise ValueError(f"{name} is {value}, but must be from {low:g} to {high:g}")

    @property
    def lags(self) -> dict[str, float]:
        """Mean rater lag of each dimension, in seconds."""
        return {"arousal": self.arousal_lag, "valence": self.valence_lag}
