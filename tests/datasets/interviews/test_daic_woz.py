import pickle

import numpy as np
import pytest

from affectlib.datasets.daic import check_daic, is_daic, load_interviews, simulate_interviews
from affectlib.datasets.interviews.manifest import REPAIRS
from affectlib.depression import Face, extract
from affectlib.errors import DataError, MissingInputError
from tests.datasets.daic import copies


@pytest.fixture
def root(tmp_path):
    return copies.write_copy(tmp_path)


@pytest.mark.parametrize("layout", ["flat", "folders", "zip", "zip with folder"])
def test_every_layout_gives_the_same_interviews(tmp_path, layout):
    corpus = load_interviews(copies.write_copy(tmp_path, layout))
    assert is_daic(tmp_path)
    source = corpus.source
    assert (source.kind, source.release, source.labels, source.notes) == (
        "licensed",
        "2016",
        "",
        (),
    )
    assert [(i.id, i.partition, i.gender, i.score, i.depressed) for i in corpus] == [
        ("300", "train", "female", 12, False),
        ("301", "train", "male", 19, True),
        ("302", "dev", "male", 3, False),
        ("303", "dev", "female", 15, True),
        ("304", "test", "male", None, None),
    ]
    media = pickle.loads(pickle.dumps(corpus["302"].media))
    assert media.turns() == copies.TURNS
    signal, rate = media.audio()
    assert (len(signal), rate, signal[0]) == (48000, 16000, 0.125)
    frames, rate = media.face("pose")
    assert rate == 30
    assert frames[0].tolist() == [4, 5, 6, 15, 2, 3]  # sorted by name, from the first phrase on
    assert frames[:, 3].tolist() == [n for n in range(15, 91) if n != 30]
    with pytest.raises(MissingInputError, match="FACET"):
        media.face("facet_aus")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("301_TRANSCRIPT.csv", None, "transcript is missing"),
        ("301_TRANSCRIPT.csv", b"a\tb\n1\t2\n", "needs the columns"),
        ("301_TRANSCRIPT.csv", copies.TRANSCRIPT.replace("0.500", "secret").encode(), "row 3"),
        ("301_TRANSCRIPT.csv", copies.TRANSCRIPT.replace("Ellie", "secret").encode(), "speaker"),
        ("301_AUDIO.wav", None, "no audio"),
        ("301_AUDIO.wav", b"not sound", "301_AUDIO.wav"),
        ("301_AUDIO.wav", copies.audio(0.5), "before the transcript"),
        ("301_AUDIO.wav", copies.audio()[:40000], "301_AUDIO.wav"),
        ("301_CLNF_pose.txt", copies.pose().replace("Rz", "other").encode(), "5 channels"),
        ("301_CLNF_pose.txt", copies.pose().replace(", 1.5", ", 0.5").encode(), "count up"),
        ("301_CLNF_pose.txt", copies.pose().replace("0.9, 1,", "0, 0,").encode(), "tracked in 0%"),
        ("301_CLNF_pose.txt", copies.pose(20).encode(), "tracked in 7%"),
        ("301_AUDIO.wav", copies.audio(sample=bytes(4)), "silent"),
        ("301_AUDIO.wav", copies.audio()[:6044].ljust(96044, b"\0"), "silent where the part"),
        ("301_CLNF_pose.txt", copies.pose(2000).encode()[:-9], "line 2001"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_interview_is_named_and_left_out(root, name, content, cause):
    load_interviews(root)  # what was cached about the sound files must not hide the damage
    if content is None:
        (root / name).unlink()
    else:
        (root / name).write_bytes(content)
    corpus = load_interviews(root)
    assert corpus.ids == ["300", "302", "303", "304"]
    assert corpus.source.excluded == ("301",)
    (note,) = corpus.source.notes
    assert cause in note
    assert "secret" not in note and str(root) not in note
    assert check_daic(root).source.excluded == ("301",)


def test_a_fault_that_interviews_share_is_said_once(root):
    for id in (300, 304):
        (root / f"{id}_AUDIO.wav").write_bytes(copies.audio(sample=b"\0\0\1\0"))
    assert load_interviews(root).source.notes == (
        "300, 304: left out alike; 300_AUDIO.wav: the audio is silent.",
    )


def test_other_people_under_daic_woz_names_get_no_repairs(root):
    with (root / "training_split.csv").open("a") as file:
        file.write("321,0,1,0\n999,0,1,0\n")
    for name, content in (copies.interview_files(321) | copies.interview_files(999)).items():
        (root / name).write_bytes(content)
    corpus = load_interviews(root)
    assert (corpus.source.kind, corpus["321"].media.turns()) == ("own", copies.TURNS)


@pytest.mark.parametrize("simulated", [False, True])
def test_cached_rows_follow_a_change_to_the_interruptions(root, monkeypatch, simulated):
    def rows():
        corpus = simulate_interviews() if simulated else load_interviews(root)
        (found,) = extract(Face("pose", 0.01), corpus.where(lambda i: i.id == "300"))
        return len(found), corpus["300"].media.turns()

    before, turns = rows()
    monkeypatch.setitem(REPAIRS["interruptions"], "300", [turns[0].stop, turns[0].stop + 0.15])
    assert rows() == (pytest.approx(before - 4.5, abs=0.5), turns)


def test_a_truncated_zip_is_left_out_until_its_files_are_supplied(tmp_path):
    archive = copies.write_copy(tmp_path, "zip") / "303_P.zip"
    archive.write_bytes(archive.read_bytes()[:9000])
    assert "303_P.zip is truncated" in load_interviews(tmp_path).source.notes[0]
    for name, content in copies.interview_files(303).items():
        (tmp_path / name).write_bytes(content)
    assert load_interviews(tmp_path).source.excluded == ()


def test_damage_inside_a_zip_is_found(tmp_path):
    archive = copies.write_copy(tmp_path, "zip") / "303_P.zip"
    load_interviews(tmp_path)  # the zip goes on declaring the checksums that were cached
    content = bytearray(archive.read_bytes())
    content[40000] ^= 1
    archive.write_bytes(content)
    assert "CRC" in load_interviews(tmp_path).source.notes[0]


def test_a_kind_of_file_that_is_unreadable_everywhere_costs_only_its_rows(root):
    for path in root.glob("*_pose.txt"):
        path.write_text("a, b\n1, 2\n")
    corpus = load_interviews(root)
    assert len(corpus) == 5
    assert "pose files" in corpus.source.notes[0]
    with pytest.raises(MissingInputError, match="pose files"):
        corpus["300"].media.face("pose")


def test_two_different_copies_of_a_file_are_not_chosen_between(root):
    (root / "old").mkdir()
    (root / "old" / "300_TRANSCRIPT.csv").write_bytes(copies.TRANSCRIPT.encode())
    (root / "old" / "301_TRANSCRIPT.csv").write_text("different")
    assert load_interviews(root).source.excluded == ("301",)


def test_known_repairs_are_applied_and_reported(root):
    with (root / "training_split.csv").open("a") as file:
        file.write("321,0,1,0\n444,0,1,0\n")
    for id in (321, 444):
        for name, content in copies.interview_files(id).items():
            (root / name).write_bytes(content)
    (root / "321_AUDIO.wav").write_bytes(copies.audio(7))
    (root / "321_CLNF_pose.txt").write_text(copies.pose(210))
    with (root / "444_TRANSCRIPT.csv").open("a") as file:
        file.write("290\t291\tParticipant\tuh\n")
    corpus = load_interviews(root)
    assert corpus["321"].media.turns()[0][:2] == pytest.approx((4.3379167, 4.6379167))
    assert corpus["444"].media.turns() == copies.TURNS
    assert [note[:15] for note in corpus.source.notes] == ["321: transcript", "444: interrupti"]


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + copies.TRANSCRIPT.upper(),
        "Interview 300\n\n" + copies.TRANSCRIPT,
        copies.TRANSCRIPT.replace("\t", ";").replace(".", ","),
    ],
    ids=["mark and capitals", "title", "semicolons and decimal commas"],
)
def test_transcripts_as_people_save_them(root, saved):
    (root / "300_TRANSCRIPT.csv").write_bytes(saved.encode())
    assert load_interviews(root)["300"].media.turns() == copies.TURNS


