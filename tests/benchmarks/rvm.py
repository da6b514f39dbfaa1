"""The RVM on feature columns: one fit, the delay sweep, the staircase and the OA second stage."""

from dataclasses import replace
from functools import lru_cache, partial

import numpy as np
from fastrvm._sparsebayes_bindings import Likelihood, SparseBayes
from scipy.special import expit
from sklearn.linear_model import ARDRegression
from sklearn.metrics import log_loss

from affectlib import Corpus, Recording, ccc, delay_sweep
from affectlib.emotion import FeatureFusion, realign
from affectlib.rvm import Block, FrameDesign, RVMRegressor, StaircaseRegressor
from tests.benchmarks.data import smooth_noise, stacked
from tests.benchmarks.harness import NO_MEMORY, Comparison, Result, Section, fits_in_memory, measure

N_COLUMNS, RATE, PLANTED_DELAY = 1538, 25, 60
#: Recordings and frames of the training data.
SHAPES = {"tenth": (9, 750), "papers": (9, 7501), "tenfold": (90, 7501)}
FASTRVM_COPIES = 2.2  # of its matrix, at its peak


class Data:
    """Training and held-out features and ratings, centred by the training means."""

    def __init__(self, size):
        n_recordings, self.n_frames = SHAPES[size]
        self.X, self.y = stacked(range(n_recordings), self.n_frames, N_COLUMNS)
        self.X_test, self.y_test = stacked(range(100, 109), self.n_frames, N_COLUMNS)
        for train, test in (self.X, self.X_test), (self.y, self.y_test):
            test -= train.mean(axis=0)
            train -= train.mean(axis=0)

    def split(self, values):
        return values.reshape(-1, self.n_frames, *values.shape[1:])

    def agreement(self, prediction):
        return f"{ccc(self.y_test, prediction):.4f}"


@lru_cache(maxsize=1)
def load(size):
    """The data of a size, or None if there is no memory for it."""
    return Data(size) if fits_in_memory(1.3 * 8 * N_COLUMNS * np.prod(SHAPES[size])) else None


def with_data(run):
    """Give ``run`` the data of the chosen size, and a label for it."""

    def loaded(options):
        rows = f"{np.prod(SHAPES[options.size]):,} rows"
        if data := load(options.size):
            return run(options, data, rows)
        return [Comparison(rows, [Result("affectlib", note=NO_MEMORY)])]

    return loaded


def fastrvm(X, y, steps, **options):
    return SparseBayes(iterations=steps, **options).inference(X, y)


def fastrvm_output(fit, X):
    """The weighted sum of the kept columns. An index past the last is the bias."""
    bias = fit["relevant_idx"] == X.shape[1]
    return X[:, fit["relevant_idx"][~bias]] @ fit["mean"][~bias] + fit["mean"][bias].sum()


def fit(options, data, rows):
    def quality(model):
        return data.agreement(model.predict(data.X_test))

    for steps in (30,) if options.size == "tenfold" else (10, 30, 70):
        results = [
            measure("affectlib", partial(RVMRegressor(steps).fit, data.X, data.y), quality),
            measure(
                "fastrvm",
                partial(fastrvm, data.X, data.y, steps),
                lambda peer: data.agreement(fastrvm_output(peer, data.X_test)),
                needs=FASTRVM_COPIES * data.X.nbytes,
            ),
        ]
        if steps == 30:
            run = partial(ARDRegression(max_iter=30).fit, data.X, data.y)
            results.append(measure("ARDRegression", run, quality, needs=3 * data.X.nbytes))
        yield Comparison(f"{rows}, {steps} steps", results, options.headline(f"RVM, {steps} steps"))


def sweep(options, data, rows):
    recordings = [
        Recording(
            f"{partition}{number}",
            partition,
            RATE,
            {"features": features},
            {"arousal": realign(rating, PLANTED_DELAY, "shift")},
        )
        for partition, X, y in [("train", data.X, data.y), ("dev", data.X_test, data.y_test)]
        for number, (features, rating) in enumerate(zip(data.split(X), data.split(y), strict=True))
    ]
    corpus, delays = Corpus(recordings), np.arange(0, 160, 10)
    ours = measure(
        "affectlib",
        lambda: delay_sweep(corpus, RVMRegressor(30), delays / RATE),
        lambda table: f"{table.ccc[delays == PLANTED_DELAY].item():.4f}",
    )

    def one_fit(delay):
        train = corpus.partition("train")
        X = np.vstack([r.features["features"][: r.n_frames - delay] for r in train])
        y = np.concatenate([r.rating("arousal")[delay:] for r in train])

        def quality(peer):
            traces = data.split(fastrvm_output(peer, data.X_test))
            gold = [r.rating("arousal") for r in corpus.partition("dev")]
            return f"{ccc(np.ravel(gold), np.ravel([realign(t, delay) for t in traces])):.4f}"

        return measure("fastrvm", lambda: fastrvm(X, y, 30), quality)

    peer = Result("fastrvm", note=NO_MEMORY)
    if fits_in_memory((1 + FASTRVM_COPIES) * data.X.nbytes):
        timed = {d: one_fit(d) for d in (delays if options.thorough else [10, PLANTED_DELAY, 140])}
        seconds = np.mean([result.seconds for result in timed.values()]) * len(delays)
        note = "" if options.thorough else f"{len(timed)} of 16 fits timed"
        peer = replace(timed[PLANTED_DELAY], seconds=seconds, note=note)
    fits = FeatureFusion(RVMRegressor(30)).fit_delays(corpus.partition("train"), delays / RATE)
    used = sorted(set().union(*(fit.models_["arousal"].trace_.column for fit in fits)) - {-1})
    chosen = data.X[:, used]
    floor = measure("One product alone", lambda: chosen.T @ data.X, note=f"{len(used)} columns")
    yield Comparison(rows, [ours, peer, floor], options.headline("Sweep of 16 delays"))


