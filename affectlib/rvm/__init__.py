"""Relevance vector machines: one sequential solver, and the estimators on it."""

from affectlib.rvm._classifier import RVMClassifier
from affectlib.rvm._design import Block, FrameDesign
from affectlib.rvm._dispatch import fit_each, is_scale_free, predict_design, predict_each
from affectlib.rvm._regressor import RVMRegressor
from affectlib.rvm._staircase import StaircaseRegressor

__all__ = [
    "Block",
    "FrameDesign",
    "RVMClassifier",
    "RVMRegressor",
    "StaircaseRegressor",
    "fit_each",
    "is_scale_free",
    "predict_design",
    "predict_each",
]
