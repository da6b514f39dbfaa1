"""What ``affectlib check`` found in a folder, and how it is printed."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from affectlib.corpus import Source


@dataclass(frozen=True)
class CheckReport:
    """The state of one corpus folder. ``str(report)`` is the text to print.

    Attributes
    ----------
    source : Source or None
        None if the folder was not recognised.
    usable : bool
        Whether the book can be built from it.
    problems : sequence of str
        What is missing, damaged or left out. A fault that many files share is said once.
    sections : mapping of heading to lines
        What was understood, and which tables can be built.
    files : sequence of Path
        Every file that loading reads.
    is_interviews : bool
        Whether it is a depression corpus.
    """

    source: Source | None
    usable: bool
    problems: Sequence[str] = ()
    sections: Mapping[str, Sequence[str]] = field(default_factory=dict)
    files: Sequence[Path] = ()
    is_interviews: bool = False

    def __str__(self) -> str:
        lines = []
        if source := self.source:
            release = f", {source.release} release" if source.release else ""
            simulated = " (simulated)" if source.kind == "simulated" else ""
            lines.append(f"Corpus: {source.name}{release}{simulated}")
        for heading, entries in {
            **self.sections,
            "Faulty, missing or left out": self.problems,
        }.items():
            if entries:
                indented = (f"  {line}" for entry in entries for line in entry.splitlines())
                lines += ["", f"{heading}:", *indented]
        lines += ["", "The folder is usable." if self.usable else "The folder cannot be used."]
        return "\n".join(lines).lstrip()


def aligned(rows: Sequence[Mapping[str, object]]) -> list[str]:
    """Lay rows out in columns, below their keys."""
    cells = [list(map(str, row)) for row in (*rows[:1], *(row.values() for row in rows))]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ["  ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in cells]


def extent(numbers: Iterable[float], form: str = "g") -> str:
    """Write the least and the greatest of some numbers, or one of them if they print alike."""
    ordered = sorted(numbers)
    ends = dict.fromkeys(format(number, form) for number in ordered[:1] + ordered[-1:])
    return " to ".join(ends) or "-"


def by_needs(needs: Mapping[str, Iterable[str]]) -> list[str]:
    """Say which tables can be built, and in one line each what the others' rows need."""
    tables = defaultdict(list)
    for table, absent in needs.items():
        tables[", ".join(dict.fromkeys(absent))].append(table)
    return [
        f"{'; '.join(names)}: {f'rows need {absent}' if absent else 'can be built'}"
        for absent, names in sorted(tables.items())
    ]
