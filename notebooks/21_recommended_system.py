# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # A recommended system
#
# Suppose that you have a new corpus and want the best predictions that the parts of this book can
# give. This chapter assembles them into one system that tunes itself, and tests it on the real
# ratings of [the film](15_forrest.ipynb).
#
# You will learn
#
# - how to let a system choose among candidates without spending the test data on the choice;
# - how the result compares with the papers' best systems and with a ridge regression on smoothed
#   features;
# - how much of a gain eight segments can establish.
#
# The ratings and descriptors are from the studyforrest project {cite:p}`labs2015`.

# %% tags=["parameters", "open-data", "slow"]
options = {}  # `affectlib build` passes your corpus folders here

# %%
import pandas as pd
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.linear_model import Ridge
from sklearn.model_selection import LeaveOneGroupOut
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from affectlib import RVMRegressor, StaircaseRegressor, report
from affectlib.datasets import load_forrest
from affectlib.emotion import (
    Average,
    BestOf,
    Calibrated,
    FeatureFusion,
    FirstStage,
    OAFusion,
    OARegression,
    add_smoothed,
    linear_svr,
)
from affectlib.evaluation import evaluate, merge, score, split

run = report.start(**options)
film = load_forrest()
corpus = add_smoothed(film, [3, 10, 30])
segments = LeaveOneGroupOut()

# %% [markdown]
# ## Two loops
#
# Trying six systems and reporting the best is a seventh system, and it needs a test of its own.
# Nested validation gives it one. For each outer segment $k$, the candidate $c$ is chosen on the
# other segments alone:
#
# $$
# c_k = \arg\max_c \; \mathrm{CCC}_{\text{inner}}\bigl(c \mid \text{segments} \ne k\bigr).
# $$
#
# It is then fitted on those segments and predicts segment $k$, once.

# %% tags=["hide-input"]
report.diagram(
    "Seven\nsegments",
    ["Candidate 1", "Candidate 2", "..."],
    "Inner folds\nchoose",
    "Fit on\nall seven",
    "Predict\nthe eighth",
    highlight=["Inner folds\nchoose"],
    name="nested-validation",
    caption="One outer fold of nested validation. The eighth segment plays no part in the choice.",
    alt="Seven segments feed several candidates. Inner folds choose one, which is fitted on all "
    "seven and predicts the eighth.",
)

# %% [markdown]
# ## The candidates
#
# The first candidate is a simple reference, a ridge regression on smoothed features, whose score on
# the film we already knew. The list was fixed before any of the others was scored on an outer fold.
# It rests on three ideas.
#
# - **Context matters.** The papers bring it in through a window of predictions. Smoothing the
#   features at several scales reaches much further, with fewer columns.
# - **Neighbouring seconds are not independent**, so a model sees far fewer examples than rows.
#   That calls for strong shrinkage, and for averaging unlike models.
# - **CCC punishes timid predictions.** Every system here, rivals included, has its mean and spread
#   matched to the training ratings.


# %%
def scales(modalities, *seconds):
    return [*modalities, *(f"{name}~{s}" for name in modalities for s in seconds)]


def ridge(alpha):
    return make_pipeline(StandardScaler(), Ridge(alpha))


wide = scales(film.modalities, 3, 10, 30)
shrunk = FeatureFusion(ridge(1000), wide, scale=False)
forest = ExtraTreesRegressor(40, min_samples_leaf=10, max_features=0.3, random_state=0)
trees = FeatureFusion(forest, wide, stride=5, scale=False)
views = FirstStage(
    {m: FeatureFusion(ridge(1000), scales([m], 3, 10, 30), scale=False) for m in film.modalities}
)
windowed = OAFusion(views, ridge(1000), window=9)
shared = FirstStage({"shrunk": shrunk, "trees": trees, "windowed": windowed})  # fit each only once

candidates = {
    "Ridge, 3 and 10 s": FeatureFusion(ridge(1), scales(film.modalities, 3, 10), scale=False),
    "Shrunk ridge, 3 to 30 s": shared["shrunk"],
    "RVM, 3 to 30 s": FeatureFusion(RVMRegressor(max_iter=10), wide),
    "OA fusion of ridges": shared["windowed"],
    "Ridge and trees": Average([shared["shrunk"], shared["trees"]]),
    "OA fusion and trees": Average([shared["windowed"], shared["trees"]]),
}
recommended = BestOf({name: Calibrated(system) for name, system in candidates.items()}, cv=3)

# %% [markdown]
# ## The rivals
#
# The first candidate is also a rival, under the name *multi-scale ridge*. The others are the
# systems that did best on each paper's test set, with the papers' settings, and no delay because
# [these raters did not trace live](15_forrest.ipynb).

# %%
first, second = report.settings("emotion_2015"), report.settings("emotion_2016")
svr = {name: linear_svr(c, first.svr_epsilon) for name, c in first.svr_c.items()}
rvm = {name: RVMRegressor(max_iter=steps) for name, steps in second.test_steps.items()}
staircase = {
    name: StaircaseRegressor(n_classes=n, max_iter=second.test_steps[name])
    for name, n in second.n_classes.items()
}
svrs, rvms, staircases = (
    FirstStage.per_modality(regressor, film.modalities) for regressor in (svr, rvm, staircase)
)
rivals = {
    "2015: OA regression": OARegression(svrs + rvms, rvm, first.oa_window, film.modalities),
    "2016: OA RVM-SR": OARegression(
        rvms, rvm, second.test_oa_window, film.modalities, staircases=staircases
    ),
    "Multi-scale ridge": candidates["Ridge, 3 and 10 s"],
}

