"""Check an emotion corpus: its recordings, its raters and its features."""

import numpy as np

from affectlib.check import recola
from affectlib.check.report import CheckReport, aligned, extent, said_once, some
from affectlib.corpus import PARTITIONS, Corpus, Recording
from affectlib.datasets.inventory import Inventory
from affectlib.datasets.recordings import Reading
from affectlib.errors import DataError, MissingInputError
from affectlib.features.modalities import check_audio_covers


def check_emotion(inventory: Inventory) -> CheckReport:
    """Read every file of an inventory, and report on it."""
    assembly = Reading(inventory)
    source, corpus = inventory.source, assembly.corpus
    lacking = [f"no files for {some(source.excluded)}"] if source.excluded else []
    lacking += assembly.absences
    if corpus is None:
        return CheckReport(source, False, assembly.problems + lacking)

    faults = said_once({r.id: fault for r in corpus if (fault := _audio_fault(r))})
    faults += _too_little(corpus)
    sections = {
        "Recordings": aligned([_partition(corpus, name) for name in PARTITIONS]),
        f"Ratings, {corpus.rate:g} a second": aligned(
            [_dimension(corpus, name) for name in corpus.dimensions]
        ),
        "Features": aligned([_modality(corpus, name) for name in corpus.modalities]),
        "Rules applied": corpus.source.notes,
    }
    if source.release:
        lacking += recola.departures(corpus)
        if unknown := [recording.id for recording in corpus if not recording.gender]:
            lacking.append(
                f"no gender for {some(unknown, 2)}; pass --genders with a CSV file of id,gender"
            )
        if not faults:
            sections["Tables"] = recola.tables(corpus)
            sections["Fingerprints of the ratings, for information"] = recola.fingerprints(corpus)
    files = [path for recording in inventory.recordings for path in recording.files.values()]
    return CheckReport(corpus.source, not faults, faults + lacking, sections, files)


def _audio_fault(recording: Recording) -> str | None:
    if recording.audio is None:
        return None
    try:
        signal, rate = recording.audio()
        check_audio_covers(recording.id, recording.times, len(signal) / rate)
    except (DataError, MissingInputError) as error:
        return str(error)
    return None


def _too_little(corpus: Corpus) -> list[str]:
    """What keeps the systems from being trained and scored."""
    faults = []
    for name in ("train", "dev"):
        ratings = [recording.ratings for recording in corpus if recording.partition == name]
        if not ratings or any(len(rated) < len(corpus.dimensions) for rated in ratings):
            faults.append(f"the book needs {name} recordings, each rated on every dimension")
    return faults


def _partition(corpus: Corpus, name: str) -> dict[str, object]:
    members = [recording for recording in corpus if recording.partition == name]
    row = {
        "partition": name,
        "recordings": len(members),
        "speakers": len({r.speaker for r in members}),
        "minutes": f"{sum(r.n_frames for r in members) / corpus.rate / 60:.1f}",
        "rated": sum(bool(r.ratings) for r in members),
        "with audio": sum(r.audio is not None for r in members),
        "with gender": sum(r.gender is not None for r in members),
    }
    if any(recording.stimulus for recording in corpus):
        row["stimuli"] = len({r.stimulus for r in members})
    return row


def _dimension(corpus: Corpus, name: str) -> dict[str, object]:
    rated = [recording for recording in corpus if name in recording.ratings]
    raters = [r.raters[name] for r in rated if name in r.raters]
    traces = raters or [r.ratings[name] for r in rated]
    pairs = np.concatenate([[], *map(_pairwise_ccc, raters)])
    return {
        "dimension": name,
        "recordings": len(rated),
        "raters": extent(values.shape[1] for values in raters),
        "range": extent((end(t) for t in traces for end in (np.min, np.max)), ".3g"),
        "agreement (mean CCC of two raters)": f"{pairs.mean():.2f}" if len(pairs) else "-",
    }


def _pairwise_ccc(raters: np.ndarray) -> np.ndarray:
    """Return the CCC of each pair of columns, but for pairs that hold one and the same value."""
    first, second = np.triu_indices(raters.shape[1], 1)
    means, covariance = raters.mean(axis=0), np.atleast_2d(np.cov(raters.T, ddof=0))
    spread = covariance[first, first] + covariance[second, second]
    spread += (means[first] - means[second]) ** 2
    return 2 * covariance[first, second][spread > 0] / spread[spread > 0]


def _modality(corpus: Corpus, name: str) -> dict[str, object]:
    having = [recording for recording in corpus if name in recording.modalities]
    return {
        "modality": name,
        "recordings": len(having),
        "columns": extent(recola.column_counts(corpus, name)),
        "names": some(having[0].columns.get(name, ()), 3),
    }
