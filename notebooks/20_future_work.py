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
# The 2015 paper ends with two proposals about delay: search for a delay for each modality, and let
# the output-associative (OA) window do the delay compensation {cite:p}`huang2015`. It also notes
# that the RVM gives each prediction an error bar, and does not use it. This chapter tests all
# three, choosing nothing on the scored labels.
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
from scipy.stats import norm

from affectlib import RVMRegressor, delay_sweep, report
from affectlib.datasets import EmotionEffects, simulate_recola
from affectlib.emotion import FeatureFusion, FirstStage, OAFusion
from affectlib.evaluation import evaluate, split
from affectlib.intervals import bootstrap

run = report.start(**options)
corpus = run.emotion_corpus(2015)
settings = report.settings("emotion_2015")
rvm = {
    name: RVMRegressor(max_iter=steps, rules="textbook")
    for name, steps in settings.rvm_steps.items()
}
corpus, modalities = report.usable_modalities(corpus, settings.modalities)
delays = np.arange(16) * 0.4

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
# We find each delay by a sweep inside the training set. First a test with a known answer: a
# simulated corpus in which the face leads and the heart trails.


# %%
def best_delays(data, names):
    sweep = delay_sweep(data.partition("train"), rvm, delays, 3, modalities=names, realign="shift")
    return sweep.loc[sweep.groupby("dimension").ccc.idxmax()].set_index("dimension").delay


def delay_systems(data, names):
    each = pd.DataFrame({name: best_delays(data, [name]) for name in names})
    shared = best_delays(data, names).to_dict()
    return each, {
        "One delay": FeatureFusion(rvm, names, feature_delays=shared),
        "A delay each": FeatureFusion(rvm, names, feature_delays=each.to_dict("index")),
    }


leads = {"audio": 0.0, "video_appearance": 1.6, "video_geometric": 1.6, "ecg": -1.6}
planted = simulate_recola("2015", leads=leads)
found, planted_systems = delay_systems(planted, list(leads))

# %% tags=["hide-input"]
recovery = report.Table("Delays in seconds, with leads planted", planted.source, None, digits=1)
for name, lead in leads.items():
    for dimension, lag in EmotionEffects().lags.items():
        recovery[name, f"{dimension} planted"] = lag + lead
        recovery[name, f"{dimension} found"] = found.loc[dimension, name]
recovery

# %% [markdown]
# A modality that carries little of a dimension has a flat sweep, so its delay is poorly found. It
# also matters little. Now the scores: first with the leads planted, then on the corpus that the
# earlier chapters use. The default simulation of that has no leads, so there it is a control.


# %%
def comparison(caption, data, systems):
    table = report.Table(caption, data.source)
    with table.attempt(*systems, "Difference"):
        results = {name: evaluate(system, data) for name, system in systems.items()}
        for name, result in results.items():
            table[name] = result
        before, after = results.values()
        table["Difference"] = {d: after[d] - before[d] for d in after}
    return table


with_leads = comparison("Dev CCC with leads planted", planted, planted_systems)
with_leads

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
swept = systems["One delay"].feature_delays
windows = {
    name: OAFusion(FirstStage.per_modality(rvm, modalities, delay=delay), rvm, window=12)
    for name, delay in [("Swept, then OA", swept), ("OA alone", 0.0)]
}
inside = comparison("Dev CCC with the delay swept, and learned in the window", corpus, windows)
inside

# %% tags=["hide-input"]
learner = windows["OA alone"].fit(corpus.partition("train"))
fig, axes = plt.subplots(1, 2, figsize=(7, 2.8), sharey=True)
for ax, dimension in zip(axes, corpus.dimensions, strict=True):
    columns = learner.columns(dimension).assign(weight=learner.models_[dimension].coef_)
    weights = columns[columns.kind == dimension].groupby("lag").weight.sum()
    ax.vlines(weights.index, 0, weights, color=report.COLOURS[dimension])
    ax.axhline(0, color=report.COLOURS["muted"], lw=0.8)
    ax.axvline(swept[dimension], color=report.COLOURS["gold"], ls="--", lw=1)
    ax.set(title=dimension.capitalize(), xlabel="Lag (s); positive is the past")
axes[0].set_ylabel("Weight")
report.figure(
    fig,
    "learned-delay",
    caption="The second stage's weights on predictions of its own dimension, when no delay is "
    "compensated. The dashed line is the swept delay.",
    alt="Sparse weights against lag for arousal and for valence, with the swept delay marked.",
    source=corpus.source,
)

