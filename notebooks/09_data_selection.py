# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Training on the moments of change
#
# For much of a conversation the ratings hardly move. {cite:t}`huang2016` suggest that the moments
# when they do move are the ones in which emotion shows, and that a model could be trained on those
# alone.
#
# You will learn
#
# - two rules for finding change in a rating, and what share of the frames each keeps;
# - how a system trained on those frames compares with one trained on all of them (Table 9);
# - why "as good with half the data" proves little until it has a control.
#
# The system is the OA RVM of [the previous chapter](08_staircase.ipynb), set up in the same way.

# %% tags=["parameters", "slow"]
options = {}  # `affectlib build` passes your corpus folders here

# %%
import matplotlib.pyplot as plt
import numpy as np

from affectlib import RVMRegressor, report
from affectlib.datasets import EmotionEffects, simulate_recola
from affectlib.emotion import (
    Calibrated,
    ChangePartition,
    FeatureFusion,
    FirstStage,
    LargeChanges,
    OARegression,
    RandomFrames,
    StepSearch,
    kept_share,
    scale_by_speaker,
)
from affectlib.evaluation import evaluate
from affectlib.features import add_audio_features

run = report.start(**options)
settings = report.settings("emotion_2016")
corpus = run.emotion_corpus(2016).partition("train", "dev")

# %% [markdown]
# ## Two ways to find change
#
# Both start from the step between one rating and the next, $d_t = y_t - y_{t-1}$.
#
# **Any change at all.** A frame with $d_t \neq 0$ belongs to partition C. A still stretch is cut in
# two: its first half comes *after* a change (A), and its second half *before* the next (B). A
# stretch shorter than $L$ frames counts as C. We take $L = 1$, the only value that the paper names.
#
# **Large changes.** A gold standard moves whenever any one of six hands trembles. So the second
# rule averages $d_t$ over $W$ frames, marks the frames where the mean exceeds $T$ in size, and
# keeps $R$ frames on either side of each:
#
# $$
# \left| \frac{1}{W} \sum_{k \text{ within } W/2 \text{ of } t} d_k \right| > T .
# $$
#
# The sum telescopes to the rating at the window's end minus the rating at its start, so trembles
# that cancel do not count. The paper writes the rule as $[W, T, R]$. Its $[15, 0.0016, 5]$ asks for
# a net move of 0.024 within 0.6 s, on a scale from −1 to 1.
#
# A rule is a function from one recording's ratings to a mask of frames.

# %%
rules = {part: ChangePartition(part, settings.min_still) for part in "CBA"}
rules |= {f"C {rule}": LargeChanges.from_frames(*rule) for rule in settings.change_rules}
change_rules = [name for name in rules if name.startswith("C")]

