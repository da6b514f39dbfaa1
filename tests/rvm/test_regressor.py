import tracemalloc

import numpy as np
import pytest
from fastrvm import RVR
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics.pairwise import rbf_kernel

from affectlib.rvm import RVMRegressor
from tests.rvm.problems import collinear


def test_planted_weights_and_noise_are_recovered_and_the_error_bars_cover():
    rng = np.random.default_rng(0)
    X, truth = rng.normal(size=(6000, 40)) + 2, np.zeros(40)
    truth[[3, 11, 30]] = 2, -1, 0.5
    y = X @ truth + 7 + 0.3 * rng.normal(size=len(X))
    model = RVMRegressor().fit(X[:1000], y[:1000])
    assert model.converged_
    assert_array_equal(model.at_step(2).active_, [3, 11, 30])
    assert_allclose(model.coef_, truth, atol=0.04)
    assert model.noise_std_ == pytest.approx(0.3, rel=0.06)
    mean, std = model.predict(X[1000:], return_std=True)
    assert np.mean(abs(mean - y[1000:]) < 1.96 * std) == pytest.approx(0.95, abs=0.02)


def test_the_posterior_follows_from_the_reported_precisions():
    X, y = collinear(0)
    model = RVMRegressor().fit(X, y)
    kept, noise = np.column_stack([X[:, model.active_], np.ones(len(X))]), model.noise_std_**2
    covariance = np.linalg.inv(kept.T @ kept / noise + np.diag([*model.alpha_, 0]))
    weights = covariance @ kept.T @ y / noise
    assert_allclose([*model.coef_[model.active_], model.intercept_], weights)
    assert_allclose(model.sigma_, covariance[:-1, :-1], atol=1e-12)
    mean, std = model.predict(X, return_std=True)
    assert_allclose(mean, kept @ weights)
    assert_allclose(std**2, noise + np.diag(kept @ covariance @ kept.T))


def test_a_model_pruned_to_nothing_predicts_the_mean():
    X, y = np.array([[1.0], [-1], [1], [-1]] * 5), np.array([3.1, 3, 1, 1] * 5)
    model = RVMRegressor(rules="textbook").fit(X, y)
    assert "delete" in set(model.trace_.action)
    assert not len(model.active_)
    assert_allclose(model.predict(X, return_std=True)[0], y.mean())
    assert model.noise_std_ == pytest.approx(y.std(ddof=1))


@pytest.mark.parametrize("kernel", [None, "rbf"])
def test_a_constant_target_is_predicted(kernel):
    X, _ = collinear(0)
    mean, std = RVMRegressor(kernel=kernel).fit(X, np.full(len(X), 0.1)).predict(X, True)
    assert_array_equal(mean, 0.1)
    assert_array_equal(std, 0)


@pytest.mark.parametrize(("scale", "offset"), [(1e-150, 0), (1e150, 0), (1, 1e8)])
def test_the_units_of_the_target_change_nothing(scale, offset):
    X, y = collinear(0)
    moved = RVMRegressor().fit(X, scale * y + offset).predict(X)
    assert_allclose((moved - offset) / scale, RVMRegressor().fit(X, y).predict(X), atol=1e-6)


def test_no_duplicate_joins_its_original():
    X, y = collinear(0)
    copies, textbook = np.hstack([X, X, -2 * X]), RVMRegressor(rules="textbook")
    assert RVMRegressor().fit(copies, y).active_.max() < X.shape[1]
    expected = np.pad(textbook.fit(X, y).coef_, (0, 2 * X.shape[1]))
    assert_allclose(textbook.fit(copies, y).coef_, expected, atol=1e-2)


def test_kernel_regression_finds_the_sinc_as_fastrvm_does():
    rng = np.random.default_rng(0)
    X = rng.uniform(-3, 3, (200, 1))
    y = np.sinc(X[:, 0]) + 0.1 * rng.normal(size=200)
    model = RVMRegressor(kernel="rbf", gamma=1.0, rules="textbook", fit_intercept=False).fit(X, y)
    assert len(model.relevance_vectors_) < 12
    assert_allclose(model.predict(X), np.sinc(X[:, 0]), atol=0.08)
    assert_allclose(model.predict(X), RVR(gamma=1.0).fit(X, y).predict(X), atol=0.01)


def test_named_callable_and_precomputed_kernels_agree():
    X, y = collinear(0)
    named = RVMRegressor(30, kernel="rbf", gamma=1 / 30).fit(X[:70] + 1e6, y[:70])
    called = RVMRegressor(30, kernel=rbf_kernel).fit(X[:70], y[:70])
    given = RVMRegressor(30, kernel="precomputed").fit(rbf_kernel(X[:70]), y[:70])
    expected = given.predict(rbf_kernel(X[70:], X[:70]))
    assert_allclose(named.predict(X[70:] + 1e6), expected, atol=1e-6)
    assert_allclose(called.predict(X[70:]), expected, atol=1e-9)


def test_a_kernel_too_large_for_memory_is_refused():
    with pytest.raises(ValueError, match="limit is 30000 samples"):
        RVMRegressor(kernel="rbf").fit(np.zeros((67_509, 1)), np.zeros(67_509))


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_fitting_holds_no_second_copy_of_x(dtype):
    X = np.random.default_rng(0).random((40_000, 600), dtype=dtype)
    y = X[:, :20].sum(axis=1)
    tracemalloc.start()
    RVMRegressor(30).fit(X, y)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < X.nbytes / 3
