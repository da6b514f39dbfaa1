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
# "What is this speaker's arousal, from −1 to 1?" is a hard question. "Is it above the median?" is
# an easier one. {cite:t}`huang2016` ask a ladder of easy questions, one classifier to each, and
# turn the answers back into a rating. They call it RVM staircase regression, RVM-SR.
#
# You will learn
#
# - how the 2016 pipeline differs from that of 2015, and what delay each modality needs (Table 6);
# - why a sum of yes-or-no probabilities is a regression, and what it gains over a straight line
#   (Table 7);
# - whether it still helps inside output-associative regression (Table 8);
# - how much of a dev score is owed to post-processing that was fitted on dev.
#
# The chapter builds on [the RVM](03_rvm.ipynb), [annotation delay](04_annotation_delay.ipynb) and
# [fusion](05_fusion.ipynb).

# %% tags=["parameters", "slow"]
options = {}  # `affectlib build` passes your corpus folders here

# %%
import matplotlib.pyplot as plt
import numpy as np
from sklearn.frozen import FrozenEstimator

from affectlib import RVMRegressor, StaircaseRegressor, ccc, report
from affectlib.emotion import (
    Calibrated,
    FeatureFusion,
    FirstStage,
    OARegression,
    StepSearch,
    delay_scores,
    scale_by_speaker,
)
from affectlib.evaluation import evaluate, fit_clone, score
from affectlib.features import add_audio_features

run = report.start(**options)
settings = report.settings("emotion_2016")
unscaled = run.emotion_corpus(2016).partition("train", "dev")

# %% [markdown]
# ## The 2016 pipeline

