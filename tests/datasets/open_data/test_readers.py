import json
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


def test_vgmidi_keeps_the_pieces_whose_lengths_agree(open_data):
    corpus = datasets.load_vgmidi()
    assert (len(corpus), len({r.speaker for r in corpus})) == (192, 30)
    assert all(np.isfinite(values).all() for r in corpus for values in r.features.values())
    assert sum(map(len, corpus[0].columns.values())) == 20
    raw = json.loads((datasets.fetch("vgmidi")["vgmidi"] / "vgmidi_raw_1.json").read_bytes())
    assert (raw["pieces"]["piece1"]["duration"], raw["pieces"]["piece1"]["measures"]) == (80, 40)
    bars = [a["valence"] for key, a in raw["annotations"].items() if key.startswith("piece1_")]
    piece = corpus[raw["pieces"]["piece1"]["midi"].removesuffix(".mid")]
    np.testing.assert_allclose(piece.rating("valence")[1::2], np.mean(bars, axis=0), atol=1e-12)


def test_tension_is_the_mean_slider_around_each_frame(open_data):
    corpus = datasets.load_tension()
    assert (len(corpus), round(sum(r.n_frames for r in corpus) / corpus.rate / 60)) == (37, 44)
    assert all(np.isfinite(values).all() for r in corpus for values in r.features.values())
    raw = pd.read_csv(datasets.fetch("tension")["tension"] / "Bach.csv")
    around = raw[raw["time"].between(19.75, 20.25)].filter(like="rating")
    assert corpus["Bach"].rating("tension")[40] == pytest.approx(around.mean().mean())


def test_ceap_crosses_people_with_videos(open_data):
    corpus = datasets.load_ceap()
    assert Counter(r.gender for r in corpus) == {"female": 16 * 8, "male": 16 * 8}
    assert Counter(r.stimulus for r in corpus) == {f"V{n}": 32 for n in range(1, 9)}
    assert all(np.isfinite(values).all() for r in corpus for values in r.features.values())
    assert all(1 <= y.min() <= y.max() <= 9 for r in corpus for y in r.ratings.values())
    light = pd.read_csv(datasets.fetch("ceap")["ceap"] / "VideoLuminance.csv")
    for video, rate in [("V1", 25), ("V3", 30)]:
        level = corpus[f"P7_{video}"].features["luminance"][20, 0]
        assert level == pytest.approx(light[video][20 * rate : 21 * rate].mean())
