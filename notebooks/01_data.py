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
# Both papers predict emotion on {term}`RECOLA` {cite:p}`ringeval2013`, in which people solve a task
# over a video call while their voice, face, heart and skin are recorded. Six raters then traced
# each speaker's {term}`arousal` (calm to excited) and {term}`valence` (negative to positive). The
# 2016 paper also predicts depression, from the interviews of {term}`DAIC-WOZ`. Both corpora are
# licensed, so this book cannot ship them, and you must always be able to tell where a number came
# from.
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
# | **Open** | Whether it works on real people | The chapters on open data |
# | **Yours** | Whether the papers' numbers reproduce, or their methods serve you | Your own build |
#
# Every caption names its data. There are six open sets, and
# [the manual](../book/manual/open-data.md) gives their makers, terms and limits.
#
# | Open set | What it holds |
# |---|---|
# | `vgmidi` | Listeners' traces of the arousal and valence of piano pieces |
# | `tension` | Listeners' traces of the tension in classical music |
# | `ceap` | Viewers' traces of their own arousal and valence during videos |
# | `forrest` | Observers' marks of [the emotions portrayed in a film](15_forrest.ipynb) |
# | `green` | Ten raters' traces of [a signal whose truth is known](14_green.ipynb) |
# | `emodb` | [Acted emotional speech](16_emodb.ipynb), for the depression study's methods |
#
# None of them is RECOLA's task, so a result on them is an {term}`analogue` of a paper's claim. The
# [ledger of claims](23_claims.ipynb) collects those results.
#
# Your data can be a folder of any of four kinds.
#
# - A licensed copy of [RECOLA](../book/manual/data.md).
# - A licensed copy of [DAIC-WOZ](../book/manual/daic-woz.md).
# - A [plain folder](../book/manual/own-corpus.md), with continuous ratings and either features or
#   audio. If it has only audio, the features are extracted for you.
# - A [plain interview folder](../book/manual/own-interviews.md), with a score for each interview
#   and either audio or face tracks.
#
# Start with [`affectlib check DIR`](../book/manual/check.md), which reads the folder and sums up
# what it understood. For an emotion corpus, that is the speakers and minutes, the raters and how
# well they agree, the feature columns, and anything left out. Then `affectlib build` runs the book
# on it, with `--emotion-corpus DIR` or `--depression-corpus DIR`.

# %% tags=["parameters"]
options = {}  # `affectlib build` passes your corpus folders here

# %%
from pathlib import Path
from tempfile import TemporaryDirectory

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from sklearn.linear_model import Ridge
from sklearn.model_selection import GroupKFold, KFold, cross_val_predict
from sklearn.neighbors import KNeighborsRegressor
from sklearn.preprocessing import StandardScaler

from affectlib import ccc, load_corpus, report
from affectlib.check import check
from affectlib.datasets import EmotionEffects, simulate_recola
from affectlib.emotion import measured_lag

run = report.start(**options)
corpus = run.emotion_corpus(2015)

# %% [markdown]
# ## What a corpus holds
#
# A `Corpus` is a list of recordings. Every array of a `Recording` is on the clock of its ratings:
# row $t$ of each feature set describes the instant, or {term}`frame`, at which rating $t$ was
# given. There is one feature set for each {term}`modality`, such as the voice, the heart
# ({term}`ECG`) or the skin ({term}`EDA`).
#
# The speakers are divided into three {term}`partitions <Partition>`. Models learn from `train`, and
# the papers make their choices on {term}`dev`. The organisers of the {term}`AVEC` challenges, which
# the papers entered, scored `test` and do not distribute its ratings. A simulated corpus has them.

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
    1 + len(features),
    sharex=True,
    figsize=(report.WIDTH, 5.2),
    height_ratios=[3] + [1] * len(features),
)
for name, trace in recording.ratings.items():
    colour = report.COLOURS[name]
    sns.lineplot(x=times, y=trace[minute], estimator=None, color=colour, label=name.title(), ax=top)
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
    "Hidden emotion",
    ["Six raters: lag,\nbias, noise, holding", "Expression: speaker,\ngender, distractions"],
    ["Gold standard", "Features and speech"],
    highlight=["Hidden emotion"],
    name="simulator",
    caption="The simulator models causes. Methods see only the bottom row.",
    alt="A hidden emotion feeds raters, who give the gold standard, and expression, which gives "
    "features and speech.",
)

# %% [markdown]
# Rater $k$ reports the emotion $\tau_k$ seconds late, with a bias $b_k$ and a slow error $n_k$,
# and holds a value until it would move by a whole step:
#
# $$r_k(t) = \operatorname{round}\big[\,e(t - \tau_k) + b_k + n_k(t)\,\big].$$
#
# The raters' traces are combined into one {term}`gold standard`, which is what a model predicts.
#
# A modality shows the emotion with its own strength $c$, through a saturating function $g$, among
# distractions $d$ and the speaker's own offsets $s$. A matrix $W$, which differs a little between
# women and men, mixes these few causes into many columns, so the columns are correlated:
#
# $$x(t) = W\,\big[\,c\,g(e(t)) + d(t) + s\,\big] + \text{noise}.$$
#
# Each effect is a keyword of `simulate_recola`, and zero switches it off. None was tuned towards a
# published number, and the lags are deliberately not those of the 2015 paper. **A simulated result
# is never evidence for a paper's claim**: joining modalities helps here because we made them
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
# `signal=0`. No honest method can now predict anything. A nearest-neighbour model copies the
# rating of the most similar training frame. We score it twice: on frames held out at random, and on
# whole speakers. The score is the concordance correlation coefficient ({term}`CCC`) of the
# [next chapter](02_ratings_and_ccc.ipynb), where 1 is perfect and 0 is chance.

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


