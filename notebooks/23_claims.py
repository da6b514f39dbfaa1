# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # A ledger of claims
#
# What should you believe after reading {cite:t}`huang2015` and {cite:t}`huang2016`? We do not hold
# their corpora, so we [tested their claims on other people's ratings](24_replication.ipynb).

# %% tags=["parameters", "ledger", "remove-input"]
options = {}  # `affectlib build` passes your corpus folders here

# %% tags=["remove-input"]
import re
from collections import Counter, defaultdict
from pathlib import Path
from textwrap import fill

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from IPython.display import Markdown, display

from affectlib import report
from affectlib.report import claims

run = report.start(**options)

# Each chapter leaves its paired comparisons in its outputs.
chapters = [path for path in Path().glob("[0-9][0-9]_*.ipynb") if path.name[:2] != "23"]
ledger = claims.ledger(chapters)

# %% tags=["hide-input"]
STANDINGS = [
    *(claims.HOLDS, claims.HOLDS_ONCE, claims.MIXED, claims.CONTRADICTED),
    *(claims.NEGLIGIBLE, claims.TOO_LITTLE_DATA, claims.UNTESTED),
]
ledger.sort(key=lambda entry: STANDINGS.index(entry.standing))
tested = [entry for entry in ledger if entry.evidence]


def title(claim):
    return (claim.conclusion or claim.wording) + " (our question)" * (not claim.place)


def corpus_of(item):
    return "your corpus" if item.source.kind == "own" else item.source.name


def forest_plot():
    rows, labels, y = [], [], 0
    for entry in tested:
        claim, scale = entry.claim, 0.1 if entry.claim.unit else 1
        label = fill(title(claim) + " (tens of seconds)" * bool(claim.unit), 62)
        labels.append((y, label, claim))
        y += 2.3 * len(label.splitlines()) + 1.2
        for item in entry.evidence:
            turned = np.array(claim.for_paper(item)[4:7], dtype=float) * scale
            clear = claim.outcome(item) in (claims.SUPPORTED, claims.CONTRADICTED)
            rows.append((y, *turned, corpus_of(item), clear, -claim.margin))
            y += 1.15
        y += 0.6
    marks = pd.DataFrame(rows, columns=["y", "x", "low", "high", "corpus", "clear", "line"])
    names = list(marks.corpus.unique())
    colours = dict(zip(names, sns.color_palette(report.PALETTE, len(names)), strict=True))
    shapes = dict(zip(names, "osD^vPX<>" * len(names), strict=False))
    fig, ax = plt.subplots(figsize=(report.WIDTH, 1.3 + 0.068 * y))
    ax.vlines(marks.line, marks.y - 0.6, marks.y + 0.6, color=report.COLOURS["gold"], linewidth=1)
    marks["x"] = marks.x.clip(-0.19, 0.29)
    for clear, part in marks.groupby("clear"):
        lines = {"color": part.corpus.map(colours), "linewidth": 2 if clear else 0.7}
        ax.hlines(part.y, part.low, part.high, **lines)
    where = {"x": "x", "y": "y", "hue": "corpus", "style": "corpus", "s": 26, "zorder": 3}
    sns.scatterplot(marks, palette=colours, markers=shapes, linewidth=0.3, ax=ax, **where)
    for top, label, _ in labels:
        ax.axhline(top - 0.5, color="#E5E5E5", linewidth=0.8)
        ax.text(-0.2, top, label, va="top", in_layout=False)
    ax.set(xlim=(-0.2, 0.3), ylim=(y, -0.6), yticks=[], ylabel="")
    ax.set_xlabel("Difference in score: right of the line favours the paper")
    ax.spines["left"].set_visible(False)
    ax.tick_params(top=True, labeltop=True)
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1 + 4 / y), ncols=3, borderaxespad=0)
    return fig


