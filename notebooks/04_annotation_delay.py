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
# old, and the frame that gets the rating shows something else. Undoing that lag is the largest
# single gain in {cite:t}`huang2015`: on RECOLA it takes an SVR's CCC for arousal from 0.276 to
# 0.691, with the same features and the same regressor.
#
# You will learn
#
# - how a shift before training and a filter after it compensate for the delay;
# - how to find the delay by a sweep, and how sure you can be of the answer;
# - how to check such a method, by planting a delay and asking for it back.

# %% tags=["parameters"]
options = {}  # `affectlib build` passes your corpus folders here

# %%
import matplotlib.pyplot as plt
import numpy as np
from sklearn.base import clone

from affectlib import RVMRegressor, report
from affectlib.datasets import EmotionEffects, simulate_recola
from affectlib.emotion import (
    FeatureFusion,
    binomial_filter,
    delay_scores,
    linear_svr,
    measured_lag,
    realign,
)
from affectlib.evaluation import cross_predict, evaluate, score
from affectlib.intervals import Score

run = report.start(**options)
corpus = run.emotion_corpus(2015)
settings = report.settings("emotion_2015")
corpus, modalities = report.usable_modalities(corpus, settings.modalities)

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


fig, axes = plt.subplots(1, 2, figsize=(7, 2.5), sharey=True)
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
axes[0].annotate("", (8, 1.1), (5, 1.1), arrowprops={"arrowstyle": "->"})
axes[0].text(8.5, 1.03, "delay")
report.figure(
    fig,
    "delay-idea",
    caption="A sketch of a rating that lags by 3 s. The dotted ends have no partner",
    alt="Left: a rating has the same two bumps as a feature, but later. Right: with the rating "
    "moved earlier, the bumps line up.",
)

# %% [markdown]
# Now the predictions come $N$ frames too *early*: they describe the speaker, and we are scored
# against the raters. They must be delayed again, and the paper lets a smoothing filter do it. A
# symmetric filter of $2N + 1$ taps that looks only at the past lags by exactly $N$ frames:
#
# $$
# \hat{y}_t = \sum_{k=0}^{2N} h_k \, f(\mathbf{x}_{t-k}),
# \qquad h_k = \binom{2N}{k} \, 2^{-2N}.
# $$
#
# These binomial taps have a standard deviation of only $\sqrt{N/2}$ frames. At 25 frames a second,
# a filter that is 8 s long delays by 4 s but blurs by just 0.28 s. It is mostly a delay.

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(7, 2.2))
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
# ## The system, before compensation
#
# The paper joins the audio, video and ECG features into one vector, scales each column by its
# training range, and fits one regressor for each dimension: a linear support vector regressor
# (SVR) on one frame in 20, or an [RVM](03_rvm.ipynb) on every frame. `FeatureFusion` is that
# system, and `evaluate` trains it on the train speakers and scores it on the dev speakers.
#
# The authors chose the SVR's $C$, the RVM's steps and the delays by their scores on dev, and
# report on dev. We use their values, so the tables name the `paper` protocol: on RECOLA these
# scores are optimistic. Here is every setting of the 2015 chapters, with where it comes from.

# %% tags=["hide-output"]
settings

# %%
svr = {name: linear_svr(C, settings.svr_epsilon) for name, C in settings.svr_c.items()}
rvm = {
    name: RVMRegressor(max_iter=steps, fit_intercept=settings.fit_intercept, rules="textbook")
    for name, steps in settings.rvm_steps.items()
}
common = {"modalities": modalities, "realign": settings.realign}
recipes = {
    "SVR": {"regressor": svr, "stride": settings.svr_stride, **common},
    "RVM": {"regressor": rvm, **common},
}

# %% [markdown]
# The score to beat was the organisers' baseline {cite:p}`ringeval2015`, which we only quote.

# %%
report.PaperTable(2015, 1, corpus.source, protocol="paper")

# %%
before = report.PaperTable(2015, 2, corpus.source, protocol="paper")
for name, recipe in recipes.items():
    with before.attempt(name):
        before[name] = evaluate(FeatureFusion(**recipe), corpus)
before

# %% [markdown]
# Without compensation, none of the published scores reaches the baseline.
#
# ## Finding the delay
#
# Nobody timed the raters, so the paper tries 16 delays from 0 to 6 s and keeps the one that scores
# best. `delay_scores` does that, and returns each score with its bootstrap resamples of the
# speakers.
#
# Those resamples also say how far to trust the peak. Every delay was scored on the *same*
# resamples, so each resample has a whole curve, and a best delay, of its own.

# %%
delays = np.arange(0, settings.sweep["longest"] + 1e-9, settings.sweep["step"]).round(6)


