"""Staircase regression: classifiers at rising thresholds, and a regressor on their outputs."""

from collections.abc import Iterator
from dataclasses import replace
from numbers import Integral
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit
from sklearn.base import RegressorMixin, TransformerMixin
from sklearn.model_selection import check_cv
from sklearn.utils import check_scalar
from sklearn.utils.validation import _check_feature_names_in, check_is_fitted

from affectlib.rvm._base import MAX_ITER, Rules, SequentialEstimator, used_columns
from affectlib.rvm._basis import Basis, reciprocal, standardise
from affectlib.rvm._bernoulli import Path, classify
from affectlib.rvm._classifier import RVMClassifier
from affectlib.rvm._design import FrameDesign, as_design
from affectlib.rvm._gaussian import Problem
from affectlib.rvm._gram import regress_stored
from affectlib.rvm._regressor import RVMRegressor
from affectlib.rvm._threads import borrowed_threads


class StaircaseRegressor(RegressorMixin, TransformerMixin, SequentialEstimator):
    """RVM staircase regression (RVM-SR) of :cite:t:`huang2016`.

    The target is cut at equal percentiles. An `RVMClassifier` at each cut gives the probability
    of lying above it, and an `RVMRegressor` maps those probabilities to the target.

    Parameters
    ----------
    n_classes : int
        Gives ``n_classes - 1`` thresholds, or fewer where tied targets make some coincide.
    max_iter : int
        Most steps for each classifier and for the regressor. The paper uses 10 to 70; the
        default runs to convergence, which is slow on large data.
    split : {"all", "neighbours"}
        Train each classifier on everything below its threshold against everything above, or
        only on the two classes that meet there. The paper's wording allows either.
    cv : int or cross-validation splitter, optional
        By default the regressor learns from the classifiers' outputs on their own training
        rows. Otherwise it learns from held-out outputs; an integer gives that many consecutive
        folds.
    rules, fit_intercept, screen
        As for `RVMClassifier`.

    Attributes
    ----------
    thresholds_ : ndarray of shape (n_thresholds,)
        Rising. A target equal to a threshold is below it.
    classifiers_ : list of RVMClassifier
    regressor_ : RVMRegressor
        Takes the output of `transform`. None if the target is constant.
    n_iter_ : int
        Steps of the longest fit.
    """

    def __init__(
        self,
        n_classes: int = 10,
        max_iter: int = MAX_ITER,
        *,
        split: Literal["all", "neighbours"] = "all",
        cv: Any = None,
        rules: Rules = "guarded",
        fit_intercept: bool = True,
        screen: bool = True,
    ) -> None:
        self.n_classes = n_classes
        self.max_iter = max_iter
        self.split = split
        self.cv = cv
        self.rules = rules
        self.fit_intercept = fit_intercept
        self.screen = screen

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_scalar(self.n_classes, "n_classes", Integral, min_val=2)
        if self.split not in ("all", "neighbours"):
            raise ValueError(f"split is {self.split!r}, not 'all' or 'neighbours'")

    @borrowed_threads()
    def fit(
        self, X: ArrayLike | FrameDesign, y: ArrayLike, groups: ArrayLike | None = None
    ) -> Self:
        """Fit to ``X`` of shape (n_samples, n_features) and ``y`` of shape (n_samples,).

        ``groups``, such as each row's speaker, is passed to ``cv``.
        """
        checked, targets = self._check_training(X, y, numeric=True)
        design = as_design(checked)
        self._target_centre, length = standardise(targets, self.fit_intercept)
        self._target_scale = length / np.sqrt(len(targets))
        self.thresholds_ = _thresholds(targets, self.n_classes)
        self._paths: list[Path] = []
        if len(self.thresholds_):
            self._paths = self._classify(design, targets)
            standard = (targets - self._target_centre) / (self._target_scale or 1)
            self._moments = _StepMoments(
                [(self._paths, design, standard)]
                if self.cv is None
                else list(self._folds(design, targets, standard, groups))
            )
        else:
            Basis(design, True, targets[None])  # bad X is refused even though it is not needed
            self._target_centre = targets[0]
        self._rewind()
        return self

    def _classify(self, design: FrameDesign, targets: np.ndarray) -> list[Path]:
        options = self.fit_intercept, self.max_iter, self.rules == "textbook", self.screen
        above = targets > self.thresholds_[:, None]
        if self.split == "all":
            return classify(design, above, *options)
        classes, paths = above.sum(axis=0), []
        for number, labels in enumerate(above):
            rows = np.flatnonzero((classes == number) | (classes == number + 1))
            if not len(rows):
                raise ValueError("a fold has no rows next to a threshold: use fewer classes")
            paths += classify(design.take(rows), labels[None, rows], *options)
        return paths

    def _folds(
        self, design: FrameDesign, targets: np.ndarray, standard: np.ndarray, groups: Any
    ) -> Iterator[tuple[list[Path], FrameDesign, np.ndarray]]:
        for split in check_cv(self.cv).split(targets[:, None], targets, groups):
            train, test = map(np.sort, split)
            paths = self._classify(design.take(train), targets[train])
            yield paths, design.take(test), standard[test]

    def _rewind(self) -> None:
        self._paths = [p._replace(steps=p.steps[: self.max_iter + 1]) for p in self._paths]
        self.classifiers_, self.regressor_, self.n_iter_ = [], None, 0
        if not self._paths:
            return
        shared: dict[str, Any] = {"rules": self.rules, "fit_intercept": self.fit_intercept}
        for path in self._paths:
            classifier = RVMClassifier(self.max_iter, screen=self.screen, **shared)
            classifier.n_features_in_ = self.n_features_in_
            self.classifiers_.append(classifier._adopt([path], np.array([False, True])))
        problem, gram = self._moments.problem(self.max_iter, self.fit_intercept)
        problem = replace(
            problem,
            target_centre=self._target_centre + problem.target_centre * self._target_scale,
            target_scale=problem.target_scale * self._target_scale,
        )
        self.regressor_ = RVMRegressor(self.max_iter, **shared)
        self.regressor_.n_features_in_ = len(self._paths)
        self.regressor_._adopt(
            regress_stored(problem, gram, self.max_iter, self.rules == "textbook")
        )
        self.n_iter_ = max(model.n_iter_ for model in [*self.classifiers_, self.regressor_])

    def _probabilities(self, X: ArrayLike | FrameDesign) -> np.ndarray:
        design = as_design(self._check_query(X))
        logits = np.empty((len(design), len(self.classifiers_)))
        for slot, classifier in enumerate(self.classifiers_):
            logits[:, slot] = classifier.decision_function(design)
        return expit(logits)

    def transform(self, X: ArrayLike | FrameDesign) -> np.ndarray:
        """Return the probability of lying above each threshold: (n_samples, n_thresholds)."""
        return self._probabilities(X)

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> np.ndarray:
        """Name the columns of `transform`."""
        check_is_fitted(self)
        _check_feature_names_in(self, input_features, generate_names=False)
        return np.array([f"above_{number}" for number in range(len(self.thresholds_))], object)

    def predict(self, X: ArrayLike | FrameDesign) -> np.ndarray:
        """Return the predicted target, shape (n_samples,)."""
        probabilities = self._probabilities(X)
        if self.regressor_ is None:
            return np.full(len(probabilities), self._target_centre)
        return np.asarray(self.regressor_.predict(probabilities))


