from dataclasses import replace

import pytest
from sklearn.linear_model import Ridge

from affectlib.emotion import FeatureFusion, PerGender
from affectlib.errors import MissingInputError
from affectlib.evaluation import evaluate
from tests.corpora import planted_corpus

SYSTEM = FeatureFusion(Ridge())


def test_a_planted_gender_effect_is_recovered_but_not_by_the_control():
    corpus = planted_corpus().map(
        lambda r: replace(r, ratings={"arousal": r.rating("arousal") * (1, -1)[r.gender == "male"]})
    )
    assert evaluate(PerGender(SYSTEM), corpus)["arousal"].value > 0.9
    assert evaluate(PerGender(SYSTEM, control=True), corpus)["arousal"].value < 0.5


@pytest.mark.parametrize("seed", range(3))
def test_the_control_has_equally_many_speakers_of_both_genders(seed):
    train = planted_corpus().partition("train")
    groups = PerGender(SYSTEM, control=True, seed=seed).fit(train).speakers_
    assert {gender: len(names) for gender, names in groups.items()} == {"female": 3, "male": 2}
    for names in groups.values():
        assert {train[name].gender for name in names} == {"female", "male"}


def test_absent_genders_are_asked_for():
    corpus = planted_corpus()
    with pytest.raises(MissingInputError, match="needs genders"):
        evaluate(PerGender(SYSTEM), corpus.map(lambda r: replace(r, gender=None)))
    with pytest.raises(MissingInputError, match="needs male training speakers"):
        evaluate(PerGender(SYSTEM), corpus.where(lambda r: r.id not in ("r1", "r3")))
