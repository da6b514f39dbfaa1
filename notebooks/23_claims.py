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
# What should you believe after reading {cite:t}`huang2015` and {cite:t}`huang2016`? This page lists
# their claims and sets three kinds of evidence beside each, without mixing them.
#
# - **The published tables** show whether a paper's own numbers point the way that it says. They
#   have no intervals, and most were tuned on the speakers that they score.
# - **Our run on the paper's corpus** gives the verdict. It needs a licensed copy of RECOLA or
#   DAIC-WOZ: see [how to build with one](../book/manual/commands.md).
# - **Our run on open data** shows whether the idea carries over to other people and other tasks.
#   That is an analogue, and never a verdict.
#
# Simulated data appears nowhere on this page. It holds what we planted, so it cannot speak for or
# against a claim about people.

# %% tags=["parameters", "ledger"]
options = {}  # `affectlib build` passes your corpus folders here

# %%
from collections import Counter
from dataclasses import replace
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from IPython.display import display

from affectlib import report
from affectlib.corpus import Source
from affectlib.report import claims
from affectlib.report.layout import typeset

run = report.start(**options)

# Each chapter leaves its paired comparisons in its outputs.
chapters = sorted(path for path in Path().glob("[0-9][0-9]_*.ipynb") if path.stem != "23_claims")
ledger = claims.ledger(chapters)
printed = [entry.claim for entry in ledger if entry.claim.pairs]
if not chapters:
    report.note("No executed chapter is in this folder, so only the published tables are shown.")

# %% tags=["remove-cell"]
verdicts = Counter(entry.verdict for entry in ledger)


def opposed(entry):
    """Whether some analogue is clearly against the paper's conclusion, and none for it."""
    outcomes = {finding.outcome for finding in entry.analogues.values()} - {claims.INCONCLUSIVE}
    return len(outcomes) == 1 and not entry.echoed


def listed(entries):
    return "; ".join(f"“{entry.claim.wording}”" for entry in entries) or "none"


agreeing, opposing = [e for e in ledger if e.echoed], [e for e in ledger if opposed(e)]
n_analogues = sum(bool(entry.analogues) for entry in ledger)
headline = {
    "n-claims": len(ledger),
    "n-supported": verdicts[claims.SUPPORTED],
    "n-contradicted": verdicts[claims.CONTRADICTED],
    "n-inconclusive": verdicts[claims.INCONCLUSIVE],
    "n-not-testable": verdicts[claims.NOT_TESTABLE],
    "n-published-agree": sum(claim.borne_out for claim in printed),
    "n-published-mixed": sum(not claim.borne_out for claim in printed),
    "n-unprinted": len(ledger) - len(printed),
    "n-tested": len(ledger) - verdicts[claims.NOT_TESTABLE],
    "n-analogues": n_analogues,
    "n-analogues-agree": len(agreeing),
    "n-analogues-oppose": len(opposing),
    "n-analogues-unclear": n_analogues - len(agreeing) - len(opposing),
    "agreeing": listed(agreeing),
    "opposing": listed(opposing),
}
for name, value in headline.items():
    report.glue(name, value)

# %% [markdown]
# ## In short
#
# There are {glue:text}`n-claims` claims. The wording is ours, and sometimes broader than the
# paper's; the notes further down say where.
#
# - **Published tables.** For {glue:text}`n-published-agree`, every pair of cells agrees with the
#   paper's conclusion. For {glue:text}`n-published-mixed` at least one ties or disagrees, and
#   for {glue:text}`n-unprinted` no table bears on the claim.
# - **Verdicts in this build.** Supported: {glue:text}`n-supported`. Contradicted:
#   {glue:text}`n-contradicted`. Inconclusive: {glue:text}`n-inconclusive`. Not testable on this
#   data: {glue:text}`n-not-testable`.
# - **Analogues.** Other real data speaks to {glue:text}`n-analogues` claims, and leaves
#   {glue:text}`n-analogues-unclear` of them open. It sides with the paper on {glue:text}`agreeing`.
#   It sides against the paper on {glue:text}`opposing`.
#
# ## How a verdict is reached
#
# A claim says that one system beats another. Each comparison is a paired difference with a
# [95% interval over speakers](18_intervals.ipynb), $[\ell, u]$. It is *for* the claim if
# $\ell > -m$, *against* it if $u < -m$, and otherwise unclear. The margin $m$ is zero, except where
# the claim is that less is enough: there it is the loss that we would still call enough. We set
# those margins with the published tables in view.

