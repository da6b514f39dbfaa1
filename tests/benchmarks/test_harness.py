"""The benchmark command's arithmetic and page. Nothing here depends on a time."""

from tests.benchmarks.__main__ import goals_table, main
from tests.benchmarks.harness import NO_MEMORY, Comparison, Result, Section, measure


def test_a_goal_is_met_or_missed_against_the_first_peer():
    results = [Result("ours", 2.0), Result("peer", 10.0), Result("slow", 100.0)]
    comparisons = [Comparison("easy", results, 5), Comparison("hard", results, 6)]
    lines = goals_table([(Section("Fit", "", "", list), comparisons)]).splitlines()
    assert lines[2:] == [
        "| Fit: easy | peer | 5.0x | 5x, met |",
        "| Fit: hard | peer | 5.0x | 6x, **not met** |",
    ]


def test_a_run_that_cannot_fit_in_memory_is_left_out():
    assert measure("peer", lambda: 1 / 0, needs=1e18).note == NO_MEMORY


def test_the_command_writes_a_page(tmp_path):
    main(["--cases", "arff", "--sizes", "tenth", "--out", str(tmp_path / "page.md")])
    page = (tmp_path / "page.md").read_text(encoding="utf-8")
    assert "## Reading ARFF" in page
    assert "| liac-arff |" in page
