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
# The aim is one default, with no setting for each corpus, that is never clearly worse than the
# better of OA regression and a multi-scale ridge, and that is 0.05 above the papers' best system on
# average. The candidate with the highest mean CCC over the seven tasks wins.

# %% tags=["parameters", "open-data", "slow"]
options = {}  # `affectlib build` passes your corpus folders here

# %%
import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from affectlib import RVMRegressor, StaircaseRegressor, delay_sweep, report
from affectlib.datasets import load_ceap, load_forrest, load_tension, load_vgmidi
from affectlib.emotion import (
    Average,
    Calibrated,
    FeatureFusion,
    FirstStage,
    OARegression,
    Recommended,
    add_smoothed,
)
from affectlib.evaluation import merge, score, split

run = report.start(**options)
corpora = [load_vgmidi(), load_tension(), load_ceap(), load_forrest()]
rvm = RVMRegressor(max_iter=30, rules="textbook")


# %%
def candidates(train, held_out):
    base = Recommended().fit(train)
    train, held_out, delay = base.with_context(train), base.with_context(held_out), base.delay_
    ridges = {name: Ridge(alpha) for name, alpha in base.penalty_.items()}
    forest = ExtraTreesRegressor(30, min_samples_leaf=5, max_features=0.2, random_state=0)
    first = FirstStage({"rvm": FeatureFusion(rvm, "plain", delay=delay)})
    members = {
        "ridge": FeatureFusion(ridges, "context", feature_delays=delay, scale=False),
        "trees": FeatureFusion(forest, "context", feature_delays=delay, stride=4, scale=False),
        "OA": OARegression(first, rvm, 8.04, "plain", feature_delays=delay),
    }
    fitted = FirstStage({name: Calibrated(member) for name, member in members.items()})
    teams = [["ridge"], ["ridge", "trees"], ["ridge", "OA"], ["ridge", "trees", "OA"]]
    return {
        "Context " + " + ".join(team): Calibrated(Average([fitted[name] for name in team]))
        .fit(train)
        .predict(held_out)
        for team in teams
    }


# %%
def rivals(train, held_out):
    sweep = delay_sweep(train, rvm, np.arange(0, 6.1, 1 / train.rate), cv=2)
    delay = sweep.pivot(index="delay", columns="dimension", values="ccc").idxmax().to_dict()
    first = FirstStage.per_modality(rvm, train.modalities, delay=delay)
    stairs = {
        name: StaircaseRegressor(20 if name == "valence" else 10, 30, rules="textbook")
        for name in delay
    }
    staircases = FirstStage({"stairs": FeatureFusion(stairs, delay=delay)})
    papers = {
        "2015: OA regression": OARegression(first, rvm, 4.84, feature_delays=delay),
        "2016: OA RVM-SR": OARegression(
            first, rvm, 8.04, feature_delays=delay, staircases=staircases
        ),
    }
    predictions = {name: Calibrated(s).fit(train).predict(held_out) for name, s in papers.items()}
    ridge = FeatureFusion(make_pipeline(StandardScaler(), Ridge()), delay=delay, scale=False)
    ridge = Calibrated(ridge).fit(add_smoothed(train, [3, 10]))
    return predictions | {"Multi-scale ridge": ridge.predict(add_smoothed(held_out, [3, 10]))}


def contest(systems):
    scores = {}
    for corpus in corpora:
        parts = [systems(*fold) for fold in split(corpus, 3)]
        for name in parts[0]:
            for dimension, result in score(merge(part[name] for part in parts), corpus).items():
                scores.setdefault(name, {})[f"{corpus.source.name} {dimension}"] = result
    return pd.DataFrame(scores)


# %%
ours = contest(candidates)
ours.to_string()

# %%
theirs = contest(rivals)
theirs.to_string()
