"""Read tables, figures and evidence back out of executed notebooks, and export them.

Each function takes the paths of executed ``.ipynb`` files. Cells tagged ``solution`` are
passed over, so a book without its solutions has the same results.
"""

import csv
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from affectlib.corpus import Source
from affectlib.errors import DataError
from affectlib.report import layout, papers
from affectlib.report.layout import Record

#: Decimals kept of every stored result, few enough to hold on another BLAS.
DIGITS = 3
GLUE_PREFIX = "application/papermill.record/"
RECORD_TYPE = "affectlib"

RESULT_COLUMNS = (
    *("paper", "table", "row", "column"),
    *("protocol", "corpus", "release", "value", "low", "high", "status"),
)
_OF_THE_RUN = ("corpus", "release", "value", "low", "high")
_HEADING = re.compile(r"^#+ (.+)$", re.MULTILINE)
_TABLE_COLUMNS = ("row", "column", "value", "low", "high", "status", "published", "difference")


class Anchor(NamedTuple):
    """Where a paper's table or figure is: ``notebooks/<chapter>.html#<id>``."""

    paper: int
    kind: str  # "table" or "figure"
    number: int
    chapter: str
    id: str
    caption: str


def read(notebooks: Iterable[Path], kind: str) -> Iterator[Record]:
    """Yield each ``"table"``, ``"figure"`` or ``"evidence"`` record.

    It gains its ``chapter``, and as ``section`` the last heading above it.
    """
    for path in notebooks:
        try:
            cells = json.loads(path.read_bytes())["cells"]
        except (ValueError, KeyError) as error:
            raise DataError(f"{path.name} is not a notebook: {error}") from error
        section = ""
        for cell in cells:
            if cell["cell_type"] == "markdown":
                section = [section, *_HEADING.findall("".join(cell["source"]))][-1]
            if "solution" in cell["metadata"].get("tags", ()):
                continue
            for output in cell.get("outputs", ()):
                stored = "".join(output.get("data", {}).get(GLUE_PREFIX + RECORD_TYPE, ""))
                if stored and (record := json.loads(stored))["kind"] == kind:
                    yield record | {"chapter": path.stem, "section": section}


def results(notebooks: Iterable[Path]) -> list[Record]:
    """Return the lines of ``results.csv``, in the papers' order.

    A table shown twice on the same data under the same protocol counts once, and must then
    hold the same numbers.
    """
    lines: dict[tuple[object, ...], Record] = {}
    tables = (table for table in read(notebooks, "table") if "paper" in table)
    for table in sorted(tables, key=lambda table: table["paper"]):
        for cell in table["cells"]:
            fields = table | cell | dict(zip(("paper", "table"), table["paper"], strict=True))
            source = Source(**table["source"])
            if cell["status"] == "quoted":
                source = papers.paper_source(*table["paper"])
                fields["value"] = float(cell["published"])
            labels = f" (labels: {source.labels})" if source.labels else ""
            fields.update(corpus=papers.corpus_name(source), release=source.release + labels)
            line = {name: fields.get(name) for name in RESULT_COLUMNS}
            key = tuple(line.values())[: RESULT_COLUMNS.index("value")]
            if lines.setdefault(key, line) != line:
                raise ValueError(f"{table['chapter']} gives a second, different result for {key}")
    return list(lines.values())


def anchors(notebooks: Iterable[Path]) -> list[Anchor]:
    """Return the first place at which each table and figure of the papers is shown, in order.

    A table under the ``paper`` protocol is preferred to its held-out twin.
    """
    paths = list(notebooks)
    found: dict[tuple[int, str, int], Anchor] = {}
    shown = [r for kind in ("table", "figure") for r in read(paths, kind) if "paper" in r]
    for record in sorted(shown, key=lambda record: record.get("protocol") == "held-out"):
        paper, number = record["paper"]
        key = (paper, record["kind"], number)
        title = papers.TITLES[paper, number] if record["kind"] == "table" else record["title"]
        found.setdefault(key, Anchor(*key, record["chapter"], record["anchor"], title))
    return sorted(found.values())


def write_results(notebooks: Iterable[Path], path: Path, not_run: Iterable[Path] = ()) -> None:
    """Write ``results.csv``. The lines of the notebooks ``not_run`` come last, without values."""
    lines = results(notebooks)
    for notebook in not_run:
        pending = dict.fromkeys(_OF_THE_RUN) | {"status": f"needs a run of {notebook.stem}"}
        lines += [x if x["status"] == "quoted" else x | pending for x in results([notebook])]
    write_csv(path, RESULT_COLUMNS, lines)


def write_tables(notebooks: Iterable[Path], folder: Path) -> None:
    """Write each table as ``<chapter>_<anchor>.csv``, one line a cell, and as ``.tex``."""
    folder.mkdir(parents=True, exist_ok=True)
    seen: Counter[str] = Counter()
    for table in read(notebooks, "table"):
        name = f"{table['chapter']}_{table['anchor']}"
        seen[name] += 1
        name += f"_{seen[name]}" if seen[name] > 1 else ""
        lines = [cell | {"caption": layout.full_caption(table)} for cell in table["cells"]]
        write_csv(folder / f"{name}.csv", (*_TABLE_COLUMNS, "caption"), lines)
        (folder / f"{name}.tex").write_text(layout.as_latex(table), encoding="utf-8")


def write_csv(path: Path, columns: Sequence[str], lines: Iterable[Record]) -> None:
    """Write a table whose text no spreadsheet runs as a formula."""
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(columns)
        writer.writerows([as_text_cell(line.get(name)) for name in columns] for line in lines)


def as_text_cell(value: object) -> object:
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{value}"
    return value
