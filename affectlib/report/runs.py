"""The start of every chapter: its options, its data, the figure style and parallel work."""

import os
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import joblib

from affectlib.corpus import Corpus, Source
from affectlib.errors import DataError
from affectlib.report import outputs, papers
from affectlib.report.style import use_style

if TYPE_CHECKING:
    from affectlib.interview import Interviews

_PathLike = str | os.PathLike[str]


@dataclass(frozen=True)
class Run:
    """A chapter's options, from :func:`start`. Each method shows which data it returns.

    Attributes
    ----------
    seed : int
        For the simulators, and for anything random in the chapter.
    export : Path or None
        An existing folder for the chapter's files, such as unscored test predictions. None
        outside a build: then write nothing.
    """

    emotion_folders: tuple[Path, ...] = ()
    depression_folder: Path | None = None
    genders: Path | None = None
    seed: int = 0
    export: Path | None = None

    # The readers are imported where they are used, so that a chapter pays only for its own.

    def emotion_corpus(self, year: int) -> Corpus:
        """Return the RECOLA release of that year if given, else another, else a simulation."""
        from affectlib import datasets
        from affectlib.datasets.recola import nearest_release

        if year not in (2015, 2016):
            raise ValueError(f"the papers are of 2015 and 2016, not {year!r}")
        folders = self._folders_by_release()
        has_own = folders.pop("", None)
        if not folders:
            corpus = datasets.simulate_recola(str(year), seed=self.seed)
            remark = "Your own corpus has a chapter to itself." if has_own else ""
        else:
            release = nearest_release(year, folders)
            corpus = datasets.load_corpus(folders[release], self.genders)
            remark = "" if release == str(year) else f"The paper's {year} release was not given."
        _announce(corpus.source, remark)
        return corpus

    def own_corpus(self) -> Corpus:
        """Return the corpus given as a plain folder, else a simulated one."""
        from affectlib import datasets

        folder = self._folders_by_release().get("")
        if folder is None:
            corpus = datasets.simulate_folder(seed=self.seed)
            remark = "No folder of your own was named, so this is only a demonstration."
        else:
            corpus = datasets.load_corpus(folder, self.genders)
            remark = f'It was read from the folder "{folder.resolve().name}".'
        _announce(corpus.source, remark)
        return corpus

    def depression_corpus(self) -> Interviews:
        """Return the given copy of DAIC-WOZ, else a simulation."""
        from affectlib.datasets import daic

        if self.depression_folder is None:
            interviews = daic.simulate_interviews(seed=self.seed)
        else:
            interviews = daic.load_interviews(self.depression_folder)
        _announce(interviews.source)
        return interviews

    def _folders_by_release(self) -> dict[str, Path]:
        """Tell the folders apart by their file names alone. A plain folder has no release."""
        from affectlib.datasets.loading import take_inventory

        folders: dict[str, Path] = {}
        for folder in self.emotion_folders:
            first = folders.setdefault(take_inventory(folder).source.release, folder)
            if first != folder:
                raise DataError(f"{first} and {folder} hold the same kind of corpus: give one")
        return folders


_current = Run()


def start(
    *,
    emotion_corpus: _PathLike | Sequence[_PathLike] | None = None,
    depression_corpus: _PathLike | None = None,
    genders: _PathLike | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    seed: int = 0,
    export: _PathLike | None = None,
) -> Run:
    """Set the figure style and joblib's configuration, and return the chapter's :class:`Run`.

    Parameters
    ----------
    emotion_corpus : path or list of paths, optional
        RECOLA releases, and at most one corpus in the plain folder layout.
    depression_corpus : path, optional
    genders : path, optional
        A table of the emotion corpus's speakers and their genders.
    jobs : int, optional
        Processes for loops over recordings, folds and settings; -1 is one a core. By default
        there is one, but features are extracted on all cores.
    scheduler : str, optional
        The address of a Dask scheduler to hand those loops to. Needs the ``dask`` extra.
    seed : int
    export : path, optional
        A folder for the figures as PDF. It is made if need be.

    Raises
    ------
    DataError
        If a corpus is given to a notebook that git tracks, whose outputs could be published.
    """
    global _current
    if (emotion_corpus or depression_corpus) and _in_tracked_notebooks():
        raise DataError(
            "git tracks the notebooks in this folder, so results from your corpus could be "
            "committed. Work in a copy: affectlib notebooks DIR"
        )
    if isinstance(emotion_corpus, str | os.PathLike):
        emotion_corpus = [emotion_corpus]
    folders = tuple(Path(folder).expanduser() for folder in emotion_corpus or ())
    _current = Run(folders, _path(depression_corpus), _path(genders), seed, _path(export))
    if _current.export:
        _current.export.mkdir(parents=True, exist_ok=True)
    use_style()
    outputs.glued.clear()
    if scheduler:
        _use_dask(scheduler)
    else:
        joblib.parallel_config("loky", n_jobs=jobs)
    return _current


def usable_modalities(corpus: Corpus, wanted: Sequence[str]) -> tuple[Corpus, list[str]]:
    """Call :func:`affectlib.datasets.modalities.usable_modalities`, and show what it left out."""
    from affectlib.datasets import modalities

    usable, names = modalities.usable_modalities(corpus, wanted)
    for text in usable.source.notes[len(corpus.source.notes) :]:
        outputs.note(text)
    return usable, names


def export_folder() -> Path | None:
    """Return the folder that the latest :func:`start` named for exports."""
    return _current.export


def _in_tracked_notebooks() -> bool:
    """Say whether this is the ``notebooks`` folder of any clone, installed or not."""
    return Path.cwd().name == "notebooks" and Path("../data_manifest/published.csv").exists()


def _use_dask(address: str) -> None:
    try:
        from distributed import Client
    except ImportError as error:
        raise ImportError("a scheduler needs Dask: pip install 'affectlib[dask]'") from error
    # Tasks carry their recordings by design, and this advice would be printed in the chapters.
    warnings.filterwarnings("ignore", "Sending large graph", UserWarning)
    joblib.parallel_config("dask", n_jobs=-1, client=Client(address, timeout=10))


def _path(path: _PathLike | None) -> Path | None:
    return None if path is None else Path(path).expanduser()


def _announce(source: Source, remark: str = "") -> None:
    sentences = [f"Data: {papers.describe(source)}"]
    if source.kind == "simulated":
        sentences.append("It shows what the methods do, and is no evidence about real people")
    sentences += [text[:1].upper() + text[1:] for text in (remark, *source.notes) if text]
    outputs.note(" ".join(f"{sentence.rstrip('.')}." for sentence in sentences))
