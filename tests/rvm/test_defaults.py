"""The default rules on seeded families of problems, most of which defeat the textbook rules."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import is_classifier
from sklearn.datasets import load_diabetes, load_digits
from sklearn.decomposition import PCA
from sklearn.feature_selection import RFE, SelectFromModel
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import log_loss, r2_score

from affectlib.rvm import RVMClassifier, RVMRegressor, StaircaseRegressor

SEEDS = range(6)


def linear(rng, n_rows, n_columns, weights, blur=None):
    """Training features and target, then 2,000 held-out rows. The noise is 1."""
    X = rng.normal(size=(n_rows + 2000, n_columns))
    if blur:
        X = rng.normal(size=(len(X), 5)) @ rng.normal(size=(5, n_columns)) + blur * X
    y = X[:, : len(weights)] @ weights + rng.normal(size=len(X))
    return X[:n_rows], y[:n_rows], X[n_rows:], y[n_rows:]


def lost_faces(rng, n_rows=600):
    X, y, X_new, y_new = linear(rng, n_rows, 20, rng.normal(size=20))
    place = rng.uniform(300, 700, 20)
    return (X + place) * (rng.random((n_rows, 1)) > 0.05), y, X_new + place, y_new


def shuffled(rng, X, y):
    order = rng.permutation(len(X))
    return X[order[:300]], y[order[:300]], X[order[300:]], y[order[300:]]


def missing_value_code(rng):
    X, y = load_diabetes(return_X_y=True)
    X, *rest = shuffled(rng, X, y)
    X[0] = -9999
    return X, *rest


def principal_components(rng):
    X, y = load_digits(return_X_y=True)
    return shuffled(rng, PCA(50, whiten=True, svd_solver="full").fit_transform(X), y)


FAMILIES = {
    "tall": lambda rng: linear(rng, 3000, 30, [2, -1, 0.5]),
    "wide": lambda rng: linear(rng, 100, 1000, [2, -1, 1]),
    "all noise": lambda rng: linear(rng, 80, 400, [0]),
    "all useful": lambda rng: linear(rng, 100, 50, rng.normal(size=50)),
    "collinear": lambda rng: linear(rng, 300, 100, rng.normal(size=10), blur=0.1),
    "lost faces": lost_faces,
    "many lost faces": lambda rng: lost_faces(rng, 3000),
    "missing-value code": missing_value_code,
    "kernel": principal_components,
}
OUTLYING = ["lost faces", "many lost faces", "missing-value code"]


def draws(family):
    return (FAMILIES[family](np.random.default_rng(seed)) for seed in SEEDS)


@pytest.mark.parametrize("family", FAMILIES)
def test_intervals_cover_and_predictions_match_a_light_ridge(family):
    covered, lead = [], []
    for X, y, X_new, y_new in draws(family):
        model = RVMRegressor(kernel="rbf" if family == "kernel" else None).fit(X, y)
        mean, std = model.predict(X_new, return_std=True)
        assert model.converged_
        covered.append(np.mean(abs(mean - y_new) < 1.96 * std))
        lead.append(r2_score(y_new, mean) - Ridge(0.01).fit(X, y).score(X_new, y_new))
    # Lost frames count as noise in training, and the held-out rows have none.
    assert 0.91 < np.mean(covered) < (0.999 if "faces" in family else 0.975)
    assert np.mean(lead) > {"wide": 0.7, "kernel": -0.06}.get(family, -0.02)


@pytest.mark.parametrize("family", OUTLYING)
def test_outlying_rows_defeat_only_the_textbook_rules(family):
    X, y, X_new, y_new = next(draws(family))
    ridge, cut = Ridge(0.01).fit(X, y).score(X_new, y_new), np.median(y)
    assert RVMRegressor(rules="textbook").fit(X, y).score(X_new, y_new) < 0.05
    assert StaircaseRegressor(5).fit(X, y).score(X_new, y_new) > ridge - 0.08
    peer = LogisticRegression(alpha=0.01, solver="newton-cholesky").fit(X, y > cut)
    accuracy = RVMClassifier().fit(X, y > cut).score(X_new, y_new > cut)
    assert accuracy > peer.score(X_new, y_new > cut) - 0.04


@pytest.mark.parametrize(("family", "most"), [("wide", 0.45), ("all noise", 0.8)])
def test_a_wide_classifier_is_not_overconfident(family, most):
    losses = [
        log_loss(y_new > 0, RVMClassifier().fit(X, y > 0).predict_proba(X_new))
        for X, y, X_new, y_new in draws(family)
    ]
    assert np.mean(losses) < most


def linear_spline(X, vectors):
    a, b = X[:, :1], vectors[:, 0]
    low = np.minimum(a, b)
    return 1 + a * b + a * b * low - (a + b) / 2 * low**2 + low**3 / 3


@pytest.mark.parametrize("kernel", ["rbf", linear_spline])
@pytest.mark.parametrize("fit_intercept", [True, False])
def test_broad_kernels_find_the_sinc(kernel, fit_intercept):
    x = np.linspace(-10, 10, 100)[:, None]
    truth, errors = np.sinc(x[:, 0] / np.pi), []
    for seed in range(12):
        y = truth + 0.1 * np.random.default_rng(seed).normal(size=100)
        model = RVMRegressor(kernel=kernel, fit_intercept=fit_intercept).fit(x, y)
        errors.append(np.sqrt(np.mean((model.predict(x) - truth) ** 2)))
    assert np.mean(errors) < 0.045
    assert max(errors) < 0.07


def test_a_look_ahead_keeps_the_feature_budget_and_can_be_rewound():
    X, y, *_ = lost_faces(np.random.default_rng(0))
    full = RVMRegressor().fit(X, y)
    for step in range(8):
        short = RVMRegressor(step).fit(X, y)
        assert len(short.active_) <= step + 1
        assert_allclose(full.at_step(step).coef_, short.coef_, rtol=1e-6)


@pytest.mark.parametrize("kernel", [None, "rbf", "linear"])
@pytest.mark.parametrize("points", [[[-1], [1]], [[0, 3], [2, 4]], [[5], [8]] * 6], ids=str)
def test_the_boundary_between_mirror_images_is_halfway(kernel, points):
    labels = np.arange(len(points)) % 2
    model = RVMClassifier(kernel=kernel).fit(points, labels)
    assert_allclose(model.predict_proba([np.mean(points, axis=0)]), 0.5, atol=1e-6)
    assert_array_equal(model.predict(points), labels)


@pytest.mark.parametrize("estimator", [RVMRegressor, RVMClassifier])
def test_a_linear_kernel_weighs_each_feature(estimator):
    X, y, *_ = linear(np.random.default_rng(0), 300, 8, [0, 3, 0, -2])
    model = estimator(kernel="linear")
    y = y > 0 if is_classifier(model) else y
    output = getattr(model.fit(X, y), "decision_function", model.predict)(X)
    assert_allclose(X @ model.coef_.ravel() + model.intercept_, output, atol=1e-9)
    for selector in SelectFromModel(model), RFE(model, n_features_to_select=2):
        assert_array_equal(selector.fit(X, y).get_support(indices=True), [1, 3])
