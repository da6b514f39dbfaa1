"""The one way to evaluate a system: fit on some speakers, predict the others."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.utils.validation import has_fit_parameter

from affectlib.corpus import Corpus
from affectlib.errors import MissingInputError
from affectlib.intervals import Score
from affectlib.metrics import ccc_score

PROTOCOLS = ("held-out", "paper")

#: Dimension, then recording id, then one value for each frame.
type Predictions = dict[str, dict[str, np.ndarray]]


def cross_predict(system: Any, corpus: Any, cv: Any = None) -> Predictions:
    """Predict each held-out recording with a copy of ``system`` that never saw its speaker.

    Parameters
    ----------
    system : object with ``fit(corpus)`` and ``predict(corpus)``
        It is cloned, not changed. It sees held-out labels only if it has ``protocol="paper"``.
    corpus : Corpus
    cv : None, "test", int or scikit-learn splitter
        ``None`` trains on train and predicts dev. ``"test"`` trains on train and dev, and
        predicts test. A number deals the train and dev speakers into that many folds. A splitter,
        such as ``LeaveOneGroupOut()``, is given the train and dev recordings, grouped by speaker.

    Returns
    -------
    dict
        ``predictions[dimension][recording id]`` has shape (n_frames,).
    """
    return cross_predict_each(partial(_fit_one, system), corpus, cv)[0]


def cross_predict_each(
    fit_systems: Callable[[Any, Any], Sequence[Any]], corpus: Any, cv: Any = None
) -> list[Predictions]:
    """Like `cross_predict`, for the systems that ``fit_systems(train, held_out)`` fits together.

    If their sequence has a ``predict`` of its own, that predicts for them all at once.
    """
    folds = Parallel()(delayed(_predict_fold)(fit_systems, *fold) for fold in split(corpus, cv))
    return [merge(parts) for parts in zip(*folds, strict=True)]


def score(predictions: Predictions, corpus: Corpus) -> dict[str, Score]:
    """Return each dimension's pooled CCC on the predicted recordings, with its interval."""
    scores = {}
    for dimension, traces in predictions.items():
        scored = [recording for recording in corpus if recording.id in traces]
        scores[dimension] = ccc_score(
            [recording.rating(dimension) for recording in scored],
            [traces[recording.id] for recording in scored],
            [recording.speaker for recording in scored],
        )
    return scores


def evaluate(system: Any, corpus: Corpus, cv: Any = None) -> dict[str, Score]:
    """Return the `score` of `cross_predict`."""
    return score(cross_predict(system, corpus, cv), corpus)


def merge(parts: Iterable[Predictions]) -> Predictions:
    """Join predictions of different recordings or dimensions."""
    merged: Predictions = {}
    for part in parts:
        for dimension, traces in part.items():
            merged.setdefault(dimension, {}).update(traces)
    return merged


def split(corpus: Any, cv: Any = None) -> list[tuple[Any, Any]]:
    """Return the (training, held-out) corpora that ``cv`` describes; see `cross_predict`."""
    if cv is None:
        return [(corpus.partition("train"), corpus.partition("dev"))]
    pool = corpus.partition("train", "dev")
    if cv == "test":
        return [(pool, corpus.partition("test"))]
    ids = np.array([item.id for item in pool])
    speakers = np.array([item.speaker for item in pool])
    if len(set(speakers)) < 2:
        raise MissingInputError("two speakers or more to validate on")
    folds = list(_fold_indices(speakers, cv))
    for train, held_out in folds:
        if shared := sorted(set(speakers[train]) & set(speakers[held_out])):
            raise ValueError(f"cv puts speaker {shared[0]} on both sides of a fold; use groups")
    if np.bincount(np.concatenate([held_out for _, held_out in folds])).max() > 1:
        raise ValueError("cv holds a recording out twice, so it would have two predictions")
    return [(_with_ids(pool, ids[train]), _with_ids(pool, ids[held])) for train, held in folds]


def fit_clone(system: Any, train: Any, held_out: Any = None) -> Any:
    """Fit a clone of ``system``, showing it ``held_out`` only if it names the paper's protocol."""
    if isinstance(system, FrozenEstimator):
        return system
    system = clone(system)
    settings = system.get_params().items()
    named = any(name.endswith("protocol") and value == "paper" for name, value in settings)
    if named and has_fit_parameter(system, "dev"):
        return system.fit(train, dev=held_out)
    return system.fit(train)


def tuning_corpus(protocol: str, dev: Corpus | None) -> Corpus | None:
    """Return the scored recordings that ``protocol`` lets a system tune on, if any."""
    if protocol not in PROTOCOLS:
        raise ValueError(f"protocol is {protocol!r}, not one of {PROTOCOLS}")
    if protocol == "held-out":
        return None
    if dev is None:
        raise ValueError("protocol='paper' tunes on the scored labels: call fit(train, dev=dev)")
    if any(recording.partition == "test" for recording in dev):
        raise ValueError("protocol='paper' tunes on dev, never on test: fix the settings first")
    return dev


def _fold_indices(speakers: np.ndarray, cv: Any) -> Iterable[tuple[np.ndarray, np.ndarray]]:
    if hasattr(cv, "get_n_splits"):
        return cv.split(speakers, groups=speakers)
    if not isinstance(cv, int | np.integer) or cv < 2:
        raise ValueError(f"cv is {cv!r}, not None, 'test', 2 folds or more, or a splitter")
    fold = np.unique(speakers, return_inverse=True)[1] % cv
    return ((np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in np.unique(fold))


def _with_ids(corpus: Any, ids: np.ndarray) -> Any:
    wanted = set(ids)
    return corpus.where(lambda item: item.id in wanted)


def _fit_one(system: Any, train: Any, held_out: Any) -> list[Any]:
    return [fit_clone(system, train, held_out)]


def _predict_fold(
    fit_systems: Callable[[Any, Any], Sequence[Any]], train: Any, held_out: Any
) -> list[Predictions]:
    systems = fit_systems(train, held_out)
    if hasattr(systems, "predict"):
        return systems.predict(held_out)
    return [system.predict(held_out) for system in systems]
