import doctest

from affectlib.resources import BOOK_ROOT


def test_the_examples_in_the_manual_give_what_they_show():
    page = (BOOK_ROOT / "book" / "manual" / "estimators.md").read_text(encoding="utf-8")
    examples = doctest.DocTestParser().get_doctest(page.replace("```", ""), {}, "page", None, 0)
    result = doctest.DocTestRunner().run(examples)
    assert result.attempted > 30
    assert not result.failed
