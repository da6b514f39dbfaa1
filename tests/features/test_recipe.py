import pickle
import sys
from functools import partial

import numpy as np
import pytest
import soundfile

from affectlib import Corpus, Recording
from affectlib.errors import DataError
from affectlib.features import (
    AudioFile,
    add_audio_features,
    features_from_audio,
    modalities,
    read_audio,
    resample,
)
from tests.features.literal import vowel

SIGNAL = vowel(2, f0=np.linspace(100, 250, 200))


@pytest.fixture
def rated(tmp_path):
    def rated(id, signal=SIGNAL, rate=16000, n_frames=51):
        soundfile.write(path := tmp_path / f"{id}.wav", signal, rate)
        return Recording(id, "train", 25, {}, {"joy": np.zeros(n_frames)}, audio=AudioFile(path))

    return rated


@pytest.fixture(params=["egemaps", "spectral"])
def name(request, monkeypatch):
    if request.param == "egemaps":
        pytest.importorskip("opensmile")
    else:
        monkeypatch.setitem(sys.modules, "opensmile", None)
    return request.param


def test_a_stored_recipe_gives_a_new_file_the_same_features(rated, name):
    corpus = features_from_audio(Corpus([rated("a")]))
    assert corpus[0].features[name].shape == (51, len(set(corpus[0].columns[name]))) == (51, 125)
    assert str(corpus.source.recipe) in corpus.source.notes[-1]
    recipe = pickle.loads(pickle.dumps(corpus.source.recipe))
    (new,) = recipe.corpus(rated("new").audio.path)
    assert (new.id, new.rate, new.columns) == ("new", 25, corpus[0].columns)
    np.testing.assert_array_equal(new.features[name], corpus[0].features[name])


def test_unusable_audio_is_left_out_and_oddities_are_noted(rated, name):
    opposed = np.outer(resample(SIGNAL, 16000, 44100), [1, -1])
    recordings = [rated("a"), rated("b", opposed, 44100), rated("c", 0 * SIGNAL)]
    recordings += [rated("d", SIGNAL[:8000]), rated("e")]
    recordings[-1].audio.path.write_text("not sound")
    corpus = features_from_audio(Corpus(recordings))
    assert ([r.id for r in corpus], corpus.source.excluded) == (["a", "b"], ("c", "d", "e"))
    notes = " ".join(corpus.source.notes)
    for said in ("b: its channels cancel", "c: left out; the audio is silent", "1 at 44.1 kHz"):
        assert said in notes
    first, second = (r.features[name][:, 0] for r in corpus)
    np.testing.assert_allclose(first, second, rtol=0.05)
    with pytest.raises(DataError, match=r"no recording has usable audio\. c: left out"):
        features_from_audio(Corpus(recordings[2:]))


def test_a_long_file_is_read_in_stretches_with_no_seams(rated, name, monkeypatch):
    speech = np.tile(np.r_[SIGNAL, np.zeros(3200)], 14)
    recording = rated("long", resample(speech, 16000, 22050), 22050, n_frames=770)
    whole = add_audio_features(Corpus([recording]), name)[0].features[name]
    monkeypatch.setattr(modalities, "_STRETCH", 15)
    assert len(modalities._jobs(recording, recording.audio, 300)) == 3
    parts = add_audio_features(Corpus([recording]), name)[0].features[name]
    # openSMILE's jitter and shimmer round their sample positions differently later in a file.
    seamless = [
        n
        for n, column in enumerate(modalities._columns(modalities._FRONT_ENDS[name]))
        if not column.startswith(("jitter", "shimmer"))
    ]
    np.testing.assert_allclose(parts[:, seamless], whole[:, seamless], rtol=1e-5, atol=1e-5)


def test_a_file_is_decoded_only_once(rated, monkeypatch):
    corpus = Corpus([rated("a")])
    first = add_audio_features(corpus, "sdc")[0].features["sdc"]
    monkeypatch.delattr(soundfile.SoundFile, "read")
    np.testing.assert_array_equal(add_audio_features(corpus, "sdc")[0].features["sdc"], first)


@pytest.mark.parametrize("loader", [AudioFile, lambda path: partial(read_audio, str(path))])
def test_an_edited_file_gets_new_features(rated, loader):
    found = []
    for signal in (SIGNAL, SIGNAL / 2):
        audio = loader(rated("a", signal).audio.path)
        corpus = Corpus([Recording("a", "test", 25, {}, {"joy": np.zeros(9)}, audio=audio)])
        found.append(add_audio_features(corpus, "sdc")[0].features["sdc"])
    assert not np.allclose(*found)
