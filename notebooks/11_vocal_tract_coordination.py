# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Vocal tract coordination
#
# Depression can slow and blunt movement, and speech is among the most finely timed movements that
# people make. {cite:t}`williamson2013` proposed measuring how the parts of the vocal tract move
# *together*. {cite:t}`huang2016` tried this measure, vocal tract coordination (VTC), on spectral
# centroids and on faces.
#
# You will learn
#
# - how to read a channel-delay correlation matrix, and what its eigenvalues measure;
# - how windows of speech or video become one decision for each interview;
# - what choosing a window on dev adds to the scores in Table 3 of the 2016 paper.
#
# ```{warning}
# This is research and teaching material, not a screening tool. The labels come from a
# questionnaire, not a diagnosis, and nothing here should inform a decision about a person.
# ```

# %% tags=["parameters", "slow"]
options = {}  # `affectlib build` passes your corpus folders here

# %%
from itertools import cycle

import matplotlib.pyplot as plt
import numpy as np
from scipy.ndimage import gaussian_filter1d

from affectlib import report
from affectlib.depression import (
    Face,
    Joined,
    Search,
    Speech,
    VotingSystem,
    Vtc,
    evaluate,
    extract,
    linear_svm,
    mean_f1,
    vtc_classifier,
)
from affectlib.features import channel_delay_correlation, vtc_eigenspectra

run = report.start(**options)
corpus = run.depression_corpus()
settings = report.settings("depression_vtc")

# %% [markdown]
# ## The task
#
# In DAIC-WOZ {cite:p}`gratch2014`, people talk to an animated interviewer and fill in the PHQ-8, a
# questionnaire scored from 0 to 24. The challenge {cite:p}`valstar2016` asked for one decision for
# each interview, depressed or not. It is scored by F1, the harmonic mean of precision and recall,
# which the paper gives for each class. Where we need one number, we take the mean of the two.

# %%
people = report.Table("Interviews in each partition", corpus.source, None, corner="Partition")
for partition in ("train", "dev", "test"):
    with people.attempt(partition):
        part = corpus.partition(partition)
        people[partition, "Interviews"] = len(part)
        people[partition, "Labelled depressed"] = int(part.labels().sum())
report.glue("dev_positives", int(corpus.partition("dev").labels().sum()))
people

# %% [markdown]
# Keep one count in mind: every dev recall below is a fraction of {glue:text}`dev_positives` people.
# DAIC-WOZ has been relabelled since the paper; [the manual](../book/manual/daic-woz.md) says which
# labels your copy would use.
#
# The paper has three subsystems. This chapter builds the two that use coordination.

# %% tags=["hide-input"]
report.diagram(
    ["Speech", "Face", "Token words"],
    ["Spectral frames,\nthen VTC", "Raw frames,\nor VTC", "Spectral frames"],
    ["Classify, then vote", "Classify, then vote", "Regress, average,\nthreshold"],
    "Logistic\nfusion",
    "Decision",
    name="depression-system",
    caption="The three depression subsystems and their fusion",
    alt="Speech and face features are classified and put to a vote. Token words go to a "
    "regression that is averaged and thresholded. Logistic fusion joins the three.",
    paper=(2016, 1),
)

# %% [markdown]
# ## Correlate every channel with every delay
#
# Take a window of $M$ channels, $x_m[t]$. Copy each channel $K$ times, delaying each copy $d$
# frames more than the last, and correlate all $MK$ series:
#
# $$
# R_{(m,k),(m',k')} = \operatorname{corr}_t\big(x_m[t - kd],\; x_{m'}[t - k'd]\big).
# $$
#
# The blocks on the diagonal say how long a channel remembers its past. The others say whether one
# channel follows another, and how late. The eigenvalues of $R$ always sum to $MK$, so only their
# *spread* carries information: independent, quick channels share the total evenly, and channels
# that move as one put it into the first few.
#
# Here are three made-up channels. Each mixes its own movement with a common gesture, which reaches
# the second and third channels a little late.