if tested:
    sources = {item.source for entry in tested for item in entry.evidence}
    report.figure(
        forest_plot(),
        "claims-forest",
        caption="Every claim on every real corpus. A mark is a paired difference in CCC, or in F1 "
        "for emodb, with arousal above valence. Its interval is thick where it clearly supports or "
        "contradicts the claim. Values beyond the axis are drawn at its edge.",
        alt="A forest plot with a group of intervals for each claim, coloured by corpus. The list "
        "below gives the same results in words.",
        source="open data" + " and yours" * any(each.kind != "open" for each in sources),
    )
else:
    report.note("No chapter in this folder has been run on real data.")

# %% tags=["remove-cell"]
standings = Counter(entry.standing for entry in ledger if entry.claim.place)
on_open = [item for entry in ledger for item in entry.evidence if item.source.kind == "open"]
cited = [entry.claim for entry in ledger if entry.claim.place and entry.claim.published_sides]
for name, value in {
    "n-claims": standings.total(),
    "n-open": standings.total() - standings[claims.UNTESTED],
    "n-corpora": len({item.source.name for item in on_open}),
    "n-comparisons": len(on_open),
    "n-hold": standings[claims.HOLDS],
    "n-hold-once": standings[claims.HOLDS_ONCE],
    "n-mixed": standings[claims.MIXED],
    "n-contradicted": standings[claims.CONTRADICTED],
    "n-negligible": standings[claims.NEGLIGIBLE],
    "n-unsettled": standings[claims.TOO_LITTLE_DATA],
    "n-verdicts": sum(entry.verdict != claims.NOT_TESTABLE for entry in ledger),
    "n-cited": len(cited),
    "n-borne-out": sum(claim.borne_out for claim in cited),
}.items():
    report.glue(name, value)

# %% [markdown]
# ## What holds
#
# The papers make {glue:text}`n-claims` claims. Open data speaks to {glue:text}`n-open` of them, in
# {glue:text}`n-comparisons` comparisons on {glue:text}`n-corpora` corpora. A claim *holds* if two
# corpora or more support it and none contradicts it. The score is {term}`CCC`, and the methods are
# in [the glossary](../book/glossary.md).
#
# These corpora are music, film, self-report and acted speech, not conversation. A failure here
# limits how far an idea reaches. It does not show that a paper was wrong about its own data.

# %% tags=["hide-input"] mystnb={"markdown_format": "myst"}
PHRASES = {
    claims.SUPPORTED: "Supported on",
    claims.CONTRADICTED: "Contradicted on",
    claims.NEGLIGIBLE: "No effect larger than the margin on",
    claims.TOO_LITTLE_DATA: "Too little data on",
}


def tally(sides, neither="tied"):
    counts = {"for": sides.count(1), "against": sides.count(-1), neither: sides.count(0)}
    return ", ".join(f"{count} {side}" for side, count in counts.items() if count)


def places(items, among):
    """Name the corpora, with the cases where only some of a corpus's are meant."""
    cases = defaultdict(list)
    for item in items:
        cases[corpus_of(item)].append(re.sub(r"[^\w ,]", " ", item.case))
    totals = Counter(map(corpus_of, among))
    return ", ".join(
        name + f" ({'; '.join(some)})" * (len(some) < totals[name]) for name, some in cases.items()
    )


def sentences(entry):
    claim, others = entry.claim, [i for f in entry.analogues.values() for i in f.evidence]
    for outcome, phrase in PHRASES.items():
        if found := [item for item in others if claim.outcome(item) == outcome]:
            yield f"{phrase} {places(found, others)}."
    if gains := [i for i in others if i.control and claim.outcome(i) == claims.SUPPORTED]:
        kept = sum(claim.outcome(i._replace(**i.control)) == claims.SUPPORTED for i in gains)
        yield f"After the control, {kept} of the {len(gains)} supporting results are still clear."
    if entry.finding.evidence:
        details = filter(None, [tally(entry.finding.sides, "unclear"), entry.departure])
        idea = "the idea is" if claim.rejected else "it is"
        yield f"**On {claim.corpus} {idea} {entry.verdict}** ({'; '.join(details)})."


