import numpy as np
import pytest

from affectlib.datasets import load_corpus, simulate_folder, simulate_recola, write_simulated
from affectlib.errors import DataError


@pytest.mark.parametrize("release", ["2015", "2016"])
def test_recola_copies_load_as_simulated_with_the_real_quirks(tmp_path, release):
    write_simulated(f"recola-{release}", tmp_path / "copy", seed=3)
    loaded = load_corpus(tmp_path, genders=tmp_path / "copy/genders.csv")
    made = simulate_recola(release, seed=3)
    assert (loaded.source.kind, loaded.source.release) == ("simulated", release)
    assert loaded.modalities == made.modalities
    for ours, theirs in zip(loaded, made, strict=True):
        assert (ours.id, ours.gender) == (theirs.id, theirs.gender)
        assert bool(ours.ratings) == (ours.partition != "test")
        pair = (r.features_for("video_geometric", "valence") for r in (ours, theirs))
        np.testing.assert_allclose(*pair, atol=1e-4)
    np.testing.assert_allclose(loaded[9].ratings["valence"], made[9].ratings["valence"], atol=1e-6)
    np.testing.assert_allclose(loaded[0].audio()[0], made[0].audio()[0], atol=1e-4)
    assert ("eda" in loaded["test_7"].modalities) == (release == "2015")
    assert "?" in next(tmp_path.glob("copy/features_[Ee][Dd][Aa]/**/train_1.arff")).read_text()


def test_the_folder_has_its_own_rates_and_loads_back(tmp_path):
    write_simulated("folder", tmp_path)
    lengths = {len(path.read_text().splitlines()) for path in tmp_path.glob("features/*/*01.csv")}
    assert len(lengths) == 3
    loaded, made = load_corpus(tmp_path), simulate_folder()
    assert (loaded.source, loaded.dimensions, loaded.rate) == (made.source, made.dimensions, 10)
    for name, values in made[2].features.items():
        assert (np.abs(loaded[2].features[name] - values).mean(0) < 0.02 * values.std(0)).all()


def test_a_folder_with_files_in_it_is_left_alone(tmp_path):
    (tmp_path / "mine.txt").write_text("keep")
    with pytest.raises(DataError, match="not an empty folder"):
        write_simulated("folder", tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["mine.txt"]


def test_daic_woz_is_handed_an_untouched_folder(tmp_path, monkeypatch):
    calls = []
    writer = "affectlib.datasets.simulation.interview_layouts.write_daic"
    monkeypatch.setattr(writer, lambda *given: calls.append(given))
    write_simulated("daic-woz", tmp_path, "full", 2)
    assert calls == [(tmp_path, "full", 2)]
    assert not list(tmp_path.iterdir())
