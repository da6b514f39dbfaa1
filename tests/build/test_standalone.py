import re
import subprocess

import pytest
from bs4 import BeautifulSoup
from jupytext.config import load_jupytext_configuration_file, notebook_formats
from markdown_it import MarkdownIt
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from affectlib import report
from affectlib.build import BuildError, copy_notebooks
from affectlib.build.chapters import find_chapters, read_notebook
from affectlib.build.standalone import read_references, standalone
from affectlib.cli import main
from affectlib.resources import BOOK_ROOT
from tests.build.toy import make_book

REFERENCES = read_references(BOOK_ROOT)


def converted(*cells):
    return standalone(new_notebook(cells=list(cells)), REFERENCES).cells


@pytest.mark.parametrize(
    ("myst", "plain"),
    [
        ("{cite:t}`tipping2003`", "Tipping and Faul (2003)"),
        ("{cite:p}`tipping2001,valstar2016`", "(Tipping, 2001; Valstar et al., 2016)"),
        ("{cite:t}`huang2015`", "Huang et al. (2015)"),
        ("{term}`SCF` and {term}`its\nframes <frame>`", "SCF and its\nframes"),
        ("```{warning}\nOne\ntwo\n```", "Warning\nOne\ntwo"),
        ("See [the\ndata](../book/manual/data.md#top)", "See the\ndata (book/manual/data.md)"),
    ],
)
def test_myst_reads_as_plain_markdown(myst, plain):
    [cell] = converted(new_markdown_cell(myst))
    page = BeautifulSoup(MarkdownIt().render(cell.source), "html.parser")
    assert page.get_text().strip() == plain


@pytest.mark.parametrize(
    "text", ["+0.21 [−0.04, +0.39]", "it's", "<img src=x>", "![a](b.png)", "*a* _b_ `c` \\&amp;"]
)
def test_glued_text_is_written_in_and_stays_text(text, monkeypatch):
    code = new_code_cell()

    def display(data, raw, metadata):
        code.outputs.append(new_output("display_data", data, metadata=metadata))

    monkeypatch.setattr("affectlib.report.outputs.display", display)
    report.glue("gain", text)
    cell, _ = converted(new_markdown_cell("It is {glue:text}`gain`."), code)
    sentence, caveat = BeautifulSoup(MarkdownIt().render(cell.source), "html.parser").select("p")
    assert sentence.get_text() == f"It is {text}."
    assert "do not change" in caveat.get_text()


def test_solutions_are_folded_and_their_first_lines_tell_nothing():
    tagged = {"tags": ["solution"]}
    work, code, prose = converted(
        new_code_cell("work"),
        new_code_cell("answer", metadata=tagged),
        new_markdown_cell("answer", metadata=tagged),
    )
    assert not work.metadata
    assert code.metadata.jupyter.source_hidden and code.metadata.collapsed
    assert code.source.splitlines() == ["# Solution", "answer"]
    assert prose.source.startswith("<details>")


def test_a_built_notebook_in_a_clone_is_not_paired_with_a_script():
    path = str(BOOK_ROOT / "_build" / "notebooks" / "01_data.ipynb")
    config = load_jupytext_configuration_file(str(BOOK_ROOT / "pyproject.toml"))
    assert len(notebook_formats(new_notebook(), config, path)) == 2
    assert len(notebook_formats(standalone(new_notebook(), REFERENCES), config, path)) == 1


def test_the_copies_of_the_chapters_hold_no_myst_and_no_solution(tmp_path):
    assert main(["notebooks", str(tmp_path), "--no-solutions"]) == 0
    for chapter in find_chapters():
        cells = read_notebook(tmp_path / chapter.stored.name).cells
        prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
        assert not re.findall(r"\{[\w:-]+\}`.*|^[`:]{3,}\{.*|\]\(\.\./.*", prose, re.MULTILINE)
        assert not any("solution" in cell.metadata.get("tags", ()) for cell in cells)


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
