"""The runner and the authors' refresh, with real kernels."""

import ast
import json
import re
import sys

import pytest

from affectlib.build.chapters import read_notebook
from affectlib.build.errors import ChapterError
from affectlib.build.execute import Runner
from affectlib.build.progress import Progress
from affectlib.build.refresh import refresh
from tests.build.toy import add_chapter


def test_options_reach_this_interpreter_whatever_kernels_the_user_has(tmp_path, monkeypatch):
    kernel = tmp_path / "kernels" / "python3"
    kernel.mkdir(parents=True)
    (kernel / "kernel.json").write_text(json.dumps({"argv": ["absent"], "display_name": "Other"}))
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    monkeypatch.setenv("OMP_NUM_THREADS", "4")
    code = "import os, sys\nprint([sys.executable, os.environ['OMP_NUM_THREADS'], options])"
    chapter = add_chapter(tmp_path, "01_a", code)
    options = {"emotion_corpus": ['C:\\new "é" {folder}\'s'], "seed": 3}
    executed = Runner(tmp_path, workers=2).execute(chapter.name, chapter.source, options)
    assert ast.literal_eval(executed.cells[3].outputs[0].text) == [sys.executable, "1", options]


def test_relative_folders_in_the_environment_keep_their_meaning(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("AFFECTLIB_CACHE", "cache")
    monkeypatch.setenv("AFFECTLIB_OPEN_DATA", "mirror")
    code = """
        import os
        print([os.path.abspath(os.environ[f"AFFECTLIB_{name}"]) for name in ("CACHE", "OPEN_DATA")])
    """
    chapter = add_chapter(tmp_path, "01_a", code)
    executed = Runner(chapter.script.parent, workers=1).execute(chapter.name, chapter.source)
    seen = ast.literal_eval(executed.cells[2].outputs[0].text)
    assert seen == [str(tmp_path / "cache"), str(tmp_path / "mirror")]


def test_the_users_matplotlibrc_does_not_reach_a_chapter(tmp_path, monkeypatch):
    (tmp_path / "matplotlibrc").write_text("text.usetex: True")
    monkeypatch.setenv("MATPLOTLIBRC", str(tmp_path))
    code = "import matplotlib\nprint(matplotlib.rcParams['text.usetex'])"
    chapter = add_chapter(tmp_path, "01_a", code)
    executed = Runner(chapter.script.parent, workers=1).execute(chapter.name, chapter.source)
    assert executed.cells[2].outputs[0].text == "False\n"


def test_a_long_loop_reports_to_the_build_and_not_in_the_notebook(tmp_path):
    code = "from affectlib.progress import counted\nnext(counted('abc', 3, 'letters'));"
    chapter, progress = add_chapter(tmp_path, "01_a", code), Progress({"01_a": 1, "02_b": 3})
    executed = Runner(tmp_path, 1, progress=progress).execute(chapter.name, chapter.source)
    assert executed.cells[2].outputs == []
    assert re.fullmatch(r"letters 1/3, \S+ left", progress.status_file("01_a").read_text())
    progress.shares["01_a"] = 1
    assert re.fullmatch(r"25% done, about \S+ left", str(progress))


def test_a_failure_names_its_chapter_and_stops_the_other(tmp_path):
    endless = "import pathlib, time\npathlib.Path('started').touch()\ntime.sleep(600)"
    failing = """
        import os, time
        while not os.path.exists("started"):
            time.sleep(0.05)
        raise ValueError("no such column\\nand much more")
    """
    chapters = [add_chapter(tmp_path, "01_a", endless), add_chapter(tmp_path, "02_b", failing)]
    runner, ends = Runner(tmp_path, workers=2), {}

    def run(chapter):
        try:
            runner.execute(chapter.name, chapter.source)
        except ChapterError as error:
            ends[chapter.name] = error.kind
            raise

    with pytest.raises(ChapterError, match=r"^chapter 02_b failed: ValueError: no such column$"):
        runner.for_each(chapters, run)
    assert ends == {"01_a": "KeyboardInterrupt", "02_b": "ValueError"}


def test_a_kernel_that_dies_is_reported(tmp_path):
    chapter = add_chapter(tmp_path, "01_a", "import os\nos._exit(1)")
    with pytest.raises(ChapterError, match=r"01_a failed.*memory"):
        Runner(tmp_path, workers=1).execute(chapter.name, chapter.source)


def test_slow_chapters_start_first_and_the_ledger_last(tmp_path):
    tags = {"01_a": ["ledger"], "02_b": [], "03_c": ["open-data"], "04_d": ["slow"]}
    chapters = [add_chapter(tmp_path, name, tags=tags[name]) for name in tags]
    order = []
    Runner(tmp_path, workers=1).for_each(chapters, lambda chapter: order.append(chapter.name))
    assert order == ["04_d", "03_c", "02_b", "01_a"]


def test_refresh_stores_outputs_and_gives_the_same_bytes_twice(tmp_path):
    chapter = add_chapter(tmp_path, "01_a", "print(6 * 7)")
    assert refresh([chapter]) == []
    first = chapter.stored.read_bytes()
    assert read_notebook(chapter.stored).cells[2].outputs[0].text == "42\n"
    refresh([chapter])
    assert chapter.stored.read_bytes() == first
