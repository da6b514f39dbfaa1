# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Ratings, and how predictions are scored
#
# Emotion has no ground truth. What the papers predict is a *gold standard*, made from six people's
# opinions, and they score it with one number, the concordance correlation coefficient (CCC). Both
# choices shape every result in this book.
#
# You will learn
#
# - how raters disagree, and how their traces become one;
# - what CCC punishes that Pearson's correlation forgives;
# - why pooling recordings gives a different score from averaging over them.

# %% tags=["parameters"]
options = {}  # `affectlib build` passes your corpus folders here

# %%
from itertools import combinations

import matplotlib.pyplot as plt
import numpy as np

from affectlib import ccc, report
from affectlib.datasets import gold_standard, simulate_recola
from affectlib.errors import MissingInputError
from affectlib.metrics import ccc_score

run = report.start(**options)
corpus = run.emotion_corpus(2015)
dev = corpus.partition("dev")
speakers = [recording.speaker for recording in dev]


def raters_of(dimension):
    """One (frames, raters) array for each dev recording."""
    if any(dimension not in recording.raters for recording in dev):
        raise MissingInputError("the individual ratings")
    return [recording.raters[dimension] for recording in dev]


# %% [markdown]
# ## Six raters, one trace
#
# Each rater watches a recording and moves a slider between $-1$ and $1$. They react late, each by
# a different amount. They differ on where neutral is, and they leave the slider still for a while.

# %% tags=["hide-input"]
minute = slice(round(60 * corpus.rate))
times = dev[0].times[minute]
with report.attempt():
    fig, axes = plt.subplots(2, sharex=True, figsize=(7, 4.2))
    for ax, dimension in zip(axes, corpus.dimensions, strict=False):
        lines = ax.plot(times, raters_of(dimension)[0][minute], c=report.COLOURS["muted"], lw=0.7)
        gold = ax.plot(times, dev[0].ratings[dimension][minute], c=report.COLOURS["gold"], lw=2)
        ax.set(ylabel=dimension.capitalize(), xlim=times[[0, -1]])
    axes[-1].set(xlabel="Time (s)")
    fig.legend(
        [lines[0], *gold], ["Each rater", "Gold standard"], loc="outside upper right", ncols=2
    )
    report.figure(
        fig,
        "raters",
        caption=f"The raters and the gold standard, in the first minute of {dev[0].id}.",
        alt="Six stepped grey traces scatter around one smoother black trace, for each dimension.",
        source=corpus.source,
    )

# %% [markdown]
# The challenges' gold standard takes its *shape* from the plain mean of the raters, and its *level*
# from those who agree most with the rest. Let $\bar r_k$ be rater $k$'s mean over the recording,
# and $w_k$ their mean CCC with the other raters. With $K$ raters,
#
# $$g(t) = \frac{1}{K}\sum_k \big(r_k(t) - \bar r_k\big)
#        + \frac{\sum_k w_k\,\bar r_k}{\sum_k w_k}.$$
#
# That is `gold_standard`. How well does one person agree with another, and with the gold standard
# of the other five?

# %%
agreement = report.Table("Agreement among the raters, as CCC on dev.", corpus.source, protocol=None)
rows = "One rater with another", "One rater with the rest", "Our gold standard with the corpus's"
for row in rows:
    agreement[row] = dict.fromkeys(map(str.capitalize, corpus.dimensions))
with report.attempt("pair", "rest"):
    for dimension in corpus.dimensions:
        panels = raters_of(dimension)
        people = range(min(panel.shape[1] for panel in panels))
        alone = [[panel[:, k] for panel in panels] for k in people]
        others = [[gold_standard(np.delete(panel, k, 1)) for panel in panels] for k in people]
        agreement[rows[0], dimension] = np.mean([ccc(a, b) for a, b in combinations(alone, 2)])
        agreement[rows[1], dimension] = np.mean(list(map(ccc, others, alone, strict=True)))
        agreement[rows[2], dimension] = ccc(
            [recording.ratings[dimension] for recording in dev], list(map(gold_standard, panels))
        )
    report.glue("pair", agreement[rows[0], "arousal"])
    report.glue("rest", agreement[rows[1], "arousal"])
agreement

