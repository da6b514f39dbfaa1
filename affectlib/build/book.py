"""One build, from the user's options to the finished output folder."""

import json
import shutil
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import joblib
from nbformat import NotebookNode

from affectlib.build import provenance
from affectlib.build.chapters import (
    Chapter,
    find_chapters,
    read_notebook,
    select,
    with_options,
    with_warning,
    without,
    write_notebook,
)
from affectlib.build.errors import BuildError, ChapterError
from affectlib.build.execute import Runner
from affectlib.build.finished import FinishedChapter, prune
from affectlib.build.inputs import check_inputs
from affectlib.build.output import OutputFolder
from affectlib.build.render import render, stage
from affectlib.build.results import export_results
from affectlib.build.standalone import read_references, standalone
from affectlib.cache import cache_dir
from affectlib.resources import BOOK_ROOT

_NOT_CHOSEN = "`--only` left it out"
_NO_OPEN_DATA = "the open data could not be fetched (try `affectlib fetch`)"


@dataclass(frozen=True)
class BuildOptions:
    """The options of ``affectlib build``. With no corpus, the chapters simulate their data."""

    out: Path = Path("_build")
    emotion_corpus: Sequence[Path] = ()
    depression_corpus: Path | None = None
    genders: Path | None = None
    only: Sequence[str] = ()
    jobs: int | None = None
    scheduler: str | None = None
    seed: int | None = None
    solutions: bool = True

    @property
    def inputs(self) -> list[Path]:
        paths = [*self.emotion_corpus, self.depression_corpus, self.genders]
        return [path for path in paths if path]

    def for_chapter(self, chapter: Chapter) -> dict[str, Any]:
        """Return the options that decide a chapter's results, as ``report.start`` takes them."""
        options: dict[str, Any] = {"seed": self.seed}
        if not chapter.uses_open_data:
            options |= {
                "emotion_corpus": [str(path.resolve()) for path in self.emotion_corpus] or None,
                "depression_corpus": self.depression_corpus
                and str(self.depression_corpus.resolve()),
                "genders": self.genders and str(self.genders.resolve()),
            }
        return _given(options)


def build_book(
    options: BuildOptions, *, root: Path = BOOK_ROOT, say: Callable[[str], None] = print
) -> Path:
    """Execute and render the book under ``root``, and return the path of its ``index.html``.

    Raises
    ------
    BuildError
        If a chapter fails or the book does not render. The previous book stays as it was.
    """
    output = OutputFolder(options.out.resolve())
    chapters = find_chapters(root)
    named = select(chapters, options.only) if options.only else chapters
    # The ledger sums up the other chapters, so it must follow whichever of them ran.
    chosen = [each for each in chapters if each in named or each.is_ledger]
    if (root / "book").resolve() in (output.path, *output.path.parents):
        raise BuildError(f"{output.path} is among the book's sources. Choose another --out")
    check_inputs(options.emotion_corpus, options.depression_corpus, options.genders, say)
    with output.claim():
        build = _Build(options, root, output, say, chosen)
        build.runner.for_each(chapters, build.obtain)
        say("Rendering the book")
        build.assemble(chapters)
        output.publish()
        prune(build.store, {each.folder.name for each in build.finished.values()})
    return output.path / "html" / "index.html"