# %% tags=["hide-input"]
with report.attempt():
    recording = corpus.partition("train")[0]
    shown = slice(round(20 * corpus.rate), round(32 * corpus.rate))
    trace, times = recording.rating("arousal"), recording.times[shown]
    masks = {part: rules[part](trace, corpus.rate)[shown] for part in "BCA"}
    # Zoom in on two seconds with about eight changes, so that the still stretches can be seen.
    start = np.abs(np.convolve(masks["C"], np.ones(50), "valid") - 8).argmin()
    near = slice(start, start + 50)

    fig, (zoom, middle, ax) = plt.subplots(3, figsize=(7, 5.4), height_ratios=[1.5, 1, 1.3])
    colours = {"B": report.PALETTE[5], "C": report.PALETTE[1], "A": report.PALETTE[2]}
    zoom.plot(times[near], trace[shown][near], color="#CCCCCC", linewidth=1)
    for part, marker, word in zip("BCA", ">o<", ("before", "change", "after"), strict=True):
        points = (values[near][masks[part][near]] for values in (times, trace[shown]))
        zoom.plot(*points, marker, color=colours[part], label=f"{part}: {word}")
    zoom.set(xlabel="Time (s)", ylabel="Arousal")
    zoom.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=3)
    middle.plot(times, trace[shown], color=report.COLOURS["gold"])
    middle.axvspan(*times[near][[0, -1]], color="#E5E5E5", zorder=0)
    middle.sharex(ax)
    middle.set_ylabel("Arousal")
    middle.tick_params(labelbottom=False)
    lanes = {name: rules[name] for name in ["B", "A", *change_rules]}
    lanes["Random, as many"] = RandomFrames(rules[change_rules[-1]], run.seed)
    for lane, (name, rule) in enumerate(lanes.items()):
        kept = times[rule(trace, corpus.rate)[shown]]
        colour = colours.get(name[0], report.COLOURS["muted"])
        bars = [(time - 0.5 / corpus.rate, 1 / corpus.rate) for time in kept]
        ax.broken_barh(bars, (lane - 0.35, 0.7), color=colour, linewidth=0.2)
    ax.set_yticks(range(len(lanes)), lanes)
    ax.set(xlabel="Time (s)", ylim=(len(lanes) - 0.5, -0.5))
    report.figure(
        fig,
        "change-partitions",
        caption="The frames that each rule keeps. Top: the partitions, frame by frame, in the "
        "shaded two seconds. Below: 12 s of the first training recording. The last strip is a "
        "control that keeps as many of the recording's frames as the strip above it.",
        alt="A close view of an arousal rating with each frame marked as before, during or after "
        "a change. Beneath a longer view, a strip for each rule shows the kept frames: scattered "
        "for B, A, C and the random control, and in long runs for the two smoothed rules.",
        source=corpus.source,
        paper=(2016, 4),
    )

# %% [markdown]
# What share of the frames does each rule keep? That depends on the ratings alone, so on RECOLA it
# shows whether we read the rules as the authors meant them. The paper does not say whether its
# shares are over train, or over train and dev; `affectlib check` prints both.

# %%
printed = {  # sections 4.3 and 7.2 of the paper
    "C": (63.18, 58.10),
    "B": (16.86, 19.36),
    "A": (19.96, 22.54),
    "C [15, 0.0016, 5]": (57.61, 38.18),
}
dimensions = list(settings.n_classes)
shares = report.Table(
    "Training frames kept (%), beside the shares published for RECOLA",
    corpus.source,
    None,
    digits=1,
)
for name, rule in rules.items():
    with shares.attempt(name):
        ours = kept_share(rule, corpus.partition("train"))
        for dimension, theirs in zip(dimensions, printed.get(name, (None, None)), strict=True):
            shares[name, f"{dimension}, ours"] = 100 * ours[dimension]
            shares[name, f"{dimension}, published"] = theirs
shares

# %% [markdown]
# ## Training on a selection
#
# The features, scaling and delays are those of the previous chapter.

# %%
with report.attempt():
    corpus = add_audio_features(corpus, "compare", settings.compare_window)
corpus = scale_by_speaker(corpus, settings.speaker_scaled)
corpus, modalities = report.usable_modalities(corpus, settings.modalities)
source = corpus.source
delays = {
    d: {**settings.feature_delays[d], "video": settings.plain_video_delay} for d in dimensions
}

# %% [markdown]
# Selection has three details that are easy to get wrong.
#
# - It reads the ratings, so it can apply **to training only**. Every dev frame is predicted and
#   scored.
# - An output-associative window needs a frame's neighbours. The windows are built on whole
#   recordings first, and rows are dropped afterwards.
# - Both stages must be restricted, or the first would still learn from every frame.
#
# As in the paper, the steps and the centring and scaling of arousal are **tuned on dev**, for each
# row separately. The delays and the two $[W, T, R]$ settings are the ones that the authors chose.


