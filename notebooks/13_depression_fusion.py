# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Fusion, gender and the test set
#
# {cite:t}`huang2016` try two ways to improve on their single systems: fusing them, and training
# women's and men's models apart. Then they submit to the challenge, where the {term}`F1` of their
# {term}`token word` system falls from 0.59 on {term}`dev` to 0.14 on test.
#
# You will learn
#
# - how to fuse decisions by logistic regression, and why it matters which scores it learns from;
# - how to tell the benefit of gender-dependent models from the benefit of more tuning;
# - what can make a score fall between dev (Tables 4 and 5 of the paper) and test (Table 11).
#
# ```{warning}
# This is research and teaching material, not a screening tool. The paper's own test results show
# why: no submission found more than a third of the depressed participants.
# ```

# %% tags=["parameters"]
options = {}  # `affectlib build` passes your corpus folders here

# %%
import numpy as np
from sklearn.base import clone

from affectlib import report
from affectlib.depression import (
    Face,
    LogisticFusion,
    RegressionSystem,
    Search,
    Speech,
    VotingSystem,
    Vtc,
    evaluate,
    linear_svm,
    linear_svr,
    mean_f1,
    score,
    vtc_classifier,
)
from affectlib.evaluation import cross_predict, fit_clone, merge

run = report.start(**options)
corpus = run.depression_corpus()
settings = report.settings("depression_fusion")
vtc, words = report.settings("depression_vtc"), report.settings("depression_tokens")

# Where the corpus lacks an input, these return "needs ..." and the rest of the chapter runs.
cross_predict, evaluate = map(report.optional, (cross_predict, evaluate))
fit_clone, score = map(report.optional, (fit_clone, score))

# %% tags=["hide-output"]
settings

# %% [markdown]
# ## The parts
#
# The parts come from the last two chapters.
#
# - Four systems vote on the [coordination](11_vocal_tract_coordination.ipynb) ({term}`VTC`) of
#   spectral features: {term}`MFCC`, their deltas, {term}`SCF` and {term}`SCM`.
# - One votes on raw face {term}`landmarks <Landmark>`. The paper calls it {term}`CLM`-2D.
# - One predicts the questionnaire's score from [token words](12_token_words.ipynb), and compares it
#   with a threshold $T$. Its setting {term}`C` says how closely it fits the training frames.
#
# `tuned` chooses a system's settings, and returns the system with them fixed. Under the `paper`
# {term}`protocol` it chooses on dev, and otherwise inside the training interviews.

# %%
spectral = {"VTC-MFCC": "mfcc", "VTC-Delta": "delta_mfcc", "VTC-SCF": "scf", "VTC-SCM": "scm"}
speech = {
    row: VotingSystem(
        Vtc(Speech(name), spacings=vtc.spacings, n_delays=vtc.n_delays),
        vtc_classifier(vtc.n_components, vtc.svm_c),
    )
    for row, name in spectral.items()
}
landmarks = VotingSystem(Face("landmarks_2d", vtc.raw_stride), linear_svm(vtc.svm_c))
threshold = corpus.scale.from_phq8(words.threshold)
tokens = RegressionSystem(Speech("scf", words.four_words), linear_svr(), threshold)
window_grid, c_grid = {"features__window": vtc.audio_windows}, {"regressor__svr__C": words.svr_c}


@report.optional
def tuned(system, grid, protocol, interviews=corpus):
    search = Search(system, grid, protocol=protocol)
    return search.fit(interviews.partition("train"), dev=interviews.partition("dev")).system_


def parts(protocol):
    chosen = {row: tuned(system, window_grid, protocol) for row, system in speech.items()}
    return chosen | {"CLM-2D": landmarks, "Token words-4": tuned(tokens, c_grid, protocol)}


on_dev, in_train = parts("paper"), parts("held-out")

# %% [markdown]
# ## Decision-level fusion
#
# In {term}`decision-level fusion`, each system $j$ gives an interview one number $s_j$: its share
# of votes, or its predicted score. Logistic regression weighs them, and the interview is called
# depressed when
#
# $$
# \frac{1}{1 + \exp\big(-b - \sum_j w_j s_j\big)} > \frac{1}{2}.
# $$
#
# We weight the two classes equally while fitting, or the fusion would seldom call anyone depressed.

