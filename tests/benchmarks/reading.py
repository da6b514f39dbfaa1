"""Reading one feature file."""

import tempfile
from pathlib import Path

import arff
import numpy as np

from affectlib.datasets.tables import read_table
from tests.benchmarks.data import recording
from tests.benchmarks.harness import Comparison, Section, measure

N_COLUMNS = 316


def run(options):
    features, _ = recording(0, round(7501 * options.factor), N_COLUMNS)
    header = [
        "@relation features",
        *(f"@attribute f{i} numeric" for i in range(N_COLUMNS)),
        "@data",
    ]

    def error(values):
        return f"{np.abs(np.asarray(values) / features - 1).max():.0e}"

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "features.arff"
        np.savetxt(path, features, "%.6e", ",", header="\n".join(header), comments="")

        def liac():
            with path.open(encoding="utf-8") as file:
                return np.array(arff.load(file)["data"])

        results = [
            measure("affectlib", lambda: read_table(path).to_numpy(), error),
            measure(
                "numpy.loadtxt",
                lambda: np.loadtxt(path, delimiter=",", skiprows=len(header)),
                error,
            ),
            measure("liac-arff", liac, error),
        ]
    yield Comparison(f"{len(features):,} frames", results, options.headline("Reading ARFF"))


SECTIONS = {
    "arff": Section(
        "Reading ARFF",
        f"One file of {N_COLUMNS} columns, printed to seven digits, read into an array with no "
        "cache. `numpy.loadtxt` is told where the data starts.",
        "Largest relative error",
        run,
    )
}
