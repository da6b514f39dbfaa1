"""``affectlib predict``: learn from a corpus's ratings, and label recordings that have none."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from affectlib.datasets import load_corpus
from affectlib.emotion import Recommended
from affectlib.intervals import Score
from affectlib.prediction import inputs, output
from affectlib.prediction.bands import WithBands
from affectlib.progress import counted
from affectlib.report.papers import describe

_ENOUGH_SPEAKERS = 5  # for an interval that means what it says


def label(folder: Path, audio: Sequence[Path], out: Path) -> list[str]:
    """Print the held-out scores, write the predictions, and return the faults of skipped files."""
    output.refuse_inside_inputs(out, folder)
    files, faults = inputs.audio_files(audio)
    output.refuse_to_overwrite(out, [file.stem for file in files])  # before the long work
    corpus = load_corpus(folder)
    rated, new, notes = inputs.for_files(corpus, files) if files else inputs.for_unrated(corpus)
    output.refuse_to_overwrite(out, [recording.id for recording in new])
    training_sets = inputs.training_sets(rated, notes)
    notes += inputs.unfamiliar(rated, new)
    output.make_folder(out)

    titles, parts = {}, []
    for train in training_sets:
        system = WithBands(Recommended()).fit(train)
        for name, score in system.scores_.items():
            titles[name] = f"{name}: held-out CCC {_verdict(score)}"
            print(f"{titles[name]}; 95% band ±{system.margins_[name]:.3g}")
            notes += _cautions(name, score)
        parts.append(system.predict_bands(new))

    source, n_speakers = describe(rated.source), len({r.speaker for r in rated})
    print(f"Learned from {len(rated)} recordings of {n_speakers} speakers. Data: {source}.")
    for note in dict.fromkeys([*notes, *rated.source.notes, *new.source.notes]):
        print(f"- {note}")
    for recording in counted(new, len(new), "writing"):
        table = pd.concat([part[recording.id] for part in parts], axis=1)
        output.write(out, recording.id, table, titles, source)
    print(f"Wrote a table and a plot for {len(new)} recording{'s' * (len(new) > 1)} to {out}")
    return faults


def _verdict(score: Score) -> str:
    interval = f"{score.value:z.2f} [{score.low:z.2f}, {score.high:z.2f}]"
    return interval if score.low > 0 else f"{interval}, no better than chance"


def _cautions(name: str, score: Score) -> list[str]:
    cautions = [f"Caution: {score.caution}."] if score.caution else []
    if not score.low > 0:
        cautions.append(f"Do not rely on the {name} predictions: the interval reaches zero.")
    if (score.sample_size or 0) < _ENOUGH_SPEAKERS:
        cautions.append(
            f"With fewer than {_ENOUGH_SPEAKERS} speakers or stimuli, the interval and the band "
            "are probably too narrow."
        )
    return cautions
