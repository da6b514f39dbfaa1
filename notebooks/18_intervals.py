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
# Both papers print single numbers, with no intervals. The {term}`dev` set of {term}`RECOLA` has
# 67,509 {term}`frames <Frame>`, which sounds like plenty, but they come from nine people. This
# book's tables put a {term}`bootstrap interval` beside each score, and this chapter explains and
# tests those intervals.
#
# You will learn
#
# - why we resample speakers and never frames;
# - why a {term}`paired difference` is sharper than two separate intervals;
# - how often our 95% intervals really hold the truth.

# %% tags=["parameters"]
options = {}  # `affectlib build` passes your corpus folders here

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from scipy import stats

from affectlib import RVMRegressor, ccc, report
from affectlib.datasets import EmotionEffects, simulate_recola
from affectlib.emotion import FeatureFusion
from affectlib.metrics import ccc_score, classification_scores

run = report.start(**options)
rng = np.random.default_rng(0)

# %% [markdown]
# ## A population to draw from
#
# To test an interval we must know the truth, so this chapter always uses the same simulated data.
# We train two {term}`RVMs <RVM>` to predict {term}`arousal`, one on audio and one on every
# {term}`modality`, and collect their predictions for many new speakers. The {term}`CCC` over all of
# them is the truth. A *study* draws nine.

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
# Here it is in NumPy, for the first study. A *resample* says how many times each speaker was drawn.

# %%
n = 9
x = [gold[k] for k in draws[0]]
y = [predicted["all"][k] for k in draws[0]]

scores = []
for times_drawn in np.random.default_rng(0).multinomial(n, np.full(n, 1 / n), size=2000):
    drawn = np.repeat(np.arange(n), times_drawn)
    scores.append(ccc(np.concatenate([x[k] for k in drawn]), np.concatenate([y[k] for k in drawn])))

share = stats.norm.cdf(-np.sqrt(n / (n - 1)) * stats.t.ppf(0.975, n - 1))
interval = np.quantile(scores, [share, 1 - share])

assert np.allclose(interval, [studies[0].low, studies[0].high])
print(f"Cutting {share:.1%} from each end leaves {interval.round(3)}, as in the library")

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(report.WIDTH, 2.8))
ax.axvspan(*interval, color="#EEEEEE", zorder=0, label="Interval")
sns.histplot(scores, bins=40, element="step", ax=ax)
ax.axvline(studies[0].value, color=report.PALETTE[1], label="The study")
ax.axvline(truth["all"], color=report.COLOURS["gold"], linestyle="--", label="The truth")
ax.set(xlabel="CCC", ylabel="Resamples")
fig.legend(loc="outside lower center", ncols=3)
report.figure(
    fig,
    "bootstrap-resamples",
    caption="The scores of 2,000 resamples of one study's nine speakers",
    alt="A histogram of CCC around the study's own score. The interval covers nearly all of it, "
    "and holds the truth.",
    source=corpus.source,
)

# %% [markdown]
# For comparison, here is the tempting mistake of resampling frames, as if each were a new
# observation.


# %%
def over_frames(speakers):
    x, y = (np.concatenate([traces[k] for k in speakers]) for traces in (gold, predicted["all"]))
    resamples = [ccc(x[rows], y[rows]) for rows in rng.integers(len(x), size=(60, len(x)))]
    return ccc(x, y) + 1.96 * np.std(resamples) * np.array([-1, 1])


frame_limits = np.array([over_frames(speakers) for speakers in draws[:100]])
our_limits = np.array([(result.low, result.high) for result in studies])

# %% tags=["hide-input"]
fig, axes = plt.subplots(1, 2, figsize=(report.WIDTH, 3.4), sharex=True, sharey=True)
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
audio = [study(speakers, "audio") for speakers in draws]
differences = [a - b for a, b in zip(studies, audio, strict=True)]

example = report.Table("Arousal CCC in the first study", corpus.source)
example["All modalities", "CCC"] = studies[0]
example["Audio", "CCC"] = audio[0]
example["Paired difference", "CCC"] = differences[0]
example

# %% [markdown]
# ## Coverage
#
# An interval's *coverage* is the share of studies in which it holds the truth. We count it for the
# intervals above, and for the plain middle 95%. For depression we add studies of 35 interviews, of
# which a fifth are depressed on average. Two imaginary classifiers are right 75% and 65% of the
# time in either class, so their true {term}`F1` follows from arithmetic. Their errors are
# independent, so pairing has little to cancel.


