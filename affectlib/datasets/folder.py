"""Find the files of a plain folder: anyone's own emotion corpus."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from affectlib.corpus import Source
from affectlib.datasets.inventory import Inventory, RecordingFiles
from affectlib.datasets.listings import name_key, parse_gender, read_listing
from affectlib.errors import DataError

LISTING = "recordings.csv"
MAX_RECORDINGS = 10_000
_PARTITIONS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("dev", "devel", "development", "val", "valid", "validation"), "dev"),
    **dict.fromkeys(("test", "testing"), "test"),
}
_TABLES = (".csv", ".tsv", ".txt", ".arff")


def folder_inventory(root: Path, files: list[Path]) -> Inventory | None:
    """Return the plain folder among ``files``, or None if there is no ``recordings.csv``."""
    listings = [path for path in files if path.name.lower() == LISTING]
    if not listings:
        return None
    listing, *others = sorted(listings, key=lambda path: len(path.parts))
    if others and listing.parent != root:
        raise DataError(f"{root}: it holds more than one corpus; name one, as in {listing.parent}")
    recordings = _listed(listing)
    unlisted = set()
    for path in files:
        if path.is_relative_to(listing.parent) and (role := _role(path, listing.parent)):
            if recording := recordings.get(name_key(path.stem)):
                recording.add(path, *role)
            else:
                unlisted.add(path.stem)
    source = Source()
    if unlisted:
        note = f"not read, because {LISTING} does not list them: {', '.join(sorted(unlisted))}"
        source = replace(source, notes=(note,))
    modalities = sorted({name for r in recordings.values() for _, name, _ in r.files if name})
    return Inventory(root, source, list(recordings.values()), modalities, _mean_rating)


def _mean_rating(raters: np.ndarray) -> np.ndarray:
    return raters.mean(axis=1)


def _listed(path: Path) -> dict[str, RecordingFiles]:
    rows = read_listing(path, ["partition"])
    if not 0 < len(rows) <= MAX_RECORDINGS:
        raise DataError(f"{path}: it lists {len(rows):,} recordings, not 1 to {MAX_RECORDINGS:,}")
    recordings = {}
    speakers: dict[str, str] = {}  # "Ann" and "ann" are one person, who must not leak
    for row in rows:
        id, written = row["id"], row["partition"]
        if (partition := _PARTITIONS.get(written.lower())) is None:
            raise DataError(f"{path}: the partition of {id} is {written!r}, not train, dev or test")
        if not (speaker := row.get("speaker", id)) and any(r["speaker"] for r in rows):
            raise DataError(f"{path}: {id} has no speaker, although other recordings have")
        speaker = speakers.setdefault(name_key(speaker), speaker)
        recordings[name_key(id)] = RecordingFiles(id, partition, speaker, parse_gender(row, path))
    return recordings


def _role(path: Path, root: Path) -> tuple[str, str, str] | None:
    suffix = path.suffix.lower()
    match [part.lower() for part in path.parent.relative_to(root).parts]:
        case ["features", modality] if suffix in _TABLES:
            return "features", modality, ""
        case ["ratings", dimension] if suffix in _TABLES:
            return "raters", "", dimension
        case ["audio"] if suffix == ".wav":
            return "audio", "", ""
    return None
