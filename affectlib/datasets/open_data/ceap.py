"""CEAP-360VR: people rating their own feelings in a headset (Xue et al., 2021)."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from affectlib.corpus import Corpus, Recording, Source
from affectlib.datasets.manifest import manifest
from affectlib.datasets.open_data.download import fetch

type _Rows = list[dict[str, float]]


def load_ceap() -> Corpus:
    """Load 32 people's ratings of the same eight one-minute videos, at 1 Hz.

    ``arousal`` and ``valence`` run from 1 to 9. The modalities are ``head``, ``gaze`` and the
    video's ``luminance``. The person is the ``speaker`` and the video is the ``stimulus``, so
    folds hold out both.
    """
    folder, facts = fetch("ceap")["ceap"], manifest("ceap")
    rates = {video["VideoID"]: video["FrameRate"] for video in _read(folder / "VideoInfo.json")}
    frames = pd.read_csv(folder / "VideoLuminance.csv")
    seconds = np.arange(facts["seconds"])
    light = {video: _luminance(frames[video], rate).loc[seconds] for video, rate in rates.items()}
    recordings = []
    for person in (f"P{number}" for number in range(1, facts["people"] + 1)):
        (answers,) = _read(folder / f"{person}_Questionnaire_Data.json")
        heads = _by_video(folder / f"{person}_Behavior_HeadScanPathData.json")
        gazes = _by_video(folder / f"{person}_Behavior_FixationData.json")
        for video, rows in _by_video(folder / f"{person}_Annotation_TransData.json").items():
            tables = {
                "head": _head(heads[video], facts["head_rate"]),
                "gaze": _gaze(gazes[video], rates[video], seconds),
                "luminance": light[video],
            }
            joystick = pd.DataFrame(rows)
            recordings.append(
                Recording(
                    f"{person}_{video}",
                    "train",
                    1.0,
                    features={name: table.to_numpy() for name, table in tables.items()},
                    columns={name: tuple(table.columns) for name, table in tables.items()},
                    ratings={
                        name.lower(): np.interp(seconds + 0.5, joystick.TimeStamp, joystick[name])
                        for name in ("Arousal", "Valence")
                    },
                    speaker=person,
                    stimulus=video,
                    gender=answers["Gender"].lower(),
                )
            )
    return Corpus(recordings, Source("ceap", "open"))


def _read(path: Path) -> Any:
    (content,) = json.loads(path.read_bytes()).values()
    return content


def _by_video(path: Path) -> dict[str, _Rows]:
    """Every kind of file nests its rows in the same way, under names of its own."""
    (person,) = _read(path)
    _, videos = person.values()
    return dict(video.values() for video in videos)


def _each_second(signals: dict[str, Any], rate: float) -> pd.DataFrame:
    table = pd.DataFrame(signals)
    return table.groupby((table.index // rate).astype(int)).mean()


def _luminance(level: pd.Series, rate: float) -> pd.DataFrame:
    return _each_second({"level": level, "log change": np.log1p(level.diff().abs())}, rate)


def _head(rows: _Rows, rate: float) -> pd.DataFrame:
    pitch, yaw = np.array([(row["Pitch"], row["Yaw"]) for row in rows]).T  # degrees
    signals = {
        "pitch": pitch,
        "tilt": np.abs(pitch),
        "facing forward": np.cos(np.radians(yaw)),
        "log pitch speed": np.log1p(np.abs(np.gradient(pitch)) * rate),
        "log yaw speed": np.log1p(np.abs(np.gradient(np.unwrap(yaw, period=360))) * rate),
    }
    return _each_second(signals, rate)


def _gaze(rows: _Rows, rate: float, seconds: np.ndarray) -> pd.DataFrame:
    start, end = np.array([(row["StartFrame"], row["EndFrame"]) for row in rows]).T / rate
    fixed = (np.minimum(end, seconds[:, None] + 1) - np.maximum(start, seconds[:, None])).clip(0)
    columns = {
        "share fixating": fixed.sum(axis=1),
        "fixations": (fixed > 0).sum(axis=1),
        "pitch": np.interp(seconds + 0.5, (start + end) / 2, [row["Pitch"] for row in rows]),
    }
    return pd.DataFrame(columns)
