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
# everybody says, such as "uh" and "mhm", and discard the rest of the interview. They call these
# {term}`token words <Token word>`.
#
# You will learn
#
# - how to cut token words from a transcript, and turn their frames into one decision;
# - which gaps in Tables 1 and 2 of the 2016 paper a {term}`dev` set of this size can show;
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
import seaborn as sns
from sklearn.dummy import DummyRegressor

from affectlib import report
from affectlib.depression import (
    Egemaps,
    Features,
    Joined,
    MeanThreshold,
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
vtc = report.settings("depression_vtc")

# Where the corpus lacks an input, this returns "needs ..." and the rest of the chapter runs.
evaluate = report.optional(evaluate)

# %% [markdown]
# ## A thin slice
#
# A {term}`thin slice` is a short sample of behaviour that stands for the whole. Most of this one is
# {term}`fillers <Filler>`, the sounds that people make while they think or listen.
#
# Transcripts give times for phrases, not words. So a token is a phrase that consists of one of the
# chosen words and nothing else: an "uh" inside a sentence cannot be cut out.

# %% tags=["hide-input"]
report.diagram(
    "Transcript and audio",
    ['"uh"', '"mhm"', '"no"'],
    "Frames, every 10 ms",
    "Predict the score\nfrom each frame",
    "Average",
    "Above a threshold?",
    name="token-word-system",
    caption="The token word system",
    alt="Token words are cut from the audio by the transcript. A regression predicts a score "
    "from each frame, and the average is compared with a threshold.",
)

# %% [markdown]
# The paper tries sets of four and seven words, and we add some one-word answers. The settings list
# them, and the table after that shows how little of an interview they keep.

# %% tags=["hide-output"]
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
# ## From frames to a decision
#
# With so little data, the paper does not classify. It predicts the questionnaire's score $y$, which
# says more than the label does, from the features $\mathbf{x}_t$ of every token {term}`frame`. The
# model is a linear support vector regression ({term}`SVR`), whose weights minimise
#
# $$
# \tfrac{1}{2} \lVert \mathbf{w} \rVert^2
#   + C \sum_t \max\big(0,\; |y_t - \bar{y} - \mathbf{w}^\top \mathbf{x}_t| - \epsilon\big)^2 .
# $$
#
# Errors under $\epsilon$ cost nothing, and squaring the rest is our choice. The setting {term}`C`
# weighs the errors against the size of the weights, so a small $C$ keeps every prediction near the
# training mean $\bar{y}$. An interview is called depressed when the average over its $N$ token
# frames exceeds a threshold $T$:
#
# $$
# \bar{y} + \frac{1}{N}\sum_{t=1}^{N} \mathbf{w}^\top \mathbf{x}_t > T .
# $$
#
# **An interview with no token** is given $\bar{y}$, and stays in the results. Dropping it would
# score each word set on different people.
#
# ### Token-word scoring in NumPy
#
# Each person in our toy has 200 frames of three features. The score shifts the features a little,
# and other words shift them far more than "uh" does. The last person never says "uh".

# %%
rng = np.random.default_rng(run.seed)


def toy_tokens(score, share=0.15):
    """Make up one person's frames, and return those of the token word."""
    word = rng.choice(["uh", "other"], size=200, p=[share, 1 - share])
    spread = np.where(word == "uh", 1, 5)[:, None]
    frames = score * np.array([0.15, -0.1, 0]) + spread * rng.normal(size=(200, 3))
    return frames[word == "uh"]


known_scores, new_scores = np.arange(16), [0, 3, 6, 9, 12, 15, 18]
known = [toy_tokens(score) for score in known_scores]
new = [toy_tokens(score) for score in new_scores[:-1]] + [toy_tokens(new_scores[-1], share=0)]

# %%
C, epsilon, T = 0.1, 0.1, 7

stacked = np.vstack(known)
y = np.repeat(known_scores, [len(frames) for frames in known])  # a frame takes its speaker's score


def design(frames):
    """Z-score by the training frames, and add a column of ones for the intercept."""
    z = (frames - stacked.mean(axis=0)) / stacked.std(axis=0)
    return np.column_stack([z, np.ones(len(z))])


X, w = design(stacked), np.zeros(4)
for _ in range(20):  # ridge regression on the frames that err by over epsilon, until they settle
    error = y - y.mean() - X @ w
    out = np.abs(error) > epsilon
    target = y - y.mean() - epsilon * np.sign(error)
    w = np.linalg.solve(X[out].T @ X[out] + np.eye(4) / (2 * C), X[out].T @ target[out])

by_frame = [y.mean() + design(frames) @ w for frames in new]
averages = np.array([each.mean() if len(each) else y.mean() for each in by_frame])

library = MeanThreshold(linear_svr(C), T).fit(known, known_scores)
assert np.allclose(averages, library.predict_score(new), atol=1e-3)
assert np.array_equal(averages > T, library.predict(new))
print(f"{np.sum(averages > T)} of {len(new)} people are called depressed, as by the library")

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(report.WIDTH, 3.2))
owner, muted = np.repeat(new_scores, [len(each) for each in by_frame]), report.COLOURS["muted"]
dots = {"color": muted, "alpha": 0.4, "s": 14, "linewidth": 0}
sns.scatterplot(x=owner, y=np.concatenate(by_frame), label="One frame", ax=ax, **dots)
sns.scatterplot(x=new_scores, y=averages, marker="D", s=50, label="Average", ax=ax)
ax.axhline(T, color=muted, linestyle="--", linewidth=1, label="T")
ax.set_xticks(new_scores, [*new_scores[:-1], f"{new_scores[-1]}\n(no token)"])
ax.set(xlabel="True score", ylabel="Predicted score", xlim=(-1, 20))
ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3)
report.figure(
    fig,
    "token-scoring",
    caption="Each new person's token frames, their average and the threshold",
    alt="The predictions from single frames scatter widely. Their averages rise with the true "
    "score, but less steeply. The person with no token sits at the training mean.",
    source="a simulated toy",
)

