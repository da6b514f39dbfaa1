# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Do the published numbers reproduce?
#
# This page is for those who hold a licensed copy of {term}`RECOLA` or {term}`DAIC-WOZ`. It sets
# each cell that chapters 4 to 13 compute on that copy against the one printed by
# {cite:t}`huang2015` or {cite:t}`huang2016`, and points to the likely causes of the largest
# differences.

# %% tags=["parameters", "ledger", "remove-input"]
options = {}  # `affectlib build` passes your corpus folders here

# %% tags=["hide-input"] mystnb={"markdown_format": "myst"}
import re
from importlib.metadata import version
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from IPython.display import Markdown, display

from affectlib import report
from affectlib.corpus import Source
from affectlib.report import layout, papers, records

run = report.start(**options)


def read_cells(chapters):
    """Yield our cells of the papers' tables. Nothing that could name a person is copied."""
    for table in records.read(chapters, "table"):
        if "paper" not in table or table["protocol"] != "paper":
            continue
        source, original = Source(**table["source"]), papers.paper_source(*table["paper"])
        for cell in table["cells"]:
            if cell["status"] == "quoted":
                continue
            yield {
                "paper": table["paper"][0],
                "table": table["paper"][1],
                "row": cell["row"],
                "column": cell["column"],
                "chapter": table["chapter"],
                "corpus": original.name,
                "source": source,
                "licensed": papers.is_copy_of(source, original),
                "departure": papers.departure(source, original),
                "printed": papers.printed(*table["paper"])[cell["row"], cell["column"]],
                # A table holds a difference only on a licensed copy of the paper's corpus.
                **{key: cell.get(key, np.nan) for key in ("value", "low", "high", "difference")},
            }


# Of a chapter and its copies, such as 05_fusion-Copy1, the shortest name counts.
paths = sorted(Path().glob("[0-9][0-9]_*.ipynb"), key=lambda path: -len(path.name))
chapters = {path.name[:2]: path for path in paths if path.name[:2] <= "13"}
cells = pd.DataFrame(read_cells(sorted(chapters.values())))
if cells.empty:
    raise FileNotFoundError("this page reads chapters 4 to 13: run and save them in this folder")
cells = cells.sort_values(["paper", "table"], kind="stable", ignore_index=True)
cells["published"] = cells.printed.astype(float)
cells["is_delay"] = cells.column.str.endswith("delay")
rounding = 0.5 * 0.1 ** cells.printed.map(layout.decimals) + 1e-9
cells["inside"] = cells.published.between(cells.low - rounding, cells.high + rounding)

compared = cells[cells.difference.notna()]
scores = compared[~compared.is_delay]
with_interval = scores[scores.low.notna()]
if len(compared):
    headline = (
        f"**Of {len(with_interval)} published scores that have an interval of ours, "
        f"{with_interval.inside.sum()} fall inside it.** This build compares {len(compared)} of "
        f"the {len(cells)} cells, with affectlib {version('affectlib')}."
    )
else:
    headline = (
        "**Nothing is compared in this build, and nothing here is a reproduction.** The page needs "
        "results from a licensed copy of RECOLA or DAIC-WOZ. Simulated data and other corpora "
        "cannot say whether a published number is right. With either copy, or both, run\n\n"
        "```console\naffectlib build --emotion-corpus RECOLA --depression-corpus DAIC-WOZ\n```"
    )
display(Markdown(headline))

# %% [markdown]
# ## What is compared
#
# The challenge organisers' baselines are left out, because the book only quotes them. A cell that
# lacks an input says which in its own chapter. The manual describes the folders for
# [RECOLA](../book/manual/data.md) and for [DAIC-WOZ](../book/manual/daic-woz.md).


# %% tags=["hide-input"]
def studies(cells):
    """Yield a name and the cells, for each paper and each copy of a corpus."""
    for (paper, corpus, _), part in cells.groupby(["paper", "corpus", "source"], sort=False):
        first = part.iloc[0]
        is_marked = first.licensed and first.departure
        yield f"{paper} paper, {corpus}" + (f" ({first.departure})" if is_marked else ""), part


summary = report.Table("The cells of the papers' tables", None, None)
for name, part in studies(cells):
    done = part[part.difference.notna()]
    name += " again" * (name in summary.rows)
    first, tested = part.iloc[0], done[done.low.notna()]
    ran_on = papers.describe(first.source) if first.source.kind != "own" else "another corpus"
    summary[name, "Compared"] = f"{len(done)} of {len(part)}"
    if len(compared):
        gap = done[~done.is_delay].difference.abs().median()
        summary[name, "Inside our interval"] = (
            f"{tested.inside.sum()} of {len(tested)}" if len(tested) else None
        )
        summary[name, "Median distance"] = gap if np.isfinite(gap) else None
    summary[name, "Ran on"] = ran_on
