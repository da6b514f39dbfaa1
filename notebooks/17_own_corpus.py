# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Your own corpus
#
# The earlier chapters follow the papers, with their corpus, their settings and their habit of
# tuning on dev. This one takes the same methods to any corpus of continuous ratings, at its own
# frame rate and with its own modalities and dimensions. **Nothing here is fitted or chosen on the
# ratings that are scored.**
#
# You will learn
#
# - how late your raters are;
# - which modality, fusion scheme and regressor suit your data, and whether your corpus is large
#   enough to tell;
# - whether selecting frames or splitting by gender helps, each against a control.
#
# Lay your files out like this ([the manual](../book/manual/own-corpus.md) has the details):
#
# ```text
# recordings.csv                  id, partition; optionally speaker, gender
# features/<modality>/<id>.csv    time in seconds, then the features
# ratings/<dimension>/<id>.csv    time in seconds, then one column for each rater
# ```
#
# ```bash
# affectlib check my-corpus
# affectlib build --emotion-corpus my-corpus --only 17
# ```
#
# Without a folder, the chapter runs on a simulated one that is unlike RECOLA on purpose.

# %% tags=["parameters"]
options = {}  # `affectlib build` passes your corpus folders here

# %%
from dataclasses import replace
from functools import cache
from types import SimpleNamespace

import matplotlib.pyplot as plt
import numpy as np

from affectlib import Corpus, RVMRegressor, StaircaseRegressor, delay_sweep, report
from affectlib.datasets import EmotionEffects, simulate_folder, write_predictions
from affectlib.emotion import (
    Calibrated,
    DecisionFusion,
    FeatureFusion,
    FirstStage,
    LargeChanges,
    OAFusion,
    OARegression,
    PerGender,
    RandomFrames,
    kept_share,
)
from affectlib.errors import MissingInputError
from affectlib.evaluation import evaluate, fit_clone, merge, score, split

run = report.start(**options)
settings = report.settings("own_corpus")
given = run.own_corpus()
source = given.source

# %% [markdown]
# ## What there is
#
# Systems can be compared only on the same recordings. So we keep the modalities and dimensions that
# every rated train and dev recording has, and name anything that is left out. The test partition is
# put aside until the end.

# %% tags=["hide-input"]
rated = [r for r in given if r.ratings and r.partition != "test"]
modalities = [m for m in given.modalities if all(m in r.modalities for r in rated)]
dimensions = [d for d in given.dimensions if all(d in r.ratings for r in rated)]
if gaps := [n for n in (*given.modalities, *given.dimensions) if n not in modalities + dimensions]:
    report.note(f"Left out, because some recordings lack them: {', '.join(gaps)}.")
if flat := [
    d for d in dimensions if len({f(r.ratings[d]) for r in rated for f in (np.min, np.max)}) == 1
]:
    report.note(f"Left out, because their ratings never change: {', '.join(flat)}.")
    dimensions = [d for d in dimensions if d not in flat]
if unrated := sum(not r.ratings and r.partition != "test" for r in given):
    report.note(f"Train and dev recordings left out, because they have no ratings: {unrated}.")

corpus = given.where(lambda r: r.ratings or r.partition == "test").map(
    lambda r: replace(
        r,
        features={m: r.features[m] for m in modalities if m in r.features} or r.features,
        ratings={d: r.ratings[d] for d in dimensions if d in r.ratings},
    )
)

# %% tags=["hide-input"]
contents = report.Table("The recordings in use", source, None, digits=1, corner="Partition")
for partition in ("train", "dev", "test"):
    members = [r for r in corpus if r.partition == partition]
    contents[partition] = {
        "Recordings": len(members),
        "Speakers": len({r.speaker for r in members}),
        "Minutes": sum(r.n_frames for r in members) / corpus.rate / 60,
        "Rated": sum(bool(r.ratings) for r in members),
        "With gender": sum(r.gender is not None for r in members),
    }
report.glue("rate", corpus.rate, ".4g")
report.glue("modalities", ", ".join(modalities) or "none")
report.glue("dimensions", ", ".join(dimensions) or "none")
contents

