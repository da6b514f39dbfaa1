import csv
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from affectlib import report
from affectlib.corpus import Source
from affectlib.errors import MissingInputError
from affectlib.intervals import Score
from affectlib.metrics import classification_scores
from affectlib.report.papers import TITLES
from affectlib.resources import MANIFESTS
from tests.report.samples import FORREST, RECOLA, SIMULATED, filled, score


def test_published_csv_holds_22_full_tables():
    with (MANIFESTS / "published.csv").open(encoding="utf-8", newline="") as file:
        header, *lines = csv.reader(file)
    assert header == ["paper", "table", "row", "column", "value"]
    assert {(int(line[0]), int(line[1])) for line in lines} == set(TITLES)
    assert len(TITLES) == 22
    assert len({tuple(line[:4]) for line in lines}) == len(lines)
    for key in TITLES:
        rows, columns = map(set, zip(*report.published(*key), strict=True))
        assert len(report.published(*key)) == len(rows) * len(columns)


def test_published_tables_give_the_gains_in_the_2015_abstract():
    table, best = report.published(2015, 10), "4 SVRs, 4 RVMs + OA regression"
    gains = [table[best, name] / table["Baseline", name] - 1 for name in ("Arousal", "Valence")]
    assert gains == pytest.approx([0.667, 0.539], abs=5e-4)


@pytest.mark.parametrize("key", TITLES)
def test_every_table_shows_every_published_number(key):
    text = str(filled(*key, SIMULATED))
    assert all(f"{value:g}" in text for value in report.published(*key).values())


@pytest.mark.parametrize(
    ("source", "difference"),
    [
        (SIMULATED, None),
        (FORREST, None),
        (Source("DAIC-WOZ", "licensed", "2015"), None),
        (RECOLA, "+0.224"),
        (replace(RECOLA, release="2016"), "+0.224\N{DAGGER}"),
        (replace(RECOLA, labels="rebuilt"), "+0.224\N{DAGGER}"),
    ],
)
def test_difference_only_on_the_papers_corpus(source, difference):
    text = str(filled(2015, 2, source))
    assert "Published RECOLA" in text
    assert ("Difference" in text) == bool(difference)
    assert (difference in text.split()) if difference else ("0.224" not in text)


def test_nothing_published_stands_beside_a_users_own_corpus():
    table = filled(2016, 11, Source("your interviews", "own"))
    assert not any(word in str(table) + table.to_latex() for word in ("Published", "Baseline"))
    assert "published" not in table.to_frame()


def test_each_line_of_a_depression_table_names_its_row_and_class():
    lines = str(filled(2016, 1, SIMULATED, "held-out")).splitlines()
    assert sum(line.startswith(("SCF (depressed)", "SCF (not depressed)")) for line in lines) == 2


def test_to_frame_and_to_latex_keep_intervals_and_what_is_needed():
    table = report.Table("50% of $x", FORREST)
    table["a_b"] = {"arousal": score(0.51234)}
    table["c"] = report.Missing("audio")
    data = table.to_frame()
    assert data.loc[0, ["value", "low", "high"]].tolist() == pytest.approx(
        [0.51234, 0.41234, 0.61234]
    )
    assert data.status.tolist() == ["computed", "needs audio"]
    assert "Data: forrest" in data.attrs["caption"]
    assert r"a\_b & 0.512 {\scriptsize {[}0.412, 0.612{]}}" in table.to_latex()
    assert "\n & Arousal \\\\\n" in table.to_latex()
    assert r"\caption{50\% of \$x" in table.to_latex()
    assert filled(2015, 2, SIMULATED).to_frame().published[0] == 0.276


def test_a_table_takes_the_measures_of_a_questionnaire_score():
    scores = classification_scores([1, 1, 0, 0], [1, 0, 0, 0], list("abcd")) | {"mae": score(3)}
    table, paper = report.Table("Own", FORREST), report.PaperTable(2016, 1, SIMULATED)
    table["VTC"] = paper["SCF", "VTC"] = scores
    assert table.columns[-1] == "MAE"
    assert paper["SCF", "VTC F1 (depressed)"] is table["VTC", "F1"]


def test_a_table_of_baselines_alone_is_only_quoted():
    caption, _, dev, _ = str(report.PaperTable(2015, 1, SIMULATED, "paper")).splitlines()
    assert caption.endswith("as published for RECOLA.")
    assert dev.split() == ["Baseline", "(dev)", "0.476", "0.461"]


def test_held_out_shows_nothing_published():
    text = str(filled(2015, 9, RECOLA, "held-out"))
    assert "Protocol: held-out" in text
    assert not any(word in text for word in ("Published", "Baseline", "Difference", "0.736"))


