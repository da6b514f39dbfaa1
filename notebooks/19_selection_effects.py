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
# The 2016 paper's {term}`token-word <Token word>` system scored an {term}`F1` of 0.59 for the
# depressed class on {term}`dev`, and 0.14 on test {cite:p}`huang2016`. The authors report both, and
# suspect overfitting. This chapter asks how much of such a fall needs no explanation beyond the act
# of choosing.
#
# You will learn
#
# - what F1 pure guessing reaches when you keep the best of many tries;
# - how {term}`nested validation` gives an honest figure for a system that tunes itself;
# - what dev-fitted post-processing and in-sample {term}`stacking` do to an emotion score.

# %% tags=["parameters"]
options = {}  # `affectlib build` passes your corpus folders here

# %%
import matplotlib.pyplot as plt
import numpy as np
import seaborn as sns
from scipy.stats import binom

from affectlib import RVMRegressor, depression, report
from affectlib.datasets import simulate_recola
from affectlib.emotion import BestOf, Calibrated, FeatureFusion, FirstStage, OAFusion, StepSearch
from affectlib.evaluation import evaluate, fit_clone

run = report.start(**options)

# Where a corpus lacks an input, these return "needs ..." and the rest of the chapter runs.
evaluate, evaluate_interviews = map(report.optional, (evaluate, depression.evaluate))

# %% [markdown]
# ## The best of many guesses
#
# The paper's dev set has 35 interviews, [7 of them depressed](22_errata.ipynb). Take a classifier
# that ignores its input and says "depressed" one time in five, as often as the label occurs. It
# makes $h$ hits among the 7 and $f$ false alarms among the 28, both binomial, and scores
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
fig, ax = plt.subplots(figsize=(report.WIDTH, 3.2))
ax.fill_between(tries, best_of(tries, 0.05), best_of(tries, 0.95), alpha=0.2, label="5% to 95%")
sns.lineplot(x=tries, y=best_of(tries), label="Median", ax=ax)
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
    caption="The best F1 of random classifiers, with 7 positives in 35. The "
    "dashed lines are the token-word system's on DAIC-WOZ",
    alt="The best F1 rises with the number of tries, and its median reaches the published dev "
    "figure between 100 and 200 tries.",
    source="published scores, and exact arithmetic",
)

# %% tags=["remove-cell"]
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
# The [token-word system](12_token_words.ipynb) predicts a questionnaire score with an {term}`SVR`,
# and calls a person depressed if the score passes a threshold. Here is one search over its
# features, its {term}`C` and its threshold, with a coarser grid than that chapter's. The best
# {term}`mean F1` wins, and of equal tries the earliest.
#
# We score the search in five ways. The `paper` {term}`protocol` chooses on dev, and the default
# chooses by three folds of the training interviews. In *nested* validation, the whole search is
# repeated inside each training fold, so the scored interviews never influence a choice. Beside F1
# stands {term}`balanced accuracy`, on which guessing scores 0.5.

# %%
interviews = run.depression_corpus()
tokens = report.settings("depression_tokens")
spectral = ("mfcc", "delta_mfcc", "scf", "scm")
grid = {
    "features": [depression.Speech(name, tokens.four_words) for name in spectral],
    "regressor__svr__C": tokens.svr_c[1::2],
    "threshold": [interviews.scale.from_phq8(points) for points in tokens.thresholds[::4]],
}
token_system = depression.RegressionSystem(grid["features"][0], depression.linear_svr())
honest_search = depression.Search(token_system, grid)


@report.optional
def best_on_dev(data):
    search = depression.Search(token_system, grid, protocol="paper")
    return fit_clone(search, data.partition("train"), data.partition("dev")).system_


chosen = best_on_dev(interviews)

protocols = report.Table(
    "One token-word search under five protocols, for the depressed class",
    interviews.source,
    None,
    columns=["F1", "Balanced accuracy"],
    digits=2,
)
for row, system, cv in [
    ("Chosen on dev, scored on dev", chosen, None),
    ("Chosen on dev, scored on test", chosen, "test"),
    ("Chosen in train, scored on dev", honest_search, None),
    ("Chosen in train and dev, scored on test", honest_search, "test"),
    ("Nested, over train and dev", honest_search, 3),
]:
    protocols[row] = evaluate_interviews(system, interviews, cv)
protocols

