"""Two corpora of music that listeners traced live: VGMIDI, and ratings of tension."""

import json
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd

from affectlib.corpus import Corpus, Recording, Source
from affectlib.datasets.manifest import manifest
from affectlib.datasets.open_data.download import fetch
from affectlib.datasets.open_data.midi import note_features, read_notes

_VGMIDI_RATE, _TENSION_RATE = 1.0, 2.0


def load_vgmidi() -> Corpus:
    """Load 192 piano pieces from 30 video games, at 1 Hz (Ferreira and Whitehead, 2019).

    ``arousal`` and ``valence`` are the mean of about 30 raters, from -1 to 1. Pieces from one game
    resemble each other, so the game is the ``speaker``, and folds hold out whole games.
    """
    folder, tolerance = fetch("vgmidi")["vgmidi"], manifest("vgmidi")["length_tolerance"]
    recordings = []
    for path in (folder / "vgmidi_raw_1.json", folder / "vgmidi_raw_2.json"):
        content = json.loads(path.read_bytes())
        answers = defaultdict(list)
        for key, answer in content["annotations"].items():
            answers[key.split("_")[0]].append(answer)
        for key, piece in content["pieces"].items():
            notes = read_notes(folder / piece["midi"])
            duration, n_bars = piece["duration"], piece["measures"]
            misfit = any(len(answer["arousal"]) != n_bars for answer in answers[key])
            if misfit or abs(notes["file_length"][0] - duration) > tolerance:
                continue
            times = np.arange(0, duration, 1 / _VGMIDI_RATE)
            bars = (np.arange(n_bars) + 0.5) * duration / n_bars
            raters = {
                name: np.column_stack([np.interp(times, bars, each[name]) for each in answers[key]])
                for name in ("arousal", "valence")
            }
            id = Path(piece["midi"]).stem
            recordings.append(_recording(id, id.split("_")[2], _VGMIDI_RATE, notes, raters))
    return Corpus(sorted(recordings, key=lambda r: r.id), Source("vgmidi", "open"))


def load_tension() -> Corpus:
    """Load 37 classical excerpts, at 2 Hz (Barchet, Rimmele and Pelofi, 2024).

    ``tension`` is the mean of 30 listeners' sliders, from about -1 to 1. Each excerpt is its own
    ``speaker``. The ratings run on for about 3 s after the last note.
    """
    folder, recordings = fetch("tension")["tension"], []
    for name in (file["name"] for file in manifest("tension")["files"] if file["at"] == "ratings"):
        table = pd.read_csv(folder / name, engine="pyarrow")
        notes = read_notes(folder / f"{Path(table['piece'][0]).stem}_trim_basic_pitch.mid")
        sliders = table.filter(like="rating").dropna(axis=1, how="all")
        frames = sliders.groupby((table["time"] * _TENSION_RATE).round()).mean()
        raters = {"tension": frames.interpolate(limit_direction="both").to_numpy()}
        id = Path(name).stem
        recordings.append(_recording(id, id, _TENSION_RATE, notes, raters))
    return Corpus(recordings, Source("tension", "open"))


def _recording(
    id: str, group: str, rate: float, notes: dict[str, np.ndarray], raters: dict[str, np.ndarray]
) -> Recording:
    n_frames = len(next(iter(raters.values())))
    tables = note_features(notes, np.arange(n_frames) / rate)
    return Recording(
        id,
        "train",
        rate,
        features={name: table.to_numpy() for name, table in tables.items()},
        columns={name: tuple(table.columns) for name, table in tables.items()},
        ratings={name: traces.mean(axis=1) for name, traces in raters.items()},
        raters=raters,
        speaker=group,
    )
