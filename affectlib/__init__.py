"""Continuous emotion prediction and depression classification, after Huang et al."""

import lazy_loader

# Names load on first use, from the list in __init__.pyi, so the command starts quickly.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
