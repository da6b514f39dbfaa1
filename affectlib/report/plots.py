"""The book's two commonest plots. Each returns its Figure, for :func:`report.figure`."""

from collections.abc import Mapping
from itertools import cycle, islice
from typing import cast

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from affectlib.intervals import Score
from affectlib.report.layout import heading
from affectlib.report.style import COLOURS, PALETTE, WIDTH, literal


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
    sns.lineplot(
        x=times, y=gold, estimator=None, color=COLOURS["gold"], label="Gold standard", ax=ax
    )
    others = cycle(PALETTE[2:])
    for position, (name, trace) in enumerate(predictions.items(), start=1):
        last = position == len(predictions)
        colour = COLOURS.get(dimension, PALETTE[0]) if last else next(others)
        style = {"color": colour, "linewidth": 1.4 if last else 1.0, "label": literal(name)}
        sns.lineplot(x=times, y=np.asarray(trace), estimator=None, ax=ax, **style)
    ax.set(xlabel="Time (s)", ylabel=literal(dimension.capitalize()))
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
    points = pd.DataFrame(
        {"system": literal(system), "series": literal(heading(name)), "x": x}
        for system, group in scores.items()
        for name, score in (group if isinstance(group, Mapping) else {"": group}).items()
        for x in (
            (score.value, score.low, score.high) if isinstance(score, Score) else [float(score)]
        )
    )
    series = list(points.series.unique())
    ax = ax or plt.subplots(figsize=(WIDTH, 1.0 + len(scores) * (0.2 + 0.1 * len(series))))[1]
    fixed = {name: COLOURS[name.lower()] for name in series if name.lower() in COLOURS}
    free = cycle(colour for colour in PALETTE if colour not in fixed.values())
    sns.pointplot(
        points,
        x="x",
        y="system",
        hue="series",
        # A score is three points: its value, then the ends of its interval.
        estimator=lambda x: x.iloc[0],
        errorbar=lambda x: (x.iloc[1], x.iloc[2]),
        palette={name: fixed.get(name) or next(free) for name in series},
        markers=list(islice(cycle("osD^v"), len(series))),
        dodge=0.6 * (1 - 1 / len(series)),
        linestyle="none",
        markersize=4,
        err_kws={"linewidth": 1.6},
        legend=any(series),
        ax=ax,
    )
    if reference is not None:
        ax.axvline(reference, color=COLOURS["muted"], linestyle="--", linewidth=1, zorder=1)
    ax.set(xlabel=label, ylabel="")
    ax.locator_params(axis="x", nbins=6)
    ax.grid(axis="x")
    if any(series):
        _legend_above(ax)
    return cast(Figure, ax.figure)


def _legend_above(ax: Axes) -> None:
    ax.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=3, borderaxespad=0)
