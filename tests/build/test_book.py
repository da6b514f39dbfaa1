"""Whole builds of a toy book. Most stand in for the kernel and Sphinx, which are slow to start."""

import csv
import json
from dataclasses import replace

import nbformat
import pytest
from nbformat.v4 import new_output

from affectlib.build import BuildError, BuildOptions, book, build_book
from affectlib.build.chapters import find_chapters, select
from affectlib.build.errors import ChapterError
from affectlib.build.execute import Runner
from affectlib.build.refresh import refresh
from tests.build.toy import add_chapter, make_book, snapshot

TABLE = """
    import matplotlib.pyplot as plt
    from affectlib import report
    from affectlib.corpus import Source

    report.start(**options)
    source = Source("RECOLA", "simulated", "2015")
    table = report.PaperTable(2015, {number}, source, "paper")
    for row in table.rows:
        if not row.startswith("Baseline"):
            table[row] = dict.fromkeys(["arousal", "valence"], options.get("seed", 0) / 10)
    report.figure(plt.figure(), "blank-{number}", caption="Blank", alt="Nothing")
    table
"""


@pytest.fixture
def root(tmp_path):
    return make_book(tmp_path / "source")


@pytest.fixture
def options(tmp_path):
    return BuildOptions(out=tmp_path / "out")


@pytest.fixture
def build(root, monkeypatch):
    """Build with stand-ins, and return the chapters that ran. ``failures`` maps name to error."""

    def render(folder):
        (folder / "html" / "_sources" / "notebooks").mkdir(parents=True)
        (folder / "html" / "index.html").touch()
        return folder / "html"

    def run(options, failures=None):
        ran = {}

        def execute(runner, name, source, given):
            if name in (failures or {}):
                raise ChapterError(name, failures[name], "the cause", "the traceback")
            ran[name] = {"workers": runner.workers, "siblings": snapshot_names(runner), **given}
            notebook = nbformat.from_dict(source)
            notebook.cells[2].outputs = [new_output("stream", text=f"seed {given.get('seed')}")]
            return notebook

        monkeypatch.setattr(Runner, "execute", execute)
        build_book(options, root=root, say=lambda text: None)
        return ran

    def snapshot_names(runner):
        return sorted(path.stem for path in runner.folder.glob("*.ipynb"))

    monkeypatch.setattr(book, "render", render)
    monkeypatch.setattr(book, "check_inputs", lambda *arguments: None)
    return run


def text_of(options, name):
    return (options.out / name).read_text(encoding="utf-8")


def test_a_real_partial_build_exports_its_own_results_and_marks_the_rest(root, options):
    add_chapter(root, "01_first", TABLE.format(number=2))
    assert refresh([add_chapter(root, "02_second", TABLE.format(number=3))]) == []
    sources = snapshot(root)

    index = build_book(replace(options, only=["1"], seed=7, solutions=False), root=root)

    assert index == options.out / "html" / "index.html"
    assert index.exists()
    assert snapshot(root) == sources
    lines = csv.DictReader(text_of(options, "results.csv").splitlines())
    ours = {(x["table"], x["value"], x["status"]) for x in lines if x["status"] != "quoted"}
    assert ours == {("2", "0.7", "computed"), ("3", "", "needs a run of 02_second")}
    assert sorted(path.suffix for path in (options.out / "tables").iterdir()) == [".csv", ".tex"]
    assert (options.out / "figures" / "blank-2.pdf").read_bytes().startswith(b"%PDF")
    assert "did not run this chapter" in text_of(options, "html/notebooks/02_second.html")
    assert "did not run this chapter" not in text_of(options, "html/notebooks/01_first.html")
    for folder in ("notebooks", "html/_sources/notebooks"):
        assert "> **Warning**" in text_of(options, f"{folder}/02_second.ipynb")
        assert ("'seed': 7" in text_of(options, f"{folder}/01_first.ipynb")) == ("/" not in folder)

    for path in filter(lambda path: path.is_file(), options.out.rglob("*")):
        assert b"quagga" not in path.read_bytes().lower(), f"{path} holds a solution"
    for path, content in snapshot(options.out / "html").items():
        assert str(options.out).encode() not in content, f"{path} holds a path"


