"""Classification: the Bernoulli likelihood, under Laplace's approximation."""

from __future__ import annotations

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from affectlib.rvm._basis import SKETCH_ROWS, Basis
from affectlib.rvm._design import FrameDesign
from affectlib.rvm._solver import (
    IN_SPAN,
    Model,
    Move,
    Paused,
    Step,
    best_of,
    inverse_root,
    solve_together,
)

SHORTLIST = 8
_BIAS_DEVIATION = 100.0  # of the intercept's prior, in logits: flat, but finite with one class
_AT_MODE = 1e-9  # twice the rise in log posterior that one more Newton step would bring


class Path(NamedTuple):
    """A binary classifier's steps. Its basis vectors are ``(column - centre) * gain``."""

    steps: list[Step]
    centre: np.ndarray
    gain: np.ndarray


class _Point:
    """The log posterior and its gradient at some weights."""

    def __init__(self, weights: np.ndarray, signed: np.ndarray, prior: np.ndarray) -> None:
        self.weights = weights
        self.margins = weights @ signed
        odds = np.minimum(self.margins, 700)
        np.exp(odds, out=odds)
        odds += 1
        self.wrong = np.reciprocal(odds, out=odds)  # probability of the other label
        self.pull = signed @ self.wrong
        self.set_prior(prior)

    def set_prior(self, prior: np.ndarray) -> None:
        self.gradient = self.pull - prior * self.weights
        self._penalty = 0.5 * prior @ self.weights**2

    @cached_property
    def _log_likelihood(self) -> float:
        # The likelier label's probability is at least a half, so products of 512 stay in range.
        likelier = np.maximum(self.wrong, 1 - self.wrong)
        whole = len(likelier) // 512 * 512
        products = likelier[:whole].reshape(512, -1).prod(axis=0)
        logs = np.log(products).sum() + np.log(likelier[whole:]).sum()
        return float(logs + np.minimum(self.margins, 0).sum())

    @property
    def log_posterior(self) -> float:
        return self._log_likelihood - self._penalty


