"""The ledger: each claim of the papers, what their tables say of it, and a computed verdict."""

import math
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from affectlib.corpus import Source
from affectlib.intervals import Score
from affectlib.report import papers, records
from affectlib.report.layout import Record
from affectlib.resources import MANIFESTS

VERDICTS = SUPPORTED, CONTRADICTED, INCONCLUSIVE, NOT_TESTABLE = (
    "supported",
    "contradicted",
    "inconclusive",
    "not testable on this data",
)
#: One comparison that is neither supported nor contradicted is one of these.
NEGLIGIBLE, TOO_LITTLE_DATA = "no effect larger than the margin", "too little data"
#: What the open corpora say together is one of those, contradicted, or one of these.
HOLDS, HOLDS_ONCE, MIXED, UNTESTED = "holds", "holds on one corpus", "mixed", "not tested"
CLAIM_COLUMNS = ("claim", "corpus", "dimension", "difference", "low", "high", "outcome")
#: Up to ten tests of one claim share a 5% risk of a false finding (Bonferroni's rule).
STRICT_CONFIDENCE = 0.995


class _StrictScore(Score):
    confidence = STRICT_CONFIDENCE

    @property
    def low(self) -> float:
        return float(self.value - self._reach())

    @property
    def high(self) -> float:
        return float(self.value + self._reach())

    def _reach(self) -> float:
        # So far into the tails, too few resamples are left to read a percentile from.
        if (n := self.sample_size or len(self.units)) < 2:
            return math.nan
        error = np.nanstd(self.resamples) * math.sqrt(n / (n - 1))
        return error * special.stdtrit(n - 1, (1 + STRICT_CONFIDENCE) / 2)


def strict(difference: Score) -> Score:
    """Return a difference with a 99.5% interval: Student's, on the bootstrap's standard error."""
    return _StrictScore(**vars(difference))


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
    quote: str = ""
    conclusion: str = ""
    stated: Sequence[Sequence[float]] = ()
    others: tuple[tuple[Cell, Cell], ...] = ()
    hedged: bool = False
    apart: Sequence[str] = ()
    not_on: Sequence[str] = ()
    negligible: float = 0.03
    unit: str = ""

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
        """The :meth:`side` of each published pair of numbers that the authors cite."""
        cited = [*((more.value, less.value) for more, less in self.pairs), *self.stated]
        return [self.side(more - less) for more, less in cited]

    @property
    def borne_out(self) -> bool:
        """Whether all the cited pairs say what the paper concludes; if it hedges, most of them."""
        agree = [(side > 0) != self.rejected for side in self.published_sides]
        return bool(agree) and (fmean(agree) > 0.5 if self.hedged else all(agree))

    def counts(self, item: Evidence) -> bool:
        """Say whether a comparison tests what the authors claimed."""
        return item.source.name not in self.not_on and not any(w in item.case for w in self.apart)

    def for_paper(self, item: Evidence) -> Evidence:
        """Turn a comparison so that a positive difference favours the paper's conclusion."""
        if not self.rejected:
            return item
        value, low, high = (x and -x for x in (item.value, item.high, item.low))
        return item._replace(value=value, low=low, high=high)

    def outcome(self, item: Evidence) -> str:
        """Say what one comparison shows about the paper's conclusion."""
        item = self.for_paper(item)
        if item.low is None or item.high is None or not item.informative:
            return TOO_LITTLE_DATA
        if self.side(item.low) > 0:
            return SUPPORTED
        if self.side(item.high) < 0:
            return CONTRADICTED
        is_narrow = max(-item.low, item.high) < self.negligible
        return NEGLIGIBLE if is_narrow else TOO_LITTLE_DATA


