import re
import subprocess
from functools import cache, partial

import pytest
from bs4 import BeautifulSoup
from jupytext.config import load_jupytext_configuration_file, notebook_formats
from markdown_it import MarkdownIt
from nbformat.v4 import new_notebook
from pybtex.database import parse_file

from affectlib.build import BuildError, copy_notebooks
from affectlib.build.chapters import find_chapters, has_tag, read_notebook
from affectlib.build.copies import chapter_copy
from affectlib.build.execute import Runner
from affectlib.build.myst import plain_markdown
from affectlib.build.refresh import refresh
from affectlib.cli import main
from affectlib.resources import BOOK_ROOT
from tests.build.toy import add_chapter, make_book

REFERENCES = parse_file(BOOK_ROOT / "book" / "references.bib", encoding="utf-8").entries
convert = partial(plain_markdown, folder="notebooks", pages=(), references=REFERENCES)
QUOTING = """
    from affectlib import report
    report.start()
    report.glue("gain", 0.25)
    report.glue("name", "<img src=x> *a*")
    # %% [markdown]
    # It is {glue:text}`gain` for {glue:text}`name`, "$\\\\nu$".
    # %% tags=["solution"]
    report.glue("answer", 42)
    "a secret"
    # %% [markdown] tags=["solution"]
    # It is {glue:text}`answer`.
"""


def shown(markdown):
    return BeautifulSoup(MarkdownIt().render(markdown), "html.parser")


@pytest.fixture(scope="module")
def handout(tmp_path_factory):
    folder = tmp_path_factory.mktemp("handout")
    assert main(["notebooks", str(folder), "--no-solutions", "--seed", "7"]) == 0
    return folder


@pytest.mark.parametrize(
    ("myst", "plain"),
    [
        ("{cite:t}`tipping2003`", "Tipping and Faul (2003)"),
        ("{cite:p}`tipping2001,valstar2016`", "(Tipping, 2001; Valstar et al., 2016)"),
        ("{cite:t}`huang2015`", "Huang et al. (2015)"),
        ("{term}`SCF` and {term}`its\nframes <frame>`", "SCF and its\nframes"),
        ("```{warning}\nOne\ntwo\n```", "Warning\nOne\ntwo"),
        ("See [the\ndata](../book/manual/data.md#top)", "See the\ndata"),
    ],
)
def test_myst_reads_as_plain_markdown(myst, plain):
    assert shown(convert(myst)).get_text().strip() == plain


def test_run_all_rewrites_the_prose_and_unfolds_no_solution(tmp_path):
    chapter = add_chapter(tmp_path, "01_a", QUOTING)
    assert refresh([chapter]) == []
    copy = chapter_copy(read_notebook(chapter.stored), convert)
    code, prose, solution, explanation = copy.cells[2:6]
    sentence = 'It is {} for <img src=x> *a*, "$\\nu$".\n'
    assert shown(prose.outputs[0].data["text/markdown"]).get_text() == sentence.format("0.25")
    for cell in (prose, solution, explanation):
        assert cell.metadata.jupyter.source_hidden
        assert not re.search("42|secret|It is", cell.source.splitlines()[0])
    assert solution.metadata.collapsed

    code.source = code.source.replace("0.25", "0.75")
    prose, solution, explanation = Runner(tmp_path, 1).execute("01_a", copy).cells[3:6]
    assert shown(prose.outputs[0].data["text/markdown"]).get_text() == sentence.format("0.75")
    assert solution.outputs == []
    assert re.match(r"(?s)<details>.*It is 42", explanation.outputs[0].data["text/markdown"])


def test_a_handout_has_its_seed_its_answer_cells_and_no_solution(handout):
    for chapter in find_chapters():
        cells = read_notebook(handout / chapter.stored.name).cells
        options = [line for cell in cells for line in re.findall("(?m)^options =.*", cell.source)]
        assert options == ["options = {'seed': 7}"]
        assert not any(has_tag(cell, "solution") for cell in cells)
        kept = [cell.source for cell in cells if has_tag(cell, "answer", "check")]
        assert kept == [c.source for c in chapter.source.cells if has_tag(c, "answer", "check")]
        assert not re.search(r"image/png|text/html", str([c.get("outputs") for c in cells]))


def test_the_copies_hold_no_myst_and_their_links_lead_somewhere(handout):
    n_links = 0
    for path in handout.rglob("*.ipynb"):
        cells = read_notebook(path).cells
        texts = [cell.source for cell in cells if cell.cell_type == "markdown"]
        texts += [out.data["text/markdown"] for cell in cells for out in cell.get("outputs", ())]
        page = shown("\n\n".join(texts))
        if path.parent == handout:
            assert not re.findall(r"(?m)\{[\w:-]+\}`.*|^[`:]{3,}\{.*", "\n".join(texts))
        for link in page.select("a[href]:not([href^=http], [href^='#'])"):
            name, _, anchor = link["href"].partition("#")
            assert (path.parent / name).is_file(), (path.name, link)
            if anchor.startswith("cell-id="):
                assert anchor.removeprefix("cell-id=") in ids_in(path.parent / name), link
                n_links += 1
    assert n_links > 10


@cache
def ids_in(path):
    return {cell.id for cell in read_notebook(path).cells}


def test_a_built_notebook_in_a_clone_is_not_paired_with_a_script(handout):
    path = str(BOOK_ROOT / "_build" / "notebooks" / "01_data.ipynb")
    config = load_jupytext_configuration_file(str(BOOK_ROOT / "pyproject.toml"))
    assert len(notebook_formats(new_notebook(), config, path)) == 2
    assert len(notebook_formats(read_notebook(handout / "01_data.ipynb"), config, path)) == 1


def test_copies_are_hidden_from_git_and_never_overwritten(tmp_path):
    root, clone = make_book(tmp_path / "source"), tmp_path / "clone"
    subprocess.run(["git", "init", "-q", clone], check=True)
    copy_notebooks(clone / "mine", root=root)
    assert not subprocess.check_output(["git", "ls-files", "-o", "--exclude-standard"], cwd=clone)

    notebook = clone / "mine" / "01_first.ipynb"
    assert "Quaggas" in notebook.read_text()
    notebook.write_text("my answers")
    with pytest.raises(BuildError, match="not empty"):
        copy_notebooks(clone / "mine", root=root)
    assert notebook.read_text() == "my answers"
