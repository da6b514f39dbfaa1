"""One interview's phrases, audio and face, read from its files on demand."""

from dataclasses import dataclass

import numpy as np

from affectlib.datasets.interviews.faces import read_face
from affectlib.datasets.interviews.files import StoredFile
from affectlib.datasets.interviews.transcripts import Span, during_interview
from affectlib.errors import MissingInputError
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
    "action_units": "OpenFace action units",
}


@dataclass(frozen=True, repr=False)
class StoredMedia:
    """The `Media` of an interview on disk. ``files`` pairs each role with its file."""

    files: tuple[tuple[str, StoredFile], ...]
    spoken: tuple[Turn, ...]
    interruption: Span
    tracker: str

    @property
    def cache_key(self) -> object:
        """Everything but the files' places, so that a moved copy keeps its cached features."""
        files = [(role, file.name, file.digest) for role, file in self.files]
        return repr((files, self.spoken, self.interruption, self.tracker))

    def turns(self) -> list[Turn]:
        """Return the participant's phrases. Without a transcript, the recording is one phrase."""
        return list(self.spoken)

    def audio(self) -> tuple[np.ndarray, int]:
        """Return the mono signal and its rate in Hz."""
        return read_audio(self._file("audio").read())

    def face(self, name: str) -> tuple[np.ndarray, float]:
        """Return the tracked frames of one face set, and frames a second."""
        track = read_face(self._file(name), name, self.tracker)
        keep = track.tracked & during_interview(track.times, self.spoken, self.interruption)
        return track.values[keep], track.rate

    def _file(self, role: str) -> StoredFile:
        if file := dict(self.files).get(role):
            return file
        raise MissingInputError(NEEDS[role])