def _thresholds(targets: np.ndarray, n_classes: int) -> np.ndarray:
    """Cut at equal percentiles, so that every class has a member however many targets tie."""
    ordered, n_classes = np.sort(targets), min(n_classes, len(targets))
    # Means of the same ratings can differ by rounding, and must not be cut apart.
    gaps = np.flatnonzero(np.diff(ordered) > 1e-9 * np.ptp(ordered))
    if not len(gaps):
        return np.empty(0)
    ranks = (np.arange(1, n_classes) * len(ordered) - 1) // n_classes
    return ordered[np.unique(gaps[np.searchsorted(gaps, ranks).clip(max=len(gaps) - 1)])]


class _StepMoments:
    """Means and co-moments of the classifiers' outputs and the target, after every step.

    They let the regressor be fitted for any step count without keeping the training data.
    """

    def __init__(self, parts: list[tuple[list[Path], FrameDesign, np.ndarray]]) -> None:
        n_steps = max(len(path.steps) for paths, _, _ in parts for path in paths)
        size = len(parts[0][0]) + 1
        self.n_rows = 0
        self.means, self.scatter = np.zeros((n_steps, size)), np.zeros((n_steps, size, size))
        for paths, design, targets in parts:
            tables = [_weights_by_step(path, n_steps) for path in paths]
            columns = np.unique(np.concatenate([used for used, _, _ in tables]))
            for rows, part in design.chunks(max(64, 2**21 // (n_steps * size))):
                values = part.columns(columns)
                outputs = np.empty((n_steps, size, len(part)))
                for slot, (used, weights, bias) in enumerate(tables):
                    centred = (
                        values[np.searchsorted(columns, used)] - paths[slot].centre[used, None]
                    )
                    outputs[:, slot] = expit(weights @ centred + bias[:, None])
                outputs[:, -1] = targets[rows]
                self._include(outputs)

    def _include(self, outputs: np.ndarray) -> None:
        """Merge in more rows, by the pairwise update of Chan, Golub and LeVeque."""
        count, means = outputs.shape[2], outputs.mean(axis=2)
        outputs -= means[:, :, None]
        shift, share = means - self.means, count / (self.n_rows + count)
        self.scatter += outputs @ outputs.swapaxes(1, 2)
        self.scatter += self.n_rows * share * shift[:, :, None] * shift[:, None]
        self.means += share * shift
        self.n_rows += count

    def problem(self, step: int, centred: bool) -> tuple[Problem, np.ndarray]:
        """Return the regression of the target on the outputs at a step, and its Gram matrix."""
        step = min(step, len(self.means) - 1)
        centre, scatter = self.means[step], self.scatter[step]
        if not centred:
            centre, scatter = 0 * centre, scatter + self.n_rows * np.outer(centre, centre)
        deviations = np.sqrt(scatter.diagonal() / self.n_rows)
        deviations[deviations < 1e-12] = 0
        gain = reciprocal(deviations) / np.sqrt(self.n_rows)
        gram = scatter * np.outer(gain, gain)
        projections = gram[-1, :-1] * np.sqrt(self.n_rows)
        target = centre[-1], deviations[-1], self.scatter[step, -1, -1] * gain[-1] ** 2 or 1.0
        problem = Problem(self.n_rows, centred, centre[:-1], gain[:-1], projections, *target)
        return problem, gram[:-1, :-1]


def _weights_by_step(path: Path, n_steps: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the columns ever used, their weights (n_steps, n_used), and the bias at each step."""
    used = used_columns(path.steps)
    steps = path.steps + path.steps[-1:] * (n_steps - len(path.steps))
    weights = np.zeros((n_steps, len(used)))
    for row, step in zip(weights, steps, strict=True):
        row[np.searchsorted(used, step.active)] = step.mean
    return used, weights * path.gain[used], np.array([step.bias for step in steps])
