"""The ``affectlib`` command. Each subcommand imports what it needs, so that help is instant."""

import argparse
import io
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from affectlib.build.errors import BuildError
from affectlib.errors import DataError, MissingInputError

_INTERRUPTED = 130  # the shell's exit status for Ctrl-C


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    options = _parser().parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Progress must reach a log at once, and a legacy code page must not stop a report.
        sys.stdout.reconfigure(line_buffering=True, errors="backslashreplace")
    try:
        return options.run(options)
    except (BuildError, DataError, MissingInputError, OSError) as error:
        print(f"affectlib: {error}", *getattr(error, "__notes__", ()), sep="\n", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("affectlib: interrupted", file=sys.stderr)
        return _INTERRUPTED


def _build(options: argparse.Namespace) -> int:
    from affectlib.build import BuildOptions, build_book

    if options.scheduler and not find_spec("distributed"):
        raise BuildError('--scheduler needs the "dask" extra: pip install distributed')
    given = {name: value for name, value in vars(options).items() if name != "run"}
    print(build_book(BuildOptions(**given)))
    return 0


def _notebooks(options: argparse.Namespace) -> int:
    from affectlib.build import copy_notebooks

    copy_notebooks(options.folder, solutions=options.solutions)
    print(f"Wrote the notebooks to {options.folder}")
    return 0


def _check(options: argparse.Namespace) -> int:
    from affectlib.check import check

    report = check(options.folder, genders=options.genders)
    print(report)
    return 0 if report.usable else 1


def _simulate(options: argparse.Namespace) -> int:
    from affectlib import datasets

    datasets.write_simulated(options.layout, options.folder, options.size, options.seed)
    print(f"Wrote a simulated {options.layout} corpus to {options.folder}")
    return 0


def _fetch(options: argparse.Namespace) -> int:
    from affectlib import datasets

    try:
        datasets.fetch()
    except datasets.OpenDataUnavailableError as error:
        raise DataError(str(error)) from error
    print("The open data is in the cache, and its checksums match.")
    return 0


def _path(text: str) -> Path:
    if not text:  # an unset shell variable must not mean the working folder
        raise argparse.ArgumentTypeError("the path is empty")
    return Path(text).expanduser()


def _existing(text: str) -> Path:
    if not (path := _path(text)).exists():
        raise argparse.ArgumentTypeError(f"{path} does not exist")
    return path


def _seed(text: str) -> int:
    if not text.isdecimal() or int(text) >= 2**32:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 0 to {2**32 - 1}")
    return int(text)


def _jobs(text: str) -> int:
    if text != "-1" and not (text.isdecimal() and int(text)):
        raise argparse.ArgumentTypeError(f"{text!r} is not a number of workers, or -1 for all")
    return int(text)


class _Once(argparse.Action):
    """Refuse a repeated option, where argparse would silently keep the last."""

    def __call__(
        self,
        parser: argparse.ArgumentParser,
        namespace: argparse.Namespace,
        values: object,
        option_string: str | None = None,
    ) -> None:
        if getattr(namespace, self.dest) is not None:
            raise argparse.ArgumentError(self, "may be given only once")
        setattr(namespace, self.dest, values)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "affectlib", description="Rerun Huang et al.'s AVEC 2015 and 2016 studies as a book."
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def command(name: str, run: object, summary: str) -> argparse.ArgumentParser:
        subparser = commands.add_parser(name, help=summary, description=summary)
        subparser.set_defaults(run=run)
        return subparser

    build = command("build", _build, "run the chapters and render the book")
    build.add_argument(
        "--emotion-corpus",
        metavar="DIR",
        type=_existing,
        action="append",
        default=[],
        help="a RECOLA release or a plain folder; repeat for each (default: simulated)",
    )
    build.add_argument(
        "--depression-corpus",
        metavar="DIR",
        type=_existing,
        action=_Once,
        help="DAIC-WOZ, zipped or unpacked (default: simulated)",
    )

    check = command("check", _check, "say what a corpus is, its faults, and the tables it feeds")
    check.add_argument("folder", metavar="DIR", type=_existing)

    for subparser in (build, check):
        subparser.add_argument(
            "--genders",
            metavar="CSV",
            type=_existing,
            action=_Once,
            help="the speakers' genders, for an emotion corpus; check prints a template",
        )
    build.add_argument(
        "--only",
        metavar="CHAPTER",
        action="extend",
        nargs="+",
        default=[],
        help="run just these, by number or name; the others show stored outputs",
    )
    build.add_argument(
        "--out", metavar="DIR", type=_path, default="_build", help="output folder (default: _build)"
    )
    build.add_argument(
        "--jobs", metavar="N", type=_jobs, help="joblib workers within a chapter; -1 for all cores"
    )
    build.add_argument("--scheduler", metavar="ADDRESS", help="hand joblib's work to Dask")
    build.add_argument(
        "--seed", metavar="N", type=_seed, help="for the simulators and controls (default: 0)"
    )

    notebooks = command("notebooks", _notebooks, "copy the chapters, to work on in JupyterLab")
    notebooks.add_argument("folder", metavar="DIR", type=_path, help="a new or empty folder")

    for subparser in (build, notebooks):
        subparser.add_argument(
            "--no-solutions",
            dest="solutions",
            action="store_false",
            help="leave out the exercises' solutions, for handing to a class",
        )

    simulate = command("simulate", _simulate, "write a simulated corpus in a real one's layout")
    simulate.add_argument("layout", choices=("recola-2015", "recola-2016", "daic-woz", "folder"))
    simulate.add_argument("folder", metavar="DIR", type=_path, help="a new or empty folder")
    simulate.add_argument(
        "--size", choices=("small", "full"), default="small", help="full: the real dimensions"
    )
    simulate.add_argument("--seed", metavar="N", type=_seed, default=0, help="default: 0")

    command("fetch", _fetch, "download the open data, or copy it from AFFECTLIB_OPEN_DATA")
    return parser
