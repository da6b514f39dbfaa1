from .book import BuildOptions, build_book
from .errors import BuildError

__all__ = ["BuildError", "BuildOptions", "build_book"]
