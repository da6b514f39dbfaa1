"""The chart and the short table with which the performance page opens."""

import math

import seaborn as sns
from matplotlib.figure import Figure

from tests.benchmarks.harness import figure, markdown_table, speed_up


def headlines(comparisons):
    return [each for each in comparisons if each.headline and speed_up(each, each.results[1])]


def summary_table(comparisons):
    rows = []
    for comparison in headlines(comparisons):
        ours, peer = comparison.results[:2]
        ratio = speed_up(comparison, peer)
        rows.append([comparison.headline, figure(ours.seconds), peer.name, ratio])
    return markdown_table(["Task", "Our seconds", "Peer", "Our speed-up"], rows)


def draw_summary(comparisons, path):
    shown = headlines(comparisons)
    ratios = [each.results[1].seconds / each.results[0].seconds for each in shown]
    chart = Figure((5, 1 + 0.3 * len(shown)), layout="constrained")
    ax = chart.subplots()
    sns.scatterplot(x=ratios, y=[each.headline for each in shown], color="#0072B2", s=50, ax=ax)
    for row, (comparison, ratio) in enumerate(zip(shown, ratios, strict=True)):
        label = speed_up(comparison, comparison.results[1])
        ax.annotate(label, (ratio, row), (7, 0), textcoords="offset points", va="center")
    ax.axvline(1, color="grey", linewidth=0.8)
    ax.set(xscale="log", xlim=(0.4, 4 * max(ratios, default=math.e)), xlabel="Speed-up")
    ax.xaxis.set_major_formatter("{x:g}x")
    chart.suptitle("Against the fastest peer, on synthetic data", fontsize=11)
    sns.despine(ax=ax)
    chart.savefig(path, dpi=160, metadata={"Software": None})
