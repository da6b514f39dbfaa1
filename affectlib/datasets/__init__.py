"""Readers for licensed and users' own corpora, the open data, and the simulators."""

from affectlib.datasets.gold import gold_standard
from affectlib.datasets.simulation import EmotionEffects, simulate_folder, simulate_recola

__all__ = ["EmotionEffects", "gold_standard", "simulate_folder", "simulate_recola"]
