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
# women's and men's models apart. Then they submit to the challenge, where the F1 of their token
# word system falls from 0.59 on dev to 0.14 on test.
#
# You will learn
#
# - how to fuse decisions by logistic regression, and why it matters which scores it learns from;
# - how to tell the benefit of gender-dependent models from the benefit of more tuning;
# - how far a tuned system can fall between dev (Tables 4 and 5 of the paper) and test (Table 11).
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
from affectlib.evaluation import cross_predict, merge

run = report.start(**options)
corpus = run.depression_corpus()
settings = report.settings("depression_fusion")
settings

# %% [markdown]
# The parts come from the last two chapters: [VTC and raw faces](11_vocal_tract_coordination.ipynb),
# and [token words](12_token_words.ipynb). `tuned` does as the paper did: it chooses settings on
# dev, and returns the system with them fixed.

# %%
vtc, words = report.settings("depression_vtc"), report.settings("depression_tokens")
speech = {
    name: VotingSystem(
        Vtc(Speech(name), vtc.audio_window, None, vtc.spacings, vtc.n_delays),
        vtc_classifier(vtc.n_components, vtc.svm_c),
    )
    for name in ("mfcc", "delta_mfcc", "scf", "scm")
}
landmarks = VotingSystem(Face("landmarks_2d", vtc.raw_stride), linear_svm(vtc.svm_c))
tokens = RegressionSystem(Speech("scf", words.four_words), linear_svr(), words.threshold)
c_grid = {"regressor__svr__C": words.svr_c}


def tuned(grid, interviews):
    search = Search(tokens, grid, protocol="paper")
    return search.fit(interviews.partition("train"), dev=interviews.partition("dev")).system_


# %% [markdown]
# ## Decision-level fusion
#
# Each system $j$ gives an interview one number $s_j$: its share of votes, or its predicted score.
# Logistic regression weighs them, and the interview is called depressed when
#
# $$
# \frac{1}{1 + \exp\big(-b - \sum_j w_j s_j\big)} > \frac{1}{2}.
# $$
#
# We weight the two classes equally while fitting, or the fusion would seldom call anyone depressed.

# %% tags=["hide-input"]
report.diagram(
    ["VTC of SCF", "2D landmarks", "Token words"],
    ["Share of votes", "Share of votes", "Predicted PHQ-8"],
    "Logistic\nregression",
    "Decision",
    highlight=["Logistic\nregression"],
    name="depression-fusion",
    caption="Decision-level fusion of three systems",
    alt="Three systems each give one number, and logistic regression turns them into a decision.",
)

# %%
table_4 = report.PaperTable(2016, 4, corpus.source, protocol="paper")
fusions = {
    "VTC-Audio fused": list(speech.values()),
    "VTC-SCF + CLM-2D": [speech["scf"], landmarks],
}
for row, systems in fusions.items():
    with table_4.attempt(row):
        table_4[row] = evaluate(LogisticFusion(systems, settings.stacking_folds), corpus)
with table_4.attempt(row := "VTC-SCF + CLM-2D + Token words-4"):
    systems = [speech["scf"], landmarks, tuned(c_grid, corpus)]
    table_4[row] = evaluate(LogisticFusion(systems, settings.stacking_folds), corpus)
table_4

# %% [markdown]
# The paper does not say which scores its fusion learned from. The table takes the literal reading:
# each system's scores on its own training interviews. That trusts most whichever system overfits
# most. By default `LogisticFusion` learns from held-out scores, and we use that to ask whether
# fusion beats its parts. "The pair" is VTC-SCF with CLM-2D.

# %%
parts = {"VTC-SCF": speech["scf"], "CLM-2D": landmarks}
audio, pair = (LogisticFusion(systems) for systems in fusions.values())
trio = LogisticFusion([*parts.values(), Search(tokens, c_grid)])
contests = {
    "VTC-Audio fused against VTC-SCF": ("depression-fusion-helps", audio, speech["scf"]),
    "The pair against VTC-SCF": ("depression-fusion-helps", pair, speech["scf"]),
    "The pair against CLM-2D": ("depression-fusion-helps", pair, landmarks),
    "With token words against the pair": ("tokens-add-to-fusion", trio, pair),
}
gains = report.Table("What fusion adds: mean F1 on dev", corpus.source, digits=2)
for row, (claim, *systems) in contests.items():
    with gains.attempt(row):
        first, second = (mean_f1(evaluate(system, corpus)) for system in systems)
        gains[row] = {"First": first, "Second": second, "Difference": first - second}
        report.evidence(claim, f"mean F1, {row}", first - second, corpus.source)
