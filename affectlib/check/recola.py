"""Set a copy of RECOLA against what is known of its release."""

import numpy as np

from affectlib.check.report import by_needs, extent
from affectlib.corpus import Corpus
from affectlib.datasets.manifest import manifest
from affectlib.emotion import change_partitions, large_changes
from affectlib.errors import MissingInputError, some
from affectlib.features import require_extra


def column_counts(corpus: Corpus, modality: str) -> set[int]:
    """Return the numbers of columns that a modality has in any recording."""
    sets = (s for r in corpus for s in (r.features, *r.dimension_features.values()))
    return {features[modality].shape[1] for features in sets if modality in features}


def departures(corpus: Corpus) -> list[str]:
    """How a RECOLA copy differs from the manifest. A simulated one may be small."""
    facts, lines = manifest("recola"), []
    real = corpus.source.kind == "licensed"
    for name, expected in facts["releases"][corpus.source.release].items():
        widths = column_counts(corpus, name)
        if not widths:
            lines.append(f"no {name} features ({expected['folder']})")
        elif real and not widths <= (usual := set(expected.get("columns", widths))):
            wanted = " or ".join(map(str, sorted(usual)))
            lines.append(f"{name} has {extent(widths)} columns; the release has {wanted}")
    if real and (odd := [r.id for r in corpus if r.n_frames != facts["frames"]]):
        lines.append(f"not the release's {facts['frames']} frames: {some(odd)}")
    return lines


def tables(corpus: Corpus) -> list[str]:
    """Say which of the papers' tables the copy can feed."""
    scored = corpus.partition("train", "dev")
    test = [recording for recording in corpus if recording.partition == "test"]
    needs = {
        "test ratings": "" if test and all(r.ratings for r in test) else "test ratings",
        "genders": "" if all(r.gender for r in scored) else "genders",
        "recordings": _audio_need(scored),
    }
    complete = [name for name in corpus.modalities if all(name in r.modalities for r in scored)]
    needs |= dict.fromkeys(complete, "")
    absent = {
        table: filter(None, (needs.get(name, f"{name} features") for name in inputs))
        for table, inputs in manifest("recola")["tables"].items()
    }
    others = sorted({table[:4] for table in absent} - {corpus.source.release})
    return [*by_needs(absent), f"This is not the release of the {' or the '.join(others)} paper."]


def _audio_need(corpus: Corpus) -> str:
    if not all(recording.audio for recording in corpus):
        return "audio recordings"
    try:
        for module in ("opensmile", "parselmouth"):
            require_extra(module)
    except MissingInputError as error:
        return error.what
    return ""


def fingerprints(corpus: Corpus) -> list[str]:
    """Published figures that depend on the ratings alone, beside this copy's."""
    facts = manifest("recola")
    published = facts["fingerprints"]
    frames = extent(recording.n_frames for recording in corpus)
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
