# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Real speech: acted sadness
#
# Here the audio front end and the 2016 paper's depression methods meet real voices: 339
# utterances of the Berlin Database of Emotional Speech {cite:p}`burkhardt2005`, published under
# CC0. Five women and five men act the same ten German sentences with anger, happiness, sadness
# or no emotion.
#
# You will learn
#
# - whether the features work on speakers that a model has never heard;
# - how a recording's length can pass for a finding, and how to guard against it;
# - how vocal tract coordination ({term}`VTC`), {term}`token words <Token word>` and a model for
#   each gender compare.
#
# ```{warning}
# **Acted sadness is not depression.** An actor's sad voice is deliberate and strong, and is
# compared here with the same actor's other voices. These scores test the methods. They say nothing
# about screening anyone.
# ```

# %% tags=["parameters", "open-data", "slow"]
options = {}  # `affectlib build` passes your corpus folders here

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from joblib import Parallel, delayed

from affectlib import features, report
from affectlib.datasets import load_emodb
from affectlib.depression import WindowVote, linear_svm, vtc_classifier
from affectlib.metrics import classification_scores
from affectlib.report import claims

run = report.start(**options)
settings = report.settings("emodb")
utterances = load_emodb()
source = utterances[0].source
sounds = [utterance.audio() for utterance in utterances]
items = pd.DataFrame(utterances)[["speaker", "gender", "emotion"]]
items["seconds"] = [len(signal) / rate for signal, rate in sounds]

# %% tags=["hide-output"]
settings

# %% [markdown]
# ## Length gives the label away
#
# Before extracting anything, look for a cheap way to cheat.

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(report.WIDTH, 2.6))
emotions = ["Sadness", "Neutral", "Happiness", "Anger"]
named = items.assign(emotion=items.emotion.str.capitalize())
colours = dict.fromkeys(emotions, report.COLOURS["muted"]) | {"Sadness": report.PALETTE[0]}
sns.boxplot(
    named,
    x="seconds",
    y="emotion",
    hue="emotion",
    order=emotions,
    palette=colours,
    fill=False,
    ax=ax,
)
ax.set(xlabel="Length of the utterance (s)", ylabel="", xlim=(0, None))
report.figure(
    fig,
    "emodb-lengths",
    caption="The utterances' lengths, by emotion. Each box holds the middle half",
    alt="Sad utterances spread to much greater lengths than those of the other three emotions.",
    source=source,
)

# %% tags=["remove-cell"]
mean_length = items.seconds.groupby(items.emotion == "sadness").mean()
report.glue("sad-length", mean_length[True], ".1f")
report.glue("other-length", mean_length[False], ".1f")

# %% [markdown]
# Sad utterances average {glue:text}`sad-length` s, and the rest {glue:text}`other-length` s. So
# every method must be set beside a model that knows only the length.
#
# One function scores everything in this chapter. An item (an utterance, or later a window) is a
# few rows of features. A linear classifier ({term}`SVM`) labels each row, and `WindowVote` takes
# the majority. Each speaker is predicted by a model trained on the others. Nothing is tuned, and
# the {term}`intervals <Bootstrap interval>` resample the ten speakers. The scores are {term}`F1`
# for sadness, and {term}`balanced accuracy`, the mean share of each class that is found.

# %%
svm = linear_svm(settings.svm_c)


@report.optional
def held_out(rows, items, classifier=svm, positive=("sadness",), teachers=None):
    """Score each speaker's items with a model fitted on `teachers(speaker)`, or all the others."""
    truth = items.emotion.isin(positive).to_numpy()
    decisions = np.zeros(len(items), dtype=bool)
    for speaker in items.speaker.unique():
        train = items.speaker.isin(teachers(speaker)) if teachers else items.speaker != speaker
        train, test = np.flatnonzero(train), np.flatnonzero(items.speaker == speaker)
        model = WindowVote(classifier).fit([np.atleast_2d(rows[i]) for i in train], truth[train])
        decisions[test] = model.predict([np.atleast_2d(rows[i]) for i in test])
    return classification_scores(truth, decisions, items.speaker)


@report.optional
def extract(function, sounds):
    return Parallel()(delayed(function)(*sound) for sound in sounds)


F1, ACCURACY = ("f1", True), ("balanced accuracy", True)

