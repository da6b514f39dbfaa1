# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # The relevance vector machine
#
# The papers have hundreds of features for every frame and only nine training speakers. Most of
# those features are useless, and many are near copies of each other. Both papers hand the choice
# to a relevance vector machine (RVM): a linear model that works out which columns to keep while it
# fits them {cite:p}`tipping2001`.
#
# You will learn
#
# - why giving each weight its own prior removes most of the weights;
# - how the model grows one step at a time, and why the papers stop it early;
# - what its error bars mean, and what they leave out.

# %% tags=["parameters"]
options = {}  # `affectlib build` passes your corpus folders here

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.ticker import NullLocator, ScalarFormatter

from affectlib import RVMRegressor, ccc, report
from affectlib.corpus import Source
from affectlib.emotion import FeatureFusion
from affectlib.evaluation import evaluate

run = report.start(**options)
corpus = run.emotion_corpus(2015)
settings = report.settings("emotion_2015")
corpus, modalities = report.usable_modalities(corpus, settings.modalities)
BLUE, GREY = report.PALETTE[0], report.COLOURS["muted"]

# %% [markdown]
# ## One prior for each weight
#
# The model is linear, with Gaussian noise of precision $\beta$. Ridge regression would give every
# weight the same Gaussian prior. The RVM gives each its own precision $\alpha_i$:
#
# $$
# \mathbf{y} = \Phi \mathbf{w} + \boldsymbol{\epsilon},
# \qquad w_i \sim \mathcal{N}(0, \alpha_i^{-1}).
# $$
#
# In the papers the columns $\boldsymbol{\phi}_i$ of $\Phi$ are the features themselves, with no
# kernel. The precisions are set to maximise the *evidence*, which is the probability of
# $\mathbf{y}$ with the weights integrated out:
#
# $$
# \begin{aligned}
# p(\mathbf{y}) &= \mathcal{N}(\mathbf{y} \mid 0, C), \\
# C &= \beta^{-1} I + \sum_i \alpha_i^{-1} \boldsymbol{\phi}_i \boldsymbol{\phi}_i^\top.
# \end{aligned}
# $$
#
# {cite:t}`tipping2003` showed that one column's share of the log evidence depends on only two
# numbers. With $C_{-i}$ the model without that column, its *quality*
# $q_i = \boldsymbol{\phi}_i^\top C_{-i}^{-1} \mathbf{y}$ says how well it matches what is still
# unexplained, and its *sparsity* $s_i = \boldsymbol{\phi}_i^\top C_{-i}^{-1} \boldsymbol{\phi}_i$
# is the variance that $q_i$ would have by chance. The share is
#
# $$
# \ell(\alpha_i) = \frac{1}{2}
# \left( \ln \frac{\alpha_i}{\alpha_i + s_i} + \frac{q_i^2}{\alpha_i + s_i} \right).
# $$

# %% tags=["hide-input"]
alpha = np.logspace(-2.5, 3, 300)
fig, ax = plt.subplots(figsize=(7, 2.7))
for q2, colour, style in zip((6, 3, 0.5), report.PALETTE, ("-", "-.", "--"), strict=False):
    share = (np.log(alpha / (alpha + 1)) + q2 / (alpha + 1)) / 2
    ax.semilogx(alpha, share, style, color=colour, label=f"$q^2 = {q2}\\,s$")
    if q2 > 1:
        ax.plot(alpha[share.argmax()], share.max(), "o", color=colour)
ax.axhline(0, color=GREY, linewidth=0.8)
ax.set(xlabel=r"Prior precision $\alpha / s$", ylabel="Gain in log evidence", ylim=(-1.5, 2))
ax.legend(loc="upper right")
report.figure(
    fig,
    "rvm-one-column",
    caption="What one column adds to the log evidence. Dots mark the best precision",
    alt="Two curves, for useful columns, peak above zero. The third, for a useless column, stays "
    "below zero and approaches it as the precision grows.",
)

# %% [markdown]
# If $q_i^2 > s_i$, the curve peaks at $\alpha_i = s_i^2 / (q_i^2 - s_i)$. Otherwise the best
# precision is infinite: the weight is exactly zero, and the column is gone. That is the whole
# algorithm. Start with one column, and at each step make one move:
#
# | The column is | $q_i^2 > s_i$ | $q_i^2 \le s_i$ |
# | --- | --- | --- |
# | outside the model | **add** it | leave it |
# | inside the model | **re-estimate** $\alpha_i$ | **delete** it |
#
# Deletions go first. Otherwise the move that gains most wins. The noise is re-estimated along the
# way.
#
# ## Watch it choose
#
# To see whether it chooses well, we need to know the answer, so we plant one: of 60 columns, five
# matter. Column 50 is a decoy. It is a noisy blend of two true columns, and follows the target more
# closely than either.

