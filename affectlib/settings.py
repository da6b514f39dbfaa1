"""The values behind each table, each marked as stated by a paper or chosen by us."""

import tomllib
from collections.abc import Iterable, Iterator, Mapping
from copy import deepcopy
from typing import Any

from affectlib.errors import DataError, suggestion
from affectlib.resources import MANIFESTS


def all_settings() -> dict[str, dict[str, Any]]:
    """Return every section of ``data_manifest/settings.toml``, as written."""
    return tomllib.loads((MANIFESTS / "settings.toml").read_text(encoding="utf-8"))


class Settings:
    """One section of the settings file. Read or change a value as ``settings.name``.

    A change holds for this object alone. A name that the section lacks is refused. Give
    ``entries``, written as in the file, for a section of your own.
    """

    def __init__(self, section: str, entries: Mapping[str, Any] | None = None) -> None:
        if entries is None:
            sections = all_settings()
            if section not in sections:
                raise KeyError(_unknown("section of the settings", section, sections))
            entries = sections[section]
        for name, entry in entries.items():
            keys = set(entry) if isinstance(entry, dict) else None
            if keys not in ({"value", "stated"}, {"value", "chosen"}):
                raise DataError(f"setting {section}.{name} needs a value, and stated or chosen")
        values = {name: deepcopy(entry["value"]) for name, entry in entries.items()}
        vars(self).update(_section=section, _entries=entries, _values=values)

    def __getattr__(self, name: str) -> Any:
        values = vars(self).get("_values", {})  # empty while a copy is being made
        if name not in values:
            raise AttributeError(_unknown("setting", name, values))
        _check_keys(name, values[name], self._entries[name]["value"])
        return values[name]

    def __setattr__(self, name: str, value: Any) -> None:
        if name not in self._values:
            raise AttributeError(_unknown("setting", name, self._values))
        _check_keys(name, value, self._entries[name]["value"])
        self._values[name] = value

    def __dir__(self) -> list[str]:
        return list(self._values)

    def describe(self) -> Iterator[tuple[str, str, str]]:
        """Yield each setting's name, present value and origin, as text."""
        for name, entry in self._entries.items():
            value, original = getattr(self, name), entry["value"]
            kind = "stated" if "stated" in entry else "chosen"
            origin = f"{kind.capitalize()}: {entry[kind]}"
            if _plain(value) != _plain(original):
                whose = "the paper's" if kind == "stated" else "the book's"
                origin = f"Yours, in place of {whose} {_plain(original)}"
            yield name, _plain(value), origin


def _check_keys(name: str, value: Any, original: Any) -> None:
    """Refuse a key that is nearly one of the original's, as in ``delay["valance"]``."""
    if isinstance(value, Mapping) and isinstance(original, Mapping):
        for key in value:
            if key in original:
                _check_keys(name, value[key], original[key])
            elif suggestion(key, original):
                raise KeyError(_unknown(f"part of the setting {name}", key, original))


def _unknown(kind: str, name: str, known: Iterable[str]) -> str:
    advice = suggestion(name, known) or f"; there are: {', '.join(known)}"
    return f"no {kind} is called {name!r}{advice}"


def _plain(value: Any, nested: bool = False) -> str:
    if isinstance(value, Mapping):
        text = ", ".join(f"{key}: {_plain(item, True)}" for key, item in value.items())
    elif isinstance(value, list | tuple):
        text = ", ".join(_plain(item, True) for item in value)
    else:
        return str(value).removesuffix(".0")
    return f"({text})" if nested else text