# %% [markdown]
# ## The front end, on unheard speakers
#
# Each utterance becomes one row. It holds the mean and deviation of the
# [audio chapter](06_audio_only.ipynb)'s features ({term}`voice source <VSF>` or {term}`SDC`), or
# the 88 {term}`eGeMAPS` {term}`functionals <Functional>` {cite:p}`eyben2016`. The corpus has no
# continuous ratings, so anger and happiness stand in for high {term}`arousal`. Praat and openSMILE,
# which extract these, are slow, so this section and the next use every sad utterance and a third of
# the rest.


# %%
sample = items[(items.emotion == "sadness") | (items.groupby("emotion").cumcount() % 3 == 0)]


def summary(frames):
    return np.r_[frames.mean(axis=0), frames.std(axis=0)]


def voiced_summary(signal, rate):
    frames = features.voice_features(signal, rate)
    return summary(frames[frames[:, 0] > 0])


front_ends = {
    "Length only": lambda signal, rate: np.log(len(signal) / rate),
    "Voice source": voiced_summary,
    "SDC": lambda signal, rate: summary(features.shifted_delta_cepstra(signal, rate)),
    "eGeMAPS": features.egemaps_functionals,
}
front = report.Table(f"Balanced accuracy on {len(sample)} whole utterances; chance is 0.5", source)
whole = {}
for name, front_end in front_ends.items():
    rows = extract(front_end, [sounds[i] for i in sample.index])
    whole[name] = held_out(rows, sample)
    front[name, "Sadness"] = whole[name][ACCURACY]
    front[name, "High arousal"] = held_out(rows, sample, positive=("anger", "happiness"))[ACCURACY]
front

# %% tags=["remove-cell"]
best = front.best("Sadness")
report.glue("best-front-end", best)
report.glue("length-accuracy", front["Length only", "Sadness"])
margin = front[best, "Sadness"] - front["Length only", "Sadness"]
report.glue("over-length", margin, "+.2f", interval=True)

# %% [markdown]
# Length alone tells sadness from the rest with a balanced accuracy of
# {glue:text}`length-accuracy`. The best row, {glue:text}`best-front-end`, differs from that by
# {glue:text}`over-length`.
#
# ## Token words against whole files
#
# The 2016 paper's best results came from a few short words, on the idea that the same sounds are
# easier to compare between speakers ([token words](12_token_words.ipynb)). We cut four German
# words out by the corpus's syllable times, and take the eGeMAPS functionals of each. An utterance
# with no token stays in the score, as "not sad".

# %%
token_times = [
    [(start, end) for text, start, end in utterance.syllables if text in settings.token_words]
    for utterance in utterances
]


def token_functionals(signal, rate, times):
    cuts = (signal[round(start * rate) : round(end * rate)] for start, end in times)
    return np.reshape([features.egemaps_functionals(cut, rate) for cut in cuts], (-1, 88))


cuts = report.Table(f"Sadness from {len(sample)} utterances, whole or cut", source, digits=2)
cuts["Length only"] = whole["Length only"]
cuts["eGeMAPS, whole utterance"] = whole["eGeMAPS"]
rows = extract(token_functionals, [(*sounds[i], token_times[i]) for i in sample.index])
cuts["eGeMAPS, token words"] = held_out(rows, sample)
cuts

# %% tags=["remove-cell"]
token_seconds = sum(end - start for times in token_times for start, end in times)
report.glue("token-share", token_seconds / items.seconds.sum(), ".0%")
gain = cuts["eGeMAPS, token words", "F1"] - cuts["eGeMAPS, whole utterance", "F1"]
report.glue("token-gain", gain, "+.2f", interval=True)
verdicts = "clearly better", "clearly worse", "not clearly different"
report.glue("token-verdict", report.direction(gain, *verdicts))
report.evidence("tokens-beat-whole-file", "sadness", report.optional(claims.strict)(gain), source)

# %% [markdown]
# The tokens are {glue:text}`token-share` of the audio. Using them instead of the whole changes
# F1 by {glue:text}`token-gain`, so they are {glue:text}`token-verdict`. That does not count against
# the paper. Every actor already says the same words, so the advantage claimed for tokens cannot
# arise, and cutting only throws speech away.
#
# ## VTC, on windows of equal length
#
# [VTC](11_vocal_tract_coordination.ipynb) takes the eigenvalues $\lambda_1 \ge \lambda_2 \ge \dots$
# of the correlations between $M$ channels at 15 delays. From $N$ {term}`frames <Frame>` at spacing
# $d$, the number that are not zero is at most
#
# $$\min(15M,\; N - 14d - 1),$$
#
# so a short recording's {term}`eigenspectrum` spells out its length. We therefore join the
# utterances of one speaker in one emotion, cut them into equal windows, and drop the remainder. A
# window still holds fewer joins when its utterances are long, so their count becomes the length
# baseline.


