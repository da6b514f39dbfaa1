"""The ledger: each claim of the papers, what their tables say of it, and a computed verdict."""

import tomllib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from affectlib.corpus import Source
from affectlib.report import papers, records
from affectlib.report.layout import Record
from affectlib.resources import MANIFESTS

VERDICTS = SUPPORTED, CONTRADICTED, INCONCLUSIVE, NOT_TESTABLE = (
    "supported",
    "contradicted",
    "inconclusive",
    "not testable on this data",
)


class Cell(NamedTuple):
    """One number of a published table."""

    paper: int
    table: int
    row: str
    column: str

    @property
    def value(self) -> float:
        """The number; for a column named without its class, the mean of both classes."""
        table = papers.published(self.paper, self.table)
        if (self.row, self.column) in table:
            return table[self.row, self.column]
        return fmean(table[self.row, f"{self.column} ({name})"] for name in papers.CLASSES.values())


@dataclass(frozen=True)
class Claim:
    """An entry of ``data_manifest/claims.toml``, which explains the fields."""

    id: str
    paper: int
    corpus: str
    place: str
    wording: str
    pairs: tuple[tuple[Cell, Cell], ...] = ()
    margin: float = 0.0
    rejected: bool = False
    remark: str = ""

    @property
    def source(self) -> Source:
        """The corpus and release of which the claim was made."""
        return Source(self.corpus, "licensed", str(self.paper))

    def side(self, difference: float) -> int:
        """Return 1 if a difference favours the claim, -1 if it goes against it, 0 for a tie."""
        excess = round(difference + self.margin, records.DIGITS)
        return (excess > 0) - (excess < 0)

    @property
    def published_sides(self) -> list[int]:
        """The :meth:`side` of each published pair of cells."""
        return [self.side(more.value - less.value) for more, less in self.pairs]

    @property
    def borne_out(self) -> bool:
        """Whether there are published pairs, and all of them say what the paper concludes."""
        return bool(self.pairs) and all((s > 0) != self.rejected for s in self.published_sides)


class Evidence(NamedTuple):
    """A difference and its interval, if it has one. A positive value favours the claim."""

    claim: str
    case: str
    source: Source
    chapter: str
    value: float | None
    low: float | None
    high: float | None


@dataclass(frozen=True)
class Finding:
    """What the comparisons on one corpus say of one claim."""

    claim: Claim
    evidence: tuple[Evidence, ...]

    @property
    def sides(self) -> list[int]:
        """For each comparison: 1 if its whole interval favours the claim, -1 if none of it does."""
        return [
            0
            if item.low is None or item.high is None
            else (self.claim.side(item.low) > 0) - (self.claim.side(item.high) < 0)
            for item in self.evidence
        ]

    @property
    def outcome(self) -> str:
        """One of ``VERDICTS``. Most comparisons must be clear one way, and none the other."""
        sides = self.sides
        if not sides:
            return NOT_TESTABLE
        for side, outcome in ((1, SUPPORTED), (-1, CONTRADICTED)):
            if 2 * sides.count(side) > len(sides) and -side not in sides:
                return outcome
        return INCONCLUSIVE


@dataclass(frozen=True)
class Entry:
    """One line of the ledger.

    Attributes
    ----------
    claim : Claim
    finding : Finding
        On a licensed copy of the paper's corpus; without one it holds no evidence.
    departure : str
        How that copy differs from the paper's; empty if it does not.
    analogues : dict of str to Finding
        On each open corpus, and on a user's own. These never make a verdict.
    """

    claim: Claim
    finding: Finding
    departure: str
    analogues: dict[str, Finding]

    @property
    def verdict(self) -> str:
        """One of ``VERDICTS``."""
        return self.finding.outcome

    @property
    def echoed(self) -> bool:
        """Whether some analogue is clearly on the paper's side, and none on the other."""
        outcomes = {finding.outcome for finding in self.analogues.values()} - {INCONCLUSIVE}
        return outcomes == {CONTRADICTED if self.claim.rejected else SUPPORTED}


@cache
def load_claims() -> dict[str, Claim]:
    """Return the claims by id, in the ledger's order."""
    entries = tomllib.loads((MANIFESTS / "claims.toml").read_text(encoding="utf-8"))
    return {
        id: Claim(id, **entry | {"pairs": tuple(_pairs(entry))}) for id, entry in entries.items()
    }


def judge(claim: Claim, evidence: Iterable[Evidence]) -> Entry:
    """Weigh the evidence that bears on one claim. Simulated data is ignored.

    The paper's own release and labels are used alone if there is evidence on them.
    """
    copies: dict[str, list[Evidence]] = defaultdict(list)
    analogues: dict[str, list[Evidence]] = defaultdict(list)
    for item in evidence:
        if item.claim != claim.id or item.source.kind == "simulated":
            continue
        if papers.is_copy_of(item.source, claim.source):
            copies[papers.departure(item.source, claim.source)].append(item)
        else:
            analogues[item.source.name].append(item)
    departure = min(copies, key=len, default="")
    findings = {name: Finding(claim, tuple(items)) for name, items in analogues.items()}
    return Entry(claim, Finding(claim, tuple(copies[departure])), departure, findings)


def ledger(notebooks: Sequence[Path]) -> list[Entry]:
    """Judge every claim on what the executed notebooks hold.

    A claim to beat a challenge baseline is judged on the papers' tables as we computed them.
    """
    evidence = []
    for record in records.read(notebooks, "evidence"):
        record["source"] = Source(**record["source"])
        evidence.append(Evidence(*(record[name] for name in Evidence._fields)))
    tables = [t for t in records.read(notebooks, "table") if t.get("protocol") == "paper"]
    claims = load_claims().values()
    return [judge(claim, [*evidence, *_against_baselines(claim, tables)]) for claim in claims]


def _against_baselines(claim: Claim, tables: list[Record]) -> Iterator[Evidence]:
    """Set our scores against a quoted baseline, which is taken as exact."""
    for table in tables:
        source = Source(**table["source"])
        ours = {(*table["paper"], cell["row"], cell["column"]): cell for cell in table["cells"]}
        for more, less in claim.pairs:
            cell = ours.get(more, {})
            if "difference" in cell and papers.is_baseline(less.row):
                value, low, high = (
                    round(cell[key] - less.value, records.DIGITS) if key in cell else None
                    for key in ("value", "low", "high")
                )
                case = f"{more.row}, {more.column}"
                yield Evidence(claim.id, case, source, table["chapter"], value, low, high)


def _pairs(entry: dict[str, Any]) -> Iterator[tuple[Cell, Cell]]:
    for pair in entry.get("pairs", ()):
        paper = pair.get("paper", entry["paper"])
        yield from zip(_cells(paper, *pair["more"]), _cells(paper, *pair["less"]), strict=True)


def _cells(paper: int, table: int, row: str, column: str | None = None) -> list[Cell]:
    columns = [column] if column else [c for r, c in papers.printed(paper, table) if r == row]
    if not columns:
        raise KeyError(f"Table {table} of the {paper} paper has no row {row!r}")
    return [Cell(paper, table, row, name) for name in columns]
