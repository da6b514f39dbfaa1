# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Real raters: a delay that can be measured
#
# In an emotion corpus nobody knows the true emotion, so nobody can check that a {term}`delay sweep`
# finds the raters' real delay. {cite:t}`booth2017` made a corpus, {term}`green`, where the truth is
# known. Ten people watched a green screen and traced its changing intensity, in two tasks of a few
# minutes each. It is not emotion, but the raters and their reaction times are real.
#
# You will learn
#
# - whether the [delay sweep](04_annotation_delay.ipynb) agrees with a direct measurement;
# - how much the delay varies between tasks and between people;
# - whether giving each rater a delay of their own makes a better {term}`gold standard`.

# %% tags=["parameters", "open-data"]
options = {}  # `affectlib build` passes your corpus folders here

# %%
from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns

from affectlib import RVMRegressor, delay_sweep, report
from affectlib.datasets import load_green, time_blocks
from affectlib.emotion import FeatureFusion, FirstStage, OAFusion, measured_lag
from affectlib.evaluation import evaluate, merge, score, split
from affectlib.metrics import ccc_score

run = report.start(**options)
tasks = load_green()
source, rate = tasks["A"].source, tasks["A"].rate
truth = {name: task[0].features["truth"][:, 0] for name, task in tasks.items()}

# %% tags=["hide-input"]
fig, axes = plt.subplots(2, figsize=(report.WIDTH, 4.2), sharex=True, sharey=True)
for ax, (name, task) in zip(axes, tasks.items(), strict=True):
    recording, shown = task[0], slice(300, 900)
    times = recording.times[shown]
    lines = ax.plot(times, recording.raters["intensity"][shown], color="#CCCCCC", lw=0.7)
    lines[0].set_label("Each rater")
    ax.plot(times, truth[name][shown], color=report.COLOURS["gold"], label="Truth")
    ax.plot(times, recording.rating("intensity")[shown], label="Raters' mean")
    ax.set(title=f"Task {name}", ylabel="Intensity (0 to 1)")
axes[1].set_xlabel("Time (s)")
fig.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=3)
report.figure(
    fig,
    "green-traces",
    caption="One minute of each task. The raters follow the truth, late and on their own scales.",
    alt="Two panels show the true intensity, ten raters' traces around it, and their mean.",
    source=source,
)

# %% [markdown]
# ## Two ways to find the delay
#
# With the truth $s$ in hand, the lag of a trace $y$ can be measured directly:
#
# $$
# \hat\tau = \arg\max_\tau \; \mathrm{corr}\bigl(s(t),\, y(t+\tau)\bigr).
# $$
#
# The sweep of {cite:t}`huang2015` needs only features. It trains a model at each delay and keeps
# the delay with the best held-out {term}`CCC`. Here the model is an {term}`RVM` whose one feature
# is the screen's intensity: the easiest case, which the first exercise makes harder. Each task is a
# single recording, so we cut it into six blocks of time and hold out each in turn.

# %%
blocks = {name: time_blocks(task, 6) for name, task in tasks.items()}
rvm = RVMRegressor(max_iter=30, rules="textbook")
delays = np.arange(61) / 10

sweeps = {name: delay_sweep(corpus, rvm, delays, cv=6) for name, corpus in blocks.items()}
swept = {name: sweep.delay[sweep.ccc.idxmax()] for name, sweep in sweeps.items()}
measured = {
    name: measured_lag(truth[name], task[0].rating("intensity"), rate)
    for name, task in tasks.items()
}
lags = pd.DataFrame({"Sweep (s)": swept, "Measured (s)": measured}).rename_axis("Task")
report.frame(lags, "The raters' mean delay, found in two ways", source, digits=1)

# %% tags=["hide-input"]
fig, axes = plt.subplots(1, 2, figsize=(report.WIDTH, 3), sharey=True)
for ax, (name, sweep) in zip(axes, sweeps.items(), strict=True):
    sns.lineplot(sweep, x="delay", y="ccc", label="Sweep", legend=False, ax=ax)
    ax.plot(swept[name], sweep.ccc.max(), "o", color=report.PALETTE[0])
    ax.axvline(measured[name], color=report.COLOURS["gold"], ls="--", lw=1, label="Measured lag")
    ax.set(title=f"Task {name}", xlabel="Delay (s)", ylabel="Held-out CCC")
fig.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=2)
report.figure(
    fig,
    "green-sweep",
    caption="The sweep in steps of 0.1 s, beside the directly measured lag.",
    alt="For each task, CCC against delay rises to a peak and falls. A dashed line marks the "
    "measured lag.",
    source=source,
)

# %% tags=["remove-cell"]
report.glue("disagreement", max(abs(swept[name] - measured[name]) for name in tasks), ".1f")
for name in tasks:
    report.glue(f"measured-{name}", measured[name], ".1f")
    report.glue(f"swept-{name}", swept[name], ".1f")

