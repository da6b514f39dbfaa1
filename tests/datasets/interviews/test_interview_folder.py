import numpy as np
import pytest
import soundfile

from affectlib.check import check
from affectlib.datasets.interviews import load_interviews
from affectlib.errors import DataError, MissingInputError
from affectlib.interview import Scale

# DAIC-WOZ moves the transcript of its 318, and relabels its 409.
LISTING = "id,partition,score\n318,train,40\n409,train,13\nAda,dev,14\n07,dev,2\nz,test,\n"
IDS = ["318", "409", "Ada", "07", "z"]
SETTINGS = 'scale = "BDI-II"\nrange = [0, 63]\ncutoff = 14\nparticipant = "Patient"\n'
TRANSCRIPT = (
    "start,stop,speaker,text\n"
    "0.1,0.4,Doctor,Sleeping well?\n"
    "0.5,0.8,patient,No.\n"
    '1.0,2.5,Patient,"Well, some nights"\n'
)
TURNS = [(0.5, 0.8, "no"), (1.0, 2.5, "")]
NOISE = np.random.default_rng(0).uniform(-0.1, 0.1, 48000)


def openface(version=2, lost=(20,)):
    """Three seconds of two landmarks, under the names that each version of OpenFace writes."""
    columns = {"face_id": 0} if version == 2 else {}
    columns |= {f"gaze_{eye}_{axis}": 0.5 for eye in "01" for axis in "xyz"}
    if version == 2:
        columns |= {"gaze_angle_x": 9, "gaze_angle_y": 9, "eye_lmk_x_0": 9, "eye_lmk_X_0": 9}
    columns |= {f"pose_{kind}{axis}": 0.25 for kind in "TR" for axis in "xyz"}
    columns |= {"x_0": 1, "x_1": 2, "y_0": 3, "y_1": 4}
    columns |= {"X_0": 11, "X_1": 12, "Y_0": 13, "Y_1": 14, "Z_0": 15, "Z_1": 16}
    columns |= {"p_scale": 9, "remarks": "checked", "AU01_r": 0, "AU12_r": 0, "AU01_c": 1}
    rows = [["frame", "timestamp", "confidence", "success", *columns]]
    rows += [[n + 1, n / 25, 0.98, int(n not in lost), *columns.values()] for n in range(75)]
    return "".join(", ".join(map(str, row)) + "\n" for row in rows)


def write(root, files):
    for name, text in files.items():
        (root / name).write_text(text, encoding="utf-8")


def in_all(root, folder, text):
    write(root, {f"{folder}/{id}.csv": text for id in IDS})


def remove(root, pattern):
    for path in root.glob(pattern):
        path.unlink()


@pytest.fixture
def root(tmp_path):
    for folder in ("audio", "transcripts", "faces"):
        (tmp_path / folder).mkdir()
    write(tmp_path, {"interviews.csv": LISTING, "corpus.toml": SETTINGS})
    in_all(tmp_path, "transcripts", TRANSCRIPT)
    in_all(tmp_path, "faces", openface())
    for id in IDS:
        soundfile.write(tmp_path / "audio" / f"{id}.wav", NOISE, 16000)
    return tmp_path


def test_a_folder_is_the_users_own_on_their_scale_and_gets_no_repairs(root):
    corpus = load_interviews(root)
    source = corpus.source
    assert (source.kind, source.release, source.notes) == ("own", "", ())
    assert (corpus.scale, source.labels) == (Scale("BDI-II", 0, 63, 14), "BDI-II of 14 or more")
    assert [(i.id, i.score, i.depressed) for i in corpus] == [
        ("318", 40, True),
        ("409", 13, False),
        ("Ada", 14, True),
        ("07", 2, False),
        ("z", None, None),
    ]
    assert all(interview.media.turns() == TURNS for interview in corpus)


@pytest.mark.parametrize("version", [1, 2])
def test_openface_sets_are_told_apart_and_only_lost_frames_are_gaps(root, version):
    in_all(root, "faces", openface(version))
    media = load_interviews(root)["Ada"].media
    for name, row in {
        "landmarks_2d": [1, 2, 3, 4],
        "landmarks_3d": [11, 12, 13, 14, 15, 16],
        "gaze": [0.5] * 6,
        "pose": [0.25] * 6,
        "action_units": [0, 0],
    }.items():
        frames, rate = media.face(name)
        assert (frames.tolist(), rate) == ([row] * 49, 25)  # frames 13 to 62, but for one
    with pytest.raises(MissingInputError, match="FACET"):
        media.face("facet_aus")


@pytest.mark.parametrize(
    ("saved", "setting"),
    [
        (
            TRANSCRIPT.replace("start,stop,speaker,text", "Start Time,End,Who,Text"),
            'participant="patient"',
        ),
        ("start\tend\ttext\n500\t800\tNo.\n1000\t2500\tsome nights\n", 'unit = "milliseconds"'),
        ("start;stop;text\n00:00:00,500;0:00.8;No.\n0:01;00:02,5;some nights\n", ""),
        ("start,stop,speaker,text\n0.5,0.8,ADA,no\n1,2.5,Participant,at times\n2.5,3,Eve,so\n", ""),
    ],
    ids=["other names", "Whisper", "clock times", "named by id"],
)
def test_transcripts_as_tools_save_them(root, saved, setting):
    write(root, {"corpus.toml": SETTINGS.replace('participant = "Patient"', setting)})
    in_all(root, "transcripts", saved)
    assert load_interviews(root)["Ada"].media.turns() == TURNS