# %% [markdown]
# One frame says little, but the average follows the score. It also stays nearer the training mean
# than the truth does, because a regression shrinks what it cannot predict well. That is why $T$
# need not be the questionnaire's own cut-off. The paper's $T$ is in {term}`PHQ-8` points, and
# `from_phq8` moves it onto any other questionnaire's scale.
#
# $C$ is chosen for the best {term}`mean F1`. The paper chooses on dev, the interviews that it then
# scores, so its tables ask for the `paper` {term}`protocol`.


# %%
def regression(features, protocol, thresholds=(settings.threshold,)):
    on_scale = [corpus.scale.from_phq8(points) for points in thresholds]
    grid = {"regressor__svr__C": settings.svr_c, "threshold": on_scale}
    return Search(RegressionSystem(features, linear_svr()), grid, protocol=protocol)


# %% [markdown]
# ## Token words against coordination
#
# Table 1 sets the four words beside {term}`VTC` of all the speech, with the four sets of spectral
# features from [the last chapter](11_vocal_tract_coordination.ipynb): {term}`MFCC`, their deltas,
# {term}`SCF` and {term}`SCM`. "Combined" puts their columns side by side. Each side has a search on
# dev: token words over $C$, and VTC over the length of its window.

# %%
spectral = {"MFCC": "mfcc", "Delta MFCC": "delta_mfcc", "SCF": "scf", "SCM": "scm"}
tokens = {row: Speech(name, four) for row, name in spectral.items()}
tokens["Combined"] = Joined(list(tokens.values()))
windows = {
    row: [Vtc(Speech(name), w, None, vtc.spacings, vtc.n_delays) for w in vtc.audio_windows]
    for row, name in spectral.items()
}
windows["Combined"] = [Joined(parts) for parts in zip(*windows.values(), strict=True)]


def voting(candidates, protocol):
    system = VotingSystem(candidates[0], vtc_classifier(vtc.n_components, vtc.svm_c))
    return Search(system, {"features": candidates}, protocol=protocol)


table_1 = report.PaperTable(2016, 1, corpus.source, protocol="paper")
for row in tokens:
    table_1[row, "VTC"] = evaluate(voting(windows[row], "paper"), corpus)
    table_1[row, "Token words"] = evaluate(regression(tokens[row], "paper"), corpus)
