"""Which feature sets and dimensions can be used on the recordings at hand."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np

from affectlib.corpus import Corpus, Recording


def usable_modalities(corpus: Corpus, wanted: Sequence[str]) -> tuple[Corpus, list[str]]:
    """Keep those of a paper's modalities that every train and dev recording has.

    The plain RECOLA download's one video set stands in for the challenges' two. If any modality
    is left out, the source gains a note and its release is called incomplete.

    Parameters
    ----------
    corpus : Corpus
    wanted : sequence of str
        The paper's modalities, such as ``settings.modalities``.

    Returns
    -------
    corpus : Corpus
        The same recordings. Take ``source`` from this one.
    modalities : list of str
        All of ``wanted`` if none is there, so that each result says what it needs.
    """
    rated = [recording for recording in corpus if recording.partition != "test"]
    usable = [name for name in (*wanted, "video") if all(name in r.modalities for r in rated)]
    absent = [name for name in wanted if name not in usable]
    if not (usable and absent):
        return corpus, list(wanted)
    note = f"This copy lacks {', '.join(absent)}, so the systems use {', '.join(usable)}."
    source = corpus.source
    source = replace(source, release=f"incomplete {source.release}", notes=(*source.notes, note))
    return Corpus(corpus, source), usable


def with_modalities(corpus: Corpus, names: Collection[str]) -> Corpus:
    """Return the corpus without its other modalities. A recording needs ratings or one of these."""

    def kept(arrays: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
        return {name: values for name, values in arrays.items() if name in names}

    def trimmed(r: Recording) -> Recording:
        special = {name: kept(arrays) for name, arrays in r.dimension_features.items()}
        return replace(r, features=kept(r.features), dimension_features=special)

    return corpus.map(trimmed)


def by_dimensions(corpus: Corpus, dimensions: Sequence[str]) -> list[Corpus]:
    """Return a corpus for each group of the dimensions that the same recordings are rated on.

    Test recordings are in every group, whatever ratings they have.
    """
    groups: dict[tuple[Recording, ...], list[str]] = {}
    for name in dimensions:
        having = tuple(r for r in corpus if name in r.ratings or r.partition == "test")
        groups.setdefault(having, []).append(name)

    def rated_on(names: list[str], r: Recording) -> Recording:
        return replace(r, ratings={name: r.ratings[name] for name in names if name in r.ratings})

    return [
        Corpus((rated_on(names, r) for r in having), corpus.source)
        for having, names in groups.items()
    ]
