"""The relevance vector classifier."""

from collections.abc import Callable
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import expit, log_expit, softmax
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets

from affectlib.rvm._base import MAX_ITER, KernelEstimator, Rules, trace_of, used_columns
from affectlib.rvm._basis import Basis
from affectlib.rvm._bernoulli import Path, classify
from affectlib.rvm._design import FrameDesign


class RVMClassifier(ClassifierMixin, KernelEstimator):
    """Sparse Bayesian logistic classification, under Laplace's approximation.

    It takes the same steps as `RVMRegressor`. With more than two classes, each is told from the
    rest and the probabilities are normalised.

    Parameters
    ----------
    max_iter, rules, fit_intercept, kernel, gamma, degree, coef0
        As for `RVMRegressor`.
    screen : bool
        With over 2,048 samples, rank the columns that could be added with the help of 1,024
        evenly spread rows, and score only the best eight exactly. A step may then add a column
        that is not quite the best; every column is scored before the fit stops of its own
        accord. The mode is also found less tightly. ``False`` is the exact algorithm, which is
        many times slower on wide data.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    weights_ : ndarray of shape (n_models, n_basis_functions)
        Posterior mode of the weights. There is one model for two classes, else one a class.
    coef_ : ndarray of shape (n_models, n_features) or (n_models, n_basis_functions)
        With the linear kernel, the weight that this gives each feature. Otherwise ``weights_``.
    intercept_ : ndarray of shape (n_models,)
    active_ : ndarray of shape (n_active,)
        The columns (with a kernel, the training rows) that any model kept, in rising order.
    n_iter_ : int
        Steps of the longest fit.
    converged_ : bool
        Whether every fit stopped of its own accord.
    """

    def __init__(
        self,
        max_iter: int = MAX_ITER,
        *,
        rules: Rules = "guarded",
        fit_intercept: bool = True,
        kernel: str | Callable | None = None,
        gamma: float | str = "scale",
        degree: int = 3,
        coef0: float = 1.0,
        screen: bool = True,
    ) -> None:
        super().__init__(
            max_iter,
            rules=rules,
            fit_intercept=fit_intercept,
            kernel=kernel,
            gamma=gamma,
            degree=degree,
            coef0=coef0,
        )
        self.screen = screen

    def fit(self, X: ArrayLike | FrameDesign, y: ArrayLike) -> Self:
        """Fit to ``X`` of shape (n_samples, n_features) and labels of shape (n_samples,)."""
        checked, labels = self._check_training(X, y, numeric=False)
        check_classification_targets(labels)
        classes, codes = np.unique(labels, return_inverse=True)
        if len(classes) < 2:
            raise ValueError("y has only one class, and a classifier needs at least two")
        members = codes == np.arange(len(classes) == 2, len(classes))[:, None]
        basis, textbook = self._training_basis(checked), self.rules == "textbook"
        paths = classify(basis, members, self.fit_intercept, self.max_iter, textbook, self.screen)
        if self.kernel is not None and self.fit_intercept and not textbook:
            paths = [_share_with_mirrors(path, basis) for path in paths]
        self._keep_vectors([step for path in paths for step in path.steps])
        return self._adopt(paths, classes)

    def _adopt(self, paths: list[Path], classes: np.ndarray) -> Self:
        self._paths, self.classes_ = paths, classes
        lasts = [path.steps[-1] for path in paths]
        self._centre, gain = paths[0].centre, paths[0].gain
        self.active_ = np.unique(np.concatenate([last.active for last in lasts]))
        weights = np.zeros((len(paths), len(gain)))
        for row, last in zip(weights, lasts, strict=True):
            row[last.active] = last.mean * gain[last.active]
        self._set_weights(weights)
        self._bias = np.array([last.bias for last in lasts])
        self.intercept_ = self._bias - weights @ self._centre
        self.n_iter_ = max(len(path.steps) for path in paths) - 1
        self.converged_ = all(last.action == "stop" for last in lasts)
        return self

    def _rewind(self) -> None:
        paths = [path._replace(steps=path.steps[: self.max_iter + 1]) for path in self._paths]
        self._adopt(paths, self.classes_)

    @property
    def trace_(self) -> pd.DataFrame:
        """As `RVMRegressor.trace_`; with over two classes, indexed by class and step."""
        traces = [trace_of(path.steps) for path in self._paths]
        if len(traces) == 1:
            return traces[0]
        return pd.concat(traces, keys=self.classes_, names=["class"])

    def decision_function(self, X: ArrayLike | FrameDesign) -> np.ndarray:
        """Return log odds: shape (n_samples,) for two classes, else (n_samples, n_classes)."""
        checked = self._check_query(X)
        logits = np.empty((len(checked), len(self.coef_)))
        for rows, values in self._active_chunks(checked, self._centre):
            logits[rows] = (self.weights_[:, self.active_] @ values).T + self._bias
        return logits[:, 0] if len(self.coef_) == 1 else logits

    def predict_proba(self, X: ArrayLike | FrameDesign) -> np.ndarray:
        """Return each class's probability at the posterior mode, shape (n_samples, n_classes)."""
        logits = self.decision_function(X)
        if logits.ndim == 1:
            return expit(np.column_stack([-logits, logits]))
        return softmax(log_expit(logits), axis=1)

    def predict(self, X: ArrayLike | FrameDesign) -> np.ndarray:
        """Return the most probable class, shape (n_samples,)."""
        logits = self.decision_function(X)
        return self.classes_[(logits > 0).astype(int) if logits.ndim == 1 else logits.argmax(1)]


def _share_with_mirrors(path: Path, design: FrameDesign) -> Path:
    """Split the weight of a lone kernel with its mirror image, if the training rows hold one.

    Once centred, the two are opposites on those rows, so the evidence cannot choose between them.
    Keeping only one would push the boundary between them towards its sample.
    """
    used = used_columns(path.steps)
    if len(used) != 1:
        return path
    basis = Basis(design, True, np.empty((0, len(design))))
    (cosines,) = basis.products(basis.columns(used))
    if cosines.min() > -1 + 1e-9:
        return path
    pair = np.append(used, cosines.argmin())
    steps = [
        step._replace(active=pair, alpha=step.alpha * [2, 2], mean=step.mean * [0.5, -0.5])
        if len(step.active)
        else step
        for step in path.steps
    ]
    return path._replace(steps=steps)
