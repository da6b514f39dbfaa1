"""Load a copy of DAIC-WOZ, leaving out and naming the interviews that cannot be used."""

import os
from collections import Counter
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import soundfile
from joblib import Parallel, delayed

from affectlib.cache import Arrays, cached
from affectlib.corpus import Source
from affectlib.datasets.daic.files import Folder, StoredFile
from affectlib.datasets.daic.manifest import NAME, REPAIRS
from affectlib.datasets.daic.media import NEEDS, StoredMedia, read_face, read_turns
from affectlib.datasets.daic.splits import read_splits
from affectlib.datasets.inventory import MARKER
from affectlib.errors import DataError
from affectlib.interview import Interview, Interviews, Turn

_HEAD_BYTES = 1 << 15


@dataclass
class _Survey:
    """What one interview has. A role's form is its audio rate or its number of channels."""

    turns: tuple[Turn, ...] = ()
    files: dict[str, StoredFile] = field(default_factory=dict)
    forms: dict[str, int] = field(default_factory=dict)
    faults: dict[str, str] = field(default_factory=dict)


class Copy(NamedTuple):
    """The usable interviews, the roles (audio, face sets) they have, and what is wrong."""

    interviews: Interviews
    roles: list[str]
    problems: list[str]


def is_daic(path: str | os.PathLike[str]) -> bool:
    """Whether a folder looks like DAIC-WOZ, or like E-DAIC, which the reader then refuses."""
    try:
        return Folder(path).is_daic()
    except DataError:
        return False


def load_interviews(path: str | os.PathLike[str], labels: str = "2016") -> Interviews:
    """Load DAIC-WOZ, of 2016 or as downloaded today, from zips or unpacked.

    Each audio and face file is read through once, so that a damaged one is found now; the verdict
    on an intact one is cached. An interview without a readable file of a kind that most others
    have is left out.
    The result's ``source`` names those, the label version, and each repair.

    Parameters
    ----------
    path : folder
    labels : {"2016", "2017"}
        ``"2016"`` asks for the paper's labels. Today's download has them rebuilt by a guessed rule
        if that gives the paper's dev counts, and otherwise keeps its own. ``"2017"`` takes a PHQ-8
        score of 10 or more as depressed.

    Raises
    ------
    DataError
        If the folder is not DAIC-WOZ, or no training or no dev interview can be read.
    """
    return read_copy(path, labels, thorough=True).interviews


def read_copy(path: str | os.PathLike[str], labels: str, *, thorough: bool) -> Copy:
    """Survey a copy. Unless ``thorough``, only the heads of audio and face files are read."""
    folder = Folder(path)
    splits = read_splits(folder, labels)
    ids = [entry.id for entry in splits.entries]
    if thorough:
        found = Parallel()(delayed(_survey)(folder, id, thorough) for id in ids)
    else:
        found = [_survey(folder, id, thorough) for id in ids]
    surveys = dict(zip(ids, found, strict=True))
    usual, problems = _usual_forms([survey for survey in found if survey.turns])
    causes = {id: cause for id, survey in surveys.items() if (cause := _fault(survey, usual))}
    problems += _exclusions(causes)
    interviews, notes = [], list(splits.notes)
    for entry in splits.entries:
        if (id := entry.id) not in causes:
            files = tuple((role, surveys[id].files[role]) for role in usual)
            media = StoredMedia(id, surveys[id].turns, files)
            labelled = entry.gender, entry.score, entry.depressed
            interviews.append(Interview(id, entry.partition, media, *labelled))
            notes += _repairs(id)
    for partition in ("train", "dev"):
        if not any(interview.partition == partition for interview in interviews):
            id = next(entry.id for entry in splits.entries if entry.partition == partition)
            raise DataError(f"{path}: no {partition} interview can be read ({id}: {causes[id]})")
    source = Source(NAME, "simulated" if folder.find(MARKER) else "licensed", splits.release)
    if not usual:
        problems.append("There are no usable audio or face files.")
    notes += problems
    source = replace(source, labels=splits.labels, notes=tuple(notes), excluded=tuple(causes))
    return Copy(Interviews(interviews, source), list(usual), problems)


