import numpy as np

from affectlib import datasets


def test_time_blocks_cover_a_recording_once():
    whole = datasets.simulate_recola("2016").where(lambda r: r.id == "dev_1")
    blocks = datasets.time_blocks(whole, 4)
    assert len({block.speaker for block in blocks}) == 4
    np.testing.assert_allclose(np.concatenate([b.times for b in blocks]), whole[0].times)
    joined = np.vstack([block.features_for("ecg", "valence") for block in blocks])
    np.testing.assert_array_equal(joined, whole[0].features_for("ecg", "valence"))
