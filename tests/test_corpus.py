import numpy as np
import pytest

from affectlib import Corpus, Recording
from affectlib.errors import DataError, MissingInputError


def recording(**changes):
    given = {"id": "a", "partition": "train", "rate": 2, "features": {"audio": np.zeros((4, 2))}}
    return Recording(**given | {"ratings": {"arousal": [0, 1, 2, 3]}} | changes)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"partition": "devel"}, "partition"),
        ({"gender": "f"}, "gender"),
        ({"rate": 0}, "rate"),
        ({"ratings": {"arousal": [0, 1]}}, "number of frames"),
        ({"ratings": {"arousal": [0, 1, np.nan, 3]}}, "NaN"),
        ({"features": {"audio": np.zeros(4)}}, "shape"),
        ({"features": {}, "ratings": {}}, "no frames"),
    ],
)
def test_a_bad_recording_is_named_with_its_cause(changes, cause):
    with pytest.raises(DataError, match=f"recording a: .*{cause}"):
        recording(**changes)


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        ({}, "unique"),
        ({"id": "b", "speaker": "a", "partition": "dev"}, "speaker a is in both"),
        ({"id": "b", "rate": 3}, "frames a second"),
    ],
)
def test_recordings_that_do_not_belong_together_are_refused(other, cause):
    with pytest.raises(DataError, match=cause):
        Corpus([recording(), recording(**other)])


def test_a_dimensions_own_features_take_precedence():
    both = recording(dimension_features={"valence": {"audio": np.ones((4, 3))}})
    assert both.features_for("audio", "arousal").shape == (4, 2)
    assert both.features_for("audio", "valence").shape == (4, 3)


def test_absent_inputs_say_what_is_needed():
    with pytest.raises(MissingInputError, match="needs test ratings"):
        recording(partition="test", ratings={}).rating("arousal")
    with pytest.raises(MissingInputError, match="needs ecg features"):
        recording().features_for("ecg", "arousal")
    with pytest.raises(MissingInputError, match="needs dev recordings"):
        Corpus([recording()]).partition("dev")
