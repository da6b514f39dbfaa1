import csv
import shutil
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from IPython.display import display
from scipy import stats

from affectlib import report
from affectlib.corpus import Source
from affectlib.intervals import bootstrap
from affectlib.report import claims
from tests.report.samples import FORREST, RECOLA, SIMULATED, filled, score

CLAIM = claims.load_claims()["delay-helps"]
FOR, AGAINST, UNCLEAR = (0.01, 0.2), (-0.2, -0.01), (-0.1, 0.3)


def evidence(source, *intervals):
    return [claims.Evidence(CLAIM.id, "", source, "", 0.1, *ends) for ends in intervals]


@pytest.mark.parametrize(
    ("intervals", "verdict"),
    [
        ([], claims.NOT_TESTABLE),
        ([FOR, FOR], claims.SUPPORTED),
        ([FOR, FOR, UNCLEAR], claims.SUPPORTED),
        ([FOR, UNCLEAR], claims.INCONCLUSIVE),
        ([FOR, FOR, FOR, AGAINST], claims.INCONCLUSIVE),
        ([AGAINST, AGAINST, UNCLEAR], claims.CONTRADICTED),
        ([(0.0, 0.2)], claims.INCONCLUSIVE),
        ([(0.0, 0.0)], claims.INCONCLUSIVE),
        ([(None, None)], claims.INCONCLUSIVE),
    ],
)
def test_verdict(intervals, verdict):
    assert claims.judge(CLAIM, evidence(RECOLA, *intervals)).verdict == verdict


@pytest.mark.parametrize(
    ("interval", "verdict"),
    [
        ((-0.04, -0.01), claims.SUPPORTED),
        ((-0.06, 0.1), claims.INCONCLUSIVE),
        ((-0.2, -0.06), claims.CONTRADICTED),
    ],
)
def test_margin(interval, verdict):
    assert claims.judge(replace(CLAIM, margin=0.05), evidence(RECOLA, interval)).verdict == verdict


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.sampled_from([FOR, AGAINST, UNCLEAR]), max_size=6))
def test_only_the_papers_corpus_gives_a_verdict(intervals):
    others = [SIMULATED, FORREST, Source("RECOLA", "own"), Source("DAIC-WOZ", "licensed", "2015")]
    elsewhere = [item for source in others for item in evidence(source, *intervals)]
    assert claims.judge(CLAIM, elsewhere).verdict == claims.NOT_TESTABLE
    assert claims.judge(CLAIM, elsewhere + evidence(RECOLA, FOR)).verdict == claims.SUPPORTED
    assert not claims.judge(CLAIM, evidence(SIMULATED, *intervals)).analogues


def test_another_release_is_marked_and_yields_to_the_papers():
    later = evidence(replace(RECOLA, release="2016"), AGAINST)
    entry = claims.judge(CLAIM, later)
    assert (entry.verdict, entry.departure) == (claims.CONTRADICTED, "not the paper's release")
    entry = claims.judge(CLAIM, later + evidence(RECOLA, FOR))
    assert (entry.verdict, entry.departure) == (claims.SUPPORTED, "")


def test_an_analogue_echoes_the_papers_conclusion():
    assert claims.judge(CLAIM, evidence(FORREST, FOR)).echoed
    assert not claims.judge(CLAIM, evidence(FORREST, UNCLEAR)).echoed
    assert not claims.judge(replace(CLAIM, rejected=True), evidence(FORREST, FOR)).echoed


@pytest.mark.parametrize(
    ("id", "sides", "borne_out"),
    [
        ("delay-helps", [1, 1, 1, 1], True),
        ("oa-staircase-beats-oa-rvm", [-1, -1, 0, 1], False),
        ("video-vtc-beats-raw", [1, 1, 1, -1], True),
        ("rvm-beats-svr", [1, 1], True),
        ("compare-beats-egemaps", [1], True),
        ("valence-delay-shorter", [1], True),
        ("gender-helps-depression", [1], True),
        ("change-frames-help-valence", [1], True),
        ("tokens-beat-vtc", [1, 1, 1, 0, 1], True),
        ("gender-helps-emotion", [-1, -1], True),
        ("audio-suffices-for-arousal", [], False),
    ],
)
def test_what_the_published_tables_support(id, sides, borne_out):
    claim = claims.load_claims()[id]
    assert (claim.published_sides, claim.borne_out) == (sides, borne_out)


def test_every_pair_names_published_cells():
    pairs = [pair for claim in claims.load_claims().values() for pair in claim.pairs + claim.others]
    assert all(0 < cell.value <= 4 for pair in pairs for cell in pair)
    assert claims.Cell(2016, 1, "SCF", "VTC F1").value == pytest.approx((0.50 + 0.74) / 2)


