"""Find DAIC-WOZ's files by their base names: in zips, in folders or lying flat."""

import filecmp
import os
import re
import zipfile
from collections import defaultdict
from pathlib import Path

from affectlib.datasets.interviews.files import ZIP_ERRORS, StoredFile
from affectlib.datasets.interviews.manifest import SPLIT_FILES
from affectlib.datasets.inventory import list_files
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
            role: StoredFile(path.name, path)
            for role, name in _names_by_role(id, unpacked).items()
            if (path := self.find(name))
        }
        if path := self.find(f"{id}_P.zip"):
            try:
                files = _zipped_files(path, id) | files
            except ZIP_ERRORS:
                if not files:
                    raise DataError(f"{path.name} is truncated or is not a zip") from None
        return files


def _zipped_files(path: Path, id: str) -> dict[str, StoredFile]:
    with zipfile.ZipFile(path) as archive:
        members = {_base_name(member).lower(): member for member in archive.namelist()}
    found = {role: members[name] for role, name in _names_by_role(id, list(members)).items()}
    return {role: StoredFile(_base_name(member), path, member) for role, member in found.items()}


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
