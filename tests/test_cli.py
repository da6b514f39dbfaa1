import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from typing import get_args, get_type_hints

import pytest

from affectlib import build, datasets
from affectlib.cli import main, simulate
from affectlib.datasets.simulation.layouts import LAYOUTS


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("cli") / "corpus"
    assert main(["simulate", "folder", str(path), "--seed", "1"]) == 0
    return str(path)


def test_help_imports_nothing_slow():
    command = [sys.executable, "-X", "importtime", "-m", "affectlib", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert all(
        name in result.stdout for name in ("build", "notebooks", "check", "simulate", "fetch")
    )
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "affectlib.cli" in imported
    assert not imported & {"numpy", "pandas", "nbformat", "joblib"}


def test_simulate_offers_every_layout():
    assert get_args(get_type_hints(simulate)["layout"]) == LAYOUTS


def test_check_passes_a_simulated_folder_and_fails_an_empty_one(folder, tmp_path, capsys):
    assert main(["check", folder]) == 0
    assert "is usable" in capsys.readouterr().out
    assert main(["check", str(tmp_path)]) == 1
    assert "cannot be used" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("build --emotion-corpus {empty}", "cannot be used"),
        ("build --depression-corpus {folder}", "belongs after --emotion-corpus"),
        ("build --emotion-corpus {folder} --emotion-corpus {folder}", "give one"),
        ("build --genders {folder}/recordings.csv", "no --emotion-corpus"),
        ("build --emotion-corpus {folder} --only 4", "run 17_own_corpus"),
        ("build --only 99", "no chapter '99'"),
        ("build --out {folder}/recordings.csv", "recordings.csv"),
        ("simulate folder {folder}", "empty"),
        ("notebooks {folder}", "not empty"),
        ("notebooks {folder}/recordings.csv", "recordings.csv"),
        ("fetch", "green"),
    ],
)
def test_a_fault_gives_one_line(arguments, message, folder, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("AFFECTLIB_OPEN_DATA", str(tmp_path))
    assert main([word.format(folder=folder, empty=tmp_path) for word in arguments.split()]) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert message in line
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    "arguments",
    [
        ["bild"],
        ["check", "absent"],
        ["build", "--emotion-corpus", ""],
        ["build", "--out", ""],
        ["build", "--depression-corpus", ".", "--depression-corpus", ".."],
        ["build", "--only"],
        ["build", "--jobs", "0"],
        ["build", "--seed", "-1"],
    ],
)
def test_misuse_is_refused_before_any_work(arguments):
    assert main(arguments) == 2


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("", {}),
        ("--only 04 05 --only 6 --out ~/x", {"only": ("04", "05", "6"), "out": Path.home() / "x"}),
        ("--jobs -1 --scheduler tcp://there:1", {"jobs": -1, "scheduler": "tcp://there:1"}),
        ("--no-solutions --seed 7", {"solutions": False, "seed": 7}),
        ("--emotion-corpus . --emotion-corpus ..", {"emotion_corpus": (Path(), Path(".."))}),
        (
            "--depression-corpus=. --genders ..",
            {"depression_corpus": Path(), "genders": Path("..")},
        ),
    ],
)
def test_build_passes_its_options_on_and_prints_the_page(arguments, expected, monkeypatch, capsys):
    seen = []
    monkeypatch.setattr(build, "build_book", lambda options: seen.append(options) or "index.html")
    assert main(["build", *arguments.split()]) == 0
    [options] = seen
    options = replace(options, only=(*options.only,), emotion_corpus=(*options.emotion_corpus,))
    assert options == build.BuildOptions(**expected)
    assert capsys.readouterr().out == "index.html\n"


def test_fetch_says_that_a_mirror_was_only_checked(open_data, monkeypatch, capsys):
    monkeypatch.setenv("AFFECTLIB_OPEN_DATA", str(datasets.fetch("green")["green"].parent))
    assert main(["fetch"]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert lines and all("mirror" in line and "in the cache" not in line for line in lines)
