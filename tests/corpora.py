"""A tiny corpus with a known answer, independent of the simulator."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from affectlib import Corpus, Recording

DIMENSIONS = ("arousal", "valence")


def planted_corpus(lags=(0, 0), rate=10.0, n_frames=300, noise=0.3, seed=0):
    """Audio carries arousal and video valence; the ratings follow `lags` frames later."""
    rng = np.random.default_rng(seed)
    recordings = []
    for k, partition in enumerate(["train"] * 5 + ["dev"] * 3 + ["test"] * 2):
        n = n_frames + 7 * k
        latent = 3 * gaussian_filter1d(rng.normal(size=(n + 50, 2)), 3, axis=0)
        features = {
            name: latent[50:, [d]] * [1.0, -0.5, 0.0] + noise * rng.normal(size=(n, 3)) + 5
            for d, name in enumerate(["audio", "video"])
        }
        ratings = {
            name: latent[50 - lags[d] : 50 - lags[d] + n, d] for d, name in enumerate(DIMENSIONS)
        }
        gender = ("female", "male")[k % 2]
        recordings.append(Recording(f"r{k}", partition, rate, features, ratings, gender=gender))
    return Corpus(recordings)


def flat(predictions, dimension="arousal"):
    traces = predictions[dimension]
    return np.concatenate([traces[id] for id in sorted(traces)])
