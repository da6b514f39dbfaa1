from .errors import BuildError

__all__ = ["BuildError"]
