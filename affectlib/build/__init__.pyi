from .book import BuildOptions, build_book
from .errors import BuildError
from .standalone import copy_notebooks

__all__ = ["BuildError", "BuildOptions", "build_book", "copy_notebooks"]
