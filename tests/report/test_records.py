import csv
import subprocess
import sys
from dataclasses import replace

import pytest
from IPython.display import display

from affectlib import report
from affectlib.corpus import Source
from affectlib.errors import DataError, MissingInputError
from affectlib.report import records
from tests.report.samples import RECOLA, SIMULATED, filled, score


def read_csv(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def test_results_csv(shown, notebook, tmp_path):
    table = report.PaperTable(2016, 12, SIMULATED, "paper")
    with table.attempt():
        table["OA RVM", "Arousal"] = score(0.51234)
        raise MissingInputError("test ratings")
    other = report.Table("Not in the papers", SIMULATED)
    other["a", "b"] = 1
    records.write_results([notebook(shown(display, table, other))], tmp_path / "results.csv")
    lines = [",".join(line) for line in read_csv(tmp_path / "results.csv")]
    assert len(lines) == 9
    assert lines[0] == "paper,table,row,column,protocol,corpus,release,value,low,high,status"
    assert lines[1] == "2016,12,Baseline,Arousal,paper,RECOLA,2016,0.682,,,quoted"
    assert lines[3:5] == [
        "2016,12,OA RVM,Arousal,paper,simulated RECOLA,2015,0.512,0.412,0.612,computed",
        "2016,12,OA RVM,Valence,paper,simulated RECOLA,2015,,,,needs test ratings",
    ]


def test_chapters_that_were_not_run_give_no_values(shown, notebook, tmp_path):
    stored = notebook(shown(display, filled(2016, 12, SIMULATED)))
    records.write_results([], tmp_path / "results.csv", not_run=[stored])
    lines = [",".join(line) for line in read_csv(tmp_path / "results.csv")]
    assert lines[1].endswith("0.682,,,quoted")
    assert lines[3] == "2016,12,OA RVM,Arousal,paper,,,,,,needs a run of 01_toy"


def test_other_labels_are_marked_in_the_results(shown, notebook):
    path = notebook(shown(display, filled(2015, 7, replace(RECOLA, labels="rebuilt"))))
    assert {line["release"] for line in records.results([path])} == {"2015 (labels: rebuilt)"}


def test_repeats_count_once_and_must_agree_and_solutions_are_ignored(shown, notebook):
    first = notebook(shown(display, filled(2015, 7, SIMULATED)))
    changed = shown(display, filled(2015, 7, SIMULATED, value=0.1))
    assert len(records.results([first, first, notebook(changed, "02_b", ["solution"])])) == 3
    with pytest.raises(ValueError, match="02_b gives a second"):
        records.results([first, notebook(changed, "02_b")])


def test_a_change_too_small_to_show_still_changes_the_data_that_nbval_compares(shown):
    def data(value):
        return [o["data"] for o in shown(display, filled(2016, 4, SIMULATED, value=value))]

    assert data(0.501) == data(0.501 + 1e-9) != data(0.502)


def test_anchors_are_in_the_html_and_prefer_the_papers_protocol(shown, notebook):
    outputs = shown(display, filled(2015, 2, SIMULATED, "held-out"), filled(2015, 2, SIMULATED))
    outputs += shown(report.diagram, "a", "b", name="x", caption="A. B", alt="A", paper=(2015, 3))
    found = records.anchors([notebook(outputs)])
    assert [anchor[:5] for anchor in found] == [
        (2015, "figure", 3, "01_toy", "figure-2015-3"),
        (2015, "table", 2, "01_toy", "table-2015-2"),
    ]
    html = "".join(output["data"].get("text/html", "") for output in outputs)
    assert all(html.count(f'id="{anchor.id}"') == 1 for anchor in found)


def test_users_text_stays_text(shown, notebook, tmp_path):
    markup, formula, latex = "<b>loud</b>", "=1+1", r"[50%_$\input{x}"
    table = report.Table(markup, Source(markup), corner=markup)
    table[formula] = {markup: -0.5, "Note": "@a"}
    table[latex] = {markup: 1, "Note": markup}
    outputs = shown(display, table)
    assert "<b>" not in outputs[0]["data"]["text/html"]

    records.write_tables([notebook(outputs * 2)], tmp_path / "tables")
    assert len(list((tmp_path / "tables").iterdir())) == 4
    stem = tmp_path / "tables" / "01_toy_table-b-loud-b"
    lines = read_csv(stem.with_suffix(".csv"))
    assert [line[:3] for line in lines[1:3]] == [
        ["'=1+1", markup, "-0.5"],
        ["'=1+1", "Note", "'@a"],
    ]
    tex = stem.with_suffix(".tex").read_text(encoding="utf-8")
    assert r"{[}50\%\_\$\textbackslash{}input\{x\} & 1 & \textless{}b" in tex


def test_damaged_notebook_is_named(tmp_path):
    (tmp_path / "01_a.ipynb").write_text("{")
    with pytest.raises(DataError, match=r"01_a\.ipynb"):
        records.results([tmp_path / "01_a.ipynb"])


@pytest.mark.parametrize(
    ("code", "absent"),
    [("report.records", {"matplotlib", "IPython"}), ("report.start()", {"pandas", "sklearn"})],
)
def test_light_imports(code, absent):
    script = f"import sys; from affectlib import report; {code}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not absent & set(loaded)
