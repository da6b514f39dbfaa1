import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn.metrics import (
    balanced_accuracy_score,
    mean_absolute_error,
    precision_recall_fscore_support,
    root_mean_squared_error,
)

from affectlib import ccc
from affectlib.metrics import ccc_score, classification_scores, regression_scores


def literal_ccc(x, y):
    covariance = np.mean((x - x.mean()) * (y - y.mean()))
    return 2 * covariance / (x.var() + y.var() + (x.mean() - y.mean()) ** 2)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.integers(0, 999), st.integers(2, 80), st.sampled_from([0, 3, 1e7]))
def test_ccc_is_the_equation_symmetric_and_bounded_by_pearson(seed, n, offset):
    x, noise = np.random.default_rng(seed).normal(size=(2, n))
    y = 0.5 * x + noise + 0.2
    value = ccc(x + offset, y + offset)
    assert value == pytest.approx(literal_ccc(x, y), abs=1e-6)
    assert value == pytest.approx(ccc(y, x), abs=1e-6)
    assert abs(value) <= abs(np.corrcoef(x, y)[0, 1]) + 1e-6


def test_pooling_credits_differences_between_recordings():
    rng = np.random.default_rng(0)
    truth, guess = ([rng.normal(m, size=n) for m, n in [(-5, 200), (5, 300)]] for _ in range(2))
    assert ccc(truth, guess) == pytest.approx(literal_ccc(np.hstack(truth), np.hstack(guess)))
    each = np.mean([literal_ccc(*pair) for pair in zip(truth, guess, strict=True)])
    assert ccc(truth, guess, per_recording=True) == pytest.approx(each)
    assert each < 0.1 < 0.9 < ccc(truth, guess)


def test_constant_traces_and_columns():
    assert ccc([0.1] * 3, [0.1] * 3) == 1
    assert ccc([1, 2, 3], [5, 5, 5]) == pytest.approx(0)
    assert ccc(np.array([[1], [2], [3]]), [1, 2, 3]) == pytest.approx(1)


@pytest.mark.parametrize("pair", [([], []), ([1, 2], [1]), ([1, np.nan], [1, 2])])
def test_unusable_traces_are_refused(pair):
    with pytest.raises(ValueError, match="trace"):
        ccc(*pair)


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.lists(st.tuples(st.booleans(), st.booleans()), max_size=30))
def test_classification_scores_agree_with_scikit_learn(pairs):
    truth, decision = np.array([(True, False), (False, False), *pairs]).T
    ours = classification_scores(truth, decision, [str(k) for k in range(len(truth))])
    peer = precision_recall_fscore_support(truth, decision, average=None, zero_division=0)
    for name, values in zip(["precision", "recall", "f1"], peer, strict=False):
        assert [ours[name, False].value, ours[name, True].value] == pytest.approx(values)
    assert ours["balanced accuracy", True].value == pytest.approx(
        balanced_accuracy_score(truth, decision)
    )


@pytest.mark.parametrize("wrong", [[1, -1], ["0", "1"], [0.2, 0.9], [1, np.nan], [None, 1], [0, 2]])
def test_only_decisions_are_taken_as_decisions(wrong):
    for pair in [(wrong, [0, 1]), ([0, 1], wrong)]:
        with pytest.raises(ValueError, match="True and False"):
            classification_scores(*pair, ["a", "b"])


@pytest.mark.parametrize("units", ["ab", ["a"], ["a", "b", "c"]])
def test_each_item_needs_a_unit(units):
    with pytest.raises(ValueError, match="list of 2 names"):
        classification_scores([0, 1], [0, 1], units)


def scores_of(truth, decisions):
    return classification_scores(truth, decisions, [str(k) for k in range(len(truth))])


@pytest.mark.parametrize("hits", [0, 3])
def test_a_recall_of_none_or_all_gets_wilsons_interval(hits):
    recall = scores_of(np.arange(12) < 3, np.arange(12) < hits)["recall", True]
    assert (recall.low, recall.high) == pytest.approx(
        binomtest(hits, 3).proportion_ci(0.95, "wilson")
    )


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(st.tuples(st.booleans(), st.booleans()), min_size=2, max_size=8))
def test_a_handful_of_decisions_always_leaves_doubt(pairs):
    for score in scores_of(*np.transpose(pairs)).values():
        assert 0 <= score.low <= score.value <= score.high <= 1
        assert score.high - score.low > 0.05
        assert (score - score).low < 0 < (score - score).high


def test_regression_scores_agree_with_their_definitions():
    truth, estimate = np.random.default_rng(0).normal(10, 4, size=(2, 9))
    scores = regression_scores(truth, estimate, list("abcdefghi"))
    peers = {"mae": mean_absolute_error, "rmse": root_mean_squared_error, "ccc": literal_ccc}
    for name, peer in peers.items():
        assert scores[name].value == pytest.approx(peer(truth, estimate))
        assert scores[name].low < scores[name].value < scores[name].high


def test_more_frames_of_the_same_speakers_do_not_narrow_the_interval():
    truth, noise = np.random.default_rng(0).normal(size=(2, 6, 40))
    guess = truth + noise * np.arange(6)[:, None]
    once = ccc_score(list(truth), list(guess), list("abcdef"))
    twice = ccc_score([*truth, *truth], [*guess, *guess], list("abcdef") * 2)
    assert (twice.low, twice.high) == pytest.approx((once.low, once.high))
    assert once.low < once.value < once.high