def test_caption_names_the_data_and_counts_exclusions_without_naming_them():
    text = str(filled(2015, 2, replace(SIMULATED, excluded=("P16", "P17"))))
    assert "simulated RECOLA (2015 release, 2 unusable recordings left out)" in text
    assert "P16" not in text


def test_caption_names_the_audio_features_and_a_shared_stimulus_once():
    table = report.Table("Scores", Source(recipe="eGeMAPS features"))
    table["A"] = dict.fromkeys("xy", replace(score(0.5), caution="the stimuli are shared"))
    assert "your corpus (eGeMAPS features)" in str(table)
    assert str(table).count("the stimuli are shared") == 1


def test_caption_gives_the_level_of_the_intervals():
    table = report.Table("Scores", FORREST)
    table["A", "x"] = score(0.5)
    assert "Brackets: 95% intervals" in str(table)

    class Wider(Score):
        confidence = 0.995

    table["A", "x"] = Wider(**vars(score(0.5)))
    assert "Brackets: 99.5% intervals" in str(table)


def test_mappings_fill_the_columns_with_the_same_words():
    table = report.PaperTable(2015, 4, SIMULATED)
    table["SVR", "RLR"] = {"arousal": 0.1, "valence": 0.2}
    assert (table["SVR", "Arousal RLR"], table["SVR", "Valence RLR"]) == (0.1, 0.2)

    scores = classification_scores([1, 1, 0, 0, 0], [1, 0, 0, 0, 0], list("abcde"))
    table = report.PaperTable(2016, 1, SIMULATED)
    table["SCF", "VTC"] = scores
    assert table["SCF", "VTC F1 (depressed)"] is scores["f1", True]
    assert table["SCF", "VTC F1 (not depressed)"] is scores["f1", False]
    with pytest.raises(KeyError, match="no column"):
        table["SCF", "VCT"] = scores

    other = report.Table("Other", FORREST, columns=["Recall"])
    other["VTC"] = scores
    assert other["VTC", "recall"] is scores["recall", True]


@pytest.mark.parametrize("key", [("SVM", "Arousal"), ("OA RVM", "Power"), ("Baseline", "Arousal")])
def test_unknown_or_quoted_cells_cannot_be_filled(key):
    with pytest.raises(KeyError, match="there are"):
        report.PaperTable(2016, 12, SIMULATED, "paper")[key] = 0.5


def test_unfilled_cell_nan_and_unknown_protocol_are_errors():
    table = report.PaperTable(2015, 2, SIMULATED)
    table["SVR"] = {"arousal": 0.1, "valence": 0.2}
    with pytest.raises(KeyError, match="'RVM', 'Arousal' is not filled"):
        str(table)
    with pytest.raises(ValueError, match="finite"):
        table["RVM", "Arousal"] = np.nan
    with pytest.raises(ValueError, match="protocol"):
        report.PaperTable(2015, 2, SIMULATED, "heldout")


def test_attempt_marks_only_the_unfilled_cells_it_names():
    table = report.PaperTable(2015, 4, SIMULATED)
    with table.attempt("SVR", ("RVM", "RLR")):
        table["SVR", "Arousal RLR"] = 0.3
        raise MissingInputError("test ratings")
    with pytest.raises(KeyError, match="not filled"):
        table["RVM", "Arousal RVM"]
    table["RVM", "RVM"] = {"arousal": 0.1, "valence": 0.2}
    assert str(table).count("needs test ratings") == 5
    assert table.best("Arousal RLR") == "SVR"
    with pytest.raises(MissingInputError, match="test ratings"):
        table.best("Valence RLR")
    with pytest.raises(ZeroDivisionError), table.attempt():
        _ = 1 / 0


def test_a_value_is_rounded_once():
    assert "0.89" in str(filled(2016, 4, SIMULATED, "held-out", 17 / 19)).split()  # not 0.895, 0.90


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.floats(-4e-4, 0))
def test_no_negative_zero(value):
    assert "-0" not in str(filled(2015, 7, SIMULATED, value=score(value, 0)))


def test_frame_shows_everything():
    data = pd.DataFrame({"side": ["a", "a"], "delay": [0.1 * 3, 1], "n": [1, 2], "x": [np.nan, 2]})
    lines = str(report.frame(data, "Sweep", FORREST, digits=1)).splitlines()
    assert lines[0] == "Sweep. Data: forrest (open data)."
    assert [line.split() for line in lines[2:]] == [
        ["a,", "0.3", "1", "\N{EN DASH}"],
        ["a,", "1", "2", "2.0"],
    ]
    with pytest.raises(ValueError, match="distinct"):
        report.frame(pd.DataFrame({"x": [1, 2]}, index=["a", "a"]), "Twice", None)
