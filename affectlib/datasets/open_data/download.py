"""Download the open data, or find it in a local mirror, and verify every file."""

import hashlib
import logging
import os
import time
import warnings
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any
from urllib.parse import quote

from affectlib.cache import cache_dir
from affectlib.datasets.manifest import manifest

OPEN_DATA = ("green", "forrest", "emodb", "vgmidi", "tension", "ceap")
TIMEOUTS = (15, 60)  # seconds to connect, and of silence from the server
RETRIES = 3
LONGEST_WAIT = 300  # seconds that a busy server may ask for
_CONNECTIONS = 4

type _File = dict[str, Any]  # an entry of a manifest's `files`


class OpenDataUnavailableError(OSError):
    """The open data cannot be downloaded, or the mirror lacks a true copy of it."""


def fetch(names: str | Iterable[str] = OPEN_DATA, *, progress: bool = False) -> dict[str, Path]:
    """Make open data sets available, and check each file's SHA-256.

    Files are downloaded once, into the cache. If ``AFFECTLIB_OPEN_DATA`` names a folder with a
    subfolder for each set, that is read in place and nothing is downloaded.

    Parameters
    ----------
    names : str or iterable of str
        Any of ``OPEN_DATA``. By default, all.
    progress : bool
        Draw a progress bar for downloads, and print what was done for each set.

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
        files = manifest(name)["files"]
        wanted = [file for file in files if not _is_intact(folder, file)]
        if wanted and mirror:
            raise OpenDataUnavailableError(
                f"{folder / wanted[0]['name']} is absent or has the wrong checksum, "
                "in the mirror that AFFECTLIB_OPEN_DATA names"
            )
        if wanted:
            _download(name, wanted, folder, progress)
        if progress:
            place = "mirror" if mirror else "cache"
            done = "nothing was downloaded or copied" if mirror else f"{len(wanted)} downloaded"
            print(f"{name}: {len(files)} files checked in the {place} at {folder}; {done}")
    return folders


def _is_intact(folder: Path, file: _File) -> bool:
    path = folder / file["name"]
    return path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == file["sha256"]


def _download(name: str, files: list[_File], folder: Path, progress: bool) -> None:
    with warnings.catch_warnings(action="ignore"):  # its progress bar warns inside a notebook
        import pooch
    from tqdm import tqdm

    pooch.get_logger().setLevel(logging.WARNING)  # or it prints a line for every file
    addresses = manifest(name)["addresses"]
    urls = {file["name"]: f"{addresses[file['at']]}/{quote(file['name'])}" for file in files}
    checksums = {file["name"]: file["sha256"] for file in files}
    store = pooch.create(folder, "", registry=checksums, urls=urls, retry_if_failed=RETRIES)
    download = pooch.HTTPDownloader(timeout=TIMEOUTS, chunk_size=1 << 16)

    def download_politely(url: str, target: str, store: object) -> None:
        try:
            download(url, target, store)
        except OSError as error:
            time.sleep(_requested_wait(error))
            raise  # and pooch tries again

    def retrieve(file: _File) -> int:
        try:
            store.fetch(file["name"], downloader=download_politely)
        except (OSError, ValueError) as error:
            cause = _cause(error)
            raise OpenDataUnavailableError(
                f"could not download {urls[file['name']]} ({cause}). Try again later, "
                "or set AFFECTLIB_OPEN_DATA to a folder that holds a copy."
            ) from error
        return file["bytes"]

    # One bar for the set, where pooch would draw one for each of hundreds of files.
    total = sum(file["bytes"] for file in files)
    with tqdm(desc=name, total=total, unit="B", unit_scale=True, disable=not progress) as bar:
        bar.update(retrieve(files[0]))  # alone, so that being offline costs one file's retries
        with ThreadPoolExecutor(_CONNECTIONS) as pool:
            for size in pool.map(retrieve, files[1:]):  # a failure cancels the rest
                bar.update(size)


def _requested_wait(error: OSError) -> float:
    """Return the seconds that the server asked us to wait. A longer wait ends the download."""
    from urllib3.exceptions import InvalidHeader
    from urllib3.util import Retry

    headers = getattr(getattr(error, "response", None), "headers", {})
    try:
        seconds = Retry().parse_retry_after(headers.get("Retry-After", "0"))
    except InvalidHeader:
        return 0
    if seconds > LONGEST_WAIT:
        raise OSError(f"the server asks us to wait {seconds / 60:.0f} minutes")
    return seconds


def _cause(error: Exception) -> str:
    if not isinstance(error, OSError):
        return "wrong checksum"
    if (response := getattr(error, "response", None)) is not None:
        return f"the server answered {response.status_code}"
    # The messages of `requests` run to several lines of internals, and its class names say enough.
    return type(error).__name__ if hasattr(error, "request") else str(error)