# %% [markdown]
# On arousal, two raters agree at {glue:text}`pair`, and one agrees with the rest at
# {glue:text}`rest`. Keep that second figure in mind as a yardstick: it is what a person scores at
# the task that the systems are set. It is no ceiling, because a model can learn the panel's average
# habits, and one person does not try to. The last row checks the formula against the corpus's own
# gold standard, and is 1 by construction where we computed that ourselves.
#
# ## Concordance
#
# For a gold standard $x$ and a prediction $y$, {cite:t}`lin1989` defines
#
# $$
# \begin{aligned}
# \mathrm{CCC} &= \frac{2\,\mathrm{cov}(x, y)}{\sigma_x^2 + \sigma_y^2 + (\mu_x - \mu_y)^2} \\
#   &= \rho \cdot \frac{2\,\sigma_x \sigma_y}{\sigma_x^2 + \sigma_y^2 + (\mu_x - \mu_y)^2},
# \end{aligned}
# $$
#
# where $\mu$ is a mean and $\sigma$ a standard deviation.
# Pearson's $\rho$ asks whether the points lie on *some* line. The second factor, at most 1, asks
# whether that line is $y = x$. Here are four ways to spoil a perfect prediction.

# %%
x = dev[0].ratings["arousal"][minute]
late = round(2 * corpus.rate)
spoilt = {
    "One standard deviation too high": x + x.std(),
    "A third of the spread": x.mean() + (x - x.mean()) / 3,
    "Noisy": x + np.random.default_rng(run.seed).normal(0, x.std() / 2, len(x)),
    "Two seconds late": np.concatenate([np.full(late, x[0]), x[:-late]]),
}
report.glue("late", ccc(x, spoilt["Two seconds late"]))

# %% tags=["hide-input"]
fig, axes = plt.subplots(2, 2, sharex=True, sharey=True, figsize=(7, 4.4))
for ax, (name, y) in zip(axes.flat, spoilt.items(), strict=True):
    lines = ax.plot(times, y, color=report.COLOURS["arousal"], lw=0.4 if name == "Noisy" else 1.4)
    lines += ax.plot(times, x, color=report.COLOURS["gold"], lw=1.2)
    ax.set_title(f"{name}\nPearson {np.corrcoef(x, y)[0, 1]:.2f}, CCC {ccc(x, y):.2f}")
    ax.set(xlabel="Time (s)", ylabel="Arousal")
    ax.label_outer()
fig.legend(lines, ["Prediction", "Gold standard"], loc="outside upper right", ncols=2)
report.figure(
    fig,
    "ccc-and-pearson",
    caption="Pearson's correlation is blind to level and scale. CCC is not.",
    alt="Four copies of a rating, shifted up, shrunk, made noisy and delayed. The first two keep a "
    "Pearson correlation of 1 but lose concordance.",
    source=corpus.source,
)

# %% [markdown]
# The top two faults can be mended afterwards by adding and multiplying, which is why the 2016
# paper centres and scales its arousal predictions. The last one matters most for what follows: a
# prediction that is perfect but two seconds out scores {glue:text}`late`. {cite:t}`huang2015` found
# delays of 2 s and 4 s, and [a later chapter](04_annotation_delay.ipynb) deals with them.
#
# ## Pooled, or per recording?
#
# The 2016 challenge joined the nine recordings end to end and computed one CCC, and that of 2015 is
# believed to have done the same. `ccc` does so by default. The 2018 challenge averaged nine
# separate values. Two cheating predictors show how far apart these are. One knows each recording's
# mean and nothing else; the other knows everything *except* the mean.

# %%
pooling = report.Table("CCC of two predictors that cheat, on dev.", corpus.source, protocol=None)
for dimension in corpus.dimensions:
    gold = [recording.ratings[dimension] for recording in dev]
    overall = np.concatenate(gold).mean()
    cheats = {
        "the means": [np.full_like(trace, trace.mean()) for trace in gold],
        "all but the means": [trace - trace.mean() + overall for trace in gold],
    }
    for knows, traces in cheats.items():
        pooling[f"{dimension.capitalize()}, knowing {knows}"] = {
            "Pooled": ccc_score(gold, traces, speakers),
            "Per recording": ccc(gold, traces, per_recording=True),
        }
report.glue("flat", pooling["Arousal, knowing the means", "Pooled"])
pooling