# %%
def frame_table(signal, rate, times):
    spectral = features.spectral_features(signal, rate)
    clock = np.arange(len(spectral.mfcc)) / features.FRAME_RATE
    in_token = np.zeros(len(clock), dtype=bool)
    for start, end in times:
        in_token |= (start <= clock) & (clock < end)
    return {
        "MFCC": spectral.mfcc,
        "Delta MFCC": features.deltas(spectral.mfcc),
        "SCF": spectral.scf,
        "SCM": spectral.scm,
        "token": in_token,
        "join": clock == 0,
    }


tables = [frame_table(*sound, times) for sound, times in zip(sounds, token_times, strict=True)]
width = round(settings.vtc_window * features.FRAME_RATE)
windows, labels = [], []
for label, group in items.groupby(["speaker", "gender", "emotion"]):
    joined = {name: np.concatenate([tables[i][name] for i in group.index]) for name in tables[0]}
    for end in range(width, len(joined["join"]) + 1, width):
        windows.append({name: values[end - width : end] for name, values in joined.items()})
        labels.append(label)
window_items = pd.DataFrame(labels, columns=["speaker", "gender", "emotion"])
is_sad = (window_items.emotion == "sadness").to_numpy()
report.note(
    f"{len(windows)} windows of {settings.vtc_window:g} s, of which {is_sad.sum()} are sad."
)

# %% [markdown]
# As in Table 1 of the 2016 paper, there are four inputs: {term}`MFCC`, their deltas, {term}`SCF`
# and {term}`SCM`. Each goes two ways: through VTC and {term}`PCA`, or frame by frame from the token
# words. Both decide on the same windows, so we can take their {term}`paired difference`.

# %%
inputs = ["MFCC", "Delta MFCC", "SCF", "SCM"]
vtc_svm = vtc_classifier(settings.vtc_components, settings.svm_c)
spectra, token_frames = {}, {}
methods = report.Table("F1 for sadness on windows of equal length", source)
for name in inputs:
    spectra[name] = np.array(extract(features.vtc_eigenspectra, [[w[name]] for w in windows]))
    token_frames[name] = [window[name][window["token"]] for window in windows]
    methods[name, "VTC"] = held_out(spectra[name], window_items, vtc_svm)[F1]
    methods[name, "Token words"] = held_out(token_frames[name], window_items)[F1]
    methods[name, "Tokens minus VTC"] = methods[name, "Token words"] - methods[name, "VTC"]
joins = held_out([window["join"].sum() for window in windows], window_items)[F1]
methods["Number of joins only"] = {"VTC": joins, "Token words": joins, "Tokens minus VTC": None}
methods

# %% tags=["remove-cell"]
for name in inputs:
    gain = claims.strict(methods[name, "Tokens minus VTC"])
    report.evidence("tokens-beat-vtc", f"sadness, {name}", gain, source)
    if name != "SCF":
        gain = claims.strict(methods["SCF", "VTC"] - methods[name, "VTC"])
        report.evidence("scf-best-vtc", f"sadness, against {name}", gain, source)
best, second = sorted(inputs, key=lambda name: -methods[name, "VTC"].value)[:2]
report.glue("best-vtc", best)
report.glue("vtc-lead", methods[best, "VTC"] - methods[second, "VTC"], "+.2f", interval=True)
report.glue("vtc-over-joins", methods[best, "VTC"] - joins, "+.2f", interval=True)
report.glue("vtc-verdict", report.direction(methods[best, "VTC"] - joins, *verdicts))
report.glue("vtc-wins", sum(methods[name, "Tokens minus VTC"].value < 0 for name in inputs))
report.glue("vtc-clear-wins", sum(methods[name, "Tokens minus VTC"].high < 0 for name in inputs))

# %% [markdown]
# The highest VTC row is {glue:text}`best-vtc`, picked after seeing the scores, and it leads the
# next by {glue:text}`vtc-lead`. In the paper, SCF and SCM tie for first place. Against the joins
# alone, our highest row is {glue:text}`vtc-verdict`, at {glue:text}`vtc-over-joins`.
#
# VTC is ahead of the token words for {glue:text}`vtc-wins` of the four inputs, and clearly so for
# {glue:text}`vtc-clear-wins`. The paper's Table 1 also has VTC ahead on this measure, F1 for the
# positive class, for three of the four. Its claim for token words rests on the mean of both
# classes, and on interviews whose words vary.

