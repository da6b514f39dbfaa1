"""Which chapters read which corpus, and how the machine is shared among them."""

from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from affectlib.build import BuildError, BuildOptions, schedule
from affectlib.build.chapters import find_chapters, select
from affectlib.build.corpora import INTERVIEWS, OWN, GivenCorpus, read_by, refuse_unused

CHAPTERS = find_chapters()


def corpora(*kinds):
    return [GivenCorpus(Path(f"folder {kind}"), kind, []) for kind in kinds]


def planned(cores, gigabytes, kind, size, n_chapters=5, **options):
    reads = {n: [SimpleNamespace(kind=kind, size=size * 10**9)] for n in range(n_chapters)}
    with (
        patch("joblib.cpu_count", return_value=cores),
        patch.object(schedule, "free_memory", return_value=gigabytes * 10**9),
    ):
        [batch] = schedule.plan(reads, BuildOptions(**options))
    return batch.workers, batch.options["jobs"], batch.threads


@pytest.mark.parametrize(
    ("chapter", "kinds", "read"),
    [
        ("04", ["2015", "2016", OWN, INTERVIEWS], ["2015"]),
        ("04", ["2016"], ["2016"]),
        ("08", ["2015", "2016"], ["2016"]),
        ("11", ["2015", OWN, INTERVIEWS], [INTERVIEWS]),
        ("14", ["2015", OWN, INTERVIEWS], []),
        ("17", ["2015", OWN], [OWN]),
    ],
)
def test_a_chapter_reads_its_own_kind_of_corpus(chapter, kinds, read):
    [chapter] = select(CHAPTERS, [chapter])
    assert read_by(chapter, corpora(*kinds)) == corpora(*read)


def test_a_second_release_that_goes_unused_is_refused():
    with pytest.raises(BuildError, match=r"folder 2016\. To use it, run 08_staircase"):
        refuse_unused(corpora("2015", "2016"), CHAPTERS, select(CHAPTERS, ["04"]))


def test_emotion_chapters_run_side_by_side_and_interviews_share_out_one_chapter():
    assert planned(2, 16, "2016", 3) == (2, 1, 1)
    assert planned(2, 5, "2016", 3) == (1, 1, 2)
    assert planned(8, 6, INTERVIEWS, 100) == (1, 6, 1)
    assert planned(8, 6, "2016", 3, jobs=4)[:2] == (1, 4)


@settings(derandomize=True, deadline=None)
@given(st.integers(1, 128), st.integers(0, 512), st.integers(0, 20), st.integers(1, 20))
def test_a_plan_stays_within_the_cores_and_the_memory(cores, gigabytes, size, n_chapters):
    workers, jobs, threads = planned(cores, gigabytes, OWN, size, n_chapters)
    assert cores / 2 <= workers * jobs * threads <= cores
    assert workers * jobs == 1 or workers * jobs * (1 + size) <= gigabytes
