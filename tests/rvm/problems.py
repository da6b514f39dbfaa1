"""Small seeded problems."""

import numpy as np

from affectlib.rvm import Block, FrameDesign
from tests.benchmarks.data import recording


def collinear(seed, n_rows=90, n_columns=30):
    """Correlated columns, five of them with a near copy, so that every kind of step occurs."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, 6)) @ rng.normal(size=(6, n_columns))
    X += 0.7 * rng.normal(size=X.shape)
    X[:, -5:] = X[:, :5] + 0.04 * rng.normal(size=(n_rows, 5))
    return X, 0.4 * X[:, :8] @ rng.normal(size=8) + rng.normal(size=n_rows)


def lagged(n_frames=400, n_columns=300):
    """Three recordings with a window and a delayed block, and their ratings."""
    made = [recording(number, n_frames, n_columns) for number in range(3)]
    design = FrameDesign([[Block(X[:, :3], range(-8, 9)), Block(X, (4,))] for X, _ in made])
    return design, np.concatenate([y for _, y in made])
