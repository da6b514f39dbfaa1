from . import claims, records
from .diagrams import diagram
from .figures import figure, slider
from .modalities import usable_modalities
from .outputs import attempt, evidence, glue, note
from .paper_tables import PaperTable
from .papers import published
from .plots import plot_scores, plot_traces
from .runs import Run, start
from .style import COLOURS, PALETTE
from .table_settings import Settings, settings
from .tables import Table, frame

__all__ = [
    "COLOURS",
    "PALETTE",
    "PaperTable",
    "Run",
    "Settings",
    "Table",
    "attempt",
    "claims",
    "diagram",
    "evidence",
    "figure",
    "frame",
    "glue",
    "note",
    "plot_scores",
    "plot_traces",
    "published",
    "records",
    "settings",
    "slider",
    "start",
    "usable_modalities",
]
