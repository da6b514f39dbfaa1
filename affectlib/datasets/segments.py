"""Cut long recordings into blocks, for corpora with too few speakers to hold one out."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise

import numpy as np

from affectlib.corpus import Corpus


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
