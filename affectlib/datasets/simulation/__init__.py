"""The simulators and their writers: corpora in which the truth is known, because it was planted.

Those of interviews are slow to import, and are offered by `affectlib.datasets.daic`.
"""

from affectlib.datasets.simulation.effects import EmotionEffects
from affectlib.datasets.simulation.emotion import simulate_folder, simulate_recola
from affectlib.datasets.simulation.layouts import write_simulated

__all__ = ["EmotionEffects", "simulate_folder", "simulate_recola", "write_simulated"]
