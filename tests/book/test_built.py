"""One build from an installed wheel: its files, links and API page."""

import csv
import functools
import importlib
import inspect
import json
import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from bs4 import BeautifulSoup

import affectlib
from affectlib.build.chapters import find_chapters
from affectlib.build.provenance import checksums
from affectlib.report import papers, records

CHAPTERS = find_chapters()


def test_the_wheel_finds_its_own_book(installed_python, wheel_install):
    root = installed_python("-c", "from affectlib.resources import BOOK_ROOT; print(BOOK_ROOT)")
    assert Path(root.strip()) == wheel_install / "affectlib" / "_book"


def test_a_git_url_installs_the_same_files_as_the_wheel(git_install, wheel_install):
    from_git, from_wheel = (
        {name: value for name, value in checksums(site / "affectlib").items() if ".pyc" not in name}
        for site in (git_install, wheel_install)
    )
    assert {"_book/_toc.yml", "_book/data_manifest/published.csv"} <= set(from_git)
    assert from_git == from_wheel


def test_other_parameters_give_other_results_for_the_same_cells(built):
    def key(line):
        return tuple(str(line[name]) for name in records.RESULT_COLUMNS[:5])

    with (built / "results.csv").open(encoding="utf-8", newline="") as file:
        lines = list(csv.DictReader(file))
    stored = {key(line): line["value"] for line in records.results(c.stored for c in CHAPTERS)}
    assert set(map(key, lines)) == set(stored)
    computed = {key(line): float(line["value"]) for line in lines if line["status"] == "computed"}
    assert {("2015", "2"), ("2015", "3")} <= {cell[:2] for cell in computed}
    assert any(value != stored[cell] for cell, value in computed.items())


def test_the_record_and_the_exports_are_written(built):
    record = json.loads((built / "record.json").read_bytes())
    assert record["seed"] == 1
    assert record["inputs"][0]["files"]
    assert list(record["chapters"].values()).count("run") == 4  # with the two ledgers
    for pattern in ("tables/*table-2015-3.csv", "tables/*table-2015-3.tex", "figures/*.pdf"):
        assert any(built.glob(pattern))


def test_no_page_holds_a_path_of_this_machine(built):
    scratch = str(built.parent.parent).encode()  # holds the install, the corpus and the output
    files = filter(Path.is_file, (built / "html").rglob("*"))
    assert [path for path in files if scratch in path.read_bytes()] == []


@functools.cache
def parsed(path):
    return BeautifulSoup(path.read_bytes(), "html.parser")


@functools.cache
def ids_in(path):
    return {element["id"] for element in parsed(path).select("[id]")}


def test_every_link_within_the_book_leads_somewhere(built, page_name):
    path = built / "html" / page_name
    for href in {link["href"] for link in parsed(path).select("a[href]")}:
        address = urlsplit(href)
        if not address.scheme:
            target = (path.parent / unquote(address.path)).resolve() if address.path else path
            assert target.is_file(), href
            assert not address.fragment or unquote(address.fragment) in ids_in(target), href


def test_the_index_links_every_table_of_the_papers(built):
    links = parsed(built / "html" / "book" / "paper-index.html").select("article a[href]")
    anchors = {urlsplit(link["href"]).fragment for link in links}
    assert {f"table-{paper}-{table}" for paper, table in papers.TITLES} <= anchors


def api_entries(built):
    page = parsed(built / "html" / "book" / "manual" / "api.html")
    return {entry["id"]: entry.get_text() for entry in page.select("dt.sig[id]")}


@pytest.mark.parametrize("package", ["rvm", "emotion", "depression"])
def test_the_api_shows_each_estimator_with_its_methods_and_defaults(built, package):
    entries, module = api_entries(built), importlib.import_module(f"affectlib.{package}")
    exported = {name: getattr(module, name) for name in module.__all__}
    estimators = {name: each for name, each in exported.items() if hasattr(each, "get_params")}
    assert estimators
    for name, estimator in estimators.items():
        entry = f"{module.__name__}.{name}"
        for method in ("fit", "predict", "transform", "score", "at_step", "get_params"):
            assert (f"{entry}.{method}" in entries) == hasattr(estimator, method), (name, method)
        for parameter in inspect.signature(estimator).parameters.values():
            if isinstance(parameter.default, int | float | str):
                assert f"{parameter.name}={parameter.default!r}" in entries[entry]


def test_the_api_lists_the_top_level_names_and_none_of_the_machinery(built):
    entries = api_entries(built)
    assert set(affectlib.__all__) <= {entry.rpartition(".")[2] for entry in entries}
    assert [entry for entry in entries if re.search(r"\.(build|report)\.|_request$", entry)] == []
