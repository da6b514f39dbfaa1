"""What every fusion scheme shares: one regressor for each dimension, on a design of frames."""

from collections.abc import Mapping, Sequence
from copy import copy
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.utils.validation import check_is_fitted

from affectlib.corpus import Corpus
from affectlib.emotion.delay import to_frames
from affectlib.errors import DataError, MissingInputError, as_names, check_names, suggestion
from affectlib.rvm import Block, FrameDesign, fit_each, is_scale_free, predict_each
from affectlib.system import Predictions, System, as_estimator


class Input(NamedTuple):
    """A group of design columns: one (n_frames, n_columns) array for each recording."""

    source: str
    kind: str  # "feature", "probability", or the dimension that a first stage predicted
    arrays: list[np.ndarray]
    lags: tuple[int, ...] = (0,)


def for_dimension(setting: Any, dimension: str) -> Any:
    """Return a setting that is either one value or a mapping from dimension to value."""
    if not isinstance(setting, Mapping):
        return setting
    if dimension not in setting:
        given = ", ".join(f"{name!r}{suggestion(name, [dimension])}" for name in setting)
        raise ValueError(f"a setting is given for {given}, but not for {dimension!r}")
    return setting[dimension]


def by_recording(values: np.ndarray, corpus: Corpus) -> dict[str, np.ndarray]:
    """Cut values for all of a corpus's frames back into recordings."""
    ends = np.cumsum([recording.n_frames for recording in corpus])
    return dict(zip((r.id for r in corpus), np.split(values, ends[:-1]), strict=True))


