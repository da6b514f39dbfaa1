"""Folders as the field's tools write them. Each is one clean corpus with something changed."""

import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

from affectlib.datasets import clock, load_corpus
from affectlib.datasets.loading import take_inventory
from affectlib.datasets.tables.series import Series
from affectlib.errors import DataError
from tests.datasets.handwritten import put

TIMES = np.arange(40) / 2
RATINGS, FEATURES = "ratings/arousal", "features/voice"
CLEAN = {
    RATINGS: ("time,value", "{t},{arousal}"),
    FEATURES: ("time,level,tilt", "{t},{level},{tilt}"),
}


def truth(times):
    return {"arousal": np.sin(times / 3), "level": 5 + np.sin(times / 2), "tilt": np.cos(times)}


def write(root, folder, header, row, times=TIMES, ids=("01", "02", "03"), lost=()):
    """Write a file for each id. ``row`` is a template over the truth and the usual extras."""
    lines = [header] if header else []
    for n, t in enumerate(times):
        cells = {name: 0 if n in lost else values[n] for name, values in truth(times).items()}
        extras = {"n": n, "ms": round(1000 * t), "block": 1 + n // 10, "ok": n not in lost}
        lines.append(row.format(t=t, end=t + 0.02, wall=1.7e12 + 1000 * t, **cells, **extras))
    for id in ids:
        put(root / folder / f"{id}.csv", "\n".join(lines))


@pytest.fixture
def root(tmp_path):
    put(tmp_path / "recordings.csv", "id,partition\n01,train\n02,train\n03,dev\n")
    for folder, layout in CLEAN.items():
        write(tmp_path, folder, *layout)
    return tmp_path


def assert_clean(root, atol=1e-9):
    corpus, expected = load_corpus(root), truth(TIMES)
    assert (corpus.rate, corpus[0].columns) == (2, {"voice": ("level", "tilt")})
    np.testing.assert_allclose(corpus[0].raters["arousal"].T, [expected["arousal"]], atol=atol)
    features = [expected["level"], expected["tilt"]]
    np.testing.assert_allclose(corpus[0].features["voice"].T, features, atol=atol)
    return "\n".join(corpus.source.notes)


def refusal(root):
    with pytest.raises(DataError) as caught:
        load_corpus(root)
    return str(caught.value)


def paste_advice(root):
    message, lines = refusal(root).split("\n\n", 1)
    put(root / "corpus.toml", lines)
    return message


CARMA = "Time of Rating,01-Mar-2021 09:00\nMinimum Value,-1\nSecond,Rating\n%%%%%%,%%%%%%"
DARMA = "Magnitude,1,,\nSecond,Valence,Arousal,B\n%%%%%%,%%%%%%,%%%%%%,%%%%%%"
DAYS = "0 days 00:00:{t:09.6f},0 days 00:00:{end:09.6f}"


@pytest.mark.parametrize(
    ("folder", "header", "row", "left_out"),
    [
        (RATINGS, "timestamp,segment_id,value", "{t},{block},{arousal}", "segment_id"),
        (RATINGS, "time;score;conf", "{t};{arousal};{level}", "conf"),
        (RATINGS, "X,time,ann", "{n},{t},{arousal}", "X"),
        (RATINGS, "name;time;valence;arousal", "a_1;{t};{tilt};{arousal}", "name, valence"),
        (RATINGS, "time,arousal_mean,arousal_sd", "{t},{arousal},{level}", "arousal_sd"),
        (RATINGS, "time,ann,dominance", "{t},{arousal},{tilt}", "dominance"),
        (RATINGS, "timestamp,time,value", "{wall},{t},{arousal}", "timestamp"),
        (RATINGS, "time,value", "00:{t:04.1f},{arousal}", ""),
        (RATINGS, "time_ms value", "{ms} {arousal}", ""),
        (RATINGS, "Times,activation", "{t},{arousal}", ""),
        (FEATURES, "time,end,level,tilt", "{t:e},{end:e},{level},{tilt}", "end"),
        (RATINGS, CARMA, "{t},{arousal}", ""),
        (RATINGS, DARMA, "{t},{tilt},{arousal},0", "Valence, B"),
        (FEATURES, "index,time,level,tilt,class", "{n},{t},{level},{tilt},1", "index, class"),
        (FEATURES, "time,Trial,who,level,tilt", "{t},{block},Ann,{level},{tilt}", "Trial, who"),
        (FEATURES, "time,level,tilt,FaceScore,run", "{t},{level},{tilt},0.9,2", "FaceScore, run"),
        (FEATURES, "file,start,end,level,tilt", "1.wav," + DAYS + ",{level},{tilt}", "file, end"),
    ],
    ids=lambda value: value[:30],
)
def test_exports_load_as_clean_and_say_what_was_left_out(root, folder, header, row, left_out):
    write(root, folder, header, row)
    assert assert_clean(root) == (left_out and f"left out of {folder}: {left_out}")


@pytest.mark.parametrize(
    ("folder", "header", "row", "cause"),
    [
        (RATINGS, "Who,Timestamp,VideoTime,Value", "a,{wall},{ms},{arousal}", "'VideoTime'"),
        (RATINGS, "time,value", "{ms},{arousal}", "milliseconds"),
        (RATINGS, "time,value", "{n},{arousal}", "frame numbers"),
        (RATINGS, "value,conf", "{arousal},1", "no column called 'time'"),
        (RATINGS, "time,value,quality", "{t},{arousal},{level}", "'quality' is not named like"),
        (RATINGS, "time,arousal,arousal_quality", "{t},{arousal},{level}", "'arousal_quality'"),
        (FEATURES, "time,level,tilt,log_time", "{t},{level},{tilt},{end}", "'log_time'"),
        (RATINGS, "time,ann,part", "{t},{arousal},{block}", "'part'"),
        (FEATURES, "time,level,tilt", "{n},{level},{tilt}", "frame numbers"),
        (FEATURES, "frame,level,tilt", "{n},{level},{tilt}", "no column called 'time'"),
        (FEATURES, "time,level,tilt,part", "{t},{level},{tilt},{block}", "'part' only counts"),
        (FEATURES, "time,level,tilt,Arousal", "{t},{level},{tilt},{arousal}", "repeats the rat"),
    ],
)
def test_the_refusal_is_said_once_and_its_lines_mend_it(root, folder, header, row, cause):
    write(root, folder, header, row)
    assert paste_advice(root).count(cause) == 1
    assert_clean(root)


def test_one_refusal_covers_a_corpus_in_milliseconds(root):
    for folder, (header, row) in CLEAN.items():
        write(root, folder, header, row.replace("{t}", "{ms}"))
    paste_advice(root)
    assert_clean(root)
    put(root / "corpus.toml", 'unit = "milliseconds"')
    assert_clean(root)


def test_dates_are_not_taken_for_times_in_the_recording(root):
    write(root, RATINGS, "time,value", "2024-01-01 09:00:{t:04.1f},{arousal}")
    assert "not a time since the recording's start" in refusal(root)


def test_one_odd_file_gets_no_advice_for_its_whole_folder(root):
    write(root, FEATURES, "time,level,tilt", "{ms},{level},{tilt}", ids=["02"])
    assert "02.csv" in refusal(root)
    assert "corpus.toml" not in refusal(root)


def test_features_that_truly_outlast_the_ratings_are_cut_with_a_note(root):
    write(root, FEATURES, *CLEAN[FEATURES], times=np.arange(80) / 2)
    assert "cut" in assert_clean(root)
    write(root, FEATURES, *CLEAN[FEATURES], times=np.arange(40))
    assert "cut = true" in refusal(root)
    put(root / "corpus.toml", "[features]\ncut = true")
    assert load_corpus(root)[0].features["voice"][38, 1] == pytest.approx(np.cos(19))


def test_stated_columns_overrule_the_names(root):
    write(root, FEATURES, "time,AU1_r,AU1_c,confidence", "{t},{level},1,{tilt}")
    put(root / "corpus.toml", '[features.Voice]\ncolumns = ["au*_r", "confidence"]')
    assert load_corpus(root)[0].columns["voice"] == ("AU1_r", "confidence")


def test_novas_files_without_names_or_times(root):
    write(root, RATINGS, "", "{arousal};1")
    for path in list((root / RATINGS).iterdir()):
        path.rename(path.with_suffix(".annotation~"))
    assert "names = ?" in refusal(root)
    put(root / "corpus.toml", '[ratings]\nnames = ["score", "confidence"]\nrate = 2')
    assert_clean(root)


def test_axes_that_name_no_dimension_are_not_taken_for_raters(root):
    write(root, RATINGS, "Second,X,Y,B", "{t},{tilt},{arousal},0")
    assert "columns = ?" in refusal(root)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('units = "seconds"', "'units' is not one of its keys"),
        ('unit = "ms"', "one of seconds, milliseconds"),
        ("rate = 0", "positive"),
        ("rate = ?", "line 1"),
        ("[features.vioce]\nrate = 2", "features.voice"),
    ],
)
def test_mistakes_in_corpus_toml_are_named(root, text, cause):
    put(root / "corpus.toml", text)
    assert cause in refusal(root)


