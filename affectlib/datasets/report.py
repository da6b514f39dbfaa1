"""What ``affectlib check`` found in a folder."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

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
        What is missing or damaged, each naming its file.
    sections : mapping of heading to lines
        Further information, such as which tables can be built.
    """

    source: Source | None
    usable: bool
    problems: Sequence[str] = ()
    sections: Mapping[str, Sequence[str]] = field(default_factory=dict)

    def __str__(self) -> str:
        lines = []
        if source := self.source:
            release = f", {source.release} release" if source.release else ""
            simulated = " (simulated)" if source.kind == "simulated" else ""
            lines.append(f"Corpus: {source.name}{release}{simulated}")
        for heading, entries in {"Missing or damaged": self.problems, **self.sections}.items():
            if entries:
                lines += ["", f"{heading}:", *(f"  {entry}" for entry in entries)]
        lines += ["", "The folder is usable." if self.usable else "The folder cannot be used."]
        return "\n".join(lines).lstrip()
