# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Token words
#
# Most of what varies in speech is *what is said*. A classifier that wants to hear *how* it is said
# must look past that. {cite:t}`huang2016` take a short cut: keep only a few words that nearly
# everybody says, such as "uh" and "mhm", and discard the rest of the interview.
#
# You will learn
#
# - how to cut token words from a transcript, and turn their frames into one decision;
# - which gaps in Tables 1 and 2 of the 2016 paper a dev set of this size can show;
# - whether a wider set of words helps, as the paper's future work asks.
#
# ```{warning}
# This is research and teaching material, not a screening tool. Nothing here should inform a
# decision about a person.
# ```

# %% tags=["parameters", "slow"]
options = {}  # `affectlib build` passes your corpus folders here

# %%
import matplotlib.pyplot as plt
import numpy as np

from affectlib import report
from affectlib.depression import (
    Egemaps,
    Joined,
    RegressionSystem,
    Search,
    Speech,
    VotingSystem,
    Vtc,
    evaluate,
    linear_svr,
    mean_f1,
    vtc_classifier,
)
from affectlib.evaluation import cross_predict

run = report.start(**options)
corpus = run.depression_corpus()
settings = report.settings("depression_tokens")

# %% [markdown]
# ## A thin slice
#
# Transcripts give times for phrases, not words. So a token is a phrase that consists of one of the
# chosen words and nothing else: an "uh" inside a sentence cannot be cut out.

# %% tags=["hide-input"]
report.diagram(
    "Transcript\nand audio",
    ['"uh"', '"mhm"', '"no"'],
    "Frames,\nevery 10 ms",
    "Linear SVR\nfor PHQ-8",
    "Average",
    "Above T?",
    name="token-word-system",
    caption="The token word system",
    alt="Token words are cut from the audio by the transcript. A regression predicts a score "
    "from each frame, and the average is compared with a threshold.",
)

# %% [markdown]
# The paper tries sets of four and seven words, and we add some one-word answers. The settings list
# them, and the table after that shows how little of an interview they keep.

# %%
settings

# %%
four, seven = settings.four_words, settings.seven_words
word_sets = {"4 words": four, "7 words": seven, "7 and answers": seven + settings.answer_words}

pool = corpus.partition("train", "dev")
turns = [interview.media.turns() for interview in pool]
spoken = sum(turn.stop - turn.start for said in turns for turn in said)
slices = report.Table("What each set keeps of train and dev", corpus.source, None, digits=1)
for row, words in word_sets.items():
    kept = np.array([sum(t.stop - t.start for t in said if t.word in words) for said in turns])
    slices[row] = {
        "Interviews with a token (%)": 100 * np.mean(kept > 0),
        "Median seconds": np.median(kept),
        "Share of speech (%)": 100 * kept.sum() / spoken,
    }
slices

# %% [markdown]
# With so little data, the paper does not classify. It trains a linear support vector regression
# (SVR) to predict the PHQ-8 score, which says more than the label does, from every token frame
# $\mathbf{x}_t$. An interview is called depressed when the average over its $N$ frames exceeds $T$:
#
# $$
# \frac{1}{N}\sum_{t=1}^{N} \big(\mathbf{w}^\top \mathbf{x}_t + b\big) > T .
# $$
#
# **An interview with no token** is given the mean score of the training frames, and stays in the
# results. Dropping it would score each word set on different people.
#
# The SVR's penalty $C$ is chosen for the best mean F1. The paper chooses on dev, the interviews
# that it then scores, so its tables ask for `protocol="paper"`.


# %%
def regression(features, protocol, thresholds=(settings.threshold,)):
    grid = {"regressor__svr__C": settings.svr_c, "threshold": thresholds}
    return Search(RegressionSystem(features, linear_svr()), grid, protocol=protocol)


# %% [markdown]
# ## Token words against coordination
#
# Table 1 sets the four words beside [VTC](11_vocal_tract_coordination.ipynb) of all the speech,
# with the same spectral features. "Combined" puts the four sets' columns side by side.

