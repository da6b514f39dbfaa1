"""Show how far a long loop has come, without writing in a notebook."""

import os
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from tqdm import tqdm

#: Names the file that the build reads. Outside a build it is not set.
STATUS_VARIABLE = "AFFECTLIB_STATUS"


def counted[T](items: Iterable[T], total: int, what: str) -> Iterator[T]:
    """Yield the items. Meanwhile a build shows a line such as ``interviews 12/142, 20:31 left``.

    Outside a build, a terminal shows a bar.
    """
    if STATUS_VARIABLE not in os.environ:
        yield from tqdm(items, what, total, leave=False, disable=None, delay=1)
        return
    status = Path(os.environ[STATUS_VARIABLE])
    start = time.monotonic()
    for done, item in enumerate(items, 1):
        left = tqdm.format_interval((time.monotonic() - start) * (total - done) / done)
        text = f"{what} {done}/{total}, {left} left" if done < total else ""
        status.write_text(text, encoding="utf-8")
        yield item
