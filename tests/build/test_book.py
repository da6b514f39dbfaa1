"""Whole builds of a toy book. Most stand in for the kernel and Sphinx, which are slow to start."""

import csv
import json
import shutil
from dataclasses import replace

import nbformat
import pytest
from nbformat.v4 import new_output

from affectlib import datasets
from affectlib.build import BuildError, BuildOptions, book, build_book
from affectlib.build.chapters import find_chapters, read_notebook, select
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


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("AFFECTLIB_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(scope="module")
def simulated(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpora") / "plain"
    datasets.write_simulated("folder", folder)
    return folder


@pytest.fixture
def plain(simulated, tmp_path):
    return shutil.copytree(simulated, tmp_path / "plain")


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
        shutil.copytree(folder / "notebooks", folder / "html" / "_sources" / "notebooks")
        (folder / "html" / "index.html").touch()
        return folder / "html"

    def run(options, failures=None, say=lambda text: None):
        ran = {}

        def execute(runner, name, source, given):
            if name in (failures or {}):
                raise ChapterError(name, failures[name], "the cause", "the traceback")
            ran[name] = {"siblings": snapshot_names(runner), **given}
            notebook = nbformat.from_dict(source)
            notebook.cells[2].outputs = [new_output("stream", text=f"seed {given.get('seed')}")]
            return notebook

        monkeypatch.setattr(Runner, "execute", execute)
        build_book(options, root=root, say=say)
        return ran

    def snapshot_names(runner):
        return sorted(path.stem for path in runner.folder.glob("*.ipynb"))

    monkeypatch.setattr(book, "render", render)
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
        cells = read_notebook(options.out / folder / "01_first.ipynb").cells
        assert [c.source for c in cells if "options =" in c.source] == ["options = {'seed': 7}"]
    assert text_of(options, "claims.csv").startswith("claim,corpus,dimension,difference")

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


def test_a_chapter_runs_again_when_anything_behind_it_changes(build, options, root, plain, cache):
    add_chapter(root, "02_second", "run.own_corpus()")
    options = replace(options, emotion_corpus=[plain], out=plain / "out")
    assert len(build(options)) == 2
    assert not build(options)

    add_chapter(root, "01_first", "print('edited')")
    assert list(build(options)) == ["01_first"]
    for table in (next(plain.glob("ratings/*/*.csv")), plain / "recordings.csv"):
        table.write_bytes(table.read_bytes() + b"\n")
        assert list(build(options)) == ["02_second"]
    (root / "data_manifest").mkdir()
    (root / "data_manifest" / "settings.toml").touch()
    assert len(build(options)) == 2
    for entry in cache.glob("*/run_chapter/*.pkl"):
        entry.write_text("damaged")
    assert len(build(options)) == 2

    record = json.loads(text_of(options, "record.json"))
    assert "recordings.csv" in record["inputs"][0]["files"]
    assert "affectlib/report/slider.js" in record["code"]
    assert {"python", "numpy"} <= set(record["versions"])


def test_files_that_are_not_read_change_nothing(build, options, root, plain):
    add_chapter(root, "02_second", "run.own_corpus()")
    (root / "data_manifest").mkdir()
    options = replace(options, emotion_corpus=[plain])
    build(options)
    for path in (plain / ".DS_Store", plain / "notes.txt", root / "data_manifest" / ".DS_Store"):
        path.write_text("new")
    assert not build(options)


def test_results_that_a_build_would_drop_are_kept_and_named(build, options):
    build(replace(options, seed=1))
    before, said = text_of(options, "notebooks/02_second.ipynb"), []
    build(replace(options, seed=2, only=["1"]), say=said.append)
    [kept] = (options.out / "earlier").iterdir()
    assert text_of(options, kept / "notebooks" / "02_second.ipynb") == before
    assert "02_second" in said[-1] and str(kept) in said[-1]
    assert not build(replace(options, seed=1))  # and the first command restores its book at once


def test_a_corpus_reaches_only_its_chapters_and_no_page(build, options, root, plain):
    add_chapter(root, "03_own", "run.own_corpus()")
    options = replace(options, emotion_corpus=[plain], seed=7)
    with pytest.raises(BuildError, match=r"--only names reads .*plain\. To use it, run 03_own"):
        build(replace(options, only=["1"]))
    ran = build(options)
    assert [name for name in ran if "emotion_corpus" in ran[name]] == ["03_own"]
    assert str(plain) in text_of(options, "notebooks/03_own.ipynb")
    assert str(plain) not in text_of(options, "html/_sources/notebooks/03_own.ipynb")

    build(replace(options, emotion_corpus=[]))
    assert str(plain) in next(options.out.glob("earlier/*/notebooks/03_own.ipynb")).read_text()


def test_absent_open_data_gives_stored_outputs_only_in_its_own_chapters(
    build, options, root, plain, monkeypatch
):
    def fetch(name, progress):
        assert progress
        if name in absent:
            raise datasets.OpenDataUnavailableError("offline")

    monkeypatch.setattr(datasets, "fetch", fetch)
    absent = ["green"]
    add_chapter(root, "03_green", "load_green()", tags=["open-data"])
    add_chapter(root, "04_emodb", "load_emodb()", tags=["open-data"])
    add_chapter(root, "05_all", tags=["open-data", "any-corpus"])
    options = replace(options, emotion_corpus=[plain])
    assert sorted(build(options)) == ["01_first", "02_second", "04_emodb", "05_all"]
    assert "could not be fetched" in text_of(options, "notebooks/03_green.ipynb")
    assert "stored" in json.loads(text_of(options, "record.json"))["chapters"]["03_green"]
    absent.clear()
    assert sorted(build(options)) == ["03_green", "05_all"]


def test_the_ledger_sees_the_other_chapters_and_follows_their_changes(build, options, root):
    add_chapter(root, "03_ledger", tags=["ledger"])
    assert build(options)["03_ledger"]["siblings"] == ["01_first", "02_second"]
    add_chapter(root, "01_first", "print('edited')")
    assert list(build(options)) == ["01_first", "03_ledger"]


def test_a_second_ledger_does_not_run_again_because_of_the_first(build, options, root):
    for name in ("03_ledger", "04_ledger"):
        add_chapter(root, name, tags=["ledger"])
    build(options)
    assert build(options) == {}


@pytest.mark.parametrize(("layout", "is_named"), [("recola-2015", True), ("folder", False)])
def test_a_build_on_a_papers_corpus_names_the_page_to_send(build, options, root, layout, is_named):
    add_chapter(root, "01_first", "run.emotion_corpus(2015), run.own_corpus()")
    datasets.write_simulated(layout, corpus := root.parent / "corpus")
    page = options.out / "html" / "notebooks" / "25_reproduction.html"
    said = []
    build(replace(options, emotion_corpus=[corpus]), say=said.append)
    assert said[-1].endswith(str(page)) == is_named


def test_a_build_without_solutions_removes_those_of_the_last(build, options):
    build(options)
    build(replace(options, solutions=False, only=["first"]))
    notebooks = [*options.out.glob("notebooks/*.ipynb"), *options.out.glob("html/**/*.ipynb")]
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
