import pytest

from affectlib.errors import DataError, MissingInputError
from affectlib.interview import PHQ8, Interview, Interviews, Scale

ZUNG = Scale("SDS", 20, 80, 50)
PLACES = [("1", "train"), ("2", "dev")]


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
        Interviews([Interview("1", "train", None, score=25)])
    with pytest.raises(DataError, match=r"Ann is in both train \(1\) and dev \(2\)"):
        Interviews(Interview(id, part, None, speaker="Ann") for id, part in PLACES)


def test_parts_of_a_corpus_keep_its_scale():
    whole = Interviews([Interview(*place, None, "male", 70) for place in PLACES], scale=ZUNG)
    assert whole.partition("dev").scale == whole.grouped(lambda i: i.gender)["male"].scale == ZUNG
    with pytest.raises(MissingInputError, match="PHQ-8"):
        whole.with_2017_labels()


def test_a_threshold_keeps_its_place_between_the_ends_and_the_cut_off():
    assert [ZUNG.from_phq8(points) for points in (0, 5, 10, 17, 24)] == [20, 35, 50, 65, 80]
    assert all(PHQ8.from_phq8(quarters / 4) == quarters / 4 for quarters in range(97))
