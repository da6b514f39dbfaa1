"""Ten people tracing the intensity of a green screen (Booth and Mundnich)."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise

import numpy as np

from affectlib.corpus import Corpus, Recording, Source
from affectlib.datasets.manifest import manifest
from affectlib.datasets.open_data.download import fetch
from affectlib.datasets.tables import read_table


def load_green() -> dict[str, Corpus]:
    """Load tasks ``"A"`` (266 s) and ``"B"`` (178 s), each a corpus of one recording at 10 Hz.

    The true intensity is the one column of the modality ``"truth"``. The dimension
    ``"intensity"`` has ten raters, and their mean as its gold standard. A task's files differ a
    little in length and are cut to the shortest. Use :func:`time_blocks` to hold data out.
    """
    folder, facts = fetch("green")["green"], manifest("green")
    tasks = {}
    for task in facts["frames"]:
        names = ["normalized_10hz", *(f"ann{n}" for n in range(1, facts["raters"] + 1))]
        columns = [read_table(folder / f"Task{task}_{name}.csv")["Data"] for name in names]
        traces = np.column_stack([column[: facts["frames"][task]] for column in columns])
        recording = Recording(
            task,
            "train",
            facts["rate"],
            features={"truth": traces[:, :1]},
            ratings={"intensity": traces[:, 1:].mean(axis=1)},
            raters={"intensity": traces[:, 1:]},
        )
        tasks[task] = Corpus([recording], Source("green", "open"))
    return tasks


def time_blocks(corpus: Corpus, n_blocks: int) -> Corpus:
    """Cut each recording into consecutive blocks, so that cross-validation can hold one out.

    Block 2 of recording ``A`` has ``"A-2"`` as its id and as its speaker. Blocks have no audio.
    """
    if not 1 <= n_blocks <= min(recording.n_frames for recording in corpus):
        raise ValueError(f"n_blocks is {n_blocks}, but every block needs at least one frame")
    blocks = []
    for recording in corpus:
        bounds = np.linspace(0, recording.n_frames, n_blocks + 1).astype(int)
        for number, (first, end) in enumerate(pairwise(bounds), start=1):
            rows, id = slice(first, end), f"{recording.id}-{number}"
            by_dimension = recording.dimension_features.items()
            block = replace(
                recording,
                id=id,
                speaker=id,
                start=recording.start + first / recording.rate,
                audio=None,
                features=_cut(recording.features, rows),
                ratings=_cut(recording.ratings, rows),
                raters=_cut(recording.raters, rows),
                dimension_features={name: _cut(arrays, rows) for name, arrays in by_dimension},
            )
            blocks.append(block)
    return Corpus(blocks, corpus.source)


def _cut(arrays: Mapping[str, np.ndarray], rows: slice) -> dict[str, np.ndarray]:
    return {name: values[rows] for name, values in arrays.items()}
