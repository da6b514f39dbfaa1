"""The benchmark command's arithmetic and page. Nothing here depends on a time."""

from tests.benchmarks.__main__ import main, with_sections
from tests.benchmarks.harness import NO_MEMORY, Comparison, Result, measure
from tests.benchmarks.summary import summary_table


def test_the_summary_sets_each_headline_against_its_first_peer():
    results = [Result("ours", 2.0), Result("peer", 10.0), Result("slow", 100.0)]
    lines = summary_table([Comparison("small", results), Comparison("large", results, "Fit")])
    assert lines.splitlines()[2:] == ["| Fit | 2.00 | peer | 5.0x |"]


def test_a_run_that_cannot_fit_in_memory_is_left_out():
    assert measure("peer", lambda: 1 / 0, needs=1e18).note == NO_MEMORY


def test_the_command_writes_a_page(tmp_path):
    main(["--cases", "arff", "--sizes", "tenth", "--out", str(tmp_path / "page.md")])
    page = (tmp_path / "page.md").read_text(encoding="utf-8")
    assert "## Reading ARFF" in page
    assert "| liac-arff |" in page


def test_a_slow_case_renews_only_its_own_section():
    page = "# Page\n\n## A\n\nOld.\n\n| 1 |\n\n## B\n\nKept.\n\n## End\n\nText.\n"
    assert with_sections(page, {"A": "New."}) == page.replace("Old.\n\n| 1 |", "New.")
