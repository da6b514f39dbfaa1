# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Four ways to fuse
#
# The voice says more about {term}`arousal` and the face more about {term}`valence`, and each fails
# at different moments.
# {cite:t}`huang2015` combine them in four ways, each built on the one before. The last
# two are *output-associative*: a second regressor reads a few seconds of the first ones'
# predictions, of both dimensions.
#
# You will learn
#
# - what feature-level, decision-level and output-associative (OA) fusion let a regressor see;
# - how the OA matrix is built, and which of its thousand columns an {term}`RVM` keeps;
# - how to take a gain apart, and find out which ingredient earned it.

# %% tags=["parameters"]
options = {}  # `affectlib build` passes your corpus folders here

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from sklearn.linear_model import Ridge

from affectlib import RVMRegressor, report
from affectlib.datasets import EmotionEffects, simulate_recola
from affectlib.emotion import (
    DecisionFusion,
    FeatureFusion,
    FirstStage,
    OAFusion,
    OARegression,
    StepSearch,
    linear_svr,
)
from affectlib.evaluation import evaluate, fit_clone, score

run = report.start(**options)
corpus = run.emotion_corpus(2015)
settings = report.settings("emotion_2015")
corpus, modalities = report.usable_modalities(corpus, settings.modalities)
train, dev = corpus.partition("train"), corpus.partition("dev")

# Where the corpus lacks an input, these return "needs ..." and the rest of the chapter runs.
evaluate, fit_clone, score = map(report.optional, (evaluate, fit_clone, score))

# %% [markdown]
# ## The parts
#
# The regressors and delays are those of [the previous chapter](04_annotation_delay.ipynb). The
# authors chose them on the {term}`dev` speakers, and chose each OA system's number of RVM steps
# there too. We do as they did, under the `paper` {term}`protocol`, so the scores here are
# optimistic. [A later chapter](19_selection_effects.ipynb) measures by how much. To try
# another value, set it straight after the settings are loaded, as in `settings.oa_window = 2`.

# %% tags=["hide-output"]
settings

# %% [markdown]
# A `FirstStage` is a set of systems that remember their fits. We need three: one RVM on all the
# features, an {term}`SVR` for each {term}`modality`, and an RVM for each. The twelve two-stage
# systems of the paper's tables share them, so each is trained once.

# %%
dimensions = list(settings.delay)
svr = {name: linear_svr(C, settings.svr_epsilon) for name, C in settings.svr_c.items()}
rvm_options = {"fit_intercept": settings.fit_intercept, "rules": settings.rvm_rules}
rvm = {name: RVMRegressor(steps, **rvm_options) for name, steps in settings.rvm_steps.items()}
compensated = {"delay": settings.delay, "realign": settings.realign}
subsampled = {"stride": settings.svr_stride, **compensated}

joined = FirstStage({"RVM": FeatureFusion(rvm, modalities, **compensated)})
svrs = FirstStage.per_modality(svr, modalities, "SVR", **subsampled)
rvms = FirstStage.per_modality(rvm, modalities, "RVM", **compensated)

# %% [markdown]
# ## Feature-level fusion
#
# {term}`Feature-level fusion` is the simplest scheme. It joins the modalities' features into one
# vector for one regressor.

# %% tags=["hide-input"]
inputs = ["Audio", "Appearance", "Geometry", "ECG"]
report.diagram(
    inputs,
    "Join the features",
    "SVR or RVM",
    "Arousal or valence",
    highlight=["Join the features"],
    name="feature-fusion",
    caption="Feature-level fusion",
    alt="Four modalities are joined and go to one regressor, which predicts one dimension.",
    paper=(2015, 2),
)

# %% [markdown]
# Is that better than the best single modality? The paper says so. It also says that audio alone
# does about as well for arousal, and that skin conductance ({term}`EDA`) adds nothing, but it
# prints none of these comparisons. Here they are, as {term}`CCC` with the delay compensated.

