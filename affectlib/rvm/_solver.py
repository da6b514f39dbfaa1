"""Run several fits in step.

A fit is a generator. It pauses whenever it needs a pass over the data, so that one pass can serve
many fits.
"""

from collections.abc import Callable, Generator, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from affectlib.rvm._threads import spread

T = TypeVar("T")
#: A computation that yields requests for data, is sent the answers, and returns a ``T``.
Paused = Generator[Any, Any, T]


class Step(NamedTuple):
    """A move and the model after it, in standardised units."""

    action: str
    column: int
    log_evidence: float
    active: np.ndarray
    alpha: np.ndarray
    mean: np.ndarray
    bias: float
    beta: float  # the noise's precision


def solve_together[T](
    fits: Sequence[Paused[T]], answer: Callable[[dict[int, Any]], dict[int, Any]], effort: int = 0
) -> list[T]:
    """Run each fit to its end.

    ``answer`` is given the waiting fits' requests, by position, and answers one or more. A fit
    reads about ``effort`` entries between pauses; if that is many, fits run on separate threads.
    """
    results: dict[int, T] = {}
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
        if len(answers) == 1:
            resume(list(answers))
        else:
            list(spread(resume, list(answers), effort, fewest=1))
        if not waiting:
            return [results[number] for number in range(len(fits))]
        answers = answer(waiting)
