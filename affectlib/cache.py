"""A disk cache of arrays, keyed by the content of the inputs and the code that reads them."""

import functools
import hashlib
import inspect
import json
import os
import shutil
import sys
from collections.abc import Callable
from importlib import metadata
from pathlib import Path

import joblib
import numpy as np
import platformdirs
import xxhash
from filelock import FileLock

type Arrays = dict[str, np.ndarray]

_MAP_FROM_BYTES = 1 << 22  # smaller arrays are read whole: each map holds a file open


def cache_dir() -> Path:
    """Return the cache folder: ``AFFECTLIB_CACHE``, or else the user's cache directory."""
    folder = Path(os.environ.get("AFFECTLIB_CACHE") or platformdirs.user_cache_dir("affectlib"))
    if not folder.is_dir():
        # Entries derive from licensed corpora: keep them private, and out of any repository.
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def cached[**P](*packages: str) -> Callable[[Callable[P, Arrays]], Callable[P, Arrays]]:
    """Cache a function that returns named arrays. Large arrays come back memory-mapped.

    An entry's key covers the arguments (a ``Path`` counts by its content, and an object with a
    ``cache_key`` by that), the source of every module beside the function's own, and ``packages``:
    a distribution counts by its version, and a subpackage such as ``"affectlib.features"`` by its
    source. Entries are checksummed and computed again if damaged. Processes that share the cache
    wait for each other.
    """

    def decorate(compute: Callable[P, Arrays]) -> Callable[P, Arrays]:
        signature = inspect.signature(compute)
        code_folder = Path(inspect.getfile(compute)).parent

        @functools.wraps(compute)
        def load_or_compute(*args: P.args, **kwargs: P.kwargs) -> Arrays:
            call = signature.bind(*args, **kwargs)
            call.apply_defaults()
            inputs = [_content_key(value) for value in call.arguments.values()]
            key = joblib.hash([compute.__module__, _code_key(code_folder, packages), inputs])
            entry = _function_folder(compute.__name__) / key
            with FileLock(f"{entry}.lock"):
                if (arrays := _load(entry)) is None:
                    _store(entry, compute(*args, **kwargs))
                    arrays = _load(entry)
            if arrays is None:
                raise OSError(f"{entry}: the cache entry could not be read back")
            return arrays

        return load_or_compute

    return decorate


def _function_folder(name: str) -> Path:
    folder = cache_dir() / "arrays" / name.strip("_")
    folder.mkdir(parents=True, exist_ok=True)
    if not (ignore := folder.parent / ".gitignore").exists():
        ignore.write_text("*\n")
    return folder


def file_checksum(path: Path) -> str:
    """Return the XXH3-128 digest of a file's content."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_128).hexdigest()  # type: ignore[arg-type]


def _content_key(value: object) -> str:
    if isinstance(value, Path):
        return file_checksum(value)
    if isinstance(value, np.ndarray) and not value.dtype.hasobject:
        content = xxhash.xxh3_128_hexdigest(np.ascontiguousarray(value).data)
        return f"{value.dtype}{value.shape}{content}"
    return joblib.hash(getattr(value, "cache_key", value))


@functools.cache
def _code_key(folder: Path, packages: tuple[str, ...]) -> tuple[str, ...]:
    sources, versions = sorted(folder.glob("*.py")), []
    for package in packages:
        if package.startswith("affectlib."):
            sources += sorted(Path(__file__).parent.joinpath(*package.split(".")[1:]).rglob("*.py"))
        else:
            versions.append(metadata.version(package))
    return (*map(file_checksum, sources), *versions)


@functools.cache
def _allow_many_maps() -> None:
    """Each map holds a file open, and a corpus needs more than the 256 that macOS allows."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = 4096 if hard == resource.RLIM_INFINITY else min(4096, hard)
        if 0 <= soft < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def _store(entry: Path, arrays: Arrays) -> None:
    shutil.rmtree(entry, ignore_errors=True)
    entry.mkdir(exist_ok=True)
    index = []
    for position, (name, array) in enumerate(arrays.items()):
        path = entry / f"{position}.npy"
        np.save(path, array, allow_pickle=False)
        index.append([name, file_checksum(path)])
    # The index is written last, so an interrupted entry is simply absent.
    (entry / "index.json").write_text(json.dumps([index, joblib.hash(json.dumps(index))]))


def _load(entry: Path) -> Arrays | None:
    _allow_many_maps()
    arrays = {}
    try:
        index, index_checksum = json.loads((entry / "index.json").read_text())
        if joblib.hash(json.dumps(index)) != index_checksum:
            return None
        for position, (name, checksum) in enumerate(index):
            path = entry / f"{position}.npy"
            if file_checksum(path) != checksum:
                return None
            large = path.stat().st_size >= _MAP_FROM_BYTES
            arrays[name] = np.load(path, mmap_mode="r" if large else None)
    except OSError, ValueError, TypeError:
        return None
    return arrays
