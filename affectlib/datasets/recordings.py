"""Turn an inventory's files into recordings, collecting every fault on the way."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed

from affectlib.corpus import Corpus, Recording
from affectlib.datasets import clock
from affectlib.datasets.inventory import Inventory, RecordingFiles
from affectlib.datasets.tables.series import Series, read_series
from affectlib.errors import DataError

_Key = tuple[str, str, str]  # role, modality, dimension
_COMPUTED_GOLD = "gold standard computed from the raters"


class Assembly:
    """Reads every table of an inventory.

    Attributes
    ----------
    problems : list of str
        Faults that forbid using the corpus.
    absences : list of str
        Files that some recordings lack. Results that need them say so, and the rest run.
    corpus : Corpus or None
        None if there are problems.
    """

    def __init__(self, inventory: Inventory) -> None:
        self.inventory = inventory
        self.problems: list[str] = []
        self.absences = self._find_absences()
        self.corpus: Corpus | None = None
        self._repairs: dict[str, dict[str, None]] = defaultdict(dict)  # rule -> ids, in order
        self._tables = self._read_tables()
        for key in dict.fromkeys(key for _, key in self._tables if key[0] == "features"):
            self._match_columns(key)
        with self._collecting():
            rate = clock.frame_rate(self._ratings())
            recordings = []
            for files in inventory.recordings:
                with self._collecting():
                    recordings.append(self._recording(files, rate))
            if not self.problems:
                self.corpus = self._corpus(list(filter(None, recordings)))

    @contextmanager
    def _collecting(self) -> Iterator[None]:
        try:
            yield
        except DataError as error:
            self.problems.append(str(error))

    def _find_absences(self) -> list[str]:
        recordings, absences = self.inventory.recordings, []
        for key in sorted({key for recording in recordings for key in recording.files}):
            role, modality, dimension = key
            expected = recordings
            if role in ("gold", "raters"):
                expected = [r for r in recordings if r.partition != "test"]
            known = self.inventory.never_distributed.get(modality, ())
            expected = [recording for recording in expected if recording.id not in known]
            if ids := [recording.id for recording in expected if key not in recording.files]:
                what = {"gold": "gold standard", "raters": "ratings"}.get(role, role)
                label = " ".join(filter(None, (dimension, modality, what)))
                absences.append(f"no {label} for {', '.join(ids)}")
        return absences

    def _read_tables(self) -> dict[tuple[str, _Key], Series]:
        paths = {
            (recording.id, key): path
            for recording in self.inventory.recordings
            for key, path in recording.files.items()
            if key[0] != "audio"
        }
        # Threads, because the results are memory maps and the parser releases the GIL.
        results = Parallel(require="sharedmem")(map(delayed(_series_or_fault), paths.values()))
        self.problems += [result for result in results if isinstance(result, str)]
        return {k: r for k, r in zip(paths, results, strict=True) if isinstance(r, Series)}

    def _ratings(self) -> list[Series]:
        if ratings := [s for (_, key), s in self._tables.items() if key[0] != "features"]:
            return ratings
        raise DataError(f"{self.inventory.root}: it has no readable ratings")

    def _match_columns(self, key: _Key) -> None:
        """Give every recording of one feature set the same columns, with a value in each."""
        tables = {id: series for (id, other), series in self._tables.items() if other == key}
        spelt = {id: tuple(map(str.lower, series.names)) for id, series in tables.items()}
        usual = Counter(spelt.values()).most_common(1)[0][0]
        for id, names in spelt.items():
            series = tables[id]
            if names == usual:
                continue
            if sorted(names) == sorted(set(usual)):
                order = [names.index(name) for name in usual]
                tables[id] = replace(
                    series, values=series.values[:, order], empty=series.empty[order]
                )
                continue
            odd = ", ".join(sorted(set(names) ^ set(usual))[:5])
            self.problems.append(
                f"{series.path}: its {len(names)} columns are not the {len(usual)} that the other "
                f"recordings have (they differ in: {odd or 'repeated names'})"
            )
            del tables[id]
        if gappy := [id for id, series in tables.items() if series.empty.any()]:
            training = [r.id for r in self.inventory.recordings if r.partition == "train"]
            means = _column_means([tables[id] for id in training if id in tables], len(usual))
            for id in gappy:
                tables[id] = tables[id].with_empty_columns(means)
                self._repairs[f"empty {key[1]} columns hold the training mean"][id] = None
        self._tables.update({(id, key): series for id, series in tables.items()})

    def _recording(self, files: RecordingFiles, rate: float) -> Recording | None:
        id = files.id
        tables = {key: self._tables[id, key] for key in files.files if (id, key) in self._tables}
        rated = [series for key, series in tables.items() if key[0] != "features"]
        if all(role != "features" for role, _, _ in files.files):
            raise DataError(f"{self.inventory.root}: recording {id} has no feature files")
        if not tables:
            return None
        times = (clock.rating_times if rated else clock.feature_times)(
            rated or list(tables.values()), rate
        )
        ratings, raters = {}, {}
        features: dict[str, dict[str, np.ndarray]] = defaultdict(dict)
        order = ["", *self.inventory.modalities]
        for key in sorted(tables, key=lambda key: (order.index(key[1]), key[2])):
            (role, modality, dimension), series = key, tables[key]
            with self._collecting():
                values = self._joined(series, times, id, modality or "ratings")
                if role == "features":
                    features[dimension][modality] = values
                elif role == "raters":
                    raters[dimension] = values[:, ~series.empty]
                elif values.shape[1] == 1:
                    ratings[dimension] = values[:, 0]
                else:
                    raise DataError(f"{series.path}: a gold standard has one column of ratings")
        for dimension in raters.keys() - ratings.keys():
            ratings[dimension] = self.inventory.combine_raters(raters[dimension])
            self._repairs[_COMPUTED_GOLD][id] = None
        if self.problems:
            return None
        audio = files.files.get(("audio", "", ""))
        shared = features.pop("", {})
        return Recording(
            id,
            files.partition,
            rate,
            shared,
            dict(sorted(ratings.items())),
            speaker=files.speaker,
            gender=files.gender,
            raters=raters,
            audio=partial(_read_audio, audio.absolute()) if audio else None,
            dimension_features=dict(features),
            start=float(times[0]),
        )

    def _joined(self, series: Series, times: np.ndarray, id: str, what: str) -> np.ndarray:
        if series.n_filled or series.longest_gap > 1.5 * series.step:
            self._repairs[f"gaps in {what} are interpolated"][id] = None
        if clock.shortfall(series, times) > 1.01 * series.step:
            self._repairs[f"the first or last {what} row is repeated to fill the clock"][id] = None
        return series.at(times)

    def _corpus(self, recordings: list[Recording]) -> Corpus:
        source = self.inventory.source
        if self._repairs.pop(_COMPUTED_GOLD, None) and source.release:
            source = replace(source, labels=_COMPUTED_GOLD)
        repairs = [
            f"{rule} in {', '.join(ids) if len(ids) <= 5 else f'{len(ids)} recordings'}"
            for rule, ids in self._repairs.items()
        ]
        return Corpus(recordings, replace(source, notes=(*source.notes, *repairs)))


def _series_or_fault(path: Path) -> Series | str:
    try:
        return read_series(path)
    except DataError as error:
        return str(error)


def _column_means(tables: list[Series], n_columns: int) -> np.ndarray:
    """Mean of each column over the tables that have it, or zero if none has."""
    sums, counts = np.zeros((2, n_columns))
    for series in tables:
        sums += np.nan_to_num(series.values.sum(axis=0))
        counts += len(series.times) * ~series.empty
    return sums / counts.clip(min=1)


def _read_audio(path: Path) -> tuple[np.ndarray, int]:
    from affectlib.features import read_audio  # slow to import

    return read_audio(path)
