"""The page that sets a licensed copy's results against the published tables."""

import json
import shutil
from dataclasses import replace

import nbformat
import numpy as np
import pytest
from nbformat.v4 import new_code_cell, new_notebook, new_output

from affectlib import report
from affectlib.build.chapters import find_chapters, select
from affectlib.build.execute import Runner
from affectlib.intervals import Score
from affectlib.report import outputs, papers, records
from affectlib.settings import all_settings

[PAGE] = select(find_chapters(), ["25"])
PLANTED = {
    (2015, 3, "SVR", "Arousal"): -0.4,
    (2015, 7, "SDC", "Arousal"): 0.2,
    (2016, 3, "CLM-2D", "VTC F1 (depressed)"): 0.5,
}
PRIVATE = "participant-xyz"


def write_results(folder, monkeypatch):
    """Fill every table with the published figures, give or take 0.05, but for PLANTED."""
    shown = []
    monkeypatch.setattr(outputs, "display", lambda data, **_: shown.append(data))
    for paper, number in papers.TITLES:
        source = replace(papers.paper_source(paper, number), notes=(PRIVATE,), excluded=(PRIVATE,))
        if (paper, number) == (2016, 11):
            source = replace(source, labels="2017")
        table = report.PaperTable(paper, number, source, "paper")
        for (row, column), value in papers.published(paper, number).items():
            ours = value + PLANTED.get((paper, number, row, column), 0)
            score = Score(ours, ("a", "b"), np.array([ours - 0.05, ours + 0.05]), PRIVATE)
            if (paper, number) == (2016, 12):
                score = report.Missing(f"audio for {PRIVATE}")
            if not papers.is_baseline(row):
                table[row, column] = ours if column.endswith("delay") else score
        table._ipython_display_()
    cell = new_code_cell(outputs=[new_output("display_data", data) for data in shown])
    for name in ("04_tables", "04_tables-Copy1"):
        nbformat.write(new_notebook(cells=[cell]), folder / f"{name}.ipynb")


def run_page(folder, *more_cells):
    source = nbformat.from_dict(PAGE.source)
    source.cells += [new_code_cell(code) for code in more_cells]
    notebook = Runner(folder, 2).execute(PAGE.name, source)
    nbformat.write(notebook, folder / "page.ipynb")
    return notebook


def text_of(notebook):
    shown = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert {output.output_type for output in shown} <= {"display_data", "execute_result"}
    return "\n".join(text for output in shown for text in output.data.values())


def test_a_licensed_copy_is_compared_and_nobody_is_named(tmp_path, monkeypatch):
    write_results(tmp_path, monkeypatch)
    text = text_of(run_page(tmp_path))
    ours = [
        (*table, row, column)
        for table in papers.TITLES
        for row, column in papers.printed(*table)
        if not papers.is_baseline(row)
    ]
    compared = len(ours) - 6  # Table 12 lacks an input
    scores = compared - 8  # Table 6's delays have no interval
    assert f"Of {scores} published scores that have an interval of ours, {scores - 3} fall" in text
    assert f"compares {compared} of the {len(ours)} cells" in text
    assert "2016 paper, DAIC-WOZ (not the paper's labels)" in text
    first, second, face = (line for line in text.splitlines() if "Our choices" in line)
    assert first.startswith("1. [Table 3](04_tables.ipynb), SVR, Arousal: ours is **0.291")
    assert "`svr_epsilon`" in first and "rvm" not in first
    assert "`sdc`" in second and "voice_features" not in second
    assert "`landmark_hop`" in face and "raw_stride" not in face
    assert len(list(records.read([tmp_path / "page.ipynb"], "figure"))) == 5
    assert PRIVATE not in text


@pytest.fixture(scope="module")
def on_simulations(tmp_path_factory):
    folder = tmp_path_factory.mktemp("simulated")
    for chapter in find_chapters()[3:13]:
        shutil.copy(chapter.stored, folder)
    asked = "cells[['paper', 'table', 'row', 'column']].values"
    code = f"import json; print(json.dumps([bearing_on(*cell) for cell in {asked}]))"
    notebook = run_page(folder, code)
    return notebook, json.loads(notebook.cells.pop().outputs[0].text)


def test_simulated_cells_are_no_reproduction(on_simulations):
    text = text_of(on_simulations[0])
    assert "Nothing is compared in this build" in text
    assert "<img" not in text and "Our choices" not in text and "Inside" not in text


def test_every_choice_behind_the_tables_bears_on_a_cell(on_simulations):
    sections = ("emotion", "audio", "depression", "built_in")
    chosen = {
        (section, name)
        for section, entries in all_settings().items()
        for name, entry in entries.items()
        if section.startswith(sections) and "chosen" in entry
    }
    named = {tuple(choice) for choices in on_simulations[1] for choice in choices}
    assert named <= chosen
    behind_no_table = {"audio_window", "answer_words", "all_speech_stride", "higher_c_factor"}
    assert {name for _, name in chosen - named} == behind_no_table | {"plain_video_delay"}
