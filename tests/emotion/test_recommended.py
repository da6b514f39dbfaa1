import pickle
from dataclasses import replace

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d

from affectlib import Corpus
from affectlib.corpus import Recording
from affectlib.emotion import Recommended
from affectlib.emotion.recommended import context_of
from affectlib.errors import DataError, MissingInputError
from affectlib.evaluation import score


def lagging(rate=2.0, lag=3.0, n_columns=3, seconds=100):
    """Ratings that copy the first feature ``lag`` seconds late, on a scale of their own."""
    rng, late = np.random.default_rng(0), round(lag * rate)
    recordings = []
    for number in range(8):
        noise = rng.normal(size=(round(seconds * rate) + late + number, n_columns))
        x = gaussian_filter1d(noise, rate, axis=0)
        x[:, 3:] += 3 * x[:, :1]
        recordings.append(
            Recording(
                f"r{number}",
                "train" if number < 6 else "dev",
                rate,
                {"audio": x[late:]},
                {"mood": 50 + 20 * x[: len(x) - late, 0]},
                columns={"audio": tuple(map(str, range(n_columns)))},
            )
        )
    return Corpus(recordings)


@pytest.mark.parametrize(
    "design", [{"rate": 1.0}, {"rate": 25.0}, {"lag": 0.0}, {"n_columns": 140, "seconds": 40}]
)
def test_it_finds_the_delay_and_the_scale_by_itself(design):
    corpus = lagging(**design)
    system = Recommended().fit(corpus.partition("train"))
    assert system.delay_["mood"] == pytest.approx(design.get("lag", 3.0), abs=0.6)
    floor = 0.4 if "n_columns" in design else 0.9
    assert score(system.predict(corpus.partition("dev")), corpus)["mood"].value > floor


def test_predictions_need_no_ratings_and_match_columns_by_name():
    corpus = lagging()
    system, dev = Recommended().fit(corpus.partition("train")), corpus.partition("dev")
    turned = replace(
        dev[0],
        ratings={},
        features={"audio": dev[0].features["audio"][:, ::-1]},
        columns={"audio": ("2", "1", "0")},
    )
    again = pickle.loads(pickle.dumps(system)).predict(Corpus([turned]))
    np.testing.assert_allclose(again["mood"]["r6"], system.predict(dev)["mood"]["r6"])


def test_what_it_cannot_do_is_named():
    corpus = lagging()
    with pytest.raises(MissingInputError, match="two speakers"):
        Recommended().fit(Corpus([corpus[0]]))
    with pytest.raises(DataError, match="fitted at 2 frames"):
        Recommended().fit(corpus).predict(lagging(rate=1.0))


def test_the_average_of_the_past_is_a_leaky_sum_from_zero():
    x = np.random.default_rng(0).normal(size=(30, 1))
    keep, level, literal = np.exp(-1 / 2), 0.0, []
    for value in x[:, 0]:
        literal.append(level := keep * level + (1 - keep) * value)
    np.testing.assert_allclose(context_of(x, rate=2.0)[:, 2], literal)
