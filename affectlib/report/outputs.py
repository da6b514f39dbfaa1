"""Small outputs of a cell: glued text, notes, evidence, and the records that builds read."""

import itertools
import json
import math
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from html import escape
from numbers import Integral, Real
from typing import Any

from IPython.display import display

from affectlib.corpus import Source
from affectlib.errors import MissingInputError
from affectlib.intervals import Score
from affectlib.report.claims import load_claims
from affectlib.report.layout import NO_MATH, typeset
from affectlib.report.missing import Missing
from affectlib.report.records import DIGITS, GLUE_PREFIX, RECORD_TYPE

#: The text that this run has glued, by name.
glued: dict[str, str] = {}

_record_numbers = itertools.count()
_GLUE_ROLE = re.compile(r"\{glue:text\}`([^`]+)`")
_MARKUP = re.compile(r"[\\`*_<>&$|~#\n]|\][(:]")


def glue(name: str, value: object, spec: str = "", *, interval: bool = False) -> None:
    """Store text for ``{glue:text}`name``` in this chapter's prose.

    JupyterLab prints the name and the text under the cell; the book does not.

    Parameters
    ----------
    name : str
        Unique within the chapter.
    value : Score, number, str or Missing
    spec : str
        A format such as ``".2f"``, ``"+.2f"`` or ``".0%"``. Scores and floats default to
        ``".2f"``. Give no format in the role itself.
    interval : bool
        Write a Score as ``0.69 [0.61, 0.75]``.
    """
    if isinstance(value, Missing):
        text = f"({value})"
    elif isinstance(value, Score | Real) and not isinstance(value, Integral):
        spec = spec or ".2f"
        text = _printed(float(value), spec)
        if interval and isinstance(value, Score) and math.isfinite(value.low):
            text += f" [{_printed(value.low, spec)}, {_printed(value.high, spec)}]"
        text = typeset(text)
    else:
        text = format(value, spec)
    glued[name] = text
    _store(name, {GLUE_PREFIX + "text/plain": repr(text), "text/plain": f"{name}: {text}"})


def direction(
    difference: Score | Missing,
    above: str = "above zero",
    below: str = "below zero",
    unclear: str = "not clearly different from zero",
) -> str | Missing:
    """Return the words for where a difference's whole interval lies, to be glued into prose."""
    if isinstance(difference, Missing):
        return difference
    return above if difference.low > 0 else below if difference.high < 0 else unclear


def prose(markdown: str) -> None:
    """Show Markdown in a notebook, with each ``glue:text`` role filled in from this run."""
    display({"text/markdown": fill(markdown, glued)}, raw=True)


def fill(markdown: str, texts: Mapping[str, str]) -> str:
    """Replace each ``glue:text`` role by its text, which is never read as markup or maths."""

    def literal(role: re.Match[str]) -> str:
        text = texts.get(role[1], "(not computed yet)")
        if not _MARKUP.search(text):
            return text
        return "<code>" + re.sub(r"[\W_]", lambda sign: f"&#{ord(sign[0])};", text) + "</code>"

    return _GLUE_ROLE.sub(literal, markdown)


def note(text: str) -> None:
    """Show a short plain-text remark, such as which data a chapter runs on."""
    html = f'<p class="affectlib-note {NO_MATH}"><em>{escape(text)}</em></p>'
    show(html, text)


@contextmanager
def attempt(*glue_names: str) -> Iterator[None]:
    """Run a block; if an input is absent, show a "needs ..." note in its place and go on.

    Parameters
    ----------
    *glue_names : str
        Every name that the block glues. Those it did not reach are glued as "(needs ...)", so
        the prose still builds.
    """
    for name in glue_names:
        glued.pop(name, None)
    try:
        yield
    except MissingInputError as missing:
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            pyplot.close("all")  # or the notebook would show a half-drawn figure
        note(f"Left out: this {missing}.")
        for name in glue_names:
            if name not in glued:
                glue(name, Missing(missing.what))


def evidence(claim: str, case: str, difference: Score | float | Missing, source: Source) -> None:
    """Hand one comparison to the ledger of claims. The cell shows nothing.

    Parameters
    ----------
    claim : str
        An id in ``data_manifest/claims.toml``.
    case : str
        What was compared, in a few words: ``"arousal"``, ``"valence, RVM front end"``. The
        ledger prints it, and weighs all the cases of a claim on one corpus together.
    difference : Score or float
        A paired difference, such as ``better - worse``; positive supports the claim. A float
        has no interval, so it settles nothing. A :class:`Missing` one is passed over.
    source : Source
    """
    if claim not in load_claims():
        raise ValueError(f"no claim is called {claim!r}; there are: {', '.join(load_claims())}")
    if not isinstance(difference, Missing):
        record("evidence", claim=claim, case=case, source=origin(source), **rounded(difference))


def origin(source: Source) -> dict[str, str]:
    """Return what a record keeps of a source: nothing that names a recording."""
    return {name: getattr(source, name) for name in ("name", "kind", "release", "labels")}


def rounded(value: Score | float, digits: int = DIGITS) -> dict[str, float | None]:
    """Return ``value``, ``low`` and ``high`` as they are stored; None where there is none."""
    limits = (value.low, value.high) if isinstance(value, Score) else (math.nan, math.nan)
    numbers = zip(("value", "low", "high"), (float(value), *limits), strict=True)
    return {key: round(x, digits) + 0.0 if math.isfinite(x) else None for key, x in numbers}


def show(html: str, text: str) -> None:
    """Display HTML, with plain text for front ends that have none."""
    display({"text/html": html, "text/plain": text}, raw=True)


def record(kind: str, **fields: Any) -> None:
    """Leave data in the cell's output for :mod:`affectlib.report.records`.

    It travels as hidden glue, which nbval compares and MyST-NB and JupyterLab do not show.
    """
    content = json.dumps({"kind": kind, **fields}, separators=(",", ":"), allow_nan=False)
    _store(f"affectlib-record-{next(_record_numbers)}", {GLUE_PREFIX + RECORD_TYPE: content})


def _store(name: str, bundle: dict[str, str]) -> None:
    # The output of myst_nb.glue(display=False), without the cost of importing Sphinx.
    scrapbook = {"name": name, "mime_prefix": GLUE_PREFIX}
    display(bundle, raw=True, metadata={"scrapbook": scrapbook})


def _printed(number: float, spec: str) -> str:
    """Format a number. One that rounds to zero has no sign."""
    text = format(number, spec)
    return text.lstrip("+-") if math.isfinite(number) and not re.search("[1-9]", text) else text
