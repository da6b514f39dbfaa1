# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Real ratings: arousal and valence in a film
#
# The simulator shows that each method finds what was planted. It cannot show that the methods work
# on people. For that we use the studyforrest annotations of *Forrest Gump* {cite:p}`labs2015`: nine
# observers marked the emotions portrayed in two hours of film. The features are coarse: loudness,
# brightness, movement, and whether a scene is indoors, at night or set to music.
#
# You will learn
#
# - how the RVM compares with ridge regression and SVR on real ratings;
# - what a delay sweep looks like when no delay is expected;
# - which of the papers' fusion schemes, staircases and selection rules carry over.
#
# This is an analogue, not a reproduction. The corpus, features and frame rate all differ from
# RECOLA's.

# %% tags=["parameters", "open-data", "slow"]
options = {}  # `affectlib build` passes your corpus folders here

# %%
from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.model_selection import LeaveOneGroupOut

from affectlib import RVMRegressor, StaircaseRegressor, cross_predict, delay_sweep, report
from affectlib.datasets import FORREST_COLUMNS, load_forrest
from affectlib.emotion import (
    Calibrated,
    ChangePartition,
    DecisionFusion,
    FeatureFusion,
    FirstStage,
    OAFusion,
    OARegression,
    RandomFrames,
    kept_share,
    linear_svr,
)
from affectlib.evaluation import evaluate, score

run = report.start(**options)
film = load_forrest()
source, segments = film.source, LeaveOneGroupOut()
first, second = report.settings("emotion_2015"), report.settings("emotion_2016")

# %% [markdown]
# ## Three regressors
#
# The film comes in eight segments, rated once a second. We hold out each in turn and pool the
# predictions. The settings are the papers', and nothing is tuned on the film.
#
# A least-squares prediction $\hat y$ varies less than the ratings $y$, and CCC punishes that. So
# every system is rescaled, with means and deviations from its training segments:
#
# $$
# \hat y' = \mu_y + \frac{\sigma_y}{\sigma_{\hat y}} (\hat y - \mu_{\hat y}).
# $$


# %%
def held_out(system):
    return evaluate(Calibrated(system), film, segments)


svr = {name: linear_svr(c, first.svr_epsilon) for name, c in first.svr_c.items()}
rvm = {name: RVMRegressor(max_iter=steps) for name, steps in first.rvm_steps.items()}
regressors = {"Ridge": Ridge(first.ridge_alpha), "SVR": svr, "RVM": rvm}

predictions = {
    name: cross_predict(Calibrated(FeatureFusion(regressor)), film, segments)
    for name, regressor in regressors.items()
}
scores = {name: score(traces, film) for name, traces in predictions.items()}


# %% tags=["hide-input"]
def show(caption, names):
    table = report.Table(caption, source)
    for name in names:
        table[name] = scores[name]
    return table


def compare(claim, better, worse):
    pair = gains[f"{better}\nminus {worse}"] = {}
    for dimension in film.dimensions:
        pair[dimension] = scores[better][dimension] - scores[worse][dimension]
        report.evidence(claim, dimension, pair[dimension], source)


gains = {}
compare("rvm-beats-svr", "RVM", "SVR")
for dimension, result in scores["RVM"].items():
    report.glue(f"rvm-{dimension}", result, interval=True)
show("CCC of three regressors, leaving one segment out", regressors)

# %% tags=["hide-input"]
segment, shown = film[2], slice(0, 480)
fig, axes = plt.subplots(2, figsize=(7, 4.6))
for ax, dimension in zip(axes, film.dimensions, strict=True):
    traces = {"RVM": predictions["RVM"][dimension][segment.id][shown]}
    gold = segment.rating(dimension)[shown]
    report.plot_traces(segment.times[shown], gold, traces, dimension=dimension, ax=ax)
report.figure(
    fig,
    "forrest-traces",
    caption="Eight minutes of the third segment, predicted from the other seven segments.",
    alt="Rated and predicted arousal above, and rated and predicted valence below, against time.",
    source=source,
)

# %% [markdown]
# ## A sweep with nothing to find
#
# These observers marked the start and end of episodes. They did not trace
# live, so no reaction time is expected. That makes the film a negative control. We sweep
# with a plain shift as well as with the paper's filter, because the filter also smooths.

