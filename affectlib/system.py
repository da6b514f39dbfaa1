"""What all systems share: how they are copied and fitted, and whose labels they may see."""

from collections.abc import Callable, Iterator, Mapping
from copy import deepcopy
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.frozen import FrozenEstimator
from sklearn.utils.validation import has_fit_parameter

from affectlib.errors import as_names

#: A dimension or another kind of output, then a recording's or interview's id, then its values.
type Predictions = dict[str, dict[str, Any]]


class System(BaseEstimator):
    """Base of the library's systems, which fit on a corpus and predict another.

    Attributes
    ----------
    training_speakers_ : set of str
        `cross_predict` refuses to score the fitted system on these.
    recipe_ : AudioRecipe or None
        How the training features were made from audio, if the reader made them.
    """

    def fit(self, corpus: Any, dev: Any = None) -> Self:
        """Fit on all of ``corpus``. Only parts with ``protocol="paper"`` look at ``dev``."""
        self._fit(corpus, dev)
        self._note_training_data(corpus)
        return self

    def _note_training_data(self, corpus: Any) -> None:
        self.training_speakers_ = {item.speaker for item in corpus}
        self.recipe_ = corpus.source.recipe

    def _fit(self, corpus: Any, dev: Any) -> None:
        raise NotImplementedError


def fit_clone(system: Any, train: Any, held_out: Any = None) -> Any:
    """Fit a copy of ``system``, showing it ``held_out`` only if it names the paper's protocol."""
    if isinstance(system, FrozenEstimator):
        return system
    if has_fit_parameter(system, "y"):
        name = type(system).__name__
        raise TypeError(f"{name} fits on arrays: put it in a system, as in FeatureFusion({name}())")
    system = clone(system, safe=False)
    if has_fit_parameter(system, "dev") and any(map(_names_paper, _parts(system))):
        system.fit(train, dev=held_out)
    else:
        system.fit(train)
    return system


def check_unseen(fitted: Any, held_out: Any) -> None:
    """Refuse to go on if any part of a fitted system has learned from a held-out speaker.

    The parts inside one that names the paper's protocol are exempt.
    """
    speakers = {item.speaker for item in held_out}
    for part in _parts(fitted, stop=_names_paper_or_is_frozen):
        # A frozen part was fitted elsewhere, so all of it is checked, whatever its protocol.
        frozen = isinstance(part, FrozenEstimator)
        models = list(_parts(part.estimator)) if frozen else [part]
        known = [m.training_speakers_ for m in models if hasattr(m, "training_speakers_")]
        name = type(part.estimator if frozen else part).__name__
        if frozen and not known:
            raise ValueError(
                f"the frozen {name} may have been fitted on the speakers who are scored: "
                "set its training_speakers_ to a list of those that it was fitted on"
            )
        if seen := speakers & set().union(*map(as_names, known)):
            raise ValueError(
                f"{name} was fitted on speaker {min(seen)}, so it cannot be scored on them: "
                "give it unfitted, or score it on other speakers"
            )


def _names_paper(part: Any) -> bool:
    return getattr(part, "protocol", None) == "paper"


def _names_paper_or_is_frozen(part: Any) -> bool:
    return _names_paper(part) or isinstance(part, FrozenEstimator)


def _parts(whole: Any, stop: Callable[[Any], bool] = lambda _: False) -> Iterator[Any]:
    """Yield ``whole`` and the models inside it at any depth, but none inside a ``stop``."""
    pending, visited = [whole], set()
    while pending:
        part = pending.pop()
        if id(part) in visited or isinstance(part, type):
            continue
        visited.add(id(part))
        if isinstance(part, Mapping | list | tuple):
            pending += part.values() if isinstance(part, Mapping) else part
        elif hasattr(part, "fit") or hasattr(part, "predict"):
            yield part
            if not stop(part):
                pending += getattr(part, "__dict__", {}).values()


class PlainModel(BaseEstimator):
    """Lets scikit-learn clone and chain a model that has only ``fit(X, y)`` and ``predict(X)``.

    Attributes
    ----------
    model_ : the fitted copy of ``model``
    """

    def __init__(self, model: Any) -> None:
        self.model = model

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        """Fit a copy of the model."""
        self.model_ = deepcopy(self.model)
        self.model_.fit(X, y)
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        """Return the model's predictions, shape (n_rows,)."""
        return np.ravel(self.model_.predict(X))


def as_estimator(model: Any) -> Any:
    """Return a scikit-learn estimator as it is, and any other model inside a `PlainModel`."""
    if isinstance(model, type) or not (hasattr(model, "fit") and hasattr(model, "predict")):
        raise TypeError(f"expected an object with fit and predict, such as Ridge(), not {model!r}")
    return model if isinstance(model, BaseEstimator) else PlainModel(model)