# %% tags=["hide-input"]
report.diagram(
    ["VTC of SCF", "2D landmarks", "Token words"],
    ["Share of votes", "Share of votes", "Predicted score"],
    "Logistic regression",
    "Decision",
    highlight=["Logistic regression"],
    name="depression-fusion",
    caption="Decision-level fusion of three systems",
    alt="Three systems each give one number, and logistic regression turns them into a decision.",
)

# %% [markdown]
# Table 4 gives each class's F1 with its two parts: {term}`precision`, the share of the class's
# calls that are right, and {term}`recall`, the share of its members that are found.


# %%
@report.optional
def fuse(*systems, folds):
    return LogisticFusion(systems, stacking_folds=folds)


fusions = {
    "VTC-Audio fused": list(speech),
    "VTC-SCF + CLM-2D": ["VTC-SCF", "CLM-2D"],
    "VTC-SCF + CLM-2D + Token words-4": ["VTC-SCF", "CLM-2D", "Token words-4"],
}
table_4 = report.PaperTable(2016, 4, corpus.source, protocol="paper")
for row, names in fusions.items():
    fusion = fuse(*(on_dev[name] for name in names), folds=settings.stacking_folds)
    table_4[row] = evaluate(fusion, corpus)
table_4

# %% [markdown]
# The paper does not say which scores its fusion learned from. The table takes the literal reading:
# each system's scores on its own training interviews. That trusts most whichever system overfits
# most. Held-out {term}`stacking` learns from scores made in folds, which is fairer to the parts,
# but those scores come from fewer interviews and are noisier. We try both, with nothing chosen on
# dev, and compare them by {term}`mean F1`.


# %%
@report.optional
def compare(a, b, columns):
    return dict(zip([*columns, "Difference"], [a, b, a - b], strict=True))


stacking = report.Table("What the fusion learns from: mean F1 on dev", corpus.source, digits=2)
for row, names in fusions.items():
    members = [in_train[name] for name in names]
    held_out, in_sample = (mean_f1(evaluate(fuse(*members, folds=k), corpus)) for k in (5, 0))
    stacking[row] = compare(held_out, in_sample, ["Held-out scores", "In-sample scores"])
stacking

# %% tags=["remove-cell"]
changes = [stacking[row, "Difference"] for row in fusions]
changes = [change for change in changes if not isinstance(change, report.Missing)]
report.glue("stacking_raises", sum(change.value > 1e-9 for change in changes))
report.glue("stacking_lowers", sum(change.value < -1e-9 for change in changes))
report.glue("stacking_clear", sum(change.low > 0 or change.high < 0 for change in changes))

# %% [markdown]
# Held-out scores raise {glue:text}`stacking_raises` of these fusions and lower
# {glue:text}`stacking_lowers`. The {term}`interval <Bootstrap interval>` of the
# {term}`paired difference` is clear of zero for {glue:text}`stacking_clear`.
#
# Does fusion beat its parts? We keep the held-out scores, which are the library's default. The
# paper's best audio system was VTC-SCF, but a fusion has to beat whichever part is best on the data
# at hand. "The pair" is VTC-SCF with CLM-2D.

# %%
alone = {name: mean_f1(evaluate(in_train[name], corpus)) for name in [*speech, "CLM-2D"]}
best_part = report.optional(max)(*(alone[name] for name in speech), key=float)
audio, pair, trio = (stacking[row, "Held-out scores"] for row in fusions)
contests = {
    "VTC-Audio fused against VTC-SCF": (audio, alone["VTC-SCF"]),
    "VTC-Audio fused against its best part": (audio, best_part),
    "The pair against VTC-SCF": (pair, alone["VTC-SCF"]),
    "The pair against CLM-2D": (pair, alone["CLM-2D"]),
    "With token words against the pair": (trio, pair),
}
caption = "What fusion adds: mean F1 on dev. Only the best part is picked on dev"
gains = report.Table(caption, corpus.source, None, digits=2)
for row, (fused, rival) in contests.items():
    gains[row] = compare(fused, rival, ["The fusion", "Its rival"])
gains

