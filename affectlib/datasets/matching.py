"""Compare the files of one folder, so that every recording has the same, usable columns."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from affectlib.datasets.findings import Findings
from affectlib.datasets.tables.series import Series, read_series
from affectlib.datasets.tables.stated import Stated, UnstatedError
from affectlib.errors import DataError

type Tables = dict[str, Series]  # by recording


def refuse_doubtful_columns(tables: Tables, stated: Stated, what: str) -> None:
    """Refuse a column that most files doubt. In any one, a true rater may never move."""
    counts = Counter(name for series in tables.values() for name in series.doubts)
    if doubtful := [name for name, count in counts.items() if 2 * count > len(tables)]:
        name = doubtful[0]
        series = next(series for series in tables.values() if name in series.doubts)
        raise UnstatedError(
            f"{series.path}: column {name!r} {series.doubts[name]}, so it seems not to be a "
            f'{what} (if it is one, state columns = ["*", "{name}"])',
            ignore=[*stated.ignore, *doubtful],
        )


def match_columns(tables: Tables, findings: Findings) -> Tables:
    """Return the tables that have the usual columns, in the usual order."""
    spelt = {id: _spelt(series.names) for id, series in tables.items()}
    usual = Counter(spelt.values()).most_common(1)[0][0]
    model = next(tables[id] for id in tables if spelt[id] == usual)
    matched = {}
    for id, series in tables.items():
        if (names := spelt[id]) == usual:
            matched[id] = replace(series, names=model.names)
        elif sorted(names) == sorted(set(usual)):
            matched[id] = replace(series.take(list(map(names.index, usual))), names=model.names)
        else:
            odd = ", ".join(map(repr, sorted(set(names) ^ set(usual))[:5])) or "repeated names"
            cause = f"its {len(names)} columns are not the {len(usual)} of the other recordings"
            findings.fault(DataError(f"{series.path}: {cause} (they differ in: {odd})"), id)
    return matched


def _spelt(names: tuple[str, ...]) -> tuple[str, ...]:
    """Disregard case, unless it tells columns apart, as with OpenFace's ``x_0`` and ``X_0``."""
    lower = tuple(map(str.lower, names))
    return lower if len(set(lower)) == len(set(names)) else names


def is_blank(series: Series) -> bool:
    """Whether a file holds nothing but zeros and gaps."""
    return not any((np.abs(rows) > 0).any() for rows in (series.values[:1], series.values))


def judge_zeros_alike(tables: Tables, stated: Stated) -> Tables:
    """Take rows of zeros for gaps in all files or in none, as most of the files suggest."""
    if stated.zeros:
        return tables
    votes = [series.is_far for series in tables.values() if not is_blank(series)]
    are_gaps = 2 * sum(votes) > len(votes)
    stated = replace(stated, zeros="gaps" if are_gaps else "values")
    outvoted = [id for id, s in tables.items() if s.has_zero_rows and s.is_far != are_gaps]
    return tables | {id: read_series(tables[id].path, stated) for id in outvoted}


def fill_empty_columns(tables: Tables, training: Collection[str]) -> Tables:
    """Return the tables that had empty columns, with the training mean, or else zero, there."""
    if not (gappy := {id: series for id, series in tables.items() if series.empty.any()}):
        return {}
    known = [series for id, series in tables.items() if id in training]
    sums = sum(np.nan_to_num(series.values.sum(axis=0)) for series in known)
    means = sums / np.maximum(sum(len(series.times) * ~series.empty for series in known), 1)
    return {id: series.with_empty_columns(means) for id, series in gappy.items()}