# %%
sweeps = {
    how: delay_sweep(film, rvm, range(9), segments, realign=how) for how in ("shift", "binomial")
}

# %% tags=["hide-input"]
fig, axes = plt.subplots(1, 2, figsize=(7, 2.8))
for ax, dimension in zip(axes, film.dimensions, strict=True):
    for how, label, style in [("shift", "Plain shift", "o-"), ("binomial", "Binomial", "s--")]:
        curve = sweeps[how][sweeps[how].dimension == dimension]
        ax.plot(curve.delay, curve.ccc, style, color=report.COLOURS[dimension], label=label)
        if how == "shift":
            report.glue(f"best-{dimension}", curve.delay[curve.ccc.idxmax()], ".0f")
    ax.set(title=dimension.capitalize(), xlabel="Delay (s)", ylabel="Held-out CCC", ylim=0)
    ax.legend()
report.figure(
    fig,
    "forrest-sweep",
    caption="Delay sweeps of the RVM, before rescaling.",
    alt="CCC against delay for arousal and valence, with a plain shift and with the filter.",
    source=source,
)
curves = sweeps["shift"].groupby("dimension").ccc
report.glue("peak", (curves.max() - curves.first()).max(), ".3f")

# %% [markdown]
# The curves start flat and then fall. With a plain shift they peak at {glue:text}`best-arousal` s
# for arousal and {glue:text}`best-valence` s for valence, but at most {glue:text}`peak` above the
# CCC with no delay. A sweep always has a highest point, so look at its height. The last exercise
# shows that a real delay would be seen. We use no delay below.
#
# ## The four fusion schemes
#
# These are the [2015 schemes](05_fusion.ipynb), with RVMs in every stage. The output-associative
# (OA) window is the paper's length in seconds, which is only five frames here.

# %%
rvms = FirstStage.per_modality(rvm, film.modalities)
schemes = {
    "Decision level": DecisionFusion(rvms, rvm),
    "OA fusion": OAFusion(rvms, rvm, first.oa_window),
    "OA regression": OARegression(rvms, rvm, first.oa_window),
}
scores["Feature level"] = scores["RVM"]
scores |= {name: held_out(system) for name, system in schemes.items()}

# %% tags=["hide-input"]
compare("oa-beats-decision", "OA fusion", "Decision level")
compare("oa-regression-beats-oa-fusion", "OA regression", "OA fusion")
show("CCC of the four fusion schemes", ["Feature level", *schemes])

# %% [markdown]
# ## Staircases and data selection
#
# Next comes the 2016 paper's [staircase](08_staircase.ipynb), RVM-SR. Many seconds share a rating,
# so some percentile thresholds coincide and the staircases have fewer steps than asked for.
# [Selection](09_data_selection.ipynb) keeps the seconds in which the rating changes, and its
# control keeps as many at random.

# %%
staircase = {
    name: StaircaseRegressor(n_classes=n, max_iter=second.first_stage_steps)
    for name, n in second.n_classes.items()
}
stairs = FirstStage({"pooled": FeatureFusion(staircase)})
changing = ChangePartition("C")


def oa_rvm(select=None, staircases=None):
    front = FirstStage.per_modality(rvm, film.modalities, select=select) if select else rvms
    return OARegression(front, rvm, second.oa_window, select=select, staircases=staircases)


systems = {
    "RVM-SR": stairs["pooled"],
    "OA RVM": oa_rvm(),
    "OA RVM-SR": oa_rvm(staircases=stairs),
    "OA RVM, change frames": oa_rvm(changing),
    "OA RVM, random frames": oa_rvm(RandomFrames(changing)),
}
scores |= {name: held_out(system) for name, system in systems.items()}

# %% tags=["hide-input"]
compare("staircase-beats-rvm", "RVM-SR", "RVM")
compare("oa-beats-rvm", "OA RVM", "RVM")
compare("oa-staircase-beats-oa-rvm", "OA RVM-SR", "OA RVM")
compare("change-frames-suffice", "OA RVM, change frames", "OA RVM")
compare("change-frames-beat-random", "OA RVM, change frames", "OA RVM, random frames")
report.glue("kept", kept_share(changing, film)["arousal"], ".0%")
show("CCC of the 2016 systems", ["RVM", *systems])

