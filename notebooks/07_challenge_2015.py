# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # The 2015 challenge entries
#
# So far every score has come from the dev speakers, on whom the settings were chosen. The AV+EC
# 2015 challenge {cite:p}`ringeval2015` kept the ratings of nine more speakers to itself, and
# scored the predictions that teams sent in. {cite:t}`huang2015` sent five sets.
#
# You will learn
#
# - how the five entries are put together from the parts of the earlier chapters;
# - how to go from dev to test: fix the settings, retrain on everything, predict once;
# - how much a ranking on nine speakers can tell you.

# %% tags=["parameters", "slow"]
options = {}  # `affectlib build` passes your corpus folders here

# %%
from itertools import product

import matplotlib.pyplot as plt
import numpy as np
from sklearn.linear_model import Ridge

from affectlib import RVMRegressor, report
from affectlib.datasets import EmotionEffects, simulate_recola, write_predictions
from affectlib.emotion import (
    FeatureFusion,
    FirstStage,
    OAFusion,
    OARegression,
    StepSearch,
    linear_svr,
)
from affectlib.evaluation import cross_predict, fit_clone, score
from affectlib.features import add_audio_features

run = report.start(**options)
corpus = run.emotion_corpus(2015)
settings = report.settings("emotion_2015")
corpus, modalities = report.usable_modalities(corpus, settings.modalities)

# %% tags=["hide-input"]
report.diagram(
    "Fit on\ntrain",
    "Choose steps\non dev\n(Table 9)",
    "Fit on\ntrain and dev",
    "Predict\ntest",
    "Organisers\nscore\n(Table 10)",
    highlight=["Choose steps\non dev\n(Table 9)"],
    name="challenge-route",
    caption="The route of an entry. Nothing flows back from the test ratings",
    alt="Five steps: fit on train, choose the steps on dev, fit on train and dev, predict test, "
    "and have the organisers score the predictions.",
)

# %% [markdown]
# ## Five entries
#
# All five [compensate for the delay](04_annotation_delay.ipynb) and end in an
# [output-associative (OA) back end](05_fusion.ipynb). Two also use the
# [ComParE audio features](06_audio_only.ipynb).
#
# | Entry | Front ends | Back end |
# |---|---|---|
# | 1 | An SVR for each modality | Ridge, on the OA matrix |
# | 2 | One RVM on the joined modalities | RVM, on the OA matrix and the features |
# | 3 | As 2, with ComParE joined too | As 2, with ComParE among the features |
# | 4 | An SVR and an RVM for each modality | As 2 |
# | 5 | As 4, with other values of $C$, and with ComParE for arousal | As 2 |
#
# Entries 1, 2 and 4 are systems of the fusion chapter.

# %%
dimensions = list(settings.delay)
rvm = {
    name: RVMRegressor(max_iter=steps, fit_intercept=settings.fit_intercept, rules="textbook")
    for name, steps in settings.rvm_steps.items()
}
compensated = {"delay": settings.delay, "realign": settings.realign}
oa = {"window": settings.oa_window, "stacking_cv": settings.stacking_folds or None}


def svrs(names, penalties, **more):
    svr = {name: linear_svr(C, settings.svr_epsilon) for name, C in penalties.items()}
    stride = settings.svr_stride
    return FirstStage.per_modality(svr, names, "SVR", stride=stride, **compensated, **more)


def rvms(names, **more):
    return FirstStage.per_modality(rvm, names, "RVM", **compensated, **more)


def one_rvm(names):
    return FirstStage({"RVM": FeatureFusion(rvm, names, **compensated)})


def oa_regression(first_stage, names):
    """Return an OA-RVM that also sees the named features, with its steps to be chosen on dev."""
    back_end = RVMRegressor(fit_intercept=settings.fit_intercept, rules="textbook")
    system = OARegression(
        first_stage, back_end, modalities=names, feature_delays=settings.delay, **oa
    )
    return StepSearch(system, settings.oa_steps, protocol="paper")


four_svrs, four_rvms = svrs(modalities, settings.svr_c), rvms(modalities)
entries = {
    1: OAFusion(four_svrs, Ridge(alpha=settings.ridge_alpha), **oa),
    2: oa_regression(one_rvm(modalities), modalities),
    4: oa_regression(four_svrs + four_rvms, modalities),
}
names = {
    1: "4 SVRs + OA fusion",
    2: "1 RVM + OA regression",
    3: "1 RVM + OA regression with ComParE",
    4: "4 SVRs, 4 RVMs + OA regression",
    5: "5/4 SVRs, 5/4 RVMs + OA regression",
}

