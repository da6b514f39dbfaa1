from dataclasses import replace

import numpy as np
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import Ridge
from sklearn.neighbors import KNeighborsRegressor

from affectlib.emotion import FeatureFusion
from affectlib.evaluation import evaluate
from affectlib.prediction import WithBands, band_margin
from tests.corpora import planted_corpus


def test_the_margin_of_normal_errors_is_two_deviations():
    corpus, rng = planted_corpus(n_frames=3000), np.random.default_rng(0)
    traces = {r.id: r.rating("arousal") + rng.normal(0, 0.5, r.n_frames) for r in corpus}
    assert band_margin(traces, corpus, "arousal") == pytest.approx(1.96 * 0.5, rel=0.02)


@pytest.mark.parametrize("regressor", [Ridge(), KNeighborsRegressor(1)])
def test_the_band_covers_new_speakers_even_if_the_model_memorises(regressor):
    system = WithBands(FeatureFusion(regressor)).fit(planted_corpus())
    new = planted_corpus(seed=1)
    tables = system.predict_bands(new)
    inside = [
        (tables[r.id].valence_low <= r.rating("valence"))
        & (r.rating("valence") <= tables[r.id].valence_high)
        for r in new
    ]
    assert np.concatenate(inside).mean() == pytest.approx(0.95, abs=0.015)


def test_the_score_is_that_of_folds_over_every_partition():
    corpus, system = planted_corpus(), FeatureFusion(Ridge())
    expected = evaluate(system, corpus.map(lambda r: replace(r, partition="dev")), cv=3)
    found = WithBands(system).fit(corpus).scores_
    assert repr(found) == repr(expected)
    assert len(found["arousal"].units) == len(corpus)


def test_predicting_needs_a_fit():
    with pytest.raises(NotFittedError):
        WithBands(FeatureFusion(Ridge())).predict_bands(planted_corpus())
