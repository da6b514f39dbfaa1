# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Errata: checking the papers against themselves
#
# A paper prints more numbers than it strictly needs. {term}`Precision` and {term}`recall` fix
# {term}`F1`, and a percentage in the abstract follows from two cells of a table. So a reader with
# no data at all can still check a good deal. This chapter does so for
# {cite:t}`huang2015` and {cite:t}`huang2016`.
#
# You will learn
#
# - how to recover a classifier's *confusion matrix*, its counts of right and wrong decisions in
#   each class, from two rounded F1 scores;
# - which printed figures cannot be right, and what they probably were;
# - how far one system's score moves between the papers' own tables.
#
# These are challenge papers, written to a deadline, and they report their failures as plainly as
# their successes. Nearly everything checks out, and no slip found here overturns a main result.
# We worked from a text conversion of the papers, so look at the publisher's PDF before you quote
# one of these against the authors.

# %% tags=["parameters"]
options = {}  # `affectlib build` passes your corpus folders here

# %%
import math

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns

from affectlib import report
from affectlib.report import published

run = report.start(**options)

# %% [markdown]
# ## An F1 score can take only a few values
#
# The depression study's {term}`dev` set has 35 interviews and its test set 47. The paper does not
# say how many are depressed, but its recalls are sevenths on dev and ninths on test, and Table 5
# implies 3 of 19 women and 4 of 16 men on dev. With $P$ depressed speakers, a system that finds $h$
# of them and raises $f$ false alarms has
#
# $$
# \begin{gathered}
# \text{precision} = \frac{h}{h + f}, \qquad \text{recall} = \frac{h}{P}, \\
# F_1 = \frac{2h}{P + h + f},
# \end{gathered}
# $$
#
# and likewise for the other class. Both $h$ and $f$ are whole numbers, so we can list every
# result that any system could have.


# %%
def outcomes(n_depressed, n_others):
    """Every possible result, indexed by hits and false alarms."""
    index = pd.MultiIndex.from_product([range(n_depressed + 1), range(n_others + 1)])
    hits, alarms = np.array(index.tolist()).T
    rejections, misses = n_others - alarms, n_depressed - hits
    measures = {}
    for name, right, actual, called in [
        ("depressed", hits, n_depressed, hits + alarms),
        ("not depressed", rejections, n_others, rejections + misses),
    ]:
        measures[f"F1 ({name})"] = 2 * right / (actual + called)
        measures[f"Precision ({name})"] = right / np.maximum(called, 1)
        measures[f"Recall ({name})"] = right / actual
    return pd.DataFrame(measures, index)


DEV, TEST = (7, 28), (9, 38)
BY_GENDER = {"Female": (3, 16), "Male": (4, 12)}

# %% [markdown]
# For each system in the six depression tables we take the possible result that lies nearest to the
# printed one. If every figure is within 0.005 of it, rounding explains the rest.

# %%
systems = {}
for number in (1, 2, 3, 4, 5, 11):
    for (row, column), value in published(2016, number).items():
        # Tables 1 and 3 hold two systems a row: "VTC F1 (depressed)", "Raw F1 (depressed)".
        variant = column.partition("F1")[0] if number in (1, 3) else ""
        name = f"Table {number}: {row}, {variant}".rstrip(", ")
        counts = TEST if number == 11 else BY_GENDER.get(row, DEV)
        systems.setdefault(name, (counts, {}))[1][column.removeprefix(variant)] = value


def nearest(figures, counts):
    """The possible result closest to the printed figures, and the largest gap that remains."""
    possible = outcomes(*counts)[list(figures)]
    gaps = (possible - pd.Series(figures)).abs().round(9)
    # The root keeps one misprint from outweighing several matches.
    best = np.sqrt(gaps).sum(axis="columns").idxmin()
    return possible.loc[best], gaps.loc[best].max()


matches = {name: nearest(figures, counts) for name, (counts, figures) in systems.items()}
misfits = [name for name, (_, gap) in matches.items() if gap > 0.005]

pair = ["F1 (depressed)", "F1 (not depressed)"]
on_dev = pd.DataFrame({n: f for n, (counts, f) in systems.items() if counts == DEV}).T[pair]
impossible = [name for name in on_dev.index if matches[name][1] > 0.01]

