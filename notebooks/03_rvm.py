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
# The papers have hundreds of features for every {term}`frame` and only nine training speakers. Most
# of those features are useless, and many are near copies of each other. Both papers hand the choice
# to a relevance vector machine ({term}`RVM`): a linear model that works out which columns to keep
# while it fits them {cite:p}`tipping2001`.
#
# You will learn
#
# - why giving each weight its own prior removes most of the weights;
# - how the model grows one step at a time, and why the papers stop it early;
# - what its error bars mean, when the textbook's rules ruin them, and how to prevent that.

# %% tags=["parameters"]
options = {}  # `affectlib build` passes your corpus folders here

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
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

# Where the corpus lacks an input, this returns "needs ..." and the rest of the chapter runs.
evaluate = report.optional(evaluate)

# %% [markdown]
# ## One prior for each weight
#
# The model is linear, with Gaussian noise of precision $\beta$, which is one over its variance.
# Ridge regression would give every weight the same Gaussian prior. The RVM gives each its own
# precision $\alpha_i$:
#
# $$
# \mathbf{y} = \Phi \mathbf{w} + \boldsymbol{\epsilon},
# \qquad w_i \sim \mathcal{N}(0, \alpha_i^{-1}).
# $$
#
# In the papers the columns $\boldsymbol{\phi}_i$ of $\Phi$ are the features themselves, with no
# kernel. The precisions are set to maximise the {term}`evidence`, which is the probability of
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
precisions = np.logspace(-2.5, 3, 300)
fig, ax = plt.subplots(figsize=(report.WIDTH, 2.7))
for q2, colour, style in zip((6, 3, 0.5), report.PALETTE, ("-", "-.", "--"), strict=False):
    share = (np.log(precisions / (precisions + 1)) + q2 / (precisions + 1)) / 2
    ax.semilogx(precisions, share, style, color=colour, label=f"$q^2 = {q2}\\,s$")
    if q2 > 1:
        ax.plot(precisions[share.argmax()], share.max(), "o", color=colour)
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
# Deletions go first. Otherwise the move that gains most wins. We call these the *textbook rules*.
#
# ## The steps in NumPy
#
# To see whether the RVM chooses well, we need to know the answer, so we plant one: of 60 columns,
# five matter. Column 50 is a decoy. It is a noisy blend of two true columns, and follows the target
# more closely than either.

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

# %% [markdown]
# One $C$ serves every column. From $S_i = \boldsymbol{\phi}_i^\top C^{-1} \boldsymbol{\phi}_i$ and
# $Q_i = \boldsymbol{\phi}_i^\top C^{-1} \mathbf{y}$, dividing by $1 - S_i/\alpha_i$ takes out the
# column's own part and leaves $s_i$ and $q_i$. A column outside the model has $\alpha_i = \infty$,
# so all three moves are the same assignment.


# %%
def factors(Phi, y, alpha, beta):
    """Return S and Q, each with one value for every column."""
    C = np.eye(len(y)) / beta + (Phi / alpha) @ Phi.T
    solved = np.linalg.solve(C, Phi)
    return (Phi * solved).sum(axis=0), y @ solved


def best_move(S, Q, alpha):
    """Return the column to change, and its new precision."""
    s, q = S / (1 - S / alpha), Q / (1 - S / alpha)
    peak = np.where(q**2 > s, s**2 / (q**2 - s), np.inf)

    def ell(a):
        return (q**2 / (a + s) - np.log(1 + s / a)) / 2

    gain = ell(peak) - ell(alpha)
    to_delete = np.isfinite(alpha) & np.isinf(peak)
    i = np.argmax(gain * to_delete if to_delete.any() else gain)
    return i, peak[i]