# %%
planted = Source("linear model", "simulated")
truth = np.zeros(60)
truth[[5, 14, 23, 32, 41]] = 1.0, 1.0, -0.7, 0.5, -0.3


def plant(n_rows, seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, len(truth)))
    X[:, 50] = X[:, 5] + X[:, 14] + 0.6 * X[:, 50]
    return X, X @ truth + 0.5 * rng.normal(size=n_rows)


X, y = plant(150, seed=0)
model = RVMRegressor().fit(X, y)
trace = model.trace_
report.frame(trace.head(10), "The first steps of the fit", planted, digits=1)

# %% [markdown]
# The first jump in evidence is mostly the noise level, which starts from a deliberately low guess.
# `at_step(k)` rewinds a fitted model, so we can look at its weights after any step. Each has a
# posterior standard deviation, drawn here as a 95% interval.


# %% tags=["hide-input"]
def draw(step):
    state, move = model.at_step(step), trace.loc[step]
    fig, ax = plt.subplots(figsize=(7, 2.8))
    ax.bar(np.arange(len(truth)), truth, width=1.6, color=GREY, alpha=0.4, label="Planted")
    spread = 1.96 * np.sqrt(state.sigma_.diagonal())
    weights = state.coef_[state.active_]
    ax.errorbar(state.active_, weights, spread, fmt="o", markersize=4, color=BLUE, label="Fitted")
    ax.axhline(0, color=GREY, linewidth=0.8)
    what = move.action + (f", column {move.column}" if move.column >= 0 else "")
    ax.set(xlim=(-1, 60), ylim=(-1.1, 1.5), xlabel="Column", ylabel="Weight")
    ax.set_title(f"Step {step}: {what}. {move.n_active} kept; noise {state.noise_std_:.2f}")
    ax.legend(loc="lower left", ncols=2)
    return fig


report.slider(
    draw,
    [*range(9), 12, 20, model.n_iter_],
    name="rvm-steps",
    label="Step",
    caption="The weights after each step, with their 95% intervals. The planted noise is 0.5",
    alt="Fitted weights with error bars, over grey bars for the five planted weights.",
    source=planted,
)
useless = np.setdiff1d(model.active_, np.flatnonzero(truth))
report.glue("n-steps", model.n_iter_)
report.glue("n-useless", len(useless))
report.glue("largest-useless", abs(model.coef_[useless]).max())

# %% [markdown]
# The fit starts with the decoy, which is the best single column. As the true columns arrive, the
# decoy has nothing left to explain: its weight collapses, and it is deleted. A greedy search that
# could only add would have kept it.
#
# Now drag to the end. The fit converges after {glue:text}`n-steps` steps, with
# {glue:text}`n-useless` columns that were never planted, though none has a weight beyond
# {glue:text}`largest-useless`. The test $q^2 > s$ asks only that a column beat chance by one
# standard deviation, and about a third of useless columns do. *Kept* does not mean *significant*.
#
# ## Error bars on predictions
#
# The weights have a Gaussian posterior with covariance $\Sigma$, so each prediction has a variance
# too: the noise, plus the doubt about the weights.
#
# $$ \sigma^2(\mathbf{x}) = \beta^{-1} + \boldsymbol{\phi}(\mathbf{x})^\top \Sigma \,
# \boldsymbol{\phi}(\mathbf{x}). $$
#
# It is easiest to see in one dimension. With a kernel, the columns are bumps centred on the
# training points, and the points that are kept are the *relevance vectors* of the name.

# %%
rng = np.random.default_rng(0)
x = rng.uniform(-3, 3, (80, 1))
noisy = np.sinc(x[:, 0]) + 0.1 * rng.normal(size=len(x))
curve = RVMRegressor(kernel="rbf", gamma=1.5).fit(x, noisy)
grid = np.linspace(-6, 6, 400)
mean, std = curve.predict(grid[:, None], return_std=True)

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(7, 2.9))
ax.fill_between(grid, mean - 1.96 * std, mean + 1.96 * std, color=BLUE, alpha=0.2, linewidth=0)
ax.plot(grid, np.sinc(grid), "--", color=report.COLOURS["gold"], linewidth=1, label="Truth")
ax.plot(grid, mean, color=BLUE, label="RVM, 95% band")
ax.plot(x, noisy, ".", color=GREY, markersize=4, label="Training points")
kept = curve.active_
ax.plot(x[kept], noisy[kept], "o", mfc="none", color=report.PALETTE[1], label="Relevance vectors")
ax.set(xlabel="Input", ylabel="Target", xlim=(-6, 6))
ax.legend(loc="upper right")
report.figure(
    fig,
    "rvm-error-bars",
    caption="A kernel RVM on 80 noisy points of a sinc function",
    alt="The fitted curve follows a sinc through the points, a few of which are circled. Its band "
    "stays narrow far beyond the data on both sides.",
)

