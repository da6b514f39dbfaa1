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
# The voice says more about arousal and the face more about valence, and each fails at different
# moments. {cite:t}`huang2015` combine them in four ways, each built on the one before. The last
# two are *output-associative*: a second regressor reads a few seconds of the first ones'
# predictions, of both dimensions.
#
# You will learn
#
# - what feature-level, decision-level and output-associative (OA) fusion each let a regressor see;
# - how the OA matrix is built, and which of its thousand columns an RVM keeps;
# - how to take a gain apart, and find out which ingredient earned it.

# %% tags=["parameters"]
options = {}  # `affectlib build` passes your corpus folders here

# %%
from itertools import product

import matplotlib.pyplot as plt
import numpy as np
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
from affectlib.errors import MissingInputError
from affectlib.evaluation import evaluate, score

run = report.start(**options)
corpus = run.emotion_corpus(2015)
settings = report.settings("emotion_2015")
corpus, modalities = report.usable_modalities(corpus, settings.modalities)
train, dev = corpus.partition("train"), corpus.partition("dev")

# %% [markdown]
# ## The parts
#
# The regressors and delays are those of [the previous chapter](04_annotation_delay.ipynb). The
# authors chose them on dev, and chose each OA system's number of RVM steps there too. We do as they
# did, under the `paper` protocol, so the scores here are optimistic. [A later
# chapter](19_selection_effects.ipynb) measures by how much.
#
# A `FirstStage` is a set of systems that remember their fits. The twelve two-stage systems of the
# paper's tables share these three, so each front end is trained once.

# %%
dimensions = list(settings.delay)
svr = {name: linear_svr(C, settings.svr_epsilon) for name, C in settings.svr_c.items()}
rvm = {
    name: RVMRegressor(max_iter=steps, fit_intercept=settings.fit_intercept)
    for name, steps in settings.rvm_steps.items()
}
compensated = {"delay": settings.delay, "realign": settings.realign}
subsampled = {"stride": settings.svr_stride, **compensated}

joined = FirstStage({"RVM": FeatureFusion(rvm, modalities, **compensated)})
svrs = FirstStage.per_modality(svr, modalities, "SVR", **subsampled)
rvms = FirstStage.per_modality(rvm, modalities, "RVM", **compensated)

# %% [markdown]
# ## Feature-level fusion
#
# The simplest scheme joins the modalities' features into one vector for one regressor.

# %% tags=["hide-input"]
inputs = ["Audio", "Appearance", "Geometry", "ECG"]
report.diagram(
    inputs,
    "Join the\nfeatures",
    "SVR or\nRVM",
    "Arousal or\nvalence",
    highlight=["Join the\nfeatures"],
    name="feature-fusion",
    caption="Feature-level fusion",
    alt="Four modalities are joined and go to one regressor, which predicts one dimension.",
    paper=(2015, 2),
)

# %% [markdown]
# Is that better than the best single modality? The paper says so. It also says that audio alone
# does about as well for arousal, and that skin conductance (EDA) adds nothing, but it prints none
# of these comparisons. Here they are, with the delay compensated.

# %%
alone = report.Table("An RVM on each modality, and on all (CCC on dev)", corpus.source, "paper")
for modality in modalities:
    with alone.attempt(modality):
        alone[modality] = evaluate(rvms[f"RVM {modality}"], corpus)
with alone.attempt("All joined", "All minus the best one", "Audio minus all"):
    best = {d: alone[alone.best(d), d] for d in dimensions}
    alone["All joined"] = evaluate(joined["RVM"], corpus)
    alone["All minus the best one"] = {d: alone["All joined", d] - best[d] for d in dimensions}
    if "audio" not in modalities:
        raise MissingInputError("audio features")
    alone["Audio minus all"] = {d: alone["audio", d] - alone["All joined", d] for d in dimensions}
with alone.attempt("Loss from adding EDA"):
    with_eda = evaluate(FeatureFusion(rvm, [*modalities, "eda"], **compensated), corpus)
    alone["Loss from adding EDA"] = {d: alone["All joined", d] - with_eda[d] for d in dimensions}
alone

# %% tags=["remove-cell"]
for claim, row, claimed_for in [
    ("fusion-beats-one-modality", "All minus the best one", dimensions),
    ("audio-suffices-for-arousal", "Audio minus all", ["arousal"]),
    ("eda-does-not-help", "Loss from adding EDA", dimensions),
]:
    with report.attempt():
        for d in claimed_for:
            report.evidence(claim, f"{d}: feature-level RVM", alone[row, d], corpus.source)

