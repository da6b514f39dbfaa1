"""Every Python example in the README and the manual runs as printed."""

import re
from contextlib import chdir
from pathlib import Path

import pytest
import soundfile

from affectlib import ccc
from affectlib.datasets import write_simulated
from tests.prediction.speakers import speak, write_rated_speech

ROOT = Path(__file__).parents[1]
EXAMPLE = re.compile(r"```python\n(.*?)```", re.DOTALL)

#: What each page's examples must leave behind.
OUTCOMES = {
    "README": lambda y, mean, std, **_: 0.9 < (abs(y - mean) < 2 * std).mean() < 1,
    "audio": lambda mfcc, coordination, **_: mfcc.shape[1] == 16 and coordination.size == 4 * 195,
    "commands": lambda options, **_: "emotion_corpus" in options,
    "daic-woz": lambda corpus, **_: corpus.source.kind == "simulated",
    "data": lambda corpus, no_lag, **_: corpus[0].gender and no_lag.source.release == "2016",
    "open-data": lambda corpus, **_: len(corpus) == 192,
    "own-corpus": lambda sweep, table, **_: (
        set(sweep.delay) == {0, 1, 2, 3, 4} and (table.to_frame().eval("low < high")).all()
    ),
    "own-interviews": lambda scores, **_: 0 < scores["mae"].value <= scores["rmse"].value,
    "predict": lambda labels, **_: ccc(speak(99, 20)[1], labels.arousal[:201]) > 0.7,
    "systems": lambda gain, **_: gain.low < gain.value < gain.high,
}
PAGES = [
    page
    for page in [ROOT / "README.md", *sorted(ROOT.glob("book/**/*.md"))]
    if EXAMPLE.search(page.read_text("utf-8"))
]


@pytest.fixture(scope="module")
def readers_folder(tmp_path_factory):
    """The files that the examples name."""
    folder = tmp_path_factory.mktemp("reader")
    write_rated_speech(folder / "my-corpus", n_speakers=6, seconds=30)
    write_simulated("recola-2015", recola := folder / "path/to/recola")
    (recola / "genders.csv").rename(folder / "genders.csv")
    for name in ("new.wav", "interview.wav"):
        soundfile.write(folder / name, speak(99, 20)[0], 16_000)
    return folder


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_a_pages_examples_run(page, readers_folder, request):
    if page.stem == "open-data":
        request.getfixturevalue("open_data")
    names = {}
    with chdir(readers_folder):
        for code in EXAMPLE.findall(page.read_text("utf-8")):
            exec(code, names)
    assert OUTCOMES[page.stem](**names)