def test_a_rater_who_never_moves_in_one_recording_stays(root):
    write(root, RATINGS, "time,ann,bo,mean", "{t},{arousal},{tilt},{level}")
    write(root, RATINGS, "time,ann,bo,mean", "{t},{arousal},0,{level}", ids=["01"])
    np.testing.assert_allclose(load_corpus(root)[0].ratings["arousal"], np.sin(TIMES / 3) / 2)


def test_a_long_gap_names_its_rater(root):
    rows = "".join(f"{t},{t % 3},{'' if 5 < t < 9 else t % 2}\n" for t in TIMES)
    put(root / RATINGS / "01.csv", "time,ann,bo\n" + rows)
    assert "drop the rater 'bo'" in refusal(root)


def test_one_file_may_hold_all_of_a_recordings_dimensions(root):
    for path in (root / RATINGS).iterdir():
        path.unlink()
    write(root, "ratings", "time,Arousal,joy", "{ms},{arousal},{tilt}")
    write(root, "ratings", "time,joy", "{ms},{tilt}", ids=["02"])
    paste_advice(root)
    assert_clean(root)
    assert [list(r.ratings) for r in load_corpus(root)][:2] == [["arousal", "joy"], ["joy"]]


@pytest.mark.parametrize(
    ("header", "row"),
    [
        CLEAN[FEATURES],
        ("frame, timestamp, success, level, tilt", "{n}, {t}, {ok:d}, {level}, {tilt}"),
        ("time,level,tilt,faceDetected", "{t},{level},{tilt},{ok}"),
        ("time,level,tilt,tracking_ok", "{t},{level},{tilt},{ok}"),
    ],
)
def test_lost_frames_are_gaps(root, header, row):
    write(root, FEATURES, header, row, lost=[8, 20])
    assert "6 lost voice frames" in assert_clean(root, atol=0.13)


