"""Show figures and sliders with a caption and alt text, and export them as PDF."""

import base64
import io
import re
from collections.abc import Callable, Iterable
from html import escape
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.figure import Figure
from PIL import Image

from affectlib.corpus import Source
from affectlib.report import layout, outputs, papers, runs

_CSS_PIXELS_PER_INCH = 100
_FIGURE_DPI, _SLIDER_DPI = 150, 110
_MAX_SLIDER_VALUES = 40
_SLIDER_SCRIPT = Path(__file__).with_name("slider.js").read_text(encoding="utf-8")


def figure(
    fig: Figure,
    name: str,
    *,
    caption: str,
    alt: str,
    source: Source | None = None,
    paper: tuple[int, int] | None = None,
) -> None:
    """Show a figure and close it. In a build, also write ``<export>/<name>.pdf``.

    Parameters
    ----------
    fig : Figure
        At most 7 inches wide. The style lays it out: do not call ``tight_layout``.
    name : str
        Letters, digits, hyphens and underscores; unique in the book.
    caption : str
        Plain text. The data is added to it.
    alt : str
        What the picture shows, for a reader who cannot see it.
    source : Source, optional
        Leave it out only if the figure rests on no recordings.
    paper : (int, int), optional
        The paper and the number of the figure that this one stands for, for the index.
    """
    record = _record(name, caption, source, paper)
    _export(fig, name)
    _show(record, _image(fig, alt, _FIGURE_DPI), "figure")


def slider(
    draw: Callable[[Any], Figure],
    values: Iterable[Any],
    *,
    name: str,
    label: str,
    alt: str,
    source: Source | None = None,
    caption: str = "",
    start: int = 0,
    paper: tuple[int, int] | None = None,
) -> None:
    """Show one figure for each value, behind a slider that works offline and in JupyterLab.

    Where scripts do not run, as in an untrusted notebook, the starting figure is shown and the
    others are folded away beneath it. Only the starting figure is exported.

    Parameters
    ----------
    draw : callable
        Returns the Figure for a value. Fix its axis limits, so that only the data moves.
    values : iterable
        Numbers or text, at most 40. Each costs about 0.1 s and 15 kB, so 8 to 12 is usual.
    label : str
        What the slider sets, with its unit: ``"Delay (s)"``.
    start : int
        The position of the value shown first.
    name, alt, source, caption, paper
        As for :func:`figure`.
    """
    values = list(values)
    if not 0 <= start < len(values) <= _MAX_SLIDER_VALUES:
        raise ValueError(f"a slider takes 1 to {_MAX_SLIDER_VALUES} values, and starts at one")
    record = _record(name, caption or alt, source, paper)
    frames = []
    for position, value in enumerate(values):
        text = f"{value:zg}" if isinstance(value, float) else str(value)
        fig = draw(value)
        if position == start:
            _export(fig, name)
        image = _image(fig, f"{alt} {label}: {text}.", _SLIDER_DPI)
        frames.append(
            f'<div data-position="{position}" data-value="{escape(text)}">{image}'
            f"<p>{escape(label)}: {escape(text)}</p></div>\n"
        )
    first = frames.pop(start)
    body = (
        f'<div class="affectlib-frames" data-label="{escape(label)}">{first}'
        f"<details><summary>The other values</summary>{''.join(frames)}</details></div>"
        f"<script>{_SLIDER_SCRIPT}</script>"
    )
    _show(record, body, "slider")


def _record(
    name: str, caption: str, source: Source | None, paper: tuple[int, int] | None
) -> layout.Record:
    if not re.fullmatch(r"[A-Za-z0-9_-]+", name):
        raise ValueError(f"a figure's name takes letters, digits, - and _, not {name!r}")
    title = caption.rstrip(".")
    data = f" Data: {papers.describe(source)}." if source else ""
    record = {"name": name, "anchor": f"figure-{name}", "label": "", "caption": f"{title}.{data}"}
    if paper is None:
        return record
    return record | {
        "anchor": f"figure-{paper[0]}-{paper[1]}",
        "label": f"After Figure {paper[1]} of the {paper[0]} paper",
        "paper": list(paper),
        "title": title.partition(". ")[0],
    }


def _show(record: layout.Record, body: str, kind: str) -> None:
    html = layout.captioned(record["anchor"], record["label"], record["caption"], body, kind)
    outputs.show(html, layout.full_caption(record))
    outputs.record("figure", **record)


def _export(fig: Figure, name: str) -> None:
    if folder := runs.export_folder():
        fig.savefig(folder / f"{name}.pdf", metadata={"CreationDate": None})


def _image(fig: Figure, alt: str, dpi: int) -> str:
    """Return an ``img`` element holding the figure as a palette PNG, and close the figure."""
    if not alt.strip():
        raise ValueError("a figure needs alt text")
    pixels, png = io.BytesIO(), io.BytesIO()
    fig.savefig(pixels, format="tiff", dpi=dpi, facecolor="white")
    plt.close(fig)
    # Maximum coverage keeps white white, and keeps the colours of thin lines.
    Image.open(pixels).convert("RGB").quantize(128, Image.Quantize.MAXCOVERAGE).save(png, "png")
    width, height = (round(side * _CSS_PIXELS_PER_INCH) for side in fig.get_size_inches())
    return (
        f'<img alt="{escape(alt)}" width="{width}" height="{height}" '
        'style="max-width:100%;height:auto" tabindex="-1" '
        f'src="data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}">'
    )
