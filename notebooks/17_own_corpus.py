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
# - which {term}`modality <Modality>`, fusion scheme and regressor suit your data, and whether your
#   corpus is large enough to tell;
# - how to set a model of your own beside the papers' systems, and get a table for your paper.
#
# Lay your files out like this ([the manual](../book/manual/own-corpus.md) has the details):
#
# ```text
# recordings.csv                  id, partition; optionally speaker, gender, stimulus
# ratings/<dimension>/<id>.csv    time in seconds, then one column for each rater
# audio/<id>.wav                  either audio,
# features/<modality>/<id>.csv    or time in seconds and then the features
# ```
#
# ```bash
# affectlib check my-corpus
# affectlib build --emotion-corpus my-corpus --only 17
# ```
#
# In JupyterLab, set `options = {"emotion_corpus": "path/to/my-corpus"}` below. **If you name no
# folder, the chapter runs a demonstration** on a simulated one, which is unlike {term}`RECOLA` on
# purpose. The note below says which it read.

# %% tags=["parameters"]
options = {}  # `affectlib build` passes your corpus folders here

# %%
from dataclasses import replace
from functools import cache

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from sklearn.linear_model import Ridge

from affectlib import Corpus, RVMRegressor, StaircaseRegressor, delay_sweep, report
from affectlib.datasets import EmotionEffects, simulate_folder, write_predictions
from affectlib.datasets.modalities import by_dimensions, with_modalities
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
    Recommended,
    kept_share,
)
from affectlib.errors import MissingInputError
from affectlib.evaluation import evaluate, fit_clone, merge, score, split
from affectlib.report.style import literal

run = report.start(**options)
settings = report.settings("own_corpus")
given = run.own_corpus()
source = given.source

# %% [markdown]
# ## What there is
#
# Systems can be compared only on the same recordings. So we keep the modalities that every rated
# train and {term}`dev <Dev>` recording has, and name anything that is left out. Dimensions that
# were rated on different recordings are studied apart. The test {term}`partition <Partition>` is
# put aside until the end.

# %%
rated = [r for r in given if r.ratings and r.partition != "test"]
modalities = [m for m in given.modalities if all(m in r.modalities for r in rated)]
dimensions = [
    d for d in given.dimensions if np.ptp([x for r in rated for x in r.ratings.get(d, ())] or 0)
]
usable = given.where(lambda r: r.ratings or set(modalities) & set(r.modalities))
parts = by_dimensions(with_modalities(usable, modalities), dimensions)

# %% tags=["hide-input"]
if gaps := [m for m in given.modalities if m not in modalities]:
    report.note(f"Left out, because some recordings lack them: {', '.join(gaps)}.")
if flat := [d for d in given.dimensions if d not in dimensions]:
    report.note(f"Left out, because their ratings never change: {', '.join(flat)}.")
if unrated := sum(not r.ratings and r.partition != "test" for r in given):
    report.note(f"Train and dev recordings left out, because they have no ratings: {unrated}.")

contents = report.Table("The recordings in use", source, None, digits=1, corner="Partition")
for partition in ("train", "dev", "test"):
    members = [r for r in (usable if partition == "test" else rated) if r.partition == partition]
    contents[partition] = {
        "Recordings": len(members),
        "Speakers": len({r.speaker for r in members}),
        "Minutes": sum(r.n_frames for r in members) / given.rate / 60,
        "Rated": sum(bool(r.ratings) for r in members),
        "With gender": sum(r.gender is not None for r in members),
    }
report.glue("rate", given.rate, ".4g")
report.glue("modalities", ", ".join(modalities) or "none")
report.glue("dimensions", ", ".join(dimensions) or "none")
contents

# %% [markdown]
# The ratings run at {glue:text}`rate` Hz. The modalities are
# {glue:text}`modalities`, and the dimensions are {glue:text}`dimensions`.
#
# ## Choose inside, score outside
#
# We train on the train partition and score on dev; `affectlib build` asks for both. Where only one
# of them is rated, this notebook scores three folds of speakers in turn. Each choice is made from
# the training speakers alone, which takes at least two of them.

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
# The first choice is the raters' {term}`delay <Annotation delay>`. For each dimension it is the one
# with the best {term}`CCC` across speaker folds of the training data:
#
# $$
# \hat\tau = \arg\max_\tau \ \mathrm{CCC}\bigl(y_\text{train},\ \hat y_\text{inner folds}(\tau)
# \bigr).
# $$
#
# The sweep and the output-associative window shrink if your recordings are short. [The
# manual](../book/manual/choices.md#own_corpus) lists the settings.

