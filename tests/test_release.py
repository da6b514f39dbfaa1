"""What users stored or wrote with release 0.2.0 still works. The release itself stores it."""

import ast
import inspect
import json
import os
import pickle
import pkgutil
import re
import shutil
import subprocess
import sys
from annotationlib import Format
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import clone

from affectlib import load_corpus
from affectlib.build import BuildOptions, build_book
from affectlib.build.chapters import read_notebook
from affectlib.build.execute import Runner
from affectlib.datasets.daic import load_interviews
from tests.build.toy import make_book

RELEASE = "9c8a7c5"
ROOT = Path(__file__).parents[1]
ESTIMATORS = ["regressor", "kernel regressor", "classifier", "kernel classifier", "staircase"]
EMOTION = [
    *("FeatureFusion", "selected frames", "DecisionFusion", "OAFusion", "OARegression"),
    *("PerGender", "StepSearch", "BestOf", "Average", "Calibrated"),
]
DEPRESSION = ["VotingSystem", "RegressionSystem", "LogisticFusion", "Search"]


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    """The release's source tree. A shallow clone lacks it: ``git fetch --unshallow``."""
    folder = tmp_path_factory.mktemp("release")
    subprocess.run(["git", "archive", "-o", folder / "all.tar", RELEASE], cwd=ROOT, check=True)
    shutil.unpack_archive(folder / "all.tar", folder)
    return folder


@pytest.fixture(scope="module")
def stored(release, tmp_path_factory):
    folder = tmp_path_factory.mktemp("stored")
    environment = {"PYTHONPATH": str(release), "AFFECTLIB_CACHE": str(folder / "cache")}
    command = [sys.executable, ROOT / "tests" / "release" / "store.py", release]
    subprocess.run(command, cwd=folder, env=os.environ | environment, check=True)
    return folder


def load(stored, name):
    return pickle.loads((stored / f"{name}.pickle").read_bytes())


def assert_same(found, expected):
    """Compare arrays, or nested dictionaries of them."""
    if isinstance(expected, dict):
        assert set(found) >= set(expected)
        for key in expected:
            assert_same(found[key], expected[key])
    else:
        np.testing.assert_allclose(found, expected, rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize("name", ESTIMATORS)
def test_a_pickled_estimator_predicts_the_same_and_fits_again(stored, name):
    model, (X, y, expected) = load(stored, name), load(stored, f"{name}, expected")
    if "std" in expected:
        assert_same(model.predict(X, return_std=True)[1], expected.pop("std"))
        assert_same(model.at_step(1).predict(X), expected.pop("step 1"))
    assert_same({method: getattr(model, method)(X) for method in expected}, expected)
    assert clone(model).fit(X, y).score(X, y) > 0.6


@pytest.mark.parametrize("name", EMOTION + DEPRESSION)
def test_a_pickled_system_predicts_the_same_and_fits_again(stored, name):
    is_emotion = name in EMOTION
    corpus = load_corpus(stored / "plain") if is_emotion else load_interviews(stored / "interviews")
    system, expected = load(stored, name), load(stored, f"{name}, expected")
    assert_same(system.predict(corpus.partition("dev")), expected)
    again = clone(system).fit(corpus.partition("train"))
    assert set(again.predict(corpus.partition("dev"))) >= set(expected)


def test_a_plain_folder_reads_the_same(stored):
    corpus, expected = load_corpus(stored / "plain"), load(stored, "plain")
    assert [recording.id for recording in corpus] == list(expected)
    for recording in corpus:
        partition, speaker, ratings, features = expected[recording.id]
        assert (recording.partition, recording.speaker) == (partition, speaker)
        assert_same(recording.ratings, ratings)
        assert_same(recording.features, features)


def test_an_output_folder_is_built_into_again_and_loses_no_result(stored, tmp_path):
    out = stored / "out"
    second = (out / "notebooks" / "02_second.ipynb").read_bytes()
    index = build_book(BuildOptions(out=out, only=["1"]), root=make_book(tmp_path))
    assert index.read_text(encoding="utf-8") != "0.2.0"
    assert second in [path.read_bytes() for path in out.rglob("02_second.ipynb")]


@pytest.mark.parametrize("number", ["02", "04", "13", "23"])
def test_a_notebook_copy_runs(stored, number):
    [path] = (stored / "copies").glob(f"{number}_*.ipynb")
    executed = Runner(path.parent, 2).execute(path.stem, read_notebook(path))
    assert all(cell.execution_count for cell in executed.cells if cell.cell_type == "code")


def test_the_names_on_the_api_page_import(stored):
    names = json.loads((stored / "names.json").read_bytes())
    assert {"affectlib.ccc", "affectlib.emotion.OAFusion", "affectlib.evaluation.score"} < {*names}
    assert [name for name in names if resolve(name) is None] == []


def test_the_names_and_calls_of_the_notebooks_and_the_manual_are_valid(release):
    programs = {path.name: path.read_text("utf-8") for path in release.glob("notebooks/*.py")}
    for path in [release / "README.md", *release.glob("book/**/*.md")]:
        page = path.read_text("utf-8")
        scripts = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
        programs[path.name] = "\n".join(scripts + re.findall(r"(?m)^(?:>>>|\.\.\.) (.*)", page))
    assert {(name, fault) for name, code in programs.items() for fault in faults(code)} == set()


def test_a_lost_name_or_keyword_is_noticed():
    code = "from affectlib import report, gone\nreport.lost\nreport.start(sead=1)\nreport.start()"
    assert sorted(fault.split(":")[0] for fault in faults(code)) == [
        "affectlib.gone",
        "affectlib.report.lost",
        "affectlib.report.start",
    ]


def resolve(name):
    try:
        return pkgutil.resolve_name(name)
    except ImportError, AttributeError:
        return None


def faults(code):
    """Yield each name from affectlib that is gone, and each call that no longer fits."""
    nodes = list(ast.walk(ast.parse(code)))
    imported = {
        alias.asname or alias.name: f"{node.module}.{alias.name}"
        for node in nodes
        if isinstance(node, ast.ImportFrom) and node.module.startswith("affectlib")
        for alias in node.names
    }

    def full_name(node):
        first, *rest = ast.unparse(node).split(".")
        is_ours = first in imported and all(map(str.isidentifier, rest))
        return ".".join([imported[first], *rest]) if is_ours else None

    attributes = (full_name(node) for node in nodes if isinstance(node, ast.Attribute))
    yield from (
        name for name in {*imported.values(), *attributes} if name and resolve(name) is None
    )
    for call in (node for node in nodes if isinstance(node, ast.Call)):
        if (name := full_name(call.func)) and (function := resolve(name)):
            keywords = {keyword.arg: None for keyword in call.keywords if keyword.arg}
            try:
                signature = inspect.signature(function, annotation_format=Format.STRING)
                signature.bind_partial(*call.args, **keywords)
            except TypeError as error:
                yield f"{name}: {error}"
