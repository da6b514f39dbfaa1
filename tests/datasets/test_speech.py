import numpy as np
import pytest
from scipy.signal import welch

from affectlib.datasets.speech import synthesize
from tests.features.literal import vowel


@pytest.mark.parametrize("rate", [8000, 22050, 44100])
def test_a_vowel_has_its_length_level_and_pitch(rate):
    signal = vowel(1, f0=200, level=0.05, rate=rate)
    assert len(signal) == rate
    assert signal.std() == pytest.approx(0.05, rel=0.05)
    one_hertz_bins = np.abs(np.fft.rfft(signal))
    assert one_hertz_bins[:300].argmax() == 200


def test_unvoiced_sound_peaks_at_its_formant():
    rng = np.random.default_rng(0)
    signal = synthesize(np.zeros(100), np.full((100, 1), 1500), 0.1, 0, 25, 16000, rng)
    frequencies, power = welch(signal, 16000, nperseg=512)
    assert frequencies[power.argmax()] == pytest.approx(1500, abs=40)


def test_level_zero_is_digital_silence():
    signal = vowel(1, level=np.repeat([0.1, 0, 0, 0.1], 25))
    assert not signal[4200:11800].any()
    assert signal[:3800].std() > 0.08
    assert np.abs(signal).max() < 0.6
    assert not vowel(level=0).any()


def test_controls_of_unequal_length_are_refused():
    with pytest.raises(ValueError, match="shape"):
        synthesize(np.zeros(3), np.ones((4, 2)), 1, 0, 100, 8000, np.random.default_rng(0))