# %%
duration = np.median([r.n_frames for r in rated or given]) / given.rate
step = max(1, round(settings.sweep["step"] * given.rate)) / given.rate
grid = np.arange(0, min(settings.sweep["longest"], duration / 4) + step / 100, step)
window = min(settings.oa_window, duration / 2)
rvm = RVMRegressor(max_iter=settings.steps, rules=settings.rvm_rules)


class Fold:
    """A split, and the delays that its training speakers alone have chosen."""

    def __init__(self, train, held_out):
        self.train, self.held_out = train, held_out
        sweep = delay_sweep(train, rvm, grid, cv=settings.folds)
        self.curves = sweep.pivot(index="delay", columns="dimension", values="ccc")
        self.delay = self.curves.round(9).idxmax().to_dict()
        self.first = FirstStage.per_modality(rvm, modalities, delay=self.delay)


@cache
def folds(part):
    if not modalities:
        raise MissingInputError("a modality that every rated recording has")
    has_both = {"train", "dev"} <= {r.partition for r in part}
    return [Fold(*pair) for pair in split(part, None if has_both else settings.folds)]


# %% tags=["hide-input"]
ready = [part for part in parts if not isinstance(report.optional(folds)(part), report.Missing)]
with report.attempt("delays"):
    if not parts:
        raise MissingInputError("ratings that change")
    every = [fold for part in ready or parts for fold in folds(part)]
    curves = pd.concat(
        fold.curves.rename(columns=literal).melt(ignore_index=False).assign(fold=number)
        for number, fold in enumerate(every)
    ).reset_index()
    fig, ax = plt.subplots(figsize=(report.WIDTH, 3))
    sns.lineplot(curves, x="delay", y="value", hue="dimension", units="fold", estimator=None, ax=ax)
    picks = {}
    for fold in every:
        for name, delay in fold.delay.items():
            ax.plot(delay, fold.curves.loc[delay, name], "o", color=report.COLOURS["gold"])
            picks.setdefault(name, set()).add(delay)
    ax.set(xlabel="Delay (s)", ylabel="CCC across inner folds")
    sns.move_legend(ax, "lower right", bbox_to_anchor=(1, 1), ncols=3, title=None)
    if np.isclose(max(map(max, picks.values())), grid[-1]):
        report.note("A best delay lies at the end of the sweep, so the true one may be longer.")
    report.figure(
        fig,
        "own-delay-sweep",
        caption="The delay sweep within the training speakers, with a curve for each dimension "
        "and split. Dots show the chosen delays.",
        alt="CCC against delay, with the highest point of each curve marked.",
        source=source,
    )
    found = (f"{' or '.join(f'{s:.3g}' for s in sorted(picks[d]))} s for {d}" for d in picks)
    report.glue("delays", ", ".join(found))

# %% [markdown]
# The chosen delays are {glue:text}`delays`. A clear peak is your raters' reaction time, plus any
# offset between your feature and rating clocks. A flat curve near zero means that the features do
# not predict that dimension, and then its delay means nothing.
#
# ## The papers' systems
#
# Each system is a *recipe*, a function that builds it from a fold's choices. All are
# {term}`calibrated <Calibration>` on their training ratings. The {term}`RVM` does not care about
# the units of features or ratings, so a scale from 1 to 9 or from 0 to 100 needs no conversion. See
# [fusion](05_fusion.ipynb) for the four schemes, and [the staircase](08_staircase.ipynb) for
# {term}`RVM-SR`.

# %%
staircase = StaircaseRegressor(settings.n_classes, settings.steps, rules=settings.rvm_rules)
papers = {
    "Feature fusion": lambda fold: FeatureFusion(rvm, delay=fold.delay),
    "Decision fusion": lambda fold: DecisionFusion(fold.first, rvm),
    "OA fusion": lambda fold: OAFusion(fold.first, rvm, window),
    "OA regression": lambda fold: OARegression(fold.first, rvm, window, feature_delays=fold.delay),
    "RVM-SR": lambda fold: FeatureFusion(staircase, delay=fold.delay),
}
recipes = {
    "No delay": lambda fold: FeatureFusion(rvm),
    **{f"Only {m}": lambda fold, m=m: fold.first[m] for m in modalities if len(modalities) > 1},
    **papers,
    "Recommended": lambda fold: Recommended(),  # not theirs: see chapter 21
}


@cache
def predict(recipe, *splits):
    """Fit a recipe on each fold's training speakers, and predict its held-out ones."""
    return merge(fit_clone(Calibrated(recipe(f)), f.train).predict(f.held_out) for f in splits)


