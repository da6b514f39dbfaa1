# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # The data: simulated, open and licensed
#
# Both papers predict emotion on RECOLA {cite:p}`ringeval2013`, in which people solve a task over a
# video call while their voice, face, heart and skin are recorded. Six raters then traced each
# speaker's *arousal* (calm to excited) and *valence* (negative to positive). RECOLA is licensed,
# so this book cannot ship it, and a reader must always be able to tell where a number came from.
#
# You will learn
#
# - what each of the book's three kinds of data can and cannot show;
# - what a corpus holds, and what the simulator plants in one;
# - why speakers are held out, and never frames.
#
# ## Three kinds of data
#
# | Kind | What it can show | Where |
# |---|---|---|
# | **Simulated** | That a method recovers what was planted | Every table, by default |
# | **Open** | Whether it works on real people | The chapters on real data |
# | **Licensed** | Whether the papers' numbers reproduce | Only in a book that you build |
#
# The open sets are [ten raters tracing a known signal](14_green.ipynb),
# [the emotions portrayed in a film](15_forrest.ipynb) and [acted speech](16_emodb.ipynb). If you
# hold RECOLA, `affectlib build --emotion-corpus DIR` reruns this page and the others on it; the
# [manual](../book/manual/data.md) gives the layouts. Every caption names its data.

# %% tags=["parameters"]
options = {}  # `affectlib build` passes your corpus folders here

# %%
from pathlib import Path
from tempfile import TemporaryDirectory

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.model_selection import GroupKFold, KFold, cross_val_predict
from sklearn.neighbors import KNeighborsRegressor
from sklearn.preprocessing import StandardScaler

from affectlib import ccc, load_corpus, report
from affectlib.datasets import EmotionEffects, simulate_recola
from affectlib.emotion import measured_lag

run = report.start(**options)
corpus = run.emotion_corpus(2015)

# %% [markdown]
# ## What a corpus holds
#
# A `Corpus` is a list of recordings. Every array of a `Recording` is on the clock of its ratings:
# row $t$ of each feature set describes the instant at which rating $t$ was given. The speakers are
# divided into three partitions. Models learn from `train`, the papers make their choices on `dev`,
# and the challenges' organisers scored `test`, whose ratings they do not distribute.

# %%
recordings = pd.DataFrame(
    {
        "Partition": r.partition,
        "Recordings": 1,
        "Rated": int(bool(r.ratings)),
        "Gender known": int(r.gender is not None),
        "With audio": int(r.audio is not None),
        "Frames": r.n_frames,
    }
    for r in corpus
)
report.frame(recordings.groupby("Partition", sort=False).sum(), "The partitions.", corpus.source)

# %%
recording, dimension = corpus.partition("train")[0], corpus.dimensions[0]
features = {name: recording.features_for(name, dimension) for name in recording.modalities}
shapes = pd.DataFrame(
    [(name, *values.shape) for name, values in features.items()],
    columns=["Modality", "Frames", "Columns"],
)
report.frame(shapes, f"The feature sets of {recording.id}.", corpus.source)

# %% tags=["hide-input"]
minute = slice(round(60 * corpus.rate))
times = recording.times[minute]
fig, (top, *panels) = plt.subplots(
    1 + len(features), sharex=True, figsize=(7, 4.8), height_ratios=[3] + [1] * len(features)
)
for name, trace in recording.ratings.items():
    top.plot(times, trace[minute], color=report.COLOURS[name], label=name.capitalize())
top.set(ylabel="Rating")
top.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, borderaxespad=0)
for ax, (name, values) in zip(panels, features.items(), strict=True):
    standard = StandardScaler().fit_transform(values[minute, :12]).T
    extent = (times[0], times[-1], 0, 1)
    image = ax.imshow(standard, aspect="auto", extent=extent, vmin=-2.5, vmax=2.5)
    image.set_interpolation("nearest")
    ax.set_yticks([0.5], [name.replace("_", "\n")])
panels[-1].set(xlabel="Time (s)")
fig.colorbar(image, ax=panels, label="Standard deviations")
report.figure(
    fig,
    "one-recording",
    caption="A minute of one recording: its ratings, and up to 12 columns of each modality.",
    alt="Slowly moving arousal and valence traces, above one heat map for each modality.",
    source=corpus.source,
)

