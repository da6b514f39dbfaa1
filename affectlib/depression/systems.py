"""Systems that fit on interviews and decide, for each, whether to call it depressed."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import ParameterGrid
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from affectlib.depression.extraction import Features, extract
from affectlib.depression.voting import MeanThreshold, WindowVote
from affectlib.errors import MissingInputError
from affectlib.evaluation import cross_predict
from affectlib.intervals import Score
from affectlib.interview import Interviews
from affectlib.system import Predictions, System, fit_clone
from affectlib.tuning import BestOf, first_best


def mean_f1(scores: Mapping[tuple[str, bool], Score]) -> Score:
    """Return the mean of both classes' F1, by which the paper compares its systems."""
    return (scores["f1", True] + scores["f1", False]) * 0.5


class _Thresholded(System):
    threshold: Any

    def predict_score(self, corpus: Interviews) -> np.ndarray:
        """Return the value to be thresholded, shape (n_interviews,)."""
        raise NotImplementedError

    def predict(self, corpus: Interviews) -> Predictions:
        """Return each interview's ``"score"`` and whether it is called ``"depressed"``."""
        return self.predict_at([self.threshold], corpus)[0]

    def predict_at(self, thresholds: Sequence[Any], corpus: Interviews) -> list[Predictions]:
        """Return what `predict` would with each threshold."""
        scores = self.predict_score(corpus)
        return [_by_id(corpus, depressed=scores > limit, score=scores) for limit in thresholds]


class VotingSystem(_Thresholded):
    """`WindowVote` on interviews: classify each window or frame, and take the majority.

    An interview with nothing to vote on gets no decision, and its score is one half.

    Parameters
    ----------
    features : `Vtc`, `Face` or other features
    classifier : scikit-learn classifier
    threshold : float
        The share of votes to exceed.
    """

    def __init__(self, features: Features, classifier: Any, threshold: float = 0.5) -> None:
        self.features = features
        self.classifier = classifier
        self.threshold = threshold

    def _fit(self, corpus: Interviews, dev: Interviews | None) -> None:
        labels = corpus.labels()
        self.model_ = WindowVote(self.classifier).fit(extract(self.features, corpus), labels)

    def predict_score(self, corpus: Interviews) -> np.ndarray:
        """Return the share of votes for depressed, shape (n_interviews,)."""
        return self.model_.predict_score(extract(self.features, corpus))

    def predict_at(self, thresholds: Sequence[Any], corpus: Interviews) -> list[Predictions]:
        """Return what `predict` would with each threshold."""
        sequences, outputs = extract(self.features, corpus), []
        shares = self.model_.predict_score(sequences)
        for limit in thresholds:
            called = self.model_.decide(sequences, shares, limit)
            output = _by_id(corpus, depressed=called, score=shares)
            for id, rows in zip(corpus.ids, sequences, strict=True):
                if not len(rows):
                    del output["depressed"][id]
            outputs.append(output)
        return outputs


class RegressionSystem(_Thresholded):
    """`MeanThreshold` on interviews: regress the total from each row, average, and threshold.

    An interview with no rows, such as one without a token word, gets the mean score of the
    training rows, in which interviews with more rows count for more. `predict` also gives the
    average as ``"estimate"``, so that `evaluate` reports its MAE, RMSE and CCC.

    Parameters
    ----------
    features : `Speech`, `Egemaps` or other features
    regressor : scikit-learn regressor
    threshold : float, optional
        The total to exceed. By default, the ``threshold`` of the corpus's scale.
    """

    def __init__(self, features: Features, regressor: Any, threshold: float | None = None) -> None:
        self.features = features
        self.regressor = regressor
        self.threshold = threshold

    def _fit(self, corpus: Interviews, dev: Interviews | None) -> None:
        totals, model = corpus.scores(), MeanThreshold(self.regressor, corpus.scale.threshold)
        self.model_ = model.fit(extract(self.features, corpus), totals)

    def predict_score(self, corpus: Interviews) -> np.ndarray:
        """Return the estimated total, shape (n_interviews,)."""
        return self.model_.predict_score(extract(self.features, corpus))

    def predict_at(self, thresholds: Sequence[Any], corpus: Interviews) -> list[Predictions]:
        """Return what `predict` would with each threshold."""
        limits = [self.model_.threshold if limit is None else limit for limit in thresholds]
        return [out | {"estimate": out["score"]} for out in super().predict_at(limits, corpus)]