# %% [markdown]
# The ratings run at {glue:text}`rate` Hz. The modalities are
# {glue:text}`modalities`, and the dimensions are {glue:text}`dimensions`.
#
# ## Choose inside, score outside
#
# We train on the train partition and score on dev; `affectlib build` asks for both. (Run alone in
# JupyterLab on a corpus that has only one, this notebook scores three folds of speakers in turn.)
# Each choice is made from the training speakers alone, which takes at least two of them.

# %% tags=["hide-input"]
report.diagram(
    "Training\nspeakers",
    "Inner folds\nchoose the delay",
    "Fit, then centre\nand scale",
    "Predict held-\nout speakers",
    "CCC with\nan interval",
    highlight=["Predict held-\nout speakers"],
    name="held-out-protocol",
    caption="The held-out protocol. The scored ratings enter only in the last block.",
    alt="Training speakers are used to choose the delay and to fit and calibrate a system, which "
    "then predicts held-out speakers, who are scored.",
)

# %% [markdown]
# The first choice is [the raters' delay](04_annotation_delay.ipynb). For each dimension it is the
# one that scores best across speaker folds of the training data:
#
# $$
# \hat\tau = \arg\max_\tau \ \mathrm{CCC}\bigl(y_\text{train},\ \hat y_\text{inner folds}(\tau)
# \bigr).
# $$
#
# The sweep and the output-associative window shrink if your recordings are short. [The
# manual](../book/manual/choices.md#own_corpus) lists the settings.

# %%
duration = np.median([r.n_frames for r in rated or corpus]) / corpus.rate
step = max(1, round(settings.sweep["step"] * corpus.rate)) / corpus.rate
grid = np.arange(0, min(settings.sweep["longest"], duration / 4) + step / 100, step)
window = min(settings.oa_window, duration / 2)
rvm = RVMRegressor(max_iter=settings.steps, rules="textbook")


def prepare(train, held_out):
    """Choose the delays from `train` alone, and set up what the systems share."""
    if not (modalities and dimensions):
        raise MissingInputError("a modality and a dimension that every rated recording has")
    if len({r.speaker for r in train}) < 2:
        raise MissingInputError("two training speakers or more, besides those who are scored")
    sweep = delay_sweep(train, rvm, grid, cv=settings.folds)
    curves = sweep.pivot(index="delay", columns="dimension", values="ccc")
    delay = curves.round(9).idxmax().to_dict()
    first = FirstStage.per_modality(rvm, modalities, delay=delay)
    return SimpleNamespace(train=train, held_out=held_out, curves=curves, delay=delay, first=first)


cv = None if {r.partition for r in rated} == {"train", "dev"} else settings.folds


@cache
def folds():
    """Return the prepared splits, or say what the corpus needs."""
    return [prepare(*pair) for pair in split(corpus, cv)]


# %% tags=["hide-input"]
with report.attempt("delays"):
    fig, ax = plt.subplots(figsize=(7, 3))
    found = []
    for number, dimension in enumerate(dimensions):
        style = {"color": report.PALETTE[number % 7], "marker": "osD^v"[number % 5]}
        for fold in folds():
            curve, label = fold.curves[dimension], dimension if fold is folds()[0] else None
            peak = [curve.index.get_loc(fold.delay[dimension])]
            ax.plot(curve, markevery=peak, label=label, **style)
        picks = " or ".join(f"{s:.3g}" for s in sorted({f.delay[dimension] for f in folds()}))
        found.append(f"{picks} s for {dimension}")
    ax.set(xlabel="Delay (s)", ylabel="CCC across inner folds")
    if any(np.isclose(max(fold.delay.values()), grid[-1]) for fold in folds()):
        report.note("A best delay lies at the end of the sweep, so the true one may be longer.")
    for text in fig.legend(loc="outside upper right", ncols=4).get_texts():
        text.set_parse_math(False)
    report.figure(
        fig,
        "own-delay-sweep",
        caption="The delay sweep within the training speakers, with a curve for each dimension "
        "and split. Markers show the chosen delays.",
        alt="CCC against delay, with the highest point of each curve marked.",
        source=source,
    )
    report.glue("delays", ", ".join(found))

