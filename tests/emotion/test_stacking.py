from typing import ClassVar

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import Ridge
from sklearn.model_selection import GroupShuffleSplit
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

from affectlib import Corpus, RVMRegressor, StaircaseRegressor, cross_predict
from affectlib.emotion import DecisionFusion, FeatureFusion, FirstStage, OAFusion, OARegression
from affectlib.evaluation import evaluate
from tests.corpora import DIMENSIONS, flat, planted_corpus

CORPUS = planted_corpus((4, 2))
TRAIN, DEV = CORPUS.partition("train"), CORPUS.partition("dev")
MODALITIES = ["audio", "video"]
DELAY = {"arousal": 0.4, "valence": 0.2}


def literal_matrix(corpus, reach, dimensions, feature_lag):
    outputs = [
        FeatureFusion(Ridge(), m, delay=DELAY).fit(TRAIN).predict(corpus) for m in MODALITIES
    ]
    rows = []
    for r in corpus:
        for t in range(r.n_frames):
            window = np.clip(t - np.arange(-reach, reach + 1), 0, r.n_frames - 1)
            row = [output[d][r.id][window] for output in outputs for d in dimensions]
            if feature_lag is not None:
                row += [r.features[m][max(t - feature_lag, 0)] for m in MODALITIES]
            rows.append(np.hstack(row))
    return np.array(rows)


@pytest.mark.parametrize("regressor", [Ridge(), RVMRegressor(max_iter=15)])
@pytest.mark.parametrize(
    ("scheme", "settings", "matrix"),
    [
        (DecisionFusion, {}, (0, ["arousal"], None)),
        (OAFusion, {"window": 0.7}, (3, DIMENSIONS, None)),
        (OARegression, {"window": 0.7, "feature_delays": DELAY}, (3, DIMENSIONS, 4)),
    ],
)
def test_each_scheme_equals_its_matrix_built_row_by_row(regressor, scheme, settings, matrix):
    first = FirstStage.per_modality(Ridge(), MODALITIES, delay=DELAY)
    y = np.hstack([r.rating("arousal") for r in TRAIN])
    model = make_pipeline(MinMaxScaler(), clone(regressor)).fit(literal_matrix(TRAIN, *matrix), y)
    ours = cross_predict(scheme(first, regressor, **settings), CORPUS)
    np.testing.assert_allclose(flat(ours), model.predict(literal_matrix(DEV, *matrix)), atol=1e-7)


def test_a_recording_is_predicted_the_same_without_its_neighbours():
    first = FirstStage.per_modality(Ridge(), MODALITIES, delay=DELAY)
    system = OARegression(first, Ridge(), 2.0, feature_delays=DELAY).fit(TRAIN)
    alone = system.predict(Corpus([DEV["r6"]]))["valence"]["r6"]
    np.testing.assert_allclose(system.predict(DEV)["valence"]["r6"], alone, atol=1e-12)


def test_the_window_finds_an_uncompensated_delay():
    first = FirstStage({"audio": FeatureFusion(Ridge(), "audio", dimensions=["arousal"])})
    system = OAFusion(first, RVMRegressor(max_iter=20), 3.0, dimensions=["arousal"])
    model = system.fit(planted_corpus((6, 0), noise=0.02)).models_["arousal"]
    assert system.columns("arousal").lag[np.abs(model.coef_).argmax()] == pytest.approx(0.6)


def test_held_out_stacking_is_not_fooled_by_a_first_stage_that_memorises():
    memoriser = FeatureFusion(KNeighborsRegressor(1), "video")
    first = FirstStage({"honest": FeatureFusion(Ridge(), "audio", delay=DELAY), "rote": memoriser})
    assert evaluate(DecisionFusion(first, Ridge(1e-3)), CORPUS)["arousal"].value < 0.2
    assert evaluate(DecisionFusion(first, Ridge(), stacking_cv=3), CORPUS)["arousal"].value > 0.8


def test_staircase_probabilities_join_the_design():
    staircase = FeatureFusion(StaircaseRegressor(n_classes=4, max_iter=4), feature_delays=DELAY)
    first = FirstStage.per_modality(Ridge(), MODALITIES)
    system = OARegression(first, Ridge(), 0.1, staircases=FirstStage({"all": staircase})).fit(TRAIN)
    columns = (system.columns("valence").kind == "probability").to_numpy()
    expected = flat(staircase.fit(TRAIN).transform(DEV), "valence")
    assert expected.shape[1] == 3
    np.testing.assert_allclose(np.asarray(system.designs(DEV)["valence"])[:, columns], expected)


class CountedRidge(Ridge):
    fits: ClassVar[list] = []

    def fit(self, X, y):
        self.fits.append(len(y))
        return super().fit(X, y)


def test_first_stage_fits_are_shared_only_for_the_same_recordings():
    audio, video = (FirstStage.per_modality(CountedRidge(), [m]) for m in MODALITIES)
    cross_predict(DecisionFusion(audio, Ridge()), CORPUS)
    cross_predict(OAFusion(audio + video, Ridge(), 0.5), CORPUS)
    cross_predict(OARegression(video + audio, Ridge(), 0.5), CORPUS)
    alone = cross_predict(audio["audio"], CORPUS)
    assert len(CountedRidge.fits) == 4
    np.testing.assert_allclose(
        flat(alone), flat(cross_predict(FeatureFusion(Ridge(), "audio"), CORPUS))
    )
    cross_predict(DecisionFusion(audio, Ridge()), planted_corpus(seed=1))
    assert len(CountedRidge.fits) == 6


def test_a_frozen_system_is_not_fitted_again():
    fitted = FeatureFusion(Ridge(), "audio").fit(CORPUS.partition("test"))
    system = DecisionFusion(FirstStage({"frozen": FrozenEstimator(fitted)}), Ridge()).fit(TRAIN)
    seen = np.asarray(system.designs(DEV)["arousal"])[:, 0]
    np.testing.assert_array_equal(seen, flat(fitted.predict(DEV)))


def test_stacking_folds_must_cover_the_training_recordings():
    first = FirstStage.per_modality(Ridge(), ["audio"])
    fusion = DecisionFusion(first, Ridge(), stacking_cv=GroupShuffleSplit(1, random_state=0))
    with pytest.raises(ValueError, match="every training recording"):
        cross_predict(fusion, planted_corpus())