# %%
alone = report.Table("An RVM on each modality, and on all (CCC on dev)", corpus.source, "paper")
for modality in modalities:
    alone[modality] = evaluate(rvms[f"RVM {modality}"], corpus)
best = {d: alone[alone.best(d), d] for d in dimensions}

audio_only = evaluate(FeatureFusion(rvm, ["audio"], **compensated), corpus)
with_eda = evaluate(FeatureFusion(rvm, [*modalities, "eda"], **compensated), corpus)
alone["All joined"] = evaluate(joined["RVM"], corpus)
alone["All minus the best one"] = alone["All joined"] - best
alone["Audio minus all"] = audio_only - alone["All joined"]
alone["Loss from adding EDA"] = alone["All joined"] - with_eda
alone

# %% tags=["remove-cell"]
for claim, row, claimed_for in [
    ("fusion-beats-one-modality", "All minus the best one", dimensions),
    ("audio-suffices-for-arousal", "Audio minus all", ["arousal"]),
    ("eda-does-not-help", "Loss from adding EDA", dimensions),
]:
    for d in claimed_for:
        report.evidence(claim, f"{d}: feature-level RVM", alone[row, d], corpus.source)
for d in dimensions:
    report.glue(f"joined-{d}", report.direction(alone["All minus the best one", d]))

# %% [markdown]
# The last three rows are {term}`paired differences <Paired difference>`, one for each statement.
# A difference counts only if its whole {term}`interval <Bootstrap interval>` lies on one side of
# zero. Here the gain from joining the modalities is {glue:text}`joined-arousal` for arousal, and
# {glue:text}`joined-valence` for valence. The other two statements expect a difference near zero,
# which only a narrow interval can show.
#
# ## Decision-level fusion
#
# {term}`Decision-level fusion` gives each modality $m$ a regressor of its own, a *front end*. A
# second regressor, the *back end*, weighs their predictions $\tilde{y}^m$ of the same dimension at
# the same {term}`frame` $t$:
#
# $$ \hat{y}_t = b + \sum_m w_m \, \tilde{y}^m_t. $$

# %% tags=["hide-input"]
report.diagram(
    inputs,
    ["SVR or RVM"] * 4,
    "Ridge or RVM",
    "Arousal or valence",
    highlight=["Ridge or RVM"],
    name="decision-fusion",
    caption="Decision-level fusion",
    alt="Each of four modalities has its own regressor. A ridge or RVM back end combines the four "
    "predictions.",
    paper=(2015, 3),
)

# %% [markdown]
# The four predictions all aim at one target, so they are correlated, and plain least squares could
# give them large weights that cancel. The paper therefore uses an RVM or regularised linear
# regression ({term}`RLR`, which is ridge regression). The back end learns from the front ends'
# predictions of their own training speakers; the second exercise questions that.

# %%
front_ends = {"SVR": svrs, "RVM": rvms}
ridge = Ridge(alpha=settings.ridge_alpha)
stacking = {"stacking_cv": settings.stacking_folds or None}

decision = report.PaperTable(2015, 4, corpus.source, protocol="paper")
for front, first in front_ends.items():
    decision[front, "RLR"] = evaluate(DecisionFusion(first, ridge, **stacking), corpus)
    decision[front, "RVM"] = evaluate(DecisionFusion(first, rvm, **stacking), corpus)
decision

# %% [markdown]
# Rows are front ends, and columns back ends. With four weights and thousands of frames, the data
# swamps either back end's caution, so expect our two to agree closely. The published pairs do not:
# on the same four RVMs, ridge scores 0.274 for arousal and an RVM 0.648. A very heavy ridge penalty
# could do that, by shrinking the predictions, but the paper does not give its value. Ours is light.
#
# ## Output-associative fusion
#
# Decision-level fusion ignores two things. Emotion changes slowly, so the predictions just before
# and after a frame say something about it. And arousal and valence are correlated (0.42 in
# {term}`RECOLA`'s training ratings, by the paper), so a prediction of one says something about the
# other.
#
# {term}`OA fusion` {cite:p}`nicolaou2012` hands both to the back end: every modality's prediction
# of every dimension $d$, from $R$ frames ago to $R$ frames ahead.
#
# $$ \hat{y}_t = b + \sum_m \sum_d \sum_{k=-R}^{R} w_{mdk} \, \tilde{y}^{md}_{t-k}. $$
#
# So the back end learns one linear filter for each trace, and adds up their outputs. The values
# that it sees for one frame make one row of the *OA matrix*. The paper's window is 121 frames, or
# 4.84 s, which with four modalities makes $4 \times 2 \times 121 = 968$ columns.

