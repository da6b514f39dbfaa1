import pytest

from affectlib.datasets.interviews.daic_files import Folder
from affectlib.datasets.interviews.daic_splits import read_splits
from affectlib.errors import DataError
from tests.datasets.daic.copies import HEADER_2017

MARKED = "1,10,{},2,0,2,2,2,2,0,0"  # five items of 2, one of them core
NO_CORE_ITEM = "1,12,{},1,1,2,2,2,2,2,0"
SPREAD_THIN = "1,12,{},2,2,2,2,1,1,1,1"
WELL = "0,1,{},0,0,1,0,0,0,0,0"


def todays_download(root, women=3):
    dev = [MARKED.format(int(n >= women)) for n in range(7)]
    dev += [NO_CORE_ITEM.format(0), SPREAD_THIN.format(1), WELL.format(0)]
    files = {
        "dev_split_Depression_AVEC2017.csv": HEADER_2017
        + "".join(f"{300 + n},{row}\n" for n, row in enumerate(dev)),
        "train_split_Depression_AVEC2017.csv": HEADER_2017
        + "409,0,10,1,1,1,1,1,1,1,2,2\n410,1,10,0,2,0,,2,2,2,0,0\n",
        "test_split_Depression_AVEC2017.csv": "participant_ID,Gender\n420,1\n",
        "full_test_split.csv": "Participant_ID,PHQ_Binary,PHQ_Score,Gender\n420,1,11,1\n",
    }
    for name, text in files.items():
        (root / name).write_text(text)
    return root


def labels(splits):
    return {entry.id: entry.depressed for entry in splits.entries}


def test_2016_labels_are_rebuilt_when_dev_has_the_papers_counts(tmp_path):
    splits = read_splits(Folder(todays_download(tmp_path)))
    assert (splits.release, splits.labels) == ("2017", "reconstructed 2016 labels")
    assert [id for id, label in labels(splits).items() if label] == [
        "410",  # its empty item is what the total leaves over
        *map(str, range(300, 307)),
    ]
    assert labels(splits)["420"] is None  # a 2017 test label must not pass for a 2016 one
    assert splits.entries[-1].score == 11


@pytest.mark.parametrize(("women", "wanted"), [(2, "2016"), (3, "2017")])
def test_otherwise_the_2017_labels_are_kept_and_409_is_mended(tmp_path, women, wanted):
    splits = read_splits(Folder(todays_download(tmp_path, women)), wanted)
    assert splits.labels.startswith("2017 labels")
    assert [id for id, label in labels(splits).items() if not label] == ["309"]
    assert splits.notes[-1].startswith("409")


def test_2016_split_files_win_over_2017_ones(tmp_path):
    header = "Participant_ID,PHQ_Binary,PHQ_Score,Gender\n"
    (todays_download(tmp_path) / "training_split.csv").write_text(header + "409,0,10,1\n")
    (tmp_path / "dev_split.csv").write_text(header + "300,1,10,0\n")
    splits = read_splits(Folder(tmp_path))
    assert (splits.release, splits.labels) == ("2016", "")
    assert labels(splits) == {"409": False, "300": True, "420": None}


def test_2017_labels_under_2016_file_names_are_recognised(tmp_path):
    for name, ids in {"training_split.csv": range(300, 400), "dev_split.csv": [401]}.items():
        rows = "".join(f"{id},{int(id % 20 >= 10)},{id % 20},0\n" for id in ids)
        (tmp_path / name).write_text("Participant_ID,PHQ_Binary,PHQ_Score,Gender\n" + rows)
    splits = read_splits(Folder(tmp_path))
    assert splits.release == "2017" and splits.labels.startswith("2017 labels")


def test_a_split_file_saved_by_a_spreadsheet(tmp_path):
    saved = (
        "\ufeffLabels\r\n\r\nPARTICIPANT_ID;phq_binary;PHQ_Score;Gender;\r\n{};1,0;12,0;Male;\r\n"
    )
    (tmp_path / "Training_Split.CSV").write_bytes(saved.format(300).encode())
    (tmp_path / "dev_split.csv").write_bytes(saved.format("301,0").encode())
    entries = read_splits(Folder(tmp_path)).entries
    assert [(e.id, e.depressed, e.score, e.gender) for e in entries] == [
        ("300", True, 12, "male"),
        ("301", True, 12, "male"),
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (HEADER_2017 + "409," + WELL.format(0), r"409 twice \(train and dev\)"),
        (HEADER_2017 + "300," + WELL.format(2), "row 1: the gender column"),
        (HEADER_2017 + "300,0,25,0", "score column needs a whole number from 0 to 24"),
        (HEADER_2017 + "300,,3,0", "binary column"),
        (HEADER_2017 + "300,1,3,0", "300 disagrees with the PHQ-8 score"),
        (HEADER_2017, "lists no interviews"),
        ("Participant_ID,Gender\n300,0", "PHQ8_Binary"),
        ("Participant_ID,Gender,PHQ_Binary,PHQ_Score,PTSD Severity\n300,male,0,1,2", "E-DAIC"),
    ],
)
def test_a_faulty_split_file_is_refused_with_the_cause(tmp_path, content, cause):
    (todays_download(tmp_path) / "dev_split_Depression_AVEC2017.csv").write_text(content)
    with pytest.raises(DataError, match=cause):
        read_splits(Folder(tmp_path))