# %% tags=["remove-cell"]
report.glue("n-systems", len(systems))
report.glue("n-exact", len(systems) - len(misfits))

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(report.WIDTH, 4))
rings = {"facecolor": "none", "edgecolor": report.PALETTE[0], "linewidth": 1, "s": 60}
for label, points, look in [
    ("Possible", outcomes(*DEV), {"color": report.COLOURS["muted"], "s": 12}),
    ("Published", on_dev.drop(impossible), rings),
    ("Published, but not possible", on_dev.loc[impossible], {"marker": "X", "s": 80}),
]:
    sns.scatterplot(points, x=pair[0], y=pair[1], label=label, **{"color": "C1"} | look, ax=ax)
for name in impossible:
    ax.annotate(
        name,
        on_dev.loc[name],
        xytext=(-30, 32) if on_dev.loc[name].iloc[1] > 0.8 else (24, -24),
        textcoords="offset points",
        arrowprops={"arrowstyle": "-", "color": "#555555"},
    )
ax.set(xlim=(0.1, 0.8), ylim=(0.5, 1), xlabel="F1, depressed", ylabel="F1, not depressed")
ax.legend(loc="lower right")
report.figure(
    fig,
    "possible-f1",
    caption="The pairs of F1 scores that are possible with 7 depressed speakers in 35, and the "
    "pairs that the 2016 paper prints for dev. Each arc is one number of hits.",
    alt="Grey dots form arcs of possible F1 pairs. Nearly every published pair circles a dot; "
    "two fall between the dots.",
    source="published scores of the 2016 paper",
)

# %% [markdown]
# Of {glue:text}`n-systems` printed results, {glue:text}`n-exact` match a possible one exactly,
# which also confirms the class counts. These are the others.

# %% tags=["hide-input"]
table = report.Table(
    "Depression results of the 2016 paper that no confusion matrix gives exactly",
    None,
    None,
    corner="System",
)
for name in misfits:
    (closest, gap), figures = matches[name], systems[name][1]
    off = [measure for measure in figures if abs(figures[measure] - closest[measure]) > 0.005]
    worst = max(off, key=lambda measure: abs(figures[measure] - closest[measure]))
    table[name] = {
        "Figures off": f"{len(off)} of {len(figures)}",
        "Furthest off": worst,
        "Printed": f"{figures[worst]:.2f}",
        "Nearest possible": closest[worst],
    }
table

# %% tags=["remove-cell"]
last = systems["Table 11: VTC-SCF + VTC-MFCC"][1]
precision, recall = last["Precision (not depressed)"], last["Recall (not depressed)"]
report.glue("implied-f1", 2 * precision * recall / (precision + recall))

as_dev, gap = nearest(systems["Table 11: Baseline"][1], DEV)
report.glue("baseline-hits", as_dev.name[0])
report.glue("baseline-alarms", as_dev.name[1])
report.glue("baseline-gap", gap, ".3f")

# %% [markdown]
# They are of four kinds.
#
# - **A misprint.** The last row of Table 11 gives precision 0.72 and recall 0.40 for the speakers
#   who are not depressed. Those make an F1 of {glue:text}`implied-f1`, not 0.81. The paper already
#   reports this system as below the baseline.
# - **A row from the other {term}`partition`.** The {term}`baseline` of Table 11 fits no result on
#   test, but on dev {glue:text}`baseline-hits` hits and {glue:text}`baseline-alarms` false alarms
#   give all six of its figures to within {glue:text}`baseline-gap`. It is probably a dev result.
#   The row is quoted from the organisers {cite:p}`valstar2016`, so the slip need not be the
#   authors'. Our Table 11 quotes it as printed.
# - **Two pairs that cannot occur**: {term}`token words <Token word>` with {term}`MFCC` in Table 1,
#   and raw {term}`CLM`-2D in Table 3. Each is one wrong digit or so from a possible pair, and we
#   cannot tell which figure is at fault. The second exercise asks whether a missing interview would
#   explain them.
# - **Rounding.** The other two are off in the last digit only.
#
# ## The text against the tables
#
# Next, the sums that the prose does for the reader.


