"""Decode sound files whole, where libsndfile alone would trust a wrong length in the header."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

import soundfile

from affectlib.errors import DataError

# libsndfile reads a cut-off file without complaint, and says so only in its log.
_CUT_OFF = re.compile(r"^\s*(?:data|SSND|riff|Riff size) : (\d+) \(should be (\d+)\)", re.MULTILINE)
_UNFINISHED_OGG = "lacks an end-of-stream bit"
_STREAMED_SIZE = 0x7FFF_0000  # a writer that cannot seek declares a size at least this large
_CHUNK = re.compile(rb"\0?[A-Za-z_][\w ]{3}(....)", re.DOTALL)  # a name and a size, after padding
_SLACK = 256  # bytes that may follow the sound unexplained


class Sound(soundfile.SoundFile):
    """A sound file that is read straight through."""

    def seekable(self) -> bool:
        """Keep soundfile from seeking after each read, which makes the MP3 decoder stumble."""
        return False


@contextmanager
def open_sound(file: IO[bytes]) -> Iterator[Sound]:
    """Open a file at its true length, or raise ``DataError`` if it is cut off."""
    file.seek(0)
    view = _View(file, _skip_id3_tags(file), _stale_wav_length(file))
    view.seek(0)
    is_mp3 = soundfile.info(view).format == "MP3"
    # An MP3's length is guessed from its size and first frame. Given no size, frames are counted.
    view.hides_size = is_mp3
    view.seek(0)
    with Sound(view) as sound:
        for declared, present in _CUT_OFF.findall(sound.extra_info):
            if int(present) < int(declared) < _STREAMED_SIZE:
                raise DataError(f"the file is cut off: it has {present} of its {declared} bytes")
        if _UNFINISHED_OGG in sound.extra_info:
            raise DataError("the file is cut off: its stream has no end")
        yield sound


def more_sound_follows(file: IO[bytes]) -> bool:
    """Say whether the rest of a file is something other than tags or chunks of metadata."""
    position, head = _skip_id3_tags(file), file.read(9)
    rest = file.seek(0, io.SEEK_END) - position
    if chunk := _CHUNK.match(head):
        size = min(int.from_bytes(chunk[1], "little"), int.from_bytes(chunk[1], "big"))
        if size < rest:
            return False
    return rest > _SLACK and not head.startswith((b"TAG", b"APETAGEX"))


def _skip_id3_tags(file: IO[bytes]) -> int:
    """Move past any ID3 tags at the file's position, and return the new position."""
    while len(head := file.read(10)) == 10 and head.startswith(b"ID3"):
        file.seek(sum(byte << 7 * place for place, byte in enumerate(head[:5:-1])), io.SEEK_CUR)
    return file.seek(-len(head), io.SEEK_CUR)


def _stale_wav_length(file: IO[bytes]) -> int | None:
    """Return where a WAV file states its sound's length, if the sound goes on past that."""
    if not re.fullmatch(rb"RIFF....WAVE", file.read(12), re.DOTALL):
        return None
    while len(header := file.read(8)) == 8 and any(header):
        size, start = int.from_bytes(header[4:], "little"), file.tell()
        if header.startswith(b"data"):
            file.seek(start + size)
            return start - 4 if more_sound_follows(file) else None
        file.seek(start + size + size % 2)
    return None


class _View:
    """A file from ``origin`` on, in which the four bytes at ``unknown`` say "length unknown"."""

    def __init__(self, file: IO[bytes], origin: int, unknown: int | None) -> None:
        self.file, self.origin = file, origin
        self.masked = () if unknown is None else range(unknown, unknown + 4)
        self.hides_size = False

    def tell(self) -> int:
        return self.file.tell() - self.origin

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if self.hides_size and whence == io.SEEK_END:
            return self.seek(0)
        self.file.seek(offset + (self.origin if whence == io.SEEK_SET else 0), whence)
        return self.tell()

    def readinto(self, buffer: Any) -> int:
        start, count = self.file.tell(), self.file.readinto(buffer)  # type: ignore[attr-defined]
        for position in self.masked:
            if start <= position < start + count:
                buffer[position - start] = b"\xff"
        return int(count)
