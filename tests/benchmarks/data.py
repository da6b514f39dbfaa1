"""Seeded stand-ins for frame-level features: collinear, slow in time, and weakly informative."""

import numpy as np
from scipy.signal import lfilter


def smooth_noise(rng, n_frames, n_columns, memory):
    """Unit-variance noise that forgets over ``memory`` frames."""
    pole = np.exp(-1 / memory)
    white = rng.standard_normal((n_columns, n_frames))
    white[:, 0] /= np.sqrt(1 - pole**2)
    return lfilter([np.sqrt(1 - pole**2)], [1, -pole], white).T


def recording(number, n_frames, n_columns):
    """Features (n_frames, n_columns) and a rating (n_frames,).

    Columns come in families of about ten that share a slow cause, as the functionals of one
    descriptor do, and also load on ten causes common to all. The rating depends on every cause,
    on a few strongly, and has slow noise of its own.
    """
    world, rng = np.random.default_rng(n_columns), np.random.default_rng([n_columns, number])
    n_causes = 10 + n_columns // 10
    mixing = np.zeros((n_causes, n_columns))
    mixing[:10] = 0.3 * world.standard_normal((10, n_columns))
    mixing[world.integers(10, n_causes, n_columns), np.arange(n_columns)] = 1
    effects = world.permutation(world.choice([-1, 1], n_causes) / np.arange(1, n_causes + 1) ** 0.8)
    causes = smooth_noise(rng, n_frames, n_causes, memory=25)
    features = causes @ mixing
    features += smooth_noise(rng, n_frames, n_columns, 5) * world.uniform(0.2, 1, n_columns)
    features += world.uniform(0, 3, n_columns)
    features *= np.exp(world.normal(size=n_columns))
    rating = causes @ effects + smooth_noise(rng, n_frames, 1, memory=25)[:, 0]
    return features, 0.1 * rating


def stacked(numbers, n_frames, n_columns):
    """Several recordings as one matrix and one target."""
    X, y = np.empty((len(numbers), n_frames, n_columns)), np.empty((len(numbers), n_frames))
    for slot, number in enumerate(numbers):
        X[slot], y[slot] = recording(number, n_frames, n_columns)
    return X.reshape(-1, n_columns), y.ravel()
