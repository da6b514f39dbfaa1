from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from joblib import parallel_config

from affectlib.datasets.daic import load_interviews, simulate_interviews
from affectlib.depression import Egemaps, Face, Features, Joined, Speech, Vtc, extract
from affectlib.errors import DataError
from affectlib.features import egemaps_functionals, resample, spectral_features
from affectlib.interview import Interview, Interviews, Turn
from tests.datasets.daic import copies

RATE = 16000
NOISE = np.random.default_rng(0).uniform(-0.1, 0.1, 5 * RATE)


@dataclass(frozen=True)
class Phrases:
    def turns(self):
        return [Turn(0.5, 1, "uh"), Turn(2, 4), Turn(4.75, 5.02, "no"), Turn(5.1, 5.2, "uh")]

    def audio(self):
        return NOISE, RATE


SPOKEN = [NOISE[8000:16000], NOISE[32000:64000], NOISE[76000:]]


def test_only_the_participants_phrases_are_analysed_up_to_the_end_of_the_audio():
    scf = [spectral_features(phrase, RATE).scf for phrase in SPOKEN]
    np.testing.assert_array_equal(Speech("scf").rows(Phrases()), np.vstack(scf))
    np.testing.assert_array_equal(Speech("scf", ["UH", "no"]).rows(Phrases()), np.vstack(scf[::2]))
    np.testing.assert_array_equal(Speech("scf", "uh", stride=0.1).rows(Phrases()), scf[0][::10])
    assert Joined([Speech("scm", ["so"]), Speech("mfcc", ["so"])]).rows(Phrases()).shape == (0, 29)


def test_egemaps_at_each_time_scale():
    pytest.importorskip("opensmile")
    speech = np.concatenate(SPOKEN)
    for features, segments in [
        (Egemaps(), [speech]),
        (Egemaps(2, 0.5), [speech[:32000], speech[8000:40000]]),
        (Egemaps(words=["uh", "so"]), SPOKEN[:1]),
        (Egemaps(words=["so"]), []),
    ]:
        expected = np.reshape([egemaps_functionals(part, RATE) for part in segments], (-1, 88))
        np.testing.assert_array_equal(features.rows(Phrases()), expected)


def test_an_edited_file_is_never_served_from_the_cache(tmp_path):
    copies.write_copy(tmp_path)
    before = extract(Face("pose"), load_interviews(tmp_path))[0]
    (tmp_path / "300_CLNF_pose.txt").write_text(copies.pose().replace(", 6\n", ", 7\n"))
    after = extract(Face("pose"), load_interviews(tmp_path))[0]
    assert (before[0, 2], after[0, 2]) == (6, 7)


@pytest.mark.parametrize("layout", ["flat", "zip"])
def test_a_moved_copy_keeps_its_cached_features(tmp_path, monkeypatch, layout):
    (tmp_path / "old").mkdir()
    before = extract(Face("pose"), load_interviews(copies.write_copy(tmp_path / "old", layout)))
    moved = load_interviews((tmp_path / "old").rename(tmp_path / "new"))
    monkeypatch.delattr(type(moved["300"].media), "face")
    np.testing.assert_array_equal(extract(Face("pose"), moved), before)


@pytest.mark.parametrize("layout", ["flat", "zip"])
def test_a_file_edited_after_loading_is_refused(tmp_path, monkeypatch, layout):
    media = load_interviews(copies.write_copy(tmp_path, layout))["300"].media
    edited = copies.pose().replace(", 6\n", ", 7\n")
    monkeypatch.setattr(copies, "pose", lambda: edited)
    copies.write_copy(tmp_path, layout)
    with pytest.raises(DataError, match=r"300_CLNF_pose\.txt: it has changed"):
        media.face("pose")


class Wave(Face):
    def frames(self, media):
        return np.cos(self.pace * np.arange(60.0))[:, None], 30


@pytest.mark.parametrize("features", [Wave("pose"), Vtc(Wave("pose"), spacings=[1], n_delays=2)])
def test_a_users_own_channels_are_never_cached(features, monkeypatch):
    corpus, found = simulate_interviews().partition("test"), []
    for pace in (0.1, 1):
        monkeypatch.setattr(Wave, "pace", pace, raising=False)  # as if its code were edited
        found.append(extract(features, corpus)[0])
    assert not np.allclose(*found)


def test_a_users_own_features_are_never_served_from_memory():
    class Constant(Features):
        def rows(self, media):
            return np.array([[value]])

    for value in (1, 2):
        assert extract(Joined([Constant()]), simulate_interviews())[0] == value


def test_parallel_extraction_keeps_the_order():
    corpus, features = simulate_interviews().partition("test"), Vtc(Face("pose"), n_delays=2)
    with parallel_config("threading", n_jobs=2):
        together = extract(features, corpus)
    for rows, interview in zip(together, corpus, strict=True):
        np.testing.assert_array_equal(rows, features.rows(interview.media))


@dataclass(frozen=True)
class OnDisk:
    path: object

    def turns(self):
        return [Turn(0, 1)]

    def audio(self):
        return np.load(self.path), RATE

    def face(self, name):
        return np.load(self.path).reshape(-1, 2), 30


class Keyed(OnDisk):
    cache_key = property(lambda self: Path(self.path))


@pytest.mark.parametrize("features", [Speech("scf"), Face("pose"), Vtc(Face("pose"), n_delays=2)])
@pytest.mark.parametrize("media", [OnDisk, Keyed, lambda path: OnDisk(str(path))])
def test_a_users_own_media_follow_their_files(tmp_path, features, media):
    corpus, found = Interviews([Interview("a", "test", media(tmp_path / "a.npy"))]), []
    for content in (NOISE[:RATE], NOISE[-RATE:]):
        np.save(tmp_path / "a.npy", content)
        found += extract(features, corpus)
    assert not np.allclose(*found)


def test_speech_features_do_not_depend_on_the_sample_rate():
    class Faster(Phrases):
        def audio(self):
            return resample(NOISE, RATE, 44100), 44100

    found, expected = (Speech("scf").rows(media)[:, :-1] for media in (Faster(), Phrases()))
    np.testing.assert_allclose(found.mean(axis=0), expected.mean(axis=0), rtol=0.01)


def test_only_landmarks_are_reduced_and_a_system_stored_without_the_choice_stays_exact():
    class Flat:
        def face(self, name):
            return (NOISE[:600].reshape(-1, 2) @ NOISE[-12:].reshape(2, -1) * 1e4).round(1), 30

    stored = Vtc(Face("landmarks_2d"), n_delays=2)
    exact, reduced = Vtc(Face("pose"), n_delays=2).rows(Flat()), stored.rows(Flat())
    assert not np.array_equal(reduced, exact)
    np.testing.assert_allclose(reduced, exact, atol=1e-4)
    del stored.exact
    np.testing.assert_array_equal(stored.rows(Flat()), exact)
