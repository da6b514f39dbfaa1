"""Collect what is found while reading a corpus, and say each thing once."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from affectlib.datasets.inventory import Inventory
from affectlib.datasets.tables.stated import Section, Statements, UnstatedError, format_statements
from affectlib.errors import DataError, some


class Findings:
    """The faults that forbid using a corpus, and notes on the rules that were applied to it."""

    def __init__(self, inventory: Inventory) -> None:
        self._inventory = inventory
        self._faults: dict[str, list[tuple[str, str]]] = defaultdict(list)  # (message, id)
        self._notes: dict[str, dict[str, None]] = defaultdict(dict)  # rule -> ids, in order
        self._advice: dict[Section, dict[str, dict]] = defaultdict(dict)  # by id, keys to state

    @contextmanager
    def collecting(self, id: str = "", section: Section = ()) -> Iterator[None]:
        """Record a `DataError` about a recording, in one section's folder, and carry on."""
        try:
            yield
        except DataError as error:
            self.fault(error, id, section)

    def fault(self, error: DataError, id: str, section: Section = ()) -> None:
        """Record a fault. Those that differ only in names and numbers have one cause."""
        _, _, cause = str(error).partition(": ")
        cause = re.sub(rf"'.*?'|recording {re.escape(id)}\b|\S*[\d/\\]\S*", "", cause)
        self._faults[cause if id else str(error)].append((str(error), id))
        if isinstance(error, UnstatedError):
            self._advice[section][id] = error.keys

    @property
    def faulty(self) -> set[str]:
        """The recordings at fault, with ``""`` for the corpus as a whole."""
        return {id for faults in self._faults.values() for _, id in faults}

    def note(self, rule: str, id: str) -> None:
        """Record that a rule was applied to a recording."""
        self._notes[rule][id] = None

    def notes(self) -> list[str]:
        """Return one line for each rule."""
        return [f"{rule} in {some(list(ids))}" for rule, ids in self._notes.items()]

    def problems(self) -> list[str]:
        """Return one line for each cause, and then the text that ``corpus.toml`` needs."""
        lines = []
        for (first, id), *others in self._faults.values():
            ids = some(list(dict.fromkeys([id, *(other for _, other in others)])))
            lines.append(f"{first} [{1 + len(others)} times, in {ids}]" if others and id else first)
        if statements := self._statements():
            path = self._inventory.descriptions[0].with_name("corpus.toml")
            lines.append(
                f"If that is so, put these lines in {path}, in place of any sections of the same "
                f"names:\n{format_statements(statements)}"
            )
        return lines

    def _statements(self) -> Statements:
        """Advise for a folder only what most of its files need, since it would apply to all."""
        statements: Statements = {}
        rated = [r for r in self._inventory.recordings if any(k[0] == "raters" for k in r.files)]
        n_files = Counter(section_of(key) for recording in rated for key in recording.files)
        for folder, by_id in self._advice.items():
            section = folder if n_files[folder] else folder[:1]  # ratings/ may have no subfolders
            most = 2 * len(by_id) > n_files[section]
            if (most or "" in by_id) and not self._inventory.source.release:
                keys = dict(self._inventory.statements.get(section, {}))
                statements[section] = keys | next(iter(by_id.values()))
        return statements


def section_of(key: tuple[str, str, str]) -> Section:
    """Return the section of ``corpus.toml`` for files of one role, modality and dimension."""
    role, modality, dimension = key
    if role in ("features", "audio"):
        return role, modality
    return ("ratings", dimension) if dimension else ("ratings",)
