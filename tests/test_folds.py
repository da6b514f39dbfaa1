from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.model_selection import LeaveOneGroupOut, StratifiedGroupKFold
from sklearn.neighbors import KNeighborsRegressor

from affectlib import Corpus, Recording
from affectlib.datasets.daic import simulate_interviews
from affectlib.emotion import BestOf, FeatureFusion
from affectlib.errors import MissingInputError
from affectlib.evaluation import evaluate, split

RECOGNISER = FeatureFusion(KNeighborsRegressor(1))


def viewings(pairs, dev=()):
    """Features only identify the video and the moment, and each video has its own ratings."""
    recordings = []
    for person, video in pairs:
        rng = np.random.default_rng(video)
        features, ratings = {"luminance": rng.normal(size=(30, 2))}, {"joy": rng.normal(size=30)}
        names = {"speaker": f"p{person}", "stimulus": f"v{video}"}
        partition = "dev" if person in dev else "train"
        recordings.append(Recording(f"{person}-{video}", partition, 1, features, ratings, **names))
    return Corpus(recordings)


def without_stimuli(corpus):
    return corpus.map(lambda r: replace(r, stimulus=None))


@settings(derandomize=True, deadline=None, max_examples=40)
@given(
    st.sets(st.tuples(st.integers(0, 5), st.integers(0, 7))),
    st.sampled_from([2, 3, 9, LeaveOneGroupOut()]),
)
def test_each_recording_is_held_out_once_away_from_its_speaker_and_stimulus(extra, cv):
    corpus = viewings(sorted(extra | set(product(range(6), range(2)))))
    folds = split(corpus, cv)
    assert sorted(r.id for _, held in folds for r in held) == sorted(r.id for r in corpus)
    for train, held in folds:
        assert not {r.speaker for r in train} & {r.speaker for r in held}
        assert not {r.stimulus for r in train} & {r.stimulus for r in held}


def test_recognising_the_video_earns_nothing_in_outer_or_inner_folds():
    corpus = viewings(product(range(4), range(6)))
    assert evaluate(RECOGNISER, without_stimuli(corpus), 2)["joy"].value == pytest.approx(1)
    honest = evaluate(RECOGNISER, corpus, 2)["joy"]
    assert abs(honest.value) < 0.2
    assert not honest.caution
    assert abs(BestOf({"only": RECOGNISER}).fit(corpus).scores_.joy["only"]) < 0.2


def test_stimuli_that_nobody_shares_change_nothing():
    corpus = viewings((video // 2, video) for video in range(12))
    ours, plain = (evaluate(RECOGNISER, c, 3)["joy"] for c in (corpus, without_stimuli(corpus)))
    assert (ours.value, ours.low, ours.high) == (plain.value, plain.low, plain.high)


def test_stimuli_that_stay_shared_are_pointed_out_beside_the_score():
    result = evaluate(RECOGNISER, viewings(product(range(4), range(3)), dev=[2, 3]))["joy"]
    assert "3 stimuli are in both" in repr(result)
    assert (result - result).caution == result.caution
    one_video = viewings(product(range(4), [0]))
    assert "1 stimulus is in both" in evaluate(RECOGNISER, one_video, 2)["joy"].caution
    assert not evaluate(RECOGNISER, viewings([(0, 0), (1, 1)], dev=[1]))["joy"].caution


def test_a_fold_with_nothing_left_to_train_on_says_what_it_needs():
    with pytest.raises(MissingInputError, match="other than v0"):
        split(viewings([(0, 0), (1, 0), (1, 1)]), 2)


def test_a_splitter_is_given_the_labels():
    folds = split(simulate_interviews(), StratifiedGroupKFold(3))
    assert np.ptp([held.labels().sum() for _, held in folds]) <= 1
