"""Invert a posterior precision with SciPy's LAPACK, from Python or from compiled code."""

from typing import Any

import numpy as np
from llvmlite.binding import add_symbol
from numba import types
from numba.extending import get_cython_function_address

from affectlib.rvm._compiled import compiled


def _lapack(name: str, n_pointers: int) -> Any:
    """Link by name, so that the callers can be cached."""
    add_symbol(f"affectlib_{name}", get_cython_function_address("scipy.linalg.cython_lapack", name))
    return types.ExternalFunction(f"affectlib_{name}", types.void(*[types.voidptr] * n_pointers))


_dpotrf, _dtrtri = _lapack("dpotrf", 5), _lapack("dtrtri", 6)
# LAPACK reads by columns, so its upper triangle is our lower one.
_UPPER, _NOT_UNIT = np.array([ord("U")], np.uint8), np.array([ord("N")], np.uint8)


@compiled
def inverse_root(gram: np.ndarray, ridge: np.ndarray) -> np.ndarray:
    """Return the lower triangular R with ``R.T @ R == inv(gram + diag(ridge))``."""
    root = np.empty((len(ridge), len(ridge)))
    if not len(ridge):
        return root
    size, failed = np.empty(1, np.int32), np.empty(1, np.int32)
    size[0], jitter, trace = len(ridge), 0.0, 0.0
    for row in range(len(ridge)):
        trace += gram[row, row]
    while jitter < 1:
        for row in range(len(ridge)):
            for column in range(len(ridge)):
                root[row, column] = gram[row, column] if column <= row else 0
            root[row, row] += ridge[row] + jitter * trace
        _dpotrf(_UPPER.ctypes, size.ctypes, root.ctypes, size.ctypes, failed.ctypes)
        if not failed[0]:
            _dtrtri(
                _UPPER.ctypes,
                _NOT_UNIT.ctypes,
                size.ctypes,
                root.ctypes,
                size.ctypes,
                failed.ctypes,
            )
            return root
        jitter = 100 * jitter + 1e-15  # rounding has made a near-singular matrix indefinite
    raise np.linalg.LinAlgError("the posterior precision is not positive definite")
