# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Annotation delay
#
# A rater sees a smile, decides what it means and moves a slider. By then the smile is seconds
# old, and the {term}`frame` that gets the rating shows something else. Undoing this
# {term}`annotation delay` is the largest single gain in {cite:t}`huang2015`. On {term}`RECOLA` it
# takes the {term}`CCC` for {term}`arousal` from 0.276 to 0.691, with the same features and the same
# regressor.
#
# You will learn
#
# - how a shift before training and a filter after it compensate for the delay;
# - how to find the delay by a sweep, and how sure you can be of the answer;
# - how to check such a method, by planting a delay and asking for it back.

# %% tags=["parameters"]
options = {}  # `affectlib build` passes your corpus folders here

# %%
from math import comb

import matplotlib.pyplot as plt
import numpy as np
import seaborn as sns
from sklearn.base import clone
from sklearn.linear_model import LinearRegression

from affectlib import RVMRegressor, report
from affectlib.datasets import EmotionEffects, simulate_recola
from affectlib.emotion import (
    FeatureFusion,
    binomial_filter,
    delay_scores,
    linear_svr,
    measured_lag,
)
from affectlib.evaluation import cross_predict, evaluate, score
from affectlib.intervals import Score

run = report.start(**options)
corpus = run.emotion_corpus(2015)
settings = report.settings("emotion_2015")
corpus, modalities = report.usable_modalities(corpus, settings.modalities)
train, dev = corpus.partition("train"), corpus.partition("dev")

# Where the corpus lacks an input, these return "needs ..." and the rest of the chapter runs.
evaluate, delay_scores = map(report.optional, (evaluate, delay_scores))

# %% [markdown]
# ## Shift, then shift back
#
# Suppose that the rating $y$ follows the features $\mathbf{x}$ by $N$ frames. Then each frame's
# features belong with the rating $N$ frames later, so we train a regressor $f$ on those pairs:
#
# $$ f(\mathbf{x}_t) \approx y_{t+N}. $$
#
# In each recording the first $N$ ratings and the last $N$ feature frames have no partner, and are
# dropped.

# %% tags=["hide-input"]
time = np.linspace(0, 20, 501)
bumps = [(5, 0.9, 1.0), (11, 1.3, 0.6)]  # when, how wide, how high


def episode(t):
    return sum(height * np.exp(-0.5 * ((t - when) / width) ** 2) for when, width, height in bumps)


fig, axes = plt.subplots(2, figsize=(report.WIDTH, 3.4), sharex=True)
for ax, shift, title in zip(axes, (0, 3), ("As recorded", "Paired for training"), strict=True):
    for label, t, trace, colour in [
        ("Feature", time, episode(time) + 1.3, report.PALETTE[2]),
        ("Rating", time - shift, episode(time - 3), report.COLOURS["gold"]),
    ]:
        paired = (t >= 0) & (t <= 20 - shift)
        ax.plot(t, trace, ":", color=colour, linewidth=1)
        ax.plot(t[paired], trace[paired], color=colour)
        ax.text(20, trace[-1] + 0.1, label, ha="right", color=colour)
    ax.axvline(5, color=report.COLOURS["muted"], linewidth=0.8, zorder=0)
    ax.set(title=title, xlabel="Time of the features (s)", yticks=[], xlim=(-3.5, 20.5))
    ax.spines["left"].set_visible(False)
    ax.label_outer()
axes[0].annotate("", (8, 1.1), (5, 1.1), arrowprops={"arrowstyle": "->"})
axes[0].text(8.7, 0.9, "delay")
report.figure(
    fig,
    "delay-idea",
    caption="A sketch of a rating that lags by 3 s. The dotted ends have no partner",
    alt="Above: a rating has the same two bumps as a feature, but later. Below: with the rating "
    "moved earlier, the bumps line up.",
)

