"""Centre and scale predictions, since CCC punishes a wrong mean or spread."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from affectlib.corpus import Corpus
from affectlib.errors import check_choice, check_names
from affectlib.evaluation import cross_predict, tuning_corpus
from affectlib.metrics import ccc
from affectlib.system import Predictions, System, fit_clone


class Calibrated(System):
    """Apply a gain and an offset to a system's predictions.

    Parameters
    ----------
    system : system
    dimensions : str or sequence of str, optional
        Those to calibrate; the others pass through. By default, all.
    method : {"moments", "baseline"}
        Match the ratings' mean and deviation, or follow the AVEC 2016 baseline: centre, then
        multiply by the ratio of deviations (which moves the mean again), each only if CCC rises.
    protocol : {"held-out", "paper"}
        Fit on the training labels or, as the 2016 paper does, on the dev labels that are scored.
    cv : int or splitter, optional
        With training labels: calibrate on held-out predictions instead of in-sample ones.

    Attributes
    ----------
    system_ : the fitted system
    lines_ : dict of dimension to (gain, offset)
    """

    def __init__(
        self,
        system: Any,
        dimensions: Sequence[str] | None = None,
        *,
        method: str = "moments",
        protocol: str = "held-out",
        cv: Any = None,
    ) -> None:
        self.system = system
        self.dimensions = dimensions
        self.method = method
        self.protocol = protocol
        self.cv = cv

    def _fit(self, corpus: Corpus, dev: Corpus | None) -> None:
        check_choice("method", self.method, _METHODS)
        named = corpus.dimensions if self.dimensions is None else self.dimensions
        dimensions = check_names(named, corpus.dimensions, "ratings")
        reference = tuning_corpus(self.protocol, dev) or corpus
        self.system_ = fit_clone(self.system, corpus, dev)
        if reference is corpus and self.cv is not None:
            predictions = cross_predict(self.system, corpus, self.cv)
        else:
            predictions = self.system_.predict(reference)
        self.lines_ = dict.fromkeys(predictions, (1.0, 0.0))
        for dimension, traces in predictions.items():
            if dimension in dimensions:
                truth = np.concatenate([reference[id].rating(dimension) for id in traces])
                predicted = np.concatenate(list(traces.values()))
                self.lines_[dimension] = _METHODS[self.method](truth, predicted)

    def predict(self, corpus: Corpus) -> Predictions:
        """Return the calibrated predictions."""
        predictions = self.system_.predict(corpus)
        return {
            dimension: {id: gain * trace + offset for id, trace in predictions[dimension].items()}
            for dimension, (gain, offset) in self.lines_.items()
        }


def _gain(truth: np.ndarray, predicted: np.ndarray) -> float:
    # A constant prediction varies only by rounding error, which must not be amplified.
    spread = predicted.std()
    return float(truth.std() / spread) if spread > 1e-9 * truth.std() else 1.0


def _match_moments(truth: np.ndarray, predicted: np.ndarray) -> tuple[float, float]:
    gain = _gain(truth, predicted)
    return gain, float(truth.mean() - gain * predicted.mean())


def _as_baseline(truth: np.ndarray, predicted: np.ndarray) -> tuple[float, float]:
    offset, gain = float(truth.mean() - predicted.mean()), _gain(truth, predicted)
    if ccc(truth, predicted + offset) <= ccc(truth, predicted):
        offset = 0.0
    if ccc(truth, gain * (predicted + offset)) <= ccc(truth, predicted + offset):
        gain = 1.0
    return gain, gain * offset


_METHODS = {"moments": _match_moments, "baseline": _as_baseline}