# %% tags=["hide-input"]
report.diagram(
    ["eGeMAPS", "ComParE", "Appearance", "Geometry"],
    ["Delay", "Delay", "Scale by\nspeaker, delay", "Scale by\nspeaker, delay"],
    "Join",
    "Select\nframes",
    "RVM, RVM-SR\nor OA form",
    "Centre\nand scale",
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
# 1. **Features.** Physiology is dropped. The challenge's 88 eGeMAPS, 168 appearance and 632
#    geometric columns now come in one version for arousal and one for valence. The authors add 650
#    of their own: five statistics of 130 ComParE descriptors over a 2 s window.
# 2. **Scaling by speaker.** Appearance features, and for arousal the geometric ones too, are
#    stretched to [0, 1] within each speaker, to remove what is merely the shape of a face. This
#    uses no ratings, but it does need the whole recording, so it could not run live.
# 3. **A delay for each modality.** The features are delayed, in training and in prediction alike.
#    No filter smooths the output.
# 4. **Post-processing.** Arousal predictions are centred and scaled to match the ratings.
#
# A copy that lacks one of the four feature sets runs on the others. A note then says so here, and
# every caption calls the release incomplete.

# %%
with report.attempt():
    unscaled = add_audio_features(unscaled, "compare", settings.compare_window)
corpus = scale_by_speaker(unscaled, settings.speaker_scaled)
corpus, modalities = report.usable_modalities(corpus, settings.modalities)
source = corpus.source

# %% [markdown]
# The paper's tables follow the `paper` protocol, and **three things are tuned on the dev speakers
# who are then scored**: the delays, the number of RVM steps (10, 30, 50 or 70), and the centring
# and scaling of arousal. The scores are therefore optimistic, and their intervals do not allow for
# it. This wrapper does the last two. The folded table after it lists every setting and its origin.


# %%
def tuned_on_dev(system):
    """Choose the steps on dev, then centre and scale arousal on dev."""
    search = StepSearch(system, settings.steps, protocol="paper")
    return Calibrated(search, settings.calibrated, method=settings.calibration, protocol="paper")


# %% tags=["hide-output"]
settings

# %% [markdown]
# ## A delay for each modality
#
# Each modality is tried alone, at 16 delays from 0 to 6 s and with 30 RVM steps. For this table we
# train on ratings moved earlier, and shift the predictions back (`realign="shift"`). That pairs
# features with ratings just as delaying the features does, except in each recording's first
# seconds, and it lets the 16 fits share their passes over the data. The best delay then gets the
# usual tuning.

# %%
grid = np.arange(0, settings.sweep["longest"] + 0.01, settings.sweep["step"])
first_rvm = RVMRegressor(max_iter=settings.first_stage_steps, rules="textbook")
dimensions = list(settings.n_classes)


def alone(modality, corpus):
    """Return one modality's sweep, its best delays, and its scores at those delays."""
    chosen = {"modalities": [modality], "dimensions": dimensions, "realign": "shift"}
    sweep = delay_scores(corpus, first_rvm, grid, **chosen)
    best = {d: max(scores, key=lambda delay: scores[delay].value) for d, scores in sweep.items()}
    system = FeatureFusion(RVMRegressor(rules="textbook"), delay=best, **chosen)
    return sweep, best, evaluate(tuned_on_dev(system), corpus)


table6 = report.PaperTable(2016, 6, source, protocol="paper")
row_of = dict(zip(settings.modalities, table6.rows, strict=True))
sweeps = {}
for modality, row in row_of.items():
    with table6.attempt(row):
        sweeps[row], table6[row, "delay"], table6[row, "CCC"] = alone(modality, corpus)
table6

# %% tags=["hide-input"]
if sweeps:
    fig, axes = plt.subplots(1, 2, figsize=(7, 3.1), sharey=True)
    for ax, dimension in zip(axes, dimensions, strict=True):
        styles = zip(sweeps.items(), report.PALETTE[2:], ("o-", "s--", "D-.", "^:"), strict=False)
        for (row, sweep), colour, style in styles:
            values = [float(result) for result in sweep[dimension].values()]
            peak = [int(np.argmax(values))]
            ax.plot(grid, values, style, color=colour, markevery=peak, label=row)
        ax.set(title=dimension.capitalize(), xlabel="Delay (s)")
    axes[0].set_ylabel("CCC on dev")
    fig.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=4)
    report.figure(
        fig,
        "modality-delays",
        caption="Each modality's sweep, at 30 steps and before post-processing. Markers show the "
        "best delays.",
        alt="CCC against delay for each modality, in one panel for arousal and one for valence.",
        source=source,
    )

# %% [markdown]
# Read the curves before you trust the markers. Where a top is flat, neighbouring delays score
# alike, and which of them wins is luck. The simulator plants one delay for each dimension, the same
# in every modality, so on simulated data any difference between the rows' delays is of that kind.
# On the 2015 release and the plain download, the eGeMAPS row holds that release's own audio
# features.
#
# Three of the paper's video scores are above the organisers', and it credits scaling by speaker.
# But the organisers used another regressor, and no table varies the scaling alone. This one does.

# %%
scaling = report.Table(
    "Video features with and without scaling by speaker (CCC on dev)",
    source,
    protocol="paper",
    columns=["Scaled", "Unscaled", "Gain"],
)
for modality in ("video_appearance", "video_geometric"):
    cases = {
        d: f"{row_of[modality]}, {d}" for d in dimensions if modality in settings.speaker_scaled[d]
    }
    with scaling.attempt(*cases.values()):
        *_, without = alone(modality, unscaled)
        for dimension, case in cases.items():
            scaled = table6[row_of[modality], f"{dimension} CCC"]
            gain = scaled - without[dimension]
            scaling[case] = {"Scaled": scaled, "Unscaled": without[dimension], "Gain": gain}
            report.evidence("speaker-scaling-helps", case, gain, source)
scaling

# %% [markdown]
# Scaling by speaker is a trade. It removes the differences between faces, and with them any real
# difference in mood between speakers. It also rests on two frames, the least and the greatest, so
# one lost face can set the range.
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
# Cut the training ratings at equal percentiles into $N$ classes: 10 for arousal, 20 for valence.
# Each of the $N - 1$ thresholds $\theta_n$ splits the frames into a low class and a high one.

