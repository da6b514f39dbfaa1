"""``affectlib predict``, on speech whose arousal is planted and whose valence is noise."""

import io
import pickle
import shutil
import sys
from contextlib import redirect_stderr, redirect_stdout
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import soundfile

from affectlib import ccc, load_corpus
from affectlib.cli import main
from affectlib.emotion import Recommended
from affectlib.prediction import WithBands
from tests.corpora import planted_corpus
from tests.prediction.speakers import speak, write_rated_speech

COLUMNS = [name + end for name in ("arousal", "valence") for end in ("", "_low", "_high")]


def predict(*arguments, out):
    with redirect_stdout(io.StringIO()) as said, redirect_stderr(io.StringIO()) as errors:
        status = main(["predict", *map(str, arguments), "--out", str(out)])
    return SimpleNamespace(status=status, said=said.getvalue(), errors=errors.getvalue(), out=out)


def table(run, id):
    return pd.read_csv(run.out / f"{id}.csv", index_col="time")


def line(run, start):
    (found,) = (text for text in run.said.splitlines() if text.startswith(start))
    return found


def write_features(folder, n_rated=4, dimensions=("arousal",), change=lambda r, name, y: y):
    """Write a folder without audio, whose last recording, ``new``, has no ratings."""
    recordings = list(planted_corpus(lags=(10, 10)))[: n_rated + 1]
    ids = [*(r.id for r in recordings[:-1]), "new"]
    for id, r in zip(ids, recordings, strict=True):
        parts = {f"features/{name}": values for name, values in r.features.items()}
        for name in dimensions if id != "new" else ():
            parts[f"ratings/{name}"] = change(r, name, r.ratings.get(name, r.ratings["arousal"]))
        for place, values in parts.items():
            if values is not None:
                (folder / place).mkdir(parents=True, exist_ok=True)
                written = pd.DataFrame(values, pd.Index(r.times, name="time")).add_prefix("c")
                written.to_csv(folder / place / f"{id}.csv")
    (folder / "recordings.csv").write_text("id,partition\n" + ",train\n".join(ids) + ",test\n")
    return recordings[-1]


@pytest.fixture(scope="module")
def speech(tmp_path_factory):
    return write_rated_speech(tmp_path_factory.mktemp("speech"), n_speakers=6, seconds=30)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    signal = speak(99, 20, 44_100)[0]
    soundfile.write(folder / "plain.wav", speak(99, 20)[0], 16_000)
    soundfile.write(folder / "stereo.flac", np.c_[signal, signal], 44_100)
    soundfile.write(folder / "take 1.$a_$.mp3", signal, 44_100)
    soundfile.write(folder / "telephone.wav", speak(99, 5, 8000)[0], 8000)
    soundfile.write(folder / "click.wav", signal[:300], 44_100)
    soundfile.write(folder / "silent.wav", 0 * signal, 44_100)
    (folder / "damaged.wav").write_text("not sound")
    (folder / "notes.txt").write_text("not meant to be labelled")
    return folder


@pytest.fixture(scope="module")
def run(speech, files, tmp_path_factory):
    return predict(speech, files, speech / "audio/s0.wav", out=tmp_path_factory.mktemp("o") / "new")


@pytest.mark.parametrize("id", ["plain", "stereo", "take 1.$a_$"])
def test_a_new_speaker_gets_the_planted_arousal_on_the_raters_clock(run, id):
    found, truth = table(run, id), speak(99, 20)[1]
    assert list(found) == COLUMNS
    np.testing.assert_allclose(found.index[:201], np.arange(201) / 10)
    assert ccc(truth, found.arousal[:201]) > 0.75
    assert (found.arousal_low < found.arousal).all()
    assert (found.arousal < found.arousal_high).all()
    assert (run.out / f"{id}.png").read_bytes().startswith(b"\x89PNG")


def test_the_scores_come_first_and_noise_is_called_chance(run):
    arousal, valence, data = run.said.splitlines()[:3]
    assert arousal.startswith("arousal: held-out CCC 0.9")
    assert "chance" not in arousal
    assert "no better than chance" in valence
    assert "features" in data


def test_unusable_files_are_named_and_the_rest_are_labelled(run):
    assert run.status == 1
    assert "silent.wav: the audio is silent" in run.errors
    assert "damaged.wav" in run.errors
    labelled = {"plain", "stereo", "take 1.$a_$", "telephone", "click", "s0"}
    assert {path.stem for path in run.out.glob("*.csv")} == labelled
    assert len(table(run, "click")) == 1
    assert (run.out / ".gitignore").read_text() == "*\n"


