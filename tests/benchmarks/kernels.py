"""Small kernel problems, fitted to convergence."""

import subprocess
import sys
from dataclasses import replace
from functools import partial
from math import nan

import numpy as np
from fastrvm import RVC, RVR
from sklearn.metrics import r2_score
from sklearn.metrics.pairwise import rbf_kernel
from sklearn_rvm import EMRVR

from affectlib.rvm import RVMClassifier, RVMRegressor
from tests.benchmarks.harness import Comparison, Section, measure
from tests.rvm.literal import literal_fit

GAMMAS = {"sinc": 10.0, "surface": 0.5}


def sample(name, n_samples, seed):
    rng = np.random.default_rng(seed)
    X = rng.uniform(-1, 1, (n_samples, 1 if name == "sinc" else 5))
    if name == "sinc":
        truth = np.sinc(3 * X[:, 0])
    else:
        truth = np.sin(3 * X[:, 0] * X[:, 1]) + X[:, 2] ** 2 + X[:, 3] / 2
    return X, truth + 0.1 * rng.normal(size=n_samples)


def compare(name, n_samples, classify, slow_peers):
    (X, y), (X_test, y_test), gamma = (
        sample(name, n_samples, 0),
        sample(name, 2000, 1),
        GAMMAS[name],
    )
    if classify:
        y, y_test = y > np.median(y), y_test > np.median(y)
    models = {
        "affectlib": (RVMClassifier if classify else RVMRegressor)(),
        "fastrvm": RVC() if classify else RVR(),
    }
    if slow_peers:
        models["sklearn-rvm"] = EMRVR(bias_used=False)
    results = [
        measure(
            label,
            partial(model.set_params(kernel="rbf", gamma=gamma).fit, X, y),
            lambda _, model=model: f"{model.score(X_test, y_test):.4f}",
        )
        for label, model in models.items()
    ]
    if slow_peers:
        held_out = rbf_kernel(X_test, X, gamma=gamma)
        results.append(
            measure(
                "literal NumPy",
                lambda: literal_fit(rbf_kernel(X, gamma=gamma), y, 10_000),
                lambda steps: f"{r2_score(y_test, held_out @ steps[-1][-1]):.4f}",
            )
        )
    task = f"Kernel {'classifier' if classify else 'regressor'}"
    headline = task if (name, n_samples) == ("surface", 2000) else ""
    return Comparison(f"{name}, {n_samples:,} samples", results, headline)


def regression(options):
    for name in GAMMAS:
        for n_samples in 500, 2000, 5000:
            slow_peers = n_samples == 500 and (name == "sinc" or options.thorough)
            yield compare(name, n_samples, classify=False, slow_peers=slow_peers)


def classification(options):
    for name, n_samples in ("surface", 500), ("surface", 2000), ("sinc", 5000):
        yield compare(name, n_samples, classify=True, slow_peers=False)


SCRIPT = """
import numpy as np
from {} import {} as Model
X = np.random.default_rng(0).uniform(-1, 1, (500, 1))
Model(kernel="rbf", gamma=10.0).fit(X, np.sinc(3 * X[:, 0]) + 0.1 * np.sin(np.arange(500)))
"""


def start_up(options):
    def timed(package, estimator):
        command = [sys.executable, "-c", SCRIPT.format(package, estimator)]
        result = measure(package, partial(subprocess.run, command, check=True))
        return replace(result, megabytes=nan)

    results = [timed("affectlib", "RVMRegressor"), timed("fastrvm", "RVR")]
    yield Comparison("500 samples", results, "A first small script")


SECTIONS = {
    "kernel-regression": Section(
        "Kernel regression",
        "A Gaussian kernel and each one's default rules, on a noisy sinc in one dimension and a "
        "curved surface in five. The time includes the kernel matrix. sklearn-rvm uses expectation "
        "maximisation; literal NumPy is the tests' version of the printed equations.",
        "Held-out R²",
        regression,
        sizes=("papers",),
    ),
    "kernel-classification": Section(
        "Kernel classification",
        "The same problems, cut at the median.",
        "Held-out accuracy",
        classification,
        sizes=("papers",),
    ),
    "start-up": Section(
        "Start-up",
        "A whole script that imports the estimator and fits 500 samples.",
        "",
        start_up,
        sizes=("papers",),
    ),
}
