"""The one reader of CSV and ARFF files. Cached functions live here, beside what they call."""

from affectlib.datasets.tables.reader import read_table

__all__ = ["read_table"]
