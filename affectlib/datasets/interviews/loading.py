"""Load a corpus of interviews from a folder, whichever layout it has."""

import os
from pathlib import Path

from affectlib.datasets.interviews.daic_woz import daic_inventory, is_daic
from affectlib.datasets.interviews.files import Inventory
from affectlib.datasets.interviews.folder import LISTING, folder_inventory
from affectlib.datasets.interviews.manifest import SPLIT_FILES
from affectlib.datasets.interviews.survey import survey
from affectlib.datasets.inventory import list_files
from affectlib.errors import DataError
from affectlib.interview import Interviews


def load_interviews(path: str | os.PathLike[str], labels: str = "2016") -> Interviews:
    """Load a plain interview folder, or DAIC-WOZ of either release, from zips or unpacked.

    Each audio and face file is read through once, so that a damaged one is found now; the verdict
    on an intact one is cached. An interview without a usable file of a kind that most others have
    is left out, and silent audio and an untracked face are not usable.
    The result's ``source`` names those, the label version, and each repair.

    Parameters
    ----------
    path : folder
    labels : {"2016", "2017"}
        For DAIC-WOZ. ``"2016"`` asks for the paper's labels. Today's download has them rebuilt by
        a guessed rule if that gives the paper's dev counts, and otherwise keeps its own.
        ``"2017"`` takes a PHQ-8 score of 10 or more as depressed.

    Raises
    ------
    DataError
        If the layout is unknown, or no training or no dev interview can be read.
    """
    return survey(take_inventory(path, labels)).interviews


def take_inventory(path: str | os.PathLike[str], labels: str = "2016") -> Inventory:
    """Recognise a folder's layout and list its interviews, without reading what was recorded."""
    if labels not in SPLIT_FILES:
        raise ValueError(f"labels is {labels!r}, not one of {tuple(SPLIT_FILES)}")
    root = Path(path).expanduser().absolute()
    return folder_inventory(root, list_files(root)) or daic_inventory(root, labels)


def holds_interviews(path: str | os.PathLike[str]) -> bool:
    """Say from its file names whether a folder is one for `load_interviews`."""
    try:
        files = list_files(Path(path).expanduser())
    except DataError:
        return False
    return any(file.name.lower() == LISTING for file in files) or is_daic(path)