# %% tags=["hide-input"]
fig, axes = plt.subplots(1, 2, figsize=(report.WIDTH, 2.8), sharey=True)
classes = np.where(is_sad, "Sadness", "The rest")
colours = {"The rest": report.COLOURS["muted"], "Sadness": report.PALETTE[0]}
for ax, name in zip(axes, ["MFCC", "SCF"], strict=True):
    finest = 10 * np.log10(np.split(spectra[name], 4, axis=1)[0])
    levels = pd.DataFrame(finest - finest[~is_sad].mean(axis=0), index=classes)
    levels.columns += 1
    points = levels.melt(var_name="rank", ignore_index=False).reset_index(names="class")
    band = {"estimator": "median", "errorbar": ("pi", 50), "legend": name == "SCF"}
    sns.lineplot(points, x="rank", y="value", hue="class", palette=colours, ax=ax, **band)
    ax.set(title=name, xlabel="Rank of the eigenvalue", ylabel="Relative to the rest (dB)")
sns.move_legend(axes[1], "best", title=None)
report.figure(
    fig,
    "emodb-eigenspectra",
    caption="Eigenspectra at a spacing of one frame: the median and quartiles over windows",
    alt="For both MFCC and SCF, the eigenvalues of sad windows lie below the rest at ranks of "
    "about 5 to 40, and above them from there on.",
    source=source,
)

# %% [markdown]
# ## A model for each gender
#
# The paper splits its best system, SCF of the token words, by gender. Each model then learns from
# four speakers instead of nine, so we add a control that also has four: two of each gender.

# %%
women, men = (sorted(set(items.speaker[items.gender == g])) for g in ("female", "male"))


def same_gender(speaker):
    return [other for other in (women if speaker in women else men) if other != speaker]


def two_of_each(speaker):
    place = (women + men).index(speaker)
    return [group[(place + step) % len(group)] for group in (women, men) for step in (1, 2)]


genders = report.Table("Sadness from token words' SCF, by training speakers", source, digits=2)
choices = {"All nine": None, "Four of the same gender": same_gender, "Two of each": two_of_each}
for row, teachers in choices.items():
    genders[row] = held_out(token_frames["SCF"], window_items, teachers=teachers)
genders

# %% tags=["remove-cell"]
gain = genders["Four of the same gender", "F1"] - genders["All nine", "F1"]
report.glue("gender-gain", gain, "+.2f", interval=True)
report.evidence("gender-helps-depression", "sadness", claims.strict(gain), source)
gain = genders["Four of the same gender", "F1"] - genders["Two of each", "F1"]
report.glue("gender-over-control", gain, "+.2f", interval=True)

# %% [markdown]
# Splitting by gender changes F1 by {glue:text}`gender-gain`. Against the control, which has as
# few speakers, the change is {glue:text}`gender-over-control`.
#
# ## Take-aways
#
# - Score the dullest explanation first. Here it is the length of the file, and any method that
#   can sense length inherits its score.
# - Equal windows close the plainest leak, but not every one: slow speech still has fewer joins.
# - That VTC scores well does not show that it measures coordination. The third exercise tests that.
# - Ten speakers give wide intervals. The [ledger of claims](23_claims.ipynb) lists these results
#   as {term}`analogues <Analogue>`, with wider intervals still, and never as verdicts on the paper.
#
# ## Exercises
#
# **1. Predict.** Replace every utterance by white noise with the same number of frames, and run
# VTC on whole utterances (at spacings of 1 and 3, which fit the shortest). What balanced accuracy
# do you expect? And with noise of one fixed length?

# %% tags=["solution"]
rng = np.random.default_rng(0)
true_lengths = [len(table["SCF"]) for table in tables]
lengths = {"As long as the utterance": true_lengths, "Fixed": [250] * len(items)}
noise = report.Table("VTC of pure noise", source, corner="Length of the noise")
for row, n_frames in lengths.items():
    rows = [features.vtc_eigenspectra(rng.normal(size=(n, 4)), (1, 3)) for n in n_frames]
    noise[row, "Balanced accuracy"] = held_out(rows, items, vtc_svm)[ACCURACY]
noise

# %% tags=["solution", "remove-cell"]
report.glue("noise-accuracy", noise["As long as the utterance", "Balanced accuracy"])
report.glue("fixed-accuracy", noise["Fixed", "Balanced accuracy"])

