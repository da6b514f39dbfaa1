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
# alone. They call this {term}`data selection`.
#
# You will learn
#
# - two rules for finding change in a rating, and what share of the {term}`frames <Frame>` each
#   keeps;
# - how a system trained on those frames compares with one trained on all of them (Table 9);
# - why "as good with half the data" proves little until it has a control.
#
# The system is the OA RVM of [the previous chapter](08_staircase.ipynb), set up in the same way:
# {term}`output-associative regression <OA regression>` with an {term}`RVM` in both stages.

# %% tags=["parameters", "slow"]
options = {}  # `affectlib build` passes your corpus folders here

# %%
from itertools import pairwise

import matplotlib.pyplot as plt
import numpy as np
import seaborn as sns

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
    change_partitions,
    kept_share,
    large_changes,
    scale_by_speaker,
)
from affectlib.errors import MissingInputError
from affectlib.evaluation import evaluate
from affectlib.features import add_audio_features

run = report.start(**options)
settings = report.settings("emotion_2016")
corpus = run.emotion_corpus(2016).partition("train", "dev")

# Where the corpus lacks an input, these return "needs ..." and the rest of the chapter runs.
evaluate, kept_share, partition = map(report.optional, (evaluate, kept_share, corpus.partition))

# %% [markdown]
# ## Two ways to find change
#
# Both start from the step between one rating and the next, $d_t = y_t - y_{t-1}$.
#
# **Any change at all.** A frame with $d_t \neq 0$ belongs to C, one of the paper's
# {term}`three parts <B, C and A frames>`. A still stretch is cut in two: its first half comes
# *after* a change (A), and its second half *before* the next (B). A stretch shorter than $L$ frames
# counts as C. We take $L = 1$, the only value that the paper names.
#
# **Large changes.** A {term}`gold standard` is the mean of six raters, and moves whenever one hand
# trembles. So the second rule averages $d_t$ over $W$ frames, marks the frames where the mean
# exceeds $T$ in size, and keeps $R$ frames on either side of each:
#
# $$
# \left| \frac{1}{W} \sum_{k \text{ within } W/2 \text{ of } t} d_k \right| > T .
# $$
#
# The sum telescopes to the rating at the window's end minus the rating at its start, so trembles
# that cancel do not count. The paper writes the rule as $[W, T, R]$. Its $[15, 0.0016, 5]$ asks for
# a net move of 0.024 within 0.6 s, on a scale from −1 to 1.
#
# ### Both rules in NumPy
#
# We try them on a toy, the {term}`arousal` ratings of one simulated recording.


