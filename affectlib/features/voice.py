"""Thirteen voice-source features: an approximation of VoiceSauce, on Praat's trackers."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import fft

from affectlib.features.spectral import decibels, power_spectrum
from affectlib.features.waveform import (
    FRAME_RATE,
    SPEECH_RATE,
    count_frames,
    frame_batches,
    require_extra,
    resample,
)

#: Names of the columns of ``voice_features``.
VOICE_FEATURES = tuple("F0 F1 F2 F3 A1 A2 A3 H1 H2 H4 CPP HNR05 HNR35".split())  # noqa: SIM905

_RATE = 11_000  # twice Praat's usual ceiling for five formants, so it need not resample
_LOWEST_F0, _HIGHEST_F0 = 65, 600
_PERIODS = 6  # in each window: a Hann window then has a null midway between harmonics
_N_FFT = 1024  # holds six of the longest periods
_MARGIN = 0.05  # seconds of silence on either side, so that Praat's frames reach both ends
_FULL_SCALE = 32768  # levels are relative to one step of 16-bit audio, and so positive
_HNR_LIMITS = (500, 3500)
_TELEPHONE_HZ = 4000  # the highest frequency in audio that was ever sampled at 8 kHz
_EMPTY_BAND = 1e-5  # 50 dB down: resampling leaves about 60, and speech is within 20


def voice_features(signal: ArrayLike, rate: int) -> np.ndarray:
    """Pitch, formants, harmonic levels and noise measures, every 10 ms. Needs the audio extra.

    Parameters
    ----------
    signal : array-like of shape (n_samples,)
    rate : int
        Samples a second.

    Returns
    -------
    ndarray of shape (n_frames, 13)
        In the order of ``VOICE_FEATURES``. An unvoiced frame is all zeros. F0 and the formants
        F1 to F3 are in Hz, and the rest in dB: the harmonics nearest each formant (A1 to A3),
        harmonics 1, 2 and 4, cepstral peak prominence, and the harmonic-to-noise ratio below 500
        and 3500 Hz. Levels are not corrected for the formants.
    """
    require_extra("parselmouth")
    speech = resample(signal, rate, _RATE)
    features = np.zeros((count_frames(signal, rate), len(VOICE_FEATURES)))
    f0, formants = _praat_tracks(speech, len(features), _highest_formant(signal, rate))
    offsets = np.arange(_N_FFT) - _N_FFT // 2
    for rows, frames in frame_batches(speech, _RATE, np.flatnonzero(f0), _N_FFT):
        pitch = f0[rows, None]
        window = np.cos(np.pi * (offsets * pitch / (_PERIODS * _RATE)).clip(-0.5, 0.5)) ** 2
        window *= 2 * _FULL_SCALE / window.sum(axis=1, keepdims=True)
        spectrum = decibels(power_spectrum(frames * window))
        nearest_formants = np.rint(formants[rows] / pitch).clip(1)
        harmonics = pitch * np.hstack([nearest_formants, np.tile([1, 2, 4], (len(rows), 1))])
        features[rows] = np.column_stack(
            [
                pitch,
                formants[rows],
                _peak_near(spectrum, harmonics * _N_FFT / _RATE),
                _cepstral_peak_prominence(spectrum, _RATE / pitch),
                *_harmonic_to_noise(spectrum, pitch),
            ]
        )
    return features


def _highest_formant(signal: ArrayLike, rate: int) -> float:
    """Return how high to search, in Hz. Over an empty band, false formants displace true ones."""
    if rate < _RATE:
        return rate / 2
    speech, power = resample(signal, rate), np.zeros(_N_FFT // 2 + 1)
    some = np.arange(0, count_frames(signal, rate), 10)
    for _, frames in frame_batches(speech, SPEECH_RATE, some, _N_FFT):
        power += power_spectrum(frames * np.hanning(_N_FFT)).sum(axis=0)
    hertz = fft.rfftfreq(_N_FFT, 1 / SPEECH_RATE)
    below, above = (power[abs(hertz - centre) <= 300].sum() for centre in (2900, 5100))
    return _TELEPHONE_HZ if above < _EMPTY_BAND * below else _RATE / 2


def _praat_tracks(
    speech: np.ndarray, n_frames: int, ceiling: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return F0, shape (n_frames,), and F1 to F3, shape (n_frames, 3); 0 where there is none."""
    import parselmouth

    padded = np.pad(speech.astype(float), round(_MARGIN * _RATE))
    sound = parselmouth.Sound(padded, _RATE, start_time=-_MARGIN)
    step = 1 / FRAME_RATE

    def on_our_frames(analysis: Any, track: np.ndarray) -> np.ndarray:
        return track.take(np.arange(n_frames) - round(analysis.x1 / step), mode="clip")

    pitch = sound.to_pitch_ac(step, pitch_floor=_LOWEST_F0, pitch_ceiling=_HIGHEST_F0)
    n_formants = max(round(5 * ceiling / (_RATE / 2)), 3)
    burg = sound.to_formant_burg(step, n_formants, ceiling)
    tracks = (parselmouth.praat.call(burg, "To Matrix", n).values[0] for n in (1, 2, 3))
    return (
        on_our_frames(pitch, pitch.selected_array["frequency"]),
        np.column_stack([on_our_frames(burg, track) for track in tracks]),
    )


def _read_at(curves: np.ndarray, positions: np.ndarray) -> np.ndarray:
    nearest = np.rint(positions).astype(int).clip(0, curves.shape[1] - 1)
    return np.take_along_axis(curves, nearest, axis=1)


def _peak_near(curves: np.ndarray, positions: np.ndarray) -> np.ndarray:
    return np.max([_read_at(curves, positions + step) for step in range(-2, 3)], axis=0)


def _cepstral_peak_prominence(spectrum: np.ndarray, period: np.ndarray) -> np.ndarray:
    """Height of the cepstrum at the pitch period, above its trend from 1 ms to the longest one."""
    quefrencies = np.arange(_RATE // 1000, _RATE // _LOWEST_F0 + 3)
    cepstrum = decibels(fft.irfft(spectrum)[:, quefrencies] ** 2)
    intercept, slope = np.polynomial.polynomial.polyfit(quefrencies, cepstrum.T, 1)
    return _peak_near(cepstrum, period - quefrencies[0])[:, 0] - intercept - slope * period[:, 0]


def _harmonic_to_noise(spectrum: np.ndarray, pitch: np.ndarray) -> list[np.ndarray]:
    """Mean height of the harmonics below each limit, above the spectrum midway to the next."""
    numbers = np.arange(1, max(_HNR_LIMITS) // _LOWEST_F0 + 1)
    spacing = pitch * _N_FFT / _RATE
    heights = _read_at(spectrum, numbers * spacing) - _read_at(spectrum, (numbers + 0.5) * spacing)
    return [
        heights.mean(axis=1, where=(numbers * pitch <= limit) | (numbers == 1))
        for limit in _HNR_LIMITS
    ]
