"""Say what a corpus folder is, what was understood of it, and what is wrong with it."""

import os

from affectlib.check.emotion import check_emotion
from affectlib.check.interviews import check_daic
from affectlib.check.report import CheckReport
from affectlib.datasets.interviews import holds_interviews
from affectlib.datasets.loading import take_inventory
from affectlib.errors import DataError

__all__ = ["CheckReport", "check"]


def check(
    folder: str | os.PathLike[str], genders: str | os.PathLike[str] | None = None
) -> CheckReport:
    """Check a copy of RECOLA or DAIC-WOZ, a plain folder or a plain interview folder.

    Every file is read in full, by the code that loads it, so a folder that passes will load, and
    from the cache. Faults are reported, not raised.

    Parameters
    ----------
    folder : path
    genders : path, optional
        As for `load_corpus`.
    """
    try:
        inventory = take_inventory(folder, genders)
    except DataError as error:
        if holds_interviews(folder):
            return check_daic(folder)
        return CheckReport(None, False, [str(error)])
    return check_emotion(inventory)
