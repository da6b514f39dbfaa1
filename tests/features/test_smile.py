import numpy as np
import pytest

from affectlib.features import compare_descriptors, egemaps_functionals
from tests.features.literal import vowel

opensmile = pytest.importorskip("opensmile")


def test_one_pass_equals_opensmiles_separate_descriptors_and_deltas():
    signal = vowel(1, f0=np.linspace(120, 200, 100))
    passes = (opensmile.Smile(opensmile.FeatureSet.IS13, level) for level in ("lld", "lld_de"))
    shifted = np.pad(signal, (160, 0))
    expected = np.hstack([smile.process_signal(shifted, 16000).iloc[:80] for smile in passes])
    np.testing.assert_array_equal(compare_descriptors(signal, 16000)[:80], expected)


def test_functionals_find_the_pitch_at_any_rate():
    for rate in (16000, 48000):
        semitones_above_27_5_hz = egemaps_functionals(vowel(f0=220, rate=rate), rate)[0]
        assert semitones_above_27_5_hz == pytest.approx(36, abs=0.2)


def test_full_scale_does_not_wrap_round():
    clipped = (20 * vowel()).clip(-1, 1)
    np.testing.assert_array_equal(
        compare_descriptors(clipped, 16000), compare_descriptors(clipped.clip(max=0.99997), 16000)
    )
