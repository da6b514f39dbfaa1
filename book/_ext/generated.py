"""The parts of pages that are made from the notebooks, the settings and the package."""

import inspect
import json
from collections.abc import Iterable, Sequence
from html import escape
from itertools import groupby
from pathlib import Path

from sphinx.application import Sphinx

import affectlib
from affectlib.report import records
from affectlib.settings import all_settings


def fill_in(app: Sphinx, page: str, source: list[str]) -> None:
    """Add the generated part to the pages that have one."""
    if page == "book/paper-index":
        source[0] += paper_index(sorted(Path(app.srcdir, "notebooks").glob("*.ipynb")))
    elif page == "book/manual/choices":
        source[0] += choices()
    elif page == "book/manual/api":
        source[0] = source[0].replace("<!-- top-level names -->", top_level_names())


def paper_index(notebooks: list[Path]) -> str:
    text = ""
    anchors = sorted(
        records.anchors(notebooks), key=lambda each: (each.paper, each.kind != "table")
    )
    for paper, items in groupby(anchors, lambda each: each.paper):
        rows = [
            (
                f'<a href="../notebooks/{each.chapter}.html#{each.id}">'
                f"{each.kind.capitalize()}&nbsp;{each.number}</a>",
                escape(each.caption),
                str(int(each.chapter[:2])),
            )
            for each in items
        ]
        text += _section(f"The {paper} paper", ("In the paper", "What it shows", "Chapter"), rows)
    return text


def choices() -> str:
    text = ""
    for section, entries in all_settings().items():
        rows = [
            (
                f"<code>{escape(name)}</code>",
                escape(json.dumps(entry["value"], ensure_ascii=False).replace('"', "")),
                f"Stated: {escape(entry['stated'])}"
                if "stated" in entry
                else f"<strong>Chosen.</strong> {escape(entry['chosen'])}",
            )
            for name, entry in entries.items()
        ]
        text += _section(f"`{section}`", ("Setting", "Value", "Origin"), rows)
    return text


def top_level_names() -> str:
    """Return a table of the names that import straight from ``affectlib``."""
    lines = ["```{eval-rst}", ".. list-table::", ""]  # docstrings are reStructuredText
    for name in dir(affectlib):
        member = getattr(affectlib, name)
        module = ".".join(member.__module__.split(".")[:2])
        summary = (inspect.getdoc(member) or "").partition("\n")[0]
        lines += [f"   * - :obj:`~{module}.{name}`", f"     - {summary}"]
    return "\n".join([*lines, "```"])


def _section(title: str, headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Return a Markdown section holding one table, whose cells are HTML."""
    head = "".join(f"<th>{heading}</th>" for heading in headings)
    body = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in rows)
    table = f'<table class="table"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>'
    return f'\n## {title}\n\n<div class="pst-scrollable-table-container">{table}</div>\n'
