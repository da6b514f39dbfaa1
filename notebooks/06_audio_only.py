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
# The 2015 paper found that sound alone predicts arousal about as well as all the modalities
# together, and so tried richer audio features (section 6 of {cite:t}`huang2015`). This chapter
# starts from the waveform.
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

from affectlib import RVMRegressor, features, report
from affectlib.datasets.speech import synthesize
from affectlib.emotion import FeatureFusion, FirstStage, OARegression, StepSearch
from affectlib.evaluation import evaluate

run = report.start(**options)
corpus = run.emotion_corpus(2015).partition("train", "dev")
settings, audio_settings = report.settings("emotion_2015"), report.settings("audio_2015")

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
    fig, (tracks, bands, noise) = plt.subplots(1, 3, figsize=(7, 3.1), sharex=True)
    for name, truth in zip(["F0", "F1", "F2", "F3"], [f0, *formants.T], strict=False):
        tracks.plot(time[inner], voice[name][inner])
        tracks.annotate(name, (2.03, truth[-1]), va="center")
    bands.plot(time[inner], centroids[inner], color=report.PALETTE[4])
    for ax, truth in (tracks, np.c_[f0, formants[:, :3]]), (bands, formants):
        ax.plot(time, truth, ":", color=report.COLOURS["gold"], linewidth=1)
    for name, colour in ("CPP", report.PALETTE[5]), ("HNR35", report.COLOURS["gold"]):
        noise.plot(time[inner], voice[name][inner], color=colour, label=name, linewidth=1)
    noise.legend(loc="lower left")
    tracks.set(yscale="log", xlim=(0, 2.45))
    tracks.set_yticks(ticks := [100, 300, 1000, 3000], map(str, ticks))
    tracks.set(title="Pitch and formants", ylabel="Frequency (Hz)", xlabel="Time (s)")
    bands.set(title="Four band centroids", ylabel="Frequency (Hz)", xlabel="Time (s)")
    noise.set(title="Noise measures", ylabel="Level (dB)", xlabel="Time (s)", ylim=(0, None))
    report.figure(
        fig,
        "audio-front-end",
        caption="Features of a synthetic vowel. Dotted lines are the planted pitch and formants",
        alt="Measured pitch and formants follow the planted lines. Band centroids follow the "
        "formants loosely. Both noise measures drop at one second, when the voice turns breathy.",
    )

# %% [markdown]
# The paper's **voice-source features** (VSF) came from VoiceSauce, and it does not list its 13.
# Ours are an approximation, built on Praat's trackers: F0, three formants and their levels, the
# levels of harmonics 1, 2 and 4, cepstral peak prominence (CPP) and two harmonic-to-noise ratios
# (HNR). Each describes one instant, and is zero where there is no voicing.
#
# **Shifted delta cepstra** (SDC) describe movement. They start from 16 numbers $c(t)$ every
# 10 ms: four mel-frequency cepstral coefficients (MFCC), and the energy, centroid frequency and
# centroid magnitude of four bands. To these they add $k$ differences, each taken $P$ frames further
# ahead:
#
# $$\Delta_i(t) = c(t + iP + d) - c(t + iP - d),$$
#
# for $i = 0, \dots, k - 1$. With $d = P = 3$ and $k = 5$, that is 96 columns which span 0.18 s,
# about one syllable.

# %%
static = np.hstack(features.spectral_features(vowel, rate, n_mfcc=4, n_bands=4))
sdc = features.shifted_deltas(static, spread=3, shift=3, n_blocks=5)
print(f"{static.shape} -> {sdc.shape} (frames, columns)")

# %% [markdown]
# ## Frame-level features: Table 7
#
# `add_audio_features` does this for every recording, and gives each rated frame the audio frame
# nearest in time. The system is the RVM of the [delay chapter](04_annotation_delay.ipynb), with
# the paper's 100 steps. Its delay was chosen on dev, so this is the paper's protocol.

# %%
frame_level = FeatureFusion(
    RVMRegressor(
        max_iter=settings.audio_rvm_steps, fit_intercept=settings.fit_intercept, rules="textbook"
    ),
    dimensions=["arousal"],
    delay=settings.delay,
    realign=settings.realign,
)

