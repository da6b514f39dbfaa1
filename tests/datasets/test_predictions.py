import numpy as np
import pytest

from affectlib import Corpus, Recording
from affectlib.datasets import write_predictions

CORPUS = Corpus([Recording(id, "test", 25, {"x": np.ones((2, 1))}) for id in ("test_1", "../up")])


def test_the_gold_standards_format_with_nine_header_lines(tmp_path):
    (path,) = write_predictions({"arousal": {"test_1": np.array([0.5, -1 / 3])}}, CORPUS, tmp_path)
    assert path == tmp_path / "arousal" / "test_1.arff"
    assert path.read_text() == (
        "@relation GOLDSTANDARD\n\n@attribute Instance_name string\n@attribute frameTime numeric\n"
        "@attribute GoldStandard numeric\n\n\n@data\n\ntest_1,0,0.5\ntest_1,0.04,-0.333333\n"
    )


@pytest.mark.parametrize("traces", [{"test_1": [1]}, {"test_1": [1, np.nan]}, {"../up": [1, 2]}])
def test_bad_traces_and_names_are_refused(tmp_path, traces):
    with pytest.raises(ValueError, match=r"finite|plain file names"):
        write_predictions({"arousal": traces}, CORPUS, tmp_path)
