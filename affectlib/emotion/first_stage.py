"""The systems whose outputs a second stage fuses, fitted once however many stages use them."""

from __future__ import annotations

import weakref
from collections.abc import Iterable
from typing import Any

from joblib import Parallel, delayed
from sklearn.base import clone

from affectlib.corpus import Corpus
from affectlib.emotion.feature_fusion import FeatureFusion
from affectlib.evaluation import fit_clone


class FirstStage:
    """Named systems that remember their fits. Give one object to several fusion schemes.

    ``a + b`` holds the systems of both, and shares their fits too. A fit is reused only for the
    very same `Recording` objects, and is forgotten with them.

    Parameters
    ----------
    systems : dict of name to system
        They are copied, so later changes to them have no effect.
    """

    def __init__(self, systems: dict[str, Any]) -> None:
        self._members = [_Member(name, clone(system)) for name, system in systems.items()]

    @classmethod
    def per_modality(
        cls, regressor: Any, modalities: Iterable[str], name: str = "", **settings: Any
    ) -> FirstStage:
        """Make one `FeatureFusion`, with ``settings``, for each modality; ``name`` is a prefix."""
        return cls(
            {f"{name} {m}".strip(): FeatureFusion(regressor, [m], **settings) for m in modalities}
        )

    def fitted_on(self, corpus: Corpus) -> list[tuple[str, Any]]:
        """Return each system's name and its fit to ``corpus``."""
        key = tuple(map(weakref.ref, corpus))
        new = [member for member in dict.fromkeys(self._members) if key not in member.fits]
        fits = Parallel()(delayed(fit_clone)(member.system, corpus) for member in new)
        for member, fit in zip(new, fits, strict=True):
            member.fits = {k: v for k, v in member.fits.items() if all(ref() for ref in k)}
            member.fits[key] = fit
        return [(member.name, member.fits[key]) for member in self._members]

    def __add__(self, other: FirstStage) -> FirstStage:
        joined = FirstStage({})
        joined._members = self._members + other._members
        return joined

    def __sklearn_clone__(self) -> FirstStage:
        return self

    def __repr__(self) -> str:
        return f"FirstStage({', '.join(member.name for member in self._members)})"


class _Member:
    def __init__(self, name: str, system: Any) -> None:
        self.name, self.system = name, system
        self.fits: dict[tuple, Any] = {}

    def __reduce__(self) -> tuple:
        return _Member, (self.name, self.system)  # weak references mean nothing elsewhere
