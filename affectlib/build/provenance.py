"""What a build's results depend on: inputs, code and installed packages."""

import os
import platform
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from importlib import metadata
from pathlib import Path

import affectlib
from affectlib.cache import file_checksum


def checksums(folder: Path, files: Iterable[Path] | None = None) -> dict[str, str]:
    """Return the checksums of these files, or else of all in the folder, by relative name."""
    files = sorted(filter(Path.is_file, folder.rglob("*")) if files is None else files)
    names = [Path(os.path.relpath(file, folder)).as_posix() for file in files]
    with ThreadPoolExecutor(4) as pool:
        return dict(zip(names, pool.map(file_checksum, files), strict=True))


def code_checksums(root: Path) -> dict[str, str]:
    """Return the checksums of all the library's files, and of the manifests under ``root``."""
    found: dict[str, str] = {}
    for top in (Path(affectlib.__file__).parent, root / "data_manifest"):
        files = []
        for parent, folders, names in top.walk():
            folders[:] = set(folders) - {"_book", "__pycache__"}
            files += [parent / name for name in names if not name.startswith(".")]
        found |= checksums(top.parent, files)
    return found


def versions() -> dict[str, str]:
    """Return the versions of Python, the system and every installed package."""
    # Reversed, so that of two copies of a package the one that is imported wins.
    installed = [each.metadata for each in metadata.distributions()][::-1]
    packages = {each["Name"].lower(): each["Version"] for each in installed if "Name" in each}
    system = {"python": platform.python_version(), "platform": platform.platform()}
    return system | dict(sorted(packages.items()))