def best_delay(curve):
    """Return the peak of a {delay: Score} curve, and the peak on each resample of the speakers."""
    tried, scores = np.array(list(curve)), list(curve.values())
    peak = tried[np.argmax([s.value for s in scores])]
    resampled_peaks = tried[np.argmax([s.resamples for s in scores], axis=0)]
    return Score(peak, scores[0].units, resampled_peaks)


curves = {}
peaks = report.Table("The best delay on dev, in seconds", corpus.source, "paper", digits=1)
for name, recipe in recipes.items():
    with peaks.attempt(name):
        curves[name] = delay_scores(corpus, delays=delays, **recipe)
        peaks[name] = {dimension: best_delay(curve) for dimension, curve in curves[name].items()}
        peaks[name, "Arousal minus valence"] = peaks[name, "arousal"] - peaks[name, "valence"]

# %% tags=["hide-input"]
with report.attempt():
    found = {dimension: peaks["SVR", dimension] for dimension in settings.delay}
    fig, axes = plt.subplots(1, 2, figsize=(7, 3.2), sharey=True)
    for ax, (dimension, peak) in zip(axes, found.items(), strict=True):
        colour = report.COLOURS[dimension]
        low, high = zip(*((s.low, s.high) for s in curves["SVR"][dimension].values()), strict=True)
        ax.fill_between(delays, low, high, color=colour, alpha=0.15, linewidth=0)
        for name, style in [("SVR", "o-"), ("RVM", "--")]:
            values = [s.value for s in curves[name][dimension].values()]
            ax.plot(delays, values, style, color=colour, markersize=3.5, label=name)
        ax.axvline(
            settings.delay[dimension],
            color=report.COLOURS["gold"],
            linestyle=":",
            label="Paper's delay",
        )
        ax.set(title=f"{dimension.capitalize()}: SVR peaks at {peak.value:g} s", xlabel="Delay (s)")
        ax.legend(loc="upper center", bbox_to_anchor=(0.5, -0.2), ncols=3, columnspacing=1)
    axes[0].set_ylabel("CCC on dev")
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

# %%
peaks

# %% tags=["remove-cell"]
with report.attempt("gap", "gap-verdict"):
    gap = peaks["SVR", "Arousal minus valence"]
    report.evidence("valence-delay-shorter", "best delay of the SVR, seconds", gap, corpus.source)
    report.glue("gap", gap, "+.1f", interval=True)
    verdict = "valence has the shorter delay" if gap.low > 0 else "the order is not settled"
    report.glue("gap-verdict", "arousal has the shorter delay" if gap.high < 0 else verdict)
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

# %% tags=["hide-input"]
train, dev = corpus.partition("train"), corpus.partition("dev")
example = dev[0]
minute = example.times <= example.start + 60


def plot_example(label, trace, ax):
    gold = example.rating("arousal")
    traces = {label: trace[minute]}
    report.plot_traces(example.times[minute], gold[minute], traces, dimension="arousal", ax=ax)
    ax.set_ylim(gold[minute].min() - 0.15, gold[minute].max() + 0.15)


def draw(delay):
    fig, (left, right) = plt.subplots(1, 2, figsize=(7, 2.6), width_ratios=(2.6, 1))
    plot_example("RVM", shown[delay].predict(just_example)["arousal"][example.id], left)
    curve = curves["RVM"]["arousal"]
    right.plot(delays, [s.value for s in curve.values()], color=report.COLOURS["muted"])
    right.plot(delay, curve[delay].value, "o", color=report.COLOURS["arousal"], markersize=8)
    right.set(xlabel="Delay (s)", ylabel="CCC on dev")
    return fig


with report.attempt():
    just_example = dev.where(lambda recording: recording is example)
    arousal_rvm = FeatureFusion(**recipes["RVM"], dimensions=["arousal"])
    shown = dict(zip(delays[::2], arousal_rvm.fit_delays(train, delays[::2]), strict=True))
    report.slider(
        draw,
        shown,
        name="delay-slider",
        label="Delay (s)",
        caption="Predicted arousal in the first minute of one dev recording, and the score on all",
        alt="The predicted and the rated arousal over a minute, beside the curve of CCC against "
        "delay, on which a dot marks the current delay.",
        source=corpus.source,
    )

# %% [markdown]
# ## Both halves are needed
#
# Take the best delay for arousal and apply the two steps one at a time. `realign="none"` leaves
# out the filter.

# %%
with report.attempt():
    delay = peaks["RVM", "arousal"].value
    stages = {
        "(a) No compensation": {"delay": 0},
        "(b) Shifted for training": {"delay": delay, "realign": "none"},
        "(c) Shifted, then filtered": {"delay": delay},
    }
    staged = {
        title: cross_predict(clone(arousal_rvm).set_params(**change), corpus)
        for title, change in stages.items()
    }

