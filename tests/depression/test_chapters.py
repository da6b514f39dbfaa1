"""The depression chapters, run on a copy that counts as licensed and on a user's own folder."""

import json
import re
import shutil

import pandas as pd

from affectlib.build.chapters import find_chapters, select, write_notebook
from affectlib.build.execute import Runner
from affectlib.datasets import write_simulated
from affectlib.datasets.daic import load_interviews, write_daic
from affectlib.datasets.inventory import MARKER
from affectlib.report import records


def run_chapters(folder):
    """Yield each executed chapter's path, and all that it shows but for its pictures."""
    for chapter in select(find_chapters(), ["11", "12", "13"]):
        options = {"depression_corpus": str(folder), "jobs": 1}
        notebook = Runner(folder.parent, 2).execute(chapter.name, chapter.source, options)
        outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
        assert not [output for output in outputs if output.get("name") == "stderr"]
        assert "not a screening tool" in notebook.cells[0].source
        write_notebook(notebook, path := folder.parent / chapter.stored.name)
        yield path, re.sub(r"<img .*?>", "", json.dumps(outputs))


def test_a_licensed_copy_shows_no_words_sound_or_participant(tmp_path):
    folder = tmp_path / "copy"
    write_daic(folder, zipped=False, fraction=0.15)
    (folder / MARKER).unlink()
    for path in folder.glob("*/[0-9]*_TRANSCRIPT.csv"):
        path.write_text(path.read_text().replace("\tyeah", "\triver").replace("\tyes", "\triver"))
    corpus = load_interviews(folder)
    # A participant's score could only be shown beside their id, which only the repairs may name.
    private = re.compile(
        rf"river|tell.me|years ago|audio/|<audio|(?<![\d.])({'|'.join(corpus.ids)})\b"
    )
    for _, shown in run_chapters(folder):
        for note in corpus.source.notes:
            shown = shown.replace(note, "")
        assert "licensed copy" in shown and "1 unusable recording left out" in shown
        assert not private.search(shown)


def test_audio_alone_on_another_questionnaire_is_scored_against_nothing_published(tmp_path):
    folder = tmp_path / "clinic"
    write_simulated("interviews", folder)
    (folder / MARKER).unlink()
    for name in ("faces", "transcripts"):
        shutil.rmtree(folder / name)
    (folder / "corpus.toml").write_text('scale = "BDI-II"\nrange = [0, 63]\ncutoff = 20\n')
    people = pd.read_csv(folder / "interviews.csv").query("partition != 'test'")
    people = people.groupby(["partition", people.score >= 10]).head(3).drop(columns="gender")
    people["score"] *= 2
    ids = [str(318 + n) for n in range(len(people))]  # DAIC-WOZ repairs 318 and 321
    for old, new in zip(people.id, ids, strict=True):
        (folder / "audio" / f"{old}.wav").rename(folder / "audio" / f"{new}.wav")
    people.assign(id=ids).to_csv(folder / "interviews.csv", index=False)

    paths, texts = zip(*run_chapters(folder), strict=True)
    assert not re.search(r"Published|\b318\b(?<!\.318)", "".join(texts))
    tables = list(records.read(paths, "table"))
    assert not any("published" in cell for table in tables for cell in table["cells"])
    [errors] = (table for table in tables if table["caption"].startswith("Predicting the BDI-II"))
    cells = {(cell["row"], cell["column"]): cell for cell in errors["cells"]}
    for measure in ("Mean F1", "MAE", "RMSE", "CCC"):
        assert cells["All speech", measure]["status"] == "computed"
        assert cells["4 words", measure]["status"].startswith("needs")
    assert 0 < cells["All speech", "MAE"]["value"] <= cells["All speech", "RMSE"]["value"]
