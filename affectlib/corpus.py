"""The data model: recordings on their ratings' clock, and where they came from."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from affectlib.errors import DataError, MissingInputError, check_choice, some

PARTITIONS = ("train", "dev", "test")
GENDERS = ("female", "male")

#: Called to load a waveform; returns the mono signal and its rate in Hz. Must be picklable.
type AudioLoader = Callable[[], tuple[np.ndarray, int]]


@dataclass(frozen=True)
class Source:
    """Where data came from, for captions and ``results.csv``.

    Parameters
    ----------
    name : str
        The corpus, or the one that a simulation imitates: ``"RECOLA"``, ``"forrest"``.
    kind : {"simulated", "open", "licensed", "own"}
    release : str
        The edition, such as ``"2015"``, ``"2016"``, ``"2017"`` or ``"plain"``.
    labels : str
        Empty if the labels are the release's own; otherwise what they are.
    notes : tuple of str
        Repairs and rules that the reader applied.
    excluded : tuple of str
        Ids of recordings that could not be read. Captions count them.
    recipe : AudioRecipe, optional
        How the features were made from audio, if the reader made them.
    """

    name: str = "your corpus"
    kind: Literal["simulated", "open", "licensed", "own"] = "own"
    release: str = ""
    labels: str = ""
    notes: tuple[str, ...] = ()
    excluded: tuple[str, ...] = ()
    recipe: Any = None


@dataclass(frozen=True, eq=False, repr=False)
class Recording:
    """One recording, with every array on the same clock. Treat its arrays as read-only.

    Parameters
    ----------
    id : str
    partition : {"train", "dev", "test"}
    rate : float
        Frames a second.
    features : mapping of modality to ndarray of shape (n_frames, n_columns)
    ratings : mapping of dimension to ndarray of shape (n_frames,)
        The gold standard. Empty for an unrated recording.
    speaker : str, optional
        Defaults to ``id``.
    gender : {"female", "male"}, optional
    raters : mapping of dimension to ndarray of shape (n_frames, n_raters), optional
    audio : callable, optional
        Returns ``(signal, rate in Hz)``, starting at time zero.
    dimension_features : mapping of dimension to a mapping like ``features``, optional
        Features that differ by dimension. They take precedence over ``features``.
    start : float
        Time of the first frame, in seconds.
    columns : mapping of modality to tuple of str, optional
        The names of the features, where they are known. Systems match columns by them.
        Names are dropped if there is not one for each column.
    stimulus : str, optional
        What was watched or heard, where several people rated the same thing.
    """

    id: str
    partition: str
    rate: float
    features: Mapping[str, np.ndarray]
    ratings: Mapping[str, np.ndarray] = field(default_factory=dict)
    speaker: str = ""
    gender: str | None = None
    raters: Mapping[str, np.ndarray] = field(default_factory=dict)
    audio: AudioLoader | None = None
    dimension_features: Mapping[str, Mapping[str, np.ndarray]] = field(default_factory=dict)
    start: float = 0.0
    columns: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    stimulus: str | None = None
    n_frames: int = field(init=False)

    def __post_init__(self) -> None:
        if self.partition not in PARTITIONS:
            raise self._error(f"partition is {self.partition!r}, not one of {PARTITIONS}")
        if self.gender not in (None, *GENDERS):
            raise self._error(f"gender is {self.gender!r}, not one of {GENDERS}")
        if not 0 < self.rate < np.inf:
            raise self._error(f"rate is {self.rate}, not a positive number of frames a second")
        lengths: dict[str, int] = {}
        checked = {
            "features": self._arrays(self.features, "features", 2, lengths),
            "ratings": self._arrays(self.ratings, "ratings", 1, lengths),
            "raters": self._arrays(self.raters, "raters", 2, lengths),
            "dimension_features": {
                dimension: self._arrays(arrays, f"{dimension} features", 2, lengths)
                for dimension, arrays in self.dimension_features.items()
            },
            "speaker": self.speaker or self.id,
            "n_frames": max(lengths.values(), default=0),
        }
        for name, value in checked.items():
            object.__setattr__(self, name, value)
        object.__setattr__(self, "columns", self._names_that_fit())
        if len(set(lengths.values())) > 1:
            raise self._error(f"arrays differ in their number of frames: {lengths}")
        if not self.n_frames:
            raise self._error("it has no frames")
        for dimension, trace in self.ratings.items():
            if not np.isfinite(trace).all():
                raise self._error(f"the {dimension} ratings hold NaN or infinity")

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({"columns": {}} | state)  # release 0.2.0 stored no names

    def _names_that_fit(self) -> dict[str, tuple[str, ...]]:
        sets = (self.features, *self.dimension_features.values())
        return {
            modality: tuple(names)
            for modality, names in self.columns.items()
            if {arrays[modality].shape[1] for arrays in sets if modality in arrays} == {len(names)}
        }

    def _error(self, cause: str) -> DataError:
        return DataError(f"recording {self.id}: {cause}")

    def _arrays(
        self, given: Mapping[str, np.ndarray], role: str, ndim: int, lengths: dict[str, int]
    ) -> dict[str, np.ndarray]:
        arrays = {}
        for name, values in given.items():
            array = np.asanyarray(values, dtype=float)
            if array.ndim != ndim:
                expected = "(frames,)" if ndim == 1 else "(frames, columns)"
                raise self._error(f"{name} {role} have shape {array.shape}, not {expected}")
            arrays[name] = array
            lengths[f"{name} {role}"] = len(array)
        return arrays

    def __repr__(self) -> str:
        return f"Recording({self.id!r}, {self.partition}, {self.n_frames} frames)"

    @property
    def times(self) -> np.ndarray:
        """Time of each frame in seconds, shape (n_frames,)."""
        return self.start + np.arange(self.n_frames) / self.rate

    @property
    def modalities(self) -> tuple[str, ...]:
        """Names of the feature sets."""
        sets = (self.features, *self.dimension_features.values())
        return tuple(dict.fromkeys(name for arrays in sets for name in arrays))

    def features_for(self, modality: str, dimension: str) -> np.ndarray:
        """Return the (n_frames, n_columns) features that serve one dimension."""
        values = self.dimension_features.get(dimension, {}).get(modality)
        if values is None and (values := self.features.get(modality)) is None:
            raise MissingInputError(f"{modality} features")
        return values

    def with_columns(self, wanted: Mapping[str, tuple[str, ...]]) -> Recording:
        """Return the recording with just the ``wanted`` columns of each modality, in that order.

        A modality whose columns have no names is left as it is.
        """
        positions = {}
        for modality, names in self.columns.items():
            if wanted.get(modality, names) == names:
                continue
            if missing := [name for name in wanted[modality] if name not in names]:
                raise self._error(f"its {modality} features lack the columns {some(missing)}")
            if len(set(names)) < len(names):
                raise self._error(f"its {modality} columns repeat a name, so cannot be matched")
            positions[modality] = [names.index(name) for name in wanted[modality]]
        if not positions:
            return self

        def take(arrays: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
            return {m: values[:, positions.get(m, slice(None))] for m, values in arrays.items()}

        return replace(
            self,
            features=take(self.features),
            dimension_features={d: take(arrays) for d, arrays in self.dimension_features.items()},
            columns={m: wanted.get(m, names) for m, names in self.columns.items()},
        )

    def rating(self, dimension: str) -> np.ndarray:
        """Return one dimension's gold standard, shape (n_frames,)."""
        if dimension not in self.ratings:
            raise MissingInputError(f"{dimension if self.ratings else self.partition} ratings")
        return self.ratings[dimension]


