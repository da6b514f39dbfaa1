"""The two-stage fusion schemes (Huang et al., 2015, sections 3.6 to 3.8)."""

from collections.abc import Sequence
from typing import Any

from affectlib.corpus import Corpus
from affectlib.emotion.delay import to_frames
from affectlib.emotion.first_stage import FirstStage
from affectlib.emotion.frame_system import FrameSystem, Input, for_dimension
from affectlib.evaluation import merge, split
from affectlib.system import Predictions, check_unseen

#: Each first-stage system's name and outputs.
type Outputs = list[tuple[str, Predictions]]


class _Stacked(FrameSystem):
    first_stage: FirstStage
    stacking_cv: Any
    staircases: FirstStage | None = None

    def _fit(self, corpus: Corpus, dev: Corpus | None) -> None:
        self._read_corpus(corpus)
        self.first_stage_, self.staircases_ = self._fit_first(corpus)
        inputs = self._inputs(corpus) if self.stacking_cv is None else self._held_out_inputs(corpus)
        [self.models_] = self._fit_inputs(corpus, inputs)

    def _held_out_inputs(self, corpus: Corpus) -> dict[str, list[Input]]:
        splits = split(corpus, self.stacking_cv)
        if sum(len(held_out) for _, held_out in splits) < len(corpus):
            raise ValueError("stacking_cv must hold out every training recording once")
        folds = []
        for train, held_out in splits:
            systems, staircases = self._fit_first(train)
            check_unseen([systems, staircases], held_out)
            folds.append(_outputs(systems, staircases, held_out))
        return self._stack(corpus, *map(_merge_folds, zip(*folds, strict=True)))

    def _fit_first(self, corpus: Corpus) -> tuple[list, list]:
        if not isinstance(self.first_stage, FirstStage):
            raise TypeError("first_stage must be a FirstStage, such as FirstStage({name: system})")
        staircases = self.staircases.fitted_on(corpus) if self.staircases else []
        return self.first_stage.fitted_on(corpus), staircases

    def _inputs(self, corpus: Corpus) -> dict[str, list[Input]]:
        return self._stack(corpus, *_outputs(self.first_stage_, self.staircases_, corpus))

    def _stack(
        self, corpus: Corpus, predictions: Outputs, probabilities: Outputs
    ) -> dict[str, list[Input]]:
        inputs = {}
        for target in self.dimensions_:
            inputs[target] = [
                Input(name, dimension, [traces[r.id][:, None] for r in corpus], lags)
                for name, outputs in predictions
                for dimension, traces in outputs.items()
                if (lags := self._lags(target, dimension))
            ]
            inputs[target] += [
                Input(name, "probability", [outputs[target][r.id] for r in corpus])
                for name, outputs in probabilities
                if target in outputs
            ]
            inputs[target] += self._features(corpus, target)
        return inputs

    def _lags(self, target: str, predicted: str) -> tuple[int, ...]:
        """Return the frames of a ``predicted`` dimension that the ``target``'s regressor sees."""
        return (0,) if predicted == target else ()


class DecisionFusion(_Stacked):
    """Regress each dimension on the first stage's predictions of it, frame by frame.

    Parameters
    ----------
    first_stage : FirstStage
    regressor : scikit-learn regressor, or a mapping from dimension to one
    dimensions : sequence of str, optional
    stacking_cv : int or splitter, optional
        By default the regressor learns from the first stage's predictions of its own training
        data. With speaker folds, it learns from held-out predictions.
    """

    def __init__(
        self,
        first_stage: FirstStage,
        regressor: Any,
        *,
        dimensions: Sequence[str] | None = None,
        stacking_cv: Any = None,
    ) -> None:
        self.first_stage = first_stage
        self.regressor = regressor
        self.dimensions = dimensions
        self.stacking_cv = stacking_cv


class OAFusion(DecisionFusion):
    """Output-associative fusion: regress on a window of the predictions of every dimension.

    Parameters
    ----------
    first_stage, regressor, dimensions, stacking_cv
        As for `DecisionFusion`.
    window : float, or a mapping from dimension to one
        Length in seconds, centred on the frame: 4.84 s is 121 frames at 25 Hz. An even number of
        frames gains one. At a recording's ends its first and last predictions are repeated.
    """

    def __init__(
        self,
        first_stage: FirstStage,
        regressor: Any,
        window: Any,
        *,
        dimensions: Sequence[str] | None = None,
        stacking_cv: Any = None,
    ) -> None:
        super().__init__(first_stage, regressor, dimensions=dimensions, stacking_cv=stacking_cv)
        self.window = window

    def _lags(self, target: str, predicted: str) -> tuple[int, ...]:
        reach = to_frames(for_dimension(self.window, target), self.rate_) // 2
        return tuple(range(-reach, reach + 1))


class OARegression(OAFusion):
    """Output-associative regression: `OAFusion`'s window, and the features as well.

    Parameters
    ----------
    first_stage, regressor, window, dimensions, stacking_cv
        As for `OAFusion`.
    modalities, feature_delays, select
        As for `FeatureFusion`. Windows are built on whole recordings before rows are selected.
    staircases : FirstStage, optional
        Systems on `StaircaseRegressor`, whose probabilities for the target dimension join the
        design. This is the 2016 paper's OA RVM-SR.
    """

    def __init__(
        self,
        first_stage: FirstStage,
        regressor: Any,
        window: Any,
        modalities: Any = None,
        *,
        feature_delays: Any = 0.0,
        staircases: FirstStage | None = None,
        select: Any = None,
        dimensions: Sequence[str] | None = None,
        stacking_cv: Any = None,
    ) -> None:
        super().__init__(
            first_stage, regressor, window, dimensions=dimensions, stacking_cv=stacking_cv
        )
        self.modalities = modalities
        self.feature_delays = feature_delays
        self.staircases = staircases
        self.select = select


def _outputs(systems: list, staircases: list, corpus: Corpus) -> tuple[Outputs, Outputs]:
    return (
        [(name, system.predict(corpus)) for name, system in systems],
        [(name, system.transform(corpus)) for name, system in staircases],
    )


def _merge_folds(folds: Sequence[Outputs]) -> Outputs:
    return [
        (parts[0][0], merge(outputs for _, outputs in parts)) for parts in zip(*folds, strict=True)
    ]
