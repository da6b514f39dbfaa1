"""Classification: the Bernoulli likelihood, under Laplace's approximation."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from affectlib.rvm._basis import Basis
from affectlib.rvm._cholesky import inverse_root
from affectlib.rvm._design import FrameDesign
from affectlib.rvm._pool import SKETCH_ROWS, Pool
from affectlib.rvm._solver import IN_SPAN, Move, Step, best_of, maximise_evidence
from affectlib.rvm._threads import Paused, borrowed_threads, run_together

SHORTLIST = 8
_BIAS_DEVIATION = 100.0  # of the intercept's prior, in logits: flat, but finite with one class
#: A Newton step that moves typical logits by less is the last; by whether the fit screens.
_NEAR_MODE = {False: 1e-5, True: 1e-3}


class Path(NamedTuple):
    """A binary classifier's steps. Its basis vectors are ``(column - centre) * gain``."""

    steps: list[Step]
    centre: np.ndarray
    gain: np.ndarray


class _Point:
    """The likelihood at some logits, one for each row."""

    def __init__(self, logits: np.ndarray, labels: np.ndarray) -> None:
        self._logits, self._labels = logits, labels
        odds = np.negative(logits)
        with np.errstate(over="ignore"):
            np.exp(odds, out=odds)
        odds += 1
        self._probability = np.reciprocal(odds, out=odds)
        self.residual = labels - self._probability

    @cached_property
    def spread(self) -> np.ndarray:
        """Each label's variance."""
        return self._probability * (1 - self._probability)

    @cached_property
    def log_likelihood(self) -> float:
        # The likelier label's probability is at least a half, so products of 512 stay in range.
        likelier = np.maximum(self._probability, 1 - self._probability)
        whole = len(likelier) // 512 * 512
        products = likelier[:whole].reshape(512, -1).prod(axis=0)
        logs = np.log(products).sum() + np.log(likelier[whole:]).sum()
        return float(logs + self._logits @ self._labels - np.maximum(self._logits, 0).sum())


