"""Notebooks to work on in JupyterLab, which knows neither MyST nor the book's cell tags."""

import ast
import re
import runpy
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from pybtex.database import parse_file

from affectlib.build.chapters import (
    KERNELSPEC,
    find_chapters,
    has_tag,
    read_notebook,
    with_options,
    without,
    write_notebook,
)
from affectlib.build.errors import BuildError
from affectlib.build.myst import copy_path, plain_markdown, slug
from affectlib.report.outputs import fill
from affectlib.report.records import GLUE_PREFIX
from affectlib.resources import BOOK_ROOT

_NOT_COPIED = ("api", "contributing", "paper-index", "references")  # these need Sphinx or a clone
_FOLDED_INPUT = ("hide-input", "remove-input", "hide-cell", "remove-cell", "solution", "check")
_FOLDED_OUTPUT = ("hide-output", "hide-cell", "solution")
# JupyterLab shows the first line of a folded cell, and unfolds any output when its cell runs.
_SOLUTION = "%%capture Solution\n# To see the output, delete the line above and run the cell.\n"
_PROSE = "# Text, with this run's results\nreport.prose({!r})"


def copy_notebooks(
    folder: Path, *, solutions: bool = True, seed: int = 0, root: Path = BOOK_ROOT
) -> None:
    """Write the stored chapters into a new or empty folder, which git will ignore.

    The stored outputs are those of seed 0, so copies with another ``seed`` have none until run.
    """
    if folder.exists() and any(folder.iterdir()):
        raise BuildError(f"{folder} is not empty, and nothing is overwritten")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / ".gitignore").write_bytes(b"# Outputs here may come from a licensed corpus.\n*\n")
    notebooks = {}
    for each in find_chapters(root):
        notebook = with_options(each.source, {"seed": seed}) if seed else read_notebook(each.stored)
        notebooks[each.name] = notebook if solutions else without(notebook, "solution")
    write_copies(notebooks, folder, root)


def write_copies(
    notebooks: Mapping[str, NotebookNode], folder: Path, root: Path, *, linked: bool = True
) -> None:
    """Write a copy of each chapter and, if ``linked``, of the pages that they link to."""
    paths = [path for path in root.glob("book/**/*.md") if path.stem not in _NOT_COPIED]
    pages = {path.relative_to(root).as_posix(): path for path in paths if linked}
    references = parse_file(root / "book" / "references.bib", encoding="utf-8").entries
    convert = partial(plain_markdown, pages=pages, references=references)
    copies = {
        f"{name}.ipynb": chapter_copy(notebook, partial(convert, folder="notebooks"))
        for name, notebook in notebooks.items()
    }
    for name, path in pages.items():
        text = path.read_text(encoding="utf-8")
        if path.stem == "choices":
            text += runpy.run_path(str(root / "book" / "_ext" / "generated.py"))["choices"]()
        copies[copy_path(name)] = _page_copy(convert(text, name.rpartition("/")[0]))
    for name, copy in copies.items():
        copy.metadata.jupytext = {"formats": "ipynb"}  # or a clone pairs it with a script
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_notebook(copy, folder / name)


def chapter_copy(notebook: NotebookNode, convert: Callable[[str], str]) -> NotebookNode:
    """Return a chapter folded as the book folds it, in which every quoted result is output."""
    copy = nbformat.from_dict(notebook)
    glued = {
        output.metadata.scrapbook.name: ast.literal_eval(text)
        for cell in copy.cells
        for output in cell.get("outputs", ())
        if (text := output.get("data", {}).get(f"{GLUE_PREFIX}text/plain"))
    }
    for position, cell in enumerate(copy.cells):
        if cell.cell_type == "markdown":
            copy.cells[position] = _prose_cell(cell, convert(cell.source), glued)
            continue
        if has_tag(cell, "solution"):
            cell.source = _SOLUTION + cell.source
        if has_tag(cell, *_FOLDED_INPUT):
            cell.metadata.jupyter = {"source_hidden": True}
        if has_tag(cell, *_FOLDED_OUTPUT):
            cell.metadata.collapsed = True
    return copy


def _prose_cell(cell: NotebookNode, text: str, glued: Mapping[str, str]) -> NotebookNode:
    if has_tag(cell, "solution"):
        text = f"<details><summary>Solution</summary>\n\n{text}\n\n</details>"
    if "{glue:text}" not in text:
        return new_markdown_cell(text, id=cell.id, metadata=cell.metadata)
    shown = new_output("display_data", {"text/markdown": fill(text, glued)})
    metadata = {**cell.metadata, "jupyter": {"source_hidden": True}}
    return new_code_cell(_PROSE.format(text), id=cell.id, metadata=metadata, outputs=[shown])


def _page_copy(text: str) -> NotebookNode:
    """Give each section a cell, whose id is the anchor by which links find it."""
    cells: dict[str, NotebookNode] = {}
    for section in re.split(r"(?m)^(?=##+ )", text):
        anchor = slug(section.partition("\n")[0])[:60]
        anchor += f"-{len(cells)}" if anchor in cells or not anchor else ""
        cells[anchor] = new_markdown_cell(section.strip(), id=anchor)
    return new_notebook(cells=list(cells.values()), metadata={"kernelspec": KERNELSPEC})
