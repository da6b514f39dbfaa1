import sys
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from joblib import parallel_config

from affectlib import Corpus, Recording, features
from affectlib.errors import DataError, MissingInputError
from affectlib.features import add_audio_features, smile
from tests.features import literal

SIGNAL = literal.vowel(2, f0=np.linspace(100, 250, 200))


@pytest.fixture(autouse=True)
def empty_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("AFFECTLIB_CACHE", str(tmp_path))


def recording(id="a", partition="train", signal=SIGNAL, rate=25, n_frames=51, start=0.0):
    audio = None if signal is None else partial(tuple, [signal, 16000])
    ratings = {"arousal": np.zeros(n_frames)}
    return Recording(id, partition, rate, {}, ratings, audio=audio, start=start)


@pytest.mark.parametrize(("rate", "start"), [(25, 0), (30, 0.5), (1, 1)])
def test_features_join_the_ratings_by_time(rate, start):
    given = recording(rate=rate, n_frames=rate + 1, start=start)
    found = add_audio_features(Corpus([given]), "sdc")[0].features["sdc"]
    nearest = [round(100 * time) for time in given.times]
    np.testing.assert_array_equal(found, features.shifted_delta_cepstra(SIGNAL, 16000)[nearest])


def test_windows_share_one_extraction_until_the_audio_changes(monkeypatch):
    pytest.importorskip("opensmile")
    descriptors = features.compare_descriptors(SIGNAL, 16000)
    calls, extract = [], smile._extract
    monkeypatch.setattr(smile, "_extract", lambda *args: calls.append(1) or extract(*args))
    for window in (0.5, 1):
        found = add_audio_features(Corpus([recording()]), ["compare"], window)[0].features
        expected = literal.functionals(descriptors, round(100 * window), range(0, 201, 4))
        assert expected.shape == (51, 650)
        np.testing.assert_allclose(found["compare"], expected, rtol=1e-6, atol=1e-9)
    assert len(calls) == 1
    add_audio_features(Corpus([recording(signal=SIGNAL / 2)]), ["compare"])
    assert len(calls) == 2


def test_large_functionals_come_back_memory_mapped():
    pytest.importorskip("opensmile")
    corpus = Corpus([recording(rate=500, n_frames=1000)])
    assert isinstance(add_audio_features(corpus, "compare")[0].features["compare"], np.memmap)


def test_worker_processes_give_identical_results():
    corpus = Corpus([recording("a"), recording("b", signal=SIGNAL[::-1])])
    with parallel_config("loky", n_jobs=2):
        parallel = add_audio_features(corpus, "sdc")
    for found, given in zip(parallel, corpus, strict=True):
        expected = features.shifted_delta_cepstra(*given.audio())[::4]
        np.testing.assert_array_equal(found.features["sdc"], expected)


def test_a_modality_of_the_same_name_is_replaced_for_every_dimension():
    given = replace(recording(), dimension_features={"arousal": {"sdc": np.zeros((51, 1))}})
    added = add_audio_features(Corpus([given]), "sdc")[0]
    assert added.features_for("sdc", "arousal").shape == (51, 96)


@pytest.mark.parametrize(
    ("signal", "cause"), [(SIGNAL[:16000], "lasts 1 s"), ([], "empty"), (0 * SIGNAL, "silent")]
)
def test_audio_that_ends_early_or_is_silent_is_refused(signal, cause):
    with pytest.raises(DataError, match=f"recording a: .*{cause}"):
        add_audio_features(Corpus([recording(signal=signal)]), "sdc")


def test_only_test_recordings_may_lack_audio():
    with pytest.raises(MissingInputError, match=r"needs audio$"):
        add_audio_features(Corpus([recording(signal=None)]), "sdc")
    with pytest.raises(MissingInputError, match="audio for b"):
        add_audio_features(Corpus([recording(), recording("b", "dev", None)]), "sdc")
    added = add_audio_features(Corpus([recording(), recording("b", "test", None)]), "sdc")
    assert [r.modalities for r in added] == [("sdc",), ()]


def test_missing_extras_and_bad_settings_are_named(monkeypatch):
    corpus = Corpus([recording()])
    monkeypatch.setitem(sys.modules, "opensmile", None)
    with pytest.raises(MissingInputError, match="opensmile"):
        add_audio_features(corpus, "egemaps")
    with pytest.raises(ValueError, match="choose from"):
        add_audio_features(corpus, "ComParE")
    with pytest.raises(ValueError, match="window"):
        add_audio_features(corpus, "sdc", window=0)