class LogisticFusion(_Thresholded):
    """Decision-level fusion: logistic regression, with balanced classes, on systems' scores.

    Parameters
    ----------
    systems : sequence of systems
    stacking_folds : int
        The fusion learns from scores held out in this many folds of the training interviews.
        With 0 it learns from in-sample scores, which flatter the systems that overfit.
    threshold : float
        The probability to exceed.

    Attributes
    ----------
    weights_ : ndarray of shape (n_systems,)
        The weight of each system's z-scored score.
    """

    def __init__(
        self, systems: Sequence[Any], stacking_folds: int = 5, threshold: float = 0.5
    ) -> None:
        self.systems = systems
        self.stacking_folds = stacking_folds
        self.threshold = threshold

    def _fit(self, corpus: Interviews, dev: Interviews | None) -> None:
        if len(set(corpus.labels())) < 2:
            raise MissingInputError("training data of both classes")
        self.systems_ = [fit_clone(system, corpus) for system in self.systems]
        if self.stacking_folds:
            outputs = [cross_predict(s, corpus, self.stacking_folds) for s in self.systems]
        else:
            outputs = [system.predict(corpus) for system in self.systems_]
        logistic = LogisticRegression(class_weight="balanced", solver="newton-cholesky", tol=1e-10)
        self.model_ = make_pipeline(StandardScaler(), logistic)
        self.model_.fit(_score_columns(outputs, corpus), corpus.labels())
        self.weights_ = logistic.coef_[0]

    def predict_score(self, corpus: Interviews) -> np.ndarray:
        """Return the probability of depressed, shape (n_interviews,)."""
        outputs = [system.predict(corpus) for system in self.systems_]
        return self.model_.predict_proba(_score_columns(outputs, corpus))[:, 1]


class Search(BestOf):
    """Choose a system's settings by the mean F1 of the two classes. Ties go to the earliest.

    Parameters
    ----------
    system : `VotingSystem`, `RegressionSystem` or `LogisticFusion`
    grid : mapping of parameter name to values
        As for scikit-learn's ``GridSearchCV``. Trying a ``"threshold"`` costs no further fit.
    protocol, cv
        As for `BestOf`.

    Attributes
    ----------
    scores_ : DataFrame
        One row for each try: its settings, and ``"mean F1"``.
    chosen_ : dict
        The winning settings.
    system_ : the fitted system
        Its parameters hold the chosen settings, so it can be fitted again on other data.
    """

    def __init__(
        self,
        system: Any,
        grid: Mapping[str, Sequence[Any]],
        *,
        protocol: str = "held-out",
        cv: Any = 3,
    ) -> None:
        self.system = system
        self.grid = grid
        self.protocol = protocol
        self.cv = cv

    def _fit(self, corpus: Interviews, dev: Interviews | None) -> None:
        grid = {name: values for name, values in self.grid.items() if name != "threshold"}
        settings, thresholds = list(ParameterGrid(_as_lists(grid))), self._thresholds()
        candidates = [clone(self.system).set_params(**setting) for setting in settings]
        merits, fitted = self._compare(candidates, corpus, dev)
        tries = [{**setting, "threshold": value} for setting in settings for value in thresholds]
        self.scores_ = pd.DataFrame(tries).join(pd.DataFrame(merits))
        best = first_best(self.scores_["mean F1"])
        self.chosen_ = tries[best]
        self.system_ = fitted(best // len(thresholds))
        self.system_.set_params(threshold=self.chosen_["threshold"])

    def _thresholds(self) -> list[Any]:
        return _as_lists(self.grid).get("threshold", [self.system.threshold])

    def _tries(self, fits: Sequence[Any], corpus: Interviews) -> list[Predictions]:
        return [tried for fit in fits for tried in fit.predict_at(self._thresholds(), corpus)]

    def predict(self, corpus: Interviews) -> Predictions:
        """Predict with the chosen settings."""
        return self.system_.predict(corpus)


def _by_id(corpus: Interviews, **outputs: np.ndarray) -> Predictions:
    return {name: dict(zip(corpus.ids, v.tolist(), strict=True)) for name, v in outputs.items()}


def _score_columns(outputs: Sequence[Predictions], corpus: Interviews) -> np.ndarray:
    return np.array([[output["score"][id] for output in outputs] for id in corpus.ids])


def _as_lists(grid: Mapping[str, Any]) -> dict[str, list[Any]]:
    return {
        name: [values] if np.isscalar(values) else list(values) for name, values in grid.items()
    }
