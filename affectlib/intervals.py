"""Scores with bootstrap intervals over speakers, segments or interviews, never over frames."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
from scipy import special

N_RESAMPLES = 2000
CONFIDENCE = 0.95


@dataclass(frozen=True, eq=False)
class Score:
    """A value and its 95% interval. ``a - b`` is the paired difference of two scores.

    Attributes
    ----------
    value : float
    units : tuple of str
        Names of what was resampled.
    resamples : ndarray of shape (n_resamples,)
        The statistic on each resample. Equal units always get equal resamples.
    """

    value: float
    units: tuple[str, ...]
    resamples: np.ndarray = field(repr=False)

    @property
    def low(self) -> float:
        """Lower end of the interval; NaN with a single unit."""
        return self._limit(-1)

    @property
    def high(self) -> float:
        """Upper end of the interval; NaN with a single unit."""
        return self._limit(+1)

    def _limit(self, side: int) -> float:
        # Plain percentiles are too narrow for few units: widen them as Hesterberg (2015) does.
        n = len(self.units)
        if n < 2:
            return float("nan")
        reach = np.sqrt(n / (n - 1)) * special.stdtrit(n - 1, (1 + CONFIDENCE) / 2)
        return float(np.quantile(self.resamples, special.ndtr(side * reach)))

    def __float__(self) -> float:
        return self.value

    def __sub__(self, other: Score) -> Score:
        if self.units != other.units:
            raise ValueError("a paired difference needs two scores of the same speakers")
        return Score(self.value - other.value, self.units, self.resamples - other.resamples)

    def __repr__(self) -> str:
        return f"{self.value:.3f} [{self.low:.3f}, {self.high:.3f}]"


def bootstrap(
    statistic: Callable[[np.ndarray], np.ndarray], sums: np.ndarray, units: Sequence[str]
) -> Score:
    """Resample a statistic that depends on the data only through sums.

    Parameters
    ----------
    statistic : callable
        Maps totals of shape (..., n_sums) to values of shape (...).
    sums : ndarray of shape (n_rows, n_sums)
    units : sequence of str of length n_rows
        The unit that each row belongs to. Rows of one unit are drawn together.
    """
    names, unit_of_row = np.unique(np.asarray(units, dtype=str), return_inverse=True)
    n = len(names)
    unit_sums = np.zeros((n, sums.shape[1]))
    np.add.at(unit_sums, unit_of_row, sums)
    value = float(statistic(unit_sums.sum(axis=0)))
    return Score(value, tuple(names.tolist()), statistic(_draw_counts(n) @ unit_sums))


@lru_cache(maxsize=8)
def _draw_counts(n: int) -> np.ndarray:
    """How often each of ``n`` units is drawn, shape (N_RESAMPLES, n)."""
    counts = np.random.default_rng(0).multinomial(n, np.full(n, 1 / n), size=N_RESAMPLES)
    return counts.astype(float)
