"""Spread extraction over the cores, and show how far it has come."""

import random
from collections.abc import Sequence
from contextlib import nullcontext

import joblib
import psutil
from joblib.parallel import get_active_backend
from threadpoolctl import threadpool_limits

from affectlib.cache import Cached
from affectlib.errors import MissingInputError
from affectlib.progress import counted

_BYTES_A_WORKER = 1 << 30  # the most that one interview or one stretch of audio needs


def extract_all[R](function: Cached[..., R], calls: Sequence[tuple], label: str) -> list[R]:
    """Return ``function(*call)`` for each call, computing in parallel those not yet cached.

    A ``joblib.parallel_config`` is followed. Without one, every core gets a thread, as far as
    memory allows. ``label`` names the calls in the report of progress.
    """
    found = {number: function.stored(*call) for number, call in enumerate(calls)}
    results = {number: result for number, result in found.items() if result is not None}
    if wanted := [number for number in found if number not in results]:
        # Chapters that want the same calls then share them out, and do not wait for each other.
        random.Random().shuffle(wanted)
        workers = n_workers(len(wanted))
        parallel = joblib.Parallel(workers, prefer="threads", return_as="generator")
        with threadpool_limits(1) if workers > 1 else nullcontext():
            computed = parallel(joblib.delayed(_attempt)(function, calls[n]) for n in wanted)
            results.update(zip(wanted, counted(computed, len(wanted), label), strict=True))
    ordered = [results[number] for number in range(len(calls))]
    for result in ordered:
        if isinstance(result, MissingInputError):
            raise result
    return ordered


def _attempt[R](function: Cached[..., R], call: tuple) -> R | MissingInputError:
    try:
        return function(*call)
    except MissingInputError as error:
        return error  # an everyday outcome: raised here, it would make joblib restart its workers


def n_workers(n_calls: int) -> int:
    """Return joblib's configured count, or else one for each core that has memory to work in."""
    backend, n_jobs = get_active_backend()
    if backend.nesting_level:  # inside a worker, whose fellows have the other cores
        return 1
    affordable = psutil.virtual_memory().available // _BYTES_A_WORKER
    return max(min(joblib.effective_n_jobs(n_jobs or -1), affordable, n_calls), 1)