# %% [markdown]
# Given the precisions, the weights of the kept columns have a Gaussian posterior, with mean
# $\boldsymbol{\mu}$ and covariance $\Sigma$. The noise is estimated from what they leave
# unexplained in the $N$ rows. Each weight uses up $\gamma_i = 1 - \alpha_i \Sigma_{ii}$ of a row:
#
# $$
# \begin{aligned}
# \Sigma &= \big(\operatorname{diag}(\boldsymbol{\alpha}) + \beta\,\Phi^\top \Phi\big)^{-1}, \\
# \boldsymbol{\mu} &= \beta\,\Sigma\,\Phi^\top \mathbf{y}, \\
# \beta &\leftarrow \frac{N - \sum_i \gamma_i}{\lVert \mathbf{y} - \Phi \boldsymbol{\mu} \rVert^2}.
# \end{aligned}
# $$


# %%
def posterior(Phi, y, alpha, beta):
    Sigma = np.linalg.inv(np.diag(alpha) + beta * Phi.T @ Phi)
    return beta * Sigma @ Phi.T @ y, Sigma


alpha, beta = np.full(X.shape[1], np.inf), 100 / y.var()  # no columns, and little noise
for step in range(31):  # the start, then 30 steps
    i, precision = best_move(*factors(X, y, alpha, beta), alpha)
    alpha[i] = precision
    kept = np.isfinite(alpha)
    if step > 0 and (step <= 10 or step % 5 == 0):  # the noise soon settles
        mu, Sigma = posterior(X[:, kept], y, alpha[kept], beta)
        gamma = 1 - alpha[kept] * Sigma.diagonal()
        beta = (len(y) - gamma.sum()) / np.sum((y - X[:, kept] @ mu) ** 2)

ours = np.zeros(X.shape[1])
ours[kept], _ = posterior(X[:, kept], y, alpha[kept], beta)

textbook = {"rules": "textbook", "fit_intercept": False}
library = RVMRegressor(30, **textbook).fit(X, y)
assert np.allclose(ours, library.coef_)
print(f"{kept.sum()} columns kept, with the same weights as the library's")

# %% [markdown]
# Under these rules the library adds two things: it stops when the fit has converged, and it
# refuses a near copy of a column that it has kept.
#
# ## Watch it choose
#
# A fitted model remembers its steps. Here it runs until no move gains any more.

# %%
model = RVMRegressor(**textbook).fit(X, y)
steps_taken = model.trace_.rename(columns={"n_active": "kept", "log_evidence": "log evidence"})
report.frame(steps_taken.head(10), "The first steps of the fit", planted, digits=1)

# %% [markdown]
# The first jump in evidence is mostly the noise level, which starts from a deliberately low guess.
# `at_step(k)` rewinds a fitted model, so we can look at its weights after any step. Each has a
# posterior standard deviation, drawn here as a 95% interval.


# %% tags=["hide-input"]
def draw(step):
    state, move = model.at_step(step), model.trace_.loc[step]
    fig, ax = plt.subplots(figsize=(report.WIDTH, 3))
    ax.bar(np.arange(len(truth)), truth, width=1.6, color=GREY, alpha=0.4, label="Planted")
    spread = 1.96 * np.sqrt(state.sigma_.diagonal())
    weights = state.coef_[state.active_]
    ax.errorbar(state.active_, weights, spread, fmt="o", markersize=4, color=BLUE, label="Fitted")
    ax.axhline(0, color=GREY, linewidth=0.8)
    what = move.action + (f", column {move.column}" if move.column >= 0 else "")
    ax.set(xlim=(-1, 60), ylim=(-1.4, 1.4), xlabel="Column", ylabel="Weight")
    ax.set_title(f"Step {step}: {what}\n{move.n_active} kept; noise {state.noise_std_:.2f}")
    ax.legend(loc="lower left", ncols=2)
    return fig


report.slider(
    draw,
    [*range(8), 20, model.n_iter_],
    name="rvm-steps",
    label="Step",
    caption="The weights after each step, with their 95% intervals. The planted noise is 0.5",
    alt="Fitted weights with error bars, over grey bars for the five planted weights.",
    source=planted,
)

