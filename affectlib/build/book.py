"""One build, from the user's options to the finished output folder."""

import json
import shutil
import time
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from nbformat import NotebookNode
from tqdm import tqdm

from affectlib import datasets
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
from affectlib.build.copies import write_copies
from affectlib.build.corpora import (
    GivenCorpus,
    as_options,
    check_corpora,
    read_by,
    refuse_unused,
)
from affectlib.build.errors import BuildError, ChapterError
from affectlib.build.execute import Runner
from affectlib.build.options import BuildOptions
from affectlib.build.output import OutputFolder
from affectlib.build.progress import Progress
from affectlib.build.render import render, stage
from affectlib.build.runs import Recipe, Result, run_chapter
from affectlib.build.schedule import cost, plan
from affectlib.report import claims, records
from affectlib.resources import BOOK_ROOT

_NOT_CHOSEN = "`--only` left it out"
_NO_OPEN_DATA = "the open data could not be fetched (try `affectlib fetch`)"


def build_book(
    options: BuildOptions, *, root: Path = BOOK_ROOT, say: Callable[[str], None] = tqdm.write
) -> Path:
    """Execute and render the book under ``root``, and return the path of its ``index.html``.

    Raises
    ------
    BuildError
        If a chapter fails or the book does not render. The previous book stays as it was.
    """
    output = OutputFolder(options.out.resolve())
    if (root / "book").resolve() in (output.path, *output.path.parents):
        raise BuildError(f"{output.path} is among the book's sources. Choose another --out")
    if options.scheduler and not find_spec("distributed"):
        raise BuildError('--scheduler needs the "dask" extra: pip install distributed')
    chapters = find_chapters(root)
    chosen = select(chapters, options.only) or chapters
    corpora = check_corpora(options, say)
    refuse_unused(corpora, chapters, chosen)
    with output.claim():
        build = _Build(options, corpora, root, output, say)
        build.obtain([each for each in chapters if not each.is_ledger], chosen)
        # A ledger sums up the other chapters, so it follows whichever of them ran.
        build.obtain([each for each in chapters if each.is_ledger], chapters)
        say("Rendering the book")
        build.assemble(chapters)
        build.keep_earlier_results()
        output.publish()
    if any(each.is_from_a_paper for each in corpora):
        page = output.path / "html" / "notebooks" / "25_reproduction.html"
        say(f"The page that sets your results against the published ones: {page}")
    return output.path / "html" / "index.html"


def _lacking_open_data(chapters: list[Chapter], say: Callable[[str], None]) -> list[Chapter]:
    """Fetch the sets that the chapters name, here where a progress bar can be seen."""
    needs = {
        each: [name for name in datasets.OPEN_DATA if name in each.code] or datasets.OPEN_DATA
        for each in chapters
        if each.uses_open_data
    }
    lacking = []
    for name in dict.fromkeys(name for names in needs.values() for name in names):
        try:
            datasets.fetch(name, progress=True)
        except datasets.OpenDataUnavailableError as error:
            say(str(error))
            lacking += [each for each in needs if name in needs[each]]
    return lacking