class FrameSystem(System):
    """Base of the fusion schemes, which differ in the inputs that they give the regressor."""

    regressor: Any
    dimensions: Any
    models_: dict[str, Any]
    # Schemes that do not take these as parameters keep the defaults.
    modalities: Any = ()
    feature_delays: Any = 0.0
    stride: Any = 0.0
    select: Any = None
    scale: bool = True
    # Without names, as in systems stored by release 0.2.0, columns are matched by position.
    column_names_: Mapping[str, tuple[str, ...]] = {}

    def predict(self, corpus: Corpus) -> Predictions:
        """Return ``{dimension: {recording id: trace}}``: (n_frames,), on the ratings' clock."""
        return predict_together([self], corpus)[0]

    def _on_ratings_clock(self, trace: np.ndarray, dimension: str) -> np.ndarray:
        """Undo any delay that was taken off the ratings in training."""
        return trace

    def designs(self, corpus: Corpus) -> dict[str, FrameDesign]:
        """Return what each dimension's regressor sees; ``np.asarray`` builds the matrix."""
        check_is_fitted(self)
        if not np.isclose(corpus.rate, self.rate_):
            raise DataError(f"fitted at {self.rate_:g} frames a second, given {corpus.rate:g}")
        return {
            dimension: _design(inputs, corpus, self._layout[dimension])
            for dimension, inputs in self._inputs(corpus).items()
        }

    def columns(self, dimension: str) -> pd.DataFrame:
        """Describe the design's columns: ``source``, ``kind``, ``column``, ``lag`` and ``name``.

        Index the result with an RVM's ``active_`` to see what it kept. Lags are in seconds, and
        a positive one is the past. Only features have names.
        """
        rows = []
        for source, kind, width, lags in self._layout[dimension]:
            names = self.column_names_.get(source) if kind == "feature" else None
            for column, name in enumerate(names or [""] * width):
                rows += [(source, kind, column, lag / self.rate_, name) for lag in lags]
        return pd.DataFrame(rows, columns=["source", "kind", "column", "lag", "name"])

    def dimensions_in(self, corpus: Corpus) -> tuple[str, ...]:
        """Return the dimensions that the system would learn from ``corpus``."""
        named = corpus.dimensions if self.dimensions is None else self.dimensions
        if not (corpus.dimensions and len(named)):
            raise MissingInputError("training ratings")
        return check_names(named, corpus.dimensions, "ratings")

    def at_step(self, steps: int | Mapping[str, int]) -> Self:
        """Return a copy whose final RVMs stopped after ``steps``, without fitting again."""
        stopped = copy(self)
        stopped.models_ = {
            dimension: _at_step(model, for_dimension(steps, dimension))
            for dimension, model in self.models_.items()
        }
        return stopped

    def _inputs(self, corpus: Corpus) -> dict[str, list[Input]]:
        """Return the groups of columns that each dimension's regressor sees."""
        return {dimension: self._features(corpus, dimension) for dimension in self.dimensions_}

    def _features(self, corpus: Corpus, dimension: str) -> list[Input]:
        delays = for_dimension(self.feature_delays, dimension)
        check_names(self.modalities_[dimension], corpus.modalities, "features")
        recordings = [recording.with_columns(self.column_names_) for recording in corpus]
        return [
            Input(
                modality,
                "feature",
                [recording.features_for(modality, dimension) for recording in recordings],
                (to_frames(for_dimension(delays, modality), corpus.rate),),
            )
            for modality in self.modalities_[dimension]
        ]

    def _read_corpus(self, corpus: Corpus) -> None:
        """Note the rate, dimensions, modalities and columns that later corpora must have."""
        self.rate_ = corpus.rate
        self.dimensions_ = self.dimensions_in(corpus)
        self.modalities_ = {}
        for dimension in self.dimensions_:
            named = for_dimension(self.modalities, dimension)
            self.modalities_[dimension] = corpus.modalities if named is None else as_names(named)
        used = {name for names in self.modalities_.values() for name in names}
        self.column_names_ = {name: names for name, names in corpus.columns.items() if name in used}

    def _fit_inputs(
        self, corpus: Corpus, inputs: dict[str, list[Input]], delays: Sequence[Any] = (0.0,)
    ) -> list[dict[str, Any]]:
        """Return, for each delay of the ratings, each dimension's fitted regressor."""
        self._layout = {
            dimension: [(i.source, i.kind, i.arrays[0].shape[1], i.lags) for i in group]
            for dimension, group in inputs.items()
        }
        fits = {}
        for dimension, group in inputs.items():
            regressor = as_estimator(for_dimension(self.regressor, dimension))
            if self.scale and not is_scale_free(regressor):
                regressor = make_pipeline(MinMaxScaler(), regressor)
            problems = [self._problem(corpus, dimension, delay) for delay in delays]
            design = _design(group, corpus, self._layout[dimension])
            fits[dimension] = fit_each(regressor, design, problems)
        return [dict(zip(fits, row, strict=True)) for row in zip(*fits.values(), strict=True)]

    def _problem(self, corpus: Corpus, dimension: str, delay: Any) -> tuple[np.ndarray, np.ndarray]:
        """Pair each training row with the rating ``delay`` later in the same recording."""
        shift = to_frames(for_dimension(delay, dimension), corpus.rate)
        stride = max(1, to_frames(for_dimension(self.stride, dimension), corpus.rate))
        select = for_dimension(self.select, dimension)
        rows, targets, offset = [], [], 0
        for recording in corpus:
            trace = recording.rating(dimension)
            keep = np.ones(len(trace), bool) if select is None else select(trace, corpus.rate)
            frames = np.flatnonzero(keep[shift:])[::stride]
            rows.append(offset + frames)
            targets.append(trace[frames + shift])
            offset += recording.n_frames
        if sum(map(len, rows)) < 2:
            raise MissingInputError(f"{dimension} training frames: delay and selection leave none")
        return np.concatenate(rows), np.concatenate(targets)


def predict_together(systems: Sequence[FrameSystem], corpus: Corpus) -> list[Predictions]:
    """Predict with several fits that have the same inputs, reading those inputs once."""
    predictions: list[Predictions] = [{} for _ in systems]
    for dimension, design in systems[0].designs(corpus).items():
        outputs = predict_each([system.models_[dimension] for system in systems], design)
        for system, own, output in zip(systems, predictions, outputs, strict=True):
            own[dimension] = {
                id: system._on_ratings_clock(trace, dimension)
                for id, trace in by_recording(output, corpus).items()
            }
    return predictions


def _design(inputs: list[Input], corpus: Corpus, layout: list[tuple]) -> FrameDesign:
    if not inputs:
        raise MissingInputError("features")
    for group, (_, _, width, _) in zip(inputs, layout, strict=True):
        for recording, values in zip(corpus, group.arrays, strict=True):
            if values.shape[1] != width:
                raise DataError(
                    f"recording {recording.id}: {group.source} has {values.shape[1]} columns, "
                    f"but the first training recording has {width}"
                )
    return FrameDesign([[Block(i.arrays[k], i.lags) for i in inputs] for k in range(len(corpus))])


def _at_step(model: Any, steps: int) -> Any:
    if isinstance(model, Pipeline):
        *before, (name, last) = model.steps
        return Pipeline([*before, (name, _at_step(last, steps))])
    return model.at_step(steps)
