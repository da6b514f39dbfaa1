# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # The papers' future work
#
# The 2015 paper ends with two proposals about the raters' {term}`delay <Annotation delay>`: search
# for a delay for each {term}`modality`, and let the window of {term}`OA fusion` do the compensation
# {cite:p}`huang2015`. It also notes that the {term}`RVM` gives each prediction an error bar, and
# does not use it. This chapter tests all three, choosing nothing on the scored labels.
#
# You will learn
#
# - whether one delay for each modality beats one for all;
# - whether an OA window can learn the delay by itself;
# - whether the RVM's 95% intervals hold 95% of the ratings.
#
# Two more ideas are tested beside their data: [a delay for each rater](14_green.ipynb), and the
# 2016 paper's [wider set of token words](12_token_words.ipynb).

# %% tags=["parameters"]
options = {}  # `affectlib build` passes your corpus folders here

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from scipy.stats import norm
from sklearn.base import clone

from affectlib import RVMRegressor, delay_sweep, report
from affectlib.datasets import EmotionEffects, simulate_recola
from affectlib.emotion import FeatureFusion, FirstStage, OAFusion
from affectlib.evaluation import score, split
from affectlib.intervals import bootstrap

run = report.start(**options)
corpus = run.emotion_corpus(2015)
settings = report.settings("emotion_2015")
corpus, modalities = report.usable_modalities(corpus, settings.modalities)
train, dev = corpus.partition("train"), corpus.partition("dev")

dimensions = list(settings.delay)
rvm_options = {"fit_intercept": settings.fit_intercept, "rules": settings.rvm_rules}
rvm = {name: RVMRegressor(steps, **rvm_options) for name, steps in settings.rvm_steps.items()}
delays = np.arange(0, settings.sweep["longest"] + 1e-9, settings.sweep["step"])

# %% [markdown]
# ## A delay for each modality
#
# A face may show an emotion before the voice does, and the heart after both. Then each modality $m$
# needs its own delay $\tau_m$:
#
# $$
# \hat y(t) = \sum_m \mathbf w_m^\top \mathbf x_m(t - \tau_m).
# $$
#
# We find each delay by a {term}`sweep <Delay sweep>` over three folds of the training speakers.
# First comes a test with a known answer: a simulated corpus in which the face leads and the heart
# ({term}`ECG`) trails. A modality that leads needs a longer delay, for both {term}`arousal` and
# {term}`valence`.


# %%
def best_delays(data, names):
    sweep = delay_sweep(data.partition("train"), rvm, delays, 3, modalities=names, realign="shift")
    return sweep.loc[sweep.groupby("dimension").ccc.idxmax()].set_index("dimension").delay


def delay_systems(data, names):
    each = pd.DataFrame({name: best_delays(data, [name]) for name in names})
    shared = best_delays(data, names).to_dict()
    train = data.partition("train")
    return each, {
        "One delay": FeatureFusion(rvm, names, feature_delays=shared).fit(train),
        "A delay each": FeatureFusion(rvm, names, feature_delays=each.to_dict("index")).fit(train),
    }


leads = {"audio": 0.0, "video_appearance": 1.6, "video_geometric": 1.6, "ecg": -1.6}
planted = simulate_recola(seed=run.seed, leads=leads)
found, planted_systems = delay_systems(planted, list(leads))

recovery = report.Table("Delays in seconds, with leads planted", planted.source, None, digits=1)
for name, lead in leads.items():
    for dimension, lag in EmotionEffects().lags.items():
        recovery[name, f"{dimension} planted"] = lag + lead
        recovery[name, f"{dimension} found"] = found.loc[dimension, name]
recovery

# %% tags=["remove-cell"]
misses = [
    recovery[m, f"{d} found"] - recovery[m, f"{d} planted"] for m in leads for d in dimensions
]
report.glue("worst-miss", max(map(abs, misses)), ".1f")

