# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Audio alone
#
# The 2015 paper found that sound alone predicts {term}`arousal` about as well as all the
# {term}`modalities <Modality>` together, and so tried richer audio features (section 6 of
# {cite:t}`huang2015`). This chapter starts from the waveform.
#
# You will learn
#
# - what voice-source features, shifted delta cepstra and ComParE functionals measure;
# - how each brings in a different amount of time;
# - how to rerun Tables 7 and 8, and what their comparisons can and cannot tell you.

# %% tags=["parameters", "slow"]
options = {}  # `affectlib build` passes your corpus folders here

# %%
from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np
import seaborn as sns

from affectlib import RVMRegressor, features, report
from affectlib.datasets.speech import synthesize
from affectlib.emotion import FeatureFusion, FirstStage, OARegression, StepSearch
from affectlib.evaluation import evaluate

run = report.start(**options)
corpus = run.emotion_corpus(2015).partition("train", "dev")
settings, audio_settings = report.settings("emotion_2015"), report.settings("audio_2015")

# Where the corpus lacks an input, these return "needs ..." and the rest of the chapter runs.
evaluate, add_audio_features = map(report.optional, (evaluate, features.add_audio_features))

# %% [markdown]
# ## A source and a filter
#
# Speech is a buzz from the vocal folds (the *source*), shaped by the resonances of the throat and
# mouth (the *filter*). The buzz has a pitch, F0, and harmonics at its multiples. The resonances
# are the formants, F1, F2 and F3. An aroused speaker tends to be higher, louder and less breathy.
#
# To see what the features measure, we make a sound whose truth we know: a vowel that glides from
# "ah" to "ee" as its pitch rises, and turns breathy half-way.

# %%
rate, time = 16_000, np.arange(200) / features.FRAME_RATE
f0 = np.linspace(110, 190, len(time))
ah, ee = [730, 1100, 2450, 3500, 4500], [330, 2100, 2900, 3600, 4500]
formants = np.linspace(ah, ee, len(time))
breathiness = np.where(time < 1, 0.05, 0.25)
rng = np.random.default_rng(0)
vowel = synthesize(f0, formants, 0.1, breathiness, features.FRAME_RATE, rate, rng)

# %% tags=["hide-input"]
with report.attempt():
    voice = dict(zip(features.VOICE_FEATURES, features.voice_features(vowel, rate).T, strict=True))
    centroids = features.spectral_centroids(vowel, rate, n_bands=4)[0]
    inner = slice(4, len(time) - 4)  # frames whose windows lie wholly within the sound
    fig, (tracks, bands, noise) = plt.subplots(3, figsize=(report.WIDTH, 5.8), sharex=True)
    for name, truth in zip(["F0", "F1", "F2", "F3"], [f0, *formants.T], strict=False):
        tracks.plot(time[inner], voice[name][inner])
        tracks.annotate(name, (2.03, truth[-1]), va="center")
    bands.plot(time[inner], centroids[inner], color=report.PALETTE[4])
    for ax, truth in (tracks, np.c_[f0, formants[:, :3]]), (bands, formants):
        ax.plot(time, truth, ":", color=report.COLOURS["gold"], linewidth=1)
    for name, colour in ("CPP", report.PALETTE[5]), ("HNR35", report.COLOURS["gold"]):
        sns.lineplot(x=time[inner], y=voice[name][inner], color=colour, label=name, ax=noise)
    noise.legend(loc="lower left", ncols=2)
    tracks.set(yscale="log", xlim=(0, 2.2))
    tracks.set_yticks(ticks := [100, 300, 1000, 3000], map(str, ticks))
    tracks.set(title="Pitch and formants", ylabel="Frequency (Hz)")
    bands.set(title="Four band centroids", ylabel="Frequency (Hz)")
    noise.set(title="Noise measures", ylabel="Level (dB)", xlabel="Time (s)", ylim=(0, None))
    report.figure(
        fig,
        "audio-front-end",
        caption="Features of a synthetic vowel. Dotted lines are the planted pitch and formants",
        alt="Measured pitch and formants follow the planted lines. Band centroids follow the "
        "formants loosely. Both noise measures drop at one second, when the voice turns breathy.",
        source="a simulated toy",
    )