summary

# %% [markdown]
# ## Ours against the published
#
# With a licensed copy, each cell is a point, and a perfect reproduction lies on the diagonal. The
# line through a point is its 95% {term}`interval <Bootstrap interval>`. A published score counts as
# inside if it could be, before it was rounded.
#
# The interval is a generous yardstick. It says how far our score would move with other people, and
# the authors scored the *same* people. So a score outside it points to a real difference in method
# or data, while one inside does not prove that there is none. Nor need 95% fall inside: the cells
# share their people, and {term}`F1`, {term}`precision` and {term}`recall` share their decisions.

# %% tags=["hide-input"]
COLOURS = {"Inside": report.PALETTE[0], "Outside": report.PALETTE[1]}
COLOURS["No interval"] = report.COLOURS["gold"]
SHAPES = {"Inside": "o", "Outside": "X", "No interval": "s"}


def furthest(part, count=4):
    """Return the cells that differ most, with at most one from each row of a table."""
    part = part[part.difference != 0]
    ordered = part.sort_values("difference", key=np.abs, ascending=False, kind="stable")
    return ordered.drop_duplicates(["table", "row"]).head(count)


def draw(part, measure, numbered):
    kinds = np.select([part.low.isna(), part.inside], ["No interval", "Inside"], "Outside")
    part = part.assign(kind=kinds)
    numbers = part[["published", "value", "low", "high"]]
    limits = min(numbers.min().min(), 0) - 0.04, max(1.04 * numbers.max().max(), 1.04)
    fig, ax = plt.subplots(figsize=(report.WIDTH, 4.6 if numbered else 3))
    ax.axline((0, 0), slope=1, color=report.COLOURS["muted"], linewidth=1)
    ax.vlines(part.published, part.low, part.high, part.kind.map(COLOURS), linewidth=0.7, alpha=0.4)
    looks = {"palette": COLOURS, "markers": SHAPES, "s": 34, "linewidth": 0.3, "zorder": 3}
    looks["hue_order"] = looks["style_order"] = [kind for kind in COLOURS if kind in kinds]
    sns.scatterplot(part, x="published", y="value", hue="kind", style="kind", ax=ax, **looks)
    if numbered:
        # The labels stand in a column, so that those of neighbouring points do not collide.
        largest = furthest(part).assign(number=lambda some: np.arange(len(some)) + 1)
        for place, cell in enumerate(largest.sort_values("value").itertuples()):
            line = {"arrowstyle": "-", "color": report.COLOURS["muted"], "linewidth": 0.5}
            where = {"textcoords": "axes fraction", "arrowprops": line, "weight": "bold"}
            ax.annotate(cell.number, (cell.published, cell.value), (1, 0.1 + place / 12), **where)
    ax.set(xlim=limits, ylim=limits, xlabel=f"Published {measure}", ylabel=f"Our {measure}")
    sns.move_legend(ax, "lower center", bbox_to_anchor=(0.5, 1), ncols=3, title=None)
    return fig


for number, (name, study) in enumerate(studies(compared), 1):
    for is_delay, part in study.groupby("is_delay"):
        measure = "CCC" if study.corpus.iloc[0] == "RECOLA" else "F1, precision or recall"
        remark = "The best delays of Table 6" if is_delay else "The numbers are those listed below"
        report.figure(
            draw(part, "delay (s)" if is_delay else measure, numbered=not is_delay),
            f"reproduction-{number}" + "-delays" * is_delay,
            caption=f"{name}. {remark}",
            alt=f"A scatter plot of our {len(part)} values against the published ones, with the "
            "diagonal on which they would agree. The last table on this page lists them.",
            source=part.source.iloc[0],
        )
if compared.empty:
    report.note("The plots need a licensed copy.")

# %% [markdown]
# ## The largest differences
#
# Where a paper is silent we had to choose, and any such choice could be the cause of a difference.
# Each difference is listed with the choices that bear on its cell. They are leads to follow, and
# have not been tested. If the copy is not the paper's release, or its labels are not the paper's,
# suspect that first.