# %% tags=["remove-cell"]
optimism = protocols[protocols.rows[0], "F1"] - protocols[protocols.rows[2], "F1"]
report.glue("depression-optimism", optimism, "+.2f", interval=True)
report.glue("depression-side", report.direction(optimism))

# %% [markdown]
# Only the first row is chosen on the labels that score it. Compare it with the third, which scores
# the same people. Their {term}`paired difference` in F1 is {glue:text}`depression-optimism`, which
# is {glue:text}`depression-side`. That {term}`interval <Bootstrap interval>` takes the two chosen
# systems as fixed, so it does not say how much another search would gain.
#
# The other rows score other people, and the last two also choose on more interviews, so they can
# land above the first row or below it. Like the rest of this book, these systems are for research
# and teaching, never for screening.
#
# ## Emotion: choosing the delay and the steps
#
# The emotion systems were tuned on dev as well. Nine speakers' traces leave less to luck than 35
# yes-or-no answers do, but they leave some. Here an {term}`RVM` gets a choice of three
# {term}`delays <Annotation delay>` and two step counts, and is scored by {term}`CCC` for
# {term}`arousal` and {term}`valence`.

# %%
corpus = run.emotion_corpus(2015)
settings = report.settings("emotion_2015")
corpus, modalities = report.usable_modalities(corpus, settings.modalities)
rvm_options = {"fit_intercept": settings.fit_intercept, "rules": settings.rvm_rules}


def tuned(protocol):
    candidates = {
        f"{delay} s, {steps} steps": FeatureFusion(
            RVMRegressor(steps, **rvm_options), modalities, delay=delay
        )
        for delay in (2.0, 3.0, 4.0)
        for steps in (10, 50)
    }
    return BestOf(candidates, protocol=protocol, cv=2)


def contrast(caption, systems, data=corpus):
    """Score two named systems on dev, with the first minus the second."""
    table = report.Table(caption, data.source, None, columns=["Arousal", "Valence"])
    for name, system in systems.items():
        table[name] = evaluate(system, data)
    first, second = systems
    table["Difference"] = table[first] - table[second]
    return table


choosing = contrast(
    "CCC with the delay and steps chosen on dev, and inside train",
    {"Chosen on dev": tuned("paper"), "Chosen in train": tuned("held-out")},
)
choosing["Nested, over train and dev"] = evaluate(tuned("held-out"), corpus, 2)
choosing

# %% [markdown]
# The first three rows score dev. The last scores all the train and dev speakers, with models
# trained on half of them, so it is not paired with the others.
#
# ## Post-processing fitted on dev
#
# The 2016 paper follows the challenge {term}`baseline`, which centres and scales the predictions
# to match the very labels that it then scores. This {term}`calibration` hands the system two
# numbers that CCC rewards directly. It gains most when dev's ratings differ from train's in mean or
# spread. From here on we use the 2015 paper's delays and steps, so the scores differ from those
# above.

# %%
rvm = {name: RVMRegressor(steps, **rvm_options) for name, steps in settings.rvm_steps.items()}
plain = FeatureFusion(rvm, modalities, delay=settings.delay)
scaling = contrast(
    "Dev CCC with centring and scaling fitted on dev, and on train",
    {
        "Fitted on dev": Calibrated(plain, method="baseline", protocol="paper"),
        "Fitted on train": Calibrated(plain, method="baseline"),
    },
)
scaling

# %% [markdown]
# ## In-sample stacking
#
# A second stage, such as that of {term}`OA fusion`, may learn from the first stage's predictions of
# its own training data, or from held-out ones. This is not a leak, since dev is untouched either
# way. The risk is different: the second stage trusts whichever first stage overfits most.

# %%
first_stage = FirstStage.per_modality(rvm, modalities, delay=settings.delay)
stacking = contrast(
    "Dev CCC of OA fusion with in-sample and held-out stacking",
    {
        "In-sample": OAFusion(first_stage, rvm, settings.oa_window),
        "Held-out": OAFusion(first_stage, rvm, settings.oa_window, stacking_cv=3),
    },
)
stacking

# %% tags=["remove-cell"]
for name, table in [("choosing", choosing), ("scaling", scaling), ("stacking", stacking)]:
    sides = {}
    for d in settings.delay:
        report.glue(f"{name}-{d}", table["Difference", d], "+.3f", interval=True)
        sides[d] = str(report.direction(table["Difference", d], "clear", "clear"))
    clear = " and ".join(d for d in sides if sides[d] == "clear")
    report.glue(f"{name}-clear", clear or "neither dimension")

