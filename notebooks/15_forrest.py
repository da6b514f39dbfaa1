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
# observers marked the {term}`arousal <Arousal>` and {term}`valence <Valence>` portrayed in two
# hours of film. The features are coarse: loudness, brightness, movement, whether there is music,
# and whether a scene is indoors or at night {cite:p}`hausler2016`.
#
# You will learn
#
# - how the {term}`RVM` compares with ridge regression and {term}`SVR` on real ratings;
# - what a {term}`delay sweep <Delay sweep>` looks like when no delay is expected;
# - which features the RVM keeps.
#
# [The replication](24_replication.ipynb) tests the papers' claims on this film and elsewhere.

# %% tags=["parameters", "open-data"]
options = {}  # `affectlib build` passes your corpus folders here

# %%
from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from sklearn.linear_model import Ridge
from sklearn.model_selection import LeaveOneGroupOut

from affectlib import RVMRegressor, cross_predict, delay_sweep, report
from affectlib.datasets import load_forrest
from affectlib.emotion import Calibrated, FeatureFusion, delay_scores, linear_svr
from affectlib.evaluation import evaluate, score

run = report.start(**options)
film = load_forrest()
source, segments = film.source, LeaveOneGroupOut()
settings = report.settings("emotion_2015")

# %% [markdown]
# ## Three regressors
#
# The film comes in eight segments, rated once a second. We hold out each in turn and pool the
# predictions. The settings are the papers', and nothing is tuned on the film.
#
# A least-squares prediction $\hat y$ varies less than the ratings $y$, and {term}`CCC` punishes
# that. So every system is {term}`calibrated <Calibration>`,
# with means and deviations from its training segments:
#
# $$
# \hat y' = \mu_y + \frac{\sigma_y}{\sigma_{\hat y}} (\hat y - \mu_{\hat y}).
# $$

# %%
svr = {name: linear_svr(c, settings.svr_epsilon) for name, c in settings.svr_c.items()}
rvm = {
    name: RVMRegressor(
        max_iter=steps, fit_intercept=settings.fit_intercept, rules=settings.rvm_rules
    )
    for name, steps in settings.rvm_steps.items()
}
predictions = {}
table = report.Table("CCC of three regressors, leaving one segment out", source)
for name, regressor in {"Ridge": Ridge(settings.ridge_alpha), "SVR": svr, "RVM": rvm}.items():
    predictions[name] = cross_predict(Calibrated(FeatureFusion(regressor)), film, segments)
    table[name] = score(predictions[name], film)
table["RVM minus SVR"] = table["RVM"] - table["SVR"]
table

# %% [markdown]
# The scores have wide intervals, because segments differ so much. A
# {term}`paired difference <Paired difference>` cancels most of that.

# %% tags=["hide-input"]
segment, shown = film[2], slice(0, 480)
fig, axes = plt.subplots(2, figsize=(report.WIDTH, 4.6))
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
delays = range(9)
sweeps = {
    how: delay_scores(film, rvm, delays, segments, realign=how) for how in ("shift", "binomial")
}
peaks = report.Table("The highest point of the sweep with a plain shift", source, None)
for dimension, curve in sweeps["shift"].items():
    best = max(delays, key=lambda delay: curve[delay].value)
    peaks[dimension.capitalize()] = {
        "Delay (s)": best,
        "CCC above no delay": curve[best] - curve[0],
    }
peaks

# %% tags=["hide-input"]
points = pd.DataFrame(
    {"Delay (s)": delay, "Held-out CCC": result.value, "how": label, "dimension": dimension}
    for how, label in [("shift", "Plain shift"), ("binomial", "Binomial filter")]
    for dimension, curve in sweeps[how].items()
    for delay, result in curve.items()
)
fig, ax = plt.subplots(figsize=(report.WIDTH, 3))
where = {"x": "Delay (s)", "y": "Held-out CCC", "hue": "dimension", "style": "how"}
sns.lineplot(points, palette=report.COLOURS, errorbar=None, ax=ax, **where)
handles = [h for h in ax.get_legend().legend_handles if h.get_label() not in ("how", "dimension")]
ax.legend(handles=handles, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)
ax.set(ylim=0)
report.figure(
    fig,
    "forrest-sweep",
    caption="Delay sweeps of the RVM, before calibration.",
    alt="CCC against delay for arousal and valence, with a plain shift and with the filter.",
    source=source,
)

