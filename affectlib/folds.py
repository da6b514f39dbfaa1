"""Split a corpus so that what is held out shares no speaker or stimulus with the training data."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from affectlib.corpus import Corpus
from affectlib.errors import MissingInputError

#: The positions of the training items, and of the held-out ones.
type _Fold = tuple[np.ndarray, np.ndarray]


def split(corpus: Any, cv: Any = None) -> list[tuple[Any, Any]]:
    """Return the (training, held-out) corpora that ``cv`` describes; see `cross_predict`."""
    if cv is None:
        return [(corpus.partition("train"), corpus.partition("dev"))]
    pool = corpus.partition("train", "dev")
    if cv == "test":
        return [(pool, corpus.partition("test"))]
    folds = _speaker_folds(pool, cv)
    stimuli = np.array([getattr(item, "stimulus", None) or "" for item in pool])
    if len(set(stimuli)) > 1:
        n_groups = max(2, len(folds))
        folds = [part for fold in folds for part in _stimulus_folds(*fold, stimuli, n_groups)]
    return [(_take(pool, train), _take(pool, held_out)) for train, held_out in folds]


def shared_stimuli(scored: Corpus, corpus: Corpus) -> set[str]:
    """Return the stimuli that `split` leaves in the training data when it holds out ``scored``."""
    partitions = {recording.partition for recording in scored}
    training = [r for r in corpus if r.partition != "test" and r.partition not in partitions]
    if "train" in partitions:  # folds hold stimuli out, unless there is only one
        training = list(scored) if len({r.stimulus for r in scored}) == 1 else []
    return {r.stimulus for r in scored if r.stimulus} & {r.stimulus for r in training}


def _speaker_folds(pool: Any, cv: Any) -> list[_Fold]:
    speakers = np.array([item.speaker for item in pool])
    names, number = np.unique(speakers, return_inverse=True)
    if len(names) < 2:
        raise MissingInputError("two speakers or more to validate on")
    if isinstance(cv, int | np.integer) and cv >= 2:
        held = (number % cv == fold for fold in range(min(cv, len(names))))
        return [(np.flatnonzero(~mask), np.flatnonzero(mask)) for mask in held]
    if not hasattr(cv, "get_n_splits"):
        raise ValueError(f"cv is {cv!r}, not None, 'test', 2 folds or more, or a splitter")
    folds = list(cv.split(speakers, _labels(pool), groups=speakers))
    for train, held_out in folds:
        if shared := sorted(set(speakers[train]) & set(speakers[held_out])):
            raise ValueError(f"cv puts speaker {shared[0]} on both sides of a fold; use groups")
    if np.bincount(np.concatenate([held_out for _, held_out in folds])).max() > 1:
        raise ValueError("cv holds a recording out twice, so it would have two predictions")
    return folds


def _stimulus_folds(
    train: np.ndarray, held_out: np.ndarray, stimuli: np.ndarray, n_groups: int
) -> Iterator[_Fold]:
    """Deal a fold's shared stimuli into groups, and predict each group without training on it."""
    shared = sorted(set(stimuli[train]) & set(stimuli[held_out]) - {""})
    group_of = {name: number % n_groups for number, name in enumerate(shared)}
    groups = np.array([group_of.get(name, -1) for name in stimuli])
    for group in np.unique(groups[held_out]):
        allowed = train if group < 0 else train[groups[train] != group]
        if not len(allowed):
            raise MissingInputError(f"more speakers with a stimulus other than {shared[0]}")
        yield allowed, held_out[groups[held_out] == group]


def _labels(pool: Any) -> np.ndarray:
    """Return a splitter's ``y``: each interview's class, or each recording's mean ratings."""
    if not isinstance(pool, Corpus):
        return np.array([interview.depressed for interview in pool])
    dimensions = pool.dimensions
    return np.array([[np.mean(r.ratings.get(name, np.nan)) for name in dimensions] for r in pool])


def _take(pool: Any, positions: np.ndarray) -> Any:
    wanted = set(np.array([item.id for item in pool])[positions])
    return pool.where(lambda item: item.id in wanted)