@pytest.mark.parametrize(("absent", "seconds"), [("faces", 3), ("audio", 2.96)])
def test_audio_alone_or_faces_alone_are_enough(root, absent, seconds):
    remove(root, "transcripts/*")
    remove(root, f"{absent}/*")
    corpus = load_interviews(root)
    assert corpus["Ada"].media.turns() == [(0, seconds, "")]
    assert "no transcripts" in corpus.source.notes[0]
    assert check(root).usable


def test_given_labels_and_speakers_are_used(root):
    rows = "318,train,40,no,A\n409,train,13,1,a\nAda,dev,14,,B\n"
    write(root, {"interviews.csv": "ID,Partition,Score,Label,Subject\n" + rows})
    corpus = load_interviews(root)
    assert [(i.depressed, i.speaker) for i in corpus] == [(False, "A"), (True, "A"), (True, "B")]
    assert "label column" in corpus.source.labels
    assert corpus.source.notes == ("Not read, because interviews.csv does not list them: 07, z.",)


def test_a_scale_on_which_lower_is_worse_is_mirrored(root):
    write(root, {"corpus.toml": SETTINGS + "lower_is_worse = true"})
    corpus = load_interviews(root).partition("train", "dev")
    assert corpus.labels().tolist() == [False, True, True, True]
    assert (corpus.scores().tolist(), corpus.scale.cutoff) == ([23, 50, 49, 61], 49)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("faces/409.csv", openface(lost=range(75)), "faces/409.csv: the face is tracked in 0%"),
        ("faces/409.csv", openface().replace(", 1, 0, 0.5", ", 1, 1, 0.5", 9), "several faces"),
        ("faces/409.csv", "face, confidence, x_0\n0, 0.9, 3\n", "no timestamp"),
        ("faces/409.csv", "timestamp, x_0\n0, 3\n0.001, 3\n", "1000 frames a second"),
        ("transcripts/409.csv", TRANSCRIPT.replace("atient", "at"), "which of Doctor, pat, Pat"),
        ("transcripts/409.csv", TRANSCRIPT.replace("2.5", "25000"), 'unit = "milliseconds"'),
        ("transcripts/409.csv", TRANSCRIPT.replace("2.5", "2500"), "before the transcript"),
        ("transcripts/409.csv", TRANSCRIPT.replace("speaker", "voice"), "no speaker column"),
        ("faces/409.csv", openface().upper(), "a name repeats"),
        ("interviews.csv", LISTING.replace(",13", ",NA"), "no score"),
    ],
    ids=lambda value: value[:20],
)
def test_an_unusable_interview_is_left_out_and_named(root, name, text, cause):
    write(root, {name: text})
    corpus = load_interviews(root)
    assert corpus.source.excluded == ("409",) and "409" not in corpus.ids
    assert cause in corpus.source.notes[-1]


def test_mended_audio_and_mixed_rates_are_noted(root):
    soundfile.write(root / "audio/z.wav", np.column_stack([NOISE, -NOISE]), 16000, "FLOAT")
    soundfile.write(root / "audio/07.wav", np.tile(NOISE, 3), 48000)
    mended, mixed = load_interviews(root).source.notes
    assert mended.startswith("z: ") and "cancel" in mended and "48 kHz" in mixed


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("corpus.toml", "", 'scale = "PHQ-9"'),
        ("corpus.toml", SETTINGS.replace("cutoff", "cut-off"), "did you mean 'cutoff'"),
        ("corpus.toml", SETTINGS.replace("14", "64"), "between the ends"),
        ("corpus.toml", SETTINGS + 'unit = "min"', 'unit is "seconds" or "milliseconds"'),
        ("corpus.toml", SETTINGS.replace("Patient", "Client"), "318, 409: left out alike"),
        ("interviews.csv", LISTING.replace("40\n", "-99\n"), "318 is not a number from 0 to 63"),
        ("interviews.csv", LISTING.replace("07", "7"), "lists '7', but the files are called"),
        ("interviews.csv", LISTING.replace("dev", "train"), "no dev interview"),
        ("interviews.csv", "id,partition,score,label\n318,train,1,2\n", "label of 318"),
        ("interviews.csv", "id,partition,score,subject\nz,train,1,A\nAda,dev,1,A\n", "leak"),
        ("faces/z.txt", "", "hold the same thing"),
    ],
    ids=lambda value: value[:20],
)
def test_a_faulty_folder_is_refused_with_the_cause(root, name, text, cause):
    write(root, {name: text})
    with pytest.raises(DataError, match=cause):
        load_interviews(root)
    report = check(root)
    assert not report.usable and cause in str(report)


def test_check_shows_what_it_understood(root):
    write(root, {"notes.txt": "", "faces/z_of_details.log": ""})
    report = check(root)
    assert report.usable and report.is_interviews and len(report.files) == 2 + 3 * 5
    lines = [" ".join(line.split()) for line in str(report).splitlines()]
    assert "train 2 2 0.1 13 to 40 1 of 2" in lines
    assert "BDI-II, from 0 to 63; BDI-II of 14 or more" in lines
    assert "landmarks_3d 6 25 0.2 2.0% 2.0%" in lines
    assert "Not read, because of their type: faces/*.log." in lines