# %% tags=["remove-cell"]
for dimension in film.dimensions:
    report.glue(f"rvm-{dimension}", table["RVM", dimension], interval=True)
    height = peaks[dimension.capitalize(), "CCC above no delay"]
    report.glue(f"height-{dimension}", height, "+.3f", interval=True)
    gap = table["RVM minus SVR", dimension]
    words = "ahead of", "behind", "not clearly different from"
    report.glue(f"order-{dimension}", report.direction(gap, *words))

# %% [markdown]
# A sweep always has a highest point, so look at its height: {glue:text}`height-arousal` above no
# delay for arousal, and {glue:text}`height-valence` for valence. Even that flatters it, since the
# point was picked on these scores. The last exercise shows that a real delay would be seen.
#
# ## Take-aways
#
# - The RVM reaches {glue:text}`rvm-arousal` for arousal and {glue:text}`rvm-valence` for valence.
#   It is {glue:text}`order-arousal` the SVR for arousal, and {glue:text}`order-valence` it for
#   valence.
# - Before you report a best delay, report how far it rises above no delay.
#
# ## Exercises
#
# **1. Predict.** Of loudness, brightness, movement, music and the setting, which will the RVM weigh
# most for arousal? Will it matter for valence too? Look at the weights, each multiplied by its
# feature's standard deviation.

# %% tags=["solution"]
system = FeatureFusion(rvm).fit(film)
names = [name for modality in film.modalities for name in film.columns[modality]]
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
# **2. Change.** Which kind of feature carries arousal? Set `alone` to the scores of the calibrated
# RVM on the `"audio"` modality alone, and compare them with the table above.

# %% tags=["answer"]
alone = None

# %% tags=["check", "hide-input"]
# Check your answer
report.check(
    alone,
    lambda found: np.isclose(
        float(found["arousal"]),
        evaluate(Calibrated(FeatureFusion(rvm, "audio")), film, segments)["arousal"].value,
    ),
    hint="FeatureFusion takes the modalities as its second argument.",
)

# %% tags=["solution"]
each = report.Table("CCC of the RVM on one modality", source)
for modality in film.modalities:
    each[modality] = evaluate(Calibrated(FeatureFusion(rvm, modality)), film, segments)
each

# %% [markdown] tags=["solution"]
# Sound alone keeps most of the score for arousal, much as the 2015 paper found for speech.

# %% [markdown]
# **3. Build.** Turn the negative control into a positive one. Write `slowed(recording)`, which
# returns the recording with its ratings 4 s later, as a slow rater would give them. Does the
# sweep's best delay on `film.map(slowed)` move by as much?

# %% tags=["answer"]
slowed = None

# %% tags=["check", "hide-input"]
# Check your answer
report.check(
    slowed,
    lambda f: all(
        np.array_equal(f(film[0]).ratings[d][4:], y[:-4]) for d, y in film[0].ratings.items()
    ),
    hint="Keep the length: repeat the first rating, and drop the last four.",
)


# %% tags=["solution"]
def four_seconds_late(recording):
    late = {name: np.r_[[y[0]] * 4, y[:-4]] for name, y in recording.ratings.items()}
    return replace(recording, ratings=late)


late = delay_sweep(film.map(four_seconds_late), rvm, range(13), segments, realign="shift")
moved = report.Table("The best delay, in seconds", source, None)
for dimension, curve in late.groupby("dimension"):
    row = dimension.capitalize()
    moved[row] = {
        "As rated": peaks[row, "Delay (s)"],
        "Slowed": int(curve.delay[curve.ccc.idxmax()]),
    }
moved

# %% [markdown] tags=["solution"]
# Both peaks move by the 4 s that we planted. So the flat start of the first sweep is a finding
# about these ratings, not a blind spot of the method.
