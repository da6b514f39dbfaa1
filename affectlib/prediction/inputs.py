"""Decide what ``affectlib predict`` learns from, and what it labels."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from affectlib.cache import file_checksum
from affectlib.corpus import Corpus, Recording
from affectlib.datasets.listings import SOUNDS, name_key
from affectlib.datasets.modalities import by_dimensions, with_modalities
from affectlib.errors import DataError, MissingInputError
from affectlib.features import AudioFile, check_audio, features_from_audio
from affectlib.features.waveform import SPEECH_RATE

FEWEST_SPEAKERS = 3  # one to hold out, and two for the folds that choose the delay
_MOST_OUTSIDE = 0.1  # for new speakers from the same studio, the share is nearer 0.01


def audio_files(paths: Sequence[Path]) -> tuple[list[Path], list[str]]:
    """Return the usable files among ``paths`` or directly inside them, and the others' faults."""
    by_id: dict[str, Path] = {}
    for path in paths:
        inside = sorted(path.glob("[!.]*")) if path.is_dir() else []
        for file in [file for file in inside if file.suffix.lower() in SOUNDS] or [path]:
            if not (first := by_id.setdefault(name_key(file.stem), file)).samefile(file):
                raise DataError(f"{first} and {file} would both give {file.stem}.csv: rename one")
    usable, faults = [], []
    for file in by_id.values():
        try:
            if file.is_dir():
                raise DataError(f"{file}: this folder has no audio files directly inside it")
            check_audio(file)
            usable.append(file)
        except DataError as error:
            faults.append(str(error))
    if faults and not usable:
        raise DataError("\n".join(faults))
    return usable, faults


def for_files(corpus: Corpus, files: Sequence[Path]) -> tuple[Corpus, Corpus, list[str]]:
    """Return the rated recordings and the files, both with features from audio, and some notes."""
    rated, notes = corpus.where(lambda r: bool(r.ratings), "rated recordings"), []
    if not corpus.source.recipe:
        if not any(r.audio for r in rated):
            raise DataError(
                "the rated recordings have no audio, and affectlib cannot make your kind of "
                "features for new files. Add their audio to the corpus. Or add the new recordings "
                "to it, with features but no ratings, and name no audio files"
            )
        notes.append("The corpus's feature files are not used, because new audio has none.")
        if soundless := [r.id for r in rated if not r.audio]:
            notes.append(f"Not learned from, for lack of audio: {', '.join(soundless)}.")
        heard = rated.where(lambda r: r.audio is not None)
        rated = features_from_audio(
            heard.map(lambda r: replace(r, features={}, dimension_features={}))
        )
    paths = [r.audio.path for r in rated if isinstance(r.audio, AudioFile)]
    lowest = min([SPEECH_RATE, *(check_audio(path).rate for path in paths)])
    if narrow := [file.stem for file in files if check_audio(file).rate < lowest]:
        notes.append(
            f"Sampled more slowly than any rated recording: {', '.join(narrow)}. That changes the "
            "features, so the score and the band may not hold."
        )
    known = set(map(file_checksum, paths))
    if seen := [file.stem for file in files if file_checksum(file) in known]:
        notes.append(
            f"Among the rated recordings: {', '.join(seen)}. The system learned from their "
            "ratings, so agreeing with them shows nothing."
        )
    return rated, rated.source.recipe.corpus(files), notes


def for_unrated(corpus: Corpus) -> tuple[Corpus, Corpus, list[str]]:
    """Return the rated and the unrated recordings, with the modalities that all have, and notes."""
    if all(r.ratings for r in corpus):
        cause = "every usable recording is rated, so there is nothing to label. Name audio files"
        raise DataError("\n".join([cause, *corpus.source.notes]))
    shared = {m for m in corpus.modalities if all(m in r.modalities for r in corpus)}
    if not shared:
        raise MissingInputError("a modality that every recording has")
    notes = [
        f"The {name} features are not used, because some recordings lack them."
        for name in corpus.modalities
        if name not in shared
    ]
    corpus = with_modalities(corpus, shared)
    rated, unrated = corpus.where(lambda r: bool(r.ratings)), corpus.where(lambda r: not r.ratings)
    speakers = {r.speaker for r in rated}
    if seen := [r.id for r in unrated if r.speaker in speakers]:
        notes.append(
            f"Their speakers are among the rated ones: {', '.join(seen)}. The score and the band "
            "describe new speakers, who are usually harder."
        )
    return rated, unrated, notes


def training_sets(rated: Corpus, notes: list[str]) -> list[Corpus]:
    """Return a corpus for each group of dimensions that the same recordings are rated on.

    A dimension that cannot be learned is left out, and ``notes`` gains the reason.
    """
    learnable, reasons = [], []
    for name in rated.dimensions:
        having = [r for r in rated if name in r.ratings]
        if (n := len({r.speaker for r in having})) < FEWEST_SPEAKERS:
            reasons.append(f"{name} needs {FEWEST_SPEAKERS} rated speakers or more, and has {n}")
        elif not np.ptp(np.concatenate([r.ratings[name] for r in having])):
            reasons.append(f"{name} has ratings that never change")
        else:
            learnable.append(name)
    if not learnable:
        raise DataError(f"nothing can be predicted: {'; '.join(reasons)}")
    notes += [f"Not predicted: {reason}." for reason in reasons]
    return by_dimensions(rated.map(lambda r: replace(r, partition="train")), learnable)


def unfamiliar(rated: Corpus, new: Corpus) -> list[str]:
    """Return a note on new recordings with many feature values outside the rated range."""

    def values(r: Recording) -> np.ndarray:
        return np.hstack([r.features_for(m, rated.dimensions[0]) for m in rated.modalities])

    ranges = np.array([[x.min(axis=0), x.max(axis=0)] for x in map(values, rated)])
    low, high = ranges.min(axis=(0, 1)), ranges.max(axis=(0, 1))
    outside = (np.mean((x < low) | (x > high)) for x in map(values, new))
    ids = [r.id for r, share in zip(new, outside, strict=True) if share > _MOST_OUTSIDE]
    note = (
        f"Unlike the rated recordings: {', '.join(ids)}. Over {_MOST_OUTSIDE:.0%} of their feature "
        "values are out of range, as with silence or another microphone. Do not trust their bands."
    )
    return [note] if ids else []
