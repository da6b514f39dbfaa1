"""Download the open data, or find it in a local mirror, and verify every file."""

import hashlib
import logging
import os
import warnings
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from affectlib.cache import cache_dir
from affectlib.datasets.manifest import manifest

OPEN_DATA = ("green", "forrest", "emodb")
TIMEOUTS = (2, 8)  # seconds to connect, and of silence from the server
_CONNECTIONS = 8


class OpenDataUnavailableError(OSError):
    """The open data cannot be downloaded, or the mirror lacks a true copy of it."""


def fetch(names: str | Iterable[str] = OPEN_DATA) -> dict[str, Path]:
    """Make open data sets available, and check each file's SHA-256.

    Files are downloaded once, into the cache. If ``AFFECTLIB_OPEN_DATA`` names a folder with a
    subfolder for each set, that is read in place and nothing is downloaded.

    Parameters
    ----------
    names : str or iterable of str
        Any of ``"green"``, ``"forrest"`` and ``"emodb"``. By default, all three.

    Returns
    -------
    dict
        The folder of each set.

    Raises
    ------
    OpenDataUnavailableError
    """
    mirror = os.environ.get("AFFECTLIB_OPEN_DATA")
    root = Path(mirror).expanduser() if mirror else cache_dir() / "open-data"
    folders = {}
    for name in [names] if isinstance(names, str) else names:
        if name not in OPEN_DATA:
            raise ValueError(f"{name!r} is not one of the open data sets {OPEN_DATA}")
        folder = folders[name] = root / name
        wanted = [file for file in manifest(name)["files"] if not _is_intact(folder, file)]
        if wanted and mirror:
            raise OpenDataUnavailableError(
                f"{folder / wanted[0]['name']} is absent or has the wrong checksum, "
                "in the mirror that AFFECTLIB_OPEN_DATA names"
            )
        if wanted:
            _download(wanted, manifest(name)["addresses"], folder)
    return folders


def _is_intact(folder: Path, file: dict[str, str]) -> bool:
    path = folder / file["name"]
    return path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == file["sha256"]


def _download(files: list[dict[str, str]], addresses: dict[str, str], folder: Path) -> None:
    with warnings.catch_warnings(action="ignore"):  # its progress bar warns inside a notebook
        import pooch

    pooch.get_logger().setLevel(logging.WARNING)  # or it prints a line for every file

    def retrieve(file: dict[str, str]) -> None:
        url = f"{addresses[file['at']]}/{file['name']}"
        downloader = pooch.HTTPDownloader(timeout=TIMEOUTS, chunk_size=1 << 16)
        try:
            pooch.retrieve(url, file["sha256"], file["name"], folder, downloader=downloader)
        except (OSError, ValueError) as error:
            cause = type(error).__name__ if isinstance(error, OSError) else "wrong checksum"
            raise OpenDataUnavailableError(
                f"could not download {url} ({cause}). Try again when online, "
                "or set AFFECTLIB_OPEN_DATA to a folder that holds a copy."
            ) from error

    folder.mkdir(parents=True, exist_ok=True)
    retrieve(files[0])  # alone, so that being offline costs one timeout
    with ThreadPoolExecutor(_CONNECTIONS) as pool:
        list(pool.map(retrieve, files[1:]))  # a failure cancels the rest
