"""What the estimators have in common: input checks, kernels, and rewinding a fit."""

import copy
from collections.abc import Callable, Iterator, Sequence
from numbers import Integral, Real
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.utils import Tags, check_scalar
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from affectlib.rvm._design import FrameDesign, as_design, require_finite
from affectlib.rvm._solver import Step

type Rules = Literal["guarded", "textbook"]

MAX_ITER = 10_000
MAX_KERNEL_SAMPLES = 30_000  # a kernel matrix of 7.2 GB
_FLOATS = [np.float64, np.float32]


def trace_of(steps: Sequence[Step]) -> pd.DataFrame:
    """Tabulate steps, one a row; row 0 is the start."""
    rows = [(s.action, s.column, len(s.active), s.log_evidence) for s in steps]
    columns = ["action", "column", "n_active", "log_evidence"]
    return pd.DataFrame(rows, columns=columns).rename_axis("step")


def used_columns(steps: Sequence[Step]) -> np.ndarray:
    """Return the columns that were in the model at any step, in rising order."""
    return np.unique(np.concatenate([step.active for step in steps]))


def centred_chunks(
    design: FrameDesign, columns: np.ndarray, centre: np.ndarray
) -> Iterator[tuple[slice, np.ndarray]]:
    """Yield slices of rows, and the centred ``columns`` on them: shape (len(columns), rows)."""
    for rows, part in design.chunks(max(1024, 2**22 // max(1, len(columns)))):
        values = require_finite(part.columns(columns), columns)
        values -= centre[:, None]
        yield rows, values


class SequentialEstimator(BaseEstimator):
    """An estimator that is fitted one step at a time, on an array or a `FrameDesign`."""

    max_iter: int
    rules: Rules

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "rules" not in state:  # pickled by 0.2.0
            self.rules = "textbook"
            if "n_iter_" in state:
                self._rewind()

    def at_step(self, step: int) -> Self:
        """Return a fitted copy that equals a fit with ``max_iter=step``, without refitting.

        Parameters
        ----------
        step : int
            From 0, the starting model, to ``max_iter``.
        """
        check_is_fitted(self)
        check_scalar(step, "step", Integral, min_val=0, max_val=self.max_iter)
        rewound = copy.copy(self)
        rewound.max_iter = step
        rewound._rewind()
        return rewound

    def _rewind(self) -> None:
        """Forget the steps after ``max_iter``, and set the fitted attributes from the last."""
        raise NotImplementedError

    def _check_parameters(self) -> None:
        check_scalar(self.max_iter, "max_iter", Integral, min_val=0)
        if self.rules not in ("guarded", "textbook"):
            raise ValueError(f"rules is {self.rules!r}, not 'guarded' or 'textbook'")

    def _check_training(
        self, X: ArrayLike | FrameDesign, y: ArrayLike, numeric: bool
    ) -> tuple[np.ndarray | FrameDesign, np.ndarray]:
        self._check_parameters()
        if isinstance(X, FrameDesign):
            targets = validate_data(self, y=y, y_numeric=numeric)
            check_consistent_length(range(len(X)), targets)
            self.n_features_in_ = X.shape[1]
            checked = X
        else:
            # The solver's first pass finds NaN and infinity.
            checked, targets = validate_data(
                self, X, y, dtype=_FLOATS, ensure_all_finite=False, y_numeric=numeric
            )
        return checked, targets.astype(float) if numeric else targets

    def _check_query(self, X: ArrayLike | FrameDesign) -> np.ndarray | FrameDesign:
        check_is_fitted(self)
        if not isinstance(X, FrameDesign):
            return validate_data(self, X, dtype=_FLOATS, reset=False)
        if X.shape[1] != self.n_features_in_:
            raise ValueError(f"X has {X.shape[1]} features, but the fit had {self.n_features_in_}")
        return X


class KernelEstimator(SequentialEstimator):
    """An RVM whose basis functions are the columns of X, or kernels on its training rows."""

    active_: np.ndarray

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
    ) -> None:
        self.max_iter = max_iter
        self.rules = rules
        self.fit_intercept = fit_intercept
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        return tags

    @property
    def relevance_vectors_(self) -> np.ndarray:
        """With a kernel, the training rows that were kept: shape (n_active, n_features)."""
        if not self._computes_kernel:
            raise AttributeError("relevance_vectors_ needs a kernel that is not precomputed")
        return self._vectors[np.searchsorted(self._vector_rows, self.active_)]

    def _set_weights(self, weights: np.ndarray) -> None:
        """Keep the basis functions' weights, and with a linear kernel give the features' too."""
        self.weights_ = self.coef_ = weights
        if self.kernel == "linear":
            self.coef_ = weights[..., self.active_] @ self.relevance_vectors_

    @property
    def _computes_kernel(self) -> bool:
        return self.kernel not in (None, "precomputed")

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_scalar(self.fit_intercept, "fit_intercept", (bool, np.bool_))
        if self.gamma != "scale":
            check_scalar(self.gamma, "gamma", Real, min_val=0, include_boundaries="neither")

    def _kernel(self, X: np.ndarray, vectors: np.ndarray) -> np.ndarray:
        if callable(self.kernel):
            return self.kernel(X, vectors)
        if self.kernel == "rbf":  # its distances come from products, which cancel far from zero
            X, vectors = X - self._origin, vectors - self._origin
        options: dict[str, Any] = {"gamma": self._gamma, "degree": self.degree, "coef0": self.coef0}
        return pairwise_kernels(X, vectors, metric=self.kernel, filter_params=True, **options)

    def _training_basis(self, X: np.ndarray | FrameDesign) -> FrameDesign:
        if self.kernel == "precomputed" and X.shape[0] != X.shape[1]:
            require_finite(np.asarray(X).T, range(X.shape[1]))
            raise ValueError(f"a precomputed kernel must be a square matrix, not {X.shape}")
        if not self._computes_kernel:
            return as_design(X)
        if len(X) > MAX_KERNEL_SAMPLES:
            raise ValueError(
                f"a kernel on {len(X)} samples needs {8e-9 * len(X) ** 2:.0f} GB, and the limit is "
                f"{MAX_KERNEL_SAMPLES} samples: use fewer, or kernel=None"
            )
        self._vectors = rows = np.asarray(X, dtype=float)
        require_finite(rows.T, range(rows.shape[1]))
        self._origin = rows.mean(axis=0)
        self._gamma: Any = self.gamma
        if self.gamma == "scale":
            self._gamma = 1 / (rows.shape[1] * rows.var() or 1)
        return as_design(self._kernel(rows, rows))

    def _keep_vectors(self, steps: Sequence[Step]) -> None:
        if self._computes_kernel:
            self._vector_rows = used_columns(steps)
            self._vectors = self._vectors[self._vector_rows]

    def _active_chunks(
        self, X: np.ndarray | FrameDesign, centre: np.ndarray
    ) -> Iterator[tuple[slice, np.ndarray]]:
        """Yield slices of rows, and the centred active basis functions on them."""
        columns = self.active_
        if self._computes_kernel and len(columns):
            X = self._kernel(np.asarray(X, dtype=float), self.relevance_vectors_)
            columns = np.arange(len(columns))
        return centred_chunks(as_design(X), columns, centre[self.active_])
