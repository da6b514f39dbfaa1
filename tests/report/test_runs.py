import os
from dataclasses import replace

import joblib
import numpy as np
import pytest
from sklearn.linear_model import Ridge

from affectlib import datasets, delay_sweep, report
from affectlib.errors import DataError
from affectlib.resources import BOOK_ROOT


@pytest.fixture(scope="module")
def plain_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plain")
    (folder / "recordings.csv").write_text("id,partition\na,train\nb,dev\n")
    for part in ("features/voice", "ratings/mood"):
        (folder / part).mkdir(parents=True)
        for id in "ab":
            lines = "".join(f"{time / 10},{np.sin(time)}\n" for time in range(30))
            (folder / part / f"{id}.csv").write_text(f"time,x\n{lines}")
    return folder


@pytest.fixture
def releases(tmp_path, monkeypatch):
    """Folders named after their release, and the names of those that get loaded."""
    sample, loaded = datasets.simulate_folder(), []

    def named(folder):
        sample.source = replace(sample.source, release=folder.name, notes=("gaps were filled",))
        return sample

    def load(folder, genders):
        loaded.append(folder.name)
        return named(folder)

    monkeypatch.setattr("affectlib.datasets.loading.take_inventory", named)
    monkeypatch.setattr(datasets, "load_corpus", load)
    return loaded


@pytest.mark.parametrize(
    ("given", "year", "chosen"),
    [(["2015", "2016"], 2016, "2016"), (["plain", "2016"], 2015, "2016"), ("plain", 2015, "plain")],
)
def test_only_the_nearest_release_is_loaded(shown, releases, given, year, chosen):
    (note,) = shown(report.start(emotion_corpus=given).emotion_corpus, year)
    assert releases == [chosen]
    assert ("release was not given" in note["data"]["text/plain"]) == (chosen != str(year))
    assert "Gaps were filled." in note["data"]["text/plain"]


def test_two_copies_of_one_release_are_refused(releases):
    with pytest.raises(DataError, match="give one"):
        report.start(emotion_corpus=["a/2015", "b/2015"]).emotion_corpus(2015)
    assert not releases


def test_a_plain_folder_leaves_the_papers_chapters_simulated(shown, plain_folder):
    run = report.start(emotion_corpus=[plain_folder])
    assert run.own_corpus().dimensions == ("mood",)
    (note,) = shown(run.emotion_corpus, 2016)
    assert "simulated RECOLA (2016 release)" in note["data"]["text/plain"]
    assert "Your own corpus" in note["data"]["text/plain"]


def test_the_own_corpus_names_its_folder_or_says_that_it_is_a_demonstration(shown, plain_folder):
    (note,) = shown(report.start(emotion_corpus=plain_folder).own_corpus)
    assert f'folder "{plain_folder.name}"' in note["data"]["text/plain"]
    (note,) = shown(report.start().own_corpus)
    assert "only a demonstration" in note["data"]["text/plain"]


def test_defaults_are_simulated_and_follow_the_seed():
    first, second = (report.start(seed=seed).own_corpus() for seed in (0, 1))
    assert first.source.kind == report.start().depression_corpus().source.kind == "simulated"
    assert not np.array_equal(first[0].ratings["mood"], second[0].ratings["mood"])


def test_a_wrong_folder_or_option_is_never_replaced_by_a_simulation(tmp_path):
    with pytest.raises(DataError, match="no such folder"):
        report.start(emotion_corpus=tmp_path / "absent").emotion_corpus(2015)
    with pytest.raises(TypeError, match="emotion_corpora"):
        report.start(emotion_corpora=[tmp_path])


@pytest.mark.parametrize("option", ["emotion_corpus", "depression_corpus"])
def test_a_corpus_is_refused_in_the_tracked_notebooks(option, tmp_path, monkeypatch):
    monkeypatch.chdir(BOOK_ROOT / "notebooks")
    assert report.start(seed=1).seed == 1
    with pytest.raises(DataError, match="Work in a copy"):
        report.start(**{option: tmp_path})
    (tmp_path / "notebooks").mkdir()
    monkeypatch.chdir(tmp_path / "notebooks")
    assert report.start(**{option: tmp_path}) != report.Run()


def test_jobs_reach_joblib():
    report.start(jobs=2)
    assert joblib.Parallel().n_jobs == 2
    report.start()
    assert joblib.Parallel().n_jobs == 1


def test_a_dask_cluster_gives_identical_results():
    distributed = pytest.importorskip("distributed")
    corpus = datasets.simulate_folder()
    expected = delay_sweep(corpus, Ridge(), [0, 1, 2])
    options = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": None}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=2, **options) as cluster:
        report.start(scheduler=cluster.scheduler_address)
        with distributed.get_client(), distributed.get_task_stream() as stream:
            workers = joblib.Parallel()(joblib.delayed(os.getpid)() for _ in range(2))
            result = delay_sweep(corpus, Ridge(), [0, 1, 2])
    assert os.getpid() not in workers
    assert any("getpid" not in str(task["key"]) for task in stream.data)
    assert result.equals(expected)
