import pytest

from affectlib.errors import DataError, MissingInputError
from affectlib.interview import Interview, Interviews


def corpus():
    return Interviews(
        [
            Interview("1", "train", None, "female", 17, False),
            Interview("2", "dev", None, "male", 9, True),
            Interview("3", "test", None),
        ]
    )


def test_what_is_absent_is_named():
    with pytest.raises(MissingInputError, match="test labels"):
        corpus().labels()
    with pytest.raises(MissingInputError, match="genders"):
        corpus().by_gender()
    with pytest.raises(MissingInputError, match="both genders"):
        corpus().partition("dev").by_gender()


def test_relabelling_is_recorded_in_the_source():
    relabelled = corpus().with_2017_labels()
    assert [interview.depressed for interview in relabelled] == [True, False, None]
    assert "2017" in relabelled.source.labels


def test_printing_an_interview_does_not_show_its_score():
    assert repr(corpus()["1"]) == "Interview(id='1', partition='train')"


def test_impossible_corpora_are_refused():
    with pytest.raises(DataError, match="twice"):
        Interviews([Interview("1", "train", None), Interview("1", "dev", None)])
    with pytest.raises(DataError, match="outside 0 to 24"):
        Interview("1", "train", None, score=25)