# %% [markdown]
# On this grid of 0.1 s, the largest gap between the sweep and the measurement is
# {glue:text}`disagreement` s.
#
# ## What compensation is worth
#
# The peak of a sweep is chosen on the labels that score it. For a fair figure, choose the delay
# inside each training fold.


# %%
def self_tuned(corpus):
    for train, held_out in split(corpus, 6):
        inner = delay_sweep(train, rvm, delays[:31:2], cv=2)
        yield FeatureFusion(rvm, delay=inner.delay[inner.ccc.idxmax()]).fit(train).predict(held_out)


worth = report.Table("CCC with the delay chosen on the training blocks", source, corner="Task")
for name, corpus in blocks.items():
    without = evaluate(FeatureFusion(rvm), corpus, 6)["intensity"]
    compensated = score(merge(self_tuned(corpus)), corpus)["intensity"]
    worth[name] = {"No delay": without, "Compensated": compensated, "Gain": compensated - without}
worth

# %% tags=["remove-cell"]
for name in tasks:
    report.glue(f"gain-{name}", worth[name, "Gain"], "+.2f")
    report.glue(f"side-{name}", report.direction(worth[name, "Gain"]))

# %% [markdown]
# The gain is a {term}`paired difference`, and its {term}`interval <Bootstrap interval>` comes from
# redrawing the blocks. By that interval, the gain is {glue:text}`side-A` in task A and
# {glue:text}`side-B` in task B.
#
# ## A delay for each rater
#
# The paper shifts the raters' mean by one delay, though it notes that raters differ. Here we can
# measure each of them.

# %%
each = pd.DataFrame(
    {
        name: [measured_lag(truth[name], trace, rate) for trace in task[0].raters["intensity"].T]
        for name, task in tasks.items()
    },
    index=range(1, 11),
)

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(report.WIDTH, 2.6))
sns.scatterplot(each.add_prefix("Task "), markers=["o", "s"], ax=ax)
ax.set(xlabel="Rater", ylabel="Measured lag (s)", xticks=each.index, ylim=0)
ax.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, borderaxespad=0)
report.figure(
    fig,
    "green-raters",
    caption="Each rater's lag behind the truth.",
    alt="Ten raters along the horizontal axis, each with one lag for task A and one for task B.",
    source=source,
)

# %% [markdown]
# Averaging traces with different lags blurs every change. So move each rater earlier by their own
# lag, then average, and see whether the result is closer to the truth. The lags come from the
# training blocks, and the score from the held-out one.


# %%
def joined(corpus):
    screen = np.concatenate([block.features["truth"][:, 0] for block in corpus])
    return screen, np.vstack([block.raters["intensity"] for block in corpus])


def realigned_score(name, one_lag_each):
    raters, true, fused = tasks[name][0].raters["intensity"], [], []
    for train, (block,) in split(blocks[name], 6):
        screen, traces = joined(train)
        followers = traces.T if one_lag_each else [traces.mean(axis=1)] * 10
        shifts = [round(rate * measured_lag(screen, trace, rate)) for trace in followers]
        frames = np.minimum(np.rint(rate * block.times[:, None]) + shifts, len(raters) - 1)
        fused.append(np.take_along_axis(raters, frames.astype(int), axis=0).mean(axis=1))
        true.append(block.features["truth"][:, 0])
    return ccc_score(true, fused, [block.id for block in blocks[name]])


gold = report.Table("CCC of the realigned gold standard with the truth", source, corner="Task")
for name in tasks:
    shared, own = realigned_score(name, False), realigned_score(name, True)
    gold[name] = {"One lag": shared, "A lag each": own, "Gain": own - shared}
gold

# %% tags=["remove-cell"]
for name in tasks:
    report.glue(f"own-lag-{name}", gold[name, "Gain"], "+.3f", interval=True)
    report.glue(f"range-{name}", f"{each[name].min():.1f} to {each[name].max():.1f}")
helped = [f"task {name}" for name in tasks if gold[name, "Gain"].low > 0]
report.glue("own-lag-helps", " and ".join(helped) or "neither task")

# %% [markdown]
# ## Take-aways
#
# - The sweep gives {glue:text}`swept-A` s for task A and {glue:text}`swept-B` s for task B. The
#   measured lags are {glue:text}`measured-A` s and {glue:text}`measured-B` s.
# - Compensating changes CCC by {glue:text}`gain-A` in task A and {glue:text}`gain-B` in task B.
# - Single raters lag by {glue:text}`range-A` s in task A, and by {glue:text}`range-B` s in task B.
#   The delay belongs to the task as well as to the people, so do not borrow one from another
#   corpus.
# - A lag for each rater clearly helps in {glue:text}`own-lag-helps`. It changes the gold standard's
#   CCC by {glue:text}`own-lag-A` in task A and {glue:text}`own-lag-B` in task B.
#
# ## Exercises
#
# **1. Predict.** Real features are noisy. Add white noise to the screen's intensity in task B. Will
# the sweep's best delay grow, shrink or stay? And with a plain shift in place of the
# {term}`binomial filter`?

