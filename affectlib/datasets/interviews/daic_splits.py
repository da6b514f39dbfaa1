"""Read DAIC-WOZ's split files, and tell the 2016 labels from the 2017 ones."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from affectlib.corpus import GENDERS
from affectlib.datasets.interviews.daic_files import Folder
from affectlib.datasets.interviews.files import Entry
from affectlib.datasets.interviews.manifest import (
    GENDER_CODES,
    ITEMS,
    REPAIRS,
    RULE_2016,
    SPLIT_FILES,
    label_2016,
)
from affectlib.datasets.tables import read_table
from affectlib.errors import DataError
from affectlib.interview import LABELS_2017, PHQ8

EXTENDED_REFUSAL = (
    "this is E-DAIC (AVEC 2019), not DAIC-WOZ. Its transcripts come from a speech recogniser and "
    "name no speaker, and it has no landmark or FACET files, so it cannot feed the paper's tables. "
    "It can be laid out as a plain interview folder"
)
RECONSTRUCTED = "reconstructed 2016 labels"

_MAX_ITEM = 3
_TOO_MANY_FOR_CHANCE = 100  # so many 2016 labels never all follow the 2017 rule


@dataclass
class Splits:
    """Every listed interview, with the label version and what was done to arrive at it."""

    entries: list[Entry]
    release: str
    labels: str = ""
    notes: list[str] = field(default_factory=list)


def read_splits(folder: Folder, labels: str = "2016") -> Splits:
    """Read a copy's split files, with the 2016 labels if it has them or they can be rebuilt."""
    if folder.is_extended():
        raise DataError(f"{folder.root}: {EXTENDED_REFUSAL}")
    release = next((era for era, names in SPLIT_FILES.items() if folder.find(names["train"])), "")
    if not release:
        wanted = " or ".join(names["train"] for names in SPLIT_FILES.values())
        raise DataError(
            f"{folder.root}: it has neither DAIC-WOZ's split files ({wanted}) nor an "
            "interviews.csv that lists your own interviews"
        )
    entries = []
    for partition in ("train", "dev", "test"):
        if path := folder.find(name := SPLIT_FILES[release][partition]):
            entries += _read_entries(path, partition)
        elif partition == "dev":
            raise DataError(f"{folder.root}: {name} is missing")
    splits = Splits(entries, release)
    _add_test_scores(splits, folder)
    _refuse_repeats(splits.entries)
    if release == "2016" and _follow_2017_rule(splits.entries):
        splits.release = "2017"
        splits.notes.append("The split files have 2016 names, but hold the 2017 labels.")
    if labels == "2017" or (splits.release == "2017" and not _reconstruct(splits)):
        _use_2017_labels(splits)
    return splits


def _read_entries(path: Path, partition: str) -> list[Entry]:
    table = read_table(path, name=path.name, text=True, key=["participant_id"])
    names = [re.sub(r"^phq8?_", "", name.lower()) for name in table.columns]
    if any("ptsd" in name for name in names):
        raise DataError(f"{path.name}: {EXTENDED_REFUSAL}")
    needed = {"participant_id": "Participant_ID"}
    if partition != "test":
        needed |= {"binary": "PHQ8_Binary or PHQ_Binary", "score": "PHQ8_Score or PHQ_Score"}
    for name, spelling in needed.items():
        if names.count(name) != 1:
            raise DataError(f"{path.name}: it needs one {spelling} column")
    if table.empty:
        raise DataError(f"{path.name}: it lists no interviews")
    rows = (dict(zip(names, cells, strict=True)) for cells in table.to_numpy().tolist())
    return [_entry(row, partition, f"{path.name}, row {n}") for n, row in enumerate(rows, start=1)]


