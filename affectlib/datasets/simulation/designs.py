"""The shapes of the simulated corpora."""

from dataclasses import dataclass

from affectlib.corpus import PARTITIONS, Source
from affectlib.datasets.manifest import manifest


@dataclass(frozen=True)
class Modality:
    """A feature set.

    ``carries`` is how strongly it shows each of the two dimensions. ``windows`` holds the seconds
    that its features are averaged over: one value, or one for each dimension.
    """

    name: str
    columns: int
    carries: tuple[float, float]
    windows: tuple[float, ...] = (1.0,)
    needs_face: bool = False


@dataclass(frozen=True)
class Design:
    """A corpus's shape. ``recordings`` pairs each id with its partition."""

    source: Source
    recordings: tuple[tuple[str, str], ...]
    rate: float
    n_frames: int
    dimensions: tuple[str, ...]
    n_raters: int
    modalities: tuple[Modality, ...]


# Columns at the small size, and what is carried: voices show arousal, and faces valence.
_RECOLA_MODALITIES = {
    "audio": (16, (1.2, 0.3)),
    "video_appearance": (12, (0.5, 0.7)),
    "video_geometric": (24, (0.4, 0.9)),
    "ecg": (8, (0.4, 0.2)),
    "hrhrv": (4, (0.4, 0.2)),
    "eda": (4, (0.2, 0.1)),
    "scl": (4, (0.2, 0.1)),
    "scr": (4, (0.2, 0.1)),
}


def recola_design(release: str, size: str) -> Design:
    """Return the shape of an AVEC release of RECOLA."""
    if release not in ("2015", "2016"):
        raise ValueError(f"release is {release!r}, not '2015' or '2016'")
    facts, full = manifest("recola"), _is_full(size)
    modalities = []
    for name, shape in facts["releases"][release].items():
        few_columns, carries = _RECOLA_MODALITIES[name]
        columns = shape["columns"][0] if full else few_columns
        windows = tuple(shape.get("windows", (4, 6))) if release == "2016" else (1.0,)
        modalities.append(Modality(name, columns, carries, windows, name.startswith("video")))
    return Design(
        Source(facts["name"], "simulated", release),
        tuple((f"{part}_{n}", part) for part in PARTITIONS for n in range(1, 10)),
        facts["rate"],
        facts["frames"] if full else 60 * facts["rate"] + 1,
        tuple(facts["dimensions"]),
        len(facts["raters"]),
        tuple(modalities),
    )


def folder_design(size: str) -> Design:
    """Return the shape of a corpus that is unlike RECOLA in rate, modalities and dimensions."""
    scale = 5 if _is_full(size) else 1
    partitions = ["train"] * 8 + ["dev"] * 6 + ["test"] * 4
    return Design(
        Source("plain folder", "simulated"),
        tuple((f"session{n:02}", part) for n, part in enumerate(partitions, start=1)),
        10.0,
        900 * scale + 1,
        ("energy", "mood"),
        4,
        (
            Modality("face", 12 * scale, (0.4, 1.0), needs_face=True),
            Modality("pulse", 4 * scale, (0.5, 0.1)),
            Modality("speech", 10 * scale, (1.1, 0.3)),
        ),
    )


def _is_full(size: str) -> bool:
    if size not in ("small", "full"):
        raise ValueError(f"size is {size!r}, not 'small' or 'full'")
    return size == "full"
