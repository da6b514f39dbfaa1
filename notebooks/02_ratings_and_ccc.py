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
# Emotion has no ground truth. What the papers predict is a {term}`gold standard`, made from six
# people's opinions, and they score it with one number, the concordance correlation coefficient
# ({term}`CCC`). Both choices shape every result in this book.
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
import seaborn as sns

from affectlib import ccc, report
from affectlib.datasets import gold_standard, simulate_recola
from affectlib.emotion import measured_lag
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
# Each rater watches a recording and moves a slider between $-1$ and $1$, once for {term}`arousal`
# and once for {term}`valence`. They react late, each by a different amount. They differ on where
# neutral is, and they leave the slider still for a while. The gold standard is close to their mean.
# Its exact rule needs a measure of agreement, so we begin with that.

# %% tags=["hide-input"]
shown = slice(round(60 * corpus.rate))
times = dev[0].times[shown]
with report.attempt():
    fig, axes = plt.subplots(2, sharex=True, figsize=(report.WIDTH, 4.2))
    for ax, dimension in zip(axes, corpus.dimensions, strict=False):
        lines = ax.plot(times, raters_of(dimension)[0][shown], c=report.COLOURS["muted"], lw=0.7)
        gold = ax.plot(times, dev[0].ratings[dimension][shown], c=report.COLOURS["gold"], lw=2)
        ax.set(ylabel=dimension.capitalize(), xlim=times[[0, -1]])
    axes[-1].set(xlabel="Time (s)")
    fig.legend(
        [lines[0], *gold], ["Each rater", "Gold standard"], loc="outside lower center", ncols=2
    )
    report.figure(
        fig,
        "raters",
        caption=f"The raters and the gold standard, in the first minute of {dev[0].id}.",
        alt="Six stepped grey traces scatter around one smoother black trace, for each dimension.",
        source=corpus.source,
    )

# %% [markdown]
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
# whether that line is $y = x$.
#
# ### CCC in NumPy
#
# Our toy has two predictions of one truth. The first is scattered about the right line, and the
# second lies close to a wrong one.


# %%
def concordance(x, y):
    mu_x, mu_y = x.mean(), y.mean()
    cov = np.mean((x - mu_x) * (y - mu_y))
    return 2 * cov / (x.var() + y.var() + (mu_x - mu_y) ** 2)


truth, noise = np.random.default_rng(0).normal(size=(2, 200))
toys = {"Scattered": truth + 0.6 * noise, "On a wrong line": 1 + 0.5 * truth + 0.05 * noise}

parts = report.Table("The two factors of CCC, on a simulated toy", None, None, digits=2)
for name, y in toys.items():
    assert np.allclose(concordance(truth, y), ccc(truth, y))
    rho = np.corrcoef(truth, y)[0, 1]
    second = 2 * truth.std() * y.std() / (truth.var() + y.var() + (truth.mean() - y.mean()) ** 2)
    assert np.allclose(rho * second, ccc(truth, y))
    parts[name] = {"Pearson": rho, "Second factor": second, "CCC": concordance(truth, y)}
parts

# %% tags=["hide-input"]
fig, axes = plt.subplots(1, 2, sharex=True, sharey=True, figsize=(report.WIDTH, 2.9))
for ax, (name, y) in zip(axes, toys.items(), strict=True):
    sns.scatterplot(x=truth, y=y, s=12, ax=ax)
    ax.axline((0, 0), slope=1, color=report.COLOURS["gold"], linestyle="--", linewidth=1)
    ax.set(title=name, xlabel="Truth, x", ylabel="Prediction, y", xlim=(-4, 4), ylim=(-4, 4))
report.figure(
    fig,
    "ccc-toy",
    caption="CCC measures closeness to the dashed line, y = x",
    alt="Left: a loose cloud of points along the diagonal. Right: a tight line of points that is "
    "flatter and higher than the diagonal.",
    source="a simulated toy",
)

# %% [markdown]
# Pearson's correlation prefers the second prediction, and CCC the first. Here is how that looks in
# time: four ways to spoil a perfect prediction of one {term}`dev` speaker's arousal.

# %%
minute = slice(round(60 * corpus.rate))
x = dev[0].ratings["arousal"][minute]
late = round(2 * corpus.rate)
spoilt = {
    "One deviation too high": x + x.std(),
    "A third of the spread": x.mean() + (x - x.mean()) / 3,
    "Noisy": x + np.random.default_rng(run.seed).normal(0, x.std() / 2, len(x)),
    "Two seconds late": np.concatenate([np.full(late, x[0]), x[:-late]]),
}

