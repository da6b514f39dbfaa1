"""One line on the terminal: how far the chapters have come, and the time left."""

import contextlib
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping
from pathlib import Path

from tqdm import tqdm


class Progress:
    """Chapters with their relative ``costs``, and the share of each one's cells that is done."""

    def __init__(self, costs: Mapping[str, float]) -> None:
        self.shares: dict[str, float] = {}
        self._costs = costs
        self._start = time.monotonic()
        self._statuses = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)

    def status_file(self, chapter: str) -> Path:
        """Return the file in which a chapter's long loops say how far they are."""
        return Path(self._statuses.name, chapter)

    def __str__(self) -> str:
        done = sum(self._costs[name] * share for name, share in self.shares.copy().items())
        if (share := done / sum(self._costs.values())) < 0.02:
            return "starting"
        left = (time.monotonic() - self._start) * (1 - share) / share
        return f"{share:.0%} done, about {tqdm.format_interval(left)} left"

    @contextlib.contextmanager
    def shown(self) -> Iterator[None]:
        """Draw the line each second, if there is a terminal."""
        over = threading.Event()

        def draw() -> None:
            while not over.wait(1):
                running = [name for name, share in self.shares.copy().items() if share < 1]
                line.set_description_str(" | ".join([str(self), *map(self._status, running)]))

        with self._statuses, tqdm(bar_format="{elapsed} {desc}", leave=False, disable=None) as line:
            drawing = threading.Thread(target=draw)
            drawing.start()
            try:
                yield
            finally:
                over.set()
                drawing.join()

    def _status(self, chapter: str) -> str:
        file = self.status_file(chapter)
        return f"{chapter} {file.read_text('utf-8') if file.exists() else ''}".strip()
