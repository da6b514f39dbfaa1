"""Read a face tracker's output: DAIC-WOZ's CLM, CLNF and FACET files, or OpenFace's one file."""

import functools
import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from affectlib.datasets.interviews.files import StoredFile
from affectlib.datasets.tables.reader import Table
from affectlib.errors import DataError

#: The names of each face set's columns. Only letter case tells OpenFace's 2D landmarks from 3D.
CHANNELS = {
    "DAIC-WOZ": {
        "facet_emotions": r"(?i)(?!au\d|hasglasses|ismale)\w+evidence",
        "facet_aus": r"(?i)au\d+evidence",
        "landmarks_2d": r"(?i)[xy]\d+",
        "landmarks_3d": r"(?i)[xyz]\d+",
        "gaze": r"(?i)[xyz]_h?[01]",
        "pose": r"(?i)[tr]?[xyz]",
    },
    "OpenFace": {
        "landmarks_2d": r"[xy]_?\d+",
        "landmarks_3d": r"[XYZ]_?\d+",
        "gaze": r"(?i)gaze_\d_[xyz]",
        "pose": r"(?i)pose_[tr][xyz]",
        "action_units": r"(?i)au\d+_r",
    },
}
_TIMES = ("timestamp", "frametime")
_MAX_RATE = 300  # frames a second; OpenFace sometimes steps its clock by a millisecond a frame
_NOT_NUMBERS = [
    sign + word for sign in ("", "-") for word in ("1.#IND", "1.#INF", "1.#QNAN", "nan(ind)")
]


class Track(NamedTuple):
    """One face set at every frame, with the frames' times and whether the face was tracked."""

    times: np.ndarray
    tracked: np.ndarray
    values: np.ndarray

    @property
    def rate(self) -> float:
        """Frames a second."""
        return float(round((len(self.times) - 1) / (self.times[-1] - self.times[0])))


def read_face(file: StoredFile, name: str, tracker: str) -> Track:
    """Read the face set ``name``. Its columns are sorted, so that all interviews agree."""
    table = _table(file, tracker)
    general = {label.lower(): label for label in table.columns}
    channels = [label for label in table.columns if re.fullmatch(CHANNELS[tracker][name], label)]
    clock = next(general[label] for label in _TIMES if label in general)
    if not channels:
        raise DataError(f"{file.name}: it has no columns of {name}")
    if "face_id" in general and table[general["face_id"]].nunique() > 1:
        raise DataError(f"{file.name}: it holds several faces; keep the participant's face_id")
    times = table[clock].to_numpy()
    if not (np.all(np.diff(times) >= 0) and 0 < times[-1] - times[0] < len(times)):
        raise DataError(f"{file.name}: its {clock} column does not count up in seconds")
    if (rate := (len(times) - 1) / (times[-1] - times[0])) > _MAX_RATE:
        raise DataError(
            f"{file.name}: its {clock} column gives {rate:.0f} frames a second, so it does not "
            "hold the video's seconds; write frame / rate there"
        )
    values = table[sorted(channels, key=str.lower)].to_numpy()
    tracked = np.isfinite(values).all(axis=1)
    if "success" in general:
        tracked &= table[general["success"]].to_numpy() == 1
    if name != "action_units":  # which are all zero in a face at rest
        tracked &= values.any(axis=1)
    return Track(times, tracked, values)


@functools.lru_cache(maxsize=1)  # one file may hold several sets
def _table(file: StoredFile, tracker: str) -> pd.DataFrame:
    """Read the columns that any face set needs, and no others."""
    table = Table(file.read(), lambda cell: cell.lower() in _TIMES, None, missing=_NOT_NUMBERS)
    names = [re.sub(r"(?i)\s|^detection_", "", name) for name in table.names]
    wanted = [f"(?i){'|'.join(_TIMES)}|success|face_id", *CHANNELS[tracker].values()]
    kept = [n for n, name in enumerate(names) if any(re.fullmatch(form, name) for form in wanted)]
    if not any(names[n].lower() in _TIMES for n in kept):
        raise DataError(f"{file.name}: it has no timestamp column, as a tracked video's file has")
    frame = pd.DataFrame(table.numbers(kept, {}), columns=[names[n] for n in kept], copy=False)
    if not frame.columns.is_unique:
        raise DataError(f"{file.name}: a name repeats; keep the tracker's header, case and all")
    return frame