table_1

# %% tags=["remove-cell"]
report.glue("threshold", corpus.scale.from_phq8(settings.threshold), ".3g")
with report.attempt("mean_score"):
    fitted = RegressionSystem(tokens["SCF"], linear_svr()).fit(corpus.partition("train"))
    report.glue("mean_score", fitted.model_.mean_, ".1f")

# %% [markdown]
# Read the token words' two classes together. The paper fixed $T$ for its own corpus. Here $T$ is
# {glue:text}`threshold`, and the mean score of the training frames is {glue:text}`mean_score`. A
# weak regression stays near that mean, so it calls nearly everybody depressed if the mean is above
# $T$, and nearly nobody if it is below.
#
# ## Whole file against thin slice
#
# Table 1 changes the features' form, the model and the data all at once. Table 2 is the cleaner
# experiment: the same regression on the same features, over stretches of different length. The
# features are {term}`eGeMAPS` {cite:p}`eyben2016`, 88 statistics of a stretch's pitch, loudness and
# spectrum. "Whole file" is all the participant's phrases, joined. Beside {term}`F1` stand its two
# parts: {term}`precision`, the share of a class's calls that are right, and {term}`recall`, the
# share of its members that are found.

# %%
stretches = {
    "Whole file": Egemaps(),
    "Sliding window": Egemaps(settings.sliding_window, settings.sliding_hop),
    "Token words-4": Egemaps(words=four),
    "Token words-7": Egemaps(words=seven),
}
table_2 = report.PaperTable(2016, 2, corpus.source, protocol="paper")
for row, features in stretches.items():
    table_2[row] = evaluate(regression(features, "paper"), corpus)
table_2

# %% [markdown]
# ## Do the gaps survive?
#
# To weigh the paper's claims, we choose $C$ and the window inside the training interviews. Each row
# sets the system that the paper favours against its rival, so a positive {term}`paired difference`
# supports the paper.


# %%
@report.optional
def compare(favoured, rival):
    a, b = mean_f1(favoured), mean_f1(rival)
    return {"Favoured system": a, "Its rival": b, "Difference": a - b}


whole, with_4, with_7 = (
    evaluate(regression(stretches[row], "held-out"), corpus)
    for row in ("Whole file", "Token words-4", "Token words-7")
)
gaps = report.Table("The paper's claims: mean F1 on dev", corpus.source, digits=2)
gaps["4 words against the whole file"] = compare(with_4, whole)
gaps["7 words against the whole file"] = compare(with_7, whole)
gaps["4 words against 7"] = compare(with_4, with_7)
for row in tokens:
    gaps[f"{row}: tokens against VTC"] = compare(
        evaluate(regression(tokens[row], "held-out"), corpus),
        evaluate(voting(windows[row], "held-out"), corpus),
    )
gaps

# %% tags=["remove-cell"]
claims = ["tokens-beat-whole-file"] * 2 + ["four-tokens-beat-seven"] + ["tokens-beat-vtc"] * 5
for claim, row in zip(claims, gaps.rows, strict=True):
    report.evidence(claim, f"mean F1, {row}", gaps[row, "Difference"], corpus.source)
sides = [str(report.direction(gaps[row, "Difference"])) for row in gaps.rows]
report.glue("for_paper", sides.count("above zero"))
report.glue("against_paper", sides.count("below zero"))

# %% [markdown]
# Of these {term}`intervals <Bootstrap interval>`, {glue:text}`for_paper` lie wholly above zero and
# {glue:text}`against_paper` wholly below. One that spans zero leaves the claim open. Simulated data
# cannot settle it either way: there the planted change of voice is the same in every word, and
# fillers merely vary less.
#
# ## Future work: a wider token set
#
# The paper ends by asking whether more words would help. More words bring more frames and leave
# fewer people without a token, but let the variety of sounds back in. The far end of that road is
# all the speech, so we include it. To narrow the intervals, every train and dev interview is scored
# once, in five folds, with $C$ and $T$ chosen inside each fold.