# %% tags=["hide-input"]
with report.attempt():
    example = dev[0]
    just_example = dev.where(lambda recording: recording is example)
    outputs = {name: system.predict(just_example) for name, system in rvms.fitted_on(train)}
    traces = [(name, d, outputs[name][d][example.id]) for name in outputs for d in dimensions]
    reach = round(settings.oa_window * corpus.rate) // 2
    frame = min(round(20 * corpus.rate), example.n_frames // 2)
    window, shown = slice(frame - reach, frame + reach + 1), slice(0, 2 * frame)
    times, width = example.times, 2 * reach + 1

    fig, (above, below) = plt.subplots(2, figsize=(report.WIDTH, 4.8), height_ratios=(3.2, 1))
    for row, (_, dimension, trace) in enumerate(traces):
        colour = report.COLOURS[dimension]
        scaled = (trace - trace[shown].mean()) / (np.ptp(trace[shown]) or 1)
        above.plot(times[shown], scaled[shown] - row, color=colour, alpha=0.4, linewidth=1)
        above.plot(times[window], scaled[window] - row, color=colour)
        below.plot(row * width + np.arange(width), scaled[window], color=colour)
    above.axvspan(times[frame - reach], times[frame + reach], color="#EEEEEE", zorder=0)
    above.axvline(times[frame], color=report.COLOURS["gold"], linestyle=":", linewidth=1)
    labels = [f"{name.split()[-1].removeprefix('video_')}: {d}" for name, d, _ in traces]
    above.set_yticks(-np.arange(len(traces)), labels)
    above.set(title="Predictions, and one frame's window", xlabel="Time (s)")
    below.set(title="That frame's row of the OA matrix", xlabel="Column", yticks=[])
    below.set_xticks(width * np.arange(0, len(traces) + 1, 2))
    below.grid(axis="x")
    for ax in (above, below):
        ax.margins(x=0)
    report.figure(
        fig,
        "oa-row",
        caption="How one row of the OA matrix is formed. Each trace is scaled to fit",
        alt="Predicted traces, one for each modality and dimension, with a window shaded across "
        "them. Below, the pieces inside the window are laid end to end as one row.",
        source=corpus.source,
        paper=(2015, 4),
    )

# %% [markdown]
# Each prediction is realigned to the ratings' clock before it enters the matrix, since the two
# dimensions have different delays. A window never reaches into another recording: at the ends, the
# first and last predictions are repeated.
#
# ### The OA matrix in NumPy
#
# Call the matrix $Z$. Its entry for frame $t$ and column $(m, d, k)$ is $\tilde{y}^{md}_{t-k}$,
# so building it takes nothing but indexing. We try it on a toy: one simulated recording, two
# modalities and $R = 25$ frames. `lags` holds the delays that the simulator planted.


# %%
def oa_matrix(traces, R):
    """Return Z, of shape (frames, traces * (2R + 1)), for one recording's predicted traces."""
    T = len(traces[0])
    t = np.arange(T)[:, None]  # one row for each frame
    k = np.arange(-R, R + 1)  # one column for each lag, from the future to the past
    source = np.clip(t - k, 0, T - 1)  # the frame that each entry comes from
    return np.hstack([y[source] for y in traces])


small = simulate_recola(seed=run.seed)
small_train, small_dev = small.partition("train"), small.partition("dev")
toy = small_dev.where(lambda recording: recording is small_dev[0])
two, lags, R = ["audio", "video_geometric"], EmotionEffects().lags, 25

toy_stage = FirstStage.per_modality(rvm, two, delay=lags)
predictions = [system.predict(toy) for _, system in toy_stage.fitted_on(small_train)]
Z = oa_matrix([y[d][toy[0].id] for y in predictions for d in dimensions], R)

library = OAFusion(toy_stage, ridge, window=(2 * R + 1) / small.rate).fit(small_train)
assert np.allclose(Z, np.asarray(library.designs(toy)["arousal"]))
print(f"{Z.shape[0]} frames by {Z.shape[1]} columns, equal to the library's matrix")

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(report.WIDTH, 3.4))
piece, block = Z[:500], 2 * R + 1
sns.heatmap(piece, cmap="vlag", center=0, cbar_kws={"label": "Prediction"}, rasterized=True, ax=ax)
ax.vlines(block * np.arange(1, 4), 0, len(piece), color="white", linewidth=3)
blocks = [f"{m}:\n{d}" for m in ("Audio", "Video") for d in dimensions]
ax.set_xticks(block * (np.arange(4) + 0.5), blocks, rotation=0)
ax.set_yticks(ticks := np.arange(0, len(piece), 100), ticks, rotation=0)
ax.set(xlabel=f"{block} lags of each trace", ylabel="Frame")
report.figure(
    fig,
    "oa-matrix",
    caption="The first rows of the toy's OA matrix",
    alt="A heat map in four blocks of columns. Within each block, bands of colour slant down to "
    "the right.",
    source=small.source,
)

