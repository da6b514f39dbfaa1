"""Timing, peak memory, and the tables that report them.

A benchmark module has a dictionary ``SECTIONS`` of `Section` by name. A section's ``run(options)``
yields a `Comparison` for each problem, made of calls to `measure`, ours first.
"""

import ctypes
import gc
import math
import platform
import re
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import compress
from pathlib import Path

import psutil

#: Multiples of the papers' size.
SIZES = {"tenth": 0.1, "papers": 1, "tenfold": 10}
NO_MEMORY = "not run: too little memory"


@dataclass(frozen=True)
class Options:
    size: str  # a key of SIZES
    thorough: bool = False  # run slow peers in full

    @property
    def factor(self):
        return SIZES[self.size]

    def headline(self, name):
        """Only the papers' size goes into the summary."""
        return name if self.size == "papers" else ""


@dataclass(frozen=True)
class Result:
    name: str
    seconds: float = math.nan
    megabytes: float = math.nan
    quality: str = ""
    note: str = ""  # how the time was scaled, or why there is none


@dataclass(frozen=True)
class Comparison:
    label: str
    results: list[Result]  # ours, then the peers
    headline: str = ""  # its name in the summary, where it stands against the first peer


@dataclass(frozen=True)
class Section:
    title: str
    method: str  # Markdown: the problem, and what is timed
    quality: str  # heading of the quality column
    run: Callable[[Options], Iterable[Comparison]]
    sizes: tuple[str, ...] = tuple(SIZES)
    slow: bool = False  # run only when it is named


def _resident(field):
    return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) * 1024


def _reset_peak():
    """Return the resident bytes, after making them the peak. NaN where the system cannot."""
    gc.collect()
    if platform.libc_ver()[0] != "glibc":
        return math.nan
    ctypes.CDLL(None).malloc_trim(0)
    try:
        Path("/proc/self/clear_refs").write_text("5")
    except OSError:
        return math.nan
    return _resident("VmRSS")


def measure(name, run, quality=lambda result: "", *, times=1.0, note="", needs=0):
    """Time ``run()``, and describe what it returns by ``quality``.

    The best of three runs is kept: more if they are short, fewer if they are long. ``times``
    scales the time of a run that did only part of the work, which ``note`` should then say. A run
    that ``needs`` more bytes than are free is left out.
    """
    if not fits_in_memory(needs):
        return Result(name, note=NO_MEMORY)
    before, timings = _reset_peak(), []
    while len(timings) < 50 and sum(timings) < (20 if len(timings) < 3 else 2):
        result = None  # so that the last result is not counted in this run's memory
        start = time.perf_counter()
        result = run()
        timings.append(time.perf_counter() - start)
    peak = math.nan if math.isnan(before) else _resident("VmHWM") - before
    return Result(name, min(timings) * times, peak / 1e6, quality(result), note)


def fits_in_memory(n_bytes):
    return n_bytes < 0.8 * psutil.virtual_memory().available


def figure(value):
    """Round to about three significant digits, without an exponent."""
    if math.isnan(value):
        return ""
    return f"{value:,.{max(0, min(3, 2 - math.floor(math.log10(max(value, 1e-3)))))}f}"


def markdown_table(headings, rows):
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join("| " + " | ".join(line) + " |" for line in lines)


def speed_up(comparison, peer):
    ratio = peer.seconds / comparison.results[0].seconds
    return "" if math.isnan(ratio) else f"{ratio:,.{1 if ratio < 100 else 0}f}x"


def section_table(section, comparisons):
    rows = []
    for comparison in comparisons:
        for place, result in enumerate(comparison.results):
            rows.append(
                [
                    "" if place else comparison.label,
                    result.name + (f" ({result.note})" if result.note else ""),
                    figure(result.seconds),
                    speed_up(comparison, result) if place else "",
                    "" if math.isnan(result.megabytes) else f"{result.megabytes:,.0f}",
                    result.quality,
                ]
            )
    headings = ["Problem", "Method", "Seconds", "Our speed-up", "Peak MB", section.quality]
    filled = [any(cells) for cells in zip(*rows, strict=True)] or [True] * len(headings)
    headings, *rows = [list(compress(line, filled)) for line in [headings, *rows]]
    return markdown_table(headings, rows)
