import numpy as np
import pytest

from affectlib.features import VOICE_FEATURES, resample, voice_features
from tests.features.literal import vowel

pytest.importorskip("parselmouth")


def typical(signal, rate=16000):
    return dict(zip(VOICE_FEATURES, np.median(voice_features(signal, rate), axis=0), strict=True))


@pytest.mark.parametrize(("f0", "rate"), [(90, 16000), (140, 44100), (210, 16000)])
def test_planted_pitch_and_formants_are_found(f0, rate):
    found = typical(resample(vowel(f0=f0), 16000, rate), rate)
    assert found["F0"] == pytest.approx(f0, rel=0.01)
    assert [found["F1"], found["F2"], found["F3"]] == pytest.approx([600, 1400, 2500], rel=0.06)
    assert found["A1"] > found["A2"] > found["A3"]


def test_planted_harmonic_levels_are_found():
    phase = 2 * np.pi * 150 * np.arange(8000) / 16000
    amplitudes = {1: 0.3, 2: 0.1, 3: 0.05, 4: 0.02}
    found = typical(sum(amplitude * np.sin(k * phase) for k, amplitude in amplitudes.items()))
    for k in (1, 2, 4):
        assert found[f"H{k}"] == pytest.approx(20 * np.log10(32768 * amplitudes[k]), abs=0.5)


def test_breath_lowers_the_noise_measures_and_gain_does_not():
    clear, breathy, quiet = map(typical, (vowel(), vowel(breathiness=0.3), vowel(level=0.01)))
    for name in ("CPP", "HNR05", "HNR35"):
        assert breathy[name] < clear[name] - 3
        assert quiet[name] == pytest.approx(clear[name], abs=0.1)


def test_unvoiced_frames_are_zero():
    assert not voice_features(np.random.default_rng(0).normal(0, 0.1, 8000), 16000).any()


@pytest.mark.parametrize("stored_at", [8000, 16000, 44100])
@pytest.mark.parametrize("f0", [100, 140, 210])
def test_formants_of_telephone_speech_are_found_at_any_later_rate(f0, stored_at):
    found = typical(resample(vowel(f0=f0, rate=8000), 8000, stored_at), stored_at)
    assert [found["F1"], found["F2"], found["F3"]] == pytest.approx([600, 1400, 2500], rel=0.06)


def test_the_lowest_rate_gives_finite_features():
    assert np.isfinite(voice_features(vowel(rate=4000), 4000)).all()