# %% [markdown]
# The bands slant because each column is its neighbour, one frame later. The library never stores
# these copies, but hands the regressor the same matrix. Here is the whole scheme.

# %% tags=["hide-input"]
both = ["Arousal and\nvalence\nmodels"] * 4
report.diagram(
    inputs,
    both,
    "OA matrix",
    ["Ridge or RVM"] * 2,
    ["Arousal", "Valence"],
    highlight=["OA matrix"],
    name="oa-fusion",
    caption="Output-associative fusion",
    alt="Each modality predicts both dimensions. All the predictions form one OA matrix, from "
    "which one back end predicts arousal and another valence.",
    paper=(2015, 5),
)

# %% [markdown]
# An RVM starts with one column and adds at most one more at each step, so with this many columns
# its number of steps matters. The paper tunes it for each system, between 10 and 100. `StepSearch`
# runs the RVM once to the largest count, and scores the models along the way on dev.

# %%
back_end = RVMRegressor(**rvm_options)
oa = {"window": settings.oa_window, **stacking}

oa_fusion = report.PaperTable(2015, 5, corpus.source, protocol="paper")
for front, first in front_ends.items():
    oa_fusion[front, "RLR"] = evaluate(OAFusion(first, ridge, **oa), corpus)
    search = StepSearch(OAFusion(first, back_end, **oa), settings.oa_steps, protocol="paper")
    oa_fusion[front, "RVM"] = evaluate(search, corpus)
oa_fusion

# %% [markdown]
# ## Output-associative regression
#
# A front end squeezes hundreds of features into one number, and may lose something. The last
# scheme, {term}`OA regression` or the OA-RVM, gives the back end the features $\mathbf{x}$ as well,
# delayed by the target's $N$ frames:
#
# $$
# \hat{y}_t = b + \mathbf{v}^\top \mathbf{x}_{t-N}
#   + \sum_m \sum_d \sum_{k=-R}^{R} w_{mdk} \, \tilde{y}^{md}_{t-k}.
# $$

# %% tags=["hide-input"]
report.diagram(
    inputs,
    both,
    "OA matrix",
    "Join the features",
    ["RVM"] * 2,
    ["Arousal", "Valence"],
    bypass=[("ECG", "Join the features")],
    highlight=["Join the features"],
    name="oa-regression",
    caption="Output-associative regression",
    alt="As in OA fusion, but the features also bypass the first stage and are joined to the OA "
    "matrix before the two RVMs.",
    paper=(2015, 6),
)

