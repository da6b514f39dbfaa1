"""The one cache: results on disk, under a key that covers all they depend on."""

import functools
import hashlib
import inspect
import io
import os
import pickle
import sys
from collections.abc import Callable
from importlib import metadata
from pathlib import Path
from types import FunctionType
from typing import Any

import joblib
import numpy as np
import platformdirs
import xxhash
from filelock import FileLock

type Arrays = dict[str, np.ndarray]

_DISTRIBUTIONS = ("numpy", "scipy", "pandas", "pyarrow", "scikit-learn", "soundfile")
_KNOWN_CODE = {"affectlib", "numpy", "scipy", "pandas", "sklearn", *sys.stdlib_module_names}
_MAP_FROM_BYTES = 1 << 22  # smaller entries are read whole: each map holds a file open


def cache_dir() -> Path:
    """Return the cache folder: ``AFFECTLIB_CACHE``, or else the user's cache directory."""
    folder = Path(os.environ.get("AFFECTLIB_CACHE") or platformdirs.user_cache_dir("affectlib"))
    if not folder.is_dir():
        # Entries derive from licensed corpora: keep them private, and out of any repository.
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def file_checksum(path: Path) -> str:
    """Return the XXH3-128 digest of a file's content."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_128).hexdigest()  # type: ignore[arg-type]


def fingerprint(value: object) -> str:
    """Return a digest of ``value``, the library's source and the versions that it computes with.

    At any depth, an array counts by its content, a ``Path`` by its name and content, and an object
    with a ``cache_key`` by that.

    Raises
    ------
    pickle.PicklingError
        If ``value`` holds a user's own class or function. It may be edited and keep its name, or
        read any file, so no digest could vouch for it. Also if a ``cache_key`` is None.
    """
    pickler = _KeyPickler(buffer := io.BytesIO())
    pickler.fast = True  # equal values give equal bytes, whether or not they are one object
    pickler.dump((_library_digest(), value))
    return xxhash.xxh3_128_hexdigest(buffer.getvalue())


def cached[**P, R](*distributions: str) -> Callable[[Callable[P, R]], Cached[P, R]]:
    """Keep a function's results on disk, under the `fingerprint` of its arguments.

    Name any further ``distributions`` whose versions matter. A call that has no fingerprint is
    simply run. Large arrays come back memory-mapped, a damaged entry is computed again, and
    processes that share the cache wait for each other.
    """
    return lambda compute: Cached(compute, distributions)


class Cached[**P, R]:
    """A function that `cached` has wrapped."""

    def __init__(self, compute: Callable[P, R], distributions: tuple[str, ...]) -> None:
        self._compute, self._distributions = compute, distributions
        self._signature = inspect.signature(compute)
        functools.update_wrapper(self, compute)

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        if (entry := self._entry(*args, **kwargs)) is None:
            return self._compute(*args, **kwargs)
        entry.parent.mkdir(parents=True, exist_ok=True)
        if not (ignore := entry.parent.parent / ".gitignore").exists():
            ignore.write_text("*\n")
        with FileLock(entry.with_suffix(".lock")):
            if (result := _load(entry)) is None:
                _store(entry, self._compute(*args, **kwargs))
                result = _read(entry)
        return result

    def stored(self, *args: P.args, **kwargs: P.kwargs) -> R | None:
        """Return the result if the cache holds it, and compute nothing."""
        entry = self._entry(*args, **kwargs)
        return None if entry is None else _load(entry)

    def __reduce__(self) -> str:
        return self._compute.__qualname__  # by name, as any function is

    def _entry(self, *args: P.args, **kwargs: P.kwargs) -> Path | None:
        call = self._signature.bind(*args, **kwargs)
        call.apply_defaults()
        versions = [_version(name) for name in self._distributions]
        try:
            key = fingerprint((self._compute.__module__, versions, call.arguments))
        except pickle.PicklingError, OSError, TypeError, ValueError, RecursionError:
            return None  # also a path that is no file, an open file, or an object that holds itself
        return cache_dir().joinpath("arrays", self._compute.__name__.strip("_"), f"{key}.pkl")


class _KeyPickler(pickle.Pickler):
    def persistent_id(self, value: Any) -> object:
        """Return what stands for ``value`` in a key, or None if it stands for itself."""
        if isinstance(value, str | float | int | tuple) and not hasattr(value, "cache_key"):
            return None
        if isinstance(value, type | FunctionType):
            if str(value.__module__).partition(".")[0] not in _KNOWN_CODE:
                raise pickle.PicklingError(f"{value!r} is not the library's own code")
        elif hasattr(value, "cache_key"):
            if (key := value.cache_key) is None:
                raise pickle.PicklingError(f"{type(value)!r} offers no key")
            return type(value).__module__, type(value).__qualname__, key
        elif isinstance(value, Path):
            return value.name, file_checksum(value)
        elif isinstance(value, np.ndarray) and not value.dtype.hasobject:
            content = np.ascontiguousarray(value).reshape(-1).view(np.uint8)
            return str(value.dtype), value.shape, xxhash.xxh3_128_hexdigest(content.data)
        elif isinstance(value, set | frozenset):
            return sorted(map(fingerprint, value))
        return None


@functools.cache
def _library_digest() -> str:
    files = Path(__file__).parent.rglob("*")
    sources = map(file_checksum, sorted(file for file in files if file.suffix in (".py", ".conf")))
    return joblib.hash([*sources, *map(_version, _DISTRIBUTIONS)])


@functools.cache
def _version(distribution: str) -> str | None:
    return next((found.version for found in metadata.distributions(name=distribution)), None)


def _store(entry: Path, result: object) -> None:
    entry.unlink(missing_ok=True)  # never overwrite a file that may still be mapped
    joblib.dump(result, entry)
    # The checksum is written last, so an interrupted entry is simply absent.
    entry.with_suffix(".sum").write_text(file_checksum(entry))


def _load(entry: Path) -> Any:
    try:
        intact = entry.with_suffix(".sum").read_bytes() == file_checksum(entry).encode()
    except FileNotFoundError:
        return None
    return _read(entry) if intact else None


def _read(entry: Path) -> Any:
    _allow_many_maps()
    return joblib.load(entry, mmap_mode="r" if entry.stat().st_size >= _MAP_FROM_BYTES else None)


@functools.cache
def _allow_many_maps() -> None:
    """Each map holds a file open, and a corpus needs more than the 256 that macOS allows."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = 10_240 if hard == resource.RLIM_INFINITY else min(10_240, hard)
        if 0 <= soft < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