X_new, y_new = plant(5000, seed=1)
for name, fit in {"early": model.at_step(7), "converged": model}.items():
    centre, deviation = fit.predict(X_new, return_std=True)
    report.glue(f"cover-{name}", np.mean(abs(y_new - centre) < 1.96 * deviation), ".0%")

# %% [markdown]
# Look beyond the data. The band should flare there, and it does not: far from every bump
# $\boldsymbol{\phi}(\mathbf{x})$ vanishes, and the model is as sure as ever. The bars also treat
# the choice of columns as certain. On fresh rows of the planted problem, the 95% interval holds
# {glue:text}`cover-early` of the targets after seven steps, and {glue:text}`cover-converged` at
# convergence. Those rows are independent, which is the easy case.
#
# ## On emotion ratings
#
# The evidence assumes that rows are independent. Frames 40 ms apart are nothing of the kind, so a
# chance likeness between a slow feature and a slow rating looks like overwhelming proof. The
# papers' remedy is to stop early: after $k$ steps the model has at most $k + 1$ features.
#
# We fit arousal on the train speakers once, and rewind. The ratings lag behind the features, so we
# pair each frame with a later rating; [the next chapter](04_annotation_delay.ipynb) explains why.

# %%
delay = settings.delay["arousal"]
lag = round(delay * corpus.rate)


def pairs(partition):
    """Frames by features, and the arousal rating that each frame led to."""
    recordings = corpus.partition(partition)
    features = [np.hstack([r.features_for(m, "arousal") for m in modalities]) for r in recordings]
    ratings = [r.rating("arousal")[lag:] for r in recordings]
    return np.vstack([f[: len(f) - lag] for f in features]), np.concatenate(ratings)


steps, curves = [1, 2, 3, 5, 10, 20, 30, 50, 100, 200], None
with report.attempt("n-features", "best-steps", "best-dev", "last-dev", "last-train"):
    data = {partition: pairs(partition) for partition in ("train", "dev")}
    long_fit = RVMRegressor(max_iter=steps[-1]).fit(*data["train"])
    curves = pd.DataFrame(
        {
            partition: [ccc(ratings, long_fit.at_step(k).predict(features)) for k in steps]
            for partition, (features, ratings) in data.items()
        },
        index=steps,
    )
    report.glue("n-features", long_fit.n_features_in_)
    report.glue("best-steps", curves.dev.idxmax())
    report.glue("best-dev", curves.dev.max())
    report.glue("last-dev", curves.dev.iloc[-1])
    report.glue("last-train", curves.train.iloc[-1])

# %% tags=["hide-input"]
if curves is not None:
    fig, (left, right) = plt.subplots(1, 2, figsize=(7, 2.7), sharex=True)
    evidence = long_fit.trace_.log_evidence
    left.semilogx(evidence[1:] - evidence[1], color=report.COLOURS["gold"])
    left.set(xlabel="Steps", ylabel="Gain in log evidence")
    right.plot(curves.train, "s--", color=GREY, markersize=4, label="Train speakers")
    right.plot(
        curves.dev, "o-", color=report.COLOURS["arousal"], markersize=4, label="Dev speakers"
    )
    right.set(xlabel="Steps", ylabel="CCC, arousal", xticks=[1, 3, 10, 30, 100])
    right.xaxis.set(major_formatter=ScalarFormatter(), minor_locator=NullLocator())
    right.legend()
    report.figure(
        fig,
        "rvm-early-stopping",
        caption="The evidence, and agreement with the ratings, as one fit goes on",
        alt="Left: log evidence rises with the steps. Right: CCC against the steps, for the train "
        "speakers and for the dev speakers.",
        source=corpus.source,
    )

# %% [markdown]
# The evidence never falls, so it cannot tell us when to stop. Choosing among
# {glue:text}`n-features` features, the last model has a CCC of {glue:text}`last-train` on the
# speakers it was fitted to and {glue:text}`last-dev` on new ones. The best dev score is
# {glue:text}`best-dev`, at step {glue:text}`best-steps`. The papers choose the step count in just
# this way and report the peak, which flatters it;
# [a later chapter](19_selection_effects.ipynb) measures by how much.
#
# ## Centred or not?
#
# The textbook algorithm has no intercept, and neither paper says whether one was added. It can
# matter when steps are scarce. Features scaled to $[0, 1]$ share a constant part, so an
# uncentred model may spend columns on cancelling it. This book centres; here is the other reading
# beside it, with both step counts fixed beforehand.