# %% [markdown]
# The paper's **voice-source features** ({term}`VSF`) came from a program called VoiceSauce, and it
# does not list its 13. Ours are an approximation, built on the trackers of another, Praat: F0,
# three formants and their levels, the levels of harmonics 1, 2 and 4, cepstral peak prominence
# (CPP) and two harmonic-to-noise ratios (HNR). The last three measure how far the harmonics stand
# above the noise of breath. Each feature describes one instant, and is zero where there is no
# voicing.
#
# ## Shifted deltas
#
# **Shifted delta cepstra** ({term}`SDC`) describe movement. They start from 16 *static* numbers
# $c(t)$ every 10 ms. Four are mel-frequency cepstral coefficients ({term}`MFCC`), which outline the
# spectrum. The rest are the energy, centroid frequency and centroid magnitude of four bands, where
# a centroid is a band's centre of gravity. To these they add $k$ differences, each taken $P$ steps
# further ahead:
#
# $$\Delta_i(t) = c(t + iP + d) - c(t + iP - d),$$
#
# for $i = 0, \dots, k - 1$. With $d = P = 3$ and $k = 5$, that is 96 columns which span 0.18 s,
# about one syllable. Here they are in NumPy, on the vowel.


# %%
def shifted_deltas(c, d, P, k):
    """Return c, of shape (T, N), with its k differences beside it: shape (T, N * (k + 1))."""
    T = len(c)
    t = np.arange(T)
    blocks = [c]
    for i in range(k):
        ahead = np.clip(t + i * P + d, 0, T - 1)  # at the ends, repeat the first or last value
        behind = np.clip(t + i * P - d, 0, T - 1)
        blocks.append(c[ahead] - c[behind])
    return np.hstack(blocks)


c = np.hstack(features.spectral_features(vowel, rate, n_mfcc=4, n_bands=4))
sdc = shifted_deltas(c, d=3, P=3, k=5)

assert np.allclose(sdc, features.shifted_deltas(c, spread=3, shift=3, n_blocks=5))
print(f"{c.shape[1]} static columns become {sdc.shape[1]}, equal to the library's")

# %% tags=["hide-input"]
around, column = slice(75, 116), 15  # the energy of the highest band
fig, (above, below) = plt.subplots(2, figsize=(report.WIDTH, 4.2), sharex=True)
sns.lineplot(x=time[around], y=c[around, column], color=report.COLOURS["gold"], ax=above)
differences = {rf"$\Delta_{i}$": sdc[around, 16 * (i + 1) + column] for i in range(5)}
for (label, values), colour in zip(differences.items(), sns.color_palette("crest", 5), strict=True):
    sns.lineplot(x=time[around], y=values, color=colour, label=label, ax=below)
below.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=5, columnspacing=1, handlelength=1)
above.set(ylabel="Log energy, $c(t)$")
below.set(xlabel="Time (s)", ylabel="Difference")
report.figure(
    fig,
    "shifted-deltas",
    caption="The energy of the highest band as the vowel turns breathy, and its five differences",
    alt="The energy steps up at one second. Below, each difference has one peak, and each peak "
    "comes 30 ms before that of the previous difference.",
    source="a simulated toy",
)

# %% [markdown]
# Each difference is the one before it, 30 ms earlier. So a single row of SDC tells a regressor
# what the sound is about to do.
#
# ## Frame-level features: Table 7
#
# `add_audio_features` extracts a feature set from every recording, and gives each rated
# {term}`frame` the values nearest in time. The system is the {term}`RVM` of the
# [delay chapter](04_annotation_delay.ipynb), with the paper's number of steps for audio, and the
# score is {term}`CCC`. Its delay was chosen on the {term}`dev` speakers, so this is the `paper`
# {term}`protocol`.

# %%
rvm_options = {"fit_intercept": settings.fit_intercept, "rules": settings.rvm_rules}
compensated = {"delay": settings.delay, "realign": settings.realign}


def frame_level(*modalities):
    rvm = RVMRegressor(settings.audio_rvm_steps, **rvm_options)
    return FeatureFusion(rvm, modalities, dimensions=["arousal"], **compensated)


with_sdc = add_audio_features(corpus, "sdc")
with_voice = add_audio_features(with_sdc, "voice")

table7 = report.PaperTable(2015, 7, corpus.source, "paper", "Our VSF approximate VoiceSauce's")
table7["VSF"] = evaluate(frame_level("voice"), with_voice)
table7["SDC"] = evaluate(frame_level("sdc"), with_sdc)
table7["VSF + SDC"] = evaluate(frame_level("voice", "sdc"), with_voice)
table7

