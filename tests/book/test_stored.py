"""What nbval cannot see in the committed notebooks, and proof that each check can fail."""

import csv
import re
import subprocess
import sys
from itertools import groupby

import pytest
import yaml
from nbformat.v4 import new_output

from affectlib.build.chapters import Chapter, find_chapters, has_tag, read_notebook, write_notebook
from affectlib.build.refresh import refresh
from affectlib.corpus import Source
from affectlib.report import papers, records
from affectlib.resources import BOOK_ROOT, MANIFESTS
from tests.build.toy import add_chapter

CHAPTERS = find_chapters()
MACHINE_PATH = re.compile(r"(?<![\w.])/(home|Users|root|tmp|var|work|opt|usr)/|\b[A-Z]:\\\w")
NOBODYS_DATA = ("simulated ", "a simulated toy", "published scores")


def outputs_of(chapter):
    cells = read_notebook(chapter.stored).cells
    return [output for cell in cells for output in cell.get("outputs", ())]


def text_of(chapter):
    parts = []
    for output in outputs_of(chapter):
        data = output.get("data", {})
        parts += [output.get("text", ""), *(str(data[t]) for t in data if t != "image/png")]
    return re.sub(r";base64,[\w+/=]+", "", "\n".join(parts))


def check_synced(chapter):
    def content(notebook):
        return [(c.cell_type, c.source, c.metadata.get("tags")) for c in notebook.cells]

    stored = read_notebook(chapter.stored)
    assert content(stored) == content(chapter.source), "refresh the notebook from its script"


def check_executed(chapter):
    cells = [cell for cell in read_notebook(chapter.stored).cells if cell.cell_type == "code"]
    counts = [cell.execution_count for cell in cells]
    assert counts == list(range(1, len(cells) + 1)), "not executed from top to bottom"
    assert not re.search(r"nbval.(skip|ignore|raises)|raises-exception", str(cells), re.IGNORECASE)


def check_quiet(chapter):
    noise = [o for o in outputs_of(chapter) if "ename" in o or o.get("name") == "stderr"]
    assert not noise, "holds an error or a warning"


def check_shareable(chapter):
    text = text_of(chapter)
    assert not MACHINE_PATH.search(text), "holds a path"
    for data in re.findall(r"\bData: ([^.<\n]*)", text):
        assert data.startswith(NOBODYS_DATA) or "open data" in data, f"made from {data}"
        may_be_open = chapter.uses_open_data or chapter.is_ledger
        assert "open data" not in data or may_be_open, 'lacks the tag "open-data"'
    kinds = {record["source"]["kind"] for record in records.read([chapter.stored], "evidence")}
    assert kinds <= {"simulated", "open"}


def check_exercises(chapter):
    runs = groupby(chapter.source.cells, lambda cell: has_tag(cell, "solution"))
    solutions = [[cell.cell_type for cell in run] for is_solution, run in runs if is_solution]
    assert len(solutions) >= 3, "has fewer than three exercises"
    assert any("code" in solution for solution in solutions), "has no executed solution"


def check_quoted_in_order(chapter):
    """A copy fills its prose as it runs, so prose cannot quote what a later cell computes."""
    glued = set()
    for cell in read_notebook(chapter.stored).cells:
        marks = (output.get("metadata", {}).get("scrapbook") for output in cell.get("outputs", ()))
        glued |= {mark["name"] for mark in marks if mark}
        assert set(re.findall(r"\{glue:text\}`([^`]+)`", cell.source)) <= glued, "not yet glued"


@pytest.mark.parametrize("chapter", CHAPTERS, ids=lambda chapter: chapter.name)
@pytest.mark.parametrize(
    "check",
    [
        check_synced,
        check_executed,
        check_quiet,
        check_shareable,
        check_exercises,
        check_quoted_in_order,
    ],
)
def test_stored_chapter(check, chapter):
    check(chapter)


def test_the_contents_list_every_notebook():
    parts = yaml.safe_load((BOOK_ROOT / "_toc.yml").read_bytes())["parts"]
    pages = [entry["file"] for part in parts for entry in part["chapters"]]
    listed = [page.removeprefix("notebooks/") for page in pages if page.startswith("notebooks/")]
    assert listed == [chapter.name for chapter in CHAPTERS]
    assert listed == sorted(path.stem for path in BOOK_ROOT.glob("notebooks/*.ipynb"))


def test_every_published_number_has_a_computed_or_quoted_result():
    with (MANIFESTS / "published.csv").open(encoding="utf-8", newline="") as file:
        published = {tuple(line[:4]) for line in list(csv.reader(file))[1:]}
    found = {
        (str(line["paper"]), str(line["table"]), line["row"], line["column"])
        for line in records.results(chapter.stored for chapter in CHAPTERS)
        if line["protocol"] == "paper" and line["value"] is not None
        if line["status"] in ("computed", "quoted")
    }
    assert len({cell[:2] for cell in published}) == 22
    assert sorted(published - found) == []


def test_an_unsynced_pair_fails(tmp_path):
    script = add_chapter(tmp_path, "01_toy", "steps = 30").script
    check_synced(Chapter(script))
    script.write_text(script.read_text().replace("30", "40"))
    with pytest.raises(AssertionError, match="refresh"):
        check_synced(Chapter(script))


def test_prose_that_quotes_a_later_result_fails(tmp_path):
    chapter = add_chapter(tmp_path, "01_toy", "1\n# %% [markdown]\n# {glue:text}`later`")
    with pytest.raises(AssertionError, match="not yet glued"):
        check_quoted_in_order(chapter)


def test_an_unexecuted_notebook_fails(tmp_path):
    chapter = add_chapter(tmp_path, "01_toy")
    check_executed(chapter)
    write_notebook(chapter.source, chapter.stored)
    with pytest.raises(AssertionError, match="not executed"):
        check_executed(chapter)


@pytest.mark.parametrize(
    "text",
    [
        f"Data: {papers.describe(Source('RECOLA', 'licensed', '2015'))}.",
        f"Data: {papers.describe(Source('my study', 'own'))}.",
        "Read /home/someone/corpus",
        r"Read C:\Users\someone",
    ],
)
def test_a_users_data_or_path_fails(tmp_path, text):
    chapter = add_chapter(tmp_path, "01_toy")
    check_shareable(chapter)
    notebook = read_notebook(chapter.stored)
    notebook.cells[2].outputs = [new_output("stream", text=text)]
    write_notebook(notebook, chapter.stored)
    with pytest.raises(AssertionError):
        check_shareable(chapter)


def test_a_changed_result_fails_nbval(tmp_path):
    """A glued number and a table drift by 0.01: their cells fail, and the other three pass."""
    code = """
        from pathlib import Path
        from affectlib import report
        score = float(Path("score").read_text())
        report.glue("steady", 0.5)
        # %%
        report.glue("drifting", score)
        # %%
        table = report.Table("Scores", None)
        table["RVM", "CCC"] = score
        table
    """
    chapter = add_chapter(tmp_path, "01_toy", code)
    (chapter.script.parent / "score").write_text("0.50")
    assert refresh([chapter]) == []
    (chapter.script.parent / "score").write_text("0.51")
    command = [sys.executable, "-m", "pytest", "-c", "pyproject.toml", "--nbval", chapter.stored]
    result = subprocess.run(command, cwd=BOOK_ROOT, capture_output=True, text=True)
    assert "2 failed, 3 passed" in result.stdout