# %% [markdown]
# Weights that gather near the dashed line mean that the window has found the delay. It can still
# lose, because it only moves what it is given. The first stage learned from misaligned ratings, and
# may have chosen worse features. The second exercise makes that misalignment small.
#
# ## Are the error bars calibrated?
#
# The RVM predicts a Gaussian for each frame, with variance
#
# $$
# s^2(\mathbf x) = \sigma^2 + \mathbf x^\top \boldsymbol\Sigma \, \mathbf x,
# $$
#
# the noise plus the uncertainty of the weights. Both terms assume independent frames from the
# speakers that it was trained on. We count how many ratings fall inside its intervals.

# %%
system = systems["One delay"].fit(corpus.partition("train"))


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
for label, name in [("Training speakers", "train"), ("New speakers", "dev")]:
    held[label] = {d: coverage(corpus.partition(name), d) for d in corpus.dimensions}
held

# %% tags=["hide-input"]
levels = np.linspace(0, 0.99, 34)
fig, axes = plt.subplots(1, 2, figsize=(7, 3.2), sharey=True)
for ax, dimension in zip(axes, corpus.dimensions, strict=True):
    ax.plot([0, 1], [0, 1], color=report.COLOURS["muted"], lw=1)
    for label, name, style in [("Training speakers", "train", "--"), ("New speakers", "dev", "-")]:
        z = errors(system, corpus.partition(name), dimension)
        shares = (z[:, None] <= norm.ppf((1 + levels) / 2)).mean(axis=0)
        ax.plot(levels, shares, style, color=report.COLOURS[dimension], label=label)
    ax.set(title=dimension.capitalize(), xlabel="Stated probability")
    ax.legend()
    report.glue(f"held-{dimension}", held["New speakers", dimension], ".0%")
    report.glue(f"leads-{dimension}", with_leads["Difference", dimension], "+.2f", interval=True)
    report.glue(f"each-{dimension}", as_it_is["Difference", dimension], "+.2f", interval=True)
    report.glue(f"inside-{dimension}", inside["Difference", dimension], "+.2f", interval=True)
axes[0].set_ylabel("Share of ratings inside")
report.figure(
    fig,
    "rvm-calibration",
    caption="Calibrated intervals follow the diagonal. Below it, they are too narrow.",
    alt="Observed against stated coverage, for training and new speakers, in each dimension.",
    source=corpus.source,
)

# %% [markdown]
# ## Take-aways
#
# - With leads planted, a delay for each modality changes CCC by {glue:text}`leads-arousal` for
#   arousal and {glue:text}`leads-valence` for valence. Without planting them, the change is
#   {glue:text}`each-arousal` and {glue:text}`each-valence`.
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
dev = corpus.partition("dev")
parts = report.Table("Share of the predicted variance due to the weights", corpus.source, None)
for dimension, design in system.designs(dev).items():
    model = system.models_[dimension]
    variance = model.predict(design, return_std=True)[1] ** 2
    parts["New speakers", dimension] = 1 - model.noise_std_**2 / variance.mean()
parts

# %% [markdown] tags=["solution"]
# Less than a hundredth. The RVM treats every frame as an independent example, so it is very sure of
# its weights. Its error bar is little more than the training error, the same width everywhere.

# %% [markdown]
# **2. Change.** Repeat the test of the OA window on a simulated corpus whose raters lag by only
# 0.8 s. Does sweeping first still matter?

# %% tags=["solution"]
quick = simulate_recola("2015", arousal_lag=0.8, valence_lag=0.8)
rivals = {
    name: OAFusion(FirstStage.per_modality(rvm, leads, delay=delay), rvm, window=4)
    for name, delay in [("True delay, then OA", 0.8), ("OA alone", 0.0)]
}
comparison("Dev CCC with quick raters", quick, rivals)

# %% [markdown] tags=["solution"]
# Hardly. Emotion changes little in 0.8 s, so the first stage learns nearly the right features from
# the misaligned ratings, and the window does the rest.

# %% [markdown]
# **3. Build.** Mend the error bars without touching dev. Hold out training speakers, find how many
# predicted deviations cover 95% of their errors, and use that multiple in place of 1.96.

# %% tags=["solution"]
folds = [
    (FeatureFusion(rvm, modalities, feature_delays=swept).fit(train), unseen)
    for train, unseen in split(corpus.partition("train"), 3)
]
mended = report.Table("Intervals widened on held-out training speakers", corpus.source)
for dimension in corpus.dimensions:
    reach = np.quantile(np.concatenate([errors(*fold, dimension) for fold in folds]), 0.95)
    mended["Multiple", dimension] = reach
    mended["Share of dev inside", dimension] = coverage(dev, dimension, reach)
mended

# %% [markdown] tags=["solution"]
# This is the idea of conformal prediction. It tends to overshoot a little, because each fold's
# model trained on two thirds of the speakers and errs more than the final one.