# %% tags=["remove-cell"]
gain = table7["VSF + SDC", "Arousal"] - table7["VSF", "Arousal"]
report.glue("sdc-gain", gain, "+.3f", interval=True)
report.evidence("sdc-adds-to-voice", "arousal", gain, corpus.source)

# %% [markdown]
# Adding SDC to the voice features changes CCC by {glue:text}`sdc-gain` on this data. That is a
# {term}`paired difference`, with its {term}`interval <Bootstrap interval>`. The paper gains 0.200
# on {term}`RECOLA`, and credits temporal context. But SDC also bring 16 new static features, so the
# table cannot separate the two causes. The first exercise does.
#
# ## Three seconds at a time: Table 8
#
# The other way to bring in time is to summarise it. The openSMILE program's {term}`ComParE` 2013
# set has 65 {term}`descriptors <Low-level descriptor>` of each instant, and their deltas, or rates
# of change. Five {term}`functionals <Functional>` of each (mean, standard deviation, minimum,
# maximum and range) over the paper's sliding 3 s window give 650 columns. Its rival is
# {term}`eGeMAPS` {cite:p}`eyben2016`, a small set chosen on theoretical grounds, which the
# challenge provides as the `audio` modality. We recompute six of the 65 deltas, because openSMILE's
# shrink as a recording goes on; the [manual](../book/manual/audio.md) explains.
#
# The system is {term}`OA regression`, from [the fusion chapter](05_fusion.ipynb), with RVMs in both
# stages. As in the paper, the second stage's steps are chosen on dev. The paper does not say
# whether two feature sets share a first stage, so that is a setting.

# %%
rvm = {name: RVMRegressor(steps, **rvm_options) for name, steps in settings.rvm_steps.items()}
oa = {"feature_delays": settings.delay, "stacking_cv": settings.stacking_folds or None}


def oa_rvm(*modalities):
    if audio_settings.joint_first_stage:
        first = FirstStage({"RVM": FeatureFusion(rvm, modalities, **compensated)})
    else:
        first = FirstStage.per_modality(rvm, modalities, **compensated)
    system = OARegression(first, rvm, settings.oa_window, modalities, **oa)
    return StepSearch(system, settings.oa_steps, protocol="paper")


with_compare = add_audio_features(corpus, "compare", window=settings.compare_window)

remark = "The eGeMAPS rows use the corpus's own audio features"
table8 = report.PaperTable(2015, 8, corpus.source, "paper", remark)
table8["eGeMAPS"] = evaluate(oa_rvm("audio"), corpus)
table8["ComParE"] = evaluate(oa_rvm("compare"), with_compare)
table8["ComParE + eGeMAPS"] = evaluate(oa_rvm("compare", "audio"), with_compare)
table8

# %% tags=["remove-cell"]
gain = table8["ComParE", "Arousal"] - table8["eGeMAPS", "Arousal"]
report.glue("compare-gain", gain, "+.3f", interval=True)
report.glue("compare-side", report.direction(gain))
report.glue("best-arousal", table8.best("Arousal"))
report.glue("best-valence", table8.best("Valence"))
report.evidence("compare-beats-egemaps", "arousal, OA-RVM", gain, corpus.source)

# %% tags=["hide-input"]
if corpus.source.kind == "simulated":
    report.note(
        "The simulator draws its stand-in for eGeMAPS directly from the emotion, while ComParE is "
        "extracted from synthetic speech. Their order says nothing about the real feature sets."
    )
elif corpus.source.release == "plain":
    report.note("This download's own audio features are ComParE descriptors, not eGeMAPS.")

# %% [markdown]
# For arousal, ComParE minus eGeMAPS is {glue:text}`compare-gain` on this data, which is
# {glue:text}`compare-side`. The paper has +0.102. The highest score belongs to
# {glue:text}`best-arousal` for arousal, and to {glue:text}`best-valence` for {term}`valence`.
#
# ## Take-aways
#
# - The three feature sets differ in reach as much as in content: an instant, a syllable and a
#   phrase. Ratings move over seconds, so something in the system has to average over seconds.
# - Tables 7 and 8 differ in both their features and their regressor. The step from one to the
#   other cannot be credited to either alone.
# - Features are joined to ratings by time, never by row number. The
#   [manual](../book/manual/audio.md) defines each one, and the
#   [emodb chapter](16_emodb.ipynb) tries them on real voices.
#
# ## Exercises
#
# To try a feature of your own, write a function from one modality's array, of frames by columns, to
# a new array. Then hand it to `try_features`, with `with_sdc` and `"sdc"` or with `with_voice` and
# `"voice"`.


