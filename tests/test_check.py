import re
import shutil

import numpy as np
import pytest
import soundfile

from affectlib import ccc, load_corpus
from affectlib.check import check
from tests.datasets.daic.copies import write_copy
from tests.datasets.handwritten import folder, put, recola


def test_a_partial_copy_is_usable_and_its_gaps_are_named(tmp_path):
    (recola(tmp_path, "2016") / "features_EDA/valence/dev_1.arff").unlink()
    report = check(tmp_path)
    assert report.usable
    for expected in (
        "RECOLA, 2016 release",
        "no files for train_3",
        "no valence eda features for dev_1\n",
        "audio has 2 columns; the release has 88",
        "not the release's 7501 frames",
        "2016, Table 10: rows need video_appearance features",
        "correlation, train: -1.000 (published 0.421)",
        "arousal B/C/A shares: 0.99/99.01/0.00% train",
    ):
        assert expected in str(report)


def test_genders_are_asked_for_until_they_are_given(tmp_path):
    root = recola(tmp_path / "copy", "2015")
    assert "no gender for train_1" in str(check(root))
    put(tmp_path / "g.csv", "id,gender\n" + "".join(f"{r.id},female\n" for r in load_corpus(root)))
    assert "--genders" not in str(check(root, tmp_path / "g.csv"))


def test_every_damaged_file_is_listed(tmp_path):
    recola(tmp_path, "2015")
    cut, empty = tmp_path / "features_audio/dev_1.arff", tmp_path / "features_EDA/train_2.arff"
    put(cut, "\n".join(cut.read_text().splitlines()[:40]))
    put(empty, "")
    report = check(tmp_path)
    assert not report.usable
    assert str(cut) in str(report)
    assert str(empty) in str(report)


def lines(report):
    return [" ".join(line.split()) for line in str(report).splitlines()]


def test_what_was_understood_is_shown_on_one_screen(tmp_path):
    rated = folder(tmp_path) / "ratings/joy/a.csv"
    gappy = tmp_path / "features/gaze/a.csv"
    put(gappy, re.sub(r"\n5(\.0*)?,[^,]*", "\n5,", gappy.read_text()))
    report = check(tmp_path)
    times = np.arange(101) / 10
    assert report.usable and len(lines(report)) <= 24
    assert {
        "train 2 2 0.3 2 0 2",
        f"joy 3 2 0 to 11 {ccc(times, times + 1):.2f}",
        f"gaze 3 2 4 {1 / 41 / 3:.1%} slope, constant",
    } <= set(lines(report))
    assert {tmp_path / "recordings.csv", rated, gappy} < set(report.files)


def add_audio(path, seconds, level=0.1):
    path.parent.mkdir(exist_ok=True)
    soundfile.write(path, np.random.default_rng(0).uniform(-level, level, 16000 * seconds), 16000)


@pytest.mark.parametrize(("seconds", "usable"), [(4, True), (2, False)])
def test_recolas_audio_must_last_as_long_as_the_ratings(tmp_path, seconds, usable):
    add_audio(recola(tmp_path, "2015") / "recordings_audio/dev_1.wav", seconds)
    assert check(tmp_path).usable == usable


@pytest.mark.parametrize("silent", ["", "a", "abc"])
@pytest.mark.parametrize("has_features", [False, True])
def test_silent_audio_costs_its_recording_only_where_it_gives_the_features(
    tmp_path, silent, has_features
):
    folder(tmp_path)
    for id in "abc":
        add_audio(tmp_path / f"audio/{id}.wav", 10, 0 if id in silent else 0.1)
    if not has_features:
        shutil.rmtree(tmp_path / "features")
    report = check(tmp_path)
    assert report.usable == (has_features or not silent)
    assert str(report).count("silent") == bool(silent)


@pytest.mark.parametrize(
    ("absent", "cause"),
    [("a", "two rated speakers or more in train, and has 1"), ("c", "a third rated speaker")],
)
def test_too_few_rated_speakers_are_not_usable(tmp_path, absent, cause):
    (folder(tmp_path) / f"ratings/joy/{absent}.csv").unlink()
    report = check(tmp_path)
    assert not report.usable and cause in str(report)
    assert f"no joy ratings for {absent}" in report.problems


def test_a_dimension_that_some_recordings_lack_does_not_stop_the_others(tmp_path):
    shutil.copytree(folder(tmp_path) / "ratings/joy", tmp_path / "ratings/calm")
    (tmp_path / "ratings/calm/a.csv").unlink()
    assert check(tmp_path).usable
    (tmp_path / "ratings/joy/b.csv").unlink()
    assert "a dimension that varies, and that every rated recording has" in str(check(tmp_path))


@pytest.mark.parametrize(("name", "cause"), [("600_P.tar.gz", "E-DAIC"), ("a.txt", "not a corpus")])
def test_other_folders_are_reported_not_raised(tmp_path, name, cause):
    put(tmp_path / name, "")
    report = check(tmp_path)
    assert not report.usable
    assert cause in str(report)


def test_a_folder_that_cannot_be_listed_is_reported_not_raised(tmp_path, monkeypatch):
    monkeypatch.setattr("affectlib.datasets.inventory.MAX_ENTRIES", 3)
    assert "over 3 files" in str(check(folder(tmp_path)))


def test_daic_woz_is_recognised_below_the_home_folder(tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(write_copy(tmp_path)))
    assert check("~").source.name == "DAIC-WOZ"