def test_facet_sets_are_told_apart_and_lost_faces_dropped(root):
    header = "Frametime,Face X,joyEvidence,AU1Evidence,AU12Evidence,isMaleEvidence\n"
    rows = "".join(f"{n / 30},{'0,0,0,0,0' if n == 20 else '9,1,2,3,4'}\n" for n in range(24))
    for id in range(300, 305):
        (root / f"{id}_FACET_features.csv").write_text(header + rows)
    media = load_interviews(root)["300"].media
    np.testing.assert_array_equal(media.face("facet_emotions")[0], np.ones((8, 1)))
    np.testing.assert_array_equal(media.face("facet_aus")[0], np.tile([3, 2], (8, 1)))


def test_no_readable_dev_interview_stops_the_load(root):
    for id in (302, 303):
        (root / f"{id}_TRANSCRIPT.csv").unlink()
    with pytest.raises(DataError, match=r"no dev interview can be read. 302, 303: left out"):
        load_interviews(root)
    assert not check_daic(root).usable


def test_one_training_interview_is_not_usable(root):
    (root / "301_AUDIO.wav").unlink()
    report = check_daic(root)
    assert not report.usable
    assert "both classes in train, but 0 of its 1" in str(report)


def test_check_lists_only_the_files_that_are_read(root):
    (root / "300_COVAREP.csv").touch()
    names = {path.name for path in check_daic(root).files}
    assert len(names) == 3 + 5 * 3 and {"dev_split.csv", "304_AUDIO.wav"} < names


def test_check_says_which_tables_can_be_built(root):
    text = str(check_daic(root))
    assert "Table 1; Table 2; Table 5: can be built" in text
    assert "Table 3: rows need FACET files" in text
    assert "Table 11: rows need test scores" in text


def test_e_daic_is_refused_by_name(tmp_path):
    (tmp_path / "300_P.tar.gz").touch()
    assert is_daic(tmp_path)
    report = check_daic(tmp_path)
    assert not report.usable and "E-DAIC" in str(report)


def test_other_folders_are_not_daic(tmp_path):
    assert not is_daic(tmp_path) and not is_daic(tmp_path / "absent")
    with pytest.raises(DataError, match="split"):
        load_interviews(tmp_path)
