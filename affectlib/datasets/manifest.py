"""What is known about each corpus: its files, shapes, licence and faults."""

import functools
import tomllib
from typing import Any

from affectlib.resources import MANIFESTS


@functools.cache
def manifest(name: str) -> dict[str, Any]:
    """Return the contents of ``data_manifest/<name>.toml``. Treat them as read-only."""
    return tomllib.loads((MANIFESTS / f"{name}.toml").read_text(encoding="utf-8"))
