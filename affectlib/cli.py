"""The ``affectlib`` command. Each subcommand imports what it needs, so that help is instant."""

import io
import sys
from collections.abc import Sequence
from typing import Annotated, Literal

from cyclopts import App, CycloptsError, Parameter

from affectlib.build.errors import BuildError
from affectlib.build.options import AnyPath, BuildOptions, ExistingPath, Seed
from affectlib.errors import DataError, MissingInputError

app = App(
    "affectlib",
    "Rerun Huang et al.'s AVEC 2015 and 2016 studies as a book.",
    default_parameter=Parameter(negative_iterable=(), show_default=False),
    help_format="rst",
)


@app.command
def build(*, options: Annotated[BuildOptions, Parameter(name="*")] = BuildOptions()) -> None:  # noqa: B008
    """Run the chapters and render the book."""
    from affectlib.build import build_book

    print(build_book(options))


@app.command
def notebooks(folder: AnyPath, /, *, solutions: bool = True, seed: Seed = 0) -> None:
    """Copy the chapters into a new or empty folder, to work on in JupyterLab.

    Parameters
    ----------
    solutions
        Keep the exercises' solutions, or leave them out for a class.
    seed
        The seed of the book that the copies should agree with.
    """
    from affectlib.build import copy_notebooks

    copy_notebooks(folder, solutions=solutions, seed=seed)
    print(f"Wrote the notebooks to {folder}")


@app.command
def check(folder: ExistingPath, /, *, genders: ExistingPath | None = None) -> int:
    """Say what a corpus is, its faults, and the tables it feeds.

    Parameters
    ----------
    genders
        A CSV file with the columns id and gender, for an emotion corpus.
    """
    from affectlib.check import check

    print(report := check(folder, genders=genders))
    return 0 if report.usable else 1


@app.command
def predict(corpus: ExistingPath, /, *audio: AnyPath, out: AnyPath) -> int:
    """Learn from a corpus's ratings, and label new recordings.

    Parameters
    ----------
    audio
        Audio files, or folders of them. By default, the corpus's unrated recordings.
    out
        The folder for each recording's table and plot.
    """
    from affectlib.prediction.command import label

    faults = label(corpus, audio, out)
    for fault in faults:
        print(f"affectlib: not labelled: {fault}", file=sys.stderr)
    return 1 if faults else 0


@app.command
def simulate(
    layout: Literal["recola-2015", "recola-2016", "daic-woz", "folder", "interviews"],
    folder: AnyPath,
    /,
    *,
    size: Literal["small", "full"] = "small",
    seed: Seed = 0,
) -> None:
    """Write a simulated corpus, in a real one's layout, into a new or empty folder.

    Parameters
    ----------
    size
        Small by default. Full gives the real corpus's dimensions.
    """
    from affectlib import datasets

    datasets.write_simulated(layout, folder, size, seed)
    print(f"Wrote a simulated {layout} corpus to {folder}")


@app.command
def fetch() -> None:
    """Download the open data, or check the mirror that AFFECTLIB_OPEN_DATA names."""
    from affectlib import datasets

    datasets.fetch(progress=True)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Progress must reach a log at once, and a legacy code page must not stop a report.
        sys.stdout.reconfigure(line_buffering=True, errors="backslashreplace")
    try:
        return app(
            arguments, exit_on_error=False, result_action="return_int_as_exit_code_else_zero"
        )
    except CycloptsError:
        return 2  # misuse, which Cyclopts has explained
    except (BuildError, DataError, MissingInputError, OSError) as error:
        print(f"affectlib: {error}", *getattr(error, "__notes__", ()), sep="\n", file=sys.stderr)
        return 1
