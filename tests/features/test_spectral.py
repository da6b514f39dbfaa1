import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from affectlib.features import spectral_centroids, spectral_features
from tests.features import literal


@pytest.mark.parametrize(("rate", "n_fft"), [(8000, 256), (22050, 512), (44100, 1024)])
@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float64, 1e-9), (np.float32, 1e-4)])
def test_frames_equal_the_literal_formulas(rate, n_fft, dtype, tolerance):
    signal = np.random.default_rng(0).normal(0, 0.1, 3 * rate).astype(dtype)
    features, length = spectral_features(signal, rate), round(0.02 * rate)
    padded = np.pad(signal.astype(float), (length // 2, length))
    for frame in (0, 255, 256, 300):
        expected = literal.spectral_frame(padded[frame * rate // 100 :][:length], rate, n_fft)
        for ours, theirs in zip(features, expected, strict=True):
            np.testing.assert_allclose(ours[frame], theirs, rtol=tolerance, atol=tolerance)


@settings(derandomize=True, max_examples=20, deadline=None)
@given(gain=st.floats(1e-4, 1e4), n_bands=st.integers(1, 20))
def test_gain_scales_magnitudes_and_leaves_frequencies_inside_their_bands(gain, n_bands):
    signal = literal.vowel(0.1).astype(float)
    frequency, magnitude = spectral_centroids(signal, 16000, n_bands)
    scaled_frequency, scaled_magnitude = spectral_centroids(gain * signal, 16000, n_bands)
    np.testing.assert_allclose(scaled_frequency, frequency)
    np.testing.assert_allclose(scaled_magnitude, gain * magnitude)
    corners = np.r_[0, spectral_centroids([0.0], 16000, n_bands)[0][0], 8000]
    assert ((corners[:-2] < frequency) & (frequency < corners[2:])).all()


def test_a_tone_draws_its_band_to_it():
    frequency, magnitude = spectral_centroids(np.sin(np.arange(8000) * np.pi / 8), 16000)
    assert frequency[20, magnitude[20].argmax()] == pytest.approx(1000, abs=10)


def test_silence_is_exactly_constant():
    features = spectral_features(np.zeros(50_000), 16000)
    assert not np.ptp(np.hstack(features), axis=0).any()
    assert not features.scm.any()
    assert (features.energy == -100).all()


def test_memory_beyond_the_results_is_a_few_megabytes():
    signal = np.ones(16000 * 300, dtype=np.float32)
    tracemalloc.start()
    features = spectral_features(signal, 16000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak - sum(values.nbytes for values in features) < 5e6


def test_bands_narrower_than_a_bin_are_refused():
    with pytest.raises(ValueError, match="too narrow"):
        spectral_centroids(np.zeros(999), 16000, n_bands=200)