# %% [markdown]
# Now the predictions come $N$ frames too *early*: they describe the speaker, and we are scored
# against the raters. They must be delayed again, and the paper lets a smoothing filter do it.
# Its {term}`binomial filter` is a weighted mean of the last $2N + 1$ predictions. The weights $h$,
# or *taps*, are symmetric, so it lags by exactly $N$ frames:
#
# $$
# \hat{y}_t = \sum_{k=0}^{2N} h_k \, f(\mathbf{x}_{t-k}),
# \qquad h_k = \binom{2N}{k} \, 2^{-2N}.
# $$
#
# These taps have a standard deviation of only $\sqrt{N/2}$ frames. At 25 frames a second,
# a filter that is 8 s long delays by 4 s but blurs by just 0.28 s. It is mostly a delay.

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(report.WIDTH, 2.2))
for n, colour in zip((25, 50, 100), report.PALETTE[2:], strict=False):
    taps = binomial_filter(n)
    ax.plot(np.arange(len(taps)) / 25, taps, color=colour)
    ax.text(n / 25 + 0.2, 0.9 * taps.max(), f"N = {n}")
ax.set(xlabel="Time into the past (s)", ylabel="Weight", xlim=(0, 8), ylim=(0, None))
report.figure(
    fig,
    "binomial-taps",
    caption="The binomial filters for delays of 1, 2 and 4 s, at 25 frames a second",
    alt="Three narrow bell curves, centred 1, 2 and 4 seconds in the past.",
)

# %% [markdown]
# ### Both steps in NumPy
#
# We try them on a toy: simulated raters who lag by 4 s, and least squares on the audio features
# for $f$. Neither step reaches from one recording into the next, and the filter repeats the first
# prediction where it would look before the start.

# %%
small = simulate_recola(seed=run.seed, arousal_lag=4.0)
small_train, small_dev = small.partition("train"), small.partition("dev")
toy, N = small_dev[0], round(4.0 * small.rate)

# Shift: pair the features at t with the rating at t + N, and fit f.
X = np.vstack([r.features["audio"][: r.n_frames - N] for r in small_train])
y = np.concatenate([r.rating("arousal")[N:] for r in small_train])
w, *_ = np.linalg.lstsq(np.column_stack([np.ones(len(X)), X]), y)
f = w[0] + toy.features["audio"] @ w[1:]

# Shift back: filter the predictions.
h = np.array([comb(2 * N, k) / 2 ** (2 * N) for k in range(2 * N + 1)])
t, k = np.arange(toy.n_frames)[:, None], np.arange(2 * N + 1)
y_hat = f[np.maximum(t - k, 0)] @ h

library = FeatureFusion(LinearRegression(), "audio", dimensions="arousal", delay=4.0)
assert np.allclose(y_hat, library.fit(small_train).predict(small_dev)["arousal"][toy.id])
print(f"{len(y_hat)} predictions, equal to the library's")

# %% tags=["hide-input"]
part = toy.times < 30
fig = report.plot_traces(
    toy.times[part],
    toy.rating("arousal")[part],
    {"Before filter": f[part], "After": y_hat[part]},
    dimension="arousal",
)
report.figure(
    fig,
    "delay-toy",
    caption="The toy's predictions. The filter smooths them a little, and moves them 4 s later",
    alt="A predicted trace runs ahead of the rating. Its filtered copy rises and falls with it.",
    source=small.source,
)

# %% [markdown]
# ## The system, before compensation
#
# The paper joins the audio, video and {term}`ECG` features into one vector, and scales each column
# by its training range. It fits one regressor for arousal and one for {term}`valence`: a linear
# support vector regressor ({term}`SVR`) on one frame in 20, or an {term}`RVM` on every frame.
# `FeatureFusion` is that system, and `evaluate` trains it on the train speakers and scores it on
# the {term}`dev` speakers.
#
# The authors chose three things by their scores on dev, and report on dev: the delays, the RVM's
# steps, and the SVR's $C$, which is the price of a training error. We use their values, so the
# tables name the `paper` {term}`protocol`: on RECOLA these scores are optimistic. Here is every
# setting of the 2015 chapters, with where it comes from.

# %% tags=["hide-output"]
settings

# %%
svr = {name: linear_svr(C, settings.svr_epsilon) for name, C in settings.svr_c.items()}
rvm_options = {"fit_intercept": settings.fit_intercept, "rules": settings.rvm_rules}
rvm = {name: RVMRegressor(steps, **rvm_options) for name, steps in settings.rvm_steps.items()}
common = {"modalities": modalities, "realign": settings.realign}
recipes = {
    "SVR": {"regressor": svr, "stride": settings.svr_stride, **common},
    "RVM": {"regressor": rvm, **common},
}

