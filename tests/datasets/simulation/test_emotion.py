import pickle

import numpy as np
import pytest

from affectlib.datasets import EmotionEffects, simulate_folder, simulate_recola
from affectlib.datasets.simulation.designs import recola_design
from affectlib.datasets.simulation.emotion import Simulator
from affectlib.datasets.simulation.signals import slow_noise

PERFECT_RATERS = {"lag_spread": 0, "rater_bias": 0, "rater_noise": 0, "rater_step": 0}


def explained(corpus, modality, dimension, lag=0.0):
    """Share of the ratings' variance that least squares explains, ``lag`` seconds earlier."""
    shift = round(lag * corpus.rate)
    X = np.vstack([r.features_for(modality, dimension)[: r.n_frames - shift] for r in corpus])
    y = np.concatenate([r.ratings[dimension][shift:] for r in corpus])
    X, y = X - X.mean(axis=0), y - y.mean()
    return (X @ np.linalg.lstsq(X.T @ X, X.T @ y)[0]).var() / y.var()


@pytest.mark.parametrize(
    ("effects", "expected"),
    [({}, 2.4), ({"arousal_lag": 0}, 0), ({"leads": {"audio": 1.2}}, 3.6)],
)
def test_the_planted_lag_is_the_best_one(effects, expected):
    corpus, lags = simulate_recola(**effects), np.arange(12) * 0.4
    fits = [explained(corpus, "audio", "arousal", lag) for lag in lags]
    assert lags[np.argmax(fits)] == pytest.approx(expected)


def test_without_disturbances_features_are_collinear_and_give_the_ratings():
    quiet = dict.fromkeys(["arousal_lag", "saturation", "noise", "speaker", "gender"], 0)
    corpus = simulate_folder(**PERFECT_RATERS, **quiet)
    assert explained(corpus, "speech", "energy") > 0.99
    assert np.linalg.matrix_rank(corpus[0].features["speech"], tol=1e-8) == 3


def test_without_signal_features_do_not_depend_on_the_emotion():
    a, b = (simulate_folder(signal=0, correlation=r)[0] for r in (0, 0.9))
    np.testing.assert_array_equal(a.features["face"], b.features["face"])
    assert not np.allclose(a.ratings["mood"], b.ratings["mood"])


@pytest.mark.parametrize("planted", [0, 0.7])
def test_correlation_between_dimensions(planted):
    corpus = simulate_folder(**PERFECT_RATERS, correlation=planted, valence_lag=2.4)
    traces = [np.concatenate([r.ratings[d] for r in corpus]) for d in corpus.dimensions]
    assert np.corrcoef(traces)[0, 1] == pytest.approx(planted, abs=0.15)


def test_held_values_lost_faces_and_gender_switch_off():
    def measures(corpus):
        held = np.mean(np.diff(corpus[0].raters["mood"], axis=0) == 0)
        lost = np.mean([np.abs(r.features["face"]).max(axis=1) < 1e-9 for r in corpus])
        return held, lost, np.abs(corpus[0].features["pulse"] - corpus[1].features["pulse"]).max()

    bare = {"signal": 0, "noise": 0, "speaker": 0}
    assert min(measures(simulate_folder(**bare, lost_faces=0.2))) > 0.05
    assert measures(simulate_folder(**bare, lost_faces=0, gender=0, rater_step=0)) == (0, 0, 0)


def test_releases_share_ratings_and_seeds_differ():
    old, new, other = (
        simulate_recola("2015")[0],
        simulate_recola("2016")[0],
        simulate_recola(seed=1)[0],
    )
    np.testing.assert_array_equal(old.ratings["arousal"], new.ratings["arousal"])
    assert not np.allclose(old.ratings["arousal"], other.ratings["arousal"])
    assert not np.allclose(*(new.features_for("audio", d) for d in ("arousal", "valence")))


def test_full_size_has_the_real_shape():
    recording = Simulator(recola_design("2015", "full"), EmotionEffects(), 0).recording(0)
    assert [v.shape for v in recording.features.values()] == [
        (7501, n) for n in (102, 84, 316, 54, 60)
    ]


def test_audio_is_picklable_repeatable_and_louder_when_aroused():
    recording = simulate_recola(**PERFECT_RATERS, arousal_lag=0)[0]
    signal, rate = pickle.loads(pickle.dumps(recording.audio))()
    np.testing.assert_array_equal(signal, recording.audio()[0])
    assert (rate, len(signal)) == (16_000, 60 * 16_000)
    arousal = recording.ratings["arousal"][:-1].reshape(30, -1).mean(axis=1)
    assert np.corrcoef(signal.reshape(30, -1).std(axis=1), arousal)[0, 1] > 0.4


def test_slow_noise_has_the_stated_variance_and_width():
    noise = slow_noise(np.random.default_rng(0), 2000, 200, width=10)
    assert noise.var() == pytest.approx(1, abs=0.05)
    assert np.mean(noise[20:] * noise[:-20]) == pytest.approx(np.exp(-1), abs=0.04)


@pytest.mark.parametrize(
    "options", [{"release": "2018"}, {"size": "big"}, {"arousal_lag": -1}, {"leads": {"smell": 1}}]
)
def test_bad_options_are_refused(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        simulate_recola(**options)