# %% tags=["remove-cell"]
for row in contests:
    if "best part" not in row:
        claim = "tokens-add-to-fusion" if "token" in row else "depression-fusion-helps"
        report.evidence(claim, f"mean F1, {row}", gains[row, "Difference"], corpus.source)
over_best = gains["VTC-Audio fused against its best part", "Difference"]
report.glue("over_best", over_best, "+.2f", interval=True)
with report.attempt("best_part"):
    report.glue("best_part", max(speech, key=lambda name: float(alone[name])))

# %% [markdown]
# The best audio part here is {glue:text}`best_part`, and fusing all four changes its mean F1 by
# {glue:text}`over_best`. That part was picked after seeing the scores, which favours it.
#
# ## A model for each gender
#
# Women's and men's voices differ in just what spectral centroids measure, so one linear model may
# suit neither. The paper trains the token word system on each gender alone, chooses $C$ **and** $T$
# for each on dev, and pools the decisions.

# %%
full_grid = c_grid | {"threshold": [corpus.scale.from_phq8(T) for T in words.thresholds]}


@report.optional
def by_gender(interviews, cv=None):
    """Tune a model for each gender on dev, and return the pooled decisions."""
    groups = interviews.by_gender().values()
    return merge(cross_predict(tuned(tokens, full_grid, "paper", g), g, cv) for g in groups)


decisions = by_gender(corpus)
groups = report.optional(corpus.by_gender)()

table_5 = report.PaperTable(2016, 5, corpus.source, protocol="paper")
table_5["Gender-independent"] = evaluate(on_dev["Token words-4"], corpus)
table_5["Female"] = score(decisions, groups["female"])
table_5["Male"] = score(decisions, groups["male"])
table_5["Gender-dependent"] = score(decisions, corpus)
table_5

# %% [markdown]
# With so few people in a group, even a perfect score can happen by luck. The gender-dependent row
# also had two advantages over the first: separate models, and far more tries at dev, each judged on
# half as many people. To tell these apart, we give both systems the same grid, and score them under
# both protocols. The control deals the people alternately into two groups, in the order of their
# ids, which has nothing to do with their voices.


# %%
@report.optional
def in_groups(key, protocol, corpus=corpus, cv=None):
    """Train, tune and decide within each group of interviews that share a `key`."""
    search = Search(tokens, full_grid, protocol=protocol)
    groups = corpus.grouped(key).values()
    return mean_f1(score(merge(cross_predict(search, group, cv) for group in groups), corpus))


speakers = sorted({interview.speaker for interview in corpus})
groupings = {
    "One model": lambda interview: 0,
    "By gender": lambda interview: interview.gender,
    "Alternate people": lambda interview: speakers.index(interview.speaker) % 2,
}
split = report.Table("Mean F1 on dev, with a model for each group", corpus.source, None, digits=2)
for row, key in groupings.items():
    split[row, "Tuned on dev"] = in_groups(key, "paper")
    split[row, "Held out"] = in_groups(key, "held-out")
for row in ("By gender", "Alternate people"):
    split[f"{row} minus one model"] = split[row] - split["One model"]
split

# %% tags=["remove-cell"]
gain = split["By gender minus one model", "Held out"]
report.evidence("gender-helps-depression", "mean F1, dev", gain, corpus.source)
report.glue("gender_gain", gain, "+.2f", interval=True)
for name, row in {"gender_tuned": "By gender", "control_tuned": "Alternate people"}.items():
    report.glue(name, split[f"{row} minus one model", "Tuned on dev"], "+.2f", interval=True)

# %% [markdown]
# Tuned on dev, splitting by gender changes mean F1 by {glue:text}`gender_tuned`, and the
# meaningless split changes it by {glue:text}`control_tuned`. One such split is a single draw of
# luck, which may gain or lose, so the third exercise draws more. With nothing chosen on dev, the
# change from splitting by gender is {glue:text}`gender_gain`.
#
# ## The test set
#
# For the challenge, each system keeps its settings and is trained again on train and dev together.
# The paper raised $C$ after seeing its first test score, and gives neither value. Above some $C$
# the model hardly changes, so our first two rows take the two ends of the paper's range. The other
# rows keep what was chosen on dev. We choose nothing on test.