# %% tags=["hide-input"]
with report.attempt():
    delay = peaks["RVM", "arousal"].value
    fig, axes = plt.subplots(3, figsize=(7, 5.6), sharex=True)
    for ax, (title, predictions) in zip(axes, staged.items(), strict=True):
        plot_example("RVM", predictions["arousal"][example.id], ax)
        ax.set_title(f"{title}: CCC {score(predictions, corpus)['arousal'].value:.2f}")
        ax.label_outer()
    for ax in axes[1:]:
        ax.get_legend().remove()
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
# the features at once. In (b) it has learned from the right pairs, but still runs ahead of the
# raters. Panel (c) is the same trace, smoothed and moved to the raters' time.
#
# ## What compensation buys
#
# The paper fixes its delays at 4 s and 2 s from here on, and so do we, whatever our own sweep
# found. On other data than RECOLA, the table can therefore fall well short of the sweep's peaks.

# %%
after = report.PaperTable(2015, 3, corpus.source, protocol="paper")
for name, recipe in recipes.items():
    with after.attempt(name):
        after[name] = evaluate(FeatureFusion(**recipe, delay=settings.delay), corpus)
after

# %% [markdown]
# Do not compare two systems by whether their intervals overlap. Much of each interval's width
# comes from which speakers happen to be in dev, and both systems faced the same ones. Subtracting
# two scores subtracts them resample by resample, which cancels that.

# %%
gains = report.Table("Paired differences in CCC on dev", corpus.source, "paper")


def compare(claim, label, difference):
    with gains.attempt(label):
        for d in settings.delay:
            gains[label, d] = difference(d)
            report.evidence(claim, f"{d}: {label}", gains[label, d], corpus.source)


compare("delay-helps", "SVR, after minus before", lambda d: after["SVR", d] - before["SVR", d])
compare("delay-helps", "RVM, after minus before", lambda d: after["RVM", d] - before["RVM", d])
compare("rvm-beats-svr", "RVM minus SVR, before", lambda d: before["RVM", d] - before["SVR", d])
compare("rvm-beats-svr", "RVM minus SVR, after", lambda d: after["RVM", d] - after["SVR", d])
gains

# %% [markdown]
# A difference whose interval excludes zero is one that other speakers would probably show too.
# The [ledger of claims](23_claims.ipynb) collects these comparisons. The last two rows compare
# the regressors *with the paper's settings*: a $C$ chosen for RECOLA may suit other data badly.
#
# Two choices behind the RVM's row deserve a check. A delay that was chosen on dev flatters the dev
# score, so we also choose it by three folds of the *training* speakers. And the paper does not say
# whether its RVM had an intercept, so we also fit one without.

# %%
variants = report.Table("The RVM under other choices (CCC on dev)", corpus.source, None)


def add_variant(label, regressor, delay):
    variants[label, "Delays (s)"] = ", ".join(f"{seconds:g}" for seconds in delay.values())
    variants[label] = evaluate(FeatureFusion(regressor, **common, delay=delay), corpus)


with variants.attempt():
    best_on_dev = {d: peaks["RVM", d].value for d in settings.delay}
    inner = delay_scores(train, delays=delays, cv=3, **recipes["RVM"])
    best_in_train = {d: best_delay(curve).value for d, curve in inner.items()}
    uncentred = {d: clone(model).set_params(fit_intercept=False) for d, model in rvm.items()}

    add_variant("Best delays on dev (optimistic)", rvm, best_on_dev)
    add_variant("Best delays within train (held out)", rvm, best_in_train)
    add_variant("The paper's delays", rvm, settings.delay)
    add_variant("The paper's delays, no intercept", uncentred, settings.delay)
variants

# %% [markdown]
# The gap between the first two rows is the optimism of choosing on dev. One number picked from a
# smooth curve leaves little room for luck. [Larger searches](19_selection_effects.ipynb) leave
# more.
#
# ## Does the sweep tell the truth?
#
# A sweep always has a highest point, and there is a reason to doubt this one: a longer delay also
# means a longer filter, and smoothing alone might raise the score. So we plant delays in
# simulated raters and ask for them back, including no delay at all. This section always uses
# simulated data, whichever corpus you gave.

# %%
swept = {}
for lags in [(0.0, 0.0), (1.2, 4.8), (4.0, 2.0)]:
    planted = simulate_recola(seed=run.seed, arousal_lag=lags[0], valence_lag=lags[1])
    swept[lags] = delay_scores(planted, rvm, delays, modalities=settings.modalities)

