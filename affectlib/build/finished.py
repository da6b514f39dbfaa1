"""Chapters that earlier builds finished, kept so that an interrupted build can resume."""

import shutil
from collections.abc import Collection
from pathlib import Path

import joblib
from nbformat import NotebookNode

from affectlib.build.chapters import read_notebook, write_notebook
from affectlib.build.provenance import checksums


class FinishedChapter:
    """A notebook and its exported files, under a ``key`` that covers all they depend on."""

    def __init__(self, store: Path, key: str) -> None:
        self.folder = store / key
        self.exports = self.folder / "exports"
        self._notebook = self.folder / "chapter.ipynb"
        self._seal = store / f"{key}.seal"

    def load(self) -> NotebookNode | None:
        """Return the notebook, unless the chapter is unfinished or its files are damaged."""
        if self._seal.exists() and self._seal.read_bytes() == self._digest():
            return read_notebook(self._notebook)
        return None

    def begin(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        self.exports.mkdir(parents=True)

    def finish(self, notebook: NotebookNode) -> None:
        write_notebook(notebook, self._notebook)
        self._seal.write_bytes(self._digest())

    def copy_exports(self, out: Path) -> None:
        """Copy its PDF files to ``figures/``, and its other files to ``predictions/``."""
        for path in filter(Path.is_file, self.exports.rglob("*")):
            folder = out / ("figures" if path.suffix == ".pdf" else "predictions")
            target = folder / path.relative_to(self.exports)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, target)

    def _digest(self) -> bytes:
        return joblib.hash(str(checksums(self.folder))).encode()


def prune(store: Path, keep: Collection[str]) -> None:
    """Remove the finished chapters whose keys are not in ``keep``."""
    for path in store.glob("*"):
        if path.stem in keep:
            continue
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()
