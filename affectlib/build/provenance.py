"""What a build's results depend on: inputs, code and installed packages."""

import os
import platform
from concurrent.futures import ThreadPoolExecutor
from importlib import metadata
from pathlib import Path

import affectlib
from affectlib.cache import file_checksum


def checksums(path: Path, *, skip: tuple[Path, ...] = ()) -> dict[str, str]:
    """Return the checksum of a file, or of each file under a folder, by relative name."""
    if path.is_file():
        return {path.name: file_checksum(path)}
    files = []
    for parent, folders, names in os.walk(path, followlinks=True):
        folders[:] = [name for name in folders if Path(parent, name) not in skip]
        files += [Path(parent, name) for name in names if Path(parent, name).is_file()]
    files.sort()
    with ThreadPoolExecutor(4) as pool:
        sums = pool.map(file_checksum, files)
        return dict(zip((file.relative_to(path).as_posix() for file in files), sums, strict=True))


def code_checksums(root: Path) -> dict[str, str]:
    """Return the checksums of the library's modules, and of the manifests under ``root``."""
    package = Path(affectlib.__file__).parent
    modules = {
        path.relative_to(package.parent).as_posix(): file_checksum(path)
        for path in sorted(package.rglob("*.py"))
        if "_book" not in path.relative_to(package).parts
    }
    manifests = checksums(root / "data_manifest")
    return modules | {f"data_manifest/{name}": value for name, value in manifests.items()}


def versions() -> dict[str, str]:
    """Return the versions of Python, the system and every installed package."""
    # Reversed, so that of two copies of a package the one that is imported wins.
    installed = [each.metadata for each in metadata.distributions()][::-1]
    packages = {each["Name"].lower(): each["Version"] for each in installed if "Name" in each}
    system = {"python": platform.python_version(), "platform": platform.platform()}
    return system | dict(sorted(packages.items()))