# %% tags=["hide-input"]
fig, axes = plt.subplots(1, len(swept), figsize=(7, 2.9), sharey=True)
recovered = report.Table(
    "Delays found by the RVM's sweep, in seconds", planted.source, None, digits=1, corner="Planted"
)
errors = []
for ax, (lags, by_dimension) in zip(axes, swept.items(), strict=True):
    title = f"{lags[0]:g} s and {lags[1]:g} s" if any(lags) else "No delay"
    for lag, marker, (dimension, curve) in zip(lags, "os", by_dimension.items(), strict=True):
        colour, peak = report.COLOURS[dimension], best_delay(curve)
        ax.plot(delays, [s.value for s in curve.values()], color=colour)
        ax.plot(peak.value, curve[peak.value].value, marker, color=colour, label=dimension.title())
        ax.axvline(lag, color=colour, linestyle=":", linewidth=1.2)
        recovered[title, dimension] = peak
        errors.append(abs(peak.value - lag))
    ax.set(title=title, xlabel="Delay (s)")
axes[0].set_ylabel("CCC on dev")
axes[0].legend(loc="upper right")
report.figure(
    fig,
    "planted-delays",
    caption="Sweeps on three simulated corpora. Titles and dotted lines give the planted delays, "
    "arousal's first, and markers the peaks found",
    alt="Three panels of CCC against delay for arousal and valence. With no planted delay the "
    "curves fall from zero; otherwise each peaks near its planted delay.",
    source=planted.source,
)
report.glue("worst-error", max(errors), ".1f")
report.glue("phantom", max(errors[:2]), ".1f")
recovered

# %% [markdown]
# The worst error is {glue:text}`worst-error` s, on a grid of 0.4 s, and where nothing was planted
# the longest delay found is {glue:text}`phantom` s. That tests the method, and says nothing
# about people. [The `green` chapter](14_green.ipynb) repeats the test on real raters, whose lag
# can be measured directly.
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
# Work on small simulated corpora, so that everything runs in a moment. In this one the raters of
# arousal lag by 4 s.

# %%
small = simulate_recola(seed=run.seed, arousal_lag=4.0)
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
# argues against a plain moving average, without showing a score. Take the predictions of
# `unaligned` with a delay of 4 s, apply each filter yourself, and add a plain shift, which does not
# smooth at all. Which of these choices matter?

# %% tags=["solution"]
n = round(4.0 * small.rate)
early = cross_predict(clone(unaligned).set_params(delay=4.0), small)["arousal"]
flat = np.ones(2 * n + 1) / (2 * n + 1)
filters = {
    "Binomial, 2N + 1 taps": lambda trace: realign(trace, n),
    "Binomial, N + 1 taps": lambda trace: realign(trace, n // 2),
    "Moving average": lambda trace: np.convolve(np.pad(trace, (2 * n, 0), "edge"), flat, "valid"),
    "Plain shift": lambda trace: realign(trace, n, "shift"),
}
table = report.Table("Four ways to realign predicted arousal", small.source)
for name, apply in filters.items():
    realigned = {id: apply(trace) for id, trace in early.items()}
    table[name, "CCC"] = score({"arousal": realigned}, small)["arousal"]
    first = table.rows[0]
    table[name, "Minus the first"] = (
        None if name == first else table[name, "CCC"] - table[first, "CCC"]
    )
table

# %% [markdown] tags=["solution"]
# With $N + 1$ taps only half of the shift is undone, which is why we follow the text. The moving
# average has the right delay, but averages over 8 s and flattens reactions shorter than that. The
# plain shift does about as well as the binomial filter, since these features are smooth already.
# Noisy frame-level features would gain more from smoothing.

# %% [markdown]
# **3. Build.** A sweep tries 16 delays. Find the delay with fewer, from the training speakers
# alone: fit with no delay, measure how far the ratings trail the predictions (`measured_lag`), fit
# again with that delay, and repeat. Try it on the speakers that the model was fitted to, and on
# held-out ones (`cross_predict` with `cv=3`). Why does it work at all, when the first fit is
# trained on the wrong pairs?

# %% tags=["solution"]
speakers = small.partition("train")
predictors = {
    "In-sample": lambda system: system.fit(speakers).predict(speakers),
    "Held-out": lambda system: cross_predict(system, speakers, cv=3),
}
table = report.Table("Estimates of a planted 4 s, in seconds", small.source, None, digits=2)
for label, predict in predictors.items():
    estimate = 0.0
    for number in (1, 2, 3):
        traces = predict(clone(unaligned).set_params(delay=estimate))["arousal"]
        lags = [measured_lag(traces[r.id], r.rating("arousal"), r.rate) for r in speakers]
        table[label, f"Round {number}"] = estimate = float(np.median(lags))
table

# %% [markdown] tags=["solution"]
# The regressor sees one frame at a time, so it cannot move anything in time. Emotion changes
# slowly, so even wrong pairs teach it a little, and what it learns is on the features' clock.
# In-sample it has also fitted noise to the ratings at the delay it was given, which pulls each
# estimate back towards the last one. That noise does not carry over to new speakers, so expect the
# held-out estimate to arrive sooner.
