"""Tables of results that name their data and protocol, and say what a missing cell needs."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any

import numpy as np

from affectlib.corpus import Source
from affectlib.errors import MissingInputError
from affectlib.intervals import CONFIDENCE, Score
from affectlib.report import layout, outputs, papers
from affectlib.report.records import DIGITS

if TYPE_CHECKING:
    import pandas as pd

PROTOCOLS = {
    "paper": "paper (as the authors did, choices made on dev included)",
    "held-out": "held-out (nothing is fitted or chosen on the scored labels)",
}

_Key = str | tuple[str, str]


class Table:
    """A table that is not in the papers. End a cell with it to show it.

    Parameters
    ----------
    caption : str
        Plain text. The data and the protocol are added to it.
    source : Source or None
        None for a table that rests on no recordings, such as arithmetic.
    protocol : {"held-out", "paper"} or None
        None if nothing is scored, or if the rows differ in protocol and say so.
    columns : iterable of str, optional
        Fixes the columns. Otherwise they appear, like the rows, in the order of filling.
    digits : int
        Decimals shown. Integers are shown whole.
    corner : str
        The heading over the row names.

    Examples
    --------
    A cell takes a Score, a number, text, or None for a dash. One left unfilled is an error::

        table["Ridge", "Arousal"] = score
        table["RVM"] = {"arousal": score, "valence": other}  # letter case does not matter
        table["VTC"] = classification_scores(...)  # the positive class's measures
        table["RVM", "Arousal"]  # the Score again; raises MissingInputError if it "needs ..."
    """

    def __init__(
        self,
        caption: str,
        source: Source | None,
        protocol: str | None = "held-out",
        *,
        columns: Iterable[str] = (),
        digits: int = DIGITS,
        corner: str = "",
    ) -> None:
        if protocol is not None and protocol not in PROTOCOLS:
            raise ValueError(f"protocol is {protocol!r}, not one of {tuple(PROTOCOLS)}")
        self.caption, self.source, self.protocol = caption, source, protocol
        self.digits, self.corner = digits, corner
        self.rows: list[str] = []
        self.columns = list(columns)
        self._fixed_columns = bool(self.columns)
        self._values: dict[tuple[str, str], Any] = {}
        self._needs: dict[tuple[str, str], str] = {}

    def __setitem__(self, key: _Key, value: Any) -> None:
        row, part = self._split(key)
        if not isinstance(value, Mapping):
            named = {part: value}
        elif ("balanced accuracy", True) in value:
            named = {f"{part} {name}".strip(): score for name, score in self._measures(value)}
            if self._fixed_columns:
                named = {name: score for name, score in named.items() if self._find(name)} or named
        else:
            named = {f"{name} {part}".strip(): score for name, score in value.items()}
        for name, cell in named.items():
            self._values[row, self._column(name)] = self._checked(cell)

    def __getitem__(self, key: tuple[str, str]) -> Any:
        row, column = str(key[0]), self._find(str(key[1])) or str(key[1])
        if (row, column) in self._values:
            return self._values[row, column]
        for (needy_row, part), what in reversed(self._needs.items()):
            if needy_row == row and words(part) <= words(column):
                raise MissingInputError(what)
        raise KeyError(f"the cell {row!r}, {column!r} is not filled in")

    @contextmanager
    def attempt(self, *rows: _Key) -> Iterator[None]:
        """Run a block; if an input is absent, the rows' unfilled cells say "needs ...".

        Parameters
        ----------
        *rows : str or (str, str)
            Rows, or a row with part of a column's name, as in ``("SCF", "Token words")``.
            By default, all the rows that the table has.
        """
        places = [self._split(key) for key in rows]
        try:
            yield
        except MissingInputError as missing:
            for place in places or [(row, "") for row in self.rows or [self._row("All rows")]]:
                self._needs[place] = missing.what

    def best(self, column: str) -> str:
        """Name the row with the highest value, as shown, in a column; the first of a tie."""
        name = self._find(column) or column
        values = {row: self._values.get((row, name)) for row in self.rows}
        scored = {row: round(float(v), self.digits) for row, v in values.items() if v is not None}
        if not scored and self._needs:
            raise MissingInputError(next(iter(self._needs.values())))
        if not scored:
            raise KeyError(f"the column {column!r} is not filled in")
        return max(scored, key=scored.__getitem__)

    def _ipython_display_(self) -> None:
        record = self._record()
        outputs.show(layout.as_html(record), layout.as_text(record))
        outputs.record("table", **record)

    def __str__(self) -> str:
        return layout.as_text(self._record())

    def _split(self, key: _Key) -> tuple[str, str]:
        row, part = key if isinstance(key, tuple) else (key, "")
        return self._row(str(row)), str(part)

    def _row(self, name: str) -> str:
        if name not in self.rows:
            self.rows.append(name)
        return name

    def _find(self, name: str) -> str | None:
        return next((column for column in self.columns if self._same(column, name)), None)

    def _same(self, column: str, name: str) -> bool:
        return column.casefold() == name.casefold()

    def _column(self, name: str) -> str:
        if found := self._find(name):
            return found
        if self._fixed_columns or not name:
            raise KeyError(f"no column is called {name!r}; there are: {self.columns}")
        self.columns.append(layout.heading(name))
        return self.columns[-1]

    def _measures(self, scores: Mapping[tuple[str, bool], Score]) -> list[tuple[str, Score]]:
        return [(name.capitalize(), s) for (name, positive), s in scores.items() if positive]

    def _checked(self, value: Any) -> Any:
        if isinstance(value, bool | np.bool_):
            return "yes" if value else "no"
        if not isinstance(value, Score | Real | str | None):
            raise TypeError(f"a cell takes a Score, a number or text, not {type(value).__name__}")
        return value

    def _cell(self, row: str, column: str) -> layout.Record:
        cell: layout.Record = {"row": row, "column": column, "status": "computed"}
        try:
            value = self[row, column]
        except MissingInputError as missing:
            return cell | {"status": str(missing)}
        if value is None or isinstance(value, str):
            return cell | {"value": value}
        digits, interval_digits = (0, 0) if isinstance(value, Integral) else self._decimals(column)
        stored = outputs.rounded(value, max(digits, DIGITS))
        cell |= {name: number for name, number in stored.items() if number is not None}
        if "value" in cell:
            # From the exact numbers: rounding the stored ones again could move the last digit.
            cell["shown"] = [f"{float(value):z.{digits}f}"]
        if "low" in cell:
            low, high = (f"{end:z.{interval_digits}f}" for end in (value.low, value.high))
            cell["shown"].append(f"[{low}, {high}]")
        return cell

    def _decimals(self, column: str) -> tuple[int, int]:
        """Return the decimals shown of a value and of its interval."""
        return self.digits, self.digits

    def _record(self) -> layout.Record:
        if not self.rows:
            raise ValueError(f"the table {self.caption!r} has no rows")
        sentences = [self.caption.rstrip(".")]
        if self.source:
            sentences.append(f"Data: {papers.describe(self.source)}")
        if self.protocol:
            sentences.append(f"Protocol: {PROTOCOLS[self.protocol]}")
        cells = [self._cell(r, c) for r in self.rows for c in self.columns or ["Result"]]
        if any("low" in cell for cell in cells):
            sentences.append(f"Brackets: {CONFIDENCE:.0%} intervals")
        return {
            "anchor": "-".join(["table", *re.findall("[a-z0-9]+", self.caption.lower())[:10]])[:80],
            "label": "",
            "caption": ". ".join(sentences) + ".",
            "corner": self.corner,
            "cells": cells,
        }


def frame(
    data: pd.DataFrame,
    caption: str,
    source: Source | None,
    protocol: str | None = None,
    *,
    digits: int = DIGITS,
) -> Table:
    """Return a DataFrame as a :class:`Table`, in full, with its index as the row names.

    With pandas' default index, the first columns name the rows. The levels of a MultiIndex are
    joined by commas. Cells may be Scores; NaN shows as a dash. The other parameters are those
    of :class:`Table`, but no protocol is named unless one is given.
    """
    if data.index.names == [None] and list(data.index) == list(range(len(data))):
        keys = (list(data.columns[:count]) for count in range(1, data.shape[1]))
        if key := next((key for key in keys if not data.duplicated(key).any()), None):
            data = data.set_index(key)
    rows, columns = [_label(row) for row in data.index], [_label(c) for c in data.columns]
    if len(set(rows)) < len(rows) or len({c.casefold() for c in columns}) < len(columns):
        raise ValueError(f"the rows and the columns of {caption!r} need distinct names")
    corner = _label(tuple(name for name in data.index.names if name is not None))
    table = Table(caption, source, protocol, columns=columns, digits=digits, corner=corner)
    for row, values in zip(rows, data.astype(object).where(data.notna(), None).values, strict=True):
        for column, value in zip(columns, values, strict=True):
            table[row, column] = value
    return table


def _label(name: object) -> str:
    if isinstance(name, tuple):
        return ", ".join(map(_label, name))
    return f"{name:z.10g}" if isinstance(name, float) else str(name)


def words(name: str) -> frozenset[str]:
    """Return the words of a column's name, without their order or letter case."""
    return frozenset(re.findall(r"\w+", name.casefold()))
