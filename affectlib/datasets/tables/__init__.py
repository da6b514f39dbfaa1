"""The one reader of CSV and ARFF files, and the rules for what their rows and columns mean."""

from affectlib.datasets.tables.reader import read_table

__all__ = ["read_table"]
