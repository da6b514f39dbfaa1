import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from affectlib.emotion import realign


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.integers(0, 40), st.integers(1, 60))
def test_the_filter_is_repeated_averaging_of_neighbours(delay, n):
    trace = np.random.default_rng(n).normal(size=n)
    expected = trace
    for _ in range(2 * delay):
        expected = (expected + np.r_[expected[0], expected[:-1]]) / 2
    np.testing.assert_allclose(realign(trace, delay), expected, atol=1e-12)


@pytest.mark.parametrize("how", ["binomial", "shift"])
def test_a_pulse_moves_later_by_the_delay_and_never_earlier(how):
    moved = realign(np.eye(400)[50], 100, how)
    assert len(moved) == 400
    assert moved.argmax() == 150
    assert not moved[:50].any()