# %%
final = corpus
if any(i.depressed is None and i.score is not None for i in corpus if i.partition == "test"):
    final = corpus.with_2017_labels()
    report.note("This copy has test scores but no 2016 test labels: Table 11 uses the 2017 rule.")

low_c, high_c = settings.submitted_c
lower, higher = (clone(tokens).set_params(regressor__svr__C=C) for C in (low_c, high_c))
two = (tuned(speech[name], window_grid, "paper", final) for name in ("VTC-SCF", "VTC-MFCC"))
gendered = by_gender(final, "test")

remark = f"Our first two systems have C = {low_c:g} and C = {high_c:g}"
table_11 = report.PaperTable(2016, 11, final.source, "paper", remark)
table_11["Token words-4 SCF"] = evaluate(lower, final, "test")
table_11["Token words-4 SCF, higher C"] = evaluate(higher, final, "test")
table_11["Token words-4 SCF, gender-dependent"] = score(gendered, final)
table_11["VTC-SCF + VTC-MFCC"] = evaluate(fuse(*two, folds=settings.stacking_folds), final, "test")
table_11

# %% [markdown]
# Rows can still be equal, when different settings make the same decisions.
# [The errata](22_errata.ipynb) discuss two rows of the published table that do not add up.
#
# It is tempting to put any fall from dev to test down to tuning. But F1 also moves with the share
# of people who are depressed, and with the luck of who was drawn. So we set the most tuned system
# beside ones that were never tuned, and count whom they call depressed.

# %%
untuned = {
    "Lower C, not tuned": lower,
    "Higher C, not tuned": higher,
    "Everybody is called": clone(tokens).set_params(threshold=-np.inf),
}
calls = {"By gender, tuned on dev": (by_gender(final), gendered)}
for row, system in untuned.items():
    calls[row] = cross_predict(system, final), cross_predict(system, final, "test")


@report.optional
def head_count(decisions):
    return f"{sum(decisions['depressed'].values())} of {len(decisions['depressed'])}"


falls = report.Table("Token words: F1 for the depressed class", final.source, None, digits=2)
for row, (dev_calls, test_calls) in calls.items():
    falls[row, "On dev"] = score(dev_calls, final)["f1", True]
    falls[row, "On test"] = score(test_calls, final)["f1", True]
    falls[row, "Called depressed on test"] = head_count(test_calls)
falls

# %% tags=["remove-cell"]
for name, row in {
    "tuned": "By gender, tuned on dev",
    "untuned": "Higher C, not tuned",
    "everybody": "Everybody is called",
}.items():
    report.glue(f"{name}_change", falls[row, "On test"].value - falls[row, "On dev"].value, "+.2f")
    if name != "everybody":
        report.glue(f"{name}_calls", falls[row, "Called depressed on test"])
apart = in_groups(groupings["By gender"], "held-out", final, "test")
together = in_groups(groupings["One model"], "held-out", final, "test")
report.evidence("gender-helps-depression", "mean F1, test", apart - together, final.source)

# %% [markdown]
# From dev to test, F1 changes by {glue:text}`tuned_change` for the tuned system, by
# {glue:text}`untuned_change` for the higher $C$, and by {glue:text}`everybody_change` for calling
# everybody depressed. Tuning can explain at most the part of a fall that the untuned rows do not
# share, and the intervals say how roughly that part is known.
#
# On test, the tuned system calls {glue:text}`tuned_calls` people depressed, and the higher $C$
# calls {glue:text}`untuned_calls`. A system that calls nearly everybody, or nearly nobody, has its
# threshold in the wrong place, and its F1 then says little about what it hears.
# [The chapter on selection](19_selection_effects.ipynb) measures the effect of tuning by itself.
#
# ## Take-aways
#
# - Compare a fusion with its best part. Held-out stacking guards against a part that memorises,
#   but with few interviews it need not raise the score.
# - Splitting the data multiplies the settings and divides the people who judge them. Compare a
#   split with meaningless ones before crediting it.
# - Before explaining a fall on test, see how far an untuned system falls, and count its calls.
#
# ## Exercises
#
# **1. Predict.** A system calls everybody depressed. What is its F1 for the depressed class on the
# paper's test set, where 9 of 47 are? How many of the four published submissions beat it?

# %% tags=["solution"]
from affectlib.metrics import classification_scores