# %%
vtc = report.settings("depression_vtc")
classifier = vtc_classifier(vtc.n_components, vtc.svm_c)
spectral = {"MFCC": "mfcc", "Delta MFCC": "delta_mfcc", "SCF": "scf", "SCM": "scm"}
tokens = {row: Speech(name, four) for row, name in spectral.items()}
windows = {
    row: Vtc(Speech(name), vtc.audio_window, None, vtc.spacings, vtc.n_delays)
    for row, name in spectral.items()
}
for features in (tokens, windows):
    features["Combined"] = Joined(list(features.values()))

table_1 = report.PaperTable(2016, 1, corpus.source, protocol="paper")
for row in tokens:
    with table_1.attempt((row, "VTC")):
        table_1[row, "VTC"] = evaluate(VotingSystem(windows[row], classifier), corpus)
    with table_1.attempt((row, "Token words")):
        table_1[row, "Token words"] = evaluate(regression(tokens[row], "paper"), corpus)
table_1

# %% tags=["remove-cell"]
with report.attempt("mean_score"):
    fitted = RegressionSystem(tokens["SCF"], linear_svr()).fit(corpus.partition("train"))
    report.glue("mean_score", fitted.model_.mean_, ".1f")

# %% [markdown]
# Read the token words' two classes together. The paper fixed $T = 7$ for its own corpus, and here
# the mean score of the training frames is {glue:text}`mean_score`. A weak regression stays near
# that mean, so it calls nearly everybody depressed if the mean is above $T$, and nearly nobody if
# it is below.
#
# ## Whole file against thin slice
#
# Table 1 changes the features' form, the model and the data all at once. Table 2 is the cleaner
# experiment: the same 88 eGeMAPS functionals {cite:p}`eyben2016` and the same regression, over
# stretches of different length. "Whole file" is all the participant's phrases, joined.

# %%
stretches = {
    "Whole file": Egemaps(),
    "Sliding window": Egemaps(settings.sliding_window, settings.sliding_hop),
    "Token words-4": Egemaps(words=four),
    "Token words-7": Egemaps(words=seven),
}
table_2 = report.PaperTable(2016, 2, corpus.source, protocol="paper")
for row, features in stretches.items():
    with table_2.attempt(row):
        table_2[row] = evaluate(regression(features, "paper"), corpus)
table_2

# %% [markdown]
# ## Do the gaps survive?
#
# To weigh the paper's claims, we choose $C$ inside the training interviews, and take the paired
# difference on dev. A positive value supports the claim.

# %%
held_out = {row: regression(features, "held-out") for row, features in (tokens | stretches).items()}
whole, with_4, with_7 = (held_out[row] for row in ("Whole file", "Token words-4", "Token words-7"))
contests = {
    "4 words against the whole file": ("tokens-beat-whole-file", with_4, whole),
    "7 words against the whole file": ("tokens-beat-whole-file", with_7, whole),
    "4 words against 7": ("four-tokens-beat-seven", with_4, with_7),
}
for row in tokens:
    rival = VotingSystem(windows[row], classifier)
    contests[f"{row}: tokens against VTC"] = ("tokens-beat-vtc", held_out[row], rival)

gaps = report.Table("The paper's claims: mean F1 on dev", corpus.source, digits=2)
for row, (claim, *systems) in contests.items():
    with gaps.attempt(row):
        first, second = (mean_f1(evaluate(system, corpus)) for system in systems)
        gaps[row] = {"First": first, "Second": second, "Difference": first - second}
        report.evidence(claim, f"mean F1, {row}", first - second, corpus.source)
gaps

# %% [markdown]
# An interval that spans zero leaves the claim open. Simulated data cannot settle it either way:
# there the planted change of voice is the same in every word, and fillers merely vary less.
#
# ## Future work: a wider token set
#
# The paper ends by asking whether more words would help. More words bring more frames and leave
# fewer people without a token, but let the phonetic variety back in. The far end of that road is
# all the speech, so we include it. To narrow the intervals, every train and dev interview is scored
# once, in five folds, with $C$ and $T$ chosen inside each fold.

