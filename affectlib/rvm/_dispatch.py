"""The one place that chooses between a design's view and the plain array."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from joblib import delayed
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, clone
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from affectlib.rvm._base import SequentialEstimator
from affectlib.rvm._design import FrameDesign
from affectlib.rvm._gram import regress
from affectlib.rvm._regressor import RVMRegressor, predict_together
from affectlib.rvm._subsets import worth_sharing
from affectlib.workers import parallel_for


def _reads_columns(estimator: BaseEstimator) -> bool:
    return isinstance(estimator, SequentialEstimator) and getattr(estimator, "kernel", None) is None


def is_scale_free(regressor: BaseEstimator) -> bool:
    """Whether shifting and rescaling each column cannot change the regressor's predictions."""
    return _reads_columns(regressor) and bool(regressor.fit_intercept)


def fit_each(
    regressor: BaseEstimator, design: FrameDesign, problems: Sequence[tuple[ArrayLike, ArrayLike]]
) -> list[Any]:
    """Fit a clone of any scikit-learn regressor to each of several problems on one design.

    `RVMRegressor` fits that use nearly the same rows, as in a delay sweep, share their passes
    over the design and its Gram matrix. Other fits go through ``joblib.Parallel``.

    Parameters
    ----------
    regressor : scikit-learn regressor
    design : FrameDesign
    problems : sequence of (rows, y)
        Rising row numbers, and a target of shape (len(rows),).

    Returns
    -------
    list of fitted regressors
    """
    checked = [(design.check_rows(rows), y) for rows, y in problems]
    subsets = [rows for rows, _ in checked]
    shares = type(regressor) is RVMRegressor and _reads_columns(regressor) and len(checked) > 1
    if not (shares and worth_sharing(len(design), subsets)):
        parallel = parallel_for(len(checked))
        return parallel(delayed(_fit)(regressor, design.take(rows), y) for rows, y in checked)
    models = [clone(regressor) for _ in checked]
    numeric = [
        (rows, model._check_training(design.take(rows), y, numeric=True)[1])
        for model, (rows, y) in zip(models, checked, strict=True)
    ]
    textbook = regressor.rules == "textbook"
    solutions = regress(design, numeric, regressor.fit_intercept, regressor.max_iter, textbook)
    return [model._adopt(solution) for model, solution in zip(models, solutions, strict=True)]


def _fit(regressor: BaseEstimator, design: FrameDesign, y: ArrayLike) -> BaseEstimator:
    model = clone(regressor)
    if _reads_columns(model):
        return model.fit(design, y)
    # The array is built for this fit alone, so steps known to allow it may work in place.
    flags = {}
    for prefix, step in model.steps if type(model) is Pipeline else [("", model)]:
        if type(step) in (MinMaxScaler, StandardScaler):
            flags[f"{prefix}__copy"] = step.copy
        elif type(step) in (Ridge, LinearRegression):
            flags[f"{prefix}__copy_X" if prefix else "copy_X"] = step.copy_X
        else:
            break
    model.set_params(**dict.fromkeys(flags, False)).fit(np.asarray(design), y)
    return model.set_params(**flags)


def predict_design(fitted: BaseEstimator, design: FrameDesign) -> np.ndarray:
    """Predict every row of a design, shape (n_rows,), without building all of it at once."""
    return predict_each([fitted], design)[0]


def predict_each(fits: Sequence[BaseEstimator], design: FrameDesign) -> np.ndarray:
    """Predict with several regressors, reading the design once: shape (len(fits), n_rows)."""
    if len(fits) > 1 and all(type(fit) is RVMRegressor and _reads_columns(fit) for fit in fits):
        return predict_together(fits, design)
    if all(map(_reads_columns, fits)):
        return np.array([fit.predict(design) for fit in fits])
    predictions = np.empty((len(fits), len(design)))
    for rows, part in design.chunks(max(256, 2**22 // design.shape[1])):
        matrix = np.asarray(part)
        for number, fit in enumerate(fits):
            own = matrix.copy() if number + 1 < len(fits) else matrix  # it may work in place
            predictions[number, rows] = np.ravel(fit.predict(own))
    return predictions
