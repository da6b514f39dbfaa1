"""Tables of values over time: their time column, their gaps, and moving them to another clock."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.ndimage import uniform_filter1d

from affectlib.cache import Arrays, cached
from affectlib.datasets.tables.reader import check_size, read_table
from affectlib.errors import DataError

_TIME_NAMES = ("time", "frametime", "timestamp", "time in seconds", "time (s)", "time(sec)")
_TIME = re.compile(r"(frame[ _]?)?time([ _]?stamp)?[\W_]*(in )?(s|secs?|seconds)?\W*")
_NOT_VALUES = (
    *("name", "class", "instance_name", "unnamed: 0"),
    *("frame", "frameindex", "frame_index", "index"),
)
_SAME_TIME = 0.02  # share of a step by which two times may differ and still be one instant


@dataclass(frozen=True)
class Series:
    """A file's rows, in rising order of time.

    ``values`` has shape (n_rows, n_columns). Its gaps are filled, but a column with no value at
    all is NaN and is marked in ``empty``. ``longest_gap`` is the most seconds that any other
    column goes without a value, and ``n_filled`` counts the values filled.
    """

    path: Path
    names: tuple[str, ...]
    times: np.ndarray
    values: np.ndarray
    empty: np.ndarray
    longest_gap: float
    n_filled: int

    @property
    def step(self) -> float:
        """The usual seconds between rows."""
        return float(np.median(np.diff(self.times)))

    def at(self, times: np.ndarray) -> np.ndarray:
        """Return the values at evenly spaced ``times``; a view, if those are its own rows."""
        tolerance = _SAME_TIME * self.step
        first = int(np.searchsorted(self.times, times[0] - tolerance))
        rows = slice(first, first + len(times))
        own = self.times[rows]
        if len(own) == len(times) and np.abs(own - times).max() <= tolerance:
            return self.values[rows]
        return _resample(self.times, self.values, times)["values"]

    def with_empty_columns(self, fill: np.ndarray) -> Series:
        """Return the series with its empty columns taken from ``fill``, shape (n_columns,)."""
        return replace(self, values=_fill(self.values, fill)["values"])


def read_series(path: Path) -> Series:
    """Read a table whose rows are instants. It is parsed once, and then mapped from the cache."""
    check_size(path)
    arrays = _parse(path)
    return Series(
        path,
        tuple(arrays["names"].tolist()),
        arrays["times"],
        arrays["values"],
        arrays["empty"],
        float(arrays["longest_gap"]),
        int(arrays["n_filled"]),
    )


@cached("pyarrow")
def _parse(path: Path) -> Arrays:
    table = read_table(path, key=_TIME_NAMES, drop=_NOT_VALUES)
    names, cells = np.array(table.columns, dtype=str), table.to_numpy()
    is_time = np.array([bool(_TIME.fullmatch(name.lower())) for name in names])
    if not is_time.any():
        # The name of RECOLA's time attribute is not documented, but it does come first.
        steps = np.diff(cells[:, 0])
        if path.suffix.lower() != ".arff" or not (steps > 0).all():
            raise DataError(f"{path}: it needs a column called 'time', in seconds")
        is_time[0] = True
    times = _checked_times(cells[:, is_time.argmax()], path)
    if is_time.all():
        raise DataError(f"{path}: it has no column besides the time")
    values = np.compress(~is_time, cells, axis=1)
    known = np.isfinite(values)
    empty = ~known.any(axis=0)
    values[:, empty] = np.nan
    longest_gap, n_filled = float(np.diff(times).max()), 0
    for column in np.flatnonzero(~known.all(axis=0) & ~empty):
        rows = known[:, column]
        values[~rows, column] = np.interp(times[~rows], times[rows], values[rows, column])
        longest_gap = max(longest_gap, np.diff([times[0], *times[rows], times[-1]]).max())
        n_filled += int((~rows).sum())
    return {
        "names": names[~is_time],
        "times": times,
        "values": values,
        "empty": empty,
        "longest_gap": np.array(longest_gap),
        "n_filled": np.array(n_filled),
    }


def _checked_times(times: np.ndarray, path: Path) -> np.ndarray:
    if len(times) < 2:
        raise DataError(f"{path}: it has only one row")
    if not (known := np.isfinite(times)).all():
        raise DataError(f"{path}: data row {known.argmin() + 1} has no time")
    if not (rising := np.diff(times) > 0).all():
        row = rising.argmin() + 1
        raise DataError(
            f"{path}: times must rise, but data row {row + 1} has {times[row]:g} s after "
            f"{times[row - 1]:g} s; sort the rows and remove repeats"
        )
    return times


@cached()
def _resample(times: np.ndarray, values: np.ndarray, new_times: np.ndarray) -> Arrays:
    """Interpolate linearly, holding the ends. Denser rows are first averaged over a new step."""
    rows_a_step = round(float(np.diff(new_times).mean() / np.median(np.diff(times))))
    if rows_a_step > 1:
        values = uniform_filter1d(values, rows_a_step | 1, axis=0, mode="nearest")
    position = np.interp(new_times, times, np.arange(len(times)))
    before = np.minimum(position.astype(int), len(times) - 2)
    share = (position - before)[:, None]
    return {"values": values[before] * (1 - share) + values[before + 1] * share}


@cached()
def _fill(values: np.ndarray, fill: np.ndarray) -> Arrays:
    return {"values": np.where(np.isnan(values), fill, values)}
