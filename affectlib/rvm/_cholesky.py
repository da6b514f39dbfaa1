"""Invert a posterior precision."""

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtri


def inverse_root(gram: np.ndarray, ridge: np.ndarray) -> np.ndarray:
    """Return the lower triangular R with ``R.T @ R == inv(gram + diag(ridge))``."""
    if not len(ridge):
        return np.empty((0, 0))
    # Rounding can make a nearly singular matrix indefinite.
    for jitter in 0, 1e-15, 1e-13, 1e-11, 1e-9, 1e-7, 1e-5, 1e-3:
        factor, failed = dpotrf(gram + np.diag(ridge + jitter * gram.trace()), lower=True)
        if not failed:
            return dtrtri(factor, lower=True, overwrite_c=True)[0]
    raise np.linalg.LinAlgError("the posterior precision is not positive definite")