gains

# %% [markdown]
# ## A model for each gender
#
# Women's and men's voices differ in just what spectral centroids measure, so one linear model may
# suit neither. The paper trains the token word system on each gender alone, chooses $C$ **and** $T$
# for each on dev, and pools the decisions.

# %%
full_grid = c_grid | {"threshold": words.thresholds}

table_5 = report.PaperTable(2016, 5, corpus.source, protocol="paper")
with table_5.attempt("Gender-independent"):
    table_5["Gender-independent"] = evaluate(tuned(c_grid, corpus), corpus)
with table_5.attempt("Female", "Male", "Gender-dependent"):
    decisions = {}
    for gender, group in corpus.by_gender().items():
        decisions[gender] = cross_predict(tuned(full_grid, group), group)
        table_5[gender.capitalize()] = score(decisions[gender], corpus)
    table_5["Gender-dependent"] = score(merge(decisions.values()), corpus)
table_5

# %% [markdown]
# With so few people in a group, a perfect score can happen, and its interval of [1, 1] means only
# that there was no error to resample. The gender-dependent row also had two advantages over the
# first: separate models, and far more tries at dev, each judged on half as many people. To tell
# these apart, we give both systems the same grid, and score them under both protocols. The control
# splits people by whether their interview number is even, which has nothing to do with their
# voices.


# %%
def in_groups(key, protocol, corpus=corpus, cv=None):
    """Train, tune and decide within each group of interviews that share a `key`."""
    search = Search(tokens, full_grid, protocol=protocol)
    groups = corpus.grouped(key).values()
    return mean_f1(score(merge(cross_predict(search, group, cv) for group in groups), corpus))


groupings = {
    "One model": lambda interview: 0,
    "By gender": lambda interview: interview.gender,
    "By even or odd number": lambda interview: int(interview.id) % 2,
}
split = report.Table("Mean F1 on dev, with a model for each group", corpus.source, None, digits=2)
for row, key in groupings.items():
    with split.attempt(row):
        split[row, "Tuned on dev"] = in_groups(key, "paper")
        split[row, "Held out"] = in_groups(key, "held-out")
split

# %% tags=["remove-cell"]
with report.attempt("gender_gain"):
    gain = split["By gender", "Held out"] - split["One model", "Held out"]
    report.evidence("gender-helps-depression", "mean F1, dev", gain, corpus.source)
    report.glue("gender_gain", gain, "+.2f", interval=True)

# %% [markdown]
# With nothing chosen on dev, splitting by gender changes mean F1 by {glue:text}`gender_gain`.
# Whatever the meaningless split gains under the paper's protocol is owed to tuning and luck.
#
# ## The test set
#
# For the challenge, each system keeps the settings chosen on dev and is trained again on train and
# dev together. We choose nothing on test; the paper raised $C$ after seeing its first test score.

# %%
final = corpus
if any(i.depressed is None and i.score is not None for i in corpus if i.partition == "test"):
    final = corpus.with_2017_labels()
    report.note("This copy has test scores but no 2016 test labels: Table 11 uses the 2017 rule.")

table_11 = report.PaperTable(2016, 11, final.source, protocol="paper")
with table_11.attempt("Token words-4 SCF", "Token words-4 SCF, higher C"):
    system = tuned(c_grid, final)
    table_11["Token words-4 SCF"] = evaluate(system, final, "test")
    higher_c = settings.higher_c_factor * system.get_params()["regressor__svr__C"]
    system = clone(system).set_params(regressor__svr__C=higher_c)
    table_11["Token words-4 SCF, higher C"] = evaluate(system, final, "test")
with table_11.attempt(row := "Token words-4 SCF, gender-dependent"):
    groups = final.by_gender().values()
    decided = merge(cross_predict(tuned(full_grid, group), group, "test") for group in groups)
    table_11[row] = score(decided, final)
with table_11.attempt(row := "VTC-SCF + VTC-MFCC"):
    fusion = LogisticFusion([speech["scf"], speech["mfcc"]], settings.stacking_folds)
    table_11[row] = evaluate(fusion, final, "test")