# %% tags=["hide-input"]
with report.attempt():
    ratings = np.concatenate([r.rating("arousal") for r in corpus.partition("train")])
    thresholds = np.quantile(ratings, np.arange(1, 10) / 10)
    fig, (top, ax) = plt.subplots(2, figsize=(7, 3.9), sharex=True, height_ratios=[1, 2.2])
    top.hist(ratings, bins=40, color="#CCCCCC")
    for threshold in thresholds:
        top.axvline(threshold, color=report.COLOURS["gold"], linewidth=0.7)
    top.set_ylabel("Frames")
    levels, low, high = np.arange(1, 10), ratings.min(), ratings.max()
    ax.barh(levels, thresholds - low, left=low, color=report.PALETTE[5], label="Low class")
    ax.barh(levels, high - thresholds, left=thresholds, color=report.PALETTE[1], label="High class")
    ax.set(xlabel="Arousal rating", ylabel="Classifier", yticks=levels)
    fig.legend(loc="outside upper right", ncols=2)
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
# Every classifier is linear, yet their sum can bend. Watch it do so on a toy with one feature,
# where the rating levels off at both ends.

# %%
rng = np.random.default_rng(run.seed)
x = rng.uniform(-3, 3, (600, 1))
y = 0.5 * np.tanh(1.2 * x[:, 0]) + 0.04 * rng.standard_normal(600)

line = RVMRegressor(rules="textbook").fit(x, y)
toys = {
    n: StaircaseRegressor(n_classes=n, max_iter=30, rules="textbook").fit(x, y)
    for n in (2, 3, 4, 6, 10, 20)
}


# %% tags=["hide-input"]
def draw_toy(n_classes):
    toy, across = toys[n_classes], np.linspace(-3, 3, 300)[:, None]
    fig, (left, right) = plt.subplots(1, 2, figsize=(7, 3))
    shades = plt.get_cmap()(np.linspace(0, 0.9, n_classes - 1))
    for curve, shade in zip(toy.transform(across).T, shades, strict=True):
        left.plot(across, curve, color=shade)
    left.set(
        title="One curve for each threshold", xlabel="Feature", ylabel="P(rating above threshold)"
    )
    left.set_ylim(-0.05, 1.05)
    right.plot(x, y, ".", color="#CCCCCC", markersize=3)
    right.plot(across, line.predict(across), "--", color=report.PALETTE[0], label="RVM")
    right.plot(across, toy.predict(across), color=report.PALETTE[1], label="RVM-SR")
    right.set(title="Their weighted sum", xlabel="Feature", ylabel="Rating", ylim=(-0.8, 0.8))
    right.legend(loc="upper left")
    return fig


report.slider(
    draw_toy,
    toys,
    name="staircase-toy",
    label="Classes",
    start=2,
    caption="A staircase on 600 made-up points. Lighter curves belong to higher thresholds. With "
    "more classes the stairs melt into the curve, which the straight line cannot follow.",
    alt="On the left, S-shaped probability curves. On the right, their weighted sum climbs in "
    "steps through a cloud of points, beside a straight line.",
)

# %% [markdown]
# ## RVM against RVM-SR
#
# The two systems of Table 7 see the same joined features and differ only in the regressor.


# %%
def staircase(steps):
    """Return each dimension's staircase."""
    return {
        dimension: StaircaseRegressor(
            n_classes, max_iter=steps, split=settings.staircase_split, rules="textbook"
        )
        for dimension, n_classes in settings.n_classes.items()
    }


fitted = {}


def inner(tuned):
    """Return the fitted system inside both wrappers, stopped at its chosen steps."""
    return tuned.system_.system_


