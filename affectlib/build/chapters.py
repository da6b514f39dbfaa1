"""The book's chapters: a py:percent source, and its twin with stored outputs."""

import copy
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import jupytext
import nbformat
from nbformat import NotebookNode

from affectlib.build.errors import BuildError
from affectlib.resources import BOOK_ROOT

KERNELSPEC = {"display_name": "Python 3", "language": "python", "name": "python3"}
_OPTIONS = re.compile(r"^options = .*$", re.MULTILINE)
_TITLE = re.compile(r"^# .*$|\Z", re.MULTILINE)


@dataclass(frozen=True)
class Chapter:
    """One chapter. Tags on its ``parameters`` cell tell the build how to treat it."""

    script: Path

    @property
    def name(self) -> str:
        return self.script.stem

    @property
    def stored(self) -> Path:
        """The committed notebook, executed with the default options."""
        return self.script.with_suffix(".ipynb")

    @cached_property
    def source(self) -> NotebookNode:
        """The script as a notebook without outputs."""
        return tidy(jupytext.read(self.script, fmt="py:percent"))

    @property
    def code(self) -> str:
        return "\n".join(cell.source for cell in self.source.cells if cell.cell_type == "code")

    @property
    def uses_open_data(self) -> bool:
        return self.is_tagged("open-data")

    @property
    def is_ledger(self) -> bool:
        """Whether it reads the other executed chapters, and so must run after them."""
        return self.is_tagged("ledger")

    def is_tagged(self, tag: str) -> bool:
        return any(has_tag(cell, tag) for cell in self.source.cells)


def find_chapters(root: Path = BOOK_ROOT) -> list[Chapter]:
    """Return the chapters under ``root``, in the book's order."""
    return [Chapter(path) for path in sorted((root / "notebooks").glob("[0-9][0-9]_*.py"))]


def select(chapters: list[Chapter], names: Iterable[str]) -> list[Chapter]:
    """Pick chapters by number (``4``, ``04``), title (``fusion``) or file name."""
    wanted = set()
    for name in names:
        key = Path(name).stem.zfill(2)
        matches = [each for each in chapters if key in (each.name, *each.name.split("_", 1))]
        if not matches:
            known = ", ".join(each.name for each in chapters)
            raise BuildError(f"there is no chapter {name!r}. The chapters are {known}")
        wanted.update(matches)
    return [each for each in chapters if each in wanted]


def has_tag(cell: NotebookNode, *tags: str) -> bool:
    """Whether the cell has any of these tags."""
    return not set(tags).isdisjoint(cell.metadata.get("tags", ()))


def without(notebook: NotebookNode, *tags: str) -> NotebookNode:
    """Return a copy that lacks the cells with any of these tags."""
    kept = copy.copy(notebook)
    kept.cells = [cell for cell in notebook.cells if not has_tag(cell, *tags)]
    return kept


def with_options(notebook: NotebookNode, options: Mapping[str, object]) -> NotebookNode:
    """Return a copy with one cell of options, the chapter's own, which holds just these."""
    changed = nbformat.from_dict(without(notebook, "injected-parameters"))
    for cell in changed.cells:
        if has_tag(cell, "parameters") and options:
            cell.source = _OPTIONS.sub(lambda _: f"options = {dict(options)!r}", cell.source)
    return changed


def with_warning(notebook: NotebookNode, text: str) -> NotebookNode:
    """Return a copy with a warning straight under the chapter's title."""
    changed = nbformat.from_dict(notebook)
    opening = next(cell for cell in changed.cells if cell.cell_type == "markdown")
    warning = f"\n\n:::{{warning}}\n{text}\n:::\n"
    opening.source = _TITLE.sub(lambda title: title[0] + warning, opening.source, count=1)
    return changed


def tidy(notebook: NotebookNode) -> NotebookNode:
    """Drop timings, versions and random ids in place, so that equal runs give equal bytes."""
    notebook.metadata = nbformat.from_dict(
        {"kernelspec": KERNELSPEC, "language_info": {"name": "python"}}
    )
    for position, cell in enumerate(notebook.cells):
        cell.id = f"cell-{position}"
        for key in ("papermill", "execution", "lines_to_next_cell", "lines_to_end_of_cell_marker"):
            cell.metadata.pop(key, None)
        if not cell.metadata.get("tags"):
            cell.metadata.pop("tags", None)
    return notebook


def read_notebook(path: Path) -> NotebookNode:
    return nbformat.read(path, as_version=4)


def write_notebook(notebook: NotebookNode, path: Path) -> None:
    """Write a notebook whole or not at all."""
    partial = path.with_suffix(".partial")
    partial.write_text(nbformat.writes(notebook) + "\n", encoding="utf-8", newline="\n")
    partial.replace(path)