class _Build:
    def __init__(
        self,
        options: BuildOptions,
        corpora: list[GivenCorpus],
        root: Path,
        output: OutputFolder,
        say: Callable[[str], None],
    ) -> None:
        self.options, self.corpora, self.root = options, corpora, root
        self.output, self.say = output, say
        self.executed = output.draft / "notebooks"  # the chapters' working folder
        self.executed.mkdir()
        self.failure_log = output.work / "failure.log"
        self.failure_log.unlink(missing_ok=True)
        self.not_run: dict[str, str] = {}  # chapter -> why it shows its stored outputs

        inputs = {each.folder: each.files for each in corpora}
        if inputs:
            say("Taking checksums of the inputs")
        self.inputs = {path: provenance.checksums(path, files) for path, files in inputs.items()}
        if genders := options.genders:
            self.inputs[genders] = provenance.checksums(genders.parent, [genders])
        self.code = provenance.code_checksums(root)
        self.versions = provenance.versions()

    def obtain(self, chapters: list[Chapter], chosen: list[Chapter]) -> None:
        """Put each chapter in the draft: an identical earlier run, a new one, or stored outputs."""
        lacking = _lacking_open_data([each for each in chapters if each in chosen], self.say)
        # All are made first, so that no ledger's recipe depends on another ledger's file.
        recipes = {each: self._recipe(each, each in lacking) for each in chapters}
        pending = {}
        for chapter, recipe in recipes.items():
            if result := run_chapter.stored(recipe, Runner(self.executed, 1)):
                self._add(chapter, result)
                self.say(f"{chapter.name}: unchanged since an earlier build")
            elif chapter not in chosen:
                self._add_stored(chapter, _NOT_CHOSEN)
            elif chapter in lacking and not read_by(chapter, self.corpora):
                self._add_stored(chapter, _NO_OPEN_DATA)
                self.say(f"{chapter.name}: showing stored outputs, as {_NO_OPEN_DATA}")
            else:
                pending[chapter] = recipe
        if pending:
            self._run(pending)

    def assemble(self, chapters: list[Chapter]) -> None:
        """Add the tables, the pages, the copies and the record to the draft."""
        draft = self.output.draft
        paths = [self.executed / each.stored.name for each in chapters]
        run = [path for path in paths if path.stem not in self.not_run]
        records.write_tables(run, draft / "tables")
        records.write_results(run, draft / "results.csv", [p for p in paths if p not in run])
        claims.write_claims(run, draft / "claims.csv")

        # Pages and downloads are shared, so they name the seed but not the user's folders.
        pages, copies = {}, {}
        for chapter, path in zip(chapters, paths, strict=True):
            options = {} if chapter.name in self.not_run else self._options(chapter)
            seed = {"seed": options["seed"]} if "seed" in options else {}
            pages[chapter.name] = with_options(read_notebook(path), seed)
            copies[chapter.name] = with_options(pages[chapter.name], options)
        stage(self.root, pages, draft / "sources")
        render(draft / "sources").rename(draft / "html")
        shutil.rmtree(draft / "sources")
        write_copies(copies, self.executed, self.root)

        record = {
            "seed": self.options.seed or 0,
            "solutions": self.options.solutions,
            "chapters": dict.fromkeys(pages, "run")
            | {name: f"stored outputs: {reason}" for name, reason in self.not_run.items()},
            "versions": self.versions,
            "checksum": "XXH128",
            "code": self.code,
            "inputs": [{"name": path.name, "files": sums} for path, sums in self.inputs.items()],
        }
        (draft / "record.json").write_text(json.dumps(record, indent=1), encoding="utf-8")

    def keep_earlier_results(self) -> None:
        """Set the previous book aside if it has a chapter or a corpus that this one lacks."""
        record = self.output.previous_record()
        lost = [name for name in self.not_run if record.get("chapters", {}).get(name) == "run"]
        given = [path.name for path in self.inputs]
        lost += [each["name"] for each in record.get("inputs", ()) if each["name"] not in given]
        if lost:
            self.say(
                f"The previous book had results for {', '.join(lost)}, which this one lacks. "
                f"They are kept in {self.output.set_aside()}"
            )

    def _options(self, chapter: Chapter) -> dict[str, Any]:
        seed = {"seed": self.options.seed} if self.options.seed else {}
        return seed | as_options(read_by(chapter, self.corpora), self.options.genders)

    def _recipe(self, chapter: Chapter, lacks_open_data: bool) -> Recipe:
        options = self._options(chapter)
        behind: list[Any] = [self.code, self.versions, lacks_open_data]
        behind += [self.inputs[each.folder] for each in read_by(chapter, self.corpora)]
        if self.options.genders and "genders" in options:
            behind.append(self.inputs[self.options.genders])
        if chapter.is_ledger:
            behind.append(provenance.checksums(self.executed))
        return Recipe(chapter.name, self._for_readers(chapter.source), options, behind)

    def _run(self, recipes: dict[Chapter, Recipe]) -> None:
        reads = {each: read_by(each, self.corpora) for each in recipes}
        progress = Progress({each.name: cost(each, reads[each]) for each in recipes})

        def run(runner: Runner, chapter: Chapter) -> None:
            self.say(f"Running {chapter.name}")
            start = time.monotonic()
            try:
                self._add(chapter, run_chapter(recipes[chapter], runner))
            except ChapterError as error:
                if error.details and not runner.is_stopping:
                    self.failure_log.write_text(f"{error}\n\n{error.details}\n", encoding="utf-8")
                    error.add_note(f"The traceback is in {self.failure_log}")
                raise
            progress.shares[chapter.name] = 1
            how_far = "" if chapter.is_ledger else f": {progress}"  # ledgers run after the 100%
            self.say(f"{chapter.name} took {time.monotonic() - start:.0f} s{how_far}")

        with progress.shown():
            for batch, workers, threads, options in plan(reads, self.options):
                runner = Runner(self.executed, workers, threads, options, progress)
                runner.for_each(batch, partial(run, runner))

    def _add(self, chapter: Chapter, result: Result) -> None:
        write_notebook(result.notebook, self.executed / chapter.stored.name)
        for name, content in result.exports.items():
            (self.output.draft / name).parent.mkdir(parents=True, exist_ok=True)
            (self.output.draft / name).write_bytes(content)

    def _add_stored(self, chapter: Chapter, reason: str) -> None:
        self.not_run[chapter.name] = reason
        data = "open" if chapter.uses_open_data else "simulated"
        notebook = with_warning(
            self._for_readers(read_notebook(chapter.stored)),
            f"This build did not run this chapter, because {reason}. The page shows the outputs "
            f"that come with affectlib, made from {data} data with the default seed.",
        )
        self._add(chapter, Result(notebook, {}))

    def _for_readers(self, notebook: NotebookNode) -> NotebookNode:
        return notebook if self.options.solutions else without(notebook, "solution")
