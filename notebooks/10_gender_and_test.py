# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Gender, and the test set
#
# Women and men differ in pitch and in the shape of the face, and raters may judge them differently.
# {cite:t}`huang2016` train one model for each gender, find that it does worse, and put that down
# to having less data. Then they send three systems to the challenge's test set.
#
# You will learn
#
# - how gender-dependent systems compare with a single one (Table 10), and which of that table's
#   rows may be compared;
# - how a control separates the cost of fewer speakers from the gain of matching them;
# - what changes between a dev experiment and a test submission (Table 12).
#
# The features, scaling and delays are those of [the staircase chapter](08_staircase.ipynb).

# %% tags=["parameters", "slow"]
options = {}  # `affectlib build` passes your corpus folders here

# %%
from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np

from affectlib import RVMRegressor, StaircaseRegressor, report
from affectlib.datasets import EmotionEffects, simulate_folder, write_predictions
from affectlib.emotion import (
    Calibrated,
    FeatureFusion,
    FirstStage,
    LargeChanges,
    OARegression,
    PerGender,
    StepSearch,
    scale_by_speaker,
)
from affectlib.evaluation import cross_predict, evaluate, fit_clone, score
from affectlib.features import add_audio_features

run = report.start(**options)
settings = report.settings("emotion_2016")
corpus = run.emotion_corpus(2016)

# %%
with report.attempt():
    corpus = add_audio_features(corpus, "compare", settings.compare_window)
corpus = scale_by_speaker(corpus, settings.speaker_scaled)
corpus, modalities = report.usable_modalities(corpus, settings.modalities)
rated, source, dimensions = corpus.partition("train", "dev"), corpus.source, [*settings.n_classes]
delays = {
    d: {**settings.feature_delays[d], "video": settings.plain_video_delay} for d in dimensions
}
inputs = {"modalities": modalities, "dimensions": dimensions, "feature_delays": delays}

# %% [markdown]
# ## One model for each gender
#
# Splitting by gender does two things at once. Each model gets speakers who are more like the ones
# it will meet, and each gets only about half as many. To tell these apart we add a **control**: two
# models with the same numbers of training speakers, drawn evenly from both genders. Then
#
# $$
# \underbrace{\text{by gender} - \text{single}}_{\text{what the paper measures}}
# = \underbrace{\text{control} - \text{single}}_{\text{fewer speakers}}
# + \underbrace{\text{by gender} - \text{control}}_{\text{matching the gender}} .
# $$
#
# If the paper's explanation is right, the first term on the right accounts for the loss.
#
# Every model is the OA RVM under the `paper` protocol. Its steps, and the centring and scaling of
# arousal, are **tuned on the dev speakers that it is scored on**. Two models get two rounds of such
# tuning, which favours them over the single one; the control shares that advantage.

# %%
first = FirstStage.per_modality(
    RVMRegressor(max_iter=settings.first_stage_steps, rules="textbook"), **inputs
)
oa = OARegression(first, RVMRegressor(rules="textbook"), settings.oa_window, **inputs)
search = StepSearch(oa, settings.steps, protocol="paper")
single = Calibrated(search, settings.calibrated, method=settings.calibration, protocol="paper")

systems = {
    "Single": single,
    "By gender": PerGender(single),
    "Control": PerGender(single, control=True, seed=run.seed),
}
groups = {"Women": ["female"], "Men": ["male"], "All": ["female", "male", None]}

fitted, predicted = {}, {}
by_group = report.Table("Each system on each group of dev speakers (CCC)", source, protocol="paper")
for name, system in systems.items():
    with by_group.attempt(*(f"{group}: {name.lower()}" for group in groups)):
        dev = rated.partition("dev")
        fitted[name] = fit_clone(system, rated.partition("train"), dev)
        predicted[name] = predictions = fitted[name].predict(dev)
        for group, genders in groups.items():
            with by_group.attempt(row := f"{group}: {name.lower()}"):
                members = dev.where(lambda r, genders=genders: r.gender in genders, "genders")
                by_group[row] = score(predictions, members)
                traces = [predictions[d][r.id] for d in dimensions for r in members]
                by_group[row, "Largest prediction"] = np.abs(np.concatenate(traces)).max()