# %%
def gain(paper, number, column):
    """The best entry's gain over the baseline, as a share of the baseline."""
    scores = {row: x for (row, name), x in published(paper, number).items() if name == column}
    baseline = scores.pop("Baseline")
    return max(scores.values()) / baseline - 1


baseline = published(2015, 1)
above = [
    value > baseline["Baseline (dev)", column.split()[0]]
    for (_, column), value in published(2015, 5).items()
]
checks = [
    ("2015, abstract: gain in arousal on test", "66.7%", f"{gain(2015, 10, 'Arousal'):.1%}"),
    ("2015, abstract: gain in valence on test", "53.9%", f"{gain(2015, 10, 'Valence'):.1%}"),
    ("2015, §5.1.1: delays from 0 to 6 s by 0.4 s", "16", f"{round(6 / 0.4) + 1}"),
    ("2015, §5.3: OA fusion scores above the baseline", "8 of 8", f"{sum(above)} of {len(above)}"),
    ("2015, §6: shifted deltas, 5 blocks of 16", "96", f"{5 * 16}"),
    ("2016, §4.1: features in the four sets", "1538", f"{88 + 650 + 168 + 632}"),
    ("2016, §4.3: B, C and A for arousal", "100%", f"{16.86 + 63.18 + 19.96:.0f}%"),
    ("2016, §4.3: B, C and A for valence", "100%", f"{19.36 + 58.10 + 22.54:.0f}%"),
    ("2016, §8: gain in arousal on test", "10%", f"{gain(2016, 12, 'Arousal'):.1%}"),
]
sums = pd.DataFrame(checks, columns=["Place", "The text", "Recomputed"])
sums.loc[sums["The text"] == sums["Recomputed"], "Recomputed"] = "agrees"
report.frame(sums, "Figures in the papers' prose, recomputed from their tables and settings", None)

# %% [markdown]
# The 2015 headline figures, for {term}`arousal` and {term}`valence`, are exact. The
# {term}`OA fusion` system below the baseline is the {term}`RVM` front end with a ridge back end, at
# 0.447 against 0.476 for arousal. The other two rows that differ need not be slips. The 96
# {term}`shifted deltas <SDC>` add up if the 16 static values are counted too, which is how we build
# them. And the 2016 conclusion's round 10% *understates* its own gain.
#
# ## Hedged statements are not errors
#
# The 2016 paper words three comparisons with care. Its {term}`staircase <RVM-SR>`, OA RVM-SR, "can
# improve on" the {term}`OA RVM <OA regression>`. Token words are "generally better in average F1
# scores" than {term}`VTC`. And VTC of video beats the raw features "in general". None of these
# claims a win every time, so a loss does not contradict it. We count the cases only to show how
# much each hedge covers.


# %% tags=["hide-input"]
def f1_leads(number, first, second, classes):
    """For each row, how far the first system's mean F1 over `classes` is above the second's."""
    scores = pd.Series(published(2016, number)).unstack()
    means = [scores[[f"{s} F1 ({c})" for c in classes]].mean(axis=1) for s in (first, second)]
    return means[0] - means[1]


one, both = ["depressed"], ["depressed", "not depressed"]
staircase = [
    published(2016, number)["OA RVM-SR", column] - published(2016, number)["OA RVM", column]
    for number in (8, 12)
    for column in ("Arousal", "Valence")
]
video = f1_leads(3, "VTC", "Raw", both)
named = video.index.isin(["CLM-2D", "CLM-3D"])
leads = {
    "OA RVM-SR over OA RVM, on dev": staircase[:2],
    "OA RVM-SR over OA RVM, on test": staircase[2:],
    "Token words over VTC, mean F1": f1_leads(1, "Token words", "VTC", both),
    "The same, depressed class (not claimed)": f1_leads(1, "Token words", "VTC", one),
    "Video VTC over raw, mean F1": video[~named],
    "The same, the paper's two exceptions": video[named],
}
table = report.Table("The cases behind the 2016 paper's hedged statements", None, None)
for place, lead in leads.items():
    signs = np.sign(np.round(lead, 6))
    table[place] = {"Wins": sum(signs > 0), "Ties": sum(signs == 0), "Losses": sum(signs < 0)}
table