class BernoulliPosterior:
    """The posterior's mode and curvature, found again after every move. See `Posterior`.

    The likelihood is expanded to second order about an anchor: the last weights at which it
    was evaluated, which lie one negligible Newton step from the mode.
    """

    beta = math.nan

    def __init__(self, pool: Pool, labels: np.ndarray, clues: np.ndarray, screen: bool) -> None:
        self.active, self.alpha = np.empty(0, np.intp), np.empty(0)
        self.capacity = len(labels) / 4  # a label is far easier to fit than a number
        self.n_columns = int(np.count_nonzero(pool.basis.gain))
        self._pool, self._labels, self._clues = pool, labels.astype(float), clues
        self.screens = screen and len(labels) > 2 * SKETCH_ROWS
        self._n_fixed = int(pool.basis.centred)
        self._store = np.full((self._n_fixed, len(labels)), 1 / math.sqrt(len(labels)))
        self._bias_prior = np.full(self._n_fixed, 1 / (len(labels) * _BIAS_DEVIATION**2))
        self._scored: tuple[np.ndarray, np.ndarray] | None = None  # of the present posterior
        self._quality: np.ndarray | None = None  # at the present anchor
        self._move_anchor(np.zeros(self._n_fixed))
        self._measure_curvature()
        self._find_mode(measured=True)

    @property
    def _vectors(self) -> np.ndarray:
        """The constant, if there is one, and the active basis vectors."""
        return self._store[: self._n_fixed + len(self.active)]

    @property
    def _prior(self) -> np.ndarray:
        return np.concatenate([self._bias_prior, self.alpha])

    def _move_anchor(self, weights: np.ndarray) -> None:
        self._anchor, self._point = weights, _Point(weights @ self._vectors, self._labels)
        self._pull = self._vectors @ self._point.residual
        self._quality = None

    def _measure_curvature(self) -> None:
        scratch = self._pool.scratch(len(self._anchor))
        scaled = np.multiply(self._vectors, np.sqrt(self._point.spread), out=scratch)
        self._curvature = scaled @ scaled.T
        near = _NEAR_MODE[self.screens]
        self._tolerance = near**2 * min(self._point.spread.sum(), 1e4) + 1e-12

    def _find_mode(self, measured: bool) -> None:
        """Newton's method with step halving. A curvature is reused while it converges fast."""
        prior, previous = self._prior, math.inf
        root = inverse_root(self._curvature, prior)
        for remaining in range(100, -1, -1):
            gradient = self._pull - prior * self._anchor
            rise = np.square(root @ gradient).sum()  # twice the log posterior's, if quadratic
            done = rise < self._tolerance or not remaining
            if not measured and (done or rise > 0.05 * previous):
                self._measure_curvature()
                root = inverse_root(self._curvature, prior)
            direction = (root @ gradient) @ root
            rise = direction @ gradient
            if done:
                break
            start, point = self._anchor, self._point
            for halvings in range(40):
                self._move_anchor(start + direction / 2**halvings)
                slope = direction @ (self._pull - prior * self._anchor)
                if slope > (-rise / 2 if rise < 1 else 0):
                    break
                penalty = prior @ (self._anchor**2 - start**2) / 2
                if self._point.log_likelihood - point.log_likelihood > penalty:
                    break
            previous, measured = rise, False
        self._root, self._last_step, self._scored = root, direction, None
        mode = self._anchor + direction
        self.mean = mode[self._n_fixed :]
        self.variance = np.einsum("ij,ij->j", root, root)[self._n_fixed :]
        self.bias = mode[: self._n_fixed].sum() / math.sqrt(len(self._labels))
        volume = np.log(prior * root.diagonal() ** 2).sum()
        penalty = prior @ self._anchor**2
        self.log_evidence = self._point.log_likelihood + (rise - penalty + volume) / 2

    def textbook_start(self) -> Move:
        column = best_of(abs(self._clues))
        weight = math.log(0.95 / 0.05) * self._clues.item(column)
        if abs(weight) < 1e-9:
            return Move("start")
        return Move("start", column, min(max(weight**-2, 1e-3), 1e3))

    def update_noise(self, cost: float) -> bool:
        return False

    def overlaps(self, column: int) -> Paused[np.ndarray]:
        (vector,) = yield [column]
        cosines = self._vectors[self._n_fixed :] @ vector
        return abs(cosines) if self._n_fixed else cosines

    def factors(self, closed: list[int], exact: bool) -> Paused[tuple[np.ndarray, np.ndarray]]:
        spread = self._point.spread
        if exact or not self.screens:
            if self._scored is None:
                vectors = np.vstack([self._vectors * spread, self._point.residual])
                products, squares = self._pool.weighted_products(vectors, spread)
                self._scored = self._score(products[:-1], squares, products[-1])
            return self._scored
        s, z = np.zeros((2, len(self._clues)))
        if len(closed) < len(z):
            if self._quality is None:
                self._quality = yield self._point.residual
            shortlist = self._shortlist(self._quality, closed)
            vectors = yield shortlist.tolist()
            scaled, squares = self._pool.scratch(len(vectors)), np.empty(len(vectors))
            for slot, vector in enumerate(vectors):
                squares[slot] = np.multiply(vector, spread, out=scaled[slot]) @ vector
            cross = self._vectors @ scaled.T
            s[shortlist], z[shortlist] = self._score(cross, squares, self._quality[shortlist])
        return s, z

    def _score(
        self, cross: np.ndarray, squares: np.ndarray, quality: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return ``s`` and ``q**2 / s``, from weighted products at the anchor."""
        sparsity = squares - np.square(self._root @ cross).sum(axis=0)
        sparsity[sparsity <= IN_SPAN * squares + 1e-100] = np.inf
        return sparsity, (quality - self._last_step @ cross) ** 2 / sparsity

    def _shortlist(self, quality: np.ndarray, closed: list[int]) -> np.ndarray:
        """Return the open columns that look best by exact Q, and S from a sample of the rows."""
        if len(quality) - len(closed) <= SHORTLIST:
            return np.delete(np.arange(len(quality)), closed)
        rows, sketch, squares, seen = self._pool.sketch
        typical = self._point.spread.mean() + 1e-100
        spread = self._point.spread[rows] + 0.01 * typical  # it may miss every doubtful row
        kept = self._vectors.take(rows, axis=1) * math.sqrt(len(self._labels) / len(rows))
        weighted = kept * spread
        whitened = inverse_root(weighted @ kept.T, self._prior) @ weighted @ sketch
        guess = spread @ squares - np.einsum("ij,ij->j", whitened, whitened)
        # The sample says little about a column of rare spikes.
        guess = np.where(seen > 0.5, guess / np.maximum(seen, 0.5), typical)
        promise = quality**2 / np.maximum(guess, 1e-9 * typical) + 1e-100
        promise[closed] = -np.inf
        # Single precision makes near ties exact, and a stable sort gives them to the lowest column.
        return np.argsort(-(promise / promise.max()).astype(np.float32), kind="stable")[:SHORTLIST]

    def set_prior(self, active: np.ndarray, alpha: np.ndarray) -> Paused[None]:
        size, before = len(self._anchor), self.active
        self.active, self.alpha = active, alpha
        if len(active) > len(before):
            (vector,) = yield [int(active[-1])]
            if size == len(self._store):
                store = np.empty((size + max(16, size // 2), len(vector)))
                store[:size] = self._store
                self._store = store
            self._store[size] = vector
            curvature = np.empty((size + 1, size + 1))
            curvature[:-1, :-1] = self._curvature
            curvature[-1] = curvature[:, -1] = self._vectors @ (vector * self._point.spread)
            self._curvature, self._anchor = curvature, np.append(self._anchor, 0)
            self._pull = np.append(self._pull, vector @ self._point.residual)
        elif len(active) < len(before):
            place = self._n_fixed + np.isin(before, active).argmin()
            self._store[place : size - 1] = self._store[place + 1 : size]
            self._curvature = np.delete(np.delete(self._curvature, place, 0), place, 1)
            # Start from the Gaussian's mode given that this weight is zero.
            covariance = self._root[:, place] @ self._root
            mode = self._anchor + self._last_step
            self._move_anchor(np.delete(mode - covariance * mode[place] / covariance[place], place))
        self._find_mode(measured=len(active) >= len(before))


@borrowed_threads()
def classify(
    design: FrameDesign,
    labels: np.ndarray,
    centred: bool,
    max_iter: int,
    textbook: bool,
    screen: bool,
) -> list[Path]:
    """Fit a classifier to each row of Boolean ``labels``, sharing every pass over the design."""
    basis = Basis(design, centred, np.where(labels, 1.0, -1.0))
    pool = Pool(basis)
    fits = [
        maximise_evidence(BernoulliPosterior(pool, members, clues, screen), max_iter, textbook)
        for members, clues in zip(labels, basis.projections, strict=True)
    ]
    effort = 64 * len(design) + 2 * min(len(design), SKETCH_ROWS) * design.shape[1]
    solved = run_together(fits, pool.answer, effort)
    return [Path(steps, basis.centre, basis.gain) for steps in solved]
