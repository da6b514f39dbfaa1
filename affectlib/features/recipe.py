"""Make a corpus of audio and ratings alone usable, and remember how its features were made."""

import importlib.util
import math
import os
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from affectlib.corpus import Corpus, Recording, Source
from affectlib.errors import DataError
from affectlib.features.files import AudioFile, check_audio
from affectlib.features.modalities import DEFAULT_WINDOW, add_audio_features, check_audio_covers

_TITLES = {"egemaps": "eGeMAPS", "spectral": "affectlib's spectral"}
_FORMANT_RATE = 11_000  # openSMILE looks for formants up to half of this


@dataclass(frozen=True)
class AudioRecipe:
    """How a corpus's features were made from audio, so that new files get the same.

    Parameters
    ----------
    name : str
        The feature set, as for `add_audio_features`. It is also the modality's name.
    rate : float
        Frames a second: those of the ratings.
    window : float
        Seconds over which functionals are taken.
    """

    name: str
    rate: float
    window: float = DEFAULT_WINDOW

    def __str__(self) -> str:
        return f"{_TITLES.get(self.name, self.name)} features"

    def apply(self, corpus: Corpus) -> Corpus:
        """Return the corpus with these features, and with this recipe in its source."""
        corpus = add_audio_features(corpus, self.name, self.window).map(_without_placeholders)
        return Corpus(corpus, replace(corpus.source, recipe=self))

    def corpus(self, files: str | os.PathLike[str] | Iterable[str | os.PathLike[str]]) -> Corpus:
        """Return audio files as unrated test recordings, each named after its file.

        Raises ``DataError``, naming the file, if one has nothing usable in it.
        """
        recordings, notes = [], []
        for file in [files] if isinstance(files, str | os.PathLike) else files:
            info = check_audio(path := Path(file).expanduser().absolute())
            clock = {self.name: np.empty((math.floor(info.seconds * self.rate) + 1, 0))}
            recordings.append(Recording(path.stem, "test", self.rate, clock, audio=AudioFile(path)))
            notes += [f"{path.stem}: {note}." for note in info.notes]
        return self.apply(Corpus(recordings, Source(notes=tuple(notes))))


def features_from_audio(corpus: Corpus) -> Corpus:
    """Return the `usable_audio` of a corpus, with features and with their recipe in its source.

    They are ``"egemaps"`` if the audio extra is installed, and otherwise ``"spectral"``. A
    recording without ratings can state its length by a modality of no columns, which is dropped.
    """
    recipe = AudioRecipe(
        "egemaps" if importlib.util.find_spec("opensmile") else "spectral", corpus.rate
    )
    corpus = usable_audio(corpus)
    note = f"Extracted from the audio: {recipe}, over windows of {recipe.window:g} s."
    source = replace(corpus.source, notes=(*corpus.source.notes, note))
    return recipe.apply(Corpus(corpus, source))


def usable_audio(corpus: Corpus) -> Corpus:
    """Leave out each recording whose `AudioFile` is damaged, silent or shorter than its ratings.

    The source names them, and notes any repairs and mixed sample rates.
    """
    faults, rates = {}, {}
    ids_by_note: dict[str, list[str]] = {}
    for recording in corpus:
        if isinstance(recording.audio, AudioFile):
            try:
                info = check_audio(recording.audio.path)
                check_audio_covers(recording.id, recording.times, info.seconds)
            except DataError as error:
                cause = str(error).removeprefix(f"recording {recording.id}: ")
                faults[recording.id] = cause.removeprefix(f"{recording.audio.path}: ")
                found: Iterable[str] = [f"left out; {faults[recording.id]}"]
            else:
                rates[recording.id], found = info.rate, info.notes
            for note in found:
                ids_by_note.setdefault(note, []).append(recording.id)
    notes = [f"{', '.join(ids)}: {note}." for note, ids in ids_by_note.items()]
    if len(faults) == len(corpus):
        raise DataError(f"no recording has usable audio. {' '.join(notes)}")
    source = replace(
        corpus.source,
        notes=(*corpus.source.notes, *notes, *sample_rate_notes(rates)),
        excluded=(*corpus.source.excluded, *faults),
    )
    return Corpus((recording for recording in corpus if recording.id not in faults), source)


def sample_rate_notes(rates: Mapping[str, int]) -> list[str]:
    """Return what a reader should know of recordings with these sample rates, given in Hz by id."""
    notes, counts = [], Counter(rates.values())
    if len(counts) > 1:
        listed = ", ".join(f"{n} at {rate / 1000:g} kHz" for rate, n in counts.most_common())
        notes.append(
            f"The audio has mixed sample rates ({listed}). All is resampled to 16 kHz, but a model "
            "may still learn the equipment in place of the speaker's state."
        )
    if narrow := sum(n for rate, n in counts.items() if rate < _FORMANT_RATE):
        notes.append(f"Audio under 11 kHz ({narrow} of {len(rates)}) distorts eGeMAPS's formants.")
    return notes


def _without_placeholders(recording: Recording) -> Recording:
    features = {name: values for name, values in recording.features.items() if values.shape[1]}
    return replace(recording, features=features)
