"""Readers for licensed and users' own corpora, the open data, and the simulators."""

from affectlib.datasets.gold import gold_standard
from affectlib.datasets.loading import load_corpus
from affectlib.datasets.open_data import (
    FORREST_COLUMNS,
    OPEN_DATA,
    OpenDataUnavailableError,
    Utterance,
    fetch,
    load_ceap,
    load_emodb,
    load_forrest,
    load_green,
    load_tension,
    load_vgmidi,
)
from affectlib.datasets.predictions import write_predictions
from affectlib.datasets.segments import time_blocks
from affectlib.datasets.simulation import (
    EmotionEffects,
    simulate_folder,
    simulate_recola,
    write_simulated,
)

__all__ = [
    "FORREST_COLUMNS",
    "OPEN_DATA",
    "EmotionEffects",
    "OpenDataUnavailableError",
    "Utterance",
    "fetch",
    "gold_standard",
    "load_ceap",
    "load_corpus",
    "load_emodb",
    "load_forrest",
    "load_green",
    "load_tension",
    "load_vgmidi",
    "simulate_folder",
    "simulate_recola",
    "time_blocks",
    "write_predictions",
    "write_simulated",
]