def test_files_for_which_the_score_does_not_hold_are_named(run):
    assert "click" in line(run, "- Unlike the rated")
    assert "plain" not in line(run, "- Unlike the rated")
    assert ": telephone." in line(run, "- Sampled more slowly")
    assert ": s0." in line(run, "- Among the rated")


def test_python_gives_the_same_predictions_even_after_pickling(run, speech, files):
    system = pickle.loads(pickle.dumps(WithBands(Recommended()).fit(load_corpus(speech))))
    new = system.recipe_.corpus(files / "stereo.flac")
    np.testing.assert_allclose(
        table(run, "stereo"), system.predict_bands(new)["stereo"], rtol=1e-5, atol=1e-9
    )
    alone = Recommended().fit(load_corpus(speech)).predict(new)["arousal"]["stereo"]
    np.testing.assert_allclose(table(run, "stereo").arousal, alone, rtol=1e-5, atol=1e-9)


def test_unrated_audio_is_labelled_without_the_audio_extra(speech, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "opensmile", None)
    folder = shutil.copytree(speech, tmp_path / "corpus")
    shutil.rmtree(folder / "ratings/valence")
    (folder / "ratings/arousal/s5.csv").unlink()
    run = predict(folder, out=tmp_path / "out")
    assert run.status == 0
    assert "affectlib's spectral features" in line(run, "Learned from 5 recordings")
    assert ccc(speak(5, 30)[1], table(run, "s5").arousal[:301]) > 0.8


def test_feature_files_give_way_to_audio_when_files_are_named(run, speech, files, tmp_path):
    folder = shutil.copytree(speech, tmp_path / "corpus")
    shutil.rmtree(folder / "ratings/valence")
    (folder / "features/face").mkdir(parents=True)
    (folder / "corpus.toml").write_text("[features.face]\nrate = 10\n")
    for n in range(6):
        np.save(folder / f"features/face/s{n}.npy", np.random.default_rng(n).random((301, 2)))
    again = predict(folder, files / "plain.wav", out=tmp_path / "out")
    assert "feature files are not used" in again.said
    np.testing.assert_allclose(table(again, "plain").arousal, table(run, "plain").arousal, 1e-5)


def test_features_alone_label_the_unrated_and_a_rerun_loses_nothing(tmp_path):
    new = write_features(corpus := tmp_path / "corpus")
    run = predict(corpus, out=tmp_path / "out")
    assert ccc(new.rating("arousal"), table(run, "new").arousal) > 0.8
    assert "fewer than 5 speakers" in run.said
    first = (path := run.out / "new.csv").read_text()
    assert predict(corpus, out=run.out).status == 0
    assert path.read_text() == first
    path.write_text(first + "my own note\n")
    assert "new.csv is in the way" in predict(corpus, out=run.out).errors
    assert path.read_text().endswith("my own note\n")


def test_each_dimension_learns_from_the_recordings_that_have_it(tmp_path):
    def change(recording, name, ratings):
        lacking = {"valence": ["r0"], "rare": ["r0", "r1"]}.get(name, [])
        return None if recording.id in lacking else ratings * (name != "flat")

    write_features(tmp_path, 4, ["=sum", "valence", "rare", "flat"], change)
    run = predict(tmp_path, out=tmp_path / "out")
    assert list(table(run, "new"))[::3] == ["'=sum", "valence"]
    assert "rare needs 3 rated speakers or more, and has 2" in run.said
    assert "flat has ratings that never change" in run.said


def test_what_cannot_be_done_is_refused_before_anything_is_written(speech, files, tmp_path):
    write_features(two := tmp_path / "two", n_rated=2)
    twin, out = shutil.copy(files / "stereo.flac", tmp_path / "Plain.flac"), tmp_path / "out"
    for arguments, cause in [
        ([two], "needs 3 rated speakers"),
        ([two, files / "plain.wav"], "the rated recordings have no audio"),
        ([speech], "nothing to label"),
        ([speech, files / "plain.wav", twin], "would both give Plain.csv"),
        ([speech, files / "silent.wav"], "silent"),
        ([speech, tmp_path / "absent.wav"], "absent.wav"),
        ([speech, speech], "no audio files directly inside"),
    ]:
        run = predict(*arguments, out=out)
        assert run.status == 1
        assert cause in run.errors
        assert not out.exists()
    assert "read as the corpus's" in predict(two, out=two / "ratings/arousal").errors
