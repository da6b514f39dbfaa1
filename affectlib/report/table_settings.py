"""The values behind each table, each marked as stated by a paper or chosen by us."""

import tomllib
from collections.abc import Mapping
from typing import Any

from IPython.display import display

from affectlib.errors import DataError
from affectlib.report.tables import Table
from affectlib.resources import MANIFESTS


class Settings:
    """One section of the settings. ``settings.name`` is a value; it displays as a table."""

    def __init__(self, section: str, entries: Mapping[str, Any]) -> None:
        for name, entry in entries.items():
            keys = set(entry) if isinstance(entry, dict) else None
            if keys not in ({"value", "stated"}, {"value", "chosen"}):
                raise DataError(f"setting {section}.{name} needs a value, and stated or chosen")
        self._section, self._entries = section, entries
        vars(self).update({name: entry["value"] for name, entry in entries.items()})

    def __getattr__(self, name: str) -> Any:
        known = [key for key in vars(self) if not key.startswith("_")]
        raise AttributeError(f"no setting is called {name!r}; there are: {', '.join(known)}")

    def _ipython_display_(self) -> None:
        table = Table(f"Settings: {self._section}", None, None, corner="Setting")
        for name, entry in self._entries.items():
            origin = "stated" if "stated" in entry else "chosen"
            table[name] = {
                "Value": _plain(entry["value"]),
                "Origin": f"{origin.capitalize()}: {entry[origin]}",
            }
        display(table)


def all_settings() -> dict[str, dict[str, Any]]:
    """Return every section of the settings file, as written."""
    return tomllib.loads((MANIFESTS / "settings.toml").read_text(encoding="utf-8"))


def settings(section: str) -> Settings:
    """Return one section of ``data_manifest/settings.toml``.

    An entry is ``name = { value = 30, stated = "2015, 4.3" }`` or
    ``name = { value = 5, chosen = "why" }``. A value may be a list or a table.
    """
    sections = all_settings()
    if section not in sections:
        raise KeyError(f"no settings are called {section!r}; there are: {', '.join(sections)}")
    return Settings(section, sections[section])


def _plain(value: Any, nested: bool = False) -> str:
    if isinstance(value, dict):
        text = ", ".join(f"{key}: {_plain(item, True)}" for key, item in value.items())
    elif isinstance(value, list):
        text = ", ".join(_plain(item, True) for item in value)
    else:
        return str(value)
    return f"({text})" if nested else text
