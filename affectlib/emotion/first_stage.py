"""The systems whose outputs a second stage fuses, computed once however many stages use them."""

import weakref
from collections.abc import Callable, Iterable
from typing import Any

from joblib import delayed
from sklearn.base import BaseEstimator, clone

from affectlib.corpus import Corpus
from affectlib.emotion.feature_fusion import FeatureFusion
from affectlib.errors import as_names, check_names
from affectlib.system import Predictions, fit_clone
from affectlib.workers import parallel_for


class FirstStage:
    """Named systems that remember their fits and outputs. Give one to several fusion schemes.

    ``a + b`` holds the systems of both, and ``stage[name]`` is one system to use on its own. Both
    reuse the fits that were already made, but only for the very same `Recording` objects.

    Parameters
    ----------
    systems : dict of name to system
        They are copied, so later changes to them have no effect. One that is fitted already can
        be given inside scikit-learn's ``FrozenEstimator``.
    """

    def __init__(self, systems: dict[str, Any]) -> None:
        self._members = [
            (name, _Shared(system, _Memory()))
            for name, system in clone(systems, safe=False).items()
        ]

    @classmethod
    def per_modality(
        cls, regressor: Any, modalities: Iterable[str], name: str = "", **settings: Any
    ) -> FirstStage:
        """Make one `FeatureFusion`, with ``settings``, for each modality; ``name`` is a prefix."""
        systems = {m: FeatureFusion(regressor, [m], **settings) for m in as_names(modalities)}
        return cls({f"{name} {m}".strip(): system for m, system in systems.items()})

    def fitted_on(self, corpus: Corpus) -> list[tuple[str, Any]]:
        """Return each system's name and its fit to ``corpus``."""
        new = [member for _, member in self._members if corpus not in member.fits]
        fits = parallel_for(len(new))(delayed(_Fit)(member.system, corpus) for member in new)
        for member, fit in zip(new, fits, strict=True):
            member.fits[corpus] = fit
        return [(name, member.fits[corpus]) for name, member in self._members]

    def __getitem__(self, name: str) -> Any:
        members = dict(self._members)
        check_names(name, members, "in the first stage")
        return clone(members[name])

    def __add__(self, other: FirstStage) -> FirstStage:
        joined = FirstStage({})
        joined._members = self._members + other._members
        return joined

    def __sklearn_clone__(self) -> FirstStage:
        return self  # not a copy, so that cloned fusion schemes still share their fits

    def __repr__(self) -> str:
        return f"FirstStage({', '.join(name for name, _ in self._members)})"


class _Memory:
    """A dictionary keyed by a corpus's recordings, which it does not keep in memory."""

    def __init__(self) -> None:
        self._values: dict[tuple, Any] = {}

    def __contains__(self, corpus: Corpus) -> bool:
        return tuple(map(weakref.ref, corpus)) in self._values

    def __getitem__(self, corpus: Corpus) -> Any:
        return self._values[tuple(map(weakref.ref, corpus))]

    def __setitem__(self, corpus: Corpus, value: Any) -> None:
        for key in list(self._values):  # forget corpora that no longer exist
            if not all(reference() for reference in key):
                self._values.pop(key, None)
        self._values[tuple(map(weakref.ref, corpus))] = value

    def recall(self, corpus: Corpus, compute: Callable[[Corpus], Any]) -> Any:
        if corpus not in self:
            self[corpus] = compute(corpus)
        return self[corpus]

    def __reduce__(self) -> tuple:
        return _Memory, ()  # a pickle starts empty, since it cannot hold weak references


class _Fit:
    """A fitted system that remembers its outputs."""

    def __init__(self, system: Any, corpus: Corpus) -> None:
        self.system = fit_clone(system, corpus)
        self._predictions, self._probabilities = _Memory(), _Memory()

    def predict(self, corpus: Corpus) -> Predictions:
        return _copied(self._predictions.recall(corpus, self.system.predict))

    def transform(self, corpus: Corpus) -> Predictions:
        return _copied(self._probabilities.recall(corpus, self.system.transform))


class _Shared(BaseEstimator):
    """One system of a first stage. Its clones look up a fit before they make one."""

    def __init__(self, system: Any, fits: _Memory) -> None:
        self.system = system
        self.fits = fits

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {}  # no setting may change, or the remembered fits would be wrong

    def __sklearn_clone__(self) -> _Shared:
        return _Shared(self.system, self.fits)

    def __repr__(self, N_CHAR_MAX: int = 700) -> str:
        return repr(self.system)

    def fit(self, corpus: Corpus) -> _Shared:
        self.fit_ = self.fits.recall(corpus, lambda corpus: _Fit(self.system, corpus))
        return self

    def predict(self, corpus: Corpus) -> Predictions:
        return self.fit_.predict(corpus)


def _copied(outputs: Predictions) -> Predictions:
    return {name: {id: a.copy() for id, a in arrays.items()} for name, arrays in outputs.items()}
