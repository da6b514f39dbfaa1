"""Show figures and sliders with a caption and alt text, and export them as PDF."""

import base64
import io
import re
import textwrap
from collections.abc import Callable, Iterable
from html import escape
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.transforms import Bbox
from PIL import Image, PngImagePlugin

from affectlib.corpus import Source
from affectlib.report import layout, outputs, papers, runs
from affectlib.report.style import INK, literal

_CSS_PIXELS_PER_INCH = 120
_FIGURE_DPI, _SLIDER_DPI = 200, 150
_LINE_HEIGHT, _CHARACTERS_PER_INCH = 0.19, 11  # of the line that names the data
_MAX_SLIDER_VALUES = 40
_SLIDER_SCRIPT = Path(__file__).with_name("slider.js").read_text(encoding="utf-8")


def figure(
    fig: Figure,
    name: str,
    *,
    caption: str,
    alt: str,
    source: Source | str | None = None,
    paper: tuple[int, int] | None = None,
) -> None:
    """Show a figure and close it. In a build, also write ``<export>/<name>.pdf``.

    Parameters
    ----------
    fig : Figure
        ``report.WIDTH`` inches wide, so that it reads on a phone.
    name : str
        Letters, digits, hyphens and underscores; unique in the book.
    caption : str
        Plain text. The data is added to it.
    alt : str
        What the picture shows, for a reader who cannot see it.
    source : Source or str, optional
        The data, which is named inside the image too. Give text where there is no corpus, such
        as ``"a simulated toy"``. Leave it out only if the figure shows no data.
    paper : (int, int), optional
        The paper and the number of the figure that this one stands for, for the index.
    """
    record = _record(name, caption, source, paper)
    _show(record, _image(fig, source, alt, _FIGURE_DPI, export_as=name), "figure")


def slider(
    draw: Callable[[Any], Figure],
    values: Iterable[Any],
    *,
    name: str,
    label: str,
    alt: str,
    source: Source | str | None = None,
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
        export_as = name if position == start else None
        image = _image(draw(value), source, f"{alt} {label}: {text}.", _SLIDER_DPI, export_as)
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
    name: str, caption: str, source: Source | str | None, paper: tuple[int, int] | None
) -> layout.Record:
    if not re.fullmatch(r"[A-Za-z0-9_-]+", name):
        raise ValueError(f"a figure's name takes letters, digits, - and _, not {name!r}")
    title = caption.rstrip(".")
    source = papers.describe(source) if isinstance(source, Source) else source
    data = f" Data: {source}." if source else ""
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


def _data_name(source: Source | str | None) -> str:
    if not isinstance(source, Source):
        return f"Data: {source}" if source else ""
    if source.kind != "simulated":
        return f"Data: {source.name}"
    return "Simulated data" + f", not the real {source.name}" * (source.name in papers.CORPORA)


def _write_above(fig: Figure, text: str) -> Bbox:
    """Write a text above the figure. Return the area that holds both, in inches."""
    width, height = fig.get_size_inches()
    lines = textwrap.wrap(literal(text), round(width * _CHARACTERS_PER_INCH))
    fig.text(0.01, 1.01, "\n".join(lines), va="bottom", color=INK, weight="bold", in_layout=False)
    return Bbox.from_bounds(0, 0, width, 1.01 * height + _LINE_HEIGHT * len(lines))


def _image(
    fig: Figure, source: Source | str | None, alt: str, dpi: int, export_as: str | None
) -> str:
    """Return an ``img`` element holding the figure as a palette PNG, and close the figure."""
    if not alt.strip():
        raise ValueError("a figure needs alt text")
    area = _write_above(fig, data_name := _data_name(source))
    if export_as and (folder := runs.export_folder()):
        fig.savefig(folder / f"{export_as}.pdf", bbox_inches=area, metadata={"CreationDate": None})
    pixels, png = io.BytesIO(), io.BytesIO()
    fig.savefig(pixels, format="tiff", dpi=dpi, facecolor="white", bbox_inches=area)
    plt.close(fig)
    points = min(
        (t.get_fontproperties().get_size() for t in fig.findobj(Text) if t.get_text()), default=10
    )
    info = PngImagePlugin.PngInfo()
    info.add_text("Source", data_name)
    # Maximum coverage keeps white white, and keeps the colours of thin lines.
    image = Image.open(pixels).convert("RGB").quantize(128, Image.Quantize.MAXCOVERAGE)
    image.save(png, "png", pnginfo=info)
    width, height = (round(side * _CSS_PIXELS_PER_INCH) for side in area.size)
    return (
        f'<img alt="{escape(alt)}" width="{width}" height="{height}" '
        f'data-lettering="{points / 72 * _CSS_PIXELS_PER_INCH:.1f}" '
        'style="max-width:100%;height:auto" '
        f'src="data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}">'
    )