def staircase(options, data, rows):
    if options.size == "tenfold" and not options.thorough:
        return
    model, timed = StaircaseRegressor(20, 30), list(range(19)) if options.thorough else [3, 11]

    def quality(probabilities):
        pairs = zip(model.thresholds_[timed], probabilities, strict=True)
        return f"{np.mean([log_loss(data.y_test > cut, p) for cut, p in pairs]):.4f}"

    def classifiers():
        settings = {"likelihood": Likelihood.Bernoulli, "use_bias": True}
        labels = (data.y > model.thresholds_[timed, None]).astype(float)
        return [fastrvm(data.X, above, 30, **settings) for above in labels]

    ours = measure(
        "affectlib",
        lambda: model.fit(data.X, data.y),
        lambda model: quality(model.transform(data.X_test).T[timed]),
    )
    peer = measure(
        "fastrvm",
        classifiers,
        lambda fits: quality([expit(fastrvm_output(peer, data.X_test)) for peer in fits]),
        times=19 / len(timed),
        note="" if options.thorough else f"{len(timed)} of 19 classifiers timed",
        needs=(1 + FASTRVM_COPIES) * data.X.nbytes,
    )
    yield Comparison(rows, [ours, peer], options.headline("Staircase"))


def second_stage(options, data, rows):
    rng = np.random.default_rng(0)

    def blocks(X, y):
        """Sixteen noisy first-stage predictions over 121 frames, and 556 features."""
        errors = smooth_noise(rng, len(y), 17, memory=25)
        errors -= errors.mean(axis=0)
        predictions = y[:, None] + y.std() * (errors[:, :1] + 2 * errors[:, 1:])
        return [
            [Block(first, range(-60, 61)), Block(features[:, :556])]
            for first, features in zip(data.split(predictions), data.split(X), strict=True)
        ]

    train, test = blocks(data.X, data.y), FrameDesign(blocks(data.X_test, data.y_test))
    ours = measure(
        "affectlib",
        lambda: RVMRegressor(30).fit(FrameDesign(train), data.y),
        lambda model: data.agreement(model.predict(test)),
    )
    peer = measure(
        "built matrix and fastrvm",
        lambda: fastrvm(np.asarray(FrameDesign(train)), data.y, 30),
        lambda peer: data.agreement(peer["mean"] @ test.columns(peer["relevant_idx"].astype(int))),
        needs=(1 + FASTRVM_COPIES) * 8 * len(data.y) * test.shape[1],
    )
    yield Comparison(rows, [ours, peer], options.headline("OA second stage"))


SECTIONS = {
    "fit": Section(
        "One regression",
        "`RVMRegressor` on 1,538 columns. Ours has the default rules, and fastrvm the textbook's. "
        "`ARDRegression` is another algorithm: each of its 30 iterations updates every weight.",
        "Held-out CCC",
        with_data(fit),
    ),
    "sweep": Section(
        "Delay sweep",
        "`delay_sweep` over 16 delays at 30 steps, with a delay of 2.4 s planted. Our time "
        "includes predicting and scoring nine held-out recordings; fastrvm's is for fitting "
        "alone, on matrices that are already shifted. The last row is a bound: BLAS multiplying "
        "the matrix by the columns that the fits choose, as if they were known beforehand.",
        "CCC at 2.4 s",
        with_data(sweep),
    ),
    "staircase": Section(
        "Staircase",
        "`StaircaseRegressor` with 20 classes and 30 steps, against 19 fastrvm classifiers. Log "
        "loss is averaged over the thresholds at which fastrvm ran. Its bias is a column that "
        "competes for steps; ours is always in the model. So the two can choose different columns.",
        "Held-out log loss",
        with_data(staircase),
    ),
    "oa": Section(
        "Output-associative second stage",
        "30 steps on 16 predictions over 121 frames, plus 556 features: 2,492 columns. We fit the "
        "`FrameDesign` without building it.",
        "Held-out CCC",
        with_data(second_stage),
    ),
}