table7 = report.PaperTable(2015, 7, corpus.source, "paper", "Our VSF approximate VoiceSauce's")
with table7.attempt("SDC", "VSF + SDC"):
    corpus = features.add_audio_features(corpus, "sdc")
    table7["SDC"] = evaluate(frame_level.set_params(modalities=["sdc"]), corpus)
with table7.attempt("VSF", "VSF + SDC"):
    corpus = features.add_audio_features(corpus, "voice")
    table7["VSF"] = evaluate(frame_level.set_params(modalities=["voice"]), corpus)
    table7["VSF + SDC"] = evaluate(frame_level.set_params(modalities=["voice", "sdc"]), corpus)
table7

# %% tags=["remove-cell"]
with report.attempt("sdc-gain"):
    gain = table7["VSF + SDC", "Arousal"] - table7["VSF", "Arousal"]
    report.glue("sdc-gain", gain, "+.3f", interval=True)
    report.evidence("sdc-adds-to-voice", "arousal", gain, corpus.source)

# %% [markdown]
# Adding SDC to the voice features changes CCC by {glue:text}`sdc-gain` on this data. The paper
# gains 0.200 on RECOLA, and credits temporal context. But SDC also bring 16 new *static* features,
# so the table cannot separate the two causes. The first exercise does.
#
# ## Three seconds at a time: Table 8
#
# The other way to bring in time is to summarise it. openSMILE's **ComParE 2013** set has 65
# descriptors and their deltas. Five *functionals* of each (mean, standard deviation, minimum,
# maximum and range) over a sliding 3 s window give 650 columns. Its rival is **eGeMAPS**
# {cite:p}`eyben2016`, a small set chosen on theoretical grounds, which the challenge provides as
# the `audio` modality. We recompute six of the 65 deltas, because openSMILE's shrink as a
# recording goes on; the [manual](../book/manual/audio.md) explains.
#
# The system is [output-associative regression](05_fusion.ipynb) with RVMs in both stages. As in
# the paper, the second stage's steps are chosen on dev.

# %%
rvm = {
    dimension: RVMRegressor(max_iter=steps, fit_intercept=settings.fit_intercept, rules="textbook")
    for dimension, steps in settings.rvm_steps.items()
}


def oa_rvm(modalities):
    groups = [modalities] if audio_settings.joint_first_stage else [[m] for m in modalities]
    first_stage = FirstStage(
        {
            " + ".join(group): FeatureFusion(
                rvm, group, delay=settings.delay, realign=settings.realign
            )
            for group in groups
        }
    )
    system = OARegression(
        first_stage,
        rvm,
        settings.oa_window,
        modalities,
        feature_delays=settings.delay,
        stacking_cv=settings.stacking_folds or None,
    )
    return StepSearch(system, settings.oa_steps, protocol="paper")


table8 = report.PaperTable(
    2015, 8, corpus.source, "paper", "The eGeMAPS rows use the corpus's own audio features"
)
with table8.attempt("eGeMAPS"):
    table8["eGeMAPS"] = evaluate(oa_rvm(["audio"]), corpus)
with table8.attempt("ComParE", "ComParE + eGeMAPS"):
    corpus = features.add_audio_features(corpus, "compare", window=settings.compare_window)
    table8["ComParE"] = evaluate(oa_rvm(["compare"]), corpus)
    table8["ComParE + eGeMAPS"] = evaluate(oa_rvm(["compare", "audio"]), corpus)
table8

# %% tags=["hide-input"]
with report.attempt("compare-gain", "best-arousal", "best-valence"):
    gain = table8["ComParE", "Arousal"] - table8["eGeMAPS", "Arousal"]
    report.glue("compare-gain", gain, "+.3f", interval=True)
    report.glue("best-arousal", table8.best("Arousal"))
    report.glue("best-valence", table8.best("Valence"))
    report.evidence("compare-beats-egemaps", "arousal, OA-RVM", gain, corpus.source)
if corpus.source.kind == "simulated":
    report.note(
        "The simulator draws its stand-in for eGeMAPS directly from the emotion, while ComParE is "
        "extracted from synthetic speech. Their order says nothing about the real feature sets."
    )
