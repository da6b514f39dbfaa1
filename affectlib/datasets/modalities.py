"""Which of a paper's feature sets a chapter can use on the copy at hand."""

from collections.abc import Sequence
from dataclasses import replace

from affectlib.corpus import Corpus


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
