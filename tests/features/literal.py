"""Slow, literal versions of the features, for the tests and the benchmarks."""

import numpy as np
from scipy import fft

from affectlib.datasets.speech import synthesize


def embed(values, spacing, n_delays):
    span = (n_delays - 1) * spacing
    lagged = [values[span - k * spacing : len(values) - k * spacing] for k in range(n_delays)]
    return np.stack(lagged, axis=2).reshape(len(values) - span, -1)


def correlation(values, spacing, n_delays=15):
    return np.atleast_2d(np.corrcoef(embed(values, spacing, n_delays), rowvar=False))


def eigenspectra(values, spacings=(1, 3, 7, 15), n_delays=15):
    matrices = (correlation(values, spacing, n_delays) for spacing in spacings)
    return np.concatenate([np.linalg.eigvalsh(matrix)[::-1] for matrix in matrices])


def functionals(values, width, centres):
    windows = (values[max(t - width // 2, 0) : t - width // 2 + width] for t in centres)
    return np.array(
        [np.r_[w.mean(0), w.std(0), w.min(0), w.max(0), np.ptp(w, axis=0)] for w in windows]
    )


def mel_triangles(frequencies, n_bands):
    mels = np.linspace(0, 2595 * np.log10(1 + frequencies[-1] / 700), n_bands + 2)
    corners = 700 * (10 ** (mels / 2595) - 1)
    for low, centre, high in zip(corners, corners[1:], corners[2:], strict=False):
        rising, falling = (
            (frequencies - low) / (centre - low),
            (high - frequencies) / (high - centre),
        )
        yield np.minimum(rising, falling).round(12).clip(0)


def spectral_frame(samples, rate, n_fft):
    """MFCC, SCF, SCM and energies of one frame."""
    hamming = 0.54 - 0.46 * np.cos(2 * np.pi * np.arange(len(samples)) / len(samples))
    magnitude = np.abs(np.fft.rfft(samples * hamming, n_fft))
    f = np.fft.rfftfreq(n_fft, 1 / rate)
    levels = [10 * np.log10(w @ magnitude**2) for w in mel_triangles(f, 26)]
    bands = list(mel_triangles(f, 13))
    return (
        fft.dct(levels, norm="ortho")[:16],
        [(f * w * magnitude).sum() / (w * magnitude).sum() for w in bands],
        [(f * w * magnitude).sum() / f[w > 0].sum() for w in bands],
        [10 * np.log10(w @ magnitude**2) for w in bands],
    )


def vowel(seconds=0.5, f0=140.0, breathiness=0.05, level=0.1, rate=16000):
    """A steady vowel with formants at 600, 1400, 2500, 3500 and 4500 Hz (as the rate allows)."""
    n = round(seconds * 100)
    formants = np.tile([f for f in (600, 1400, 2500, 3500, 4500) if f < rate / 2], (n, 1))
    rng = np.random.default_rng(0)
    return synthesize(np.full(n, f0), formants, level, breathiness, 100, rate, rng)
