"""Rewrite the book's MyST as the plain Markdown that JupyterLab shows."""

import posixpath
import re
import textwrap
from collections.abc import Collection, Mapping

from pybtex.database import Entry

_CITATION = re.compile(r"\{cite:([tp])\}`([^`]+)`")
_TERM = re.compile(r"\{term\}`([^`<]+?)(?:\s*<([^`]*)>)?`")
_DIRECTIVE = re.compile(r"^(`{3,}|:{3,})\{(warning|note|tip|glossary)\}\n(.*?)\n\1$", re.M | re.S)
_LOCAL_LINK = re.compile(r"\[([^][]+)\]\(([\w./-]+\.(?:md|ipynb))(?:#([^)]*))?\)")


def plain_markdown(
    text: str, folder: str, pages: Collection[str], references: Mapping[str, Entry]
) -> str:
    """Convert the text of a file in the book's ``folder``. Only ``pages`` can be linked to."""

    def link(found: re.Match[str]) -> str:
        label, path, anchor = found.groups()
        target = posixpath.normpath(f"{folder}/{path}")
        if target.endswith(".md") and target not in pages:
            return label
        address = posixpath.relpath(copy_path(target), "." if folder == "notebooks" else folder)
        fragment = f"#cell-id={anchor}" if anchor and target in pages else ""
        return f"[{label}]({address}{fragment})"

    glossary = posixpath.relpath("book/glossary.md", folder)
    text = _DIRECTIVE.sub(lambda found: _directive(found[2], found[3]), text)
    text = _TERM.sub(lambda found: f"[{found[1]}]({glossary}#{slug(found[2] or found[1])})", text)
    text = _LOCAL_LINK.sub(link, text)
    return _CITATION.sub(lambda found: _cite(found[1], found[2], references), text)


def copy_path(path: str) -> str:
    """Return where a chapter or page of the book lies in a folder of copies."""
    return posixpath.splitext(path.removeprefix("notebooks/"))[0] + ".ipynb"


def slug(heading: str) -> str:
    """Return MyST's anchor for a heading."""
    return "-".join(re.sub(r"[^\w\s-]", "", heading.lower(), flags=re.ASCII).split())


def _directive(kind: str, body: str) -> str:
    if kind == "glossary":  # each term becomes a heading
        return re.sub(r"(?m)^  ", "", re.sub(r"(?m)^(?=\S)", "## ", body.removeprefix(":sorted:")))
    return textwrap.indent(f"**{kind.capitalize()}**\n\n{body}", "> ", lambda line: True)


def _cite(form: str, keys: str, references: Mapping[str, Entry]) -> str:
    """Write ``Lin (1989)`` for the form ``t``, and ``(Lin, 1989)`` for ``p``."""
    works = []
    for key in keys.split(","):
        entry = references[key.strip()]
        names = [" ".join(person.last_names) for person in entry.persons["author"]]
        many = len(names) > 2 or "others" in names
        authors, year = f"{names[0]} et al." if many else " and ".join(names), entry.fields["year"]
        work = f"{authors} ({year})" if form == "t" else f"{authors}, {year}"
        doi = entry.fields.get("doi")
        works.append(f"[{work}](https://doi.org/{doi})" if doi else work)
    return ", ".join(works) if form == "t" else f"({'; '.join(works)})"
