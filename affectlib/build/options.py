"""What a user can ask of a build. The command line is made from these annotations."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, Token, validators


def _path(kind: type, tokens: Sequence[Token]) -> Path:
    if not tokens[0].value:  # an unset shell variable must not mean the working folder
        raise ValueError("The path is empty.")
    return Path(tokens[0].value).expanduser()


def _not_zero(kind: type, jobs: int | None) -> None:
    if jobs == 0:
        raise ValueError("Give a number of workers, or -1 for all cores.")


AnyPath = Annotated[Path, Parameter(converter=_path)]
ExistingPath = Annotated[AnyPath, Parameter(validator=validators.Path(exists=True))]
Seed = Annotated[int, Parameter(validator=validators.Number(gte=0, lt=2**32))]
Jobs = Annotated[int, Parameter(validator=[validators.Number(gte=-1), _not_zero])]


@dataclass(frozen=True)
class BuildOptions:
    """The options of ``affectlib build``. With no corpus, the chapters simulate their data.

    Parameters
    ----------
    out : path
        The output folder, by default ``_build``.
    emotion_corpus : list of paths
        A RECOLA release or a plain folder. Give the option once for each.
    depression_corpus : path, optional
        DAIC-WOZ, zipped or unpacked, or a plain folder of interviews.
    genders : path, optional
        A CSV file with the columns id and gender, for the emotion corpus.
    only : list of str
        Run just these chapters, given by number or name.
    jobs : int, optional
        Run one chapter at a time, with this many workers. By default, all that fit in memory.
    scheduler : str, optional
        The address of a Dask scheduler to hand the work to.
    seed : int, optional
        For the simulators and the random controls. The default is 0.
    solutions : bool
        Keep the exercises' solutions, or leave them out for a class.
    """

    out: AnyPath = Path("_build")
    emotion_corpus: Sequence[ExistingPath] = ()
    depression_corpus: ExistingPath | None = None
    genders: ExistingPath | None = None
    only: Annotated[Sequence[str], Parameter(consume_multiple=1)] = ()
    jobs: Jobs | None = None
    scheduler: str | None = None
    seed: Seed | None = None
    solutions: bool = True