class Corpus:
    """Recordings that share a frame rate. Iterate over it, or index it by position or id.

    Parameters
    ----------
    recordings : iterable of Recording
        Ids are unique, and no speaker is in two partitions.
    source : Source, optional
    """

    def __init__(self, recordings: Iterable[Recording], source: Source | None = None) -> None:
        self.recordings = tuple(recordings)
        self.source = source or Source()
        if not self.recordings:
            raise DataError("a corpus needs at least one recording")
        if repeated := [id for id, count in Counter(r.id for r in self).items() if count > 1]:
            raise DataError(f"recording ids must be unique: {', '.join(repeated)}")
        first_seen: dict[str, Recording] = {}
        for recording in self:
            first = first_seen.setdefault(recording.speaker, recording)
            if first.partition != recording.partition:
                raise DataError(
                    f"speaker {recording.speaker} is in both {first.partition} ({first.id}) "
                    f"and {recording.partition} ({recording.id}), which would leak into the scores"
                )
            if not np.isclose(recording.rate, self.rate, rtol=1e-6):
                raise DataError(
                    f"recording {recording.id} has {recording.rate:g} frames a second, "
                    f"but {self[0].id} has {self.rate:g}"
                )

    def __iter__(self) -> Iterator[Recording]:
        return iter(self.recordings)

    def __len__(self) -> int:
        return len(self.recordings)

    def __getitem__(self, key: int | str) -> Recording:
        if isinstance(key, str):
            return {recording.id: recording for recording in self}[key]
        return self.recordings[key]

    def __repr__(self) -> str:
        counts = ", ".join(f"{n} {name}" for name, n in Counter(r.partition for r in self).items())
        return f"Corpus({self.source.name}, {self.source.kind}: {counts})"

    @property
    def rate(self) -> float:
        """Frames a second."""
        return self[0].rate

    @property
    def dimensions(self) -> tuple[str, ...]:
        """Names of the rated dimensions."""
        return tuple(dict.fromkeys(name for recording in self for name in recording.ratings))

    @property
    def modalities(self) -> tuple[str, ...]:
        """Names of the feature sets that any recording has."""
        return tuple(dict.fromkeys(name for recording in self for name in recording.modalities))

    @property
    def columns(self) -> dict[str, tuple[str, ...]]:
        """For each modality with named columns, every name that any recording has."""
        found: dict[str, tuple[str, ...]] = {}
        for recording in self:
            for modality, names in recording.columns.items():
                known = set(found.setdefault(modality, names))
                found[modality] += tuple(name for name in names if name not in known)
        return found

    def where(self, keep: Callable[[Recording], bool], what: str = "recordings") -> Corpus:
        """Return the recordings that pass ``keep``; if none does, say that ``what`` is needed."""
        kept = [recording for recording in self if keep(recording)]
        if not kept:
            raise MissingInputError(what)
        return Corpus(kept, self.source)

    def partition(self, *names: str) -> Corpus:
        """Return the recordings of the named partitions."""
        for name in names:
            check_choice("partition", name, PARTITIONS)
        return self.where(lambda r: r.partition in names, f"{' or '.join(names)} recordings")

    def map(self, change: Callable[[Recording], Recording]) -> Corpus:
        """Return a corpus of ``change(recording)``, from the same source."""
        return Corpus(map(change, self), self.source)
