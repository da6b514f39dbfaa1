"""The Python examples of the README and the systems page run as printed."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]


def run_examples(page):
    names = {}
    for code in re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL):
        exec(code, names)
    return names


def test_the_readme_example_predicts_with_error_bars():
    names = run_examples("README.md")
    assert 0.9 < (abs(names["y"] - names["mean"]) < 2 * names["std"]).mean() < 1


def test_the_systems_example_gives_a_paired_interval():
    gain = run_examples("book/manual/systems.md")["gain"]
    assert gain.low < gain.value < gain.high
