"""Statistics of the notes in a MIDI file, as three modalities: energy, pitch and harmony."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy import linalg, special

from affectlib.cache import cached

_WINDOW = 2.0  # seconds, about a bar

type _Columns = dict[str, np.ndarray]


@cached("mido")
def read_notes(path: Path) -> _Columns:
    """Return each note's ``start`` and ``end`` in seconds, ``pitch`` and ``velocity``."""
    import mido

    notes, now = [], 0.0
    sounding: dict[tuple[int, int], tuple[float, int]] = {}
    for message in mido.MidiFile(path):
        now += message.time
        if message.type in ("note_on", "note_off"):
            key = message.channel, message.note
            if key in sounding:
                start, velocity = sounding.pop(key)
                notes.append((start, now, message.note, velocity))
            if message.type == "note_on" and message.velocity:
                sounding[key] = now, message.velocity
    columns = zip(("start", "end", "pitch", "velocity"), np.array(notes).T, strict=True)
    return {**dict(columns), "file_length": np.array([now])}


def note_features(notes: _Columns, times: np.ndarray) -> dict[str, pd.DataFrame]:
    """Describe the 2 s around each of ``times``. An average over silence repeats its neighbour."""
    first, last = times[:, None] - _WINDOW / 2, times[:, None] + _WINDOW / 2
    # Both are (n_times, n_notes): seconds of the note in the window, and whether it starts there.
    heard = (np.minimum(notes["end"], last) - np.maximum(notes["start"], first)).clip(min=0)
    struck = (notes["start"] >= first) & (notes["start"] < last)
    with np.errstate(invalid="ignore"):
        share = heard / heard.sum(axis=1, keepdims=True)
    modalities = {
        "energy": _energy(notes, heard, struck, share),
        "pitch": _pitch(notes["pitch"], share),
        "harmony": _harmony(share @ np.eye(12)[notes["pitch"].astype(int) % 12]),
    }
    return {name: pd.DataFrame(columns).ffill().bfill() for name, columns in modalities.items()}


def _spread(values: np.ndarray, share: np.ndarray) -> np.ndarray:
    return np.sqrt((share * (values - (share @ values)[:, None]) ** 2).sum(axis=1))


def _energy(notes: _Columns, heard: np.ndarray, struck: np.ndarray, share: np.ndarray) -> _Columns:
    _, first_of_chord = np.unique(notes["start"].round(2), return_index=True)
    return {
        "log notes": np.log1p(struck.sum(axis=1)),
        "log onsets": np.log1p(struck[:, first_of_chord].sum(axis=1)),
        "voices": heard.sum(axis=1) / _WINDOW,
        "log loudness": np.log1p(heard @ notes["velocity"]),
        "velocity mean": share @ notes["velocity"],
        "velocity sd": _spread(notes["velocity"], share),
        "log duration": share @ np.log(notes["end"] - notes["start"] + 0.01),
    }


def _pitch(pitch: np.ndarray, share: np.ndarray) -> _Columns:
    sounding = np.where(share > 1e-9, pitch, np.nan)
    return {
        "mean": share @ pitch,
        "sd": _spread(pitch, share),
        "lowest": np.fmin.reduce(sounding, axis=1),
        "highest": np.fmax.reduce(sounding, axis=1),
        "share below C3": share @ (pitch < 48),
        "share from C5": share @ (pitch >= 72),
    }


def _harmony(chroma: np.ndarray) -> _Columns:
    """``chroma`` holds each pitch class's share of the sound, shape (n_times, 12)."""

    def best_triad(third: int) -> np.ndarray:
        return (chroma @ linalg.circulant(np.isin(range(12), (0, third, 7)))).max(axis=1)

    def interval(semitones: int) -> np.ndarray:
        return (chroma * np.roll(chroma, semitones, axis=1)).sum(axis=1)

    return {
        "entropy": special.entr(chroma).sum(axis=1),
        "major triad": best_triad(4),
        "minor triad": best_triad(3),
        "semitones": interval(1),
        "tritones": interval(6),
        "fifths": interval(7),
        "change": np.abs(np.diff(chroma, axis=0, prepend=chroma[:1])).sum(axis=1),
    }
