"""Where the book's sources and manifests are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
_SHIPPED = _PACKAGE / "_book"

#: Holds ``notebooks/``, ``book/`` and ``data_manifest/``: the wheel's copy, or the checkout.
BOOK_ROOT = _SHIPPED if _SHIPPED.is_dir() else _PACKAGE.parent
MANIFESTS = BOOK_ROOT / "data_manifest"