@pytest.mark.parametrize(
    ("header", "row", "stated"),
    [
        ("time,tilt", "{t},{tilt}", ""),
        ("time,AU12_r", "{t},{level}", ""),
        ("time,speaking", "{t},{ok:d}", ""),
        ("time,pitch", "{t},{level}", 'zeros = "values"'),
    ],
)
def test_true_zeros_stay(root, header, row, stated):
    write(root, FEATURES, header, row, lost=[8])
    put(root / "corpus.toml", stated)
    assert load_corpus(root)[0].features["voice"][8] == 0


def test_a_recording_with_nothing_usable_is_left_out_and_named(root):
    write(root, FEATURES, *CLEAN[FEATURES], ids=["02"], lost=range(40))
    write(root, RATINGS, "time,value", "{t},", ids=["03"])
    notes = assert_clean(root)
    assert load_corpus(root).source.excluded == ("02", "03")
    assert "02, whose features" in notes
    assert "03, whose ratings" in notes


def test_one_lost_modality_does_not_count_as_zeros(root):
    write(root, "features/face", "time,x", "{t},{level}")
    write(root, "features/face", "time,x", "{t},0", ids=["03"])
    np.testing.assert_allclose(load_corpus(root)[2].features["face"], truth(TIMES)["level"].mean())


@pytest.mark.parametrize(
    ("times", "ids"),
    [
        (np.arange(59) / 3 * 19.5 / (58 / 3), ["01"]),
        (np.cumsum([0, *np.tile([0.35, 0.6, 0.55], 13)]), ["01", "02", "03"]),
    ],
)
def test_uneven_ratings_and_other_rates_are_resampled(root, times, ids):
    write(root, RATINGS, *CLEAN[RATINGS], times=times, ids=ids)
    assert "resampled to 2 a second" in assert_clean(root, atol=0.01)