elif corpus.source.release == "plain":
    report.note("This download's own audio features are ComParE descriptors, not eGeMAPS.")

# %% [markdown]
# For arousal, ComParE minus eGeMAPS is {glue:text}`compare-gain` on this data, and +0.102 on the
# paper's. The best row is {glue:text}`best-arousal` for arousal and {glue:text}`best-valence` for
# valence.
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
# To try a feature of your own, write a function from a recording to an array of frames by columns,
# and hand it to `try_features`.


# %%
def try_features(make):
    """Score the frame-level system of Table 7 on the features that `make` gives each recording."""
    made = corpus.map(lambda r: replace(r, features={"new": make(r)}, dimension_features={}))
    return evaluate(frame_level.set_params(modalities=["new"]), made)


# %% [markdown]
# **1. Predict.** The first 16 columns of the `sdc` modality are static, and the other 80 are
# differences. Which part predicts arousal better on its own? Think about what smoothing does to a
# difference.

# %% tags=["solution"]
parts = {"Static": slice(16), "Differences": slice(16, None)}
answer = report.Table("The two parts of SDC", corpus.source, "paper")
with answer.attempt("Both", *parts):
    answer["Both", "Arousal"] = table7["SDC", "Arousal"]
    for row, columns in parts.items():
        answer[row] = try_features(lambda r, c=columns: r.features_for("sdc", "arousal")[:, c])
answer

# %% [markdown] tags=["solution"]
# A difference averages to nearly zero over any stretch much longer than itself, so a linear model
# that is then smoothed gets little from differences alone. Beside the statics they have another
# use: $c(t)$ plus a difference stands in for $c$ at a neighbouring time, so the model can build a
# short average and cancel noise.

# %% [markdown]
# **2. Change.** Give the frame-level system a longer view. Replace the 16 static features by
# their five functionals (`features.sliding_functionals`) over windows of 0.2 to 12 s. Where does a
# longer window stop helping?

# %% tags=["solution"]
with report.attempt():
    scores = {}
    for seconds in (0.2, 1, 3, 12):
        width = round(seconds * corpus.rate)
        scores[f"{seconds:g} s"] = try_features(
            lambda r, w=width: features.sliding_functionals(
                r.features_for("sdc", "arousal")[:, :16], w
            )
        )
    report.figure(
        report.plot_scores(scores, label="CCC on dev"),
        "functional-window",
        caption="Dev CCC for each length of the functionals' window, with 95% intervals",
        alt="Arousal CCC with intervals for four window lengths from 0.2 to 12 seconds.",
        source=corpus.source,
    )

# %% [markdown] tags=["solution"]
# A longer window averages away the phonemes, which are noise to this task, until it also blurs
# the emotion. A long window also forgives a wrong delay, since it still covers the right moment.

# %% [markdown]
# **3. Build.** Speakers differ in pitch, and pauses put zeros among the voice features. Build two
# features that avoid both: pitch in octaves from the recording's own median, and the level of the
# first harmonic from its median, each interpolated across unvoiced frames. Can two columns match
# the 13?


# %% tags=["solution"]
def prosody(recording):
    columns = recording.features_for("voice", "arousal").T
    voice = dict(zip(features.VOICE_FEATURES, columns, strict=True))
    voiced, times = voice["F0"] > 0, recording.times
    if not voiced.any():
        return np.zeros((len(times), 2))
    tracks = np.log2(voice["F0"][voiced]), voice["H1"][voiced]
    return np.column_stack([np.interp(times, times[voiced], x - np.median(x)) for x in tracks])


answer = report.Table("Two speaker-relative features", corpus.source, "paper")
with answer.attempt("13 voice features", "Relative pitch and level"):
    answer["13 voice features", "Arousal"] = table7["VSF", "Arousal"]
    answer["Relative pitch and level"] = try_features(prosody)
answer

# %% [markdown] tags=["solution"]
# They can, when much of what moves the 13 is who is speaking and when they pause. The median uses
# no ratings, so nothing leaks. It has a price, though: a speaker who is aroused throughout now
# looks like one who is calm throughout, and pooled CCC counts that as error. Interpolating also
# discards how much the person talks, which is itself a cue.