# %%
def three_channels(coupling, smoothness=2.0, n_frames=3000):
    noise = np.random.default_rng(0).normal(size=(n_frames, 4))
    gesture, *own = gaussian_filter1d(noise, smoothness, axis=0).T
    common = np.column_stack([np.roll(gesture, lag) for lag in (0, 3, 6)])
    return np.sqrt(coupling) * common + np.sqrt(1 - coupling) * np.column_stack(own)


# %% tags=["hide-input"]
def draw(coupling):
    channels = three_channels(coupling)
    fig, (left, right) = plt.subplots(1, 2)
    image = left.imshow(channel_delay_correlation(channels), cmap="RdBu_r", vmin=-1, vmax=1)
    fig.colorbar(image, ax=left, ticks=[-1, 0, 1])
    left.set_xticks([7, 22, 37], ["1", "2", "3"])
    left.set_yticks([7, 22, 37], ["1", "2", "3"])
    left.set(title="Correlations", xlabel="Channel (15 delays each)")
    ranks = np.arange(1, 21)
    independent = vtc_eigenspectra(three_channels(0), spacings=[1])[:20]
    right.plot(ranks, independent, "--", color=report.COLOURS["muted"], label="No coupling")
    right.plot(ranks, vtc_eigenspectra(channels, spacings=[1])[:20], "o-", label="This coupling")
    right.set(title="Eigenspectrum", xlabel="Rank", ylabel="Eigenvalue", ylim=(0, 19))
    right.set(xticks=[1, 5, 10, 15, 20], yticks=[0, 5, 10, 15])
    right.legend()
    return fig


report.slider(
    draw,
    [0.0, 0.25, 0.5, 0.75, 0.95],
    start=3,
    name="vtc-coupling",
    label="Share of movement in common",
    caption="A channel-delay correlation matrix and its 20 largest eigenvalues, for made-up data",
    alt="As coupling grows, shifted stripes appear in the blocks off the diagonal, the first "
    "eigenvalues rise and the later ones fall.",
)

# %% [markdown]
# The stripes off the diagonal are shifted by the lag between the channels. The eigenvalues do not
# say *which* channels are coupled, and they ignore each channel's mean and scale. That makes them
# blind to much of what differs between speakers and microphones.
#
# ## From windows to a decision
#
# The paper joins the eigenspectra of four spacings $d$, reduces them by principal component
# analysis (PCA), classifies each window, and lets an interview's windows vote. It leaves several
# settings unstated.

# %%
settings

# %% [markdown]
# Three rules cover the edges. An interview shorter than the window is one window. One too short
# for the widest delay has no window, and counts as a tied vote. A tie is "not depressed". The
# default simulated interviews last under half a minute, so most of their votes have one voter.
#
# For speech, only the participant's phrases are used, cut by the transcript's times. The channels
# are mel-frequency cepstral coefficients (MFCC), their deltas, or the spectral centroids'
# frequencies (SCF) or magnitudes (SCM). Scaling and PCA sit inside the classifier, so they are
# fitted on training windows alone.

# %%
classifier = vtc_classifier(settings.n_components, settings.svm_c)


def vtc(channels, window, hop=None):
    return Vtc(channels, window, hop, settings.spacings, settings.n_delays)


spectral = {"MFCC": "mfcc", "Delta MFCC": "delta_mfcc", "SCF": "scf", "SCM": "scm"}
audio = {row: vtc(Speech(name), settings.audio_window) for row, name in spectral.items()}
audio["Combined"] = Joined(list(audio.values()))

speech = report.Table("VTC of the participant's speech, on dev", corpus.source, digits=2)
for row, features in audio.items():
    with speech.attempt(row):
        scores = evaluate(VotingSystem(features, classifier), corpus)
        speech[row, "F1 (depressed)"] = scores["f1", True]
        speech[row, "F1 (not depressed)"] = scores["f1", False]
        speech[row, "Mean F1"] = mean_f1(scores)
speech

