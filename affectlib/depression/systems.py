"""Systems that fit on interviews and decide, for each, whether to call it depressed."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.model_selection import ParameterGrid
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from affectlib.choosing import Trial, first_best
from affectlib.depression.extraction import Features, extract
from affectlib.depression.voting import MeanThreshold, WindowVote
from affectlib.errors import MissingInputError
from affectlib.evaluation import cross_predict, fit_clone, tuning_corpus
from affectlib.intervals import Score
from affectlib.interview import Interviews
from affectlib.metrics import classification_scores

#: ``"depressed"`` (the decision) or ``"score"`` (what was thresholded), then the interview's id.
type Decisions = dict[str, dict[str, Any]]


def score(decisions: Decisions, corpus: Interviews) -> dict[tuple[str, bool], Score]:
    """Return `classification_scores` of the decided interviews, with intervals over them."""
    called = decisions["depressed"]
    decided = corpus.where(lambda interview: interview.id in called)
    return classification_scores(decided.labels(), [called[id] for id in decided.ids], decided.ids)


def evaluate(system: Any, corpus: Interviews, cv: Any = None) -> dict[tuple[str, bool], Score]:
    """Return the `score` of `cross_predict`: by default, train against dev."""
    return score(cross_predict(system, corpus, cv), corpus)


def mean_f1(scores: Mapping[tuple[str, bool], Score]) -> Score:
    """Return the mean of both classes' F1, by which the paper compares its systems."""
    yes, no = scores["f1", True], scores["f1", False]
    return Score((yes.value + no.value) / 2, yes.units, (yes.resamples + no.resamples) / 2)


class _Thresholded(BaseEstimator):
    threshold: float

    def predict_score(self, corpus: Interviews) -> np.ndarray:
        """Return the value to be thresholded, shape (n_interviews,)."""
        raise NotImplementedError

    def predict(self, corpus: Interviews) -> Decisions:
        """Return each interview's ``"score"`` and whether it is called ``"depressed"``."""
        scores = dict(zip(corpus.ids, self.predict_score(corpus).tolist(), strict=True))
        called = {id: value > self.threshold for id, value in scores.items()}
        return {"depressed": called, "score": scores}


class VotingSystem(_Thresholded):
    """`WindowVote` on interviews: classify each window or frame, and take the majority.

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

    def fit(self, corpus: Interviews) -> Self:
        """Fit on the interviews' binary labels."""
        labels = corpus.labels()
        self.model_ = WindowVote(self.classifier).fit(extract(self.features, corpus), labels)
        return self

    def predict_score(self, corpus: Interviews) -> np.ndarray:
        """Return the share of votes for depressed, shape (n_interviews,)."""
        return self.model_.predict_score(extract(self.features, corpus))


class RegressionSystem(_Thresholded):
    """`MeanThreshold` on interviews: regress PHQ-8 from each row, average, and threshold.

    An interview with no rows, such as one without a token word, gets the mean score of the
    training rows, in which interviews with more rows count for more.

    Parameters
    ----------
    features : `Speech`, `Egemaps` or other features
    regressor : scikit-learn regressor
    threshold : float
        The PHQ-8 score to exceed.
    """

    def __init__(self, features: Features, regressor: Any, threshold: float = 7.0) -> None:
        self.features = features
        self.regressor = regressor
        self.threshold = threshold

    def fit(self, corpus: Interviews) -> Self:
        """Fit on the interviews' PHQ-8 scores."""
        scores = corpus.scores()
        self.model_ = MeanThreshold(self.regressor).fit(extract(self.features, corpus), scores)
        return self

    def predict_score(self, corpus: Interviews) -> np.ndarray:
        """Return the predicted PHQ-8 score, shape (n_interviews,)."""
        return self.model_.predict_score(extract(self.features, corpus))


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

    def fit(self, corpus: Interviews) -> Self:
        """Fit the systems, then the fusion."""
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
        return self

    def predict_score(self, corpus: Interviews) -> np.ndarray:
        """Return the probability of depressed, shape (n_interviews,)."""
        outputs = [system.predict(corpus) for system in self.systems_]
        return self.model_.predict_proba(_score_columns(outputs, corpus))[:, 1]


class Search(BaseEstimator):
    """Choose a system's settings by the mean F1 of the two classes. Ties go to the earliest.

    Parameters
    ----------
    system : `VotingSystem`, `RegressionSystem` or `LogisticFusion`
    grid : mapping of parameter name to values
        As for scikit-learn's ``GridSearchCV``. Trying a ``"threshold"`` costs no further fit.
    protocol : {"held-out", "paper"}
        Choose by folds inside the training interviews, or, as the paper does, on the dev
        interviews that are then scored.
    cv : int or splitter
        The inner folds.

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

    def fit(self, corpus: Interviews, dev: Any = None) -> Self:
        """Fit on ``corpus``. Only the paper's protocol looks at ``dev``."""
        dev = tuning_corpus(self.protocol, dev)
        grid = {name: list(values) for name, values in self.grid.items()}
        thresholds = grid.pop("threshold", [self.system.threshold])
        settings = list(ParameterGrid(grid))
        candidates = [clone(self.system).set_params(**setting) for setting in settings]
        trial = Trial(candidates, corpus, dev, self.cv)
        judged = (dev or corpus).where(lambda item: item.id in trial.predictions[0]["score"])
        tries = [{**setting, "threshold": value} for setting in settings for value in thresholds]
        called = _score_columns(trial.predictions, judged)[:, :, None] > np.array(thresholds)
        merits = _mean_f1_of_columns(judged.labels(), called.reshape(len(judged), -1))
        self.scores_ = pd.DataFrame(tries).assign(**{"mean F1": merits})
        best = first_best(merits)
        self.chosen_ = tries[best]
        self.system_ = trial.fitted(best // len(thresholds))
        self.system_.set_params(threshold=self.chosen_["threshold"])
        return self

    def predict(self, corpus: Interviews) -> Decisions:
        """Predict with the chosen settings."""
        return self.system_.predict(corpus)


def _score_columns(outputs: Sequence[Decisions], corpus: Interviews) -> np.ndarray:
    return np.array([[output["score"][id] for output in outputs] for id in corpus.ids])


def _mean_f1_of_columns(labels: np.ndarray, called: np.ndarray) -> np.ndarray:
    """Score every column of decisions at once, without the intervals' cost."""
    truth = np.broadcast_to(labels[:, None], called.shape)
    both = np.hstack([truth, ~truth]), np.hstack([called, ~called])
    return f1_score(*both, average=None, zero_division=0).reshape(2, -1).mean(axis=0)
