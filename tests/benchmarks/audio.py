"""The audio front end and VTC, beside librosa, pandas and literal NumPy."""

from functools import partial

import numpy as np
import pandas as pd

from affectlib import features
from tests.benchmarks.data import smooth_noise
from tests.benchmarks.harness import Comparison, Section, measure
from tests.features import literal

RATE = 16_000


def difference_from(expected):
    return lambda found: f"{np.abs(found - expected).max():.0e}"


def librosa_mfcc(signal):
    """The same frames, window and bands as ours. librosa's own MFCC would also clip at -80 dB."""
    import librosa

    frames = {"n_fft": 512, "win_length": 320, "hop_length": 160, "window": "hamming"}
    bands = {"n_mels": 26, "htk": True, "norm": None}
    power = librosa.feature.melspectrogram(y=signal, sr=RATE, **frames, **bands)
    return librosa.feature.mfcc(S=librosa.power_to_db(power, top_db=None), n_mfcc=16).T


def spectra(options):
    minutes = 15 * options.factor
    signal = np.resize(literal.vowel(60, breathiness=0.3), round(minutes * 60 * RATE))
    librosa_mfcc(signal[:RATE])  # its first call compiles

    def ours():
        return features.spectral_features(signal, RATE).mfcc

    peer = partial(librosa_mfcc, signal)
    results = [
        measure("affectlib: MFCC, SCF, SCM", ours),
        measure("librosa: MFCC", peer, difference_from(ours()), needs=50 * len(signal)),
    ]
    yield Comparison(f"{minutes:g} minutes", results, options.headline("Spectral features"))


def coordination(options):
    rng = np.random.default_rng(0)

    def against_literal(values):
        ours = partial(features.vtc_eigenspectra, values)
        peer = partial(literal.eigenspectra, values)
        return [measure("affectlib", ours), measure("Literal NumPy", peer, difference_from(ours()))]

    seconds = round(120 * options.factor)
    results = against_literal(smooth_noise(rng, 100 * seconds, 16, memory=10))
    is_papers = options.size == "papers"
    yield Comparison(f"{seconds} s of 16 MFCC", results, options.headline("VTC of MFCC"))
    if is_papers:
        landmarks = smooth_noise(rng, 120 * 30, 136, memory=10)
        ours, peer = against_literal(landmarks)
        matrices = [literal.correlation(landmarks, spacing) for spacing in (1, 3, 7, 15)]
        solves = measure("Eigenvalue solves alone", lambda: list(map(np.linalg.eigvalsh, matrices)))
        yield Comparison("120 s of 136 landmarks", [ours, solves, peer])


def pandas_functionals(values, width):
    windows = pd.DataFrame(values).rolling(width, center=True, min_periods=1)
    low, high = windows.min(), windows.max()
    return np.hstack([windows.mean(), windows.std(ddof=0), low, high, high - low])[::4]


def functionals(options):
    values = smooth_noise(np.random.default_rng(0), 30_000, 130, memory=10).copy()
    centres = np.arange(0, len(values), 4)
    for width in (30, 300, 3000):
        ours = partial(features.sliding_functionals, values, width, centres)
        results = [
            measure("affectlib", ours),
            measure("pandas", partial(pandas_functionals, values, width), difference_from(ours())),
        ]
        yield Comparison(f"{width / 100:g} s window", results)


SECTIONS = {
    "spectra": Section(
        "Spectral features",
        "Synthetic speech at 16 kHz, in single precision. The middle size is one interview.",
        "Largest MFCC difference (dB)",
        spectra,
    ),
    "vtc": Section(
        "Vocal tract coordination",
        "One window of smooth noise, at four spacings of 15 delays. The literal version stacks the "
        "delayed channels, then calls `corrcoef` and `eigvalsh`. These landmarks move in every "
        "direction, so the solves dominate. A tracker's move in far fewer, and cost less.",
        "Largest difference",
        coordination,
    ),
    "functionals": Section(
        "Sliding functionals",
        "Five statistics of 130 descriptors over a 300 s recording, every 40 ms.",
        "Largest difference",
        functionals,
        sizes=("papers",),
    ),
}
