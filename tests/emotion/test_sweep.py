import numpy as np
import pytest
from sklearn.linear_model import Ridge

from affectlib import RVMRegressor, delay_sweep
from affectlib.emotion import FeatureFusion, linear_svr, measured_lag
from affectlib.evaluation import evaluate
from tests.corpora import planted_corpus


@pytest.mark.parametrize("regressor", [RVMRegressor(max_iter=10), linear_svr(1.0)])
@pytest.mark.parametrize(("lags", "rate"), [((12, 4), 10.0), ((0, 0), 10.0), ((6, 2), 2.0)])
def test_planted_delays_are_recovered_at_any_rate(regressor, lags, rate):
    delays = np.arange(0, 17, 2) / rate
    sweep = delay_sweep(planted_corpus(lags, rate, noise=0.1), regressor, delays)
    assert list(sweep) == ["dimension", "delay", "ccc"]
    best = sweep.loc[sweep.groupby("dimension").ccc.idxmax()]
    assert best.delay.tolist() == pytest.approx(np.array(lags) / rate)


@pytest.mark.parametrize("regressor", [RVMRegressor(max_iter=10), Ridge()])
def test_the_sweep_equals_separate_fits(regressor):
    corpus = planted_corpus((8, 3))
    for row in delay_sweep(corpus, regressor, [0, 0.3, 2.0], cv=2).itertuples():
        alone = evaluate(FeatureFusion(regressor, delay=row.delay), corpus, 2)
        assert row.ccc == pytest.approx(alone[row.dimension].value, abs=1e-9)


def test_the_measured_lag_is_the_planted_one():
    recording = planted_corpus((13, 0), noise=0.05)[0]
    assert measured_lag(recording.features["audio"][:, 0], recording.rating("arousal"), 10) == 1.3