# %% tags=["remove-cell"]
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
# Each prediction has a variance too: the noise, plus the doubt about the weights.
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
curve = RVMRegressor(kernel="rbf", gamma=1.5, **textbook).fit(x, noisy)
grid = np.linspace(-6, 6, 400)
mean, std = curve.predict(grid[:, None], return_std=True)

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(report.WIDTH, 3.2))
ax.fill_between(grid, mean - 1.96 * std, mean + 1.96 * std, color=BLUE, alpha=0.2, linewidth=0)
ax.plot(grid, np.sinc(grid), "--", color=report.COLOURS["gold"], linewidth=1, label="Truth")
ax.plot(grid, mean, color=BLUE, label="RVM, 95% band")
points = pd.DataFrame({"x": x[:, 0], "y": noisy})
sns.scatterplot(points, x="x", y="y", color=GREY, s=12, label="Training points", ax=ax)
circles = {"facecolor": "none", "edgecolor": report.PALETTE[1], "linewidth": 1.2, "zorder": 3}
sns.scatterplot(
    points.iloc[curve.active_], x="x", y="y", **circles, label="Relevance vectors", ax=ax
)
ax.set(xlabel="Input", ylabel="Target", xlim=(-6, 6))
ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)
report.figure(
    fig,
    "rvm-error-bars",
    caption="A kernel RVM on 80 noisy points of a sinc function",
    alt="The fitted curve follows a sinc through the points, a few of which are circled. Its band "
    "stays narrow far beyond the data on both sides.",
    source="a simulated toy",
)

# %% [markdown]
# Look beyond the data. The band should flare there, and it does not: far from every bump
# $\boldsymbol{\phi}(\mathbf{x})$ vanishes, and the model is as sure as ever.
#
# ## Where the textbook rules fail
#
# The bars also treat the choice of columns as certain. That does little harm while there are more
# rows than columns. Now take 100 rows and 1,000 columns, of which three matter, with a noise of 1.
# We fit by the textbook rules and by the library's default, `rules="guarded"`, and count how many
# fresh targets fall inside their 95% intervals.


