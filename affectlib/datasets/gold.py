"""RECOLA's rule for combining raters into one gold standard."""

import numpy as np


def gold_standard(raters: np.ndarray) -> np.ndarray:
    """Combine one recording's raters as the AVEC organisers do.

    Each rater is weighted by their mean CCC with the others. Every trace is shifted so that its
    mean is the weighted average of the raters' means, and the shifted traces are averaged.
    A negative weight counts as zero, and if no weight is positive all count equally.

    Parameters
    ----------
    raters : ndarray of shape (n_frames, n_raters)

    Returns
    -------
    ndarray of shape (n_frames,)
    """
    means, agreement = raters.mean(axis=0), np.nan_to_num(pairwise_ccc(raters), nan=1)
    np.fill_diagonal(agreement, 0)
    weights = agreement.sum(axis=1).clip(min=0)
    level = np.average(means, weights=weights if weights.any() else None)
    return (raters - means).mean(axis=1) + level


def pairwise_ccc(raters: np.ndarray) -> np.ndarray:
    """Return the CCC of each pair of columns: NaN for two that hold one and the same value."""
    means = raters.mean(axis=0)
    centred = raters - means
    covariance = centred.T @ centred / len(raters)
    variance = np.diag(covariance)
    spread = variance + variance[:, None] + (means - means[:, None]) ** 2
    return np.divide(2 * covariance, spread, out=np.full_like(spread, np.nan), where=spread > 0)