class _Build:
    def __init__(
        self,
        options: BuildOptions,
        root: Path,
        output: OutputFolder,
        say: Callable[[str], None],
        chosen: list[Chapter],
    ) -> None:
        self.options = options
        self.root = root
        self.say = say
        self.chosen = chosen
        self.draft = output.draft
        self.store = output.work / "finished"
        self.failure_log = output.work / "failure.log"
        self.failure_log.unlink(missing_ok=True)
        self.notebooks: dict[str, NotebookNode] = {}
        self.finished: dict[str, FinishedChapter] = {}
        self.not_run: dict[str, str] = {}  # chapter -> why it shows its stored outputs

        if options.inputs:
            say("Taking checksums of the inputs")
        # Either may lie inside a corpus's folder, and neither is an input.
        written = (output.path, cache_dir().resolve())
        self.inputs = [
            {"name": path.name, "files": provenance.checksums(path, skip=written)}
            for path in map(Path.resolve, options.inputs)
        ]
        self.code = provenance.code_checksums(root)
        self.versions = provenance.versions()

        # One chapter of a real corpus can take most of 8 GB, and --jobs has a use for the cores.
        alone = options.inputs or options.jobs or options.scheduler
        (self.draft / "notebooks").mkdir()
        self.runner = Runner(self.draft / "notebooks", 1 if alone else min(2, joblib.cpu_count()))

    def obtain(self, chapter: Chapter) -> None:
        """Put the executed chapter in the draft: an identical earlier run, a new one, or stored."""
        source = self._for_readers(chapter.source)
        finished = FinishedChapter(self.store, self._key(chapter, source))
        notebook = finished.load()
        outcome = "unchanged since the last build"
        if notebook is None and chapter in self.chosen:
            start = time.monotonic()
            notebook = self._execute(chapter, source, finished)
            outcome = f"done in {time.monotonic() - start:.0f} s"
        if notebook is None:
            reason = _NO_OPEN_DATA if chapter in self.chosen else _NOT_CHOSEN
            notebook = self._stored(chapter, reason)
            outcome = f"showing stored outputs, as {reason}"
            self.not_run[chapter.name] = reason
        else:
            notebook = with_options(notebook, self.options.for_chapter(chapter))
            self.finished[chapter.name] = finished
        write_notebook(notebook, self.draft / "notebooks" / chapter.stored.name)
        self.notebooks[chapter.name] = notebook
        if chapter in self.chosen:
            done = sum(each.name in self.notebooks for each in self.chosen)
            self.say(f"[{done}/{len(self.chosen)}] {chapter.name}: {outcome}")

    def assemble(self, chapters: list[Chapter]) -> None:
        """Add the pages, the exports and the record to the draft."""
        notebooks = {each.name: self.notebooks[each.name] for each in chapters}
        executed = [self.runner.folder / each.stored.name for each in chapters]
        export_results(executed, self.not_run, self.draft)
        for finished in self.finished.values():
            finished.copy_exports(self.draft)

        sources = self.draft / "sources"
        stage(self.root, notebooks, sources)
        render(sources).rename(self.draft / "html")
        shutil.rmtree(sources)

        references = read_references(self.root)
        downloads = self.draft / "html" / "_sources" / "notebooks"
        for path, notebook in zip(executed, notebooks.values(), strict=True):
            plain = standalone(notebook, references)
            write_notebook(plain, path)
            write_notebook(with_options(plain, {}), downloads / path.name)

        record = {
            "seed": self.options.seed or 0,
            "solutions": self.options.solutions,
            "chapters": {
                name: f"stored outputs: {self.not_run[name]}" if name in self.not_run else "run"
                for name in notebooks
            },
            "versions": self.versions,
            "checksum": "XXH128",
            "code": self.code,
            "inputs": self.inputs,
        }
        (self.draft / "record.json").write_text(json.dumps(record, indent=1), encoding="utf-8")

    def _key(self, chapter: Chapter, source: NotebookNode) -> str:
        inputs = None if chapter.uses_open_data else self.inputs
        siblings = provenance.checksums(self.runner.folder) if chapter.is_ledger else None
        options = self.options.for_chapter(chapter)
        everything = [chapter.name, source, options, inputs, siblings, self.code, self.versions]
        return joblib.hash(json.dumps(everything))

    def _execute(
        self, chapter: Chapter, source: NotebookNode, finished: FinishedChapter
    ) -> NotebookNode | None:
        """Run the chapter. Return None if it needs open data that cannot be had."""
        self.say(f"Running {chapter.name}")
        finished.begin()
        options = self.options.for_chapter(chapter) | {"export": str(finished.exports)}
        options |= _given({"jobs": self.options.jobs, "scheduler": self.options.scheduler})
        try:
            notebook = self.runner.execute(chapter.name, source, options)
        except ChapterError as error:
            if chapter.uses_open_data and error.kind == "OpenDataUnavailableError":
                return None
            if error.details and not self.runner.is_stopping:
                self.failure_log.write_text(f"{error}\n\n{error.details}\n", encoding="utf-8")
                error.add_note(f"The traceback is in {self.failure_log}")
            raise
        finished.finish(notebook)
        return notebook

    def _stored(self, chapter: Chapter, reason: str) -> NotebookNode:
        data = "open" if chapter.uses_open_data else "simulated"
        return with_warning(
            self._for_readers(read_notebook(chapter.stored)),
            f"This build did not run this chapter, because {reason}. The page shows the outputs "
            f"that come with affectlib, made from {data} data with the default seed.",
        )

    def _for_readers(self, notebook: NotebookNode) -> NotebookNode:
        return notebook if self.options.solutions else without(notebook, "solution")


def _given(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}
