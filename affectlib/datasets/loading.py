"""Load an emotion corpus from a folder, whichever layout it has."""

import os
import re
from dataclasses import replace
from pathlib import Path

from affectlib.corpus import Corpus
from affectlib.datasets.folder import LISTING, folder_inventory
from affectlib.datasets.inventory import MARKER, Inventory, list_files
from affectlib.datasets.listings import name_key, read_genders
from affectlib.datasets.recola import recola_inventory
from affectlib.datasets.recordings import Reading
from affectlib.errors import DataError

type PathLike = str | os.PathLike[str]


def load_corpus(path: PathLike, genders: PathLike | None = None) -> Corpus:
    """Load any RECOLA release, or a plain folder, with everything on the ratings' clock.

    Each table is parsed once; after that, large features are memory-mapped from the cache.
    The rules that were applied, such as filling gaps, are listed in ``corpus.source.notes``.
    A plain folder with no features gets them from its audio.

    Parameters
    ----------
    path : path
        The corpus's folder.
    genders : path, optional
        A CSV file with the columns ``id`` and ``gender``.

    Raises
    ------
    DataError
        If the layout is unknown, or a file is damaged or cannot be aligned.
    """
    inventory = take_inventory(path, genders)
    reading = Reading(inventory)
    if reading.corpus is None:
        raise DataError("\n".join(reading.problems))
    if inventory.modalities:
        return reading.corpus
    from affectlib.features import features_from_audio  # slow to import

    return features_from_audio(reading.corpus)


def take_inventory(path: PathLike, genders: PathLike | None = None) -> Inventory:
    """Recognise a folder's layout and list its files, without reading features or ratings."""
    root = Path(path).expanduser()
    files = list_files(root)
    inventory = folder_inventory(root, files) or recola_inventory(root, files)
    if inventory is None:
        raise DataError(f"{root}: {_why_unknown(files)}")
    read, markers = inventory.files, (path for path in files if path.name == MARKER)
    if marked := [m for m in markers if any(path.is_relative_to(m.parent) for path in read)]:
        inventory.descriptions += marked
        name = inventory.source.name if inventory.source.release else "plain folder"
        inventory.source = replace(inventory.source, name=name, kind="simulated")
    if genders is not None:
        _add_genders(inventory, Path(genders).expanduser())
    return inventory


def _add_genders(inventory: Inventory, path: Path) -> None:
    genders, recordings = read_genders(path), inventory.recordings
    if not any(name_key(r.id) in genders or r.gender for r in recordings):
        raise DataError(f"{path}: it names none of the recordings, such as {recordings[0].id}")
    if unknown := sorted(genders.keys() - {name_key(recording.id) for recording in recordings}):
        inventory.note(f"{path.name} names recordings that are not here: {', '.join(unknown)}")
    for recording in recordings:
        recording.gender = genders.get(name_key(recording.id)) or recording.gender


def _why_unknown(files: list[Path]) -> str:
    if any(re.match(r"(?i)\d{3}_(P\.|TRANSCRIPT)|interviews\.csv", path.name) for path in files):
        return "it holds interviews, not an emotion corpus; use --depression-corpus"
    unknown = (
        "it is not a corpus that affectlib knows. Expected RECOLA's folders (such as "
        f"features_audio and ratings_gold_standard), DAIC-WOZ, or a {LISTING} for your own corpus."
    )
    archives = [path.name for path in files if path.suffix.lower() in (".zip", ".gz", ".7z")]
    return f"{unknown} Unpack {archives[0]} first." if archives else unknown