# %% [markdown]
# The last three rows are paired differences, one for each statement. The paper is right where the
# first is above zero, the second is near zero for arousal, and the third is not below zero.
#
# ## Decision-level fusion
#
# Now give each modality $m$ a regressor of its own, a *front end*. A second regressor, the *back
# end*, weighs their predictions $\tilde{y}^m$ of the same dimension at the same frame:
#
# $$ \hat{y}_t = b + \sum_m w_m \, \tilde{y}^m_t. $$

# %% tags=["hide-input"]
report.diagram(
    inputs,
    ["SVR or RVM"] * 4,
    "Ridge\nor RVM",
    "Arousal or\nvalence",
    highlight=["Ridge\nor RVM"],
    name="decision-fusion",
    caption="Decision-level fusion",
    alt="Each of four modalities has its own regressor. A ridge or RVM back end combines the four "
    "predictions.",
    paper=(2015, 3),
)

# %% [markdown]
# The four predictions all aim at one target, so they are correlated, and plain least squares could
# give them large weights that cancel. The paper therefore uses an RVM or regularised linear
# regression (RLR, which is ridge regression). The back end learns from the front ends' predictions
# of their own training speakers; the second exercise questions that.

# %%
front_ends = {"SVR": svrs, "RVM": rvms}
ridge = Ridge(alpha=settings.ridge_alpha)
stacking = {"stacking_cv": settings.stacking_folds or None}

decision = report.PaperTable(2015, 4, corpus.source, protocol="paper")
for front, first in front_ends.items():
    with decision.attempt(front):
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
# RECOLA's training ratings, by the paper), so a prediction of one says something about the other.
#
# OA fusion {cite:p}`nicolaou2012` hands both to the back end: every modality's prediction of every
# dimension $d$, from $R$ frames ago to $R$ frames ahead.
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

    fig, (above, below) = plt.subplots(2, figsize=(7, 4.8), height_ratios=(3.2, 1))
    for row, (_, dimension, trace) in enumerate(traces):
        colour = report.COLOURS[dimension]
        scaled = (trace - trace[shown].mean()) / (np.ptp(trace[shown]) or 1)
        above.plot(times[shown], scaled[shown] - row, color=colour, alpha=0.4, linewidth=1)
        above.plot(times[window], scaled[window] - row, color=colour)
        below.plot(row * width + np.arange(width), scaled[window], color=colour)
    above.axvspan(times[frame - reach], times[frame + reach], color="#EEEEEE", zorder=0)
    above.axvline(times[frame], color=report.COLOURS["gold"], linestyle=":", linewidth=1)
    labels = [f"{name.removeprefix('RVM ')}: {dimension}" for name, dimension, _ in traces]
    above.set_yticks(-np.arange(len(traces)), labels, fontsize=9)
    above.set(title="First-stage predictions, and one frame's window", xlabel="Time (s)")
    below.set(title="That frame's row of the OA matrix", xlabel="Column", yticks=[])
    below.set_xticks(width * np.arange(len(traces) + 1))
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

# %% tags=["hide-input"]
both = ["Arousal and\nvalence models"] * 4
report.diagram(
    inputs,
    both,
    "OA\nmatrix",
    ["Ridge or RVM"] * 2,
    ["Arousal", "Valence"],
    highlight=["OA\nmatrix"],
    name="oa-fusion",
    caption="Output-associative fusion",
    alt="Each modality predicts both dimensions. All the predictions form one OA matrix, from "
    "which one back end predicts arousal and another valence.",
    paper=(2015, 5),
)

# %% [markdown]
# An RVM adds at most one column a step, so with this many columns its number of steps matters. The
# paper tunes it for each system, between 10 and 100. `StepSearch` runs the RVM once to 100 steps,
# and scores the models along the way on dev.

# %%
back_end = RVMRegressor(fit_intercept=settings.fit_intercept)
oa = {"window": settings.oa_window, **stacking}

oa_fusion = report.PaperTable(2015, 5, corpus.source, protocol="paper")
for front, first in front_ends.items():
    with oa_fusion.attempt(front):
        oa_fusion[front, "RLR"] = evaluate(OAFusion(first, ridge, **oa), corpus)
        search = StepSearch(OAFusion(first, back_end, **oa), settings.oa_steps, protocol="paper")
        oa_fusion[front, "RVM"] = evaluate(search, corpus)
