import numpy as np
import pytest
import soundfile

from affectlib import load_corpus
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


@pytest.mark.parametrize(("seconds", "usable"), [(10, True), (5, False)])
def test_audio_must_last_as_long_as_the_ratings(tmp_path, seconds, usable):
    (folder(tmp_path) / "audio").mkdir()
    soundfile.write(tmp_path / "audio/a.wav", np.zeros(8000 * seconds), 8000)
    assert check(tmp_path).usable == usable


def test_a_corpus_needs_rated_dev_recordings(tmp_path):
    (folder(tmp_path) / "ratings/joy/c.csv").unlink()
    report = check(tmp_path)
    assert not report.usable
    assert "no joy ratings for c" in report.problems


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
