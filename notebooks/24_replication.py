# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Replication: the claims, tested on other people
#
# The simulator can show only what we planted. This chapter takes each claim that the papers make
# about emotion, writes it once as a {term}`paired difference <Paired difference>` between two
# systems, and runs it on ratings by real people. [The ledger](23_claims.ipynb) sums up the results.
#
# You will learn
#
# - how to turn a sentence of a paper into a test that can fail;
# - how to give each gain a control that could explain it away;
# - how to tell "no effect" from "too little data".
#
# **These corpora are music, film and self-report, not conversation**, and their features are
# coarse. A claim that holds here reaches beyond {term}`RECOLA`. One that fails here may still be
# true of RECOLA.
#
# - `vgmidi` {cite:p}`ferreira2019`: about 30 people traced each of 192 piano pieces. We hold out
#   whole games, since a game's pieces resemble each other. No licence is stated.
# - `tension` {cite:p}`barchet2024`: 30 listeners traced 37 excerpts. No licence is stated.
# - `ceap` {cite:p}`xue2021`: 32 people traced their own feelings during eight videos. We hold out
#   people and videos together. CC BY-NC 4.0.
# - `forrest` {cite:p}`labs2015,hausler2016`: nine observers marked a film's emotions. CC0 and PDDL.
# - `green` {cite:p}`booth2017`: ten people traced the intensity of a screen. MIT licence.
#
# [The manual](../book/manual/open-data.md) describes them. A corpus that you give to
# `affectlib build` joins every table below.

# %% tags=["parameters", "open-data", "any-corpus", "slow"]
options = {}  # `affectlib build` passes your corpus folders here

# %%
from dataclasses import dataclass, replace
from functools import cache, cached_property

import matplotlib.pyplot as plt
import numpy as np
from scipy.ndimage import convolve1d, uniform_filter1d
from sklearn.base import BaseEstimator
from sklearn.compose import TransformedTargetRegressor
from sklearn.preprocessing import StandardScaler

from affectlib import Corpus, RVMRegressor, StaircaseRegressor, datasets, delay_sweep, report
from affectlib.datasets.modalities import with_modalities
from affectlib.emotion import (
    BestOf,
    Calibrated,
    DecisionFusion,
    FeatureFusion,
    FirstStage,
    LargeChanges,
    OAFusion,
    OARegression,
    PerGender,
    RandomFrames,
    StepSearch,
    binomial_filter,
    delay_scores,
    linear_svr,
    scale_by_speaker,
)
from affectlib.evaluation import evaluate, fit_clone, merge, score, split
from affectlib.report import claims, outputs, papers

run = report.start(**options)


# %%
def complete(corpus):
    """Keep the rated train and dev recordings, with the features and ratings that all have."""
    rated = corpus.where(lambda r: r.ratings and r.partition != "test", "ratings")
    shared = set.intersection(*({*r.modalities, *r.ratings} for r in rated))

    def trim(r):
        return replace(r, ratings={name: y for name, y in r.ratings.items() if name in shared})

    source = corpus.source
    if source.kind == "licensed":  # to tell these results from those of chapters 4 to 10
        source = replace(source, name=f"{source.name} {source.release}")
    return Corpus(map(trim, with_modalities(rated, shared)), source)


yours = [complete(datasets.load_corpus(folder, run.genders)) for folder in run.emotion_folders]
try:
    loaders = [datasets.load_vgmidi, datasets.load_tension, datasets.load_ceap]
    public = [load() for load in (*loaders, datasets.load_forrest)]
    green = [datasets.time_blocks(task, 6) for task in datasets.load_green().values()]
except datasets.OpenDataUnavailableError:
    if not yours:
        raise
    public, green = [], []
    report.note("The open data could not be fetched, so only your corpus is tested.")
corpora = public + yours

