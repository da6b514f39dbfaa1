"""Write predictions as the challenges ask for them."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from affectlib.corpus import Corpus, Recording
from affectlib.datasets.tables.writer import write_arff


def write_predictions(
    predictions: Mapping[str, Mapping[str, np.ndarray]],
    corpus: Corpus,
    folder: str | os.PathLike[str],
) -> list[Path]:
    """Write ``<folder>/<dimension>/<id>.arff`` in the format of RECOLA's gold standard.

    Parameters
    ----------
    predictions : mapping of dimension to a mapping of id to ndarray of shape (n_frames,)
    corpus : Corpus
        Supplies each recording's times.
    folder : path
        Files of the same names are replaced.

    Returns
    -------
    list of Path
    """
    paths = []
    for dimension, traces in predictions.items():
        for id, trace in traces.items():
            recording = corpus[id]
            if any(re.search(r"[/\\:]|^\.*$", name) for name in (dimension, id)):
                raise ValueError(f"{dimension!r} and {id!r} must both be plain file names")
            if np.shape(trace) != (recording.n_frames,) or not np.isfinite(trace).all():
                raise ValueError(f"{id} needs {recording.n_frames} finite {dimension} predictions")
            paths.append(Path(folder, dimension, f"{id}.arff"))
            write_trace(paths[-1], recording, trace)
    return paths


def write_trace(path: Path, recording: Recording, trace: np.ndarray) -> None:
    """Write one gold standard or prediction, to six decimals."""
    values = np.column_stack([recording.times, trace]).round(6)
    instance = re.sub(r"[^\w.-]", "_", recording.id)
    write_arff(path, "GOLDSTANDARD", ["frameTime", "GoldStandard"], values, instance)