# %%
def wide_trial(rules, seed):
    """Fit on 100 rows. Return the model, and 1,000 fresh rows with their targets."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(1100, 1000))
    y = X[:, :3] @ [2, -1, 1] + rng.normal(size=len(X))
    return RVMRegressor(rules=rules).fit(X[:100], y[:100]), X[100:], y[100:]


def summary(model, X, y):
    mean, std = model.predict(X, return_std=True)
    return {
        "Columns kept": len(model.active_),
        "Noise found": model.noise_std_,
        "Error": np.sqrt(np.mean((y - mean) ** 2)),
        "Covered (%)": 100 * np.mean(abs(y - mean) < 1.96 * std),
    }


wide = report.Table("Wide data: means of four draws", planted, digits=2, corner="Rules")
for rules in ("textbook", "guarded"):
    draws = pd.DataFrame(summary(*wide_trial(rules, seed)) for seed in range(4))
    wide[rules.capitalize()] = draws.mean().to_dict()
wide

# %% tags=["hide-input"]
fig, axes = plt.subplots(1, 2, figsize=(report.WIDTH, 3.2), sharex=True, sharey=True)
for ax, rules in zip(axes, ("textbook", "guarded"), strict=True):
    fit, fresh, target = wide_trial(rules, seed=0)
    centre, deviation = fit.predict(fresh[:60], return_std=True)
    where = np.where(abs(target[:60] - centre) < 1.96 * deviation, "Inside", "Outside")
    ax.errorbar(centre, centre, 1.96 * deviation, fmt="_", color=GREY, linewidth=1, zorder=0)
    sns.scatterplot(
        x=centre,
        y=target[:60],
        hue=where,
        style=where,
        palette={"Inside": BLUE, "Outside": report.PALETTE[1]},
        markers={"Inside": "o", "Outside": "X"},
        hue_order=["Inside", "Outside"],
        style_order=["Inside", "Outside"],
        ax=ax,
    )
    ax.get_legend().remove()
    ax.set(title=f"{rules.capitalize()} rules", xlabel="Prediction", ylabel="Target")
fig.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=2)
report.figure(
    fig,
    "rvm-wide",
    caption="Sixty fresh targets of the first draw, and their 95% intervals in grey",
    alt="Left: under the textbook rules the intervals have no visible height, and the targets lie "
    "outside them. Right: under the guarded rules they are tall enough to hold nearly all.",
    source=planted,
)

# %% tags=["remove-cell"]
for rules in wide.rows:
    report.glue(f"kept-{rules}", wide[rules, "Columns kept"], ".0f")
    report.glue(f"cover-{rules}", wide[rules, "Covered (%)"] / 100, ".1%")
    report.glue(f"error-{rules}", wide[rules, "Error"])

# %% [markdown]
# The textbook rules keep {glue:text}`kept-Textbook` columns, and their 95% intervals hold
# {glue:text}`cover-Textbook` of the targets. The failure feeds itself. Each useless column that
# passes $q^2 > s$ fits a little of the noise. The noise then looks smaller, which raises every
# other column's $q^2/s$, until the model passes through all its training rows and sees no noise.
#
# The cure is to ask more of a column that won a search. The best of $p$ useless columns reaches a
# $q^2/s$ of about $2 \ln p$ by chance, which is 14 for 1,000 columns. The guarded rules start the
# bar there, and make each weight pay for the search in the noise estimate too. They keep
# {glue:text}`kept-Guarded` columns and cover {glue:text}`cover-Guarded`. The root mean square error
# goes from {glue:text}`error-Textbook` to {glue:text}`error-Guarded`, where 1 is the best possible.
# [The manual](../book/manual/estimators.md) lists the other differences, and what the guard costs.
#
# **The papers' tables in this book use the textbook rules**, which are those that the papers cite.
# On your own data, keep the default.
#
# ## On emotion ratings
#
# The evidence assumes that rows are independent. Frames 40 ms apart are nothing of the kind, so a
# chance likeness between a slow feature and a slow rating looks like overwhelming proof. The
# papers' remedy is to stop early: after $k$ steps the model has at most $k + 1$ features.
#
# We fit {term}`arousal` on the train speakers once, rewind, and score each model by {term}`CCC` on
# them and on the {term}`dev` speakers. The ratings lag behind the features, so we pair each frame
# with a later rating; [the next chapter](04_annotation_delay.ipynb) explains why.

# %%
lag = round(settings.delay["arousal"] * corpus.rate)
rvm_options = {"fit_intercept": settings.fit_intercept, "rules": settings.rvm_rules}


def pairs(partition):
    """Frames by features, and the arousal rating that each frame led to."""
    recordings = corpus.partition(partition)
    features = [np.hstack([r.features_for(m, "arousal") for m in modalities]) for r in recordings]
    ratings = [r.rating("arousal")[lag:] for r in recordings]
    return np.vstack([f[: len(f) - lag] for f in features]), np.concatenate(ratings)


@report.optional
def learning_curves(steps):
    data = {partition: pairs(partition) for partition in ("train", "dev")}
    fit = RVMRegressor(max(steps), **rvm_options).fit(*data["train"])
    scores = {
        partition: [ccc(ratings, fit.at_step(k).predict(features)) for k in steps]
        for partition, (features, ratings) in data.items()
    }
    return {"fit": fit, "ccc": pd.DataFrame(scores, index=steps)}


curves = learning_curves([1, 2, 3, 5, 10, 20, 30, 50, 100, 200])

# %% tags=["remove-cell"]
report.glue("n-features", curves["fit"].n_features_in_)
report.glue("best-steps", curves["ccc"].dev.idxmax())
report.glue("best-dev", curves["ccc"].dev.max())
report.glue("last-dev", curves["ccc"].dev.iloc[-1])
report.glue("last-train", curves["ccc"].train.iloc[-1])

# %% tags=["hide-input"]
with report.attempt():
    log_evidence = np.asarray(curves["fit"].trace_.log_evidence)[1:]
    fig, (left, right) = plt.subplots(1, 2, figsize=(report.WIDTH, 2.9), sharex=True)
    gain, black = log_evidence - log_evidence[0], report.COLOURS["gold"]
    sns.lineplot(x=1 + np.arange(len(gain)), y=gain, color=black, ax=left)
    left.set(xscale="log", xlabel="Steps", ylabel="Gain in log evidence")
    by_partition = curves["ccc"].rename(columns=str.capitalize)
    sns.lineplot(by_partition, palette=[GREY, report.COLOURS["arousal"]], markers=True, ax=right)
    right.set(xlabel="Steps", ylabel="CCC, arousal", xticks=[1, 10, 100])
    right.xaxis.set(major_formatter=ScalarFormatter(), minor_locator=NullLocator())
    report.figure(
        fig,
        "rvm-early-stopping",
        caption="The evidence, and agreement with the ratings, as one fit goes on",
        alt="Left: log evidence rises with the steps. Right: CCC against the steps, for the train "
        "speakers and for the dev speakers.",
        source=corpus.source,
    )

# %% [markdown]
# Every move raises the evidence, so it cannot tell us when to stop. Choosing among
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
    for name, centred in {"centred": True, "uncentred": False}.items():
        rvm = RVMRegressor(k, fit_intercept=centred, rules=settings.rvm_rules)
        system = FeatureFusion(rvm, modalities, delay=settings.delay)
        table[f"{k} steps, {name}"] = evaluate(system, corpus)
    table[f"{k} steps, difference"] = table[f"{k} steps, centred"] - table[f"{k} steps, uncentred"]
table

# %% tags=["remove-cell"]
with report.attempt("largest-gap", "n-clear"):
    gaps = [table[f"{k} steps, difference", d] for k in (10, 30) for d in settings.delay]
    report.glue("largest-gap", max(abs(float(gap)) for gap in gaps), ".3f")
    report.glue("n-clear", sum(gap.low > 0 or gap.high < 0 for gap in gaps))

# %% [markdown]
# The largest of the four {term}`paired differences <Paired difference>` is {glue:text}`largest-gap`
# in size, and the {term}`interval <Bootstrap interval>` excludes zero for {glue:text}`n-clear` of
# them. The delays are the 2015 paper's, which it chose on dev.
#
# ## Take-aways
#
# - A column stays only if $q^2 > s$. Sparsity comes from the evidence, with no penalty to tune.
# - That bar is low. With more columns than rows, the textbook rules fit the noise and their error
#   bars collapse. The guarded rules raise the bar.
# - Correlated frames lower it again. On ratings the step count is the regulariser, and it must be
#   chosen on held-out speakers.
# - The error bars cover noise and doubt about the kept weights. They do not cover the choice of
#   columns, or inputs unlike the training data.
#
# To use the estimators on your own arrays, see [the manual](../book/manual/estimators.md).
#
# ## Exercises
#
# **1. Predict.** Repeat every row of the planted problem 20 times, as a high frame rate in effect
# does. There is no new information. What happens to the number of columns kept, and to the error
# bar on the first planted weight? Will the guarded rules help?

# %% tags=["solution"]
X_new, y_new = plant(5000, seed=1)
repeated = report.Table("The same 150 rows, repeated", planted, None, digits=3)
for rules in ("textbook", "guarded"):
    for times in (1, 20):
        fit = RVMRegressor(rules=rules).fit(X.repeat(times, axis=0), y.repeat(times))
        slot = fit.active_.tolist().index(5)
        repeated[f"{rules.capitalize()}, {times} of each"] = {
            "Columns kept": len(fit.active_),
            "Weight's deviation": np.sqrt(fit.sigma_[slot, slot]),
            "Held-out error": np.std(y_new - fit.predict(X_new)),
        }
    change = repeated[repeated.rows[-1]] - repeated[repeated.rows[-2]]
    assert change["Weight's deviation"] < 0 < change["Held-out error"]
repeated

# %% [markdown] tags=["solution"]
# Repeating multiplies $q$ and $s$ by about 20 each, and so $q^2/s$ by 20. Most useless columns now
# pass, under either set of rules, since both take every row for new evidence. The error bar shrinks
# while the predictions get worse. Emotion ratings hold their value for many frames, so this is the
# papers' situation.

# %% [markdown]
# **2. Change.** The cell below replaces column 6 by a twin of column 5: a copy with some noise
# added. It counts how often a seven-step model prefers the true column. Find an amount of noise
# at which it does so in fewer than 70% of the draws, and call it `close`. Does a wrong pick hurt
# the predictions?


# %%
def twin_trials(blur):
    right_picks, errors = [], []
    for seed in range(50):
        features, target = plant(650, seed)
        features[:, 6] = features[:, 5] + blur * features[:, 6]
        fit = RVMRegressor(7, **textbook).fit(features[:150], target[:150])
        right_picks.append(abs(fit.coef_[5]) > abs(fit.coef_[6]))
        errors.append(np.std(target[150:] - fit.predict(features[150:])))
    return {"True one picked": np.mean(right_picks), "Error": np.mean(errors)}


twins = report.Table("A true column and its twin, over 50 draws", planted, None, digits=2)
twins["Noise 0.5"] = twin_trials(0.5)
twins

# %% tags=["answer"]
close = None

# %% tags=["check", "hide-input"]
# Check your answer
report.check(
    close,
    lambda blur: twin_trials(blur)["True one picked"] < 0.7,
    hint="Less noise makes the twin harder to tell from the true column.",
)

# %% tags=["solution"]
for blur in (0.1, 0.01):
    twins[f"Noise {blur}"] = twin_trials(blur)
assert abs(twins["Noise 0.01", "Error"] - twins["Noise 0.5", "Error"]) < 0.01
twins

# %% [markdown] tags=["solution"]
# For a close twin the choice is near a coin toss, and the error hardly changes. Acoustic
# {term}`functionals <Functional>` come in just such families. Read a list of selected features as
# one set that suffices, and never as the features that matter.

# %% [markdown]
# **3. Build.** Our `factors` builds $C$, which has a row and a column for every frame. At the
# papers' 67,509 frames that is 36 GB. With $\Phi_K$ the kept columns, the Woodbury identity gives
#
# $$ C^{-1} = \beta I - \beta^2 \, \Phi_K \Sigma \, \Phi_K^\top. $$
#
# Use it to write `small_factors`, which returns the same $S$ and $Q$ from `gram`, which is
# $\Phi^\top \Phi$, and `projections`, which is $\Phi^\top \mathbf{y}$. How much of `gram` does it
# read?


# %% tags=["answer"]
def small_factors(gram, projections, alpha, beta):
    return None


# %% tags=["check", "hide-input"]
# Check your answer
report.check(
    small_factors(X.T @ X, X.T @ y, alpha, beta),
    factors(X, y, alpha, beta),
    hint="Return S and Q for all the columns. Sigma is for those whose alpha is finite.",
)


# %% tags=["solution"]
def by_woodbury(gram, projections, alpha, beta):
    K = np.isfinite(alpha)
    rows = gram[K]
    Sigma = np.linalg.inv(np.diag(alpha[K]) + beta * rows[:, K])
    S = beta * gram.diagonal() - beta**2 * (rows * (Sigma @ rows)).sum(axis=0)
    Q = beta * projections - beta**2 * projections[K] @ Sigma @ rows
    return S, Q


assert np.allclose(by_woodbury(X.T @ X, X.T @ y, alpha, beta), factors(X, y, alpha, beta))

# %% [markdown] tags=["solution"]
# It reads only the diagonal, and the rows of the kept columns. So the library computes a row when
# its column is first added, and the cost of the other steps does not depend on the number of
# frames.