# %% [markdown]
# ## The outer folds
#
# `evaluate(recommended, corpus, segments)` would do. The loop is written out to see the choices.

# %%
parts, choices = [], {}
for train, held_out in split(corpus, segments):
    parts.append(recommended.fit(train).predict(held_out))
    choices[held_out[0].id.replace("_", " ").capitalize()] = recommended.chosen_
ours = score(merge(parts), corpus)

report.frame(
    pd.DataFrame(choices).T.rename(columns=str.capitalize).rename_axis("Held out"),
    "What the inner folds chose",
    corpus.source,
)

# %%
scores = {name: evaluate(Calibrated(system), corpus, segments) for name, system in rivals.items()}
table = report.Table("CCC, leaving one segment out", corpus.source)
for name, result in (scores | {"Recommended": ours}).items():
    table[name] = result
table

# %% tags=["hide-input"]
gains = {name: {d: ours[d] - result[d] for d in ours} for name, result in scores.items()}
report.figure(
    report.plot_scores(gains, label="Gain in CCC over the rival", reference=0),
    "recommended-gains",
    caption="The recommended system minus each rival, with paired 95% intervals over segments.",
    alt="For each rival and dimension, a dot with an interval shows the recommended system's gain.",
    source=corpus.source,
)

# %% tags=["remove-cell"]
every = [gain for by_dimension in gains.values() for gain in by_dimension.values()]
report.glue("comparisons", len(every))
report.glue("ahead", sum(gain.value > 0 for gain in every))
report.glue("clear", sum(gain.low > 0 for gain in every))
for dimension, result in ours.items():
    papers_best = max(list(rivals)[:2], key=lambda name: scores[name][dimension].value)
    report.glue(f"recommended-{dimension}", result)
    for key, rival in [("papers", papers_best), ("ridge", "Multi-scale ridge")]:
        gain = gains[rival][dimension]
        report.glue(f"{key}-{dimension}-gain", gain, "+.3f", interval=True)

# %% [markdown]
# ## Take-aways
#
# - The recommended system scores {glue:text}`recommended-arousal` for arousal and
#   {glue:text}`recommended-valence` for valence.
# - It gains {glue:text}`papers-arousal-gain` and {glue:text}`papers-valence-gain` over the better
#   of the papers' systems, and {glue:text}`ridge-arousal-gain` and {glue:text}`ridge-valence-gain`
#   over the multi-scale ridge.
# - It is ahead in {glue:text}`ahead` of {glue:text}`comparisons` comparisons, and clear of the
#   noise in {glue:text}`clear` of them. Eight segments cannot establish gains of this size.
# - Choosing has a cost of its own: when candidates are close, the inner folds pick partly by luck.
# - This is one film with coarse features. Carry the procedure to your corpus, not the ranking.
#
# ## Exercises
#
# **1. Predict.** Score every candidate on the outer folds and pick the best afterwards. Can the
# recommended system beat that figure? Why may you not report it as your result?

# %% tags=["solution"]
hindsight = report.Table("Each candidate on the outer folds", corpus.source)
for name, system in recommended.candidates.items():
    hindsight[name] = evaluate(system, corpus, segments)
hindsight

# %% [markdown] tags=["solution"]
# It could, since it may use a different candidate in each fold. Here it does not, and for valence
# several candidates beat it: that is the cost of choosing. But you could not have known which ones.
# The best row is chosen on the labels that score it, so it carries the optimism that
# [selection](19_selection_effects.ipynb) brings.

# %% [markdown]
# **2. Change.** Remove the calibration from the shrunk ridge. Pearson's correlation hardly moves.
# What happens to CCC, and in which dimension is the change largest in proportion?

# %% tags=["solution"]
raw = report.Table("The shrunk ridge, with and without calibration", corpus.source)
raw["Calibrated"] = evaluate(Calibrated(shared["shrunk"]), corpus, segments)
raw["Raw"] = evaluate(shrunk, corpus, segments)
raw

# %% [markdown] tags=["solution"]
# Least squares shrinks its predictions by about the correlation $r$, so their CCC is near
# $2r^2/(1+r^2)$ instead of $r$. The weaker the correlation, the larger the share that is lost.

# %% [markdown]
# **3. Build.** Gaussian smoothing looks into the future. Build a live version of the shrunk ridge
# whose features are exponential averages of the past. What does the future add?

# %% tags=["solution"]
from dataclasses import replace


def add_past(recording):
    past = {
        f"{name}~{s}": pd.DataFrame(values).ewm(halflife=s * recording.rate).mean().to_numpy()
        for name, values in recording.features.items()
        for s in (3, 10, 30)
    }
    return replace(recording, features={**recording.features, **past})


live = report.Table("Context from both sides, and from the past alone", corpus.source)
live["Both sides"] = both = evaluate(Calibrated(shared["shrunk"]), corpus, segments)
live["Past alone"] = causal = evaluate(Calibrated(shrunk), film.map(add_past), segments)
live["Difference"] = {d: both[d] - causal[d] for d in both}
live

# %% [markdown] tags=["solution"]
# A little, and a live system keeps most of the score. The papers' output-associative window also
# looks ahead, by half its length, so it too would need changing to run live.
