import doctest

from affectlib.resources import BOOK_ROOT


def test_the_examples_in_the_manual_give_what_they_show():
    page = BOOK_ROOT / "book" / "manual" / "estimators.md"
    result = doctest.testfile(str(page), module_relative=False, encoding="utf-8")
    assert result.attempted > 30
    assert not result.failed
