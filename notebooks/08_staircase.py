# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Staircase regression
#
# "What is this speaker's {term}`arousal`, from −1 to 1?" is a hard question. "Is it above the
# median?" is an easier one. {cite:t}`huang2016` ask a ladder of easy questions, one classifier to
# each, and turn the answers back into a rating. They call it RVM staircase regression,
# {term}`RVM-SR`.
#
# You will learn
#
# - how the 2016 pipeline differs from that of 2015, and what delay each {term}`modality` needs
#   (Table 6);
# - why a sum of yes-or-no probabilities is a regression, and what it gains over a straight line
#   (Table 7);
# - whether it still helps inside {term}`output-associative regression <OA regression>` (Table 8);
# - how much of a {term}`dev` score is owed to post-processing that was fitted on dev.
#
# The chapter builds on those about the {term}`RVM` ([chapter](03_rvm.ipynb)),
# {term}`annotation delay` ([chapter](04_annotation_delay.ipynb)) and [fusion](05_fusion.ipynb).

# %% tags=["parameters", "slow"]
options = {}  # `affectlib build` passes your corpus folders here

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from sklearn.frozen import FrozenEstimator

from affectlib import RVMClassifier, RVMRegressor, StaircaseRegressor, ccc, report
from affectlib.datasets import EmotionEffects, simulate_recola
from affectlib.emotion import (
    Calibrated,
    FeatureFusion,
    FirstStage,
    OARegression,
    StepSearch,
    delay_scores,
    scale_by_speaker,
)
from affectlib.errors import MissingInputError
from affectlib.evaluation import evaluate, fit_clone, score
from affectlib.features import add_audio_features

run = report.start(**options)
settings = report.settings("emotion_2016")
unscaled = run.emotion_corpus(2016).partition("train", "dev")

# Where the corpus lacks an input, these return "needs ..." and the rest of the chapter runs.
evaluate, fit_clone, score = map(report.optional, (evaluate, fit_clone, score))

# %% [markdown]
# ## The 2016 pipeline

# %% tags=["hide-input"]
report.diagram(
    ["eGeMAPS", "ComParE", "Appearance", "Geometry"],
    ["Delay", "Delay", "Scale by\nspeaker,\nthen delay", "Scale by\nspeaker,\nthen delay"],
    "Join",
    "Select frames",
    "RVM, RVM-SR\nor OA form",
    "Centre and scale",
    highlight=["RVM, RVM-SR\nor OA form"],
    name="pipeline-2016",
    caption="The 2016 emotion system. Selecting frames is optional, and applies to training alone. "
    "Only arousal is centred and scaled.",
    alt="Two audio and two video feature sets are each delayed, the video sets after scaling by "
    "speaker. They are joined, frames are selected, a regressor is fitted, and its output is "
    "centred and scaled.",
    paper=(2016, 2),
)

# %% [markdown]
# Four things have changed since 2015.
#
# 1. **Features.** Physiology is dropped. The challenge's 88 audio ({term}`eGeMAPS`), 168 appearance
#    and 632 geometric columns now come in one version for arousal and one for {term}`valence`. The
#    authors add 650 of their own: five {term}`functionals <Functional>` of 130 {term}`ComParE`
#    descriptors over a 2 s window.
# 2. **Scaling by speaker.** Appearance features, and for arousal the geometric ones too, are
#    stretched to [0, 1] within each speaker, to remove what is merely the shape of a face. This
#    uses no ratings, but it does need the whole recording, so it could not run live.
# 3. **A delay for each modality.** The features are delayed, in training and in prediction alike.
#    No filter smooths the output.
# 4. **Post-processing.** Arousal predictions are centred and scaled to match the ratings
#    ({term}`calibration`).
#
# A copy that lacks one of the four feature sets runs on the others. A note then says so here, and
# every caption calls the release incomplete.

# %%
try:
    unscaled = add_audio_features(unscaled, "compare", settings.compare_window)
except MissingInputError as lack:
    report.note(f"Going on without ComParE, which {lack}.")
corpus = scale_by_speaker(unscaled, settings.speaker_scaled)
corpus, modalities = report.usable_modalities(corpus, settings.modalities)
source = corpus.source
train, dev = map(report.optional(corpus.partition), ("train", "dev"))