def held_out(recipe):
    """Return each dimension's score, or what it needs."""
    results = {}
    for part in parts:
        scored = report.optional(lambda part: score(predict(recipe, *folds(part)), part))(part)
        results |= {name: scored[name] for name in dimensions if name in part.dimensions}
    return results


scores = report.Table("CCC on held-out speakers", source)
for name, recipe in recipes.items():
    scores[name] = held_out(recipe)
scores

# %% [markdown]
# {term}`Feature fusion <Feature-level fusion>` is the simplest complete system, so the others are
# measured against it, on the same speakers. An {term}`interval <Bootstrap interval>` that crosses
# the line means that your corpus cannot tell the two apart. With fewer than about five scored
# speakers the intervals are themselves unreliable, and with one there are none.

# %% tags=["hide-input"]
with report.attempt("clear-wins", "comparisons", "leaders"):
    scored = [name for part in ready or parts for name in folds(part)[0].delay]
    gains = {
        name: {d: scores[name, d] - scores["Feature fusion", d] for d in scored}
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
    report.glue("leaders", ", ".join(f"“{scores.best(d)}” for {d}" for d in scored))

# %% [markdown]
# With a single modality, decision fusion has nothing to fuse and only rescales. The
# output-associative schemes still have their window of time.
#
# A score can hide a great deal, so look at some predictions too.

# %% tags=["hide-input"]
with report.attempt():
    splits = folds((ready or parts)[0])
    recording, some = splits[0].held_out[0], list(splits[0].delay)[:3]
    shown = slice(max(200, round(120 * given.rate)))
    fig, axes = plt.subplots(len(some), figsize=(report.WIDTH, 2.1 * len(some)), squeeze=False)
    for ax, dimension in zip(axes[:, 0], some, strict=True):
        name = scores.best(dimension)
        trace = {name: predict(recipes[name], *splits)[dimension][recording.id][shown]}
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
# ## Your system beside theirs
#
# Any scikit-learn regressor can take the RVM's place, and so can a class of your own with `fit` and
# `predict`. It gets the same folds, scaling, delay and calibration. Subtracting two scores gives
# their {term}`paired difference <Paired difference>`, so the table says whether your model is
# better on the same people. Replace either of these two with yours.


# %%
class NearestMeans:
    """Sort the ratings into ten bands, and answer with the band whose mean features are nearest."""

    def fit(self, X, y):
        bands = np.array_split(np.argsort(y, kind="stable"), min(10, len(y)))
        self.centres = np.array([X[band].mean(axis=0) for band in bands])
        self.levels = np.array([y[band].mean() for band in bands])

    def predict(self, X):
        distances = (self.centres**2).sum(axis=1) - 2 * X @ self.centres.T
        return self.levels[distances.argmin(axis=1)]


mine = report.Table("CCC of your models, and their paired differences from the papers'", source)
for name, model in {"Ridge": Ridge(alpha=100), "Nearest means": NearestMeans()}.items():
    mine[name] = held_out(lambda fold, model=model: FeatureFusion(model, delay=fold.delay))
    for rival in papers:
        mine[f"{name} − {rival}"] = mine[name] - scores[rival]
mine

# %% [markdown]
# Every table has `to_frame()`, which gives a pandas data frame with the intervals, and
# `to_latex()`, which gives a table for your paper. A build also writes each one under `tables/`.

# %%
print(mine.to_frame().head(4).to_string(float_format="{:z.3f}".format, index=False))

# %% [markdown]
# ## Fewer frames, or fewer speakers
#
# {term}`Data selection` needs a threshold on how fast the rating moves. The paper's belongs to
# RECOLA's scale, so we take the one that keeps nearest to half of your training frames.
# [Splitting by gender](10_gender_and_test.ipynb) needs a `gender` column. Each has its control: as
# many frames at random, or as many speakers of both genders.


# %%
def change_rule(train, dimension):
    """Return the rule that keeps nearest to the wanted share of the training frames."""
    rule = settings.change_rule
    spread = np.concatenate([r.rating(dimension) for r in train]).std()
    slopes = spread * np.geomspace(1e-4, 10, 51)  # rating units a second
    rules = [LargeChanges(rule["window"], slope, rule["reach"]) for slope in slopes]
    return min(rules, key=lambda r: abs(kept_share(r, train)[dimension] - rule["share"]))


def selecting(fold, control=False):
    rules = {d: change_rule(fold.train, d) for d in fold.delay}
    select = {d: RandomFrames(rule, run.seed) for d, rule in rules.items()} if control else rules
    return FeatureFusion(rvm, delay=fold.delay, select=select)


def by_gender(fold, control=False):
    return PerGender(papers["Feature fusion"](fold), control=control, seed=run.seed)


ideas = report.Table("Paired differences in CCC on held-out speakers", source)
for name, recipe in {"Change frames": selecting, "By gender": by_gender}.items():
    idea, control = held_out(recipe), held_out(lambda fold, r=recipe: r(fold, control=True))
    ideas[f"{name} − feature fusion"] = idea - scores["Feature fusion"]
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
@cache
def last_fold(part):
    return Fold(*split(part, "test")[0])


@report.optional
def on_test(dimension, winner, part):
    return {dimension: predict(recipes[winner], last_fold(part))[dimension]}


final = report.Table("Each dimension's chosen system, on test", source, columns=["System", "CCC"])
outputs = []
for part in parts:
    for dimension in part.dimensions:
        final[dimension, "System"] = winner = scores.best(dimension)
        outputs.append(on_test(dimension, winner, part))
        final[dimension, "CCC"] = report.optional(score)(outputs[-1], part)[dimension]
final

# %% tags=["remove-cell"]
made = merge(output for output in outputs if not isinstance(output, report.Missing))
if run.export and made and any(len(r.ratings) < len(made) for r in usable.partition("test")):
    write_predictions(made, usable.partition("test"), run.export / "own-corpus")

# %% [markdown]
# To label new audio files, with a band around each prediction, use
# [`affectlib predict`](../book/manual/predict.md).
#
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
train, dev = sandbox.partition("train"), sandbox.partition("dev")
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
# almost any movement passes it. An {term}`SVR`'s `epsilon` and `C` have the same weakness.

# %% [markdown]
# **2. Change.** Suppose that each session was saved as three clips, as below, and that you left out
# the `speaker` column, so that every clip counts as a new person. Make `anonymous`, which is `cut`
# without its speakers' names. Then cross-validate on both. Which scores higher?


# %%
def clips(recording):
    """Cut a recording in three."""
    for number, frames in enumerate(np.array_split(np.arange(recording.n_frames), 3)):
        yield replace(
            recording,
            id=f"{recording.id}-{number}",
            features={name: values[frames] for name, values in recording.features.items()},
            ratings={name: trace[frames] for name, trace in recording.ratings.items()},
            raters={},
        )


def in_clips(seed):
    """Simulate speakers who differ strongly."""
    return Corpus(clip for r in simulate_folder(seed=seed, speaker=1) for clip in clips(r))


cut = in_clips(run.seed)

# %% tags=["answer"]
anonymous = None

# %% tags=["check", "hide-input"]
# Check your answer
report.check(
    anonymous,
    lambda corpus: len({r.speaker for r in corpus}) == len(corpus) == len(cut),
    hint="Use cut.map and replace. A recording whose speaker is empty is its own speaker.",
)

# %% tags=["solution"]
leak = report.Table("Energy CCC in three folds of simulated clips", None, None, corner="Seed")
for seed in range(4):
    named = in_clips(seed)
    unnamed = named.map(lambda r: replace(r, speaker=""))
    for name, version in {"Speakers named": named, "Speakers not named": unnamed}.items():
        leak[seed, name] = evaluate(plain, version, cv=3)["energy"]
leak

# %% [markdown] tags=["solution"]
# Without the column, each scored clip has two clips of the same person in training, so the model
# has already met that person's offsets. The score then describes new clips of known people, and the
# interval counts one person as three. `affectlib check` cannot see this: fill in `speaker`.

# %% [markdown]
# **3. Build.** Should you record more people? Write `learned_from`, which trains `plain` on the
# training recordings at the given positions, and returns its energy CCC on dev. Then draw a
# learning curve for 2, 4, 6 and 8 speakers, with several draws of each.


# %% tags=["answer"]
def learned_from(positions):
    return None


# %% tags=["check", "hide-input"]
# Check your answer
report.check(
    learned_from([0, 3]),
    evaluate(plain, Corpus([train[0], train[3], *dev]))["energy"],
    hint="Corpus(...) takes a list of recordings, and evaluate scores its dev partition.",
)

# %% tags=["solution"]
rng = np.random.default_rng(run.seed)
sizes = np.repeat([2, 4, 6, 8], 6)
draws = (sorted(rng.permutation(len(train))[:size].tolist()) for size in sizes)
results = [evaluate(plain, Corpus([*(train[i] for i in d), *dev]))["energy"].value for d in draws]
fig, ax = plt.subplots(figsize=(report.WIDTH, 2.8))
sns.scatterplot(x=sizes, y=results, color=report.COLOURS["muted"], label="Each draw", ax=ax)
sns.lineplot(x=sizes, y=results, errorbar=None, label="Mean", ax=ax)
ax.set(xlabel="Training speakers", ylabel="Energy CCC on dev", xticks=sizes)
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