# %%
def trained_on(select):
    """Score the OA RVM when both stages train on the selected frames alone."""
    inputs = {"modalities": modalities, "feature_delays": delays, "select": select}
    first = FirstStage.per_modality(
        RVMRegressor(max_iter=settings.first_stage_steps, rules="textbook"), **inputs
    )
    oa = OARegression(
        first, RVMRegressor(rules="textbook"), settings.oa_window, dimensions=dimensions, **inputs
    )
    search = StepSearch(oa, settings.steps, protocol="paper")
    system = Calibrated(search, settings.calibrated, method=settings.calibration, protocol="paper")
    return evaluate(system, corpus)


table9 = report.PaperTable(2016, 9, source, protocol="paper")
for name, rule in {"B+C+A": None, **rules}.items():
    with table9.attempt(name):
        table9[name] = trained_on(rule)
table9

# %% [markdown]
# Look at the published columns first. B and A are the frames in which *nothing* changes, and each
# is about a fifth of the data. Yet B scores 0.814 and 0.681, above C's 0.809 and 0.647
# {cite:p}`huang2016`. Of the ten scores for a selection, only one is above that of all the data:
# 0.707 against 0.696 for valence. And the paper's own runs of this one system range from 0.654 to
# 0.696 (its Tables 8 to 10).
#
# ## The missing control
#
# Two claims are tangled here. One is that change frames are *enough*, which Table 9 can test. The
# other is that they are *special*, and for that they must beat the same number of frames chosen
# with no regard to change. `RandomFrames` draws those from each recording.

# %%
gains = report.Table("Paired differences in CCC on dev", source, protocol="paper")
for name in change_rules:
    with gains.attempt(f"{name} − all", f"{name} − random"):
        control = trained_on(RandomFrames(like=rules[name], seed=run.seed))
        for dimension in dimensions:
            selected, case = table9[name, dimension], f"{dimension}, {name}"
            gains[f"{name} − all", dimension] = to_all = selected - table9["B+C+A", dimension]
            gains[f"{name} − random", dimension] = to_random = selected - control[dimension]
            report.evidence("change-frames-beat-random", case, to_random, source)
            if name != "C":  # the paper claims this for the smoothed rules
                report.evidence("change-frames-suffice", case, to_all, source)
gains

# %% tags=["hide-input"]
with report.attempt("wins", "losses", "cases"):
    by_row = {row: {d: gains[row, d] for d in dimensions} for row in gains.rows}
    ordered = dict(sorted(by_row.items(), key=lambda item: item[0].endswith("random")))
    report.figure(
        report.plot_scores(ordered, label="Difference in CCC on dev", reference=0),
        "selection-gains",
        caption="Change frames against all frames (upper rows) and against as many random frames "
        "(lower rows), with paired 95% intervals. Right of the line, selection helps.",
        alt="Six pairs of differences with their intervals, beside a dashed line at zero.",
        source=source,
    )
    against_random = [gains[f"{name} − random", d] for name in change_rules for d in dimensions]
    report.glue("wins", sum(gain.low > 0 for gain in against_random))
    report.glue("losses", sum(gain.high < 0 for gain in against_random))
    report.glue("cases", len(against_random))

# %% [markdown]
# The intervals cover the draw of dev speakers. They do not cover the control's one draw of frames,
# or the luck of a greedy fit. With other rows the RVM may pick other columns, and one long-tailed
# column can sink a score, as the previous chapter explains. Trust a pattern across the rows more
# than any single row.
#
# The simulator shows emotion equally clearly whether it is changing or still. On simulated data,
# then, this is a test of the method with nothing planted for it to find. For real ratings, see
# [the film chapter](15_forrest.ipynb).
#
# ## Take-aways
#
# - Selection by change uses the ratings, so it belongs to training and never to scoring.
# - "Any change" is a property of how ratings were recorded and rounded. The smoothed rule is
#   sturdier, but its threshold is tied to one rating scale and one frame rate.
# - Of the {glue:text}`cases` comparisons with random frames on this data, the interval lies above
#   zero in {glue:text}`wins` and below it in {glue:text}`losses`.
# - A claim that some data is especially useful needs a control of the same size. The exercises show
#   that the control's *shape* matters too.
#
# ## Exercises
#
# These use a small simulated corpus and a plain RVM, so that each try takes a moment.

