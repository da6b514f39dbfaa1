# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # From 0.59 on dev to 0.14 on test
#
# The 2016 paper's token-word system scored an F1 of 0.59 for the depressed class on dev, and 0.14
# on test {cite:p}`huang2016`. The authors report both, and suspect overfitting. This chapter asks
# how much of such a fall needs no explanation beyond the act of choosing.
#
# You will learn
#
# - what F1 pure guessing reaches when you keep the best of many tries;
# - how nested validation gives an honest figure for a system that tunes itself;
# - what dev-fitted post-processing and in-sample stacking do to an emotion score.

# %% tags=["parameters"]
options = {}  # `affectlib build` passes your corpus folders here

# %%
import matplotlib.pyplot as plt
import numpy as np
from scipy.stats import binom
from sklearn.linear_model import Ridge
from sklearn.neighbors import KNeighborsRegressor

from affectlib import RVMRegressor, depression, report
from affectlib.datasets import simulate_recola
from affectlib.emotion import (
    BestOf,
    Calibrated,
    DecisionFusion,
    FeatureFusion,
    FirstStage,
    OAFusion,
    StepSearch,
)
from affectlib.evaluation import evaluate

run = report.start(**options)

# %% [markdown]
# ## The best of many guesses
#
# Dev has 35 interviews, 7 of them depressed. Take a classifier that ignores its input and says
# "depressed" one time in five, as often as the label occurs. It makes $h$ hits among the 7 and $f$
# false alarms among the 28, both binomial, and scores
#
# $$
# F_1 = \frac{2h}{7 + h + f}.
# $$
#
# If one guess scores at most $x$ with probability $G(x)$, the best of $k$ independent guesses does
# so with probability $G(x)^k$. No simulation is needed.


# %%
def guessing(positives=7, total=35, p=0.2):
    """Every F1 that a guess can score, in order, and the chance of scoring no more."""
    hits, alarms = np.mgrid[: positives + 1, : total - positives + 1].reshape(2, -1)
    chance = binom.pmf(hits, positives, p) * binom.pmf(alarms, total - positives, p)
    f1, place = np.unique(2 * hits / (positives + hits + alarms), return_inverse=True)
    return f1, np.bincount(place, chance).cumsum()


def best_of(tries, quantile=0.5, **design):
    f1, at_most = guessing(**design)
    return f1[np.searchsorted(at_most, quantile ** (1 / np.asarray(tries)))]


def chance_of_reaching(target, tries):
    f1, at_most = guessing()
    return 1 - at_most[f1.round(2) < target][-1] ** tries


# %% tags=["hide-input"]
on_dev = report.published(2016, 1)["SCF", "Token words F1 (depressed)"]
on_test = report.published(2016, 11)["Token words-4 SCF", "F1 (depressed)"]
tries = np.unique(np.geomspace(1, 1000, 80).round())
fig, ax = plt.subplots()
ax.fill_between(tries, best_of(tries, 0.05), best_of(tries, 0.95), alpha=0.2, label="5% to 95%")
ax.plot(tries, best_of(tries), label="Median")
for value, label in [(on_dev, "Published, dev"), (on_test, "Published, test")]:
    ax.axhline(value, color=report.COLOURS["gold"], ls="--", lw=1)
    ax.text(1.05 if value > 0.5 else 10, value + 0.015, label)
ax.set(xscale="log", xlabel="Classifiers tried", ylabel="Best F1 on dev", ylim=(0, 0.8))
ax.xaxis.set_major_formatter("{x:g}")
ax.margins(x=0)
ax.legend(loc="center right", bbox_to_anchor=(1, 0.38))
report.figure(
    fig,
    "best-of-guesses",
    caption="The best F1 of random classifiers, with 7 positives in 35: exact arithmetic, "
    "beside the token-word system's published figures on DAIC-WOZ.",
    alt="The best F1 rises with the number of tries, and its median reaches the published dev "
    "figure between 100 and 200 tries.",
)
report.glue("one-guess", best_of(1))
report.glue("thirty-guesses", best_of(30))
report.glue("reach-30", chance_of_reaching(on_dev, 30), ".0%")
report.glue("reach-180", chance_of_reaching(on_dev, 180), ".0%")

