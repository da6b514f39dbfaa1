"""Seeded random signals."""

import zlib

import numpy as np
from scipy import fft


def stream(seed: int, *purpose: str) -> np.random.Generator:
    """Return a generator for one purpose, so that changing one effect disturbs no other draw."""
    return np.random.default_rng([seed, *(zlib.crc32(word.encode()) for word in purpose)])


def slow_noise(rng: np.random.Generator, n_frames: int, n_columns: int, width: float) -> np.ndarray:
    """Return unit-variance noise of shape (n_frames, n_columns).

    It is white noise smoothed by a Gaussian whose deviation is ``width`` frames. Only the
    frequencies that survive the smoothing are drawn.
    """
    length = fft.next_fast_len(n_frames + int(6 * width), real=True)
    frequencies = fft.rfftfreq(length)[1 : int(length / width) + 2]
    gain = np.exp(-2 * (np.pi * width * frequencies) ** 2)
    spectrum = np.zeros((n_columns, len(gain) + 1), dtype=complex)
    spectrum[:, 1:] = gain * rng.standard_normal((n_columns, 2 * len(gain))).view(complex)
    return fft.irfft(spectrum * length / (2 * np.linalg.norm(gain)), length)[:, :n_frames].T
