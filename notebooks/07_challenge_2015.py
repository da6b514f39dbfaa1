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
# So far every score has come from the {term}`dev` speakers, on whom the settings were chosen. The
# {term}`AV+EC <AVEC>` 2015 challenge {cite:p}`ringeval2015` kept the ratings of nine more speakers,
# the test {term}`partition`, to itself, and scored the predictions that teams sent in.
# {cite:t}`huang2015` sent five sets.
#
# You will learn
#
# - how the five entries are put together from the parts of the earlier chapters;
# - how to go from dev to test: fix the settings, retrain on everything, predict once;
# - how much a ranking on nine speakers can tell you.

# %% tags=["parameters", "slow"]
options = {}  # `affectlib build` passes your corpus folders here

# %%
import matplotlib.pyplot as plt
import numpy as np
import seaborn as sns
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

# Where the corpus lacks an input, these return "needs ..." and the rest of the chapter runs.
score, add_audio_features = map(report.optional, (score, add_audio_features))

# %% tags=["hide-input"]
report.diagram(
    "Fit on train",
    "Choose steps on dev\n(Table 9)",
    "Fit on train and dev",
    "Predict test",
    "Organisers score it\n(Table 10)",
    highlight=["Choose steps on dev\n(Table 9)"],
    name="challenge-route",
    caption="The route of an entry. Nothing flows back from the test ratings",
    alt="Five steps: fit on train, choose the steps on dev, fit on train and dev, predict test, "
    "and have the organisers score the predictions.",
)

# %% [markdown]
# ## Five entries
#
# All five compensate for the {term}`annotation delay`. Their *front ends* are {term}`SVRs <SVR>` or
# {term}`RVMs <RVM>` that predict {term}`arousal` and {term}`valence` from one {term}`modality` or
# several. Their *back end* reads a window of those predictions, the output-associative (OA) matrix
# of [the fusion chapter](05_fusion.ipynb). That is {term}`OA fusion`, or {term}`OA regression` if
# it reads the features as well. Two entries also use the {term}`ComParE` features of
# [the audio chapter](06_audio_only.ipynb).
#
# | Entry | Front ends | Back end |
# |---|---|---|
# | 1 | An SVR for each modality | Ridge, on the OA matrix |
# | 2 | One RVM on the joined modalities | RVM, on the OA matrix and the features |
# | 3 | As 2, with ComParE joined too | As 2, with ComParE among the features |
# | 4 | An SVR and an RVM for each modality | As 2 |
# | 5 | As 4, with other values of the SVRs' {term}`C`, and with ComParE for arousal | As 2 |
#
# Entries 1, 2 and 4 are systems of the fusion chapter.

# %%
dimensions = list(settings.delay)
rvm_options = {"fit_intercept": settings.fit_intercept, "rules": settings.rvm_rules}
rvm = {name: RVMRegressor(steps, **rvm_options) for name, steps in settings.rvm_steps.items()}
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
    back_end = RVMRegressor(**rvm_options)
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
with_compare = [*modalities, "compare"]
entries[3] = oa_regression(one_rvm(with_compare), with_compare)

penalties, arousal_only = settings.fifth_entry_svr_c, {"dimensions": ["arousal"]}
fifth = svrs(["compare"], penalties, **arousal_only) + rvms(["compare"], **arousal_only)
entries[5] = oa_regression(svrs(modalities, penalties) + four_rvms + fifth, modalities)

richer = add_audio_features(corpus, "compare", window=settings.compare_window)
if not isinstance(richer, report.Missing):
    corpus = richer  # entries share their front ends' fits only on one and the same corpus
data = {1: corpus, 2: corpus, 3: richer, 4: corpus, 5: richer}

# %% [markdown]
# ## On dev
#
# For an RVM back end, the number of steps $s$ is the one with the best {term}`CCC` on dev,
#
# $$
# s^\ast = \operatorname*{arg\,max}_{s \in \{10, 20, \dots, 100\}}
#   \mathrm{CCC}\bigl(y_\text{dev},\ \hat{y}_\text{dev}^{(s)}\bigr),
# $$
#
# and the table reports that same best score. This is the `paper` {term}`protocol`. The delays, the
# SVRs' $C$ and the front ends' steps are the authors', who chose them on {term}`RECOLA`'s dev
# speakers too. The table also quotes the organisers' own system, the {term}`baseline`.


# %%
@report.optional
def choose_on_dev(entry, data):
    """Return the entry fitted on train, with its steps fixed at those that dev prefers."""
    fitted = fit_clone(entry, data.partition("train"), data.partition("dev"))
    return fitted.system_ if isinstance(fitted, StepSearch) else fitted


train, dev = corpus.partition("train"), corpus.partition("dev")
chosen = {number: choose_on_dev(entries[number], data[number]) for number in names}

on_dev = report.PaperTable(2015, 9, corpus.source, "paper", "Entries 1 to 5, in order")
for number, name in names.items():
    on_dev[name] = score(chosen[number].predict(dev), dev)