# %% [markdown]
# One guess scores a median of {glue:text}`one-guess`, and the best of 30 scores
# {glue:text}`thirty-guesses`. The paper's dev tables show about 30 systems. Among 30 guesses, at
# least one reaches 0.59 with probability {glue:text}`reach-30`. If each system was itself the best
# of six settings, the probability is {glue:text}`reach-180`.
#
# Real systems share features, so their tries are not independent and count for less. This does not
# show that token words carry nothing. It shows that the dev figure alone cannot tell us.
#
# ## Depression: the paper's protocol and nested validation
#
# Here is one search, over the features, $C$ and the threshold of the token-word system, scored in
# five ways. In *nested* validation, the whole search is repeated inside each training fold, so the
# scored interviews never influence a choice.

# %%
interviews = run.depression_corpus()
tokens = report.settings("depression_tokens")
features = [depression.Speech(n, tokens.four_words) for n in ("mfcc", "delta_mfcc", "scf", "scm")]
token_system = depression.RegressionSystem(features[0], depression.linear_svr(1.0))
grid = {"features": features, "regressor__svr__C": [1e-4, 1e-2, 1.0], "threshold": [5, 6, 7, 8, 9]}

on_dev_search = depression.Search(token_system, grid, protocol="paper")
honest_search = depression.Search(token_system, grid)

protocols = report.Table(
    "One token-word search under five protocols, for the depressed class",
    interviews.source,
    None,
    columns=["F1", "Balanced accuracy"],
    digits=2,
)
with protocols.attempt("Chosen on dev, scored on dev", "Chosen on dev, scored on test"):
    train, dev = interviews.partition("train"), interviews.partition("dev")
    chosen = on_dev_search.fit(train, dev).system_
    protocols["Chosen on dev, scored on dev"] = depression.evaluate(chosen, interviews)
    protocols["Chosen on dev, scored on test"] = depression.evaluate(chosen, interviews, "test")
for row, cv in [
    ("Chosen in train, scored on dev", None),
    ("Chosen in train and dev, scored on test", "test"),
    ("Nested, over train and dev", 3),
]:
    with protocols.attempt(row):
        protocols[row] = depression.evaluate(honest_search, interviews, cv)
protocols

# %% tags=["remove-cell"]
with report.attempt("depression-optimism"):
    first, third = (
        protocols[f"Chosen {where}, scored on dev", "F1"] for where in ("on dev", "in train")
    )
    report.glue("depression-optimism", first - third, "+.2f", interval=True)

# %% [markdown]
# Only the first row is chosen on the labels that score it. Compare it with the third, which scores
# the same people: the difference in F1 is {glue:text}`depression-optimism`. The other rows score
# other people, and the last two also choose on more interviews, so they can land above the first
# row or below it. Like the rest of this book, these systems are for research and teaching, never
# for screening.
#
# ## Emotion: choosing the delay and the steps
#
# The emotion systems were tuned on dev as well. Nine speakers' traces leave less to luck than 35
# yes-or-no answers do, but they leave some. Here the choice is among three delays and two step
# counts.

# %%
corpus = run.emotion_corpus(2015)
settings = report.settings("emotion_2015")
corpus, modalities = report.usable_modalities(corpus, settings.modalities)


def tuned(protocol):
    candidates = {
        f"{delay} s, {steps} steps": FeatureFusion(
            RVMRegressor(max_iter=steps, rules="textbook"), modalities, delay=delay
        )
        for delay in (2.0, 3.0, 4.0)
        for steps in (10, 50)
    }
    return BestOf(candidates, protocol=protocol, cv=2)


def contrast(caption, flattering, honest, data=corpus):
    """Score two named systems on dev, with their paired difference."""
    table = report.Table(caption, data.source, None)
    a, b = (evaluate(system, data) for _, system in (flattering, honest))
    table[flattering[0]], table[honest[0]] = a, b
    table["Difference"] = {dimension: a[dimension] - b[dimension] for dimension in a}
    return table


choosing = contrast(
    "CCC with the delay and steps chosen on dev, and inside train",
    ("Chosen on dev", tuned("paper")),
    ("Chosen in train", tuned("held-out")),
)
choosing["Nested, over train and dev"] = evaluate(tuned("held-out"), corpus, 2)
choosing

# %% [markdown]
# The first three rows score dev. The last scores all the train and dev speakers, with models
# trained on half of them, so it is not paired with the others.
#
# ## Post-processing fitted on dev
#
# The 2016 paper follows the challenge baseline, which centres and scales the predictions to match
# the very labels that it then scores. That hands the system two numbers that CCC rewards directly.
# It gains most when dev's ratings differ from train's in mean or spread. From here on we use the
# 2015 paper's delays and steps, so the scores differ from those above.

