import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from affectlib.errors import DataError
from affectlib.features import compare_descriptors, egemaps_functionals
from tests.features.literal import vowel

opensmile = pytest.importorskip("opensmile")


def test_descriptors_and_spectral_deltas_equal_opensmiles():
    signal = vowel(1, f0=np.linspace(120, 200, 100))
    passes = (opensmile.Smile(opensmile.FeatureSet.IS13, level) for level in ("lld", "lld_de"))
    shifted = np.pad(signal, (160, 0))
    expected = np.hstack([smile.process_signal(shifted, 16000).iloc[:80] for smile in passes])
    found = compare_descriptors(signal, 16000)[:80]
    np.testing.assert_array_equal(found[:, :65], expected[:, :65])
    scale = np.abs(expected[:, 71:]).max(axis=0)
    np.testing.assert_allclose(found[:, 71:] / scale, expected[:, 71:] / scale, atol=1e-4)


def test_the_pitch_delta_is_the_planted_slope_however_late_it_comes():
    glide = np.r_[vowel(1, f0=np.linspace(120, 219, 100)), np.zeros(8000)]
    pitch_delta = compare_descriptors(np.tile(glide, 3), 16000)[:450, 65].reshape(3, 150)
    np.testing.assert_allclose(pitch_delta[:, 20:80].mean(axis=1), 1, atol=0.05)
    assert np.abs(pitch_delta).max() < 5  # no leap to or from the zeros of unvoiced frames


def test_functionals_find_the_pitch_at_any_rate():
    for rate in (16000, 48000):
        semitones_above_27_5_hz = egemaps_functionals(vowel(f0=220, rate=rate), rate)[0]
        assert semitones_above_27_5_hz == pytest.approx(36, abs=0.2)


def test_full_scale_does_not_wrap_round():
    clipped = (20 * vowel()).clip(-1, 1)
    np.testing.assert_array_equal(
        compare_descriptors(clipped, 16000), compare_descriptors(clipped.clip(max=0.99997), 16000)
    )


def test_functionals_equal_opensmiles():
    expected = opensmile.Smile(opensmile.FeatureSet.eGeMAPSv02)(vowel(), 16000)
    np.testing.assert_array_equal(egemaps_functionals(vowel(), 16000), expected.ravel())


def test_unscaled_integers_are_refused_and_not_clipped():
    with pytest.raises(DataError, match="beyond full scale"):
        egemaps_functionals(32768 * vowel(), 16000)


def test_opensmile_runs_from_a_folder_with_any_name(tmp_path):
    folder = tmp_path / "José 用户"
    shutil.copytree(Path(opensmile.__file__).parent, folder / "opensmile")
    code = (
        "import sys; sys.path.insert(0, sys.argv[1]); import opensmile, affectlib.features as f;"
        "assert opensmile.__file__.startswith(sys.argv[1]);"
        "print(f.egemaps_descriptors([0.1, -0.1] * 800, 16000).shape)"
    )
    assert subprocess.check_output([sys.executable, "-c", code, folder]).strip() == b"(11, 25)"