nearest = KNeighborsRegressor(1, algorithm="brute")
leak = report.Table("CCC on features that hold no emotion.", empty.source, None, digits=2)
leak["Nearest neighbour"] = two_scores(nearest)
leak

# %% tags=["remove-cell"]
report.glue("leaky", leak["Nearest neighbour", "Random frames"])
report.glue("honest", leak["Nearest neighbour", "Whole speakers"])

# %% [markdown]
# Random frames give {glue:text}`leaky`, from features that hold nothing: the model finds the moment
# just before or after, and copies its rating. Held-out speakers give {glue:text}`honest`, which
# differs from 0 by luck alone. This is why `Corpus` refuses a speaker who is in two partitions. It
# is also why the book's {term}`intervals <Bootstrap interval>` redraw whole speakers, or whole
# pieces and segments, and never frames.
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
leak["Ridge"] = two_scores(Ridge())
assert leak["Ridge", "Random frames"] < leak["Nearest neighbour", "Random frames"] / 2
leak

# %% [markdown] tags=["solution"]
# A linear model of a few columns cannot memorise moments, so it gains little. That does not make
# the split safe. It rewards whichever model memorises best, so it gets the *ranking* wrong too.

# %% [markdown]
# **2. Change.** A colleague with few speakers proposes a compromise: cut each recording into
# blocks, and hold out whole blocks. The cell below tries blocks of 0.4 s. Find a length at which
# the score is within 0.1 of that on whole speakers, and call it `long_enough`. Is the split then
# as good as holding out speakers?

# %%
seconds = np.concatenate([r.times[every] for r in empty])


def block_score(length):
    blocks = [f"{who} {when // length}" for who, when in zip(speakers, seconds, strict=True)]
    folds = GroupKFold(6, shuffle=True, random_state=0)
    return ccc(y, cross_val_predict(nearest, X, y, groups=blocks, cv=folds))


by_block = report.Table("CCC with blocks held out.", empty.source, None, digits=2, corner="Block")
by_block["A whole speaker", "CCC"] = leak["Nearest neighbour", "Whole speakers"]
by_block["0.4 s", "CCC"] = block_score(0.4)
by_block

# %% tags=["answer"]
long_enough = None

# %% tags=["check", "hide-input"]
# Check your answer
report.check(
    long_enough,
    lambda length: length > 0 and block_score(length) < by_block["A whole speaker", "CCC"] + 0.1,
    hint="Give seconds. How long does a rating take to change?",
)

# %% tags=["solution"]
for length in (2, 10, 30):
    by_block[f"{length} s", "CCC"] = block_score(length)
by_block

# %% [markdown] tags=["solution"]
# The leak fades once a block is much longer than the few seconds over which a rating changes,
# because only the frames at its edges still have a near copy in training. Even long blocks let a
# model recognise the *speaker* and recall their usual level. They measure how well it follows
# people whom it knows, which is another question.

# %% [markdown]
# **3. Build.** Write a [plain folder](../book/manual/own-corpus.md) by hand, with ratings of `joy`
# at 10 Hz and a `sensor` at 4 Hz that starts two seconds earlier. Let both record $\sin t$, with
# $t$ in seconds. See what `check` makes of the folder, then load it with `load_corpus` and call the
# corpus `mine`. Were the two joined by time, or by row?

# %% tags=["answer"]
mine = None

# %% tags=["check", "hide-input"]
# Check your answer
report.check(
    mine,
    lambda loaded: all(
        np.allclose(trace, np.sin(loaded[0].times), atol=0.01) and np.isclose(loaded.rate, 10)
        for trace in (loaded[0].ratings["joy"], loaded[0].features["sensor"][:, 0])
    ),
    hint="Each file needs its own time column, and the sine of those times.",
)

# %% tags=["solution"]
with TemporaryDirectory() as temporary:
    root = Path(temporary)
    (root / "recordings.csv").write_text("id,partition\nann,train\nbo,train\ncy,dev\n")
    clocks = {"features/sensor": np.arange(121) / 4, "ratings/joy": 2 + np.arange(281) / 10}
    for folder, clock in clocks.items():
        (root / folder).mkdir(parents=True)
        wave = pd.DataFrame({"time": clock, "value": np.sin(clock)})
        for id in ("ann", "bo", "cy"):
            wave.to_csv(root / folder / f"{id}.csv", index=False)
    print(check(root))
    ann = load_corpus(root)["ann"]

error = np.abs(ann.features["sensor"][:, 0] - ann.ratings["joy"]).max()
print(f"\n{ann.n_frames} frames from {ann.start:g} s; largest difference {error:.3f}")

# %% [markdown] tags=["solution"]
# Joined by row, the two waves would be out of step. Joined by time, they differ only because the
# sensor is interpolated in a straight line between samples $h = 0.25$ s apart, which is wrong by at
# most $h^2/8 = 0.008$ for this wave.
