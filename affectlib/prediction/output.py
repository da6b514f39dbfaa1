"""Write each recording's table and plot, replacing nothing but earlier predictions."""

from collections.abc import Iterable, Mapping
from hashlib import sha256
from io import BytesIO
from pathlib import Path

import matplotlib as mpl
import pandas as pd
from matplotlib.figure import Figure

from affectlib.errors import DataError
from affectlib.report.records import as_text_cell
from affectlib.report.style import COLOURS, PALETTE, literal, use_style

_LEDGER = ".affectlib-predictions"  # the checksum of each file that was written here
_SUFFIXES = (".csv", ".png")


def refuse_inside_inputs(out: Path, corpus: Path) -> None:
    """Refuse a folder in which the predictions would later be read as ratings or features."""
    out, corpus = out.resolve(), corpus.resolve()
    parts = out.relative_to(corpus).parts if out.is_relative_to(corpus) else ()
    if any(part.lower().startswith(("ratings", "features")) for part in parts):
        raise DataError(f"{out}: files here would be read as the corpus's. Choose another --out")


def refuse_to_overwrite(out: Path, ids: Iterable[str]) -> None:
    """Refuse if a recording's table or plot would replace a file that is not ours."""
    ours = (out / _LEDGER).read_text("utf-8").split() if (out / _LEDGER).exists() else []
    for path in (out / (id + suffix) for id in ids for suffix in _SUFFIXES):
        if path.exists() and sha256(path.read_bytes()).hexdigest() not in ours:
            raise DataError(
                f"{path} is in the way: predict did not write it, or it has been edited since. "
                "Move it, or choose another --out"
            )


def make_folder(out: Path) -> None:
    """Make the folder if need be. Predictions describe people, so git is to ignore a new one."""
    if not out.is_dir():
        out.mkdir(parents=True)
        (out / ".gitignore").write_text("*\n", "utf-8")


def write(out: Path, id: str, table: pd.DataFrame, titles: Mapping[str, str], source: str) -> None:
    """Write ``<id>.csv`` and ``<id>.png``. ``titles`` has a line for each dimension's panel."""
    written = table.rename(columns=as_text_cell).rename(index=lambda time: f"{time:.10g}")
    _store(out / f"{id}.csv", written.to_csv(float_format="%.6g", lineterminator="\n").encode())
    with mpl.rc_context(), BytesIO() as picture:
        use_style()
        _plot(table, titles, f"{id}: predictions with 95% bands", source).savefig(picture, dpi=120)
        _store(out / f"{id}.png", picture.getvalue())


def _store(path: Path, content: bytes) -> None:
    with (path.parent / _LEDGER).open("a", encoding="utf-8") as ledger:
        print(sha256(content).hexdigest(), file=ledger)
    path.write_bytes(content)


def _plot(table: pd.DataFrame, titles: Mapping[str, str], heading: str, source: str) -> Figure:
    figure = Figure((8, 0.9 + 2 * len(titles)))
    axes = figure.subplots(len(titles), sharex=True, squeeze=False)[:, 0]
    for ax, (name, title) in zip(axes, titles.items(), strict=True):
        colour = COLOURS.get(name, PALETTE[0])
        band = table[f"{name}_low"], table[f"{name}_high"]
        ax.fill_between(table.index, *band, color=colour, alpha=0.2, linewidth=0)
        ax.plot(table[name], color=colour)
        ax.set(title=literal(title), ylabel=literal(name), xmargin=0)
    axes[-1].set_xlabel("Time (s)")
    figure.suptitle(literal(heading))
    figure.supxlabel(literal(f"Learned from {source}"), fontsize="medium")
    return figure
