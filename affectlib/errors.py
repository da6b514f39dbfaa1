"""The errors that callers are expected to handle, and the one check of names."""

from collections.abc import Collection, Iterable, Sequence
from difflib import get_close_matches


class DataError(ValueError):
    """A user's file or folder cannot be used. The message names it and the cause."""


class MissingInputError(LookupError):
    """An input is absent, so one result cannot be computed while others still can.

    Parameters
    ----------
    what : str
        Completes the phrase "needs ...", as in ``"test ratings"``.
    """

    def __init__(self, what: str) -> None:
        super().__init__(what)
        self.what = what

    def __str__(self) -> str:
        return f"needs {self.what}"


class UnknownNameError(MissingInputError, ValueError):
    """A dimension or modality was named that is not there, perhaps because it is misspelt."""


def as_names(given: str | Iterable[str]) -> tuple[str, ...]:
    """Return one name or several as a tuple. A string is one name."""
    return (given,) if isinstance(given, str) else tuple(given)


def check_names(given: str | Iterable[str], known: Collection[str], kind: str) -> tuple[str, ...]:
    """Return `as_names` of ``given``, which must all be ``known``.

    ``kind`` says what a name stands for, such as ``"ratings"`` or ``"features"``.
    """
    names = as_names(given)
    for name in names:
        if name not in known:
            error = UnknownNameError(f"{name} {kind}{suggestion(name, known)}")
            error.add_note(f"The names to choose from: {', '.join(known) or 'none'}")
            raise error
    return names


def check_choice(setting: str, value: object, options: Collection[str]) -> None:
    """Refuse a setting whose value is not one of its fixed options."""
    if value not in options:
        hint = suggestion(value, options)
        raise ValueError(f"{setting} is {value!r}, not one of {tuple(options)}{hint}")


def suggestion(name: object, known: Iterable[str]) -> str:
    """Return " (did you mean ...?)" with the nearest known name, or "" if none is near."""
    by_lower_case = {str(option).lower(): option for option in known}
    nearest = get_close_matches(str(name).lower(), by_lower_case, n=1, cutoff=0.7)
    return f" (did you mean {by_lower_case[nearest[0]]!r}?)" if nearest else ""


def some(names: Sequence[str], most: int = 5) -> str:
    """List names in a message, or the first few of many."""
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more
