"""Read transcripts, and choose the phrases and moments of an interview that are used."""

import io
import math
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from affectlib.datasets.tables import read_table
from affectlib.errors import DataError
from affectlib.interview import Turn

#: From one time to another, in seconds.
type Span = tuple[float, float]

NEVER = (math.inf, math.inf)
PARTICIPANT = "Participant"

_COLUMNS = {
    "start": ("start", "start_time", "begin", "begin_time", "onset"),
    "stop": ("stop", "stop_time", "end", "end_time", "offset"),
    "speaker": (
        "speaker",
        "speaker_id",
        "speaker_name",
        "speaker_label",
        "role",
        "who",
        "person",
        "talker",
    ),
    "text": ("text", "value", "transcript", "utterance"),
}
_MAX_HOURS = 6
# Tags are misspelt, hold spaces or are left unclosed, so they are matched by their brackets.
_MARKUP = re.compile(r"<[^>]*>?|\[[^\]]*\]?")
_WORD = re.compile(r"[\w']+")


class Row(NamedTuple):
    """One line of a transcript, with times in seconds. ``speaker`` is empty if none is named."""

    start: float
    stop: float
    speaker: str
    text: str


def read_rows(file: io.BytesIO, *, quoted: bool = True, unit: float = 1.0) -> list[Row]:
    """Read a transcript whose times are in ``unit`` seconds. No message quotes its text."""
    key = [*_COLUMNS["start"], *(name.replace("_", " ") for name in _COLUMNS["start"])]
    table = read_table(file, text=True, quoted=quoted, key=key)
    names = [name.lower().strip('"').replace(" ", "_") for name in table.columns]
    columns = {}
    for role, spellings in _COLUMNS.items():
        found = [place for place, name in enumerate(names) if name in spellings]
        if len(found) > 1 or (not found and role != "speaker"):
            raise DataError(f"{file.name}: it needs the columns start, stop and text, once each")
        columns[role] = table.iloc[:, found[0]].tolist() if found else [""] * len(table)
    rows = []
    for number, (*cells, speaker, text) in enumerate(zip(*columns.values(), strict=True), start=1):
        start, stop = (_seconds(cell, unit) for cell in cells)
        if math.isnan(start + stop):
            raise DataError(f"{file.name}, row {number}: a time is not seconds or h:mm:ss")
        if max(abs(start), abs(stop)) > _MAX_HOURS * 3600:
            raise DataError(
                f"{file.name}, row {number}: a time is past {_MAX_HOURS} hours; if the times are "
                'milliseconds, put unit = "milliseconds" in corpus.toml'
            )
        rows.append(Row(start, stop, speaker.strip('"'), text))
    return rows


def _seconds(cell: str, unit: float) -> float:
    try:
        # No interview is long enough for a comma to separate thousands of seconds.
        parts = [float(part) for part in cell.strip('"').replace(",", ".").split(":")]
    except ValueError:
        return math.nan
    return parts[0] * unit if len(parts) == 1 else float(np.polyval(parts, 60))


def participant_turns(rows: Iterable[Row], interruption: Span = NEVER) -> list[Turn]:
    """Keep the participant's speech: not scrubbed, not markup alone, not in the interruption."""
    begins, ends = interruption
    turns = []
    for start, stop, speaker, text in rows:
        text = text.lower()
        words = _WORD.findall(_MARKUP.sub(" ", text))
        spoken = bool(words) and "scrubbed_entry" not in text and stop > max(start, 0)
        if spoken and speaker == PARTICIPANT and not (stop > begins and start < ends):
            # With a laugh or a sigh in the row, its times are no longer the word's.
            alone = len(words) == 1 and not _MARKUP.search(text)
            turns.append(Turn(max(start, 0), stop, words[0] if alone else ""))
    return sorted(turns)


def during_interview(times: np.ndarray, turns: Sequence[Turn], interruption: Span) -> np.ndarray:
    """Mark the times from the participant's first phrase to the last, outside the interruption."""
    within = (times >= turns[0].start) & (times <= max(turn.stop for turn in turns))
    return within & ~((times > interruption[0]) & (times < interruption[1]))
