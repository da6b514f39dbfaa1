"""The ratings' clock, and the rules for joining other files to it by time."""

import itertools
import math
from collections.abc import Sequence
from statistics import median_low

import numpy as np

from affectlib.datasets.tables.series import Series
from affectlib.errors import DataError

MIN_RATE, MAX_RATE = 0.1, 1000.0  # ratings a second
MAX_FRAMES = 5_000_000  # in one recording
RATING_GAP = 1.0  # seconds
FEATURE_SHORTFALL = 0.02  # of the recording
_OFF_BEAT = 0.3  # of a step: rounded or jittered times stay within this of the clock


def frame_rate(ratings: Sequence[Series]) -> float:
    """Return the ratings' frames a second, as the roundest number that their times allow."""
    typical_step = np.median([series.step for series in ratings])
    series = min(ratings, key=lambda s: (abs(s.step / typical_step - 1) > 0.1, -len(s.times)))
    elapsed = series.times - series.times[0]
    frames = np.append(0, np.cumsum(np.round(np.diff(elapsed) / series.step)))
    rate = frames[-1] / elapsed[-1]
    if not MIN_RATE * 0.999 <= rate <= MAX_RATE * 1.001:
        raise DataError(
            f"{series.path}: its rows are {series.step:g} apart. Times must be in seconds, with "
            f"{MIN_RATE:g} to {MAX_RATE:g} ratings a second."
        )
    slack = 2 * np.abs(elapsed - frames / rate).max() + 1e-9
    candidates = (round(rate, digits) for digits in range(7))
    return float(
        next((r for r in candidates if abs(frames[-1] - r * elapsed[-1]) <= r * slack), rate)
    )


def rating_times(ratings: Sequence[Series], rate: float) -> np.ndarray:
    """Return the times of the frames that all of one recording's rating files cover."""
    allowed = max(RATING_GAP, 1.5 / rate) + 1e-6
    for series in ratings:
        frames = (series.times - series.times[0]) * rate
        off_beat = np.abs(frames - frames.round()) > _OFF_BEAT
        if off_beat.any() or abs(series.step * rate - 1) > _OFF_BEAT:
            raise DataError(
                f"{series.path}: ratings must be evenly spaced, at the corpus's {rate:g} a second, "
                f"but are not at {series.times[off_beat.argmax() or 1]:g} s"
            )
        if series.empty.all():
            raise DataError(f"{series.path}: it holds times but no ratings")
        if series.longest_gap > allowed:
            raise DataError(
                f"{series.path}: a rating is missing for {series.longest_gap:g} s, and only gaps "
                f"up to {allowed:.3g} s are filled; cut the recording there, or drop that rater"
            )
    start, end = max(s.times[0] for s in ratings), min(s.times[-1] for s in ratings)
    for one, other in itertools.combinations(ratings, 2):
        if np.abs(one.times[[0, -1]] - other.times[[0, -1]]).max() > allowed:
            raise DataError(f"{_coverage(one)}, but {_coverage(other)}")
    return _ticks(start, end, rate, ratings[0])


def feature_times(features: Sequence[Series], rate: float) -> np.ndarray:
    """Return a clock for a recording without ratings: what half its feature files cover."""
    earliest = median_low(series.times[0] for series in features)
    typical = sorted(features, key=lambda series: series.times[-1])[len(features) // 2]
    start = math.ceil(earliest * rate - _OFF_BEAT) / rate
    return _ticks(start, typical.times[-1], rate, typical)


def shortfall(features: Series, times: np.ndarray) -> float:
    """Return the seconds by which features fall short of a clock; refuse a mismatch."""
    duration = times[-1] - times[0]
    short = max(features.times[0] - times[0], times[-1] - features.times[-1], 0)
    if short > max(FEATURE_SHORTFALL * duration, 1.0, features.step) + 1e-6:
        advice = "it may be cut short, or on another clock"
    elif features.times[-1] - features.times[0] > 10 * duration:
        advice = "are its times in seconds?"
    else:
        return float(short)
    span = f"the recording runs from {times[0]:g} to {times[-1]:g} s"
    raise DataError(f"{_coverage(features)}, but {span}; {advice}")


def _ticks(start: float, end: float, rate: float, series: Series) -> np.ndarray:
    n_frames = int((end - start) * rate + _OFF_BEAT) + 1
    if not 2 <= n_frames <= MAX_FRAMES:
        raise DataError(f"{_coverage(series)}, which is not 2 to {MAX_FRAMES:,} frames")
    return start + np.arange(n_frames) / rate


def _coverage(series: Series) -> str:
    return f"{series.path} runs from {series.times[0]:g} to {series.times[-1]:g} s"