# %% [markdown]
# ## The rules, fixed in advance
#
# The comparisons, settings and margins were committed before any of them was run on `vgmidi`,
# `tension` or `ceap`. That is not quite blind. We had results on `forrest` and `green`, and a rough
# first run on the other three had already shown five things: {term}`OA fusion` gains on all of
# them, compensating the delay helps on the music, OA regression and the staircase gain a little,
# calibration removes much of the staircase's gain, and splitting by gender changes little.
#
# **Choices are made inside the training folds.** Each corpus is dealt into three folds, or nine for
# `ceap`: three groups of people by three of videos. A corpus with a {term}`dev <Dev>` partition is
# scored on that. Inner folds choose the {term}`delay <Annotation delay>` from the papers' range.
# They then choose the {term}`RVM`'s steps from the 2016 paper's list, once for the plain RVM and
# once for the output-associative (OA) one.

# %%
STEPS, INNER_FOLDS = (10, 30, 50, 70), 2
WINDOW_2015, WINDOW_2016 = 4.84, 8.04  # the papers' OA windows, in seconds


def rvm(steps=30):
    return RVMRegressor(max_iter=steps, rules="textbook")


def delay_grid(corpus):
    """From 0 to 6 s, in whole frames about 0.4 s apart."""
    return np.arange(0, 6.001, max(1, round(0.4 * corpus.rate)) / corpus.rate)


def outer_cv(corpus):
    return None if {r.partition for r in corpus} == {"train", "dev"} else 3


class Fold:
    """A split, and what its training recordings alone have chosen."""

    def __init__(self, train, held_out):
        self.train, self.held_out = train, held_out
        sweep = delay_sweep(train, rvm(), delay_grid(train), INNER_FOLDS)
        curves = sweep.pivot(index="delay", columns="dimension", values="ccc")
        self.delay = curves.round(6).idxmax().to_dict()
        self.rvm = self.best_rvms(FeatureFusion(rvm(), delay=self.delay))
        self.first = FirstStage.per_modality(self.rvm, train.modalities, delay=self.delay)
        stairs = {
            name: StaircaseRegressor(20 if name == "valence" else 10, r.max_iter, rules="textbook")
            for name, r in self.rvm.items()
        }
        self.stairs = FirstStage({"stairs": FeatureFusion(stairs, delay=self.delay)})

    @cached_property
    def oa_rvm(self):
        oa = OARegression(self.first, rvm(), WINDOW_2015, feature_delays=self.delay)
        return self.best_rvms(oa)

    def best_rvms(self, system):
        steps = StepSearch(system, STEPS, cv=INNER_FOLDS).fit(self.train).steps_
        return {name: rvm(count) for name, count in steps.items()}


@cache
def folds(corpus):
    return [Fold(*pair) for pair in split(corpus, outer_cv(corpus))]


# %% [markdown]
# **Each comparison is scored three ways.** A *recipe* is a function that builds a system from a
# fold's choices.
#
# - The **difference** in pooled {term}`CCC` is the test of the claim.
# - The **control** repeats it with both systems {term}`calibrated <Calibration>`, since CCC rewards
#   a system merely for making bolder predictions. Where a simpler idea could explain the gain, the
#   control also gives that idea to the rival.
# - The difference **within** recordings removes each recording's mean from the ratings and the
#   predictions. It asks whether a system follows changes, and does not just tell pieces apart.


# %%
def centred(traces):
    return {name: trace - trace.mean() for name, trace in traces.items()}


@cache
def held_out(recipe, corpus):
    """Score a recipe as it is, calibrated, and within recordings."""
    fits = [(fit_clone(Calibrated(recipe(f)), f.train), f.held_out) for f in folds(corpus)]
    raw = merge(fit.system_.predict(part) for fit, part in fits)
    calibrated = merge(fit.predict(part) for fit, part in fits)
    changes = corpus.map(lambda r: replace(r, ratings=centred(r.ratings)))
    return {
        "raw": score(raw, corpus),
        "calibrated": score(calibrated, corpus),
        "within": score({name: centred(traces) for name, traces in raw.items()}, changes),
    }


