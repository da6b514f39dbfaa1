import json

import joblib
import matplotlib as mpl
import pytest
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output

from affectlib import report


@pytest.fixture(autouse=True)
def _restore_configuration():
    """Undo what report.start sets for the whole process."""
    with joblib.parallel_config(), mpl.rc_context():
        yield
        report.start()


@pytest.fixture(scope="module")
def shell(tmp_path_factory):
    yield InteractiveShell.instance(ipython_dir=str(tmp_path_factory.mktemp("ipython")))
    InteractiveShell.clear_instance()


@pytest.fixture
def shown(shell):
    """Call a function, and return its outputs as a notebook would store them."""

    def capture(function, *args, **kwargs):
        with capture_output(stdout=False, stderr=False) as captured:
            function(*args, **kwargs)
        return [{"data": output.data, "metadata": output.metadata} for output in captured.outputs]

    return capture


@pytest.fixture
def notebook(tmp_path):
    """Write a notebook whose one cell has the given outputs."""

    def write(outputs, name="01_toy", tags=()):
        path = tmp_path / f"{name}.ipynb"
        cell = {"cell_type": "code", "metadata": {"tags": list(tags)}, "outputs": outputs}
        path.write_text(json.dumps({"cells": [cell]}), encoding="utf-8")
        return path

    return write
