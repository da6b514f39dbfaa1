"""Shared set-up: a scratch cache, the open data, and no skipping in CI."""

import os
import shutil
import tempfile

import pytest


def pytest_configure(config):
    # Set before collection, so that imports and child processes see it too.
    # Workers of pytest-xdist inherit the folder, and share its entries.
    if not hasattr(config, "workerinput"):
        scratch = tempfile.mkdtemp(prefix="affectlib-tests-")
        os.environ["AFFECTLIB_CACHE"] = scratch
        config.add_cleanup(lambda: shutil.rmtree(scratch, ignore_errors=True))


@pytest.fixture(scope="session")
def open_data():
    """Fetch the open data, or skip with the reason."""
    from affectlib import datasets

    try:
        datasets.fetch()
    except datasets.OpenDataUnavailableError as error:
        pytest.skip(str(error))


def _fail_skip_in_ci(report):
    if report.skipped and not hasattr(report, "wasxfail") and os.environ.get("CI") == "true":
        report.outcome = "failed"
        report.longrepr = f"Nothing may skip in CI. {report.longrepr[2]}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _fail_skip_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _fail_skip_in_ci((yield))