# %% [markdown]
# The intervals in these tables are wide, because segments differ so much. Paired differences
# cancel most of that.

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(7, 4.6))
report.figure(
    report.plot_scores(gains, label="Difference in CCC", reference=0, ax=ax),
    "forrest-gains",
    caption="The papers' comparisons, with paired 95% intervals over segments.",
    alt="For eight pairs of systems, dots with intervals show the difference in each dimension.",
    source=source,
)
every = [gain for pair in gains.values() for gain in pair.values()]
report.glue("comparisons", len(every))
report.glue("clear", sum(gain.low > 0 or gain.high < 0 for gain in every))
report.glue("selection-cost", gains["OA RVM, change frames\nminus OA RVM"]["arousal"], "+.3f")
control = scores["OA RVM, random frames"]["arousal"] - scores["OA RVM"]["arousal"]
report.glue("control-cost", control, "+.3f")

# %% [markdown]
# ## Take-aways
#
# - The RVM reaches {glue:text}`rvm-arousal` for arousal and {glue:text}`rvm-valence` for valence.
# - Of the {glue:text}`comparisons` paired comparisons, the interval excludes zero in
#   {glue:text}`clear`. Luck alone would do that about once in twenty, so eight segments do not rank
#   these systems.
# - Selection keeps {glue:text}`kept` of the seconds for arousal, and changes CCC by
#   {glue:text}`selection-cost`. As many random seconds change it by {glue:text}`control-cost`:
#   fewer frames are enough here, whichever they are.
# - [The ledger](23_claims.ipynb) sets these results beside the papers' claims.
#
# ## Exercises
#
# **1. Predict.** Of loudness, brightness, movement, music and the setting, which will the RVM weigh
# most for arousal? Will it matter for valence too? Look at the weights, each multiplied by its
# feature's standard deviation.

# %% tags=["solution"]
system = FeatureFusion(rvm).fit(film)
names = [name for modality in film.modalities for name in FORREST_COLUMNS[modality]]
weights = pd.DataFrame(
    {
        dimension.capitalize(): system.models_[dimension].coef_ * np.asarray(design).std(axis=0)
        for dimension, design in system.designs(film).items()
    },
    index=names,
)
largest = weights.Arousal.abs().nlargest(6).index
report.frame(weights.loc[largest], "The six largest standardised weights for arousal", source)

# %% [markdown] tags=["solution"]
# Loudness, by far, and then movement (the difference between video frames). Loudness gets almost no
# weight for valence: a scene can be loud with joy or with fear. Valence leans on the scene instead,
# such as whether music is playing.

# %% [markdown]
# **2. Change.** The paper's OA window is only five frames here. Does more context help? Try windows
# of 5, 21 and 61 s, each against decision-level fusion, which has no window.

# %% tags=["solution"]
longer = report.Table("CCC of OA fusion minus decision-level fusion", source, corner="Window")
for window in (5, 21, 61):
    result = held_out(OAFusion(rvms, rvm, window))
    longer[f"{window} s"] = {d: result[d] - scores["Decision level"][d] for d in result}
longer

# %% [markdown] tags=["solution"]
# Arousal gains a little from a longer window, and then no more. Valence slips: a longer window is
# more columns to overfit, and there was little signal to gather. The intervals are wider than the
# differences between the rows.

# %% [markdown]
# **3. Build.** Turn the negative control into a positive one. Move the real ratings 4 s later, as a
# slow rater would, and check that the sweep's best delay moves by as much.


# %% tags=["solution"]
def slowed(recording):
    late = {name: np.r_[[y[0]] * 4, y[:-4]] for name, y in recording.ratings.items()}
    return replace(recording, ratings=late)


late = delay_sweep(film.map(slowed), rvm, range(13), segments, realign="shift")
peaks = {
    label: sweep.loc[sweep.groupby("dimension").ccc.idxmax()].set_index("dimension").delay
    for label, sweep in [("As rated (s)", sweeps["shift"]), ("Slowed (s)", late)]
}
best = pd.DataFrame(peaks).rename(index=str.capitalize).rename_axis("Dimension")
report.frame(best, "The best delay", source, digits=0)

# %% [markdown] tags=["solution"]
# Both peaks move by the 4 s that we planted. So the flat start of the first sweep is a finding
# about these ratings, not a blind spot of the method.
