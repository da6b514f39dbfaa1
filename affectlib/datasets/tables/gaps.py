"""Find the frames that a tracker lost, and bridge gaps."""

import numpy as np

_FAR = 3  # standard deviations between a column's mean and zero


def lost_frames(values: np.ndarray, success: np.ndarray | None = None) -> np.ndarray:
    """Mark the rows that are a tracker's failures rather than measurements.

    A row is lost if its ``success`` flag is not 1, or if it holds only zeros although some column
    is far from zero in the other rows. So action units at rest are kept.

    Parameters
    ----------
    values : ndarray of shape (n_rows, n_columns)
    success : ndarray of shape (n_rows,), optional

    Returns
    -------
    ndarray of bool, shape (n_rows,)
    """
    lost = np.zeros(len(values), bool) if success is None else success != 1
    zeros = ~(np.abs(values) > 0).any(axis=1) & (values == 0).any(axis=1)
    if zeros.any() and is_far_from_zero(values[~zeros & ~lost]):
        lost |= zeros
    return lost


def is_far_from_zero(values: np.ndarray) -> bool:
    """Whether some column is never zero, and varies around a mean that is far from zero."""
    for column in values.T:
        known = column[np.isfinite(column)]
        varies = known.all() and len(np.unique(known)) > 2  # a flag is 1 whenever it is not 0
        if varies and abs(known.mean()) > _FAR * known.std():
            return True
    return False


def fill_gaps(times: np.ndarray, values: np.ndarray) -> tuple[float, int]:
    """Interpolate missing values in place. A column that has no value at all becomes NaN.

    Returns the most seconds that any other column goes without a value, and the rows changed.
    """
    known = np.isfinite(values)
    empty = ~known.any(axis=0)
    values[:, empty] = np.nan
    longest = np.diff(times).max()
    for column in np.flatnonzero(~known.all(axis=0) & ~empty):
        rows = known[:, column]
        values[~rows, column] = np.interp(times[~rows], times[rows], values[rows, column])
        longest = max(longest, np.diff([times[0], *times[rows], times[-1]]).max())
    return float(longest), int((~(known | empty).all(axis=1)).sum())
