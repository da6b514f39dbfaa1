"""Find the raters' delay: by trying each one in a system, or directly from two traces."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from affectlib.corpus import Corpus
from affectlib.emotion.delay import to_frames
from affectlib.emotion.feature_fusion import FeatureFusion
from affectlib.emotion.frame_system import predict_together
from affectlib.evaluation import cross_predict_each, score
from affectlib.intervals import Score


def delay_sweep(
    corpus: Corpus, regressor: Any, delays: Iterable[float], cv: Any = None, **settings: Any
) -> pd.DataFrame:
    """Score feature-level fusion with each delay compensated.

    Parameters
    ----------
    corpus : Corpus
    regressor : scikit-learn regressor, or a mapping from dimension to one
    delays : iterable of float
        In seconds. Each is rounded to whole frames.
    cv : optional
        As for `cross_predict`: by default, train against dev.
    **settings
        For `FeatureFusion`, such as ``modalities`` or ``stride``.

    Returns
    -------
    DataFrame
        Columns ``dimension``, ``delay`` and ``ccc``.
    """
    scores = delay_scores(corpus, regressor, delays, cv, **settings)
    rows = [
        (dimension, delay, result.value)
        for dimension, by_delay in scores.items()
        for delay, result in by_delay.items()
    ]
    return pd.DataFrame(rows, columns=["dimension", "delay", "ccc"])


def delay_scores(
    corpus: Corpus, regressor: Any, delays: Iterable[float], cv: Any = None, **settings: Any
) -> dict[str, dict[float, Score]]:
    """Like `delay_sweep`, but return ``{dimension: {delay: Score}}``, with intervals."""
    seconds = [round(float(delay), 9) for delay in delays]
    if not seconds:
        raise ValueError("delays is empty")
    system = FeatureFusion(regressor, **settings)
    tries = cross_predict_each(
        lambda train, _: system.fit_delays(train, seconds), corpus, cv, predict_together
    )
    scores = [score(predictions, corpus) for predictions in tries]
    return {
        dimension: {delay: found[dimension] for delay, found in zip(seconds, scores, strict=True)}
        for dimension in scores[0]
    }


def measured_lag(truth: np.ndarray, trace: np.ndarray, rate: float, longest: float = 6.0) -> float:
    """Return the lag in seconds, up to ``longest``, at which ``trace`` best follows ``truth``.

    Both have shape (n_frames,). The measure is Pearson's correlation.
    """
    n = len(truth)
    if len(trace) != n or min(np.ptp(truth), np.ptp(trace)) == 0:
        raise ValueError("a lag needs two traces of equal length that both vary")
    lags = range(min(to_frames(longest, rate), n // 2) + 1)
    correlations = [np.corrcoef(truth[: n - lag], trace[lag:])[0, 1] for lag in lags]
    return int(np.nanargmax(correlations)) / rate