# %% tags=["remove-cell"]
report.glue("late", ccc(x, spoilt["Two seconds late"]))

# %% tags=["hide-input"]
fig, axes = plt.subplots(2, 2, sharex=True, sharey=True, figsize=(report.WIDTH, 4.4))
for ax, (name, y) in zip(axes.flat, spoilt.items(), strict=True):
    colour, width = report.COLOURS["arousal"], 0.4 if name == "Noisy" else 1.4
    sns.lineplot(x=times, y=y, estimator=None, color=colour, linewidth=width, ax=ax)
    sns.lineplot(x=times, y=x, estimator=None, color=report.COLOURS["gold"], linewidth=1.2, ax=ax)
    ax.set_title(f"{name}\nPearson {np.corrcoef(x, y)[0, 1]:.2f}, CCC {ccc(x, y):.2f}")
    ax.set(xlabel="Time (s)", ylabel="Arousal")
    ax.label_outer()
fig.legend(ax.lines, ["Prediction", "Gold standard"], loc="outside lower center", ncols=2)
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
# ## The gold standard
#
# The challenges' gold standard takes its *shape* from the plain mean of the raters, and its *level*
# from those who agree most with the rest. Let $\bar r_k$ be rater $k$'s mean over the recording,
# and $w_k$ their mean CCC with the other raters. With $K$ raters,
#
# $$g(t) = \frac{1}{K}\sum_k \big(r_k(t) - \bar r_k\big)
#        + \frac{\sum_k w_k\,\bar r_k}{\sum_k w_k}.$$
#
# The library's `gold_standard` does the same, and counts a negative weight as zero. Here are three
# toy raters, of whom the last sits too high, and so has less say in the level.

# %%
r = truth + np.array([[0.0], [0.2], [2.0]])  # one row for each rater
K, r_bar = len(r), r.mean(axis=1)
w = np.array([np.mean([concordance(r[k], r[j]) for j in range(K) if j != k]) for k in range(K)])
g = (r - r_bar[:, None]).mean(axis=0) + w @ r_bar / w.sum()

assert np.allclose(g, gold_standard(r.T))
print(f"Weights {w.round(2)}; level {g.mean():.2f}, where the plain mean has {r.mean():.2f}")

# %% [markdown]
# How well does one of the corpus's raters agree with another, and with the gold standard of all
# the others?


# %%
@report.optional
def agreement_on(dimension):
    panels = raters_of(dimension)
    people = range(min(panel.shape[1] for panel in panels))
    alone = [[panel[:, k] for panel in panels] for k in people]
    others = [[gold_standard(np.delete(panel, k, 1)) for panel in panels] for k in people]
    supplied = [recording.ratings[dimension] for recording in dev]
    return {
        "One with another": np.mean([ccc(a, b) for a, b in combinations(alone, 2)]),
        "One with the rest": np.mean(list(map(ccc, others, alone, strict=True))),
        "Our rule with the corpus's": ccc(supplied, list(map(gold_standard, panels))),
    }


agreement = report.Table("Agreement among the raters, as CCC on dev.", corpus.source, protocol=None)
for dimension in corpus.dimensions:
    agreement[dimension.capitalize()] = agreement_on(dimension)
agreement

# %% tags=["remove-cell"]
report.glue("pair", agreement["Arousal", "One with another"])
report.glue("rest", agreement["Arousal", "One with the rest"])

# %% [markdown]
# On arousal, two raters agree at {glue:text}`pair`, and one agrees with the rest at
# {glue:text}`rest`. Keep that second figure in mind as a yardstick: it is what a person scores at
# the task that the systems are set. It is no ceiling, because a model can learn the panel's average
# habits, and one person does not try to. The last column checks the formula against the corpus's
# own gold standard, and is 1 by construction where we computed that ourselves.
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
pooling

# %% tags=["remove-cell"]
report.glue("flat", pooling["Arousal, knowing the means", "Pooled"])

# %% [markdown]
# Flat lines score {glue:text}`flat` on arousal when pooled, and exactly 0 per recording. The
# pooled score pays for telling speakers apart as well as for following each one. Neither score is
# wrong, but they answer different questions, and figures from the two conventions cannot be
# compared. The brackets are a 95% {term}`bootstrap interval`, found by redrawing the speakers,
# which [has its own chapter](18_intervals.ipynb).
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
target = fitted + 0.8 * rng.standard_normal(len(fitted))
stretching = report.Table(
    "Stretching a least-squares prediction of Gaussian toy data.", None, None, digits=2
)
for label, gain in {"As fitted": 1, "To the truth's spread": 1 / 0.6, "Further": 2.5}.items():
    stretching[label] = {
        "CCC": ccc(target, gain * fitted),
        "Mean squared error": np.mean((target - gain * fitted) ** 2),
    }
