"""Say in seconds what a copy of DAIC-WOZ holds, and which tables it can feed."""

import os

from affectlib.corpus import PARTITIONS
from affectlib.datasets.daic.media import NEEDS
from affectlib.datasets.daic.reader import read_copy
from affectlib.datasets.report import CheckReport
from affectlib.errors import DataError
from affectlib.interview import FACE_SETS, Interviews

_TABLE_INPUTS = {
    "Table 1 (VTC and token words)": ["audio"],
    "Table 2 (eGeMAPS)": ["audio"],
    "Table 3 (video)": [NEEDS[name] for name in FACE_SETS],
    "Table 4 (fusion)": ["audio", NEEDS["landmarks_2d"]],
    "Table 5 (gender)": ["audio", "genders"],
    "Table 11 (test)": ["audio", "genders", "test labels"],
}


def check_daic(path: str | os.PathLike[str]) -> CheckReport:
    """Check a copy from its split files, its transcripts and the first lines of the other files.

    Damage further into a file is found, and reported likewise, by `load_interviews`.
    """
    try:
        copy = read_copy(path, "2016", thorough=False)
    except DataError as error:
        return CheckReport(None, False, [str(error)])
    corpus = copy.interviews
    present = {NEEDS[role] for role in copy.roles}
    if all(interview.gender for interview in corpus):
        present.add("genders")
    if (test := [i.depressed for i in corpus if i.partition == "test"]) and None not in test:
        present.add("test labels")
    tables = []
    for table, inputs in _TABLE_INPUTS.items():
        absent = " and ".join(dict.fromkeys(what for what in inputs if what not in present))
        tables.append(f"{table}: {f'rows need {absent}' if absent else 'can be built'}")
    sections = {
        "Interviews": _counts(corpus),
        "Labels": [corpus.source.labels or "the paper's own 2016 labels"],
        "Repairs and rules": [n for n in corpus.source.notes if n not in copy.problems],
        "Tables of the 2016 paper": tables,
    }
    return CheckReport(corpus.source, bool(copy.roles), copy.problems, sections)


def _counts(corpus: Interviews) -> list[str]:
    lines = []
    for partition in PARTITIONS:
        labels = [i.depressed for i in corpus if i.partition == partition]
        known = f"{labels.count(True)} labelled depressed" if None not in labels else "no labels"
        lines.append(f"{partition}: {len(labels)}, {known}" if labels else f"{partition}: none")
    return lines
