"""Find a copy's files by their base names: in zips, in folders or lying flat."""

import filecmp
import io
import os
import re
import zipfile
import zlib
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

from affectlib.cache import file_checksum
from affectlib.datasets.daic.manifest import SPLIT_FILES
from affectlib.datasets.inventory import list_files
from affectlib.datasets.tables.reader import MAX_BYTES, check_length
from affectlib.errors import DataError

_TRACKER = r"(clm|clnf)_{}\.(txt|csv)"
# What follows "<id>_" in the lower-case name of each role's file.
_ROLES = {
    "transcript": r"transcript\.csv",
    "audio": r"audio\.wav",
    "facet_emotions": r"facet_features\.(csv|txt)",
    "facet_aus": r"facet_features\.(csv|txt)",
    "landmarks_2d": _TRACKER.format("features"),
    "landmarks_3d": _TRACKER.format("features3d"),
    "gaze": _TRACKER.format("gaze"),
    "pose": _TRACKER.format("pose"),
}
_EXTENDED = re.compile(r"\d{3}_(p\.tar(\.gz)?|opensmile2.*|openface2.*)|train_split\.csv")
_ZIP_ERRORS = (OSError, EOFError, KeyError, RuntimeError, zipfile.BadZipFile, zlib.error)


@dataclass(frozen=True)
class StoredFile:
    """A file on disk, or a ``member`` of a zip. ``digest`` stands for its content in cache keys."""

    path: Path
    member: str = ""
    digest: str = ""

    @property
    def name(self) -> str:
        """The base name."""
        return _base_name(self.member) or self.path.name

    def read(self, limit: int = MAX_BYTES + 1) -> io.BytesIO:
        """Return the content, or its first ``limit`` bytes."""
        try:
            if self.member:
                with zipfile.ZipFile(self.path) as archive, archive.open(self.member) as file:
                    content = file.read(limit)
            else:
                with self.path.open("rb") as file:
                    content = file.read(limit)
        except _ZIP_ERRORS as error:
            raise self._unreadable(error) from None
        check_length(len(content), self.name)
        # Or what is made of the new content would be cached under the old digest.
        if self.digest and self.digest != self.with_digest().digest:
            raise DataError(
                f"{self.name}: it has changed since it was loaded; load the corpus again"
            )
        stream = io.BytesIO(content)
        stream.name = self.name
        return stream

    def with_digest(self) -> StoredFile:
        """Return the file with its content's checksum. A zip's members come with theirs."""
        try:
            if not self.member:
                return replace(self, digest=file_checksum(self.path))
            with zipfile.ZipFile(self.path) as archive:
                info = archive.getinfo(self.member)
            return replace(self, digest=f"{info.CRC}-{info.file_size}")
        except _ZIP_ERRORS as error:
            raise self._unreadable(error) from None

    def _unreadable(self, error: Exception) -> DataError:
        cause = getattr(error, "strerror", None) or error
        return DataError(f"{self.name}: it cannot be read ({cause})")


class Folder:
    """The files of one copy, by lower-case base name. Hidden files and folders are ignored."""

    def __init__(self, root: str | os.PathLike[str]) -> None:
        self.root = Path(root).expanduser().absolute()
        self._paths: dict[str, list[Path]] = defaultdict(list)
        for path in list_files(self.root):
            self._paths[path.name.lower()].append(path)

    def find(self, name: str) -> Path | None:
        """Return the file with this base name. Copies of it must be identical."""
        if name.lower() not in self._paths:
            return None
        first, *copies = self._paths[name.lower()]
        for copy in copies:
            if not filecmp.cmp(first, copy, shallow=False):
                places = " and ".join(str(path.relative_to(self.root)) for path in (first, copy))
                raise DataError(f"{places} differ; keep only one")
        return first

    def is_extended(self) -> bool:
        """Whether this is E-DAIC, the AVEC 2019 corpus, and not DAIC-WOZ."""
        own = any(files["train"].lower() in self._paths for files in SPLIT_FILES.values())
        return not own and any(map(_EXTENDED.fullmatch, self._paths))

    def is_daic(self) -> bool:
        """Whether any file is named as DAIC-WOZ or E-DAIC names them."""
        splits = (files["train"].lower() for files in SPLIT_FILES.values())
        pattern = re.compile(rf"\d{{3}}_(p\.zip|p\.tar\.gz|transcript\.csv)|{'|'.join(splits)}")
        return any(map(pattern.fullmatch, self._paths))

    def interview_files(self, id: str) -> dict[str, StoredFile]:
        """Return one interview's files by role. Unpacked files win over those in its zip."""
        unpacked = [name for name in self._paths if name.startswith(f"{id}_")]
        files = {
            role: StoredFile(path)
            for role, name in _names_by_role(id, unpacked).items()
            if (path := self.find(name))
        }
        if path := self.find(f"{id}_P.zip"):
            try:
                files = _zipped_files(path, id) | files
            except _ZIP_ERRORS:
                if not files:
                    raise DataError(f"{path.name} is truncated or is not a zip") from None
        return files


def _zipped_files(path: Path, id: str) -> dict[str, StoredFile]:
    with zipfile.ZipFile(path) as archive:
        members = {_base_name(member).lower(): member for member in archive.namelist()}
    names = _names_by_role(id, list(members))
    return {role: StoredFile(path, members[name]) for role, name in names.items()}


def _names_by_role(id: str, names: list[str]) -> dict[str, str]:
    # Where both trackers' files are present, CLM (the paper's) sorts last here, and so is kept.
    return {
        role: name
        for name in sorted(names, reverse=True)
        for role, pattern in _ROLES.items()
        if re.fullmatch(f"{id}_{pattern}", name)
    }


def _base_name(member: str) -> str:
    return re.split(r"[/\\]", member)[-1]
