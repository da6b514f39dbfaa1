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
# to having less data. Then they send three systems to the challenge's test {term}`partition`.
#
# You will learn
#
# - how gender-dependent systems compare with a single one (Table 10), and which of that table's
#   rows may be compared;
# - how a control separates the cost of fewer speakers from the gain of matching them;
# - what changes between a {term}`dev` experiment and a test submission (Table 12).
#
# The features, scaling and delays are those of [the staircase chapter](08_staircase.ipynb).

# %% tags=["parameters", "slow"]
options = {}  # `affectlib build` passes your corpus folders here

# %%
from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np
import seaborn as sns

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
from affectlib.errors import MissingInputError
from affectlib.evaluation import cross_predict, evaluate, fit_clone, score
from affectlib.features import add_audio_features

run = report.start(**options)
settings = report.settings("emotion_2016")
corpus = run.emotion_corpus(2016)

# Where the corpus lacks an input, these return "needs ..." and the rest of the chapter runs.
fit_clone, score = map(report.optional, (fit_clone, score))

# %%
try:
    corpus = add_audio_features(corpus, "compare", settings.compare_window)
except MissingInputError as lack:
    report.note(f"Going on without ComParE, which {lack}.")
corpus = scale_by_speaker(corpus, settings.speaker_scaled)
corpus, modalities = report.usable_modalities(corpus, settings.modalities)
train, dev, test = map(report.optional(corpus.partition), ("train", "dev", "test"))
source, dimensions, rules = corpus.source, list(settings.n_classes), settings.rvm_rules
delays = {
    d: {**settings.feature_delays[d], "video": settings.plain_video_delay} for d in dimensions
}
inputs = {"modalities": modalities, "feature_delays": delays}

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
# Every model is the OA RVM, which is {term}`output-associative regression <OA regression>` with an
# {term}`RVM` in both stages. It is scored by {term}`CCC`, under the `paper` {term}`protocol`. Its
# steps, and the centring and scaling ({term}`calibration`) of {term}`arousal`, are **tuned on the
# dev speakers that it is scored on**. Two models get two rounds of such tuning, which favours them
# over the single one; the control shares that advantage.

# %%
first = FirstStage.per_modality(RVMRegressor(settings.first_stage_steps, rules=rules), **inputs)
last = RVMRegressor(rules=rules)
oa = OARegression(first, last, settings.oa_window, dimensions=dimensions, **inputs)
search = StepSearch(oa, settings.steps, protocol="paper")
single = Calibrated(search, settings.calibrated, method=settings.calibration, protocol="paper")

systems = {
    "Single": single,
    "By gender": PerGender(single),
    "Control": PerGender(single, control=True, seed=run.seed),
}
fitted = {name: fit_clone(system, train, dev) for name, system in systems.items()}
predicted = {name: system.predict(dev) for name, system in fitted.items()}

# %% tags=["hide-input"]
with report.attempt():
    len(fitted["Control"].speakers_)  # leaves the figure out if the genders are not known
    gender_of = {r.speaker: r.gender for r in train}
    speakers = sorted(gender_of, key=lambda speaker: (gender_of[speaker], speaker))
    teams = {"Single model": speakers}
    for name in ("By gender", "Control"):
        for gender, team in sorted(fitted[name].speakers_.items()):
            teams[f"{name},\nfor {'women' if gender == 'female' else 'men'}"] = team
    points = [
        (speakers.index(speaker) + 1, row, gender_of[speaker].title())
        for row, team in enumerate(teams.values())
        for speaker in team
    ]
    x, y, gender = zip(*points, strict=True)
    fig, ax = plt.subplots(figsize=(report.WIDTH, 3.2))
    colours = dict(zip(("Female", "Male"), report.PALETTE[2:4], strict=True))
    sns.scatterplot(x=x, y=y, hue=gender, style=gender, palette=colours, s=130, ax=ax)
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
# {term}`RECOLA`'s challenge releases do not list the speakers' genders. `affectlib check` prints a
# template to fill in and pass as `--genders`. Like the paper, we have only two categories.


