"""The ratings' clock, and the rules for joining other files to it by time."""

import itertools
import math
from collections.abc import Sequence
from statistics import median_high, median_low

import numpy as np

from affectlib.datasets.tables.series import MAX_FRAMES, Series
from affectlib.datasets.tables.stated import UnstatedError
from affectlib.errors import DataError

MIN_RATE, MAX_RATE = 0.1, 1000.0  # ratings a second
RATING_GAP = 1.0  # seconds
FEATURE_SHORTFALL = 0.02  # of the recording
_OFF_BEAT = 0.3  # of a step: slightly jittered times stay within this of the clock
_MUCH_LONGER = 1.2  # times the ratings' length


def own_rate(series: Series) -> float:
    """Return a file's rows a second, as the roundest number that its times allow."""
    elapsed = series.times - series.times[0]
    steps = np.diff(elapsed)
    frames = np.arange(len(elapsed))
    if np.ptp(elapsed - frames * steps.mean()) > min(1.5 * series.rounding, 0.85 * steps.mean()):
        frames = np.append(0, np.cumsum(np.round(steps / series.step)))  # rows may be missing
    rate = frames[-1] / elapsed[-1]
    error = np.abs(elapsed - frames / rate).max()
    if error > max(_OFF_BEAT / rate, 1.5 * series.rounding):  # uneven, so only roughly known
        rate = 1 / steps[steps < 2.5 * series.step].mean()
        return float(round(rate) if rate > 0.9 else f"{rate:.1g}")
    candidates = (round(rate, digits) for digits in range(7))
    slack = 2 * error + 1e-9
    return float(
        next((r for r in candidates if abs(frames[-1] - r * elapsed[-1]) <= r * slack), rate)
    )


def frame_rate(ratings: Sequence[Series]) -> float:
    """Return the usual rate of the ratings, as the longest file at that rate gives it."""
    rates = [(own_rate(series), series) for series in ratings]
    usual = median_high(rate for rate, _ in rates)
    rate, series = min(rates, key=lambda r: (abs(r[0] / usual - 1) > 0.02, -len(r[1].times)))
    if not MIN_RATE * 0.999 <= rate <= MAX_RATE * 1.001:
        raise DataError(
            f"{series.path}: its rows are {series.step:g} s apart, but there must be "
            f"{MIN_RATE:g} to {MAX_RATE:g} ratings a second"
        )
    return rate


def check_rating_unit(ratings: Series, features: Sequence[Series]) -> None:
    """Refuse ratings whose times do not look like seconds."""
    seconds = max((series.times[-1] for series in features if series.unit != "rows"), default=0)
    if ratings.unit == "rows":
        raise _not_seconds(ratings, seconds, "")
    if _is_slow(ratings):
        raise _not_seconds(ratings, seconds, f"its rows are {ratings.step:g} apart")
    if _is_counted(ratings) and 0 < 1.9 * seconds < ratings.times[-1]:
        raise _not_seconds(ratings, seconds, f"the features end at {seconds:g} s")


def check_rating_gaps(ratings: Series) -> None:
    """Refuse ratings with a gap that is too long to fill."""
    if ratings.longest_gap > (allowed := _allowed_gap(ratings)):
        message = (
            f"{ratings.path}: a rating is missing for {ratings.longest_gap:g} s, and only gaps up "
            f"to {allowed:.3g} s are filled. Cut the recording there"
        )
        if ratings.gappiest:
            raise DataError(f"{message}, or drop the rater {ratings.gappiest!r}")
        raise UnstatedError(f"{message}. Or is a row logged only at each change?", hold=True)


def _allowed_gap(ratings: Series) -> float:
    return max(RATING_GAP, 2.5 * ratings.step) + 1e-6


def check_feature_unit(features: Series, ratings: Sequence[Series], *, cut: bool) -> None:
    """Refuse features that run far past the ratings, unless they are to be ``cut``."""
    # Ratings that are refused as milliseconds count as such, so that one refusal says it all.
    ends = (s.times[-1] / (1000 if _is_slow(s) else 1) for s in ratings if s.unit != "rows")
    seconds = max(ends, default=0)
    if features.unit == "rows":
        raise _not_seconds(features, seconds, "")
    if seconds and not cut and features.times[-1] - seconds > max(1, 2 * features.step):
        first = min(features.times[0], seconds - 1)
        ratio = (features.times[-1] - first) / (seconds - first)
        if ratio > (_MUCH_LONGER if _is_counted(features) else 10):
            cause = f"the ratings end at {seconds:g} s (if both are right, state cut = true)"
            raise _not_seconds(features, seconds, cause)


