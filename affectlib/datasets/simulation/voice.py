"""Speech whose pitch, loudness, pace and timbre follow a simulated emotion."""

import numpy as np

from affectlib.datasets.simulation.signals import slow_noise, stream
from affectlib.datasets.speech import synthesize

AUDIO_RATE = 16_000
_CONTROL_RATE = 100
_VOWELS = np.array(  # three formants in Hz, for a male vocal tract
    [[730, 1090, 2440], [530, 1840, 2480], [300, 2200, 2950], [570, 840, 2410], [320, 900, 2240]]
)


def speak(
    expressed: np.ndarray, rate: float, female: bool, individuality: float, seed: int, id: str
) -> tuple[np.ndarray, int]:
    """Return a waveform and its rate in Hz.

    ``expressed`` has shape (n_frames, 2): arousal and valence at ``rate`` frames a second, with
    a deviation of about 1. ``individuality`` scales the speaker's own pitch and tract length.
    """
    rng = stream(seed, id, "voice")
    frame_times = np.arange(len(expressed)) / rate
    times = np.arange(round(frame_times[-1] * _CONTROL_RATE)) / _CONTROL_RATE
    arousal, valence = (np.interp(times, frame_times, trace) for trace in expressed.T)
    melody, effort, breath, phrasing = slow_noise(rng, len(times), 4, 0.4 * _CONTROL_RATE).T
    own_pitch, own_tract = individuality * rng.standard_normal(2)

    syllables = np.cumsum(4 * np.exp(0.12 * arousal)) / _CONTROL_RATE
    vowels = _VOWELS[rng.integers(len(_VOWELS), size=int(syllables[-1]) + 2)]
    formants = np.column_stack([np.interp(syllables, np.arange(len(v)), v) for v in vowels.T])
    formants *= (1.15 if female else 1.0) * np.exp(0.08 * own_tract)
    formants[:, 1] *= np.exp(0.04 * valence)  # smiling shortens the tract

    octaves = 0.18 * arousal + 0.03 * valence + 0.15 * melody + 0.3 * own_pitch
    talking = np.clip(4 * (phrasing + 0.9 + 0.2 * arousal), 0, 1)
    envelope = 0.35 + 0.65 * np.cos(np.pi * syllables) ** 2
    level = 0.04 * talking * envelope * np.exp(0.3 * arousal + 0.25 * effort)
    f0 = (205 if female else 120) * 2**octaves * (talking > 0)
    breathiness = np.clip(0.25 - 0.06 * arousal - 0.03 * valence + 0.06 * breath, 0.02, 0.8)
    signal = synthesize(f0, formants, level, breathiness, _CONTROL_RATE, AUDIO_RATE, rng)
    room = 3e-4 * rng.standard_normal(len(signal))
    return np.clip(signal + room, -1, 1), AUDIO_RATE
