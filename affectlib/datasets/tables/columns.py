"""Tell a table's time, raters and features from its counters, clocks, ids and flags."""

import functools
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

import numpy as np

from affectlib.datasets.tables.headers import NUMBER
from affectlib.datasets.tables.reader import Table
from affectlib.datasets.tables.stated import Stated, UnstatedError

# Each pattern is matched against the whole of a name, as `words` spells it.
_UNITS = {"milliseconds": "ms|msecs?|millis|milliseconds?", "minutes": "mins?|minutes?"}
_UNIT = rf"( in)?( (s|secs?|seconds?|{'|'.join(_UNITS.values())}))?"
_TIME = re.compile(rf"(frame ?)?time ?(stamp)?(s|secs?)?{_UNIT}|secs?|seconds?|milliseconds?")
_OTHER_CLOCK = re.compile(
    r"((video|media|audio|game|wall|system|unix|utc|epoch|local|elapsed|start|end|stop|date) ?)"
    rf"(time ?(stamp)?|clock){_UNIT}|(t|start|end|stop|elapsed|clock|date|unix|epoch){_UNIT}"
)
_TRACKER = "(face|detection|tracking|tracker|gaze|pose)"
_SUCCESS = re.compile(rf"(is )?({_TRACKER} )?(success|tracked|detected|found|valid|ok)")
_BOOKKEEPING = re.compile(
    r"(frame|row|sample|segment|block|trial|session|clip|video|chunk|take|speaker|subj"
    r"|subject|participant|seg|run|condition)( ?(id|index|idx|no|nr|num|number|count|counter))?"
    r"|(.+ )?id|pid|index|idx|counter|unnamed \d+|(instance |file ?)?name|file|class"
    r"|comments?|notes?|(.+ )?confidence|conf|certainty|"
    rf"{_TRACKER} (score|quality|conf)|"
)
_SPREAD = re.compile(r".*\b(confidence|conf|certainty|std|stdev|variance)\b.*|.+ sd|sd .+|button")
_MEAN = re.compile(r"(.+ )?(mean|average|avg|median)( .+)?")
_CORE = {"arousal", "valence", "dominance"}
_DIMENSIONS = {
    *_CORE,
    *("activation", "pleasure", "power", "expectancy", "liking", "engagement", "stress", "tension"),
    *("anger", "disgust", "fear", "happiness", "sadness", "surprise"),
}
_RATER = re.compile(
    rf"(value|rating|score|mean|{'|'.join(_DIMENSIONS)})s?( \d+| \w)?"
    r"|.*\b(rater|annotator|coder|judge|observer)\b.*"
)
_WALL_CLOCK = 1e9  # seconds since 1970 passed this in 2001


@functools.cache
def words(name: str) -> str:
    """Spell a name as lower-case words, so that ``VideoTime`` and ``video_time`` are alike."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W\d_]+|\d+", spaced.lower()))


def is_clock(name: str) -> bool:
    """Whether a column's name says that it holds times."""
    return bool(_TIME.fullmatch(words(name)) or _OTHER_CLOCK.fullmatch(words(name)))


def unit_of(name: str) -> str:
    """Return the unit other than seconds that ends a column's name, or ``""``."""
    return next((u for u, word in _UNITS.items() if re.search(rf"\b({word})$", words(name))), "")


def find_column(table: Table, *spellings: str) -> int | None:
    """Return the first column with one of these names."""
    return next((c for c, name in enumerate(table.names) if words(name) in spellings), None)


def success_column(table: Table) -> int | None:
    """Return the column in which a tracker says whether it found its target."""
    return next((c for c, name in enumerate(table.names) if _SUCCESS.fullmatch(words(name))), None)


def time_column(table: Table, stated: Stated) -> int | None:
    """Return the column that holds the recording's own time, or None if there is no clock."""
    if stated.time:
        if (column := find_column(table, words(stated.time))) is None:
            raise UnstatedError(f"{table.name}: it has no column {stated.time!r}", time=None)
        return column
    clocks = [column for column, name in enumerate(table.names) if is_clock(name)]
    plain = [column for column in clocks if _TIME.fullmatch(words(table.names[column]))]
    own = [column for column in clocks if not _is_wall_clock(next(table.sample(column), ""))]
    for column in [*plain, find_column(table, "start", "t")]:
        if column in own:
            return column
    if table.header.is_arff and not plain and not stated.rate:
        # The name of RECOLA's time attribute is not documented, but it does come first.
        first = min(own + value_columns(table, Stated(), None), default=0)
        if _step(table, first) > 0:
            return first
    if own:
        unit = "milliseconds" if _step(table, own[0]) >= 4 else "seconds"
        name = table.names[own[0]]
        cause = f"no column called 'time' counts from the recording's start, but {name!r} may"
        raise UnstatedError(f"{table.name}: {cause}", time=name, unit=unit)
    return plain[0] if plain else None


