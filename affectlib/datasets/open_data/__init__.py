"""Public recordings of real people: their download and their readers."""

from affectlib.datasets.open_data.ceap import load_ceap
from affectlib.datasets.open_data.download import OPEN_DATA, OpenDataUnavailableError, fetch
from affectlib.datasets.open_data.emodb import Utterance, load_emodb
from affectlib.datasets.open_data.forrest import FORREST_COLUMNS, load_forrest
from affectlib.datasets.open_data.green import load_green
from affectlib.datasets.open_data.music import load_tension, load_vgmidi

__all__ = [
    "FORREST_COLUMNS",
    "OPEN_DATA",
    "OpenDataUnavailableError",
    "Utterance",
    "fetch",
    "load_ceap",
    "load_emodb",
    "load_forrest",
    "load_green",
    "load_tension",
    "load_vgmidi",
]