# %% tags=["solution"]
rng = np.random.default_rng(0)
biased = report.Table("Task B's best delay in seconds", source, None, digits=1, corner="Noise")
for level in (0, 0.5, 1.5):
    noisy = blocks["B"].map(
        lambda r, sd=level: replace(r, features={"truth": rng.normal(r.features["truth"], sd)})
    )
    for how in ("binomial", "shift"):
        sweep = delay_sweep(noisy, rvm, delays[:21], cv=3, realign=how)
        biased[level, how] = sweep.delay[sweep.ccc.idxmax()]
        assert abs(biased[level, how] - measured["B"]) < 0.15
biased

# %% [markdown] tags=["solution"]
# You might expect the filter to favour long delays, since a longer filter removes more noise. But
# with weak features CCC follows the covariance of prediction and rating, which unrelated noise does
# not shift. The peak stays within one step of the measured lag.

# %% [markdown]
# **2. Change.** The cell below sweeps task A with the first rater alone as the gold standard. Do
# that for each of the ten, and list their best delays as `single`. Does the sweep still follow the
# measured lag, with so much more noise?


# %%
def best_delay_of(k):
    alone = blocks["A"].map(lambda r: replace(r, ratings={"rater": r.raters["intensity"][:, k]}))
    sweep = delay_sweep(alone, rvm, delays[:31], cv=3)
    return sweep.delay[sweep.ccc.idxmax()]


print(f"The first rater: {best_delay_of(0):.1f} s")

# %% tags=["answer"]
single = None

# %% tags=["check", "hide-input"]
# Check your answer
report.check(single, each["A"], tolerance=0.15, hint="Give ten delays, in the raters' order.")

# %% tags=["solution"]
found = pd.DataFrame({"Sweep (s)": [*map(best_delay_of, range(10))], "Measured (s)": each["A"]})
assert np.allclose(found["Sweep (s)"], found["Measured (s)"], atol=0.15)
report.frame(found.rename_axis("Rater"), "Single raters in task A", source, digits=1)

# %% [markdown] tags=["solution"]
# Yes, to within one step of the sweep. One rater's wobble is unrelated to the screen, so it lowers
# the curve without moving its peak.

# %% [markdown]
# **3. Build.** A delay says when raters respond, but not how. {term}`OA fusion` regresses a rating
# on a window of a first stage's predictions, and so learns a weight for each lag. Fit an `OAFusion`
# with a window of 12 s to task B, with the screen as its only first stage, and call it `response`.
# Plot the running sum of its weights against lag, for both tasks. A pure delay would make one step.
# Does it?

# %% tags=["answer"]
response = None

# %% tags=["check", "hide-input"]
# Check your answer
report.check(
    response,
    lambda system: (
        len(lags := system.columns("intensity").lag) > 100
        and abs(lags[system.models_["intensity"].coef_.argmax()] - measured["B"]) < 0.25
    ),
    hint='Give it a FirstStage and an RVM, as in the fusion chapter, and fit it on tasks["B"].',
)

# %% tags=["solution"]
screen_only = FirstStage({"screen": FeatureFusion(rvm)})
weights = {}
for name, task in tasks.items():
    system = OAFusion(screen_only, RVMRegressor(50, rules="textbook"), window=12).fit(task)
    weights[name] = pd.Series(system.models_["intensity"].coef_, system.columns("intensity").lag)
weights = pd.DataFrame(weights)

large = weights[abs(weights) > 0.25]
assert np.sign(large["B"].dropna()).tolist() == [-1, 1, -1]
assert np.isclose(large["B"].idxmax(), measured["B"])
assert (large["A"] > 0).sum() > 1

fig, ax = plt.subplots(figsize=(report.WIDTH, 2.8))
sns.lineplot(weights.cumsum().add_prefix("Task "), drawstyle="steps-post", ax=ax)
ax.set(xlabel="Lag (s); positive is the past", ylabel="Sum of weights so far")
report.figure(
    fig,
    "green-response",
    caption="The running sum of the weights that predict the raters' mean from the truth.",
    alt="Task A climbs in several steps between 1 and 3 s. Task B makes three large steps: down "
    "near minus 4 s, up just after zero, and down at 6 s.",
    source=source,
)

# %% [markdown] tags=["solution"]
# Not in either task. Task A climbs in several steps, so its raters' mean is blurred as well as
# late. Task B makes three large steps. The only rise among them is at the measured lag, and there
# is a fall several seconds to each side of it. Together they compare the screen with its level
# before and after, which stresses its changes.
#
# Do not read a step at a negative lag as foresight. The screen changes smoothly, so distant lags
# are correlated, and the regression uses them as corrections. The weights predict the raters, but
# need not describe what they do.