# %% tags=["hide-input"]
if "Control" in fitted:
    gender_of = {r.speaker: r.gender for r in rated.partition("train")}
    speakers = sorted(gender_of, key=lambda speaker: (gender_of[speaker], speaker))
    teams = {"Single model": speakers}
    for name in ("By gender", "Control"):
        for gender, team in sorted(fitted[name].speakers_.items()):
            teams[f"{name}: predicts {'women' if gender == 'female' else 'men'}"] = team
    fig, ax = plt.subplots(figsize=(7, 2.5))
    for gender, marker, colour in zip(("female", "male"), "os", report.PALETTE[2:4], strict=True):
        points = [
            (speakers.index(speaker) + 1, row)
            for row, team in enumerate(teams.values())
            for speaker in team
            if gender_of[speaker] == gender
        ]
        ax.scatter(
            *np.reshape(points, (-1, 2)).T, s=130, c=colour, marker=marker, label=gender.title()
        )
    ax.set_yticks(range(len(teams)), teams)
    ax.set(xlabel="Training speaker", xticks=range(1, len(speakers) + 1))
    ax.set_ylim(len(teams) - 0.5, -0.5)
    ax.grid(axis="y")
    ax.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, markerscale=0.7)
    report.figure(
        fig,
        "gender-control",
        caption="Who trains each model. A control model has as many speakers as its "
        "gender-dependent twin, and predicts the same people.",
        alt="A grid of models by training speakers. The single model uses all of them, each "
        "gender's model uses one gender, and each control model uses a mixture of the same size.",
        source=source,
    )

# %% [markdown]
# RECOLA's challenge releases do not list the speakers' genders. `affectlib check` prints a template
# to fill in and pass as `--genders`. Like the paper, we have only two categories.

# %%
table10 = report.PaperTable(2016, 10, source, protocol="paper")
paper_rows = ["All: single", "Women: by gender", "Men: by gender", "All: by gender"]
for row, ours in zip(table10.rows, paper_rows, strict=True):
    with table10.attempt(row):
        table10[row] = {dimension: by_group[ours, dimension] for dimension in dimensions}
table10

# %% [markdown]
# Only the first and last rows can be compared. *Female* and *Male* are scored on different people,
# so a gap between them may only mean that one group is easier to predict. The next table scores all
# three systems on each group. It also gives the largest absolute prediction: with few training
# speakers, a new one more often has features far outside their range, and a linear model follows
# them off the rating scale of −1 to 1.

# %% tags=["hide-input"]
by_group.rows.sort(key=lambda row: list(groups).index(row.partition(":")[0]))
by_group

# %% [markdown]
# Now the sum from above, term by term, with paired intervals. A control that goes off the scale
# enters the two terms on the right with opposite signs, and swamps both with one accident. So we
# first clip every system's predictions to the range of the training ratings, which needs no dev
# labels. The last row is the unclipped difference of Table 10.


# %%
def clipped_score(name, dimension):
    by_group[f"All: {name.lower()}", dimension]  # stops here if the system could not be fitted
    known = np.concatenate([r.rating(dimension) for r in rated.partition("train")])
    traces = {id: t.clip(known.min(), known.max()) for id, t in predicted[name][dimension].items()}
    return score({dimension: traces}, rated)[dimension]


terms = {
    "By gender − single (in all)": ("By gender", "Single"),
    "Control − single (fewer speakers)": ("Control", "Single"),
    "By gender − control (matching)": ("By gender", "Control"),
}
effects = report.Table("Paired differences in CCC on dev, after clipping", source, protocol="paper")
for row, (new, old) in terms.items():
    with effects.attempt(row):
        effects[row] = {d: clipped_score(new, d) - clipped_score(old, d) for d in dimensions}
with effects.attempt(unclipped := "By gender − single, unclipped"):
    effects[unclipped] = {
        d: by_group["All: by gender", d] - by_group["All: single", d] for d in dimensions
    }
effects

# %% tags=["remove-cell"]
keys = dict(zip(("total", "fewer", "matching"), terms, strict=True))
with report.attempt("largest", *(f"{key}-{d}" for key in keys for d in dimensions)):
    report.glue("largest", float(by_group["All: control", "Largest prediction"]), ".1f")
    for dimension in dimensions:
        for key, row in keys.items():
            report.glue(f"{key}-{dimension}", effects[row, dimension], "+.3f", interval=True)
        report.evidence("gender-helps-emotion", dimension, effects[unclipped, dimension], source)

