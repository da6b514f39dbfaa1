"""Whole commands: the book, a licence holder's tables on simulated copies, and labelling."""

import math
import os
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import soundfile

from affectlib.datasets import write_simulated
from affectlib.datasets.daic import write_daic
from tests.benchmarks.harness import Comparison, Result, Section
from tests.prediction.speakers import speak, write_rated_speech

RELEASE, ROOT = "9c8a7c5", Path(__file__).parents[2]
SHARE = 0.1  # of the interviews


def install_release(folder):
    """Install 0.2.0 with its own pins, and return its Python."""
    subprocess.run(["git", "archive", "-o", folder / "source.tar", RELEASE], cwd=ROOT, check=True)
    shutil.unpack_archive(folder / "source.tar", folder / "source")
    subprocess.run([sys.executable, "-m", "venv", folder / "env"], check=True)
    python = folder / "env" / "bin" / "python"
    install = [python, "-m", "pip", "install", "-q", "-c", "requirements.txt", ".[audio]"]
    subprocess.run(install, cwd=folder / "source", check=True)
    return python


def cold_command(name, python, arguments):
    """Time ``affectlib`` once with an empty cache. The memory is that of all its processes."""
    with TemporaryDirectory() as folder:
        environment = os.environ | {"AFFECTLIB_CACHE": f"{folder}/cache", "PYTHONPATH": ""}
        command = [python, "-m", "affectlib", *arguments, "--out", "out"]
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(command, cwd=folder, env=environment, stdout=sys.stderr)
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                uses = [member.memory_full_info() for member in family]
                peak = max(peak, sum(getattr(use, "pss", use.rss) for use in uses))
            with suppress(psutil.TimeoutExpired):
                process.wait(2)
        if process.returncode:
            return Result(name, note="failed")
        return Result(name, time.perf_counter() - start, peak / 1e6 or math.nan)


def beside_release(label, folder, arguments):
    pythons = {"affectlib": sys.executable, "0.2.0": install_release(folder)}
    results = [cold_command(name, path, ["build", *arguments]) for name, path in pythons.items()]
    return Comparison(label, results)


def book(options):
    yield Comparison(
        "Simulated and open data", [cold_command("affectlib", sys.executable, ["build"])]
    )


def emotion(options):
    with TemporaryDirectory() as name:
        folder, arguments = Path(name), []
        for layout in "recola-2015", "recola-2016":
            write_simulated(layout, folder / layout, size="full")
            arguments += ["--emotion-corpus", folder / layout]
        arguments += ["--genders", folder / layout / "genders.csv"]
        chapters = map(str, range(4, 11))
        yield beside_release(
            "Both simulated RECOLA releases", folder, [*arguments, "--only", *chapters]
        )


def depression(options):
    with TemporaryDirectory() as name:
        folder = Path(name)
        write_daic(folder / "daic", "full", fraction=SHARE)
        arguments = ["--depression-corpus", folder / "daic", "--only", "11", "12", "13"]
        yield beside_release(f"{SHARE:.0%} of simulated DAIC-WOZ", folder, arguments)


def labelling(options):
    for hours in (1, 10):
        with TemporaryDirectory() as name:
            corpus = write_rated_speech(Path(name, "corpus"), 12 * hours, 300, frame_rate=25)
            soundfile.write(new := Path(name, "new.wav"), speak(999, 300)[0], 16_000)
            result = cold_command("affectlib", sys.executable, ["predict", corpus, new])
            yield Comparison(f"{hours} h of rated speech", [result])


SECTIONS = {
    "book": Section(
        "The whole book",
        "`affectlib build`, once, with an empty cache and a local mirror of the open data.",
        "",
        book,
        sizes=("papers",),
        slow=True,
    ),
    "emotion-tables": Section(
        "Emotion tables",
        "`affectlib build` for chapters 4 to 10 at full size, once, cold, with default options.",
        "",
        emotion,
        sizes=("papers",),
        slow=True,
    ),
    "depression-tables": Section(
        "Depression tables",
        "The same for chapters 11 to 13. Release 0.2.0 reads one landmark window in three.",
        "",
        depression,
        sizes=("papers",),
        slow=True,
    ),
    "labelling": Section(
        "Labelling",
        "`affectlib predict` for one new recording, once, with an empty cache and eGeMAPS. Each "
        "speaker has five minutes of synthetic speech, rated at 25 Hz on two dimensions.",
        "",
        labelling,
        sizes=("papers",),
        slow=True,
    ),
}
