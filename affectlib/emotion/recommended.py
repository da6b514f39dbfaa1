"""The system that chapter 21 recommends. It needs no setting for a new corpus."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter1d
from scipy.signal import lfilter
from sklearn.decomposition import PCA
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.linear_model import Ridge, ridge_regression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.validation import check_is_fitted

from affectlib.corpus import Corpus, Recording
from affectlib.emotion.calibration import Calibrated
from affectlib.emotion.feature_fusion import FeatureFusion
from affectlib.emotion.first_stage import FirstStage
from affectlib.emotion.search import Average
from affectlib.emotion.stacking import OARegression
from affectlib.errors import DataError, MissingInputError
from affectlib.evaluation import split
from affectlib.rvm import RVMRegressor
from affectlib.system import Predictions, System
from affectlib.tuning import first_best

SCALES = (1, 3, 10, 30)  # seconds
LONGEST_DELAY = 6.0  # seconds, as in the papers
PENALTIES = (1, 0.3, 0.1, 0.03, 0.01)  # for each training frame
_STEP = 0.5  # seconds; shorter frames are averaged to about this length
_MOST_COLUMNS = 128  # more features are reduced to this many principal components
_CLIP = 5.0  # standard deviations


class Recommended(System):
    """Average three unlike models, which between them see 1 to 30 s around each frame.

    A ridge regression and a forest of extra trees see each feature's `context_of`. The third is
    the papers' OA regression. The delay and the ridge's penalty are chosen by folds inside the
    training recordings, which needs two speakers or more. Predictions are given the mean and
    spread of the training ratings.

    Attributes
    ----------
    delay_ : dict of dimension to seconds
    penalty_ : dict of dimension to the ridge's ``alpha``
    members_ : dict of name to fitted system
        Each takes the result of `with_context`.
    system_ : their calibrated average
    """

    def _fit(self, corpus: Corpus, dev: Corpus | None) -> None:
        if not (corpus.dimensions and corpus.modalities):
            raise MissingInputError("features" if corpus.dimensions else "training ratings")
        self.rate_, self.block_ = corpus.rate, max(1, round(_STEP * corpus.rate))
        self.modalities_, self.column_names_ = corpus.modalities, corpus.columns
        self.scalers_ = {
            dimension: _scaler(np.vstack([self._features(r, dimension) for r in corpus]))
            for dimension in corpus.dimensions
        }
        context = self.with_context(corpus)
        self.delay_, self.penalty_ = {}, {}
        for name in corpus.dimensions:
            self.delay_[name], self.penalty_[name] = _choose(context, name)
        members = _members(self.delay_, self.penalty_)
        average = Average([Calibrated(member) for member in members.values()])
        self.system_ = Calibrated(average).fit(context)
        self.members_ = dict(zip(members, self.system_.system_.systems_, strict=True))

    def predict(self, corpus: Corpus) -> Predictions:
        """Return ``{dimension: {recording id: trace}}``: (n_frames,), on the ratings' clock."""
        check_is_fitted(self)
        return {
            dimension: {r.id: _expand(traces[r.id], self.block_, r.n_frames) for r in corpus}
            for dimension, traces in self.system_.predict(self.with_context(corpus)).items()
        }

    def with_context(self, corpus: Corpus) -> Corpus:
        """Return the corpus at about 2 Hz or less, as the modalities ``plain`` and ``context``."""
        if not np.isclose(corpus.rate, self.rate_):
            raise DataError(f"fitted at {self.rate_:g} frames a second, given {corpus.rate:g}")
        rate = self.rate_ / self.block_
        features: dict[str, dict] = {recording.id: {} for recording in corpus}
        for dimension, scaler in self.scalers_.items():
            parts = [self._features(recording, dimension) for recording in corpus]
            scaled = scaler.transform(np.vstack(parts)).clip(-_CLIP, _CLIP)
            ends = np.cumsum([len(part) for part in parts])
            for id, plain in zip(features, np.split(scaled, ends[:-1]), strict=True):
                features[id][dimension] = {"plain": plain, "context": context_of(plain, rate)}
        return corpus.map(
            lambda r: replace(
                r,
                rate=rate,
                features={},
                columns={},
                raters={},
                dimension_features=features[r.id],
                ratings={name: _block_means(y, self.block_) for name, y in r.ratings.items()},
            )
        )

    def _features(self, recording: Recording, dimension: str) -> np.ndarray:
        recording = recording.with_columns(self.column_names_)
        parts = (recording.features_for(modality, dimension) for modality in self.modalities_)
        return np.hstack([_block_means(part, self.block_) for part in parts])