def compare(corpus, better, worse, control=None):
    """Return, for each dimension, the scores of two recipes and their three differences."""
    a, b, c = (held_out(recipe, corpus) for recipe in (better, worse, control or worse))
    return {
        name: {
            "CCC": a["raw"][name].value,
            "Rival": b["raw"][name].value,
            "Difference": claims.strict(a["raw"][name] - b["raw"][name]),
            "Control": claims.strict(a["calibrated"][name] - c["calibrated"][name]),
            "Within": claims.strict(a["within"][name] - b["within"][name]),
        }
        for name in a["raw"]
    }


# %% [markdown]
# **The intervals allow for many tests.** A claim is tested up to ten times, so `claims.strict`
# gives each difference a 99.5% {term}`interval <Bootstrap interval>`, over whatever is held out
# together. A claim with no effect anywhere then has at most about a 5% chance of any clear result.
#
# | Outcome | The interval |
# |---|---|
# | supported | lies wholly on the paper's side of zero |
# | contradicted | lies wholly on the other side |
# | no effect larger than the margin | includes zero, and stays within 0.03 of it |
# | too little data | is wider than that, or neither system reaches a CCC of 0.1 |
#
# Two claims say that less is *enough*. For them the line is at a loss of 0.05, not at zero. The
# ledger says that a claim *holds* if two corpora or more support it and none contradicts it.


# %% tags=["hide-input"]
def data_of(tested):
    names = ", ".join(dict.fromkeys(c.source.name for c in tested if c not in yours))
    parts = [f"{names} (open data)"] * bool(names)
    return "; ".join(parts + [papers.describe(c.source) for c in tested if c in yours])


found = {}  # claim, then corpus and dimension: the results on open data


def show(claim_id, comparison, tested):
    """Run one comparison on these corpora, show it, and hand it to the ledger."""
    claim = claims.load_claims()[claim_id]
    if not tested:
        return report.note("No corpus of this build has what this comparison needs.")
    caption = f"{claim.wording}? Held-out scores and differences. Data: {data_of(tested)}"
    table = report.Table(caption, None, None, digits=1 if claim.unit else 3)
    for corpus in tested:
        results = report.optional(comparison)(corpus)
        if isinstance(results, report.Missing):
            table[corpus.source.name, "Difference"] = results
            continue
        for dimension, result in results.items():
            case = f"{dimension} {corpus[0].id[0]}" if corpus in green else dimension
            best = max(result.get("CCC", 1), result.get("Rival", 1))
            fields = {"claim": claim_id, "case": case, "informative": best >= 0.1}
            fields |= outputs.rounded(result["Difference"])
            if "Control" in result:
                fields["control"] = outputs.rounded(result["Control"])
            outputs.record("evidence", source=outputs.origin(corpus.source), **fields)
            outcome = claim.outcome(claims.Evidence(source=corpus.source, chapter="", **fields))
            row, shown = f"{corpus.source.name}, {case}", result | {"Outcome": outcome}
            table[row] = (
                {"Difference": shown["Difference"], "Outcome": outcome} if claim.unit else shown
            )
            if corpus not in yours:
                found.setdefault(claim_id, {})[row] = shown
    return table


def having(condition):
    return [corpus for corpus in corpora if condition(corpus)]


# %% [markdown]
# ## Delay compensation
#
# The 2015 paper shifts the ratings and then smooths the predictions. Smoothing alone might be the
# whole gain, so the control gives the undelayed rival the same filter, centred. In `forrest` nobody
# traced live, so it is a negative control. In `green` the delay is known to be real, but six
# blocks of time give wide intervals.


# %%
@dataclass
class Smoothed(BaseEstimator):
    """A system whose predictions are filtered with `taps[dimension]`, centred."""

    system: object
    taps: dict

    def fit(self, corpus):
        self.system_ = fit_clone(self.system, corpus)
        return self

    def predict(self, corpus):
        return {
            name: {id: convolve1d(y, self.taps[name], mode="nearest") for id, y in traces.items()}
            for name, traces in self.system_.predict(corpus).items()
        }


def plain(fold):
    return FeatureFusion(fold.rvm, delay=fold.delay)


def undelayed(fold):
    return FeatureFusion(fold.rvm)


