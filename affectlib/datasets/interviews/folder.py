"""List a plain interview folder: anyone's own interviews, scored on any questionnaire."""

import io
import math
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from affectlib.corpus import Source
from affectlib.datasets import listings
from affectlib.datasets.interviews.faces import CHANNELS
from affectlib.datasets.interviews.files import OWN, Entry, Inventory, StoredFile
from affectlib.datasets.interviews.transcripts import PARTICIPANT, Row, read_rows
from affectlib.datasets.inventory import MARKER
from affectlib.datasets.listings import SETTINGS, SOUNDS, TABLES, name_key
from affectlib.datasets.tables.reader import MISSING
from affectlib.errors import DataError, suggestion
from affectlib.interview import Scale

LISTING = "interviews.csv"
_COLUMNS = ("id", "partition", "score", "speaker", "label", "gender")
# Each subfolder's suffixes, and the roles that one of its files fills.
_SUBFOLDERS = {
    "audio": (SOUNDS, ["audio"]),
    "transcripts": (TABLES, ["transcript"]),
    "faces": (TABLES, list(CHANNELS["OpenFace"])),
}
_LABELS = {
    **dict.fromkeys(("1", "1.0", "1,0", "true", "yes", "depressed"), True),
    **dict.fromkeys(("0", "0.0", "0,0", "false", "no", "not depressed"), False),
}
_UNITS = {"seconds": 1.0, "milliseconds": 0.001}
_KEYS = ("scale", "range", "cutoff", "lower_is_worse", "participant", "unit")
_EXAMPLE = """Write your questionnaire's own values in these lines:
    scale = "PHQ-9"
    range = [0, 27]
    cutoff = 10  # depressed from this score upward"""


def folder_inventory(root: Path, files: list[Path]) -> Inventory | None:
    """Return the interview folder among ``files``, or None if there is no ``interviews.csv``."""
    if not (listing := listings.find_listing(root, files, LISTING)):
        return None
    home = listing.parent
    beside = {path.name.lower(): path for path in files if path.parent == home}
    if not (toml := beside.get(SETTINGS)):
        raise DataError(f"{home}: it needs a {SETTINGS} that describes the scores. {_EXAMPLE}")
    settings = _settings(toml)
    low, high = settings["range"]
    scale = Scale(settings["scale"], low, high, settings["cutoff"])
    rows = listings.read_listing(listing, ["partition", "score"])
    entries = _listed(rows, listing, scale)
    notes = listings.unread_columns(listing, rows[0], _COLUMNS)
    notes += _add_files(entries, listing, files)
    labels = f"{scale.name} of {scale.cutoff:g} or more"
    if settings["lower_is_worse"]:
        labels = labels.replace("or more", "or less")
        notes.append(f"Each score is mirrored within the {scale.name}'s range, so higher is worse.")
        scale = scale._replace(cutoff=scale.low + scale.high - scale.cutoff)
        for entry in entries:
            entry.score = None if entry.score is None else scale.low + scale.high - entry.score
    if _label_by_cutoff(entries, scale):
        labels = f"the label column of {LISTING}"
    marker = beside.get(MARKER.lower())
    source = Source("plain interview folder", "simulated") if marker else OWN
    source = replace(source, labels=labels, notes=tuple(notes))
    read = partial(_read_transcript, settings["participant"], _UNITS[settings["unit"]])
    tables = list(filter(None, [listing, toml, marker]))
    return Inventory(home, source, scale, entries, tables, read, "OpenFace")


def _settings(path: Path) -> dict[str, Any]:
    defaults = {"lower_is_worse": False, "participant": "", "unit": "seconds"}
    settings = defaults | listings.read_toml(path)
    for key in settings.keys() - set(_KEYS):
        known = ", ".join(_KEYS)
        raise DataError(f"{path}: {key!r} is not one of {known}{suggestion(key, _KEYS)}")
    match settings:
        case {
            "scale": str(),
            "range": [int() | float() as low, int() | float() as high],
            "cutoff": int() | float() as cutoff,
        }:
            if not -math.inf < low < cutoff < high < math.inf:
                raise DataError(f"{path}: the cutoff must lie between the ends of the range")
        case _:
            raise DataError(f"{path}: it needs a scale, a range and a cutoff. {_EXAMPLE}")
    match settings:
        case {"lower_is_worse": bool(), "participant": str(), "unit": "seconds" | "milliseconds"}:
            return settings
    raise DataError(
        f'{path}: lower_is_worse is true or false, unit is "seconds" or "milliseconds", and '
        "participant is a name in quotes"
    )


