"""Chapter 17, run on folders that are less tidy than its demonstration."""

import shutil

import pandas as pd

from affectlib.build.chapters import find_chapters, select, write_notebook
from affectlib.build.execute import Runner
from affectlib.datasets import write_simulated
from affectlib.report import records
from tests.prediction.speakers import write_rated_speech


def tables_of(folder):
    """Return each table's cells by caption, leaving out the exercises."""
    (chapter,) = select(find_chapters(), ["17"])
    source = chapter.source
    end = next(n for n, cell in enumerate(source.cells) if "## Exercises" in cell.source)
    source.cells = source.cells[:end]
    options = {"emotion_corpus": str(folder), "jobs": 1, "export": str(folder.parent / "out")}
    notebook = Runner(folder.parent, 2).execute(chapter.name, source, options)
    assert not [
        o for c in notebook.cells for o in c.get("outputs", []) if o.get("name") == "stderr"
    ]
    write_notebook(notebook, path := folder.parent / chapter.stored.name)
    return {
        table["caption"]: {(cell["row"], cell["column"]): cell for cell in table["cells"]}
        for table in records.read([path], "table")
    }


def starting(tables, words):
    (cells,) = (cells for caption, cells in tables.items() if caption.startswith(words))
    return cells


def test_audio_alone_is_scored_and_every_caption_names_its_features(tmp_path):
    tables = tables_of(write_rated_speech(tmp_path / "study", n_speakers=6, seconds=30))
    assert all("eGeMAPS features" in caption for caption in tables)
    assert starting(tables, "CCC on held-out")["Feature fusion", "Arousal"]["value"] > 0.7
    assert "low" in starting(tables, "CCC of your")["Ridge − OA regression", "Arousal"]


def test_dimensions_rated_on_different_recordings_are_each_scored(tmp_path):
    write_simulated("folder", folder := tmp_path / "study")
    listing = pd.read_csv(folder / "recordings.csv")
    for number, (id, partition) in enumerate(zip(listing.id, listing.partition, strict=True)):
        for name in ("energy", "mood") if partition == "test" else [("energy", "mood")[number % 2]]:
            (folder / "ratings" / name / f"{id}.csv").unlink()
    (folder / "ratings/rare").mkdir()
    shutil.copy(min((folder / "ratings/mood").iterdir()), folder / "ratings/rare")

    scores = starting(tables_of(folder), "CCC on held-out")
    assert scores["Feature fusion", "Energy"]["value"] > 0.4
    assert scores["Feature fusion", "Mood"]["status"] == "computed"
    assert scores["Feature fusion", "Rare"]["status"].startswith("needs two speakers")
    assert len(list((tmp_path / "out/own-corpus").glob("*/*.arff"))) == 2 * 4


def test_a_folder_with_no_shared_modality_says_what_it_needs(tmp_path):
    write_simulated("folder", folder := tmp_path / "study")
    for number, modality in enumerate(sorted((folder / "features").iterdir())):
        sorted(modality.iterdir())[number].unlink()
    statuses = {cell["status"] for cell in starting(tables_of(folder), "CCC on held-out").values()}
    assert statuses == {"needs a modality that every rated recording has"}
