"""The data model for depression: interviews whose audio, words and face load on demand."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Protocol

import numpy as np

from affectlib.corpus import GENDERS, PARTITIONS, Source
from affectlib.errors import DataError, MissingInputError

FACE_SETS = (
    "facet_emotions",
    "facet_aus",
    "landmarks_2d",
    "landmarks_3d",
    "gaze",
    "pose",
    "action_units",
)


class Scale(NamedTuple):
    """A questionnaire's range of totals. A total of ``cutoff`` or more counts as depressed."""

    name: str
    low: float
    high: float
    cutoff: float

    @property
    def threshold(self) -> float:
        """The paper's threshold on predicted scores, 7 PHQ-8 points, on this scale."""
        return self.from_phq8(7)

    def from_phq8(self, points: float) -> float:
        """Move a PHQ-8 threshold onto this scale, so that the ends and the cut-offs correspond.

        >>> Scale("BDI-II", 0, 63, 14).from_phq8(5)
        7.0
        """
        return float(np.interp(points, sorted(PHQ8[1:]), sorted(self[1:])))


#: DAIC-WOZ's questionnaire, with the cut-off of its 2017 release.
PHQ8 = Scale("PHQ-8", 0, 24, 10)
LABELS_2017 = f"2017 labels (PHQ-8 of {PHQ8.cutoff} or more)"


class Turn(NamedTuple):
    """One phrase of the participant's, from ``start`` to ``stop`` seconds in the audio.

    ``word`` is the word spoken if the phrase is that one word alone, and otherwise empty.
    """

    start: float
    stop: float
    word: str = ""


class Media(Protocol):
    """What was recorded. Hashable and picklable.

    Rows are cached under its ``cache_key``, if it has one, which must cover all that its methods
    return; a ``Path`` in it counts by content. Without one it is read afresh each time.
    """

    def __hash__(self) -> int: ...

    def turns(self) -> list[Turn]:
        """Return the participant's phrases, in time order."""

    def audio(self) -> tuple[np.ndarray, int]:
        """Return the mono signal and its rate in Hz."""

    def face(self, name: str) -> tuple[np.ndarray, float]:
        """Return one of ``FACE_SETS`` as (n_tracked_frames, n_channels), and frames a second."""


@dataclass(frozen=True)
class Interview:
    """One participant's interview. Its ``repr`` leaves out the score and the label.

    Parameters
    ----------
    id : str
    partition : {"train", "dev", "test"}
    media : Media
    gender : {"female", "male"}, optional
    score : float, optional
        The questionnaire's total.
    depressed : bool, optional
        The binary label. The corpus's ``source`` says which version it is.
    speaker : str, optional
        Who was interviewed. Defaults to ``id``.
    """

    id: str
    partition: str
    media: Media = field(repr=False)
    gender: str | None = field(default=None, repr=False)
    score: float | None = field(default=None, repr=False)
    depressed: bool | None = field(default=None, repr=False)
    speaker: str = field(default="", repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "speaker", self.speaker or self.id)
        if self.partition not in PARTITIONS:
            raise DataError(f"interview {self.id}: the partition is not one of {PARTITIONS}")
        if self.gender not in (None, *GENDERS):
            raise DataError(f"interview {self.id}: the gender is not one of {GENDERS}")


class Interviews:
    """A corpus of interviews. Iterate over it, or index it by id.

    Parameters
    ----------
    interviews : iterable of Interview
        Ids are unique, and no speaker is in two partitions.
    source : Source, optional
    scale : Scale, optional
        The questionnaire. Defaults to the PHQ-8.
    """

    def __init__(
        self, interviews: Iterable[Interview], source: Source | None = None, scale: Scale = PHQ8
    ) -> None:
        self._by_id: dict[str, Interview] = {}
        self.source = source or Source()
        self.scale = scale
        first_seen: dict[str, Interview] = {}
        for interview in interviews:
            if interview.id in self._by_id:
                raise DataError(f"interview {interview.id} is listed twice")
            if interview.score is not None and not scale.low <= interview.score <= scale.high:
                raise DataError(
                    f"interview {interview.id}: the {scale.name} score is outside "
                    f"{scale.low:g} to {scale.high:g}"
                )
            first = first_seen.setdefault(interview.speaker, interview)
            if first.partition != interview.partition:
                raise DataError(
                    f"speaker {interview.speaker} is in both {first.partition} ({first.id}) "
                    f"and {interview.partition} ({interview.id}), which would leak into the scores"
                )
            self._by_id[interview.id] = interview
        if not self._by_id:
            raise DataError("a corpus needs at least one interview")

    def __iter__(self) -> Iterator[Interview]:
        return iter(self._by_id.values())

    def __len__(self) -> int:
        return len(self._by_id)

    def __getitem__(self, id: str) -> Interview:
        return self._by_id[id]

    def __repr__(self) -> str:
        sizes = Counter(interview.partition for interview in self)
        counts = ", ".join(f"{sizes[name]} {name}" for name in PARTITIONS if sizes[name])
        return f"Interviews({self.source.name}, {self.source.kind}: {counts})"

    @property
    def ids(self) -> list[str]:
        """The interviews' ids, in order."""
        return list(self._by_id)

    def labels(self) -> np.ndarray:
        """Return whether each interview is labelled depressed, shape (n_interviews,)."""
        return np.array(self._known("depressed", "labels"), dtype=bool)

    def scores(self) -> np.ndarray:
        """Return each interview's score, shape (n_interviews,)."""
        return np.array(self._known("score", f"{self.scale.name} scores"), dtype=float)

    def _known(self, attribute: str, what: str) -> list[float]:
        for interview in self:
            if getattr(interview, attribute) is None:
                raise MissingInputError(f"{interview.partition} {what}")
        return [getattr(interview, attribute) for interview in self]

    def where(self, keep: Callable[[Interview], bool], what: str = "interviews") -> Interviews:
        """Return the interviews that pass ``keep``; if none does, say that ``what`` is needed."""
        if kept := list(filter(keep, self)):
            return Interviews(kept, self.source, self.scale)
        raise MissingInputError(what)

    def partition(self, *names: str) -> Interviews:
        """Return the interviews of the named partitions."""
        return self.where(lambda i: i.partition in names, f"{' or '.join(names)} interviews")

    def grouped(
        self, key: Callable[[Interview], Hashable], what: str = "genders"
    ) -> dict[Hashable, Interviews]:
        """Split the interviews by ``key``; if one's key is None, say that ``what`` is needed."""
        groups: dict[Hashable, list[Interview]] = {}
        for interview in self:
            groups.setdefault(key(interview), []).append(interview)
        if None in groups:
            raise MissingInputError(what)
        return {name: Interviews(group, self.source, self.scale) for name, group in groups.items()}

    def by_gender(self) -> dict[str, Interviews]:
        """Return the ``"female"`` and the ``"male"`` participants' interviews."""
        groups = self.grouped(lambda interview: interview.gender)
        if len(groups) < len(GENDERS):
            raise MissingInputError("participants of both genders")
        return {gender: groups[gender] for gender in GENDERS}

    def with_2017_labels(self) -> Interviews:
        """Return the corpus relabelled by the 2017 rule, a PHQ-8 score of 10 or more."""
        if self.scale != PHQ8:
            raise MissingInputError("PHQ-8 scores")
        relabelled = (
            replace(i, depressed=None if i.score is None else i.score >= PHQ8.cutoff) for i in self
        )
        return Interviews(relabelled, replace(self.source, labels=LABELS_2017))