def only_smoothed(fold):
    taps = {name: binomial_filter(round(s * fold.train.rate)) for name, s in fold.delay.items()}
    return Smoothed(undelayed(fold), taps)


def delay_helps(corpus):
    return compare(corpus, plain, undelayed, control=only_smoothed)


# %% tags=["hide-input"]
show("delay-helps", delay_helps, [*public, *green, *yours])

# %% [markdown]
# ## A shorter delay for valence
#
# Here the difference is between the two dimensions' best delays, in seconds, with a margin of
# 0.4 s. It needs both to be traced live and finely, which rules out `forrest`, and `vgmidi`
# with its one rating a bar.


# %%
def valence_delay_shorter(corpus):
    grid = delay_grid(corpus)
    curves = delay_scores(corpus, rvm(), grid, outer_cv(corpus))

    def peak(name):
        scores = list(curves[name].values())
        again = np.round([s.resamples for s in scores], 6).argmax(axis=0)
        best = grid[np.round([s.value for s in scores], 6).argmax()]
        return replace(scores[0], value=best, resamples=grid[again])

    weaker = min(max(s.value for s in curves[name].values()) for name in ("arousal", "valence"))
    difference = claims.strict(peak("arousal") - peak("valence"))
    return {"arousal minus valence": {"CCC": weaker, "Rival": weaker, "Difference": difference}}


# %% tags=["hide-input"]
both = having(lambda c: {"arousal", "valence"} <= set(c.dimensions))
traced = [c for c in both if c in yours or c.source.name == "ceap"]
show("valence-delay-shorter", valence_delay_shorter, traced)

# %% [markdown]
# ## The RVM against SVR
#
# The paper claims this before delay compensation. Its {term}`SVR` settings belong to RECOLA's
# rating scale, so ours works on standardised ratings, and inner folds choose its $C$.


# %%
def undelayed_svr(fold):
    def svr(C):
        scaled = TransformedTargetRegressor(linear_svr(C), transformer=StandardScaler())
        return FeatureFusion(scaled, stride=2)

    return BestOf({C: svr(C) for C in (0.01, 0.1, 1)}, cv=INNER_FOLDS)


def rvm_beats_svr(corpus):
    return compare(corpus, undelayed, undelayed_svr)


# %% tags=["hide-input"]
show("rvm-beats-svr", rvm_beats_svr, corpora)

# %% [markdown]
# ## All modalities against one
#
# The rival is the single {term}`modality <Modality>` that the inner folds find best. In the music,
# the modalities are three views of the same notes.


# %%
def best_modality(fold):
    return BestOf({name: fold.first[name] for name in fold.train.modalities}, cv=INNER_FOLDS)


def fusion_beats_one_modality(corpus):
    return compare(corpus, plain, best_modality)


# %% tags=["hide-input"]
multimodal = having(lambda c: len(c.modalities) > 1)
show("fusion-beats-one-modality", fusion_beats_one_modality, multimodal)

# %% [markdown]
# ## Audio alone for arousal
#
# Of the open corpora only the film has both sound and picture.


# %%
def audio_alone(fold):
    return fold.first["audio"]


def audio_suffices(corpus):
    return {"arousal": compare(corpus, audio_alone, plain)["arousal"]}


# %% tags=["hide-input"]
heard = [c for c in multimodal if "audio" in c.modalities and "arousal" in c.dimensions]
show("audio-suffices-for-arousal", audio_suffices, heard)

# %% [markdown]
# ## OA fusion against decision fusion
#
# OA fusion sees a window of predictions, where {term}`decision fusion <Decision-level fusion>` sees
# one frame. Any average over that window would remove noise, so the control gives the rival one.


# %%
def averaged(system, seconds, fold):
    length = round(seconds * fold.train.rate) // 2 * 2 + 1
    return Smoothed(system, dict.fromkeys(fold.delay, np.ones(length) / length))


def decision(fold):
    return DecisionFusion(fold.first, fold.oa_rvm)


def averaged_decision(fold):
    return averaged(decision(fold), WINDOW_2015, fold)