# %% [markdown]
# The intervals cover the draw of dev speakers. The control is one of many ways to deal the training
# speakers, and they do not cover that; the second exercise shows how much it adds. This control's
# largest prediction was {glue:text}`largest`. If that is far beyond 1, clipping has limited the
# damage but not undone it, since the steps and the scaling of arousal were tuned on the unclipped
# predictions.
#
# ## The test submissions
#
# A test set has no labels to tune on, so every choice must be frozen first. The paper's three
# entries differ from its dev systems in more than their data:
#
# | | On dev (Tables 8 to 10) | Submitted (Table 12) |
# |---|---|---|
# | Trained on | train | train and dev |
# | RVM steps | the best of four, for each system | 10 for arousal, 30 for valence |
# | OA window | 201 frames | 201 for arousal, 21 for valence |
# | Staircase | one, on the pooled features | one for each modality |
# | Centring and scaling | fitted on the scored ratings | fitted on the training ratings |
#
# The last row is our reading, since the paper does not say what it did for test. We also apply the
# submitted step counts to every stage. All these settings were chosen on dev, and **nothing is
# fitted on test ratings**.

# %%
steps = settings.test_steps
rvm = {
    dimension: RVMRegressor(max_iter=steps[dimension], rules="textbook") for dimension in dimensions
}
stairs = {
    dimension: StaircaseRegressor(
        n, max_iter=steps[dimension], split=settings.staircase_split, rules="textbook"
    )
    for dimension, n in settings.n_classes.items()
}


def entry(select=None, staircases=None):
    """Return one submission, with its post-processing fitted on the training ratings."""
    first = FirstStage.per_modality(rvm, select=select, **inputs)
    window = settings.test_oa_window
    oa = OARegression(first, rvm, window, staircases=staircases, select=select, **inputs)
    return Calibrated(oa, settings.calibrated, method=settings.calibration)


entries = {
    "OA RVM": entry(),
    "OA RVM-SR": entry(staircases=FirstStage.per_modality(stairs, **inputs)),
    "OA RVM with data selection": entry(
        select=LargeChanges.from_frames(*settings.test_change_rule)
    ),
}

# %% [markdown]
# RECOLA's owners keep the test ratings to themselves. Without them the rows below say so, and a
# build writes each entry's predictions in the gold standard's ARFF format, under `predictions/2016`
# in its output folder. The built-in simulation has test ratings, so its rows are scored.

# %%
table12 = report.PaperTable(2016, 12, source, protocol="paper")
for name, system in entries.items():
    with table12.attempt(name):
        test = corpus.partition("test")
        predictions = cross_predict(system, corpus, cv="test")
        if run.export and not all(recording.ratings for recording in test):
            write_predictions(predictions, test, run.export / "2016" / name.replace(" ", "-"))
        table12[name] = score(predictions, test)
table12

# %% [markdown]
# The second and third entries each change one thing in the first, so we pair them with it.

# %%
claims = {
    "OA RVM-SR": "oa-staircase-beats-oa-rvm",
    "OA RVM with data selection": "change-frames-suffice",
}
on_test = report.Table("Paired differences in CCC on test", source, protocol="held-out")
for name, claim in claims.items():
    with on_test.attempt(row := f"{name} − OA RVM"):
        for dimension in dimensions:
            on_test[row, dimension] = gain = table12[name, dimension] - table12["OA RVM", dimension]
            report.evidence(claim, f"{dimension}, test", gain, source)
on_test

# %% [markdown]
# The published scores tell a story of their own. Every entry fell from dev to test, although it had
# twice the training data, and it fell by more than the entries differ from each other.

# %% tags=["hide-input"]
dev_rows = [(8, "OA RVM"), (8, "OA RVM-SR"), (9, f"C {settings.test_change_rule}")]
fig, axes = plt.subplots(1, 2, figsize=(7, 3), sharey=True)
for ax, column in zip(axes, ("Arousal", "Valence"), strict=True):
    submitted = report.published(2016, 12)
    for name, (table, row), colour, style in zip(
        entries, dev_rows, report.PALETTE[2:5], ("o-", "x--", "D-."), strict=True
    ):
        pair = [report.published(2016, table)[row, column], submitted[name, column]]
        ax.plot(["Dev", "Test"], pair, style, color=colour, markersize=7, label=name)
    ax.plot(["Test"], submitted["Baseline", column], "k*", markersize=9, label="Baseline")
    ax.set(title=column, xlim=(-0.3, 1.3))
axes[0].set_ylabel("Published CCC")
fig.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=4)
report.figure(
    fig,
    "published-dev-to-test",
    caption="The paper's own scores on RECOLA: each entry on test (Table 12), and its nearest "
    "system on dev (Tables 8 and 9). For arousal the first two lines nearly coincide.",
    alt="Lines from dev to test fall for all three entries in both dimensions. On test they lie "
    "above the challenge baseline for arousal and below it for valence.",
)