def dev_scores(name, system):
    """Fit a system under the paper's protocol, keep the fit, and score it on dev."""
    train, dev = corpus.partition("train"), corpus.partition("dev")
    fitted[name] = fit_clone(tuned_on_dev(system), train, dev)
    return score(fitted[name].predict(dev), dev)


table7 = report.PaperTable(2016, 7, source, protocol="paper")
with table7.attempt():
    table7["RVM"] = dev_scores("RVM", FeatureFusion(RVMRegressor(rules="textbook"), **inputs))
    table7["RVM-SR"] = dev_scores("RVM-SR", FeatureFusion(staircase(max(settings.steps)), **inputs))
table7

# %% [markdown]
# Here is the staircase at work on one dev recording. Each moment has a column of nine
# probabilities, each drawn at the height of its threshold. Where the colour turns quickly from
# light to dark, the classifiers agree on the rating. Where it turns slowly, they are unsure.

# %% tags=["hide-input"]
with report.attempt():
    table7["RVM-SR", "Arousal"]  # leaves the figure out if the table could not be filled
    system = inner(fitted["RVM-SR"])
    recording = corpus.partition("dev")[0]
    one = corpus.where(lambda r: r is recording)
    shown = slice(round(60 * corpus.rate))
    times, gold = recording.times[shown], recording.rating("arousal")[shown]
    probabilities = system.transform(one)["arousal"][recording.id][shown]
    fig, (top, ax) = plt.subplots(2, figsize=(7, 4.6), sharex=True, sharey=True)
    heights = system.models_["arousal"].thresholds_
    mesh = top.pcolormesh(times, heights, probabilities.T, vmin=0, vmax=1, rasterized=True)
    top.plot(times, gold, color="white", linewidth=3.2)
    top.plot(times, gold, color=report.COLOURS["gold"])
    top.set_ylabel("Arousal")
    fig.colorbar(mesh, ax=top, label="P(above threshold)")
    traces = {name: fitted[name].predict(one)["arousal"][recording.id][shown] for name in fitted}
    report.plot_traces(times, gold, traces, dimension="arousal", ax=ax)
    report.figure(
        fig,
        "staircase-probabilities",
        caption="The arousal classifiers' probabilities behind the gold standard (top), and the "
        "predictions (bottom), over the first minute of the first dev recording.",
        alt="A heat map of nine probabilities over time with the rating drawn over it. Below, the "
        "rating and the predictions of the RVM and of RVM-SR.",
        source=source,
    )

# %% [markdown]
# ## Inside output-associative regression
#
# The OA RVM, as this paper spells the [OA-RVM](05_fusion.ipynb), regresses on the features and on
# 201 frames of first-stage predictions of both dimensions. We give it a first stage for each
# modality, since the paper's matrix has "more than 2000" columns and a single first stage would
# make 1538 + 2 × 201 = 1940.
#
# OA RVM-SR adds the staircase's probabilities to that matrix. The paper has two forms of it.
# Table 8 takes them from the staircase of Table 7, on the pooled features. The
# [test submission](10_gender_and_test.ipynb) has a staircase for each modality, and the paper
# prints no dev score for that form. We fit both.

# %%
first = FirstStage.per_modality(first_rvm, **inputs)


def oa_regression(staircases=None):
    return OARegression(
        first, RVMRegressor(rules="textbook"), settings.oa_window, staircases=staircases, **inputs
    )


scores = report.Table(
    "The five systems: CCC on dev, and the largest absolute prediction", source, protocol="paper"
)
with scores.attempt("RVM", "RVM-SR", "OA RVM", "OA RVM-SR", "OA RVM-SR by modality"):
    for name in table7.rows:
        scores[name] = {dimension: table7[name, dimension] for dimension in dimensions}
    pooled = FirstStage({"pooled": FrozenEstimator(inner(fitted["RVM-SR"]))})  # fitted already
    by_modality = FirstStage.per_modality(staircase(settings.first_stage_steps), **inputs)
    forms = {"OA RVM": None, "OA RVM-SR": pooled, "OA RVM-SR by modality": by_modality}
    for name, staircases in forms.items():
        scores[name] = dev_scores(name, oa_regression(staircases))

