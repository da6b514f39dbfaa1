from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from affectlib.rvm import (
    Block,
    FrameDesign,
    RVMRegressor,
    StaircaseRegressor,
    _threads,
    fit_each,
    predict_each,
)


def blas_threads():
    return [pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"]


@pytest.fixture(scope="module")
def large():
    X = np.random.default_rng(0).normal(size=(12_000, 400))
    return X, X[:, 3] - X[:, 7] + np.sin(np.arange(len(X)))


@pytest.fixture
def pools(monkeypatch):
    """The sizes of the thread pools that were started."""
    sizes = []
    monkeypatch.setattr(
        _threads,
        "ThreadPoolExecutor",
        lambda n, name: sizes.append(n) or ThreadPoolExecutor(n, name),
    )
    return sizes


def test_a_kernel_fit_is_the_same_on_one_thread_and_on_two(pools):
    X = np.random.default_rng(0).normal(size=(2100, 3))
    predictions = []
    for n_threads in (1, 2):
        assert not pools
        with threadpool_limits(n_threads, user_api="blas"):
            predictions.append(RVMRegressor(8, kernel="rbf").fit(X, np.sin(X[:, 0])).predict(X))
    assert set(pools) == {2}
    np.testing.assert_allclose(*predictions, atol=1e-10)


def test_a_large_fit_is_the_same_on_one_thread_and_on_two(large, pools):
    fits = []
    for n_threads in (1, 2):
        with threadpool_limits(n_threads, user_api="blas"):
            fits.append(RVMRegressor(8).fit(*large).coef_)
    np.testing.assert_allclose(*fits, atol=1e-12)
    assert set(pools) == {2}
    assert fits[1][[3, 7]] == pytest.approx([1, -1], abs=0.03)


def test_fits_that_share_passes_are_the_same_on_one_thread_and_on_two(large, pools):
    X, y = large
    design = FrameDesign([[Block(X)]])
    problems = [(np.arange(n), np.roll(y, n)[:n] + X[:n, n % 399]) for n in (12_000, 10_000, 9000)]
    tall, outputs = X.reshape(40_000, -1)[:, :20], []
    for n_threads in (1, 2):
        with threadpool_limits(n_threads, user_api="blas"):
            sweep = predict_each(fit_each(RVMRegressor(8), design, problems), design)
            stairs = StaircaseRegressor(4, 3).fit(tall, np.sin(tall).sum(axis=1)).predict(tall)
        outputs.append(np.append(sweep, stairs))
    assert set(pools) == {2}
    np.testing.assert_allclose(*outputs, atol=1e-10)


@pytest.mark.filterwarnings("error")
def test_blas_gets_its_threads_back_after_overlapping_and_failing_fits(large):
    X, y = large
    with threadpool_limits(2, user_api="blas"):
        before = blas_threads()
        with ThreadPoolExecutor(3) as pool:
            list(pool.map(lambda steps: RVMRegressor(steps).fit(X, y), [2, 8, 4]))
        with pytest.raises(ValueError, match="NaN or infinity"):
            RVMRegressor(2).fit(np.where(X > 4, np.inf, X), y)
        assert blas_threads() == before
