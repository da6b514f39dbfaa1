"""The one way to evaluate a system: fit on some speakers, predict the others, and score."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from joblib import delayed

from affectlib.corpus import Corpus
from affectlib.errors import check_choice
from affectlib.folds import shared_stimuli, split
from affectlib.intervals import Score
from affectlib.interview import Interviews
from affectlib.metrics import ccc_score, classification_scores, regression_scores
from affectlib.system import Predictions, check_unseen, fit_clone
from affectlib.workers import parallel_for

__all__ = ["cross_predict", "evaluate", "fit_clone", "merge", "score", "split"]

PROTOCOLS = ("held-out", "paper")


def cross_predict(system: Any, corpus: Corpus | Interviews, cv: Any = None) -> Predictions:
    """Predict each held-out recording with a copy of ``system`` that never saw its speaker.

    Parameters
    ----------
    system : object with ``fit(corpus)`` and ``predict(corpus)``
        It is copied, not changed. It sees held-out labels only if it has ``protocol="paper"``.
    corpus : Corpus or Interviews
    cv : None, "test", int or scikit-learn splitter
        ``None`` trains on train and predicts dev. ``"test"`` trains on train and dev, and
        predicts test. A number deals the train and dev speakers into that many folds. A splitter
        is given their labels, and the speakers as groups. Folds also hold out shared stimuli.

    Returns
    -------
    dict
        For recordings, ``predictions[dimension][id]`` has shape (n_frames,). For interviews,
        ``predictions["depressed"][id]`` is the decision.
    """
    return cross_predict_each(lambda *fold: [fit_clone(system, *fold)], corpus, cv)[0]


def cross_predict_each(
    fit_systems: Callable[[Any, Any], Sequence[Any]],
    corpus: Any,
    cv: Any = None,
    predict: Callable[[Sequence[Any], Any], list[Predictions]] | None = None,
) -> list[Predictions]:
    """Like `cross_predict`, for the systems that ``fit_systems(train, held_out)`` fits together.

    If they can share the work of predicting, ``predict(systems, held_out)`` does it for them all.
    """

    def predict_fold(train: Any, held_out: Any) -> list[Predictions]:
        systems = fit_systems(train, held_out)
        check_unseen(systems, held_out)
        return predict(systems, held_out) if predict else [s.predict(held_out) for s in systems]

    splits = split(corpus, cv)
    folds = parallel_for(len(splits))(delayed(predict_fold)(*fold) for fold in splits)
    return [merge(parts) for parts in zip(*folds, strict=True)]


def score(predictions: Predictions, corpus: Corpus | Interviews) -> dict[Any, Score]:
    """Score predictions against the labels in ``corpus``, with intervals.

    Returns
    -------
    dict
        For recordings, each dimension's pooled CCC. For interviews, `classification_scores`,
        and `regression_scores` too if the system estimates the questionnaire's total.
    """
    if isinstance(corpus, Interviews):
        return _interview_scores(predictions, corpus)
    return {name: _rating_score(name, traces, corpus) for name, traces in predictions.items()}


def evaluate(system: Any, corpus: Corpus | Interviews, cv: Any = None) -> dict[Any, Score]:
    """Return the `score` of `cross_predict`."""
    return score(cross_predict(system, corpus, cv), corpus)


def merge(parts: Iterable[Predictions]) -> Predictions:
    """Join predictions of different recordings or dimensions."""
    merged: Predictions = {}
    for part in parts:
        for dimension, traces in part.items():
            merged.setdefault(dimension, {}).update(traces)
    return merged


def tuning_corpus(protocol: str, dev: Any) -> Any:
    """Return the scored recordings that ``protocol`` lets a system tune on, or None."""
    check_choice("protocol", protocol, PROTOCOLS)
    if protocol == "held-out":
        return None
    if dev is None:
        raise ValueError("protocol='paper' tunes on the scored labels: call fit(train, dev=dev)")
    if any(item.partition == "test" for item in dev):
        raise ValueError("protocol='paper' tunes on dev, never on test: fix the settings first")
    return dev


def _rating_score(dimension: str, traces: dict[str, Any], corpus: Corpus) -> Score:
    scored = corpus.where(lambda r: r.id in traces, "the recordings that were predicted")
    result = ccc_score(
        [r.rating(dimension) for r in scored],
        [traces[r.id] for r in scored],
        [r.speaker for r in scored],
        [r.stimulus or r.speaker for r in scored],
    )
    if shared := shared_stimuli(scored, corpus):
        count = "1 stimulus is" if len(shared) == 1 else f"{len(shared)} stimuli are"
        caution = f"{count} in both the training and the scored data, which can inflate the score"
        return replace(result, caution=caution)
    return result


def _interview_scores(predictions: Predictions, corpus: Interviews) -> dict[Any, Score]:
    called = predictions["depressed"]
    scored = corpus.where(lambda i: i.id in called, "an interview with enough data to decide on")
    speakers = [interview.speaker for interview in scored]
    scores: dict[Any, Score] = {}
    scores |= classification_scores(scored.labels(), [called[id] for id in scored.ids], speakers)
    if "estimate" in predictions and all(interview.score is not None for interview in scored):
        estimates = [predictions["estimate"][id] for id in scored.ids]
        scores |= regression_scores(scored.scores(), estimates, speakers)
    if undecided := [id for id in predictions.get("score", ()) if id not in called]:
        caution = f"left out, with nothing to vote on: {', '.join(undecided)}"
        return {measure: replace(result, caution=caution) for measure, result in scores.items()}
    return scores
