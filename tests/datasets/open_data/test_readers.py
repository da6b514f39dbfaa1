from collections import Counter
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

from affectlib import datasets


@pytest.mark.parametrize(("task", "lag"), [("A", 15), ("B", 4)])
def test_green_raters_lag_behind_the_truth(open_data, task, lag):
    recording = datasets.load_green()[task][0]
    truth, mean = recording.features["truth"][:, 0], recording.ratings["intensity"]
    assert recording.raters["intensity"].shape == (len(truth), 10)
    fits = [np.corrcoef(truth[: len(truth) - k], mean[k:])[0, 1] for k in range(61)]
    assert np.argmax(fits) == lag


def test_forrest_segments_abut_and_hold_the_windowed_descriptors(open_data):
    corpus = datasets.load_forrest()
    assert (len(corpus), sum(r.n_frames for r in corpus)) == (8, 7085)
    assert all(a.times[-1] + 1 == b.start for a, b in pairwise(corpus))
    for modality, names in datasets.FORREST_COLUMNS.items():
        assert all(np.isfinite(r.features[modality]).all() for r in corpus)
        assert corpus[0].features[modality].shape[1] == len(names)
    raw = pd.read_csv(datasets.fetch("forrest")["forrest"] / "fg_av_ger_seg2_rms.tsv", sep="\t")
    window = raw["rms"][(raw["onset"] + 1752.08).between(1859.5, 1861.5)]
    np.testing.assert_allclose(
        corpus[2].features["audio"][100, :2], [window.mean(), window.std(ddof=0)]
    )


def test_emodb_labels_audio_and_syllables(open_data):
    utterances = datasets.load_emodb()
    counts = Counter(utterance.emotion for utterance in utterances)
    assert counts == {"anger": 127, "happiness": 71, "neutral": 79, "sadness": 62}
    assert len({u.speaker for u in utterances if u.gender == "female"}) == 5
    assert [u.id for u in utterances if not u.syllables] == ["13a01Wb"]
    signal, rate = utterances[0].audio()
    assert (rate, utterances[0].syllables[0][0]) == (16_000, "der")
    assert utterances[0].syllables[-1][2] < len(signal) / rate
