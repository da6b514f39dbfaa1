import ast
from pathlib import Path

import affectlib

PACKAGE = Path(affectlib.__file__).parent
# A part imports only from the lines below its own.
LAYERS = [
    "__init__ __main__",
    "cli",
    "build prediction",
    "check report",
    "emotion depression",
    "datasets tuning",
    "evaluation features rvm",
    "folds system",
    "interview metrics",
    "corpus intervals settings",
    "cache errors progress resources workers",
]
DEPTH = {part: depth for depth, layer in enumerate(LAYERS) for part in layer.split()}


def imported_parts(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            names = ((prefix + alias.name).split(".") for alias in node.names)
            yield from (name[1] for name in names if name[0] == "affectlib" and name[1:])


def test_imports_point_one_way():
    edges = {
        (path.relative_to(PACKAGE).parts[0].removesuffix(".py"), imported)
        for path in PACKAGE.rglob("*.py")
        if "_book" not in path.parts and path != PACKAGE / "datasets" / "daic.py"  # it only exports
        for imported in imported_parts(path)
    }
    assert ("emotion", "rvm") in edges
    assert not {(a, b) for a, b in edges if a != b and DEPTH[a] >= DEPTH[b]}