# %% [markdown]
# The chosen delays are {glue:text}`delays`. A clear peak is your raters' reaction time, plus any
# offset between your feature and rating clocks. A flat curve near zero means that the features do
# not predict that dimension, and then its delay means nothing.
#
# ## The systems
#
# Each system is a recipe that takes a prepared split. All use 30 RVM steps, and all are centred and
# scaled to their *training* ratings. The RVM does not care about the units of features or ratings,
# so a scale from 1 to 9 or from 0 to 100 needs no conversion. See [fusion](05_fusion.ipynb) for the
# four schemes, and [the staircase](08_staircase.ipynb) for RVM-SR.

# %%
staircase = StaircaseRegressor(settings.n_classes, max_iter=settings.steps, rules="textbook")
recipes = {
    "No delay": lambda fold: FeatureFusion(rvm),
    **{
        f"Only {name}": lambda fold, name=name: FeatureFusion(rvm, [name], delay=fold.delay)
        for name in (modalities if len(modalities) > 1 else [])
    },
    "Feature fusion": lambda fold: FeatureFusion(rvm, delay=fold.delay),
    "Decision fusion": lambda fold: DecisionFusion(fold.first, rvm),
    "OA fusion": lambda fold: OAFusion(fold.first, rvm, window),
    "OA regression": lambda fold: OARegression(fold.first, rvm, window, feature_delays=fold.delay),
    "RVM-SR": lambda fold: FeatureFusion(staircase, delay=fold.delay),
}


def predict(recipe, splits):
    """Fit a recipe on each split's training speakers, and predict its held-out ones."""
    return merge(fit_clone(Calibrated(recipe(s)), s.train).predict(s.held_out) for s in splits)


predictions = {}
scores = report.Table("CCC on held-out speakers", source)
for name, recipe in recipes.items():
    with scores.attempt(name):
        predictions[name] = predict(recipe, folds())
        scores[name] = score(predictions[name], corpus)
scores

# %% [markdown]
# Feature fusion is the simplest complete system, so the others are measured against it, on the same
# speakers. An interval that crosses the line means that your corpus cannot tell the two apart. With
# fewer than about five scored speakers the intervals are themselves unreliable, and with one there
# are none ([intervals](18_intervals.ipynb)).

# %% tags=["hide-input"]
with report.attempt("clear-wins", "comparisons", "leaders"):
    folds()  # stops here if the corpus cannot be split
    gains = {
        name: {d: scores[name, d] - scores["Feature fusion", d] for d in dimensions}
        for name in recipes
        if name != "Feature fusion"
    }
    report.figure(
        report.plot_scores(gains, label="CCC minus that of feature fusion", reference=0),
        "own-gains",
        caption="Each system against feature fusion, with paired 95% intervals.",
        alt="Differences in CCC with their intervals, one row for each system, beside a dashed "
        "line at zero.",
        source=source,
    )
    every = [gain for by_dimension in gains.values() for gain in by_dimension.values()]
    report.glue("clear-wins", sum(gain.low > 0 for gain in every))
    report.glue("comparisons", len(every))
    report.glue("leaders", ", ".join(f"“{scores.best(d)}” for {d}" for d in dimensions))

# %% [markdown]
# With a single modality, decision fusion has nothing to fuse and only rescales. The
# output-associative schemes still have their window of time.
#
# A score can hide a great deal, so look at some predictions too.

# %% tags=["hide-input"]
with report.attempt():
    recording = folds()[0].held_out[0]
    shown, some = slice(max(200, round(120 * corpus.rate))), dimensions[:3]
    fig, axes = plt.subplots(len(some), figsize=(7, 2.1 * len(some)), squeeze=False)
    for ax, dimension in zip(axes[:, 0], some, strict=True):
        name = scores.best(dimension)
        trace = {name: predictions[name][dimension][recording.id][shown]}
        gold = recording.rating(dimension)[shown]
        report.plot_traces(recording.times[shown], gold, trace, dimension=dimension, ax=ax)
    report.figure(
        fig,
        "own-traces",
        caption="The start of the first held-out recording, with the highest-scoring system for "
        "each of up to three dimensions.",
        alt="Ratings and predictions over time, one panel for each dimension.",
        source=source,
    )

