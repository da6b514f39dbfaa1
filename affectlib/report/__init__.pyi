from . import claims, records
from .diagrams import diagram
from .exercises import check
from .figures import figure, slider
from .missing import Missing, optional
from .outputs import attempt, direction, evidence, glue, note, prose
from .paper_tables import PaperTable
from .papers import published
from .plots import plot_scores, plot_traces
from .runs import Run, start, usable_modalities
from .style import COLOURS, PALETTE, WIDTH
from .table_settings import Settings, settings
from .tables import Table, frame

__all__ = [
    "COLOURS",
    "PALETTE",
    "WIDTH",
    "Missing",
    "PaperTable",
    "Run",
    "Settings",
    "Table",
    "attempt",
    "check",
    "claims",
    "diagram",
    "direction",
    "evidence",
    "figure",
    "frame",
    "glue",
    "note",
    "optional",
    "plot_scores",
    "plot_traces",
    "prose",
    "published",
    "records",
    "settings",
    "slider",
    "start",
    "usable_modalities",
]
