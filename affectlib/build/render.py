"""Render executed notebooks and the prose pages to HTML with Jupyter Book."""

import os
import shutil
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from nbformat import NotebookNode

from affectlib.build.chapters import write_notebook
from affectlib.build.errors import BuildError, plain

# Sphinx's many small objects live long, so collecting them less often saves a tenth of its time.
_JUPYTER_BOOK = "import gc; gc.set_threshold(10**5); from jupyter_book.cli.main import main; main()"


def stage(root: Path, notebooks: Mapping[str, NotebookNode], folder: Path) -> None:
    """Lay out the book's sources in ``folder``, with these notebooks as its chapters."""
    shutil.copytree(
        root / "book",
        folder / "book",
        ignore=shutil.ignore_patterns("__pycache__"),
        copy_function=shutil.copyfile,
    )
    for name in ("_config.yml", "_toc.yml"):
        shutil.copyfile(root / name, folder / name)
    (folder / "notebooks").mkdir()
    for name, notebook in notebooks.items():
        write_notebook(notebook, folder / "notebooks" / f"{name}.ipynb")


def render(folder: Path, *, strict: bool = True) -> Path:
    """Render a staged book, and return its HTML folder. If ``strict``, any warning fails it."""
    command = [sys.executable, "-c", _JUPYTER_BOOK, "build", ".", "--quiet", "--nitpick"]
    command += ["--warningiserror", "--keep-going"] if strict else []
    result = subprocess.run(
        command,
        stdin=subprocess.DEVNULL,
        cwd=folder,
        env={**os.environ, "PYTHONUTF8": "1"},
        capture_output=True,
        encoding="utf-8",
    )
    # Sphinx's messages come first; after them is only Jupyter Book's own traceback.
    messages = result.stderr.partition("Traceback (most recent call last)")[0] or result.stderr
    messages = plain(messages).replace(f"{folder}{os.sep}", "").strip()
    if result.returncode:
        raise BuildError(f"the book did not render:\n{messages}")
    if messages:
        print(messages, file=sys.stderr)
    return folder / "_build" / "html"