# %%
@report.optional
def try_features(make, data, modality):
    """Score the system of Table 7 on what `make` turns each recording's features into."""

    def remade(recording):
        new = make(recording.features_for(modality, "arousal"))
        return replace(recording, features={"new": new}, dimension_features={})

    return evaluate(frame_level("new"), data.map(remade))


# %% [markdown]
# **1. Predict.** The first 16 columns of the `sdc` modality are static, and the other 80 are
# differences. Which part predicts arousal better on its own? Think about what smoothing does to a
# difference.

# %% tags=["solution"]
table = report.Table("The two parts of SDC (CCC on dev)", corpus.source, "paper")
table["Both"] = table7["SDC"]
table["Static"] = try_features(lambda sdc: sdc[:, :16], with_sdc, "sdc")
table["Differences"] = try_features(lambda sdc: sdc[:, 16:], with_sdc, "sdc")
table

# %% [markdown] tags=["solution"]
# A difference averages to nearly zero over any stretch much longer than itself, so a linear model
# that is then smoothed gets little from differences alone. Beside the statics they have another
# use: $c(t)$ plus a difference stands in for $c$ at a neighbouring time, so the model can build a
# short average and cancel noise.

# %% [markdown]
# **2. Change.** Give the frame-level system a longer view. Write `longer_view`, which takes the 96
# columns of SDC and returns the five functionals of the 16 static ones
# (`features.sliding_functionals`). There are `corpus.rate` frames in a second. Try windows of 0.2
# to 12 s. Where does a longer window stop helping?


# %% tags=["answer"]
def longer_view(sdc, seconds):
    return None


# %% tags=["check", "hide-input"]
# Check your answer
ramps = np.outer(np.arange(1000), np.arange(96) < 16)  # the statics rise by one at each frame
report.check(
    longer_view(ramps, 2),
    lambda found: found.shape == (1000, 80) and abs(found[500, -1] - 2 * corpus.rate) < 2,
    hint="Take the first 16 columns, and give the window's width in frames.",
)


# %% tags=["solution"]
def functionals_over(seconds):
    return lambda sdc: features.sliding_functionals(sdc[:, :16], round(seconds * corpus.rate))


table = report.Table("Functionals of the statics (CCC on dev)", corpus.source, "paper")
for seconds in (0.2, 1, 3, 12):
    table[f"Over {seconds} s"] = try_features(functionals_over(seconds), with_sdc, "sdc")
table

# %% [markdown] tags=["solution"]
# A longer window averages away the phonemes, which are noise to this task, until it also blurs
# the emotion. A long window also forgives a wrong delay, since it still covers the right moment.

# %% [markdown]
# **3. Build.** Speakers differ in pitch, and pauses put zeros among the voice features. Write
# `relative`, which makes two columns that avoid both: pitch in octaves from the recording's own
# median, and the level of the first harmonic (H1) minus its median. Take the medians over the
# voiced frames, and interpolate across the others. Can two columns match the 13?


# %% tags=["answer"]
def relative(f0, h1):
    return None


# %% tags=["check", "hide-input"]
# Check your answer
report.check(
    relative(np.array([100.0, 0, 200, 400]), np.array([10.0, 0, 20, 40])),
    [[-1, -10], [-0.5, -5], [0, 0], [1, 20]],
    hint="A frame is voiced where F0 is above zero. Convert to octaves before you interpolate.",
)


# %% tags=["solution"]
def prosody(voice):
    f0, h1 = (voice[:, features.VOICE_FEATURES.index(name)] for name in ("F0", "H1"))
    t, voiced = np.arange(len(f0)), f0 > 0
    if not voiced.any():
        return np.zeros((len(t), 2))
    tracks = np.log2(f0[voiced]), h1[voiced]
    return np.column_stack([np.interp(t, t[voiced], x - np.median(x)) for x in tracks])


table = report.Table("Two speaker-relative features (CCC on dev)", corpus.source, "paper")
table["13 voice features"] = table7["VSF"]
table["Relative pitch and level"] = try_features(prosody, with_voice, "voice")
table["Difference"] = table["Relative pitch and level"] - table["13 voice features"]
table

# %% [markdown] tags=["solution"]
# They can, when much of what moves the 13 is who is speaking and when they pause. The median uses
# no ratings, so nothing leaks. It has a price, though: a speaker who is aroused throughout now
# looks like one who is calm throughout, and a CCC over all the speakers together counts that as
# error. Interpolating also discards how much the person talks, which is itself a cue.