class Evidence(NamedTuple):
    """A difference and its interval, if it has one. A positive value favours the claim.

    ``section`` is the heading above its cell. ``control`` holds the ``value``, ``low`` and
    ``high`` of its control. It is not ``informative`` if neither system predicts anything.
    """

    claim: str
    case: str
    source: Source
    chapter: str
    value: float | None
    low: float | None
    high: float | None
    section: str = ""
    control: dict[str, float | None] | None = None
    informative: bool = True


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
            if item.low is None or item.high is None or not item.informative
            else (self.claim.side(item.low) > 0) - (self.claim.side(item.high) < 0)
            for item in self.evidence
        ]

    @property
    def outcome(self) -> str:
        """One of ``VERDICTS``. Most must be clear one way and, unless hedged, none the other."""
        sides = self.sides
        if not sides:
            return NOT_TESTABLE
        for side, outcome in ((1, SUPPORTED), (-1, CONTRADICTED)):
            if 2 * sides.count(side) > len(sides) and (self.claim.hedged or -side not in sides):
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
    apart : tuple of Evidence
        Comparisons that are not counted: on simulated data, or not what the authors claimed.
    """

    claim: Claim
    finding: Finding
    departure: str
    analogues: dict[str, Finding]
    apart: tuple[Evidence, ...] = ()

    @property
    def evidence(self) -> list[Evidence]:
        """Every comparison that counts."""
        return [item for each in (*self.analogues.values(), self.finding) for item in each.evidence]

    @property
    def verdict(self) -> str:
        """One of ``VERDICTS``."""
        return self.finding.outcome

    @property
    def standing(self) -> str:
        """What the open corpora say together. To hold needs two of them for, and none against."""
        tests = [item for item in self.evidence if item.source.kind == "open"]
        outcomes = [self.claim.outcome(item) for item in tests]
        backers = {item.source.name for item in tests if self.claim.outcome(item) == SUPPORTED}
        if CONTRADICTED in outcomes:
            return MIXED if backers else CONTRADICTED
        if backers:
            return HOLDS if len(backers) > 1 else HOLDS_ONCE
        if not tests:
            return UNTESTED
        return NEGLIGIBLE if 2 * outcomes.count(NEGLIGIBLE) > len(tests) else TOO_LITTLE_DATA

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
        id: Claim(id, **entry | {key: tuple(_pairs(entry, key)) for key in ("pairs", "others")})
        for id, entry in entries.items()
    }


def judge(claim: Claim, evidence: Iterable[Evidence]) -> Entry:
    """Weigh the evidence that bears on one claim. Simulated data is ignored.

    The paper's own release and labels are used alone if there is evidence on them.
    """
    copies: dict[str, list[Evidence]] = defaultdict(list)
    analogues: dict[str, list[Evidence]] = defaultdict(list)
    apart = []
    for item in (item for item in evidence if item.claim == claim.id):
        if item.source.kind == "simulated" or not claim.counts(item):
            apart.append(item)
        elif papers.is_copy_of(item.source, claim.source):
            copies[papers.departure(item.source, claim.source)].append(item)
        else:
            analogues[item.source.name].append(item)
    departure = min(copies, key=len, default="")
    findings = {name: Finding(claim, tuple(items)) for name, items in analogues.items()}
    return Entry(claim, Finding(claim, tuple(copies[departure])), departure, findings, tuple(apart))


def ledger(notebooks: Sequence[Path]) -> list[Entry]:
    """Judge every claim on what the executed notebooks hold.

    A claim to beat a challenge baseline is judged on the papers' tables as we computed them.
    """
    # Of a chapter and its copies, such as 04_annotation_delay-Copy1, the shortest name counts.
    longest_first = sorted(notebooks, key=lambda path: len(path.name), reverse=True)
    notebooks = sorted({path.name[:2]: path for path in longest_first}.values())
    evidence = []
    for record in records.read(notebooks, "evidence"):
        record["source"] = Source(**record["source"])
        evidence.append(Evidence(**{key: record[key] for key in Evidence._fields if key in record}))
    tables = [t for t in records.read(notebooks, "table") if t.get("protocol") == "paper"]
    claims = load_claims().values()
    return [judge(claim, [*evidence, *_against_baselines(claim, tables)]) for claim in claims]


def write_claims(notebooks: Sequence[Path], path: Path) -> None:
    """Write ``claims.csv``: a line for each comparison on real data that the ledger counts."""
    lines = []
    for entry in ledger(notebooks):
        for item in entry.evidence:
            turned = entry.claim.for_paper(item)
            names = item.claim, item.source.name, item.case
            line = *names, turned.value, turned.low, turned.high, entry.claim.outcome(item)
            lines.append(dict(zip(CLAIM_COLUMNS, line, strict=True)))
    records.write_csv(path, CLAIM_COLUMNS, lines)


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
                chapter, section = table["chapter"], table.get("section", "")
                yield Evidence(claim.id, case, source, chapter, value, low, high, section)


def _pairs(entry: dict[str, Any], key: str) -> Iterator[tuple[Cell, Cell]]:
    for pair in entry.get(key, ()):
        paper = pair.get("paper", entry["paper"])
        yield from zip(_cells(paper, *pair["more"]), _cells(paper, *pair["less"]), strict=True)


def _cells(paper: int, table: int, row: str, column: str | None = None) -> list[Cell]:
    columns = [column] if column else [c for r, c in papers.printed(paper, table) if r == row]
    if not columns:
        raise KeyError(f"Table {table} of the {paper} paper has no row {row!r}")
    return [Cell(paper, table, row, name) for name in columns]