def oa_fusion(fold):
    return OAFusion(fold.first, fold.oa_rvm, WINDOW_2015)


def oa_beats_decision(corpus):
    return compare(corpus, oa_fusion, decision, control=averaged_decision)


# %% tags=["hide-input"]
show("oa-beats-decision", oa_beats_decision, corpora)

# %% [markdown]
# ## OA regression against OA fusion
#
# {term}`OA regression` gives the second stage the features as well.


# %%
def oa_regression(fold):
    return OARegression(fold.first, fold.oa_rvm, WINDOW_2015, feature_delays=fold.delay)


def oa_regression_beats_oa_fusion(corpus):
    return compare(corpus, oa_regression, oa_fusion)


# %% tags=["hide-input"]
show("oa-regression-beats-oa-fusion", oa_regression_beats_oa_fusion, corpora)

# %% [markdown]
# ## The OA RVM against the plain RVM
#
# The 2016 paper's OA RVM is OA regression with a longer window. The control again averages.


# %%
def oa_rvm(fold, first=None, **more):
    first = first or fold.first
    return OARegression(first, fold.oa_rvm, WINDOW_2016, feature_delays=fold.delay, **more)


def averaged_plain(fold):
    return averaged(plain(fold), WINDOW_2016, fold)


def oa_beats_rvm(corpus):
    return compare(corpus, oa_rvm, plain, control=averaged_plain)


# %% tags=["hide-input"]
show("oa-beats-rvm", oa_beats_rvm, corpora)

# %% [markdown]
# ## The staircase against the plain RVM
#
# Least squares makes timid predictions, and a {term}`staircase <RVM-SR>` may win only by making
# bolder ones. If so, its gain vanishes in the control, where both are calibrated.


# %%
def staircase(fold):
    return fold.stairs["stairs"]


def staircase_beats_rvm(corpus):
    return compare(corpus, staircase, plain)


# %% tags=["hide-input"]
show("staircase-beats-rvm", staircase_beats_rvm, corpora)

# %% [markdown]
# ## The staircase inside the OA RVM


# %%
def oa_staircase(fold):
    return oa_rvm(fold, staircases=fold.stairs)


def oa_staircase_beats_oa_rvm(corpus):
    return compare(corpus, oa_staircase, oa_rvm)


# %% tags=["hide-input"]
show("oa-staircase-beats-oa-rvm", oa_staircase_beats_oa_rvm, corpora)

# %% [markdown]
# ## Change frames for valence
#
# {term}`Data selection` trains the OA RVM on the frames where the smoothed rating changes most. We
# smooth over the paper's 1.2 s, or three frames if that is more. Its threshold belongs to RECOLA's
# scale, so ours is the median change in training. The control trains on as many frames at random.


# %%
def change_rule(train, name):
    frames = max(3, round(1.2 * train.rate))
    steps = (np.diff(r.rating(name), prepend=r.rating(name)[0]) for r in train)
    slopes = np.concatenate([uniform_filter1d(step, frames, mode="constant") for step in steps])
    return LargeChanges(frames / train.rate, np.median(abs(slopes)) * train.rate, reach=0.2)


def selecting(fold, select):
    front = FirstStage.per_modality(
        fold.rvm, fold.train.modalities, delay=fold.delay, select=select
    )
    return oa_rvm(fold, front, select=select)


def change_frames(fold):
    return selecting(fold, {name: change_rule(fold.train, name) for name in fold.delay})


def random_frames(fold):
    rules = {name: RandomFrames(change_rule(fold.train, name), run.seed) for name in fold.delay}
    return selecting(fold, rules)


def change_frames_help_valence(corpus):
    return {"valence": compare(corpus, change_frames, oa_rvm, control=random_frames)["valence"]}


# %% tags=["hide-input"]
valenced = having(lambda c: "valence" in c.dimensions)
show("change-frames-help-valence", change_frames_help_valence, valenced)

# %% [markdown]
# ## Change frames against random frames
#
# This is the paper's premise: that frames of change are more salient than others.


