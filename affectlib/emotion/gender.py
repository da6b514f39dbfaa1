"""Gender-dependent training (Huang et al., 2016, section 6.2.4), and its control."""

from itertools import zip_longest
from typing import Any

import numpy as np

from affectlib.corpus import GENDERS, Corpus
from affectlib.errors import MissingInputError
from affectlib.evaluation import merge
from affectlib.system import Predictions, System, fit_clone


class PerGender(System):
    """Train one copy of a system on women and one on men, and give each speaker their own.

    Parameters
    ----------
    system : system
    control : bool
        Train each copy on equally many speakers, but drawn evenly from both genders. What this
        loses against a single system is the cost of having less data.
    seed : int
        For the control's draw.

    Attributes
    ----------
    systems_ : dict of gender to fitted system
    speakers_ : dict of gender to the speakers that its copy was trained on
    """

    def __init__(self, system: Any, *, control: bool = False, seed: int = 0) -> None:
        self.system = system
        self.control = control
        self.seed = seed

    def _fit(self, corpus: Corpus, dev: Corpus | None) -> None:
        self.speakers_ = {
            gender: sorted({recording.speaker for recording in part})
            for gender, part in _by_gender(corpus).items()
        }
        if self.control:
            self.speakers_ = self._mixed(self.speakers_)
        scored = None if dev is None else _by_gender(dev)
        self.systems_ = {
            gender: fit_clone(self.system, _spoken_by(corpus, names), scored and scored[gender])
            for gender, names in self.speakers_.items()
            if scored is None or gender in scored
        }

    def predict(self, corpus: Corpus) -> Predictions:
        """Predict each recording with the copy for its speaker's gender."""
        parts = _by_gender(corpus)
        if untrained := [gender for gender in parts if gender not in self.systems_]:
            raise MissingInputError(f"{untrained[0]} training speakers")
        return merge(self.systems_[gender].predict(part) for gender, part in parts.items())

    def _mixed(self, speakers: dict[str, list[str]]) -> dict[str, list[str]]:
        """Deal the speakers, alternating in gender, into groups of the same sizes."""
        rng = np.random.default_rng(self.seed)
        shuffled = (rng.permutation(names).tolist() for names in speakers.values())
        order = iter([name for pair in zip_longest(*shuffled) for name in pair if name is not None])
        # The smaller group draws first, while both genders are still to be had.
        by_size = sorted(speakers.items(), key=lambda item: len(item[1]))
        return {gender: sorted(next(order) for _ in names) for gender, names in by_size}


def _by_gender(corpus: Corpus) -> dict[str, Corpus]:
    if any(recording.gender is None for recording in corpus):
        raise MissingInputError("genders")
    present = {recording.gender for recording in corpus}
    return {gender: _of_gender(corpus, gender) for gender in GENDERS if gender in present}


def _of_gender(corpus: Corpus, gender: str) -> Corpus:
    return corpus.where(lambda recording: recording.gender == gender)


def _spoken_by(corpus: Corpus, speakers: list[str]) -> Corpus:
    return corpus.where(lambda recording: recording.speaker in speakers)