# %% [markdown]
# ## Fewer frames, or fewer speakers
#
# [Selecting frames](09_data_selection.ipynb) needs a threshold on how fast the rating moves. The
# paper's belongs to RECOLA's scale, so we take the one that keeps nearest to half of your training
# frames. [Splitting by gender](10_gender_and_test.ipynb) needs a `gender` column. Each has its
# control: as many frames at random, or as many speakers of both genders.


# %%
def change_rule(train, dimension):
    """Return the rule that keeps nearest to the wanted share of the training frames."""
    rule = settings.change_rule
    spread = np.concatenate([r.rating(dimension) for r in train]).std()
    slopes = spread * np.geomspace(1e-4, 10, 51)  # rating units a second
    rules = [LargeChanges(rule["window"], slope, rule["reach"]) for slope in slopes]
    return min(rules, key=lambda r: abs(kept_share(r, train)[dimension] - rule["share"]))


def selecting(fold, control):
    rules = {d: change_rule(fold.train, d) for d in dimensions}
    select = {d: RandomFrames(rule, run.seed) for d, rule in rules.items()} if control else rules
    return FeatureFusion(rvm, delay=fold.delay, select=select)


def by_gender(fold, control):
    return PerGender(recipes["Feature fusion"](fold), control=control, seed=run.seed)


ideas = report.Table("Paired differences in CCC on held-out speakers", source)
for name, build in {"Change frames": selecting, "By gender": by_gender}.items():
    with ideas.attempt(f"{name} − feature fusion", f"{name} − its control"):
        idea, control = (
            score(predict(lambda fold, c=c, build=build: build(fold, c), folds()), corpus)
            for c in (False, True)
        )
        ideas[f"{name} − feature fusion"] = {d: idea[d] - scores["Feature fusion", d] for d in idea}
        ideas[f"{name} − its control"] = {d: idea[d] - control[d] for d in idea}
ideas

# %% [markdown]
# ## The test partition, once
#
# Each score above is honest, but the *highest* of them is not: picking a winner is a choice made on
# those speakers. That is what a test partition is for. Each dimension's winner is trained again on
# train and dev together, and predicts test. If test has no ratings, a build writes the predictions
# under `predictions/own-corpus` in its output folder.

# %%
final = report.Table("Each dimension's chosen system, on test", source, columns=["System", "CCC"])
with final.attempt(*dimensions):
    folds()  # stops here if the corpus cannot be split
    winners = {dimension: scores.best(dimension) for dimension in dimensions}
    last = prepare(*split(corpus, "test")[0])
    outputs = {name: predict(recipes[name], [last]) for name in set(winners.values())}
    on_test = {dimension: outputs[name][dimension] for dimension, name in winners.items()}
    if run.export and any(len(r.ratings) < len(dimensions) for r in last.held_out):
        write_predictions(on_test, last.held_out, run.export / "own-corpus")
    for dimension, name in winners.items():
        final[dimension, "System"] = name
        with final.attempt(dimension):
            final[dimension, "CCC"] = score({dimension: on_test[dimension]}, corpus)[dimension]
final

# %% [markdown]
# ## Take-aways
#
# - The training speakers put the delay at {glue:text}`delays`.
# - The highest held-out scores belong to {glue:text}`leaders`.
# - Feature fusion is clearly beaten in {glue:text}`clear-wins` of {glue:text}`comparisons`
#   comparisons. Unless an interval lies wholly above zero, prefer the simpler system.
# - Quote the test score. If you have no test partition, quote a system that you named in advance,
#   or let `BestOf` choose inside the training data ([emotion systems](../book/manual/systems.md)).
#
# ## Exercises
#
# These use the simulated folder, so the answers hold whatever you have loaded. Then try them on
# your own corpus.

# %%
sandbox = simulate_folder(seed=run.seed)
plain = FeatureFusion(rvm, dimensions=["energy"], delay=EmotionEffects().arousal_lag)