# %% tags=["hide-input"]
sketches = {
    "For": (0.02, 0.10, report.PALETTE[0]),
    "Unclear: too few speakers": (-0.05, 0.15, report.COLOURS["muted"]),
    "Unclear: little difference": (-0.01, 0.015, report.COLOURS["muted"]),
    "Against": (-0.09, -0.02, report.PALETTE[1]),
}
fig, ax = plt.subplots(figsize=(7, 1.9))
for name, (low, high, colour) in sketches.items():
    ax.plot([low, (low + high) / 2, high], [name] * 3, "o-", markevery=[1], color=colour)
ax.axvline(0, color=report.COLOURS["gold"], linewidth=1)
ax.set(xticks=[0], xticklabels=["$-m$"], xlabel="Difference", ylim=(3.5, -0.5))
report.figure(
    fig,
    "verdict-rule",
    caption="A sketch of the rule. Only an interval that clears the line counts.",
    alt="Four intervals and a vertical line. One lies to its right, two cross it and one lies to "
    "its left.",
)

# %% [markdown]
# A claim usually has several comparisons, such as arousal and valence. It is **supported** if more
# than half are for it and none is against, **contradicted** in the mirror case, and otherwise
# **inconclusive**. With no comparison on the paper's corpus it is **not testable on this data**.
#
# Two cautions. The intervals are not widened for the number of claims. And some comparisons follow
# the papers in tuning on dev, which flatters whichever system had more to tune: see [selection
# effects](19_selection_effects.ipynb).
#
# ## The ledger

# %% tags=["hide-input"]
READINGS = {
    claims.SUPPORTED: "holds",
    claims.CONTRADICTED: "fails",
    claims.INCONCLUSIVE: "unclear",
}


def tally(sides, neither):
    counts = {"for": sides.count(1), "against": sides.count(-1), neither: sides.count(0)}
    return ", ".join(f"{count} {side}" for side, count in counts.items() if count)


def wording(claim):
    margin = f" (margin {claim.margin:g})" if claim.margin else ""
    return claim.wording + margin + " (the paper finds not)" * claim.rejected


def summary(paper, corpus):
    entries = [e for e in ledger if (e.claim.paper, e.claim.corpus) == (paper, corpus)]
    tested = any(entry.finding.evidence for entry in entries)
    caption = f"Claims of the {paper} paper about {corpus}. Counts are of comparisons"
    if not tested:
        caption += f". This build has no results on {corpus}, so none is testable on this data"
    table = report.Table(caption, None, None, corner="Claim")
    for entry in entries:
        claim = entry.claim
        details = filter(None, [tally(entry.finding.sides, "unclear"), entry.departure])
        analogues = [
            f"{name}: {READINGS[finding.outcome]}"
            + f" ({tally(finding.sides, 'unclear')})" * any(finding.sides)
            for name, finding in entry.analogues.items()
        ]
        row = wording(claim)
        table[row, "Published tables"] = tally(claim.published_sides, "tied") or "none printed"
        if tested:
            table[row, f"Verdict on {corpus}"] = "; ".join([entry.verdict, *details])
        table[row, "Analogue"] = "; ".join(analogues) or "none"
    return table


summary(2015, "RECOLA")

# %% tags=["hide-input"]
summary(2016, "RECOLA")

# %% tags=["hide-input"]
summary(2016, "DAIC-WOZ")

# %% [markdown]
# ## What the published tables show
#
# A count hides the size of a difference. Here is every published pair of scores. For depression we
# follow the 2016 paper, and take the mean F1 of the two classes.

# %% tags=["hide-input"]
ACRONYMS = ["RVM", "SVR", "OA", "SDC", "SCF", "VTC", "ComParE", "eGeMAPS"]
CAPITALS = {name.lower(): name for name in ACRONYMS}


