"""MFCC, band energies and spectral centroids, all from one short-time spectrum."""

import functools
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import fft, sparse
from scipy.signal import get_window

from affectlib.features.dynamics import shifted_deltas
from affectlib.features.waveform import checked_signal, count_frames, frame_batches

_FLOOR_DB = -100  # below the rounding noise of 16-bit audio; digital silence lands here


class SpectralFeatures(NamedTuple):
    """Frame-level spectral features, each of shape (n_frames, n_columns).

    Attributes
    ----------
    mfcc : ndarray
        Mel-frequency cepstral coefficients from the zeroth, in dB.
    scf : ndarray
        Spectral centroid frequency of each band, in Hz.
    scm : ndarray
        Spectral centroid magnitude of each band, proportional to the signal's amplitude.
    energy : ndarray
        Energy of each band, in dB.
    """

    mfcc: np.ndarray
    scf: np.ndarray
    scm: np.ndarray
    energy: np.ndarray


def spectral_features(
    signal: ArrayLike,
    rate: int,
    n_mfcc: int = 16,
    n_bands: int = 13,
    *,
    n_mels: int = 26,
    frame_length: float = 0.02,
) -> SpectralFeatures:
    """MFCC, spectral centroids and band energies of Hamming-windowed frames, every 10 ms.

    Bands are triangles of height 1, evenly spaced on the HTK mel scale from 0 Hz to half of
    ``rate``: ``resample`` first if recordings differ in rate. Beyond the results, memory does not
    grow with the signal. The spectrum has the signal's precision, and the results are float64.

    Parameters
    ----------
    signal : array-like of shape (n_samples,)
    rate : int
        Samples a second.
    n_mfcc : int
    n_bands : int
        Bands for the centroids and energies.
    n_mels : int
        Bands behind the MFCC.
    frame_length : float
        In seconds.

    Returns
    -------
    SpectralFeatures
        With ``1 + n_samples * 100 // rate`` frames. A silent band has its centre as SCF, 0 as SCM
        and -100 dB of energy.
    """
    signal, rate = checked_signal(signal, rate)
    if not 1 <= n_mfcc <= n_mels or n_bands < 1:
        raise ValueError(f"need 1 <= n_mfcc <= n_mels and n_bands >= 1, got {n_mfcc} and {n_bands}")
    length = round(frame_length * rate)
    n_fft = 1 << (length - 1).bit_length()
    window = np.zeros(n_fft, dtype=signal.dtype)
    window[n_fft // 2 - length // 2 :][:length] = get_window("hamming", length)
    frequencies = fft.rfftfreq(n_fft, 1 / rate)
    bands, centres = _mel_triangles(rate, n_fft, n_bands)
    power_weights = _band_sums(signal.dtype, _mel_triangles(rate, n_fft, n_mels)[0], bands)
    magnitude_weights = _band_sums(signal.dtype, bands * frequencies[:, None], bands)
    band_frequency_sums = frequencies @ (bands > 0)
    cosines = fft.dct(np.eye(n_mels), norm="ortho")[:, :n_mfcc]

    n_frames = count_frames(signal, rate)
    mfcc, scf, scm, energy = (np.empty((n_frames, n)) for n in (n_mfcc, *[n_bands] * 3))
    scf[:] = centres
    for batch, frames in frame_batches(signal, rate, np.arange(n_frames), n_fft):
        rows = slice(batch[0], batch[-1] + 1)
        frames *= window
        power = np.ascontiguousarray(power_spectrum(frames).T)
        # Measured from the floor, silence is exactly zero, and so exactly constant after the DCT.
        levels = decibels((power_weights @ power).T.astype(float)) - _FLOOR_DB
        mfcc[rows] = levels[:, :n_mels] @ cosines
        energy[rows] = levels[:, n_mels:] + _FLOOR_DB
        sums = (magnitude_weights @ np.sqrt(power, out=power)).T
        moment, mass = sums[:, :n_bands], sums[:, n_bands:]
        np.divide(moment, mass, out=scf[rows], where=mass > 0)
        scm[rows] = moment / band_frequency_sums
    mfcc[:, 0] += _FLOOR_DB * np.sqrt(n_mels)
    return SpectralFeatures(mfcc, scf, scm, energy)


def spectral_centroids(
    signal: ArrayLike, rate: int, n_bands: int = 13
) -> tuple[np.ndarray, np.ndarray]:
    r"""Spectral centroid frequency and magnitude of each mel band, every 10 ms.

    With band weights :math:`w` and magnitude spectrum :math:`S`, over the band's frequencies:

    .. math::

        \mathrm{SCF} = \frac{\sum f\,w_f S_f}{\sum w_f S_f}, \qquad
        \mathrm{SCM} = \frac{\sum f\,w_f S_f}{\sum f}

    Parameters
    ----------
    signal : array-like of shape (n_samples,)
    rate : int
        Samples a second.
    n_bands : int

    Returns
    -------
    frequency : ndarray of shape (n_frames, n_bands)
        In Hz. The band's centre where it is silent.
    magnitude : ndarray of shape (n_frames, n_bands)
    """
    features = spectral_features(signal, rate, n_bands=n_bands)
    return features.scf, features.scm


def shifted_delta_cepstra(signal: ArrayLike, rate: int) -> np.ndarray:
    """The 2015 paper's 96 SDC features, shape (n_frames, 96).

    Four each of MFCC, SCF, SCM and band energies, then five blocks of their shifted deltas.
    For other settings, pass your own columns to ``shifted_deltas``.
    """
    return shifted_deltas(np.hstack(spectral_features(signal, rate, n_mfcc=4, n_bands=4)))


def sdc_names() -> list[str]:
    """Return the names of the columns of `shifted_delta_cepstra`."""
    statics = descriptor_names(n_mfcc=4)
    return statics + [f"{name}_delta{block}" for block in range(5) for name in statics]


def spectral_descriptors(signal: ArrayLike, rate: int) -> np.ndarray:
    """Thirteen MFCC, then four each of SCF, SCM and band energies, shape (n_frames, 25)."""
    return np.hstack(spectral_features(signal, rate, n_mfcc=13, n_bands=4))


def descriptor_names(n_mfcc: int = 13) -> list[str]:
    """Return the names of the columns of `spectral_descriptors`."""
    counts = zip(SpectralFeatures._fields, (n_mfcc, 4, 4, 4), strict=True)
    return [f"{name}{number}" for name, count in counts for number in range(count)]


def power_spectrum(frames: np.ndarray) -> np.ndarray:
    """Return the squared magnitudes of each row's FFT, shape (n_frames, length // 2 + 1)."""
    parts = fft.rfft(frames).view(frames.dtype)
    parts *= parts
    return parts[:, ::2] + parts[:, 1::2]


def decibels(power: np.ndarray) -> np.ndarray:
    """Return power in dB, no lower than -100."""
    return 10 * np.log10(np.maximum(power, 10 ** (_FLOOR_DB / 10)))


def _band_sums(dtype: np.dtype, *weights: np.ndarray) -> sparse.csr_array:
    # A bin is in two bands at most. Sparse products also round alike whatever the BLAS.
    return sparse.csr_array(np.hstack(weights).T, dtype=dtype)


@functools.lru_cache(maxsize=16)
def _mel_triangles(rate: int, n_fft: int, n_bands: int) -> tuple[np.ndarray, np.ndarray]:
    """Return weights of shape (n_bins, n_bands), and each band's centre in Hz."""
    corners = np.geomspace(700, 700 + rate / 2, n_bands + 2) - 700
    frequencies = fft.rfftfreq(n_fft, 1 / rate)
    weights = np.column_stack(
        [np.interp(frequencies, corners[band : band + 3], [0, 1, 0]) for band in range(n_bands)]
    )
    if not weights.any(axis=0).all():
        raise ValueError(f"{n_bands} bands are too narrow for a {n_fft}-point spectrum")
    return weights, corners[1:-1]
