"""What the API page shows of a class's members."""

import inspect
import re

from sphinx.application import Sphinx

_ROUTING = re.compile(r"set_\w+_request|get_metadata_routing")
_ROLE = re.compile(r":\w+:`([^`<]+?)(?: <[^`]+>)?`")


def skip_member(app: Sphinx, kind: str, name: str, member: object, *_: object) -> bool | None:
    """Keep every public method, but not scikit-learn's routing or a named tuple's bare fields."""
    if _ROUTING.fullmatch(name) or str(member.__doc__).startswith("Alias for field"):
        return True
    is_public_method = kind == "class" and inspect.isfunction(member) and name[0] != "_"
    return False if is_public_method else None


def adapt_docstring(
    app: Sphinx, kind: str, name: str, member: object, options: object, lines: list[str]
) -> None:
    """Adapt a member's docstring in place, before Napoleon reads it."""
    if not lines:
        return
    if kind == "method" and member.__module__.startswith("sklearn"):
        # The rest links into scikit-learn's own manual.
        lines[:] = [_ROLE.sub(r"\1", lines[0]) + " Inherited from scikit-learn.", ""]
    elif kind == "property":
        lines[0] = f": {lines[0]}"  # Napoleon takes all before the first colon for a type
