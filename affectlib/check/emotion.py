"""Check an emotion corpus: its recordings, its raters and its features."""

import numpy as np

from affectlib.check import recola
from affectlib.check.report import CheckReport, aligned, extent
from affectlib.corpus import PARTITIONS, Corpus, Recording
from affectlib.datasets.gold import pairwise_ccc
from affectlib.datasets.inventory import Inventory
from affectlib.datasets.recordings import Reading
from affectlib.errors import DataError, some
from affectlib.features import usable_audio


def check_emotion(inventory: Inventory) -> CheckReport:
    """Read every file of an inventory, and report on it."""
    reading = Reading(inventory)
    source, corpus = inventory.source, reading.corpus
    lacking = [f"no files for {some(source.excluded)}"] if source.excluded else []
    lacking += reading.absences
    if corpus is None:
        return CheckReport(source, False, reading.problems + lacking)
    notes, faults = corpus.source.notes, []
    try:
        heard = usable_audio(corpus)
        notes, all_heard = heard.source.notes, len(heard) == len(corpus)
    except DataError as error:
        if not inventory.modalities:
            return CheckReport(source, False, [str(error), *lacking])
        heard, notes, all_heard = corpus, (*notes, str(error)), False
    if not inventory.modalities:  # the features will come from the audio, where it is usable
        corpus = heard
    elif not all_heard:
        notes = tuple(note.replace("left out; ", "no usable audio; ") for note in notes)
        if source.release:
            faults.append("The audio chapters cannot run: mend that audio, or move its folder.")
    faults += _too_little(corpus, bool(inventory.modalities))
    left_out = [note for note in notes if "left out" in note or "usable audio" in note]
    sections = {
        "Recordings": aligned([_partition(corpus, name) for name in PARTITIONS]),
        f"Ratings, {corpus.rate:g} a second": aligned(
            [_dimension(corpus, name) for name in corpus.dimensions]
        ),
        "Features": aligned([_modality(corpus, *pair) for pair in reading.as_read.items()])
        or ["none in the folder; they will be extracted from the audio"],
        "Rules applied": [note for note in notes if note not in left_out],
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
    problems = left_out + lacking + faults
    return CheckReport(corpus.source, not faults, problems, sections, inventory.files)


def _too_little(corpus: Corpus, has_features: bool) -> list[str]:
    """What keeps the systems from being trained and scored."""
    rated = [r for r in corpus if r.ratings and r.partition != "test"]
    if corpus.source.release:
        parts = [[r for r in corpus if r.partition == name] for name in ("train", "dev")]
        whole = all(len(r.ratings) == len(corpus.dimensions) for part in parts for r in part)
        if not (whole and all(parts)):
            return ["The book needs train and dev recordings, each rated on every dimension."]
    elif not any(_varies_in_all(rated, name) for name in corpus.dimensions):
        return ["The book needs a dimension that varies, and that every rated recording has."]
    elif has_features and not set.intersection(*(set(r.modalities) for r in rated)):
        return ["The book needs a modality that every rated recording has."]
    speakers = {r.speaker for r in rated if r.partition == "train"}
    if len(speakers) < 2:
        return [f"The book needs two rated speakers or more in train, and has {len(speakers)}."]
    if len({r.speaker for r in rated}) < 3:
        return ["The book needs a third rated speaker, to score what two have trained."]
    return []


def _varies_in_all(rated: list[Recording], dimension: str) -> bool:
    traces = [r.ratings[dimension] for r in rated if dimension in r.ratings]
    return 0 < len(traces) == len(rated) and bool(np.ptp(np.concatenate(traces)))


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
    each = (pairwise_ccc(values)[np.triu_indices(values.shape[1], 1)] for values in raters)
    pairs = [value for values in each for value in values if not np.isnan(value)]
    return {
        "dimension": name,
        "recordings": len(rated),
        "raters": extent(values.shape[1] for values in raters),
        "range": extent((end(t) for t in traces for end in (np.min, np.max)), ".3g"),
        "agreement (mean CCC of two raters)": f"{np.mean(pairs):.2f}" if pairs else "-",
    }


def _modality(corpus: Corpus, name: str, files: list[tuple[float, float]]) -> dict[str, object]:
    having = [recording for recording in corpus if name in recording.modalities]
    return {
        "modality": name,
        "recordings": len(having),
        "columns": extent(recola.column_counts(corpus, name)),
        "rate (Hz)": extent((rate for rate, _ in files), ".4g"),
        "gaps": f"{np.mean([share for _, share in files]):.1%}",
        "names": some(having[0].columns.get(name, ()), 3),
    }