# %%
first_stages = {"1 RVM": joined, "4 SVRs": svrs, "4 RVMs": rvms, "4 SVRs + 4 RVMs": svrs + rvms}
features = {"modalities": modalities, "feature_delays": settings.delay}

searches = {}
oa_regression = report.PaperTable(2015, 6, corpus.source, protocol="paper")
for name, first in first_stages.items():
    system = OARegression(first, back_end, **oa, **features)
    searches[name] = fit_clone(StepSearch(system, settings.oa_steps, protocol="paper"), train, dev)
    oa_regression[name] = score(searches[name].predict(dev), dev)
oa_regression

# %% [markdown]
# The first row has a single front end on the joined features. The next figure shows what the
# search saw. Each score in the table is the highest point of one curve, which is why it is
# optimistic. Where a curve falls, the later steps fitted things that hold only for the training
# speakers.

# %% tags=["hide-input"]
with report.attempt():
    curves = pd.DataFrame(
        {"system": name, "dimension": d, "steps": steps, "ccc": ccc}
        for name, search in searches.items()
        for d in dimensions
        for steps, ccc in search.scores_[d].items()
    )
    fig, axes = plt.subplots(1, 2, figsize=(report.WIDTH, 3.2))
    lines = {"x": "steps", "y": "ccc", "hue": "system", "palette": list(report.PALETTE[2:6])}
    for ax, (d, curve) in zip(axes, curves.groupby("dimension"), strict=True):
        sns.lineplot(curve, **lines, style="system", ax=ax)
        chosen = curve[curve.steps == curve.system.map(lambda name, d=d: searches[name].steps_[d])]
        sns.scatterplot(chosen, **lines, legend=False, ax=ax)
        ax.get_legend().remove()
        ax.set(title=d.capitalize(), xlabel="Back-end steps", ylabel="")
    axes[0].set_ylabel("CCC on dev")
    fig.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    report.figure(
        fig,
        "oa-steps",
        caption="The search over steps for each OA regression system. Dots mark the choices",
        alt="For arousal and valence, four curves of dev CCC against the steps, each with "
        "its highest point marked.",
        source=corpus.source,
    )

# %% [markdown]
# ## What the OA-RVM keeps
#
# The RVM keeps few columns, so we can read it. `columns` describes each column of the design, and
# the RVM's `active_` picks those that it kept. We size each by its weight times its column's
# standard deviation, so that features and predictions can be compared.


# %%
@report.optional
def kept_columns(system, dimension):
    model = system.models_[dimension]
    spread = np.std(system.designs(train)[dimension].columns(model.active_), axis=1)
    kept = system.columns(dimension).iloc[model.active_]
    return kept.assign(weight=model.coef_[model.active_] * spread)


oa_rvm = searches["4 RVMs"]
kept = {d: kept_columns(oa_rvm.system_, d) for d in dimensions}

# %% tags=["remove-cell"]
names = [f"{key}-{d}" for key in ("n", "steps", "lag") for d in dimensions]
with report.attempt("n-columns", "capped", *names):
    report.glue("n-columns", len(oa_rvm.system_.columns("arousal")), ",")
    for d, columns in kept.items():
        own = columns[(columns.kind == d) & (columns.weight > 0)]
        report.glue(f"lag-{d}", -(own.lag @ own.weight) / (own.weight.sum() or 1), "+.1f")
        report.glue(f"n-{d}", len(columns))
        report.glue(f"steps-{d}", oa_rvm.steps_[d])
    capped = [d for d in dimensions if len(kept[d]) > oa_rvm.steps_[d]]
    report.glue("capped", " and ".join(capped) or "neither dimension")

