"""Ten people tracing the intensity of a green screen (Booth and Mundnich)."""

import numpy as np
import pandas as pd

from affectlib.corpus import Corpus, Recording, Source
from affectlib.datasets.manifest import manifest
from affectlib.datasets.open_data.download import fetch


def load_green() -> dict[str, Corpus]:
    """Load tasks ``"A"`` (266 s) and ``"B"`` (178 s), each a corpus of one recording at 10 Hz.

    The true intensity is the one column of the modality ``"truth"``. The dimension
    ``"intensity"`` has ten raters, and their mean as its gold standard. A task's files differ a
    little in length and are cut to the shortest. Use `time_blocks` to hold data out.
    """
    folder, facts = fetch("green")["green"], manifest("green")
    tasks = {}
    for task in facts["frames"]:
        names = ["normalized_10hz", *(f"ann{n}" for n in range(1, facts["raters"] + 1))]
        columns = [pd.read_csv(folder / f"Task{task}_{name}.csv")["Data"] for name in names]
        traces = np.column_stack([column[: facts["frames"][task]] for column in columns])
        recording = Recording(
            task,
            "train",
            facts["rate"],
            features={"truth": traces[:, :1]},
            ratings={"intensity": traces[:, 1:].mean(axis=1)},
            raters={"intensity": traces[:, 1:]},
        )
        tasks[task] = Corpus([recording], Source("green", "open"))
    return tasks
