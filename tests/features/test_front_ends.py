"""What every frame-level front end promises."""

import sys

import numpy as np
import pytest

from affectlib import features
from affectlib.errors import DataError, MissingInputError
from tests.features.literal import vowel

FRONT_ENDS = {
    "sdc": (features.shifted_delta_cepstra, None, 96, 8),  # extra, columns, a column of loudness
    "voice": (features.voice_features, "parselmouth", 13, 7),
    "compare": (features.compare_descriptors, "opensmile", 130, 8),
    "egemaps": (features.egemaps_descriptors, "opensmile", 25, 0),
}
AWKWARD = {
    "silent": np.zeros(4000),
    "clipped": np.sign(vowel(0.25)),
    "too loud": 100 * vowel(0.25),
    "offset": np.full(4000, 0.5),
    "faint": 1e-30 * vowel(0.25),
    "short": vowel()[:100],
    "one sample": np.array([0.3]),
}


@pytest.fixture(params=FRONT_ENDS)
def front_end(request):
    extract, extra, n_columns, loudness = FRONT_ENDS[request.param]
    if extra:
        pytest.importorskip(extra)
    return extract, n_columns, loudness


@pytest.mark.parametrize("kind", AWKWARD)
def test_awkward_audio_gives_finite_frames(front_end, kind):
    extract, n_columns, _ = front_end
    values = extract(AWKWARD[kind], 16000)
    assert values.shape == (1 + len(AWKWARD[kind]) // 160, n_columns)
    assert values.dtype == float
    assert np.isfinite(values).all()


@pytest.mark.parametrize("kind", AWKWARD)
def test_awkward_audio_gives_finite_functionals(kind):
    pytest.importorskip("opensmile")
    assert np.isfinite(features.egemaps_functionals(AWKWARD[kind], 16000)).sum() == 88


@pytest.mark.parametrize(
    ("signal", "cause"), [([], "empty"), ([0, np.nan], "NaN"), (np.zeros((900, 2)), "one channel")]
)
def test_unusable_signals_are_refused(front_end, signal, cause):
    with pytest.raises(DataError, match=cause):
        front_end[0](signal, 16000)


@pytest.mark.parametrize("rate", [8000, 22050])
def test_a_burst_lands_on_its_own_frames(front_end, rate):
    extract, _, loudness = front_end
    signal = np.r_[np.zeros(4 * rate), vowel(0.3, rate=rate), np.zeros(rate // 2)]
    level = extract(signal, rate)[:, loudness]
    assert np.flatnonzero(level > level.max() / 2).mean() == pytest.approx(415, abs=1)


@pytest.mark.parametrize("name", ["voice", "compare", "egemaps"])
def test_a_missing_extra_is_named(monkeypatch, name):
    extract, extra, *_ = FRONT_ENDS[name]
    monkeypatch.setitem(sys.modules, extra, None)
    with pytest.raises(MissingInputError, match=rf"{extra}.*\[audio\]"):
        extract(vowel(), 16000)
