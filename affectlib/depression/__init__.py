"""Depression classification after Huang et al. (2016): for research, not for screening."""

from affectlib.depression.extraction import Egemaps, Face, Features, Joined, Speech, Vtc, extract
from affectlib.depression.systems import (
    LogisticFusion,
    RegressionSystem,
    Search,
    VotingSystem,
    mean_f1,
)
from affectlib.depression.voting import (
    MeanThreshold,
    WindowVote,
    linear_svm,
    linear_svr,
    vtc_classifier,
)
from affectlib.depression.windows import vtc_windows
from affectlib.evaluation import evaluate, score

__all__ = [
    "Egemaps",
    "Face",
    "Features",
    "Joined",
    "LogisticFusion",
    "MeanThreshold",
    "RegressionSystem",
    "Search",
    "Speech",
    "VotingSystem",
    "Vtc",
    "WindowVote",
    "evaluate",
    "extract",
    "linear_svm",
    "linear_svr",
    "mean_f1",
    "score",
    "vtc_classifier",
    "vtc_windows",
]
