import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist

from affectlib.rvm._kernel import gaussian_kernel


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.integers(1, 100), st.integers(1, 6), st.floats(0.01, 100), st.sampled_from([0, 1e6]))
def test_the_kernel_is_the_exponential_of_the_distances(n_samples, n_features, gamma, offset):
    X, Y = np.random.default_rng(n_samples).normal(size=(2, n_samples, n_features)) + offset
    for other in X, Y[: n_samples // 2 + 1]:
        expected = np.exp(-gamma * cdist(X, other, "sqeuclidean"))
        assert_allclose(gaussian_kernel(X, other, gamma, X.mean(axis=0)), expected, atol=1e-11)


def test_a_kernel_filled_by_several_threads_is_whole():
    X = np.random.default_rng(0).normal(size=(1500, 3))
    expected = np.exp(-cdist(X, X, "sqeuclidean"))
    assert_allclose(gaussian_kernel(X, X, 1.0, X.mean(axis=0)), expected, atol=1e-13)
