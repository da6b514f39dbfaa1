"""The book as a user gets it: built by an installed wheel, away from the checkout."""

import os
import subprocess
import sys

import pytest

from affectlib.resources import BOOK_ROOT

SOURCES = sorted([*BOOK_ROOT.glob("notebooks/*.ipynb"), *BOOK_ROOT.glob("book/**/*.md")])


@pytest.fixture(params=SOURCES, ids=lambda source: source.stem)
def page_name(request):
    """Each page's path within the built book."""
    return request.param.relative_to(BOOK_ROOT).with_suffix(".html").as_posix()


def _pip(*arguments):
    """Run pip offline. The dependencies, and the build back end, are this environment's."""
    offline = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir"]
    subprocess.run([sys.executable, "-m", "pip", *arguments, *offline], check=True)


@pytest.fixture(scope="session")
def wheel_install(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    _pip("wheel", BOOK_ROOT, "--wheel-dir", folder)
    _pip("install", *folder.glob("*.whl"), "--no-compile", "--target", folder / "site")
    return folder / "site"


@pytest.fixture(scope="session")
def git_install(tmp_path_factory):
    """An install from the URL of a new repository that holds the work tree as it is now."""
    folder = tmp_path_factory.mktemp("git")
    repository = folder / "affectlib.git"
    subprocess.run(["git", "init", "--quiet", "--bare", repository], check=True)
    git = ["git", f"--git-dir={repository}", f"--work-tree={BOOK_ROOT}"]
    git += ["-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=false"]
    shipped = ["affectlib", "book", "data_manifest", "notebooks", "*.yml", "*.toml", "*.md"]
    subprocess.run([*git, "add", *shipped, "LICENSE", ".gitignore"], cwd=BOOK_ROOT, check=True)
    subprocess.run([*git, "commit", "--quiet", "-m", "Snapshot"], check=True)
    _pip("install", f"git+{repository.as_uri()}", "--no-compile", "--target", folder / "site")
    return folder / "site"


@pytest.fixture(scope="session")
def installed_python(wheel_install, tmp_path_factory):
    """Run Python with the installed package, in an empty folder, and return what it prints."""
    folder = tmp_path_factory.mktemp("elsewhere")
    environment = {**os.environ, "PYTHONPATH": str(wheel_install)}

    def run(*arguments):
        command = [sys.executable, *arguments]
        return subprocess.check_output(command, cwd=folder, env=environment, text=True)

    return run


@pytest.fixture(scope="session")
def built(installed_python, tmp_path_factory):
    """The output folder of a build that runs two chapters on a corpus on disk, with another seed.

    nbval has already run the others, so they are rendered from their stored outputs.
    """
    folder = tmp_path_factory.mktemp("built")
    corpus, out = folder / "my corpus", folder / "my book"
    installed_python("-m", "affectlib", "simulate", "recola-2015", corpus, "--seed", "1")
    options = ["--emotion-corpus", corpus, "--seed", "1", "--only", "02", "04", "--out", out]
    printed = installed_python("-m", "affectlib", "build", *options)
    assert printed.splitlines()[-1] == str(out / "html" / "index.html")
    return out
