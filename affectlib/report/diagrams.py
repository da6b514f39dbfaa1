"""Block diagrams that run from top to bottom, so that they fit a phone."""

from collections.abc import Iterable, Sequence
from itertools import pairwise, product

import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.patches import FancyArrowPatch, Rectangle
from matplotlib.path import Path

from affectlib.report.figures import figure
from affectlib.report.style import COLOURS, INK, PALETTE, WIDTH

# Lengths are in inches.
_LINE, _PADDING, _GAP, _LANE, _WIDEST = 0.17, 0.06, 0.26, 0.12, 1.8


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
        From top to bottom, one block or a row of up to four. Rows of equal length are joined
        block by block, others all to all. Break long labels with ``\n``.
    bypass : iterable of (str, str)
        Further arrows, each from the whole stage that holds one label to the stage that holds
        the other.
    highlight : iterable of str
        Labels of the blocks to stress.
    name, caption, alt, paper
        As for :func:`figure`.
    """
    rows = [[stage] if isinstance(stage, str) else list(stage) for stage in stages]
    bypass, highlight = list(bypass), set(highlight)
    if unknown := highlight.union(*bypass).difference(*rows):
        raise ValueError(f"no block is labelled {sorted(unknown)}")

    half = WIDTH / 2 - _LANE * len(bypass)
    boxes, top = [], _PADDING
    for row in rows:
        pitch = min(2 * half / len(row), _WIDEST)
        height = _LINE * max(label.count("\n") + 1 for label in row) + 2 * _PADDING
        lefts = [(place - len(row) / 2) * pitch + _PADDING / 2 for place in range(len(row))]
        boxes.append([Rectangle((left, top), pitch - _PADDING, height) for left in lefts])
        top += height + _GAP
    bottom = top - _GAP + _PADDING
    fig, ax = plt.subplots(figsize=(WIDTH, bottom))
    ax.set(position=(0, 0, 1, 1), xlim=(-half, WIDTH - half), ylim=(bottom, 0))
    ax.set_axis_off()

    for level, row in enumerate(rows):
        usual = COLOURS["muted"] if level in (0, len(rows) - 1) else PALETTE[0]
        for label, box in zip(row, boxes[level], strict=True):
            colour = PALETTE[4] if label in highlight else COLOURS.get(label.lower(), usual)
            box.set(fc=to_rgba(colour, 0.15), ec=colour, lw=2.5 if label in highlight else 1)
            ax.add_patch(box)
            x, y = box.get_center()
            ax.text(x, y, label, ha="center", va="center")
    for above, below in pairwise(boxes):
        one_to_one = len(above) == len(below)
        for a, b in zip(above, below, strict=True) if one_to_one else product(above, below):
            start, end = a.get_center()[0], b.get_center()[0]
            end += 0.25 * (start - end)  # arrows that meet at a block land apart
            _arrow(ax, [(start, a.get_bbox().y1), (end, b.get_y())])
    for lane, labels in enumerate(bypass):
        first, last = (boxes[[label in row for row in rows].index(True)] for label in labels)
        tail, head = ((row[-1].get_bbox().x1, row[-1].get_center()[1]) for row in (first, last))
        side = half + _LANE * (lane + 0.6)
        _arrow(ax, [tail, (side, tail[1]), (side, head[1]), head])
        frame = first[0].get_bbox().union([box.get_bbox() for box in first]).padded(_PADDING / 2)
        ax.add_patch(Rectangle(frame.p0, frame.width, frame.height, fill=False, ec=INK, ls=":"))
    figure(fig, name, caption=caption, alt=alt, paper=paper)


def _arrow(ax: Axes, points: list[tuple[float, float]]) -> None:
    ax.add_patch(FancyArrowPatch(path=Path(points), arrowstyle="-|>", mutation_scale=9, color=INK))
