"""Read audio files as one channel at full scale, and say what they hold."""

import io
import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np
import soundfile

from affectlib.cache import cached
from affectlib.errors import DataError, MissingInputError
from affectlib.features.containers import Sound, more_sound_follows, open_sound
from affectlib.features.waveform import (
    checked_rate,
    checked_signal,
    frame_levels,
    too_quiet,
)

type File = str | os.PathLike[str] | IO[bytes]

_MAX_HOURS, _MAX_HOURS_WHOLE = 24, 6
_BLOCK_SECONDS = 5
_LOUDEST = 16  # floats may overshoot full scale, but beyond this they are on a scale of integers
_CANCELLED = 0.25  # of the power that the mean of unrelated channels would have


class AudioInfo(NamedTuple):
    """What a sound file holds: its ``rate`` in Hz, ``seconds``, and ``notes`` on any repair.

    ``weights`` turn its channels into one at full scale.
    """

    rate: int
    seconds: float
    notes: tuple[str, ...]
    weights: tuple[float, ...]
    silent: bool


@dataclass(frozen=True)
class AudioFile:
    """A recording's ``audio`` on disk. Features are extracted from it a few minutes at a time."""

    path: Path

    def __call__(self) -> tuple[np.ndarray, int]:
        """Return the whole signal and its rate, as `read_audio` does."""
        return read_audio(self.path)


def read_audio(file: File) -> tuple[np.ndarray, int]:
    """Read a WAV, FLAC, AIFF, Ogg or MP3 file as one channel, the mean of those that it has.

    If the channels cancel in the mean, the loudest is taken. Floats on a scale of integers are
    brought to full scale.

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
    with _opened(file) as opened:
        info = _survey(opened, _MAX_HOURS_WHOLE)
        return _decode(opened, info, 0, info.seconds), info.rate


def read_stretch(path: Path, info: AudioInfo, start: float, stop: float) -> np.ndarray:
    """Return a file's signal from ``start`` to ``stop`` seconds, or to its end."""
    with _opened(path) as opened:
        return _decode(opened, info, start, min(stop, info.seconds))


def check_audio(file: File) -> AudioInfo:
    """Read a file through, in little memory, and say what it holds. A path's answer is cached.

    Raises
    ------
    DataError
        If it is silent, over 24 hours long, or unreadable as for `read_audio`.
    """
    return _check(Path(file) if isinstance(file, str | os.PathLike) else file)


@cached()
def _check(file: File) -> AudioInfo:
    with _opened(file) as opened:
        if (info := _survey(opened, _MAX_HOURS)).silent:
            raise DataError("the audio is silent")
        return info


@contextmanager
def _opened(file: File) -> Iterator[IO[bytes]]:
    """Open a file, and name it in any error that reading it raises."""
    name = file if isinstance(file, str | os.PathLike) else getattr(file, "name", "audio")
    try:
        if isinstance(file, str | os.PathLike):
            with open(file, "rb") as opened:
                yield opened
        else:  # read first: an error inside a libsndfile callback would be printed and then lost
            yield io.BytesIO(file.read())
    except FileNotFoundError:
        raise MissingInputError(f"the audio file {os.path.basename(str(name))}") from None
    except soundfile.LibsndfileError as error:
        raise DataError(f"{name}: not readable as audio: {error.error_string}") from error
    except (DataError, OSError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise DataError(f"{name}: {error}") from error


def _blocks(sound: Sound, n_samples: int) -> Iterator[np.ndarray]:
    """Yield the next samples, shape (n_samples, n_channels), a few seconds at a time."""
    step = _BLOCK_SECONDS * sound.samplerate
    while len(block := sound.read(min(step, n_samples), dtype="float32", always_2d=True)):
        n_samples -= len(block)
        yield block


def _survey(file: IO[bytes], max_hours: int) -> AudioInfo:
    with open_sound(file) as sound:
        rate = checked_rate(sound.samplerate)
        if sound.frames > max_hours * 3600 * rate:
            raise DataError(f"the audio is of unknown length, or over {max_hours} hours")
        n_samples, peak, levels = 0, 0.0, []
        products = np.zeros((sound.channels, sound.channels))
        for block in _blocks(sound, sound.frames):
            channels = np.array([checked_signal(channel, rate)[0] for channel in block.T])
            n_samples, peak = n_samples + len(block), max(peak, np.abs(channels).max())
            levels.append(np.max([frame_levels(channel, rate) for channel in channels], axis=0))
            channels -= channels.mean(axis=1, keepdims=True)
            products += channels @ channels.T
        if n_samples < sound.frames - rate // 10:
            raise DataError(f"the file is cut off: it has {n_samples} of {sound.frames} samples")
        if more_sound_follows(file):
            raise DataError(
                f"its header says {n_samples / rate:g} s, but more follows, as in a file that was "
                "left unfinished or joined to another; save it again from an audio editor"
            )
    if not n_samples:
        raise DataError("the audio is empty")

    weights, scale, notes = np.full(len(products), 1 / len(products)), 1, []
    if products.sum() < _CANCELLED * products.trace():
        weights = np.eye(len(products))[products.diagonal().argmax()]
        notes.append("its channels cancel each other, so only the loudest is used")
    if peak > _LOUDEST:
        bits = next((bits for bits in (8, 16, 24) if peak <= 2**bits), 32)
        scale = 2 ** (bits - 1)
        notes.append(f"its samples are floats on the scale of {bits}-bit integers, now rescaled")
    silent = too_quiet(np.concatenate(levels) / scale)
    return AudioInfo(
        rate, n_samples / rate, tuple(notes), tuple((weights / scale).tolist()), silent
    )


def _decode(file: IO[bytes], info: AudioInfo, start: float, stop: float) -> np.ndarray:
    first, last = round(start * info.rate), round(stop * info.rate)
    signal, filled = np.empty(last - first, dtype=np.float32), 0
    with open_sound(file) as sound:
        if first:
            sound.seek(first)
        for block in _blocks(sound, len(signal)):
            signal[filled : filled + len(block)] = np.dot(block, info.weights)
            filled += len(block)
    return signal[:filled]