# %% [markdown]
# The score to beat was the organisers' {term}`baseline` {cite:p}`ringeval2015`, which we only
# quote.

# %%
report.PaperTable(2015, 1, corpus.source, protocol="paper")

# %%
before = report.PaperTable(2015, 2, corpus.source, protocol="paper")
for name, recipe in recipes.items():
    before[name] = evaluate(FeatureFusion(**recipe), corpus)
before

# %% [markdown]
# Without compensation, none of the published scores reaches the baseline.
#
# ## Finding the delay
#
# Nobody timed the raters, so the paper tries 16 delays from 0 to 6 s and keeps the one that scores
# best. `delay_scores` runs this {term}`delay sweep`. Each score comes with its values on many
# *resamples*, or random redraws of the speakers, which give its {term}`bootstrap interval`.
#
# Those resamples also say how far to trust the peak. Every delay was scored on the *same*
# resamples, so each resample has a whole curve, and a best delay, of its own.

# %%
delays = np.arange(0, settings.sweep["longest"] + 1e-9, settings.sweep["step"]).round(6)


@report.optional
def best_delay(curve):
    """Return the peak of a {delay: Score} curve, and the peak on each resample of the speakers."""
    tried, scores = np.array(list(curve)), list(curve.values())
    peak = tried[np.argmax([s.value for s in scores])]
    resampled_peaks = tried[np.argmax([s.resamples for s in scores], axis=0)]
    return Score(float(peak), scores[0].units, resampled_peaks)


curves = {name: delay_scores(corpus, delays=delays, **recipe) for name, recipe in recipes.items()}

columns = ["Arousal", "Valence", "Arousal minus valence"]
peaks = report.Table(
    "The best delay on dev, in seconds", corpus.source, "paper", columns=columns, digits=1
)
for name in recipes:
    peaks[name] = {d: best_delay(curves[name][d]) for d in settings.delay}
    peaks[name, "Arousal minus valence"] = peaks[name, "arousal"] - peaks[name, "valence"]
peaks

# %% tags=["hide-input"]
with report.attempt():
    fig, axes = plt.subplots(1, 2, figsize=(report.WIDTH, 3.2), sharey=True)
    for ax, dimension in zip(axes, settings.delay, strict=True):
        colour = report.COLOURS[dimension]
        low, high = zip(*((s.low, s.high) for s in curves["SVR"][dimension].values()), strict=True)
        ax.fill_between(delays, low, high, color=colour, alpha=0.15, linewidth=0)
        for name, style in {"SVR": "-", "RVM": "--"}.items():
            values = [s.value for s in curves[name][dimension].values()]
            sns.lineplot(x=delays, y=values, linestyle=style, color=colour, label=name, ax=ax)
        black = report.COLOURS["gold"]
        ax.axvline(settings.delay[dimension], color=black, linestyle=":", label="Delay used below")
        ax.set(title=dimension.capitalize(), xlabel="Delay (s)", ylabel="CCC on dev")
        ax.get_legend().remove()
    legend = fig.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    for line in legend.get_lines():
        line.set_color(black)
    report.figure(
        fig,
        "delay-sweep",
        caption="CCC against the compensated delay. The band is the SVR's 95% interval. The "
        "paper's figure shows the SVR alone",
        alt="For arousal and for valence, the CCC of the SVR and the RVM at delays from 0 to 6 "
        "seconds, with a vertical line at the delay that the paper chose.",
        source=corpus.source,
        paper=(2015, 7),
    )

# %% tags=["remove-cell"]
gap = peaks["SVR", "Arousal minus valence"]
report.evidence("valence-delay-shorter", "best delay of the SVR, seconds", gap, corpus.source)
report.glue("gap", gap, "+.1f", interval=True)
shorter = "valence has the shorter delay", "arousal has the shorter delay"
report.glue("gap-verdict", report.direction(gap, *shorter, "the order is not settled"))
report.glue("grid", settings.sweep["step"], "g")
for dimension, lag in EmotionEffects().lags.items():
    report.glue(f"planted-{dimension}", lag, "g")

