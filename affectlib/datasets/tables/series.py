"""A file of values over time: its rows, in seconds, and the same rows on another clock."""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from scipy.ndimage import uniform_filter1d

from affectlib.cache import cached
from affectlib.datasets.tables import columns
from affectlib.datasets.tables.gaps import fill_gaps, is_far_from_zero, zero_rows
from affectlib.datasets.tables.headers import NUMBER, NoNamesError
from affectlib.datasets.tables.reader import Table, check_size
from affectlib.datasets.tables.stated import SECONDS_IN, Stated, UnstatedError
from affectlib.errors import DataError

MAX_FRAMES = 5_000_000  # in one recording
_SAME_TIME = 0.02  # share of a step by which two times may differ and still be one instant
_HELD_RATE = 10  # rows a second made from a log of changes, unless a rate is stated
_CLOCK_TIME = re.compile(r"(?:(\d+) days?,? )?(?:(\d+):)?(\d+):([0-5]?\d(?:[.,]\d+)?)")
_FLAGS = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}


@dataclass(frozen=True)
class Series:
    """A file's rows, in rising order of time.

    Attributes
    ----------
    values : ndarray of shape (n_rows, n_columns)
        Its gaps are filled, but a column with no value at all is NaN.
    unit : str
        What the file's times were taken to be: empty if nothing says, and ``"rows"`` if it has
        neither times nor a stated rate.
    reach : float
        Seconds that a row describes on either side of its time.
    longest_gap : float
        The most seconds that a column goes without a value.
    gappiest : str
        That column, or empty if the gap is one between rows.
    n_filled, n_lost : int
        The rows that had a gap, and those of them that a tracker lost.
    has_zero_rows, is_far : bool
        Whether the file has rows of zeros, and whether its other rows are far from zero.
    left_out : tuple of str
        The columns that are neither the time nor values.
    doubts : dict
        Columns that were kept but may not be values, each with the reason.
    """

    path: Path
    names: tuple[str, ...]
    times: np.ndarray
    values: np.ndarray
    unit: str = ""
    reach: float = 0
    longest_gap: float = 0
    gappiest: str = ""
    n_filled: int = 0
    n_lost: int = 0
    has_zero_rows: bool = False
    is_far: bool = False
    left_out: tuple[str, ...] = ()
    doubts: dict[str, str] = field(default_factory=dict)

    @cached_property
    def step(self) -> float:
        """The usual seconds between rows."""
        return float(np.median(np.diff(self.times)))

    @cached_property
    def rounding(self) -> float:
        """The last printed digit of the times, in seconds, if it makes even steps look uneven."""
        steps = np.diff(self.times)
        for digit in (0.1, 0.01, 0.001):
            printed = np.abs(self.times / digit - (self.times / digit).round()).max() < 1e-4
            if printed and np.isclose(np.ptp(steps), digit) and digit < 0.85 * steps.mean():
                return digit
        return 0

    @property
    def empty(self) -> np.ndarray:
        """Whether each column has no value at all."""
        return np.isnan(self.values[0])

    def take(self, positions: list[int]) -> Series:
        """Return some columns, in the given order."""
        names = tuple(self.names[position] for position in positions)
        return replace(self, names=names, values=self.values[:, positions])

    def rows_at(self, times: np.ndarray) -> slice | None:
        """Return the rows that fall on evenly spaced ``times``, if every one of those has a row."""
        tolerance = max(_SAME_TIME * self.step, 0.51 * self.rounding)
        first = int(np.searchsorted(self.times, times[0] - tolerance))
        own = self.times[first : first + len(times)]
        if len(own) == len(times) and np.abs(own - times).max() <= tolerance:
            return slice(first, first + len(times))
        return None

    def at(self, times: np.ndarray, *, average: bool) -> np.ndarray:
        """Return the values at ``times``. With ``average``, denser rows are smoothed first."""
        if rows := self.rows_at(times):
            return self.values[rows]
        width = round(float(np.diff(times).mean() / self.step)) if average else 1
        return _interpolate(self.times, self.values, times, width)

    def with_empty_columns(self, fill: np.ndarray) -> Series:
        """Return the series with its empty columns taken from ``fill``, shape (n_columns,)."""
        return replace(self, values=_fill(self.values, fill))


