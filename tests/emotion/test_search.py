import numpy as np
import pytest
from sklearn.linear_model import Ridge

from affectlib import RVMRegressor, cross_predict
from affectlib.emotion import Average, BestOf, FeatureFusion, StepSearch
from affectlib.evaluation import evaluate
from tests.corpora import flat, planted_corpus

CORPUS = planted_corpus(noise=1.0)
TRAIN, DEV = CORPUS.partition("train"), CORPUS.partition("dev")


@pytest.mark.parametrize("fit_intercept", [True, False])
@pytest.mark.parametrize(
    ("protocol", "data", "cv"), [("held-out", TRAIN, 3), ("paper", CORPUS, None)]
)
def test_one_run_scores_like_a_fit_for_each_step_count(fit_intercept, protocol, data, cv):
    def system(steps):
        return FeatureFusion(RVMRegressor(max_iter=steps, fit_intercept=fit_intercept))

    search = StepSearch(system(1), (1, 2, 6), protocol=protocol).fit(TRAIN, DEV)
    separate = [evaluate(system(steps), data, cv)["arousal"].value for steps in (1, 2, 6)]
    assert search.scores_.arousal.tolist() == pytest.approx(separate)
    assert search.scores_.arousal[search.steps_["arousal"]] == pytest.approx(max(separate))
    refitted = cross_predict(search.system_, CORPUS)
    np.testing.assert_allclose(flat(search.predict(DEV)), flat(refitted), atol=1e-9)


def test_each_dimension_gets_the_modality_that_carries_it():
    candidates = {name: FeatureFusion(Ridge(), name) for name in ("audio", "video")}
    best = BestOf(candidates).fit(TRAIN)
    assert best.chosen_ == {"arousal": "audio", "valence": "video"}
    expected = cross_predict(candidates["video"], CORPUS)
    np.testing.assert_allclose(flat(best.predict(DEV), "valence"), flat(expected, "valence"))


def test_the_average_is_the_mean_of_its_members():
    members = [FeatureFusion(Ridge(), name) for name in ("audio", "video")]
    expected = sum(flat(cross_predict(member, CORPUS)) for member in members) / 2
    np.testing.assert_allclose(flat(cross_predict(Average(members), CORPUS)), expected)
