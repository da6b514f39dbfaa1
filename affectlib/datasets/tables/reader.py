"""Read a CSV or ARFF file, as people save them, into numbers or text."""

import contextlib
import csv
import io
import os
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO

import numpy as np
import pandas as pd
import pyarrow
import pyarrow.csv
from bs4 import UnicodeDammit

from affectlib.datasets.tables.headers import NUMBER, arff_header, csv_header, is_arff
from affectlib.errors import DataError

MAX_BYTES = 1 << 30
MAX_COLUMNS = 20_000
MISSING = ("", "?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "None")

type _Source = str | os.PathLike[str] | IO[bytes]
type _Parsers = Mapping[int, Callable[[str], float]]


def read_table(
    source: _Source,
    *,
    name: str | None = None,
    text: bool = False,
    key: Collection[str] = (),
    quoted: bool = True,
    missing: Collection[str] = (),
) -> pd.DataFrame:
    """Read a CSV or ARFF table.

    The encoding, the delimiter, decimal commas, title rows, blank rows, spaces around cells and
    trailing delimiters are recognised. Any other irregularity is an error that names its line.

    Parameters
    ----------
    source : path or binary file
    name : str, optional
        What messages call the file. Defaults to its path.
    text : bool
        Keep every cell as a string, with ``""`` for an empty one. By default every column is
        float64, with NaN for a missing value, and ARFF's other attributes are left out.
    key : collection of str
        Lower-case column names. The first row that holds one of them is the row of names.
    quoted : bool
        If false, quotation marks are ordinary characters.
    missing : collection of str
        Further spellings of a missing number, such as ``"-1.#IND"``.

    Raises
    ------
    DataError
        If the file is unreadable or malformed, or has over 1 GiB or 20,000 columns.
    """
    table = Table(source, lambda cell: cell.lower() in key, name, quoted=quoted, missing=missing)
    # An unnamed first column holds row numbers.
    kept = [column for column, label in enumerate(table.names) if label or column]
    if text:
        rows = [[cells[column] for column in kept] for _, cells in table.rows(pad=True)]
        return pd.DataFrame(rows, columns=[table.names[column] for column in kept], dtype=str)
    kept = [column for column in kept if column not in table.header.not_numeric]
    return pd.DataFrame(table.numbers(kept, {}), columns=[table.names[c] for c in kept], copy=False)


def read_text(source: _Source, name: str) -> str:
    """Return the text of a file in UTF-8, UTF-16 or Windows-1252."""
    if isinstance(source, str | os.PathLike):
        check_size(Path(source))
        data = Path(source).read_bytes()
    else:
        data = source.read(MAX_BYTES + 1)
        check_length(len(data), name)
    return (
        UnicodeDammit(data or b" ", user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    )


def check_size(path: Path) -> None:
    """Refuse a file that is unreadable or over the size limit, without reading it."""
    try:
        with path.open("rb") as file:
            check_length(file.seek(0, os.SEEK_END), str(path))
    except OSError as error:
        raise DataError(f"{path}: it cannot be read ({error.strerror})") from None


def check_length(n_bytes: int, name: str) -> None:
    """Refuse content that is over the size limit."""
    if n_bytes > MAX_BYTES:
        raise DataError(f"{name}: it is larger than the limit of {MAX_BYTES >> 30} GiB")


class Table:
    """A file whose header has been read, so that columns can be chosen before they are parsed."""

    def __init__(
        self,
        source: _Source,
        is_key: Callable[[str], bool],
        name: str | None = None,
        *,
        quoted: bool = True,
        missing: Collection[str] = (),
        names: Sequence[str] = (),
    ) -> None:
        is_path = isinstance(source, str | os.PathLike)
        self.name = name or str(source if is_path else getattr(source, "name", "the table"))
        content = read_text(source, self.name)
        if "\0" in content[:1000]:
            raise DataError(f"{self.name}: it is not a text file; save it as 'CSV UTF-8'")
        with self._well_formed():
            if is_arff(content):
                self.header = arff_header(content, self.name)
            else:
                self.header = csv_header(content, self.name, is_key, '"' if quoted else None, names)
        self.names = self.header.names
        if len(self.names) > MAX_COLUMNS:
            raise DataError(f"{self.name}: it has more than the limit of {MAX_COLUMNS:,} columns")
        self._body, self._missing = content[self.header.offset :], {*MISSING, *missing}
        # Arrow is faster if it need not look for escapes.
        self._escape = "\\" if self.header.is_arff and "\\" in self._body else None

    def sample(self, column: int) -> Iterator[str]:
        """Yield a column's first cells, apart from missing ones."""
        cells = (row[column] for row in self.header.sample if column < len(row))
        return (cell for cell in cells if cell not in self._missing)

    def is_text(self, column: int) -> bool:
        """Whether a column starts with words and no numbers, or is declared to be text."""
        if self.header.is_arff or any(map(NUMBER.fullmatch, self.sample(column))):
            return column in self.header.not_numeric
        words = (cell for cell in self.sample(column) if not re.fullmatch(r"(?i)\W?inf", cell))
        return any(re.search(r"[^\W\d]", word) for word in words)

    def rows(self, *, pad: bool) -> Iterator[tuple[int, list[str]]]:
        """Yield the line number and cells of each row that is not blank."""
        header, width = self.header, len(self.names)
        reader = csv.reader(
            io.StringIO(self._body, newline=""),
            delimiter=header.delimiter,
            quotechar=header.quote,
            quoting=csv.QUOTE_MINIMAL if header.quote else csv.QUOTE_NONE,
            escapechar=self._escape,
            skipinitialspace=True,
            strict=True,  # or an unclosed quote would swallow the rows below it
        )
        with self._well_formed():
            for row in reader:
                cells, line = [cell.strip() for cell in row], header.line + reader.line_num - 1
                if not any(cells) or (header.is_arff and cells[0].startswith("%")):
                    continue
                if any(cells[width:]) or (len(cells) < width and not pad):
                    cause = f"{len(cells)} values, but {width} columns"
                    raise DataError(f"{self.name}, line {line}: {cause}")
                yield line, (cells + [""] * width)[:width]

    def numbers(self, columns: list[int], parsers: _Parsers) -> np.ndarray:
        """Parse columns into shape (n_rows, n_columns).

        ``parsers`` read any that are unusual, and raise a ``ValueError`` that says what they read.
        """
        with contextlib.suppress(pyarrow.ArrowException, ValueError, IndexError):
            values = self._regular_numbers(columns, parsers)
            # A row of bare delimiters is blank, but looks like a row of missing values.
            if not np.isnan(values[np.isnan(values[:, 0])]).all(axis=1).any():
                return values
        # Row by row is slower, but copes with untidy files and can name the line at fault.
        rows = []
        for line, cells in self.rows(pad=False):
            rows.append(np.full(len(columns), np.nan))
            for position, column in enumerate(columns):
                try:
                    if (cell := cells[column]) not in self._missing:
                        rows[-1][position] = parsers.get(column, self._number)(cell)
                except ValueError as error:
                    number = f"a number like 1234{self.header.decimal}5"
                    usual = error if column in parsers else number
                    raise DataError(
                        f"{self.name}, line {line}: {cell[:40]!r} in column {self.names[column]!r} "
                        f"is not {usual}"
                    ) from None
        if not rows or not columns:
            raise DataError(f"{self.name}: it holds no numbers")
        return np.array(rows)

    def _number(self, cell: str) -> float:
        if self.header.decimal == "," and "." in cell:
            raise ValueError(cell)
        return float(cell.replace(self.header.decimal, ".").replace("\N{MINUS SIGN}", "-"))

    def _regular_numbers(self, columns: list[int], parsers: _Parsers) -> np.ndarray:
        """Parse a table whose rows all have one width, at the speed of Arrow's C++ reader."""
        header, delimiter = self.header, self.header.delimiter
        first_row = self._body[: self._body.find("\n")].rstrip("\r")
        trailing = first_row.count(delimiter) == len(self.names) and first_row.endswith(delimiter)
        labels = [str(column) for column in range(len(self.names) + trailing)]
        types = {
            labels[c]: pyarrow.string() if c in parsers else pyarrow.float64() for c in columns
        }
        if trailing:
            types[labels[-1]] = pyarrow.null()
        table = pyarrow.csv.read_csv(
            pyarrow.py_buffer(self._body.encode()),
            pyarrow.csv.ReadOptions(column_names=labels, block_size=1 << 22),
            pyarrow.csv.ParseOptions(
                delimiter=delimiter,
                quote_char=header.quote or False,
                escape_char=self._escape or False,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=types,
                include_columns=list(types),
                null_values=[space + word for word in self._missing for space in ("", " ")],
                decimal_point=header.decimal,
            ),
        ).select(range(len(columns)))
        for column, parse in parsers.items():
            parsed = [parse(cell.strip()) for cell in table[labels[column]].to_pylist()]
            table = table.set_column(columns.index(column), labels[column], [parsed])
        batches = table.to_batches()
        return np.concatenate([batch.to_tensor(null_to_nan=True).to_numpy() for batch in batches])

    @contextlib.contextmanager
    def _well_formed(self) -> Iterator[None]:
        try:
            yield
        except csv.Error as error:
            raise DataError(f"{self.name}: it is not a well-formed table ({error})") from None
