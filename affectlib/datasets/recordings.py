"""Turn an inventory's files into recordings, collecting every fault on the way."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from itertools import product

import numpy as np
from joblib import Parallel, delayed

from affectlib.corpus import Corpus, Recording
from affectlib.datasets import clock, matching
from affectlib.datasets.findings import Findings, section_of
from affectlib.datasets.inventory import Inventory, RecordingFiles
from affectlib.datasets.tables.columns import dimension_of
from affectlib.datasets.tables.series import Series, read_series
from affectlib.datasets.tables.stated import Stated, UnstatedError, stated_for
from affectlib.errors import DataError, some
from affectlib.features.parallel import n_workers

type _Key = tuple[str, str, str]  # role, modality, dimension
_AUDIO = ("audio", "", "")


class Reading:
    """Reads every table of an inventory. It extracts nothing from audio.

    Attributes
    ----------
    problems : list of str
        Faults that forbid using the corpus, each cause once.
    absences : list of str
        Files that some recordings lack. Results that need them say so, and the rest run.
    as_read : dict of modality to list of (float, float)
        Each feature file's rows a second, and the share of its rows that had a gap.
    corpus : Corpus or None
        None if there are problems.
    """

    def __init__(self, inventory: Inventory) -> None:
        self.inventory = inventory
        self.absences = _absences(inventory)
        self.as_read: dict[str, list[tuple[float, float]]] = defaultdict(list)
        self.corpus: Corpus | None = None
        self._findings, self._notes = Findings(inventory), list(inventory.source.notes)
        self._tables = self._read_tables()
        for key, tables in self._tables.items():
            self._review_columns(key, tables)
        for files in inventory.recordings:
            self._check_times(files.id)
        with self._findings.collecting():
            self.corpus = self._corpus()
        self.problems = self._findings.problems()

    def _stated(self, key: _Key) -> Stated:
        return stated_for(section_of(key), self.inventory.statements)

    def _of(self, id: str) -> tuple[dict[_Key, Series], dict[_Key, Series]]:
        """Return one recording's ratings, and its features in the corpus's order."""
        order = ["", *self.inventory.modalities]
        keys = sorted(self._tables, key=lambda key: (order.index(key[1]), key[2]))
        own = {key: self._tables[key][id] for key in keys if id in self._tables[key]}
        ratings = {key: series for key, series in own.items() if key[0] != "features"}
        return ratings, {key: series for key, series in own.items() if key not in ratings}

    def _read_tables(self) -> dict[_Key, matching.Tables]:
        def read(files: RecordingFiles, key: _Key) -> Series | DataError:
            dimension = None if key[0] == "features" else key[2]
            try:
                return read_series(files.files[key], self._stated(key), dimension)
            except DataError as error:
                return error

        wanted = [(r, key) for r in self.inventory.recordings for key in r.files if key != _AUDIO]
        # Threads, because the results are memory maps and the parser releases the GIL.
        parallel = Parallel(n_workers(len(wanted)), require="sharedmem")
        results = parallel(delayed(read)(*pair) for pair in wanted)
        tables: dict[_Key, matching.Tables] = defaultdict(dict)
        for (files, key), result in zip(wanted, results, strict=True):
            if isinstance(result, DataError):
                self._findings.fault(result, files.id, section_of(key))
            elif key == ("raters", "", ""):  # a column for each dimension
                named = [dimension_of(name) or name.lower() for name in result.names]
                for dimension in named:
                    part = result.take([c for c, name in enumerate(named) if name == dimension])
                    tables["raters", "", dimension][files.id] = replace(part, doubts={})
            else:
                tables[key][files.id] = result
        return tables

    def _review_columns(self, key: _Key, tables: matching.Tables) -> None:
        """Note the columns that one folder's files leave out, and refuse those in doubt."""
        section = section_of(key)
        left_out = dict.fromkeys(n or "(unnamed)" for s in tables.values() for n in s.left_out)
        if left_out and not self.inventory.source.release:
            names = some(list(left_out), most=12)
            self._notes.append(f"left out of {'/'.join(section)}: {names}")
        with self._findings.collecting(section=section):
            what = "feature" if key[0] == "features" else "rater"
            matching.refuse_doubtful_columns(tables, self._stated(key), what)

    def _check_times(self, id: str) -> None:
        ratings, features = self._of(id)
        for key, series in ratings.items():
            with self._findings.collecting(id, section_of(key)):
                clock.check_rating_unit(series, list(features.values()))
                clock.check_rating_gaps(series)
        for key, series in features.items():
            with self._findings.collecting(id, section_of(key)):
                clock.check_feature_unit(series, list(ratings.values()), cut=self._stated(key).cut)

    def _corpus(self) -> Corpus | None:
        findings, source = self._findings, self.inventory.source
        unusable = [files.id for files in self.inventory.recordings if self._set_aside(files)]
        for key, tables in self._tables.items():
            if key[0] == "features" and tables:
                tables = matching.judge_zeros_alike(tables, self._stated(key))
                self._tables[key] = self._complete(matching.match_columns(tables, findings), key)
        # A recording with one fault is taken no further, where it would only seem to have more.
        skipped = {*unusable, *findings.faulty}
        sound = [files for files in self.inventory.recordings if files.id not in skipped]
        rated = [series for files in sound for series in self._of(files.id)[0].values()]
        if not rated and findings.faulty:
            return None
        if not rated:
            cause = "; ".join(["it has no usable ratings", *self._notes[:5]])
            raise DataError(
                f"{self.inventory.root}: {cause}. They go in ratings/<dimension>/<id>.csv"
            )
        rate, recordings = clock.frame_rate(rated), []
        for files in sound:
            with findings.collecting(files.id):
                recordings.append(self._recording(files, rate))
        if findings.faulty:
            return None
        gold = ((r.id, ("gold", "", name)) for r in recordings for name in r.ratings)
        if source.release and any(id not in self._tables.get(key, ()) for id, key in gold):
            source = replace(source, labels="gold standard computed from the raters")
        notes, excluded = (*self._notes, *findings.notes()), (*source.excluded, *unusable)
        return Corpus(recordings, replace(source, notes=notes, excluded=excluded))

    def _set_aside(self, files: RecordingFiles) -> bool:
        """Drop a recording's empty ratings, or all of it if nothing is usable, and say which."""
        ratings, features = self._of(files.id)
        blank = [key for key, series in ratings.items() if series.empty.all()]
        unrated = ratings and len(blank) == len(ratings) and files.partition != "test"
        if unusable := unrated or (features and all(map(matching.is_blank, features.values()))):
            cause = "ratings are empty" if unrated else "features are all lost, empty or zero"
            self._notes.append(f"left out: {files.id}, whose {cause}")
        else:
            for key in blank:
                self._findings.note(f"left out: the {key[2]} ratings, which are empty,", files.id)
        for key in [*ratings, *features] if unusable else blank:
            del self._tables[key][files.id]
        return bool(unusable)

    def _complete(self, tables: matching.Tables, key: _Key) -> matching.Tables:
        """Count one feature set's gaps, and give its empty columns a value."""
        modality = key[1]
        training = {r.id for r in self.inventory.recordings if r.partition == "train"}
        filled = matching.fill_empty_columns(tables, training)
        n_lost = sum(series.n_lost for series in tables.values())
        for id, series in tables.items():
            share = 1.0 if series.empty.all() else series.n_filled / len(series.times)
            self.as_read[modality].append((clock.own_rate(series), share))
            if series.n_lost:
                self._findings.note(f"{n_lost:,} lost {modality} frames are treated as gaps", id)
            if id in filled:
                self._findings.note(f"empty {modality} columns hold the training mean", id)
        return tables | filled

    def _recording(self, files: RecordingFiles, rate: float) -> Recording:
        id, audio = files.id, None
        if _AUDIO in files.files:
            from affectlib.features import AudioFile, check_audio  # slow to import

            audio = AudioFile(files.files[_AUDIO].absolute())
        rated, measured = self._of(id)
        if self.inventory.modalities and all(role != "features" for role, _, _ in files.files):
            raise DataError(f"{self.inventory.root}: recording {id} has no feature files")
        if not (self.inventory.modalities or audio):
            raise DataError(f"{self.inventory.root}: recording {id} has no features and no audio")
        features: dict[str, dict[str, np.ndarray]] = defaultdict(dict)
        if rated:
            times = clock.rating_times(list(rated.values()), rate)
        elif audio and not measured:
            times = np.zeros(1)
            with suppress(DataError):  # unusable audio is left out and named when it is extracted
                times = np.arange(int(check_audio(audio.path).seconds * rate) + 1) / rate
            features[""]["audio"] = np.empty((len(times), 0))  # gives the recording its length
        else:
            times = clock.feature_times(list(measured.values()), rate)
        ratings, raters = self._ratings(rated, times, id)
        for key, series in measured.items():
            with self._findings.collecting(id, section_of(key)):
                values = features[key[2]][key[1]] = self._joined(series, times, id, key[1])
                _refuse_ratings_as_features(series, values, ratings, self._stated(key))
        return Recording(
            id,
            files.partition,
            rate,
            features.pop("", {}),
            dict(sorted(ratings.items())),
            speaker=files.speaker,
            gender=files.gender,
            raters=raters,
            audio=audio,
            dimension_features=dict(features),
            start=float(times[0]),
            columns={modality: series.names for (_, modality, _), series in measured.items()},
            stimulus=files.stimulus,
        )

    def _ratings(
        self, tables: dict[_Key, Series], times: np.ndarray, id: str
    ) -> tuple[dict[str, np.ndarray], dict[str, np.ndarray]]:
        """Return a recording's gold standard and its raters, by dimension."""
        gold, raters = {}, {}
        for (role, _, dimension), series in tables.items():
            values = self._joined(series, times, id, "")
            if role == "raters":
                raters[dimension] = values[:, ~series.empty]
            elif values.shape[1] == 1:
                gold[dimension] = values[:, 0]
            else:
                raise DataError(f"{series.path}: a gold standard has one column of ratings")
        for dimension in raters.keys() - gold.keys():
            gold[dimension] = self.inventory.combine_raters(raters[dimension])
        return gold, raters

    def _joined(self, series: Series, times: np.ndarray, id: str, modality: str) -> np.ndarray:
        """Put features, or else ratings, on a clock, and note each rule that it took."""
        what, margin = modality or "ratings", 1.01 * series.step + series.rounding
        skips = series.longest_gap > margin + series.step / 2
        if series.n_filled or skips:
            self._findings.note(f"gaps in {what} are interpolated", id)
        if clock.shortfall(series, times) > margin:
            self._findings.note(f"the first or last {what} row is repeated to fill the clock", id)
        if series.times[-1] - times[-1] > max(margin, 1, 0.02 * (times[-1] - times[0])):
            self._findings.note(f"{what} rows after the last rating are cut", id)
        if not modality and not clock.keeps_time(series, times):
            rate = f"{1 / (times[1] - times[0]):g} a second"
            self._findings.note(f"ratings, uneven or at another rate, are resampled to {rate}", id)
        return series.at(times, average=bool(modality))


def _absences(inventory: Inventory) -> list[str]:
    recordings, absences = inventory.recordings, []
    for key in sorted({key for recording in recordings for key in recording.files}):
        role, modality, dimension = key
        expected = recordings
        if role in ("gold", "raters"):
            expected = [r for r in recordings if r.partition != "test"]
        known = inventory.never_distributed.get(modality, ())
        if ids := [r.id for r in expected if key not in r.files and r.id not in known]:
            what = {"gold": "gold standard", "raters": "ratings"}.get(role, role)
            label = " ".join(filter(None, (dimension, modality, what)))
            absences.append(f"no {label} for {some(ids, most=20)}")
    return absences


def _refuse_ratings_as_features(
    series: Series, values: np.ndarray, ratings: dict[str, np.ndarray], stated: Stated
) -> None:
    for (column, name), (dimension, trace) in product(enumerate(series.names), ratings.items()):
        named = dimension in name.lower() and name not in stated.columns
        if named and np.std(values[:, column] - trace) < 0.1 * np.std(trace):
            cause = f"column {name!r} repeats the ratings, so it is not a feature"
            raise UnstatedError(f"{series.path}: {cause}", ignore=[*stated.ignore, name])
