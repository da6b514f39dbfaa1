import os
from dataclasses import replace

import numpy as np
import pytest
from joblib import parallel_config
from sklearn.linear_model import Ridge
from sklearn.model_selection import GroupShuffleSplit, KFold, LeaveOneGroupOut

from affectlib import RVMRegressor, ccc, cross_predict
from affectlib.emotion import (
    BestOf,
    Calibrated,
    FeatureFusion,
    FirstStage,
    OARegression,
    PerGender,
    StepSearch,
)
from affectlib.evaluation import score, split
from affectlib.features.parallel import n_workers
from tests.corpora import flat, planted_corpus

CORPUS = planted_corpus()


def everything(protocol="held-out"):
    first = FirstStage.per_modality(RVMRegressor(max_iter=5), ["audio", "video"], delay=0.2)
    search = StepSearch(OARegression(first, RVMRegressor(), 0.5), (2, 9), protocol=protocol, cv=2)
    best = BestOf({"oa": search, "ridge": FeatureFusion(Ridge())}, protocol=protocol, cv=2)
    return Calibrated(best, protocol=protocol)


def with_other_dev_labels(corpus):
    def change(r):
        ratings = {name: 2 * trace + 1 for name, trace in r.ratings.items()}
        return replace(r, ratings=ratings) if r.partition == "dev" else r

    return corpus.map(change)


@pytest.mark.parametrize("cv", [3, LeaveOneGroupOut()])
def test_folds_hold_out_each_train_and_dev_speaker_once(cv):
    corpus = CORPUS.map(lambda r: replace(r, speaker="r0") if r.id == "r1" else r)
    folds = split(corpus, cv)
    assert sorted(r.id for _, held in folds for r in held) == [f"r{k}" for k in range(8)]
    for train, held in folds:
        assert not {r.speaker for r in train} & {r.speaker for r in held}
        assert len(train) + len(held) == 8


@pytest.mark.filterwarnings("ignore:The groups parameter")
@pytest.mark.parametrize(
    ("cv", "cause"),
    [(KFold(8), "both sides"), (GroupShuffleSplit(9, random_state=0), "twice"), ("dev", "cv is")],
)
def test_unsound_splits_are_refused(cv, cause):
    with pytest.raises(ValueError, match=cause):
        split(CORPUS.map(lambda r: replace(r, speaker="r0") if r.id == "r1" else r), cv)


def test_the_score_is_the_pooled_ccc_of_the_held_out_recordings():
    predictions = cross_predict(FeatureFusion(Ridge()), CORPUS, "test")
    truth = np.concatenate([r.rating("arousal") for r in CORPUS.partition("test")])
    assert score(predictions, CORPUS)["arousal"].value == pytest.approx(
        ccc(truth, flat(predictions))
    )


def test_by_default_scored_labels_cannot_change_predictions():
    before, after = (
        cross_predict(everything(), c) for c in (CORPUS, with_other_dev_labels(CORPUS))
    )
    np.testing.assert_allclose(flat(before), flat(after), atol=1e-12)


def test_the_papers_protocol_does_use_dev_labels_but_never_test_labels():
    system = PerGender(everything("paper"))
    after = cross_predict(system, with_other_dev_labels(CORPUS))
    assert flat(after).mean() - flat(cross_predict(system, CORPUS)).mean() > 0.8
    with pytest.raises(ValueError, match="never on test"):
        cross_predict(system, CORPUS, "test")


def test_worker_processes_give_the_same_predictions():
    alone = cross_predict(everything(), CORPUS, 2)
    with parallel_config(n_jobs=2):
        shared = cross_predict(everything(), CORPUS, 2)
    np.testing.assert_allclose(flat(alone), flat(shared), atol=1e-10)


def test_a_single_split_leaves_the_workers_to_feature_extraction():
    seen = []

    class Extracting:
        def fit(self, corpus):
            seen.append(n_workers(10))

        def predict(self, corpus):
            return {}

    with parallel_config("loky", n_jobs=2):
        cross_predict(Extracting(), planted_corpus())
    assert seen == [2]


def test_a_lone_fit_is_not_sent_to_a_worker():
    class Located(Ridge):
        def fit(self, X, y):
            self.process_ = os.getpid()
            return super().fit(X, y)

    stage = FirstStage({"only": FeatureFusion(Located(), scale=False)})
    with parallel_config("loky", n_jobs=2):
        [(_, fit)] = stage.fitted_on(CORPUS)
    assert {model.process_ for model in fit.system.models_.values()} == {os.getpid()}
