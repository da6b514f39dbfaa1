from dataclasses import replace

import numpy as np
import pytest
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import Ridge

from affectlib import cross_predict
from affectlib.emotion import Calibrated, FeatureFusion
from tests.corpora import flat, planted_corpus

CORPUS = planted_corpus().map(
    lambda r: replace(r, ratings={d: t + 0.1 for d, t in r.ratings.items()})
)
TRAIN, DEV = CORPUS.partition("train"), CORPUS.partition("dev")
TIMID = FeatureFusion(Ridge(100))


def test_training_moments_are_matched_for_the_named_dimension_only():
    calibrated = Calibrated(TIMID, ["arousal"]).fit(TRAIN)
    truth = np.hstack([r.rating("arousal") for r in TRAIN])
    ours = flat(calibrated.predict(TRAIN))
    assert (ours.mean(), ours.std()) == pytest.approx((truth.mean(), truth.std()))
    assert calibrated.lines_["valence"] == (1, 0)


def test_the_baseline_scales_without_removing_the_mean():
    truth, raw = np.hstack([r.rating("arousal") for r in DEV]), flat(cross_predict(TIMID, CORPUS))
    expected = (raw + truth.mean() - raw.mean()) * truth.std() / raw.std()
    ours = cross_predict(Calibrated(TIMID, method="baseline", protocol="paper"), CORPUS)
    np.testing.assert_allclose(flat(ours), expected)


def test_a_constant_prediction_is_not_amplified():
    system = Calibrated(FeatureFusion(DummyRegressor(), delay=1.0)).fit(TRAIN)
    assert system.lines_["arousal"][0] == 1