# %%
@report.optional
def score_on(genders, predictions):
    """Score the dev speakers of these genders, and find their largest absolute prediction."""
    members = dev.where(lambda r: r.gender in genders, "genders")
    traces = [predictions[d][r.id] for d in dimensions for r in members]
    largest = np.abs(np.concatenate(traces)).max()
    return score(predictions, members) | {"Largest prediction": largest}


groups = {"Women": ["female"], "Men": ["male"], "All": ["female", "male", None]}
by_group = report.Table("Each system on each group of dev speakers (CCC)", source, protocol="paper")
for group, genders in groups.items():
    for name in systems:
        by_group[f"{group}: {name.lower()}"] = score_on(genders, predicted[name])

table10 = report.PaperTable(2016, 10, source, protocol="paper")
paper_rows = ["All: single", "Women: by gender", "Men: by gender", "All: by gender"]
for row, ours in zip(table10.rows, paper_rows, strict=True):
    table10[row] = {d: by_group[ours, d] for d in dimensions}
table10

# %% [markdown]
# Only the first and last rows can be compared. *Female* and *Male* are scored on different people,
# so a gap between them may only mean that one group is easier to predict. The next table scores all
# three systems on each group. It also gives the largest absolute prediction: with few training
# speakers, a new one more often has features far outside their range, and a linear model follows
# them off the rating scale of −1 to 1.

# %%
by_group

# %% [markdown]
# Now the sum from above, term by term. Each is a {term}`paired difference` with its
# {term}`interval <Bootstrap interval>`, for arousal and for {term}`valence`. A control that goes
# off the scale enters the two terms on the right with opposite signs, and swamps both with one
# accident. So we first clip every system's predictions to the range of the training ratings, which
# needs no dev labels. The last row is the unclipped difference of Table 10.


# %%
@report.optional
def clipped_score(predictions, d):
    known = np.concatenate([r.rating(d) for r in train])
    traces = {id: trace.clip(known.min(), known.max()) for id, trace in predictions[d].items()}
    return score({d: traces}, dev)[d]


effects = report.Table("Paired differences in CCC on dev, after clipping", source, protocol="paper")
for d in dimensions:
    one, matched, mixed = (clipped_score(predicted[name], d) for name in systems)
    effects["By gender − single (in all)", d] = matched - one
    effects["Control − single (fewer speakers)", d] = mixed - one
    effects["By gender − control (matching)", d] = matched - mixed
effects["By gender − single, unclipped"] = table10["Combined"] - table10["Gender-independent"]
effects

# %% tags=["remove-cell"]
report.glue("largest", by_group["All: control", "Largest prediction"], ".1f")
*terms, unclipped = effects.rows
for d in dimensions:
    for key, row in zip(("total", "fewer", "matching"), terms, strict=True):
        report.glue(f"{key}-{d}", effects[row, d], "+.3f", interval=True)
    report.evidence("gender-helps-emotion", d, effects[unclipped, d], source)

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
# | OA window | 201 {term}`frames <Frame>` | 201 for arousal, 21 for valence |
# | Staircase ({term}`RVM-SR`) | one, on the pooled features | one for each {term}`modality` |
# | Centring and scaling | fitted on dev, which is scored | fitted on dev, and applied to test |
#
# The paper says only that it centres and scales as the challenge's {term}`baseline` system does,
# and that is on dev. But a model that has trained on dev predicts it too well to show what needs
# correcting. So we fit each entry twice. Trained on train alone, it predicts dev, and that sets the
# gain and the offset. Trained on train and dev, it predicts test, and we apply them there.
#
# We take the submitted step counts to hold in every stage. The third entry trains on the large
# changes alone, as in [the previous chapter](09_data_selection.ipynb). **Nothing is fitted on test
# ratings.**