class _Shared:
    """What the classifiers of one design have in common."""

    def __init__(self, basis: Basis, screen: bool) -> None:
        self.basis = basis
        n_rows, n_columns = basis.design.shape
        self.screens = screen and n_rows > 2 * SKETCH_ROWS and n_columns > 2 * SHORTLIST
        self.constant = np.full((int(basis.centred), n_rows), 1 / math.sqrt(n_rows))
        self._recent: dict[int, np.ndarray] = {}
        self._scratch = np.empty((0, n_rows))

    def scratch(self, n_vectors: int) -> np.ndarray:
        """Return reusable room for some vectors: fresh memory is slow to touch."""
        if len(self._scratch) < n_vectors:
            self._scratch = np.empty((n_vectors + 16, self._scratch.shape[1]))
        return self._scratch[:n_vectors]

    @cached_property
    def matrix(self) -> tuple[np.ndarray, np.ndarray] | None:
        """The whole basis and its squares, if they are small enough to keep."""
        if math.prod(self.basis.design.shape) > 2**23:
            return None
        values = self.basis.build(self.basis.design)
        return values, values**2

    @cached_property
    def sketch_squares(self) -> tuple[np.ndarray, np.ndarray]:
        """The sketch squared, and the share of each column's squares that it accounts for."""
        squares = self.basis.sketch[1] ** 2
        return squares, squares.sum(axis=0)

    def weighted_products(self, vectors: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, ...]:
        """Return ``vectors @ basis`` and ``weights @ basis**2``."""
        if self.matrix:
            return vectors @ self.matrix[0], weights @ self.matrix[1]
        n_columns = self.basis.design.shape[1]
        products, squares = np.zeros((len(vectors), n_columns)), np.zeros(n_columns)
        for rows, piece in self.basis.pieces():
            products += vectors[:, rows] @ piece
            squares += weights[rows] @ np.square(piece, out=piece)
        return products, squares

    def answer(self, requests: dict[int, np.ndarray]) -> dict[int, object]:
        """Serve lists of columns first, so that every classifier joins the next product."""
        lists = {n: wanted.tolist() for n, wanted in requests.items() if wanted.dtype.kind == "i"}
        if not lists:
            products = self.basis.products(np.array(list(requests.values())))
            return dict(zip(requests, products, strict=True))
        wanted = set().union(*lists.values())
        if missing := sorted(wanted - self._recent.keys()):
            gathered = self.basis.columns(np.array(missing))
            self._recent.update(zip(missing, map(np.copy, gathered), strict=True))
        for column in sorted(wanted):
            self._recent[column] = self._recent.pop(column)
        room = max(len(wanted), 2**25 // len(self.basis.design))
        for column in list(self._recent)[:-room]:
            del self._recent[column]
        return {n: [self._recent[column] for column in columns] for n, columns in lists.items()}


class BernoulliModel(Model):
    """The posterior's mode and curvature, found again after every move.

    It requests basis vectors by yielding their indices, and a vector's products with the whole
    basis by yielding the vector. The vectors that it keeps are multiplied by each label's sign.
    """

    def __init__(self, shared: _Shared, signs: np.ndarray, projections: np.ndarray) -> None:
        super().__init__(shared.basis.centred)
        self._shared, self._signs, self._projections = shared, signs, projections
        self._n_fixed = len(shared.constant)
        self._store = shared.constant * signs
        self._bias_prior = np.full(self._n_fixed, 1 / (len(signs) * _BIAS_DEVIATION**2))
        self._scored: tuple[np.ndarray, np.ndarray] | None = None  # of the present posterior
        self._quality: np.ndarray | None = None
        self._find_mode(np.zeros(self._n_fixed), None)

    @property
    def screens(self) -> bool:
        return self._shared.screens

    @property
    def _signed(self) -> np.ndarray:
        return self._store[: self._n_fixed + len(self.active)]

    def _measure_curvature(self, point: _Point) -> np.ndarray:
        self._spread = point.wrong * (1 - point.wrong)
        scratch = self._shared.scratch(len(point.weights))
        scaled = np.multiply(self._signed, np.sqrt(self._spread), out=scratch)
        return scaled @ scaled.T

    def _find_mode(self, weights: np.ndarray, curvature: np.ndarray | None) -> None:
        """Newton's method with step halving. A curvature is reused while it converges fast."""
        signed, prior = self._signed, np.concatenate([self._bias_prior, self.alpha])
        point = _Point(weights, signed, prior)
        fresh = curvature is None
        if curvature is None:
            curvature = self._measure_curvature(point)
        root, previous = inverse_root(curvature, prior), math.inf
        for remaining in range(100, -1, -1):
            direction = (root @ point.gradient) @ root
            rise = direction @ point.gradient
            done = rise < _AT_MODE or not remaining
            if not fresh and (done or rise > 0.02 * previous):
                curvature, fresh = self._measure_curvature(point), True
                root = inverse_root(curvature, prior)
                direction = (root @ point.gradient) @ root
                rise = direction @ point.gradient
            if done:
                break
            for halvings in range(40):
                trial = _Point(point.weights + direction / 2**halvings, signed, prior)
                slope = direction @ trial.gradient
                if slope > (-rise / 2 if rise < 1 else 0):
                    break
                if trial.log_posterior > point.log_posterior:
                    break
            point, previous, fresh = trial, rise, False
        self._point, self._curvature, self._root = point, curvature, root
        self._scored = self._quality = None
        self.mean = point.weights[self._n_fixed :]
        self.variance = np.einsum("ij,ij->j", root, root)[self._n_fixed :]
        self.bias = point.weights[: self._n_fixed].sum() / math.sqrt(len(self._signs))
        self.log_evidence = point.log_posterior + 0.5 * np.log(prior * root.diagonal() ** 2).sum()

    def start(self) -> Paused[Move]:
        column = best_of(abs(self._projections))
        weight = math.log(0.95 / 0.05) * self._projections[column]
        if abs(weight) < 1e-9:
            return Move("start")
        yield from self.apply(Move("add", column, min(max(weight**-2, 1e-3), 1e3)))
        return Move("start", column)

    def candidates(self, closed: np.ndarray, thorough: bool) -> Paused[np.ndarray]:
        residual = self._signs * self._point.wrong
        if self.screens and not thorough:
            if self._quality is None:
                self._quality = yield residual
            self._sparsity, ratio = yield from self._score_shortlist(self._quality, closed)
        else:
            if self._scored is None:
                vectors = np.vstack([self._signed * (self._signs * self._spread), residual])
                products, squares = self._shared.weighted_products(vectors, self._spread)
                self._scored = self._score(products[:-1], squares, products[-1])
            self._sparsity, ratio = self._scored[0], self._scored[1].copy()
        ratio[closed] = 0
        return ratio

    def sparsity(self, column: int) -> float:
        return self._sparsity[column]

    def _score(
        self, cross: np.ndarray, squares: np.ndarray, quality: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        sparsity = squares - np.square(self._root @ cross).sum(axis=0)
        sparsity[sparsity <= IN_SPAN * squares + 1e-100] = np.inf
        return sparsity, quality**2 / sparsity

    def _score_shortlist(
        self, quality: np.ndarray, closed: np.ndarray
    ) -> Paused[tuple[np.ndarray, np.ndarray]]:
        """Rank columns by exact Q and sampled S, then find exact S for the best few."""
        rows, sketch = self._shared.basis.sketch
        squares, seen = self._shared.sketch_squares
        spread, typical = self._spread[rows], self._spread.mean() + 1e-100
        spread = spread + 0.01 * typical  # the sample may miss every doubtful row
        kept = self._signed[:, rows] * self._signs[rows] * math.sqrt(len(self._signs) / len(rows))
        prior = np.concatenate([self._bias_prior, self.alpha])
        whitened = inverse_root((kept * spread) @ kept.T, prior) @ (kept * spread) @ sketch
        guess = spread @ squares - np.einsum("ij,ij->j", whitened, whitened)
        # The sample says little about a column of rare spikes.
        guess = np.where(seen > 0.5, guess / np.maximum(seen, 0.5), typical)
        promise = quality**2 / np.maximum(guess, 1e-9 * typical)
        promise[closed] = -1
        # Single precision makes near ties exact, and a stable sort gives them to the lowest column.
        order = np.argsort(-(promise / max(promise.max(), 1e-100)).astype("f4"), kind="stable")
        shortlist = order[:SHORTLIST]
        vectors = yield shortlist
        scaled, weights = self._shared.scratch(len(shortlist)), self._signs * self._spread
        exact = np.empty(len(shortlist))
        for slot, vector in enumerate(vectors):
            exact[slot] = np.multiply(vector, self._spread, out=scaled[slot]) @ vector
            np.multiply(vector, weights, out=scaled[slot])
        sparsity, ratio = np.zeros((2, len(quality)))
        scores = self._score(self._signed @ scaled.T, exact, quality[shortlist])
        sparsity[shortlist], ratio[shortlist] = scores
        return sparsity, ratio

    def overlaps(self, column: int) -> Paused[np.ndarray]:
        (vector,) = yield np.array([column])
        return self._signed[self._n_fixed :] @ (vector * self._signs)

    def apply(self, move: Move) -> Paused[None]:
        slot = self.slot(move)
        place, weights, curvature = self._n_fixed + slot, self._point.weights, self._curvature
        if move.action == "add":
            (vector,) = yield np.array([move.column])
            if place == len(self._store):
                store = np.empty((place + max(16, place // 2), len(vector)))
                store[:place] = self._store
                self._store = store
            self._store[place] = vector * self._signs
            border = self._store[: place + 1] @ (self._store[place] * self._spread)
            weights, curvature = np.append(weights, 0), np.empty((place + 1, place + 1))
            curvature[:-1, :-1], curvature[-1], curvature[:, -1] = self._curvature, border, border
        elif move.action == "delete":
            # Start from the Gaussian's mode given that this weight is zero.
            covariance = self._root[:, place] @ self._root
            weights = np.delete(weights - covariance * weights[place] / covariance[place], place)
            curvature = np.delete(np.delete(curvature, place, axis=0), place, axis=1)
            self._store[place : len(weights)] = self._store[place + 1 : len(weights) + 1]
        self.move_prior(move, slot)
        self._find_mode(weights, curvature)


def classify(
    design: FrameDesign, labels: np.ndarray, centred: bool, max_iter: int, screen: bool
) -> list[Path]:
    """Fit a classifier to each row of Boolean ``labels``, sharing every pass over the design."""
    signs = np.where(labels, 1.0, -1.0)
    basis = Basis(design, centred, signs)
    shared = _Shared(basis, screen)
    models = [BernoulliModel(shared, *pair) for pair in zip(signs, basis.projections, strict=True)]
    solved = solve_together(models, max_iter, shared.answer)
    return [Path(steps, basis.centre, basis.gain) for steps in solved]
