"""List a copy of DAIC-WOZ, with the repairs that it alone needs."""

import io
import os
from dataclasses import replace
from pathlib import Path

from affectlib.corpus import Source
from affectlib.datasets.interviews.daic_files import Folder
from affectlib.datasets.interviews.daic_splits import read_splits
from affectlib.datasets.interviews.files import OWN, Entry, Inventory
from affectlib.datasets.interviews.manifest import IDS, NAME, REPAIRS, SPLIT_FILES
from affectlib.datasets.interviews.transcripts import NEVER, PARTICIPANT, Row, Span, read_rows
from affectlib.datasets.inventory import MARKER
from affectlib.errors import DataError
from affectlib.interview import PHQ8

INTERVIEWER = "Ellie"


def is_daic(path: str | os.PathLike[str]) -> bool:
    """Whether a folder looks like DAIC-WOZ, or like E-DAIC, which the reader then refuses."""
    try:
        return Folder(path).is_daic()
    except DataError:
        return False


def known_faults(id: str) -> tuple[float, Span]:
    """Return the seconds by which an interview's transcript is early, and its interruption."""
    begins, ends = REPAIRS["interruptions"].get(id, NEVER)
    return REPAIRS["transcript_offsets"].get(id, 0.0), (begins, ends)


def daic_inventory(root: Path, labels: str) -> Inventory:
    """Read the split files, and find each interview's files."""
    folder = Folder(root)
    splits = read_splits(folder, labels)
    marker = folder.find(MARKER)
    source = Source(NAME, "simulated" if marker else "licensed", splits.release, splits.labels)
    foreign = [entry.id for entry in splits.entries if entry.id not in IDS]
    if foreign:
        source = OWN
        splits.notes.append(f"DAIC-WOZ has no interview {foreign[0]}, so its repairs are not made.")
    for entry in splits.entries:
        if not foreign:
            entry.offset, entry.interruption = known_faults(entry.id)
        try:
            entry.files = folder.interview_files(entry.id)
        except DataError as error:
            entry.fault = str(error)
        if entry.files and "transcript" not in entry.files:
            entry.fault = "its transcript is missing"
    names = [MARKER, *(name for files in SPLIT_FILES.values() for name in files.values())]
    tables = list(filter(None, map(folder.find, names)))
    source = replace(source, notes=tuple(splits.notes))
    return Inventory(root, source, PHQ8, splits.entries, tables, _read_transcript, "DAIC-WOZ")


def _read_transcript(file: io.BytesIO, entry: Entry) -> list[Row]:
    rows = []
    for number, row in enumerate(read_rows(file, quoted=False), start=1):
        if (speaker := row.speaker.capitalize()) not in (PARTICIPANT, INTERVIEWER, ""):
            raise DataError(f"{file.name}, row {number}: the speaker is not Ellie or Participant")
        rows.append(Row(row.start + entry.offset, row.stop + entry.offset, speaker, row.text))
    return rows