# %%
rvm = {
    name: RVMRegressor(max_iter=steps, rules="textbook")
    for name, steps in settings.rvm_steps.items()
}
plain = FeatureFusion(rvm, modalities, delay=settings.delay)
scaling = contrast(
    "Dev CCC with centring and scaling fitted on dev, and on train",
    ("Fitted on dev", Calibrated(plain, method="baseline", protocol="paper")),
    ("Fitted on train", Calibrated(plain, method="baseline")),
)
scaling

# %% [markdown]
# ## In-sample stacking
#
# A second stage may learn from the first stage's predictions of its own training data, or from
# held-out ones. This is not a leak, since dev is untouched either way. The risk is different: the
# second stage trusts whichever first stage overfits most.

# %%
first_stage = FirstStage.per_modality(rvm, modalities, delay=settings.delay)
stacking = contrast(
    "Dev CCC of OA fusion with in-sample and held-out stacking",
    ("In-sample", OAFusion(first_stage, rvm, settings.oa_window)),
    ("Held-out", OAFusion(first_stage, rvm, settings.oa_window, stacking_cv=3)),
)
stacking

# %% tags=["remove-cell"]
for name, table in [("choosing", choosing), ("scaling", scaling), ("stacking", stacking)]:
    for dimension in corpus.dimensions:
        report.glue(f"{name}-{dimension}", table["Difference", dimension], "+.3f", interval=True)

# %% [markdown]
# ## Take-aways
#
# - With 7 positives in 35, the best of 30 random classifiers has a median F1 of
#   {glue:text}`thirty-guesses`. Ask how many things were tried before you believe a dev figure.
# - For the token-word search, choosing on dev changes F1 by {glue:text}`depression-optimism`.
# - For emotion, choosing on dev changes CCC by {glue:text}`choosing-arousal` for arousal and
#   {glue:text}`choosing-valence` for valence. Fitting the post-processing on dev changes it by
#   {glue:text}`scaling-arousal` and {glue:text}`scaling-valence`.
# - In-sample stacking changes it by {glue:text}`stacking-arousal` and
#   {glue:text}`stacking-valence`. The danger lies in a first stage that overfits, as the last
#   exercise shows.
#
# ## Exercises
#
# **1. Predict.** Suppose that dev were ten times as large, with the same share of depressed people.
# Would one guess score more or less than before? And the best of 30?

# %% tags=["solution"]
larger = report.Table("Median F1 of simulated guesses", None, None, digits=2, corner="Interviews")
for total in (35, 350):
    design = {"positives": total // 5, "total": total}
    larger[total] = {"One guess": best_of(1, **design), "Best of 30": best_of(30, **design)}
larger

# %% [markdown] tags=["solution"]
# One guess stays near 0.2, the share of depressed people. What shrinks is its scatter, and the best
# of 30 lives on that scatter. A larger dev set makes the same search much less flattering.

# %% [markdown]
# **2. Change.** Switch the simulator's signal off, so that nothing can be predicted, and tune the
# steps and the post-processing on dev. How much CCC does the paper's protocol make from nothing?

# %% tags=["solution"]
noise = simulate_recola("2015", signal=0)
lagged = FeatureFusion(RVMRegressor(rules="textbook"), delay=3.0)
on_dev_labels, on_train_labels = (
    Calibrated(StepSearch(lagged, (1, 2, 5, 10, 30, 70), protocol=name), protocol=name)
    for name in ("paper", "held-out")
)
contrast("Dev CCC with no signal", ("Paper", on_dev_labels), ("Held-out", on_train_labels), noise)

# %% [markdown] tags=["solution"]
# Read the last row: tuning on dev adds a little, even when there is nothing to find. The rows above
# it need not be near zero either. Slow traces from nine speakers can agree by accident, which is
# why their intervals are so wide.

# %% [markdown]
# **3. Build.** Make in-sample stacking fail. Add a first stage that memorises its training data,
# such as one nearest neighbour, and compare the two kinds of stacking again.

# %% tags=["solution"]
small = simulate_recola("2015")
memoriser = FeatureFusion(KNeighborsRegressor(1, algorithm="kd_tree"), ["ecg"])
mixed = FirstStage({"RVM": FeatureFusion(rvm, delay=3.0), "memoriser": memoriser})
contrast(
    "Dev CCC with a first stage that memorises",
    ("In-sample", DecisionFusion(mixed, Ridge(0.01))),
    ("Held-out", DecisionFusion(mixed, Ridge(0.01), stacking_cv=2)),
    small,
)

# %% [markdown] tags=["solution"]
# On its own training frames the memoriser is perfect, so the second stage gives it all the weight
# and ignores the RVM. On dev it knows next to nothing. Held-out stacking sees that in time.