on_dev

# %% [markdown]
# The paper counts 8, 16 and 18 sets of predictions in entries 1, 4 and 5. With four modalities, we
# should find the same in the systems that we have just fitted.


# %% tags=["hide-input"]
@report.optional
def size_of(system):
    design = system.columns("arousal")
    windows = design[design.kind != "feature"]
    return {
        "Sets of predictions": windows.groupby(["source", "kind"]).ngroups,
        "OA columns": len(windows),
        "Features": len(design) - len(windows),
    } | {f"Steps, {d}": getattr(model, "max_iter", None) for d, model in system.models_.items()}


sizes = report.Table("What each back end sees", corpus.source, None, corner="Entry")
for number in names:
    sizes[number] = size_of(chosen[number])
sizes

# %% [markdown]
# ## On test
#
# Dev has done its job, so it can become training data. `cv="test"` fits both stages again on train
# and dev together, with the steps as chosen, and predicts the test speakers. Nothing is chosen on
# test: the library refuses to run a `paper` search there.
#
# The challenge releases hold no test ratings. On such a copy these rows say so, and the build
# writes each entry's predictions under `predictions/` in its output folder, as ARFF files, which is
# the text format of the {term}`gold standard`.


# %%
@report.optional
def submit(system, number):
    """Fit on train and dev, and predict test. Save the predictions if they cannot be scored."""
    predictions = cross_predict(system, corpus, cv="test")
    if run.export and not all(r.ratings for r in corpus.partition("test")):
        write_predictions(predictions, corpus, run.export / f"entry-{number}")
    return predictions


submitted = {number: submit(chosen[number], number) for number in names}

on_test = report.PaperTable(2015, 10, corpus.source, "paper", "Entries 1 to 5, in order")
for number, name in names.items():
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
# those can ruin a CCC, which pools the {term}`frames <Frame>` of all the speakers. The authors saw
# something like this: skin conductance ({term}`EDA`) gave abnormally high valence on test, which is
# one reason why no entry uses it. So compare the range of the predictions with that of the ratings.


# %% tags=["hide-input"]
@report.optional
def extremes(by_dimension):
    cells = {}
    for d, traces in by_dimension.items():
        values = np.concatenate(list(traces.values()))
        cells |= {f"Lowest {d}": values.min(), f"Highest {d}": values.max()}
    return cells


caption = "Range of the known ratings, and of each entry's test predictions"
ranges = report.Table(caption, corpus.source, None, digits=2)
known = {d: {r.id: r.rating(d) for r in (*train, *dev)} for d in dimensions}
ranges["Train and dev ratings"] = extremes(known)
for number, predictions in submitted.items():
    ranges[f"Entry {number}"] = extremes(predictions)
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
fig, axes = plt.subplots(1, 2, figsize=(report.WIDTH, 3.4))
for ax, dimension in zip(axes, ("Arousal", "Valence"), strict=True):
    for (number, name), colour, marker in zip(
        names.items(), report.PALETTE[2:], "osD^v", strict=True
    ):
        values = [table[name, dimension] for table in published]
        style = {"marker": marker, "color": colour, "label": f"Entry {number}"}
        sns.lineplot(x=["Dev", "Test"], y=values, **style, legend=False, ax=ax)
    ax.set(title=dimension, xlim=(-0.15, 1.15))
axes[0].set_ylabel("Published CCC")
fig.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
report.figure(
    fig,
    "dev-to-test-2015",
    caption="The published scores of the five entries on RECOLA, from Tables 9 and 10 of the 2015 "
    "paper",
    alt="Lines from dev to test. Entry 3 leads on dev in both dimensions and entry 4 leads on "
    "test. For arousal the five are spread widely on dev and close together on test.",
    source="published scores of the 2015 paper",
)

# %% [markdown]
# Entry 3 led on dev in both dimensions, and lost 0.11 of arousal on test. Entry 4, last on dev for
# valence, won both on test. ComParE's lead of 0.10 in arousal (entry 3 over entry 2) vanished. That
# could be overfitting to dev, or simply what happens when nine speakers are swapped for nine
# others. Single numbers cannot say, but the {term}`intervals <Bootstrap interval>` of
# {term}`paired differences <Paired difference>` show how large such accidents are. Here is each of
# our entries against entry 4.


# %%
tables = {"on dev": on_dev, "on test": on_test}
columns = [f"{d.capitalize()} {part}" for part in tables for d in dimensions]

differences = report.Table("CCC minus entry 4's", corpus.source, "paper", columns=columns)
for number in (1, 2, 3, 5):
    for part, table in tables.items():
        differences[f"Entry {number}", part] = table[names[number]] - table[names[4]]
differences

# %% [markdown]
# A difference of exactly zero is no fault: two sparse back ends can keep the very same columns.
#
# Another way to ask is to draw the speakers again, and see who wins. A table's scores all carry the
# same resamples of the speakers, so we can count how often each entry comes first.