def _is_slow(ratings: Series) -> bool:
    for_an_hour = ratings.step >= 4 and ratings.times[-1] - ratings.times[0] > 3600
    return not ratings.unit and (for_an_hour or ratings.step > 1.001 / MIN_RATE)


def _is_counted(series: Series) -> bool:
    return series.unit == "frames" or not (series.unit or (series.times % 1).any())


def _not_seconds(series: Series, seconds: float, evidence: str) -> UnstatedError:
    """Advise the unit or rate that would make a file end at ``seconds``, where that is known."""
    ratio = series.times[-1] / seconds if seconds > 0 else 0
    rate = float(f"{ratio:.2g}")
    if series.unit == "rows":
        cause = "it has no column called 'time'; add one, or state its rows a second"
        return UnstatedError(f"{series.path}: {cause}", rate=rate or None)
    found = f"{series.path}: its times run to {series.times[-1]:g}, but"
    if series.unit:
        keys = {"rate" if series.unit == "frames" else "unit": None}
        return UnstatedError(f"{found} {evidence}, so they are not in seconds as stated", **keys)
    if series.step >= 4 and not 1.9 < ratio < 300:
        unit = "microseconds" if ratio > 3e5 or series.step > 1e4 else "milliseconds"
        return UnstatedError(f"{found} {evidence}. They seem to be {unit}, not seconds", unit=unit)
    cause = f"{found} {evidence}. They seem to be frame numbers, not seconds"
    return UnstatedError(cause, unit="frames", rate=rate or None)


def rating_times(ratings: Sequence[Series], rate: float) -> np.ndarray:
    """Return the times of the frames that all of one recording's rating files cover."""
    allowed = max(map(_allowed_gap, ratings))
    start, end = max(s.times[0] for s in ratings), min(s.times[-1] for s in ratings)
    for one, other in itertools.combinations(ratings, 2):
        if np.abs(one.times[[0, -1]] - other.times[[0, -1]]).max() > allowed:
            raise DataError(f"{one.path}: it {_runs(one)}, but {other.path} {_runs(other)}")
    return _ticks(start, end, rate, ratings[0])


def keeps_time(ratings: Series, times: np.ndarray) -> bool:
    """Whether ratings are at a clock's rate and on its beat, though some rows may be missing."""
    step = times[1] - times[0]
    frames = (ratings.times - ratings.times[0]) / step
    on_beat = np.abs(frames - frames.round()).max() <= 0.02 + ratings.rounding / step
    return bool(on_beat and np.median(np.diff(frames.round())) == 1)


def feature_times(features: Sequence[Series], rate: float) -> np.ndarray:
    """Return a clock for a recording without ratings: what half its feature files cover."""
    earliest = median_low(series.times[0] for series in features)
    typical = sorted(features, key=lambda series: series.times[-1])[len(features) // 2]
    start = math.ceil(earliest * rate - _OFF_BEAT) / rate
    return _ticks(start, typical.times[-1], rate, typical)


def shortfall(series: Series, times: np.ndarray) -> float:
    """Return the seconds by which a file falls short of a clock; refuse a mismatch."""
    short = max(series.times[0] - times[0], times[-1] - series.times[-1], 0)
    allowed = max(FEATURE_SHORTFALL * (times[-1] - times[0]), 1.0, series.step)
    if short > allowed + 2 * series.reach + 1e-6:
        raise DataError(
            f"{series.path}: it {_runs(series)}, but the recording runs from {times[0]:g} to "
            f"{times[-1]:g} s; it may be cut short, or on another clock or in another unit"
        )
    return float(short)


def _ticks(start: float, end: float, rate: float, series: Series) -> np.ndarray:
    n_frames = int((end - start) * rate + max(_OFF_BEAT, 0.51 * series.rounding * rate)) + 1
    if not 2 <= n_frames <= MAX_FRAMES:
        raise DataError(f"{series.path}: it {_runs(series)}, not for 2 to {MAX_FRAMES:,} frames")
    return start + np.arange(n_frames) / rate


def _runs(series: Series) -> str:
    return f"runs from {series.times[0]:g} to {series.times[-1]:g} s"
