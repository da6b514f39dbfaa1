"""What a corpus's files cannot say for themselves, and the user states in ``corpus.toml``."""

import json
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from affectlib.errors import DataError

SECONDS_IN = {"seconds": 1, "milliseconds": 1e-3, "microseconds": 1e-6, "minutes": 60}
_CHOICES = {"unit": (*SECONDS_IN, "frames"), "zeros": ("gaps", "values")}

#: A place in ``corpus.toml``: ``()``, ``("ratings",)`` or ``("features", "voice")``.
type Section = tuple[str, ...]
type Statements = dict[Section, dict[str, Any]]


@dataclass(frozen=True)
class Stated:
    """The keys of ``corpus.toml`` that apply to one folder. The manual explains each."""

    time: str = ""
    unit: str = ""
    rate: float = 0
    names: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    zeros: str = ""
    cut: bool = False
    hold: bool = False


class UnstatedError(DataError):
    """A file cannot be read until ``keys`` are stated. A value of None is for the user to give."""

    def __init__(self, message: str, **keys: Any) -> None:
        super().__init__(message)
        self.keys = keys


def parse_statements(table: Mapping[str, Any], path: Path, section: Section = ()) -> Statements:
    """Check the contents of ``corpus.toml``, and return each section's keys."""
    statements: Statements = {section: {}}
    for key, value in table.items():
        if isinstance(value, dict):
            statements |= parse_statements(value, path, (*section, key.lower()))
            continue
        if key not in (keys := vars(Stated())):
            raise DataError(f"{path}: {key!r} is not one of its keys: {', '.join(keys)}")
        match keys[key]:
            case tuple():
                value = tuple(value) if isinstance(value, list) else (value,)
                valid, wanted = all(isinstance(v, str) for v in value), "a list of names in quotes"
            case bool():
                valid, wanted = isinstance(value, bool), "true or false"
            case str() if choices := _CHOICES.get(key):
                valid, wanted = value in choices, f"one of {', '.join(choices)}"
            case str():
                valid, wanted = isinstance(value, str), "a name in quotes"
            case _:
                valid = type(value) in (int, float) and 0 < value < math.inf
                wanted = "a positive number"
        if not valid:
            raise DataError(f"{path}: {key} is {value!r}, but must be {wanted}")
        statements[section][key] = value
    return statements


def stated_for(section: Section, statements: Statements) -> Stated:
    """Gather the keys for a folder. The most specific section wins."""
    keys: dict[str, Any] = {}
    for depth in range(len(section) + 1):
        keys |= statements.get(section[:depth], {})
    return Stated(**keys)


def format_statements(statements: Statements) -> str:
    """Return the text of ``corpus.toml``, with ``?`` for a value that the user must give."""
    lines = []
    for section, keys in statements.items():
        parts = (p if re.fullmatch(r"[\w-]+", p, re.ASCII) else _toml(p) for p in section)
        lines += ["", f"[{'.'.join(parts)}]", *(f"{key} = {_toml(v)}" for key, v in keys.items())]
    return "\n".join(lines)


def _toml(value: object) -> str:
    return "?" if value is None else json.dumps(value, ensure_ascii=False)
