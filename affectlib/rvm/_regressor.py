"""The relevance vector regressor."""

from collections.abc import Sequence
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin

from affectlib.rvm._base import KernelEstimator, trace_of
from affectlib.rvm._cholesky import inverse_root
from affectlib.rvm._design import FrameDesign, require_finite
from affectlib.rvm._gram import Solution, regress
from affectlib.rvm._lags import PIECE_SIZE
from affectlib.rvm._threads import spread


class RVMRegressor(RegressorMixin, KernelEstimator):
    r"""Sparse Bayesian regression by the sequential algorithm of :cite:t:`tipping2003`.

    The model is :math:`y = \Phi w + b + \epsilon`, with a zero-mean Gaussian prior of its own
    precision on each weight. Each step adds, re-estimates or deletes the one basis function
    that raises the evidence most. The fit never copies floating-point ``X``.

    Parameters
    ----------
    max_iter : int
        Most steps to take. After ``k`` steps the model has at most ``k + 1`` basis functions, so
        this is also a feature budget. The default is enough to converge.
    rules : {"guarded", "textbook"}
        The guarded rules admit a column only if it beats the best that chance would offer, and
        before stopping they try columns that help only together. The textbook rules are Tipping
        and Faul's, which the papers' tables use. They can stop too early or fit the noise.
    fit_intercept : bool
        Centre the basis functions and the target. Tipping and Faul do not.
    kernel : {None, "rbf", "linear", "poly", "sigmoid", "precomputed"} or callable
        With None the basis functions are the columns of ``X``, as in the papers. Otherwise
        there is one for each training sample, of which there may be 30,000. A callable takes
        two matrices of samples and returns their kernel matrix.
    gamma : float or "scale"
        Kernel coefficient; ``"scale"`` is ``1 / (n_features * X.var())``.
    degree : int
        Of the polynomial kernel.
    coef0 : float
        Constant term of the polynomial and sigmoid kernels.

    Attributes
    ----------
    weights_ : ndarray of shape (n_basis_functions,)
        Posterior mean of the weights, zero outside ``active_``.
    coef_ : ndarray of shape (n_features,) or (n_basis_functions,)
        With the linear kernel, the weight that this gives each feature. Otherwise ``weights_``.
    intercept_ : float
    active_ : ndarray of shape (n_active,)
        The columns (with a kernel, the training rows) that were kept, in rising order.
    alpha_ : ndarray of shape (n_active,)
        Prior precisions of their weights.
    sigma_ : ndarray of shape (n_active, n_active)
        Posterior covariance of their weights.
    noise_std_ : float
        In the units of ``y``.
    n_iter_ : int
    converged_ : bool
        Whether the fit stopped of its own accord.
    """

    def fit(self, X: ArrayLike | FrameDesign, y: ArrayLike) -> Self:
        """Fit to ``X`` of shape (n_samples, n_features) and ``y`` of shape (n_samples,)."""
        checked, targets = self._check_training(X, y, numeric=True)
        problem = np.arange(len(targets)), targets
        basis, textbook = self._training_basis(checked), self.rules == "textbook"
        (solution,) = regress(basis, [problem], self.fit_intercept, self.max_iter, textbook)
        self._keep_vectors(solution.steps)
        return self._adopt(solution)

    def _adopt(self, solution: Solution) -> Self:
        self._solution = solution
        problem, last = solution.problem, solution.steps[-1]
        order = np.argsort(last.active)
        self.active_ = last.active[order]
        unit = problem.gain[self.active_] * problem.target_scale
        weights = np.zeros(len(problem.gain))
        weights[self.active_] = last.mean[order] * unit
        self._set_weights(weights)
        self.intercept_ = float(problem.target_centre - weights @ problem.centre)
        self.noise_std_ = float(problem.target_scale / np.sqrt(last.beta))
        slots = np.searchsorted(solution.used, self.active_)
        root = inverse_root(solution.gram[np.ix_(slots, slots)], last.alpha[order] / last.beta)
        self._root = root * problem.gain[self.active_]  # of the covariance, over the noise's
        with np.errstate(over="ignore"):  # squares of extreme scales; predictions avoid them
            self.alpha_ = last.alpha[order] / unit / unit
            self.sigma_ = (self.noise_std_ * self._root).T @ (self.noise_std_ * self._root)
        self.n_iter_ = len(solution.steps) - 1
        self.converged_ = last.action == "stop"
        return self

    def _rewind(self) -> None:
        self._adopt(self._solution._replace(steps=self._solution.steps[: self.max_iter + 1]))

    @property
    def trace_(self) -> pd.DataFrame:
        """Each step's ``action``, ``column``, ``n_active`` and ``log_evidence``.

        The actions are start, add, re-estimate, delete, noise (only the noise moved), stop and,
        under the textbook rules, refuse (a near copy). ``column`` is -1 where there is none.
        """
        return trace_of(self._solution.steps)

    def predict(
        self, X: ArrayLike | FrameDesign, return_std: bool = False
    ) -> np.ndarray | tuple[np.ndarray, np.ndarray]:
        """Return the predictive mean, shape (n_samples,).

        With ``return_std``, also the predictive standard deviation, noise included.
        """
        checked = self._check_query(X)
        problem = self._solution.problem
        mean, doubt = np.zeros((2, len(checked)))
        for rows, values in self._active_chunks(checked, problem.centre):
            mean[rows] = self._mean(values)
            if return_std:
                doubt[rows] = np.square(self._root @ values).sum(axis=0)
        if not return_std:
            return mean
        return mean, self.noise_std_ * np.sqrt(1 + problem.centred / problem.n_rows + doubt)

    def _mean(self, centred: np.ndarray) -> np.ndarray:
        return self.weights_[self.active_] @ centred + self._solution.problem.target_centre


def predict_together(fits: Sequence[RVMRegressor], design: FrameDesign) -> np.ndarray:
    """Return several fits' means, shape (len(fits), n_rows), gathering each column once."""
    for fit in fits:
        fit._check_query(design)
    columns = np.unique(np.concatenate([fit.active_ for fit in fits]))
    slots = [np.searchsorted(columns, fit.active_) for fit in fits]
    means = np.empty((len(fits), len(design)))

    def fill(chunks: Sequence[tuple[slice, FrameDesign]]) -> None:
        for rows, chunk in chunks:
            values = require_finite(chunk.columns(columns), columns)
            for mean, fit, own in zip(means, fits, slots, strict=True):
                centred = values[own]
                centred -= fit._solution.problem.centre[fit.active_, None]
                mean[rows] = fit._mean(centred)

    chunks = list(design.chunks(max(1024, PIECE_SIZE // max(1, len(columns)))))
    list(spread(fill, chunks, len(design) * len(columns), fewest=1))
    return means
