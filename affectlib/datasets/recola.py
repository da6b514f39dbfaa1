"""Find the files of a RECOLA copy: AV+EC 2015, AVEC 2016 or the plain download."""

import re
from collections.abc import Collection
from pathlib import Path

from affectlib.corpus import PARTITIONS, Source
from affectlib.datasets.gold import gold_standard
from affectlib.datasets.inventory import Inventory, RecordingFiles
from affectlib.datasets.manifest import manifest
from affectlib.errors import DataError

_CHALLENGE_FILE = re.compile(r"(train|dev|test)_[1-9]\.(arff|csv|wav)")
_PLAIN_FILE = re.compile(r"p\d\d\.(arff|csv|wav)")
_AVEC_2018_FEATURES = re.compile(r"(train|dev|test)_[1-9]_\d+\.\d+_0\.4\.arff$")

# The folder and suffix of each role other than features.
_CHALLENGE_ROLES = {
    ("ratings_gold_standard", ".arff"): "gold",
    ("ratings_individual", ".csv"): "raters",
    ("recordings_audio", ".wav"): "audio",
}
_PLAIN_ROLES = {("emotional_behaviour", ".csv"): "raters", ("audio_recordings", ".wav"): "audio"}

_Found = list[tuple[Path, str, str, str]]  # path, role, modality, dimension


def recola_inventory(root: Path, files: list[Path]) -> Inventory | None:
    """Return the RECOLA copy among ``files``, or None if there is none."""
    facts = manifest("recola")
    releases = facts["releases"]
    challenge = _classify(root, files, _CHALLENGE_FILE, _CHALLENGE_ROLES, releases["2016"])
    plain = _classify(root, files, _PLAIN_FILE, _PLAIN_ROLES, releases["plain"])
    by_dimension = {bool(dimension) for _, role, _, dimension in challenge if role == "features"}
    if not by_dimension and any(_AVEC_2018_FEATURES.search(p.name.lower()) for p in files):
        raise DataError(
            f"{root}: this is the AVEC 2018 release of RECOLA. Its features, at a 0.4 s hop, are "
            "not the ones that the papers used. Use the 2015 or 2016 release or the plain download."
        )
    if len(by_dimension) + bool(plain) > 1:
        raise DataError(f"{root}: it holds two releases of RECOLA; name each one's own folder")
    if not challenge and not plain:
        return None
    if not any(role == "features" for _, role, _, _ in challenge + plain):
        raise DataError(
            f"{root}: it holds part of RECOLA but no features; unpack those into the same folder"
        )
    release = "plain" if plain else "2016" if True in by_dimension else "2015"
    recordings: dict[str, RecordingFiles] = {}
    for path, *role in plain or challenge:
        id = path.stem.upper() if plain else path.stem.lower()
        recordings.setdefault(id, RecordingFiles(id, _partition(id))).add(path, *role)
    known = {name: f["absent"] for name, f in releases[release].items() if "absent" in f}
    notes = [f"{', '.join(ids)} has no {name}, as in every copy" for name, ids in known.items()]
    if plain:
        notes.append("train and dev are the challenges' speakers, by one report; the rest are test")
    expected = [] if plain else [f"{part}_{n}" for part in PARTITIONS for n in range(1, 10)]
    absent = tuple(id for id in expected if id not in recordings)
    source = Source(facts["name"], "licensed", release, notes=tuple(notes), excluded=absent)
    ordered = sorted(recordings.values(), key=lambda r: (PARTITIONS.index(r.partition), r.id))
    modalities = list(releases["plain" if plain else "2016"])
    # The published figures come from the features as distributed, lost faces included.
    return Inventory(
        root, source, ordered, modalities, gold_standard, known, {(): {"zeros": "values"}}
    )


def nearest_release(year: int | str, releases: Collection[str]) -> str:
    """Return a paper's own release, or else the other challenge's, or else the plain download."""
    return min(releases, key=lambda release: (release != str(year), release == "plain"))


def _partition(id: str) -> str:
    if not id.startswith("P"):
        return id.split("_")[0]
    members = manifest("recola")["plain_partitions"]
    return next((name for name, numbers in members.items() if int(id[1:]) in numbers), "test")


def _classify(
    root: Path,
    files: list[Path],
    pattern: re.Pattern[str],
    roles: dict[tuple[str, str], str],
    modalities: dict[str, dict[str, str]],
) -> _Found:
    places = {place: (role, "") for place, role in roles.items()}
    for name, facts in modalities.items():
        places[_words(facts["folder"]).removeprefix("recola_"), ".arff"] = ("features", name)
    found = []
    for path in files:
        if not pattern.fullmatch(path.name.lower()):
            continue
        folders = [part.lower() for part in path.parent.relative_to(root).parts]
        rated = bool(folders) and folders[-1] in manifest("recola")["dimensions"]
        dimension = folders.pop() if rated else ""
        folder = _words("/".join(folders))
        for (ending, suffix), (role, modality) in places.items():
            matches = path.suffix.lower() == suffix and folder.endswith(ending)
            if matches and (rated or role in ("features", "audio")):
                found.append((path, role, modality, dimension))
    return found


def _words(folder: str) -> str:
    """Spell a path so that ``features/Audio`` and ``features_audio`` are the same."""
    return re.sub(r"[-/ ]", "_", folder.lower())
