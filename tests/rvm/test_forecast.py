"""Guessing the next Gram rows: it saves passes, and never changes a fit."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from affectlib.rvm import RVMRegressor
from affectlib.rvm._basis import Basis
from affectlib.rvm._design import as_design
from affectlib.rvm._forecast import Forecast
from tests.benchmarks.data import stacked


@pytest.fixture(scope="module")
def tall():
    return stacked(range(3), 1500, 600)


@pytest.mark.parametrize("at_once", [False, True])
def test_exact_rows_improve_the_estimate_of_the_others(tall, at_once):
    X, y = tall
    basis, gram = Basis(as_design(X), True, y[None]), np.corrcoef(X.T)
    forecast = Forecast(basis, 512, at_once)

    def error():
        return np.std([forecast.row(column) - gram[column] for column in range(100, 200)])

    sampled = error()
    forecast.learn(np.arange(100), gram[:100])
    assert error() < sampled / 2 < 0.03
    assert_allclose(forecast.row(7), gram[7], atol=1e-6)


def test_guesses_save_passes_and_wild_ones_change_nothing(tall, monkeypatch):
    passes, products = [], Basis.products
    monkeypatch.setattr(Basis, "products", lambda *given: passes.append(1) or products(*given))
    guided = RVMRegressor(30).fit(*tall)
    assert 1 < len(passes) <= 6
    monkeypatch.setattr(Forecast, "additions", lambda *_: iter([0, 599, 0]))
    misled = RVMRegressor(30).fit(*tall)
    assert len(passes) > 25
    assert misled.trace_.column.equals(guided.trace_.column)
    assert_allclose(misled.coef_, guided.coef_, rtol=1e-9)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("fit_intercept", [True, False])
def test_copies_spikes_and_offsets_do_not_upset_the_guessing(fit_intercept):
    rng = np.random.default_rng(0)
    smooth = rng.normal(size=(3000, 5)) @ rng.normal(size=(5, 300))
    spikes = rng.random((3000, 100)) < 5e-4
    X = np.hstack([smooth + 1e-3 * rng.normal(size=smooth.shape), *[spikes] * 3, smooth + 1e4])
    y = smooth[:, 0] + spikes @ rng.normal(0, 5, 100) + 0.1 * rng.normal(size=len(X))
    assert RVMRegressor(120, fit_intercept=fit_intercept).fit(X, y).score(X, y) > 0.95


@pytest.mark.filterwarnings("error")
def test_guesses_that_diverge_stop_before_they_overflow(tall, monkeypatch):
    expected, rng = RVMRegressor(60).fit(*tall), np.random.default_rng(0)
    step = iter(10.0 ** rng.uniform(-4, 0, (100_000, 1)))

    def inconsistent(self, column):
        return rng.choice([-1, 1], 600).astype(np.float32) * np.float32(next(step)[0])

    monkeypatch.setattr(Forecast, "row", inconsistent)
    assert_allclose(RVMRegressor(60).fit(*tall).coef_, expected.coef_, rtol=1e-7)
