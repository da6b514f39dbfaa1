"""The columns and products that several classifiers of one design share."""

import math
import threading
from functools import cached_property

import numpy as np

from affectlib.rvm._basis import Basis

SKETCH_ROWS = 1024
_KEPT_WHOLE = 2**23  # entries of a basis small enough to standardise once
_KEPT_RECENT = 2**25  # entries of recently requested columns to hold on to


class Pool:
    """Answers classifiers' requests, each kind in one pass over the design."""

    def __init__(self, basis: Basis) -> None:
        self.basis = basis
        self._recent: dict[int, np.ndarray] = {}
        self._thread = threading.local()

    def scratch(self, n_vectors: int) -> np.ndarray:
        """Return reusable room for some vectors: fresh memory is slow to touch."""
        if len(getattr(self._thread, "room", ())) < max(n_vectors, 1):
            self._thread.room = np.empty((n_vectors + 16, len(self.basis.design)))
        return self._thread.room[:n_vectors]

    @cached_property
    def sketch(self) -> tuple[np.ndarray, ...]:
        """Sampled rows, their matrix, its squares, and those summed for each column."""
        rows, values = self.basis.sketch(SKETCH_ROWS, np.float64)
        return rows, values, values**2, np.einsum("ij,ij->j", values, values)

    @cached_property
    def _whole(self) -> tuple[np.ndarray, np.ndarray] | None:
        if math.prod(self.basis.design.shape) > _KEPT_WHOLE:
            return None
        values = self.basis.build(self.basis.design)
        return values, values**2

    def weighted_products(self, vectors: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, ...]:
        """Return ``vectors @ basis`` and ``weights @ basis**2``."""
        if self._whole:
            return vectors @ self._whole[0], weights @ self._whole[1]
        both = self.basis.sum_over_pieces(
            lambda rows, piece: np.vstack([vectors[:, rows] @ piece, weights[rows] @ piece**2])
        )
        return both[:-1], both[-1]

    def answer(self, requests: dict[int, list[int] | np.ndarray]) -> dict[int, object]:
        """Answer a list of columns with those basis vectors, and a vector with its products.

        Lists are served first, so that every classifier joins the next product.
        """
        lists = {n: wanted for n, wanted in requests.items() if isinstance(wanted, list)}
        if not lists:
            # BLAS multiplies 20 vectors faster than 19.
            vectors = self.scratch(len(requests) + -len(requests) % 4 * (len(requests) > 4))
            np.stack(list(requests.values()), out=vectors[: len(requests)])
            vectors[len(requests) :] = 0
            return dict(zip(requests, self.basis.products(vectors), strict=False))
        wanted = set().union(*lists.values())
        if missing := sorted(wanted - self._recent.keys()):
            gathered = self.basis.columns(np.array(missing))
            self._recent.update(zip(missing, map(np.copy, gathered), strict=True))
        for column in sorted(wanted):
            self._recent[column] = self._recent.pop(column)
        room = max(len(wanted), _KEPT_RECENT // len(self.basis.design), 1)
        for column in list(self._recent)[:-room]:
            del self._recent[column]
        return {n: [self._recent[column] for column in columns] for n, columns in lists.items()}
