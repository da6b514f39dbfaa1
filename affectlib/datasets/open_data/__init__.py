"""Openly licensed recordings of real people: their download and their readers."""

from affectlib.datasets.open_data.download import OPEN_DATA, OpenDataUnavailableError, fetch
from affectlib.datasets.open_data.emodb import Utterance, load_emodb
from affectlib.datasets.open_data.forrest import FORREST_COLUMNS, load_forrest
from affectlib.datasets.open_data.green import load_green

__all__ = [
    "FORREST_COLUMNS",
    "OPEN_DATA",
    "OpenDataUnavailableError",
    "Utterance",
    "fetch",
    "load_emodb",
    "load_forrest",
    "load_green",
]
