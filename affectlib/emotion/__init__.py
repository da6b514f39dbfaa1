"""Systems that predict continuous ratings. Each has ``fit(corpus)`` and ``predict(corpus)``."""

from affectlib.emotion.calibration import Calibrated
from affectlib.emotion.delay import binomial_filter, realign
from affectlib.emotion.feature_fusion import FeatureFusion, linear_svr
from affectlib.emotion.first_stage import FirstStage
from affectlib.emotion.gender import PerGender
from affectlib.emotion.preprocessing import add_smoothed, scale_by_speaker
from affectlib.emotion.recommended import Recommended
from affectlib.emotion.search import Average, StepSearch
from affectlib.emotion.selection import (
    ChangePartition,
    LargeChanges,
    RandomFrames,
    change_partitions,
    kept_share,
    large_changes,
)
from affectlib.emotion.stacking import DecisionFusion, OAFusion, OARegression
from affectlib.emotion.sweep import delay_scores, delay_sweep, measured_lag
from affectlib.tuning import BestOf

__all__ = [
    "Average",
    "BestOf",
    "Calibrated",
    "ChangePartition",
    "DecisionFusion",
    "FeatureFusion",
    "FirstStage",
    "LargeChanges",
    "OAFusion",
    "OARegression",
    "PerGender",
    "RandomFrames",
    "Recommended",
    "StepSearch",
    "add_smoothed",
    "binomial_filter",
    "change_partitions",
    "delay_scores",
    "delay_sweep",
    "kept_share",
    "large_changes",
    "linear_svr",
    "measured_lag",
    "realign",
    "scale_by_speaker",
]