# %% [markdown]
# The task is to predict the top panel from the others, for a speaker whom the model has not met.
#
# ## What the simulator plants
#
# The simulator starts from a hidden emotion $e(t)$, which no real corpus has, and derives
# everything else from it.

# %% tags=["hide-input"]
report.diagram(
    "Hidden\nemotion",
    ["Six raters: lag,\nbias, noise, holding", "Expression: speaker,\ngender, distractions"],
    ["Gold standard", "Features and speech"],
    highlight=["Hidden\nemotion"],
    name="simulator",
    caption="The simulator models causes. Methods see only the right-hand side.",
    alt="A hidden emotion feeds raters, who give the gold standard, and expression, which gives "
    "features and speech.",
)

# %% [markdown]
# Rater $k$ reports the emotion $\tau_k$ seconds late, with a bias $b_k$ and a slow error $n_k$,
# and holds a value until it would move by a whole step:
#
# $$r_k(t) = \operatorname{round}\big[\,e(t - \tau_k) + b_k + n_k(t)\,\big].$$
#
# A modality shows the emotion with its own strength $c$, through a saturating function $g$, among
# distractions $d$ and the speaker's own offsets $s$. A matrix $W$, which differs a little between
# women and men, mixes these few causes into many columns, so the columns are collinear:
#
# $$x(t) = W\,\big[\,c\,g(e(t)) + d(t) + s\,\big] + \text{noise}.$$
#
# Each effect is a keyword of `simulate_recola`, and zero switches it off. None was tuned towards a
# published number, and the lags are deliberately not those of the 2015 paper. **A simulated result
# is never evidence for a paper's claim**: fusion helps here because we made modalities that
# complement each other.
#
# What a simulation can do is catch a method that is wrong. Perfect raters give us the hidden
# emotion, with the same seed, and against it we can measure what was planted.

# %%
planted = EmotionEffects()
simulated = simulate_recola(seed=run.seed)
perfect = dict.fromkeys(
    ["arousal_lag", "valence_lag", "rater_bias", "rater_noise", "rater_step"], 0
)
hidden = simulate_recola(seed=run.seed, **perfect)


def joined(corpus, dimension):
    return np.concatenate([r.ratings[dimension] for r in corpus])


table = report.Table("Planted effects, measured.", simulated.source, protocol=None, digits=2)
for name, lag in planted.lags.items():
    lags = [measured_lag(h.ratings[name], simulated[h.id].ratings[name], h.rate) for h in hidden]
    table[f"Lag of {name} (s)"] = {"Planted": lag, "Measured": np.median(lags)}
for label, traces in {"the emotion": hidden, "the ratings": simulated}.items():
    correlation = np.corrcoef(joined(traces, "arousal"), joined(traces, "valence"))[0, 1]
    table[f"Arousal-valence correlation in {label}"] = {
        "Planted": planted.correlation,
        "Measured": correlation,
    }
table

# %% [markdown]
# ## Hold out speakers, never frames
#
# A corpus has tens of thousands of frames, but neighbouring frames are nearly copies of each
# other. To see what that does to a score, take the emotion out of the features altogether, with
# `signal=0`. No honest method can now predict anything. We score a nearest-neighbour model twice:
# on frames held out at random, and on whole speakers.

# %%
empty = simulate_recola(seed=run.seed, signal=0).partition("train", "dev")
every = slice(None, None, 5)
X = StandardScaler().fit_transform(np.vstack([r.features["audio"][every] for r in empty]))
y = np.concatenate([r.ratings["arousal"][every] for r in empty])
speakers = np.concatenate([np.full(r.n_frames, r.speaker)[every] for r in empty])


def two_scores(model):
    by_frame = cross_val_predict(model, X, y, cv=KFold(6, shuffle=True, random_state=0))
    by_speaker = cross_val_predict(model, X, y, groups=speakers, cv=GroupKFold(6))
    return {"Random frames": ccc(y, by_frame), "Whole speakers": ccc(y, by_speaker)}


