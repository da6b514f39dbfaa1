"""Work out from a table's first lines where its data begin and how they are written."""

import csv
import itertools
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from affectlib.errors import DataError

NUMBER = re.compile(r"[+\-−]?(\d+([.,]\d+|\.)?|[.,]\d+)([eE][+-]?\d+)?")
_DELIMITERS = "\t;,| "  # in order of preference: a comma may also be a decimal mark
_SAMPLE_LINES = 60
# "1,234" is left out, because its comma may separate thousands.
_DECIMAL_COMMA = re.compile(r"[+\-−]?(0?,\d+|\d{4,},\d+|\d+,(\d{1,2}|\d{4,}))([eE][+-]?\d+)?")
_RULE = re.compile(r'"?[%=-]{3,}(\W|$)')  # drawn below the names, as CARMA and DARMA do
_ATTRIBUTE = re.compile(
    r"""@attribute\s+(?P<name>'(\\.|[^'])*'|".*?"|[^{]+?)
    (?P<kind>\s*\{.*|\s+date\s.*|\s+(numeric|real|integer)\s*[\[(].*|\s+[^\s,]+(\s*,.*)?)""",
    re.IGNORECASE | re.VERBOSE,
)


@dataclass
class Header:
    """Column names, the dialect, and the offset and line number at which the data begin.

    ``sample`` holds the cells of the first rows, and ``not_numeric`` the columns that an ARFF
    file declares to be text.
    """

    names: list[str]
    offset: int
    line: int
    sample: list[list[str]]
    delimiter: str
    quote: str | None
    decimal: str = "."
    is_arff: bool = False
    not_numeric: set[int] = field(default_factory=set)


class NoNamesError(DataError):
    """A table's first row holds numbers."""


def is_arff(content: str) -> bool:
    """Whether the first line that is neither blank nor a comment is an ARFF declaration."""
    lines = (line.lower() for _, _, line in _lines(content) if not line.startswith("%"))
    return next(lines, "").startswith(("@relation", "@attribute"))


def arff_header(content: str, name: str) -> Header:
    """Read the declarations of an ARFF file."""
    names, kinds, rows = [], [], []
    lines = (entry for entry in _lines(content) if not entry[2].startswith("%"))
    for number, offset, line in lines:
        if line.lower().startswith("@data"):
            if row := line[len("@data") :].split("%")[0].strip(", \t"):
                rows.append((number, content.index(row, offset + len("@data")), row))
            break
        if line.lower().startswith("@relation"):
            continue
        if not (match := _ATTRIBUTE.fullmatch(line.split(" %")[0].rstrip(", \t"))):
            raise DataError(f"{name}, line {number}: expected '@attribute NAME TYPE' or '@data'")
        names.append(match["name"].strip("'\" ").replace("\\'", "'"))
        kinds.append(match["kind"].strip().lower())
    if not (rows := rows + list(itertools.islice(lines, 3))):
        raise DataError(f"{name}: it has no rows after '@data'")
    number, offset, line = rows[0]
    if line.startswith("{"):
        raise DataError(f"{name}: sparse ARFF is not supported; save it in the dense form")
    quote = min("'\"", key=lambda mark: (line + mark).index(mark))
    delimiter = next((mark for mark in ",\t " if mark in line), ",")
    sample = [_split(row, delimiter, quote, escape="\\") for *_, row in rows]
    header = Header(names, offset, number, sample, delimiter, quote, is_arff=True)
    for column, (kind, cell) in enumerate(zip(kinds, sample[0] + [""] * len(names), strict=False)):
        # openSMILE declares some attributes as "unknown": their values say what they are.
        numeric = kind == "unknown" and NUMBER.fullmatch(cell)
        if not numeric and not re.match(r"(numeric|real|integer)\b", kind):
            header.not_numeric.add(column)
    return header


def csv_header(
    content: str, name: str, is_key: Callable[[str], bool], quote: str | None, names: Sequence[str]
) -> Header:
    """Find the delimiter, the decimal mark and the row of names, below any title rows.

    ``names`` serves for a file that has no such row.
    """
    lines = list(itertools.islice(_lines(content), _SAMPLE_LINES))
    unquoted = [re.sub(r'"[^"]*"', "x", line) if quote else line for *_, line in lines]
    delimiter = max(_DELIMITERS, key=lambda mark: sum(_divides(mark, line) for line in unquoted))
    lines = [entry for entry in lines if not _RULE.match(entry[2])]
    rows = [(number, offset, _split(line, delimiter, quote)) for number, offset, line in lines]
    if not (rows := [row for row in rows if row[2]]):
        raise DataError(f"{name}: it is empty")
    position = _row_of_names([cells for *_, cells in rows], is_key)
    if not all(NUMBER.fullmatch(cell) for cell in rows[position][2]):
        names, position = rows[position][2], position + 1
    elif not names:
        raise NoNamesError(f"{name}: its first row holds numbers; add a row of column names")
    names, rows = [names[0].lstrip("# "), *names[1:]], rows[position:]
    number, offset, _ = rows[0] if rows else (0, len(content), None)
    sample = [cells for *_, cells in rows]
    if content.startswith('"', offset) and all(len(row) == len(names) + 1 for row in sample):
        names.insert(0, "")  # R gives its quoted row names no heading
    cells = [cell for row in sample for cell in row if "," in cell]
    if delimiter != "," and (first := content.find(",", offset)) > 0:  # it may lie far down
        cells += re.findall(r"\d+,\d+", content[max(first - 20, offset) : first + 20])[:1]
    comma = any(map(_DECIMAL_COMMA.fullmatch, cells))
    return Header(names, offset, number, sample, delimiter, quote, "," if comma else ".")


def _row_of_names(rows: list[list[str]], is_key: Callable[[str], bool]) -> int:
    """Find the first row with a key column's name, or else the first of the usual width."""
    width = Counter(map(len, reversed(rows))).most_common(1)[0][0]
    full = [i for i, row in enumerate(rows) if len(row) >= width]
    # A title such as "Time,09:00" holds the key too, but beside a value.
    wordy = (i for i in full if not any(cell[:1].isdigit() for cell in rows[i]))
    nearly_full = (i for i, row in enumerate(rows) if len(row) >= max(2, width - 1))
    candidates = itertools.chain(wordy, full, nearly_full, range(len(rows)))
    return next((i for i in candidates if any(map(is_key, rows[i]))), full[0])


def _divides(delimiter: str, line: str) -> bool:
    if delimiter != " ":
        return delimiter in line
    cells = line.split(maxsplit=20)[:20]
    return len(cells) > 1 and all(NUMBER.fullmatch(c) for c in cells if re.search("[,;|]", c))


def _split(line: str, delimiter: str, quote: str | None, escape: str | None = None) -> list[str]:
    """Return one line's cells, without surrounding space or trailing empty cells."""
    if quote and quote in line:
        reader = csv.reader(
            [line], delimiter=delimiter, quotechar=quote, escapechar=escape, skipinitialspace=True
        )
        cells = next(reader)
    else:
        cells = line.split(None if delimiter == " " else delimiter)
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _lines(content: str) -> Iterator[tuple[int, int, str]]:
    """Yield the number, offset and text of each line that is not blank."""
    for number, match in enumerate(re.finditer(r"([^\r\n]*)(?:\r\n?|\n|$)", content), start=1):
        if match[1].strip():
            yield number, match.start(), match[1].strip(" ")
