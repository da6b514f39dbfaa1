"""Write simulated interviews as DAIC-WOZ, with its known faults, or as a plain folder."""

import io
import os
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import soundfile
from joblib import Parallel, delayed

from affectlib.corpus import PARTITIONS
from affectlib.datasets.interviews.folder import LISTING, SETTINGS
from affectlib.datasets.interviews.manifest import FAULTS, GENDER_CODES, ITEMS, REPAIRS, SPLIT_FILES
from affectlib.datasets.interviews.transcripts import NEVER, PARTICIPANT
from affectlib.datasets.simulation.copies import as_table, start_simulated_copy
from affectlib.datasets.simulation.interview import Effects, SimulatedMedia
from affectlib.datasets.simulation.participants import simulate_participants
from affectlib.interview import PHQ8, Interview

_EMOTIONS = "anger contempt disgust joy fear baseline sadness surprise confusion frustration"
_ACTION_UNITS = (1, 2, 4, 5, 6, 7, 9, 10, 12, 14, 15, 17, 18, 20, 23, 24, 25, 26, 28, 43)
_TYPICAL_SECONDS = 960  # faces that end early lose the same share of a shorter interview


def write_daic(
    folder: str | os.PathLike[str],
    size: str = "small",
    seed: int = 0,
    *,
    release: str = "2017",
    zipped: bool = True,
    fraction: float = 1.0,
    **effects: float,
) -> None:
    """Write `simulate_interviews` into a new or empty folder, marked as simulated.

    Files that no table reads (COVAREP, formants, HOG and OpenFace action units) are not written.

    Parameters
    ----------
    folder : path
    size, seed, **effects
        As for `simulate_interviews`.
    release : {"2017", "2016"}
        Today's download, with item scores and test scores, or the 2016-era copy, with FACET files.
    zipped : bool
        One zip for each interview, or one folder.
    fraction : float
        The share of the interviews to write. Every partition keeps both classes.
    """
    if release not in SPLIT_FILES:
        raise ValueError(f"release is {release!r}, not one of {tuple(SPLIT_FILES)}")
    people = simulate_participants(size, seed, Effects(**effects), fraction)
    folder = start_simulated_copy(folder, f"DAIC-WOZ {release}, size {size}, seed {seed}")
    Parallel()(delayed(_write_interview)(folder, media, release, zipped) for _, media in people)
    for name, rows in _split_tables(people, release):
        (folder / name).write_bytes(as_table(rows, ",", "\r\n" if release == "2016" else "\n"))


def write_interview_folder(folder: str | os.PathLike[str], size: str, seed: int) -> None:
    """Write the same people as a plain interview folder, with OpenFace 2's files and no faults."""
    people = simulate_participants(size, seed, Effects())
    root = start_simulated_copy(folder, f"interviews, size {size}, seed {seed}")
    for name in ("audio", "faces", "transcripts"):
        (root / name).mkdir()
    ids = [f"p{number:03}" for number in range(1, len(people) + 1)]
    rows = [(id, i.partition, i.score, i.gender) for id, (i, _) in zip(ids, people, strict=True)]
    (root / LISTING).write_bytes(as_table([("id", "partition", "score", "gender"), *rows]))
    scale = f'scale = "{PHQ8.name}"\nrange = [{PHQ8.low}, {PHQ8.high}]\ncutoff = {PHQ8.cutoff}\n'
    (root / SETTINGS).write_text(f'{scale}participant = "{PARTICIPANT}"\n', encoding="utf-8")
    sound = (replace(media, offset=0.0, interruption=NEVER) for _, media in people)
    Parallel()(delayed(_write_plain)(root, *pair) for pair in zip(ids, sound, strict=True))


def _write_plain(root: Path, id: str, media: SimulatedMedia) -> None:
    soundfile.write(root / "audio" / f"{id}.wav", *media.audio(), "PCM_16")
    rows = [("start", "stop", "speaker", "text"), *media.rows()]
    (root / "transcripts" / f"{id}.csv").write_bytes(as_table(rows))
    times, tracked = media.video_frames()
    points = range(media.size.landmarks)
    sets = {  # each with the decimals that OpenFace 2 writes
        "gaze": ([f"gaze_{eye}_{axis}" for eye in "01" for axis in "xyz"], 6),
        "pose": ([f"pose_{kind}{axis}" for kind in "TR" for axis in "xyz"], 3),
        "landmarks_2d": ([f"{axis}_{n}" for axis in "xy" for n in points], 1),
        "landmarks_3d": ([f"{axis}_{n}" for axis in "XYZ" for n in points], 1),
        "action_units": ([f"AU{n:02}_r" for n in _ACTION_UNITS[: media.size.action_units]], 2),
    }
    header = ["frame", "face_id", "timestamp", "confidence", "success"]
    columns = [np.arange(len(times)) + 1, 0 * times, times.round(3), 0.98 * tracked, tracked]
    for name, (channels, decimals) in sets.items():
        values = media.face_track(name, len(times))[:, : len(channels)]
        header += channels
        columns.append(np.where(tracked[:, None], values.round(decimals), 0))
    (root / "faces" / f"{id}.csv").write_bytes(_numbers(header, np.column_stack(columns), ", "))


