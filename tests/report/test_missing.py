import numpy as np
import pytest

from affectlib import report
from affectlib.errors import MissingInputError
from tests.report.samples import SIMULATED, score


@report.optional
def evaluate(value):
    if value is None:
        raise MissingInputError("audio")
    return {"arousal": score(value), "valence": score(value / 2)}


def test_a_missing_input_passes_through_differences_and_best():
    table = report.Table("Scores", SIMULATED)
    for row, value in {"A": None, "B": 0.4, "C": 0.6}.items():
        table[row] = evaluate(value)
    assert table.best("arousal") == "C"
    gains = report.Table("Gains", SIMULATED)
    gains["B - A"] = table["B"] - table["A"]
    gains["A - B"] = evaluate(None) - table["B"]
    gains["B - new"] = table["B"] - evaluate(None)
    assert str(table[gains.best("valence"), "valence"]) == "needs audio"
    gains["C - B"] = evaluate(0.6) - table["B"]
    assert gains["C - B"]["valence"].value == pytest.approx(0.1)
    assert gains.to_frame().status.tolist() == ["needs audio"] * 6 + ["computed"] * 2


def test_part_of_a_papers_row_is_read_as_it_was_filled():
    table = report.PaperTable(2015, 4, SIMULATED)
    table["SVR", "RLR"], table["SVR", "RVM"] = evaluate(0.2), evaluate(0.6)
    table["RVM"] = score(0.2) - evaluate(None)["arousal"]
    assert (table["SVR", "RVM"] - table["SVR", "RLR"])["arousal"].value == pytest.approx(0.4)
    table["SVR", "RLR"] = evaluate(None)  # a cell that is run again forgets its old value
    assert str(table).count("needs audio") == 6


def test_a_column_that_every_row_lacks_is_still_shown():
    table = report.Table("Scores", SIMULATED)
    table["A", "arousal"] = evaluate(None)["arousal"]
    assert str(table).split()[-4:] == ["Arousal", "A", "needs", "audio"]
    table["Nothing"] = table["A"] - table["A"]
    assert str(table).count("needs audio") == 2


@pytest.mark.parametrize("use", [float, bool, list, np.asarray, np.mean])
def test_it_is_never_taken_for_data(use):
    with pytest.raises(MissingInputError, match="audio"):
        float(use(evaluate(evaluate(None).predict(1))))


def test_other_errors_are_not_hidden():
    with pytest.raises(TypeError):
        evaluate("text")


def test_prose_says_what_is_needed_and_the_ledger_gets_nothing(shown):
    (output,) = shown(report.glue, "gain", evaluate(None), "+.2f")
    assert output["data"]["text/plain"] == "gain: (needs audio)"
    assert not shown(report.evidence, "delay-helps", "arousal", evaluate(None), SIMULATED)