# %%
def share_won(scores):
    """Return the share of resamples in which each score is highest. A tie is shared."""
    present = {row: s for row, s in scores.items() if not isinstance(s, report.Missing)}
    if not present:
        return scores
    resamples = np.array([s.resamples for s in present.values()])  # entries by resamples
    first = np.isclose(resamples, resamples.max(axis=0))
    return scores | dict(zip(present, np.mean(first / first.sum(axis=0), axis=1), strict=True))


wins = report.Table("Share of resamples won", corpus.source, "paper", columns=columns, digits=2)
for part, table in tables.items():
    for d in dimensions:
        for number, share in share_won({n: table[name, d] for n, name in names.items()}).items():
            wins[f"Entry {number}", f"{d} {part}"] = share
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
# The first two use a small simulated corpus and one RVM on the joined modalities, with the planted
# delays, so that they run in a moment.

# %%
small = simulate_recola(seed=run.seed)
pool, test = small.partition("train", "dev"), small.partition("test")
simple = FeatureFusion(rvm, settings.modalities, delay=EmotionEffects().lags)
retrained = fit_clone(simple, pool)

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
# **2. Change.** The cell below gives one test speaker a faulty microphone: for two seconds, their
# audio features are multiplied by 100. That is under 0.4% of the test frames. Score the
# predictions, `wild`, with `score({"arousal": wild}, test)`. Then change them as well as you can
# without the test ratings, and call the result `repaired`.

# %%
from dataclasses import replace

audio = test[0].features["audio"].copy()
audio[500:550] *= 100
glitched = replace(test[0], features={**test[0].features, "audio": audio})
faulty = test.map(lambda r: glitched if r.id == glitched.id else r)

clean, wild = (retrained.predict(recordings)["arousal"] for recordings in (test, faulty))

# %% tags=["answer"]
repaired = None


# %% tags=["check", "hide-input"]
# Check your answer
def nearly_as_good_as_clean(traces):
    ours, ideal = (score({"arousal": t}, test)["arousal"].value for t in (traces, clean))
    return traces.keys() == clean.keys() and ours > ideal - 0.1


report.check(
    repaired,
    nearly_as_good_as_clean,
    hint="Give a trace for each id, as in wild. What range do the ratings in pool have?",
)

# %% tags=["solution"]
rated = np.concatenate([r.rating("arousal") for r in pool])
clipped = {id: trace.clip(rated.min(), rated.max()) for id, trace in wild.items()}

table = report.Table("Two seconds of wild features (CCC on test)", small.source)
for label, traces in {"Clean": clean, "Faulty": wild, "Faulty, clipped": clipped}.items():
    table[label] = score({"arousal": traces}, small)
table

# %% [markdown] tags=["solution"]
# CCC is built from squares, so a few huge errors outweigh thousands of good frames. The interval
# gives the game away: it is very wide, because some resamples leave that speaker out. Clipping to
# the range of the training ratings needs no test labels, and wins back most of the loss.

# %% [markdown]
# **3. Build.** If dev cannot pick the winner, do not pick. Write `average`, which takes a list of
# predictions, each of the form `{dimension: {id: trace}}`, and returns their mean in the same form.
# Make a sixth entry from the five in `submitted`. Set it against the entry that led on dev, and
# against the best on test. When does averaging pay?


# %% tags=["answer"]
def average(predictions):
    return None


# %% tags=["check", "hide-input"]
# Check your answer
report.check(
    average([{"arousal": {"a": np.array([0.0, x]), "b": np.array([-x])}} for x in (1, 2, 6)]),
    lambda mean: np.allclose(np.r_[mean["arousal"]["a"], mean["arousal"]["b"]], [0, 3, -3]),
    hint="Average over the entries, and keep each recording's frames apart.",
)


# %% tags=["solution"]
@report.optional
def mean_of(*entries):
    return {
        d: {id: np.mean([entry[d][id] for entry in entries], axis=0) for id in traces}
        for d, traces in entries[0].items()
    }


sixth = report.Table("Averaging against choosing (CCC on test)", corpus.source, None)
sixth["Mean of the entries"] = score(mean_of(*submitted.values()), corpus)
sixth["Led on dev"] = {d: on_test[on_dev.best(d), d] for d in dimensions}
sixth["Best on test"] = {d: on_test[on_test.best(d), d] for d in dimensions}
sixth["Mean minus the leader on dev"] = sixth["Mean of the entries"] - sixth["Led on dev"]
sixth

# %% [markdown] tags=["solution"]
# Averaging is insurance. The mean's squared error is never above the entries' average squared
# error, and is lower the more their mistakes differ. It pays when the entries are about equally
# good, so that a lead on dev is mostly luck. It costs when some really are better. The last row
# says which happened here. The third row is not on offer: it was chosen with the test ratings.
