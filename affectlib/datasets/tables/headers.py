"""Work out from a table's first lines where its data begin and how they are written."""

import csv
import itertools
import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from affectlib.errors import DataError

_DELIMITERS = "\t;,|"  # in order of preference: a comma may also be a decimal mark
_SAMPLE_LINES = 40
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")
# "1,234" is left out, because its comma may separate thousands.
_DECIMAL_COMMA = re.compile(r"[+-]?(0?,\d+|\d{4,},\d+|\d+,(\d{1,2}|\d{4,}))([eE][+-]?\d+)?")
_ATTRIBUTE = re.compile(
    r"""@attribute\s+('.*'|".*"|[^{]*?[^\s{])\s*(\{.*|(?<=\s)date\s.*|(?<=\s)\w+)""", re.IGNORECASE
)


@dataclass
class Header:
    """Column names, the dialect, and the offset and line number at which the data begin."""

    names: list[str]
    offset: int
    line: int
    delimiter: str = ","
    quote: str | None = '"'
    decimal: str = "."
    not_numeric: set[int] = field(default_factory=set)
    comment: str | None = None


def _split(line: str, delimiter: str, quote: str | None) -> list[str]:
    """Return one line's cells, without surrounding space or trailing empty cells."""
    if quote and quote in line:
        cells = next(
            csv.reader([line], delimiter=delimiter, quotechar=quote, skipinitialspace=True)
        )
    else:
        cells = line.split(delimiter)
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def is_arff(content: str) -> bool:
    """Whether the first line that is neither blank nor a comment is an ARFF declaration."""
    lines = (line.lower() for _, _, line in _lines(content) if not line.startswith("%"))
    return next(lines, "").startswith(("@relation", "@attribute"))


def arff_header(content: str, name: str) -> Header:
    """Read the declarations of an ARFF file."""
    names, kinds = [], []
    lines = (entry for entry in _lines(content) if not entry[2].startswith("%"))
    for number, _, line in lines:
        if line.lower().startswith("@data"):
            break
        if line.lower().startswith("@relation"):
            continue
        if not (match := _ATTRIBUTE.fullmatch(line.split(" %")[0].rstrip(", \t"))):
            raise DataError(f"{name}, line {number}: expected '@attribute NAME TYPE' or '@data'")
        names.append(match[1].strip("'\" "))
        kinds.append(match[2].lower())
    if (first := next(lines, None)) is None:
        raise DataError(f"{name}: it has no rows after '@data'")
    number, offset, line = first
    if line.startswith("{"):
        raise DataError(f"{name}: sparse ARFF is not supported; save it in the dense form")
    header = Header(names, offset, number, quote='"' if '"' in line else "'", comment="%")
    header.delimiter = next((mark for mark in ",\t" if mark in line), ",")
    cells = _split(line, header.delimiter, header.quote) + [""] * len(names)
    for column, kind in enumerate(kinds):
        # openSMILE declares some attributes as "unknown": their values say what they are.
        numeric = kind == "unknown" and _NUMBER.fullmatch(cells[column])
        if not numeric and kind not in ("numeric", "real", "integer"):
            header.not_numeric.add(column)
    return header


def csv_header(content: str, name: str, key: Collection[str], quote: str | None) -> Header:
    """Find the delimiter, the decimal mark and the row of names, below any title rows."""
    lines = list(itertools.islice(_lines(content), _SAMPLE_LINES))
    delimiter = max(_DELIMITERS, key=lambda mark: _regularity(lines, mark, quote))
    rows = [(number, offset, _split(line, delimiter, quote)) for number, offset, line in lines]
    rows = [row for row in rows if row[2]]
    if not rows:
        raise DataError(f"{name}: it is empty")
    width = Counter(len(cells) for _, _, cells in reversed(rows)).most_common(1)[0][0]
    keyed = (i for i, row in enumerate(rows) if any(cell.lower() in key for cell in row[2]))
    full = (i for i, row in enumerate(rows) if len(row[2]) >= width)
    position = next(itertools.chain(keyed, full))
    names, rows = rows[position][2], rows[position + 1 :]
    names[0] = names[0].lstrip("# ")
    if all(_NUMBER.fullmatch(cell) for cell in names):
        raise DataError(f"{name}: its first row holds numbers; add a row of column names")
    number, offset, _ = rows[0] if rows else (0, len(content), None)
    cells = [cell for row in rows for cell in row[2] if "," in cell]
    if delimiter != "," and (first := content.find(",", offset)) > 0:  # it may lie far down
        cells += re.findall(r"\d+,\d+", content[max(first - 20, offset) : first + 20])[:1]
    comma = any(map(_DECIMAL_COMMA.fullmatch, cells))
    return Header(names, offset, number, delimiter, quote, "," if comma else ".")


def _regularity(lines: list[tuple[int, int, str]], delimiter: str, quote: str | None) -> int:
    """Count the lines that ``delimiter`` divides."""
    unquoted = (re.sub(r'"[^"]*"', "", line) if quote else line for *_, line in lines)
    return sum(delimiter in line for line in unquoted)


def _lines(content: str) -> Iterator[tuple[int, int, str]]:
    """Yield the number, offset and text of each line that is not blank."""
    for number, match in enumerate(re.finditer(r"([^\r\n]*)(?:\r\n?|\n|$)", content), start=1):
        if match[1].strip():
            yield number, match.start(), match[1].strip(" ")