# %% [markdown]
# The other two need the audio itself. Entry 5 is lopsided: ComParE did well on arousal and poorly
# on valence, so only arousal gets front ends for it. That is the "5/4" in its name.

# %%
on_dev = report.PaperTable(2015, 9, corpus.source, "paper", "Entries 1 to 5, in order")
with on_dev.attempt(names[3], names[5]):
    corpus = add_audio_features(corpus, "compare", window=settings.compare_window)
    with_compare = [*modalities, "compare"]
    entries[3] = oa_regression(one_rvm(with_compare), with_compare)

    penalties, arousal_only = settings.fifth_entry_svr_c, {"dimensions": ["arousal"]}
    fifth = svrs(["compare"], penalties, **arousal_only) + rvms(["compare"], **arousal_only)
    entries[5] = oa_regression(svrs(modalities, penalties) + four_rvms + fifth, modalities)

# %% [markdown]
# ## On dev
#
# Each OA-RVM's number of steps $s$ is the one that scores best on dev,
#
# $$
# s^\ast = \operatorname*{arg\,max}_{s \in \{10, 20, \dots, 100\}}
#   \mathrm{CCC}\bigl(y_\text{dev},\ \hat{y}_\text{dev}^{(s)}\bigr),
# $$
#
# and the table reports that same best score. This is the `paper` protocol. The delays, the SVRs'
# $C$ and the front ends' steps are the authors', who chose them on RECOLA's dev speakers too.

# %%
train, dev = corpus.partition("train"), corpus.partition("dev")
chosen = {}  # each entry with its settings fixed
for number, entry in sorted(entries.items()):
    with on_dev.attempt(names[number]):
        fitted = fit_clone(entry, train, dev)
        on_dev[names[number]] = score(fitted.predict(dev), dev)
        chosen[number] = fitted.system_ if isinstance(fitted, StepSearch) else fitted
on_dev

# %% [markdown]
# The paper counts 8, 16 and 18 sets of predictions in entries 1, 4 and 5. With four modalities, we
# should find the same in the systems that we have just fitted.

# %% tags=["hide-input"]
sizes = report.Table("What each back end sees", corpus.source, None, corner="Entry")
for number, name in names.items():
    with sizes.attempt(number):
        on_dev[name, "arousal"]  # says so if the row needs an input
        design = chosen[number].columns("arousal")
        windows = design[design.kind != "feature"]
        sizes[number, "Sets of predictions"] = windows.groupby(["source", "kind"]).ngroups
        sizes[number, "OA columns"] = len(windows)
        sizes[number, "Features"] = len(design) - len(windows)
        for d, model in chosen[number].models_.items():
            sizes[number, f"Steps, {d}"] = getattr(model, "max_iter", None)
sizes

# %% [markdown]
# ## On test
#
# Dev has done its job, so it can become training data. `cv="test"` fits both stages again on train
# and dev together, with the steps as chosen, and predicts the test speakers. Nothing is chosen on
# test: the library refuses to run a `paper` search there.
#
# The challenge releases hold no test ratings. On such a copy these rows say so, and
# the build writes each entry's predictions under `predictions/` in its output folder, as ARFF files
# in the gold standard's format.

# %%
on_test = report.PaperTable(2015, 10, corpus.source, "paper", "Entries 1 to 5, in order")
unrated = any(r.partition == "test" and not r.ratings for r in corpus)
submitted = {}
for number, name in names.items():
    with on_test.attempt(name):
        on_dev[name, "arousal"]  # an entry that could not be built lacks the same input here
        submitted[number] = cross_predict(chosen[number], corpus, cv="test")
        if unrated and run.export:
            write_predictions(submitted[number], corpus, run.export / f"entry-{number}")
        on_test[name] = score(submitted[number], corpus)
on_test

# %% [markdown]
# The paper's headline comes from entry 4: 0.740 and 0.588 against baselines of 0.444 and 0.382,
# which are relative gains of 66.7% and 53.9%. All five published entries clear the baseline by far
# more than they differ from each other.
#
# ## Look before you send
#
# One check needs no test ratings. A linear model follows a feature wherever it goes, so a test
# speaker with one wild feature gets predictions far off the rating scale, and a few seconds of
# those can ruin a pooled CCC. The authors saw something like this: skin conductance gave
# abnormally high valence on test, which is one reason why no entry uses it. So compare the range
# of the predictions with that of the ratings.