def context_of(features: np.ndarray, rate: float) -> np.ndarray:
    """Join centred (n_frames, n_columns) features with two averages of them at each scale.

    One is centred on the frame. The other starts at zero and follows the past, as a rater's hand
    does. One more column for each scale says how much of the start is still remembered.
    """
    columns = [features]
    for seconds in SCALES:
        keep = np.exp(-1 / (seconds * rate))
        columns += [
            gaussian_filter1d(features, seconds * rate, axis=0),
            lfilter([1 - keep], [1, -keep], features, axis=0),
            keep ** np.arange(len(features))[:, None],
        ]
    return np.hstack(columns)


def _members(delay: dict[str, float], penalty: dict[str, float]) -> dict[str, System]:
    ridges = {name: Ridge(alpha) for name, alpha in penalty.items()}
    forest = ExtraTreesRegressor(30, min_samples_leaf=5, max_features=0.2, random_state=0)
    rvm = RVMRegressor(max_iter=30, rules="textbook")
    first = FirstStage({"rvm": FeatureFusion(rvm, "plain", delay=delay)})
    return {
        "ridge": FeatureFusion(ridges, "context", feature_delays=delay, scale=False),
        "trees": FeatureFusion(forest, "context", feature_delays=delay, stride=4, scale=False),
        "OA": OARegression(first, rvm, 8.04, "plain", feature_delays=delay),
    }


def _scaler(features: np.ndarray) -> Any:
    if features.shape[1] <= _MOST_COLUMNS:
        return StandardScaler().fit(features)
    components = PCA(min(_MOST_COLUMNS, len(features) - 1), random_state=0)
    return make_pipeline(StandardScaler(), components, StandardScaler()).fit(features)


def _choose(context: Corpus, dimension: str) -> tuple[float, float]:
    """Return the delay and the penalty whose held-out predictions follow the ratings best."""
    delays = range(int(LONGEST_DELAY * context.rate) + 1)
    n_groups = 2 if context[0].stimulus else 3  # with stimuli there are n_groups ** 2 folds
    folds = split(context.map(lambda r: replace(r, partition="train")), n_groups)
    truth = np.concatenate([r.rating(dimension) for _, held_out in folds for r in held_out])
    merits = []
    for delay in delays:
        predicted = np.vstack([_ridge_path(*fold, dimension, delay) for fold in folds])
        merits.append(pd.DataFrame(predicted).corrwith(pd.Series(truth)).fillna(0))
    delay, position = divmod(first_best(np.ravel(merits)), len(PENALTIES))
    return delay / context.rate, PENALTIES[position] * len(truth)


def _ridge_path(train: Corpus, held_out: Corpus, dimension: str, delay: int) -> np.ndarray:
    """Predict with every penalty, in units of each one's spread; shape (n_frames, n_penalties)."""

    def design(corpus: Corpus) -> np.ndarray:
        rows = (np.maximum(np.arange(r.n_frames) - delay, 0) for r in corpus)
        pairs = zip(corpus, rows, strict=True)
        return np.vstack([r.features_for("context", dimension)[late] for r, late in pairs])

    X, y = design(train), np.concatenate([r.rating(dimension) for r in train])
    X -= (centre := X.mean(axis=0))
    targets = np.tile((y - y.mean())[:, None], len(PENALTIES))
    weights = ridge_regression(X, targets, np.multiply(PENALTIES, len(y)), solver="cholesky").T
    return (design(held_out) - centre) @ weights / ((X @ weights).std(axis=0) + 1e-300)


def _block_means(values: np.ndarray, block: int) -> np.ndarray:
    starts = np.arange(0, len(values), block)
    return (np.add.reduceat(values, starts).T / np.diff(starts, append=len(values))).T


def _expand(trace: np.ndarray, block: int, n_frames: int) -> np.ndarray:
    frames = np.arange(n_frames, dtype=float)
    return np.interp(frames, _block_means(frames, block), trace)
