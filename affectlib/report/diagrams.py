"""Block diagrams that run from left to right."""

from collections.abc import Iterable, Sequence
from itertools import pairwise, product
from typing import NamedTuple

import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.font_manager import FontProperties
from matplotlib.patches import FancyArrowPatch, FancyBboxPatch
from matplotlib.path import Path
from matplotlib.textpath import text_to_path

from affectlib.report.figures import figure
from affectlib.report.style import COLOURS, INK, PALETTE, WIDTH

# Lengths are in points, before the diagram is shrunk to fit the page.
_FONT, _LINE, _PADDING, _COLUMN_GAP, _ROW_GAP, _LANE, _FRAME = 10, 12.5, 7, 26, 9, 15, 4


class _Block(NamedTuple):
    label: str
    x: float
    y: float
    width: float
    height: float


def diagram(
    *stages: str | Sequence[str],
    name: str,
    caption: str,
    alt: str,
    bypass: Iterable[tuple[str, str]] = (),
    highlight: Iterable[str] = (),
    paper: tuple[int, int] | None = None,
) -> None:
    r"""Show a block diagram.

    Parameters
    ----------
    *stages : str or sequence of str
        From left to right, one block or a stack of them. Stacks of equal size are joined row
        by row, others all to all. Break long labels with ``\n``: a wide diagram is shrunk.
    bypass : iterable of (str, str)
        Further arrows, each from the stage that holds one label to the stage that holds the
        other, passing beneath the rest.
    highlight : iterable of str
        Labels of the blocks to stress.
    name, caption, alt, paper
        As for :func:`figure`.

    Examples
    --------
    ::

        report.diagram(
            ["Audio", "Video", "ECG"], ["SVR"] * 3, "OA matrix", "RVM", ["Arousal", "Valence"],
            bypass=[("ECG", "RVM")], highlight=["OA matrix"],
            name="oa-regression", caption="...", alt="...", paper=(2015, 6),
        )
    """
    columns = _place([[stage] if isinstance(stage, str) else list(stage) for stage in stages])
    blocks = [block for column in columns for block in column]
    stage_of = {block.label: column for column in reversed(columns) for block in column}
    bypass, highlight = list(bypass), set(highlight)
    if unknown := highlight.union(*bypass) - set(stage_of):
        raise ValueError(f"no block is labelled {sorted(unknown)}")

    top = max(block.y + block.height / 2 for block in blocks)
    left, right = -_PADDING, blocks[-1].x + blocks[-1].width / 2 + _PADDING
    low, high = -top - _LANE * len(bypass) - _PADDING, top + _PADDING
    scale = min(1, WIDTH * 72 / (right - left))
    # No wider than its blocks, so that a phone shrinks it no more than it must. The size is
    # rounded so that it does not hang on one version's font metrics.
    width, height = (round(side * scale / 72 + 0.05, 1) for side in (right - left, high - low))
    fig, ax = plt.subplots(figsize=(min(width, WIDTH), height))
    ax.set(position=(0, 0, 1, 1), xlim=(left, right), ylim=(low, high), aspect="equal")
    ax.set_axis_off()

    for block in blocks:
        is_end = block in columns[0] or block in columns[-1]
        colour = COLOURS["muted"] if is_end else PALETTE[0]
        colour = COLOURS.get(block.label.lower(), colour)
        _draw_block(ax, block, colour, scale, stressed=block.label in highlight)
    for before, after in pairwise(columns):
        row_by_row = len(before) == len(after)
        for a, b in zip(before, after, strict=True) if row_by_row else product(before, after):
            # Arrows that meet at a block land apart, in the order in which they set out.
            landing = b.y + (0 if row_by_row else 0.4 * b.height * a.y / top)
            _draw_arrow(ax, [(a.x + a.width / 2, a.y), (b.x - b.width / 2, landing)])
    for lane, (start, end) in enumerate(bypass, start=1):
        tail, head, y = _foot(ax, stage_of[start]), _foot(ax, stage_of[end]), -top - lane * _LANE
        _draw_arrow(ax, [tail, (tail[0], y), (head[0], y), head])
    figure(fig, name, caption=caption, alt=alt, paper=paper)


def _place(stages: list[list[str]]) -> list[list[_Block]]:
    n_lines = max(label.count("\n") + 1 for stage in stages for label in stage)
    columns, left = [], 0.0
    for stage in stages:
        lines = [line for label in stage for line in label.splitlines() if line.strip()]
        width = 2 * _PADDING + max(map(_text_width, lines))
        height = n_lines * _LINE + 1.5 * _PADDING
        levels = [((len(stage) - 1) / 2 - row) * (height + _ROW_GAP) for row in range(len(stage))]
        columns.append(
            [
                _Block(label, left + width / 2, y, width, height)
                for label, y in zip(stage, levels, strict=True)
            ]
        )
        left += width + _COLUMN_GAP
    return columns


def _text_width(line: str) -> float:
    font = FontProperties(size=_FONT)
    return text_to_path.get_text_width_height_descent(line, font, line.count("$") > 1)[0]


def _draw_block(ax: Axes, block: _Block, colour: str, scale: float, *, stressed: bool) -> None:
    label, x, y, width, height = block
    colour, line = (PALETTE[4], 2.5) if stressed else (colour, 1)
    corner, shape = (x - width / 2, y - height / 2), "round,pad=0,rounding_size=4"
    fill = to_rgba(colour, 0.15)
    ax.add_patch(FancyBboxPatch(corner, width, height, shape, fc=fill, ec=colour, lw=line))
    ax.text(x, y, label, ha="center", va="center", fontsize=_FONT * scale)


def _foot(ax: Axes, stage: list[_Block]) -> tuple[float, float]:
    """Return where a bypass meets a stage. A stack is framed, to show that all of it is meant."""
    _, x, y, width, height = stage[-1]
    bottom = y - height / 2
    if len(stage) == 1:
        return x, bottom
    corner, shape = (x - width / 2, bottom), f"round,pad={_FRAME}"
    ax.add_patch(FancyBboxPatch(corner, width, -2 * bottom, shape, fill=False, ec=INK, ls=":"))
    return x, bottom - _FRAME


def _draw_arrow(ax: Axes, points: list[tuple[float, float]]) -> None:
    ax.add_patch(FancyArrowPatch(path=Path(points), arrowstyle="-|>", mutation_scale=9, color=INK))