def short_name(claim):
    words = " ".join(CAPITALS.get(word, word) for word in claim.id.split("-"))
    return words[0].upper() + words[1:]


fig, axes = plt.subplots(2, figsize=(7, 7.6), height_ratios=[2, 1])
for ax, corpus, measure in zip(axes, ["RECOLA", "DAIC-WOZ"], ["CCC", "mean F1"], strict=True):
    # One claim compares delays, which are in seconds.
    shown = [c for c in printed if c.corpus == corpus and "delay" not in c.pairs[0][0].column]
    for y, claim in enumerate(shown):
        for (more, less), side in zip(claim.pairs, claim.published_sides, strict=True):
            colour = {1: report.PALETTE[0], 0: report.COLOURS["muted"], -1: report.PALETTE[1]}[side]
            ax.plot(more.value - less.value, y, "osx"[1 - side], color=colour, mew=1.5, alpha=0.8)
        if claim.margin:
            ax.vlines(-claim.margin, y - 0.4, y + 0.4, color=report.COLOURS["gold"], linewidth=1)
    ax.axvline(0, color=report.COLOURS["gold"], linewidth=1, zorder=1)
    ax.set_yticks(range(len(shown)), [short_name(claim) for claim in shown])
    ax.set(xlabel=f"Published difference in {measure}", title=corpus, xlim=(-0.25, 0.45))
    ax.invert_yaxis()
    ax.grid(axis="y")
report.figure(
    fig,
    "published-differences",
    caption="The published differences behind each claim. Circles are for it, crosses against and "
    "squares tied; a short bar marks a margin.",
    alt="A dot plot with one line for each claim. Delay compensation and the gain over the 2015 "
    "baseline lie far to the right of zero; most other claims lie near it or on both sides.",
)

# %% [markdown]
# ## Where each claim is made

# %% tags=["hide-input"]
table = report.Table(
    "Each claim's sections (§), and the tables that bear on it", None, None, corner="Claim"
)
for claim in (entry.claim for entry in ledger):
    used = sorted({(cell.paper, cell.table) for pair in claim.pairs for cell in pair})
    names = [f"{n}" if paper == claim.paper else f"{n} ({paper})" for paper, n in used]
    table[claim.wording] = {
        "Where": f"{claim.paper}, §{claim.place}".replace("§Abstract, ", "abstract, §")
        + f"; Table{'s' * (len(names) > 1)} {', '.join(names)}" * bool(names),
        "Bear in mind": claim.remark,
    }
table

# %% [markdown]
# ## The comparisons that we ran
#
# These are the differences behind the verdicts and the analogues. They are in CCC for emotion, in
# F1 for classification and in seconds for delays; the chapter named gives the details. The open
# corpora differ from the papers' in their people, tasks and features, and acted sadness is not
# depression. A failure there limits how far an idea reaches; it does not show that the paper was
# wrong about its own data.


# %% tags=["hide-input"]
def with_interval(item):
    numbers = ("?" if x is None else f"{x:.3f}" for x in (item.value, item.low, item.high))
    return typeset("{} [{}, {}]".format(*numbers))


findings = [f for entry in ledger for f in (entry.finding, *entry.analogues.values())]
for corpus in dict.fromkeys(item.source.name for f in findings for item in f.evidence):
    table = report.Table(f"Paired differences on {corpus}", None, None, corner="Claim and case")
    for finding in findings:
        for item, side in zip(finding.evidence, finding.sides, strict=True):
            if item.source.name != corpus:
                continue
            table[f"{finding.claim.wording}: {item.case} (chapter {int(item.chapter[:2])})"] = {
                "Difference [95% interval]": with_interval(item),
                "Reading": {1: "for", 0: "unclear", -1: "against"}[side],
            }
    display(table)
if not any(finding.evidence for finding in findings):
    report.note("No chapter of this build ran on real data.")

