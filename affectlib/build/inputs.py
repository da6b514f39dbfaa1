"""Check the user's corpora before a build, so that a fault shows in seconds."""

from collections.abc import Callable, Sequence
from pathlib import Path

from affectlib.build.errors import BuildError


def check_inputs(
    emotion: Sequence[Path],
    depression: Path | None,
    genders: Path | None,
    say: Callable[[str], None],
) -> None:
    """Show each corpus's report. Raise ``BuildError`` if the book cannot be built from them."""
    if genders and not emotion:
        raise BuildError("--genders describes an emotion corpus, and no --emotion-corpus is given")
    given = [("--emotion-corpus", folder) for folder in emotion]
    given += [("--depression-corpus", depression)] if depression else []
    seen: dict[str, Path] = {}
    for option, folder in given:
        from affectlib.check import check  # slow to import, and simulated data needs no check

        say(f"Checking {folder}")
        report = check(folder, genders)
        say(f"{report}\n")
        if not report.usable or report.source is None:
            raise BuildError(f"{folder} cannot be used, for the reasons above")
        is_depression = report.source.name == "DAIC-WOZ" and report.source.release
        fitting = "--depression-corpus" if is_depression else "--emotion-corpus"
        if option != fitting:
            raise BuildError(f"{folder} belongs after {fitting}, not {option}")
        kind = f"{report.source.name} {report.source.release}" if report.source.release else "own"
        if kind in seen:
            raise BuildError(f"{seen[kind]} and {folder} would feed the same chapters: give one")
        seen[kind] = folder