# %% tags=["remove-cell"]
with report.attempt("best_audio", "scf_gain"):
    for other in ("MFCC", "Delta MFCC", "SCM"):
        gain = speech["SCF", "Mean F1"] - speech[other, "Mean F1"]
        report.evidence("scf-best-vtc", f"mean F1, against {other}", gain, corpus.source)
    report.glue("best_audio", speech.best("Mean F1"))
    gain = speech["SCF", "Mean F1"] - speech["MFCC", "Mean F1"]
    report.glue("scf_gain", gain, "+.2f", interval=True)

# %% [markdown]
# The paper names SCF as the best input. Here the highest mean F1 belongs to
# {glue:text}`best_audio`, and SCF minus MFCC is {glue:text}`scf_gain`. The brackets come from
# resampling interviews. These rows meet the published ones in Table 1, in [the next
# chapter](12_token_words.ipynb).
#
# What does the classifier have to work with? We average each training interview's eigenspectra,
# and compare the two classes at each rank.

# %% tags=["hide-input"]
train = corpus.partition("train")
with report.attempt():
    spectra = extract(audio["SCF"], train)
    means = np.array([windows.mean(axis=0) for windows in spectra if len(windows)])
    depressed = train.labels()[[len(windows) > 0 for windows in spectra]]
    difference = means[depressed].mean(axis=0) - means[~depressed].mean(axis=0)
    effect = (difference / np.maximum(means.std(axis=0), 1e-12)).reshape(len(settings.spacings), -1)
    fig, ax = plt.subplots()
    ax.axhline(0, color=report.COLOURS["muted"], linewidth=0.8)
    for spacing, curve, style in zip(settings.spacings, effect, cycle(["-", "--", "-.", ":"])):
        ax.semilogx(np.arange(1, len(curve) + 1), curve, style, label=f"{10 * spacing} ms")
    ax.set(
        xlabel="Rank of the eigenvalue", ylabel="Depressed minus the rest\n(standard deviations)"
    )
    ax.xaxis.set_major_formatter("{x:g}")
    ax.legend(title="Spacing", loc="center left", bbox_to_anchor=(1, 0.5))
    report.figure(
        fig,
        "vtc-effect",
        caption="How the SCF eigenspectra of the two classes differ, in the training interviews",
        alt="Four curves, one for each spacing, give the standardised difference between the "
        "classes at each eigenvalue rank.",
        source=corpus.source,
    )

# %% [markdown]
# A curve that starts above zero and then dips below it means fewer independent movements in the
# depressed group: the total is fixed, so what the first ranks gain, others must lose. The last
# eigenvalues are tiny, so a difference there moves almost none of the total.
#
# ## The same measure on faces
#
# Nothing in the equation is about speech. The paper applies it to six sets of face features, and
# compares it with classifying the raw frames. It chooses each set's window **on dev, the
# interviews that it then scores**, so we ask for that by name, with `protocol="paper"`.

# %%
faces = {
    "FACET emotions": "facet_emotions",
    "FACET AUs": "facet_aus",
    "CLM-2D": "landmarks_2d",
    "CLM-3D": "landmarks_3d",
    "CLM-Gaze": "gaze",
    "CLM-Pose": "pose",
}


def video_vtc(name, protocol):
    if name.startswith("landmarks"):  # too many channels to try more than one window
        features = vtc(Face(name), settings.landmark_window, settings.landmark_hop)
        return VotingSystem(features, classifier)
    system = VotingSystem(vtc(Face(name), settings.video_windows[0]), classifier)
    return Search(system, {"features__window": settings.video_windows}, protocol=protocol)


def video_raw(name):
    return VotingSystem(Face(name, settings.raw_stride), linear_svm(settings.svm_c))


table = report.PaperTable(2016, 3, corpus.source, protocol="paper")
raw, tuned = {}, {}
for row, name in faces.items():
    with table.attempt(row):
        table[row, "Raw"] = raw[row] = evaluate(video_raw(name), corpus)
        table[row, "VTC"] = tuned[row] = evaluate(video_vtc(name, "paper"), corpus)
table

