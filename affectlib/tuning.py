"""The one tuner: try candidate systems, on inner folds or on dev, and keep the best."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.metrics import f1_score

from affectlib.evaluation import cross_predict_each, tuning_corpus
from affectlib.interview import Interviews
from affectlib.metrics import ccc
from affectlib.system import Predictions, System, fit_clone

_TIE = 1e-9  # a smaller difference is rounding error, which varies with the BLAS


class BestOf(System):
    """Choose one of several systems: for each dimension by CCC, or for interviews by mean F1.

    Parameters
    ----------
    candidates : dict of name to system
        Ties go to the earlier one.
    protocol : {"held-out", "paper"}
        Choose by folds inside the training data or, as the papers do, on the dev data that is
        then scored.
    cv : int or splitter
        The inner folds.

    Attributes
    ----------
    scores_ : DataFrame
        A row for each candidate, and a column for each dimension or for ``"mean F1"``.
    chosen_ : dict of column to name
    systems_ : dict of name to fitted system, for those chosen
    """

    def __init__(
        self, candidates: dict[Any, Any], *, protocol: str = "held-out", cv: Any = 3
    ) -> None:
        self.candidates = candidates
        self.protocol = protocol
        self.cv = cv

    def _fit(self, corpus: Any, dev: Any) -> None:
        names = list(self.candidates)
        merits, fitted = self._compare(list(self.candidates.values()), corpus, dev)
        self.scores_ = pd.DataFrame(merits, index=names)
        self.chosen_ = {str(key): names[first_best(self.scores_[key])] for key in self.scores_}
        winners = self.chosen_.values()
        self.systems_ = {name: fitted(k) for k, name in enumerate(names) if name in winners}

    def predict(self, corpus: Any) -> Predictions:
        """Predict with what was chosen."""
        outputs = {name: system.predict(corpus) for name, system in self.systems_.items()}
        if len(outputs) == 1:
            return outputs.popitem()[1]
        return {dimension: outputs[name][dimension] for dimension, name in self.chosen_.items()}

    def _compare(
        self, systems: Sequence[Any], corpus: Any, dev: Any
    ) -> tuple[list[dict[str, float]], Callable[[int], Any]]:
        """Return the merits of each try, and a function from a system's position to its fit."""
        if not systems:
            raise ValueError("there are no candidates to choose from")
        dev = tuning_corpus(self.protocol, dev)
        if dev is not None:
            fits = _fit_all(systems, corpus, dev)
            return [_merits(p, dev) for p in self._tries(fits, dev)], fits.__getitem__
        tries = cross_predict_each(partial(_fit_all, systems), corpus, self.cv, self._tries)
        return [_merits(p, corpus) for p in tries], lambda k: fit_clone(systems[k], corpus)

    def _tries(self, fits: Sequence[Any], corpus: Any) -> list[Predictions]:
        """Return the predictions to compare. A subclass may get several out of each fit."""
        return [system.predict(corpus) for system in fits]


def first_best(merits: ArrayLike) -> int:
    """Return the position of the highest merit, ignoring NaN. Ties go to the earliest."""
    merits = np.asarray(merits, dtype=float)
    return int(np.argmax(merits >= np.nanmax(merits) - _TIE))


def _fit_all(systems: Sequence[Any], train: Any, held_out: Any) -> list[Any]:
    return [fit_clone(system, train, held_out) for system in systems]


def _merits(predictions: Predictions, corpus: Any) -> dict[str, float]:
    """Return what a choice is judged by, without the cost of intervals."""
    if isinstance(corpus, Interviews):
        called = predictions["depressed"]
        judged = corpus.where(lambda interview: interview.id in called)
        pair = judged.labels(), [called[id] for id in judged.ids]
        return {"mean F1": f1_score(*pair, labels=[False, True], average="macro", zero_division=0)}
    by_id = {recording.id: recording for recording in corpus}
    return {
        dimension: ccc([by_id[id].rating(dimension) for id in traces], list(traces.values()))
        for dimension, traces in predictions.items()
    }