# %% [markdown]
# The paper's tables score by {term}`CCC`, and follow the `paper` {term}`protocol`. **Three things
# are tuned on the dev speakers who are then scored**: the delays, the number of RVM steps, and the
# centring and scaling of arousal. The scores are therefore optimistic, and their
# {term}`intervals <Bootstrap interval>` do not allow for it. This wrapper does the last two. The
# folded table after it lists every setting and its origin.


# %%
@report.optional
def tuned_on_dev(system):
    """Choose the steps on dev, then centre and scale arousal on dev."""
    search = StepSearch(system, settings.steps, protocol="paper")
    return Calibrated(search, settings.calibrated, method=settings.calibration, protocol="paper")


# %% tags=["hide-output"]
settings

# %% [markdown]
# ## A delay for each modality
#
# Each modality is tried alone in a {term}`delay sweep`, with a fixed number of RVM steps. For this
# table we train on ratings moved earlier, and shift the predictions back (`realign="shift"`). That
# pairs features with ratings just as delaying the features does, except in each recording's first
# seconds, and it lets the sweep's fits share their passes over the data. The best delay then gets
# the usual tuning.

# %%
grid = np.arange(0, settings.sweep["longest"] + 0.01, settings.sweep["step"])
dimensions, rules = list(settings.n_classes), settings.rvm_rules
first_rvm = RVMRegressor(settings.first_stage_steps, rules=rules)
rvm = RVMRegressor(rules=rules)  # its steps are left to the search


@report.optional
def alone(modality, corpus, dimensions):
    """Return one modality's sweep, its best delays, and its scores at those delays."""
    chosen = {"modalities": [modality], "dimensions": dimensions, "realign": "shift"}
    sweep = delay_scores(corpus, first_rvm, grid, **chosen)
    best = {d: max(scores, key=lambda delay: scores[delay].value) for d, scores in sweep.items()}
    system = tuned_on_dev(FeatureFusion(rvm, delay=best, **chosen))
    return {"sweep": sweep, "delay": best, "CCC": evaluate(system, corpus)}


table6 = report.PaperTable(2016, 6, source, protocol="paper")
row_of = dict(zip(settings.modalities, table6.rows, strict=True))
found = {row: alone(modality, corpus, dimensions) for modality, row in row_of.items()}
for row, result in found.items():
    table6[row, "delay"], table6[row, "CCC"] = result["delay"], result["CCC"]
table6

# %% tags=["hide-input"]
curves = pd.DataFrame(
    {"modality": row, "dimension": d, "delay": delay, "ccc": value.value}
    for row, result in found.items()
    if not isinstance(result, report.Missing)
    for d, sweep in result["sweep"].items()
    for delay, value in sweep.items()
)
if len(curves):
    fig, axes = plt.subplots(1, 2, figsize=(report.WIDTH, 3.4), sharey=True)
    colours = list(report.PALETTE[2 : 2 + curves.modality.nunique()])
    lines = {"x": "delay", "y": "ccc", "hue": "modality", "palette": colours}
    for ax, (d, curve) in zip(axes, curves.groupby("dimension"), strict=True):
        sns.lineplot(curve, **lines, style="modality", ax=ax)
        peaks = curve.loc[curve.groupby("modality", sort=False).ccc.idxmax()]
        sns.scatterplot(peaks, **lines, legend=False, ax=ax)
        ax.get_legend().remove()
        ax.set(title=d.capitalize(), xlabel="Delay (s)", ylabel="CCC on dev")
    fig.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    report.figure(
        fig,
        "modality-delays",
        caption="Each modality's sweep, before the steps are tuned and before post-processing. "
        "Dots show the best delays.",
        alt="CCC against delay for each modality, in one panel for arousal and one for valence.",
        source=source,
    )

# %% [markdown]
# Read the curves before you trust the dots. Where a top is flat, neighbouring delays score alike,
# and which of them wins is luck. The simulator plants one delay for each dimension, the same in
# every modality, so on simulated data any difference between the rows' delays is of that kind. On
# the 2015 release of {term}`RECOLA` and its plain download, the eGeMAPS row holds that release's
# own audio features.
#
# Three of the paper's video scores are above the organisers', and it credits scaling by speaker.
# But the organisers used another regressor, and no table varies the scaling alone. This one does.
# Each gain is a {term}`paired difference`: it resamples the same speakers for both systems, and an
# interval that includes zero leaves the comparison open.