# %% [markdown]
# **1. Predict.** Your rating tool ran from 0 to 100 instead of from −1 to 1. Does that change the
# RVM's CCC? Does it change the share of frames kept by the paper's [selection
# rule](09_data_selection.ipynb), $[W, T, R] = [15, 0.0016, 5]$?


# %% tags=["solution"]
def rescaled(recording):
    return replace(recording, ratings={d: 50 * y + 50 for d, y in recording.ratings.items()})


percent = sandbox.map(rescaled)
units = report.Table("The same energy ratings on two scales", sandbox.source)
for name, version in {"From −1 to 1": sandbox, "From 0 to 100": percent}.items():
    units[name] = {
        "RVM's CCC": evaluate(plain, version)["energy"],
        "Share kept": kept_share(LargeChanges.from_frames(15, 0.0016, 5), version)["energy"],
    }
units

# %% [markdown] tags=["solution"]
# The RVM learns its noise and its priors in the ratings' own units, and CCC is unchanged when truth
# and prediction are rescaled together. The rule's $T$ is in rating units, so on the wider scale
# almost any movement passes it. An SVR's `epsilon` and `C` have the same weakness.

# %% [markdown]
# **2. Change.** Suppose that each session was saved as three clips, and you left out the `speaker`
# column, so that every clip counts as a new person. Cross-validate with and without the column, on
# a few seeds of `simulate_folder(speaker=1)`, whose speakers differ strongly.


# %% tags=["solution"]
def clips(recording, named):
    """Cut a recording in three."""
    for number, frames in enumerate(np.array_split(np.arange(recording.n_frames), 3)):
        yield replace(
            recording,
            id=f"{recording.id}-{number}",
            speaker=recording.speaker if named else "",
            features={name: values[frames] for name, values in recording.features.items()},
            ratings={name: trace[frames] for name, trace in recording.ratings.items()},
            raters={},
        )


leak = report.Table("Energy CCC in three folds of simulated clips", None, None, corner="Seed")
for seed in range(4):
    distinct = simulate_folder(seed=seed, speaker=1)
    for name, named in {"Speakers named": True, "Speakers not named": False}.items():
        cut = Corpus(clip for recording in distinct for clip in clips(recording, named))
        leak[seed, name] = evaluate(plain, cut, cv=3)["energy"]
leak

# %% [markdown] tags=["solution"]
# Without the column, each scored clip has two clips of the same person in training, so the model
# has already met that person's offsets. The score then describes new clips of known people, and the
# interval counts one person as three. `affectlib check` cannot see this: fill in `speaker`.

# %% [markdown]
# **3. Build.** Should you record more people? Draw a learning curve: train on 2, 4, 6 and 8 of the
# training speakers, several draws of each, and score on dev.

# %% tags=["solution"]
rng = np.random.default_rng(run.seed)
train, dev = sandbox.partition("train"), sandbox.partition("dev")
fig, ax = plt.subplots(figsize=(7, 2.8))
sizes, results = [2, 4, 6, 8], []
for size in sizes:
    for _ in range(6):
        drawn = Corpus(train[int(i)] for i in np.sort(rng.permutation(len(train))[:size]))
        results.append(score(fit_clone(plain, drawn).predict(dev), dev)["energy"].value)
ax.plot(np.repeat(sizes, 6), results, "o", color=report.COLOURS["muted"], label="Each draw")
ax.plot(sizes, np.reshape(results, (4, 6)).mean(axis=1), label="Mean")
ax.set(xlabel="Training speakers", ylabel="Energy CCC on dev", xticks=sizes)
ax.legend()
report.figure(
    fig,
    "own-learning-curve",
    caption="A learning curve, with six draws of speakers at each size.",
    alt="Dev CCC against the number of training speakers, with each draw and their mean.",
    source=sandbox.source,
)

# %% [markdown] tags=["solution"]
# If the curve is still rising at its right-hand end, more speakers will probably do more for you
# than another fusion scheme. If it is flat, as it soon is for a linear model on a few columns, look
# for better features. The dots meet at the end only because every draw holds the same eight
# people, not because the score is certain.
