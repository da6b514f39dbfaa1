import pickle
from dataclasses import replace

import numpy as np
import pytest
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression, Ridge

from affectlib import RVMRegressor, cross_predict, delay_sweep
from affectlib.emotion import (
    Average,
    BestOf,
    Calibrated,
    DecisionFusion,
    FeatureFusion,
    FirstStage,
    OARegression,
    PerGender,
    StepSearch,
    add_smoothed,
    scale_by_speaker,
)
from affectlib.errors import DataError, UnknownNameError
from affectlib.evaluation import evaluate
from tests.corpora import flat, planted_corpus

NAMES = {"audio": ("a", "b", "c"), "video": ("x", "y", "z")}
CORPUS = planted_corpus().map(lambda r: replace(r, columns=NAMES))
TRAIN, DEV = CORPUS.partition("train"), CORPUS.partition("dev")
RIDGE = FeatureFusion(Ridge())


class LeastSquares:
    """A user's regressor, which knows nothing of scikit-learn."""

    def fit(self, X, y):
        self.weights = np.linalg.lstsq(np.c_[X, np.ones(len(X))], y)[0]

    def predict(self, X):
        return X @ self.weights[:-1] + self.weights[-1]


class Wrapper:
    """A user's system, which does not pass its training data on."""

    def __init__(self, inner):
        self.inner = inner

    def fit(self, corpus):
        pass

    def predict(self, corpus):
        return self.inner.predict(corpus)


def frozen(corpus):
    return FrozenEstimator(FeatureFusion(Ridge()).fit(corpus))


@pytest.mark.parametrize(
    "wrap",
    [
        lambda part: part,
        Calibrated,
        PerGender,
        lambda part: Wrapper(part.estimator),
        lambda part: Average([RIDGE, part]),
        lambda part: BestOf({"it": part}),
        lambda part: DecisionFusion(FirstStage({"it": part}), Ridge()),
        lambda part: FirstStage({"it": part})["it"],
        lambda part: FrozenEstimator(Calibrated(part).fit(TRAIN)),
        lambda part: Average([part, Calibrated(RIDGE, protocol="paper")]),
    ],
)
def test_no_part_is_scored_on_speakers_that_it_learned(wrap):
    with pytest.raises(ValueError, match="was fitted on speaker r5"):
        evaluate(wrap(frozen(DEV)), CORPUS)
    assert evaluate(wrap(frozen(CORPUS.partition("test"))), CORPUS)["arousal"].value > 0.8


@pytest.mark.parametrize(
    "wrap",
    [
        lambda part: BestOf({"it": part, "other": RIDGE}),
        lambda part: Calibrated(part, cv=2),
        lambda part: DecisionFusion(FirstStage({"it": part}), Ridge(), stacking_cv=2),
    ],
)
def test_inner_folds_are_guarded_too(wrap):
    with pytest.raises(ValueError, match="was fitted on speaker r0"):
        wrap(frozen(TRAIN)).fit(TRAIN)


def test_only_the_papers_protocol_may_reuse_the_scored_speakers():
    assert evaluate(Calibrated(frozen(CORPUS), protocol="paper"), CORPUS)["arousal"].value > 0.8
    tuned = FrozenEstimator(Calibrated(RIDGE, protocol="paper").fit(TRAIN, DEV))
    assert evaluate(tuned, CORPUS)["arousal"].value > 0.8
    with pytest.raises(ValueError, match="was fitted on"):
        evaluate(tuned, CORPUS, 3)


def test_a_frozen_regressor_must_say_whom_it_learned_from():
    ridge = Ridge().fit(TRAIN[0].features["audio"], TRAIN[0].rating("arousal"))
    system = FeatureFusion(FrozenEstimator(ridge), "audio", scale=False)
    with pytest.raises(ValueError, match="set its training_speakers_"):
        evaluate(system, CORPUS)
    ridge.training_speakers_ = ["r0"]
    assert evaluate(system, CORPUS)["arousal"].value > 0.8
    with pytest.raises(ValueError, match="was fitted on speaker r0"):
        evaluate(system, CORPUS, 3)


