"""The challenges' measures: concordance for traces, F1 for decisions."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from affectlib.intervals import Score, bootstrap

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


def ccc_score(y_true: Traces, y_pred: Traces, units: Sequence[str]) -> Score:
    """Pooled CCC with its interval; ``units`` names the speaker or segment of each trace."""
    return bootstrap(_concordance, _moment_sums(_paired_traces(y_true, y_pred)), units)


def classification_scores(
    y_true: ArrayLike, y_pred: ArrayLike, units: Sequence[str]
) -> dict[tuple[str, bool], Score]:
    """F1, precision and recall of each class, and balanced accuracy, with intervals.

    Parameters
    ----------
    y_true, y_pred : array-like of bool, shape (n_decisions,)
    units : sequence of str of length n_decisions
        The interview or speaker that each decision belongs to.

    Returns
    -------
    dict
        Keyed by ``(measure, class)``: the measure is ``"f1"``, ``"precision"``, ``"recall"`` or
        ``"balanced accuracy"``, and the class ``True`` or ``False``. A ratio of 0/0 counts as 0.
    """
    truth, decision = np.asarray(y_true, dtype=bool), np.asarray(y_pred, dtype=bool)
    if truth.shape != decision.shape or truth.ndim != 1 or not len(truth):
        raise ValueError(f"expected two equal vectors, got {truth.shape} and {decision.shape}")
    scores = {}
    for positive in (True, False):
        actual, called = truth == positive, decision == positive
        counts = np.column_stack([actual & called, actual, called, ~actual & ~called, ~actual])
        for name in ("f1", "precision", "recall", "balanced accuracy"):
            scores[name, positive] = bootstrap(partial(_measure, name), counts, units)
    return scores


def _ratio(numerator: np.ndarray, denominator: np.ndarray, undefined: float = 0) -> np.ndarray:
    result = np.full(np.shape(numerator), undefined, dtype=float)
    return np.divide(numerator, denominator, out=result, where=denominator > 0)


def _measure(name: str, totals: np.ndarray) -> np.ndarray:
    hits, actual, called, rejections, others = totals.T
    if name == "balanced accuracy":  # over the classes that are present
        recalls = _ratio(hits, actual) + _ratio(rejections, others)
        return _ratio(recalls, np.sign(actual) + np.sign(others))
    return _ratio(hits, {"f1": (actual + called) / 2, "precision": called, "recall": actual}[name])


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
    return _ratio(2 * (product - mean_x * mean_y), squares - 2 * mean_x * mean_y, undefined=1)
