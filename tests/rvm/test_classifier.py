import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit
from sklearn.datasets import load_iris, make_moons

from affectlib.rvm import RVMClassifier, _pool
from affectlib.rvm._basis import Basis
from affectlib.rvm._design import as_design
from tests.benchmarks.data import stacked


def test_planted_log_odds_are_recovered():
    rng = np.random.default_rng(0)
    X, truth = rng.normal(size=(8000, 30)) + 1, np.zeros(30)
    truth[[2, 20]] = 1.5, -1
    model = RVMClassifier().fit(X, rng.random(len(X)) < expit(X @ truth - 2))
    assert model.converged_
    assert_allclose(model.coef_[0], truth, atol=0.12)
    assert_allclose(model.decision_function(X), X @ model.coef_[0] + model.intercept_)
    assert abs(model.predict_proba(X)[:, 1] - expit(X @ truth - 2)).mean() < 0.02


@pytest.mark.parametrize("n_rows", [40, 3000])
@pytest.mark.parametrize("n_positive", [1, 20])
def test_separable_and_unbalanced_classes_stay_finite(n_rows, n_positive):
    X = np.random.default_rng(0).normal(size=(n_rows, 20))
    labels = np.arange(n_rows) < n_positive
    X[labels, 4] += 12
    model = RVMClassifier().fit(X, labels)
    assert model.converged_
    assert np.isfinite(model.trace_.log_evidence).all()
    assert_array_equal(model.predict(X), labels)


def test_useless_columns_leave_the_base_rate():
    model = RVMClassifier().fit(np.ones((50, 2)), np.arange(50) < 10)
    assert_allclose(model.predict_proba(np.ones((1, 2))), [[0.8, 0.2]], atol=1e-4)


def test_several_classes_are_each_told_from_the_rest():
    X, codes = load_iris(return_X_y=True)
    names = np.array(["a", "b", "c"])[codes]
    model = RVMClassifier(40).fit(X, names)
    assert model.score(X, names) > 0.9
    assert_allclose(model.predict_proba(X).sum(axis=1), 1)
    alone = RVMClassifier(40).fit(X, names == "b")
    assert_allclose(model.coef_[1], alone.coef_[0])
    assert_array_equal(model.trace_.loc["b"].column, alone.trace_.column)


def test_a_kernel_bends_the_boundary_with_few_vectors():
    X, labels = make_moons(600, noise=0.15, random_state=0)
    model = RVMClassifier(kernel="rbf").fit(X[:200], labels[:200])
    assert model.score(X[200:], labels[200:]) > 0.97
    assert len(model.relevance_vectors_) < 12


def test_screening_converges_to_as_good_a_model():
    X, y = stacked(range(2), 1500, 40)
    screened, exact = (RVMClassifier(screen=screen).fit(X, y > 0) for screen in (True, False))
    assert_allclose(screened.predict_proba(X), exact.predict_proba(X), atol=0.01)


def test_screening_finds_a_rare_column_that_its_sample_misses():
    X, y = stacked(range(4), 2500, 60)
    labels = y > np.quantile(y, 0.9)
    sampled, _ = Basis(as_design(X), True, y[None]).sketch(_pool.SKETCH_ROWS, float)
    X[:, 7] = 0
    X[np.setdiff1d(np.flatnonzero(labels), sampled)[::8], 7] = 1
    assert 7 in RVMClassifier(10).fit(X, labels).active_


def test_exact_scores_are_the_same_when_the_basis_is_too_large_to_keep(monkeypatch):
    X, y = stacked([0], 1500, 400)
    expected = RVMClassifier(8).fit(X, y > 0).coef_
    monkeypatch.setattr(_pool, "_KEPT_WHOLE", 0)
    assert_allclose(RVMClassifier(8).fit(X, y > 0).coef_, expected)