# %%
sandbox = simulate_recola("2015", seed=run.seed).partition("train", "dev")


def try_rule(select):
    """Return the share of training frames kept for arousal, and the CCC on dev."""
    rvm, lag = RVMRegressor(max_iter=30, rules="textbook"), EmotionEffects().arousal_lag
    system = FeatureFusion(rvm, dimensions=["arousal"], delay=lag, select=select)
    kept = kept_share(select, sandbox.partition("train"))["arousal"]
    return {"Share kept": kept, "Arousal CCC": evaluate(system, sandbox)["arousal"]}


# %% [markdown]
# **1. Predict.** Another laboratory stores the same ratings with invisible noise, of size
# $10^{-6}$, added to each. A third rounds them to one decimal. What share of frames does partition
# C hold in each, and what share does $[15, 0.0016, 5]$ keep?

# %% tags=["solution"]
gold = sandbox[0].rating("arousal")
stored = {
    "As recorded": gold,
    "With noise": gold + 1e-6 * np.random.default_rng(run.seed).standard_normal(len(gold)),
    "Rounded": gold.round(1),
}
storage = report.Table("Share of one recording's frames kept", sandbox.source, None, digits=2)
for how, ratings in stored.items():
    storage[how] = {name: rules[name](ratings, sandbox.rate).mean() for name in change_rules}
storage

# %% [markdown] tags=["solution"]
# With noise, no two ratings are equal and C swallows everything. Rounded, C shrinks to the few
# frames that cross a step. The emotion was the same all along. The smoothed rules hardly notice the
# noise, and they move much less under rounding.

# %% [markdown]
# **2. Change.** Raise $T$ until the rule keeps only a few frames in a hundred. Score each setting
# beside its random control. When does selection begin to cost something, and does the control fail
# at the same point?

# %% tags=["solution"]
stricter = report.Table("Raising the threshold of [15, T, 5]", sandbox.source, corner="T")
for threshold in (0.0016, 0.004, 0.007, 0.01):
    rule = LargeChanges.from_frames(15, threshold, 5)
    stricter[f"{threshold}"] = try_rule(rule)
    stricter[f"{threshold}", "Random frames' CCC"] = try_rule(RandomFrames(rule))["Arousal CCC"]
stricter

# %% [markdown] tags=["solution"]
# The random frames hold up far longer. At 25 frames a second a frame is nearly a copy of its
# neighbours, so a thin scatter still visits every moment of every recording. A strict rule keeps
# many copies of a few moments.

# %% [markdown]
# **3. Build.** So scattered frames are a hard control to beat, and perhaps an unfair one. Write a
# control that keeps the *same runs* of frames as a rule, but in the wrong places. Compare it with
# $[15, 0.007, 5]$, over several draws.

# %% tags=["solution"]
strict = LargeChanges.from_frames(15, 0.007, 5)


def misplaced(seconds):
    """Return a rule that slides the strict rule's mask along the recording, wrapping round."""
    return lambda ratings, rate: np.roll(strict(ratings, rate), round(seconds * rate))


shapes = report.Table("Controls of the same size and the same shape", sandbox.source)
shapes["Large changes"] = try_rule(strict)
shapes["Scattered frames"] = try_rule(RandomFrames(strict))
for seconds in (15, 30, 45):
    shapes[f"The same runs, {seconds} s late"] = try_rule(misplaced(seconds))
shapes

# %% [markdown] tags=["solution"]
# The two controls answer different questions. Scattered frames ask whether selection is the best
# way to spend a budget of *rows*. Misplaced runs ask whether a moment of change teaches more than
# another *moment*, which is what matters if raters are paid by the minute. The spread among the
# three draws shows how little one draw can settle.
