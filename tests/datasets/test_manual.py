"""The examples on the manual's pages about emotion data work as printed."""

import re
import tomllib
from pathlib import Path

import numpy as np

from affectlib.datasets.tables.stated import Stated, parse_statements
from tests.datasets.handwritten import folder, put, recola

MANUAL = Path(__file__).parents[2] / "book/manual"


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (MANUAL / page).read_text("utf-8"), re.DOTALL)


def test_the_python_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folder(tmp_path / "my-corpus")
    recola(tmp_path / "path/to/recola", "2015")
    put(tmp_path / "genders.csv", examples("data.md", "text")[1])
    own, data = {}, {}
    exec("".join(examples("own-corpus.md", "python")), own)
    exec("".join(examples("data.md", "python")), data)
    assert np.shape(own["corpus"]["cy"].features["face"]) == (600, 5)
    assert data["corpus"]["train_2"].gender == "male"


def test_the_corpus_toml_example_is_valid_and_every_key_is_explained():
    (text,) = examples("own-corpus.md", "toml")
    assert parse_statements(tomllib.loads(text), Path())["features", "wav2vec"] == {"rate": 50}
    page = (MANUAL / "own-corpus.md").read_text("utf-8")
    assert all(f"| `{key}` |" in page for key in vars(Stated()))