# %% tags=["hide-input"] mystnb={"markdown_format": "myst"}
# For each section of the settings: tables, a pattern for "row, column", and the choices that apply.
BEARINGS = {
    (2015, "emotion_2015"): [
        (range(3, 11), "", "realign"),
        (range(2, 11), "SVR", "svr_epsilon"),
        (range(2, 11), "RVM", "fit_intercept rvm_rules"),
        ((6, 7, 8), "", "fit_intercept rvm_rules"),
        ((4, 5, 9, 10), "RLR|OA fusion", "ridge_alpha"),
        ((4, 5, 6, 8, 9, 10), "", "stacking_folds"),
        ((5,), "RVM$", "oa_steps"),
        ((6, 8, 9, 10), "^(?!.*OA fusion)", "oa_steps"),
    ],
    (2015, "audio_2015"): [((8,), r"\+", "joint_first_stage")],
    (2015, "built_in_2015"): [
        ((7,), "VSF", "voice_features"),
        ((7,), "SDC", "sdc"),
        ((8, 9, 10), "ComParE|5/4.*Arousal", "functionals"),
        ((4, 5, 6, 8, 9, 10), "", "smoothed"),
        ((5, 6, 8, 9, 10), "", "oa_alignment oa_edges"),
        (range(2, 11), "RVM", "rvm_iteration"),
        ((6, 7, 8), "", "rvm_iteration"),
        (range(2, 11), "", "ccc"),
    ],
    (2016, "emotion_2016"): [
        ((7, 8, 12), "RVM-SR", "staircase_split"),
        ((6, 7, 8, 9, 10, 12), "Arousal(?! delay)", "calibration"),
        ((6, 8, 9, 10), "", "first_stage_steps"),
        ((6, 7, 8, 9, 10, 12), "", "rvm_rules"),
    ],
    (2016, "built_in_2016"): [
        ((6,), "", "sweep_pairs"),
        ((12,), "", "submitted_steps"),
        ((9, 12), r"^[ABC](,| \[)|selection", "selection"),
        ((9, 12), r"\[|selection", "large_change"),
        ((8, 12), "RVM-SR", "staircase_in_oa"),
        ((8, 9, 10, 12), "", "first_stage stacking"),
        ((7,), "RVM-SR", "stacking"),
        ((6, 7, 8, 9, 10, 12), "", "delay"),
    ],
    (2016, "emotion_2015"): [((6, 7, 8, 9, 10, 12), "", "fit_intercept")],
    (2016, "built_in_2015"): [
        ((8, 9, 10, 12), "", "oa_edges"),
        ((6, 7, 8, 9, 10, 12), "", "rvm_iteration ccc"),
    ],
    (2016, "depression_vtc"): [
        ((1, 4, 11), "VTC", "audio_windows"),
        ((1, 3, 4, 11), "VTC", "n_components svm_c"),
        ((3,), "CLM-.D.*VTC", "landmark_hop"),
        ((3, 4), r"Raw|\+ CLM-2D", "raw_stride svm_c"),
    ],
    (2016, "depression_tokens"): [
        ((2,), "words-7", "seven_words"),
        ((2,), "Sliding", "sliding_hop"),
        ((1, 4), "Token", "svr_c"),
        ((2, 5), "", "svr_c"),
        ((5, 11), "Female|Male|[Gg]ender-dependent", "svr_c thresholds"),
    ],
    (2016, "depression_fusion"): [
        ((4, 11), "VTC", "stacking_folds"),
        ((11,), "^Token(?!.*gender)", "submitted_c"),
    ],
    (2016, "built_in_depression"): [
        ((1,), "Combined", "combined"),
        ((2,), "", "egemaps"),
        ((2,), "Whole|Sliding", "speech"),
        ((1, 4, 11), "VTC", "speech"),
        ((1, 3, 4, 11), "VTC", "vtc_matrix windows no_window tied_vote"),
        ((3,), "Raw", "tied_vote"),
        ((3,), "CLM-.D.*VTC", "landmark_vtc"),
        ((3, 4), "CLM|FACET", "face"),
        ((1, 2, 4, 11), "Token", "token no_token"),
        ((5,), "", "token no_token"),
        ((1, 4, 5, 11), "", "spectra"),
        ((4, 11), "VTC", "fusion_inputs"),
        ((1, 2, 4, 5), "", "chosen_by"),
        ((3,), "(FACET|Gaze|Pose).*VTC", "chosen_by"),
        ((11,), "gender|VTC", "chosen_by"),
        ((1, 2, 3, 4, 5, 11), "", "interviews"),
    ],
}


def bearing_on(paper, table, row, column):
    """Return the section and name of each choice of ours that bears on a cell."""
    found = [
        (section, name)
        for (year, section), rules in BEARINGS.items()
        for tables, pattern, names in rules
        if year == paper and table in tables and re.search(pattern, f"{row}, {column}")
        for name in names.split()
    ]
    return list(dict.fromkeys(found))


lines, named = [], set()
for name, study in studies(scores):
    lines.append(f"\n**{name}**\n")
    for number, cell in enumerate(furthest(study).itertuples(), 1):
        choices = bearing_on(cell.paper, cell.table, cell.row, cell.column)
        named |= set(choices)
        interval = f" [{cell.low:z.2f}, {cell.high:z.2f}]" if np.isfinite(cell.low) else ""
        ours = layout.typeset(f"{cell.value:z.{layout.decimals(cell.printed)}f}{interval}")
        listed = ", ".join(f"`{setting}`" for _, setting in choices)
        lines.append(
            f"{number}. [Table {cell.table}]({cell.chapter}.ipynb), {cell.row}, {cell.column}: "
            f"ours is **{ours}**, and the paper's is **{cell.printed}**. Our choices: {listed}."
        )
