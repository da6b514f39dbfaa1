"""Try candidate systems, on inner folds or on dev, and pick the best."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from affectlib.evaluation import cross_predict_each, fit_clone

_TIE = 1e-9  # a smaller difference is rounding error, which varies with the BLAS


class Trial:
    """Each candidate's predictions for ``dev`` or, if that is None, for the ``cv`` folds.

    ``dev`` comes from `tuning_corpus`, which applies the protocol.
    """

    def __init__(self, candidates: Sequence[Any], corpus: Any, dev: Any, cv: Any) -> None:
        self._candidates, self._corpus = candidates, corpus
        if dev is None:
            self._fits = []
            self.predictions = cross_predict_each(partial(_fit_each, candidates), corpus, cv)
        else:
            self._fits = _fit_each(candidates, corpus, dev)
            self.predictions = [system.predict(dev) for system in self._fits]

    def fitted(self, position: int) -> Any:
        """Return one candidate, fitted on the whole training corpus."""
        if self._fits:
            return self._fits[position]
        return fit_clone(self._candidates[position], self._corpus)


def first_best(merits: ArrayLike) -> int:
    """Return the position of the highest merit, ignoring NaN. Ties go to the earliest."""
    merits = np.asarray(merits, dtype=float)
    return int(np.argmax(merits >= np.nanmax(merits) - _TIE))


def _fit_each(systems: Sequence[Any], train: Any, held_out: Any) -> list[Any]:
    return [fit_clone(system, train, held_out) for system in systems]
