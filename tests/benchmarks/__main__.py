"""Run the benchmarks and write the manual's performance page: ``python -m tests.benchmarks``."""

import argparse
import platform
import re
from importlib.metadata import distributions, version
from pathlib import Path
from string import Template

import psutil
from threadpoolctl import threadpool_info

from tests.benchmarks import audio, builds, kernels, reading, rvm
from tests.benchmarks.harness import SIZES, Options, section_table
from tests.benchmarks.summary import draw_summary, summary_table

HERE = Path(__file__).parent
PAGE = HERE.parents[1] / "book" / "manual" / "performance.md"
MODULES = [rvm, kernels, audio, reading, builds]
SECTION = re.compile(r"^## (.+)\n\n((?s:.*?))(?=\n\n## )", re.MULTILINE)
USUAL_SIZES = ["tenth", "papers"]
PACKAGES = [
    "numpy",
    "scipy",
    "scikit-learn",
    "fastrvm",
    "sklearn-rvm",
    "librosa",
    "liac-arff",
]


def machine():
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    threads = max(pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas")
    return (
        f"{named[1] if named else platform.processor()}, {psutil.cpu_count()} cores, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB, {platform.system()}; "
        f"{psutil.cpu_percent(0.5):.0f}% busy with other work; BLAS threads: {threads}. "
        f"Python {platform.python_version()}, "
        + ", ".join(f"{name} {version(name)}" for name in PACKAGES if any(distributions(name=name)))
    )


def main(arguments=None):
    sections = {name: section for module in MODULES for name, section in module.SECTIONS.items()}
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks", description=__doc__)
    usual = [name for name, section in sections.items() if not section.slow]
    parser.add_argument("--cases", nargs="+", choices=sections, default=usual)
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=USUAL_SIZES)
    parser.add_argument("--thorough", action="store_true", help="run slow peers in full")
    parser.add_argument("--out", type=Path, help="default: the manual's page, for a complete run")
    chosen = parser.parse_args(arguments)

    described = machine()
    found = {name: [] for name in chosen.cases}
    for size in chosen.sizes:  # the outer loop, so that cases share their data
        for name, comparisons in found.items():
            section = sections[name]
            if size in section.sizes:
                new = list(section.run(Options(size, chosen.thorough)))
                print(f"\n{section.title}\n{section_table(section, new)}", flush=True)
                comparisons += new
    texts = {
        section.title: f"{section.method}\n\n{section_table(section, found[name])}"
        for name, section in sections.items()
        if found.get(name)
    }
    # Whole builds take an hour, so each keeps its figures until it is run again.
    slow = [section.title for section in sections.values() if section.slow]
    earlier = dict(SECTION.findall(PAGE.read_text(encoding="utf-8")))
    texts |= {title: earlier[title] for title in slow if title in earlier.keys() - texts.keys()}
    complete = set(chosen.cases) >= set(usual) and set(chosen.sizes) >= set(USUAL_SIZES)
    if out := chosen.out or (complete and PAGE):
        everything = [each for comparisons in found.values() for each in comparisons]
        draw_summary(everything, out.with_suffix(".png"))
        page = Template((HERE / "page.md").read_text(encoding="utf-8")).substitute(
            machine=described,
            chart=out.with_suffix(".png").name,
            summary=summary_table(everything),
            sections="\n\n".join(f"## {title}\n\n{text}" for title, text in texts.items()),
        )
        out.write_text(page, encoding="utf-8")
        print(f"\nWrote {out}")
    elif renewed := {title: texts[title] for title in slow if title in texts}:
        PAGE.write_text(with_sections(PAGE.read_text(encoding="utf-8"), renewed), encoding="utf-8")


def with_sections(page, texts):
    """Return the page with these texts under their headings."""
    return SECTION.sub(lambda old: f"## {old[1]}\n\n{texts.get(old[1], old[2])}", page)


if __name__ == "__main__":
    main()
