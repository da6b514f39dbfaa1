from itertools import groupby

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from affectlib.emotion import (
    ChangePartition,
    LargeChanges,
    RandomFrames,
    change_partitions,
    kept_share,
    large_changes,
)
from tests.corpora import planted_corpus


def literal_partitions(trace, min_still):
    changed = [t > 0 and trace[t] != trace[t - 1] for t in range(len(trace))]
    runs = [(moving, len(list(frames))) for moving, frames in groupby(changed)]
    labels = ""
    for k, (moving, n) in enumerate(runs):
        if k == 0:
            labels += "B" * n
        elif not moving and k == len(runs) - 1:
            labels += "A" * n
        elif moving or n < min_still:
            labels += "C" * n
        else:
            labels += "A" * (n - n // 2) + "B" * (n // 2)
    return labels


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([0, 0, 0, 1]), min_size=1, max_size=40), st.integers(1, 5))
def test_partitions_follow_the_papers_definition(steps, min_still):
    trace = np.cumsum(steps)
    assert "".join(change_partitions(trace, min_still)) == literal_partitions(trace, min_still)


def test_a_step_counts_as_a_large_change_but_a_tremble_does_not():
    step, tremble = np.repeat([0, 0.03], 50), np.tile([0, 0.01], 50)
    assert np.flatnonzero(large_changes(step, 15, 0.0016, 5)).tolist() == list(range(38, 63))
    assert not large_changes(tremble, 15, 0.0016, 5).any()
    assert not large_changes(0.8 * step, 15, 0.0016, 5).any()  # exactly on the threshold


def test_the_rule_keeps_the_same_stretch_of_time_at_another_rate():
    rule = LargeChanges.from_frames(15, 0.0016, 5)
    slow, fast = (
        rule(0.1 * np.sin(np.arange(0, 60, 1 / rate) / 2), rate).mean() for rate in (25, 100)
    )
    assert 0.2 < slow < 0.8
    assert slow == pytest.approx(fast, abs=0.02)


def test_the_control_keeps_as_many_frames_but_other_ones():
    corpus, rule = planted_corpus(), LargeChanges(0.5, 2.0, 0.1)
    control, trace = RandomFrames(rule), corpus[0].rating("arousal")
    assert kept_share(control, corpus) == kept_share(rule, corpus)
    assert (control(trace, 10) != rule(trace, 10)).mean() > 0.2
    assert kept_share(ChangePartition("BCA"), corpus) == {"arousal": 1, "valence": 1}
