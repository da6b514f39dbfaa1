"""Tables of results that name their data and protocol, and say what a missing cell needs."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any

import numpy as np

from affectlib.corpus import Source
from affectlib.errors import MissingInputError, check_choice
from affectlib.intervals import CONFIDENCE, Score
from affectlib.report import layout, outputs, papers
from affectlib.report.missing import Missing
from affectlib.report.records import DIGITS

if TYPE_CHECKING:
    import pandas as pd

PROTOCOLS = {
    "paper": "paper (as the authors did, choices made on dev included)",
    "held-out": "held-out (nothing is fitted or chosen on the scored labels)",
}

type _Key = str | tuple[str, str]


class Row(dict[str, Any]):
    """A table's cells by column. ``a - b`` subtracts column by column."""

    def __missing__(self, name: str) -> Any:
        for column, value in self.items():
            if column.casefold() == name.casefold():
                return value
        raise KeyError(f"no column is called {name!r}; there are: {list(self)}")

    def __sub__(self, other: Mapping[str, Any] | Missing) -> Row:
        others = other if isinstance(other, Missing) else Row(other)
        return Row({name: _minus(value, others[name]) for name, value in self.items()})

    def __rsub__(self, other: Mapping[str, Any]) -> Row:
        return Row(other) - self


def _minus(a: Any, b: Any) -> Any:
    return b if isinstance(b, Missing) else a - b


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
    A cell takes a Score, a number, text, a :class:`Missing`, or None for a dash::

        table["Ridge", "Arousal"] = score
        table["RVM"] = {"arousal": score, "valence": other}  # letter case does not matter
        table["VTC"] = classification_scores(...)  # the positive class's measures
        table["RVM", "Arousal"]  # the Score again
        table["Gain"] = table["RVM"] - table["Ridge"]  # paired differences, column by column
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
        if protocol is not None:
            check_choice("protocol", protocol, PROTOCOLS)
        self.caption, self.source, self.protocol = caption, source, protocol
        self.digits, self.corner = digits, corner
        self.rows: list[str] = []
        self.columns = list(columns)
        self._fixed_columns = bool(self.columns)
        self._values: dict[tuple[str, str], Any] = {}
        self._needs: dict[tuple[str, str], Missing | MissingInputError] = {}

    def __setitem__(self, key: _Key, value: Any) -> None:
        row, part = self._split(key)
        if isinstance(value, Missing):
            for column in self._columns_with(part):
                self._values.pop((row, column), None)
            self._needs[row, part] = value
            return
        if not isinstance(value, Mapping):
            named = {part: value}
        elif ("balanced accuracy", True) in value:
            named = {f"{part} {name}".strip(): score for name, score in self._measures(value)}
            if self._fixed_columns:
                named = {name: score for name, score in named.items() if self._find(name)} or named
        else:
            named = {f"{name} {part}".strip(): score for name, score in value.items()}
        for name, cell in named.items():
            place = row, self._column(name)
            self._values[place] = cell if isinstance(cell, Missing) else self._checked(cell)

    def __getitem__(self, key: Any) -> Any:
        row, part = key if isinstance(key, tuple) else (key, "")
        if isinstance(row, Missing):
            return row
        row, part = str(row), self._find(str(part)) or str(part)
        if (row, part) in self._values:
            return self._values[row, part]
        columns = self._all_columns()
        if part not in columns and (several := [c for c in columns if words(part) < words(c)]):
            return Row({_without(column, part): self[row, column] for column in several})
        for (needy_row, needy_part), need in reversed(self._needs.items()):
            if needy_row == row and words(needy_part) <= words(part):
                return _lacking(need)
        raise KeyError(f"the cell {row!r}, {part!r} is not filled in")

    @contextmanager
    def attempt(self, *rows: _Key) -> Iterator[None]:
        """Run a block; if an input is absent, the rows' unfilled cells say "needs ...".

        Reading such a cell raises ``MissingInputError``.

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
                self._needs[place] = missing

    def best(self, column: str) -> Any:
        """Name the row with the highest value, as shown, in a column; the first of a tie.

        Rows that lack an input are passed over. If all do, the name is :class:`Missing` too.
        """
        name = self._find(column) or column
        values = {row: self._values.get((row, name)) for row in self.rows}
        present = {row: v for row, v in values.items() if isinstance(v, Score | Real)}
        if present:
            return max(present, key=lambda row: round(float(present[row]), self.digits))
        for need in (*values.values(), *self._needs.values()):
            if need is not None and not isinstance(need, str):
                return _lacking(need)
        raise KeyError(f"the column {column!r} is not filled in")

    def to_frame(self) -> pd.DataFrame:
        """Return one line for each cell, unrounded.

        The columns are ``row``, ``column``, ``value``, ``low``, ``high`` and ``status``, then
        ``published`` where the table shows it. ``attrs["caption"]`` names the data and protocol.
        """
        import pandas as pd

        record, lines = self._record(), []
        for cell in record["cells"]:
            row, column, status = cell["row"], cell["column"], cell["status"]
            value = self[row, column] if status == "computed" else np.nan
            line = {"row": row, "column": column, "value": value, "low": np.nan, "high": np.nan}
            if isinstance(value, Score):
                line.update(value=value.value, low=value.low, high=value.high)
            published = {"published": float(cell["published"])} if "published" in cell else {}
            lines.append(line | {"status": status} | published)
        data = pd.DataFrame(lines)
        data.attrs["caption"] = layout.full_caption(record)
        return data

    def to_latex(self) -> str:
        """Return a LaTeX ``table`` with the caption and intervals. All text is escaped."""
        return layout.as_latex(self._record())

    def _ipython_display_(self) -> None:
        record = self._record()
        outputs.show(layout.as_html(record), layout.as_text(record))
        outputs.record("table", **record)

    def __str__(self) -> str:
        return layout.as_text(self._record())

    def _all_columns(self) -> list[str]:
        """Return the columns, and those that every row lacks, which are known only by a need."""
        lacked = [part for _, part in self._needs if part and not self._columns_with(part)]
        return [*self.columns, *dict.fromkeys(map(layout.heading, lacked))]

    def _columns_with(self, part: str) -> list[str]:
        """Return the column of that name, or else those whose names hold all of its words."""
        found = self._find(part)
        return [found] if found else [c for c in self.columns if words(part) <= words(c)]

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

    def _measures(self, scores: Mapping[Any, Score]) -> list[tuple[str, Score]]:
        """Name the positive class's measures, and those of the questionnaire's score."""
        return [
            (key.upper() if isinstance(key, str) else key[0].capitalize(), score)
            for key, score in scores.items()
            if isinstance(key, str) or key[1]
        ]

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
            value = Missing(missing.what)
        if isinstance(value, Missing):
            return cell | {"status": str(value)}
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
        columns = self._all_columns() or ["Result"]
        cells = [self._cell(row, column) for row in self.rows for column in columns]
        scores = [value for value in self._values.values() if isinstance(value, Score)]
        if any("low" in cell for cell in cells):
            levels = sorted({getattr(score, "confidence", CONFIDENCE) for score in scores})
            sentences.append(f"Brackets: {' or '.join(f'{100 * x:g}%' for x in levels)} intervals")
        sentences += dict.fromkeys(f"Caution: {s.caution}" for s in scores if s.caution)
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


def _lacking(need: Missing | MissingInputError) -> Missing:
    if isinstance(need, MissingInputError):
        raise MissingInputError(need.what)
    return need


def _without(column: str, part: str) -> str:
    """Return a column's name without the words of ``part``."""
    return " ".join(word for word in column.split() if not part or words(word) - words(part))


def _label(name: object) -> str:
    if isinstance(name, tuple):
        return ", ".join(map(_label, name))
    return f"{name:z.10g}" if isinstance(name, float) else str(name)


def words(name: str) -> frozenset[str]:
    """Return the words of a column's name, without their order or letter case."""
    return frozenset(re.findall(r"\w+", name.casefold()))
