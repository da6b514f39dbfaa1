"""Find the files of a plain folder: anyone's own emotion corpus."""

from pathlib import Path

import numpy as np

from affectlib.corpus import Source
from affectlib.datasets import listings
from affectlib.datasets.inventory import Inventory, RecordingFiles
from affectlib.datasets.listings import SETTINGS, SOUNDS, TABLES, name_key
from affectlib.datasets.tables.stated import parse_statements
from affectlib.errors import DataError

LISTING = "recordings.csv"
_COLUMNS = ("id", "partition", "speaker", "gender", "stimulus")
_TABLES = (*TABLES, ".arff")
# Read only where no table or WAV file has the same role.
_SECOND_CHOICES = (".npy", ".annotation~", *SOUNDS[1:])


def folder_inventory(root: Path, files: list[Path]) -> Inventory | None:
    """Return the plain folder among ``files``, or None if there is no ``recordings.csv``."""
    if not (listing := listings.find_listing(root, files, LISTING)):
        return None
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
    stimuli = listings.spelt_alike([row.get("stimulus", "") for row in rows])
    for row, speaker, stimulus in zip(
        rows, listings.parse_speakers(rows, path), stimuli, strict=True
    ):
        partition, gender = listings.parse_partition(row, path), listings.parse_gender(row, path)
        inventory.recordings.append(
            RecordingFiles(row["id"], partition, speaker, gender, stimulus or None)
        )
    for note in listings.unread_columns(path, rows[0], _COLUMNS):
        inventory.note(note)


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
    fileless = (recording.id for recording in inventory.recordings if not recording.files)
    listings.refuse_misspelt_ids(listing, fileless, unlisted.values())
    if unlisted:
        inventory.note(
            f"left out, because {LISTING} does not list them: {', '.join(sorted(unlisted))}"
        )


def _role(path: Path, root: Path) -> tuple[str, str, str] | None:
    suffix = path.suffix.lower()
    match [part.lower() for part in path.parent.relative_to(root).parts]:
        case ["features", modality] if suffix in (*_TABLES, ".npy"):
            return "features", modality, ""
        case ["ratings", dimension] if suffix in (*_TABLES, ".annotation~"):
            return "raters", "", dimension
        case ["ratings"] if suffix in _TABLES:
            return "raters", "", ""
        case ["audio"] if suffix in SOUNDS:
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
