"""Spend BLAS's threads on separate parts of a matrix, instead of inside each small product.

A fit makes thousands of small products. BLAS's threads wait for each other after every one, which
gains little on an idle machine and is many times slower on a busy one.
"""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController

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
