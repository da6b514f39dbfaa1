"""The one figure style, on Okabe and Ito's palette for colour-blind readers."""

import warnings

import matplotlib as mpl
from cycler import cycler
from matplotlib import font_manager, style

#: The default colour cycle: blue, vermilion, green, purple, orange, sky blue, grey.
PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#7F7F7F")

#: Colours that mean the same in every chapter. ``muted`` is for raters, chance and controls.
COLOURS = {"valence": PALETTE[0], "arousal": PALETTE[1], "gold": "#222222", "muted": "#999999"}

#: Axes, arrows and guide lines.
INK = "#555555"

#: A figure's width in inches. On a phone's 390 pixels, 10-point lettering is then 11 pixels high.
WIDTH = 5.0

# Where installed, these supply the Chinese, Japanese and Korean that matplotlib's own font lacks.
_FALLBACK_FONTS = ("Noto Sans CJK SC", "Noto Sans CJK JP", "PingFang SC", "Microsoft YaHei")


def use_style() -> None:
    """Replace matplotlib's settings, the user's own included, by the book's. Seaborn follows them.

    Figures keep a white ground, so they read in dark mode too.
    """
    style.use("default")
    # With no font for a character a box is drawn. The warning would print a path into the book.
    warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
    fallbacks = [name for name in _FALLBACK_FONTS if name in font_manager.get_font_names()]
    mpl.rcParams.update(
        {
            "figure.figsize": (WIDTH, 2.8),
            "figure.constrained_layout.use": True,
            "figure.facecolor": "white",
            "font.family": ["DejaVu Sans", *fallbacks],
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
            "legend.handlelength": 1.4,
            "legend.columnspacing": 1.0,
            "image.cmap": "cividis",
            "pdf.fonttype": 42,
        }
    )


def literal(text: str) -> str:
    """Keep matplotlib from reading a user's name for something as mathematics."""
    return str(text).replace("$", r"\$")
