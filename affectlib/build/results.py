"""Export the numbers of a build, and only those: stored outputs are never passed off as its own."""

import csv
from collections.abc import Collection
from pathlib import Path

from affectlib.report import records

_OF_THE_RUN = ("corpus", "release", "value", "low", "high")


def export_results(notebooks: list[Path], not_run: Collection[str], folder: Path) -> None:
    """Write ``results.csv`` and ``tables/``. Lines of the chapters ``not_run`` have no values."""
    run = [path for path in notebooks if path.stem not in not_run]
    records.write_tables(run, folder / "tables")
    records.write_results(run, folder / "results.csv")
    with (folder / "results.csv").open("a", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, records.RESULT_COLUMNS)
        for path in (path for path in notebooks if path.stem in not_run):
            pending = dict.fromkeys(_OF_THE_RUN) | {"status": f"needs a run of {path.stem}"}
            lines = records.results([path])
            writer.writerows(x if x["status"] == "quoted" else x | pending for x in lines)
