from collections import Counter

import numpy as np
import pytest

from affectlib.datasets.daic import simulate_interviews
from affectlib.datasets.simulation.interview import Effects
from affectlib.datasets.simulation.participants import simulate_participants


def test_the_full_size_has_the_corpus_dimensions():
    corpus = simulate_interviews("full")
    assert Counter(i.partition for i in corpus) == {"train": 107, "dev": 35, "test": 47}
    assert not {"342", "394", "398", "460"} & set(corpus.ids)
    dev = corpus.partition("dev").by_gender()
    assert [(len(part), part.labels().sum()) for part in dev.values()] == [(19, 3), (16, 4)]
    assert corpus["300"].media.face_track("landmarks_3d", 10).shape == (10, 204)


@pytest.mark.parametrize("fraction", [0.01, 0.1, 0.2])
def test_a_fraction_keeps_both_classes_of_both_genders_in_each_partition(fraction):
    people = [interview for interview, _ in simulate_participants("full", 0, Effects(), fraction)]
    assert len({(i.partition, i.gender, i.depressed) for i in people}) == 12
    assert len(people) == pytest.approx(max(189 * fraction, 12), abs=3)


def test_the_seed_fixes_everything():
    first, again, other = (simulate_interviews(seed=seed)["300"].media for seed in (1, 1, 2))
    np.testing.assert_array_equal(first.audio()[0], again.audio()[0])
    assert first.turns() != other.turns()