def test_a_sphinx_warning_stops_the_build(root, options):
    (root / "book" / "index.md").write_text("# Toy\n\n[A link](absent.md)\n")
    for chapter in find_chapters(root):
        chapter.script.unlink()
    with pytest.raises(BuildError, match=r"did not render(.|\n)*absent") as caught:
        build_book(options, root=root)
    assert "Traceback" not in str(caught.value)


def test_a_failure_leaves_the_last_book_and_the_next_build_resumes(build, options):
    build(options)
    good = snapshot(options.out)
    other = replace(options, seed=1, jobs=1)
    with pytest.raises(BuildError, match="chapter 02_second failed: KeyError: the cause"):
        build(other, {"02_second": "KeyError"})
    assert snapshot(options.out) == good
    assert "the traceback" in text_of(options, ".affectlib/failure.log")
    assert list(build(other)) == ["02_second"]
    assert "seed 1" in text_of(options, "notebooks/01_first.ipynb")


def test_a_chapter_runs_again_when_anything_behind_it_changes(build, options, root, tmp_path):
    ratings = tmp_path / "corpus" / "ratings.csv"
    ratings.parent.mkdir()
    ratings.write_text("1")
    options = replace(options, emotion_corpus=[ratings.parent], out=ratings.parent / "out")
    assert len(build(options)) == 2
    assert not build(options)

    add_chapter(root, "01_first", "print('edited')")
    assert list(build(options)) == ["01_first"]
    ratings.write_text("2")
    assert len(build(options)) == 2
    (root / "data_manifest").mkdir()
    (root / "data_manifest" / "settings.toml").touch()
    assert len(build(options)) == 2
    next(options.out.glob(".affectlib/finished/*/chapter.ipynb")).write_text("damaged")
    assert len(build(options)) == 1

    record = json.loads(text_of(options, "record.json"))
    assert list(record["inputs"][0]["files"]) == ["ratings.csv"]
    assert {"python", "numpy"} <= set(record["versions"])


def test_a_users_corpus_runs_alone_and_never_reaches_open_data_chapters(build, options, root):
    add_chapter(root, "03_open", tags=["open-data"])
    ran = build(replace(options, depression_corpus=root / "book"))
    assert ran["01_first"]["depression_corpus"] == str(root / "book")
    assert ran["01_first"]["workers"] == 1
    assert "depression_corpus" not in ran["03_open"]


def test_absent_open_data_gives_stored_outputs_only_in_its_own_chapters(build, options, root):
    add_chapter(root, "03_open", tags=["open-data"])
    with pytest.raises(ChapterError):
        build(options, {"01_first": "OpenDataUnavailableError"})
    build(replace(options, seed=1), {"03_open": "OpenDataUnavailableError"})
    assert "could not be fetched" in text_of(options, "notebooks/03_open.ipynb")
    assert "stored" in json.loads(text_of(options, "record.json"))["chapters"]["03_open"]
    assert list(build(replace(options, seed=1))) == ["03_open"]


def test_the_ledger_sees_the_other_chapters_and_follows_their_changes(build, options, root):
    add_chapter(root, "03_ledger", tags=["ledger"])
    assert build(options)["03_ledger"]["siblings"] == ["01_first", "02_second"]
    add_chapter(root, "01_first", "print('edited')")
    assert list(build(options)) == ["01_first", "03_ledger"]


def test_a_build_without_solutions_removes_those_of_the_last(build, options):
    build(options)
    build(replace(options, solutions=False, only=["first"]))
    notebooks = list(options.out.rglob("*.ipynb"))
    assert notebooks
    assert not any(b"quagga" in path.read_bytes() for path in notebooks)


@pytest.mark.parametrize("out", [".", "book/out"])
def test_the_sources_are_no_place_for_output(build, root, out):
    sources = snapshot(root)
    with pytest.raises(BuildError, match="another --out"):
        build(BuildOptions(out=root / out))
    assert snapshot(root) == sources


def test_chapters_are_chosen_by_number_title_or_file(root):
    chapters = find_chapters(root)
    for name in ("2", "02", "second", "02_second", "notebooks/02_second.ipynb"):
        assert select(chapters, [name]) == chapters[1:]
    with pytest.raises(BuildError, match=r"no chapter .9.\. The chapters are 01_first, 02_second"):
        select(chapters, ["9"])
