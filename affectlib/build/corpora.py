"""The user's corpora: checked before a build, so that a fault shows in seconds."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from affectlib.build.chapters import Chapter
from affectlib.build.errors import BuildError
from affectlib.build.options import BuildOptions
from affectlib.datasets.recola import nearest_release
from affectlib.report.papers import CORPORA

INTERVIEWS, OWN = "interviews", ""


@dataclass(frozen=True)
class GivenCorpus:
    """A usable corpus. Its ``kind`` is ``INTERVIEWS``, ``OWN`` or the name of a RECOLA release."""

    folder: Path
    kind: str
    files: Sequence[Path]  # only those that are read
    is_from_a_paper: bool = False  # RECOLA or DAIC-WOZ, or a simulation in its layout

    @property
    def size(self) -> int:
        """Bytes on disk."""
        return sum(file.stat().st_size for file in self.files)


def check_corpora(options: BuildOptions, say: Callable[[str], None]) -> list[GivenCorpus]:
    """Show each corpus's report. Raise ``BuildError`` if the book cannot be built from them."""
    if options.genders and not options.emotion_corpus:
        raise BuildError("--genders describes an emotion corpus, and no --emotion-corpus is given")
    given = [("--emotion-corpus", folder) for folder in options.emotion_corpus]
    if options.depression_corpus:
        given.append(("--depression-corpus", options.depression_corpus))
    corpora: dict[str, GivenCorpus] = {}
    for option, folder in given:
        from affectlib.check import check  # slow to import, and simulated data needs no check

        say(f"Checking {folder}")
        report = check(folder.resolve(), options.genders)
        say(f"{report}\n")
        if not report.usable or report.source is None:
            raise BuildError(f"{folder} cannot be used, for the reasons above")
        fitting = "--depression-corpus" if report.is_interviews else "--emotion-corpus"
        if option != fitting:
            raise BuildError(f"{folder} belongs after {fitting}, not {option}")
        kind = INTERVIEWS if report.is_interviews else report.source.release
        if kind in corpora:
            first = corpora[kind].folder
            raise BuildError(f"{first} and {folder} would feed the same chapters: give one")
        is_from_a_paper = report.source.name in CORPORA
        corpora[kind] = GivenCorpus(folder.resolve(), kind, report.files, is_from_a_paper)
    return list(corpora.values())


def read_by(chapter: Chapter, corpora: list[GivenCorpus]) -> list[GivenCorpus]:
    """Return the corpora that a chapter's code asks its ``run`` for."""
    releases = {each.kind for each in corpora} - {INTERVIEWS, OWN}
    kinds = {OWN, *releases} if chapter.is_tagged("any-corpus") else set()
    for method, year in re.findall(r"\.(emotion|own|depression)_corpus\((\d*)", chapter.code):
        if method != "emotion":
            kinds.add(OWN if method == "own" else INTERVIEWS)
        elif year and releases:
            kinds.add(nearest_release(year, releases))
        else:
            kinds |= releases
    return [each for each in corpora if each.kind in kinds]


def refuse_unused(
    corpora: list[GivenCorpus], chapters: list[Chapter], chosen: list[Chapter]
) -> None:
    """Raise ``BuildError`` if no chosen chapter reads one of the corpora."""
    for corpus in corpora:
        readers = [each for each in chapters if corpus in read_by(each, corpora)]
        if not readers:
            raise BuildError(f"no chapter reads {corpus.folder} when the other releases are given")
        if not any(each in chosen for each in readers):
            raise BuildError(
                f"no chapter that --only names reads {corpus.folder}. To use it, run "
                + " or ".join(each.name for each in readers)
            )


def as_options(corpora: list[GivenCorpus], genders: Path | None) -> dict[str, Any]:
    """Name the corpora as ``report.start`` takes them."""
    emotion = [str(each.folder) for each in corpora if each.kind != INTERVIEWS]
    options = {
        "emotion_corpus": emotion,
        "genders": emotion and genders and str(genders.resolve()),
        "depression_corpus": next((str(c.folder) for c in corpora if c.kind == INTERVIEWS), None),
    }
    return {name: value for name, value in options.items() if value}
