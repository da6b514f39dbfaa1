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
# Suppose that you have a new corpus, and want good predictions without tuning anything. This
# chapter builds one default, `Recommended`, and judges it on all four
# [open corpora with ratings of emotion](24_replication.ipynb)
# {cite:p}`ferreira2019,barchet2024,xue2021,labs2015`. The aim has two parts. On average it should
# be 0.05 {term}`CCC` above the papers' best system. And it should never be clearly worse than
# either {term}`OA regression` or a plain ridge regression on smoothed features.
#
# You will learn
#
# - how to give a model a long memory with few columns;
# - how to choose among candidates without fooling yourself;
# - how much is gained over the papers' systems, and over a much simpler one.

# %% tags=["parameters", "open-data", "slow"]
options = {}  # `affectlib build` passes your corpus folders here

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from scipy.ndimage import gaussian_filter1d
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from affectlib import RVMRegressor, StaircaseRegressor, delay_sweep, report
from affectlib.corpus import Source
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
from affectlib.emotion.recommended import context_of
from affectlib.evaluation import merge, score, split
from affectlib.metrics import ccc
from affectlib.prediction import band_margin

run = report.start(**options)
corpora = {c.source.name: c for c in (load_vgmidi(), load_tension(), load_ceap(), load_forrest())}
source = Source(", ".join(corpora), "open")

# %% [markdown]
# ## Context
#
# The papers bring in context through a window of predictions, a few seconds long. Averaging the
# features reaches much further. For each scale $\tau$ of 1, 3, 10 and 30 s, a standardised feature
# $x$ gains a Gaussian average around each frame, and an average of the past:
#
# $$
# p_t = k\,p_{t-1} + (1 - k)\,x_t, \qquad k = e^{-1/(\tau \cdot \text{rate})}, \qquad p_{-1} = 0.
# $$
#
# The second starts from neutral and catches up, as a rater's hand does. One more column, $k^t$,
# says how much of that start is still remembered.

# %%
x = np.repeat([0.0, 1.0, -0.5], 40)  # a toy feature, at one frame a second

columns = [x]
for tau in (1, 3, 10, 30):
    k, p, past = np.exp(-1 / tau), 0.0, []
    for x_t in x:
        p = k * p + (1 - k) * x_t
        past.append(p)
    columns += [gaussian_filter1d(x, tau), past, k ** np.arange(len(x))]

assert np.allclose(np.column_stack(columns), context_of(x[:, None], rate=1))

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(report.WIDTH, 2.5))
curves = pd.DataFrame({"Feature": x, "Around, 10 s": columns[7], "Past, 10 s": columns[8]})
sns.lineplot(curves, palette=[report.COLOURS["gold"], *report.PALETTE[:2]], ax=ax)
sns.move_legend(ax, "lower center", bbox_to_anchor=(0.5, 1), ncols=3)
ax.set(xlabel="Time (s)", ylabel="Value")
report.figure(
    fig,
    "context",
    caption="A feature and its two averages at one scale.",
    alt="A feature that steps up and then down. One average rounds the steps off on both sides, "
    "and the other trails behind them.",
    source="a simulated toy",
)

# %% [markdown]
# ## The candidates
#
# `Recommended` fits three members. Folds inside the training recordings choose their
# {term}`delay <Annotation delay>`, from 0 to 6 s, and the ridge's penalty.
#
# - **Ridge** is a ridge regression on the context.
# - **Trees** are 30 extremely randomised trees on the context, trained on one frame in 4 s.
# - **OA** is the papers' OA regression on the plain features, with the 2016 paper's window.
#
# The four candidates are the ridge alone, and its average with either or both of the others. Each
# is {term}`calibrated <Calibration>` on the training ratings. The list was committed before any
# was run on `vgmidi`, `tension` or `ceap`, with the rule that the highest mean CCC wins. We had
# tried the ridge on `forrest` and on the simulator, and knew from a rough first run that smoothed
# features do well on `vgmidi` and less well on `tension`.


# %%
def candidates(train, held_out):
    system = Recommended().fit(train)
    train, held_out = system.with_context(train), system.with_context(held_out)
    members = FirstStage({name: FrozenEstimator(fit) for name, fit in system.members_.items()})

    def team(*names):
        return Calibrated(Average([members[name] for name in names])).fit(train).predict(held_out)

    return {
        "Ridge": team("ridge"),
        "Ridge, trees": team("ridge", "trees"),
        "Ridge, OA": team("ridge", "OA"),
        "All three": team("ridge", "trees", "OA"),
    }


def contest(systems):
    """Return held-out predictions and scores, for each system and each of the seven tasks."""
    predictions, scores = {}, {}
    for name, corpus in corpora.items():
        parts = [systems(*fold) for fold in split(corpus, 3)]
        for system in parts[0]:
            predictions[name, system] = merge(part[system] for part in parts)
            for dimension, result in score(predictions[name, system], corpus).items():
                scores.setdefault(system, {})[name, dimension] = result
    return predictions, pd.DataFrame(scores)


