"""Read a CSV or ARFF file, as people save them, into numbers or text."""

import csv
import io
import os
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import IO

import numpy as np
import pandas as pd
import pyarrow
import pyarrow.csv

from affectlib.datasets.tables.headers import Header, arff_header, csv_header, is_arff
from affectlib.errors import DataError

MAX_BYTES = 1 << 30
MAX_COLUMNS = 20_000
MISSING = ("", "?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null")


def read_table(
    source: str | os.PathLike[str] | IO[bytes],
    *,
    name: str | None = None,
    text: bool = False,
    key: Collection[str] = (),
    drop: Collection[str] = (),
    quoted: bool = True,
    missing: Collection[str] = (),
    errors: str = "strict",
) -> pd.DataFrame:
    """Read a CSV or ARFF table.

    The delimiter, decimal commas, title rows, blank rows, spaces around cells and trailing
    delimiters are recognised. Any other irregularity is an error that names its line.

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
    drop : collection of str
        Lower-case names of columns to leave out. An unnamed first column always is.
    quoted : bool
        If false, quotation marks are ordinary characters.
    missing : collection of str
        Further spellings of a missing number, such as ``"-1.#IND"``.
    errors : str
        What to do with bytes that are not UTF-8, as for :meth:`bytes.decode`.

    Raises
    ------
    DataError
        If the file is unreadable or malformed, or has over 1 GiB or 20,000 columns.
    """
    if name is None:
        is_path = isinstance(source, str | os.PathLike)
        name = str(source if is_path else getattr(source, "name", "the table"))
    content = _content(source, name, errors)
    try:
        if is_arff(content):
            layout = arff_header(content, name)
        else:
            layout = csv_header(content, name, key, '"' if quoted else None)
        if len(layout.names) > MAX_COLUMNS:
            raise DataError(f"{name}: it has more than the limit of {MAX_COLUMNS:,} columns")
        kept = [
            column
            for column, label in enumerate(layout.names)
            if (label or column) and label.lower() not in drop
            if text or column not in layout.not_numeric
        ]
        names, body = [layout.names[column] for column in kept], content[layout.offset :]
        del content
        if text:
            rows = [[cells[c] for c in kept] for _, cells in _rows(body, layout, name, pad=True)]
            return pd.DataFrame(rows, columns=names, dtype=str)
        values = _numbers(body, layout, kept, {*MISSING, *missing}, name)
    except csv.Error as error:
        raise DataError(f"{name}: it is not a well-formed table ({error})") from None
    if not values.size:
        raise DataError(f"{name}: it holds no numbers")
    return pd.DataFrame(values, columns=names, copy=False)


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


def _content(source: str | os.PathLike[str] | IO[bytes], name: str, errors: str) -> str:
    if isinstance(source, str | os.PathLike):
        check_size(Path(source))
        data = Path(source).read_bytes()
    else:
        data = source.read(MAX_BYTES + 1)
        check_length(len(data), name)
    try:
        return data.decode("utf-8-sig", errors)
    except UnicodeDecodeError as error:
        raise DataError(
            f"{name}: it is not UTF-8 text (byte {error.start}); save it as 'CSV UTF-8'"
        ) from None


def _rows(body: str, layout: Header, name: str, *, pad: bool) -> Iterator[tuple[int, list[str]]]:
    """Yield the line number and cells of each row that is not blank."""
    reader = csv.reader(
        io.StringIO(body, newline=""),
        delimiter=layout.delimiter,
        quotechar=layout.quote,
        quoting=csv.QUOTE_MINIMAL if layout.quote else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,  # or an unclosed quote would swallow the rows below it
    )
    width = len(layout.names)
    for row in reader:
        cells, line = [cell.strip() for cell in row], layout.line + reader.line_num - 1
        if not any(cells) or (layout.comment and cells[0].startswith(layout.comment)):
            continue
        if any(cells[width:]) or (len(cells) < width and not pad):
            raise DataError(f"{name}, line {line}: {len(cells)} values, but {width} columns")
        yield line, (cells + [""] * width)[:width]


def _numbers(
    body: str, layout: Header, kept: list[int], missing: set[str], name: str
) -> np.ndarray:
    try:
        values = _regular_numbers(body, layout, kept, missing)
        # A row of bare delimiters is blank, but looks like a row of missing values.
        if not np.isnan(values[np.isnan(values[:, 0])]).all(axis=1).any():
            return values
    except pyarrow.ArrowException, ValueError, IndexError:
        pass
    # Row by row is slower, but copes with untidy files and can name the line at fault.
    rows = []
    for line, cells in _rows(body, layout, name, pad=False):
        row = np.full(len(kept), np.nan)
        for position, column in enumerate(kept):
            if (cell := cells[column]) not in missing:
                try:
                    row[position] = _number(cell, layout.decimal)
                except ValueError:
                    raise DataError(
                        f"{name}, line {line}: {cell[:40]!r} in column {layout.names[column]!r} is "
                        f"not a number like 1234{layout.decimal}5; mend it or remove the column"
                    ) from None
        rows.append(row)
    return np.array(rows)


def _number(cell: str, decimal: str) -> float:
    if decimal == "," and "." in cell:
        raise ValueError(cell)
    return float(cell.replace(decimal, ".").replace("\N{MINUS SIGN}", "-"))


def _regular_numbers(body: str, layout: Header, kept: list[int], missing: set[str]) -> np.ndarray:
    """Parse a table whose rows all have one width, at the speed of Arrow's C++ reader."""
    first_row = body[: body.find("\n")].rstrip("\r")
    trailing = first_row.count(layout.delimiter) == len(layout.names) and first_row.endswith(
        layout.delimiter
    )
    labels = [str(column) for column in range(len(layout.names) + trailing)]
    wanted = [labels[column] for column in kept]
    types = dict.fromkeys(wanted, pyarrow.float64())
    if trailing:
        types[labels[-1]] = pyarrow.null()
    table = pyarrow.csv.read_csv(
        pyarrow.py_buffer(body.encode()),
        pyarrow.csv.ReadOptions(column_names=labels, block_size=1 << 22),
        pyarrow.csv.ParseOptions(delimiter=layout.delimiter, quote_char=layout.quote or False),
        pyarrow.csv.ConvertOptions(
            column_types=types,
            include_columns=list(types),
            null_values=[space + spelling for spelling in missing for space in ("", " ")],
            decimal_point=layout.decimal,
        ),
    )
    batches = table.select(wanted).to_batches()
    return np.concatenate([batch.to_tensor(null_to_nan=True).to_numpy() for batch in batches])