# %%
wider = report.Table("SCF with wider sets of words, in five folds", corpus.source, digits=2)
results = {}
for row, words in (word_sets | {"All speech": None}).items():
    with wider.attempt(row):
        features = Speech("scf", words, stride=0.01 if words else settings.all_speech_stride)
        system = regression(features, "held-out", settings.thresholds)
        results[row] = mean_f1(evaluate(system, corpus, cv=5))
        wider[row, "Mean F1"] = results[row]
        wider[row, "Minus 4 words"] = None if words == four else results[row] - results["4 words"]
wider

# %% tags=["remove-cell"]
with report.attempt("best_set", "wider_gain"):
    report.glue("wider_gain", wider["7 and answers", "Minus 4 words"], "+.2f", interval=True)
    report.glue("best_set", wider.best("Mean F1"))

# %% [markdown]
# The highest row is "{glue:text}`best_set`". Going from four words to the widest list changes mean
# F1 by {glue:text}`wider_gain`.
#
# ## Take-aways
#
# - Fixing the words removes one source of variation, at the price of nearly all the data.
# - Regressing the score and thresholding it uses more of each label than classifying does, but adds
#   a setting, $T$.
# - The paper chose its words, its features, $C$ and $T$ on 35 interviews.
#   [A later chapter](19_selection_effects.ipynb) measures what such choices can add.
#
# ## Exercises
#
# **1. Predict.** The paper's $T = 7$ is well below the questionnaire's usual cut-off of 10. What
# happens to the recall of the depressed class at $T = 10$, and does a small $C$ make it better or
# worse?

# %% tags=["solution"]
thresholds = np.arange(4, 13.1, 0.25)
with report.attempt():
    positives = corpus.partition("dev").where(lambda interview: interview.depressed)
    fig, ax = plt.subplots()
    for C, style in [(1e-5, "-"), (1e-3, "--"), (1.0, ":")]:
        system = RegressionSystem(tokens["SCF"], linear_svr(C))
        predicted = cross_predict(system, corpus)["score"]
        recall = [np.mean([predicted[id] > T for id in positives.ids]) for T in thresholds]
        ax.plot(thresholds, recall, style, label=f"C = {C:g}")
    ax.set(xlabel="Threshold T (PHQ-8 points)", ylabel="Recall (depressed)", ylim=(-0.03, 1.03))
    ax.legend()
    report.figure(
        fig,
        "token-threshold",
        caption="Recall on dev against the threshold",
        alt="Recall falls as the threshold rises, most steeply for the smallest C.",
        source=corpus.source,
    )

# %% [markdown] tags=["solution"]
# A weak regression shrinks every prediction towards the training mean, and a small $C$ shrinks it
# further, so few averages reach 10. A useful $T$ lies near that mean, and there a small move
# changes many decisions. $C$ and $T$ cannot be chosen separately.

# %% [markdown]
# **2. Change.** Try each of the four words alone, choosing $C$ on dev. Does the best single word
# beat the set? Would you report it?

# %% tags=["solution"]
answer = report.Table("SCF of one word, on dev", corpus.source, "paper", digits=2)
for row, words in ({word: [word] for word in four} | {"All four": four}).items():
    with answer.attempt(row):
        system = regression(Speech("scf", words), "paper")
        answer[row, "Mean F1"] = mean_f1(evaluate(system, corpus))
answer

# %% [markdown] tags=["solution"]
# The best of four words and six values of $C$ is the best of 24 tries on the same few people. It
# often beats the set by luck alone. Report it only after scoring it on other interviews.

# %% [markdown]
# **3. Build.** Write a baseline that hears nothing: it regresses PHQ-8 on how many tokens a person
# says and how long they last. An acoustic system should have to beat it.

# %% tags=["solution"]
from affectlib.depression import Features


class Hesitation(Features):
    def rows(self, media):
        lengths = [turn.stop - turn.start for turn in media.turns() if turn.word in four]
        return np.array([[len(lengths), sum(lengths)]])


counting = regression(Hesitation(), "held-out", settings.thresholds)
answer = report.Table("Counting tokens, in five folds", corpus.source, digits=2)
answer["Count and duration", "Mean F1"] = mean_f1(evaluate(counting, corpus, cv=5))
answer

# %% [markdown] tags=["solution"]
# The simulator plants no link between the score and what is said, so on simulated data this
# baseline shows what luck can score: set it beside the five-fold table above. On real interviews,
# how much people say may well carry information.