# %% tags=["hide-input"]
ranges = report.Table(
    "Range of the known ratings, and of each entry's test predictions",
    corpus.source,
    None,
    digits=2,
)
known = {d: {r.id: r.rating(d) for r in (*train, *dev)} for d in dimensions}
sent = {f"Entry {number}": predictions for number, predictions in submitted.items()}
for row, by_dimension in {"Train and dev ratings": known, **sent}.items():
    for d, traces in by_dimension.items():
        values = np.concatenate(list(traces.values()))
        ranges[row] = {f"Lowest {d}": values.min(), f"Highest {d}": values.max()}
ranges

# %% [markdown]
# Ratings lie between −1 and 1. If an entry strays far outside the first row, find the recording and
# the feature before you believe its score.
#
# ## Did dev pick the winner?
#
# The published figures alone make a lesson. Follow each entry from dev to test.

# %% tags=["hide-input"]
published = [report.published(2015, 9), report.published(2015, 10)]
fig, axes = plt.subplots(1, 2, figsize=(7, 3.4))
for ax, dimension in zip(axes, ("Arousal", "Valence"), strict=True):
    for (number, name), colour, marker in zip(
        names.items(), report.PALETTE[2:], "osD^v", strict=True
    ):
        values = [table[name, dimension] for table in published]
        ax.plot(values, marker=marker, color=colour, label=f"Entry {number}")
    ax.set_xticks([0, 1], ["Dev", "Test"])
    ax.set(title=dimension, xlim=(-0.15, 1.15))
axes[0].set_ylabel("Published CCC")
fig.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=5)
report.figure(
    fig,
    "dev-to-test-2015",
    caption="The published scores of the five entries on RECOLA, from Tables 9 and 10 of the 2015 "
    "paper",
    alt="Lines from dev to test. Entry 3 leads on dev in both dimensions and entry 4 leads on "
    "test. For arousal the five are spread widely on dev and close together on test.",
)

# %% [markdown]
# Entry 3 led on dev in both dimensions, and lost 0.11 of arousal on test. Entry 4, last on dev for
# valence, won both on test. ComParE's lead of 0.10 in arousal (entry 3 over entry 2) vanished. That
# could be overfitting to dev, or simply what happens when nine speakers are swapped for nine
# others. Single numbers cannot say, but paired intervals show how large such accidents are. Here
# is each of our entries against entry 4.


# %%
columns = {
    f"{d.capitalize()} on {part}": (table, d)
    for part, table in {"dev": on_dev, "test": on_test}.items()
    for d in dimensions
}
differences = report.Table("CCC minus entry 4's", corpus.source, "paper", columns=columns)
for number, (column, (table, d)) in product((1, 2, 3, 5), columns.items()):
    with differences.attempt(cell := (f"Entry {number}", column)):
        differences[cell] = table[names[number], d] - table[names[4], d]
differences

# %% [markdown]
# A difference of exactly zero is no fault: two sparse back ends can keep the very same columns.
#
# Another way to ask is to draw the speakers again, and see who wins. A table's scores all carry the
# same resamples of the speakers, so we can count how often each entry comes first.

# %%
wins = report.Table("Share of resamples won", corpus.source, "paper", columns=columns, digits=2)
for column, (table, d) in columns.items():
    scored = {}
    for number, name in names.items():
        with wins.attempt((f"Entry {number}", column)):
            scored[f"Entry {number}"] = table[name, d].resamples
    if scored:
        resamples = np.array(list(scored.values()))  # entries by resamples
        first = np.isclose(resamples, resamples.max(axis=0))
        for row, share in zip(scored, np.mean(first / first.sum(axis=0), axis=1), strict=True):
            wins[row, column] = share  # a tie is shared
wins

# %% [markdown]
# Trust a ranking only if one entry takes nearly all of a column. Even then, a dev column repeats
# whatever the tuning gained, since every resample is drawn from the speakers that were tuned on.
#
# On simulated data, entries 3 and 5 have an unfair edge. The simulator makes its waveforms and its
# audio features separately, so ComParE gives a second, independent view of the emotion. On RECOLA
# the two feature sets describe the same sound.
#
# ## Take-aways
#
# - The five entries are one design, delay compensation and then an OA back end, with different
#   front ends.
# - Dev chooses and test measures. Once the settings are fixed, dev may join the training data.
# - The published margin over the baseline is large, and was measured on hidden ratings. The order
#   of the five entries changed between dev and test, and is best read as unsettled.
# - The headline is the best of five test scores, which is one more small selection.
#
# The authors returned a year later with [a new regressor](08_staircase.ipynb).
#
# ## Exercises
#
# The first two use a small simulated corpus and a feature-level RVM with the planted delays, so
# that they run in a moment.

