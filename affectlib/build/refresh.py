"""For authors: execute chapters' scripts, and store the outputs in their notebooks."""

import sys
import time

import cyclopts

from affectlib.build.chapters import Chapter, find_chapters, select, write_notebook
from affectlib.build.errors import BuildError, ChapterError
from affectlib.build.execute import Runner


def refresh(chapters: list[Chapter]) -> list[ChapterError]:
    """Rewrite each chapter's notebook from its script, two at a time. Return the failures."""
    runner = Runner(chapters[0].script.parent, workers=2)
    failures = []

    def store(chapter: Chapter) -> None:
        start = time.monotonic()
        try:
            write_notebook(runner.execute(chapter.name, chapter.source), chapter.stored)
        except ChapterError as error:
            failures.append(error)
            print(error.details, error, sep="\n", file=sys.stderr)
        else:
            print(f"{chapter.name}: {time.monotonic() - start:.0f} s", flush=True)

    runner.for_each(chapters, store)
    return failures


def main(*chapters: str) -> int:
    """Execute these chapters, given by number or name, or else all, and store their outputs."""
    try:
        return 1 if refresh(select(find_chapters(), chapters) or find_chapters()) else 0
    except BuildError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    cyclopts.run(main)