def link(entry):
    """Link to the section that makes the comparison, on real data if any does."""
    for item in [*entry.evidence, *entry.apart][:1]:
        slug = re.sub(r"[^\w\- ]", "", item.section.lower()).replace(" ", "-")
        words = "See it on simulated data" if item.source.kind == "simulated" else "See the test"
        return f"[{words}]({item.chapter}.ipynb#{slug})."
    return ""


lines = []
for standing in STANDINGS:
    if entries := [entry for entry in ledger if entry.standing == standing]:
        heading = "Not tested on open data" if standing == claims.UNTESTED else standing
        lines.append(f"\n**{heading.capitalize()}**\n")
        lines += [f"- *{title(e.claim)}.* {' '.join(sentences(e))} {link(e)}" for e in entries]
display(Markdown("\n".join(lines)))

# %% [markdown]
# ## How the evidence is weighed
#
# Each comparison is a {term}`paired difference <Paired difference>` with an interval. On open data
# that is a 99.5% interval, to allow for testing a claim many times, and
# [the rules](24_replication.ipynb#the-rules-fixed-in-advance) say how it is read. Simulated data
# holds what we planted, so it is never counted.
#
# Only a licensed copy of {term}`RECOLA` or {term}`DAIC-WOZ` can give a *verdict* on a paper's own
# result, and this build has {glue:text}`n-verdicts` of those. If you
# [build with a copy](../book/manual/commands.md), they join the list above. A verdict rests on the
# 95% intervals of chapters 4 to 13. It is *supported* if more than half lie on the claim's side and
# none on the other (a claim made "in general" may have exceptions), *contradicted* in the mirror
# case, and otherwise *inconclusive*.
#
# A build also writes every comparison to [`claims.csv`](../book/manual/open-data.md#claimscsv).
#
# ## What the authors said
#
# Each claim is judged on the numbers that its authors cite for it, with their own hedges. They cite
# numbers for {glue:text}`n-cited` claims, and those bear out {glue:text}`n-borne-out`. Cells that
# they do not cite are listed apart. The published numbers have no intervals, and most were
# [tuned on the speakers that they score](19_selection_effects.ipynb).


# %% tags=["hide-input"] mystnb={"markdown_format": "myst"}
def cells(claim, pairs):
    used = sorted({(cell.paper, cell.table) for pair in pairs for cell in pair})
    names = [f"{n}" if paper == claim.paper else f"{n} of {paper}" for paper, n in used]
    sides = [claim.side(more.value - less.value) for more, less in pairs]
    return f"{tally(sides)} (Table{'s' * (len(names) > 1)} {', '.join(names)})"


def account(entry):
    claim = entry.claim
    if claim.place:
        place = f"§{claim.place}".replace("§Abstract", "abstract")
        yield f"“{claim.quote}” ({claim.paper}, {place})."
    if claim.pairs:
        kind = "Cited" if claim.place else "Nearest"
        yield f"{kind} cells{', on the idea' * claim.rejected}: {cells(claim, claim.pairs)}."
    if claim.stated:
        yield f"Numbers in the text: {tally(claim.published_sides)}."
    if claim.others:
        yield f"Other cells: {cells(claim, claim.others)}."
    yield claim.remark
    if apart := tuple(item for item in entry.apart if item.source.kind != "simulated"):
        sides = claims.Finding(claim, apart).sides
        yield f"Our comparisons that are not counted: {tally(sides, 'unclear')}."


by_id = {entry.claim.id: entry for entry in ledger}
in_order = [by_id[id] for id in claims.load_claims()]
display(Markdown("\n".join(f"- *{title(e.claim)}.* {' '.join(account(e))}" for e in in_order)))

