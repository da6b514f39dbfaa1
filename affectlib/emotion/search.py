"""Choose between systems, or average them."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone

from affectlib.choosing import Trial, first_best
from affectlib.corpus import Corpus
from affectlib.emotion.frame_system import for_dimension
from affectlib.evaluation import Predictions, cross_predict_each, fit_clone, score, tuning_corpus


class StepSearch(BaseEstimator):
    """Choose each dimension's number of RVM steps, out of a single run to the largest.

    Parameters
    ----------
    system : fusion scheme whose regressor is an RVM or a staircase
    steps : sequence of int
    protocol : {"held-out", "paper"}
        Choose by speaker folds inside the training data, or, as the papers do, on the dev
        recordings that are then scored.
    cv : int or splitter
        The inner folds.

    Attributes
    ----------
    scores_ : DataFrame
        CCC for each number of steps (rows) and dimension (columns).
    steps_ : dict of dimension to int
    system_ : the fitted system
        Its parameters hold the chosen steps, so it can be fitted again on other data.
    """

    def __init__(
        self,
        system: Any,
        steps: Sequence[int] = (10, 30, 50, 70),
        *,
        protocol: str = "held-out",
        cv: Any = 3,
    ) -> None:
        self.system = system
        self.steps = steps
        self.protocol = protocol
        self.cv = cv

    def fit(self, corpus: Corpus, dev: Corpus | None = None) -> Self:
        """Fit on ``corpus``. Only the paper's protocol looks at ``dev``."""
        dev = tuning_corpus(self.protocol, dev)
        dimensions = self.system.dimensions or corpus.dimensions
        longest = clone(self.system).set_params(
            regressor=self._regressors(dict.fromkeys(dimensions, max(self.steps)))
        )
        fitted = fit_clone(longest, corpus)
        if dev is None:
            tries = cross_predict_each(partial(_stops, longest, self.steps), corpus, self.cv)
        else:
            tries = [fitted.at_step(steps).predict(dev) for steps in self.steps]
        self.scores_ = _score_table(dict(zip(self.steps, tries, strict=True)), dev or corpus)
        self.steps_ = {name: int(steps) for name, steps in _winners(self.scores_).items()}
        self.system_ = fitted.at_step(self.steps_)
        self.system_.regressor = self._regressors(self.steps_)
        return self

    def predict(self, corpus: Corpus) -> Predictions:
        """Predict with the chosen steps."""
        return self.system_.predict(corpus)

    def _regressors(self, steps: Mapping[str, int]) -> dict[str, Any]:
        return {
            name: clone(for_dimension(self.system.regressor, name)).set_params(max_iter=count)
            for name, count in steps.items()
        }


class BestOf(BaseEstimator):
    """Choose one of several systems for each dimension.

    Parameters
    ----------
    candidates : dict of name to system
        Ties go to the earlier one.
    protocol, cv
        As for `StepSearch`.

    Attributes
    ----------
    scores_ : DataFrame
        CCC for each candidate (rows) and dimension (columns).
    chosen_ : dict of dimension to name
    """

    def __init__(
        self, candidates: dict[Any, Any], *, protocol: str = "held-out", cv: Any = 3
    ) -> None:
        self.candidates = candidates
        self.protocol = protocol
        self.cv = cv

    def fit(self, corpus: Corpus, dev: Corpus | None = None) -> Self:
        """Fit on ``corpus``. Only the paper's protocol looks at ``dev``."""
        dev = tuning_corpus(self.protocol, dev)
        names = list(self.candidates)
        trial = Trial(list(self.candidates.values()), corpus, dev, self.cv)
        self.scores_ = _score_table(dict(zip(names, trial.predictions, strict=True)), dev or corpus)
        self.chosen_ = _winners(self.scores_)
        self.systems_ = {
            name: trial.fitted(position)
            for position, name in enumerate(names)
            if name in self.chosen_.values()
        }
        return self

    def predict(self, corpus: Corpus) -> Predictions:
        """Predict each dimension with its chosen system."""
        outputs = {name: system.predict(corpus) for name, system in self.systems_.items()}
        return {dimension: outputs[name][dimension] for dimension, name in self.chosen_.items()}


class Average(BaseEstimator):
    """Predict the mean of several systems' predictions.

    Parameters
    ----------
    systems : sequence of systems that predict the same dimensions
    """

    def __init__(self, systems: Sequence[Any]) -> None:
        self.systems = systems

    def fit(self, corpus: Corpus) -> Self:
        """Fit every system on ``corpus``."""
        self.systems_ = [fit_clone(system, corpus) for system in self.systems]
        return self

    def predict(self, corpus: Corpus) -> Predictions:
        """Return the mean prediction."""
        outputs = [system.predict(corpus) for system in self.systems_]
        return {
            dimension: {id: np.mean([o[dimension][id] for o in outputs], axis=0) for id in traces}
            for dimension, traces in outputs[0].items()
        }


def _stops(system: Any, steps: Sequence[int], train: Corpus, held_out: Corpus) -> list[Any]:
    fitted = fit_clone(system, train)
    return [fitted.at_step(count) for count in steps]


def _score_table(tries: Mapping[Any, Predictions], corpus: Corpus) -> pd.DataFrame:
    rows = [score(predictions, corpus) for predictions in tries.values()]
    return pd.DataFrame(rows, index=list(tries)).map(float)


def _winners(scores: pd.DataFrame) -> dict[Any, Any]:
    return {name: scores.index.tolist()[first_best(scores[name])] for name in scores}
