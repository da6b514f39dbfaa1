"""Small outputs of a cell: glued text, notes, evidence, and the records that builds read."""

import json
import math
import re
import sys
from collections.abc import Iterator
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
from affectlib.report.records import DIGITS, GLUE_PREFIX, RECORD_TYPE

_glued: list[str] = []


def glue(name: str, value: object, spec: str = "", *, interval: bool = False) -> None:
    """Store text for ``{glue:text}`name``` in this chapter's prose.

    JupyterLab prints the name and the text under the cell; the book does not.

    Parameters
    ----------
    name : str
        Unique within the chapter.
    value : Score, number or str
    spec : str
        A format such as ``".2f"``, ``"+.2f"`` or ``".0%"``. Scores and floats default to
        ``".2f"``. Give no format in the role itself.
    interval : bool
        Write a Score as ``0.69 [0.61, 0.75]``.
    """
    if isinstance(value, Score | Real) and not isinstance(value, Integral):
        spec = spec or ".2f"
        text = _signless_zero(float(value), spec)
        if interval and isinstance(value, Score) and math.isfinite(value.low):
            text += f" [{_signless_zero(value.low, spec)}, {_signless_zero(value.high, spec)}]"
        text = typeset(text)
    else:
        text = format(value, spec)
    _store(name, {GLUE_PREFIX + "text/plain": repr(text), "text/plain": f"{name}: {text}"})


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

    Notes
    -----
    Variables that the block did not reach stay undefined. Let a later block start from
    something that raises again, such as ``table[row, column]``.
    """
    first = len(_glued)
    open_before = _open_figures()
    try:
        yield
    except MissingInputError as missing:
        for number in _open_figures() - open_before:
            sys.modules["matplotlib.pyplot"].close(number)
        note(f"Left out: this {missing}.")
        for name in glue_names:
            if name not in _glued[first:]:
                glue(name, f"({missing})")


def evidence(claim: str, case: str, difference: Score | float, source: Source) -> None:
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
        has no interval, so it settles nothing.
    source : Source
    """
    if claim not in load_claims():
        raise ValueError(f"no claim is called {claim!r}; there are: {', '.join(load_claims())}")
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
    _store(f"affectlib-record-{len(_glued)}", {GLUE_PREFIX + RECORD_TYPE: content})


def _store(name: str, bundle: dict[str, str]) -> None:
    # The output of myst_nb.glue(display=False), without the cost of importing Sphinx.
    _glued.append(name)
    scrapbook = {"name": name, "mime_prefix": GLUE_PREFIX}
    display(bundle, raw=True, metadata={"scrapbook": scrapbook})


def _signless_zero(number: float, spec: str) -> str:
    text = format(number, spec)
    return format(0.0, spec) if math.isfinite(number) and not re.search("[1-9]", text) else text


def _open_figures() -> set[int]:
    pyplot = sys.modules.get("matplotlib.pyplot")
    return set(pyplot.get_fignums()) if pyplot else set()