stretching

# %% [markdown] tags=["solution"]
# Least squares shrinks its predictions to $\sigma_y = \rho\,\sigma_x$, which gives a CCC of
# $2\rho^2/(1 + \rho^2)$, less than $\rho$. Stretching to $\sigma_y = \sigma_x$ raises CCC to its
# maximum, $\rho$, and makes the squared error *worse*. A gain in CCC need not mean that a model
# knows more.

# %% [markdown]
# **2. Change.** Raters are expensive. In a simulation the hidden emotion is known, so the cell
# below can score the gold standard of a few raters against it. Simulate the same corpus with the
# raters' lag for arousal switched off, and call it `punctual`. Which helps one rater more: hiring
# five others, or undoing the lag?

# %%
flawless = dict.fromkeys(["arousal_lag", "rater_bias", "rater_noise", "rater_step"], 0)
hidden = [r.ratings["arousal"] for r in simulate_recola(seed=run.seed, **flawless)]


def against_hidden(simulated, n_raters):
    """Return the mean CCC with the hidden arousal, over every choice of that many raters."""
    panels = [r.raters["arousal"] for r in simulated]
    choices = combinations(range(6), n_raters)
    return np.mean([ccc(hidden, [gold_standard(p[:, c]) for p in panels]) for c in choices])


usual = simulate_recola(seed=run.seed)
hiring = report.Table("CCC with the hidden arousal.", usual.source, None, digits=2)
hiring["With lag"] = {f"Panel of {n}": against_hidden(usual, n) for n in (1, 2, 6)}
hiring

# %% tags=["answer"]
punctual = None

# %% tags=["check", "hide-input"]
# Check your answer
report.check(
    punctual,
    lambda simulated: (
        measured_lag(hidden[0], simulated[0].ratings["arousal"], simulated.rate) < 0.5
        and 0.5 < against_hidden(simulated, 1) < 0.99
    ),
    hint="Keep the seed, and switch off the lag alone: the raters keep their other flaws.",
)

# %% tags=["solution"]
no_lag = simulate_recola(seed=run.seed, arousal_lag=0)
hiring["Without"] = {f"Panel of {n}": against_hidden(no_lag, n) for n in (1, 2, 6)}
assert hiring["Without", "Panel of 1"] > hiring["With lag", "Panel of 6"]
hiring

# %% [markdown] tags=["solution"]
# Averaging removes the errors that raters make independently. It cannot remove an error that they
# share, and all of them are late. So one punctual rater beats six late ones.

# %% [markdown]
# **3. Build.** Without a hidden truth, estimate how well the gold standard would agree with that of
# six *other* raters. Write `reliability`, for an array of frames by raters. Correlate the means of
# two halves of the panel, average over the ways to halve it, and step the result $r$ up to a whole
# panel with the Spearman-Brown formula, $2r/(1 + r)$. What does it say of the best correlation that
# a model could reach?


# %% tags=["answer"]
def reliability(panel):
    return None


# %% tags=["check", "hide-input"]
# Check your answer
report.check(
    reliability(np.array([[1.0, 2, 1, 3], [2, 1, 3, 2], [3, 4, 2, 5], [4, 3, 5, 4], [5, 5, 4, 4]])),
    0.8662,
    tolerance=1e-3,
    hint="Each column is a rater. Average the correlations first, and then apply the formula.",
)


# %% tags=["solution"]
def split_half(panel):
    n_raters = panel.shape[1]
    halves = [
        np.corrcoef(panel[:, half].mean(1), np.delete(panel, half, 1).mean(1))[0, 1]
        for half in combinations(range(n_raters), n_raters // 2)
    ]
    return 2 * np.mean(halves) / (1 + np.mean(halves))


@report.optional
def ceiling_for(dimension):
    panels = raters_of(dimension)
    n_raters = min(panel.shape[1] for panel in panels)
    share = split_half(np.vstack([panel[:, :n_raters] for panel in panels]))
    return {"Reliability": share, "Ceiling": share**0.5}


ceilings = report.Table("The panel's reliability, on dev.", corpus.source, None, digits=2)
for dimension in corpus.dimensions:
    ceilings[dimension.capitalize()] = ceiling_for(dimension)
ceilings

# %% [markdown] tags=["solution"]
# If the raters' errors are independent, the reliability is the share of the gold standard's
# variance that any panel would reproduce. A model that knew that part exactly would correlate with
# the gold standard at its square root.
