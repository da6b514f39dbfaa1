"""One decision for each sequence of rows, from a model that sees a row at a time."""

from collections.abc import Callable, Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, clone
from sklearn.decomposition import PCA
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC, LinearSVR
from sklearn.utils.validation import check_is_fitted

from affectlib.errors import MissingInputError
from affectlib.interview import PHQ8
from affectlib.metrics import as_decisions
from affectlib.system import as_estimator

#: One array of shape (n_rows, n_columns) for each interview or utterance. It may have no rows.
type Sequences = Sequence[np.ndarray]

_TOLERANCE = 1e-8  # tight enough that decisions do not depend on the BLAS
_UNDECIDED = {"decision_function": 0.0, "predict_proba": 0.5}  # each one's value on the boundary


def linear_svm(C: float = 1.0) -> Pipeline:
    """Return z-scoring and a linear SVM that weighs both classes equally."""
    svm = LinearSVC(C=C, class_weight="balanced", dual=False, tol=_TOLERANCE)
    return Pipeline([("scale", StandardScaler()), ("svm", svm)])


def linear_svr(C: float = 1.0) -> Pipeline:
    """Return a pipeline of z-scoring (``"scale"``) and a linear SVR (``"svr"``).

    Unlike `affectlib.emotion.linear_svr`, it scales its input and squares the loss, so that it is
    solved in the primal with no random order. A value of ``C`` does not carry over between them.
    """
    loss = "squared_epsilon_insensitive"
    svr = LinearSVR(C=C, epsilon=0.1, loss=loss, dual=False, tol=_TOLERANCE)
    return Pipeline([("scale", StandardScaler()), ("svr", svr)])


def vtc_classifier(n_components: int = 5, C: float = 1.0) -> Pipeline:
    """Return z-scoring, PCA and a linear SVM, for rows of VTC eigenspectra."""
    pca = _Components(n_components, svd_solver="arpack", random_state=0)
    return Pipeline([("scale", StandardScaler()), ("pca", pca), ("classify", linear_svm(C))])


class _Components(PCA):
    """PCA that reports too few training windows as a missing input."""

    def fit_transform(self, X: np.ndarray, y: ArrayLike | None = None) -> np.ndarray:
        if len(X) <= self.n_components:
            raise MissingInputError(f"more than {self.n_components} training windows")
        return super().fit_transform(X, y)


class WindowVote(BaseEstimator):
    """Classify every row (a window or a frame), then take each sequence's majority.

    A tied vote goes by the rows' mean decision value, or else their mean probability. It is
    negative if the classifier has neither, or if the sequence has no rows.

    Parameters
    ----------
    classifier : scikit-learn classifier
    threshold : float
        A sequence is positive when more than this share of its rows is.
    """

    # The classifier's method that breaks ties. Models stored by release 0.2.0 have none.
    tie_method_: str | None = None

    def __init__(self, classifier: BaseEstimator, threshold: float = 0.5) -> None:
        self.classifier = classifier
        self.threshold = threshold

    def fit(self, sequences: Sequences, labels: ArrayLike) -> Self:
        """Give each row its sequence's binary label, and fit the classifier."""
        rows, targets = _labelled_rows(sequences, as_decisions(labels, "labels"))
        if targets.all() or not targets.any():
            raise MissingInputError("training data of both classes")
        self.classifier_ = clone(as_estimator(self.classifier)).fit(rows, targets)
        self.tie_method_ = next((m for m in _UNDECIDED if hasattr(self.classifier_, m)), None)
        return self

    def predict_score(self, sequences: Sequences) -> np.ndarray:
        """Return the share of positive rows, shape (n_sequences,)."""
        check_is_fitted(self)
        return _mean_outputs(self.classifier_.predict, sequences, if_empty=0.5)

    def predict(self, sequences: Sequences) -> np.ndarray:
        """Return the decisions, shape (n_sequences,)."""
        return self.decide(sequences, self.predict_score(sequences), self.threshold)

    def decide(self, sequences: Sequences, shares: np.ndarray, threshold: float) -> np.ndarray:
        """Turn the ``shares`` from `predict_score` into decisions, shape (n_sequences,)."""
        decisions = shares > threshold
        if self.tie_method_ and threshold == 0.5:
            method = getattr(self.classifier_, self.tie_method_)
            for k in np.flatnonzero(shares == 0.5).tolist():
                if len(rows := np.asarray(sequences[k], dtype=float)):
                    positive = np.reshape(method(rows), (len(rows), -1))[:, -1]
                    decisions[k] = positive.mean() > _UNDECIDED[self.tie_method_]
        return decisions


class MeanThreshold(BaseEstimator):
    """Regress a score from every row, average over each sequence, then threshold.

    The regressor learns the departure from the mean score of the training rows, so a strong
    penalty pulls predictions to that mean and not to zero. A sequence without rows is given it.

    Parameters
    ----------
    regressor : scikit-learn regressor
    threshold : float
        A sequence is positive when its average is above this. The default suits PHQ-8.
    """

    def __init__(self, regressor: BaseEstimator, threshold: float = PHQ8.threshold) -> None:
        self.regressor = regressor
        self.threshold = threshold

    def fit(self, sequences: Sequences, scores: ArrayLike) -> Self:
        """Give each row its sequence's score, and fit the regressor."""
        rows, targets = _labelled_rows(sequences, np.asarray(scores, dtype=float))
        self.mean_ = float(targets.mean())
        self.regressor_ = clone(as_estimator(self.regressor)).fit(rows, targets - self.mean_)
        return self

    def predict_score(self, sequences: Sequences) -> np.ndarray:
        """Return the average predicted score, shape (n_sequences,)."""
        check_is_fitted(self)
        return self.mean_ + _mean_outputs(self.regressor_.predict, sequences, if_empty=0.0)

    def predict(self, sequences: Sequences) -> np.ndarray:
        """Return the decisions, shape (n_sequences,)."""
        return self.predict_score(sequences) > self.threshold


def _labelled_rows(sequences: Sequences, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    if targets.shape != (len(sequences),):
        raise ValueError(f"{len(sequences)} sequences, but targets of shape {targets.shape}")
    lengths = [len(rows) for rows in sequences]
    if not any(lengths):
        raise MissingInputError("training data with at least one window or token")
    rows = np.concatenate([rows for rows in sequences if len(rows)], dtype=float)
    return rows, np.repeat(targets, lengths)


def _mean_outputs(
    predict: Callable[[np.ndarray], np.ndarray], sequences: Sequences, if_empty: float
) -> np.ndarray:
    lengths = np.array([len(rows) for rows in sequences], dtype=int)
    means = np.full(len(lengths), if_empty)
    if lengths.any():
        rows, owners = _labelled_rows(sequences, np.arange(len(lengths)))
        totals = np.bincount(owners, weights=np.ravel(predict(rows)), minlength=len(lengths))
        np.divide(totals, lengths, out=means, where=lengths > 0)
    return means