# %%
steps = settings.test_steps
rvm = {d: RVMRegressor(steps[d], rules=rules) for d in dimensions}
stairs = {
    d: StaircaseRegressor(N, steps[d], split=settings.staircase_split, rules=rules)
    for d, N in settings.n_classes.items()
}
changes = LargeChanges.from_frames(*settings.test_change_rule)
on_all = FirstStage.per_modality(rvm, **inputs)  # the first two entries share its fits
on_changes = FirstStage.per_modality(rvm, select=changes, **inputs)


def entries(targets):
    """Return the three submissions, for these dimensions."""
    shared = {"window": settings.test_oa_window, "dimensions": targets, **inputs}
    staircases = FirstStage.per_modality(stairs, dimensions=targets, **inputs)
    return {
        "OA RVM": OARegression(on_all, rvm, **shared),
        "OA RVM-SR": OARegression(on_all, rvm, staircases=staircases, **shared),
        "OA RVM with data selection": OARegression(on_changes, rvm, select=changes, **shared),
    }


@report.optional
def predict_test(name):
    """Fit an entry on train and dev, predict test, and centre and scale as dev suggests."""
    predictions = cross_predict(entries(dimensions)[name], corpus, cv="test")
    for d in settings.calibrated:
        on_dev = Calibrated(entries([d])[name], method=settings.calibration, protocol="paper")
        gain, offset = on_dev.fit(train, dev).lines_[d]
        predictions[d] = {id: gain * trace + offset for id, trace in predictions[d].items()}
    if run.export and not all(recording.ratings for recording in test):
        write_predictions(predictions, test, run.export / "2016" / name.replace(" ", "-"))
    return predictions


# %% [markdown]
# RECOLA's owners keep the test ratings to themselves. Without them the rows below say so, and a
# build writes each entry's predictions in the ARFF text format of the {term}`gold standard`, under
# `predictions/2016` in its output folder. The built-in simulation has test ratings, so its rows are
# scored.

# %%
table12 = report.PaperTable(2016, 12, source, protocol="paper")
submissions = list(entries(dimensions))
for name in submissions:
    table12[name] = score(predict_test(name), test)
table12

# %% [markdown]
# The second and third entries each change one thing in the first, so we pair them with it.

# %%
on_test = report.Table("Paired differences in CCC on test", source, protocol="held-out")
for name in submissions[1:]:
    on_test[f"{name} − OA RVM"] = table12[name] - table12["OA RVM"]
on_test

# %% tags=["remove-cell"]
claims = ["oa-staircase-beats-oa-rvm", "change-frames-suffice"]
for row, claim in zip(on_test.rows, claims, strict=True):
    for d in dimensions:
        report.evidence(claim, f"{d}, test", on_test[row, d], source)
case = f"valence, test, C {settings.test_change_rule}"
report.evidence("change-frames-help-valence", case, on_test[on_test.rows[1], "valence"], source)

# %% [markdown]
# The published scores tell a story of their own. Every entry fell from dev to test, although it had
# twice the training data, and it fell by more than the entries differ from each other.

# %% tags=["hide-input"]
dev_rows = [(8, "OA RVM"), (8, "OA RVM-SR"), (9, f"C {settings.test_change_rule}")]
fig, axes = plt.subplots(1, 2, figsize=(report.WIDTH, 3.4), sharey=True)
for ax, column in zip(axes, ("Arousal", "Valence"), strict=True):
    submitted = report.published(2016, 12)
    for name, (table, row), colour, marker, dashes in zip(
        submissions, dev_rows, report.PALETTE[2:5], "oXD", ("-", "--", "-."), strict=True
    ):
        pair = [report.published(2016, table)[row, column], submitted[name, column]]
        style = {"color": colour, "marker": marker, "linestyle": dashes, "label": name}
        sns.lineplot(x=["Dev", "Test"], y=pair, **style, markersize=7, legend=False, ax=ax)
    ax.plot(["Test"], submitted["Baseline", column], "k*", markersize=9, label="Baseline")
    ax.set(title=column, xlim=(-0.3, 1.3))
