"""Synthetic speakers whose pitch and loudness follow a known arousal, and late ratings of it."""

import numpy as np
import pandas as pd
import soundfile
from scipy.ndimage import gaussian_filter1d

from affectlib.datasets.speech import synthesize

LAG = 2  # seconds


def speak(seed, seconds, rate=16_000, frame_rate=10):
    """Return a signal, and the arousal that a rater would trace `LAG` seconds late."""
    rng = np.random.default_rng(seed)
    n_frames, late = seconds * frame_rate + 1, LAG * frame_rate
    felt = gaussian_filter1d(rng.normal(size=n_frames + late), 2 * frame_rate, mode="wrap")
    felt = 0.3 * (felt - felt.mean()) / felt.std()
    now = felt[late:]
    pitch = rng.uniform(140, 170) * 2**now
    formants = [500, 1500, 2500] * rng.uniform(0.85, 1.15, (n_frames, 3))
    signal = synthesize(pitch, formants, 0.04 * 3**now, 0.2, frame_rate, rate, rng)
    return signal, felt[:n_frames]


def write_rated_speech(folder, n_speakers, seconds, frame_rate=10):
    """Write a plain folder with audio and ratings alone. Nothing in the sound shows valence."""
    for name in ("audio", "ratings/arousal", "ratings/valence"):
        (folder / name).mkdir(parents=True)
    for n in range(n_speakers):
        signal, arousal = speak(n, seconds, frame_rate=frame_rate)
        soundfile.write(folder / "audio" / f"s{n}.wav", signal, 16_000)
        noise = np.random.default_rng([n, 1]).normal(size=len(arousal))
        for name, trace in {"arousal": arousal, "valence": gaussian_filter1d(noise, 20)}.items():
            table = pd.DataFrame({"time": np.arange(len(trace)) / frame_rate, "rater": trace})
            table.to_csv(folder / "ratings" / name / f"s{n}.csv", index=False)
    rows = (f"s{n},{'dev' if n % 3 == 2 else 'train'}\n" for n in range(n_speakers))
    (folder / "recordings.csv").write_text("id,partition\n" + "".join(rows))
    return folder
