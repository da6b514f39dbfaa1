from dataclasses import replace

import numpy as np
import pytest

from affectlib import Corpus, Recording
from affectlib.emotion import add_smoothed, scale_by_speaker
from tests.corpora import planted_corpus


def test_scaling_spans_a_speakers_recordings_and_only_the_named_sets():
    corpus = planted_corpus().map(lambda r: replace(r, speaker="r0") if r.id == "r1" else r)
    scaled = scale_by_speaker(corpus, {"arousal": ["video"], "valence": []})
    both = np.vstack([corpus[id].features["video"] for id in ("r0", "r1")])
    expected = (corpus["r1"].features["video"] - both.min(axis=0)) / np.ptp(both, axis=0)
    np.testing.assert_allclose(scaled["r1"].features_for("video", "arousal"), expected, atol=1e-12)
    assert scaled["r1"].features_for("video", "valence") is corpus["r1"].features["video"]
    assert scaled["r1"].features_for("audio", "arousal") is corpus["r1"].features["audio"]


@pytest.mark.parametrize("modalities", ["video", ["video"], {"arousal": ["video"], "valence": []}])
@pytest.mark.parametrize("by_dimension", [False, True])
def test_unrated_recordings_are_scaled_like_rated_ones(modalities, by_dimension):
    rated = planted_corpus()
    if by_dimension:
        rated = rated.map(
            lambda r: replace(
                r, features={}, dimension_features=dict.fromkeys(r.ratings, r.features)
            )
        )
    for corpus in (rated, rated.map(lambda r: replace(r, ratings={}))):
        recording = scale_by_speaker(corpus, modalities)[0]
        np.testing.assert_allclose(np.ptp(recording.features_for("video", "arousal"), axis=0), 1)
        assert recording.features_for("audio", "valence").min() > 1


def test_smoothing_has_the_stated_width_in_seconds():
    pulse = Recording("a", "train", 10, {"audio": np.eye(401)[:, [200]]})
    smoothed = add_smoothed(Corpus([pulse]), [2])[0].features["audio~2"][:, 0]
    np.testing.assert_allclose(np.sqrt(smoothed @ (pulse.times - 20) ** 2), 2, rtol=1e-2)
