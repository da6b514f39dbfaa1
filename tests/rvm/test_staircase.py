import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import GroupKFold, cross_val_predict

from affectlib.rvm import RVMClassifier, RVMRegressor, StaircaseRegressor
from affectlib.rvm._staircase import _thresholds
from tests.benchmarks.data import stacked
from tests.rvm.problems import collinear


@pytest.mark.parametrize("fit_intercept", [True, False])
@pytest.mark.parametrize("split", ["all", "neighbours"])
def test_it_equals_separate_classifiers_and_a_regressor(fit_intercept, split):
    X, y = stacked(range(2), 1200, 40)
    model = StaircaseRegressor(5, 12, split=split, fit_intercept=fit_intercept).fit(X, y)
    assert_array_equal((y > model.thresholds_[:, None]).sum(axis=1), [1920, 1440, 960, 480])
    edges, columns = [-np.inf, *model.thresholds_, np.inf], []
    for low, cut, high in zip(edges, edges[1:], edges[2:], strict=False):
        rows = (y > low) & (y <= high) if split == "neighbours" else slice(None)
        classifier = RVMClassifier(12, fit_intercept=fit_intercept).fit(X[rows], y[rows] > cut)
        columns.append(classifier.predict_proba(X)[:, 1])
    probabilities = np.column_stack(columns)
    assert_allclose(model.transform(X), probabilities, atol=1e-9)
    regressor = RVMRegressor(12, fit_intercept=fit_intercept).fit(probabilities, y)
    assert_allclose(model.predict(X), regressor.predict(probabilities), atol=1e-8)


def test_held_out_probabilities_train_the_regressor():
    X, y = collinear(0, n_rows=150)
    cv, groups = GroupKFold(3), np.arange(150) % 5
    model = StaircaseRegressor(3, 10, cv=cv).fit(X, y, groups)
    options = {"cv": cv, "groups": groups, "method": "predict_proba"}
    held_out = [
        cross_val_predict(RVMClassifier(10), X, y > t, **options) for t in model.thresholds_
    ]
    expected = RVMRegressor(10).fit(np.transpose(held_out)[1], y)
    assert_allclose(model.regressor_.coef_, expected.coef_)


def test_moments_merged_over_many_chunks_give_the_direct_fit():
    X, y = collinear(0, n_rows=30_000, n_columns=10)
    model = StaircaseRegressor(8, 10).fit(X, y)
    assert_allclose(model.regressor_.coef_, RVMRegressor(10).fit(model.transform(X), y).coef_)


def test_a_fold_with_one_class_stays_finite():
    X, y = collinear(0)
    order = np.argsort(y)
    model = StaircaseRegressor(5, 10, cv=2).fit(X[order], y[order])
    assert np.isfinite(model.predict(X)).all()


def test_it_follows_a_saturating_target_better_than_a_line():
    X = np.random.default_rng(0).normal(size=(2000, 5))
    y = np.tanh(3 * X[:, 0]) + 0.1 * X[:, 4] * X[:, 3]
    line, stairs = (m.fit(X[:1000], y[:1000]) for m in (RVMRegressor(), StaircaseRegressor(8, 20)))
    assert stairs.score(X[1000:], y[1000:]) > line.score(X[1000:], y[1000:]) + 0.1


def test_a_constant_target_has_no_thresholds():
    X, _ = collinear(0)
    model = StaircaseRegressor().fit(X, np.full(len(X), 0.3))
    assert model.transform(X).shape == (len(X), 0)
    assert_array_equal(model.at_step(3).predict(X), 0.3)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 5), min_size=1, max_size=40), st.integers(2, 25))
def test_every_class_has_a_member_however_targets_tie(values, n_classes):
    targets = np.array(values, dtype=float)
    thresholds = _thresholds(targets, n_classes)
    assert min(len(set(values)), 2) - 1 <= len(thresholds) < n_classes
    assert set((targets > thresholds[:, None]).sum(axis=0)) == set(range(len(thresholds) + 1))


def test_targets_that_differ_only_by_rounding_stay_together():
    rng = np.random.default_rng(0)
    exact = rng.integers(0, 7, 500) / 6
    rounded = exact + 1e-16 * rng.normal(size=500)
    expected = exact > _thresholds(exact, 5)[:, None]
    assert_array_equal(rounded > _thresholds(rounded, 5)[:, None], expected)