# %% [markdown]
# Nine flat lines score {glue:text}`flat` on arousal when pooled, and exactly 0 per recording. The
# pooled score pays for telling speakers apart as well as for following each one. Neither score is
# wrong, but they answer different questions, and figures from the two conventions cannot be
# compared. The brackets are a 95% interval from resampling speakers, which
# [has its own chapter](18_intervals.ipynb).
#
# ## Take-aways
#
# - The gold standard is an average of people who disagree, and it is as late as they are.
# - CCC is correlation, reduced by any error of level or scale.
# - Every CCC in this book is pooled over recordings unless it says otherwise.
#
# ## Exercises
#
# **1. Predict.** A least-squares model correlates with the truth at $\rho = 0.6$. What is its CCC?
# If you stretch its predictions about their mean, can CCC rise? What happens to the squared error?

# %% tags=["solution"]
rng = np.random.default_rng(run.seed)
fitted = 0.6 * rng.standard_normal(200_000)
truth = fitted + 0.8 * rng.standard_normal(len(fitted))
stretching = report.Table(
    "Stretching a least-squares prediction of Gaussian toy data.", None, None, digits=2
)
for label, gain in {"As fitted": 1, "To the truth's spread": 1 / 0.6, "Further": 2.5}.items():
    stretching[label] = {
        "CCC": ccc(truth, gain * fitted),
        "Mean squared error": np.mean((truth - gain * fitted) ** 2),
    }
stretching

# %% [markdown] tags=["solution"]
# Least squares shrinks its predictions to $\sigma_y = \rho\,\sigma_x$, which gives a CCC of
# $2\rho^2/(1 + \rho^2)$, less than $\rho$. Stretching to $\sigma_y = \sigma_x$ raises CCC to its
# maximum, $\rho$, and makes the squared error *worse*. A gain in CCC need not mean that a model
# knows more.

# %% [markdown]
# **2. Change.** Raters are expensive. In a simulation the hidden emotion is known, so score the
# gold standard of one, two, three and six raters against it. Then repeat with the raters' lag
# switched off. Which helps more: hiring five more raters, or undoing the lag?

# %% tags=["solution"]
flawless = dict.fromkeys(["rater_bias", "rater_noise", "rater_step"], 0)
hidden = [r.ratings["arousal"] for r in simulate_recola(seed=run.seed, arousal_lag=0, **flawless)]
panels = {
    "With lag": simulate_recola(seed=run.seed),
    "Without": simulate_recola(seed=run.seed, arousal_lag=0),
}
hiring = report.Table(
    "CCC with the hidden arousal.", panels["Without"].source, None, digits=2, corner="Raters"
)
for label, panel in panels.items():
    for size in (1, 2, 3, 6):
        hiring[str(size), label] = np.mean(
            [
                ccc(hidden, [gold_standard(r.raters["arousal"][:, chosen]) for r in panel])
                for chosen in combinations(range(6), size)
            ]
        )
hiring

# %% [markdown] tags=["solution"]
# Averaging removes the errors that raters make independently. It cannot remove an error that they
# share, and all of them are late. So one punctual rater beats six late ones.

# %% [markdown]
# **3. Build.** Without a hidden truth, estimate how well the gold standard would agree with that of
# six *other* raters. Correlate the means of two halves of the panel, and step the result $r$ up to
# a whole panel with the Spearman-Brown formula, $2r/(1 + r)$. What does it say of the best
# correlation that a model could reach?

# %% tags=["solution"]
with report.attempt():
    for dimension in corpus.dimensions:
        n_raters = min(panel.shape[1] for panel in raters_of(dimension))
        everyone = np.vstack([panel[:, :n_raters] for panel in raters_of(dimension)])
        halves = [
            np.corrcoef(everyone[:, half].mean(1), np.delete(everyone, half, 1).mean(1))[0, 1]
            for half in combinations(range(n_raters), n_raters // 2)
        ]
        reliability = 2 * np.mean(halves) / (1 + np.mean(halves))
        print(f"{dimension}: reliability {reliability:.2f}, ceiling {reliability**0.5:.2f}")

# %% [markdown] tags=["solution"]
# If the raters' errors are independent, the reliability is the share of the gold standard's
# variance that any panel would reproduce. A model that knew that part exactly would correlate with
# the gold standard at its square root.