# %% tags=["hide-input"]
with report.attempt():
    largest = max(columns.weight.abs().max() for columns in kept.values())
    rows = [(kind, modality) for kind in (*dimensions, "feature") for modality in modalities]
    half, n = settings.oa_window / 2, len(modalities)

    fig, axes = plt.subplots(1, 2, figsize=(report.WIDTH, 4.2), sharex=True, sharey=True)
    for ax, (dimension, columns) in zip(axes, kept.items(), strict=True):
        for column in columns.itertuples():
            colour = report.COLOURS.get(column.kind, report.PALETTE[2])
            ax.scatter(
                -column.lag,
                rows.index((column.kind, column.source.removeprefix("RVM "))),
                s=8 + 200 * abs(column.weight) / largest,
                edgecolors=colour,
                facecolors=colour if column.weight > 0 else "none",
                alpha=0.75,
            )
        ax.fill_between([-half, half], -0.5, 2 * n - 0.5, color="#F0F0F0", zorder=0)
        ax.axvline(0, color=report.COLOURS["gold"], linestyle=":", linewidth=1, zorder=0.5)
        for edge in (n, 2 * n):
            ax.axhline(edge - 0.5, color="#BBBBBB", linewidth=0.8)
        ax.set(title=f"To predict {dimension}")
        ax.set_xlim(-max(half, *settings.delay.values()) - 0.7, half + 0.7)
    fig.supxlabel("Time from the frame (s)", fontsize=10)
    axes[0].set_yticks(range(len(rows)), [m.removeprefix("video_") for _, m in rows])
    axes[0].set_ylim(len(rows) - 0.3, -0.9)
    groups = axes[1].secondary_yaxis("right")
    kinds = [*(f"predicted\n{d}" for d in dimensions), "features"]
    groups.set_yticks(n * np.arange(3) + (n - 1) / 2, kinds, rotation=90, va="center", ma="center")
    groups.tick_params(length=0)
    groups.spines["right"].set_visible(False)
    report.figure(
        fig,
        "oa-kept",
        caption="The columns that the OA-RVM on four RVMs keeps. Area shows the size of a weight; "
        "hollow circles are negative. The shaded band is the window, with the past on the left. "
        "Features enter at the target's delay, so one modality's circles lie on top of each other",
        alt="For each target dimension, circles mark the kept columns by modality, by kind "
        "(predicted arousal, predicted valence or features) and by time from the frame.",
        source=corpus.source,
    )

# %% [markdown]
# Of {glue:text}`n-columns` columns it keeps {glue:text}`n-arousal` for arousal, after
# {glue:text}`steps-arousal` steps, and {glue:text}`n-valence` for valence, after
# {glue:text}`steps-valence`. Do not take that for sparsity that the RVM found. It cannot hold more
# than one column beyond its number of steps, and it is at that cap for {glue:text}`capped`.
# Neighbouring lags are near copies of each other, so read the pattern and not the exact positions.
#
# Look at where the positive weight sits. On the target's own predictions it is centred
# {glue:text}`lag-arousal` s from the frame for arousal, and {glue:text}`lag-valence` s for valence.
# Weight in the future means that the first stage runs late, and weight in the past that it runs
# early. In other words, the window can *repair a wrong delay*. That matters in the simulated book,
# whose raters do not have the paper's 4 s and 2 s.
#
# ## Which gains are real?
#
# Each comparison below changes the scheme and keeps the front and back ends, on the same resamples
# of the dev speakers.

# %%
gains = report.Table("Paired differences in CCC on dev", corpus.source, "paper")
for front in front_ends:
    for back in ("RLR", "RVM"):
        row = f"OA fusion minus decision ({front}s, then {back})"
        gains[row] = oa_fusion[front, back] - decision[front, back]
for front in front_ends:
    row = f"OA regression minus OA fusion ({front}s, then RVM)"
    gains[row] = oa_regression[f"4 {front}s"] - oa_fusion[front, "RVM"]
gains

# %% tags=["remove-cell"]
claims = {
    "OA fusion minus decision": "oa-beats-decision",
    "OA regression minus OA fusion": "oa-regression-beats-oa-fusion",
}
sides = []
for row in gains.rows:
    comparison, ends = row.removesuffix(")").split(" (")
    for d in dimensions:
        report.evidence(claims[comparison], f"{d}: {ends}", gains[row, d], corpus.source)
        sides.append(report.direction(gains[row, d], "above", "below"))