table8 = report.PaperTable(2016, 8, source, protocol="paper")
for name in table8.rows:
    with table8.attempt(name):
        table8[name] = {dimension: scores[name, dimension] for dimension in dimensions}
table8

# %% [markdown]
# Here are all five systems together, with one more check. Ratings lie between −1 and 1, but nothing
# holds a linear model there. Some ComParE columns have very long tails, and on a new speaker one of
# them can reach many times its training range. A few such frames are enough to ruin a CCC,
# and a prediction far beyond 1 in the last two columns would give them away.

# %% tags=["hide-input"]
for name in scores.rows:
    with scores.attempt(name):
        scores[name, "Arousal"]  # stops here if the system could not be fitted
        for dimension, traces in fitted[name].predict(corpus.partition("dev")).items():
            scores[name, f"largest {dimension}"] = max(np.abs(t).max() for t in traces.values())
scores

# %% [markdown]
# Two intervals can overlap although one system wins for every speaker, because both rise and fall
# with the speakers drawn. So compare systems by their *paired* difference, which resamples the same
# speakers for both. An interval that includes zero leaves the comparison open.

# %%
comparisons = [
    ("RVM-SR", "RVM", "staircase-beats-rvm"),
    ("OA RVM", "RVM", "oa-beats-rvm"),
    ("OA RVM-SR", "OA RVM", "oa-staircase-beats-oa-rvm"),
    ("OA RVM-SR by modality", "OA RVM", None),  # the paper makes no claim for this on dev
]
gains = report.Table("Paired differences in CCC on dev", source, protocol="paper")
for new, old, claim in comparisons:
    with gains.attempt(row := f"{new} − {old}"):
        for dimension in dimensions:
            gains[row, dimension] = gain = scores[new, dimension] - scores[old, dimension]
            if claim:
                report.evidence(claim, dimension, gain, source)
gains

# %% tags=["remove-cell"]
with report.attempt("best-arousal", "best-valence", "stairs-arousal", "stairs-valence"):
    for dimension in dimensions:
        report.glue(f"best-{dimension}", scores.best(dimension))
        report.glue(f"stairs-{dimension}", gains["RVM-SR − RVM", dimension], "+.2f", interval=True)

# %% [markdown]
# A second stage need not help. It learns from the first stage's predictions *of its own training
# data*. With many columns and few minutes of ratings those predictions are far too good, and the
# second stage learns to trust them. The second exercise measures that.
#
# In the paper the OA RVM (0.857 and 0.695) is ahead of OA RVM-SR (0.855 and 0.642) in both
# dimensions, although the abstract says that dev results show the staircase improving on it
# {cite:p}`huang2016`. [The ledger of claims](23_claims.ipynb) weighs this.
#
# ## What post-processing on dev is worth
#
# CCC punishes a prediction whose mean or spread is wrong. The challenge baseline
# {cite:p}`valstar2016`, which the paper follows, adds the difference of the means, then multiplies
# by the ratio of the deviations, and keeps each step if CCC rises. It takes those from the dev
# ratings, so **it cannot lower a dev score**. A system in use would have to take them from its
# training ratings. Here is the OA RVM both ways, with the steps held as chosen above.

# %%
post = report.Table(
    "Centring and scaling of the OA RVM's arousal (CCC on dev; steps chosen on dev in every row)",
    source,
    protocol=None,
    columns=["CCC", "Gain over none"],
    corner="Fitted on",
)
with post.attempt("None", "Training ratings", "Dev ratings"):
    on_dev = table8["OA RVM", "Arousal"]
    chosen = inner(fitted["OA RVM"])
    none = score(chosen.predict(corpus.partition("dev")), corpus)["arousal"]
    from_train = Calibrated(FrozenEstimator(chosen), method=settings.calibration)
    on_train = evaluate(from_train, corpus)["arousal"]
    post["None"] = {"CCC": none, "Gain over none": None}
    post["Training ratings"] = {"CCC": on_train, "Gain over none": on_train - none}
    post["Dev ratings"] = {"CCC": on_dev, "Gain over none": on_dev - none}