def read_series(path: Path, stated: Stated, dimension: str | None = None) -> Series:
    """Read features, or the raters of a ``dimension``, or of all if that is ``""``.

    A file is parsed once, and then mapped from the cache.
    """
    check_size(path)
    return replace(_parse(path, stated, dimension), path=path)


@cached("beautifulsoup4")
def _parse(path: Path, stated: Stated, dimension: str | None) -> Series:
    is_array, is_rating = path.suffix.lower() == ".npy", dimension is not None
    series, success = (_array(path), None) if is_array else _table(path, stated, dimension)
    series = _in_seconds(series, stated, hold=stated.hold and is_rating)
    if not is_rating:
        series = _without_lost_frames(series, success, stated.zeros)
    gaps, n_filled = fill_gaps(series.times, series.values)
    gappiest = series.names[gaps.argmax()] if gaps.max() > np.diff(series.times).max() else ""
    series = replace(series, longest_gap=float(gaps.max()), gappiest=gappiest, n_filled=n_filled)
    found = {} if is_array else columns.doubts(series.names, series.values, raters=is_rating)
    vouched = [name.lower() for name in stated.columns]
    doubts = {name: reason for name, reason in found.items() if name.lower() not in vouched}
    return replace(series, doubts=doubts)


def _without_lost_frames(series: Series, success: np.ndarray | None, zeros_are: str) -> Series:
    """Turn the rows that a tracker lost into NaN, in place."""
    lost = np.zeros(len(series.times), bool) if success is None else success != 1
    series.values[lost] = np.nan
    # An action unit is zero whenever its muscle is at rest.
    resting = all(re.match(r"(?i)AU_?\d", name) for name in series.names)
    zeros, is_far = zero_rows(series.values), not resting and is_far_from_zero(series.values)
    if zeros_are == "gaps" or (is_far and not zeros_are):
        series.values[zeros], lost = np.nan, lost | zeros
    return replace(series, n_lost=int(lost.sum()), has_zero_rows=bool(zeros.any()), is_far=is_far)


def _array(path: Path) -> Series:
    try:
        array = np.lib.format.open_memmap(path, mode="r")  # which never unpickles
    except ValueError:
        raise DataError(f"{path}: it is not a whole .npy array of numbers") from None
    if array.dtype.kind not in "fiub" or array.ndim not in (1, 2) or not array.size:
        found = f"{array.dtype} in the shape {array.shape}"
        raise DataError(f"{path}: it holds {found}, not numbers in frames x columns")
    values = np.array(array, dtype=float, order="C").reshape(len(array), -1)
    names = tuple(map(str, range(values.shape[1])))
    return Series(path, names, np.arange(len(values), dtype=float), values, "rows")


def _table(path: Path, stated: Stated, dimension: str | None) -> tuple[Series, np.ndarray | None]:
    """Return a table's chosen columns with its times as written, and any success flags."""

    def is_time(name: str) -> bool:
        return name.lower() == stated.time.lower() if stated.time else columns.is_clock(name)

    try:
        table = Table(path, is_time, names=stated.names)
    except NoNamesError as error:
        raise UnstatedError(f"{error}, or state them", names=None) from None
    time = columns.time_column(table, stated)
    kept = [column for column in columns.value_columns(table, stated, dimension) if column != time]
    if not kept:
        what = "features" if dimension is None else f"{dimension} ratings".strip()
        cause = f"none of its columns can be taken as {what}: {', '.join(table.names[:12])}"
        raise UnstatedError(f"{path}: {cause}", columns=None)
    label = "" if time is None else columns.words(table.names[time])
    end = columns.find_column(table, "end", "stop") if label == "start" else None
    flag = columns.success_column(table) if dimension is None else None
    extras = [column for column in (time, end, flag) if column is not None and column not in kept]
    parsers: dict[int, Any] = {
        column: _flag if column == flag else _clock_time
        for column in extras
        if column == flag or ":" in next(table.sample(column), "")
    }
    cells = table.numbers(extras + kept, parsers)
    extra, values = dict(zip(extras, cells.T, strict=False)), cells[:, len(extras) :]
    counters = columns.is_counter(values) & [table.names[c] not in stated.columns for c in kept]
    if 0 < counters.sum() < len(kept):
        kept, values = np.compress(~counters, kept).tolist(), values[:, ~counters]
    left_out = tuple(table.names[c] for c in sorted({*range(len(table.names))} - {time, *kept}))

    unit = "rows" if time is None else "seconds" if time in parsers else columns.unit_of(label)
    times, reach = np.arange(len(values), dtype=float) if time is None else extra[time].copy(), 0.0
    if end in extra and len(times) > 1:
        half = float(np.median(extra[end] - times)) / 2
        reach = half if half > 0.75 * np.median(np.diff(times)) else 0  # if the windows overlap
    names = tuple(table.names[column] for column in kept)
    series = Series(path, names, times + reach, values, unit, reach, left_out=left_out)
    return series, None if flag is None else extra.get(flag)