def _entry(row: Mapping[str, str], partition: str, place: str) -> Entry:
    def number(name: str, most: float, required: bool = False) -> int | None:
        cell = row.get(name, "")
        if not cell and not required:
            return None
        whole = re.fullmatch(r"\+?(\d{1,9})([.,]0{1,2})?", cell)
        if not whole or int(whole[1]) > most:
            raise DataError(f"{place}: the {name} column needs a whole number from 0 to {most}")
        return int(whole[1])

    id = number("participant_id", 999, required=True)
    gender: str | None = row.get("gender", "").lower()
    if gender not in GENDERS:
        code = number("gender", 1)
        gender = None if code is None else GENDER_CODES[code]
    score = number("score", PHQ8.high, required=partition != "test")
    binary = number("binary", 1, required=partition != "test")
    items = [number(name.lower(), _MAX_ITEM) for name in ITEMS]
    depressed = None if binary is None else bool(binary)
    return Entry(str(id), partition, gender, score, depressed, items=items)


def _add_test_scores(splits: Splits, folder: Folder) -> None:
    if not (path := folder.find(SPLIT_FILES["2017"]["labelled_test"])):
        return
    listed = {entry.id: entry for entry in splits.entries if entry.partition == "test"}
    for entry in _read_entries(path, "test"):
        if splits.release == "2016":
            entry.depressed = None  # this file's label is the 2017 one
        if known := listed.get(entry.id):
            known.score = entry.score
            known.depressed = known.depressed if entry.depressed is None else entry.depressed
        else:
            splits.entries.append(entry)


def _refuse_repeats(entries: list[Entry]) -> None:
    first: dict[str, Entry] = {}
    for entry in entries:
        if (other := first.setdefault(entry.id, entry)) is not entry:
            raise DataError(
                f"the split files list interview {entry.id} twice "
                f"({other.partition} and {entry.partition})"
            )


def _disagreeing(entries: list[Entry]) -> list[Entry]:
    """Return the entries whose label is not the one that the 2017 rule gives."""
    labelled = (e for e in entries if e.depressed is not None)
    return [e for e in labelled if e.score is not None and e.depressed != (e.score >= PHQ8.cutoff)]


def _follow_2017_rule(entries: list[Entry]) -> bool:
    exceptions = {entry.id for entry in _disagreeing(entries)} - set(REPAIRS["label_from_score"])
    return len(entries) >= _TOO_MANY_FOR_CHANCE and not exceptions


def _use_2017_labels(splits: Splits) -> None:
    if splits.release == "2017" and (wrong := _disagreeing(splits.entries)):
        if unknown := [e.id for e in wrong if e.id not in REPAIRS["label_from_score"]]:
            raise DataError(
                f"the split files' label for {', '.join(unknown)} disagrees with the PHQ-8 score, "
                "which is no known fault of the 2017 release; use the files as distributed"
            )
        splits.notes += [f"{entry.id}: label recomputed from the score." for entry in wrong]
    for entry in splits.entries:
        if entry.score is not None:
            entry.depressed = entry.score >= PHQ8.cutoff
        elif splits.release == "2016":
            entry.depressed = None
    splits.labels = LABELS_2017


def _reconstruct(splits: Splits) -> bool:
    """Relabel by the guessed 2016 rule, if that gives the paper's dev counts."""
    labels = {e.id: _rebuilt_label(e) for e in splits.entries if e.partition != "test"}
    if None in labels.values():
        splits.notes.append("The 2016 labels cannot be rebuilt: PHQ-8 item scores are missing.")
        return False
    genders = [e.gender for e in splits.entries if e.partition == "dev" and labels[e.id]]
    found = len(genders), genders.count("female")
    wanted = RULE_2016["dev_positives"], RULE_2016["dev_positive_women"]
    counts = "{} positives in dev, {} of them women".format
    if found != wanted:
        splits.notes.append(
            f"The guessed 2016 rule is not used: it gives {counts(*found)}, "
            f"where the paper has {counts(*wanted)}."
        )
        return False
    for entry in splits.entries:
        entry.depressed = labels.get(entry.id)
    splits.labels = RECONSTRUCTED
    splits.notes.append(
        f"The 2016 labels are rebuilt from item scores by a guessed rule, which gives the paper's "
        f"{counts(*found)}. Test interviews have no item scores, so they get no such label."
    )
    return True


def _rebuilt_label(entry: Entry) -> bool | None:
    known = [item for item in entry.items if item is not None]
    if len(known) < len(ITEMS) - 1 or entry.score is None:
        return None
    # A single empty item is whatever the total leaves over.
    return label_2016([entry.score - sum(known) if item is None else item for item in entry.items])
