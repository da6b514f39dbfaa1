"""Write simulated corpora to disk in the real layouts, quirks included."""

import os
from pathlib import Path

import numpy as np
import soundfile
from joblib import Parallel, delayed
from scipy.interpolate import make_interp_spline

from affectlib.corpus import Recording
from affectlib.datasets.folder import LISTING
from affectlib.datasets.manifest import manifest
from affectlib.datasets.predictions import write_trace
from affectlib.datasets.simulation.copies import as_table, start_simulated_copy
from affectlib.datasets.simulation.designs import folder_design, recola_design
from affectlib.datasets.simulation.effects import EmotionEffects
from affectlib.datasets.simulation.emotion import Simulator
from affectlib.datasets.simulation.signals import stream
from affectlib.datasets.tables.writer import write_arff, write_csv

LAYOUTS = ("recola-2015", "recola-2016", "daic-woz", "folder", "interviews")
_FOLDER_RATES = {"face": 30, "pulse": 4, "speech": 20}  # rows a second on disk
_DECIMALS = 4


def write_simulated(
    layout: str, folder: str | os.PathLike[str], size: str = "small", seed: int = 0
) -> None:
    """Write a simulated corpus, marked so that the readers never take it for the real one.

    RECOLA copies lack test ratings and genders, as real ones do. A ``genders.csv`` is written
    beside them, to pass as ``--genders``.

    Parameters
    ----------
    layout : {"recola-2015", "recola-2016", "daic-woz", "folder", "interviews"}
    folder : path
        It must be new or empty.
    size : {"small", "full"}
    seed : int
    """
    if layout not in LAYOUTS:
        raise ValueError(f"layout is {layout!r}, not one of {LAYOUTS}")
    if layout in ("daic-woz", "interviews"):
        from affectlib.datasets.simulation import interview_layouts  # slow to import

        if layout == "daic-woz":
            interview_layouts.write_daic(folder, size, seed)
        else:
            interview_layouts.write_interview_folder(folder, size, seed)
        return
    is_recola = layout.startswith("recola")
    design = recola_design(layout[-4:], size) if is_recola else folder_design(size)
    root = start_simulated_copy(folder, f"{layout}, size {size}, seed {seed}")
    simulator, write = Simulator(design, EmotionEffects(), seed), delayed(_write_recording)
    genders = Parallel()(write(simulator, n, root) for n in range(len(design.recordings)))
    rows = [(*pair, gender) for pair, gender in zip(design.recordings, genders, strict=True)]
    rows.insert(0, ("id", "partition", "gender"))
    if is_recola:
        (root / "genders.csv").write_bytes(as_table((id, gender) for id, _, gender in rows))
    else:
        (root / LISTING).write_bytes(as_table(rows))


def _write_recording(simulator: Simulator, position: int, root: Path) -> str | None:
    recording = simulator.recording(position)
    if release := simulator.design.source.release:
        _write_recola(recording, root, release, simulator.seed)
    else:
        _write_folder(recording, root)
    if recording.audio:
        folder = root / ("recordings_audio" if release else "audio")
        folder.mkdir(exist_ok=True)
        soundfile.write(folder / f"{recording.id}.wav", *recording.audio(), subtype="PCM_16")
    return recording.gender


def _write_recola(recording: Recording, root: Path, release: str, seed: int) -> None:
    facts, id = manifest("recola"), recording.id
    for dimension, features in {"": recording.features, **recording.dimension_features}.items():
        for modality, values in features.items():
            layout = facts["releases"][release][modality]
            if id in layout.get("absent", ()):
                continue
            table = _with_times(recording.times, values)
            if modality == "eda":
                table[stream(seed, id, "dropouts").random(len(table)) < 0.002, 1:] = np.nan
            names = ["frameTime", *_numbered(modality, values)]
            path = root / layout["folder"] / dimension / f"{id}.arff"
            write_arff(path, "SIMULATED", names, table, instance=id if release == "2015" else "")
    if recording.partition == "test":
        return
    header = ["time", *(f"{name} " for name in facts["raters"][:-1]), facts["raters"][-1]]
    for dimension, raters in recording.raters.items():
        gold = root / "ratings_gold_standard" / dimension / f"{id}.arff"
        write_trace(gold, recording, recording.ratings[dimension])
        individual = root / "ratings_individual" / dimension / f"{id}.csv"
        write_csv(individual, header, _with_times(recording.times, raters), delimiter=";")


def _write_folder(recording: Recording, root: Path) -> None:
    name = f"{recording.id}.csv"
    for modality, values in recording.features.items():
        rate = _FOLDER_RATES[modality]
        times = np.arange(round(recording.times[-1] * rate) + 1) / rate
        table = _with_times(times, make_interp_spline(recording.times, values, k=1)(times))
        write_csv(
            root / "features" / modality / name, ["time", *_numbered(modality, values)], table
        )
    for dimension, raters in recording.raters.items():
        table = _with_times(recording.times, raters)
        write_csv(root / "ratings" / dimension / name, ["time", *_numbered("rater", raters)], table)


def _with_times(times: np.ndarray, values: np.ndarray) -> np.ndarray:
    return np.column_stack([times, values]).round(_DECIMALS)


def _numbered(stem: str, values: np.ndarray) -> list[str]:
    return [f"{stem}_{number}" for number in range(1, values.shape[1] + 1)]
