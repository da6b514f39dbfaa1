"""Small tables that describe recordings, and the table of speakers' genders."""

import csv
import io
import unicodedata
from collections.abc import Mapping, Sequence
from pathlib import Path

from affectlib.datasets.tables import read_table
from affectlib.errors import DataError

_SPELLINGS = {
    **dict.fromkeys(("female", "f", "woman"), "female"),
    **dict.fromkeys(("male", "m", "man"), "male"),
    **dict.fromkeys(("", "na", "n/a", "?", "unknown", "other", "non-binary", "diverse")),
}
_OTHER_NAMES = {
    "sex": "gender",
    **dict.fromkeys(("speaker id", "speaker_id", "speakerid"), "speaker"),
}


def name_key(name: str) -> str:
    """Spell alike the names that differ only in case, spacing or how accents are encoded."""
    return " ".join(unicodedata.normalize("NFKC", name).lower().split())


def read_listing(path: Path, required: Sequence[str]) -> list[dict[str, str]]:
    """Read a table with one row for each ``id``. Column names come back in lower case."""
    table = read_table(path, text=True, key=["id"])
    written = [name_key(name) for name in table.columns]
    other_names = {other: name for other, name in _OTHER_NAMES.items() if name not in written}
    names = [other_names.get(name, name) for name in written]
    for name in ("id", *required):
        if names.count(name) != 1:
            found = ", ".join(table.columns)
            raise DataError(f"{path}: it needs one column called {name!r}, but has: {found}")
    rows = [dict(zip(names, row, strict=True)) for row in table.to_numpy().tolist()]
    seen = set()
    for number, row in enumerate(rows, start=1):
        if not row["id"] or name_key(row["id"]) in seen:
            raise DataError(f"{path}: data row {number} has an empty or repeated id, {row['id']!r}")
        seen.add(name_key(row["id"]))
    return rows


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


def format_genders(genders: Mapping[str, str | None]) -> str:
    """Return the text of a genders file. Unknown genders are left for the user to fill in."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([("id", "gender"), *genders.items()])
    return text.getvalue()
