"""Set-up for tests and notebooks: a scratch cache, the open data, and no skipping in CI."""

import contextlib
import functools
import os
import shutil
import tempfile

import pytest

from affectlib.cache import cache_dir


def pytest_configure(config):
    os.environ.pop("MPLBACKEND", None)  # as in a build, or figures vanish from the notebooks
    # Set before collection, so that imports and child processes see it too.
    # Workers of pytest-xdist inherit the folder, and share its entries.
    if not hasattr(config, "workerinput"):
        scratch = tempfile.mkdtemp(prefix="affectlib-tests-")
        downloads = cache_dir() / "open-data"  # these alone are kept between runs
        downloads.mkdir(parents=True, exist_ok=True)
        with contextlib.suppress(OSError):  # Windows may forbid links
            os.symlink(downloads, os.path.join(scratch, "open-data"))
        os.environ["AFFECTLIB_CACHE"] = scratch
        config.add_cleanup(lambda: shutil.rmtree(scratch, ignore_errors=True))


@functools.cache
def _why_no_open_data():
    from affectlib import datasets

    try:
        datasets.fetch()
    except datasets.OpenDataUnavailableError as error:
        return str(error)
    return None


@pytest.fixture(scope="session")
def open_data():
    """Fetch the open data, or skip with the reason."""
    if reason := _why_no_open_data():
        pytest.skip(reason)


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """Skip the open-data notebooks without their data."""
    cells = [item for item in items if item.path.suffix == ".ipynb"]
    if not cells:
        return
    from affectlib.build.chapters import find_chapters

    needy = {chapter.stored for chapter in find_chapters() if chapter.uses_open_data}
    for cell in cells:
        if cell.path in needy and (reason := _why_no_open_data()):
            cell.add_marker(pytest.mark.skip(reason=reason))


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
