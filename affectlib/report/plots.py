"""The book's two commonest plots. Each returns its Figure, for :func:`report.figure`."""

from collections.abc import Mapping
from itertools import cycle
from typing import cast

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from affectlib.intervals import Score
from affectlib.report.layout import heading
from affectlib.report.style import COLOURS, PALETTE, WIDTH


def plot_traces(
    times: np.ndarray,
    gold: np.ndarray,
    predictions: Mapping[str, np.ndarray],
    *,
    dimension: str = "rating",
    ax: Axes | None = None,
) -> Figure:
    """Plot predictions against the gold standard.

    Parameters
    ----------
    times : ndarray of shape (n_frames,)
        In seconds.
    gold : ndarray of shape (n_frames,)
    predictions : mapping of label to ndarray of shape (n_frames,)
        The last one takes the dimension's colour and lies on top.
    dimension : str
        Labels the vertical axis.
    ax : Axes, optional
        By default a new figure is made.
    """
    ax = ax or plt.subplots(figsize=(WIDTH, 2.6))[1]
    ax.plot(times, gold, color=COLOURS["gold"], label="Gold standard")
    others = cycle(PALETTE[2:])
    for position, (label, trace) in enumerate(predictions.items(), start=1):
        last = position == len(predictions)
        colour = COLOURS.get(dimension, PALETTE[0]) if last else next(others)
        ax.plot(times, trace, color=colour, linewidth=1.4 if last else 1.0, label=_literal(label))
    ax.set(xlabel="Time (s)", ylabel=_literal(dimension.capitalize()))
    ax.margins(x=0)
    _legend_above(ax)
    return cast(Figure, ax.figure)


def plot_scores(
    scores: Mapping[str, Score | float | Mapping[str, Score | float]],
    *,
    label: str = "CCC",
    reference: float | None = None,
    ax: Axes | None = None,
) -> Figure:
    """Plot scores as dots with their intervals, one line for each system.

    Parameters
    ----------
    scores : mapping
        ``{system: score}``, or ``{system: {"arousal": score, "valence": score}}``.
    label : str
        What the scores measure.
    reference : float, optional
        Where to draw a dashed line, such as chance or zero.
    ax : Axes, optional
        By default a new figure is made.
    """
    groups = [group if isinstance(group, Mapping) else {"": group} for group in scores.values()]
    series = list(dict.fromkeys(name for group in groups for name in group))
    height = 1.0 + len(groups) * (0.2 + 0.1 * len(series))
    ax = ax or plt.subplots(figsize=(WIDTH, height))[1]
    fixed = {name: COLOURS[name.lower()] for name in series if name.lower() in COLOURS}
    free = cycle(colour for colour in PALETTE if colour not in fixed.values())
    for index, (name, marker) in enumerate(zip(series, cycle("osD^v"))):
        colour = fixed.get(name) or next(free)
        offset = 0.6 * (index - (len(series) - 1) / 2) / len(series)
        points = {y + offset: group[name] for y, group in enumerate(groups) if name in group}
        values = [float(score) for score in points.values()]
        ax.plot(values, list(points), marker, color=colour, label=_literal(heading(name)))
        for y, score in points.items():
            if isinstance(score, Score):
                ax.plot([score.low, score.high], [y, y], color=colour)
    if reference is not None:
        ax.axvline(reference, color=COLOURS["muted"], linestyle="--", linewidth=1, zorder=1)
    ax.set_yticks(range(len(groups)), map(_literal, scores))
    ax.set(xlabel=label, ylim=(len(groups) - 0.5, -0.5))
    ax.locator_params(axis="x", nbins=6)
    ax.grid(axis="x")
    if any(series):
        _legend_above(ax)
    return cast(Figure, ax.figure)


def _legend_above(ax: Axes) -> None:
    ax.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=4, borderaxespad=0)


def _literal(text: str) -> str:
    """Keep matplotlib from reading a user's name for something as mathematics."""
    return str(text).replace("$", r"\$")