# %%
small = simulate_recola(seed=run.seed)
pool, test = small.partition("train", "dev"), small.partition("test")
simple = FeatureFusion(rvm, settings.modalities, delay=EmotionEffects().lags)
predicted = cross_predict(simple, small, cv="test")["arousal"]

# %% [markdown]
# **1. Predict.** Retraining on train and dev doubles the training speakers from 9 to 18. Sketch the
# test CCC against the number of training speakers, from 2 to 18. Is the last doubling worth as much
# as the first?

# %% tags=["solution"]
from affectlib import Corpus

curve = {}
for count in (2, 4, 9, 18):
    fitted = fit_clone(simple, Corpus(pool.recordings[:count]))
    curve[f"{count} speakers"] = score(fitted.predict(test), test)
report.figure(
    report.plot_scores(curve, label="CCC on test"),
    "speakers-curve",
    caption="Test scores by the number of training speakers, with 95% intervals",
    alt="CCC for arousal and valence after training on 2, 4, 9 and 18 speakers.",
    source=small.source,
)

# %% [markdown] tags=["solution"]
# Expect the curve to flatten. A model trained on two people mistakes their habits for emotion, and
# each further speaker corrects less of that. The intervals soon stop shrinking, however much we
# train on: their width comes from the nine *test* speakers.

# %% [markdown]
# **2. Change.** Give one test speaker a faulty microphone: for two seconds, multiply their audio
# features by 100. That is under 0.4% of the test frames. What happens to the pooled CCC? Then
# repair it as well as you can without the test ratings.

# %% tags=["solution"]
from dataclasses import replace

audio = test[0].features["audio"].copy()
audio[500:550] *= 100
glitched = replace(test[0], features={**test[0].features, "audio": audio})
faulty = test.map(lambda r: glitched if r.id == glitched.id else r)

wild = fit_clone(simple, pool).predict(faulty)["arousal"]
rated = np.concatenate([r.rating("arousal") for r in pool])
clipped = {id: trace.clip(rated.min(), rated.max()) for id, trace in wild.items()}

table = report.Table("Two seconds of wild features (CCC on test)", small.source)
for label, traces in {"Clean": predicted, "Faulty": wild, "Faulty, clipped": clipped}.items():
    table[label] = score({"arousal": traces}, small)
table

# %% [markdown] tags=["solution"]
# CCC is built from squares, so a few huge errors outweigh thousands of good frames. The interval
# gives the game away: it is very wide, because some resamples leave that speaker out. Clipping to
# the range of the training ratings needs no test labels, and wins back most of the loss.

# %% [markdown]
# **3. Build.** If dev cannot pick the winner, do not pick. Make a sixth entry from the mean of the
# five test predictions in `submitted`. Set it against the entry that led on dev, and against the
# best and the worst on test. When does averaging pay?

# %% tags=["solution"]
rows = ["Mean of the entries", "Led on dev", "Best on test", "Worst on test"]
sixth = report.Table("Averaging against choosing (CCC on test)", corpus.source, None)
with sixth.attempt(*rows):
    for d in dimensions:
        leader = on_test[on_dev.best(d), d]
        ranked = sorted((on_test[names[number], d] for number in submitted), key=float)
        traces = [predictions[d] for predictions in submitted.values()]
        mean = {id: np.mean([trace[id] for trace in traces], axis=0) for id in traces[0]}
        scores = score({d: mean}, corpus)[d], leader, ranked[-1], ranked[0]
        for row, value in zip(rows, scores, strict=True):
            sixth[row, d] = value
sixth

# %% [markdown] tags=["solution"]
# Averaging is insurance. The mean's squared error is never above the entries' average squared
# error, and is lower the more their mistakes differ. It pays when the entries are about equally
# good, so that a lead on dev is mostly luck. It costs when some really are better, as those with
# ComParE are for simulated arousal. The third row is not on offer: it was chosen with the test
# ratings.
