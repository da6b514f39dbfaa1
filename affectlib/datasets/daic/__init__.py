"""DAIC-WOZ: its reader, its check and its simulator."""

from affectlib.datasets.daic.check import check_daic
from affectlib.datasets.daic.reader import is_daic, load_interviews
from affectlib.datasets.daic.simulate import simulate_interviews
from affectlib.datasets.daic.writer import write_daic

__all__ = ["check_daic", "is_daic", "load_interviews", "simulate_interviews", "write_daic"]