# %% [markdown]
# The staircase improves on the OA RVM in one case, valence on test, by 0.012. The abstract cites
# both dev and test, and section 6.2.2 itself reports the loss on dev. Token words never lose in
# {term}`mean F1`, just as the paper says. Video VTC wins three of four, once we set aside the two
# exceptions that the paper names in its next sentence.
#
# The paper makes no claim about token words on the depressed class alone, where VTC is mostly
# ahead. The [ledger](23_claims.ipynb) follows the paper in using the mean, though that rewards
# seldom saying "depressed": a system that never says it scores 0.89 for the other class.
#
# ## One system, three scores
#
# Tables 8, 9 and 10 of the 2016 paper each start from what reads as the same system: an OA RVM
# trained on all {term}`frames <Frame>` of all speakers. The score is {term}`CCC` on {term}`RECOLA`.

# %%
twins = {8: "OA RVM", 9: "B+C+A", 10: "Gender-independent"}
runs = pd.DataFrame(
    {
        column: {f"Table {n}: {row}": published(2016, n)[row, column] for n, row in twins.items()}
        for column in ("Arousal", "Valence")
    }
)
runs.loc["Spread"] = runs.max() - runs.min()
report.frame(runs, "The 2016 paper's OA RVM on RECOLA, as published (CCC on dev)", None)

# %% tags=["remove-cell"]
report.glue("spread", runs.loc["Spread", "Valence"], ".3f")

# %% [markdown]
# Some setting that the paper does not mention presumably differs. Whatever it is, it moves valence
# by {glue:text}`spread`, more than several of the gains that the paper discusses. If your own run
# on RECOLA lands that close to a published figure, it agrees about as well as the paper does with
# itself.
#
# ## Equations and wording
#
# Section 3.3 of the 2015 paper shifts the features by $N$ frames, and undoes the shift with a
# {term}`binomial filter` of $2N + 1$ weights, or *taps*. Its equation 1 expands
# $(\frac12, \frac12)^N$. A symmetric filter of the past delays a signal by the position of its
# centre, so we can see which of the two does the job.

# %%
shift = 100  # frames: the paper's 4 s for arousal
table = report.Table("Binomial filters for a shift of 100 frames", None, None, digits=1)
for name, power in {"Equation 1, power N": shift, "The text, power 2N": 2 * shift}.items():
    taps = np.array([math.comb(power, k) / 2**power for k in range(power + 1)])
    table[name] = {"Taps": len(taps), "Delay (frames)": taps @ np.arange(len(taps))}
table

# %% tags=["remove-cell"]
report.glue("oa-pooled", 1538 + 2 * 201, ",")
report.glue("oa-by-modality", 1538 + 4 * 2 * 201, ",")
report.glue("training-rows", 9 * 7501, ",")

# %% [markdown]
# The text is right, and the exponent should be $2N$. The remaining points need little or no
# arithmetic. Some are slips of the pen, and others only leave room for two readings.
#
# - **2015, equation 7.** The last weight of the valence equation has the arousal subscript.
#   Equation 4 of the 2016 paper has it right.
# - **2015, §5.2.** Decision fusion is said to have "4 instances" to train on. It has four inputs,
#   and up to {glue:text}`training-rows` frames.
# - **2015, §6.** 45 voice features are described, and 13 are scored. The 13 are not listed, so our
#   set is an approximation.
# - **2016, Table 3.** "GLM-Pose" is CLM-Pose, like its neighbours.
# - **2016, §6.2.2.** The OA matrix is said to have more than 2000 columns. One first stage gives
#   {glue:text}`oa-pooled`, and one for each modality {glue:text}`oa-by-modality`, so we take the
#   second reading.
# - **2016, §7.1.** The baseline is cited as reference 6. It is reference 5, as in Table 11.
#
# Where a paper is silent rather than mistaken, the manual lists
# [the choice that we made](../book/manual/choices.md).
#
# ## Take-aways
#
# - With few cases, rounded scores give away the whole confusion matrix. Print the counts: they are
#   shorter, and they show that a gain can be a single speaker.
# - The slips in these papers are small. A hedged statement is no slip, but its table shows how far
#   it reaches.
# - What limits the conclusions is the size of the samples, which is the subject of the
#   [ledger of claims](23_claims.ipynb).
#
# ## Exercises
#
# **1. Predict.** With {term}`SCF` in Table 1, token words score an F1 of 0.59 for the depressed
# class and VTC scores 0.50. How many of the 35 decisions would have to change to wipe out that
# lead?

