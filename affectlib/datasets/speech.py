"""Source-filter synthesis: speech-like sound with known pitch, formants and breathiness."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import fft, ndimage

_BLOCK_SECONDS = 0.01  # the vocal tract holds still for one block
_RING_BLOCKS = 3  # a block and its decaying resonance fit in this many
_BATCH_BLOCKS = 400  # filtered together, so that their spectra stay in the processor's cache


def synthesize(
    f0: ArrayLike,
    formants: ArrayLike,
    level: ArrayLike,
    breathiness: ArrayLike,
    frame_rate: float,
    rate: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """Pass a glottal buzz mixed with noise through a cascade of moving resonances.

    Control frame ``i`` applies at time ``i / frame_rate``. ``level`` and ``breathiness`` may be
    single numbers.

    Parameters
    ----------
    f0 : array-like of shape (n_frames,)
        Fundamental frequency in Hz; 0 is unvoiced, and gives filtered noise.
    formants : array-like of shape (n_frames, n_formants)
        Resonances in Hz, below half of ``rate``.
    level : array-like of shape (n_frames,)
        Root-mean-square amplitude; 0 is silence. Peaks reach about five times the level.
    breathiness : array-like of shape (n_frames,)
        From 0 (pure buzz) to 1 (pure noise).
    frame_rate : float
        Control frames a second.
    rate : int
        Samples a second.
    rng : numpy.random.Generator

    Returns
    -------
    ndarray of float32, shape (round(n_frames * rate / frame_rate),)
    """
    f0, formants = np.asarray(f0, dtype=float), np.asarray(formants, dtype=float)
    if formants.ndim != 2 or f0.shape != formants.shape[:1]:
        raise ValueError(f"f0 has shape {f0.shape} but formants have shape {formants.shape}")
    hop = round(_BLOCK_SECONDS * rate)
    n_samples = round(len(f0) * rate / frame_rate)
    if not n_samples:
        return np.zeros(0, dtype=np.float32)
    frames = np.arange(len(f0))
    positions = (np.arange(-(-n_samples // hop)) + 0.5) * hop * frame_rate / rate

    def per_block(control: ArrayLike) -> np.ndarray:
        return np.interp(positions, frames, np.broadcast_to(np.asarray(control), f0.shape))

    # Pitch glides between voiced frames only, never down to the zeros that mark unvoiced ones.
    voiced = f0 > 0
    pitch = np.interp(positions, frames[voiced], f0[voiced]) if voiced.any() else per_block(100)
    noise_share = np.where(per_block(voiced) < 0.5, 1, per_block(breathiness).clip(0, 1))
    resonances = np.column_stack([per_block(track) for track in formants.T])
    cycles = pitch * hop / rate
    start_phase = (np.cumsum(cycles) - cycles) % 1
    loudness = per_block(level)

    blocks = np.zeros((len(positions) + _RING_BLOCKS, hop), dtype=np.float32)
    sounding = np.flatnonzero(ndimage.maximum_filter1d(loudness, 5) > 0)
    for start in range(0, len(sounding), _BATCH_BLOCKS):
        batch = sounding[start : start + _BATCH_BLOCKS]
        share = noise_share[batch, None].astype(np.float32)
        source = (1 - share) * _buzz(start_phase[batch], pitch[batch] / rate, hop)
        source += share * (rng.random(source.shape, dtype=np.float32) - 0.5)
        rung = _resonate(source, resonances[batch], rate)
        for lag in range(_RING_BLOCKS):
            blocks[batch + lag] += rung[:, lag * hop : (lag + 1) * hop]
    return _at_level(blocks[: len(positions)], loudness).ravel()[:n_samples]


def _buzz(start_phase: np.ndarray, step: np.ndarray, hop: int) -> np.ndarray:
    """A sawtooth, which falls 6 dB an octave as the glottal source does at the lips."""
    step = step[:, None].astype(np.float32)
    phase = start_phase[:, None].astype(np.float32) + step * np.arange(hop, dtype=np.float32)
    from_jump = phase - np.rint(phase)
    # Rounding the jump over two samples keeps it from aliasing.
    nearness = np.maximum(1 - np.abs(from_jump) / step, 0)
    return from_jump - np.copysign(0.5 - 0.5 * nearness**2, from_jump)


def _resonate(source: np.ndarray, formants: np.ndarray, rate: int) -> np.ndarray:
    """Filter each block by its own two-pole resonators, and keep its ringing tail."""
    size = _RING_BLOCKS * source.shape[1]
    omega = 2 * np.pi * fft.rfftfreq(size)
    delays = np.exp(-1j * np.outer(np.arange(3), omega))
    denominator = np.ones((len(source), len(omega)), dtype=complex)
    for frequency in formants.T:
        radius = np.exp(-np.pi * (60 + 0.04 * frequency) / rate)  # bandwidth grows with frequency
        middle = -2 * radius * np.cos(2 * np.pi * frequency / rate)
        taps = np.column_stack([np.ones_like(radius), middle, radius**2])
        taps /= taps.sum(axis=1, keepdims=True)  # unit gain at 0 Hz
        denominator *= (taps @ delays.view(float)).view(complex)
    # Matrix products stay in double precision, so that the samples do not depend on the BLAS.
    return fft.irfft(fft.rfft(source, size) / denominator.astype(np.complex64), size)


def _at_level(blocks: np.ndarray, level: np.ndarray) -> np.ndarray:
    """Scale blocks in place to their level, gliding from each gain to the next."""
    hop = blocks.shape[1]
    power = np.einsum("ij,ij->i", blocks, blocks).astype(float) / hop
    power = ndimage.convolve1d(power, np.array([1, 2, 3, 2, 1]) / 9)
    gain = level / np.sqrt(np.maximum(power, 1e-20))
    edges = np.minimum(np.r_[gain[0], gain], np.r_[gain, gain[-1]])  # silent blocks stay silent
    half = np.linspace(0, 2, hop, endpoint=False)
    ramps = np.array([np.interp(half, [0, 1, 2], corner) for corner in np.eye(3)])
    blocks *= np.column_stack([edges[:-1], gain, edges[1:]]) @ ramps
    return blocks