def test_a_log_of_changes_is_held(root):
    write(root, RATINGS, *CLEAN[RATINGS], times=np.array([0, 0.1, 0.2, 0.3, 19.5]))
    assert "\nhold = true" in refusal(root)
    for id in ("01", "02", "03"):
        put(root / RATINGS / f"{id}.csv", "time,value\n0,1\n0.3,2\n0.3,3\n0.6,4\n19.5,5")
    put(root / "corpus.toml", "[ratings]\nhold = true\nrate = 2")
    assert load_corpus(root)[0].ratings["arousal"].tolist() == [1, 3, *[4] * 37, 5]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.sampled_from([3, 24, 25, 30, 50, 60, 64, 75]), st.integers(2, 4), st.integers(200, 900))
def test_rounded_times_give_the_true_rate_and_the_rows_as_written(rate, digits, n_rows):
    times = np.arange(n_rows) / rate
    series = Series(None, ("x",), times.round(digits), times[:, None])
    assert clock.own_rate(series) == rate
    ticks = clock.rating_times([series], rate)
    assert clock.keeps_time(series, ticks)
    np.testing.assert_array_equal(series.at(ticks, average=False), series.values)


@pytest.mark.parametrize("name", ["participant", "Subject ID", "speakerName", "spk", "ppn"])
def test_a_speaker_column_under_another_name_is_not_ignored(root, name):
    put(root / "recordings.csv", f"id,split,{name}\n01,train,a\n02,train,b\n03,dev,A\n")
    assert "leak" in refusal(root)


def test_stimuli_are_read_and_other_columns_noted(root):
    text = "id,partition,Stimulus,who\n01,train,Film,a\n02,train,,b\n03,dev,film,c\n"
    put(root / "recordings.csv", text)
    assert "who (if one says who is recorded" in assert_clean(root)
    assert [r.stimulus for r in load_corpus(root)] == ["Film", None, "Film"]


def test_ids_that_lost_their_zeros_are_named_in_both_spellings(root):
    put(root / "recordings.csv", "id,partition\n1,train\n2,train\n3,dev\n")
    assert "lists '1', but the files are called '01'" in refusal(root)


def test_arrays_need_a_rate_and_are_never_unpickled(root):
    (root / "features/model").mkdir()
    times = np.arange(976) / 50
    for id in ("01", "02", "03"):
        np.save(root / f"features/model/{id}.npy", np.float32([times, -times]).T)
    paste_advice(root)
    assert "rate = 50" in (root / "corpus.toml").read_text()
    np.testing.assert_allclose(load_corpus(root)[0].features["model"][1:-1, 0], TIMES[1:-1], 1e-6)
    put(root / "corpus.toml", "[features.model]\nrate = 25")
    assert "not in seconds as stated" in refusal(root)
    np.save(root / "features/model/01.npy", np.array([{}, {}]))
    assert "01.npy: it is not a whole .npy array" in refusal(root)


def test_audio_and_ratings_alone_are_a_corpus(root):
    for path in [*(root / FEATURES).iterdir(), root / RATINGS / "03.csv"]:
        path.unlink()
    write(root, RATINGS, *CLEAN[RATINGS], times=TIMES[:5], ids=["01", "02"])
    put(root / "recordings.csv", "id,partition\n01,train\n02,dev\n03,test\n04,test\n")
    (root / "audio").mkdir()
    noise = np.random.default_rng(0).normal(0, 0.1, 32_000)
    for name, gain in {"01.wav": 1, "02.flac": 1, "03.wav": 1, "04.wav": 0}.items():
        soundfile.write(root / "audio" / name, gain * noise, 16_000)
    corpus = load_corpus(root)
    assert corpus.modalities == (corpus.source.recipe.name,)
    assert ([r.n_frames for r in corpus], corpus.source.excluded) == ([5, 5, 5], ("04",))


def test_only_files_that_are_read_count_as_inputs(root):
    for name in ("corpus.toml", ".DS_Store", "notes.txt", f"{FEATURES}/unlisted.csv"):
        put(root / name, "")
    names = {path.name for path in take_inventory(root).files}
    assert names == {"recordings.csv", "corpus.toml", "01.csv", "02.csv", "03.csv"}