# %% [markdown]
# ## Take-aways
#
# - Of the claims tested on open data, {glue:text}`n-hold` hold and {glue:text}`n-hold-once` more
#   are supported by one corpus. Mixed: {glue:text}`n-mixed`. Contradicted:
#   {glue:text}`n-contradicted`. No effect larger than the margin: {glue:text}`n-negligible`. Too
#   little data: {glue:text}`n-unsettled`.
# - "Too little data" does not mean "no effect". With nine speakers, as in RECOLA's dev set, it is
#   the likely outcome for any small gain, real or not.
# - The depression claims rest on seven depressed speakers, and the dev scores did not carry over to
#   test, as the paper itself reports. No open corpus here holds depressed speakers.
#
# ## Exercises
#
# **1. Predict.** Suppose that a published difference counts only if it exceeds 0.042 CCC, the
# spread between three runs of one system in the 2016 paper. Which claims that one emotion system
# beats another keep all of their cited pairs?

# %% tags=["solution"]
table = report.Table("Cited pairs that differ by more than 0.042 CCC", None, None)
for claim in claims.load_claims().values():
    if claim.corpus == "RECOLA" and claim.pairs and not (claim.margin or claim.rejected):
        kept = sum(more.value - less.value > 0.042 for more, less in claim.pairs)
        table[claim.wording] = {"Kept": kept, "Pairs": len(claim.pairs)}
table

# %% [markdown] tags=["solution"]
# Delay compensation, the output-associative window, the plain staircase, shifted deltas and the
# leads over the baseline on test all survive. The staircase inside an OA system keeps none of its
# pairs, and nor do change frames for valence.

# %% [markdown]
# **2. Change.** We chose a margin of 0.05 CCC for "smoothed change frames are enough". Which is the
# smallest margin that all of the published pairs would meet?

# %%
from affectlib.report.claims import load_claims

enough = load_claims()["change-frames-suffice"]
[(selected.value, everything.value) for selected, everything in enough.pairs]

# %% tags=["answer"]
smallest_margin = None

# %% tags=["check", "hide-input"]
# Check your answer
report.check(
    smallest_margin,
    lambda m: abs(min(a.value + m - b.value for a, b in enough.pairs)) < 1e-3,
    hint="It is the largest loss in any pair.",
)

# %% tags=["solution"]
round(max(everything.value - selected.value for selected, everything in enough.pairs), 3)

# %% [markdown] tags=["solution"]
# One pair misses our margin narrowly, so the reading turns on a number that we picked with the
# tables in view. In a study of your own, fix the margin before you see the results.

# %% [markdown]
# **3. Build.** How large must a real gain be before nine speakers can show it? Write
# `power(gain, n_speakers)`. Draw each speaker's gain from a normal distribution with a standard
# deviation of 0.05, and return the share of 1,000 draws whose 99.5% $t$ interval lies above zero.

# %% tags=["answer"]
power = None

# %% tags=["check", "hide-input"]
# Check your answer
report.check(
    power,
    lambda f: f(0, 9) < 0.02 and 0.2 < f(0.05, 9) < 0.4 and f(0.05, 36) > 0.95,
    hint="The interval reaches t(0.9975, n - 1) standard errors to each side.",
)

# %% tags=["solution"]
from scipy import stats


def share_supported(gain, n_speakers):
    gains = np.random.default_rng(0).normal(gain, 0.05, (n_speakers, 1000))
    return np.mean(stats.ttest_1samp(gains, 0).confidence_interval(0.995).low > 0)


table = report.Table("Share of studies that support a true gain", None, None, digits=2)
for gain in (0.02, 0.05, 0.1):
    table[f"{gain} CCC"] = {f"{n} speakers": share_supported(gain, n) for n in (9, 36)}
table

# %% [markdown] tags=["solution"]
# With nine speakers, the gain has to be about twice its spread between speakers. With four times as
# many, a gain of half that size is found almost every time.
