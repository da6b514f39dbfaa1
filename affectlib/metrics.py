"""The challenges' measures: concordance for traces, F1 for decisions, errors for totals."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri

from affectlib.intervals import CONFIDENCE, Score, bootstrap

#: One trace, or a list with one trace for each recording.
type Traces = ArrayLike | Sequence[np.ndarray]


def ccc(y_true: Traces, y_pred: Traces, *, per_recording: bool = False) -> float:
    r"""Concordance correlation coefficient, from -1 to 1.

    .. math:: \frac{2\,\mathrm{cov}(x, y)}{\sigma_x^2 + \sigma_y^2 + (\mu_x - \mu_y)^2}

    Moments divide by the number of frames. Two equal constant traces score 1.

    Parameters
    ----------
    y_true, y_pred : array-like of shape (n_frames,), or a list of them
        A list holds one trace for each recording. A single column counts as one trace.
    per_recording : bool
        By default recordings are joined and scored once, as in AVEC 2015 and 2016.
        If true, each is scored alone and the mean is returned, as in AVEC 2018.

    Examples
    --------
    >>> round(ccc([1, 2, 3], [2, 3, 4]), 3)
    0.571
    """
    pairs = _paired_traces(y_true, y_pred)
    if per_recording:
        return float(np.mean([ccc(truth, prediction) for truth, prediction in pairs]))
    return float(_concordance(_moment_sums(pairs).sum(axis=0)))


def ccc_score(
    y_true: Traces, y_pred: Traces, units: Sequence[str], stimuli: Sequence[str] | None = None
) -> Score:
    """Pooled CCC with its interval. ``units`` and ``stimuli`` name each trace, for `bootstrap`."""
    return bootstrap(_concordance, _moment_sums(_paired_traces(y_true, y_pred)), units, stimuli)


def regression_scores(
    y_true: ArrayLike, y_pred: ArrayLike, units: Sequence[str]
) -> dict[str, Score]:
    """``"mae"``, ``"rmse"`` and ``"ccc"`` of two (n_items,) vectors, with intervals over units."""
    [(truth, estimate)] = _paired_traces(np.asarray(y_true), np.asarray(y_pred))
    errors = np.column_stack([np.ones(len(truth)), abs(estimate - truth), (estimate - truth) ** 2])
    return {
        "mae": bootstrap(lambda totals: totals.T[1] / totals.T[0], errors, units),
        "rmse": bootstrap(lambda totals: np.sqrt(totals.T[2] / totals.T[0]), errors, units),
        "ccc": ccc_score(list(truth[:, None]), list(estimate[:, None]), units),
    }


def classification_scores(
    y_true: ArrayLike, y_pred: ArrayLike, units: Sequence[str]
) -> dict[tuple[str, bool], Score]:
    """F1, precision and recall of each class, and balanced accuracy, with intervals.

    Parameters
    ----------
    y_true, y_pred : array-like of bool, shape (n_decisions,)
        True and False, or 1 and 0.
    units : sequence of str of length n_decisions
        The interview or speaker that each decision belongs to.

    Returns
    -------
    dict
        Keyed by ``(measure, class)``: the measure is ``"f1"``, ``"precision"``, ``"recall"`` or
        ``"balanced accuracy"``, and the class ``True`` or ``False``. A value of 0/0 counts as 0,
        but a resample of 0/0 is left out of the interval.
    """
    truth, decision = as_decisions(y_true, "y_true"), as_decisions(y_pred, "y_pred")
    if truth.shape != decision.shape or truth.ndim != 1 or not len(truth):
        raise ValueError(f"expected two equal vectors, got {truth.shape} and {decision.shape}")
    scores = {}
    for positive in (True, False):
        actual, called = truth == positive, decision == positive
        outcomes = [actual & called, actual & ~called, ~actual & called, ~actual & ~called]
        for name in ("f1", "precision", "recall", "balanced accuracy"):
            scores[name, positive] = _count_score(name, np.column_stack(outcomes), units)
    return scores


def as_decisions(values: ArrayLike, name: str) -> np.ndarray:
    """Return ``values`` as booleans, refusing all but True, False, 1 and 0."""
    array = np.asarray(values)
    if wrong := [value for value in array.ravel().tolist() if value not in (0, 1)]:
        raise ValueError(f"{name} must hold True and False, or 1 and 0, but holds {wrong[0]!r}")
    return array.astype(bool)


def _count_score(name: str, outcomes: np.ndarray, units: Sequence[str]) -> Score:
    measure, totals = partial(_measure, name), outcomes.sum(axis=0)
    result = bootstrap(measure, outcomes, units)
    # Resampling cannot show a kind of mistake that a small sample happens to lack. So ask how far
    # z^2 (about 4) more cases of one outcome would move the measure. For a proportion of 0 or 1,
    # that gives Wilson's interval.
    with np.errstate(invalid="ignore"):
        moved = measure(totals + ndtri((1 + CONFIDENCE) / 2) ** 2 * np.eye(4))
    if name == "balanced accuracy" and np.isnan(result.value):  # only one class is present
        result = replace(result, value=float(totals[[0, 3]].sum() / totals.sum()))
    value = float(np.nan_to_num(result.value))
    reached = np.append(moved, value)
    margins = value - float(np.nanmin(reached)), float(np.nanmax(reached)) - value
    return replace(result, value=value, margins=margins)


def _measure(name: str, totals: np.ndarray) -> np.ndarray:
    hits, misses, false_alarms, rejections = totals.T
    if name == "balanced accuracy":
        return (hits / (hits + misses) + rejections / (rejections + false_alarms)) / 2
    wrong = {"f1": (misses + false_alarms) / 2, "precision": false_alarms, "recall": misses}
    return hits / (hits + wrong[name])


def _as_traces(values: Traces) -> list[np.ndarray]:
    if isinstance(values, list | tuple) and len(values) and np.ndim(values[0]):
        traces = [np.asarray(trace, dtype=float) for trace in values]
    else:
        traces = [np.asarray(values, dtype=float)]
    return [trace[:, 0] if trace.shape[1:] == (1,) else trace for trace in traces]


def _paired_traces(y_true: Traces, y_pred: Traces) -> list[tuple[np.ndarray, np.ndarray]]:
    truths, predictions = _as_traces(y_true), _as_traces(y_pred)
    if len(truths) != len(predictions):
        raise ValueError(f"{len(truths)} true traces but {len(predictions)} predicted ones")
    pairs = list(zip(truths, predictions, strict=True))
    for truth, prediction in pairs:
        if truth.shape != prediction.shape or truth.ndim != 1 or not len(truth):
            raise ValueError(
                "expected non-empty 1-D traces of equal length, "
                f"got shapes {truth.shape} and {prediction.shape}"
            )
        if not (np.isfinite(truth).all() and np.isfinite(prediction).all()):
            raise ValueError("a trace holds NaN or infinity")
    return pairs


def _moment_sums(pairs: list[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
    # A shift common to both traces leaves CCC alone and keeps the squares from cancelling.
    origin = pairs[0][0][0]
    shifted = ((truth - origin, prediction - origin) for truth, prediction in pairs)
    return np.array([[len(x), x.sum(), y.sum(), x @ x + y @ y, x @ y] for x, y in shifted])


def _concordance(totals: np.ndarray) -> np.ndarray:
    _, mean_x, mean_y, squares, product = totals.T / totals.T[0]
    covariance, spread = product - mean_x * mean_y, squares - 2 * mean_x * mean_y
    return np.divide(2 * covariance, spread, out=np.ones_like(spread), where=~(spread <= 0))
