"""Part of the Berlin Database of Emotional Speech (Burkhardt et al., 2005)."""

from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import ClassVar

import numpy as np

from affectlib.corpus import Source
from affectlib.datasets.manifest import manifest
from affectlib.datasets.open_data.download import fetch


@dataclass(frozen=True)
class Utterance:
    """One acted German sentence.

    Attributes
    ----------
    id : str
    speaker : str
    sentence : str
    gender : {"female", "male"}
    emotion : {"anger", "happiness", "neutral", "sadness"}
    syllables : tuple of (str, float, float)
        Each syllable in lower case, with its start and end in seconds. One utterance has none.
    path : Path
        The WAV file.
    """

    source: ClassVar[Source] = Source("emodb", "open")

    id: str
    speaker: str
    sentence: str
    gender: str
    emotion: str
    syllables: tuple[tuple[str, float, float], ...] = field(repr=False)
    path: Path = field(repr=False)

    def audio(self) -> tuple[np.ndarray, int]:
        """Read the waveform and its rate in Hz."""
        from affectlib.features import read_audio  # slow to import

        return read_audio(self.path)


def load_emodb() -> list[Utterance]:
    """Load 339 utterances by ten actors, in order of id. ``Utterance.source`` is for captions.

    The emotions are acted categories, and acted sadness is not depression. Sad utterances are
    much longer than the rest, so duration alone gives them away.
    """
    folder, facts = fetch("emodb")["emodb"], manifest("emodb")
    ids = sorted({Path(file["name"]).stem for file in facts["files"]})
    return [
        Utterance(
            id,
            speaker=id[:2],
            sentence=id[2:5],
            gender="female" if id[:2] in facts["women"] else "male",
            emotion=facts["emotions"][id[5]],
            syllables=_syllables(folder / f"{id}.silb"),
            path=folder / f"{id}.wav",
        )
        for id in ids
    ]


def _syllables(path: Path) -> tuple[tuple[str, float, float], ...]:
    # A line gives a start time and a syllable, or "(" between syllables, or "." at the end.
    lines = [line.split() for line in path.read_text(encoding="latin-1").splitlines()]
    return tuple(
        (" ".join(words).lower(), float(start), float(end))
        for (start, *words), (end, *_) in pairwise(filter(None, lines))
        if "".join(words).isalpha() and float(end) > float(start)
    )