# %%
amounts = {row: Speech("scf", words) for row, words in word_sets.items()}
amounts["All speech"] = Speech("scf", stride=settings.all_speech_stride)
folded = {
    row: evaluate(regression(features, "held-out", settings.thresholds), corpus, cv=5)
    for row, features in amounts.items()
}
wider = report.Table("SCF with wider sets of words, in five folds", corpus.source, digits=2)
for row, scores in folded.items():
    wider[row, "Mean F1"] = mean_f1(scores)
    gain = mean_f1(scores) - mean_f1(folded["4 words"])
    wider[row, "Minus 4 words"] = None if row == "4 words" else gain
wider

# %% tags=["remove-cell"]
report.glue("wider_gain", wider["7 and answers", "Minus 4 words"], "+.2f", interval=True)
report.glue("best_set", wider.best("Mean F1"))

# %% [markdown]
# The highest row is "{glue:text}`best_set`". Going from four words to the widest list changes mean
# F1 by {glue:text}`wider_gain`. The third exercise sets these scores against a system that hears
# nothing.
#
# ## The score itself
#
# F1 judges only the side of the threshold on which a prediction falls. The mean absolute error
# ({term}`MAE`) and the root mean squared error ({term}`RMSE`) judge the predicted score, in the
# questionnaire's points. The {term}`CCC` is 1 for perfect agreement, and near 0 if the predictions
# do not follow the scores. Here are the same systems, and one that gives everybody the training
# mean.

# %%
constant = RegressionSystem(amounts["All speech"], DummyRegressor())
folded["The training mean"] = evaluate(constant, corpus, cv=5)

caption = f"Predicting the {corpus.scale.name} score from SCF, in five folds"
errors = report.Table(caption, corpus.source, digits=2)
for row, scores in folded.items():
    errors[row, "Mean F1"] = mean_f1(scores)
    for measure in ("MAE", "RMSE", "CCC"):
        errors[row, measure] = scores[measure.lower()]
errors

# %% tags=["remove-cell"]
floor = errors["The training mean", "RMSE"]
lower = [
    row for row in amounts if str(report.direction(errors[row, "RMSE"] - floor)) == "below zero"
]
report.glue("beat_mean", ", ".join(f'"{row}"' for row in lower) or "no row")
report.glue("discarded", 100 - slices["4 words", "Share of speech (%)"], ".0f")

# %% [markdown]
# By the paired difference, the RMSE is clearly below that of the training mean for
# {glue:text}`beat_mean`.
#
# ## Take-aways
#
# - Fixing the words removes one source of variation, at a price: here the four words leave out
#   {glue:text}`discarded`% of the speech.
# - Regressing the score and thresholding it uses more of each label than classifying does, but adds
#   a setting, $T$.
# - The paper chose its words, its features, $C$ and $T$ on 35 interviews.
#   [A later chapter](19_selection_effects.ipynb) measures what such choices can add.
#
# ## Exercises
#
# **1. Predict.** The paper's $T = 7$ is well below the PHQ-8's usual cut-off of 10. What happens to
# the recall of the depressed class with $T$ at the cut-off? Does a small $C$ make it better or
# worse?

# %% tags=["solution"]
thresholds = [corpus.scale.from_phq8(points) for points in np.arange(4, 13.1, 0.25)]
with report.attempt():
    positives = corpus.partition("dev").where(lambda interview: interview.depressed)
    fig, ax = plt.subplots()
    for C, style in [(1e-5, "-"), (1e-3, "--"), (1.0, ":")]:
        system = RegressionSystem(tokens["SCF"], linear_svr(C))
        predicted = cross_predict(system, corpus)["score"]
        recall = [np.mean([predicted[id] > T for id in positives.ids]) for T in thresholds]
        sns.lineplot(x=thresholds, y=recall, linestyle=style, label=f"C = {C:g}", ax=ax)
    ax.axvline(corpus.scale.cutoff, color=report.COLOURS["muted"], linewidth=0.8)
    ax.set(xlabel="Threshold T (points)", ylabel="Recall (depressed)", ylim=(-0.03, 1.03))
    report.figure(
        fig,
        "token-threshold",
        caption="Recall on dev against the threshold. The vertical line is the cut-off",
        alt="Recall falls as the threshold rises, most steeply for the smallest C.",
        source=corpus.source,
    )

