import numpy as np
import pytest

from affectlib import Corpus, Recording, report
from affectlib.corpus import Source

WANTED = ["audio", "video_appearance", "ecg"]


def copy_with(**modalities):
    recordings = (
        Recording(partition, partition, 25, dict.fromkeys(names, np.zeros((5, 1))))
        for partition, names in modalities.items()
    )
    return Corpus(recordings, Source("RECOLA", "licensed", "2015"))


@pytest.mark.parametrize(
    "corpus",
    [
        copy_with(train=[*WANTED, "eda"], dev=WANTED, test=["audio"]),
        copy_with(train=["eda"], dev=["eda"]),
    ],
)
def test_a_copy_with_all_or_none_is_left_alone(shown, corpus):
    assert report.usable_modalities(corpus, WANTED) == (corpus, WANTED)
    assert not shown(report.usable_modalities, corpus, WANTED)


def test_an_incomplete_copy_runs_on_the_rest_and_says_so(shown):
    corpus = copy_with(train=["audio", "video", "ecg"], dev=["audio", "video"])
    marked, modalities = report.usable_modalities(corpus, WANTED)
    assert modalities == ["audio", "video"]
    assert marked.recordings == corpus.recordings
    assert (marked.source.release, corpus.source.release) == ("incomplete 2015", "2015")
    (note,) = shown(report.usable_modalities, corpus, WANTED)
    assert "lacks video_appearance, ecg" in note["data"]["text/plain"]