table_11

# %% tags=["remove-cell"]
with report.attempt("dev_f1", "test_f1"):
    on_dev = table_5["Gender-dependent", "F1 (depressed)"]
    report.glue("dev_f1", on_dev, interval=True)
    on_test = table_11["Token words-4 SCF, gender-dependent", "F1 (depressed)"]
    report.glue("test_f1", on_test, interval=True)
with report.attempt():  # the claim about gender again, on test
    apart = in_groups(groupings["By gender"], "held-out", final, "test")
    together = in_groups(groupings["One model"], "held-out", final, "test")
    report.evidence("gender-helps-depression", "mean F1, test", apart - together, final.source)

# %% [markdown]
# Rows can be equal: with few interviews, different settings often make the same decisions. The
# gender-dependent system had the most tuning. Its F1 for the depressed class is {glue:text}`dev_f1`
# on dev and {glue:text}`test_f1` on test; in the paper, 0.67 and 0.20. An interval allows for which
# people were drawn, but not for the tries that came before it. [The chapter on
# selection](19_selection_effects.ipynb) deals with those, and [the errata](22_errata.ipynb) with
# two rows of the published table that do not add up.
#
# ## Take-aways
#
# - A fusion should learn from scores that its parts did not train on.
# - Splitting the data multiplies the settings and divides the people who judge them. Compare a
#   split with a meaningless one before crediting it.
# - A score on people who played no part in any choice is the one to believe.
#
# ## Exercises
#
# **1. Predict.** A system calls everybody depressed. What is its F1 for the depressed class on the
# paper's test set, where 9 of 47 are? How many of the four published submissions beat it?

# %% tags=["solution"]
from affectlib.metrics import classification_scores

labels = np.arange(47) < 9
answer = report.Table(
    "Calling all 47 depressed, from the published class counts", None, None, digits=2
)
everybody = classification_scores(labels, np.ones(47), [str(n) for n in range(47)])
answer["Everybody"] = {"F1": everybody["f1", True].value, "Mean F1": mean_f1(everybody).value}
answer

# %% [markdown] tags=["solution"]
# Precision is $9/47$ and recall is 1, so F1 is $18/56$. The best published submission has 0.30, so
# none beats it. F1 for one class rewards over-calling, which is why both classes are reported.

# %% [markdown]
# **2. Change.** Fit the fusion of VTC-SCF and the landmarks on in-sample scores, then on held-out
# ones, and compare its weights. Whose weight falls more?

# %% tags=["solution"]
answer = report.Table("The fusion's weights on z-scored inputs", corpus.source, None, digits=2)
for row, folds in {"In-sample": 0, "Held out in five folds": 5}.items():
    with answer.attempt(row):
        fusion = LogisticFusion(list(parts.values()), folds).fit(corpus.partition("train"))
        answer[row] = dict(zip(parts, fusion.weights_, strict=True))
answer

# %% [markdown] tags=["solution"]
# Raw landmarks describe the shape of a face, so the classifier can learn who each training
# participant is. Its in-sample votes then look excellent and earn a weight that its held-out votes
# may not.

# %% [markdown]
# **3. Build.** Repeat the meaningless split with ten random groupings, tuned on dev. How often
# does one match the split by gender? This is a permutation test.

# %% tags=["solution"]
rng = np.random.default_rng(0)
pool = corpus.partition("train", "dev")
with report.attempt():
    by_gender = split["By gender", "Tuned on dev"].value
    matches = 0
    for _ in range(10):
        fake = {}
        for partition in ("train", "dev"):  # shuffle within each, to keep the groups' sizes
            part = corpus.partition(partition)
            fake |= zip(part.ids, rng.permutation([i.gender for i in part]), strict=True)
        shuffled = in_groups(lambda interview, fake=fake: fake[interview.id], "paper", pool)
        matches += shuffled.value >= by_gender - 1e-9
    report.note(f"{matches} of 10 random groupings score at least as well as gender.")

# %% [markdown] tags=["solution"]
# If $k$ do, $p = (k + 1)/11$. So even none gives only 0.09, and a real test needs hundreds of
# shuffles. A small $p$ would show that gender is no arbitrary split. It would not make the tuned
# score an honest one: for that, read the held-out column above.
