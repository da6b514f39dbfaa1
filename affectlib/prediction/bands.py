"""Put a band around a system's predictions, from its errors on speakers that it never saw."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from affectlib.corpus import Corpus
from affectlib.evaluation import cross_predict, score
from affectlib.intervals import CONFIDENCE
from affectlib.system import Predictions, System, fit_clone


def band_margin(traces: Mapping[str, np.ndarray], corpus: Corpus, dimension: str) -> float:
    """Return the distance from the predictions within which 95% of a corpus's ratings lie.

    ``traces`` holds each recording's held-out predictions by id, shape (n_frames,).
    """
    errors = np.concatenate([r.rating(dimension) - traces[r.id] for r in corpus])
    return float(np.quantile(np.abs(errors), CONFIDENCE))


class WithBands(System):
    """Score a system on folds of speakers, keep its errors as a band, and then fit it on them all.

    Parameters
    ----------
    system : object with ``fit(corpus)`` and ``predict(corpus)``
    cv : int or scikit-learn splitter
        The folds, as for `cross_predict`. They take every recording, whatever its partition.

    Attributes
    ----------
    scores_ : dict of dimension to Score
        The held-out CCC.
    margins_ : dict of dimension to float
        How far the band reaches on either side of a prediction, in the ratings' units.
    system_ : the fitted copy of ``system``
    """

    def __init__(self, system: Any, cv: Any = 3) -> None:
        self.system = system
        self.cv = cv

    def _fit(self, corpus: Corpus, dev: Corpus | None) -> None:
        corpus = corpus.map(lambda r: replace(r, partition="train"))
        held_out = cross_predict(self.system, corpus, self.cv)
        self.scores_ = score(held_out, corpus)
        self.margins_ = {name: band_margin(held_out[name], corpus, name) for name in held_out}
        self.system_ = fit_clone(self.system, corpus)

    def predict(self, corpus: Corpus) -> Predictions:
        """Return ``{dimension: {recording id: trace}}``: (n_frames,), on the ratings' clock."""
        check_is_fitted(self)
        return self.system_.predict(corpus)

    def predict_bands(self, corpus: Corpus) -> dict[str, pd.DataFrame]:
        """Return a table for each recording's id, indexed by ``time`` in seconds.

        Each dimension has three columns, such as ``arousal``, ``arousal_low`` and ``arousal_high``.
        """
        tables = {r.id: pd.DataFrame(index=pd.Index(r.times, name="time")) for r in corpus}
        for name, traces in self.predict(corpus).items():
            for id, trace in traces.items():
                for ending, side in {"": 0, "_low": -1, "_high": 1}.items():
                    tables[id][name + ending] = trace + side * self.margins_[name]
        return tables
