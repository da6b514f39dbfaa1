"""Set a table's record as HTML, plain text or LaTeX."""

import re
from html import escape
from typing import Any, NamedTuple

from affectlib.report.papers import CLASSES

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
    role: str = "number"  # or label, text, needs, published: the CSS class
    span: int = 1

    @property
    def is_words(self) -> bool:
        return self.role in ("label", "text")

    def __str__(self) -> str:
        return f"{self.text} {self.small}".strip()


_Lines = list[list[_Box]]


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
    head, body = _arrange(table)
    markup = (
        '<div class="affectlib-scroll" style="overflow-x:auto" tabindex="0" role="group" '
        f'aria-label="{escape(table["label"] or "Table")}"><table style="table-layout:auto">\n'
        f"<thead>{_html_lines(head, 'col')}</thead>\n<tbody>{_html_lines(body, 'row')}</tbody>"
        "</table></div>"
    )
    return captioned(table["anchor"], table["label"], table["caption"], markup, "table")


def as_text(table: Record) -> str:
    """Return the table in aligned plain text."""
    head, body = _arrange(table)
    lines = [
        [text for box in line for text in (str(box), *[""] * (box.span - 1))]
        for line in head + body
    ]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    aligned = ("  ".join(map(str.ljust, line, widths, strict=True)).rstrip() for line in lines)
    return "\n".join([full_caption(table), *aligned])


def as_latex(table: Record) -> str:
    """Return a ``table`` environment that shrinks to fit the line."""
    head, body = _arrange(table)
    alignment = "".join(("l" if box.is_words else "r") * box.span for box in (body or head)[0])
    return "\n".join(
        [
            r"% Needs \usepackage{booktabs,graphicx}",
            r"\begin{table}",
            r"\centering\small",
            rf"\caption{{{full_caption(table).translate(_LATEX)}}}",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{alignment}}}",
            r"\toprule",
            *map(_latex_line, head),
            r"\midrule",
            *map(_latex_line, body),
            r"\bottomrule",
            r"\end{tabular}}",
            "\\end{table}\n",
        ]
    )


def _arrange(table: Record) -> tuple[_Lines, _Lines]:
    """Return the lines of the head and the body. The two classes get a line each."""
    lines: dict[_Box, dict[str, Record]] = {}
    for cell in table["cells"]:
        split = _CLASS_SUFFIX.fullmatch(cell["column"]) if "paper" in table else None
        column, class_name = split.groups() if split else (cell["column"], "")
        lines.setdefault(_Box(cell["row"], class_name, "label"), {})[column] = cell
    columns, parts = next(iter(lines.values())), table.get("parts", [])
    span = len(parts) or 1

    head = [[_Box(table["corner"], role="label")]]
    for column in columns:
        is_text = any(isinstance(cells[column].get("value"), str) for cells in lines.values())
        head[0].append(_Box(column, role="text" if is_text else "number", span=span))
    if parts:
        head.append([_Box("", role="label"), *[_Box(*part) for part in parts] * len(columns)])
    body = [
        [label, *(box for cell in cells.values() for box in _boxes(cell, table)[:span])]
        for label, cells in lines.items()
    ]
    return head, body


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


def _html_lines(lines: _Lines, scope: str) -> str:
    return "\n".join(f"<tr>{''.join(_html_box(b, scope) for b in line)}</tr>" for line in lines)


def _html_box(box: _Box, scope: str) -> str:
    tag = "th" if box.text and (scope == "col" or box.role == "label") else "td"
    attributes = f' scope="{scope}"' * (tag == "th") + f' colspan="{box.span}"' * (box.span > 1)
    attributes += ' style="text-align:left"' * box.is_words  # JupyterLab has no book CSS
    if scope == "row" and box.role in ("number", "published"):
        box = box._replace(text=typeset(box.text), small=typeset(box.small))
    small = f"<br><small>{escape(box.small)}</small>" if box.small else ""
    classes = box.role + " wide" * (len(box.text) > _LONG_TEXT)
    return f'<{tag} class="{classes}"{attributes}>{escape(box.text)}{small}</{tag}>'


def _latex_line(line: list[_Box]) -> str:
    texts = []
    for box in line:
        text = box.text.translate(_LATEX)
        if box.small:
            text += rf" {{\scriptsize {box.small.translate(_LATEX)}}}"
        texts.append(rf"\multicolumn{{{box.span}}}{{c}}{{{text}}}" if box.span > 1 else text)
    return " & ".join(texts) + r" \\"
