# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # How sure can nine speakers make us?
#
# Both papers print single numbers, with no intervals. RECOLA's dev set has 67,509 frames, which
# sounds like plenty, but they come from nine people. This book's tables put an interval beside each
# score, and this chapter explains and tests those intervals.
#
# You will learn
#
# - why we resample speakers and never frames;
# - why a paired difference is sharper than two separate intervals;
# - how often our 95% intervals really hold the truth.

# %% tags=["parameters"]
options = {}  # `affectlib build` passes your corpus folders here

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from affectlib import RVMRegressor, ccc, report
from affectlib.datasets import EmotionEffects, simulate_recola
from affectlib.emotion import FeatureFusion
from affectlib.metrics import ccc_score, classification_scores

run = report.start(**options)
rng = np.random.default_rng(0)

# %% [markdown]
# ## A population to draw from
#
# To test an interval we must know the truth, so this chapter always uses simulated data. We train
# two arousal systems, one on audio and one on every modality, and collect their predictions for
# many new speakers. The CCC over all of them is the truth. A *study* draws nine.

# %%
rvm, delay = RVMRegressor(max_iter=30, rules="textbook"), EmotionEffects().arousal_lag
gold, predicted = [], {"all": [], "audio": []}
for seed in range(8):
    corpus = simulate_recola("2015", seed=seed)
    unseen = corpus.partition("dev", "test")
    gold += [recording.rating("arousal") for recording in unseen]
    for name, modalities in [("all", None), ("audio", ["audio"])]:
        system = FeatureFusion(rvm, modalities, dimensions=["arousal"], delay=delay)
        predicted[name] += system.fit(corpus.partition("train")).predict(unseen)["arousal"].values()
truth = {name: ccc(gold, traces) for name, traces in predicted.items()}


def study(speakers, name="all"):
    traces = [gold[k] for k in speakers], [predicted[name][k] for k in speakers]
    return ccc_score(*traces, units=[str(n) for n in range(len(speakers))])


draws = rng.integers(len(gold), size=(1000, 9))
studies = [study(speakers) for speakers in draws]

# %% [markdown]
# ## The bootstrap
#
# A bootstrap imitates running the study again. It draws $n$ speakers, with replacement, from the
# $n$ that we have, scores them, and repeats 2,000 times. The middle 95% of those scores is too
# narrow when $n$ is small, so we take the wider range that {cite:t}`hesterberg2015` recommends,
# cutting off this share at each end:
#
# $$
# \Phi\left(-\sqrt{\tfrac{n}{n-1}}\; t_{0.975,\,n-1}\right).
# $$
#
# Here $\Phi$ is the normal distribution function, and $t$ is a quantile of Student's distribution.
# For nine speakers the share is 0.7% instead of 2.5%. For comparison, here is the tempting mistake
# of resampling frames, as if each were a new observation.


# %%
def over_frames(speakers):
    x, y = (np.concatenate([traces[k] for k in speakers]) for traces in (gold, predicted["all"]))
    resamples = [ccc(x[rows], y[rows]) for rows in rng.integers(len(x), size=(100, len(x)))]
    return ccc(x, y) + 1.96 * np.std(resamples) * np.array([-1, 1])


frame_limits = np.array([over_frames(speakers) for speakers in draws[:100]])
our_limits = np.array([(result.low, result.high) for result in studies])

# %% tags=["hide-input"]
fig, axes = plt.subplots(1, 2, figsize=(7, 3.4), sharex=True, sharey=True)
for ax, title, limits in zip(
    axes, ["Resampling frames", "Resampling speakers"], [frame_limits, our_limits], strict=True
):
    for row, (low, high) in enumerate(limits[:30], start=1):
        missed = not low <= truth["all"] <= high
        ax.plot([low, high], [row, row], color=report.PALETTE[missed])
        ax.plot(studies[row - 1].value, row, ".x"[missed], color=report.PALETTE[missed], ms=4)
    ax.axvline(truth["all"], color=report.COLOURS["gold"], ls="--", lw=1)
    ax.set(title=title, xlabel="CCC")
axes[0].set_ylabel("Study")
report.figure(
    fig,
    "interval-coverage",
    caption="Thirty studies of nine speakers. Crosses mark intervals that miss the dashed truth.",
    alt="Intervals over frames are tiny and mostly miss the truth. Those over speakers are wide "
    "and mostly hold it.",
    source=corpus.source,
)

# %% [markdown]
# ## Pairing
#
# A speaker who is hard for one system tends to be hard for another. Scoring both systems on the
# same resamples cancels that. In this library, subtracting two scores does it.

# %%
differences = [result - study(s, "audio") for result, s in zip(studies, draws, strict=True)]

example = report.Table("Arousal CCC in the first study", corpus.source)
example["All modalities", "CCC"] = studies[0]
example["Audio", "CCC"] = study(draws[0], "audio")
example["Paired difference", "CCC"] = differences[0]
example

# %% [markdown]
# ## Coverage
#
# An interval's *coverage* is the share of studies in which it holds the truth. We count it for the
# intervals above, and for the plain middle 95%. For depression we add studies of 35 interviews, of
# which a fifth are depressed on average. Two imaginary classifiers are right 75% and 65% of the
# time in either class, so their true F1 follows from arithmetic. Their errors are independent, so
# pairing has little to cancel.


# %%
def true_f1(right, share=0.2):
    return 2 * share * right / (share + share * right + (1 - share) * (1 - right))