labels = np.arange(47) < 9
caption = "Calling all 47 depressed, from the published class counts"
floor = report.Table(caption, None, None, digits=2)
everybody = classification_scores(labels, np.ones(47), [str(n) for n in range(47)])
floor["Everybody"] = {"F1": everybody["f1", True].value, "Mean F1": mean_f1(everybody).value}
floor

# %% [markdown] tags=["solution"]
# Precision is $9/47$ and recall is 1, so F1 is $18/56$. The best published submission has 0.30, so
# none beats it. F1 for one class rewards over-calling, which is why both classes are reported.

# %% [markdown]
# **2. Change.** The cell below fits the pair on in-sample scores. Fit it on scores held out in five
# folds, call the result `refitted`, and compare the two fusions' `weights_`. Whose weight changes
# more?

# %%
train = corpus.partition("train")
trusting = fit_clone(fuse(in_train["VTC-SCF"], landmarks, folds=0), train)

# %% tags=["answer"]
refitted = None

# %% tags=["check", "hide-input"]
# Check your answer
report.check(
    refitted,
    lambda fusion: fusion.stacking_folds == 5 and len(fusion.weights_) == 2,
    hint="Keep the same two parts, change the folds, and fit on train.",
)

# %% tags=["solution"]
wary = fit_clone(fuse(in_train["VTC-SCF"], landmarks, folds=5), train)

weights = report.Table("The fusion's weights on z-scored inputs", corpus.source, None, digits=2)
for row, fusion in {"In-sample": trusting, "Held out in five folds": wary}.items():
    weights[row] = {"VTC-SCF": fusion.weights_[0], "CLM-2D": fusion.weights_[1]}
weights["Change"] = weights["Held out in five folds"] - weights["In-sample"]
weights

# %% tags=["solution", "remove-cell"]
with report.attempt("moves_more"):
    moves = {part: abs(float(weights["Change", part])) for part in ("VTC-SCF", "CLM-2D")}
    report.glue("moves_more", max(moves, key=moves.get))

# %% [markdown] tags=["solution"]
# Here it is that of {glue:text}`moves_more`. Raw landmarks describe the shape of a face, so the
# classifier can learn who each training participant is. Its in-sample votes then look excellent,
# and earn a weight that its held-out votes may not.

# %% [markdown]
# **3. Build.** A permutation test asks how often a meaningless split does as well as the real one.
# Write `shuffle_genders`, which returns a dictionary from each speaker to a gender. Shuffle within
# each partition, so that the groups keep their sizes. Then give ten such groupings to `in_groups`,
# tuned on dev. How many match the split by gender?


# %% tags=["answer"]
def shuffle_genders(interviews, rng):
    return None


# %% tags=["check", "hide-input"]
# Check your answer
from affectlib.datasets.daic import simulate_interviews

toy = simulate_interviews()
report.check(
    shuffle_genders(toy, np.random.default_rng(0)),
    lambda fake: (
        any(fake[i.speaker] != i.gender for i in toy)
        and sorted((i.partition, fake[i.speaker]) for i in toy)
        == sorted((i.partition, i.gender) for i in toy)
    ),
    hint="Every partition must keep its numbers of women and men, test included.",
)


# %% tags=["solution"]
def shuffled(interviews, rng):
    fake = {}
    for part in interviews.grouped(lambda interview: interview.partition).values():
        genders = {interview.speaker: interview.gender for interview in part}
        fake |= zip(genders, rng.permutation(list(genders.values())), strict=True)
    return fake


rng = np.random.default_rng(0)
with report.attempt():
    real, matches = float(split["By gender", "Tuned on dev"]), 0
    for _ in range(10):
        fake = shuffled(corpus, rng)
        result = in_groups(lambda interview, fake=fake: fake[interview.speaker], "paper")
        matches += float(result) >= real - 1e-9
    report.note(f"{matches} of 10 random groupings score at least as well as gender.")

# %% [markdown] tags=["solution"]
# If $k$ do, $p = (k + 1)/11$. So even none gives only 0.09, and a real test needs hundreds of
# shuffles. A small $p$ would show that gender is no arbitrary split. It would not make the tuned
# score an honest one: for that, read the held-out column above.