# %% [markdown]
# The paper found 4 s for arousal and 2 s for valence, and concluded that raters respond faster to
# valence. Here the SVR's delay for arousal minus that for valence is {glue:text}`gap` s, so on this
# data {glue:text}`gap-verdict`. These intervals move in steps of the grid, so one of no width means
# "within a step", not "exactly". On simulated data, expect no agreement with the paper: the
# simulator's raters lag by {glue:text}`planted-arousal` s for arousal and
# {glue:text}`planted-valence` s for valence.
#
# Each point of a curve is a whole system, trained and realigned with that delay. Move the slider
# and watch the prediction's peaks pass through the raters'.

# %%
arousal_rvm = FeatureFusion(**recipes["RVM"], dimensions=["arousal"])

# %% tags=["hide-input"]
example = dev[0]
minute = example.times <= example.start + 60


def plot_example(label, trace, ax):
    gold = example.rating("arousal")
    traces = {label: trace[minute]}
    report.plot_traces(example.times[minute], gold[minute], traces, dimension="arousal", ax=ax)
    ax.set_ylim(gold[minute].min() - 0.15, gold[minute].max() + 0.15)


def draw(delay):
    fig, (above, below) = plt.subplots(2, figsize=(report.WIDTH, 4), height_ratios=(2, 1))
    plot_example("RVM", shown[delay].predict(just_example)["arousal"][example.id], above)
    curve = curves["RVM"]["arousal"]
    below.plot(delays, [s.value for s in curve.values()], color=report.COLOURS["muted"])
    below.plot(delay, curve[delay].value, "o", color=report.COLOURS["arousal"], markersize=8)
    below.set(xlabel="Delay (s)", ylabel="CCC on dev")
    return fig


with report.attempt():
    just_example = dev.where(lambda recording: recording is example)
    shown = dict(zip(delays[::2], arousal_rvm.fit_delays(train, delays[::2]), strict=True))
    report.slider(
        draw,
        shown,
        name="delay-slider",
        label="Delay (s)",
        caption="Predicted arousal in the first minute of one dev recording, and the score on all",
        alt="The predicted and the rated arousal over a minute, above the curve of CCC against "
        "delay, on which a dot marks the current delay.",
        source=corpus.source,
    )

# %% [markdown]
# ## Both halves are needed
#
# Take the best delay for arousal and apply the two steps one at a time. `realign="none"` leaves
# out the filter.


# %%
@report.optional
def stages(delay):
    changes = {
        "(a) No compensation": {"delay": 0},
        "(b) Shifted for training": {"delay": delay, "realign": "none"},
        "(c) Shifted, then filtered": {"delay": delay},
    }
    return {
        title: cross_predict(clone(arousal_rvm).set_params(**change), corpus)
        for title, change in changes.items()
    }


staged = stages(peaks["RVM", "arousal"].value)

# %% tags=["hide-input"]
with report.attempt("stage-a", "stage-b", "stage-c"):
    delay = float(peaks["RVM", "arousal"])
    fig, axes = plt.subplots(3, figsize=(report.WIDTH, 5.6), sharex=True)
    for ax, (title, predictions) in zip(axes, staged.items(), strict=True):
        plot_example("RVM", predictions["arousal"][example.id], ax)
        agreement = score(predictions, corpus)["arousal"]
        report.glue(f"stage-{title[1]}", agreement)
        ax.set_title(f"{title}: CCC {agreement.value:.2f}")
        ax.label_outer()
        ax.get_legend().remove()
    fig.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=2)
    report.figure(
        fig,
        "delay-stages",
        caption=f"The two steps of delay compensation. The delay is {delay:g} s. Each CCC is over "
        "all of dev; the traces are the first minute of one recording",
        alt="Three panels of predicted and rated arousal: without compensation, after training on "
        "shifted ratings, and after the binomial filter has delayed the prediction again.",
        source=corpus.source,
        paper=(2015, 1),
    )

