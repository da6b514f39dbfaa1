"""The papers' tables, with the published figures beside ours."""

import math
from collections.abc import Mapping
from numbers import Real
from typing import Any

from affectlib.corpus import Source
from affectlib.intervals import Score
from affectlib.report import layout, outputs, papers
from affectlib.report.records import DIGITS
from affectlib.report.tables import Table, words


class PaperTable(Table):
    """One of the papers' 22 tables, with the rows and columns of ``published.csv``.

    Under the ``paper`` protocol the published figures stand beside ours and the challenge
    baselines are quoted. A difference is shown only on a licensed copy of the paper's corpus.
    Nothing published is set against a user's own corpus.

    Parameters
    ----------
    paper : {2015, 2016}
    table : int
    source : Source
    protocol : {"held-out", "paper"}
    remark : str
        A sentence to add to the caption.

    Examples
    --------
    A column is found by its words, in any order or case, so a mapping fills several cells::

        table["SVR", "Arousal"] = score
        table["SVR"] = {"arousal": score, "valence": other}
        table["SVR", "RLR"] = {"arousal": ..., "valence": ...}  # 2015, Tables 4 and 5
        table["ComParE", "delay"] = {"arousal": 3.2, "valence": 2.8}  # 2016, Table 6; and "CCC"
        table["Whole file"] = classification_scores(...)  # 2016, Tables 2, 4, 5 and 11
        table["SCF", "Token words"] = classification_scores(...)  # 2016, Tables 1 and 3
        table["SCF", "Token words F1 (depressed)"]  # reads a cell back
    """

    def __init__(
        self, paper: int, table: int, source: Source, protocol: str = "held-out", remark: str = ""
    ) -> None:
        self.paper, self.table = paper, table
        self._printed = papers.printed(paper, table)
        columns = dict.fromkeys(column for _, column in self._printed)
        caption = f"{papers.TITLES[paper, table]}. {remark}".strip()
        super().__init__(caption, source, protocol, columns=columns)
        self.source: Source = source
        rows = dict.fromkeys(row for row, _ in self._printed)
        self._quotes = protocol == "paper" and source.kind != "own"
        self.rows = [row for row in rows if self._quotes or not papers.is_baseline(row)]
        self._original = papers.paper_source(paper, table)
        self._comparable = protocol == "paper" and papers.is_copy_of(source, self._original)

    def _row(self, name: str) -> str:
        ours = [row for row in self.rows if not papers.is_baseline(row)]
        if name not in ours:
            raise KeyError(f"no row to fill is called {name!r}; there are: {ours}")
        return name

    def _same(self, column: str, name: str) -> bool:
        return words(column) == words(name)

    def _measures(self, scores: Mapping[Any, Score]) -> list[tuple[str, Score]]:
        by_class = {key: score for key, score in scores.items() if isinstance(key, tuple)}
        return [(f"{name} ({papers.CLASSES[side]})", s) for (name, side), s in by_class.items()]

    def _checked(self, value: Any) -> Any:
        if not isinstance(value, Score | Real) or not math.isfinite(float(value)):
            raise ValueError(f"a paper's table takes a Score or a finite number, not {value!r}")
        return value if isinstance(value, Score) else float(value)

    def _cell(self, row: str, column: str) -> layout.Record:
        printed = self._printed[row, column]
        if papers.is_baseline(row):
            return {"row": row, "column": column, "status": "quoted", "published": printed}
        cell = super()._cell(row, column)
        if self._quotes:
            cell["published"] = printed
        if self._comparable and "value" in cell:
            cell["difference"] = round(float(cell["shown"][0]) - float(printed), DIGITS) + 0.0
        return cell

    def _decimals(self, column: str) -> tuple[int, int]:
        digits = layout.decimals(self._printed[self.rows[0], column])
        return digits, min(digits, 2)

    def _record(self) -> layout.Record:
        source, original = self.source, self._original
        record: layout.Record = super()._record() | {
            "anchor": f"table-{self.paper}-{self.table}",
            "label": f"Table {self.table} of the {self.paper} paper",
            "paper": [self.paper, self.table],
            "protocol": self.protocol,
            "source": outputs.origin(source),
        }
        if self.protocol != "paper":
            return record | {"anchor": f"{record['anchor']}-held-out"}
        if not self._quotes:
            return record
        if all(map(papers.is_baseline, self.rows)):
            caption = f"{self.caption.rstrip('.')}, as published for {original.name}."
            cells = [cell | {"shown": [cell["published"]]} for cell in record["cells"]]
            return record | {"caption": caption, "cells": cells}
        ours = "simulated" if source.kind == "simulated" else source.name
        record["parts"] = [["Ours", ours], ["Published", original.name]]
        if self._comparable:
            departure = papers.departure(source, original)
            record["parts"].append(["Difference", ""])
            record["mark"] = "\N{DAGGER}" if departure else ""
            record["caption"] += f" \N{DAGGER} This copy is {departure}." if departure else ""
        else:
            record["caption"] += " The published figures are from other data: do not compare."
        return record