def _split_tables(
    people: list[tuple[Interview, SimulatedMedia]], release: str
) -> Iterator[tuple[str, list[list]]]:
    names, modern = SPLIT_FILES[release], release == "2017"
    for partition in PARTITIONS:
        rows: list[list] = []
        for interview, media in people:
            if interview.partition == partition:
                mislabelled = interview.id in REPAIRS["label_from_score"]
                by_score = media.score >= PHQ8.cutoff and not mislabelled
                label = int(by_score if modern else bool(interview.depressed))
                gender = GENDER_CODES.index(interview.gender)
                rows.append([interview.id, label, interview.score, gender, *media.answers])
        short = [["Participant_ID", "PHQ_Binary", "PHQ_Score", "Gender"], *(r[:4] for r in rows)]
        if partition == "test":
            yield names["test"], [["participant_ID", "Gender"], *([r[0], r[3]] for r in rows)]
            if modern:
                yield names["labelled_test"], short
        elif modern:
            header = ["Participant_ID", "PHQ8_Binary", "PHQ8_Score", "Gender"]
            if partition == "train":
                rows[0][6] = ""  # one item cell is empty
            yield names[partition], [header + [f"PHQ8_{item}" for item in ITEMS], *rows]
        else:
            yield names[partition], short


def _write_interview(folder: Path, media: SimulatedMedia, release: str, zipped: bool) -> None:
    truncated = release == "2017" and media.id in FAULTS["truncated_zip"]
    files = _files(media, release)
    if zipped:
        path = folder / f"{media.id}_P.zip"
        with zipfile.ZipFile(path, "w") as archive:
            for name, content in files:
                archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, 1)
        if truncated:
            os.truncate(path, path.stat().st_size // 2)
    else:
        (inner := folder / f"{media.id}_P").mkdir()
        for name, content in files:
            if not (truncated and "TRANSCRIPT" in name):
                (inner / name).write_bytes(content)


def _files(media: SimulatedMedia, release: str) -> Iterator[tuple[str, bytes]]:
    id = media.id
    if id in FAULTS["stray_transcript"]:
        yield f"._{id}_TRANSCRIPT.csv", b"\x00\x05\x16\x07\x00\x02\x00\x00Mac OS X\xb0\xff"
    yield f"{id}_AUDIO.wav", _audio(media)
    times, tracked = media.video_frames()
    lost = FAULTS["face_ends_early"].get(id, 0) / _TYPICAL_SECONDS
    kept = slice(round(len(times) * (1 - lost)))
    tracker = "CLM" if release == "2016" else "CLNF"
    points = range(media.size.landmarks)
    eyes = [f"{axis}_{eye}" for eye in ("0", "1", "h0", "h1") for axis in "xyz"]
    for name, suffix, channels in [
        ("landmarks_2d", "features", [f"{axis}{n}" for axis in "xy" for n in points]),
        ("landmarks_3d", "features3D", [f"{axis}{n}" for axis in "XYZ" for n in points]),
        ("gaze", "gaze", eyes),
        ("pose", "pose", ["Tx", "Ty", "Tz", "Rx", "Ry", "Rz"]),
    ]:
        broken = name == "pose" and id in FAULTS["not_a_number_in_pose"]
        values = _by_name(media.face_track(name, len(times)), channels)
        values[~tracked] = np.nan if broken else -100
        leading = [np.arange(len(times)) + 1, times, 0.97 * tracked, tracked]
        header = ["frame", "timestamp", "confidence", "success", *channels]
        text = _numbers(header, np.column_stack([*leading, values])[kept], ", ")
        yield f"{id}_{tracker}_{suffix}.txt", text.replace(b"nan", b"-1.#IND")
    if release == "2016":
        yield f"{id}_FACET_features.csv", _facet(media, times, tracked)
    yield f"{id}_TRANSCRIPT.csv", _transcript(media)


def _by_name(track: np.ndarray, channels: list[str]) -> np.ndarray:
    """Place the columns so that the reader, which sorts them by name, restores their order."""
    return track[:, np.argsort(np.argsort([name.lower() for name in channels]))]


def _numbers(header: list[str], values: np.ndarray, separator: str) -> bytes:
    text = io.BytesIO()
    np.savetxt(text, values, "%.7g", separator, header=separator.join(header), comments="")
    return text.getvalue()


def _facet(media: SimulatedMedia, times: np.ndarray, tracked: np.ndarray) -> bytes:
    emotions = [f"{name}Evidence" for name in _EMOTIONS.split()]
    units = [f"AU{n}Evidence" for n in _ACTION_UNITS[: media.size.action_units]]
    header = ["Frametime", "Face X", "Face Y", "Face Width", "Face Height", *emotions, *units]
    columns = [
        np.tile([200, 120, 180, 180], (len(times), 1)),
        _by_name(media.face_track("facet_emotions", len(times)), emotions),
        _by_name(media.face_track("facet_aus", len(times)), units),
        np.tile([-2, -3 if media.female else 3], (len(times), 1)),
    ]
    values = np.column_stack([times, np.column_stack(columns) * tracked[:, None]])
    return _numbers([*header, "hasGlassesEvidence", "isMaleEvidence"], values, ",")


def _audio(media: SimulatedMedia) -> bytes:
    wave, rate = media.audio()
    if media.id in FAULTS["speech_past_the_end"]:
        wave = wave[: round((media.turns()[-1].stop - 0.02) * rate)]
    sound = io.BytesIO()
    soundfile.write(sound, wave.clip(-1, 1), rate, "PCM_16", format="WAV")
    return sound.getvalue()


def _transcript(media: SimulatedMedia) -> bytes:
    alone = media.id in FAULTS["no_interviewer_rows"]
    rows: list[tuple[str, ...]] = [
        (f"{start - media.offset:.3f}", f"{stop - media.offset:.3f}", speaker, text)
        for start, stop, speaker, text in media.rows()
        if speaker == PARTICIPANT or not alone
    ]
    rows[1:1] = [(), (*rows[0][:3], "")]  # a blank line and an empty value
    return as_table([("start_time", "stop_time", "speaker", "value"), *rows], "\t")