# %% [markdown]
# In (a) the regressor has learned from mismatched pairs, and it is early too, since it reacts to
# the features at once. It scores {glue:text}`stage-a`. In (b) it has learned from the right pairs,
# but still runs ahead of the raters, and scores {glue:text}`stage-b`. Panel (c) is the same trace,
# smoothed and moved to the raters' time, and scores {glue:text}`stage-c`.
#
# ## What compensation buys
#
# The paper fixes its delays at 4 s and 2 s from here on, and the settings follow it, whatever our
# sweep found. On other data than RECOLA, the table can therefore fall short of the sweep's peaks.

# %%
after = report.PaperTable(2015, 3, corpus.source, protocol="paper")
for name, recipe in recipes.items():
    after[name] = evaluate(FeatureFusion(**recipe, delay=settings.delay), corpus)
after

# %% [markdown]
# Do not compare two systems by whether their intervals overlap. Much of each interval's width
# comes from which speakers happen to be in dev, and both systems faced the same ones. Subtracting
# two scores subtracts them resample by resample, and this {term}`paired difference` cancels that.

# %%
gains = report.Table("Paired differences in CCC on dev", corpus.source, "paper")
for name in recipes:
    gains[f"{name}, after minus before"] = after[name] - before[name]
for when, table in {"before": before, "after": after}.items():
    gains[f"RVM minus SVR, {when}"] = table["RVM"] - table["SVR"]
gains

# %% tags=["remove-cell"]
for row in gains.rows:
    claim = "rvm-beats-svr" if row.startswith("RVM minus") else "delay-helps"
    for d in settings.delay:
        report.evidence(claim, f"{d}: {row}", gains[row, d], corpus.source)
sides = [report.direction(gains[row, d], "up") for row in gains.rows[:2] for d in settings.delay]
report.glue("n-helped", sides.count("up"))
for d in settings.delay:
    words = "ahead of", "behind", "not clearly different from"
    report.glue(f"rvm-{d}", report.direction(gains["RVM minus SVR, after", d], *words))

# %% [markdown]
# A difference whose interval excludes zero is one that other speakers would probably show too.
# Compensation clearly helps in {glue:text}`n-helped` of the four cases. After it, the RVM is
# {glue:text}`rvm-arousal` the SVR for arousal, and {glue:text}`rvm-valence` it for valence. That
# compares the regressors *with the paper's settings*: a $C$ chosen for RECOLA may suit other data
# badly. The [ledger of claims](23_claims.ipynb) collects these comparisons.
#
# Two choices behind the RVM's row deserve a check. A delay that was chosen on dev flatters the dev
# score, so we also choose it by three folds of the *training* speakers. And the paper does not say
# whether its RVM had an intercept, so we also fit one without.


# %%
@report.optional
def best_delays(sweep):
    return {d: best_delay(curve).value for d, curve in sweep.items()}


@report.optional
def variant(regressor, delay):
    scores = evaluate(FeatureFusion(regressor, **common, delay=delay), corpus)
    seconds = ", ".join(f"{delay[d]:g}" for d in settings.delay)
    return {"Delays (s)": seconds} | {d: scores[d] for d in settings.delay}


within_train = delay_scores(train, delays=delays, cv=3, **recipes["RVM"])
uncentred = {d: clone(model).set_params(fit_intercept=False) for d, model in rvm.items()}

variants = report.Table("The RVM under other choices (CCC on dev)", corpus.source, None)
variants["Best delays on dev (optimistic)"] = variant(rvm, best_delays(curves["RVM"]))
variants["Best delays within train (held out)"] = variant(rvm, best_delays(within_train))
variants["The settings' delays"] = variant(rvm, settings.delay)
variants["The settings' delays, no intercept"] = variant(uncentred, settings.delay)
variants

# %% tags=["remove-cell"]
for d in settings.delay:
    report.glue(f"optimism-{d}", variants[variants.rows[0], d] - variants[variants.rows[1], d])

# %% [markdown]
# The gap between the first two rows is the optimism of choosing on dev:
# {glue:text}`optimism-arousal` for arousal and {glue:text}`optimism-valence` for valence. One
# number picked from a smooth curve leaves little room for luck.
# [Larger searches](19_selection_effects.ipynb) leave more.
#
# ## Does the sweep tell the truth?
#
# A sweep always has a highest point, and there is a reason to doubt this one: a longer delay also
# means a longer filter, and smoothing alone might raise the score. So we plant delays in
# simulated raters and ask for them back, including no delay at all. This section always uses
# simulated data, whichever corpus you gave.

