import numpy as np

from affectlib import ccc
from affectlib.datasets import gold_standard
from tests.datasets.handwritten import RATERS


def test_equals_the_organisers_rule_written_out():
    traces = list(RATERS.T)
    weights = [np.mean([ccc(a, b) for b in traces if b is not a]) for a in traces]
    level = np.average([trace.mean() for trace in traces], weights=weights)
    expected = np.mean([trace - trace.mean() + level for trace in traces], axis=0)
    np.testing.assert_allclose(gold_standard(RATERS), expected, atol=1e-12)
    assert not np.allclose(expected, RATERS.mean(axis=1))


def test_one_constant_or_opposed_raters_give_the_plain_mean():
    trace = RATERS[:, 0]
    for raters in (trace[:, None], np.ones((5, 3)), np.column_stack([trace, 0.1 - trace])):
        np.testing.assert_allclose(gold_standard(raters), raters.mean(axis=1), atol=1e-12)
