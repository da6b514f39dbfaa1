"""Which files a corpus folder holds, and what each is for, before any is parsed."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from affectlib.corpus import Source
from affectlib.datasets.tables.stated import Statements
from affectlib.errors import DataError

MARKER = "SIMULATED.txt"  # written beside simulated data, so that it is never taken for real
MAX_ENTRIES = 200_000
MAX_DEPTH = 5


@dataclass
class RecordingFiles:
    """One recording's files.

    ``files`` is keyed by ``(role, modality, dimension)``. The role is ``"gold"``, ``"raters"``,
    ``"features"`` or ``"audio"``, and a part that does not apply is ``""``.
    """

    id: str
    partition: str
    speaker: str = ""
    gender: str | None = None
    stimulus: str | None = None
    files: dict[tuple[str, str, str], Path] = field(default_factory=dict)

    def add(self, path: Path, role: str, modality: str = "", dimension: str = "") -> None:
        """Record a file, unless another already has its role."""
        if (first := self.files.setdefault((role, modality, dimension), path)) != path:
            raise DataError(
                f"{first} and {path} hold the same thing. Remove one or, if they belong to two "
                "copies or releases, name each one's own folder."
            )


@dataclass
class Inventory:
    """A corpus's files, with the rule that makes a gold standard where only raters are given.

    ``modalities`` is in the order that the corpus will have. ``never_distributed`` lists, by
    modality, the recordings that every copy lacks. ``statements`` holds ``corpus.toml``, and
    ``descriptions`` names it and the other files that belong to no one recording.
    """

    root: Path
    source: Source
    recordings: list[RecordingFiles]
    modalities: list[str]
    combine_raters: Callable[[np.ndarray], np.ndarray]
    never_distributed: dict[str, list[str]] = field(default_factory=dict)
    statements: Statements = field(default_factory=dict)
    descriptions: list[Path] = field(default_factory=list)

    @property
    def files(self) -> list[Path]:
        """Every file that loading the corpus depends on."""
        return self.descriptions + [path for r in self.recordings for path in r.files.values()]

    def note(self, text: str) -> None:
        """Add to the source's notes."""
        self.source = replace(self.source, notes=(*self.source.notes, text))


def list_files(root: Path) -> list[Path]:
    """Return the files in and below a folder, sorted, without hidden files or archive debris."""
    if not root.is_dir():
        cause = "it is a file; unpack it and name the folder" if root.exists() else "no such folder"
        raise DataError(f"{root}: {cause}")

    def refuse(error: OSError) -> None:
        if Path(error.filename).name not in ("lost+found", "System Volume Information"):
            raise DataError(f"{error.filename}: it cannot be listed ({error.strerror})")

    files: list[Path] = []
    n_entries = 0
    for folder, subfolders, names in os.walk(root, onerror=refuse, followlinks=True):
        deep = len(Path(folder).relative_to(root).parts) >= MAX_DEPTH
        subfolders[:] = [] if deep else filter(_is_visible, subfolders)
        n_entries += len(subfolders) + len(names)
        if n_entries > MAX_ENTRIES:
            raise DataError(
                f"{root}: it holds over {MAX_ENTRIES:,} files; name the corpus's own folder"
            )
        files += (Path(folder, name) for name in filter(_is_visible, names))
    return sorted(files)


def _is_visible(name: str) -> bool:
    return not name.startswith((".", "~$", "__MACOSX", "$RECYCLE"))