# %% [markdown]
# Tuning on dev may be one cause, and [selection effects](19_selection_effects.ipynb) measures it.
# The test speakers may also be harder, and the systems are not quite the same.
#
# ## Take-aways
#
# - On this data, after clipping, a model for each gender changes CCC by {glue:text}`total-arousal`
#   for arousal and {glue:text}`total-valence` for valence. The paper reports −0.024 and −0.042
#   {cite:p}`huang2016`.
# - Having fewer speakers accounts for {glue:text}`fewer-arousal` and {glue:text}`fewer-valence` of
#   that, and matching the gender for {glue:text}`matching-arousal` and
#   {glue:text}`matching-valence`. The split rests on one control, so it is a rough guide.
# - A gap between scores on different speakers, whether women and men or dev and test, reflects the
#   speakers as well as the systems.
# - The paper's test evidence for the staircase is a tie for arousal and 0.012 for valence. Set that
#   beside the width of a paired interval on nine speakers.
#
# ## Exercises
#
# These use a plain RVM on a small simulated corpus with eight training speakers, where we can set
# how much the genders differ. Its dimensions are called energy and mood.

# %%
lag = EmotionEffects().arousal_lag  # as planted
plain = FeatureFusion(RVMRegressor(max_iter=30, rules="textbook"), dimensions=["energy"], delay=lag)

# %% [markdown]
# **1. Predict.** `simulate_folder(gender=0)` has no difference between women and men. At
# `gender=1`, the columns that carry the emotion differ between them as much as they agree. Predict
# the sign of each term of the sum in both cases. Then compute them.

# %% tags=["solution"]
planted = report.Table(
    "Differences in energy CCC on dev, in simulated corpora", None, corner="Gender effect"
)
for strength in (0, 0.5, 1):
    sandbox = simulate_folder(seed=run.seed, gender=strength)
    one, matched, mixed = (
        evaluate(system, sandbox)["energy"]
        for system in (plain, PerGender(plain), PerGender(plain, control=True))
    )
    planted[f"{strength}"] = {
        "In all": matched - one,
        "Fewer speakers": mixed - one,
        "Matching": matched - mixed,
    }
planted

# %% [markdown] tags=["solution"]
# Expect fewer speakers to cost something at every strength. Matching has nothing to offer at zero,
# and gains as the genders part. So a loss in all does not show that gender is irrelevant. It shows
# that in *this* corpus, matching gained less than halving the speakers cost. A larger corpus may
# decide otherwise.

# %% [markdown]
# **2. Change.** With no gender effect planted, run the control with ten different seeds. How far
# apart are the scores, and where among them does the gender-dependent system fall?

# %% tags=["solution"]
alike = simulate_folder(seed=run.seed, gender=0)
controls = [PerGender(plain, control=True, seed=seed) for seed in range(10)]
draws = [evaluate(control, alike)["energy"].value for control in controls]

deals = report.Table("Energy CCC on dev with no gender effect", alike.source)
deals["Worst of ten controls", "CCC"] = min(draws)
deals["Best of ten controls", "CCC"] = max(draws)
deals["By gender", "CCC"] = evaluate(PerGender(plain), alike)["energy"].value
deals

# %% [markdown] tags=["solution"]
# Here gender is just one more arbitrary way to deal eight speakers into two groups. The range of
# the controls is what the deal alone can do, and a "matching" term smaller than that is no finding.

# %% [markdown]
# **3. Build.** Find a middle way that keeps all the speakers. Give a single RVM every feature
# twice: once as it is, and once multiplied by +1 for women and −1 for men. The RVM can then share a
# weight or split it, column by column. Try it with and without a gender effect.


# %% tags=["solution"]
def with_gender_terms(recording):
    """Add a signed copy of each modality, and the sign itself for an offset."""
    sign = 1 if recording.gender == "female" else -1
    signed = {f"{name} by gender": sign * values for name, values in recording.features.items()}
    signed["gender"] = np.full((recording.n_frames, 1), sign)
    return replace(recording, features=recording.features | signed)


middle = report.Table("Energy CCC on dev, in simulated corpora", None, corner="Gender effect")
for strength in (0, 1):
    sandbox = simulate_folder(seed=run.seed, gender=strength)
    middle[f"{strength}"] = {
        "Single": evaluate(plain, sandbox)["energy"],
        "By gender": evaluate(PerGender(plain), sandbox)["energy"],
        "Shared and signed": evaluate(plain, sandbox.map(with_gender_terms))["energy"],
    }
middle

# %% [markdown] tags=["solution"]
# With every signed column in use this is the same as two models, and with none it is the single
# one. The step budget makes the RVM settle in between, so it can follow a real difference without
# giving up half its speakers for every weight. It also has twice as many columns to overfit with.
