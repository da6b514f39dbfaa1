"""Vocal tract coordination: eigenvalues of the correlations between delayed channels."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from affectlib.errors import DataError
from affectlib.features.dynamics import checked_frames

_ROUNDING = 1e-12  # an eigenvalue this small beside the largest is zero
_FAINT_SHARE = 1e-4
_SAFE_SHARE = 1e-3  # of a channel's variance: with less in one series, running sums lose digits


def vtc_eigenspectra(
    values: ArrayLike,
    spacings: Sequence[int] = (1, 3, 7, 15),
    n_delays: int = 15,
    *,
    toeplitz: bool = False,
    reduce: bool = False,
) -> np.ndarray:
    """Eigenvalues of the channel-delay correlation matrix at each time scale.

    Parameters
    ----------
    values : array-like of shape (n_frames, n_channels)
        One window, with at least ``(n_delays - 1) * max(spacings) + 2`` frames.
    spacings : sequence of int
        Frames between delays, for each scale.
    n_delays : int
    toeplitz : bool
        As in ``channel_delay_correlation``, which also gives the rule for constant channels.
    reduce : bool
        For channels that move in few directions, as a tracker's landmarks do: solve only in those.
        A direction is faint if it is no stronger than the rounding of ``values``, or if it and all
        weaker ones hold under 0.01% of the variance. Each faint one counts as white noise of its
        own strength. If there is none, or there are fewer frames than series, the solve is exact.

    Returns
    -------
    ndarray of shape (len(spacings) * n_channels * n_delays,)
        Each scale's eigenvalues, largest first. They sum to ``n_channels * n_delays``. Those that
        are only rounding error are exactly 0, so that standardising them cannot amplify it.
    """
    channels = _standardised(values, spacings, n_delays)
    size = channels.shape[1] * n_delays
    spectra = np.zeros((len(spacings), size))
    basis, faint = _directions(channels, checked_frames(values)) if reduce else (None, np.empty(0))
    for spectrum, spacing in zip(spectra, spacings, strict=True):
        padded = _padded(channels, spacing, n_delays, toeplitz)
        n_rows = len(padded) - (n_delays - 1) * spacing
        if basis is not None and len(faint) and n_rows >= size:
            matrix = _reduced_correlation(padded, basis, spacing, n_delays)
            matrix *= 1 - faint.sum() / channels.any(axis=0).sum()
            known = np.repeat(np.r_[faint, np.ones((~channels.any(axis=0)).sum())], n_delays)
        elif n_rows < size:
            # With fewer rows than series, the smaller product has the same non-zero eigenvalues.
            series = _unit_series(padded, spacing, n_delays)
            matrix, known = series @ series.T, np.ones((~series.any(axis=0)).sum())
        else:
            matrix = _correlation(padded, spacing, n_delays)
            known = np.ones((matrix.diagonal() == 0).sum())
        found = np.sort(np.r_[np.linalg.eigvalsh(matrix), known])[::-1]
        found = found[found > _ROUNDING * found[0]]
        spectrum[: len(found)] = found
    return spectra.ravel()


def channel_delay_correlation(
    values: ArrayLike, spacing: int = 1, n_delays: int = 15, *, toeplitz: bool = False
) -> np.ndarray:
    """Pearson correlations between delayed copies of every channel.

    Series ``m * n_delays + k`` is channel ``m`` delayed by ``k * spacing`` frames, over the frames
    where every delay exists. A constant series counts as uncorrelated with all the others.

    Parameters
    ----------
    values : array-like of shape (n_frames, n_channels)
    spacing : int
        Frames between delays.
    n_delays : int
    toeplitz : bool
        Compute each lag's correlation once over the whole window instead, dividing by
        ``n_frames``, so that every block is Toeplitz. The two agree for long windows.

    Returns
    -------
    ndarray of shape (n_channels * n_delays, n_channels * n_delays)
    """
    channels = _standardised(values, [spacing], n_delays)
    matrix = _correlation(_padded(channels, spacing, n_delays, toeplitz), spacing, n_delays)
    np.fill_diagonal(matrix, 1)
    by_channel = np.arange(len(matrix)).reshape(n_delays, -1).T.ravel()
    return matrix[np.ix_(by_channel, by_channel)]


def _standardised(values: ArrayLike, spacings: Sequence[int], n_delays: int) -> np.ndarray:
    values = checked_frames(values)
    if not len(spacings) or min(*spacings, n_delays) < 1:
        raise ValueError(f"spacings and n_delays must be at least 1, got {spacings} and {n_delays}")
    if len(values) < (needed := (n_delays - 1) * max(spacings) + 2):
        raise DataError(
            f"{n_delays} delays {max(spacings)} frames apart need at least {needed} frames, "
            f"but the window has {len(values)} (rows are frames, and columns are channels)"
        )
    return _unit_columns(values)


def _unit_columns(values: np.ndarray) -> np.ndarray:
    """Centre each column and scale it to length 1; a constant column becomes exactly 0."""
    columns = np.subtract(values, values[0], order="C")
    columns -= np.ones(len(columns)) @ columns / len(columns)
    columns *= _inverse_root(np.einsum("ij,ij->j", columns, columns))
    return columns


def _inverse_root(squares: np.ndarray) -> np.ndarray:
    return np.divide(1, np.sqrt(squares), out=np.zeros_like(squares), where=squares > 0)


def _padded(channels: np.ndarray, spacing: int, n_delays: int, toeplitz: bool) -> np.ndarray:
    # With a span of zeros on either side, every delayed series holds the whole window.
    span = (n_delays - 1) * spacing
    return np.pad(channels, ((span, span), (0, 0))) if toeplitz else channels


def _delayed(channels: np.ndarray, spacing: int, n_delays: int) -> np.ndarray:
    """Return a view of shape (n_delays, n_rows, n_channels), least delayed first."""
    n_rows = len(channels) - (n_delays - 1) * spacing
    return sliding_window_view(channels, n_rows, axis=0)[::-spacing].transpose(0, 2, 1)


def _unit_series(channels: np.ndarray, spacing: int, n_delays: int) -> np.ndarray:
    return _unit_columns(np.hstack(list(_delayed(channels, spacing, n_delays))))


def _correlation(channels: np.ndarray, spacing: int, n_delays: int) -> np.ndarray:
    """Return the correlations, ordered by delay and then channel; 0 for a constant series.

    Delaying both series of a pair once more only lets ``spacing`` frames in at the start and out
    at the end. So one row of blocks is computed in full, and each later row from the one above.
    """
    delayed = _delayed(channels, spacing, n_delays)
    _, n_rows, n_channels = delayed.shape
    if n_rows < 2 * spacing:
        return _literal_correlation(channels, spacing, n_delays)
    edges = np.concatenate([delayed[1:, :spacing], delayed[:-1, -spacing:]], axis=1)
    signs = np.repeat([1.0, -1.0], spacing)
    all_edges = edges.transpose(1, 0, 2).reshape(2 * spacing, -1)

    products = np.empty((n_delays * n_channels,) * 2)
    products[:n_channels] = np.hstack([delayed[0].T @ series for series in delayed])
    products[:, :n_channels] = products[:n_channels].T
    block_rows = products.reshape(n_delays, n_channels, -1)
    for above, row, edge in zip(block_rows[:-1], block_rows[1:], edges, strict=True):
        np.add(above[:, :-n_channels], (edge.T * signs) @ all_edges, out=row[:, n_channels:])

    sums = np.cumsum([np.ones(n_rows) @ delayed[0], *(signs @ edges)], axis=0).ravel()
    squares = products.diagonal() - sums**2 / n_rows
    if ((squares < _SAFE_SHARE) & (squares != 0)).any():
        return _literal_correlation(channels, spacing, n_delays)
    scale = _inverse_root(squares)
    for row, row_sums, row_scale in zip(
        block_rows, np.split(sums, n_delays), np.split(scale, n_delays), strict=True
    ):
        row -= np.outer(row_sums / n_rows, sums)
        row *= np.outer(row_scale, scale)
    return products


def _directions(channels: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the strong directions, shape (n_channels, n_strong), and the faint ones' variances."""
    varies = channels.any(axis=0)
    variances, directions = np.linalg.eigh(channels[:, varies].T @ channels[:, varies])
    noise = _rounding_step(values) ** 2 / 12 / values[:, varies].var(axis=0)
    # The strongest direction of pure noise, by the Marchenko-Pastur law.
    floor = noise.sum() / max(len(noise), 1) * (1 + np.sqrt(len(noise) / len(values))) ** 2
    is_faint = (variances < floor) | (variances.cumsum() < _FAINT_SHARE * variances.sum())
    is_faint[-1:] = False
    basis = np.zeros((len(varies), (~is_faint).sum()))
    basis[varies] = directions[:, ~is_faint]
    return basis, variances[is_faint].clip(0)


