"""Choose the number of RVM steps, or average several systems."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from affectlib.corpus import Corpus
from affectlib.emotion.frame_system import for_dimension
from affectlib.system import Predictions, System, fit_clone
from affectlib.tuning import BestOf, first_best


class StepSearch(BestOf):
    """Choose each dimension's number of RVM steps, out of a single run to the largest.

    Parameters
    ----------
    system : fusion scheme whose regressor is an RVM or a staircase
    steps : sequence of int
    protocol, cv
        As for `BestOf`.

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

    def _fit(self, corpus: Corpus, dev: Corpus | None) -> None:
        dimensions = self.system.dimensions_in(corpus)
        regressors = self._regressors(dict.fromkeys(dimensions, max(self.steps)))
        longest = clone(self.system).set_params(regressor=regressors)
        merits, fitted = self._compare([longest], corpus, dev)
        self.scores_ = pd.DataFrame(merits, index=list(self.steps))
        self.steps_ = {d: int(self.scores_.index[first_best(self.scores_[d])]) for d in dimensions}
        self.system_ = fitted(0).at_step(self.steps_)
        self.system_.regressor = self._regressors(self.steps_)

    def _tries(self, fits: Sequence[Any], corpus: Corpus) -> list[Predictions]:
        return [fits[0].at_step(count).predict(corpus) for count in self.steps]

    def predict(self, corpus: Corpus) -> Predictions:
        """Predict with the chosen steps."""
        return self.system_.predict(corpus)

    def _regressors(self, steps: Mapping[str, int]) -> dict[str, Any]:
        regressors = {name: for_dimension(self.system.regressor, name) for name in steps}
        if not all(hasattr(regressor, "at_step") for regressor in regressors.values()):
            raise TypeError("StepSearch needs an RVM or a staircase; tune others with BestOf")
        return {name: clone(regressors[name]).set_params(max_iter=steps[name]) for name in steps}


class Average(System):
    """Predict the mean of several systems' predictions.

    Parameters
    ----------
    systems : sequence of systems that predict the same dimensions
    """

    def __init__(self, systems: Sequence[Any]) -> None:
        self.systems = systems

    def _fit(self, corpus: Corpus, dev: Corpus | None) -> None:
        self.systems_ = [fit_clone(system, corpus, dev) for system in self.systems]

    def predict(self, corpus: Corpus) -> Predictions:
        """Return the mean prediction."""
        outputs = [system.predict(corpus) for system in self.systems_]
        return {
            dimension: {id: np.mean([o[dimension][id] for o in outputs], axis=0) for id in traces}
            for dimension, traces in outputs[0].items()
        }
