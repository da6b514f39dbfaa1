"""The studyforrest annotations of the film Forrest Gump (Labs et al., 2015)."""

from pathlib import Path

import numpy as np
import pandas as pd

from affectlib.corpus import Corpus, Recording, Source
from affectlib.datasets.manifest import manifest
from affectlib.datasets.open_data.download import fetch

_WINDOW = 2.0  # seconds
_DESCRIPTORS = {
    "audio": {"rms": "loudness", "lrdiff": "left-right loudness"},
    "video": {
        "brmean": "brightness",
        "brlr": "left-right brightness",
        "brud": "up-down brightness",
        "normdiff": "frame difference",
    },
}

#: Names of each modality's columns.
FORREST_COLUMNS = {
    **{
        modality: tuple(f"{name} {stat}" for name in names.values() for stat in ("mean", "sd"))
        for modality, names in _DESCRIPTORS.items()
    },
    "scene": ("indoors", "night", "music"),
}


def load_forrest() -> Corpus:
    """Load the film as eight segments that do not overlap, at 1 Hz.

    ``audio`` and ``video`` hold the mean and deviation of each descriptor over 2 s, centred on
    the rated second, and ``scene`` holds three flags; ``FORREST_COLUMNS`` names them all.
    ``arousal`` and ``valence`` are the share of nine observers who marked the portrayed emotion
    as high, less the share who marked it as low. Every segment is in ``train``, as its own
    speaker, and ``start`` is its time in the film.
    """
    folder = fetch("forrest")["forrest"]
    ratings = pd.read_csv(folder / "ioats_1s_av_allchar.csv")
    bounds = pd.read_csv(folder / "fmri_segments.csv")[["start", "end"]].to_numpy().astype(int)
    scene = _scene_flags(folder, np.arange(len(ratings)) + 0.5)
    segments = []
    for number, (first, end) in enumerate(bounds):
        centres = np.arange(first, end) + 0.5 - manifest("forrest")["segment_starts"][number]
        features = {
            modality: np.hstack(
                [_windowed(folder / f"fg_av_ger_seg{number}_{name}.tsv", centres) for name in names]
            )
            for modality, names in _DESCRIPTORS.items()
        }
        segments.append(
            Recording(
                f"segment_{number + 1}",
                "train",
                1.0,
                {**features, "scene": scene[first:end]},
                {name: ratings[name].to_numpy()[first:end] for name in ("arousal", "valence")},
                start=float(first),
                columns=FORREST_COLUMNS,
            )
        )
    return Corpus(segments, Source("forrest", "open"))


def _windowed(path: Path, centres: np.ndarray) -> np.ndarray:
    """Mean and deviation of a descriptor around each time, shape (n_centres, 2)."""
    onsets, _, values = pd.read_csv(path, sep="\t").to_numpy().T
    edges = np.searchsorted(onsets, centres + np.array([[-_WINDOW], [_WINDOW]]) / 2 - 1e-6)
    origin = values.mean()
    powers = np.cumsum(np.append(0, values - origin) ** np.array([[1], [2]]), axis=1)
    mean, square = (powers[:, edges[1]] - powers[:, edges[0]]) / (edges[1] - edges[0])
    return np.column_stack([origin + mean, np.sqrt((square - mean**2).clip(min=0))])


def _scene_flags(folder: Path, times: np.ndarray) -> np.ndarray:
    shots, music = (pd.read_csv(folder / f"{n}.tsv", sep="\t") for n in ("locations", "music"))
    episodes = shots[shots["int_or_ext"] == "int"], shots[shots["time_of_day"] == "night"], music
    return np.column_stack([_during(rows, times) for rows in episodes]).astype(float)


def _during(episodes: pd.DataFrame, times: np.ndarray) -> np.ndarray:
    onset, duration = episodes[["onset", "duration"]].to_numpy(dtype=float).T
    return ((times[:, None] >= onset) & (times[:, None] < onset + duration)).any(axis=1)
