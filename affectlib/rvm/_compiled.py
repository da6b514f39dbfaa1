"""Compile the loops that a fit runs at every step, where NumPy's overhead outweighs the work."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

import numba
import xxhash
from numba.extending import register_jitable

_OPTIONS: dict[str, Any] = {
    "error_model": "numpy",
    "fastmath": {"contract"},
    "no_cfunc_wrapper": True,
}
# Numba watches only a function's own file, and would miss a change in one that it calls.
_SOURCES = xxhash.xxh32_hexdigest(
    b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("_*.py")))
)


def compiled[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile on first use, and keep the machine code on disk for later processes."""
    function.__qualname__ += f"_{_SOURCES}"  # which names the files on disk
    try:
        return cast(Function, numba.njit(function, cache=True, nogil=True, **_OPTIONS))
    except RuntimeError:  # neither the package's folder nor the user's cache can be written
        return cast(Function, numba.njit(function, nogil=True, **_OPTIONS))


def inner[Function: Callable[..., Any]](function: Function) -> Function:
    """Mark a function that only compiled code calls, which is quicker to compile."""
    return register_jitable(**_OPTIONS)(function)
