import numpy as np
import pytest

from affectlib.datasets import write_simulated
from affectlib.datasets.daic import load_interviews, simulate_interviews, write_daic
from affectlib.datasets.simulation.interview import Effects
from affectlib.datasets.simulation.participants import simulate_participants
from affectlib.errors import DataError
from affectlib.interview import FACE_SETS

FRACTION = 0.35  # just enough interviews to hold every known fault


@pytest.mark.parametrize(("release", "zipped"), [("2016", False), ("2017", True)])
def test_a_written_copy_reads_back_as_simulated_despite_its_faults(tmp_path, release, zipped):
    write_daic(tmp_path, release=release, zipped=zipped, fraction=FRACTION)
    corpus = load_interviews(tmp_path)
    assert (corpus.source.kind, corpus.source.release) == ("simulated", release)
    assert corpus.source.excluded == (("440",) if release == "2017" else ())
    people = simulate_participants("small", 0, Effects(), FRACTION)
    truths = {interview.id: interview for interview, _ in people}
    assert {"318", "321", "409", "487", "381", "367"} <= set(corpus.ids)
    for read in corpus:
        truth = truths[read.id]
        assert (read.partition, read.gender) == (truth.partition, truth.gender)
        if read.partition != "test":
            assert read.depressed == (truth.depressed if release == "2016" else truth.score >= 10)
        for turn, true_turn in zip(read.media.turns(), truth.media.turns(), strict=True):
            assert turn == pytest.approx(true_turn, abs=1e-3)
    read, truth = corpus["367"].media, truths["367"].media
    np.testing.assert_allclose(read.audio()[0], truth.audio()[0], atol=1e-4)
    for name in FACE_SETS[0 if release == "2016" else 2 : -1]:
        np.testing.assert_allclose(read.face(name)[0], truth.face(name)[0], rtol=1e-5)


def test_a_folder_with_files_in_it_is_refused(tmp_path):
    (tmp_path / "mine.txt").write_text("keep")
    with pytest.raises(DataError, match="not an empty folder"):
        write_daic(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["mine.txt"]


def test_the_plain_folder_reads_back_whole(tmp_path):
    write_simulated("interviews", tmp_path)
    corpus, made = load_interviews(tmp_path), simulate_interviews()
    assert (corpus.source.kind, corpus.source.release, corpus.source.notes) == ("simulated", "", ())
    assert corpus.scores().tolist() == made.scores().tolist()
    assert corpus.labels().tolist() == (made.scores() >= 10).tolist()
    read, truth = corpus["p001"].media, made[made.ids[0]].media
    assert read.turns() == truth.turns()
    np.testing.assert_allclose(read.audio()[0], truth.audio()[0], atol=1e-4)
    np.testing.assert_allclose(*(m.face("landmarks_3d")[0] for m in (read, truth)), atol=0.051)