# %%
scaling = report.Table("Video with and without scaling by speaker (CCC on dev)", source, "paper")
for modality in ("video_appearance", "video_geometric"):
    scaled_for = [d for d in dimensions if modality in settings.speaker_scaled[d]]
    without = alone(modality, unscaled, scaled_for)["CCC"]
    for d in scaled_for:
        row, scaled = f"{row_of[modality]}, {d}", table6[row_of[modality], f"{d} CCC"]
        scaling[row] = {"Scaled": scaled, "Unscaled": without[d], "Gain": scaled - without[d]}
scaling

# %% tags=["remove-cell"]
for row in scaling.rows:
    modality, d = row.rsplit(", ", 1)
    report.evidence("speaker-scaling-helps", f"{d}, {modality}", scaling[row, "Gain"], source)
sides = [report.direction(scaling[row, "Gain"], "helps", "hurts") for row in scaling.rows]
for side in ("helps", "hurts"):
    report.glue(f"scaling-{side}", sides.count(side))

# %% [markdown]
# Here scaling clearly helps in {glue:text}`scaling-helps` of the rows, and clearly hurts in
# {glue:text}`scaling-hurts`. It is a trade. It removes the differences between faces, and with them
# any real difference in mood between speakers. It also rests on two {term}`frames <Frame>`, the
# least and the greatest, so one lost face can set the range.
#
# From here on all modalities are joined, and each block of features is delayed. We take the delays
# that the paper prints, so that this chapter and the next two describe one system.

# %%
delays = {
    d: {**settings.feature_delays[d], "video": settings.plain_video_delay} for d in dimensions
}
inputs = {"modalities": modalities, "dimensions": dimensions, "feature_delays": delays}

# %% [markdown]
# ## From classifiers to a regressor
#
# Cut the training ratings at equal percentiles into $N$ classes. The paper takes 10 for arousal and
# 20 for valence. Each of the $N - 1$ thresholds $\theta_n$ splits the frames into a low class and a
# high one.

# %% tags=["hide-input"]
with report.attempt():
    ratings = np.concatenate([r.rating("arousal") for r in train])
    thresholds = np.quantile(ratings, np.arange(1, 10) / 10)
    fig, (top, ax) = plt.subplots(
        2, figsize=(report.WIDTH, 3.9), sharex=True, height_ratios=[1, 2.2]
    )
    sns.histplot(ratings, bins=40, color="#CCCCCC", linewidth=0, ax=top)
    for threshold in thresholds:
        top.axvline(threshold, color=report.COLOURS["gold"], linewidth=0.7)
    top.set_ylabel("Frames")
    levels, low, high = np.arange(1, 10), ratings.min(), ratings.max()
    ax.barh(levels, thresholds - low, left=low, color=report.PALETTE[5], label="Low class")
    ax.barh(levels, high - thresholds, left=thresholds, color=report.PALETTE[1], label="High class")
    ax.set(xlabel="Arousal rating", ylabel="Classifier", yticks=levels)
    fig.legend(loc="outside lower center", ncols=2)
    report.figure(
        fig,
        "staircase-classes",
        caption="The staircase. Nine thresholds cut the training ratings into ten equal parts "
        "(top), and each defines one classifier's two classes (bottom).",
        alt="A histogram of arousal cut by nine lines. Below it, nine bars are each split into a "
        "low and a high part at a rising threshold, so that the splits form a staircase.",
        source=source,
        paper=(2016, 3),
    )

# %% [markdown]
# An RVM classifier at each threshold picks its own few features and gives a probability. An RVM
# regressor then weighs the probabilities:
#
# $$
# \begin{aligned}
# p_n(\mathbf{x}) &= \frac{1}{1 + e^{-(\mathbf{w}_n^\top \mathbf{x} + b_n)}}
# \approx P(y > \theta_n \mid \mathbf{x}), \\
# \hat y &= v_0 + \sum_{n=1}^{N-1} v_n\, p_n(\mathbf{x}).
# \end{aligned}
# $$
#
# Why should that work? Because the mean of a rating that cannot fall below $y_{\min}$ *is* a sum of
# such probabilities:
#
# $$
# \mathrm{E}[y \mid \mathbf{x}] = y_{\min} + \int_{y_{\min}}^{\infty} P(y > \theta \mid \mathbf{x})
# \, d\theta .
# $$
#
# The staircase samples the integrand at $N - 1$ places, and $v_n$ is the height of each stair.
# Every classifier is linear, yet their sum can bend.
#
# ### The staircase in NumPy
#
# We take the RVM classifier and regressor as given, and build the rest. The toy has one feature,
# and a rating that levels off at both ends.