def _listed(rows: list[dict[str, str]], path: Path, scale: Scale) -> list[Entry]:
    entries = []
    for row, speaker in zip(rows, listings.parse_speakers(rows, path), strict=True):
        place = listings.parse_partition(row, path), listings.parse_gender(row, path)
        entry = Entry(row["id"], *place, _score(row, scale, path), _label(row, path), speaker)
        if entry.score is None and entry.partition != "test":
            entry.fault = "it has no score"
        entries.append(entry)
    return entries


def _score(row: Mapping[str, str], scale: Scale, path: Path) -> float | None:
    if row["score"] in MISSING:
        return None
    try:
        score = float(row["score"].replace(",", "."))
    except ValueError:
        score = math.nan
    if not scale.low <= score <= scale.high:
        raise DataError(
            f"{path}: the score of {row['id']} is not a number from {scale.low:g} to "
            f"{scale.high:g}, the range in {SETTINGS}; leave a missing score empty"
        )
    return score


def _label(row: Mapping[str, str], path: Path) -> bool | None:
    if (written := row.get("label", "")) in MISSING:
        return None
    if name_key(written) not in _LABELS:
        raise DataError(f"{path}: the label of {row['id']} is not 1 (depressed), 0 or empty")
    return _LABELS[name_key(written)]


def _label_by_cutoff(entries: list[Entry], scale: Scale) -> bool:
    """Label by the cut-off where no label is given. Say whether a given one departs from it."""
    departs = False
    for entry in entries:
        if entry.score is not None:
            by_score = entry.score >= scale.cutoff
            entry.depressed = by_score if entry.depressed is None else entry.depressed
            departs |= entry.depressed != by_score
    return departs


def _add_files(entries: list[Entry], listing: Path, files: list[Path]) -> list[str]:
    """Give each entry its files, and return a note on those that are not read."""
    by_id, unlisted, unknown = {name_key(entry.id): entry for entry in entries}, {}, set()
    for path in files:
        if path.parent.parent != listing.parent or path.parent.name.lower() not in _SUBFOLDERS:
            continue
        suffixes, roles = _SUBFOLDERS[path.parent.name.lower()]
        entry = by_id.get(name_key(path.stem))
        if path.suffix.lower() not in suffixes:
            unknown.add(f"{path.parent.name}/*{path.suffix}")
        elif entry is None:
            unlisted[path.stem] = path
        elif first := entry.files.get(roles[0]):
            raise DataError(f"{first.path} and {path} hold the same thing; remove one")
        else:
            entry.files |= dict.fromkeys(roles, StoredFile(f"{path.parent.name}/{path.name}", path))
    listings.refuse_misspelt_ids(listing, (e.id for e in entries if not e.files), unlisted.values())
    unread = {f"{LISTING} does not list them": list(unlisted), "of their type": unknown}
    return [
        f"Not read, because {why}: {', '.join(sorted(names))}."
        for why, names in unread.items()
        if names
    ]


def _read_transcript(participant: str, unit: float, file: io.BytesIO, entry: Entry) -> list[Row]:
    """Return the participant's rows: all of them, if nobody is named here or in the settings."""
    rows = read_rows(file, unit=unit)
    speakers = list(dict.fromkeys(row.speaker for row in rows if row.speaker))
    if participant and rows and not speakers:
        raise DataError(f"{file.name}: it has no speaker column in which to find {participant!r}")
    participant = participant or PARTICIPANT
    own = {name_key(name) for name in (participant, entry.id, entry.speaker)} if speakers else {""}
    if speakers and own.isdisjoint(map(name_key, speakers)):
        raise DataError(
            f"{file.name}: no speaker is {participant!r}. Say which of "
            f'{", ".join(name[:20] for name in speakers[:3])} it is, with participant = "..." '
            f"in {SETTINGS}"
        )
    return [row._replace(speaker=PARTICIPANT) for row in rows if name_key(row.speaker) in own]