# %% [markdown]
# The worst miss is {glue:text}`worst-miss` s. A modality that carries little of a dimension has a
# flat sweep, so its delay is poorly found, and it also matters little. Does finding the delays
# raise the {term}`CCC` on the {term}`dev` speakers? The last row is a {term}`paired difference`.


# %%
def comparison(caption, data, systems):
    """Score two named, fitted systems on dev, with the second minus the first."""
    table = report.Table(caption, data.source)
    for name, system in systems.items():
        table[name] = score(system.predict(data.partition("dev")), data)
    first, second = systems
    table["Difference"] = table[second] - table[first]
    return table


with_leads = comparison("Dev CCC with leads planted", planted, planted_systems)
with_leads

# %% tags=["remove-cell"]
verdicts = "a clear gain", "a clear loss", "no detectable gain"
for d in dimensions:
    report.glue(f"leads-{d}", with_leads["Difference", d], "+.3f", interval=True)
    report.glue(f"leads-verdict-{d}", report.direction(with_leads["Difference", d], *verdicts))

# %% [markdown]
# A gain counts only if its whole {term}`interval <Bootstrap interval>` is above zero. With the
# leads planted, a delay for each modality gives {glue:text}`leads-verdict-arousal` for arousal, and
# {glue:text}`leads-verdict-valence` for valence. We know that these leads exist. Where the test
# cannot detect them, a null result on another corpus of this size says little.
#
# Here is the corpus that the earlier chapters use. Its default simulation has no leads, so there
# this table is a control.

# %%
_, systems = delay_systems(corpus, modalities)
as_it_is = comparison("Dev CCC with one delay, and with one for each modality", corpus, systems)
as_it_is

# %% [markdown]
# ## The delay inside the window
#
# An OA window holds the first stage's predictions at every lag, so the second stage could pick the
# right lag for itself, and no sweep would be needed. We train the first stage with no delay, and
# widen the window to reach 6 s each way. Its rival has the same window, after a swept delay.


# %%
def window_systems(data, names, swept):
    fitted = {}
    for name, delay in {"Swept, then OA": swept, "OA alone": 0.0}.items():
        first_stage = FirstStage.per_modality(rvm, names, delay=delay)
        fitted[name] = OAFusion(first_stage, rvm, window=12).fit(data.partition("train"))
    return fitted


swept = systems["One delay"].feature_delays
windows = window_systems(corpus, modalities, swept)
inside = comparison("Dev CCC with the delay swept, and learned in the window", corpus, windows)
inside

# %% tags=["hide-input"]
learner = windows["OA alone"]
fig, axes = plt.subplots(1, 2, figsize=(report.WIDTH, 2.8), sharey=True)
for ax, dimension in zip(axes, dimensions, strict=True):
    columns = learner.columns(dimension).assign(weight=learner.models_[dimension].coef_)
    weights = columns[columns.kind == dimension].groupby("lag").weight.sum()
    ax.vlines(weights.index, 0, weights, color=report.COLOURS[dimension])
    ax.axhline(0, color=report.COLOURS["muted"], lw=0.8)
    ax.axvline(swept[dimension], color=report.COLOURS["gold"], ls="--", lw=1)
    ax.set(title=dimension.capitalize())
axes[0].set_ylabel("Weight")
fig.supxlabel("Lag (s); positive is the past", fontsize=10)
report.figure(
    fig,
    "learned-delay",
    caption="The second stage's weights on predictions of its own dimension, when no delay is "
    "compensated. The dashed line is the swept delay.",
    alt="Sparse weights against lag for arousal and for valence, with the swept delay marked.",
    source=corpus.source,
)

# %% tags=["remove-cell"]
verdicts = "better than", "worse than", "not clearly different from"
for d in dimensions:
    report.glue(f"each-{d}", as_it_is["Difference", d], "+.3f", interval=True)
    report.glue(f"inside-{d}", inside["Difference", d], "+.3f", interval=True)
    report.glue(f"inside-verdict-{d}", report.direction(inside["Difference", d], *verdicts))

