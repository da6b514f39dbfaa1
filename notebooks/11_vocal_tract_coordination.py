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
# *together*. {cite:t}`huang2016` tried this measure, vocal tract coordination ({term}`VTC`), on
# speech and on faces.
#
# You will learn
#
# - how to compute VTC, and what it measures;
# - how windows of speech or video become one decision for each interview;
# - what choosing a window on {term}`dev` adds to the scores in Table 3 of the 2016 paper.
#
# ```{warning}
# This is research and teaching material, not a screening tool. The labels come from a
# questionnaire, not a diagnosis, and nothing here should inform a decision about a person.
# ```

# %% tags=["parameters", "slow"]
options = {}  # `affectlib build` passes your corpus folders here

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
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

# Where the corpus lacks an input, this returns "needs ..." and the rest of the chapter runs.
evaluate = report.optional(evaluate)

# %% [markdown]
# ## The task
#
# In {term}`DAIC-WOZ` {cite:p}`gratch2014`, people talk to an animated interviewer and fill in the
# {term}`PHQ-8`, a questionnaire scored from 0 to 24. The challenge {cite:p}`valstar2016` asked for
# one decision for each interview, depressed or not.
#
# Of the people whom a system calls depressed, the share who are labelled so is its
# {term}`precision`. Of those labelled depressed, the share that it finds is its {term}`recall`.
# The challenge's score, {term}`F1`, is the harmonic mean of the two, and is high only if both are.
# The paper gives it for each class. Where we need one number, we take the {term}`mean F1`.

# %%
people = report.Table("Interviews in each partition", corpus.source, None, corner="Partition")
for partition in ("train", "dev", "test"):
    if labels := [i.depressed for i in corpus if i.partition == partition]:
        people[partition, "Interviews"] = len(labels)
        people[partition, "Labelled depressed"] = "unknown" if None in labels else sum(labels)
people

# %% tags=["remove-cell"]
report.glue("dev_positives", people["dev", "Labelled depressed"])

# %% [markdown]
# Keep one count in mind: on dev, recall is a fraction of {glue:text}`dev_positives` people.
# [DAIC-WOZ](../book/manual/daic-woz.md) has been relabelled since the paper, so the count depends
# on the copy. The chapter also runs on [your own interviews](../book/manual/own-interviews.md).
#
# The paper has three subsystems. This chapter builds the two that use coordination.