if lines:
    display(Markdown("\n".join(lines)))
else:
    report.note("This list needs a licensed copy.")

# %% [markdown]
# [Settings and choices](../book/manual/choices.md) explains every setting, and how to change it.
# [The errata](22_errata.ipynb) list published cells that disagree with each other, which no
# setting can match. With a licensed copy, the fold below holds the choices named above, and then
# every cell that is compared.

# %% tags=["hide-cell"]
if named:
    reasons = report.Table("The choices named above", None, None, corner="Setting")
    for section in sorted({section for section, _ in named}):
        for setting, value, origin in report.settings(section).describe():
            if (section, setting) in named:
                reason = origin.removeprefix("Chosen: ")
                reasons[f"{setting} ({section})"] = {"Value": value, "Reason": reason}
    display(reasons)
for name, study in studies(compared):
    listing = report.Table(f"Every cell: {name}", study.source.iloc[0], "paper")
    for cell in study.itertuples():
        values = {"Ours": cell.value, "Low": cell.low, "High": cell.high}
        values |= {"Published": cell.published, "Difference": cell.difference}
        listing[f"Table {cell.table}, {cell.row}, {cell.column}"] = values
    display(listing)

# %% [markdown]
# ## Send it on
#
# Send the one file `html/notebooks/25_reproduction.html` from your output folder, to us or to the
# papers' authors. Its plots and tables are inside it, so it reads without the rest of the book.
#
# It holds no licensed data: only scores over whole groups of people, like those that the papers
# print, and our settings. It has no recording, rating, transcript, participant's id or path of
# yours. That is not so of the other chapters, which can plot ratings and name recordings.
#
# ## Exercises
#
# **1. Predict.** Seven people in the paper's DAIC-WOZ {term}`dev` set are depressed. Its best
# system finds five of them, and wrongly calls five others. If a faithful copy of that system finds
# one fewer, how far does its F1 fall?

# %% tags=["solution"]
report.glue("one-person", 2 * 5 / (2 * 5 + 5 + 2) - 2 * 4 / (2 * 4 + 5 + 3))

# %% [markdown] tags=["solution"]
# F1 is twice the people found, over that number plus both kinds of error. It falls by
# {glue:text}`one-person`, so a difference of that size in a depression table can be one person.

# %% [markdown]
# **2. Change.** `bearing_on(2015, 3, "SVR", "Arousal")` gives the choices behind one cell. Put
# those behind the RVM's cell of the same table in `rvm_choices`. Which do the two cells share?

# %% tags=["answer"]
rvm_choices = None

# %% tags=["check", "hide-input"]
# Check your answer
report.check(
    rvm_choices,
    lambda choices: set(choices) == set(bearing_on(2015, 3, "RVM", "Arousal")),
    hint="Keep the paper and the table, and change the row.",
)

# %% tags=["solution"]
svr, rvm = (bearing_on(2015, 3, row, "Arousal") for row in ("SVR", "RVM"))
report.glue("shared", " and ".join(name for section, name in svr if (section, name) in rvm))

# %% [markdown] tags=["solution"]
# They share {glue:text}`shared`. If both cells are off in the same way, suspect a shared choice. If
# only one is, suspect the others.

# %% [markdown]
# **3. Build.** Scores can all be too low and still tell the paper's story. Write `same_order`,
# which takes our scores and the published ones for several systems, and returns the share of pairs
# of systems that both put in the same order.


# %% tags=["answer"]
def same_order(ours, published):
    return None


# %% tags=["check", "hide-input"]
# Check your answer
report.check(
    same_order(np.array([0.2, 0.4, 0.3, 0.5]), np.array([0.5, 0.6, 0.7, 0.8])),
    5 / 6,
    hint="Count each pair once, and do not pair a system with itself.",
    tolerance=0.001,
)


# %% tags=["solution"]
def share_in_order(ours, published):
    i, j = np.triu_indices(len(ours), k=1)
    return np.mean(np.sign(ours[i] - ours[j]) == np.sign(published[i] - published[j]))


table_6 = np.array([v for (_, name), v in report.published(2015, 6).items() if name == "Arousal"])
report.glue("shifted", share_in_order(table_6 - 0.2, table_6), ".0%")

# %% [markdown] tags=["solution"]
# Take 0.2 from each published arousal score of the 2015 paper's Table 6. None is then near its
# original, yet {glue:text}`shifted` of the pairs keep their order. A paper's claims are about
# order, and [the ledger](23_claims.ipynb) judges those.
