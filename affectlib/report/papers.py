"""The published tables, and how a corpus relates to the one that a paper used."""

import csv
from functools import cache

from affectlib.corpus import Source
from affectlib.resources import MANIFESTS

TITLES = {
    (2015, 1): "The challenge's baselines (CCC)",
    (2015, 2): "Feature-level fusion without delay compensation (CCC on dev)",
    (2015, 3): "Feature-level fusion with delay compensation (CCC on dev)",
    (2015, 4): "Decision-level fusion, front end by back end (CCC on dev)",
    (2015, 5): "Output-associative fusion, front end by back end (CCC on dev)",
    (2015, 6): "Output-associative regression, by front end (CCC on dev)",
    (2015, 7): "Frame-level audio features in an RVM (CCC on dev)",
    (2015, 8): "Audio feature sets in an OA-RVM (CCC on dev)",
    (2015, 9): "The five challenge entries (CCC on dev)",
    (2015, 10): "The five challenge entries (CCC on test)",
    (2016, 1): "Vocal tract coordination against token words (dev)",
    (2016, 2): "eGeMAPS at different time scales (dev)",
    (2016, 3): "Video features, as VTC and raw (dev)",
    (2016, 4): "Decision-level fusion of the depression systems (dev)",
    (2016, 5): "Gender-dependent token-word systems (dev)",
    (2016, 6): "Each modality alone in an RVM (CCC on dev, best delay in seconds)",
    (2016, 7): "RVM against staircase regression (CCC on dev)",
    (2016, 8): "Output-associative RVM against its staircase form (CCC on dev)",
    (2016, 9): "Training on all frames or on a selection (CCC on dev)",
    (2016, 10): "Gender-dependent emotion systems (CCC on dev)",
    (2016, 11): "The depression submissions (test)",
    (2016, 12): "The emotion submissions (CCC on test)",
}
CORPORA = ("RECOLA", "DAIC-WOZ")
CLASSES = {True: "depressed", False: "not depressed"}
_DEPRESSION_TABLES = {(2016, table) for table in (1, 2, 3, 4, 5, 11)}


@cache
def printed(paper: int, table: int) -> dict[tuple[str, str], str]:
    """Return one table's numbers as the paper prints them, keyed by ``(row, column)``."""
    if (paper, table) not in TITLES:
        raise ValueError(f"the {paper!r} paper has no table {table!r}")
    with (MANIFESTS / "published.csv").open(encoding="utf-8", newline="") as file:
        return {
            (line["row"], line["column"]): line["value"]
            for line in csv.DictReader(file)
            if (int(line["paper"]), int(line["table"])) == (paper, table)
        }


def published(paper: int, table: int) -> dict[tuple[str, str], float]:
    """Return one published table, keyed by ``(row, column)`` in the paper's order.

    Examples
    --------
    >>> published(2015, 2)["SVR", "Arousal"]
    0.276
    """
    return {cell: float(text) for cell, text in printed(paper, table).items()}


def is_baseline(row: str) -> bool:
    """Say whether a row holds the challenge organisers' figures, which we only quote."""
    return row.startswith("Baseline")


def paper_source(paper: int, table: int) -> Source:
    """Return the corpus and release behind a published table."""
    name = "DAIC-WOZ" if (paper, table) in _DEPRESSION_TABLES else "RECOLA"
    return Source(name, "licensed", str(paper))


def is_copy_of(source: Source, original: Source) -> bool:
    """Say whether ``source`` is a licensed copy, of any release, of the paper's corpus."""
    return source.kind == "licensed" and source.name == original.name


def departure(source: Source, original: Source) -> str:
    """Say how a copy differs from the paper's corpus; empty if it does not."""
    parts = ["release"] * (source.release != original.release) + ["labels"] * bool(source.labels)
    return f"not the paper's {' or '.join(parts)}" if parts else ""


def corpus_name(source: Source) -> str:
    """Name a corpus so that a simulation cannot be taken for the real one."""
    return f"simulated {source.name}" if source.kind == "simulated" else source.name


def describe(source: Source) -> str:
    """Name the data for a caption, with its release, labels and excluded recordings."""
    details = [f"{source.release} release"] if source.release else []
    details += {"open": ["open data"], "licensed": ["licensed copy"]}.get(source.kind, [])
    if source.recipe:
        details.append(str(source.recipe))
    if source.labels:
        details.append(f"labels: {source.labels}")
    if count := len(source.excluded):
        details.append(f"{count} unusable recording{'s' * (count > 1)} left out")
    return corpus_name(source) + (f" ({', '.join(details)})" if details else "")
