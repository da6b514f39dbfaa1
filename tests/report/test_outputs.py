import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pytest
from IPython.display import display
from myst_nb.core.variables import format_plain_text
from myst_nb.ext.glue import extract_glue_data_cell

from affectlib import report
from affectlib.errors import MissingInputError
from tests.report.samples import SIMULATED, filled, score


def as_myst_reads(outputs):
    """Return the glued text by name, and the outputs that MyST-NB would go on to render."""
    cell = nbformat.from_dict({"outputs": outputs})
    glued = extract_glue_data_cell(cell)
    assert len(dict(glued)) == len(glued), "MyST-NB warns of a repeated key"
    texts = {name: output.data.get("text/plain") for name, output in glued}
    return {name: format_plain_text(text, "") for name, text in texts.items() if text}, cell.outputs


@pytest.mark.parametrize(
    ("value", "spec", "text"),
    [
        (0.5, "", "0.50"),
        (np.float32(0.5), "", "0.50"),
        (-1e-9, "+.2f", "0.00"),
        (-0.004, "+.2f", "0.00"),
        (-0.004, "+.3f", "\N{MINUS SIGN}0.004"),
        (np.float32(-1e-9), ".0%", "0%"),
        (np.int64(1200), ",", "1,200"),
        (score(0.1), ".1f", "0.1 [0.0,\N{NO-BREAK SPACE}0.2]"),
        (-0.5, "", "\N{MINUS SIGN}0.50"),
        ("4 SVR's", "", "4 SVR's"),
        ("1.50", "", "1.50"),
    ],
)
def test_glue(shown, value, spec, text):
    outputs = shown(report.glue, "name", value, spec, interval=True)
    assert outputs[0]["data"]["text/plain"] == f"name: {text}"
    assert as_myst_reads(outputs) == ({"name": text}, [])


def test_records_leave_myst_no_unknown_type_to_render(shown):
    table = filled(2015, 2, SIMULATED)
    outputs = shown(display, table, table)
    outputs += shown(report.evidence, "delay-helps", "arousal", score(0.1), SIMULATED)
    rendered = as_myst_reads(outputs)[1]
    assert [set(output.data) for output in rendered] == [{"text/html", "text/plain"}] * 2


def test_attempt_notes_glues_the_rest_and_closes_its_figure(shown):
    def block():
        with report.attempt("reached", "missed"):
            report.glue("reached", 1)
            plt.figure()
            raise MissingInputError("<audio>")

    glued, (note,) = as_myst_reads(shown(block))
    assert glued == {"reached": "1", "missed": "(needs <audio>)"}
    assert "needs &lt;audio&gt;" in note.data["text/html"]
    assert not plt.get_fignums()


def test_unknown_claim_is_refused():
    with pytest.raises(ValueError, match="delay-helps"):
        report.evidence("delay-help", "arousal", 0.1, SIMULATED)


def test_prose_quotes_this_run_alone(shown):
    def prose():
        return shown(report.prose, "It is {glue:text}`gain`.")[0]["data"]["text/markdown"]

    shown(report.glue, "gain", 0.25)
    assert prose() == "It is 0.25."
    shown(report.glue, "gain", "<b>")
    assert prose() == "It is <code>&#60;b&#62;</code>."
    report.start()
    assert prose() == "It is (not computed yet)."


def test_a_direction_is_stated_only_if_the_whole_interval_has_it():
    words = [report.direction(score(value), "up", "down", "?") for value in (0.2, 0.05, -0.2)]
    assert words == ["up", "?", "down"]


def test_a_changed_setting_is_shown_as_the_readers(shown):
    settings = report.settings("emotion_2015")
    settings.delay["arousal"] = 3
    lines = shown(display, settings)[0]["data"]["text/plain"].splitlines()
    (changed,) = (line for line in lines if "Yours" in line)
    assert "arousal: 3, valence: 2" in changed
    assert "Stated" not in changed


@pytest.mark.parametrize(
    ("answer", "expected", "verdict"),
    [
        (None, lambda answer: 1 / 0, "Not answered yet."),
        (..., 7, "Not answered yet."),
        (score(0.7), 0.7, "Right."),
        ([7, 7], np.full(2, 7 + 1e-9), "Right."),
        (" Audio", "audio", "Right."),
        (0, lambda answer: answer == 0, "Right."),
        (0.6, 0.7, "Not right yet. Look again."),
        (7, [7, 7], "Not right yet. Look again."),
        (np.nan, 7, "Not right yet. Look again."),
        ("many", 7, "Not right yet: this is not the kind of value that is asked for. Look again."),
        (0.7, report.Missing("audio"), "Not checked: this needs audio."),
    ],
)
def test_check(shown, answer, expected, verdict):
    (output,) = shown(report.check, answer, expected, hint="Look again.")
    assert output["data"]["text/plain"] == verdict
