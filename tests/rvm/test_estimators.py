"""What all three estimators promise."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array
from sklearn.base import clone, is_classifier
from sklearn.utils.estimator_checks import (
    check_dataframe_column_names_consistency,
    check_get_feature_names_out_error,
    check_set_output_transform_pandas,
    check_transformer_get_feature_names_out,
    check_transformer_get_feature_names_out_pandas,
    parametrize_with_checks,
)

from affectlib.rvm import RVMClassifier, RVMRegressor, StaircaseRegressor
from tests.rvm.problems import collinear, lagged

each_estimator = pytest.mark.parametrize(
    "estimator", [RVMRegressor(25), RVMClassifier(25), StaircaseRegressor(4, 25)], ids=repr
)


def fit(estimator, X, y):
    return clone(estimator).fit(X, y > np.median(y) if is_classifier(estimator) else y)


def output(model, X):
    return model.predict_proba(X) if is_classifier(model) else model.predict(X)


@parametrize_with_checks(
    [
        RVMRegressor(),
        RVMRegressor(rules="textbook", fit_intercept=False),
        RVMRegressor(100, kernel="rbf"),
        RVMRegressor(100, kernel="precomputed"),
        RVMClassifier(),
        RVMClassifier(30, kernel="rbf"),
        StaircaseRegressor(4, 10),
    ]
)
def test_scikit_learn_conventions(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")  # or the array API check skips itself
    check(estimator)


@pytest.mark.filterwarnings("ignore:X .* feature names")
@pytest.mark.parametrize(
    "check",
    [
        check_dataframe_column_names_consistency,
        check_get_feature_names_out_error,
        check_set_output_transform_pandas,
        check_transformer_get_feature_names_out,
        check_transformer_get_feature_names_out_pandas,
    ],
)
def test_the_staircase_follows_the_conventions_for_feature_names(check):
    check("StaircaseRegressor", StaircaseRegressor(4, 10))


@each_estimator
def test_sample_weights_and_sparse_input_are_refused(estimator):
    X, y = collinear(0)
    with pytest.raises(TypeError, match="sample_weight"):
        clone(estimator).fit(X, y > 0, sample_weight=np.ones(len(X)))
    with pytest.raises(TypeError, match="dense data is required"):
        fit(estimator, csr_array(X), y)


@pytest.mark.parametrize(
    "estimator",
    [
        RVMRegressor(200),
        RVMRegressor(40, kernel="rbf"),
        RVMClassifier(40),
        StaircaseRegressor(4, 40),
        StaircaseRegressor(3, 40, cv=3, split="neighbours"),
    ],
    ids=repr,
)
def test_at_step_equals_a_shorter_fit(estimator):
    X, y = collinear(0)
    full = fit(estimator, X, y)
    before = output(full, X)
    for step in (0, 1, 7, 20, estimator.max_iter):
        shorter, rewound = fit(clone(estimator).set_params(max_iter=step), X, y), full.at_step(step)
        assert_allclose(output(rewound, X), output(shorter, X), atol=1e-9)
        assert (rewound.n_iter_, rewound.max_iter) == (shorter.n_iter_, step)
    assert_array_equal(output(full, X), before)
    with pytest.raises(ValueError, match="step"):
        full.at_step(estimator.max_iter + 1)


@each_estimator
def test_a_design_gives_what_its_array_gives(estimator):
    design, y = lagged(n_frames=800, n_columns=40)
    X = np.asarray(design)
    assert_allclose(
        output(fit(estimator, design, y), design), output(fit(estimator, X, y), X), atol=1e-8
    )


@each_estimator
@pytest.mark.parametrize(
    ("scale", "offset"), [(1, 1e9), (1e-200, 0), (1e200, 0), (-1e-12, 1e-6), (3, 200)]
)
def test_offsets_and_scales_change_nothing(estimator, scale, offset):
    X, y = collinear(2, 150, 240)
    moved = X.copy()
    moved[:, ::2] = X[:, ::2] * scale + offset
    expected = output(fit(estimator, X, y), X)
    assert_allclose(output(fit(estimator, moved, y), moved), expected, atol=1e-4)


@each_estimator
def test_constant_columns_change_nothing(estimator):
    X, y = collinear(4)
    rounded = 0.1 * np.arange(1, 91) / np.arange(1, 91)
    padded = np.column_stack([np.zeros(90), np.full(90, 1e9 + 0.1), rounded, X])
    assert_allclose(output(fit(estimator, padded, y), padded), output(fit(estimator, X, y), X))


@each_estimator
@pytest.mark.parametrize("fit_intercept", [True, False])
@pytest.mark.parametrize("case", ["wide", "two samples", "rank two", "zeros", "noiseless"])
def test_degenerate_data_converges_to_finite_values(estimator, fit_intercept, case):
    rng = np.random.default_rng(0)
    X = {
        "wide": rng.normal(size=(12, 200)),
        "two samples": rng.normal(size=(2, 5)),
        "rank two": rng.normal(size=(60, 2)) @ rng.normal(size=(2, 20)),
        "zeros": np.zeros((20, 3)),
        "noiseless": rng.normal(size=(60, 4)),
    }[case]
    y = X[:, 0] + (case != "noiseless") * rng.normal(size=len(X))
    model = fit(clone(estimator).set_params(max_iter=10_000, fit_intercept=fit_intercept), X, y)
    assert np.isfinite(output(model, X)).all()
    assert model.n_iter_ < 2000


@each_estimator
@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_a_bad_value_is_refused_with_its_column(estimator, bad):
    X, y = collinear(0)
    X[17, 21] = bad
    with pytest.raises(ValueError, match="NaN or infinity, in column 21"):
        fit(estimator, X, y)


@each_estimator
def test_memory_layout_and_container_change_nothing(estimator):
    X, y = collinear(5)
    X = X.astype(np.float32)
    expected = output(fit(estimator, X.astype(float), y), X)
    for other in X, np.asfortranarray(X), X.repeat(2, axis=1)[:, ::2], pd.DataFrame(X):
        assert_allclose(output(fit(estimator, other, y), other), expected, atol=1e-9)


@each_estimator
def test_a_fitted_model_does_not_keep_the_training_rows(estimator):
    X, y = collinear(0, n_rows=20_000)
    assert len(pickle.dumps(fit(estimator, X, y))) < y.nbytes


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (RVMRegressor(-1), "max_iter"),
        (RVMRegressor(rules="Textbook"), "rules"),
        (RVMRegressor(kernel="rbf", gamma=0), "gamma"),
        (RVMRegressor(kernel="radial"), "radial"),
        (RVMRegressor(kernel="precomputed"), "square"),
        (StaircaseRegressor(1), "n_classes"),
        (StaircaseRegressor(split="next"), "split"),
    ],
)
def test_bad_parameters_are_named(estimator, message):
    with pytest.raises(ValueError, match=message):
        estimator.fit(*collinear(0))
