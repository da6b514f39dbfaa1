"""Share the cores among chapters, within the memory that is free."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import joblib
import psutil

from affectlib.build.chapters import Chapter
from affectlib.build.corpora import INTERVIEWS, GivenCorpus
from affectlib.build.options import BuildOptions

_BYTES_A_PROCESS = 10**9  # Python, the libraries, and a simulated corpus or one interview
_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


class Batch(NamedTuple):
    """Chapters, how many run at once, and the threads and options that each one gets."""

    chapters: list[Chapter]
    workers: int
    threads: int
    options: dict[str, Any]


def plan(reads: Mapping[Chapter, list[GivenCorpus]], options: BuildOptions) -> Iterator[Batch]:
    """Divide chapters, given the corpora that each reads, into batches that run in turn."""
    cores = joblib.cpu_count()
    if options.jobs or options.scheduler:
        yield Batch(list(reads), 1, cores, {"jobs": options.jobs, "scheduler": options.scheduler})
        return
    on_interviews = [each for each in reads if any(c.kind == INTERVIEWS for c in reads[each])]
    others = [each for each in reads if each not in on_interviews]
    # Chapters on interviews extract the same features, so side by side they would only wait.
    for chapters, most in ((others, len(others)), (on_interviews, 1)):
        if chapters:
            corpora = [corpus for each in chapters for corpus in reads[each]]
            # Fitting an emotion corpus takes about its files' size. Interviews come one by one.
            size = max((each.size for each in corpora if each.kind != INTERVIEWS), default=0)
            processes = max(1, min(cores, free_memory() // (_BYTES_A_PROCESS + size)))
            workers = min(processes, most)
            jobs = processes // workers if corpora else 1  # a simulation is too small to share
            yield Batch(chapters, workers, cores // (workers * jobs), {"jobs": jobs})


def free_memory() -> int:
    """Return the bytes that the machine, or the container that we are in, has to spare."""
    limit = _CONTAINER_LIMIT.read_text().strip() if _CONTAINER_LIMIT.exists() else "max"
    free = psutil.virtual_memory().available
    return free if limit == "max" else min(free, int(limit))


def cost(chapter: Chapter, corpora: list[GivenCorpus]) -> float:
    """Guess a chapter's time, relative to a quick one's on simulated data."""
    gigabytes = max((each.size for each in corpora), default=0) / 1e9
    return (3 if chapter.is_tagged("slow") else 1) * (1 + 2 * gigabytes)