# %% [markdown]
# ## Take-aways
#
# - With 7 positives in 35, the best of 30 random classifiers has a median F1 of
#   {glue:text}`thirty-guesses`. Ask how many things were tried before you believe a dev figure.
# - For the token-word search, choosing on dev changes F1 by {glue:text}`depression-optimism`.
# - For emotion, choosing on dev changes CCC by {glue:text}`choosing-arousal` for arousal and
#   {glue:text}`choosing-valence` for valence. The interval excludes zero for
#   {glue:text}`choosing-clear`.
# - Fitting the post-processing on dev changes it by {glue:text}`scaling-arousal` and
#   {glue:text}`scaling-valence`. The interval excludes zero for {glue:text}`scaling-clear`.
# - In-sample stacking changes it by {glue:text}`stacking-arousal` and
#   {glue:text}`stacking-valence`. The interval excludes zero for {glue:text}`stacking-clear`. The
#   danger lies in a first stage that memorises, as an exercise in
#   [the fusion chapter](05_fusion.ipynb) shows.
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
# **2. Change.** The cell below tunes the steps and the post-processing under each protocol.
# Simulate a corpus whose features hold no emotion, as in [the first chapter](01_data.ipynb), and
# call it `silent`. Give it to `contrast`. How much CCC does the paper's protocol make from nothing?

# %%
lagged = FeatureFusion(RVMRegressor(**rvm_options), delay=3.0)
searches = {
    name.capitalize(): Calibrated(
        StepSearch(lagged, (1, 2, 5, 10, 30, 70), protocol=name), protocol=name
    )
    for name in ("paper", "held-out")
}

# %% tags=["answer"]
silent = None

# %% tags=["check", "hide-input"]
# Check your answer
report.check(
    silent,
    lambda data: evaluate(FeatureFusion(rvm, delay=3.0), data)["arousal"].value < 0.3,
    hint="Its arousal can still be predicted. Set one keyword of simulate_recola to zero.",
)

# %% tags=["solution"]
contrast("Dev CCC with no signal", searches, simulate_recola(seed=run.seed, signal=0))

# %% [markdown] tags=["solution"]
# Read the last row, with its intervals. Expect little: six step counts from one fit are six very
# similar tries, and no shift or scale can create a correlation. The rows above it need not be near
# zero either. Slow traces from nine speakers can agree by accident, which is why their intervals
# are so wide.

# %% [markdown]
# **3. Build.** Make the fall from dev to test out of nothing. Write `winner`, which lets $k$
# classifiers guess "depressed" one time in five, on dev (7 depressed in 35) and on test (9 in 47).
# It returns two F1 scores of the one that did best on dev: that on dev, and that on test. Average
# them over many seeds. How does each depend on $k$?


# %% tags=["answer"]
def winner(k, seed):
    return None


# %% tags=["check", "hide-input"]
# Check your answer
report.check(
    winner(30, 0),
    lambda _: np.allclose(
        np.mean([winner(30, seed) for seed in range(300)], axis=0), [0.49, 0.19], atol=0.03
    ),
    hint="Choose by dev alone, and score that same classifier's fresh guesses on test.",
)


# %% tags=["solution"]
def best_guesser(k, seed):
    rng = np.random.default_rng(seed)

    def f1(positives, total):
        hits, alarms = rng.binomial(positives, 0.2, k), rng.binomial(total - positives, 0.2, k)
        return 2 * hits / (positives + hits + alarms)

    dev, test = f1(7, 35), f1(9, 47)
    return dev.max(), test[dev.argmax()]


fall = report.Table("Mean F1 of the best simulated guesser", None, None, digits=2, corner="Tried")
for k in (1, 30, 180):
    dev, test = np.mean([best_guesser(k, seed) for seed in range(1000)], axis=0)
    f1, at_most = guessing()
    assert abs(dev - f1 @ np.diff(at_most**k, prepend=0)) < 0.015  # the exact mean
    assert abs(test - 0.19) < 0.02
    fall[k] = {"Dev": dev, "Test": test}
fall

# %% [markdown] tags=["solution"]
# The dev score climbs with the number of tries, and the test score stays where one guess would be.
# The whole gap is the luck that the choice collected.
