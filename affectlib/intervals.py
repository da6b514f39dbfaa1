"""Scores with bootstrap intervals over speakers, segments or stimuli, never over frames."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np
from scipy import special

from affectlib.errors import MissingInputError

N_RESAMPLES = 2000
CONFIDENCE = 0.95


class _UnpairedError(MissingInputError, ValueError):
    """Two scores cannot be compared, perhaps because one system had to leave someone out."""


@dataclass(frozen=True, eq=False)
class Score:
    """A value and its 95% interval. ``a - b`` is the paired difference of two scores.

    Attributes
    ----------
    value : float
    units : tuple of str
        Names of what was resampled.
    resamples : ndarray of shape (n_resamples,)
        The statistic on each resample, or NaN where it is undefined. Equal units always get
        equal resamples.
    caution : str
        Empty, or a sentence that should be read beside the value.
    sample_size : int, optional
        If both speakers and stimuli were resampled, the smaller of their numbers.
    margins : (float, float)
        How far the interval reaches below and above the value if the resamples all agree.
    """

    value: float
    units: tuple[str, ...]
    resamples: np.ndarray = field(repr=False)
    caution: str = ""
    sample_size: int | None = None
    margins: tuple[float, float] = (0.0, 0.0)

    @property
    def low(self) -> float:
        """Lower end of the interval; NaN with a single unit."""
        return self._limits()[0]

    @property
    def high(self) -> float:
        """Upper end of the interval; NaN with a single unit."""
        return self._limits()[1]

    def _limits(self) -> tuple[float, float]:
        n = self.sample_size or len(self.units)
        if n < 2:
            return np.nan, np.nan
        # Plain percentiles are too narrow for few units: widen them as Hesterberg (2015) does.
        reach = np.sqrt(n / (n - 1)) * special.stdtrit(n - 1, (1 + CONFIDENCE) / 2)
        defined = self.resamples[~np.isnan(self.resamples)]
        low, high = np.quantile(defined if len(defined) else 0.0, special.ndtr([-reach, reach]))
        if high - low < 1e-12:
            return self.value - self.margins[0], self.value + self.margins[1]
        return float(low), float(high)

    def __float__(self) -> float:
        return self.value

    def __add__(self, other: Score) -> Score:
        if not isinstance(other, Score):
            return NotImplemented
        if self.units != other.units:
            raise _UnpairedError("two scores of the same speakers")
        return replace(
            self,
            value=self.value + other.value,
            resamples=self.resamples + other.resamples,
            caution=self.caution or other.caution,
            margins=(self.margins[0] + other.margins[0], self.margins[1] + other.margins[1]),
        )

    def __mul__(self, factor: float) -> Score:
        below, above = (abs(factor) * margin for margin in self.margins)
        margins = (below, above) if factor > 0 else (above, below)
        return replace(
            self, value=factor * self.value, resamples=factor * self.resamples, margins=margins
        )

    def __sub__(self, other: Score) -> Score:
        return self + other * -1 if isinstance(other, Score) else NotImplemented

    def __repr__(self) -> str:
        caution = f" ({self.caution})" if self.caution else ""
        return f"{self.value:.3f} [{self.low:.3f}, {self.high:.3f}]{caution}"


def bootstrap(
    statistic: Callable[[np.ndarray], np.ndarray],
    sums: np.ndarray,
    units: Sequence[str],
    stimuli: Sequence[str] | None = None,
) -> Score:
    """Resample a statistic that depends on the data only through sums.

    Parameters
    ----------
    statistic : callable
        Maps totals of shape (..., n_sums) to values of shape (...), with NaN where undefined.
    sums : ndarray of shape (n_rows, n_sums)
    units : sequence of str of length n_rows
        The unit, such as the speaker, that each row belongs to. Its rows are drawn together.
    stimuli : sequence of str of length n_rows, optional
        Rows that share a stimulus are not independent either. Units and stimuli are then drawn
        separately, and a row counts as often as the product of its two draws.
    """
    if np.shape(units) != (len(sums),):
        raise ValueError(f"units must be a list of {len(sums)} names, one for each item scored")
    groupings = _groupings(units, stimuli)
    cells, cell_of_row = np.unique(np.transpose(groupings), axis=0, return_inverse=True)
    cell_sums = np.zeros((len(cells), sums.shape[1]))
    np.add.at(cell_sums, cell_of_row, sums)
    weights, names = np.ones((N_RESAMPLES, len(cells))), []
    for seed, grouping in enumerate(cells.T):
        distinct, group_of_cell = np.unique(grouping, return_inverse=True)
        weights *= _draw_counts(len(distinct), seed)[:, group_of_cell]
        names.append(tuple(distinct.tolist()))
    with np.errstate(invalid="ignore"):  # 0/0 marks a resample as undefined
        value, resamples = statistic(cell_sums.sum(axis=0)), statistic(weights @ cell_sums)
    return Score(float(value), sum(names, ()), resamples, sample_size=min(map(len, names)))


def _groupings(units: Sequence[str], stimuli: Sequence[str] | None) -> list[np.ndarray]:
    """Return what to resample. If one grouping lies inside the other, the outer one suffices."""
    if stimuli is None or len(set(stimuli)) == 1:
        return [np.asarray(units, dtype=str)]
    both = [np.asarray(names, dtype=str) for names in (units, stimuli)]
    n_pairs = len(set(zip(units, stimuli, strict=True)))
    if n_pairs == len(set(stimuli)):
        return both[:1]
    return both[1:] if n_pairs == len(set(units)) else both


@lru_cache(maxsize=8)
def _draw_counts(n: int, seed: int) -> np.ndarray:
    """How often each of ``n`` units is drawn, shape (N_RESAMPLES, n)."""
    return np.random.default_rng(seed).multinomial(n, np.full(n, 1 / n), size=N_RESAMPLES)
