"""Which interviews a folder lists and where their files are, before any of those is parsed."""

import io
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from affectlib.cache import file_checksum
from affectlib.corpus import Source
from affectlib.datasets.interviews.transcripts import NEVER, Row, Span
from affectlib.datasets.tables.reader import MAX_BYTES, check_length
from affectlib.errors import DataError
from affectlib.interview import Scale

ZIP_ERRORS = (OSError, EOFError, KeyError, RuntimeError, zipfile.BadZipFile, zlib.error)
OWN = Source("your interviews", "own")


@dataclass(frozen=True)
class StoredFile:
    """A file on disk, or a ``member`` of a zip. ``digest`` stands for its content in cache keys."""

    name: str
    path: Path
    member: str = ""
    digest: str = ""

    def read(self) -> io.BytesIO:
        """Return the content."""
        try:
            if self.member:
                with zipfile.ZipFile(self.path) as archive, archive.open(self.member) as file:
                    content = file.read(MAX_BYTES + 1)
            else:
                with self.path.open("rb") as file:
                    content = file.read(MAX_BYTES + 1)
        except ZIP_ERRORS as error:
            raise self._unreadable(error) from None
        check_length(len(content), self.name)
        # Or what is made of the new content would be cached under the old digest.
        if self.digest and self.digest != self.with_digest().digest:
            raise DataError(
                f"{self.name}: it has changed since it was loaded; load the corpus again"
            )
        stream = io.BytesIO(content)
        stream.name = self.name
        return stream

    def with_digest(self) -> StoredFile:
        """Return the file with its content's checksum. A zip's members come with theirs."""
        try:
            if not self.member:
                return replace(self, digest=file_checksum(self.path))
            with zipfile.ZipFile(self.path) as archive:
                info = archive.getinfo(self.member)
            return replace(self, digest=f"{info.CRC}-{info.file_size}")
        except ZIP_ERRORS as error:
            raise self._unreadable(error) from None

    def _unreadable(self, error: Exception) -> DataError:
        cause = getattr(error, "strerror", None) or error
        return DataError(f"{self.name}: it cannot be read ({cause})")


@dataclass
class Entry:
    """One listed interview.

    ``files`` is keyed by role: ``"transcript"``, ``"audio"`` or a face set. ``fault`` is why the
    interview cannot be used, if that is known already.
    """

    id: str
    partition: str
    gender: str | None
    score: float | None
    depressed: bool | None
    speaker: str = ""
    items: list[int | None] = field(default_factory=list)
    files: dict[str, StoredFile] = field(default_factory=dict)
    fault: str = ""
    offset: float = 0.0  # seconds to add to the transcript's times
    interruption: Span = NEVER

    @property
    def repairs(self) -> list[str]:
        """What the offset and the interruption do, in words."""
        notes = []
        if self.offset:
            notes.append(f"transcript moved {self.offset:.2f} s later, to match the audio")
        if self.interruption != NEVER:
            notes.append("interruption from {:.0f} to {:.0f} s cut out".format(*self.interruption))
        return [f"{self.id}: {note}." for note in notes]


@dataclass
class Inventory:
    """A corpus's interviews, the ``tables`` that list them, and how its files are written."""

    root: Path
    source: Source
    scale: Scale
    entries: list[Entry]
    tables: list[Path]
    read_transcript: Callable[[io.BytesIO, Entry], list[Row]]
    tracker: str

    @property
    def files(self) -> list[Path]:
        """Every file that loading reads, sorted."""
        recorded = (file.path for entry in self.entries for file in entry.files.values())
        return sorted({*self.tables, *recorded})