oa_fusion

# %% [markdown]
# ## Output-associative regression
#
# A front end squeezes hundreds of features into one number, and may lose something. The last
# scheme, the OA-RVM, gives the back end the features $\mathbf{x}$ as well, delayed by the target's
# $N$ frames:
#
# $$
# \hat{y}_t = b + \mathbf{v}^\top \mathbf{x}_{t-N}
#   + \sum_m \sum_d \sum_{k=-R}^{R} w_{mdk} \, \tilde{y}^{md}_{t-k}.
# $$

# %% tags=["hide-input"]
report.diagram(
    inputs,
    both,
    "OA\nmatrix",
    "Join the\nfeatures",
    ["RVM"] * 2,
    ["Arousal", "Valence"],
    bypass=[("ECG", "Join the\nfeatures")],
    highlight=["Join the\nfeatures"],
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
    with oa_regression.attempt(name):
        system = OARegression(first, back_end, **oa, **features)
        searches[name] = StepSearch(system, settings.oa_steps, protocol="paper").fit(train, dev=dev)
        oa_regression[name] = score(searches[name].predict(dev), dev)
oa_regression

# %% [markdown]
# The first row has a single front end on the joined features. The next figure shows what the
# search saw. Each score in the table is the highest point of one curve, which is why it is
# optimistic. Where a curve falls, the later steps fitted things that hold only for the training
# speakers.

# %% tags=["hide-input"]
with report.attempt():
    oa_regression["1 RVM", "arousal"]  # says so if the row needs an input
    fig, axes = plt.subplots(1, 2, figsize=(7, 3))
    for ax, dimension in zip(axes, dimensions, strict=True):
        styles = zip(report.PALETTE[2:], ("-", "--", "-.", ":"), strict=False)
        for (name, search), (colour, line) in zip(searches.items(), styles, strict=False):
            curve, steps = search.scores_[dimension], search.steps_[dimension]
            ax.plot(curve, line, color=colour, label=name)
            ax.plot(steps, curve[steps], "o", color=colour)
        ax.set(title=dimension.capitalize(), xlabel="Steps of the back-end RVM")
    axes[0].set_ylabel("CCC on dev")
    fig.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    report.figure(
        fig,
        "oa-steps",
        caption="The search over steps for each OA regression system. Dots mark the choices",
        alt="For arousal and valence, four curves of dev CCC against 10 to 100 steps, each with "
        "its highest point marked.",
        source=corpus.source,
    )

# %% [markdown]
# ## What the OA-RVM keeps
#
# Because the RVM is sparse, we can read it. `columns` describes each column of the design, and the
# RVM's `active_` picks those that it kept. We size each by its weight times its column's standard
# deviation, so that features and predictions can be compared.


# %%
def kept_columns(system, dimension):
    model = system.models_[dimension]
    spread = np.std(system.designs(train)[dimension].columns(model.active_), axis=1)
    kept = system.columns(dimension).iloc[model.active_]
    return kept.assign(weight=model.coef_[model.active_] * spread)


# %% tags=["hide-input"]
with report.attempt("n-columns", "n-arousal", "n-valence", "arousal-lag", "valence-lag"):
    oa_regression["4 RVMs", "arousal"]  # says so if the row needs an input
    system = searches["4 RVMs"].system_
    kept = {dimension: kept_columns(system, dimension) for dimension in dimensions}
    largest = max(table.weight.abs().max() for table in kept.values())
    kinds = {**{d: f"predicted {d}" for d in dimensions}, "feature": "features"}
    rows = [(kind, modality) for kind in kinds for modality in modalities]

    fig, axes = plt.subplots(1, 2, figsize=(7, 4.4), sharex=True, sharey=True)
    for ax, (dimension, table) in zip(axes, kept.items(), strict=True):
        for column in table.itertuples():
            colour = report.COLOURS.get(column.kind, report.PALETTE[2])
            ax.scatter(
                -column.lag,
                rows.index((column.kind, column.source.removeprefix("RVM "))),
                s=8 + 260 * abs(column.weight) / largest,
                edgecolors=colour,
                facecolors=colour if column.weight > 0 else "none",
                alpha=0.75,
            )
        half, n = settings.oa_window / 2, len(modalities)
        ax.fill_between([-half, half], -0.5, 2 * n - 0.5, color="#F0F0F0", zorder=0)
        ax.axvline(0, color=report.COLOURS["gold"], linestyle=":", linewidth=1, zorder=0.5)
        for edge in (n, 2 * n):
            ax.axhline(edge - 0.5, color="#BBBBBB", linewidth=0.8)
        ax.set(title=f"To predict {dimension}", xlabel="Time from the frame (s)")
        ax.set_xlim(-max(half, *settings.delay.values()) - 0.7, half + 0.7)
        own = table[(table.kind == dimension) & (table.weight > 0)]
        centre = -(own.lag @ own.weight) / own.weight.sum() if len(own) else 0.0
        report.glue(f"{dimension}-lag", centre, "+.1f")
        report.glue(f"n-{dimension}", len(table))
    axes[0].set_yticks(range(len(rows)), [modality for _, modality in rows], fontsize=9)
    axes[0].set_ylim(len(rows) - 0.3, -0.9)
    groups = axes[1].secondary_yaxis("right")
    groups.set_yticks(
        n * np.arange(3) + (n - 1) / 2, [k.replace(" ", "\n") for k in kinds.values()]
    )
    groups.tick_params(length=0, labelsize=9)
    groups.spines["right"].set_visible(False)
    report.glue("n-columns", len(system.columns("arousal")), ",")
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
# Of {glue:text}`n-columns` columns it keeps {glue:text}`n-arousal` for arousal and
# {glue:text}`n-valence` for valence. Neighbouring lags are near copies of each other, so read the
# pattern and not the exact positions.
#
# Look at where the positive weight sits. On the target's own predictions it is centred
# {glue:text}`arousal-lag` s from the frame for arousal, and {glue:text}`valence-lag` s for valence.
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
for front, back, d in product(front_ends, ("RLR", "RVM"), dimensions):
    with gains.attempt(row := f"OA fusion minus decision ({front}s, then {back})"):
        gains[row, d] = oa_fusion[front, f"{d} {back}"] - decision[front, f"{d} {back}"]
        case = f"{d}: {front}s, then {back}"
        report.evidence("oa-beats-decision", case, gains[row, d], corpus.source)
for front, d in product(front_ends, dimensions):
    with gains.attempt(row := f"OA regression minus OA fusion ({front}s, then RVM)"):
        gains[row, d] = oa_regression[f"4 {front}s", d] - oa_fusion[front, f"{d} RVM"]
        case = f"{d}: {front}s, then RVM"
        report.evidence("oa-regression-beats-oa-fusion", case, gains[row, d], corpus.source)
gains

# %% [markdown]
# In the paper all twelve of these differences are positive. Among ours, trust those whose interval
# excludes zero, and remember that an OA system with an RVM had its steps tuned on these speakers
# and a decision-level one did not. The ridge rows are free of that.
#
# The paper credits OA fusion's gain to two things, the window and the other dimension, but always
# adds them together. We can add them one at a time. A window of zero leaves only the other
# dimension, and a first stage that predicts one dimension leaves only the window. Here the back
# end keeps the front ends' 30 and 40 steps, so that no row has more tuning than another.

# %%
parts = report.Table(
    "Gain in CCC over decision-level fusion (SVRs, then RVM)", corpus.source, "paper"
)
with parts.attempt("The other dimension", "The window", "Both"):
    for d in dimensions:
        base, only = decision["SVR", f"{d} RVM"], {"dimensions": [d]}
        one_dimension = FirstStage.per_modality(svr, modalities, **only, **subsampled)
        for label, system in {
            "The other dimension": OAFusion(svrs, rvm, 0, **only, **stacking),
            "The window": OAFusion(one_dimension, rvm, **only, **oa),
            "Both": OAFusion(svrs, rvm, **only, **oa),
        }.items():
            parts[label, d] = evaluate(system, corpus)[d] - base
parts

# %% tags=["remove-cell"]
with report.attempt("arousal-part", "valence-part"):
    for d in dimensions:
        window_wins = parts["The window", d].value > parts["The other dimension", d].value
        report.glue(f"{d}-part", "the window" if window_wins else "the other dimension")

# %% [markdown]
# On this data {glue:text}`arousal-part` earns the larger share for arousal, and
# {glue:text}`valence-part` does for valence. [The `forrest` chapter](15_forrest.ipynb) compares the
# four schemes on real people's ratings.
#
# ## Take-aways
#
# - The schemes differ only in what the last regressor sees: features, predictions, a window of
#   predictions, or the window and the features.
# - An OA back end is a bank of learned filters. It can smooth, borrow from the other dimension and
#   repair a delay, and a gain alone does not say which it did.
# - More columns are more ways to fit the training speakers. The RVM's steps hold that in check,
#   and choosing them on dev flatters the dev score.
# - The window looks 2.4 s ahead, which a live system must wait for or do without.
#
# ## Exercises
#
# Work on a small simulated corpus and two modalities, so that everything runs in a moment. `lags`
# holds the delays that the simulator planted.

# %%
small = simulate_recola(seed=run.seed)
small_train, small_dev = small.partition("train"), small.partition("dev")
two, lags = ["audio", "video_geometric"], EmotionEffects().lags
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
# To `two_rvms` add a front end that can memorise them, a `KNeighborsRegressor` with one
# neighbour, on ECG. What weight does decision-level fusion give it? Then set `stacking_cv=3`, so
# that the back end learns from held-out predictions.

# %% tags=["solution"]
from sklearn.neighbors import KNeighborsRegressor

memoriser = KNeighborsRegressor(n_neighbors=1)
with_memoriser = two_rvms + FirstStage.per_modality(memoriser, ["ecg"], stride=0.12, **arousal)

table = report.Table("Decision-level fusion with a memoriser", small.source, digits=2)
for label, folds in {"In-sample": None, "Held-out": 3}.items():
    system = DecisionFusion(with_memoriser, rvm, dimensions=["arousal"], stacking_cv=folds)
    system.fit(small_train)
    weights = system.models_["arousal"].coef_
    table[label] = dict(zip(["Audio weight", "Video weight", "ECG weight"], weights, strict=True))
    table[label, "CCC on dev"] = score(system.predict(small_dev), small)["arousal"]
table

# %% [markdown] tags=["solution"]
# In-sample, the memoriser seems almost perfect, so the back end trusts it and drops the useful
# front ends. Held-out predictions show it for what it is. The paper's linear front ends memorise
# far less, but the pull is the same: in-sample stacking favours whichever front end overfits most.

# %% [markdown]
# **3. Build.** Make the OA matrix yourself for `two_rvms`, with NumPy's
# `sliding_window_view`, and check it against `np.asarray(system.designs(corpus)["arousal"])`. Then
# make a live version, which may use only the present and the past. What does it lose?

# %% tags=["solution"]
from numpy.lib.stride_tricks import sliding_window_view

from affectlib.metrics import ccc_score

reach = 60  # frames on either side, in a window of 4.84 s


def oa_matrix(data, lookahead):
    outputs = [system.predict(data)["arousal"] for _, system in two_rvms.fitted_on(small_train)]

    def windows(trace):  # one row a frame, from the furthest future to the furthest past
        padded = np.pad(trace, (reach, lookahead), mode="edge")
        return sliding_window_view(padded, reach + lookahead + 1)[:, ::-1]

    return np.block([[windows(traces[r.id]) for traces in outputs] for r in data])


library = OAFusion(two_rvms, rvm, 4.84, dimensions=["arousal"]).fit(small_train)
assert np.allclose(oa_matrix(small_dev, reach), np.asarray(library.designs(small_dev)["arousal"]))

target = np.concatenate([r.rating("arousal") for r in small_train])
gold, speakers = [r.rating("arousal") for r in small_dev], [r.speaker for r in small_dev]
table = report.Table("OA fusion with and without the future", small.source)
for label, lookahead in {"Whole window": reach, "Live": 0}.items():
    model = RVMRegressor(max_iter=30).fit(oa_matrix(small_train, lookahead), target)
    predicted = np.split(model.predict(oa_matrix(small_dev, lookahead)), len(small_dev))
    table[label, "CCC on dev"] = ccc_score(gold, predicted, speakers)
table["Difference", "CCC on dev"] = (
    table["Live", "CCC on dev"] - table["Whole window", "CCC on dev"]
)
table

# %% [markdown] tags=["solution"]
# Expect it to lose little. With the right delay, the future half of the window only helps to
# smooth. And even that could be won back: the first stage is holding its predictions back by the
# raters' delay, so it already has about that much of the "future" in hand. A live system that must
# keep up with the *speaker*, not the raters, has no such slack.