@pytest.mark.parametrize(
    ("source", "verdicts"),
    [
        (RECOLA, {"delay-helps": "contradicted", "entries-beat-baseline": "supported"}),
        (SIMULATED, {}),
    ],
)
def test_ledger_from_notebooks(shown, notebook, source, verdicts):
    outputs = shown(report.evidence, "delay-helps", "arousal", score(-0.2), source)
    outputs += shown(report.evidence, "delay-helps", "arousal", score(0.2), FORREST)
    outputs += shown(display, filled(2015, 10, source, value=score(0.6)))
    ledger = claims.ledger([notebook(outputs)])
    assert {e.claim.id: e.verdict for e in ledger if e.verdict != claims.NOT_TESTABLE} == verdicts
    assert ledger[0].analogues["forrest"].evidence[0][4:7] == (0.2, 0.1, 0.3)


@pytest.mark.parametrize(
    ("interval", "outcome"),
    [
        (FOR, claims.SUPPORTED),
        (AGAINST, claims.CONTRADICTED),
        ((-0.02, 0.029), claims.NEGLIGIBLE),
        ((-0.02, 0.031), claims.TOO_LITTLE_DATA),
        ((None, None), claims.TOO_LITTLE_DATA),
    ],
)
def test_a_small_effect_is_told_from_too_little_data(interval, outcome):
    (item,) = evidence(FORREST, interval)
    assert CLAIM.outcome(item) == outcome
    assert CLAIM.outcome(item._replace(informative=False)) == claims.TOO_LITTLE_DATA


def test_a_hedged_claim_may_have_exceptions():
    mostly = evidence(RECOLA, FOR, FOR, AGAINST)
    assert claims.judge(replace(CLAIM, hedged=True), mostly).verdict == claims.SUPPORTED


@pytest.mark.parametrize(
    ("id", "case", "source"),
    [
        ("tokens-beat-vtc", "sadness, MFCC", Source("emodb", "open")),
        ("rvm-beats-svr", "arousal: RVM minus SVR, after", RECOLA),
        ("gender-helps-depression", "mean F1, test", Source("DAIC-WOZ", "licensed", "2016")),
    ],
)
def test_what_the_authors_did_not_claim_is_not_held_against_them(id, case, source):
    item = claims.Evidence(id, case, source, "", -0.1, *AGAINST)
    entry = claims.judge(claims.load_claims()[id], [item])
    assert (entry.evidence, entry.apart) == ([], (item,))


def test_a_strict_interval_of_a_mean_is_students():
    values = np.random.default_rng(0).normal(size=12)
    sums = np.column_stack([values, np.ones(12)])
    mean = claims.strict(bootstrap(lambda t: t[..., 0] / t[..., 1], sums, list("abcdefghijkl")))
    expected = stats.ttest_1samp(values, 0).confidence_interval(0.995)
    assert mean.high - mean.low == pytest.approx(expected.high - expected.low, rel=0.05)


def test_claims_csv_favours_the_paper_and_counts_a_copied_chapter_once(shown, notebook, tmp_path):
    outputs = shown(report.evidence, "delay-helps", "arousal", score(0.2), FORREST)
    outputs += shown(report.evidence, "delay-helps", "arousal", score(0.2), SIMULATED)
    outputs += shown(report.evidence, "gender-helps-emotion", "valence", score(-0.2), FORREST)
    chapter = notebook(outputs)
    copy = shutil.copy(chapter, chapter.with_stem(f"{chapter.stem}-Copy1"))
    claims.write_claims([copy, chapter], tmp_path / "claims.csv")
    assert list(csv.reader((tmp_path / "claims.csv").read_text().splitlines())) == [
        ["claim", "corpus", "dimension", "difference", "low", "high", "outcome"],
        ["delay-helps", "forrest", "arousal", "0.2", "0.1", "0.3", "supported"],
        ["gender-helps-emotion", "forrest", "valence", "0.2", "0.1", "0.3", "supported"],
    ]


@pytest.mark.parametrize(
    ("first", "second", "standing"),
    [
        ([FOR, UNCLEAR], [FOR], claims.HOLDS),
        ([FOR, FOR], [UNCLEAR], claims.HOLDS_ONCE),
        ([FOR], [FOR, AGAINST], claims.MIXED),
        ([UNCLEAR], [AGAINST], claims.CONTRADICTED),
        ([(-0.01, 0.01)] * 2, [UNCLEAR], claims.NEGLIGIBLE),
        ([(-0.01, 0.01)], [UNCLEAR], claims.TOO_LITTLE_DATA),
        ([], [], claims.UNTESTED),
    ],
)
def test_standing_rests_on_the_open_corpora(first, second, standing):
    found = evidence(FORREST, *first) + evidence(Source("tension", "open"), *second)
    assert claims.judge(CLAIM, found + evidence(Source(), AGAINST)).standing == standing
