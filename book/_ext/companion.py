"""The Sphinx extension of this book. It folds solutions, and connects the hooks beside it."""

from itertools import groupby
from typing import Any

import nbformat
from api import adapt_docstring, skip_member
from downloads import write_downloads
from generated import fill_in
from nbformat.v4 import new_markdown_cell
from passages import write_passages
from sphinx.application import Sphinx

from affectlib.build.chapters import has_tag


def fold_solutions(app: Sphinx, page: str, source: list[str]) -> None:
    """Put each run of ``solution`` cells in one fold. The downloadable notebook is unchanged."""
    if not page.startswith("notebooks/"):
        return
    notebook = nbformat.reads(source[0], as_version=4)
    cells = []
    for is_solution, run in groupby(notebook.cells, lambda cell: has_tag(cell, "solution")):
        if is_solution:
            opening = new_markdown_cell('<details class="solution"><summary>Solution</summary>')
            cells += [opening, *run, new_markdown_cell("</details>")]
        else:
            cells += run
    notebook.cells = cells
    source[0] = nbformat.writes(notebook)


def drop_thebe(app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    """Jupyter Book adds Thebe's scripts even when it is off, and they raise a console error."""
    context["script_files"][:] = [
        script
        for script in context["script_files"]
        if "thebe" not in f"{script.filename}{script.attributes}".lower()
    ]


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("source-read", fold_solutions)
    app.connect("source-read", fill_in)
    app.connect("autodoc-skip-member", skip_member)
    app.connect("autodoc-process-docstring", adapt_docstring, priority=400)  # before Napoleon
    app.connect("html-page-context", drop_thebe, priority=900)
    app.connect("build-finished", write_downloads)
    app.connect("build-finished", write_passages)
    return {"parallel_read_safe": True}
