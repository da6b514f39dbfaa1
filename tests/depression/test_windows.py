import numpy as np
import pytest

from affectlib.depression import vtc_windows
from affectlib.features import vtc_eigenspectra

FRAMES = np.random.default_rng(0).normal(size=(700, 2))


@pytest.mark.parametrize(
    ("length", "hop", "spans"),
    [
        (700, None, [(0, 300), (300, 600)]),
        (700, 2, [(0, 300), (200, 500), (400, 700)]),
        (212, None, [(0, 212)]),
        (211, None, []),
    ],
)
def test_whole_windows_or_else_all_that_there_is(length, hop, spans):
    expected = np.reshape([vtc_eigenspectra(FRAMES[a:b]) for a, b in spans], (-1, 120))
    np.testing.assert_array_equal(vtc_windows(FRAMES[:length], 100, 3, hop), expected)


def test_a_window_shorter_than_the_delays_is_refused():
    with pytest.raises(ValueError, match=r"2\.12 s"):
        vtc_windows(FRAMES, 100, 2)