neighbours = two_scores(KNeighborsRegressor(1, algorithm="brute"))
report.glue("leaky", neighbours["Random frames"])
report.glue("honest", neighbours["Whole speakers"])
leak = report.Table("CCC on features that hold no emotion.", empty.source, None, digits=2)
leak["Nearest neighbour"] = neighbours
leak

# %% [markdown]
# The score is the concordance correlation coefficient (CCC) of the [next
# chapter](02_ratings_and_ccc.ipynb), where 1 is perfect and 0 is chance. Random frames give
# {glue:text}`leaky`, from features that hold nothing: the model finds the moment just before or
# after, and copies its rating. Held-out speakers give {glue:text}`honest`, which differs from 0 by
# luck alone. This is why `Corpus` refuses a speaker who is in two partitions, and why every
# interval in this book resamples speakers.
#
# ## Take-aways
#
# - Read the caption first. Simulated data tests methods, open data tests them on people, and only
#   the licensed corpora can reproduce the papers.
# - Loading a corpus puts everything on the ratings' clock, so that methods never see files.
# - The size of a corpus is its number of speakers, and not its number of frames.
#
# ## Exercises
#
# **1. Predict.** Replace the nearest neighbour by ridge regression. Will random frames flatter it
# as much? Is the split then safe?

# %% tags=["solution"]
report.frame(
    pd.DataFrame([neighbours, two_scores(Ridge())], index=["Nearest neighbour", "Ridge"]),
    "CCC on features that hold no emotion.",
    empty.source,
    digits=2,
)

# %% [markdown] tags=["solution"]
# A linear model of a few columns cannot memorise moments, so it gains little. That does not make
# the split safe. It rewards whichever model memorises best, so it gets the *ranking* wrong too.

# %% [markdown]
# **2. Change.** A colleague with few speakers proposes a compromise: cut each recording into
# blocks, and hold out whole blocks. Score the nearest neighbour with blocks of 0.4 to 30 s. How
# long must a block be before the score is honest?

# %% tags=["solution"]
seconds = np.concatenate([r.times[every] for r in empty])
nearest = KNeighborsRegressor(1, algorithm="brute")
folds = GroupKFold(6, shuffle=True, random_state=0)
blocks = report.Table("CCC with blocks held out.", empty.source, None, digits=2, corner="Block")
for length in (0.4, 2, 10, 30):
    groups = [f"{who} {when // length}" for who, when in zip(speakers, seconds, strict=True)]
    predicted = cross_val_predict(nearest, X, y, groups=groups, cv=folds)
    blocks[f"{length} s", "CCC"] = ccc(y, predicted)
blocks["A whole speaker", "CCC"] = neighbours["Whole speakers"]
blocks

# %% [markdown] tags=["solution"]
# The leak fades once a block is much longer than the few seconds over which a rating changes,
# because only the frames at its edges still have a near copy in training. Even long blocks let a
# model recognise the *speaker* and recall their usual level. They measure how well it follows
# people whom it knows, which is another question.

# %% [markdown]
# **3. Build.** Write a [plain folder](../book/manual/own-corpus.md) by hand, with ratings at 10 Hz
# and a sensor at 4 Hz that starts two seconds earlier. Let both record the same sine wave. Load
# it, and show that the two were joined by time and not by row.

# %% tags=["solution"]
with TemporaryDirectory() as temporary:
    root = Path(temporary)
    (root / "recordings.csv").write_text("id,partition\nfirst,train\n")
    clocks = {"features/sensor": np.arange(121) / 4, "ratings/joy": 2 + np.arange(281) / 10}
    for folder, seconds in clocks.items():
        (root / folder).mkdir(parents=True)
        wave = pd.DataFrame({"time": seconds, "value": np.sin(seconds)})
        wave.to_csv(root / folder / "first.csv", index=False)
    mine = load_corpus(root)["first"]

error = np.abs(mine.features["sensor"][:, 0] - mine.ratings["joy"]).max()
print(f"{mine.n_frames} frames from {mine.start:g} s; largest difference {error:.3f}")

# %% [markdown] tags=["solution"]
# Joined by row, the two waves would be out of step. Joined by time, they differ only because the
# sensor is interpolated in a straight line between samples $h = 0.25$ s apart, which is wrong by at
# most $h^2/8 = 0.008$ for this wave.