# %%
def parts(y):
    """Label each frame B, C or A, for L = 1."""
    d = np.diff(y, prepend=y[0])
    changes = np.flatnonzero(np.abs(d) > 1e-12)  # anything smaller is rounding error
    labels = np.full(len(y), "B")
    for last, following in pairwise(changes):
        labels[last : (last + following) // 2 + 1] = "A"
    labels[changes[-1] :] = "A"
    labels[changes] = "C"
    return labels


def near_large_changes(y, W, T, R):
    """Return the mask of frames that the rule [W, T, R] keeps."""
    d = np.diff(y, prepend=y[0])
    mean = np.convolve(d, np.ones(W) / W, "same")
    marked = np.abs(mean) > T + 1e-12
    return np.convolve(marked, np.ones(2 * R + 1), "same") > 0  # is any frame within R marked?


sandbox = simulate_recola("2015", seed=run.seed).partition("train", "dev")
y = sandbox[0].rating("arousal")

assert np.array_equal(parts(y), change_partitions(y))
for W, T, R in settings.change_rules:
    assert np.array_equal(near_large_changes(y, W, T, R), large_changes(y, W, T, R))

tiny = np.array([0, 0, 1, 2, 2, 2, 2, 2, 1, 1, 1])
print(*tiny)
print(*parts(tiny))

# %% [markdown]
# A system takes a rule as a function from one recording's ratings and frame rate to a mask of
# frames.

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

    fig, (zoom, middle, ax) = plt.subplots(
        3, figsize=(report.WIDTH, 5.8), height_ratios=[1.3, 1, 1.5]
    )
    colours = {"B": report.PALETTE[5], "C": report.PALETTE[1], "A": report.PALETTE[2]}
    zoom.plot(times[near], trace[shown][near], color="#CCCCCC", linewidth=1)
    for part, marker, word in zip("BCA", ">o<", ("before", "change", "after"), strict=True):
        t, rating = (values[near][masks[part][near]] for values in (times, trace[shown]))
        style = {"marker": marker, "color": colours[part], "label": f"{part}: {word}"}
        sns.scatterplot(x=t, y=rating, **style, s=22, linewidth=0, zorder=3, ax=zoom)
    zoom.set(xlabel="Time (s)", ylabel="Arousal")
    zoom.legend(
        loc="lower right",
        bbox_to_anchor=(1, 1),
        ncols=3,
        columnspacing=0.4,
        handletextpad=0,
        borderaxespad=0,
    )
    sns.lineplot(x=times, y=trace[shown], color=report.COLOURS["gold"], ax=middle)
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
# What share of the frames does each rule keep? That depends on the ratings alone, so on
# {term}`RECOLA` it shows whether we read the rules as the authors meant them. The paper does not
# say whether its shares are over train, or over train and dev; `affectlib check` prints both.

# %%
printed = {  # sections 4.3 and 7.2 of the paper
    "C": (63.18, 58.10),
    "B": (16.86, 19.36),
    "A": (19.96, 22.54),
    "C [15, 0.0016, 5]": (57.61, 38.18),
}
dimensions = list(settings.n_classes)
caption = "Training frames kept (%), beside the shares published for RECOLA"
shares = report.Table(caption, corpus.source, None, digits=1)
for name, rule in rules.items():
    ours = kept_share(rule, partition("train"))
    for d, theirs in zip(dimensions, printed.get(name, (None, None)), strict=True):
        shares[name] = {f"{d}, ours": 100 * ours[d], f"{d}, published": theirs}
shares

# %% [markdown]
# ## Training on a selection
#
# The features, scaling and delays are those of the previous chapter.

# %%
try:
    corpus = add_audio_features(corpus, "compare", settings.compare_window)
except MissingInputError as lack:
    report.note(f"Going on without ComParE, which {lack}.")
corpus = scale_by_speaker(corpus, settings.speaker_scaled)
corpus, modalities = report.usable_modalities(corpus, settings.modalities)
source = corpus.source
delays = {
    d: {**settings.feature_delays[d], "video": settings.plain_video_delay} for d in dimensions
}

# %% [markdown]
# Selection has three details that are easy to get wrong.
#
# - It reads the ratings, so it can apply **to training only**. Every {term}`dev` frame is predicted
#   and scored.
# - An output-associative window needs a frame's neighbours. The windows are built on whole
#   recordings first, and rows are dropped afterwards.
# - Both stages must be restricted, or the first would still learn from every frame.
#
# As in the paper, the steps and the centring and scaling of arousal are **tuned on dev**, for each
# row separately: this is the `paper` {term}`protocol`. The delays and the two $[W, T, R]$ settings
# are the ones that the authors chose. Scores are {term}`CCC`, for arousal and {term}`valence`.


# %%
def trained_on(select):
    """Score the OA RVM when both stages train on the selected frames alone."""
    inputs = {"modalities": modalities, "feature_delays": delays, "select": select}
    first_rvm = RVMRegressor(settings.first_stage_steps, rules=settings.rvm_rules)
    first = FirstStage.per_modality(first_rvm, **inputs)
    rvm = RVMRegressor(rules=settings.rvm_rules)
    oa = OARegression(first, rvm, settings.oa_window, dimensions=dimensions, **inputs)
    search = StepSearch(oa, settings.steps, protocol="paper")
    system = Calibrated(search, settings.calibrated, method=settings.calibration, protocol="paper")
    return evaluate(system, corpus)


table9 = report.PaperTable(2016, 9, source, protocol="paper")
for name, rule in {"B+C+A": None, **rules}.items():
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
# The paper claims that the smoothed rules are *better* than all the frames for valence. We also ask
# a weaker question, which is ours and not the paper's: are change frames *enough*, in that they
# lose little? Table 9 can test both.
#
# It cannot test the idea behind the method, that change frames are *special*. For that they must
# beat the same number of frames chosen with no regard to change. `RandomFrames` draws those from
# each recording. Each row below is a {term}`paired difference`, with its
# {term}`interval <Bootstrap interval>`.

# %%
gains = report.Table("Paired differences in CCC on dev", source, protocol="paper")
for name in change_rules:
    control = trained_on(RandomFrames(like=rules[name], seed=run.seed))
    gains[f"{name} − all"] = table9[name] - table9["B+C+A"]
    gains[f"{name} − random"] = table9[name] - control
gains

# %% tags=["remove-cell"]
for name in change_rules:
    for d in dimensions:
        case, to_all = f"{d}, {name}", gains[f"{name} − all", d]
        report.evidence("change-frames-beat-random", case, gains[f"{name} − random", d], source)
        if name != "C":
            report.evidence("change-frames-suffice", case, to_all, source)
        if name != "C" and d == "valence":
            report.evidence("change-frames-help-valence", case, to_all, source)
for rival in ("all", "random"):
    rows = [f"{name} − {rival}" for name in change_rules]
    sides = [report.direction(gains[row, d], "wins", "losses") for row in rows for d in dimensions]
    for side in ("wins", "losses"):
        report.glue(f"{side}-{rival}", sides.count(side))
report.glue("cases", len(sides))

# %% tags=["hide-input"]
with report.attempt():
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

# %% [markdown]
# The intervals cover the draw of dev speakers. They do not cover the control's one draw of frames,
# or the luck of a greedy fit. With other rows the RVM may pick other columns, and one long-tailed
# column can sink a score, as the previous chapter explains. Trust a pattern across the rows more
# than any single row.
#
# The simulator shows emotion equally clearly whether it is changing or still. On simulated data,
# then, this is a test of the method with nothing planted for it to find. For real ratings, see
# [the replication](24_replication.ipynb).
#
# ## Take-aways
#
# - Selection by change uses the ratings, so it belongs to training and never to scoring.
# - "Any change" is a property of how ratings were recorded and rounded. The smoothed rule is
#   sturdier, but its threshold is tied to one rating scale and one frame rate.
# - Of the {glue:text}`cases` comparisons with all the frames on this data, change frames clearly
#   win {glue:text}`wins-all` and clearly lose {glue:text}`losses-all`. Against as many random
#   frames, they clearly win {glue:text}`wins-random` and clearly lose {glue:text}`losses-random`.
# - A claim that some data is especially useful needs a control of the same size. The exercises show
#   that the control's *shape* matters too.
#
# ## Exercises
#
# These use the toy's simulated corpus, `sandbox`, and a plain RVM, so that each try takes a moment.


# %%
def try_rule(select):
    """Return the share of training frames kept for arousal, and the CCC on dev."""
    rvm, lag = RVMRegressor(30, rules=settings.rvm_rules), EmotionEffects().arousal_lag
    system = FeatureFusion(rvm, dimensions=["arousal"], delay=lag, select=select)
    kept = kept_share(select, sandbox.partition("train"))["arousal"]
    return {"Share kept": kept, "Arousal CCC": evaluate(system, sandbox)["arousal"]}


# %% [markdown]
# **1. Predict.** Another laboratory stores the same ratings with invisible noise, of size
# $10^{-6}$, added to each. A third rounds them to one decimal. What share of frames does
# C hold in each, and what share does $[15, 0.0016, 5]$ keep?

# %% tags=["solution"]
stored = {
    "As recorded": y,
    "With noise": y + 1e-6 * np.random.default_rng(run.seed).standard_normal(len(y)),
    "Rounded": y.round(1),
}
storage = report.Table("Share of one recording's frames kept", sandbox.source, None, digits=2)
for how, ratings in stored.items():
    storage[how] = {name: rules[name](ratings, sandbox.rate).mean() for name in change_rules}
storage

# %% [markdown] tags=["solution"]
# With noise, no two ratings are equal and C swallows everything. Rounded, C shrinks to the few
# frames that cross a step. The emotion was the same all along. The smoothed rules hardly notice the
# noise, and under rounding they keep most of their frames.

# %% [markdown]
# **2. Change.** Raise $T$ in `LargeChanges.from_frames(15, T, 5)` until the rule keeps between 1%
# and 10% of the frames, and call that rule `choosy`. On the way, give each rule and its random
# control to `try_rule`. When does selection begin to cost something, and does the control fail at
# the same point?

# %% tags=["answer"]
choosy = None

# %% tags=["check", "hide-input"]
# Check your answer
report.check(
    choosy,
    lambda rule: 0.01 <= kept_share(rule, sandbox.partition("train"))["arousal"] <= 0.1,
    hint="Give the rule, not T. try_rule shows the share that it keeps.",
)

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
# **3. Build.** So scattered frames are a hard control to beat, and perhaps an unfair one. Write
# `misplaced`, which turns a rule's mask into a control that keeps the *same runs* of frames, but
# `n` frames later. What leaves the end comes back at the start. Compare it with $[15, 0.007, 5]$,
# for several values of `n`.


# %% tags=["answer"]
def misplaced(mask, n):
    return None


# %% tags=["check", "hide-input"]
# Check your answer
report.check(
    misplaced(np.array([1, 1, 0, 0, 0, 1, 0], dtype=bool), 3),
    [0, 1, 0, 1, 1, 0, 0],
    hint="Return a mask of the same length, with as many frames kept.",
)

# %% tags=["solution"]
strict = LargeChanges.from_frames(15, 0.007, 5)


def late(seconds):
    """Return a rule that slides the strict rule's mask along the recording, wrapping round."""
    return lambda ratings, rate: np.roll(strict(ratings, rate), round(seconds * rate))


shapes = report.Table("Controls of the same size and the same shape", sandbox.source)
shapes["Large changes"] = try_rule(strict)
shapes["Scattered frames"] = try_rule(RandomFrames(strict))
for seconds in (15, 30, 45):
    shapes[f"The same runs, {seconds} s late"] = try_rule(late(seconds))
shapes

# %% [markdown] tags=["solution"]
# The two controls answer different questions. Scattered frames ask whether selection is the best
# way to spend a budget of *rows*. Misplaced runs ask whether a moment of change teaches more than
# another *moment*, which is what matters if raters are paid by the minute. The spread among the
# three draws shows how little one draw can settle.