# %% tags=["solution"]
possible = outcomes(*DEV)[pair]
hits, alarms = matches["Table 1: SCF, Token words"][0].name
cases = {
    "VTC": matches["Table 1: SCF, VTC"][0].name,
    "Token words": (hits, alarms),
    "Token words, one hit fewer": (hits - 1, alarms),
}
table = report.Table("The decisions behind the SCF row of Table 1", None, None, digits=2)
for row, (h, f) in cases.items():
    table[row] = {"Hits": h, "False alarms": f, "F1": possible.loc[(h, f), "F1 (depressed)"]}
table

# %% [markdown] tags=["solution"]
# One. The counts also show what F1 hides: VTC *finds* more of the depressed speakers than token
# words do, and pays with false alarms.

# %% [markdown]
# **2. Change.** The paper notes that some transcripts have faulty times, so a system may have been
# scored on fewer than 35 interviews. The cell below finds how far each impossible pair is from a
# possible one. Try every way of leaving out one or two interviews, and call the smallest gap that
# you find `smallest`. Would missing interviews explain either pair?


# %%
def gaps_with(n_depressed, n_others):
    return {name: nearest(systems[name][1], (n_depressed, n_others))[1] for name in impossible}


left_out = report.Table("The gap from a printed pair to the nearest possible one", None, None)
left_out["7 depressed, 28 not"] = gaps_with(7, 28)
left_out

# %% tags=["answer"]
smallest = None

# %% tags=["check", "hide-input"]
# Check your answer
report.check(smallest, 0.014, tolerance=0.001, hint="There are five ways, and two pairs for each.")

# %% tags=["solution"]
for counts in [(7, 27), (6, 28), (7, 26), (6, 27), (5, 28)]:
    left_out[f"{counts[0]} depressed, {counts[1]} not"] = gaps = gaps_with(*counts)
    assert min(gaps.values()) > 0.005
left_out

# %% [markdown] tags=["solution"]
# No: a fit needs a gap of 0.005 or less. A slip in copying is the simpler explanation.

# %% [markdown]
# **3. Build.** We inferred that 7 of the 35 dev speakers are depressed, yet the labels that
# {term}`DAIC-WOZ` has today make it 12. Write `n_possible`, which says how many of the published
# `dev_results` are possible, to within 0.005, if $n$ of the 35 are depressed. Try each count from 1
# to 17. How firmly do the tables fix it?

# %%
dev_results = [figures for counts, figures in systems.values() if counts == DEV]


# %% tags=["answer"]
def n_possible(n):
    return None


# %% tags=["check", "hide-input"]
# Check your answer
report.check(
    n_possible(7),
    lambda at_seven: (at_seven, n_possible(12)) == (0, 0),
    hint="A result is possible if one row of outcomes(n, 35 - n) matches all its figures at once.",
)


# %% tags=["solution"]
def count_possible(n):
    possible = outcomes(n, 35 - n)
    gaps = [np.abs(possible[list(f)].values - list(f.values())).max(axis=1) for f in dev_results]
    return sum(gap.min().round(9) <= 0.005 for gap in gaps)


allowed = pd.Series({n: count_possible(n) for n in range(1, 18)})
assert allowed.idxmax() == 7
print(f"Possible with 7 depressed: {allowed[7]} results. With 12: {allowed[12]}.")

fig, ax = plt.subplots(figsize=(report.WIDTH, 2.4))
sns.barplot(allowed, ax=ax)
ax.set(xlabel="Depressed speakers among the 35", ylabel=f"Results, of {len(dev_results)}")
report.figure(
    fig,
    "dev-class-count",
    caption="How many of the 2016 paper's dev results each class count allows.",
    alt="A bar chart that peaks at seven depressed speakers, well above its neighbours.",
    source="published scores of the 2016 paper",
)

# %% [markdown] tags=["solution"]
# A pair of F1 scores often fits another count by luck, but only 7 explains nearly all the results.
# So the paper's F1 scores cannot be compared with any that use today's labels.
