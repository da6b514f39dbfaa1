"""The solver against a literal version of the equations, against fastrvm, and across BLASes."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from fastrvm._sparsebayes_bindings import Likelihood, SparseBayes
from numpy.testing import assert_allclose, assert_array_equal
from scipy.linalg import null_space

from affectlib.rvm import RVMClassifier, RVMRegressor
from affectlib.rvm._cholesky import inverse_root
from affectlib.rvm._solver import _revision, best_of
from tests.benchmarks.data import stacked
from tests.rvm.literal import literal_fit
from tests.rvm.problems import collinear


@pytest.mark.parametrize("estimator", [RVMRegressor, RVMClassifier])
def test_every_step_equals_the_literal_algorithm(estimator):
    classify, seen = estimator is RVMClassifier, set()
    for seed in range(8):
        X, y = collinear(seed)
        y = (y > 0).astype(float) if classify else y
        expected = literal_fit(X, y, 40 if classify else 300, classify)
        model = estimator(len(expected) - 1, rules="textbook", fit_intercept=False).fit(X, y)
        actions, columns, evidence, coefficients = zip(*expected, strict=True)
        assert tuple(model.trace_.action) == actions
        assert tuple(model.trace_.column) == columns
        assert_allclose(model.trace_.log_evidence, evidence, rtol=1e-4 if classify else 1e-9)
        ours = [model.at_step(step).coef_.ravel() for step in range(len(expected))]
        assert_allclose(ours, coefficients, atol=1e-3 if classify else 1e-8)
        seen.update(actions)
    assert seen >= {"start", "add", "re-estimate", "delete", "refuse", "stop"}


def test_centring_is_the_literal_algorithm_with_the_constant_projected_out():
    X, y = collinear(1)
    contrasts = null_space(np.ones((1, len(y)))).T
    *_, evidence, coefficients = literal_fit(contrasts @ X, contrasts @ y, 1000)[-1]
    model = RVMRegressor(rules="textbook").fit(X + 5, y + 3)
    assert_allclose(model.coef_, coefficients, atol=2e-3)
    assert model.trace_.log_evidence.iloc[-1] == pytest.approx(evidence, abs=1e-3)


@pytest.mark.parametrize("steps", [10, 30, 70])
@pytest.mark.parametrize("n_rows", [300, 2400])
def test_regression_agrees_with_fastrvm(steps, n_rows):
    X, y = stacked([0], n_rows, 320)
    peer = SparseBayes(iterations=steps).inference(X, y)
    model = RVMRegressor(steps, rules="textbook", fit_intercept=False).fit(X, y)
    order = np.argsort(peer["relevant_idx"])
    assert_array_equal(model.active_, peer["relevant_idx"][order])
    assert_allclose(model.coef_[model.active_], peer["mean"][order], rtol=1e-6)
    assert model.noise_std_ == pytest.approx(peer["beta"] ** -0.5)


@pytest.mark.parametrize("screen", [False, True])
def test_classification_agrees_with_fastrvm(screen):
    X, y = stacked(range(2), 1500, 120)
    labels = y > np.quantile(y, 0.7)
    peer = SparseBayes(Likelihood.Bernoulli, iterations=25).inference(X, labels.astype(float))
    model = RVMClassifier(25, rules="textbook", fit_intercept=False, screen=screen).fit(X, labels)
    assert_array_equal(model.active_, np.sort(peer["relevant_idx"]))
    assert_allclose(model.coef_[0, peer["relevant_idx"]], peer["mean"], rtol=1e-3)


def test_regression_evidence_never_falls():
    evidence = RVMRegressor(rules="textbook").fit(*collinear(3)).trace_.log_evidence
    assert evidence.diff().min() > -1e-7


def test_near_ties_go_to_the_lowest_column():
    gains = np.array([1.0, 5 - 1e-9, 5.0, 5 - 1e-8])
    assert best_of(gains) == 1
    assert _revision(np.array([0, 9, 8, 7]), np.ones(4), gains, np.full(4, 0.5)).column == 7


def test_a_precision_that_rounding_made_singular_is_still_factorised():
    assert np.isfinite(inverse_root(np.ones((3, 3)), np.full(3, 1e-30))).all()


FIT_WITH_TIES = """
import json
import numpy as np
from affectlib.rvm import RVMClassifier, RVMRegressor
from tests.benchmarks.data import stacked
X, y = stacked([0], 2500, 60)
X = np.hstack([X, 3 * X + 1, -X[:, ::-1] / 7, X[:, :30] + X[:, 30:]])
models = RVMRegressor().fit(X, y), RVMRegressor(20).fit(X, y), RVMClassifier(30).fit(X, y > 0)
print(json.dumps([[m.trace_.column.tolist(), m.coef_.ravel().tolist()] for m in models]))
"""


def test_steps_hold_on_other_blas_kernels_and_thread_counts():
    def fit(**settings):
        command, root = [sys.executable, "-c", FIT_WITH_TIES], Path(__file__).parents[2]
        return json.loads(subprocess.check_output(command, cwd=root, env=os.environ | settings))

    first = fit(OPENBLAS_NUM_THREADS="1")
    second = fit(OPENBLAS_NUM_THREADS="2", OPENBLAS_CORETYPE="Nehalem")
    for (columns, weights), (other_columns, other_weights) in zip(first, second, strict=True):
        assert columns == other_columns
        assert_allclose(weights, other_weights, rtol=1e-6)
        assert not np.any(weights[60:180]), "a copy was preferred to its original"


def test_the_root_is_the_inverse_of_numpys_cholesky_factor():
    columns = np.random.default_rng(0).normal(size=(231, 300))
    root = inverse_root(columns @ columns.T, np.ones(231))
    assert_allclose(
        root, np.linalg.inv(np.linalg.cholesky(columns @ columns.T + np.eye(231))), atol=1e-12
    )