def _is_wall_clock(cell: str) -> bool:
    if NUMBER.fullmatch(cell):
        return float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-")) > _WALL_CLOCK
    return bool(re.match(r"\d+[-/.]\w+[-/.]\d+", cell))  # a date


def _step(table: Table, column: int) -> float:
    """Return the mean difference between a column's first rows, or 0 if they are not numbers."""
    try:
        steps = np.diff([float(cell.replace(",", ".")) for cell in table.sample(column)])
    except ValueError:
        return 0
    return steps.mean() if len(steps) and steps.min() >= 0 else 0


def value_columns(table: Table, stated: Stated, dimension: str | None) -> list[int]:
    """Choose by name the features or, if there is a ``dimension``, its raters."""
    spelt = dict(enumerate(map(words, table.names)))
    kept = [
        column
        for column, name in enumerate(table.names)
        if not (table.is_text(column) or _matches(name, stated.ignore))
        if not _is_bookkeeping(spelt[column]) or name.lower() == (dimension or None)
    ]
    if stated.columns:
        # A name in full is taken whatever it is. A pattern chooses among the other columns.
        exact = [name.lower() for name in stated.columns]
        return [
            column
            for column, name in enumerate(table.names)
            if name.lower() in exact or (column in kept and _matches(name, stated.columns))
        ]
    if not dimension:
        return kept
    return _raters({column: spelt[column] for column in kept}, words(dimension), table)


def _matches(name: str, patterns: Sequence[str]) -> bool:
    return any(name.lower() == p or fnmatchcase(name.lower(), p) for p in map(str.lower, patterns))


@functools.cache
def _is_bookkeeping(name: str) -> bool:
    return any(pattern.fullmatch(name) for pattern in (_BOOKKEEPING, _TIME, _OTHER_CLOCK, _SUCCESS))


def dimension_of(name: str) -> str:
    """Return the usual dimension that a column's name mentions, or ``""``."""
    return next((word for word in words(name).split() if word in _DIMENSIONS), "")


def _raters(names: dict[int, str], dimension: str, table: Table) -> list[int]:
    """Leave out other dimensions, and what only describes the ratings."""
    names = {
        c: name for c, name in names.items() if name == dimension or not _SPREAD.fullmatch(name)
    }
    mentioned = {dimension_of(name) for name in names.values()}
    if named := {c: name for c, name in names.items() if f" {dimension} " in f" {name} "}:
        names = named
    elif table.names[0] == "Second" and table.names[3:] in (["B"], ["Button"]):
        cause = f"it holds DARMA's two axes, and neither is called {dimension!r}"
        raise UnstatedError(f"{table.name}: {cause}: {table.names[1:3]}", columns=None)
    elif len(mentioned) > 1 or {dimension, *mentioned} <= _CORE:
        names = {column: name for column, name in names.items() if not dimension_of(name)}
    means = [column for column, name in names.items() if _MEAN.fullmatch(name)]
    summaries = ("sd", "se", "var", "n", "min", "max") if means else ()
    raters = [c for c, name in names.items() if c not in means and name not in summaries]
    return raters if len(raters) > 1 else sorted(raters + means)


def is_counter(values: np.ndarray) -> np.ndarray:
    """Mark the columns that number the rows, whatever they are called."""
    found = (values[0] == values[0].round()) & (values[-1] == values[0] + len(values) - 1)
    found &= np.isfinite(values[0]) & (len(values) > 9)
    found[found] = (np.diff(values[:, found], axis=0) == 1).all(axis=0)
    return found


def doubts(names: Sequence[str], values: np.ndarray, *, raters: bool) -> dict[str, str]:
    """Return the columns that may not be what the others are, each with the reason."""
    if raters:
        return _odd_raters(names, values)
    found = {}
    may_rise = (values[-1] > values[0]) & (np.diff(values[:20], axis=0) >= 0).all(axis=0)
    for column in np.flatnonzero(may_rise):
        trace = values[:, column]
        timelike = trace[0] > _WALL_CLOCK or "time" in names[int(column)].lower()
        if (timelike or (trace == trace.round()).all()) and (np.diff(trace) >= 0).all():
            found[names[int(column)]] = "only counts upward, as a clock or a block number does"
    return found


def _odd_raters(names: Sequence[str], values: np.ndarray) -> dict[str, str]:
    titled = np.array([bool(_RATER.fullmatch(words(name))) for name in names])
    numbered = np.array([bool(re.search(r"\d", name)) for name in names])
    if titled.all() or numbered.all():
        return {}
    alike = titled if titled.any() or numbered.mean() <= 0.5 else numbered
    falls = (np.diff(values, axis=0) < 0).any(axis=0)
    reasons = {
        "is not named like the raters": ~alike,
        "never falls, as a clock or a block number does": ~falls,
        "holds only whole numbers, as a flag does": ~(values % 1 > 0).any(axis=0),
    }
    return {
        names[int(column)]: reason
        for reason, odd in reasons.items()
        for column in np.flatnonzero(odd & ~titled & ~np.isnan(values[0]))
        if not odd.all()
    }
