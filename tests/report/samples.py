"""Sources, scores and filled tables for the tests of affectlib.report."""

import numpy as np

from affectlib import report
from affectlib.corpus import Source
from affectlib.intervals import Score

SIMULATED = Source("RECOLA", "simulated", "2015")
RECOLA = Source("RECOLA", "licensed", "2015")
FORREST = Source("forrest", "open")


def score(value, reach=0.1):
    """A score whose interval is almost exactly value +- reach."""
    return Score(value, tuple("abcdefghi"), value + reach * np.repeat([-1.0, 1.0], 50))


def filled(paper, number, source, protocol="paper", value=None):
    table = report.PaperTable(paper, number, source, protocol)
    for row, column in report.published(paper, number):
        if not row.startswith("Baseline"):
            table[row, column] = score(0.5) if value is None else value
    return table
