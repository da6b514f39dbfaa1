"""Check a corpus of interviews: who is in it, what was recorded, and which tables it can feed."""

import os
from contextlib import suppress

import numpy as np

from affectlib.check.report import CheckReport, aligned, by_needs, extent
from affectlib.corpus import PARTITIONS
from affectlib.datasets.interviews.faces import CHANNELS
from affectlib.datasets.interviews.loading import take_inventory
from affectlib.datasets.interviews.media import NEEDS
from affectlib.datasets.interviews.survey import Facts, Survey, survey
from affectlib.errors import DataError, MissingInputError
from affectlib.features import require_extra
from affectlib.interview import Interviews

_TOKENS = "transcripts with one-word phrases"
_EXTRA = "the extra affectlib[audio]"
_TABLE_INPUTS = {
    "Table 1": ["audio", _TOKENS],
    "Table 2": ["audio", _EXTRA, _TOKENS],
    "Table 3": [NEEDS[name] for name in CHANNELS["DAIC-WOZ"]],
    "Table 4": ["audio", NEEDS["landmarks_2d"], _TOKENS],
    "Table 5": ["audio", _TOKENS, "genders"],
    "Table 11": ["audio", _TOKENS, "genders", "test scores"],
}


def check_daic(path: str | os.PathLike[str]) -> CheckReport:
    """Check a copy of DAIC-WOZ or a plain interview folder, reading every file through."""
    try:
        inventory = take_inventory(path)
        found = survey(inventory)
    except DataError as error:
        return CheckReport(None, False, [str(error)], is_interviews=True)
    corpus = found.interviews
    scale, source = corpus.scale, corpus.source
    labels = source.labels or ("the paper's own 2016 labels" if source.release else "")
    faults = _faults(found)
    sections = {
        "Interviews": aligned([_partition(corpus, name) for name in PARTITIONS]),
        "Labels": [f"{scale.name}, from {scale.low:g} to {scale.high:g}; {labels}".strip("; ")],
        "Recorded": aligned([_recorded(role, facts) for role, facts in found.facts.items()]),
        "Repairs and rules": [note for note in source.notes if note not in found.problems],
        "Tables of the 2016 paper": [] if faults else _tables(found),
    }
    return CheckReport(source, not faults, found.problems + faults, sections, inventory.files, True)


def _partition(corpus: Interviews, name: str) -> dict[str, object]:
    members = [interview for interview in corpus if interview.partition == name]
    labels = [i.depressed for i in members if i.depressed is not None]
    seconds = sum(turn.stop - turn.start for i in members for turn in i.media.turns())
    return {
        "partition": name,
        "interviews": len(members),
        "speakers": len({i.speaker for i in members}),
        "minutes of speech": f"{seconds / 60:.1f}",
        "scores": extent(i.score for i in members if i.score is not None),
        "depressed": f"{sum(labels)} of {len(labels)}" if labels else "-",
    }


def _recorded(role: str, by_id: dict[str, Facts]) -> dict[str, object]:
    facts, is_face = list(by_id.values()), role != "audio"
    return {
        "modality": role,
        "columns": extent(one.channels for one in facts if is_face),
        "rate (Hz)": extent(one.rate for one in facts),
        "minutes": f"{sum(one.seconds for one in facts) / 60:.1f}",
        "gaps": f"{np.mean([one.lost for one in facts]):.1%}" if is_face else "-",
        "worst": f"{max(one.lost for one in facts):.1%}" if is_face else "-",
    }


def _faults(found: Survey) -> list[str]:
    """What keeps the systems from being trained and scored."""
    faults = [] if found.facts else ["There are no usable audio or face files."]
    for name in ("train", "dev"):
        labels = found.interviews.partition(name).labels()
        if labels.all() or not labels.any():
            faults.append(
                f"The book needs both classes in {name}, but {labels.sum()} of its {len(labels)} "
                "usable interviews are labelled depressed."
            )
    return faults


def _tables(found: Survey) -> list[str]:
    corpus, present = found.interviews, {NEEDS[role] for role in found.facts}
    if all(interview.gender for interview in corpus):
        present.add("genders")
    if any(turn.word for interview in corpus for turn in interview.media.turns()):
        present.add(_TOKENS)
    if (test := [i.score for i in corpus if i.partition == "test"]) and None not in test:
        present.add("test scores")
    with suppress(MissingInputError):
        require_extra("opensmile")
        present.add(_EXTRA)
    inputs = _TABLE_INPUTS.items()
    return by_needs({table: [x for x in needed if x not in present] for table, needed in inputs})