# %% [markdown]
# This comparison is tilted: four of the VTC rows had five tries at dev, and the raw rows had one.
# The default protocol chooses the window by folds inside the training interviews, so both sides
# meet dev once.

# %%
fair = report.Table("Mean F1 of the video systems on dev", corpus.source, None, digits=2)
for row, name in faces.items():
    with fair.attempt(row):
        held_out = mean_f1(evaluate(video_vtc(name, "held-out"), corpus))
        fair[row, "VTC, window chosen on dev"] = mean_f1(tuned[row])
        fair[row, "VTC, held out"] = held_out
        fair[row, "Held out minus raw"] = gain = held_out - mean_f1(raw[row])
        report.evidence("video-vtc-beats-raw", f"mean F1, {row}", gain, corpus.source)
fair

# %% [markdown]
# ## Take-aways
#
# - VTC counts, roughly, how many independent things move in a window, at four time scales.
# - It discards each channel's mean and scale. Raw frames keep them, so the two see different
#   things, and neither need win on every feature set.
# - A setting chosen on dev can only raise the dev score. With so few depressed interviews, read
#   the interval before the ranking.
#
# ## Exercises
#
# **1. Predict.** One of the three made-up channels is amplified a thousand times, and another
# changes sign. What happens to the eigenspectrum? What if, instead, all three just move more
# slowly, with no coupling at all?

# %% tags=["solution"]
variants = {
    "Uncoupled": three_channels(0),
    "Amplified and flipped": three_channels(0) * [1000, -1, 1],
    "Slower": three_channels(0, smoothness=5),
    "Coupled": three_channels(0.8),
}
answer = report.Table(
    "The largest eigenvalue of three toy channels, at spacing 1", None, None, digits=1
)
for row, channels in variants.items():
    answer[row, "Eigenvalue"] = vtc_eigenspectra(channels, spacings=[1])[0]
answer

# %% [markdown] tags=["solution"]
# Gain and sign change nothing. Slowness alone raises the first eigenvalue, as coupling does,
# because a slow channel resembles its own delayed copies. "Coordination" therefore also measures
# speed, and a slower talker may look more coordinated.

# %% [markdown]
# **2. Change.** The paper does not give the number of principal components. Try 1, 2, 10 and 20
# for SCF. Is the spread that this one unstated setting causes smaller than the gaps between the
# four feature sets?

# %% tags=["solution"]
answer = report.Table("SCF VTC on dev", corpus.source, digits=2, corner="Components")
for count in (1, 2, 10, 20):
    with answer.attempt(str(count)):
        system = VotingSystem(audio["SCF"], vtc_classifier(count, settings.svm_c))
        answer[str(count), "Mean F1"] = mean_f1(evaluate(system, corpus))
answer

# %% [markdown] tags=["solution"]
# Compare this range with that of the speech table above. Where they are alike, a ranking of
# feature sets says as much about the setting as about the features.

# %% [markdown]
# **3. Build.** Replace each spacing's whole spectrum with one number, its *effective dimension*
# $(\sum_i \lambda_i)^2 / \sum_i \lambda_i^2$. Do these four numbers do as well as PCA of all 780
# eigenvalues?

# %% tags=["solution"]
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer


def effective_dimensions(rows):
    scales = rows.reshape(len(rows), len(settings.spacings), -1)
    return scales.sum(axis=2) ** 2 / (scales**2).sum(axis=2)


simple = make_pipeline(FunctionTransformer(effective_dimensions), linear_svm(settings.svm_c))
answer = report.Table("Effective dimensions of SCF, on dev", corpus.source, digits=2)
with answer.attempt("Four numbers"):
    result = mean_f1(evaluate(VotingSystem(audio["SCF"], simple), corpus))
    answer["Four numbers"] = {"Mean F1": result, "Minus PCA": result - speech["SCF", "Mean F1"]}
answer

# %% [markdown] tags=["solution"]
# The effective dimension is $MK$ when every series is independent, and 1 when all move as one. If
# the interval of the difference spans zero, dev cannot tell the two systems apart, and the one that
# you can explain in a sentence is the better one to report.
