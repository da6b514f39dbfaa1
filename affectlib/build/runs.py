"""One run of a chapter. Runs are kept in the cache, so that a build can resume."""

import json
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from nbformat import NotebookNode

from affectlib.build.chapters import with_options
from affectlib.build.execute import Runner
from affectlib.cache import cached


@dataclass(frozen=True)
class Recipe:
    """All that decides a chapter's results. ``behind`` holds checksums and versions."""

    name: str
    source: NotebookNode
    options: dict[str, Any]
    behind: list[Any]

    @property
    def cache_key(self) -> str:
        return json.dumps([self.name, self.source, self.options, self.behind])


class Result(NamedTuple):
    """The executed notebook, and its exports by their paths in the output folder."""

    notebook: NotebookNode
    exports: dict[str, bytes]


@cached()
def run_chapter(recipe: Recipe, runner: Runner) -> Result:
    """Execute a chapter. Its PDF files are figures, and its other files predictions."""
    with tempfile.TemporaryDirectory() as folder:
        options = recipe.options | {"export": folder}
        notebook = runner.execute(recipe.name, recipe.source, options)
        exports = {}
        for path in filter(Path.is_file, Path(folder).rglob("*")):
            kind = "figures" if path.suffix == ".pdf" else "predictions"
            exports[f"{kind}/{path.relative_to(folder).as_posix()}"] = path.read_bytes()
    return Result(with_options(notebook, {}), exports)