# %% [markdown]
# ## Take-aways
#
# - In the published tables, delay compensation and the 2015 entries' lead over the baseline are
#   large and without exception. Output-associative systems lead the simpler ones in every pair.
# - The 2016 refinements (the staircase inside an OA system, data selection, gender) move CCC by
#   about as much as [one system moves between that paper's tables](22_errata.ipynb).
# - The depression claims rest on seven depressed speakers, and the dev scores did not carry over to
#   test, as the paper itself reports.
# - "Inconclusive" does not mean "no effect". With nine speakers it is the likely verdict on any
#   small gain, real or not.
#
# ## Exercises
#
# **1. Predict.** Suppose that a published difference counts only if it exceeds 0.042 CCC, the
# spread between three runs of one system in the 2016 paper. Which claims that one emotion system
# beats another keep all of their pairs?

# %% tags=["solution"]
table = report.Table("Published pairs that differ by more than 0.042 CCC", None, None)
for claim in printed:
    if claim.corpus == "RECOLA" and not claim.margin and "delay" not in claim.pairs[0][0].column:
        # A negative margin asks for a lead of at least that much.
        sides = replace(claim, margin=-0.042).published_sides
        table[claim.wording] = {"Kept": sides.count(1), "Pairs": len(sides)}
table

# %% [markdown] tags=["solution"]
# Delay compensation, the output-associative window, the plain staircase, shifted deltas and the
# leads over the baseline on test all survive. The staircase inside an OA system keeps none of its
# pairs, and nor does the premise of data selection.

# %% [markdown]
# **2. Change.** We chose a margin of 0.05 CCC for "frames where the rating changes are enough". How
# does the published evidence read at other margins, and which is the smallest that all of it meets?

# %% tags=["solution"]
claim = claims.load_claims()["change-frames-suffice"]
table = report.Table("Published pairs on data selection", None, None, corner="Margin (CCC)")
for margin in (0, 0.02, 0.04, 0.05, 0.06):
    sides = replace(claim, margin=margin).published_sides
    table[f"{margin:.2f}", "Pairs"] = tally(sides, "tied")
report.glue("worst-loss", max(less.value - more.value for more, less in claim.pairs), ".3f")
table

# %% [markdown] tags=["solution"]
# The largest loss is {glue:text}`worst-loss`, so the reading turns on a margin that we picked with
# the tables in view. In a study of your own, fix the margin before you see the results.

# %% [markdown]
# **3. Build.** How large must a real gain be before nine speakers can show it? Draw each speaker's
# gain for two dimensions from a normal distribution with a standard deviation of 0.05, form
# $t$ intervals, and pass them to `claims.judge`. Plot how often the claim is supported against the
# true gain, for 9 speakers and for 36.

# %% tags=["solution"]
from scipy import special

rng = np.random.default_rng(run.seed)
claim = claims.Claim("toy", 2015, "toy corpus", "", "A toy claim")
source = Source("toy corpus", "licensed", "2015")


def toy_verdict(gain, n_speakers):
    gains = rng.normal(gain, 0.05, (2, n_speakers))
    reach = special.stdtrit(n_speakers - 1, 0.975) * gains.std(axis=1, ddof=1) / n_speakers**0.5
    evidence = [
        claims.Evidence("toy", "", source, "", float(mean), float(mean - r), float(mean + r))
        for mean, r in zip(gains.mean(axis=1), reach, strict=True)
    ]
    return claims.judge(claim, evidence).verdict


true_gains = np.linspace(0, 0.08, 9)
fig, ax = plt.subplots(figsize=(7, 2.6))
for n_speakers, marker in [(9, "o-"), (36, "s-")]:
    shares = [
        np.mean([toy_verdict(gain, n_speakers) == claims.SUPPORTED for _ in range(300)])
        for gain in true_gains
    ]
    ax.plot(true_gains, shares, marker, label=f"{n_speakers} speakers")
ax.set(xlabel="True gain (CCC)", ylabel="Share supported")
ax.legend()
report.figure(
    fig,
    "verdict-power",
    caption="How often a true gain earns the verdict supported, in 300 random draws a point.",
    alt="Two rising curves. The curve for 36 speakers rises at about half the gain that 9 need.",
)

# %% [markdown] tags=["solution"]
# With nine speakers, the gain has to be about as large as its spread between speakers. Four times
# as many speakers roughly halve that.
