from .book import build_book
from .copies import copy_notebooks
from .errors import BuildError
from .options import BuildOptions

__all__ = ["BuildError", "BuildOptions", "build_book", "copy_notebooks"]
