"""All that concerns DAIC-WOZ under one name: its reader, its check and its simulator."""

from affectlib.check.interviews import check_daic
from affectlib.datasets.interviews import load_interviews
from affectlib.datasets.interviews.daic_woz import is_daic
from affectlib.datasets.simulation.interview_layouts import write_daic
from affectlib.datasets.simulation.participants import simulate_interviews

__all__ = ["check_daic", "is_daic", "load_interviews", "simulate_interviews", "write_daic"]