def with_mean(scores):
    return pd.concat([scores.map(float), scores.map(float).mean().to_frame(("Mean", "all")).T])


predictions, ours = contest(candidates)
report.frame(with_mean(ours), "CCC of the candidates", source, "held-out")

# %% tags=["remove-cell"]
values = ours.map(float)
report.glue("winner", values.mean().idxmax().lower())
report.glue("spread", np.ptp(values.mean()), ".3f")
picks = {name: values.drop(name, level=0).mean().idxmax() for name in corpora}
honest = np.mean([values.loc[task, picks[task[0]]] for task in values.index])
report.glue("optimism", values.mean().max() - honest, ".3f")

# %% [markdown]
# The highest mean belongs to "{glue:text}`winner`", and `Recommended` predicts with all three. The
# means span only {glue:text}`spread`. The winner is chosen on the scores that it is judged by,
# which [flatters it](19_selection_effects.ipynb). Choosing on three corpora and scoring on the
# fourth lowers the mean by {glue:text}`optimism`.
#
# ## The rivals
#
# Two rivals are the kinds of system that did best on each paper's test set, here with an
# {term}`RVM` in every stage. The third is a *multi-scale ridge*, on features smoothed over 3 and
# 10 s. All three get a delay chosen inside the training recordings, and calibration.


# %%
def rivals(train, held_out):
    rvm = RVMRegressor(max_iter=30, rules="textbook")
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


_, theirs = contest(rivals)
theirs["Recommended"] = ours["All three"]
report.frame(with_mean(theirs), "CCC of the rivals and the recommended system", source, "held-out")

# %% tags=["hide-input"]
gains = pd.DataFrame({name: theirs.Recommended - theirs[name] for name in theirs.columns[:3]})
short = dict(zip(gains, ["2015", "2016", "Multi-scale"], strict=True))
rows = {
    "\n".join(dict.fromkeys(task)): row.rename(short).to_dict() for task, row in gains.iterrows()
}
report.figure(
    report.plot_scores(rows, label="CCC of Recommended minus the rival's", reference=0),
    "recommended-gains",
    caption="The recommended system minus each rival, with paired 95% intervals.",
    alt="For seven tasks and three rivals, a dot with an interval shows the recommended system's "
    "gain.",
    source=source,
)

# %% tags=["remove-cell"]
means = theirs.map(float).mean()
papers, ridge = list(gains)[:2], "Multi-scale ridge"
over_papers = means.Recommended - means[papers].max()
report.glue("mean", means.Recommended)
report.glue("papers-mean", means[papers].max())
report.glue("over-papers", over_papers, "+.3f")
report.glue("aim", "meets" if over_papers >= 0.05 else "falls short of")
report.glue("over-either", means.Recommended - theirs[papers].map(float).max(axis=1).mean(), "+.3f")
report.glue("over-ridge", means.Recommended - means[ridge], "+.3f")
for key, names in {"papers": papers, "ridge": [ridge]}.items():
    every = gains[names].to_numpy().ravel()
    report.glue(f"{key}-comparisons", len(every))
    report.glue(f"{key}-ahead", sum(gain.low > 0 for gain in every))
    report.glue(f"{key}-behind", sum(gain.high < 0 for gain in every))

# %% [markdown]
# ## A prediction
#
# To avoid picking a flattering case, here is the excerpt of `tension` with the median score.

# %% tags=["hide-input"]
from IPython.display import display
from IPython.utils.capture import capture_output

