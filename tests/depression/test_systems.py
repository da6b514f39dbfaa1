from dataclasses import replace

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import f1_score
from sklearn.model_selection import GroupShuffleSplit
from sklearn.neighbors import KNeighborsClassifier

from affectlib.datasets.daic import simulate_interviews
from affectlib.depression import (
    Face,
    Features,
    LogisticFusion,
    RegressionSystem,
    Search,
    Speech,
    VotingSystem,
    Vtc,
    evaluate,
    linear_svm,
    linear_svr,
    mean_f1,
    vtc_classifier,
)
from affectlib.errors import MissingInputError
from affectlib.evaluation import cross_predict
from affectlib.interview import Interviews, Scale
from affectlib.tuning import BestOf
from tests.test_system import LeastSquares

CORPUS = simulate_interviews()


class Hint(Features):
    """The score, weighted, under noise."""

    def __init__(self, weight=1):
        self.weight = weight

    def rows(self, media):
        rng = np.random.default_rng([int(media.id), self.weight])
        return self.weight * CORPUS[str(media.id)].score + 4 * rng.normal(size=(1, 1))


SYSTEM = RegressionSystem(Hint(), linear_svr())
GRID = {"regressor__svr__C": [1e-4, 1], "threshold": [6, 9, 12]}


def test_the_papers_search_scores_each_try_on_dev_and_keeps_the_best():
    train, dev = CORPUS.partition("train"), CORPUS.partition("dev")
    search = Search(SYSTEM, GRID, protocol="paper").fit(train, dev=dev)
    for settings in search.scores_.to_dict("records"):
        merit = settings.pop("mean F1")
        called = cross_predict(clone(SYSTEM).set_params(**settings), CORPUS)["depressed"]
        assert merit == pytest.approx(f1_score(dev.labels(), [*called.values()], average="macro"))
    assert mean_f1(evaluate(search, CORPUS)).value == pytest.approx(search.scores_["mean F1"].max())


@pytest.mark.parametrize("system", [Search(SYSTEM, GRID), LogisticFusion([Search(SYSTEM, GRID)])])
def test_by_default_dev_labels_change_nothing(system):
    hidden = Interviews(
        replace(i, score=None, depressed=None) if i.partition == "dev" else i for i in CORPUS
    )
    assert cross_predict(system, hidden) == cross_predict(system, CORPUS)


def test_nothing_is_ever_tuned_on_test():
    with pytest.raises(ValueError, match="never on test"):
        cross_predict(Search(SYSTEM, GRID, protocol="paper"), CORPUS, "test")


def test_only_held_out_stacking_sees_through_a_system_that_memorises():
    systems = [SYSTEM, VotingSystem(Hint(0), KNeighborsClassifier(1))]
    pool = CORPUS.partition("train", "dev")
    honest, memoriser = LogisticFusion(systems).fit(pool).weights_
    assert honest > 2 * abs(memoriser)
    honest, memoriser = LogisticFusion(systems, stacking_folds=0).fit(pool).weights_
    assert memoriser > 2 * honest


@pytest.mark.parametrize(("effect", "low", "high"), [(0, 0.37, 0.63), (3, 0.72, 1)])
def test_balanced_accuracy_follows_the_planted_effect(effect, low, high):
    # Over three seeds of 18 dev interviews, chance has a deviation of 0.07.
    systems = [
        VotingSystem(Vtc(Speech("scf"), spacings=[1, 3], n_delays=5), vtc_classifier()),
        RegressionSystem(Speech("scf", ["hmm", "mhm", "no", "uh"]), linear_svr(0.01), 9),
        VotingSystem(Face("pose"), linear_svm()),
    ]
    effects = dict.fromkeys(["coordination", "voice", "face"], effect)
    corpora = [simulate_interviews(seed=seed, **effects) for seed in (1, 2, 3)]
    for system in systems:
        scores = [evaluate(system, corpus)["balanced accuracy", True].value for corpus in corpora]
        assert low <= np.mean(scores) <= high, system


def test_a_search_is_judged_on_the_interviews_that_its_splitter_holds_out():
    train, cv = CORPUS.partition("train"), GroupShuffleSplit(1, test_size=0.5, random_state=0)
    search = Search(SYSTEM, GRID, cv=cv).fit(train)
    merit = mean_f1(evaluate(search.system_, train, cv)).value
    assert merit == pytest.approx(search.scores_["mean F1"].max())


def test_any_questionnaire_gets_the_same_decisions_and_errors_in_its_own_units():
    system = RegressionSystem(Hint(), LeastSquares())
    rescaled = (replace(i, score=20 + 3 * i.score) for i in CORPUS)
    other = Interviews(rescaled, scale=Scale("Other", 20, 92, 50))
    assert cross_predict(system, other)["depressed"] == cross_predict(system, CORPUS)["depressed"]
    ours, theirs = evaluate(system, CORPUS), evaluate(system, other)
    for name, factor in {"mae": 3, "rmse": 3, "ccc": 1}.items():
        assert theirs[name].value == pytest.approx(factor * ours[name].value)
    assert "mae" not in evaluate(VotingSystem(Hint(), linear_svm()), CORPUS)


def test_the_one_tuner_chooses_between_kinds_of_system():
    best = BestOf({"noise": VotingSystem(Hint(0), linear_svm()), "hint": SYSTEM})
    assert cross_predict(best, CORPUS) == cross_predict(SYSTEM, CORPUS)


def test_a_fusion_cannot_hide_a_system_that_knows_the_scored_interviews():
    frozen = FrozenEstimator(clone(SYSTEM).fit(CORPUS.partition("dev")))
    with pytest.raises(ValueError, match="was fitted on speaker"):
        evaluate(LogisticFusion([frozen, SYSTEM]), CORPUS)


SHORT = CORPUS.partition("dev").ids[0]


class OneIsTooShort(Hint):
    def rows(self, media):
        return super().rows(media)[: int(str(media.id) != SHORT)]


def test_an_interview_with_nothing_to_vote_on_is_left_out_and_named():
    system = VotingSystem(OneIsTooShort(), linear_svm())
    assert SHORT not in cross_predict(system, CORPUS)["depressed"]
    result = mean_f1(evaluate(system, CORPUS))
    assert SHORT in result.caution
    with pytest.raises(MissingInputError, match="same speakers"):
        result - mean_f1(evaluate(SYSTEM, CORPUS))


class AlwaysTied(Features):
    def rows(self, media):
        interview = CORPUS[str(media.id)]
        if interview.partition == "train":
            return np.array([[2.0 * interview.depressed - 1]])
        return np.array([[3.0], [-1.0]]) * (2 * interview.depressed - 1)


def test_interviews_with_tied_votes_are_decided_by_the_mean_decision_value():
    assert mean_f1(evaluate(VotingSystem(AlwaysTied(), linear_svm()), CORPUS)).value == 1
