"""Set a table's record as HTML, plain text or LaTeX."""

import re
from collections.abc import Callable
from html import escape
from typing import TYPE_CHECKING, Any, NamedTuple

from affectlib.report.papers import CLASSES

if TYPE_CHECKING:
    import pandas as pd

#: A table or figure as it is stored in a notebook.
type Record = dict[str, Any]

#: Classes that keep MathJax from reading users' text as mathematics.
NO_MATH = "tex2jax_ignore mathjax_ignore"

_CLASS_SUFFIX = re.compile(rf"(.+) (\((?:{'|'.join(CLASSES.values())})\))")
_LATEX = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        # After a line break, a bare [ or * would be read as the break's option.
        "[": "{[}",
        "]": "{]}",
        "*": "{*}",
        "\n": " ",
        "\r": " ",
        "\N{EN DASH}": "--",
        "\N{DAGGER}": r"\dag{}",
        "\N{MINUS SIGN}": "$-$",
        "\N{GREATER-THAN OR EQUAL TO}": r"$\geq$",
        "\N{LESS-THAN OR EQUAL TO}": r"$\leq$",
    }
)
_LONG_TEXT = 24  # characters; a longer cell is kept from being squeezed on a phone
_BLANK = "\N{EN DASH}"


class _Box(NamedTuple):
    text: str
    small: str = ""
    role: str = "number"  # or heading, label, text, needs, published: the CSS class


def captioned(anchor: str, label: str, caption: str, body: str, kind: str) -> str:
    """Wrap HTML in a figure element whose caption is plain text."""
    heading = f"<strong>{escape(label)}.</strong> " if label else ""
    caption = f"<figcaption>{heading}{escape(caption)}</figcaption>"
    content = caption + body if kind == "table" else body + caption
    return (
        f'<figure class="affectlib-{kind} {NO_MATH}" id="{escape(anchor)}" style="margin:0">'
        f"{content}</figure>"
    )


def full_caption(record: Record) -> str:
    """Return the label and the caption as one line."""
    return ". ".join(filter(None, (record["label"], record["caption"])))


def heading(name: str) -> str:
    """Capitalise a name for a column or a legend, unless it has capitals of its own."""
    return name.capitalize() if name.islower() else name


def typeset(numbers: str) -> str:
    """Give printed numbers true minus signs, and keep an interval on one line."""
    return numbers.replace("-", "\N{MINUS SIGN}").replace(", ", ",\N{NO-BREAK SPACE}")


def decimals(number: str) -> int:
    """Count the digits after the point of a printed number."""
    return len(number.partition(".")[2])


def as_html(table: Record) -> str:
    """Return the table with its caption. It scrolls sideways, with or without the book's CSS."""
    markup = _grid(table, _html).to_html(escape=False, border=0, justify="inherit")
    markup = re.sub(r">\n *<", "><", markup)
    markup = markup.replace('class="dataframe"', 'style="table-layout:auto"', 1)  # for JupyterLab
    scroller = (
        '<div class="affectlib-scroll" style="overflow-x:auto" tabindex="0" role="group" '
        f'aria-label="{escape(table["label"] or "Table")}">{markup}</div>'
    )
    return captioned(table["anchor"], table["label"], table["caption"], scroller, "table")


def as_text(table: Record) -> str:
    """Return the table in aligned plain text."""
    grid = _grid(table, lambda box: f"{box.text} {box.small}".strip())
    return f"{full_caption(table)}\n{grid.to_string()}"


def as_latex(table: Record) -> str:
    """Return a ``table`` environment that shrinks to fit the line."""
    grid = _grid(table, _latex)
    tabular = grid.to_latex(column_format="l" + "r" * grid.shape[1], multicolumn_format="c")
    return "\n".join(
        [
            r"% Needs \usepackage{booktabs,graphicx}",
            r"\begin{table}",
            r"\centering\small",
            rf"\caption{{{full_caption(table).translate(_LATEX)}}}",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            tabular.rstrip() + "}",
            "\\end{table}\n",
        ]
    )


def _grid(table: Record, write: Callable[[_Box], str]) -> pd.DataFrame:
    """Arrange the cells, each as ``write`` sets it. The two classes get a line each."""
    import pandas as pd

    lines: dict[str, dict[tuple[str, ...], str]] = {}
    parts: list[tuple[str, ...]] = [
        (write(_Box(text, small, "heading")),) for text, small in table.get("parts", [])
    ]
    for cell in table["cells"]:
        split = _CLASS_SUFFIX.fullmatch(cell["column"]) if "paper" in table else None
        column, class_name = split.groups() if split else (cell["column"], "")
        line = lines.setdefault(write(_Box(cell["row"], class_name, "label")), {})
        for part, box in zip(parts or [()], _boxes(cell, table), strict=False):
            line[write(_Box(column, role="heading")), *part] = write(box)
    grid = pd.DataFrame(list(lines.values()), index=list(lines))
    corner = write(_Box(table["corner"], role="label")) if table["corner"] else None
    if not parts:
        grid.columns = pd.Index([key[0] for key in grid.columns], name=corner)
    else:
        grid.columns = pd.MultiIndex.from_tuples(map(tuple, grid.columns), names=[corner, None])
    return grid


def _boxes(cell: Record, table: Record) -> list[_Box]:
    """Return our value, the published one and their difference."""
    if cell["status"] != "computed" and "shown" not in cell:
        ours = _Box(cell["status"], role="needs")
    elif isinstance(cell.get("value"), str):
        ours = _Box(cell["value"], role="text")
    else:
        ours = _Box(*cell.get("shown", [_BLANK]))
    published, difference = cell.get("published", ""), _BLANK
    if "difference" in cell:
        difference = f"{cell['difference']:+.{decimals(published)}f}{table['mark']}"
    return [ours, _Box(published, role="published"), _Box(difference)]


def _html(box: _Box) -> str:
    if box.role in ("number", "published"):
        box = box._replace(text=typeset(box.text), small=typeset(box.small))
    small = f"<br><small>{escape(box.small)}</small>" if box.small else ""
    classes = box.role + " wide" * (len(box.text) > _LONG_TEXT)
    style = ' style="text-align:left"' * (box.role in ("label", "text"))  # for JupyterLab
    return f'<div class="{classes}"{style}>{escape(box.text)}{small}</div>'


def _latex(box: _Box) -> str:
    small = rf" {{\scriptsize {box.small.translate(_LATEX)}}}" if box.small else ""
    return box.text.translate(_LATEX) + small
