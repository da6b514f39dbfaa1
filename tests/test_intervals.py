import numpy as np
import pytest

from affectlib.intervals import bootstrap


def mean_score(values, units="abcdefghi", stimuli=None):
    sums = np.column_stack([values, np.ones(len(values))])
    return bootstrap(lambda totals: totals[..., 0] / totals[..., 1], sums, list(units), stimuli)


def test_intervals_for_a_mean_of_nine_cover_about_95_percent():
    scores = map(mean_score, np.random.default_rng(0).normal(size=(400, 9)))
    assert 0.91 <= np.mean([score.low <= 0 <= score.high for score in scores]) <= 0.98


def test_pairing_removes_what_two_scores_share_whatever_their_order():
    values = np.random.default_rng(1).normal(size=9)
    difference = mean_score(values + 0.01) - mean_score(values[::-1], "ihgfedcba")
    assert (difference.low, difference.value, difference.high) == pytest.approx([0.01] * 3)


def test_scores_of_different_speakers_cannot_be_paired():
    with pytest.raises(ValueError, match="same speakers"):
        mean_score([1, 2], "ab") - mean_score([1, 2], "ac")


def test_intervals_cover_when_people_and_stimuli_both_vary():
    rng = np.random.default_rng(0)
    people, videos = (axis.ravel().astype(str) for axis in np.indices((16, 6)))
    covered = []
    for _ in range(150):
        values = rng.normal(size=(16, 1)) + rng.normal(size=6) + rng.normal(size=(16, 6))
        both, alone = (mean_score(values.ravel(), people, given) for given in (videos, None))
        covered.append([score.low <= 0 <= score.high for score in (both, alone)])
    both, alone = np.mean(covered, axis=0)
    assert alone < 0.85 < 0.92 < both


def test_people_who_each_saw_one_stimulus_are_resampled_by_stimulus():
    assert mean_score([1, 2, 3, 4], "abcd", list("xxyy")).units == ("x", "y")


def test_one_speaker_has_no_interval():
    score = mean_score([1, 3], "aa")
    assert score.value == 2
    assert np.isnan([score.low, score.high]).all()