# %%
swept = {}
recovered = report.Table(
    "Delays found by the RVM's sweep, in seconds", small.source, None, digits=1, corner="Planted"
)
for lags in [(0.0, 0.0), (1.2, 4.8), (4.0, 2.0)]:
    planted = simulate_recola(seed=run.seed, arousal_lag=lags[0], valence_lag=lags[1])
    swept[lags] = delay_scores(planted, rvm, delays, modalities=settings.modalities)
    recovered[f"{lags[0]:g} s and {lags[1]:g} s"] = {
        d: best_delay(curve) for d, curve in swept[lags].items()
    }
recovered

# %% tags=["hide-input"]
fig, axes = plt.subplots(len(swept), figsize=(report.WIDTH, 4.8), sharex=True, sharey=True)
errors = []
for ax, title, (lags, sweep) in zip(axes, recovered.rows, swept.items(), strict=True):
    for lag, marker, (dimension, curve) in zip(lags, "os", sweep.items(), strict=True):
        colour, peak = report.COLOURS[dimension], recovered[title, dimension].value
        sns.lineplot(
            x=delays, y=[s.value for s in curve.values()], color=colour, legend=False, ax=ax
        )
        ax.plot(peak, curve[peak].value, marker, color=colour, label=dimension.title())
        ax.axvline(lag, color=colour, linestyle=":", linewidth=1.2)
        errors.append(abs(peak - lag))
    ax.set(title=f"Planted: {title}", xlabel="Delay (s)", ylabel="CCC on dev")
fig.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=2)
report.figure(
    fig,
    "planted-delays",
    caption="Sweeps on three simulated corpora. Titles and dotted lines give the planted delays, "
    "arousal's first, and markers the peaks found",
    alt="Three panels of CCC against delay for arousal and valence. With no planted delay the "
    "curves fall from zero; otherwise each peaks near its planted delay.",
    source=planted.source,
)

# %% tags=["remove-cell"]
report.glue("worst-error", max(errors), ".1f")
report.glue("phantom", max(errors[:2]), ".1f")

# %% [markdown]
# The worst error is {glue:text}`worst-error` s, on a grid of {glue:text}`grid` s, and where nothing
# was planted the longest delay found is {glue:text}`phantom` s. That tests the method, and says
# nothing about people. [The `green` chapter](14_green.ipynb) repeats the test on real raters, whose
# lag can be measured directly.
#
# ## Take-aways
#
# - Ratings lag behind what they rate. Train on shifted pairs, then delay the predictions again:
#   the shift alone leaves them early.
# - The binomial filter is long, but it is nearly a pure delay.
# - The best delay is an estimate from a handful of speakers. Give it an interval before you
#   compare two of them, and choose it on speakers that you do not score.
# - Before you trust a search, see that it finds what you planted, and nothing when you plant
#   nothing.
#
# [The next chapter](05_fusion.ipynb) keeps these delays and asks how to combine the modalities.
#
# ## Exercises
#
# Work on the toy's corpus, `small`, so that everything runs in a moment. Its raters of arousal lag
# by 4 s. This system leaves its predictions unfiltered.

# %%
unaligned = FeatureFusion(rvm, settings.modalities, dimensions=["arousal"], realign="none")

# %% [markdown]
# **1. Predict.** Raters lag by 2.8 s. One team computes its features over a window centred on each
# frame. Another uses the 2.4 s that *end* at the frame, so its features describe the speaker as
# they were 1.2 s ago. Which delay will each team's sweep report? Check with `simulate_recola`,
# whose `leads={"audio": -1.2}` makes the audio features late.

# %% tags=["solution"]
teams = report.Table("The best delay for arousal, in seconds", small.source, None, digits=1)
for team, lead in {"Centred window": 0.0, "Trailing window": -1.2}.items():
    data = simulate_recola(seed=run.seed, arousal_lag=2.8, leads={"audio": lead})
    found = delay_scores(data, rvm, delays, modalities=["audio"], dimensions=["arousal"])
    teams[team, "Best delay"] = best_delay(found["arousal"])
