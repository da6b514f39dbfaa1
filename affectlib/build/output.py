"""The output folder, in which a build replaces its own files and nobody else's."""

import contextlib
import json
import shutil
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from affectlib.build.errors import BuildError
from affectlib.build.provenance import checksums
from affectlib.cache import file_checksum

_FILES = ("results.csv", "claims.csv", "record.json")
_PRODUCTS = ("html", "notebooks", "tables", "figures", "predictions", *_FILES)
_WORK, _EARLIER = ".affectlib", "earlier"


class OutputFolder:
    """Where the book goes. A new book is made in ``draft``, and moved in only when it is whole."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.work = path / _WORK
        self.draft = self.work / "draft"
        self._inventory = self.work / "files.json"

    @contextlib.contextmanager
    def claim(self) -> Iterator[None]:
        """Hold the folder for one build. Refuse at once if the book would overwrite anything."""
        own = self._own_files()
        if not self.work.is_dir():
            self._refuse(name for name in _PRODUCTS if (self.path / name).exists())
        self._refuse_to_overwrite([*own, *_FILES])
        self.work.mkdir(parents=True, exist_ok=True)
        self._ignore_in_git()
        try:
            lock = FileLock(self.work / "lock").acquire(timeout=0)
        except Timeout:
            raise BuildError(f"another build is writing to {self.path}") from None
        with lock:
            shutil.rmtree(self.draft, ignore_errors=True)
            self.draft.mkdir()
            try:
                yield
            finally:
                shutil.rmtree(self.draft, ignore_errors=True)

    def publish(self) -> None:
        """Move the draft in, and remove what is left of the previous book."""
        old = self._own_files()
        new = {name: [checksum] for name, checksum in checksums(self.draft).items()}
        self._refuse_to_overwrite(new)
        # While files move, either version is ours, so an interruption here does no harm.
        self._save({name: old.get(name, []) + new.get(name, []) for name in old | new})
        for name in new:
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (self.draft / name).replace(self.path / name)
        for name in old.keys() - new.keys():
            stale = self.path / name
            if stale.is_file() and file_checksum(stale) in old[name]:
                stale.unlink()
        self._save(new)

    def previous_record(self) -> dict[str, Any]:
        """Return the record of the book that is here now, if there is one."""
        record = self.path / "record.json"
        return json.loads(record.read_bytes()) if record.exists() else {}

    def set_aside(self) -> Path:
        """Copy the present book, but for its pages, into a new folder, and return that."""
        folder = self.path / _EARLIER / time.strftime("%Y-%m-%d_%H-%M-%S")
        for name in self._own_files():
            if not name.startswith("html/") and (self.path / name).exists():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(self.path / name, folder / name)
        return folder

    def _own_files(self) -> dict[str, list[str]]:
        if not self._inventory.exists():
            return {}
        try:
            return json.loads(self._inventory.read_bytes())
        except ValueError:
            raise BuildError(f"{self._inventory} is damaged. Choose another --out") from None

    def _save(self, files: dict[str, list[str]]) -> None:
        partial = self._inventory.with_suffix(".partial")
        partial.write_text(json.dumps(files), encoding="utf-8")
        partial.replace(self._inventory)

    def _refuse_to_overwrite(self, names: Iterable[str]) -> None:
        own = self._own_files()
        present = (name for name in names if (self.path / name).exists())
        self._refuse(
            name for name in present if file_checksum(self.path / name) not in own.get(name, [])
        )

    def _refuse(self, names: Iterable[str]) -> None:
        for name in names:
            raise BuildError(
                f"{self.path / name} is in the way: a build did not write it, or it has been "
                "edited since. Move it, or choose another --out"
            )

    def _ignore_in_git(self) -> None:
        """Keep results from a licensed corpus out of any repository around the folder."""
        ignore = self.path / ".gitignore"
        rules = [f"/{name}".encode() for name in (*_PRODUCTS, _WORK, _EARLIER)]
        present = ignore.read_bytes().splitlines() if ignore.exists() else []
        if missing := [rule for rule in rules if rule not in present]:
            with ignore.open("ab") as file:
                file.write(b"\n".join([b"" if present else b"/.gitignore", *missing, b""]))