tension, traces = corpora["tension"], predictions["tension", "All three"]["tension"]
ranked = sorted(tension, key=lambda r: ccc(r.rating("tension"), traces[r.id]))
excerpt = ranked[len(ranked) // 2]
fig = report.plot_traces(
    excerpt.times,
    excerpt.rating("tension"),
    {"Prediction": traces[excerpt.id]},
    dimension="tension",
)
fig.axes[0].get_legend().get_texts()[0].set_text("Mean of 30 listeners")
with capture_output() as captured:
    report.figure(
        fig,
        "recommended-trace",
        caption="Listeners' ratings of a piece of music, and our prediction from its notes. The "
        "system never saw this piece, whose score is the median of 37.",
        alt="Rated and predicted tension over the course of one excerpt.",
        source=tension.source,
    )
for output in captured.outputs:
    display(output.data, metadata=output.metadata, raw=True)
    if html := output.data.get("text/html"):  # the landing page shows the picture too
        prefix = report.records.GLUE_PREFIX
        scrapbook = {"name": "trace", "mime_prefix": prefix}
        display({f"{prefix}text/html": html}, metadata={"scrapbook": scrapbook}, raw=True)

# %% [markdown]
# ## How often the band is right
#
# [`affectlib predict`](../book/manual/predict.md) puts a band around this system's predictions. It
# reaches as far as 95% of the held-out errors. To test that, each fold here gets its band from the
# held-out errors of its training recordings, and we count the frames that fall inside. To save
# fitting again, those errors are the other folds', where the command uses folds of its own.

# %%
bands = report.Table("The 95% band on held-out recordings", source, digits=2)
for name, dimension in ours.index:
    predicted, inside, margins = predictions[name, "All three"][dimension], [], []
    for train, held_out in split(corpora[name], 3):
        margins.append(band_margin(predicted, train, dimension))
        inside += [abs(r.rating(dimension) - predicted[r.id]) <= margins[-1] for r in held_out]
    spread = np.concatenate([r.rating(dimension) for r in corpora[name]]).std()
    bands[f"{name}, {dimension}"] = {
        "Frames inside": np.concatenate(inside).mean(),
        "In the worst recording": min(map(np.mean, inside)),
        "Reach, in SDs of the ratings": np.mean(margins) / spread,
    }
bands

# %% tags=["remove-cell"]
coverage = [bands[row, "Frames inside"] for row in bands.rows]
report.glue("least-covered", min(coverage), ".0%")
report.glue("most-covered", max(coverage), ".0%")

# %% [markdown]
# The band holds {glue:text}`least-covered` to {glue:text}`most-covered` of the frames. That is an
# average over recordings. Errors last, so one recording can lie outside for much of its length. A
# reach of two standard deviations or more says no more than the ratings' own spread does.
#
# ## Take-aways
#
# - Over the seven tasks, the recommended system averages {glue:text}`mean`, and the better of the
#   papers' systems {glue:text}`papers-mean`. The difference, {glue:text}`over-papers`,
#   {glue:text}`aim` our aim of 0.05. Against whichever of the two is better on each task, it is
#   {glue:text}`over-either`.
# - In {glue:text}`papers-comparisons` comparisons with those systems, it is clearly ahead in
#   {glue:text}`papers-ahead` and clearly behind in {glue:text}`papers-behind`.
# - It differs from the multi-scale ridge by {glue:text}`over-ridge` on average. Of
#   {glue:text}`ridge-comparisons` tasks, it is clearly ahead in {glue:text}`ridge-ahead` and
#   clearly behind in {glue:text}`ridge-behind`. Always try the simple system too.
# - "Not clearly behind" says little on `ceap` and `forrest`, whose intervals are wide. And none of
#   these corpora is conversation.
#
# ## Exercises
#
# **1. Predict.** The pooled score rewards telling recordings apart. If each piece of `vgmidi` is
# scored alone, will the mean CCC be higher or lower?

# %% tags=["solution"]
music = corpora["vgmidi"]
alone = report.Table("CCC of the recommended system", music.source)
for dimension, predicted in predictions["vgmidi", "All three"].items():
    pair = [r.rating(dimension) for r in music], [predicted[r.id] for r in music]
    alone[dimension] = {"Pooled": ccc(*pair), "Each piece alone": ccc(*pair, per_recording=True)}
alone

# %% [markdown] tags=["solution"]
# Far lower. A piece's ratings move little around their own mean, so a small error in that mean
# ruins its score. Most of the pooled score comes from differences between pieces.

# %% [markdown]
# **2. Change.** Does the system find a delay that is really there? Set `delay` to the one that it
# chooses for `corpora["tension"]`, whose listeners traced live.

# %% tags=["answer"]
delay = None

# %% tags=["check", "hide-input"]
# Check your answer
report.check(
    delay,
    lambda seconds: seconds == Recommended().fit(corpora["tension"]).delay_["tension"],
    hint="Fit it, and look at the attribute delay_. The answer is a number of seconds.",
)

# %% tags=["solution"]
Recommended().fit(corpora["tension"]).delay_

# %% [markdown] tags=["solution"]
# Do not read this as the listeners' reaction time. The averages of the past lag too, so they do
# part of a delay's work, and this corpus's ratings may start before its music.

# %% [markdown]
# **3. Build.** A Gaussian average looks into the future, so the system cannot run live. Write
# `past_only(x, rate)`, which returns those columns of `context_of` that need no later frame. `x`
# has one column.

# %% tags=["answer"]
past_only = None

# %% tags=["check", "hide-input"]
# Check your answer
report.check(
    past_only,
    lambda f: (
        f(x[:, None], 1).shape == (120, 9)
        and np.allclose(f(x[:, None], 1)[:40], f(x[:40, None], 1))
    ),
    hint="Nine columns are left. Cutting off the end of x must not change the earlier rows.",
)


# %% tags=["solution"]
def without_gaussians(x, rate):
    return np.delete(context_of(x, rate), np.s_[1::3], axis=1)


np.allclose(without_gaussians(x[:, None], 1)[:40], without_gaussians(x[:40, None], 1))

# %% [markdown] tags=["solution"]
# The papers' output-associative window also looks ahead, by half its length, so it too would need
# changing to run live.