# %%
def true_f1(right, share=0.2):
    return 2 * share * right / (share + share * right + (1 - share) * (1 - right))


def interview_study(seed, n=35):
    rng = np.random.default_rng(seed)
    depressed, ids = rng.random(n) < 0.2, [str(k) for k in range(n)]
    decisions = (depressed == (rng.random(n) < right) for right in (0.75, 0.65))
    return [classification_scores(depressed, called, ids)["f1", True] for called in decisions]


def summary(limits, true_value):
    low, high = np.transpose(limits)
    held = (low <= true_value) & (true_value <= high)
    return {"Studies": len(low), "Coverage": held.mean(), "Median width": np.median(high - low)}


def limits_of(results):
    return [(result.low, result.high) for result in results]


f1_pairs = [interview_study(seed) for seed in range(500)]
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
report.glue("f1-width", coverage["F1, ours"]["Median width"])
three = classification_scores([True, True, True, False], [True, True, True, False], list("abcd"))
report.glue("three-of-three", three["recall", True], interval=True)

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
# - A bootstrap cannot imagine an error that it has not seen. If a classifier finds three depressed
#   people out of three, every resample agrees. The library then asks what a few more cases could
#   do, and gives that {term}`recall` as {glue:text}`three-of-three`.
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
assert abs(budget["9 speakers", "25 frames/s"] - budget["9 speakers", "1 frame/s"]) < 0.02
assert budget["36 speakers", "1 frame/s"] < 0.6 * budget["9 speakers", "1 frame/s"]
budget

# %% [markdown] tags=["solution"]
# The extra frames buy next to nothing: ratings move slowly, so the new frames repeat their
# neighbours. Four times as many speakers cut the width by about half, or more.

# %% [markdown]
# **2. Change.** The cell below finds the typical width of an F1 interval with 35 interviews. How
# many would it take to pin F1 down to about ±0.1, which is a width between 0.18 and 0.22? Call that
# number `enough`.


# %%
def f1_width(n):
    results = [interview_study(seed, n)[0] for seed in range(30)]
    return np.median([result.high - result.low for result in results])


needed = report.Table("An imaginary classifier's F1 interval", None, None, digits=2)
needed["35 interviews", "Median width"] = f1_width(35)
needed

# %% tags=["answer"]
enough = None

# %% tags=["check", "hide-input"]
# Check your answer
report.check(
    enough,
    lambda n: n < 1000 and 0.18 <= f1_width(n) <= 0.22,
    hint="Double the count, and see how much the width falls.",
)

# %% tags=["solution"]
for n in (70, 140, 280, 560):
    needed[f"{n} interviews", "Median width"] = f1_width(n)
assert 0.18 <= needed["280 interviews", "Median width"] <= 0.22
needed

# %% [markdown] tags=["solution"]
# About 280, which is eight times the challenge's dev set. The width falls only with the square root
# of the count.

# %% [markdown]
# **3. Build.** A common rule calls two systems different only if their intervals do not overlap.
# Write `verdicts`, which takes two scores and returns two truth values: whether that rule calls
# them different, and whether their paired interval does. Then count how often each detects the real
# gap between our two systems, whose scores are in `studies` and `audio`.


# %% tags=["answer"]
def verdicts(a, b):
    return None


# %% tags=["check", "hide-input"]
# Check your answer
report.check(
    verdicts(studies[0], studies[0]),
    lambda _: np.array_equal(
        [verdicts(studies[0], studies[0] * factor) for factor in (0.5, 0.99, 1, 1.01, 2)],
        [[True, True], [False, True], [False, False], [False, True], [True, True]],
    ),
    hint="A score has .low and .high, and so has a - b. Either system may be the better one.",
)


# %% tags=["solution"]
def both_rules(a, b):
    gap = a - b
    return a.low > b.high or a.high < b.low, gap.low > 0 or gap.high < 0


apart, paired = np.mean(list(map(both_rules, studies[:300], audio[:300], strict=True)), axis=0)
assert apart < 0.02 < paired < 0.5

caption = f"Share of 300 studies that detect the true gap of {truth['all'] - truth['audio']:.3f}"
power = report.Table(caption, corpus.source, digits=2)
power["Intervals do not overlap", "Share"] = apart
power["Paired interval excludes zero", "Share"] = paired
power

# %% [markdown] tags=["solution"]
# The rule of overlap almost never finds the gap, so overlapping intervals are no evidence that two
# systems are equal. The paired interval does better, and still misses it in most studies of nine
# speakers.