for side in ("above", "below"):
    report.glue(f"n-{side}", sides.count(side))

# %% [markdown]
# In the paper all twelve of these differences are positive. Of our intervals, {glue:text}`n-above`
# lie wholly above zero and {glue:text}`n-below` wholly below. Remember that an OA system with an
# RVM had its steps tuned on these speakers, and a decision-level one did not. The ridge rows are
# free of that.
#
# The paper credits OA fusion's gain to two things, the window and the other dimension, but always
# adds them together. We can add them one at a time. A window of zero leaves only the other
# dimension, and a first stage that predicts one dimension leaves only the window. Here the back
# end keeps the front ends' step counts, so that no row has more tuning than another.

# %%
parts = report.Table(
    "Gain in CCC over decision-level fusion (SVRs, then RVM)", corpus.source, "paper"
)
for d in dimensions:
    only = {"dimensions": [d]}
    one_dimension = FirstStage.per_modality(svr, modalities, **only, **subsampled)
    for label, system in {
        "The other dimension": OAFusion(svrs, rvm, 0, **only, **stacking),
        "The window": OAFusion(one_dimension, rvm, **only, **oa),
        "Both": OAFusion(svrs, rvm, **only, **oa),
    }.items():
        parts[label, d] = evaluate(system, corpus)[d] - decision["SVR", f"{d} RVM"]
parts["Window minus other dimension"] = parts["The window"] - parts["The other dimension"]
parts

# %% tags=["remove-cell"]
for d in dimensions:
    words = "more than", "less than", "an amount that cannot be told from"
    report.glue(f"part-{d}", report.direction(parts["Window minus other dimension", d], *words))
report.glue("look-ahead", settings.oa_window / 2, ".1f")

# %% [markdown]
# For arousal, the window earns {glue:text}`part-arousal` what the other dimension earns. For
# valence it earns {glue:text}`part-valence` what the other dimension does.
# [The `forrest` chapter](15_forrest.ipynb) compares the four schemes on real people's ratings.
#
# ## Take-aways
#
# - The schemes differ only in what the last regressor sees: features, predictions, a window of
#   predictions, or the window and the features.
# - An OA back end is a bank of learned filters. It can smooth, borrow from the other dimension and
#   repair a delay, and a gain alone does not say which it did.
# - More columns are more ways to fit the training speakers. The RVM's steps hold that in check,
#   and choosing them on dev flatters the dev score.
# - The window looks {glue:text}`look-ahead` s ahead, which a live system must wait for or do
#   without.
#
# ## Exercises
#
# Work on the toy's simulated corpus and its two modalities, so that everything runs in a moment.

# %%
arousal = {"dimensions": ["arousal"], "delay": lags}
two_rvms = FirstStage.per_modality(rvm, two, **arousal)

# %% [markdown]
# **1. Predict.** Give the first stage no delay compensation, then the paper's delays, then the
# planted ones. In which case will OA fusion gain most over decision-level fusion? Will anything be
# left of the gain when the delays are right?

# %% tags=["solution"]
table = report.Table("CCC for arousal on dev", small.source, corner="First-stage delay")
for label, delay in {"None": 0, "The paper's": settings.delay, "The planted": lags}.items():
    first = FirstStage.per_modality(rvm, two, delay=delay)
    plain = evaluate(DecisionFusion(first, rvm, dimensions=["arousal"]), small)["arousal"]
    windowed = evaluate(OAFusion(first, rvm, 4.84, dimensions=["arousal"]), small)["arousal"]
    table[label] = {"Decision level": plain, "OA fusion": windowed, "Gain": windowed - plain}
table

# %% [markdown] tags=["solution"]
# The worse the delay, the more the window gains, because it moves the predictions to where they
# belong. With the right delay, what is left is smoothing and the other dimension. The simulator is
# no evidence about RECOLA, but the lesson carries over: a flexible second stage looks best beside
# a badly set first one, so tune the baseline before you credit the method.

