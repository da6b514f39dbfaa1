"""What the writers of all simulated corpora share."""

import os
from collections.abc import Iterable
from pathlib import Path

from affectlib.datasets.inventory import MARKER
from affectlib.errors import DataError


def start_simulated_copy(folder: str | os.PathLike[str], description: str) -> Path:
    """Mark a new or empty folder as simulated, first, so that an interrupted copy is marked too."""
    root = Path(folder).expanduser().absolute()
    if root.exists() and (not root.is_dir() or any(root.iterdir())):
        raise DataError(f"{root}: it is not an empty folder, and nothing is overwritten")
    root.mkdir(parents=True, exist_ok=True)
    text = f"Simulated by affectlib: {description}. No real person is recorded here.\n"
    (root / MARKER).write_text(text, encoding="utf-8")
    return root


def as_table(rows: Iterable[Iterable[object]], separator: str = ",", newline: str = "\n") -> bytes:
    """Return rows of cells, none of which needs quotes, as a file's content."""
    return "".join(separator.join(map(str, row)) + newline for row in rows).encode()