post

# %% tags=["remove-cell"]
with report.attempt("dev-advantage"):
    advantage = post["Dev ratings", "CCC"] - post["Training ratings", "CCC"]
    report.glue("dev-advantage", advantage, "+.3f", interval=True)

# %% [markdown]
# ## Take-aways
#
# - A staircase is a regression made of linear classifiers. It can bend, and it cannot leave the
#   range that its stairs span. It costs 9 or 19 classifiers where the RVM fits one regressor.
# - On this data RVM-SR minus RVM is {glue:text}`stairs-arousal` for arousal and
#   {glue:text}`stairs-valence` for valence. The paper reports +0.095 and +0.054
#   {cite:p}`huang2016`.
# - Of the five systems, the highest dev score belongs to {glue:text}`best-arousal` for arousal and
#   to {glue:text}`best-valence` for valence.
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
# of something between −3 and 3. The models, `line` and `toys[10]`, were trained on clean data. What
# does each predict on those frames, and which loses more CCC?

# %% tags=["solution"]
faulty = new_x.copy()
faulty[::100] = 30

glitch = report.Table("The toy, with a faulty feature on 1% of frames", None, None, digits=2)
for name, model in {"RVM": line, "RVM-SR": toys[10]}.items():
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
# **2. Change.** Give the OA RVM `stacking_cv=3`, so that its second stage learns from first-stage
# predictions of speakers whom the first stage has not seen. Fix both stages at 30 steps. Compare
# the two forms on the training speakers and on dev. Which score falls?

# %% tags=["solution"]
stacking = report.Table("The OA RVM at 30 steps, without post-processing (CCC)", source, None)
with stacking.attempt("In-sample stacking", "Held-out stacking"):
    train, dev = corpus.partition("train"), corpus.partition("dev")
    for name, folds in {"In-sample stacking": None, "Held-out stacking": 3}.items():
        oa = OARegression(first, first_rvm, settings.oa_window, stacking_cv=folds, **inputs)
        oa.fit(train)
        stacking[name, "on train"] = score(oa.predict(train), train)
        stacking[name, "on dev"] = score(oa.predict(dev), dev)
stacking

# %% [markdown] tags=["solution"]
# In-sample stacking fits the training speakers best, because it leans on whichever first stage has
# memorised them most. Held-out stacking gives some of that up, but dev need not reward it. With
# nine speakers its first stages learn from only six, so the second stage is trained on worse
# predictions than it will meet. The gap between train and dev is the thing to notice in both rows.

# %% [markdown]
# **3. Build.** Throw the staircase's regressor away. From `transform` and `thresholds_` alone,
# compute $\mathrm{E}[y \mid \mathbf{x}]$ for the toy with ten classes. You may use the mean
# training rating in each class. How close do you come to the fitted regressor?

# %% tags=["solution"]
toy = toys[10]
classes = np.searchsorted(toy.thresholds_, y)
class_means = np.bincount(classes, weights=y) / np.bincount(classes)
by_formula = class_means[0] + toy.transform(new_x) @ np.diff(class_means)

heights = report.Table("Two ways to weigh the toy's nine probabilities", None, None)
heights["Fitted by an RVM", "CCC"] = ccc(new_y, toy.predict(new_x))
heights["Gaps between class means", "CCC"] = ccc(new_y, by_formula)
heights

# %% [markdown] tags=["solution"]
# Start at the lowest class's mean, and climb to each next one with the probability of being above
# the threshold between them. No second fit is needed when the probabilities are well calibrated.
# The regressor earns its place when they are not, since it can drop a poor classifier.