# %% [markdown]
# **2. Change.** The back end learns from predictions of speakers that the front ends have seen.
# The cell below adds a front end that can memorise them: one nearest neighbour, on {term}`ECG`.
# See what weight decision-level fusion gives it. Then make the back end learn from predictions
# that were held out in three folds ({term}`stacking`), and call that fitted system `repaired`.

# %%
from sklearn.neighbors import KNeighborsRegressor

memoriser = KNeighborsRegressor(n_neighbors=1)
with_memoriser = two_rvms + FirstStage.per_modality(memoriser, ["ecg"], stride=0.12, **arousal)
fooled = DecisionFusion(with_memoriser, rvm, dimensions=["arousal"]).fit(small_train)

# %% tags=["answer"]
repaired = None

# %% tags=["check", "hide-input"]
# Check your answer
report.check(
    repaired,
    lambda system: system.stacking_cv == 3 and system.models_["arousal"].coef_[2] < 0.5,
    hint="Keep all three front ends, read help(DecisionFusion), and fit on small_train.",
)

# %% tags=["solution"]
held_out = DecisionFusion(with_memoriser, rvm, dimensions=["arousal"], stacking_cv=3)

table = report.Table("Decision-level fusion with a memoriser", small.source, digits=2)
for label, system in {"In-sample": fooled, "Held-out": held_out.fit(small_train)}.items():
    weights = system.models_["arousal"].coef_
    table[label] = dict(zip(["Audio weight", "Video weight", "ECG weight"], weights, strict=True))
    table[label, "CCC on dev"] = score(system.predict(small_dev), small)["arousal"]
table

# %% [markdown] tags=["solution"]
# In-sample, the memoriser seems almost perfect, so the back end trusts it and drops the useful
# front ends. Held-out predictions show it for what it is. The paper's linear front ends memorise
# far less, but the pull is the same: in-sample stacking favours whichever front end overfits most.

# %% [markdown]
# **3. Build.** A live system may use only the present and the past. Write `live_matrix`, which is
# like `oa_matrix` but has only the lags $k = 0, \dots, R$. Then train an RVM on each of the two
# matrices, from the predictions of `two_rvms`. What does the live one lose?


# %% tags=["answer"]
def live_matrix(traces, R):
    return None


# %% tags=["check", "hide-input"]
# Check your answer
report.check(
    live_matrix([np.array([1.0, 2, 3, 4]), np.array([5.0, 6, 7, 8])], 2),
    [[1, 1, 1, 5, 5, 5], [2, 1, 1, 6, 5, 5], [3, 2, 1, 7, 6, 5], [4, 3, 2, 8, 7, 6]],
    hint="Each trace gives R + 1 columns, the present first. Repeat its first value at the start.",
)

# %% tags=["solution"]
from affectlib.metrics import ccc_score


def past_only(traces, R):
    return np.hstack([oa_matrix([y], R)[:, R:] for y in traces])


def design(build, data):
    outputs = [system.predict(data)["arousal"] for _, system in two_rvms.fitted_on(small_train)]
    return np.vstack([build([y[r.id] for y in outputs], 60) for r in data])


target = np.concatenate([r.rating("arousal") for r in small_train])
gold, speakers = [r.rating("arousal") for r in small_dev], [r.speaker for r in small_dev]
table = report.Table("OA fusion with and without the future", small.source)
for label, build in {"Whole window": oa_matrix, "Live": past_only}.items():
    model = RVMRegressor(30, **rvm_options).fit(design(build, small_train), target)
    predicted = np.split(model.predict(design(build, small_dev)), len(small_dev))
    table[label, "CCC on dev"] = ccc_score(gold, predicted, speakers)
table["Difference"] = table["Live"] - table["Whole window"]
table

# %% [markdown] tags=["solution"]
# Expect it to lose little. With the right delay, the future half of the window only helps to
# smooth. And even that could be won back: the first stage is holding its predictions back by the
# raters' delay, so it already has about that much of the "future" in hand. A live system that must
# keep up with the *speaker*, not the raters, has no such slack.
