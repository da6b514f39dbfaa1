"""Write tables of numbers quickly, as CSV or ARFF."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow
import pyarrow.csv


def write_csv(path: Path, names: Sequence[str], values: np.ndarray, delimiter: str = ",") -> None:
    """Write ``values``, of shape (n_rows, n_columns), below a row of names."""
    _write(path, delimiter.join(names) + "\n", _columns(values), delimiter, missing="")


def write_arff(
    path: Path, relation: str, names: Sequence[str], values: np.ndarray, instance: str = ""
) -> None:
    """Write ``values`` as RECOLA does; an ``instance`` is repeated in a first, text column."""
    attributes, columns = [f"{name} numeric" for name in names], _columns(values)
    if instance:
        attributes.insert(0, "Instance_name string")
        columns.insert(0, pyarrow.repeat(instance, len(values)))
    declarations = "".join(f"@attribute {attribute}\n" for attribute in attributes)
    _write(path, f"@relation {relation}\n\n{declarations}\n\n@data\n\n", columns, ",", missing="?")


def _columns(values: np.ndarray) -> list[pyarrow.Array]:
    return [pyarrow.array(column, from_pandas=True) for column in np.ascontiguousarray(values.T)]


def _write(
    path: Path, header: str, columns: list[pyarrow.Array], delimiter: str, missing: str
) -> None:
    columns = [c.cast("string").fill_null(missing) if c.null_count else c for c in columns]
    table = pyarrow.table(columns, names=[str(number) for number in range(len(columns))])
    options = pyarrow.csv.WriteOptions(
        include_header=False, delimiter=delimiter, quoting_style="none"
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.write(header.encode())
        pyarrow.csv.write_csv(table, file, options)