# %% tags=["hide-input"]
report.diagram(
    ["Speech", "Face", "Token words"],
    ["Spectral frames,\nthen VTC", "Raw frames,\nor VTC", "Spectral\nframes"],
    ["Classify,\nthen vote", "Classify,\nthen vote", "Regress, average,\nthreshold"],
    "Logistic fusion",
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
# A *channel* is one measurement followed through time, such as the energy in one band. Take a
# window of $M$ channels, $x_m[t]$. Copy each channel $K$ times, delaying each copy $d$
# {term}`frames <Frame>` more than the last, and correlate all $MK$ series:
#
# $$
# R_{(m,k),(m',k')} = \operatorname{corr}_t\big(x_m[t - kd],\; x_{m'}[t - k'd]\big).
# $$
#
# The blocks on the diagonal say how long a channel remembers its past. The others say whether one
# channel follows another, and how late.
#
# Each eigenvalue of $R$ is the variance along one independent pattern of movement. Listed from the
# largest down, they are the {term}`eigenspectrum`. They always sum to $MK$, so only their *spread*
# carries information: independent, quick channels share the total evenly, and channels that move
# as one put it into the first few. VTC is the eigenspectra of four spacings $d$, laid end to end.
#
# ### VTC in NumPy
#
# Our toy has three channels. Each mixes its own movement with a common gesture, which reaches the
# second and third channels a little late.


# %%
def three_channels(coupling, smoothness=2.0, n_frames=3000):
    noise = np.random.default_rng(0).normal(size=(n_frames, 4))
    gesture, *own = gaussian_filter1d(noise, smoothness, axis=0).T
    common = np.column_stack([np.roll(gesture, lag) for lag in (0, 3, 6)])
    return np.sqrt(coupling) * common + np.sqrt(1 - coupling) * np.column_stack(own)


def correlations(x, d, K):
    """Return R, of shape (M * K, M * K), for a window x of shape (frames, M)."""
    n_frames, M = x.shape
    t = np.arange((K - 1) * d, n_frames)  # the frames at which every delayed copy exists
    series = np.column_stack([x[t - k * d, m] for m in range(M) for k in range(K)])
    z = (series - series.mean(axis=0)) / series.std(axis=0)
    return z.T @ z / len(t)


def eigenspectrum(x, d, K=15):
    return np.linalg.eigvalsh(correlations(x, d, K))[::-1]


x = three_channels(coupling=0.75)
ours = np.concatenate([eigenspectrum(x, d) for d in (1, 3, 7, 15)])

assert np.allclose(correlations(x, d=3, K=15), channel_delay_correlation(x, spacing=3))
assert np.allclose(ours, vtc_eigenspectra(x))
print(f"{len(x)} frames of 3 channels become {len(ours)} eigenvalues, equal to the library's")


# %% tags=["hide-input"]
def draw(coupling):
    channels = three_channels(coupling)
    fig, (left, right) = plt.subplots(1, 2, figsize=(report.WIDTH, 2.9), width_ratios=(1.2, 1))
    colours = {"cmap": "vlag", "vmin": -1, "vmax": 1, "cbar_kws": {"ticks": [-1, 0, 1]}}
    sns.heatmap(correlations(channels, 1, 15), ax=left, **colours)
    left.set_xticks([7.5, 22.5, 37.5], ["1", "2", "3"], rotation=0)
    left.set_yticks([7.5, 22.5, 37.5], ["1", "2", "3"], rotation=0)
    left.set(title="Correlations", xlabel="Channel (15 delays each)")
    ranks, uncoupled = np.arange(1, 21), eigenspectrum(three_channels(0), 1)[:20]
    muted = report.COLOURS["muted"]
    sns.lineplot(x=ranks, y=uncoupled, linestyle="--", color=muted, label="None", ax=right)
    sns.lineplot(x=ranks, y=eigenspectrum(channels, 1)[:20], marker="o", label="This", ax=right)
    right.set(title="Eigenspectrum", xlabel="Rank", ylim=(0, 19))
    right.set(xticks=[1, 10, 20], yticks=[0, 5, 10, 15])
    right.legend(title="Coupling")
    return fig


report.slider(
    draw,
    [0.0, 0.25, 0.5, 0.75, 0.95],
    start=3,
    name="vtc-coupling",
    label="Share of movement in common",
    caption="A channel-delay correlation matrix and its 20 largest eigenvalues",
    source="a simulated toy",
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
# A window gives hundreds of eigenvalues. Principal component analysis ({term}`PCA`) reduces them to
# a few numbers, a classifier labels the window, and an interview's windows vote. The paper does not
# name its classifier. Ours is a linear support vector machine ({term}`SVM`), which separates the
# classes by a plane. Its one setting, {term}`C`, says how closely it fits the training windows.

# %% tags=["hide-output"]
settings

# %% [markdown]
# The paper is silent on the edge cases, so these rules are ours. Windows follow each other without
# a gap, and an interview shorter than the window is one window. One too short for the widest delay
# has no window: it is left out, and named beside the score. A tied vote goes to the side of the
# plane on which the windows lie on average.
#
# For speech, only the participant's phrases are used, cut by the transcript's times. There are four
# sets of channels. The {term}`MFCC` describe the shape of each frame's spectrum, and delta MFCC are
# their rates of change. The spectral centroids give each band's centre of gravity ({term}`SCF`) and
# its magnitude ({term}`SCM`).
#
# The paper tried several lengths of window, so `Search` does too. By default it chooses in folds
# of the training interviews, where scaling and PCA are fitted as well.

# %%
classifier = vtc_classifier(settings.n_components, settings.svm_c)


def vtc(channels, window, hop=None):
    return Vtc(channels, window, hop, settings.spacings, settings.n_delays)


def best_of(candidates, protocol="held-out"):
    """Return a voting system that chooses among the candidate features."""
    system = VotingSystem(candidates[0], classifier)
    return Search(system, {"features": candidates}, protocol=protocol)


spectral = {"MFCC": "mfcc", "Delta MFCC": "delta_mfcc", "SCF": "scf", "SCM": "scm"}
audio = {
    row: [vtc(Speech(name), window) for window in settings.audio_windows]
    for row, name in spectral.items()
}
audio["Combined"] = [Joined(parts) for parts in zip(*audio.values(), strict=True)]

speech = report.Table("VTC of the participant's speech, on dev", corpus.source, digits=2)
for row, candidates in audio.items():
    scores = evaluate(best_of(candidates), corpus)
    speech[row, "F1 (depressed)"] = scores["f1", True]
    speech[row, "F1 (not depressed)"] = scores["f1", False]
    speech[row, "Mean F1"] = mean_f1(scores)
speech


# %% tags=["remove-cell"]
@report.optional
def distinct_tries(candidates):
    """Count the candidates that differ. Windows that outlast every interview are all alike."""
    pool = corpus.partition("train", "dev")
    return len({np.vstack(extract(features, pool)).tobytes() for features in candidates})


report.glue("audio_tries", distinct_tries(audio["SCF"]))
report.glue("best_audio", speech.best("Mean F1"))
with report.attempt("scf_gain"):
    gain = speech["SCF", "Mean F1"] - speech["MFCC", "Mean F1"]
    report.glue("scf_gain", gain, "+.2f", interval=True)
    for other in ("MFCC", "Delta MFCC", "SCM"):
        gain = speech["SCF", "Mean F1"] - speech[other, "Mean F1"]
        report.evidence("scf-best-vtc", f"mean F1, against {other}", gain, corpus.source)

# %% [markdown]
# The paper's text names SCF as the best input, though its Table 1 has SCF tied with SCM. Here the
# highest mean F1 belongs to {glue:text}`best_audio`, and SCF minus MFCC is {glue:text}`scf_gain`.
# The brackets are {term}`intervals <Bootstrap interval>` from resampling the people.
# [The next chapter](12_token_words.ipynb) builds Table 1 itself.
#
# Windows that outlast everybody's speech all give the same features, so short interviews leave
# little to choose. Here the number of different tries is {glue:text}`audio_tries`.
#
# What does the classifier have to work with? We average each training interview's eigenspectra,
# and compare the two classes at each rank.

# %%
scf = vtc(Speech("scf"), settings.audio_window)

# %% tags=["hide-input"]
with report.attempt():
    train = corpus.partition("train")
    spectra = extract(scf, train)
    means = np.array([windows.mean(axis=0) for windows in spectra if len(windows)])
    depressed = train.labels()[[len(windows) > 0 for windows in spectra]]
    difference = means[depressed].mean(axis=0) - means[~depressed].mean(axis=0)
    effect = (difference / np.maximum(means.std(axis=0), 1e-12)).reshape(len(settings.spacings), -1)
    curves = pd.DataFrame(effect.T, columns=[f"{10 * d} ms" for d in settings.spacings])
    curves.index += 1
    fig, ax = plt.subplots(figsize=(report.WIDTH, 3.2))
    ax.axhline(0, color=report.COLOURS["muted"], linewidth=0.8)
    sns.lineplot(curves, ax=ax)
    ax.set(xscale="log", xlabel="Rank of the eigenvalue")
    ax.set_ylabel("Depressed minus the rest\n(standard deviations)")
    ax.xaxis.set_major_formatter("{x:g}")
    sns.move_legend(ax, "lower center", bbox_to_anchor=(0.5, 1), ncols=2, title="Spacing")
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
# Nothing in the equation is about speech. The paper applies it to six sets of face features, from
# two programs.
#
# - {term}`FACET` scores each frame for emotions, and for action units ({term}`AUs <AU>`), which
#   are single movements such as raising a brow.
# - {term}`CLM` is a tracker. It follows {term}`landmarks <Landmark>`, points such as the corners of
#   the mouth, in two and in three dimensions. It also gives the gaze and the head's pose.
#
# Landmarks have so many channels that the paper tried only one window for them. They move together
# in far fewer ways, so we solve for the eigenvalues in just those directions and count the rest as
# noise. That short cut is ours, and `Vtc(exact=True)` does without it.
#
# Table 3 compares VTC with classifying the raw frames. The paper chooses the other sets' windows
# **on dev, the interviews that it then scores**, so we ask for that {term}`protocol` by name.

# %%
faces = {
    "FACET emotions": "facet_emotions",
    "FACET AUs": "facet_aus",
    "CLM-2D": "landmarks_2d",
    "CLM-3D": "landmarks_3d",
    "CLM-Gaze": "gaze",
    "CLM-Pose": "pose",
}
if corpus.source.kind == "own":
    faces["OpenFace AUs"] = "action_units"  # Table 3 has no row for these


def video_vtc(name, protocol):
    if name.startswith("landmarks"):
        features = vtc(Face(name), settings.landmark_window, settings.landmark_hop)
        return VotingSystem(features, classifier)
    return best_of([vtc(Face(name), window) for window in settings.video_windows], protocol)


def video_raw(name):
    return VotingSystem(Face(name, settings.raw_stride), linear_svm(settings.svm_c))


raw = {row: evaluate(video_raw(name), corpus) for row, name in faces.items()}
tuned = {row: evaluate(video_vtc(name, "paper"), corpus) for row, name in faces.items()}

table = report.PaperTable(2016, 3, corpus.source, protocol="paper")
for row in table.rows:
    table[row, "VTC"], table[row, "Raw"] = tuned[row], raw[row]
table

# %% tags=["remove-cell"]
report.glue("video_tries", distinct_tries([vtc(Face("pose"), w) for w in settings.video_windows]))

# %% [markdown]
# This comparison is tilted. The raw rows had one try at dev, and the VTC rows without landmarks had
# one for each window that makes a difference: for pose, {glue:text}`video_tries`. The default
# protocol chooses inside the training interviews, so both sides meet dev once. The last column
# below is a {term}`paired difference`.


# %%
@report.optional
def with_and_without_dev(on_dev, held_out, raw):
    return {
        "VTC, window chosen on dev": mean_f1(on_dev),
        "VTC, held out": mean_f1(held_out),
        "Held out minus raw": mean_f1(held_out) - mean_f1(raw),
    }


fair = report.Table("Mean F1 of the video systems on dev", corpus.source, None, digits=2)
for row, name in faces.items():
    held_out = evaluate(video_vtc(name, "held-out"), corpus)
    fair[row] = with_and_without_dev(tuned[row], held_out, raw[row])
fair

# %% tags=["remove-cell"]
for row in table.rows:
    gain = fair[row, "Held out minus raw"]
    report.evidence("video-vtc-beats-raw", f"mean F1, {row}", gain, corpus.source)
gains = {row: fair[row, "Held out minus raw"] for row in faces}
for side in ("above zero", "below zero"):
    found = [row for row, gain in gains.items() if str(report.direction(gain)) == side]
    report.glue(f"video_{side.split()[0]}", ", ".join(found) or "no set")

# %% [markdown]
# By the intervals, VTC clearly beats the raw frames for {glue:text}`video_above`, and clearly loses
# to them for {glue:text}`video_below`.
#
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
# **1. Predict.** One of the toy's three channels is amplified a thousand times, and another
# changes sign. What happens to the eigenspectrum? What if, instead, all three just move more
# slowly, with no coupling at all?

# %% tags=["solution"]
variants = {
    "Uncoupled": three_channels(0),
    "Amplified and flipped": three_channels(0) * [1000, -1, 1],
    "Slower": three_channels(0, smoothness=5),
    "Coupled": three_channels(0.8),
}
largest = report.Table("Three toy channels, at spacing 1", None, None, digits=1)
for row, channels in variants.items():
    largest[row, "Largest eigenvalue"] = eigenspectrum(channels, 1)[0]
largest

# %% [markdown] tags=["solution"]
# Gain and sign change nothing. Slowness alone raises the first eigenvalue, as coupling does,
# because a slow channel resembles its own delayed copies. "Coordination" therefore also measures
# speed, and a slower talker may look more coordinated.

# %% [markdown]
# **2. Change.** The paper does not give the number of principal components. Make a voting system
# on `scf` that keeps only one, and call it `narrow`. Evaluate it, and then try 2, 10 and 20. Does
# this one unstated setting move the score less than the choice of feature set does?

# %% tags=["answer"]
narrow = None

# %% tags=["check", "hide-input"]
# Check your answer
report.check(
    narrow,
    lambda s: s.classifier["pca"].n_components == 1 and s.features.channels.name == "scf",
    hint="Give VotingSystem the features scf and a new classifier: see help(vtc_classifier).",
)

# %% tags=["solution"]
components = report.Table("SCF VTC on dev", corpus.source, digits=2, corner="Components")
for count in (1, 2, 10, 20):
    system = VotingSystem(scf, vtc_classifier(count, settings.svm_c))
    components[count, "Mean F1"] = mean_f1(evaluate(system, corpus))
components

# %% tags=["solution", "remove-cell"]
with report.attempt("component_range", "feature_range"):
    report.glue("feature_range", np.ptp([float(speech[row, "Mean F1"]) for row in spectral]))
    spread = np.ptp([float(components[row, "Mean F1"]) for row in components.rows])
    report.glue("component_range", spread)

# %% [markdown] tags=["solution"]
# These scores span {glue:text}`component_range`, and those of the four feature sets span
# {glue:text}`feature_range`. Where the two are alike, a ranking of feature sets may say as much
# about the setting as about the features.

# %% [markdown]
# **3. Build.** Replace each spacing's whole spectrum with one number, its *effective dimension*
# $(\sum_i \lambda_i)^2 / \sum_i \lambda_i^2$. Each of `rows` holds `n_spacings` spectra, end to
# end. Put your function before a linear SVM. Do these few numbers do as well as PCA?


# %% tags=["answer"]
def effective_dimensions(rows, n_spacings):
    return None


# %% tags=["check", "hide-input"]
# Check your answer
report.check(
    effective_dimensions(np.array([[1.0, 1, 1, 3, 0, 0], [2, 1, 0, 1.5, 1.5, 0]]), 2),
    [[3, 1], [1.8, 2]],
    hint="Return one row for each window, with one column for each spacing.",
)

# %% tags=["solution"]
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer


def summarise(rows, n_spacings):
    spectra = rows.reshape(len(rows), n_spacings, -1)
    return spectra.sum(axis=2) ** 2 / (spectra**2).sum(axis=2)


summary = FunctionTransformer(summarise, kw_args={"n_spacings": len(settings.spacings)})
simple = make_pipeline(summary, linear_svm(settings.svm_c))

rivals = report.Table("Two summaries of SCF's eigenspectra, on dev", corpus.source, digits=2)
for row, model in {"Effective dimensions": simple, "PCA": classifier}.items():
    rivals[row, "Mean F1"] = mean_f1(evaluate(VotingSystem(scf, model), corpus))
rivals["Difference"] = rivals["Effective dimensions"] - rivals["PCA"]
rivals

# %% tags=["solution", "remove-cell"]
report.glue("simple_gain", report.direction(rivals["Difference", "Mean F1"]))

# %% [markdown] tags=["solution"]
# The effective dimension is $MK$ when every series is independent, and 1 when all move as one.
# Here the difference is {glue:text}`simple_gain`. An interval that spans zero shows neither that
# one system is better nor that they are equal: its ends say how large a loss or gain the data still
# allows.
