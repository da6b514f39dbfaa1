"""Run by release 0.2.0: store, in the working folder, the things that its users stored."""

import ast
import importlib
import json
import pickle
import re
import sys
from pathlib import Path
from unittest.mock import MagicMock

import numpy as np
import scipy.linalg

# The release compiles its loops with Numba. They are valid Python, but for one call to LAPACK.
numba = MagicMock()
numba.njit = lambda function, **options: function
numba.register_jitable = lambda **options: lambda function: function
for name in ("numba", "numba.extending", "llvmlite", "llvmlite.binding"):
    sys.modules[name] = numba


def inverse_root(gram, ridge):
    lower = scipy.linalg.cholesky(np.tril(gram) + np.diag(ridge), lower=True)
    return scipy.linalg.solve_triangular(lower, np.eye(len(ridge)), lower=True)


sys.modules["affectlib.rvm._cholesky"] = MagicMock(inverse_root=inverse_root)
# It also keeps recent features in memory with cachetools. This cache has no room for any.
nothing = MagicMock(get=lambda key: None, getsizeof=lambda rows: 1, maxsize=0)
sys.modules["cachetools"] = MagicMock(LRUCache=lambda *arguments: nothing)

from sklearn.linear_model import Ridge  # noqa: E402

import affectlib  # noqa: E402
from affectlib import RVMClassifier, RVMRegressor, StaircaseRegressor  # noqa: E402
from affectlib import depression as d  # noqa: E402
from affectlib import emotion as e  # noqa: E402
from affectlib.build import book, copy_notebooks  # noqa: E402
from affectlib.datasets import daic, load_corpus, write_simulated  # noqa: E402


def dump(name, value):
    Path(f"{name}.pickle").write_bytes(pickle.dumps(value))


def store_estimators():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(80, 6))
    y = 2 * X[:, 0] - X[:, 3] + 0.3 * rng.normal(size=80)
    for name, (model, target) in {
        "regressor": (RVMRegressor(), y),
        "kernel regressor": (RVMRegressor(kernel="rbf", max_iter=20), y),
        "classifier": (RVMClassifier(max_iter=10), y > 0),
        "kernel classifier": (RVMClassifier(kernel="rbf", max_iter=10), np.digitize(y, [-1, 1])),
        "staircase": (StaircaseRegressor(4, 5), y),
    }.items():
        dump(name, model.fit(X, target))
        methods = [
            each for each in ("predict", "predict_proba", "transform") if hasattr(model, each)
        ]
        expected = {method: getattr(model, method)(X) for method in methods}
        if isinstance(model, RVMRegressor):
            expected["std"] = model.predict(X, return_std=True)[1]
            expected["step 1"] = model.at_step(1).predict(X)
        dump(f"{name}, expected", (X, target, expected))


def store_systems(systems, corpus):
    for name, system in systems.items():
        system.fit(corpus.partition("train"))
        dump(f"{name}, expected", system.predict(corpus.partition("dev")))
        dump(name, system)


def store_emotion():
    write_simulated("folder", "plain")
    corpus = load_corpus("plain")
    dump(
        "plain", {r.id: (r.partition, r.speaker, dict(r.ratings), dict(r.features)) for r in corpus}
    )
    rvm = RVMRegressor(max_iter=4)
    joined = e.FeatureFusion(rvm, delay=1.0)
    first = e.FirstStage.per_modality(rvm, ["face", "pulse"], delay=1.0)
    stairs = e.FirstStage.per_modality(StaircaseRegressor(3, 2), ["pulse"], stride=1.0)
    systems = {
        "FeatureFusion": joined,
        "selected frames": e.FeatureFusion(
            e.linear_svr(0.01), select=e.RandomFrames(e.LargeChanges(1.0, 0.05, 1.0))
        ),
        "DecisionFusion": e.DecisionFusion(first, Ridge()),
        "OAFusion": e.OAFusion(first, rvm, 1.0),
        "OARegression": e.OARegression(first, rvm, 1.0, staircases=stairs),
        "PerGender": e.PerGender(joined),
        "StepSearch": e.StepSearch(joined, (1, 3)),
        "BestOf": e.BestOf({"joined": joined, "ridge": e.FeatureFusion(Ridge())}),
        "Average": e.Average([joined, e.FeatureFusion(Ridge())]),
        "Calibrated": e.Calibrated(joined),
    }
    store_systems(systems, corpus)


def store_depression():
    daic.write_daic("interviews", zipped=False, fraction=0.3)
    voting = d.VotingSystem(d.Vtc(d.Speech("scf"), 6.0, 3.0), d.vtc_classifier(3))
    regression = d.RegressionSystem(d.Face("pose", 1.0), d.linear_svr(0.01))
    systems = {
        "VotingSystem": voting,
        "RegressionSystem": regression,
        "LogisticFusion": d.LogisticFusion([voting, regression], stacking_folds=0),
        "Search": d.Search(regression, {"threshold": [5, 7]}, cv=2),
    }
    store_systems(systems, daic.load_interviews("interviews"))


def store_output_folder():
    """Build the toy book, with a stand-in for Sphinx, which is slow."""
    from tests.build.toy import make_book

    def render(folder):
        (folder / "html" / "_sources" / "notebooks").mkdir(parents=True)
        (folder / "html" / "index.html").write_text("0.2.0")
        return folder / "html"

    book.render = render
    options = book.BuildOptions(out=Path("out"), seed=3)
    book.build_book(options, root=make_book(Path("toy").resolve()))


def store_names(root):
    """List the names on the API page: those of its table, and what its modules export."""
    page = (root / "book" / "manual" / "api.md").read_text(encoding="utf-8")
    names = [f"affectlib.{name}" for name in re.findall(r"`~[\w.]+\.(\w+)`", page)]
    for path in re.findall(r"automodule:: (\S+)", page):
        module = importlib.import_module(path)
        body = ast.parse(Path(module.__file__).read_text(encoding="utf-8")).body
        defined = [node for node in body if isinstance(node, ast.FunctionDef | ast.ClassDef)]
        shown = [node.name for node in defined if ast.get_docstring(node) and node.name[0] != "_"]
        names += [f"{path}.{name}" for name in getattr(module, "__all__", shown)]
    Path("names.json").write_text(json.dumps(sorted(set(names) - {"affectlib.metrics.Traces"})))


release = Path(sys.argv[1])
assert Path(affectlib.__file__).is_relative_to(release)
with np.errstate(all="ignore"):  # as in compiled code
    store_estimators()
    store_emotion()
    store_depression()
store_output_folder()
store_names(release)
copy_notebooks(Path("copies"))