# %% [markdown]
# The window alone is {glue:text}`inside-verdict-arousal` sweeping first for arousal, and
# {glue:text}`inside-verdict-valence` it for valence.
#
# Weights that gather near the dashed line mean that the window has found the delay. It can still
# lose, because it only moves what it is given. The first stage learned from misaligned ratings, and
# may have chosen worse features. The second exercise makes that misalignment small.
#
# ## Are the error bars calibrated?
#
# An error bar is {term}`calibrated <Calibration>` if it holds the truth as often as it claims to.
# The RVM predicts a Gaussian for each {term}`frame`, with variance
#
# $$
# s^2(\mathbf x) = \sigma^2 + \mathbf x^\top \boldsymbol\Sigma \, \mathbf x,
# $$
#
# the noise plus the uncertainty of the weights. Both terms assume independent frames from the
# speakers that it was trained on. We count how many ratings fall inside its intervals.

# %%
system = systems["One delay"]


def errors(fitted, data, dimension):
    """Each frame's error, in predicted deviations."""
    mean, std = fitted.models_[dimension].predict(fitted.designs(data)[dimension], return_std=True)
    return np.abs(np.concatenate([r.rating(dimension) for r in data]) - mean) / std


def coverage(data, dimension, reach=1.96):
    speakers = np.repeat([r.speaker for r in data], [r.n_frames for r in data])
    inside = errors(system, data, dimension) <= reach
    counts = np.column_stack([inside, np.ones(len(inside))])
    return bootstrap(lambda total: total[..., 0] / total[..., 1], counts, speakers)


held = report.Table("Share of ratings inside the RVM's 95% interval", corpus.source, None)
groups = {"Training speakers": train, "New speakers": dev}
for label, data in groups.items():
    held[label] = {d: coverage(data, d) for d in dimensions}
held

# %% tags=["hide-input"]
levels = np.linspace(0, 0.99, 34)
fig, axes = plt.subplots(1, 2, figsize=(report.WIDTH, 3.2), sharey=True)
for ax, dimension in zip(axes, dimensions, strict=True):
    ax.plot([0, 1], [0, 1], color=report.COLOURS["muted"], lw=1)
    for (label, data), style in zip(groups.items(), ("--", "-"), strict=True):
        z = errors(system, data, dimension)
        shares = (z[:, None] <= norm.ppf((1 + levels) / 2)).mean(axis=0)
        line = {"linestyle": style, "color": report.COLOURS[dimension], "label": label}
        sns.lineplot(x=levels, y=shares, **line, legend=False, ax=ax)
    ax.set(title=dimension.capitalize(), xlabel="Stated probability")
axes[0].set_ylabel("Share of ratings inside")
legend = fig.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=2)
for line in legend.get_lines():
    line.set_color(report.COLOURS["gold"])
report.figure(
    fig,
    "rvm-calibration",
    caption="Calibrated intervals follow the diagonal. Below it, they are too narrow.",
    alt="Observed against stated coverage, for training and new speakers, in each dimension.",
    source=corpus.source,
)

# %% tags=["remove-cell"]
for d in dimensions:
    report.glue(f"held-{d}", held["New speakers", d], ".0%")

# %% [markdown]
# ## Take-aways
#
# - With leads planted, a delay for each modality gives {glue:text}`leads-verdict-arousal` for
#   arousal, at {glue:text}`leads-arousal`, and {glue:text}`leads-verdict-valence` for valence, at
#   {glue:text}`leads-valence`. Without planting them, it changes CCC by {glue:text}`each-arousal`
#   and {glue:text}`each-valence`.
# - Against sweeping first, leaving the delay to the OA window changes CCC by
#   {glue:text}`inside-arousal` for arousal and {glue:text}`inside-valence` for valence.
# - For new speakers, the RVM's 95% intervals hold {glue:text}`held-arousal` of the arousal ratings
#   and {glue:text}`held-valence` of the valence ratings. Check error bars on speakers that the
#   model has not seen.
#
# ## Exercises
#
# **1. Predict.** What share of the predicted variance comes from the uncertainty of the weights:
# about a half, a tenth, or less than a hundredth?

