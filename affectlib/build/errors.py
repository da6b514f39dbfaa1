"""What can stop a build."""

import re


def plain(text: str) -> str:
    """Remove a terminal's colour codes."""
    return re.sub(r"\x1b\[[0-9;]*m", "", text)


class BuildError(RuntimeError):
    """The book cannot be built. The message is short, and meant for the user."""


class ChapterError(BuildError):
    """A notebook failed. ``kind`` is the exception's name, and ``details`` its traceback."""

    def __init__(self, chapter: str, kind: str, cause: str, details: str = "") -> None:
        super().__init__(f"chapter {chapter} failed: {kind}: {cause}")
        self.kind = kind
        self.details = details
