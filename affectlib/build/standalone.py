"""Notebooks to read in JupyterLab, which knows neither MyST nor the book's cell tags."""

import ast
import re
from collections.abc import Mapping
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from pybtex.database import Entry, parse_file

from affectlib.build.chapters import (
    find_chapters,
    has_tag,
    read_notebook,
    without,
    write_notebook,
)
from affectlib.build.errors import BuildError
from affectlib.report.records import GLUE_PREFIX
from affectlib.resources import BOOK_ROOT

_GLUE = re.compile(r"\{glue:text\}`([^`]+)`")
_CITATION = re.compile(r"\{cite:([tp])\}`([^`]+)`")
_TERM = re.compile(r"\{term\}`([^`<]+?)(?:\s*<[^`]*>)?`")
_ADMONITION = re.compile(r"^(```|:::)\{(warning|note|tip)\}\n(.*?)\n\1$", re.MULTILINE | re.DOTALL)
_PAGE_LINK = re.compile(r"\[([^][]+)\]\(\.\./(book/[^)#]+)[^)]*\)")
_MARKUP = re.compile(r"[\\`*_<>&$|~#\n]|\][(:]")
_FOLDED_INPUT = ("hide-input", "remove-input", "hide-cell", "remove-cell", "solution")
_FOLDED_OUTPUT = ("hide-output", "hide-cell", "solution")
_FIXED_NUMBERS = (
    "*The numbers in the text are those of the run that made this notebook, and do not change. "
    "A cell that you run again prints its new ones.*"
)


def copy_notebooks(folder: Path, *, solutions: bool = True, root: Path = BOOK_ROOT) -> None:
    """Write the stored chapters into a new or empty folder, which git will ignore."""
    if folder.exists() and any(folder.iterdir()):
        raise BuildError(f"{folder} is not empty, and nothing is overwritten")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / ".gitignore").write_bytes(b"# Outputs here may come from a licensed corpus.\n*\n")
    references = read_references(root)
    for chapter in find_chapters(root):
        stored = read_notebook(chapter.stored)
        shown = stored if solutions else without(stored, "solution")
        write_notebook(standalone(shown, references), folder / chapter.stored.name)


def read_references(root: Path) -> Mapping[str, Entry]:
    return parse_file(root / "book" / "references.bib", encoding="utf-8").entries


def standalone(notebook: NotebookNode, references: Mapping[str, Entry]) -> NotebookNode:
    """Return a copy of an executed chapter in plain Markdown, folded as the book folds it."""
    plain = nbformat.from_dict(notebook)
    plain.metadata.jupytext = {"formats": "ipynb"}  # or a clone's settings pair it with a script
    glued = _glued_text(plain)
    prose = [cell for cell in plain.cells if cell.cell_type == "markdown"]
    if glued:
        prose[0].source += f"\n\n{_FIXED_NUMBERS}"
    for cell in prose:
        text = _ADMONITION.sub(lambda found: _quote(found[2], found[3]), cell.source)
        text = _PAGE_LINK.sub(r"\1 (`\2`)", text)
        text = _TERM.sub(r"\1", text)
        text = _CITATION.sub(lambda found: _cite(found[1], found[2], references), text)
        cell.source = _GLUE.sub(lambda found: _literal(glued[found[1]]), text)
    for cell in plain.cells:
        _fold(cell)
    return plain


def _glued_text(notebook: NotebookNode) -> dict[str, str]:
    return {
        output.metadata.scrapbook.name: ast.literal_eval(text)
        for cell in notebook.cells
        for output in cell.get("outputs", ())
        if (text := output.get("data", {}).get(f"{GLUE_PREFIX}text/plain"))
    }


def _literal(text: str) -> str:
    """Keep a glued text, which can hold a user's names, from being read as markup or as maths."""
    if not _MARKUP.search(text):
        return text
    return "<code>" + re.sub(r"[\W_]", lambda sign: f"&#{ord(sign[0])};", text) + "</code>"


def _quote(kind: str, text: str) -> str:
    return f"> **{kind.capitalize()}**\n>\n> " + text.replace("\n", "\n> ")


def _cite(form: str, keys: str, references: Mapping[str, Entry]) -> str:
    """Write ``Lin (1989)`` for the form ``t``, and ``(Lin, 1989)`` for ``p``."""
    works = []
    for key in keys.split(","):
        entry = references[key.strip()]
        names = [" ".join(person.last_names) for person in entry.persons["author"]]
        many = len(names) > 2 or "others" in names
        authors, year = f"{names[0]} et al." if many else " and ".join(names), entry.fields["year"]
        work = f"{authors} ({year})" if form == "t" else f"{authors}, {year}"
        doi = entry.fields.get("doi")
        works.append(f"[{work}](https://doi.org/{doi})" if doi else work)
    return ", ".join(works) if form == "t" else f"({'; '.join(works)})"


def _fold(cell: NotebookNode) -> None:
    # JupyterLab shows a folded cell's first line, which must not give an answer away.
    is_solution = has_tag(cell, "solution")
    if cell.cell_type == "markdown":
        if is_solution:
            cell.source = f"<details><summary>Solution</summary>\n\n{cell.source}\n\n</details>"
        return
    if is_solution:
        cell.source = f"# Solution\n{cell.source}"
    if has_tag(cell, *_FOLDED_INPUT):
        cell.metadata.jupyter = {"source_hidden": True}
    if has_tag(cell, *_FOLDED_OUTPUT):
        cell.metadata.collapsed = True
