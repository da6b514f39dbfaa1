import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import LinearRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

from affectlib.depression import MeanThreshold, WindowVote, linear_svm, linear_svr, vtc_classifier
from affectlib.errors import MissingInputError


def columns(*sequences):
    return [np.array(values, dtype=float).reshape(-1, 1) for values in sequences]


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.lists(st.lists(st.booleans(), max_size=5), max_size=5))
def test_a_strict_majority_of_rows_decides(votes):
    model = WindowVote(DecisionTreeClassifier()).fit(columns([0], [1]), [False, True])
    assert model.predict(columns(*votes)).tolist() == [2 * sum(v) > len(v) for v in votes]


@pytest.mark.parametrize("classifier", [linear_svm(), GaussianNB()])
def test_a_tied_vote_goes_to_the_more_confident_side(classifier):
    model = WindowVote(classifier).fit(columns([-3, -1, 0], [0, 1, 3]), [False, True])
    sequences = columns([-0.1, 2], [-2, 0.1], [-0.1, -0.1, 9], [])
    assert model.predict(sequences).tolist() == [True, False, False, False]
    assert model.predict_score(sequences)[:2].tolist() == [0.5, 0.5]


def test_predictions_are_averaged_and_no_rows_gives_the_training_mean():
    model = MeanThreshold(LinearRegression(), 7).fit(columns([2, 2], [14], []), [2, 14, 24])
    sequences = columns([4, 12], [1], [])
    np.testing.assert_allclose(model.predict_score(sequences), [8, 1, 6])
    assert model.predict(sequences).tolist() == [True, False, False]


def test_a_strong_penalty_shrinks_to_the_mean_score_and_not_to_zero():
    model = MeanThreshold(linear_svr(1e-7)).fit(columns([0], [1]), [6, 12])
    np.testing.assert_allclose(model.predict_score(columns([0], [1])), 9, atol=1e-3)


def test_too_little_training_data_is_a_missing_input():
    with pytest.raises(MissingInputError, match="both classes"):
        WindowVote(vtc_classifier()).fit(columns([0], []), [False, True])
    with pytest.raises(MissingInputError, match="5 training windows"):
        WindowVote(vtc_classifier()).fit(list(np.eye(9)[:2, None]), [False, True])
    with pytest.raises(MissingInputError, match="token"):
        MeanThreshold(linear_svr()).fit(columns([]), [3])
