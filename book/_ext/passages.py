"""Cut the rendered book into the passages that search.js looks through.

Sphinx's own search ignores numbers, never sees a cell's tables and figures, and fetches its
snippets, which a page opened from disk may not do.
"""

import json
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from bs4 import BeautifulSoup, SoupStrainer, Tag
from sphinx.application import Sphinx

from affectlib.report import records

_FURNITURE = ".headerlink, .toctree-wrapper, .affectlib-frames, summary, script"
_SPOILERS = "details.solution, .tag_check"


class Passage(NamedTuple):
    """One result. If it has a ``name``, only that finds it, and it comes first."""

    url: str
    page: str
    title: str
    prose: str
    rest: str = ""  # lines of code and rows of tables
    name: str = ""


def write_passages(app: Sphinx, error: Exception | None) -> None:
    """Write ``_static/passages.js``."""
    if error:
        return
    urls = [f"{page}.html" for page in sorted(app.env.found_docs)]
    articles = {url: _article(Path(app.outdir, url)) for url in urls}
    titles = {url: _text(article.h1) for url, article in articles.items()}
    passages = list(_paper_items(sorted(Path(app.srcdir, "notebooks").glob("*.ipynb")), titles))
    for url, article in articles.items():
        passages += _teaching_chapters(url, article, titles)
        passages += _cut(url, article, titles[url])
    listed = json.dumps([passage._asdict() for passage in passages], ensure_ascii=False)
    script = Path(app.outdir, "_static", "passages.js")
    script.write_text(f"const PASSAGES = {listed};\n", encoding="utf-8")


def _article(path: Path) -> Tag:
    article = BeautifulSoup(path.read_bytes(), "html.parser", parse_only=SoupStrainer("article"))
    for element in article.select(f"{_FURNITURE}, {_SPOILERS}"):
        element.extract()
    for formula in article.select(".math"):
        tex = formula.get_text().strip()[2:-2]  # within \( and \)
        formula.string = "…" if re.search(r"[\\{^_]", tex) else tex
    return article


def _paper_items(notebooks: list[Path], titles: dict[str, str]) -> Iterator[Passage]:
    """Yield the tables and figures in the index of the papers."""
    for item in records.anchors(notebooks):
        url, label = f"notebooks/{item.chapter}.html", f"{item.kind.capitalize()} {item.number}"
        title, name = f"{label} of the {item.paper} paper", f"{item.paper} paper {label}"
        yield Passage(f"{url}#{item.id}", titles[url], title, item.caption, name=name)


def _teaching_chapters(url: str, article: Tag, titles: dict[str, str]) -> Iterator[Passage]:
    """Yield each chapter that a glossary entry links to, under the entry's term."""
    for definition in article.select("dl.glossary > dd"):
        term = _text(definition.find_previous_sibling("dt"))
        for link in definition.select("a[href*='../notebooks/']"):
            target = posixpath.normpath(posixpath.join(posixpath.dirname(url), str(link["href"])))
            if title := titles.get(target.partition("#")[0]):  # a preview lacks most chapters
                yield Passage(target, title, title, f"{term}: {_text(definition)}", name=term)


def _cut(url: str, article: Tag, page: str) -> list[Passage]:
    """Take a page apart into its sections, figures, glossary entries and API entries."""
    passages = []
    # From the end, so that each part is taken out before the one that holds it is read.
    for part in reversed(article.select("section[id], figure[id], dt[id]")):
        heading = part if part.name == "dt" else part.select_one("h1, h2, h3, h4, h5, strong")
        body = part.find_next_sibling("dd") if part.name == "dt" else part
        if heading is None or body is None:  # a figure with no label stays in its section
            continue
        is_api = "sig" in part.get_attribute_list("class")
        title = str(part["id"]) if is_api else _text(heading).rstrip(".")
        anchor = "" if heading.name == "h1" else f"#{part['id']}"
        heading.extract()
        rest = [code.extract().get_text() for code in body.select("pre")]
        rest += [" · ".join(map(_text, row.extract()(["th", "td"]))) for row in body.select("tr")]
        prose = " ".join(map(_text, body.extract().select("p, figcaption, dt")))
        passages.append(Passage(url + anchor, page, title, prose, "\n".join(rest)))
    return passages[::-1]


def _text(element: Tag | None) -> str:
    return " ".join(element.get_text().split()) if element else ""
