"""Read, check, resample and frame waveforms."""

import importlib.util
import io
import os
import re
import zipfile
import zlib
from collections.abc import Iterator
from typing import IO

import numpy as np
import soundfile
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike
from scipy.signal import resample_poly

from affectlib.errors import DataError, MissingInputError

#: Frames a second of every frame-level feature.
FRAME_RATE = 100
#: Recordings are brought to this rate, in Hz, so that their features are comparable.
SPEECH_RATE = 16_000

_MIN_RATE, _MAX_RATE = 4_000, 384_000
_MAX_HOURS = 6
_MAX_SAMPLE = 2.0**32
_READ_SAMPLES = 1 << 18
_BATCH_FRAMES = 256  # transformed together, so that their spectra stay in the processor's cache
# libsndfile reads a cut-off file without complaint, and says so only in its log.
_CUT_OFF = re.compile(r"^\s*(?:data|SSND|riff|Riff size) : (\d+) \(should be (\d+)\)", re.MULTILINE)
_UNFINISHED_OGG = "lacks an end-of-stream bit"
_STREAMED_SIZE = 0x7FFF_0000  # a writer that cannot seek declares a size at least this large


def read_audio(file: str | os.PathLike[str] | IO[bytes]) -> tuple[np.ndarray, int]:
    """Read a WAV, FLAC, AIFF, Ogg or MP3 file as one channel, the mean of those that it has.

    Parameters
    ----------
    file : path or binary file

    Returns
    -------
    signal : ndarray of float32, shape (n_samples,)
        Full scale is -1 to 1.
    rate : int
        The file's own samples a second.

    Raises
    ------
    DataError
        If the file is damaged, cut off, empty, longer than 6 hours, or outside 4 to 384 kHz.
    MissingInputError
        If there is no such file.
    """
    is_path = isinstance(file, str | os.PathLike)
    name = file if is_path else getattr(file, "name", "audio")
    try:
        if isinstance(file, str | os.PathLike):
            with open(file, "rb") as opened:
                return _decode(opened)
        # Read it first: an error inside a libsndfile callback would be printed and then lost.
        return _decode(io.BytesIO(file.read()))
    except FileNotFoundError:
        raise MissingInputError(f"the audio file {os.path.basename(str(name))}") from None
    except soundfile.LibsndfileError as error:
        raise DataError(f"{name}: not readable as audio: {error.error_string}") from error
    except (DataError, OSError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise DataError(f"{name}: {error}") from error


def _decode(file: IO[bytes]) -> tuple[np.ndarray, int]:
    with soundfile.SoundFile(file) as sound:
        rate = _checked_rate(sound.samplerate)
        for declared, present in _CUT_OFF.findall(sound.extra_info):
            if int(present) < int(declared) < _STREAMED_SIZE:
                raise DataError(f"the file is cut off: it has {present} of its {declared} bytes")
        if _UNFINISHED_OGG in sound.extra_info:
            raise DataError("the file is cut off: its stream has no end")
        if sound.frames > _MAX_HOURS * 3600 * rate:
            raise DataError(f"the audio is of unknown length, or over {_MAX_HOURS} hours")
        signal = np.empty(sound.frames, dtype=np.float32)
        mix = np.full(sound.channels, 1 / sound.channels)
        filled = 0
        # The MP3 decoder stumbles at the start of every read, so it gets only one.
        step = sound.frames if sound.format == "MP3" else _READ_SAMPLES
        while len(block := sound.read(step, dtype="float32", always_2d=True)):
            signal[filled : filled + len(block)] = block[:, 0] if len(mix) == 1 else block @ mix
            filled += len(block)
        if filled < len(signal) - rate // 10:  # an MP3's declared length is only an estimate
            raise DataError(f"the file is cut off: it has {filled} of its {len(signal)} samples")
    return checked_signal(signal[:filled], rate)


def _checked_rate(rate: float) -> int:
    if not _MIN_RATE <= rate <= _MAX_RATE or rate % 1:
        raise DataError(
            f"the sampling rate is {rate} Hz, not a whole number from {_MIN_RATE} to {_MAX_RATE}"
        )
    return int(rate)


def checked_signal(signal: ArrayLike, rate: float) -> tuple[np.ndarray, int]:
    """Return a finite, non-empty, 1-D float signal and its rate. Signed PCM is scaled to -1..1."""
    signal = np.asarray(signal)
    if signal.ndim != 1:
        raise DataError(f"expected one channel of shape (n_samples,), got shape {signal.shape}")
    if not len(signal):
        raise DataError("the audio is empty")
    if signal.dtype in (np.int16, np.int32):
        signal = signal / np.float32(-np.iinfo(signal.dtype).min)
    elif signal.dtype not in (np.float32, np.float64):
        signal = signal.astype(float)
    if not -_MAX_SAMPLE <= signal.min() <= signal.max() <= _MAX_SAMPLE:
        raise DataError("the audio holds NaN, infinity or samples far beyond full scale")
    return signal, _checked_rate(rate)


def resample(signal: ArrayLike, rate: int, new_rate: int = SPEECH_RATE) -> np.ndarray:
    """Return a signal of shape (n_samples,) at ``new_rate`` samples a second."""
    signal, rate = checked_signal(signal, rate)
    return signal if rate == new_rate else resample_poly(signal, new_rate, rate)


def count_frames(signal: ArrayLike, rate: int) -> int:
    """Return the number of frames whose centres lie within the signal, its end included."""
    return 1 + int(np.size(signal) * FRAME_RATE // rate)


def frame_batches(
    signal: np.ndarray, rate: int, frames: np.ndarray, length: int
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield a few of the rising frame numbers at a time, with ``length`` samples around each.

    Each centre is rounded separately, so no rate drifts. Beyond its ends the signal is zero.
    """
    for first in range(0, len(frames), _BATCH_FRAMES):
        batch = frames[first : first + _BATCH_FRAMES]
        starts = batch * rate // FRAME_RATE - length // 2
        low, high = starts[0], starts[-1] + length
        stretch = np.zeros(high - low, dtype=signal.dtype)
        inside = signal[max(low, 0) : high]
        stretch[max(-low, 0) :][: len(inside)] = inside
        yield batch, sliding_window_view(stretch, length)[starts - low]


def require_extra(module: str) -> None:
    """Raise ``MissingInputError`` unless ``"opensmile"`` or ``"parselmouth"`` is installed."""
    if importlib.util.find_spec(module) is None:
        raise MissingInputError(f"{module}, from the extra affectlib[audio]")
