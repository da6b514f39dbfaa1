"""The one reader of CSV and ARFF files, and the rules for what their rows and columns mean."""

from affectlib.datasets.tables.gaps import lost_frames
from affectlib.datasets.tables.reader import read_table

__all__ = ["lost_frames", "read_table"]
