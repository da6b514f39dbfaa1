"""Find the frames that a tracker lost, and bridge gaps."""

import numpy as np

_FAR = 3  # standard deviations between a column's centre and zero
_SAMPLE_ROWS = 200


def zero_rows(values: np.ndarray) -> np.ndarray:
    """Mark the rows that hold zeros and no other number."""
    rows = ~(np.abs(values[:, 0]) > 0)
    rows[rows] = ~(np.abs(values[rows]) > 0).any(axis=1) & (values[rows] == 0).any(axis=1)
    return rows


def is_far_from_zero(values: np.ndarray) -> bool:
    """Whether, apart from rows of zeros, some column is never zero and varies far from it."""
    rows = np.flatnonzero(~zero_rows(values))
    sample = np.sort(values[rows[:: 1 + len(rows) // _SAMPLE_ROWS]], axis=0)  # NaN goes last
    if not len(sample):
        return False
    # Quantiles one standard deviation apart, which a few wild rows do not move.
    last = np.isfinite(sample).sum(axis=0) - 1
    places = np.rint(np.outer([0.16, 0.5, 0.84], last)).astype(int)
    low, centre, high = np.take_along_axis(sample, places, axis=0)
    varies = (sample[1:] > sample[:-1]).sum(axis=0) > 1  # a flag is 1 whenever it is not 0
    return bool((varies & sample.all(axis=0) & (np.abs(centre) > _FAR * (high - low) / 2)).any())


def fill_gaps(times: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, int]:
    """Interpolate missing values in place. A column that has no value at all becomes NaN.

    Returns the most seconds that each other column goes without a value, and the rows changed.
    """
    known, longest = np.isfinite(values), np.full(values.shape[1], np.diff(times).max())
    if known.all():
        return longest, 0
    empty = ~known.any(axis=0)
    values[:, empty] = np.nan
    for column in np.flatnonzero(~known.all(axis=0) & ~empty):
        rows = known[:, column]
        values[~rows, column] = np.interp(times[~rows], times[rows], values[rows, column])
        longest[column] = np.diff([times[0], *times[rows], times[-1]]).max()
    return longest, int((~(known | empty).all(axis=1)).sum())
