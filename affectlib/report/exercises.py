"""Tell a student whether an answer is right, without giving the solution away."""

from typing import Any

import numpy as np

from affectlib.errors import MissingInputError
from affectlib.report.missing import Missing
from affectlib.report.outputs import note


def check(answer: Any, expected: Any, *, hint: str = "", tolerance: float = 1e-6) -> None:
    """Show "Right", "Not right yet" or "Not answered yet". A wrong answer stops nothing.

    Parameters
    ----------
    answer : Score, number, array, text or any object
        None or ``...`` while the exercise is not answered.
    expected : value or callable
        The right value, or a function that is given the answer and says whether it is right.
        The function runs only once there is an answer, so slow work belongs in it.
    hint : str
        Shown after a wrong answer.
    tolerance : float
        How far each number may be from the expected value. Shapes must be equal.
    """
    if answer is None or answer is ...:
        note("Not answered yet.")
        return
    try:
        for value in (answer, expected):
            if isinstance(value, Missing):
                raise MissingInputError(value.what)
        right = expected(answer) if callable(expected) else _equal(answer, expected, tolerance)
        note("Right." if right else f"Not right yet. {hint}".strip())
    except MissingInputError as missing:
        note(f"Not checked: this {missing}.")
    except TypeError, ValueError, AttributeError, LookupError:
        note(f"Not right yet: this is not the kind of value that is asked for. {hint}".strip())


def _equal(answer: Any, expected: Any, tolerance: float) -> bool:
    if isinstance(expected, str):
        return str(answer).strip().casefold() == expected.casefold()
    given, wanted = np.asarray(answer, dtype=float), np.asarray(expected, dtype=float)
    return given.shape == wanted.shape and np.allclose(given, wanted, rtol=0, atol=tolerance)
