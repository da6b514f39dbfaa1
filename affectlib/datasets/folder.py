"""Find the files of a plain folder: anyone's own emotion corpus."""

import re
from pathlib import Path

import numpy as np

from affectlib.corpus import Source
from affectlib.datasets import listings
from affectlib.datasets.inventory import Inventory, RecordingFiles
from affectlib.datasets.listings import name_key
from affectlib.datasets.tables.stated import parse_statements
from affectlib.errors import DataError

LISTING = "recordings.csv"
SETTINGS = "corpus.toml"
MAX_RECORDINGS = 10_000
_COLUMNS = ("id", "partition", "speaker", "gender", "stimulus")
_TABLES = (".csv", ".tsv", ".txt", ".arff")
# Read only where no table or WAV file has the same role.
_SECOND_CHOICES = (".npy", ".annotation~", ".flac", ".ogg", ".mp3", ".aiff", ".aif")


def folder_inventory(root: Path, files: list[Path]) -> Inventory | None:
    """Return the plain folder among ``files``, or None if there is no ``recordings.csv``."""
    found = [path for path in files if path.name.lower() == LISTING]
    if not found:
        return None
    listing, *others = sorted(found, key=lambda path: len(path.parts))
    if others and listing.parent != root:
        raise DataError(f"{root}: it holds more than one corpus; name one, as in {listing.parent}")
    inventory = Inventory(root, Source(), [], [], _mean_rating, descriptions=[listing])
    _add_recordings(inventory, listing)
    _add_files(inventory, listing, [path for path in files if path.is_relative_to(listing.parent)])
    inventory.modalities = sorted({m for r in inventory.recordings for _, m, _ in r.files if m})
    for path in files:
        if path.parent == listing.parent and path.name.lower() == SETTINGS:
            _add_statements(inventory, path)
    return inventory


def _mean_rating(raters: np.ndarray) -> np.ndarray:
    return raters.mean(axis=1)


def _add_recordings(inventory: Inventory, path: Path) -> None:
    rows = listings.read_listing(path, ["partition"])
    if not 0 < len(rows) <= MAX_RECORDINGS:
        raise DataError(f"{path}: it lists {len(rows):,} recordings, not 1 to {MAX_RECORDINGS:,}")
    stimuli = listings.spelt_alike([row.get("stimulus", "") for row in rows])
    for row, speaker, stimulus in zip(
        rows, listings.parse_speakers(rows, path), stimuli, strict=True
    ):
        partition, gender = listings.parse_partition(row, path), listings.parse_gender(row, path)
        inventory.recordings.append(
            RecordingFiles(row["id"], partition, speaker, gender, stimulus or None)
        )
    if unread := [name for name in rows[0] if name and name not in _COLUMNS]:
        advice = "" if "speaker" in rows[0] else " (if one says who is recorded, call it speaker)"
        inventory.note(f"left out of {LISTING}: {', '.join(unread)}{advice}")


def _add_files(inventory: Inventory, listing: Path, files: list[Path]) -> None:
    recordings = {name_key(recording.id): recording for recording in inventory.recordings}
    roles = {path: role for path in files if (role := _role(path, listing.parent))}
    by_dimension = any(dimension for _, _, dimension in roles.values())
    unlisted = {}
    for path in sorted(roles, key=lambda path: path.suffix.lower() in _SECOND_CHOICES):
        if by_dimension and roles[path] == ("raters", "", ""):
            continue
        if not (recording := recordings.get(name_key(path.stem))):
            unlisted[path.stem] = path
        elif path.suffix.lower() not in _SECOND_CHOICES or roles[path] not in recording.files:
            recording.add(path, *roles[path])
    near = {_loosely(stem): path for stem, path in unlisted.items()}
    for recording in inventory.recordings:
        if other := None if recording.files else near.get(_loosely(recording.id)):
            raise DataError(
                f"{listing}: it lists {recording.id!r}, but the files are called {other.stem!r}, "
                f"as in {other}. Spell the ids as the files do. A spreadsheet drops leading zeros "
                "unless the column is formatted as text."
            )
    if unlisted:
        inventory.note(
            f"left out, because {LISTING} does not list them: {', '.join(sorted(unlisted))}"
        )


def _loosely(id: str) -> str:
    """Spell an id without its leading zeros, punctuation or a file's extension."""
    return re.sub(r"\.(wav|csv|mp[34]|0)$|(?<!\d)0+(?=\d)|[\W_]", "", name_key(id))


def _role(path: Path, root: Path) -> tuple[str, str, str] | None:
    suffix = path.suffix.lower()
    match [part.lower() for part in path.parent.relative_to(root).parts]:
        case ["features", modality] if suffix in (*_TABLES, ".npy"):
            return "features", modality, ""
        case ["ratings", dimension] if suffix in (*_TABLES, ".annotation~"):
            return "raters", "", dimension
        case ["ratings"] if suffix in _TABLES:
            return "raters", "", ""
        case ["audio"] if suffix in (".wav", ".flac", ".ogg", ".mp3", ".aiff", ".aif"):
            return "audio", "", ""
    return None


def _add_statements(inventory: Inventory, path: Path) -> None:
    inventory.descriptions.append(path)
    inventory.statements = parse_statements(listings.read_toml(path), path)
    folders = {("features", modality) for modality in inventory.modalities}
    folders |= {("ratings", name) for r in inventory.recordings for *_, name in r.files if name}
    for section in inventory.statements.keys() - {(), ("features",), ("ratings",)} - folders:
        known = ", ".join(sorted(map(".".join, folders)))
        raise DataError(f"{path}: [{'.'.join(section)}] is none of the folders read: {known}")