# %%
def change_frames_beat_random(corpus):
    return compare(corpus, change_frames, random_frames)


# %% tags=["hide-input"]
show("change-frames-beat-random", change_frames_beat_random, corpora)

# %% [markdown]
# ## Are change frames enough?
#
# This question is ours. The paper does not claim it.


# %%
def change_frames_suffice(corpus):
    return compare(corpus, change_frames, oa_rvm)


# %% tags=["hide-input"]
show("change-frames-suffice", change_frames_suffice, corpora)

# %% [markdown]
# ## A model for each gender
#
# The paper found that this does worse, so here a *negative* difference supports it. It blames the
# smaller training sets, and the control tests that: its rival is split into two mixed groups.


# %%
def by_gender(fold):
    return PerGender(oa_rvm(fold))


def split_at_random(fold):
    return PerGender(oa_rvm(fold), control=True, seed=run.seed)


def gender_helps(corpus):
    return compare(corpus, by_gender, oa_rvm, control=split_at_random)


# %% tags=["hide-input"]
show("gender-helps-emotion", gender_helps, having(lambda c: any(r.gender for r in c)))

# %% [markdown]
# ## Scaling each person's features
#
# The 2016 paper scales its video features to each speaker's own range. The nearest thing in `ceap`
# is the movement of the head and eyes.


# %%
@dataclass
class ScaledBySpeaker(BaseEstimator):
    system: object
    modalities: list

    def fit(self, corpus):
        self.system_ = fit_clone(self.system, scale_by_speaker(corpus, self.modalities))
        return self

    def predict(self, corpus):
        return self.system_.predict(scale_by_speaker(corpus, self.modalities))


def visual(corpus):
    return [m for m in corpus.modalities if m.startswith(("video", "face", "head", "gaze"))]


def scaled_by_speaker(fold):
    return ScaledBySpeaker(plain(fold), visual(fold.train))


def speaker_scaling_helps(corpus):
    return compare(corpus, scaled_by_speaker, plain)


# %% tags=["hide-input"]
people = having(lambda c: visual(c) and (c in yours or c.source.name == "ceap"))
show("speaker-scaling-helps", speaker_scaling_helps, people)

# %% [markdown]
# ## What the controls explain
#
# The clearest gains are on the music. Here are three of them, beside what is left after the control
# and what is found within a piece.

# %% tags=["hide-input"]
LEADS = {"delay-helps": "Delay", "oa-beats-decision": "OA fusion", "oa-beats-rvm": "OA RVM"}
MUSIC = ["vgmidi, arousal", "vgmidi, valence", "tension, tension"]
KINDS = ["Difference", "Control", "Within"]
if public:
    gains = {
        f"{name}\n{row.removeprefix('tension, ')}": {k: found[claim][row][k] for k in KINDS}
        for claim, name in LEADS.items()
        for row in MUSIC
    }
    _, ax = plt.subplots(figsize=(report.WIDTH, 5.2))
    report.figure(
        report.plot_scores(gains, label="Gain in CCC", reference=0, ax=ax),
        "replication-controls",
        caption="Three gains on the music, with their controls and 99.5% intervals.",
        alt="For delay compensation, OA fusion and the OA RVM on three musical tasks: the gain, "
        "the gain after the control, and the gain within recordings.",
        source="vgmidi, tension (open data)",
    )

# %% tags=["remove-cell"]
for claim in [*LEADS, "staircase-beats-rvm", "change-frames-beat-random"]:
    for kind in KINDS:
        values = [found[claim][row][kind].value for row in MUSIC if public]
        span = (
            "{:+.2f} to {:+.2f}".format(*np.round([min(values), max(values)], 2) + 0)
            if public
            else ""
        )
        report.glue(f"{claim}-{kind.lower()}", span.replace("-", "−") or "(needs the open data)")
