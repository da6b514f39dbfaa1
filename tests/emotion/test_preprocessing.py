from dataclasses import replace

import numpy as np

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


def test_smoothing_has_the_stated_width_in_seconds():
    pulse = Recording("a", "train", 10, {"audio": np.eye(401)[:, [200]]})
    smoothed = add_smoothed(Corpus([pulse]), [2])[0].features["audio~2"][:, 0]
    np.testing.assert_allclose(np.sqrt(smoothed @ (pulse.times - 20) ** 2), 2, rtol=1e-2)
