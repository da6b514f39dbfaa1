"""Spend BLAS's threads on parts of a matrix, or on separate fits, not inside each small product.

A fit makes thousands of small products. BLAS's threads wait for each other after every one, which
gains little on an idle machine and is many times slower on a busy one.
"""

import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController

#: A fit is a generator: it pauses when it needs a pass over the data, so one pass serves many.
type Paused[Result] = Generator[Any, Any, Result]

_WORKER = "affectlib-pass"  # names our threads, which start none of their own
_MOST_GROUPS = 16
_WORTH_THREADS = 2**21  # entries


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


class _Loan:
    """BLAS's limit is process-wide, so the first fit to start sets it and the last restores it."""

    lock = threading.Lock()
    borrowers = 0
    n_threads = 1
    limiter: Any = None


@contextmanager
def borrowed_threads() -> Iterator[int]:
    """Hold BLAS to one thread, and give the number that it had."""
    with _Loan.lock:
        if not _Loan.borrowers:
            _Loan.n_threads = max((pool.num_threads for pool in _blas().lib_controllers), default=1)
            _Loan.limiter = _blas().limit(limits=1)
        _Loan.borrowers += 1
    try:
        yield _Loan.n_threads
    finally:
        with _Loan.lock:
            _Loan.borrowers -= 1
            if not _Loan.borrowers:
                _Loan.limiter.restore_original_limits()


def spread[Item, Result](
    work: Callable[[Sequence[Item]], Result],
    pieces: Sequence[Item],
    n_entries: int,
    fewest: int = 4,
) -> Iterator[Result]:
    """Yield ``work(group)`` for consecutive groups of pieces: the same for any thread count.

    A group has ``fewest`` pieces or more. If the work reads few entries in all, there is one group.
    """
    if n_entries < _WORTH_THREADS:
        yield work(pieces)
        return
    size = max(fewest, -(-len(pieces) // _MOST_GROUPS))
    groups = [pieces[start : start + size] for start in range(0, len(pieces), size)]
    with borrowed_threads() as n_threads:
        if min(n_threads, len(groups)) == 1 or threading.current_thread().name.startswith(_WORKER):
            yield from map(work, groups)
        else:
            with ThreadPoolExecutor(n_threads, _WORKER) as pool:
                yield from pool.map(work, groups)


def run_together[Result](
    fits: Sequence[Paused[Result]],
    answer: Callable[[dict[int, Any]], dict[int, Any]],
    effort: int = 0,
) -> list[Result]:
    """Run each fit to its end.

    ``answer`` is given the waiting fits' requests, by position, and answers one or more. A fit
    reads about ``effort`` entries between pauses; if that is many, fits run on separate threads.
    """
    results: dict[int, Result] = {}
    waiting: dict[int, Any] = dict.fromkeys(range(len(fits)))
    answers = waiting.copy()

    def resume(numbers: Sequence[int]) -> None:
        for number in numbers:
            try:
                waiting[number] = fits[number].send(answers.pop(number))
            except StopIteration as finished:
                results[number] = finished.value
                del waiting[number]

    while True:
        list(spread(resume, list(answers), effort * (len(answers) > 1), fewest=1))
        if not waiting:
            return [results[number] for number in range(len(fits))]
        answers = answer(waiting)
