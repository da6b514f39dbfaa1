import subprocess
import sys

import pytest

from affectlib import build
from affectlib.cli import main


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
        [],
        ["check", "absent"],
        ["build", "--emotion-corpus", ""],
        ["build", "--depression-corpus", ".", "--depression-corpus", ".."],
        ["build", "--jobs", "0"],
        ["build", "--seed", "-1"],
    ],
)
def test_misuse_is_refused_before_any_work(arguments):
    with pytest.raises(SystemExit, match="2"):
        main(arguments)


def test_build_passes_its_options_on_and_prints_the_page(monkeypatch, capsys):
    seen = []
    monkeypatch.setattr(build, "build_book", lambda options: seen.append(options) or "index.html")
    arguments = "build --only 4 5 --only 6 --jobs -1 --scheduler there --seed 3 --no-solutions"
    assert main(arguments.split()) == 0
    assert seen == [
        build.BuildOptions(
            emotion_corpus=[],
            only=["4", "5", "6"],
            jobs=-1,
            scheduler="there",
            seed=3,
            solutions=False,
        )
    ]
    assert capsys.readouterr().out == "index.html\n"