# %%
def fit_staircase(X, y, N):
    """Return the function that predicts a rating, for X of shape (frames, features)."""
    theta = np.sort(y)[np.arange(1, N) * len(y) // N - 1]  # the top of each class but the last
    classifiers = [RVMClassifier(30, rules=rules).fit(X, y > theta_n) for theta_n in theta]
    W = np.vstack([classifier.coef_ for classifier in classifiers])  # thresholds by features
    b = np.hstack([classifier.intercept_ for classifier in classifiers])

    def p(X):
        return 1 / (1 + np.exp(-(X @ W.T + b)))  # frames by thresholds

    regressor = RVMRegressor(30, rules=rules).fit(p(X), y)
    v_0, v = regressor.intercept_, regressor.coef_
    return lambda X: v_0 + p(X) @ v


rng = np.random.default_rng(0)
x = rng.uniform(-3, 3, (600, 1))
y = 0.5 * np.tanh(1.2 * x[:, 0]) + 0.04 * rng.standard_normal(600)
y_hat = fit_staircase(x, y, N=10)(x)

stairs = StaircaseRegressor(n_classes=10, max_iter=30, rules=rules).fit(x, y)
assert np.allclose(y_hat, stairs.predict(x), atol=1e-6)

line = RVMRegressor(rules=rules).fit(x, y)
print(f"CCC {ccc(y, y_hat):.3f}, as the library's. A straight line: {ccc(y, line.predict(x)):.3f}")


# %% tags=["hide-input"]
def draw_toy(n_classes):
    toy = StaircaseRegressor(n_classes, max_iter=30, rules=rules).fit(x, y)
    across = np.linspace(-3, 3, 300)[:, None]
    fig, (left, right) = plt.subplots(1, 2, figsize=(report.WIDTH, 2.8))
    shades = plt.get_cmap()(np.linspace(0, 0.9, n_classes - 1))
    for curve, shade in zip(toy.transform(across).T, shades, strict=True):
        left.plot(across, curve, color=shade)
    left.set(title="The classifiers", xlabel="Feature", ylabel="P(above threshold)")
    left.set_ylim(-0.05, 1.05)
    sns.scatterplot(x=x[:, 0], y=y, color="#CCCCCC", s=6, linewidth=0, ax=right)
    right.plot(across, line.predict(across), "--", color=report.PALETTE[0], label="RVM")
    right.plot(across, toy.predict(across), color=report.PALETTE[1], label="RVM-SR")
    right.set(title="Their weighted sum", xlabel="Feature", ylabel="Rating", ylim=(-0.8, 0.8))
    fig.legend(loc="outside lower right", ncols=2)
    return fig


report.slider(
    draw_toy,
    (2, 3, 4, 6, 10, 20),
    name="staircase-toy",
    label="Classes",
    start=2,
    caption="A staircase on 600 made-up points. Lighter curves belong to higher thresholds. With "
    "more classes the stairs melt into the curve, which the straight line cannot follow.",
    alt="On the left, S-shaped probability curves. On the right, their weighted sum climbs in "
    "steps through a cloud of points, beside a straight line.",
    source="a simulated toy",
)

# %% [markdown]
# ## RVM against RVM-SR
#
# The two systems of Table 7 see the same joined features and differ only in the regressor.


# %%
def staircase(steps):
    """Return each dimension's staircase."""
    shared = {"split": settings.staircase_split, "rules": rules}
    return {d: StaircaseRegressor(N, steps, **shared) for d, N in settings.n_classes.items()}


fitted, predicted = {}, {}


def dev_scores(name, system):
    """Fit a system under the paper's protocol, keep it and its predictions, and score them."""
    fitted[name] = fit_clone(tuned_on_dev(system), train, dev)
    predicted[name] = fitted[name].predict(dev)
    return score(predicted[name], dev)


def inner(name):
    """Return a fitted system without its two wrappers, stopped at its chosen steps."""
    return fitted[name].system_.system_


table7 = report.PaperTable(2016, 7, source, protocol="paper")
table7["RVM"] = dev_scores("RVM", FeatureFusion(rvm, **inputs))
table7["RVM-SR"] = dev_scores("RVM-SR", FeatureFusion(staircase(max(settings.steps)), **inputs))
table7

# %% [markdown]
# Here is the staircase at work on one dev recording, behind the raters' mean, the
# {term}`gold standard`. Each moment has a column of probabilities, each drawn at the height of its
# threshold. Where the colour turns quickly from light to dark, the classifiers agree on the rating.
# Where it turns slowly, they are unsure.

# %% tags=["hide-input"]
with report.attempt():
    float(table7["RVM-SR", "Arousal"])  # leaves the figure out if the table could not be filled
    system, recording = inner("RVM-SR"), dev[0]
    one = corpus.where(lambda r: r is recording)
    shown = slice(round(60 * corpus.rate))
    times, gold = recording.times[shown], recording.rating("arousal")[shown]
    probabilities = system.transform(one)["arousal"][recording.id][shown]
    fig, (top, ax) = plt.subplots(2, figsize=(report.WIDTH, 4.6), sharex=True, sharey=True)
    heights = system.models_["arousal"].thresholds_
    mesh = top.pcolormesh(times, heights, probabilities.T, vmin=0, vmax=1, rasterized=True)
    top.plot(times, gold, color="white", linewidth=3.2)
    top.plot(times, gold, color=report.COLOURS["gold"])
    top.set_ylabel("Arousal")
    fig.colorbar(mesh, ax=top, label="P(above threshold)")
    traces = {name: predicted[name]["arousal"][recording.id][shown] for name in table7.rows}
    report.plot_traces(times, gold, traces, dimension="arousal", ax=ax)
    report.figure(
        fig,
        "staircase-probabilities",
        caption="The arousal classifiers' probabilities behind the gold standard (top), and the "
        "predictions (bottom), over the first minute of the first dev recording.",
        alt="A heat map of the probabilities over time with the rating drawn over it. Below, the "
        "rating and the predictions of the RVM and of RVM-SR.",
        source=source,
    )

# %% [markdown]
# ## Inside output-associative regression
#
# The OA RVM, as this paper spells the [OA-RVM](05_fusion.ipynb), regresses on the features and on a
# window of first-stage predictions of both dimensions, 201 frames long in the paper. We give it a
# first stage for each modality, since the paper's matrix has "more than 2000" columns and a single
# first stage would make 1538 + 2 × 201 = 1940.
#
# OA RVM-SR adds the staircase's probabilities to that matrix. The paper has two forms of it.
# Table 8 takes them from the staircase of Table 7, on the pooled features. The
# [test submission](10_gender_and_test.ipynb) has a staircase for each modality, and the paper
# prints no dev score for that form. We fit both.

# %%
first = FirstStage.per_modality(first_rvm, **inputs)


@report.optional
def oa_regression(staircases=None):
    return OARegression(first, rvm, settings.oa_window, staircases=staircases, **inputs)


@report.optional
def frozen(system):
    """Return a first stage of one system, which is fitted already and stays as it is."""
    return FirstStage({"pooled": FrozenEstimator(system)})


table8 = report.PaperTable(2016, 8, source, protocol="paper")
table8["OA RVM"] = dev_scores("OA RVM", oa_regression())
table8["OA RVM-SR"] = dev_scores("OA RVM-SR", oa_regression(frozen(inner("RVM-SR"))))
table8

# %% [markdown]
# Here are all five systems together, with one more check. Ratings lie between −1 and 1, but nothing
# holds a linear model there. Some ComParE columns have very long tails, and on a new speaker one of
# them can reach many times its training range. A few such frames are enough to ruin a CCC,
# and a prediction far beyond 1 in the last two columns would give them away.


# %%
@report.optional
def largest(traces):
    return max(np.abs(trace).max() for trace in traces.values())


caption = "The five systems: CCC on dev, and the largest absolute prediction"
columns = ["Arousal", "Valence", "Largest arousal", "Largest valence"]
scores = report.Table(caption, source, "paper", columns=columns)
for table in (table7, table8):
    for name in table.rows:
        scores[name] = table[name]

by_modality = FirstStage.per_modality(staircase(settings.first_stage_steps), **inputs)
scores["OA RVM-SR by modality"] = dev_scores("OA RVM-SR by modality", oa_regression(by_modality))
for name, predictions in predicted.items():
    scores[name] = {f"largest {d}": largest(predictions[d]) for d in dimensions}
scores

# %% [markdown]
# Two intervals can overlap although one system wins for every speaker, because both rise and fall
# with the speakers drawn. So we compare the systems by their paired differences.

# %%
gains = report.Table("Paired differences in CCC on dev", source, protocol="paper")
for new, old in [
    ("RVM-SR", "RVM"),
    ("OA RVM", "RVM"),
    ("OA RVM-SR", "OA RVM"),
    ("OA RVM-SR by modality", "OA RVM"),
]:
    gains[f"{new} − {old}"] = {d: scores[new, d] - scores[old, d] for d in dimensions}
gains

# %% tags=["remove-cell"]
claims = {  # the paper makes no claim for the last row on dev
    "RVM-SR − RVM": "staircase-beats-rvm",
    "OA RVM − RVM": "oa-beats-rvm",
    "OA RVM-SR − OA RVM": "oa-staircase-beats-oa-rvm",
}
for row, claim in claims.items():
    for d in dimensions:
        report.evidence(claim, d, gains[row, d], source)
for d in dimensions:
    report.glue(f"best-{d}", scores.best(d))
    report.glue(f"stairs-{d}", gains["RVM-SR − RVM", d], "+.2f", interval=True)
sides = [
    report.direction(gains[row, d], "ahead", "behind")
    for row in gains.rows
    if "SR" in row
    for d in dimensions
]
for side in ("ahead", "behind"):
    report.glue(f"stairs-{side}", sides.count(side))

# %% [markdown]
# Of the six comparisons that add a staircase, {glue:text}`stairs-ahead` clearly favour it here, and
# {glue:text}`stairs-behind` clearly go against it.
#
# A second stage need not help. It learns from the first stage's predictions *of its own training
# data*. With many columns and few minutes of ratings those predictions are far too good, and the
# second stage learns to trust them. The second exercise tries another way of {term}`stacking` the
# two.
#
# In the paper the OA RVM (0.857 and 0.695) is ahead of OA RVM-SR (0.855 and 0.642) in both
# dimensions, although the abstract says that dev results show the staircase improving on it
# {cite:p}`huang2016`. [The ledger of claims](23_claims.ipynb) weighs this.
#
# ## What post-processing on dev is worth
#
# CCC punishes a prediction whose mean or spread is wrong. The challenge's {term}`baseline` system
# {cite:p}`valstar2016`, which the paper follows, adds the difference of the means, then multiplies
# by the ratio of the deviations, and keeps each step if CCC rises. It takes those from the dev
# ratings, so **it cannot lower a dev score**. A system in use would have to take them from its
# training ratings. Here is the OA RVM both ways, with the steps held as chosen above.


# %%
@report.optional
def calibrated_on_train(system):
    return Calibrated(FrozenEstimator(system), ["arousal"], method=settings.calibration)


chosen = inner("OA RVM")
versions = {
    "None": score(chosen.predict(dev), dev)["arousal"],
    "Training ratings": evaluate(calibrated_on_train(chosen), corpus)["arousal"],
    "Dev ratings": table8["OA RVM", "arousal"],
}
caption = "Centring and scaling of the OA RVM's arousal (CCC on dev; steps chosen on dev)"
post = report.Table(caption, source, protocol=None, corner="Fitted on")
for row, value in versions.items():
    post[row] = {
        "CCC": value,
        "Gain over none": None if row == "None" else value - versions["None"],
    }
post

# %% tags=["remove-cell"]
advantage = versions["Dev ratings"] - versions["Training ratings"]
report.glue("dev-advantage", advantage, "+.3f", interval=True)

# %% [markdown]
# ## Take-aways
#
# - A staircase is a regression made of linear classifiers. It can bend, and it cannot leave the
#   range that its stairs span. It costs $N - 1$ classifiers where the RVM fits one regressor.
# - On this data RVM-SR minus RVM is {glue:text}`stairs-arousal` for arousal and
#   {glue:text}`stairs-valence` for valence. The paper reports +0.095 and +0.054
#   {cite:p}`huang2016`.
# - Of the five systems, the highest dev score belongs to {glue:text}`best-arousal` for arousal and
#   to {glue:text}`best-valence` for valence. The paired differences say whether a lead is more than
#   luck.
# - Fitting the post-processing on dev instead of on train changes the OA RVM's arousal score by
#   {glue:text}`dev-advantage`. [Selection effects](19_selection_effects.ipynb) counts the other
#   choices made on dev.
#
# ## Exercises
#
# The first and the last return to the toy. Here are fresh points to score it on.

# %%
new_x = rng.uniform(-3, 3, (2000, 1))
new_y = 0.5 * np.tanh(1.2 * new_x[:, 0]) + 0.04 * rng.standard_normal(2000)

# %% [markdown]
# **1. Predict.** A face tracker fails, and on 1% of the frames the toy's feature reads 30 instead
# of something between −3 and 3. The models, `line` and `stairs`, were trained on clean data. What
# does each predict on those frames, and which loses more CCC?

# %% tags=["solution"]
faulty = new_x.copy()
faulty[::100] = 30

glitch = report.Table("The toy, with a faulty feature on 1% of frames", None, None, digits=2)
for name, model in {"RVM": line, "RVM-SR": stairs}.items():
    glitch[name] = {
        "Prediction at 30": model.predict([[30.0]])[0],
        "CCC, clean": ccc(new_y, model.predict(new_x)),
        "CCC, faulty": ccc(new_y, model.predict(faulty)),
    }
glitch

# %% [markdown] tags=["solution"]
# The line follows the feature far off the rating scale, and CCC squares the error. Probabilities
# stop at 1, so the staircase can say no more than "very high". A lost face in RECOLA, or a speaker
# unlike any in training, is an outlier of this kind. That may matter as much as the bend.

# %% [markdown]
# **2. Change.** The cell below fits an OA RVM to a small simulated corpus. Fit another, `held_out`,
# whose second stage learns from first-stage predictions of speakers whom the first stage has not
# seen, in three folds. Compare the two on the training speakers and on dev. Which score falls?

# %%
small = simulate_recola("2016", seed=run.seed)
small_train, small_dev = small.partition("train"), small.partition("dev")
planted = {"feature_delays": EmotionEffects().lags}
small_first = FirstStage.per_modality(first_rvm, small.modalities, **planted)
in_sample = OARegression(small_first, first_rvm, settings.oa_window, **planted).fit(small_train)

# %% tags=["answer"]
held_out = None

# %% tags=["check", "hide-input"]
# Check your answer
report.check(
    held_out,
    lambda oa: oa.stacking_cv == 3 and oa.training_speakers_ == in_sample.training_speakers_,
    hint="Read help(OARegression), and fit on small_train.",
)

# %% tags=["solution"]
in_folds = OARegression(small_first, first_rvm, settings.oa_window, stacking_cv=3, **planted)

stacking = report.Table("The OA RVM, without post-processing (CCC)", small.source, None)
for name, oa in {"In-sample": in_sample, "Held-out": in_folds.fit(small_train)}.items():
    stacking[name, "on train"] = score(oa.predict(small_train), small_train)
    stacking[name, "on dev"] = score(oa.predict(small_dev), small_dev)
stacking["Difference"] = stacking["Held-out"] - stacking["In-sample"]
stacking

# %% [markdown] tags=["solution"]
# In-sample stacking fits the training speakers best, because it leans on whichever first stage has
# memorised them most. Held-out stacking gives some of that up, but dev need not reward it. With
# nine speakers its first stages learn from only six, so the second stage is trained on worse
# predictions than it will meet. The gap between train and dev is the thing to notice in both rows.

# %% [markdown]
# **3. Build.** Throw the staircase's regressor away. From `stairs.transform` and
# `stairs.thresholds_` alone, compute $\mathrm{E}[y \mid \mathbf{x}]$ at `new_x`, and call it
# `expected_rating`. You may use the mean training rating in each class. How close do you come to
# the fitted regressor?

# %% tags=["answer"]
expected_rating = None

# %% tags=["check", "hide-input"]
# Check your answer
report.check(
    expected_rating,
    lambda found: ccc(new_y, found) > 0.98 and not np.allclose(found, stairs.predict(new_x)),
    hint="Give one value for each row of new_x. Start from the lowest class, and add the stairs.",
)

# %% tags=["solution"]
classes = np.searchsorted(stairs.thresholds_, y)
class_means = np.bincount(classes, weights=y) / np.bincount(classes)
by_formula = class_means[0] + stairs.transform(new_x) @ np.diff(class_means)

heights = report.Table("Two ways to weigh the toy's nine probabilities", None, None)
heights["Fitted by an RVM", "CCC"] = ccc(new_y, stairs.predict(new_x))
heights["Gaps between class means", "CCC"] = ccc(new_y, by_formula)
heights

# %% [markdown] tags=["solution"]
# Start at the lowest class's mean, and climb to each next one with the probability of being above
# the threshold between them. No second fit is needed when the probabilities are accurate.
# The regressor earns its place when they are not, since it can drop a poor classifier.
