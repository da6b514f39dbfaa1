import numpy as np
import pytest
from joblib import parallel_config
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

from affectlib.rvm import (
    Block,
    FrameDesign,
    RVMRegressor,
    StaircaseRegressor,
    fit_each,
    is_scale_free,
    predict_design,
    predict_each,
)
from tests.rvm.problems import collinear, lagged

FRAME = np.arange(2400) % 800
SUBSETS = {
    "delays": [800 - delay > FRAME for delay in (0, 10, 90)],
    "delays that all drop rows": [FRAME < 790, FRAME < 700],
    "folds": [np.arange(2400) // 800 != fold for fold in range(3)],
}


@pytest.mark.parametrize("subsets", SUBSETS)
@pytest.mark.parametrize(
    "regressor",
    [
        RVMRegressor(15),
        RVMRegressor(15, fit_intercept=False),
        StaircaseRegressor(3, 4),
        make_pipeline(MinMaxScaler(), Ridge()),
    ],
    ids=["rvm", "uncentred", "staircase", "ridge"],
)
def test_the_view_equals_the_plain_array(regressor, subsets):
    design, y = lagged(n_frames=800)
    X = np.asarray(design)
    problems = [(np.flatnonzero(m), np.roll(y, n)[m]) for n, m in enumerate(SUBSETS[subsets])]
    fits = fit_each(regressor, design, problems)
    for fitted, shared, (rows, y) in zip(fits, predict_each(fits, design), problems, strict=True):
        expected = clone(regressor).fit(X[rows], y).predict(X)
        assert_allclose(predict_design(fitted, design), expected, atol=1e-9)
        assert_allclose(shared, expected, atol=1e-9)
        assert repr(fitted) == repr(regressor)
    assert_array_equal(design, X)


def test_a_column_that_varies_only_in_dropped_rows_is_not_used():
    X, y = collinear(0)
    X[:80, 0], X[80:, 0] = 2, 1e7
    problems = [(np.arange(n), y[:n]) for n in (90, 80, 85)]
    fits = fit_each(RVMRegressor(20), FrameDesign([[Block(X)]]), problems)
    for fitted, (rows, target) in zip(fits, problems, strict=True):
        expected = RVMRegressor(20).fit(X[rows], target)
        assert_allclose(fitted.predict(X[rows], True), expected.predict(X[rows], True))
    assert 0 not in fits[1].active_


def test_regressors_that_work_in_place_do_not_spoil_each_others_input():
    design, y = lagged(n_columns=20)
    model = make_pipeline(MinMaxScaler(copy=False), Ridge()).fit(np.asarray(design), y)
    assert_allclose(*predict_each([model, model], design))


def test_workers_give_the_same_fits():
    design, y = lagged(n_frames=800, n_columns=20)
    problems = [(np.flatnonzero(mask), y[mask]) for mask in SUBSETS["folds"]]
    serial = fit_each(RVMRegressor(10), design, problems)
    with parallel_config("threading", n_jobs=2):
        parallel = fit_each(RVMRegressor(10), design, problems)
    assert_array_equal([fit.coef_ for fit in serial], [fit.coef_ for fit in parallel])


def test_a_target_of_the_wrong_length_is_refused():
    design, y = lagged(n_columns=20)
    with pytest.raises(ValueError, match="inconsistent"):
        fit_each(RVMRegressor(), design, [(np.arange(1200), y), (np.arange(1100), y)])


def test_only_centred_column_models_are_scale_free():
    assert is_scale_free(RVMRegressor())
    assert is_scale_free(StaircaseRegressor())
    for other in RVMRegressor(fit_intercept=False), RVMRegressor(kernel="rbf"), Ridge():
        assert not is_scale_free(other)