axes[0].set_ylabel("Published CCC")
fig.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
report.figure(
    fig,
    "published-dev-to-test",
    caption="The paper's own scores on RECOLA: each entry on test (Table 12), and its nearest "
    "system on dev (Tables 8 and 9). For arousal the first two lines nearly coincide.",
    alt="Lines from dev to test fall for all three entries in both dimensions. On test they lie "
    "above the challenge baseline for arousal and below it for valence.",
    source="published scores of the 2016 paper",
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
plain = FeatureFusion(RVMRegressor(30, rules=rules), dimensions=["energy"], delay=lag)
sandboxes = {gender: simulate_folder(seed=run.seed, gender=gender) for gender in (0, 0.5, 1)}

# %% [markdown]
# **1. Predict.** `sandboxes[0]` has no difference between women and men. In `sandboxes[1]`, the
# columns that carry the emotion differ between them as much as they agree. Predict the sign of each
# term of the sum in both cases. Then compute them.

# %% tags=["solution"]
planted = report.Table(
    "Differences in energy CCC on dev, in simulated corpora", None, corner="Gender effect"
)
for strength, sandbox in sandboxes.items():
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
# Expect fewer speakers to cost a little at every strength, perhaps too little for these few dev
# speakers to show. Matching has nothing to offer at zero, and gains as the genders part. So a loss
# in all does not show that gender is irrelevant. It shows that in *this* corpus, matching gained
# less than halving the speakers cost. A larger corpus may decide otherwise.

# %% [markdown]
# **2. Change.** With no gender effect planted, run the control with the seeds 0 to 9, and list its
# ten scores for energy in `control_scores`. How far apart are they, and where among them does the
# gender-dependent system fall?

# %% tags=["answer"]
control_scores = None


# %% tags=["check", "hide-input"]
# Check your answer
def has_ten_deals(scores):
    fourth = evaluate(PerGender(plain, control=True, seed=3), sandboxes[0])["energy"]
    return len(scores) == 10 and abs(float(scores[3]) - fourth.value) < 1e-3


report.check(control_scores, has_ten_deals, hint="Use plain and sandboxes[0], in order of seed.")

# %% tags=["solution"]
alike = sandboxes[0]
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
# **3. Build.** Find a middle way that keeps all the speakers. Write `with_sign`, which returns the
# features $X$, then $X$ times a sign, then a column of that sign. With +1 for women and −1 for men,
# a single RVM can share a weight or split it, column by column. Try it with and without a gender
# effect.


# %% tags=["answer"]
def with_sign(X, sign):
    return None


# %% tags=["check", "hide-input"]
# Check your answer
report.check(
    with_sign(np.array([[1.0, 2], [3, 4]]), -1),
    [[1, 2, -1, -2, -1], [3, 4, -3, -4, -1]],
    hint="X has a row for each frame. Return twice its columns, and one more.",
)


# %% tags=["solution"]
def with_gender_terms(recording):
    sign = 1 if recording.gender == "female" else -1
    X = np.hstack(list(recording.features.values()))
    return replace(recording, features={"all": np.c_[X, sign * X, np.full(len(X), sign)]})


caption = "Gain in energy CCC on dev over the single model, in simulated corpora"
middle = report.Table(caption, None, corner="Gender effect")
for strength in (0, 1):
    sandbox = sandboxes[strength]
    one = evaluate(plain, sandbox)["energy"]
    middle[f"{strength}"] = {
        "By gender": evaluate(PerGender(plain), sandbox)["energy"] - one,
        "Shared and signed": evaluate(plain, sandbox.map(with_gender_terms))["energy"] - one,
    }
middle

# %% [markdown] tags=["solution"]
# With every signed column in use this is the same as two models, and with none it is the single
# one. The step budget makes the RVM settle in between, so it can follow a real difference without
# giving up half its speakers for every weight. But it is not free. It has twice as many columns to
# overfit with, and where the genders are alike it can lose as much as two models do.