# %% tags=["solution"]
parts = report.Table("Share of the predicted variance due to the weights", corpus.source, None)
for dimension, design in system.designs(dev).items():
    model = system.models_[dimension]
    variance = model.predict(design, return_std=True)[1] ** 2
    parts["New speakers", dimension] = 1 - model.noise_std_**2 / variance.mean()
parts

# %% [markdown] tags=["solution"]
# Expect less than a hundredth. The RVM treats every frame as an independent example, so it is very
# sure of its weights. Its error bar is little more than the training error, nearly the same width
# everywhere.

# %% [markdown]
# **2. Change.** The cell below wraps the test of the OA window, with the same sweep and the same
# window. Simulate a corpus whose raters lag by only 0.8 s in both dimensions, change nothing else,
# and call it `quick`. Run the test on it. Does sweeping first still matter?


# %%
def window_test(data):
    swept = best_delays(data, settings.modalities).to_dict()
    fitted = window_systems(data, settings.modalities, swept)
    return comparison("Dev CCC with the delay swept, and learned in the window", data, fitted)


# %% tags=["answer"]
quick = None

# %% tags=["check", "hide-input"]
# Check your answer
report.check(
    quick,
    lambda data: all(
        np.array_equal(data[0].rating(d), simulated[0].rating(d))
        for d in dimensions
        for simulated in [simulate_recola(seed=run.seed, **{f"{d}_lag": 0.8})]
    ),
    hint="Keep seed=run.seed. Each dimension's lag is a keyword of simulate_recola.",
)

# %% tags=["solution"]
window_test(simulate_recola(seed=run.seed, arousal_lag=0.8, valence_lag=0.8))

# %% [markdown] tags=["solution"]
# Expect it to matter far less. Emotion changes little in 0.8 s, so the first stage learns nearly
# the right features from the misaligned ratings, and the window does the rest. In the simulated
# book, only the raters' lag separates this table from the chapter's.

# %% [markdown]
# **3. Build.** Mend the error bars without touching dev. Write `multiple`, which holds out each of
# the three folds of `split(data, 3)`, fits a copy of a system on the rest, and pools the held-out
# `errors`. It returns the number of predicted deviations that covers 95% of them. Use that in place
# of 1.96, and see how many dev ratings are now inside.


# %% tags=["answer"]
def multiple(system, data, dimension):
    return None


# %% tags=["check", "hide-input"]
# Check your answer
probe = FeatureFusion(RVMRegressor(5), "audio", dimensions="arousal", feature_delays=2.4)
report.check(
    multiple(probe, simulate_recola(seed=0).partition("train"), "arousal"),
    2.0,
    tolerance=0.005,
    hint="Score each fold with a fit that has not seen it. Take one quantile of all the errors.",
)


# %% tags=["solution"]
def held_out_multiple(system, data, dimension):
    folds = [errors(clone(system).fit(seen), unseen, dimension) for seen, unseen in split(data, 3)]
    return np.quantile(np.concatenate(folds), 0.95)


mended = report.Table("Intervals widened on held-out training speakers", corpus.source)
for d in dimensions:
    reach = held_out_multiple(clone(system).set_params(dimensions=[d]), train, d)
    mended["Multiple", d] = reach
    mended["Share of dev inside", d] = coverage(dev, d, reach)
mended

# %% [markdown] tags=["solution"]
# This is the idea of conformal prediction. It tends to overshoot a little, because each fold's
# model trained on two thirds of the speakers and errs more than the final one.
