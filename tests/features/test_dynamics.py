import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import savgol_filter

from affectlib.errors import DataError
from affectlib.features import deltas, shifted_deltas, sliding_functionals
from tests.features import literal

VALUES = np.random.default_rng(0).normal(size=(60, 3))


@pytest.mark.parametrize("reach", [1, 2, 4])
def test_deltas_are_least_squares_slopes(reach):
    expected = savgol_filter(VALUES, 2 * reach + 1, 1, deriv=1, axis=0, mode="nearest")
    np.testing.assert_allclose(deltas(VALUES, reach), expected, atol=1e-12)


def test_shifted_deltas_follow_their_definition():
    def c(t):
        return VALUES[min(max(t, 0), 59)]

    expected = [
        np.concatenate([c(t)] + [c(t + 3 * i + 2) - c(t + 3 * i - 2) for i in range(5)])
        for t in range(60)
    ]
    np.testing.assert_array_equal(shifted_deltas(VALUES, spread=2), expected)
    assert shifted_deltas(VALUES, statics=False).shape == (60, 15)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.integers(1, 60), st.integers(1, 150), st.integers(1, 4), st.sampled_from([0, 1e6]))
def test_functionals_equal_a_loop_over_windows(n_frames, width, step, offset):
    values, centres = VALUES[:n_frames] + offset, np.arange(0, n_frames, step)
    np.testing.assert_allclose(
        sliding_functionals(values, width, centres),
        literal.functionals(values, width, centres),
        rtol=1e-12,
        atol=1e-9,
    )


def test_an_outlier_spoils_no_other_window_and_a_held_value_has_no_spread():
    values = VALUES.copy()
    values[3], values[40:] = 1e14, 0.1
    found = sliding_functionals(values, 7)
    np.testing.assert_allclose(found[7:], literal.functionals(values, 7, range(7, 60)), atol=1e-12)
    assert not found[44:, 3:6].any()


def test_bad_input_is_refused():
    with pytest.raises(DataError, match="NaN"):
        deltas([[0.0], [np.nan]])
    with pytest.raises(ValueError, match="at least one frame"):
        sliding_functionals(VALUES, 0)
    with pytest.raises(ValueError, match="0 to 59"):
        sliding_functionals(VALUES, 5, [-1])
