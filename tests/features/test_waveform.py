import numpy as np

from affectlib.features import resample
from tests.features.test_files import tone


def test_resampling_keeps_a_tone_in_time_and_scales_integers():
    pcm = np.rint(tone(44100) * 32768).astype(np.int16)
    np.testing.assert_allclose(resample(pcm, 44100)[50:-50], tone(16000)[50:-50], atol=2e-3)
