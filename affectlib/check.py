"""Say what a corpus folder is, what is wrong with it, and which tables it can feed."""

import numpy as np

from affectlib.corpus import PARTITIONS, Corpus, Recording
from affectlib.datasets import daic
from affectlib.datasets.listings import format_genders
from affectlib.datasets.loading import PathLike, take_inventory
from affectlib.datasets.manifest import manifest
from affectlib.datasets.recordings import Assembly
from affectlib.datasets.report import CheckReport
from affectlib.emotion import change_partitions, large_changes
from affectlib.errors import DataError, MissingInputError
from affectlib.features.modalities import check_audio_covers
from affectlib.features.waveform import require_extra


def check(folder: PathLike, genders: PathLike | None = None) -> CheckReport:
    """Check a copy of RECOLA or DAIC-WOZ, or a plain folder.

    An emotion corpus is read in full, by the code that loads it, so a folder that passes will
    load, and from the cache. Faults are reported, not raised.

    Parameters
    ----------
    folder : path
    genders : path, optional
        As for `load_corpus`.
    """
    try:
        inventory = take_inventory(folder, genders)
    except DataError as error:
        if daic.is_daic(folder):
            return daic.check_daic(folder)
        return CheckReport(None, False, [str(error)])
    assembly = Assembly(inventory)
    source, corpus = inventory.source, assembly.corpus
    lacking = [f"no files for {', '.join(source.excluded)}"] if source.excluded else []
    lacking += assembly.absences
    if corpus is None:
        return CheckReport(source, False, assembly.problems + lacking)

    faults = [fault for recording in corpus if (fault := _audio_fault(recording))]
    for name in ("train", "dev"):
        ratings = [recording.ratings for recording in corpus if recording.partition == name]
        if not ratings or any(len(rated) < len(corpus.dimensions) for rated in ratings):
            faults.append(f"the book needs {name} recordings, each rated on every dimension")
    sections = {"Contents": _contents(corpus), "Rules applied": list(corpus.source.notes)}
    if source.release:
        lacking += _departures(corpus)
    if not faults and source.release:
        sections["Tables"] = _tables(corpus)
        sections["Fingerprints of the ratings, for information"] = _fingerprints(corpus)
    elif not faults:
        sections["Tables"] = ["the chapter on your own corpus can be built"]
    if not all(recording.gender for recording in corpus):
        heading = "Genders (save these lines as a CSV file, add female or male, pass --genders)"
        sections[heading] = format_genders({r.id: r.gender for r in corpus}).splitlines()
    return CheckReport(corpus.source, not faults, faults + lacking, sections)


def _audio_fault(recording: Recording) -> str | None:
    if recording.audio is None:
        return None
    try:
        signal, rate = recording.audio()
        check_audio_covers(recording.id, recording.times, len(signal) / rate)
    except (DataError, MissingInputError) as error:
        return str(error)
    return None


def _widths(corpus: Corpus, modality: str) -> set[int]:
    sets = (s for r in corpus for s in (r.features, *r.dimension_features.values()))
    return {features[modality].shape[1] for features in sets if modality in features}


def _either(numbers: set[int]) -> str:
    return " or ".join(map(str, sorted(numbers)))


def _contents(corpus: Corpus) -> list[str]:
    lines = []
    for name in PARTITIONS:
        members = [recording for recording in corpus if recording.partition == name]
        rated = sum(bool(recording.ratings) for recording in members)
        lines.append(f"{name}: {len(members)} recordings, {rated} rated")
    columns = (f"{name} ({_either(_widths(corpus, name))})" for name in corpus.modalities)
    return [
        *lines,
        f"ratings: {', '.join(corpus.dimensions)}, {corpus.rate:g} a second",
        f"features (columns): {', '.join(columns)}",
        f"audio: {sum(recording.audio is not None for recording in corpus)} recordings",
    ]


def _departures(corpus: Corpus) -> list[str]:
    """How a RECOLA copy differs from the manifest. A simulated one may be small."""
    facts, lines = manifest("recola"), []
    real = corpus.source.kind == "licensed"
    for name, expected in facts["releases"][corpus.source.release].items():
        widths = _widths(corpus, name)
        if not widths:
            lines.append(f"no {name} features ({expected['folder']})")
        elif real and not widths <= (usual := set(expected.get("columns", widths))):
            lines.append(f"{name} has {_either(widths)} columns; the release has {_either(usual)}")
    if real and (odd := [r.id for r in corpus if r.n_frames != facts["frames"]]):
        lines.append(f"not the release's {facts['frames']} frames: {', '.join(odd)}")
    return lines


def _tables(corpus: Corpus) -> list[str]:
    scored = corpus.partition("train", "dev")
    test = [recording for recording in corpus if recording.partition == "test"]
    needs = {
        "test ratings": "" if test and all(r.ratings for r in test) else "test ratings",
        "genders": "" if all(r.gender for r in scored) else "genders",
        "recordings": _audio_need(scored),
    }
    complete = [name for name in corpus.modalities if all(name in r.modalities for r in scored)]
    needs |= dict.fromkeys(complete, "")
    lines = []
    for table, inputs in manifest("recola")["tables"].items():
        absent = ", ".join(filter(None, (needs.get(name, f"{name} features") for name in inputs)))
        other = "" if table.startswith(corpus.source.release) else " (not that paper's release)"
        lines.append(f"{table}: {f'rows need {absent}' if absent else 'can be built'}{other}")
    return lines


def _audio_need(corpus: Corpus) -> str:
    if not all(recording.audio for recording in corpus):
        return "audio recordings"
    try:
        for module in ("opensmile", "parselmouth"):
            require_extra(module)
    except MissingInputError as error:
        return error.what
    return ""


def _fingerprints(corpus: Corpus) -> list[str]:
    """Published figures that depend on the ratings alone, beside this copy's."""
    facts = manifest("recola")
    published = facts["fingerprints"]
    frames = _either({recording.n_frames for recording in corpus})
    lines = [f"frames in a recording: {frames} (published {facts['frames']})"]
    if set(corpus.dimensions) != set(facts["dimensions"]):
        return lines
    for name, expected in published["correlation"].items():
        traces = [
            np.concatenate([r.rating(dimension) for r in corpus.partition(name)])
            for dimension in facts["dimensions"]
        ]
        correlation = np.corrcoef(traces)[0, 1] if np.ptp(traces, axis=1).all() else np.nan
        lines.append(
            f"arousal-valence correlation, {name}: {correlation:.3f} (published {expected})"
        )
    rule = published["large_change_rule"]
    for dimension in facts["dimensions"]:
        shares, kept = [], []
        # The paper does not say which partitions its shares are over.
        for names in (["train"], ["train", "dev"]):
            traces = [recording.rating(dimension) for recording in corpus.partition(*names)]
            parts = np.concatenate([change_partitions(trace, 1) for trace in traces])
            large = np.concatenate([large_changes(trace, *rule) for trace in traces])
            shares.append(
                f"{_percents([100 * np.mean(parts == p) for p in 'BCA'])} {'+'.join(names)}"
            )
            kept.append(f"{_percents([100 * large.mean()])} {'+'.join(names)}")
        lines += [
            f"{dimension} B/C/A shares: {', '.join(shares)} "
            f"(published {_percents(published['change_shares'][dimension])})",
            f"{dimension} frames kept by {rule}: {', '.join(kept)} "
            f"(published {_percents([published['large_change_shares'][dimension]])})",
        ]
    return lines


def _percents(values: list[float]) -> str:
    return "/".join(f"{value:.2f}" for value in values) + "%"
