"""Small tables that describe recordings or interviews, and the table of speakers' genders."""

import re
import tomllib
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from affectlib.datasets.tables import read_table
from affectlib.datasets.tables.columns import words
from affectlib.datasets.tables.reader import read_text
from affectlib.errors import DataError

MAX_ROWS = 10_000
SETTINGS = "corpus.toml"
TABLES = (".csv", ".tsv", ".txt")
SOUNDS = (".wav", ".flac", ".ogg", ".mp3", ".aiff", ".aif")
_SPELLINGS = {
    **dict.fromkeys(("female", "f", "woman"), "female"),
    **dict.fromkeys(("male", "m", "man"), "male"),
    **dict.fromkeys(("", "na", "n/a", "?", "unknown", "other", "non-binary", "diverse")),
}
_PARTITIONS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("dev", "devel", "development", "val", "valid", "validation"), "dev"),
    **dict.fromkeys(("test", "testing"), "test"),
}
_PERSON = (
    "speaker|spkr?|talker|participant|subject|subj|sub|person|actor|patient|user|child|student"
    "|proband|informant|interviewee|respondent|listener|viewer|individual|performer|volunteer"
    "|client|sbj|ppt|ppn|vp"
)
_LABEL = "( ?(id|name|code|no|nr|num|number))?"
_OTHER_NAMES = {
    "speaker": rf"({_PERSON})s?{_LABEL}|pid",
    "gender": rf"(({_PERSON}) )?(sex|gender)",
    "stimulus": rf"(stimulus|stimuli|stim){_LABEL}",
    "partition": "split|set|subset",
}


def name_key(name: str) -> str:
    """Spell alike the names that differ only in case, spacing or how accents are encoded."""
    return " ".join(unicodedata.normalize("NFKC", name).lower().split())


def find_listing(root: Path, files: Iterable[Path], name: str) -> Path | None:
    """Return the one file of that name, which marks a plain folder, or None."""
    found = sorted((p for p in files if p.name.lower() == name), key=lambda p: len(p.parts))
    if len(found) > 1 and found[0].parent != root:
        raise DataError(f"{root}: it holds more than one corpus; name one, as in {found[0].parent}")
    return found[0] if found else None


def read_listing(path: Path, required: Sequence[str]) -> list[dict[str, str]]:
    """Read a table with one row for each ``id``.

    Column names come back in lower case, and synonyms such as ``participant`` as ``speaker``.
    """
    table = read_table(path, text=True, key=["id"])
    names = [name_key(name) for name in table.columns]
    for name, pattern in _OTHER_NAMES.items():
        others = [other for other in table.columns if re.fullmatch(pattern, words(other))]
        if len(others) > 1 and names.count(name) != 1:
            raise DataError(f"{path}: {others} could each be the {name}; call just one {name!r}")
        if others and name not in names:
            names[names.index(name_key(others[0]))] = name
    for name in ("id", *required):
        if names.count(name) != 1:
            found = ", ".join(table.columns)
            raise DataError(f"{path}: it needs one column called {name!r}, but has: {found}")
    rows = [dict(zip(names, row, strict=True)) for row in table.to_numpy().tolist()]
    if not 0 < len(rows) <= MAX_ROWS:
        raise DataError(f"{path}: it lists {len(rows):,} ids, not 1 to {MAX_ROWS:,}")
    seen = set()
    for number, row in enumerate(rows, start=1):
        if not row["id"] or name_key(row["id"]) in seen:
            raise DataError(f"{path}: data row {number} has an empty or repeated id, {row['id']!r}")
        seen.add(name_key(row["id"]))
    return rows


def unread_columns(path: Path, row: Mapping[str, str], read: Collection[str]) -> list[str]:
    """Return a note on a listing's other columns, if it has any."""
    unread = ", ".join(name for name in row if name and name not in read)
    advice = "" if "speaker" in row else " (if one says who is recorded, call it speaker)"
    return [f"left out of {path.name}: {unread}{advice}"] if unread else []


def refuse_misspelt_ids(listing: Path, fileless: Iterable[str], unlisted: Iterable[Path]) -> None:
    """Refuse an id that has no files, if the name of an unlisted file is nearly the same."""
    near = {_loosely(path.stem): path for path in unlisted}
    for id in fileless:
        if other := near.get(_loosely(id)):
            raise DataError(
                f"{listing}: it lists {id!r}, but the files are called {other.stem!r}, as in "
                f"{other}. Spell the ids as the files do. A spreadsheet drops leading zeros "
                "unless the column is formatted as text."
            )


def _loosely(id: str) -> str:
    """Spell an id without its leading zeros, punctuation or a file's extension."""
    return re.sub(r"\.(wav|csv|mp[34]|0)$|(?<!\d)0+(?=\d)|[\W_]", "", name_key(id))


def read_toml(path: Path) -> dict[str, Any]:
    """Read a user's TOML file."""
    try:
        return tomllib.loads(read_text(path, str(path)))
    except tomllib.TOMLDecodeError as error:
        advice = "Names go in straight quotes, and each ? stands for a value of yours."
        raise DataError(f"{path}: {error}. {advice}") from None


def parse_partition(row: Mapping[str, str], path: Path) -> str:
    """Return a row's partition as ``"train"``, ``"dev"`` or ``"test"``."""
    if (written := row["partition"]).lower() not in _PARTITIONS:
        cause = f"the partition of {row['id']} is {written!r}, not train, dev or test"
        raise DataError(f"{path}: {cause}")
    return _PARTITIONS[written.lower()]


def parse_speakers(rows: Sequence[Mapping[str, str]], path: Path) -> list[str]:
    """Return each row's speaker, or its id if none is given."""
    speakers = spelt_alike([row.get("speaker", "") for row in rows])
    if any(speakers) and not all(speakers):
        id = rows[speakers.index("")]["id"]
        raise DataError(f"{path}: {id} has no speaker, although other recordings have")
    return [speaker or row["id"] for speaker, row in zip(speakers, rows, strict=True)]


def spelt_alike(names: Sequence[str]) -> list[str]:
    """Give each name its first spelling: "Ann" and "ann" are one person, who must not leak."""
    first: dict[str, str] = {}
    return [first.setdefault(name_key(name), name) for name in names]


def parse_gender(row: Mapping[str, str], path: Path) -> str | None:
    """Return a row's gender as ``"female"``, ``"male"`` or None."""
    written = row.get("gender", "")
    if written.lower() not in _SPELLINGS:
        raise DataError(
            f"{path}: the gender of {row['id']} is {written!r}. Write 'female' or 'male', or leave "
            "it empty; corpora disagree on what numbers mean."
        )
    return _SPELLINGS[written.lower()]


def read_genders(path: Path) -> dict[str, str | None]:
    """Return the gender of each recording, by the `name_key` of its id."""
    return {name_key(row["id"]): parse_gender(row, path) for row in read_listing(path, ["gender"])}