def _rounding_step(values: np.ndarray) -> float:
    """Return the last decimal place of the largest values, which a file rounds most, or 0."""
    largest = np.unique(np.abs(values))[-100:]
    return next((10.0**-n for n in range(1, 7) if (largest.round(n) == largest).all()), 0)


def _reduced_correlation(
    channels: np.ndarray, basis: np.ndarray, spacing: int, n_delays: int
) -> np.ndarray:
    """Return a small matrix with the non-zero eigenvalues of the projected channels' correlations.

    At each delay the channels are ``scores @ loadings``. If ``loadings.T = Q R``, then Q changes no
    eigenvalue, and only the small R is needed.
    """
    scores = channels @ basis
    matrix = _correlation(_unit_columns(scores), spacing, n_delays)
    blocks = [slice(k * len(basis.T), (k + 1) * len(basis.T)) for k in range(n_delays)]
    for block, series in zip(blocks, _delayed(scores, spacing, n_delays), strict=True):
        loadings = series.std(axis=0)[:, None] * basis.T
        loadings *= _inverse_root((matrix[block, block] @ loadings * loadings).sum(axis=0))
        small = np.linalg.qr(loadings.T, mode="r")
        matrix[block] = small @ matrix[block]
        matrix[:, block] = matrix[:, block] @ small.T
    return matrix


def _literal_correlation(channels: np.ndarray, spacing: int, n_delays: int) -> np.ndarray:
    series = _unit_series(channels, spacing, n_delays)
    return series.T @ series