def _survey(folder: Folder, id: str, thorough: bool) -> _Survey:
    try:
        files = folder.interview_files(id)
        if "transcript" not in files:
            raise DataError("its transcript is missing" if files else "its files are missing")
        survey = _Survey(tuple(read_turns(files.pop("transcript").read(), id)))
    except DataError as error:
        return _Survey(faults={"transcript": str(error)})
    for role, file in files.items():
        try:
            if thorough:
                file = file.with_digest()
                alone = StoredMedia(id, survey.turns, ((role, file),))
                # A zip's digests are only declared, so each copy of it is read through once.
                place = f"{file.path} {file.path.stat().st_mtime_ns}" if file.member else ""
                survey.forms[role] = int(_read_through(alone, place)["form"][0])
            else:
                survey.forms[role] = _read_head(file, role)
            survey.files[role] = file
        except DataError as error:
            survey.faults[role] = str(error)
    return survey


@cached("soundfile", "affectlib.features", "affectlib.datasets.tables")
def _read_through(media: StoredMedia, place: str) -> Arrays:
    """Return the form of the media's one file. ``place`` serves only as part of the cache key."""
    role = media.files[0][0]
    form = media.audio()[1] if role == "audio" else media.face(role)[0].shape[1]
    return {"form": np.array([form])}


def _read_head(file: StoredFile, role: str) -> int:
    head = file.read(_HEAD_BYTES)
    if role == "audio":
        try:
            return soundfile.info(head).samplerate
        except soundfile.SoundFileError:
            raise DataError(f"{file.name}: it is not a sound file") from None
    if len(content := head.getvalue()) == _HEAD_BYTES:
        head.truncate(max(content.rfind(b"\n"), content.rfind(b"\r"), 0))
    return read_face(head, role)[2].shape[1]


def _usual_forms(surveys: list[_Survey]) -> tuple[dict[str, int], list[str]]:
    """Return the form of each role that most interviews have, and notes on the other roles."""
    usual, notes = {}, []
    for role, what in NEEDS.items():
        forms = Counter(survey.forms[role] for survey in surveys if role in survey.forms)
        faults = [survey.faults[role] for survey in surveys if role in survey.faults]
        if 2 * forms.total() > len(surveys):
            usual[role] = forms.most_common(1)[0][0]
        elif forms or faults:
            example = f" ({faults[0]})" if faults else ""
            notes.append(f"Not used, as most interviews have no readable one: {what}{example}.")
    return usual, list(dict.fromkeys(notes))


def _fault(survey: _Survey, usual: dict[str, int]) -> str:
    if not survey.turns:
        return survey.faults["transcript"]
    for role, form in usual.items():
        if role not in survey.forms:
            return survey.faults.get(role, f"it has no {NEEDS[role]}")
        if survey.forms[role] != form:
            unit = "samples a second" if role == "audio" else "channels"
            return (
                f"{survey.files[role].name} has {survey.forms[role]} {unit}, and most have {form}"
            )
    return ""


def _repairs(id: str) -> list[str]:
    notes = []
    if offset := REPAIRS["transcript_offsets"].get(id):
        notes.append(f"{id}: transcript moved {offset:.2f} s later, to match the audio.")
    if interval := REPAIRS["interruptions"].get(id):
        notes.append("{}: interruption from {:.0f} to {:.0f} s cut out.".format(id, *interval))
    return notes


def _exclusions(causes: dict[str, str]) -> list[str]:
    ids_by_cause: dict[str, list[str]] = {}
    for id, cause in causes.items():
        ids_by_cause.setdefault(cause, []).append(id)
    return [f"{', '.join(ids)}: left out; {cause}." for cause, ids in ids_by_cause.items()]
