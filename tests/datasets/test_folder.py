import numpy as np
import pytest

from affectlib.datasets import load_corpus
from affectlib.errors import DataError
from tests.datasets.handwritten import folder, gaze, put, rows

TIMES = np.arange(101) / 10


@pytest.fixture
def root(tmp_path):
    return folder(tmp_path)


def rate_joy(root, id, times, *raters):
    names = ",".join(f"r{n}" for n in range(len(raters)))
    put(root / "ratings/joy" / f"{id}.csv", f"Time (s),{names}\n" + rows(times, *raters))


def test_slower_features_are_interpolated_onto_the_ratings(root):
    corpus = load_corpus(root)
    assert (corpus.rate, corpus.source.kind, corpus.source.notes) == (10, "own", ())
    assert [(r.speaker, r.gender) for r in corpus] == [
        ("Ann", "female"),
        ("Bo", "male"),
        ("Cy", None),
    ]
    np.testing.assert_allclose(corpus["a"].features["gaze"][:, 0], 2 * TIMES)
    np.testing.assert_allclose(corpus["a"].ratings["joy"], TIMES + 0.5)


def test_faster_features_are_averaged_without_a_shift(root):
    times = np.arange(1001) / 100
    put(
        root / "features/gaze/a.csv",
        "time,slope,constant\n" + rows(times, times, np.arange(1001) % 2),
    )
    slope, flicker = load_corpus(root)["a"].features["gaze"][1:-1].T
    np.testing.assert_allclose(slope, TIMES[1:-1])
    assert np.abs(flicker - 0.5).max() < 0.25


def test_ratings_that_start_late_take_the_features_of_their_own_time(root):
    rate_joy(root, "a", TIMES[30:], TIMES[30:])
    recording = load_corpus(root)["a"]
    assert recording.start == 3
    np.testing.assert_allclose(recording.features["gaze"][:, 0], 2 * recording.times)


@pytest.mark.parametrize("rate", [30, 29.97, 7.5])
def test_the_rate_survives_rounded_times(root, rate):
    for id, n_frames in zip("abc", (3000, 2500, 2000), strict=True):
        times = np.arange(n_frames) / rate
        rate_joy(root, id, times.round(3), times)
        gaze(root, id, np.arange(0, times[-1], 0.25))
    assert load_corpus(root).rate == rate


def test_gaps_are_interpolated_and_noted(root):
    kept = np.delete(TIMES, [20, 21])
    rate_joy(root, "a", kept, np.where(kept == 5, np.nan, kept), kept * np.nan)
    corpus = load_corpus(root)
    np.testing.assert_allclose(corpus["a"].ratings["joy"], TIMES)
    assert corpus["a"].raters["joy"].shape == (101, 1)
    assert corpus.source.notes == ("gaps in ratings are interpolated in a",)


def test_an_empty_column_takes_the_training_mean(root):
    gaze(root, "c", TIMES, constant=np.nan)
    corpus = load_corpus(root)
    assert set(corpus["c"].features["gaze"][:, 1]) == {1.5}
    assert "training mean" in corpus.source.notes[0]


def test_columns_are_matched_by_name(root):
    put(root / "features/gaze/c.csv", "Constant,time,slope\n" + rows(TIMES * 0, TIMES, 2 * TIMES))
    assert load_corpus(root)["c"].features["gaze"][10].tolist() == [2, 0]


def test_an_edited_file_is_read_again_and_large_ones_are_mapped(root):
    load_corpus(root)
    header = "time," + ",".join(f"x{n}" for n in range(5300)) + "\n"
    for id in "abc":
        put(
            root / f"features/gaze/{id}.csv", header + "".join(f"{t}{',7' * 5300}\n" for t in TIMES)
        )
    features = load_corpus(root)["a"].features["gaze"]
    assert isinstance(features, np.memmap)
    assert (features == 7).all()


@pytest.mark.parametrize(
    ("times", "cause"),
    [
        (TIMES[:70], "cut short"),
        (TIMES + 5, "another clock"),
        (TIMES * 1000, "milliseconds"),
        (TIMES[::-1], "must rise"),
        (np.repeat(TIMES, 2), "must rise"),
    ],
)
def test_features_that_cannot_be_aligned_are_refused(root, times, cause):
    gaze(root, "b", times)
    with pytest.raises(DataError, match=rf"b\.csv.*{cause}"):
        load_corpus(root)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("ratings/joy/b.csv", "time,x\n" + rows(*[np.delete(TIMES, range(9, 40))] * 2), "3.2 s"),
        ("ratings/calm/b.csv", "time,x\n" + rows(TIMES[:50], TIMES[:50]), "0 to 4.9 s"),
        ("features/gaze/b.csv", "time,slope\n" + rows(TIMES, TIMES), "differ in: 'constant'"),
        ("features/gaze/b.csv", "slope,constant\n" + rows(TIMES, TIMES), "called 'time'"),
        ("recordings.csv", "id,partition,speaker\na,train,Ann\nc,dev,ann\n", "both train"),
        ("recordings.csv", "id,partition,speaker\na,train,é B\nc,dev,e\u0301\xa0B\n", "both train"),
        ("recordings.csv", "id,partition,Speaker ID\na,train,1\nc,dev,1\n", "both train"),
        ("recordings.csv", "id,partition,speaker\na,train,Ann\nc,dev,\n", "c has no speaker"),
        ("recordings.csv", "id,partition\na,holdout\n", "'holdout'"),
        ("recordings.csv", "id,partition\na,train\n../a,dev\n", "no feature files"),
    ],
    ids=lambda value: value[:24],
)
def test_other_faults_are_refused(root, name, text, cause):
    put(root / name, text)
    with pytest.raises(DataError, match=cause):
        load_corpus(root)


def test_accented_ids_match_file_names_as_macos_spells_them(root):
    for path in list(root.rglob("a.csv")):
        path.rename(path.with_stem("zoe\u0308"))
    put(root / "recordings.csv", "id,partition\nZoë,train\nc,dev\n")
    assert load_corpus(root)["Zoë"].n_frames == 101
