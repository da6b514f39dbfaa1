import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from affectlib.errors import DataError
from affectlib.features import channel_delay_correlation, vtc_eigenspectra
from tests.features import literal


def wandering(n_frames, n_channels, seed=0):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(n_frames, n_channels)).cumsum(axis=0) + rng.normal(size=(n_frames, 1))


@pytest.mark.parametrize("shape", [(12000, 16), (300, 20), (212, 3), (230, 1)])
def test_equal_to_embedding_corrcoef_and_eigvalsh(shape):
    values = wandering(*shape)
    np.testing.assert_allclose(vtc_eigenspectra(values), literal.eigenspectra(values), atol=1e-9)


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.integers(2, 60), st.integers(1, 4), st.integers(1, 9), st.integers(1, 6))
def test_the_matrix_is_literal_and_its_spectrum_ignores_units(
    n_rows, n_channels, spacing, n_delays
):
    values = wandering(n_rows + (n_delays - 1) * spacing, n_channels)
    np.testing.assert_allclose(
        channel_delay_correlation(values, spacing, n_delays),
        literal.correlation(values, spacing, n_delays),
        atol=1e-10,
    )
    spectrum = vtc_eigenspectra(values, [spacing], n_delays)
    assert spectrum.min() >= 0
    assert spectrum.sum() == pytest.approx(n_channels * n_delays)
    changed = values[:, ::-1] * np.geomspace(1e-3, 1e6, n_channels) - 1e3
    np.testing.assert_allclose(vtc_eigenspectra(changed, [spacing], n_delays), spectrum, atol=1e-6)


@pytest.mark.parametrize("n_frames", [215, 900])
def test_a_constant_channel_adds_eigenvalues_of_one(n_frames):
    values = wandering(n_frames, 3)
    expected = np.sort(np.r_[vtc_eigenspectra(values, [15]), np.ones(15)])[::-1]
    found = vtc_eigenspectra(np.c_[values, np.full(n_frames, 0.1)], [15])
    np.testing.assert_allclose(found, expected, atol=1e-10)
    np.testing.assert_array_equal(vtc_eigenspectra(np.zeros((n_frames, 2))), np.ones(120))


@pytest.mark.parametrize("frame", [0, 5, 494, 499])
def test_a_channel_that_moves_only_at_an_edge_is_constant_at_some_delays(frame):
    values = np.c_[wandering(500, 2), np.arange(500) == frame]
    with np.errstate(invalid="ignore"):
        expected = np.nan_to_num(literal.correlation(values, 3))
    np.fill_diagonal(expected, 1)
    np.testing.assert_allclose(channel_delay_correlation(values, 3), expected, atol=1e-10)
    np.testing.assert_allclose(
        vtc_eigenspectra(values, [3]), np.linalg.eigvalsh(expected)[::-1], atol=1e-10
    )


def test_a_huge_glitch_at_an_edge_costs_no_accuracy():
    values = wandering(600, 3)
    values[-1, 0] = 1e7
    np.testing.assert_allclose(vtc_eigenspectra(values), literal.eigenspectra(values), atol=1e-8)


def test_eigenvalues_beyond_the_rank_are_exactly_zero():
    assert np.count_nonzero(vtc_eigenspectra(wandering(300, 20), [15])) == 89


def test_the_toeplitz_variant_is_filled_from_whole_window_correlations():
    values = wandering(80, 2)
    z = (values - values.mean(axis=0)) / values.std(axis=0)
    lags = 79 - 3 * np.subtract.outer(np.arange(4), np.arange(4))
    expected = np.block([[np.correlate(a, b, "full")[lags] / 80 for b in z.T] for a in z.T])
    found = channel_delay_correlation(values, 3, 4, toeplitz=True)
    np.testing.assert_allclose(found, expected, atol=1e-12)
    np.testing.assert_allclose(
        vtc_eigenspectra(values, [3], 4, toeplitz=True), np.linalg.eigvalsh(expected)[::-1]
    )


def test_bad_windows_are_refused():
    with pytest.raises(DataError, match="at least 212 frames"):
        vtc_eigenspectra(wandering(211, 2))
    with pytest.raises(DataError, match="NaN"):
        vtc_eigenspectra(np.full((300, 2), np.nan))
    with pytest.raises(ValueError, match="at least 1"):
        vtc_eigenspectra(wandering(300, 2), [0])


def moving(n_directions, n_channels=20, seed=0):
    rng = np.random.default_rng(seed)
    sources = rng.normal(size=(400, n_directions)).cumsum(axis=0)
    return 300 + sources @ rng.normal(size=(n_directions, n_channels))


@pytest.mark.parametrize("toeplitz", [False, True])
@pytest.mark.parametrize("n_constant", [0, 2, 20])
def test_reducing_channels_of_low_rank_loses_nothing(toeplitz, n_constant):
    values = moving(3)
    values[:, :n_constant] = 7
    exact = vtc_eigenspectra(values, (1, 3), 4, toeplitz=toeplitz)
    found = vtc_eigenspectra(values, (1, 3), 4, toeplitz=toeplitz, reduce=True)
    np.testing.assert_allclose(found, exact, atol=1e-9)


@pytest.mark.parametrize("decimals", [1, 3])
def test_reducing_rounded_channels_keeps_the_leading_eigenvalues(decimals, monkeypatch):
    values = (moving(4) / 5).round(decimals)
    exact = vtc_eigenspectra(values, [3], 4)
    sizes, solve = [], np.linalg.eigvalsh
    monkeypatch.setattr(np.linalg, "eigvalsh", lambda m: sizes.append(len(m)) or solve(m))
    found = vtc_eigenspectra(values, [3], 4, reduce=True)
    assert sizes[0] <= 6 * 4
    np.testing.assert_allclose(found[:8], exact[:8], rtol=2e-3)
    assert abs(np.log2(found / exact)).max() < 1  # even the rounding keeps its level
    assert found.sum() == pytest.approx(80)


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.integers(0, 1000), st.integers(1, 12), st.sampled_from([0, 2, 12]))
def test_reducing_channels_of_full_rank_changes_nothing(seed, n_channels, decimals):
    values = np.random.default_rng(seed).normal(size=(200, n_channels)).round(decimals)
    found = vtc_eigenspectra(values, (1, 3), 3, reduce=True)
    np.testing.assert_array_equal(found, vtc_eigenspectra(values, (1, 3), 3))