# %%
table = report.Table("CCC on the dev speakers, with and without centring", corpus.source, "paper")
for k in (10, 30):
    rows = [f"{k} steps, {name}" for name in ("centred", "uncentred", "difference")]
    with table.attempt(*rows):
        centred, uncentred = (
            evaluate(FeatureFusion(rvm, modalities, delay=settings.delay), corpus)
            for rvm in (RVMRegressor(k), RVMRegressor(k, fit_intercept=False))
        )
        table[rows[0]], table[rows[1]] = centred, uncentred
        table[rows[2]] = {name: centred[name] - uncentred[name] for name in centred}
table

# %% [markdown]
# A difference whose interval spans zero is one that these speakers cannot settle. The delays are
# the 2015 paper's, which it chose on dev.
#
# ## Take-aways
#
# - A column stays only if $q^2 > s$. Sparsity comes from the evidence, with no penalty to tune.
# - That bar is low, and correlated frames lower it further. In practice the step count is the
#   regulariser, and it must be chosen on held-out speakers.
# - The error bars cover noise and doubt about the kept weights. They do not cover the choice of
#   columns, or inputs unlike the training data.
#
# To use the estimators on your own arrays, see [the manual](../book/manual/estimators.md).
#
# ## Exercises
#
# **1. Predict.** Repeat every row of the planted problem 20 times, as a high frame rate in effect
# does. There is no new information. What happens to the number of columns kept, and to the error
# bar on the first planted weight?

# %% tags=["solution"]
repeated = report.Table("The same 150 rows, repeated", planted, None, digits=3)
for times in (1, 20):
    fit = RVMRegressor().fit(X.repeat(times, axis=0), y.repeat(times))
    slot = fit.active_.tolist().index(5)
    repeated[f"{times} of each, {len(fit.active_)} columns kept"] = {
        "Weight": fit.coef_[5],
        "Its deviation": np.sqrt(fit.sigma_[slot, slot]),
        "Held-out error": np.std(y_new - fit.predict(X_new)),
    }
repeated

# %% [markdown] tags=["solution"]
# Repeating multiplies $q$ and $s$ by about 20 each, and so $q^2/s$ by 20. Most useless columns now
# pass. The error bar shrinks to less than half while the predictions get worse. Emotion ratings
# hold their value for many frames, so this is the papers' situation.

# %% [markdown]
# **2. Change.** Replace column 6 by a copy of column 5 with a little noise added. Over 50 draws,
# how often does a seven-step model pick the true column, for each amount of noise? Does a wrong
# pick hurt the predictions?

# %% tags=["solution"]
twins = report.Table("A true column and its twin, over 50 draws", planted, None)
for blur in (0.01, 0.1, 0.5):
    right_picks, errors = [], []
    for seed in range(50):
        features, target = plant(650, seed)
        features[:, 6] = features[:, 5] + blur * features[:, 6]
        fit = RVMRegressor(7).fit(features[:150], target[:150])
        right_picks.append(abs(fit.coef_[5]) > abs(fit.coef_[6]))
        errors.append(np.std(target[150:] - fit.predict(features[150:])))
    twins[f"Noise {blur}"] = {"True one picked": np.mean(right_picks), "Error": np.mean(errors)}
twins

# %% [markdown] tags=["solution"]
# For a close twin the choice is near a coin toss, and the error hardly changes. Acoustic
# functionals come in just such families. Read a list of selected features as one set that
# suffices, and never as the features that matter.

# %% [markdown]
# **3. Build.** Write the choice of the next move yourself. Take the uncentred model after three
# steps, build $C$ from its `alpha_` and `noise_std_`, and compute $s_i$ and $q_i$ for the columns
# outside it. Adding one gains $(z - 1 - \ln z)/2$, where $z = q_i^2/s_i$. Does the library's fourth
# step agree? Why could it not be done this way on 67,509 frames?

# %% tags=["solution"]
textbook = RVMRegressor(4, fit_intercept=False).fit(X, y)
before = textbook.at_step(3)
inside = X[:, before.active_]
C = before.noise_std_**2 * np.eye(len(y)) + (inside / before.alpha_) @ inside.T
solved = np.linalg.solve(C, X)
z = (y @ solved) ** 2 / (X * solved).sum(axis=0)
z[before.active_] = 0
print(f"By hand: add column {z.argmax()}")
print("Library: {0.action} column {0.column}".format(textbook.trace_.loc[4]))

# %% [markdown] tags=["solution"]
# $C$ has a row and a column for every frame: 36 GB at the papers' size. The Woodbury identity turns
# the same sums into products with $\Phi^\top \Phi$, of which only the rows for the kept columns are
# needed. That is all the library computes.