teams

# %% [markdown] tags=["solution"]
# Expect about 2.8 s and 1.6 s, from the very same raters. A sweep measures the gap between
# *features* and ratings, which is the raters' reaction time only if the features are on time.
# Delays from papers with different features cannot be compared as facts about people.

# %% [markdown]
# **2. Change.** The paper's text asks for $2N + 1$ taps, but its equation 1 gives $N + 1$. It also
# argues against a plain moving average, without showing a score. The cell below scores the filter
# that we use. Change the taps to a moving average with the same delay, and call them `flat`. Then
# try the binomial filter of $N + 1$ taps, and a plain shift, which does not smooth at all. Which of
# these choices matter?

# %%
early = cross_predict(clone(unaligned).set_params(delay=4.0), small)["arousal"]


def filtered_score(taps):
    traces = {
        id: np.convolve(np.pad(trace, (len(taps) - 1, 0), "edge"), taps, "valid")
        for id, trace in early.items()
    }
    return score({"arousal": traces}, small)["arousal"]


ours = filtered_score(h)
print(f"Binomial, 2N + 1 taps: CCC {ours.value:.3f}")

# %% tags=["answer"]
flat = None

# %% tags=["check", "hide-input"]
# Check your answer
report.check(
    flat,
    lambda taps: np.allclose(taps, 1 / len(taps)) and np.isclose(np.arange(len(taps)) @ taps, N),
    hint="The taps must be equal, add up to 1, and have their middle N frames in the past.",
)

# %% tags=["solution"]
table = report.Table("Other ways to realign predicted arousal", small.source)
for name, taps in {
    "Moving average": np.ones(2 * N + 1) / (2 * N + 1),
    "Binomial, N + 1 taps": binomial_filter(N // 2),
    "Plain shift": np.append(np.zeros(N), 1),
}.items():
    theirs = filtered_score(taps)
    table[name] = {"CCC": theirs, "Minus ours": theirs - ours}
table

# %% [markdown] tags=["solution"]
# With $N + 1$ taps only half of the shift is undone, which is why we follow the text. The moving
# average has the right delay, but averages over 8 s and flattens reactions shorter than that. The
# plain shift loses only the smoothing, which matters little, since these features are smooth.
# Noisy frame-level features would gain more from smoothing.

# %% [markdown]
# **3. Build.** The paper's sweep tries 16 delays. Find the delay with fewer fits, from the training
# speakers alone. Write `next_estimate`, which predicts them with `unaligned` at a given delay and
# returns how far the ratings trail the predictions: the median of `measured_lag` over the
# recordings. Predict held-out speakers (`cross_predict` with `cv=3`). Start from no delay, and
# repeat. Why does it work at all, when the first fit is trained on the wrong pairs? What happens
# if you predict the speakers that the model was fitted to?


# %% tags=["answer"]
def next_estimate(delay):
    return None


# %% tags=["check", "hide-input"]
# Check your answer
report.check(
    next_estimate(3.0),
    4.0,
    tolerance=0.7,
    hint="From 3 s it should come near the planted 4 s. Give measured_lag the prediction first.",
)

# %% tags=["solution"]
predictors = {
    "Held-out": lambda system: cross_predict(system, small_train, cv=3),
    "In-sample": lambda system: system.fit(small_train).predict(small_train),
}
table = report.Table("Estimates of a planted 4 s, in seconds", small.source, None, digits=2)
for label, predict in predictors.items():
    estimate = 0.0
    for number in (1, 2, 3):
        traces = predict(clone(unaligned).set_params(delay=estimate))["arousal"]
        lags = [measured_lag(traces[r.id], r.rating("arousal"), r.rate) for r in small_train]
        table[label, f"Round {number}"] = estimate = float(np.median(lags))
table

# %% [markdown] tags=["solution"]
# The regressor sees one frame at a time, so it cannot move anything in time. Emotion changes
# slowly, so even wrong pairs teach it a little, and what it learns is on the features' clock.
# In-sample it has also fitted noise to the ratings at the delay it was given, which pulls each
# estimate back towards the last one. That noise does not carry over to new speakers, so expect the
# held-out estimate to arrive sooner.