def interview_study(n=35):
    depressed, ids = rng.random(n) < 0.2, [str(k) for k in range(n)]
    decisions = (depressed == (rng.random(n) < right) for right in (0.75, 0.65))
    return [classification_scores(depressed, called, ids)["f1", True] for called in decisions]


def summary(limits, true_value):
    low, high = np.transpose(limits)
    held = (low <= true_value) & (true_value <= high)
    return {"Studies": len(low), "Coverage": held.mean(), "Median width": np.median(high - low)}


def limits_of(results):
    return [(result.low, result.high) for result in results]


f1_pairs = [interview_study() for _ in range(500)]
plain = [np.quantile(result.resamples, [0.025, 0.975]) for result in studies]
coverage = {
    "CCC, over frames": summary(frame_limits, truth["all"]),
    "CCC, plain middle 95%": summary(plain, truth["all"]),
    "CCC, ours": summary(our_limits, truth["all"]),
    "CCC difference, ours": summary(limits_of(differences), truth["all"] - truth["audio"]),
    "F1, ours": summary(limits_of(a for a, _ in f1_pairs), true_f1(0.75)),
    "F1 difference, ours": summary(
        limits_of(a - b for a, b in f1_pairs), true_f1(0.75) - true_f1(0.65)
    ),
}
report.frame(
    pd.DataFrame.from_dict(coverage, orient="index"),
    "How often a nominal 95% interval holds the truth. The F1 rows use imaginary classifiers",
    corpus.source,
    digits=2,
)

# %% tags=["remove-cell"]
for key, row in zip(["frames", "plain", "ccc", "paired", "f1", "f1-paired"], coverage, strict=True):
    report.glue(f"{key}-coverage", coverage[row]["Coverage"], ".0%")
    report.glue(f"{key}-width", coverage[row]["Median width"])

# %% [markdown]
# ## Take-aways
#
# - Intervals over frames hold the truth {glue:text}`frames-coverage` of the time. Frames are not
#   independent observations.
# - Ours hold it {glue:text}`ccc-coverage` of the time for a CCC, and {glue:text}`paired-coverage`
#   for a paired difference. For F1 the figures are {glue:text}`f1-coverage` and
#   {glue:text}`f1-paired-coverage`. Where these fall short of 95%, read our intervals as a little
#   too narrow.
# - With 35 interviews, a typical interval for F1 is {glue:text}`f1-width` wide. Set that beside the
#   gaps between the rows of the 2016 paper's depression tables.
# - A bootstrap cannot imagine an error that it has not seen. A recall of 1 on three people gets the
#   interval [1, 1], which says nothing: distrust any interval of zero width.
# - An interval covers the luck of who was scored. It does not cover the luck of who was in the
#   training set, nor the optimism of [choosing on dev](19_selection_effects.ipynb).
#
# ## Exercises
#
# **1. Predict.** You can afford more ratings. Which narrows the interval more: 25 times as many
# frames from the same nine speakers, or four times as many speakers? Start from one frame a second.


# %% tags=["solution"]
def median_width(n_speakers, step):
    widths = []
    for speakers in draws.reshape(-1, n_speakers)[:25]:
        traces = ([each[k][::step] for k in speakers] for each in (gold, predicted["all"]))
        result = ccc_score(*traces, units=[str(n) for n in range(n_speakers)])
        widths.append(result.high - result.low)
    return np.median(widths)


budget = report.Table("Median width of the CCC interval in 25 studies", corpus.source, digits=2)
for n in (9, 36):
    budget[f"{n} speakers"] = {"1 frame/s": median_width(n, 25), "25 frames/s": median_width(n, 1)}
budget

# %% [markdown] tags=["solution"]
# The extra frames buy next to nothing: ratings move slowly, so the new frames repeat their
# neighbours. Four times the speakers roughly halve the width.

# %% [markdown]
# **2. Change.** How many interviews would it take to pin F1 down to about ±0.1?

# %% tags=["solution"]
needed = report.Table("An imaginary classifier's F1 interval", None, None, digits=2)
for n in (35, 70, 140, 280, 560):
    results = [interview_study(n)[0] for _ in range(30)]
    needed[f"{n} interviews", "Median width"] = np.median([r.high - r.low for r in results])
report.glue("width-280", needed["280 interviews", "Median width"], ".2f")
needed

# %% [markdown] tags=["solution"]
# That is a width of 0.2. With 280 interviews, eight times the challenge's dev set, the width is
# {glue:text}`width-280`. It falls only with the square root of the count.

# %% [markdown]
# **3. Build.** A common rule calls two systems different only if their intervals do not overlap.
# Count how often that rule, and the paired interval, detect the real gap between our two systems.

# %% tags=["solution"]
audio = [study(speakers, "audio") for speakers in draws[:300]]
apart = [a.low > b.high or a.high < b.low for a, b in zip(studies, audio, strict=False)]
paired = [gap.low > 0 or gap.high < 0 for gap in differences[:300]]
power = report.Table("Share of 300 studies that detect the gap", corpus.source, digits=2)
power["Intervals do not overlap", "Share"] = np.mean(apart)
power["Paired interval excludes zero", "Share"] = np.mean(paired)
report.glue("true-gap", truth["all"] - truth["audio"], ".3f")
power

# %% [markdown] tags=["solution"]
# The true gap is {glue:text}`true-gap`. The rule of overlap almost never finds it, so overlapping
# intervals are no evidence that two systems are equal. The paired interval does better, and still
# misses it in most studies of nine speakers.