def stacked(regressor):
    first = FirstStage.per_modality(regressor, ["audio", "video"], delay=0.2)
    return OARegression(first, regressor, 0.3, "audio", feature_delays=0.5)


def test_a_plain_class_goes_wherever_a_regressor_does():
    mine = LeastSquares()
    ours, peer = (
        cross_predict(Calibrated(stacked(r)), CORPUS, 2) for r in (mine, LinearRegression())
    )
    np.testing.assert_allclose(flat(ours), flat(peer), atol=1e-6)
    ours, peer = (delay_sweep(CORPUS, r, [0, 0.3]).ccc for r in (mine, LinearRegression()))
    np.testing.assert_allclose(ours, peer)
    assert not vars(mine)


@pytest.mark.parametrize(
    ("system", "cause"),
    [
        (Ridge(), "put it in a system"),
        (FeatureFusion(LeastSquares), "an object with fit and predict"),
        (StepSearch(RIDGE), "needs an RVM"),
    ],
)
def test_a_model_in_the_wrong_place_is_explained(system, cause):
    with pytest.raises(TypeError, match=cause):
        evaluate(system, CORPUS)


def with_audio_columns(corpus, order, only=None):
    def change(r):
        features = r.features | {"audio": r.features["audio"][:, order]}
        names = NAMES | {"audio": tuple("abc"[k] for k in order)}
        return replace(r, features=features, columns=names) if only in (None, r.id) else r

    return corpus.map(change)


@pytest.mark.parametrize("only", [None, "r0", "r1", "r6"])
def test_the_order_of_named_columns_does_not_matter(only):
    def predictions(train, dev):
        train = train.map(lambda r: replace(r, speaker="r0") if r.id == "r1" else r)
        train, dev = (add_smoothed(scale_by_speaker(c, "audio"), [1]) for c in (train, dev))
        system = pickle.loads(pickle.dumps(Average([RIDGE, stacked(Ridge())]).fit(train)))
        return flat(system.predict(dev))

    moved = with_audio_columns(TRAIN, [1, 0, 2], only), with_audio_columns(DEV, [2, 0, 1], only)
    np.testing.assert_allclose(predictions(*moved), predictions(TRAIN, DEV), atol=1e-8)


def test_missing_columns_are_named_and_new_ones_are_ignored():
    with pytest.raises(DataError, match="r5: its audio features lack the columns b"):
        FeatureFusion(Ridge()).fit(TRAIN).predict(with_audio_columns(DEV, [0, 2]))
    with pytest.raises(DataError, match="r0: its audio features lack the columns b"):
        FeatureFusion(Ridge()).fit(with_audio_columns(TRAIN, [0, 2], "r0"))
    narrow = FeatureFusion(Ridge()).fit(with_audio_columns(TRAIN, [2, 0]))
    assert "".join(narrow.columns("arousal").name) == "caxyz"
    expected = narrow.predict(with_audio_columns(DEV, [2, 0]))
    np.testing.assert_array_equal(flat(narrow.predict(DEV)), flat(expected))


@pytest.mark.parametrize(
    ("use", "nearest"),
    [
        (lambda: Calibrated(RIDGE, ["valance"]).fit(TRAIN), "valence"),
        (lambda: FeatureFusion(Ridge(), dimensions="Arousal").fit(TRAIN), "arousal"),
        (lambda: FeatureFusion(Ridge(), ["audio", "vidoe"]).fit(TRAIN), "video"),
        (lambda: scale_by_speaker(TRAIN, ["Video"]), "video"),
        (lambda: FirstStage.per_modality(Ridge(), "audio")["audoi"], "audio"),
    ],
)
def test_a_misspelt_name_is_refused_with_the_nearest(use, nearest):
    with pytest.raises(UnknownNameError, match=f"did you mean '{nearest}'"):
        use()


def test_a_string_is_one_name():
    system = FeatureFusion(RVMRegressor(), "video", dimensions="valence")
    fitted = Calibrated(StepSearch(system, (1, 2)), "valence").fit(TRAIN)
    assert list(fitted.system_.steps_) == ["valence"]
    assert fitted.lines_["valence"] != (1, 0)
