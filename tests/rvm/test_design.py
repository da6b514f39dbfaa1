import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from affectlib.rvm import Block, FrameDesign, RVMRegressor
from affectlib.rvm._basis import Basis


def literal(recordings):
    return np.array(
        [
            [
                block.values[min(max(t - lag, 0), len(block.values) - 1), column]
                for block in blocks
                for column in range(block.values.shape[1])
                for lag in block.lags
            ]
            for blocks in recordings
            for t in range(len(blocks[0].values))
        ]
    )


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    lengths=st.lists(st.integers(1, 150), min_size=1, max_size=3),
    layout=st.lists(st.lists(st.integers(-60, 60), min_size=1, max_size=4), min_size=1, max_size=3),
    share=st.sampled_from([0.1, 0.97, 1]),
    offset=st.sampled_from([0, 1e6]),
)
def test_every_view_equals_the_literal_matrix(lengths, layout, share, offset):
    rng = np.random.default_rng(0)
    recordings = [
        [Block(rng.normal(size=(n, 2)) + np.array([0, offset]), lags) for lags in layout]
        for n in lengths
    ]
    rows = np.union1d([0], np.flatnonzero(rng.random(sum(lengths)) < share))
    design, expected = FrameDesign(recordings).take(rows), literal(recordings)[rows]
    assert design.shape == expected.shape
    assert_array_equal(np.asarray(design), expected)
    assert_array_equal(np.asarray(design.take(np.arange(0, len(rows), 2))), expected[::2])
    columns = rng.permutation(design.shape[1])
    assert_array_equal(design.columns(columns), expected.T[columns])

    centred = (expected - expected[0]) - (expected - expected[0]).mean(axis=0)
    unit = centred / np.maximum(np.linalg.norm(centred, axis=0), 1e-100)
    vectors = rng.normal(size=(3, len(rows)))
    basis = Basis(design, True, vectors)
    assert_allclose(basis.projections, vectors @ unit, atol=1e-6)
    assert_allclose(basis.products(vectors), vectors @ unit, atol=1e-6)


def test_a_read_only_memory_map_is_used_in_place(tmp_path):
    X = np.random.default_rng(0).normal(size=(200, 4))
    np.save(tmp_path / "x.npy", X)
    mapped = np.load(tmp_path / "x.npy", mmap_mode="r")
    design = FrameDesign([[Block(mapped, (3,)), Block(mapped, (-1, 1))]])
    assert np.shares_memory(design.recordings[0][0].values, mapped)
    model = RVMRegressor(0).fit(design, np.roll(X[:, 2], 3))
    assert_array_equal(model.active_, [2])
    assert_array_equal(pickle.loads(pickle.dumps(design)), design)


@pytest.mark.parametrize("lags", [(0,), (-1, 0, 1)])
def test_bad_values_matter_only_in_the_rows_taken(lags):
    X = np.random.default_rng(0).normal(size=(100, 2))
    y = X[:, 1].copy()
    X[50, 1] = np.nan
    design, rows = FrameDesign([[Block(X, lags)]]), np.r_[:45, 55:100]
    model = RVMRegressor().fit(design.take(rows), y[rows])
    assert_allclose(model.predict(design.take(rows)), y[rows], atol=1e-6)
    for use in np.asarray, model.predict, lambda design: RVMRegressor().fit(design, y):
        with pytest.raises(ValueError, match="NaN or infinity"):
            use(design)


ONES = np.ones((5, 2))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Block(np.ones(5)), "shape"),
        (lambda: Block(ONES, (0.5,)), "whole frames"),
        (lambda: Block(ONES, ()), "whole frames"),
        (lambda: FrameDesign([]), "at least one"),
        (lambda: FrameDesign([[Block(ONES)], [Block(ONES, (1,))]]), "other columns or lags"),
        (lambda: FrameDesign([[Block(ONES), Block(ONES[1:])]]), "differ in length"),
        (lambda: FrameDesign([[Block(ONES)]]).take([2, 1]), "rise"),
        (lambda: FrameDesign([[Block(ONES)]]).take([5]), "within 0 to 4"),
        (lambda: FrameDesign([[Block(ONES)]]).take([True] * 5), "integers"),
        (lambda: RVMRegressor().fit(FrameDesign([[Block(ONES)]]), [1, 2]), "inconsistent"),
        (
            lambda: RVMRegressor().fit(np.eye(3), [1, 2, 3]).predict(FrameDesign([[Block(ONES)]])),
            "2 features",
        ),
    ],
)
def test_mistakes_are_named(make, message):
    with pytest.raises(ValueError, match=message):
        make()
