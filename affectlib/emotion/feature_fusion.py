"""Feature-level fusion: one regressor on the joined modalities, with delay compensation."""

from collections.abc import Sequence
from copy import copy
from typing import Any, Self

import numpy as np
from sklearn.svm import LinearSVR

from affectlib.corpus import Corpus
from affectlib.emotion.delay import realign, to_frames
from affectlib.emotion.frame_system import FrameSystem, by_recording, for_dimension
from affectlib.system import Predictions


def linear_svr(C: float, epsilon: float = 0.1) -> LinearSVR:
    """Return the papers' linear SVR, seeded, with LIBSVM's default ``epsilon``.

    Unlike `affectlib.depression.linear_svr`, it has LIBSVM's loss, which is not squared, and no
    scaler: the system that it is given to scales each column to [0, 1].
    """
    return LinearSVR(C=C, epsilon=epsilon, max_iter=100_000, random_state=0)


class FeatureFusion(FrameSystem):
    """Regress each dimension's ratings on the features of one modality or several.

    Every parameter but ``dimensions``, ``realign`` and ``scale`` may be a mapping from dimension
    to value. Times are in seconds, and are rounded to whole frames.

    Parameters
    ----------
    regressor : scikit-learn regressor, or any object with ``fit(X, y)`` and ``predict(X)``
    modalities : str or sequence of str, optional
        By default, all.
    dimensions : str or sequence of str, optional
        By default, all that are rated.
    delay : float
        The 2015 paper's compensation: train on ratings this much later than their features, then
        realign the predictions. Neither step crosses from one recording to the next.
    realign : {"binomial", "shift", "none"}
        See `realign`.
    feature_delays : float
        The 2016 paper's compensation: delay the features themselves, at fit and at predict.
        ``{dimension: {modality: seconds}}`` gives each modality its own delay.
    stride : float
        Train on one frame in this many seconds.
    select : callable, optional
        Maps ``(ratings, rate)`` to a mask of training frames, as `LargeChanges` does.
    scale : bool
        Scale each column to [0, 1] by its training range.

    Attributes
    ----------
    models_ : dict of dimension to fitted regressor
        Inside a pipeline with its scaler, unless scaling is off or could not change it.
    """

    def __init__(
        self,
        regressor: Any,
        modalities: Any = None,
        *,
        dimensions: Sequence[str] | None = None,
        delay: Any = 0.0,
        realign: str = "binomial",
        feature_delays: Any = 0.0,
        stride: Any = 0.0,
        select: Any = None,
        scale: bool = True,
    ) -> None:
        self.regressor = regressor
        self.modalities = modalities
        self.dimensions = dimensions
        self.delay = delay
        self.realign = realign
        self.feature_delays = feature_delays
        self.stride = stride
        self.select = select
        self.scale = scale

    def _fit(self, corpus: Corpus, dev: Corpus | None) -> None:
        self._read_corpus(corpus)
        [self.models_] = self._fit_inputs(corpus, self._inputs(corpus), [self.delay])

    def fit_delays(self, corpus: Corpus, delays: Sequence[float]) -> list[Self]:
        """Return one fitted copy for each delay. RVMs share their passes over the features."""
        base = copy(self)
        base._read_corpus(corpus)
        base._note_training_data(corpus)
        fits = base._fit_inputs(corpus, base._inputs(corpus), delays)
        systems = [copy(base) for _ in delays]
        for system, delay, models in zip(systems, delays, fits, strict=True):
            system.delay, system.models_ = delay, models
        return systems

    def transform(self, corpus: Corpus) -> Predictions:
        """Return a staircase's (n_frames, n_thresholds) probabilities, on the ratings' clock."""
        probabilities = {}
        for dimension, design in self.designs(corpus).items():
            parts = by_recording(self.models_[dimension].transform(design), corpus)
            probabilities[dimension] = {
                id: np.apply_along_axis(self._on_ratings_clock, 0, values, dimension)
                for id, values in parts.items()
            }
        return probabilities

    def _on_ratings_clock(self, trace: np.ndarray, dimension: str) -> np.ndarray:
        delay = to_frames(for_dimension(self.delay, dimension), self.rate_)
        return realign(trace, delay, self.realign)
