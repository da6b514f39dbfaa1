"""The one figure style, on Okabe and Ito's palette for colour-blind readers."""

import matplotlib as mpl
from cycler import cycler

#: The default colour cycle: blue, vermilion, green, purple, orange, sky blue, grey.
PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#7F7F7F")

#: Colours that mean the same in every chapter. ``muted`` is for raters, chance and controls.
COLOURS = {"valence": PALETTE[0], "arousal": PALETTE[1], "gold": "#222222", "muted": "#999999"}

#: Axes, arrows and guide lines.
INK = "#555555"

#: The width of the book's text column, in inches.
WIDTH = 7.0


def use_style() -> None:
    """Set matplotlib's defaults. Figures keep a white ground, so they read in dark mode too."""
    mpl.rcParams.update(
        {
            "figure.figsize": (WIDTH, 3.2),
            "figure.constrained_layout.use": True,
            "figure.facecolor": "white",
            "font.family": "DejaVu Sans",  # ships with matplotlib, so it is the same everywhere
            "font.size": 10,
            "axes.prop_cycle": cycler(color=PALETTE),
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.edgecolor": INK,
            "axes.titlesize": 10.5,
            "axes.titlelocation": "left",
            "axes.axisbelow": True,
            "grid.color": "#E5E5E5",
            "lines.linewidth": 1.6,
            "lines.markersize": 5,
            "legend.frameon": False,
            "legend.fontsize": 9,
            "image.cmap": "cividis",
            "pdf.fonttype": 42,
        }
    )
