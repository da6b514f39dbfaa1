"""Read one interview's transcript, audio and face files."""

import io
import math
import re
from dataclasses import dataclass

import numpy as np

from affectlib.datasets.daic.files import StoredFile
from affectlib.datasets.daic.manifest import REPAIRS
from affectlib.datasets.daic.selection import (
    INTERVIEWER,
    PARTICIPANT,
    Row,
    during_interview,
    participant_turns,
)
from affectlib.datasets.tables import read_table
from affectlib.errors import DataError, MissingInputError
from affectlib.features import read_audio
from affectlib.interview import Turn

#: What a table's row says that it needs when a role's file is absent.
NEEDS = {
    "audio": "audio",
    "facet_emotions": "FACET files",
    "facet_aus": "FACET files",
    "landmarks_2d": "2D landmark files",
    "landmarks_3d": "3D landmark files",
    "gaze": "gaze files",
    "pose": "pose files",
}
TRANSCRIPT_COLUMNS = ("start_time", "stop_time", "speaker", "value")

_CHANNELS = {
    "facet_emotions": r"(?!au\d|hasglasses|ismale)\w+evidence",
    "facet_aus": r"au\d+evidence",
    "landmarks_2d": r"[xy]\d+",
    "landmarks_3d": r"[xyz]\d+",
    "gaze": r"[xyz]_h?[01]",
    "pose": r"[tr]?[xyz]",
}
_TIMES = ("timestamp", "frametime")
_NOT_NUMBERS = [f"{sign}1.#{kind}" for sign in ("", "-") for kind in ("IND", "INF", "QNAN")]
_MAX_OVERRUN = 2.0  # seconds by which speech may outlast the audio; such a phrase is cut short
_MAX_SECONDS = 6 * 3600


@dataclass(frozen=True, repr=False)
class StoredMedia:
    """The `Media` of an interview on disk. ``files`` pairs each role with its file."""

    id: str
    spoken: tuple[Turn, ...]
    files: tuple[tuple[str, StoredFile], ...]

    @property
    def cache_key(self) -> object:
        """Everything but the files' places, so that a moved copy keeps its cached features."""
        return self.id, self.spoken, [(role, file.digest) for role, file in self.files]

    def turns(self) -> list[Turn]:
        """Return the participant's phrases, with the known repairs applied."""
        return list(self.spoken)

    def audio(self) -> tuple[np.ndarray, int]:
        """Return the mono signal and its rate in Hz."""
        file = self._file("audio")
        signal, rate = read_audio(file.read())
        if (overrun := max(turn.stop for turn in self.spoken) - len(signal) / rate) > _MAX_OVERRUN:
            raise DataError(f"{file.name}: it ends {overrun:.0f} s before the transcript does")
        return signal, rate

    def face(self, name: str) -> tuple[np.ndarray, float]:
        """Return the tracked frames of one face set, and frames a second."""
        file = self._file(name)
        times, tracked, values = read_face(file.read(), name)
        rate = round((len(times) - 1) / (times[-1] - times[0]))
        return values[tracked & during_interview(times, self.spoken, self.id)], float(rate)

    def _file(self, role: str) -> StoredFile:
        if file := dict(self.files).get(role):
            return file
        raise MissingInputError(NEEDS[role])


def read_turns(file: io.BytesIO, id: str) -> list[Turn]:
    """Read the participant's phrases from a transcript. No message quotes its text."""
    table = read_table(file, text=True, quoted=False, key=TRANSCRIPT_COLUMNS[:1], errors="replace")
    names = [name.lower().strip('"') for name in table.columns]
    if any(names.count(name) != 1 for name in TRANSCRIPT_COLUMNS):
        raise DataError(f"{file.name}: it needs the columns {', '.join(TRANSCRIPT_COLUMNS)}")
    offset = REPAIRS["transcript_offsets"].get(id, 0.0)
    rows = []
    cells = table.to_numpy()[:, [names.index(name) for name in TRANSCRIPT_COLUMNS]]
    for number, (start, stop, speaker, text) in enumerate(cells.tolist(), start=1):
        times = [_seconds(cell) + offset for cell in (start, stop)]
        if not all(abs(time) <= _MAX_SECONDS for time in times):
            raise DataError(f"{file.name}, row {number}: a time is not a number of seconds")
        if (speaker := speaker.strip('"').capitalize()) not in (PARTICIPANT, INTERVIEWER, ""):
            raise DataError(f"{file.name}, row {number}: the speaker is not Ellie or Participant")
        rows.append(Row(times[0], times[1], speaker, text))
    if turns := participant_turns(rows, id):
        return turns
    raise DataError(f"{file.name}: no row holds speech by 'Participant'")


def _seconds(cell: str) -> float:
    try:
        # No interview is long enough for a comma to separate thousands.
        return float(cell.strip('"').replace(",", "."))
    except ValueError:
        return math.nan


def read_face(file: io.BytesIO, name: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return a face file's times, whether each frame was tracked, and one set's channels."""
    table = read_table(file, key=_TIMES, missing=_NOT_NUMBERS)
    table.columns = [re.sub(r"\s|^detection_", "", label.lower()) for label in table.columns]
    channels = [label for label in table.columns if re.fullmatch(_CHANNELS[name], label)]
    clock = next((label for label in _TIMES if label in table), None)
    if not channels or clock is None or not table.columns.is_unique:
        raise DataError(f"{file.name}: it needs one column for time, and one for each channel")
    times = table[clock].to_numpy()
    if not (np.all(np.diff(times) >= 0) and 0 < times[-1] - times[0] < len(times)):
        raise DataError(f"{file.name}: its {clock} column does not count up in seconds")
    # Sorted by name, so that interviews agree whatever the order of their columns.
    values = table[sorted(channels)].to_numpy()
    tracked = np.isfinite(values).all(axis=1) & values.any(axis=1)
    if "success" in table:
        tracked &= table["success"].to_numpy() == 1
    return times, tracked, values