def _clock_time(cell: str) -> float:
    if not (match := _CLOCK_TIME.fullmatch(cell)):
        raise ValueError("a time since the recording's start, such as 01:23.5")
    days, hours, minutes, seconds = (float(part.replace(",", ".")) for part in match.groups("0"))
    return ((days * 24 + hours) * 60 + minutes) * 60 + seconds


def _flag(cell: str) -> float:
    if NUMBER.fullmatch(cell):
        return float(cell.replace(",", "."))
    if cell.lower() not in _FLAGS:
        raise ValueError("1, 0, true or false")
    return _FLAGS[cell.lower()]


def _in_seconds(series: Series, stated: Stated, *, hold: bool) -> Series:
    """Check the times, and convert them. A unit that the file gives outranks a stated one."""
    path, times, unit = series.path, series.times, series.unit or stated.unit
    if len(times) < 2:
        raise DataError(f"{path}: it has only one row")
    if not (known := np.isfinite(times)).all():
        raise DataError(f"{path}: data row {known.argmin() + 1} has no time")
    steps = np.diff(times)
    if not (rising := steps >= 0 if hold else steps > 0).all():
        row = rising.argmin() + 1
        raise DataError(
            f"{path}: times must rise, but data row {row + 1} has {times[row]:g} after "
            f"{times[row - 1]:g}. A file holds one recording, with one row for each time; "
            "give each rater a column, keep one face, sort the rows and remove repeats."
        )
    if unit == "frames" and not stated.rate:
        raise UnstatedError(f"{path}: its times are frames, but no rate is stated", rate=None)
    if unit in ("frames", "rows") and stated.rate:
        times, unit = (times - (times[0] == 1)) / stated.rate, "frames"
    scale = SECONDS_IN.get(unit, 1)
    series = replace(series, times=times * scale, unit=unit, reach=series.reach * scale)
    return _held(series, stated.rate or _HELD_RATE) if hold else series


def _held(series: Series, rate: float) -> Series:
    """Turn a log of changes into even rows, each holding the latest value."""
    start, end = series.times[[0, -1]]
    if not 1 <= (end - start) * rate < MAX_FRAMES:
        raise DataError(f"{series.path}: it would not make 2 to {MAX_FRAMES:,} frames")
    times = start + np.arange(int((end - start) * rate + 1e-6) + 1) / rate
    latest = np.searchsorted(series.times, times + 1e-6) - 1
    return replace(series, times=times, values=series.values[latest])


@cached()
def _interpolate(times: np.ndarray, values: np.ndarray, new: np.ndarray, width: int) -> np.ndarray:
    """Interpolate linearly, holding the ends, after averaging over ``width`` rows."""
    if width > 1:
        values = uniform_filter1d(values, width | 1, axis=0, mode="nearest")
    position = np.interp(new, times, np.arange(len(times)))
    before = np.minimum(position.astype(int), len(times) - 2)
    share = (position - before)[:, None]
    return values[before] * (1 - share) + values[before + 1] * share


@cached()
def _fill(values: np.ndarray, fill: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(values), fill, values)