# %% [markdown] tags=["solution"]
# Noise has no coordination at all, yet it scores {glue:text}`noise-accuracy`, where length alone
# scored {glue:text}`length-accuracy`. At one fixed length it scores {glue:text}`fixed-accuracy`.
# Correlations estimated from fewer frames scatter more, and that spreads the eigenvalues, even
# where none is forced to zero.

# %% [markdown]
# **2. Change.** Most of "the rest" is anger and happiness, so telling it from sadness may only be
# hearing arousal. Put the positions of just the sad and neutral windows in `quiet`, and score the
# methods on those. Which still beat the number of joins?

# %% tags=["answer"]
quiet = None

# %% tags=["check", "hide-input"]
# Check your answer
report.check(
    quiet,
    lambda kept: (
        set(window_items.emotion.drop(index=list(kept))) == {"anger", "happiness"}
        and set(window_items.emotion[list(kept)]) == {"sadness", "neutral"}
    ),
    hint="Give whole numbers: the rows of window_items that have either emotion.",
)

# %% tags=["solution"]
calm = np.flatnonzero(window_items.emotion.isin(["sadness", "neutral"]))
calm_items = window_items.iloc[calm]
contrast = report.Table("Balanced accuracy for sadness against neutral speech", source)
for name in inputs:
    contrast[name, "VTC"] = held_out(spectra[name][calm], calm_items, vtc_svm)[ACCURACY]
    tokens = [token_frames[name][i] for i in calm]
    contrast[name, "Token words"] = held_out(tokens, calm_items)[ACCURACY]
joins = held_out([windows[i]["join"].sum() for i in calm], calm_items)[ACCURACY]
contrast["Number of joins only"] = {"VTC": joins, "Token words": joins}
contrast

# %% tags=["solution", "remove-cell"]
for glued, column in {"calm-vtc": "VTC", "calm-tokens": "Token words"}.items():
    report.glue(glued, sum((contrast[name, column] - joins).low > 0 for name in inputs))

# %% [markdown] tags=["solution"]
# This contrast is the nearer analogue of a clinical one, where neither group is shouting. Judge
# each cell against the last row, not against 0.5. By the paired differences, VTC clearly beats the
# joins for {glue:text}`calm-vtc` of the four inputs, and token words for {glue:text}`calm-tokens`.

# %% [markdown]
# **3. Build.** Does VTC need *coordination*? Write `roll_apart`, which rolls each channel of a
# window by its own random lag. That keeps a channel's rhythm, but not its timing against the
# others. Score VTC of the MFCC windows after it. As a second control, shuffle whole frames, which
# keeps only the correlations within an instant.


# %% tags=["answer"]
def roll_apart(x, rng):
    return None


# %% tags=["check", "hide-input"]
# Check your answer
ramps = np.tile(np.arange(50)[:, None], 6)
report.check(
    roll_apart(ramps.copy(), np.random.default_rng(0)),
    lambda rolled: np.array_equal((rolled - rolled[0]) % 50, ramps) and len(set(rolled[0])) > 1,
    hint="x has a row for each frame and a column for each channel. Keep its shape.",
)

# %% tags=["solution"]
rng = np.random.default_rng(0)
controls = {
    "Intact": lambda x: x,
    "Channels rolled apart": lambda x: np.array([np.roll(c, rng.integers(len(c))) for c in x.T]).T,
    "Frames shuffled": rng.permutation,
}
removed = report.Table("VTC of MFCC at a spacing of one frame, with structure removed", source)
for row, change in controls.items():
    rows = [features.vtc_eigenspectra(change(window["MFCC"]), [1]) for window in windows]
    removed[row, "F1"] = result = held_out(rows, window_items, vtc_svm)[F1]
    removed[row, "Minus intact"] = None if row == "Intact" else result - removed["Intact", "F1"]
removed

# %% tags=["solution", "remove-cell"]
for glued, row in {"rolled": "Channels rolled apart", "shuffled": "Frames shuffled"}.items():
    report.glue(glued, report.direction(removed[row, "Minus intact"], *verdicts))

# %% [markdown] tags=["solution"]
# Rolling destroys the coordination between channels, and the score is {glue:text}`rolled`.
# Shuffling destroys time, and the score is {glue:text}`shuffled`. A score that survives rolling but
# not shuffling comes from how fast each channel moves by itself, and not from coordination. To
# learn which holds in depression, the same controls must be run on clinical speech.