# %% [markdown] tags=["solution"]
# A weak regression shrinks every prediction towards the training mean, and a small $C$ shrinks it
# further. Where that mean is below the cut-off, few averages reach it. A useful $T$ lies near the
# mean, and there a small move changes many decisions. $C$ and $T$ cannot be chosen separately.

# %% [markdown]
# **2. Change.** Make a system that uses the SCF of "mhm" alone and chooses $C$ on dev, and call it
# `one_word`. Evaluate it, and the other three words too. Does the best single word beat the set?
# Would you report it?

# %% tags=["answer"]
one_word = None

# %% tags=["check", "hide-input"]
# Check your answer
report.check(
    one_word,
    lambda search: (
        search.protocol == "paper"
        and search.system.features.name == "scf"
        and search.system.features.words in ("mhm", ["mhm"], ("mhm",), {"mhm"})
    ),
    hint="Give this chapter's regression() a Speech with a list of one word, and a protocol.",
)

# %% tags=["solution"]
singles = report.Table("SCF of one word, on dev", corpus.source, "paper", digits=2)
for row, words in ({word: [word] for word in four} | {"All four": four}).items():
    singles[row, "Mean F1"] = mean_f1(evaluate(regression(Speech("scf", words), "paper"), corpus))
singles

# %% tags=["solution", "remove-cell"]
report.glue("best_word", singles.best("Mean F1"))
report.glue("word_tries", len(four) * len(settings.svr_c))

# %% [markdown] tags=["solution"]
# The highest row is "{glue:text}`best_word`". With each word trying each $C$, the best single word
# is the best of {glue:text}`word_tries` tries on the same few people, so it can beat the set by
# luck alone. Report it only after scoring it on other interviews.

# %% [markdown]
# **3. Build.** Write a baseline that hears nothing. `hesitation` takes a person's phrases, each
# with a `start`, a `stop` and a `word`, and returns how many are among `words` and how many seconds
# those last. `Hesitation` turns that into features. Score it in five folds. Do the token systems
# beat it?


# %%
class Hesitation(Features):
    def __init__(self, describe):
        self.describe = describe

    def rows(self, media):
        return np.array([self.describe(media.turns(), four)])


# %% tags=["answer"]
def hesitation(turns, words):
    return None


# %% tags=["check", "hide-input"]
# Check your answer
from affectlib.interview import Turn

report.check(
    hesitation(
        [Turn(0, 0.5, "uh"), Turn(1, 4), Turn(5, 5.25, "no"), Turn(6, 7, "so")], ["no", "uh"]
    ),
    [2, 0.75],
    hint="Return two numbers: the count, and then the total length.",
)


# %% tags=["solution"]
def count_and_length(turns, words):
    lengths = [turn.stop - turn.start for turn in turns if turn.word in words]
    return [len(lengths), sum(lengths)]


counting = regression(Hesitation(count_and_length), "held-out", settings.thresholds)
baseline = mean_f1(evaluate(counting, corpus, cv=5))

deaf = report.Table("Against counting tokens, in five folds", corpus.source, digits=2)
deaf["Count and length"] = {"Mean F1": baseline, "Minus the count": None}
for row in amounts:
    deaf[row, "Mean F1"] = wider[row, "Mean F1"]
    deaf[row, "Minus the count"] = wider[row, "Mean F1"] - baseline
deaf

# %% tags=["solution", "remove-cell"]
with report.attempt("below_count", "above_count"):
    margins = {f'"{row}"': deaf[row, "Minus the count"] for row in amounts}
    below = [row for row, margin in margins.items() if margin.value < 0]
    above = [row for row, margin in margins.items() if margin.low > 0]
    report.glue("below_count", " and ".join(below) or "no acoustic system")
    report.glue("above_count", " and ".join(above) or "no acoustic system")

# %% [markdown] tags=["solution"]
# The baseline scores higher than {glue:text}`below_count`, and by the intervals it is clearly
# beaten by {glue:text}`above_count`. The simulator plants no link between the score and what is
# said, so on simulated data this baseline shows what luck can score. On real interviews, how much
# people say may well carry information.
