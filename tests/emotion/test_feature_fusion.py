from dataclasses import replace

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.linear_model import Ridge

from affectlib import RVMRegressor, cross_predict
from affectlib.emotion import FeatureFusion, realign
from affectlib.errors import DataError, MissingInputError
from tests.corpora import flat, planted_corpus

CORPUS = planted_corpus((5, 2))
TRAIN, DEV = CORPUS.partition("train"), CORPUS.partition("dev")


@pytest.mark.parametrize("regressor", [Ridge(), RVMRegressor(max_iter=8)])
def test_it_equals_dropping_frames_scaling_and_filtering_by_hand(regressor):
    def joined(r):
        return np.hstack([r.features["audio"], r.features["video"]])

    X = np.vstack([joined(r)[:-5:3] for r in TRAIN])
    y = np.hstack([r.rating("arousal")[5::3] for r in TRAIN])
    low, span = X.min(axis=0), np.ptp(X, axis=0)
    model = clone(regressor).fit((X - low) / span, y)
    expected = np.hstack([realign(model.predict((joined(r) - low) / span), 5) for r in DEV])
    system = FeatureFusion(regressor, delay={"arousal": 0.5, "valence": 0.2}, stride=0.3)
    np.testing.assert_allclose(flat(cross_predict(system, CORPUS)), expected, atol=1e-9)


def test_each_modality_is_delayed_by_its_own_amount():
    delays = {"arousal": {"audio": 0.3, "video": 0.0}, "valence": 0.1}
    designs = FeatureFusion(Ridge(), feature_delays=delays).fit(TRAIN).designs(DEV)
    audio = np.vstack([r.features["audio"][np.r_[0, 0, 0, : r.n_frames - 3]] for r in DEV])
    video = np.vstack([r.features["video"] for r in DEV])
    np.testing.assert_array_equal(np.asarray(designs["arousal"]), np.hstack([audio, video]))


def test_selection_trains_only_on_the_chosen_ratings():
    system = FeatureFusion(Ridge(1e12), delay=0.5, select=lambda trace, rate: trace > 0.5)
    chosen = np.hstack([r.rating("arousal")[5:] for r in TRAIN])
    np.testing.assert_allclose(flat(cross_predict(system, CORPUS)), chosen[chosen > 0.5].mean())


def test_unusable_settings_and_corpora_name_their_cause():
    with pytest.raises(ValueError, match="not for 'valence'"):
        FeatureFusion(Ridge(), delay={"arousal": 1}).fit(TRAIN)
    with pytest.raises(ValueError, match="zero or more seconds"):
        FeatureFusion(Ridge(), delay=-1).fit(TRAIN)
    with pytest.raises(MissingInputError, match="leave none"):
        FeatureFusion(Ridge(), delay=999).fit(TRAIN)
    fitted = FeatureFusion(Ridge(), "audio").fit(TRAIN)
    with pytest.raises(DataError, match="frames a second"):
        fitted.predict(DEV.map(lambda r: replace(r, rate=25)))
    with pytest.raises(DataError, match="r5: audio has 2 columns"):
        fitted.predict(
            DEV.map(lambda r: replace(r, features={"audio": r.features["audio"][:, :2]}))
        )
