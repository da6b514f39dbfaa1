import os

import psutil
import pytest
from joblib import Parallel, delayed, parallel_config

from affectlib.cache import cached
from affectlib.errors import MissingInputError
from affectlib.features.parallel import extract_all


@cached()
def _double(number):
    if number < 0:
        raise MissingInputError("audio")
    return 2 * number


def test_stored_and_new_results_keep_their_order():
    _double(2)
    assert extract_all(_double, [(3,), (2,), (0,)], "numbers") == [6, 4, 0]


def test_a_missing_input_is_raised_and_spares_the_workers():
    with parallel_config("loky", n_jobs=2):
        (worker,) = Parallel()([delayed(os.getpid)()])
        with pytest.raises(MissingInputError, match=r"^needs audio$"):
            extract_all(_double, [(-1,), (-2,)], "numbers")
    assert psutil.pid_exists(worker)