elsewhere = [
    result["Outcome"]
    for rows in found.values()
    for row, result in rows.items()
    if row.startswith(("ceap", "forrest"))
]
report.glue("n-elsewhere", len(elsewhere))
report.glue("n-elsewhere-unsettled", elsewhere.count(claims.TOO_LITTLE_DATA))
report.glue("n-comparisons", sum(map(len, found.values())))
report.glue("by-luck", sum(map(len, found.values())) * (1 - claims.STRICT_CONFIDENCE), ".1f")

# %% [markdown]
# ## Take-aways
#
# - On the music, compensating the delay changes CCC by {glue:text}`delay-helps-difference`, and by
#   {glue:text}`delay-helps-within` within a piece. Against smoothing alone the change is
#   {glue:text}`delay-helps-control`.
# - There, OA fusion differs from decision fusion by {glue:text}`oa-beats-decision-difference`, and
#   by {glue:text}`oa-beats-decision-control` once the rival is smoothed and both are calibrated.
# - The staircase changes CCC there by {glue:text}`staircase-beats-rvm-difference`. Change frames
#   differ from random ones by {glue:text}`change-frames-beat-random-difference`.
# - Eight videos or eight segments settle little. Of {glue:text}`n-elsewhere` comparisons on `ceap`
#   and `forrest`, {glue:text}`n-elsewhere-unsettled` have too little data.
# - There are {glue:text}`n-comparisons` comparisons on open data. If no method made any difference,
#   luck would give about {glue:text}`by-luck` clear results among them.
#
# ## Exercises
#
# **1. Predict.** Everyone in `ceap` saw the same videos. What happens to the scores if the folds
# hold out people, but not videos?

# %% tags=["solution"]
leak = report.Table("CCC of a calibrated RVM. Data: ceap (open data)", None)
for ceap in (corpus for corpus in public if corpus.source.name == "ceap"):
    system, no_videos = (
        Calibrated(FeatureFusion(rvm())),
        ceap.map(lambda r: replace(r, stimulus=None)),
    )
    leak["People and videos held out"] = evaluate(system, ceap, 3)
    leak["People held out"] = evaluate(system, no_videos, 3)
leak if public else None

# %% [markdown] tags=["solution"]
# They rise. A video's brightness is enough to recognise it, and the model has seen how other people
# rated that video. That says nothing about a new video.

# %% [markdown]
# **2. Change.** Is the paper's window long enough? Write a recipe, like `oa_fusion`, with a window
# of 21 s. Then `compare` it with `oa_fusion` on `corpora[0]`.

# %% tags=["answer"]
longer_window = None

# %% tags=["check", "hide-input"]
# Check your answer
report.check(
    longer_window,
    lambda recipe: type(system := recipe(folds(corpora[0])[0])) is OAFusion and system.window == 21,
    hint="A recipe takes a fold, and returns a system that is not yet fitted.",
)


# %% tags=["solution"]
def tabled(caption, better, worse):
    table = report.Table(caption, corpora[0].source)
    with table.attempt():
        for dimension, result in compare(corpora[0], better, worse).items():
            table[dimension] = result
    return table


tabled("A window of 21 s against 4.84 s", lambda f: OAFusion(f.first, f.oa_rvm, 21), oa_fusion)

# %% [markdown] tags=["solution"]
# Set the difference beside the one within recordings. A longer window can raise the pooled score
# just by estimating each piece's average better, without following its changes any more closely.

# %% [markdown]
# **3. Build.** OA fusion adds two things to decision fusion: a window of time, and the other
# dimension's predictions. Write a recipe that adds only the second, and compare it with `decision`.

# %% tags=["answer"]
other_dimension_only = None

# %% tags=["check", "hide-input"]
# Check your answer
report.check(
    other_dimension_only,
    lambda recipe: (
        type(system := recipe(folds(corpora[0])[0])) is OAFusion
        and system.window * corpora[0].rate < 1.5
    ),
    hint="How many frames must the window hold?",
)

# %% tags=["solution"]
tabled("OA fusion with no window", lambda f: OAFusion(f.first, f.oa_rvm, 0), decision)

# %% [markdown] tags=["solution"]
# A window of one frame leaves only the other dimension. What this does not recover of OA fusion's
# gain is owed to the window of time.
