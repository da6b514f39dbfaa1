import numpy as np
import pytest

from affectlib.datasets import gold_standard, load_corpus
from affectlib.errors import DataError, MissingInputError
from tests.datasets.handwritten import RATERS, TIMES, arff, put, raters_csv, recola


@pytest.mark.parametrize(("release", "valence_level"), [("2015", 1), ("2016", 2)])
def test_challenge_releases(tmp_path, release, valence_level):
    recola(tmp_path / "unpacked", release)
    put(tmp_path / "unpacked/features_audio/arousal/gs_train_1.arff", "left by the baseline")
    put(tmp_path / "unpacked/features_audio/._train_1.arff", "left by macOS")
    corpus = load_corpus(tmp_path)
    assert (corpus.source.kind, corpus.source.release) == ("licensed", release)
    assert (corpus.rate, corpus.modalities) == (25, ("audio", "eda"))
    dev = corpus["dev_1"]
    np.testing.assert_allclose(dev.ratings["valence"], -np.sin(TIMES), atol=1e-6)
    np.testing.assert_array_equal(dev.raters["arousal"], RATERS)
    assert dev.features_for("audio", "arousal")[50].tolist() == [2, 1]
    assert dev.features_for("audio", "valence")[50].tolist() == [2, valence_level]
    assert (corpus["test_7"].n_frames, corpus["test_7"].ratings) == (101, {})
    assert "train_3" in corpus.source.excluded
    with pytest.raises(MissingInputError, match="eda features"):
        corpus["test_7"].features_for("eda", "arousal")


def test_nested_folders_and_an_unknown_time_attribute(tmp_path):
    recola(tmp_path, "2016", ids=["train_1"])
    arff(tmp_path / "Features/ECG/Arousal/Train_1.ARFF", ["t", "beat"], TIMES, TIMES + 60)
    assert load_corpus(tmp_path)[0].features_for("ecg", "arousal")[25].tolist() == [61]


def test_plain_download_is_joined_by_time_and_partitioned(tmp_path):
    for id in ("P16", "P19", "P17"):
        for dimension in ("arousal", "valence"):
            raters_csv(tmp_path / f"RECOLA-Annotation/emotional_behaviour/{dimension}/{id}.csv")
        put(tmp_path / f"RECOLA-Audio_timings/{id}.csv", "start;stop\n1;2\n")
        path, inner = tmp_path / f"RECOLA-Audio-features/{id}.arff", TIMES[1:-1]
        arff(path, ["'time in seconds'", "loudness"], inner, inner)
    arff(tmp_path / "RECOLA-Biosignals-features/EDA/P16.arff", ["time", "x"], TIMES, TIMES)
    corpus = load_corpus(tmp_path)
    assert {r.id: r.partition for r in corpus} == {"P16": "train", "P19": "dev", "P17": "test"}
    assert (corpus.source.release, corpus.modalities) == ("plain", ("audio", "eda"))
    assert "computed" in corpus.source.labels
    np.testing.assert_allclose(corpus[0].features["audio"][:, 0], TIMES.clip(0.04, 3.96))
    np.testing.assert_allclose(corpus[0].ratings["arousal"], gold_standard(RATERS))


def test_genders(tmp_path):
    root, genders = recola(tmp_path / "copy", "2015"), tmp_path / "genders.csv"
    put(genders, "Speakers\nid;gender\n Train_1 ;F\ndev_1;Male\ntrain_2;\ndev_11;f\n")
    corpus = load_corpus(root, genders)
    assert [r.gender for r in corpus][:3] == ["female", None, "male"]
    assert "dev_11" in " ".join(corpus.source.notes)
    for text, cause in [("train_1,0", "numbers"), ("P16,f", "none of"), ("a,f\nA,m", "repeated")]:
        put(genders, f"id,gender\n{text}\n")
        with pytest.raises(DataError, match=cause):
            load_corpus(root, genders)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("features/audio/eGeMAPSfunct/dev_2_4.0_0.4.arff", "AVEC 2018"),
        ("ratings_gold_standard/arousal/dev_1.arff", "no features"),
        ("300_P.zip", "--depression-corpus"),
        ("AVEC2016.zip", "Unpack AVEC2016.zip"),
    ],
)
def test_other_folders_are_refused_by_name(tmp_path, name, cause):
    put(tmp_path / name, "")
    with pytest.raises(DataError, match=cause):
        load_corpus(tmp_path)


@pytest.mark.parametrize(("other", "cause"), [("2015", "two releases"), ("2016", "same thing")])
def test_two_copies_in_one_folder_are_not_mixed(tmp_path, other, cause):
    recola(tmp_path / "a", "2016")
    recola(tmp_path / "b", other)
    with pytest.raises(DataError, match=cause):
        load_corpus(tmp_path)


def test_one_long_file_does_not_set_an_unrated_recordings_clock(tmp_path):
    longer = np.arange(200) * 0.04
    for dimension in ("arousal", "valence"):
        path = recola(tmp_path, "2016") / f"features_ECG/{dimension}/test_1.arff"
        arff(path, ["frameTime", "beat"], longer, longer)
    assert load_corpus(tmp_path)["test_1"].n_frames == len(TIMES)
