"""A tiny book with the real configuration, for testing the build itself."""

import shutil
import textwrap

from nbformat.v4 import new_output

from affectlib.build.chapters import Chapter, write_notebook
from affectlib.resources import BOOK_ROOT


def add_chapter(root, name, code="print(options)", tags=()):
    """Write a chapter, with a stored notebook whose last ordinary cell printed "stored"."""
    script = root / "notebooks" / f"{name}.py"
    script.parent.mkdir(parents=True, exist_ok=True)
    tags = ", ".join(f'"{tag}"' for tag in ("parameters", *tags))
    cells = [
        f"# %% [markdown]\n# # Chapter {name}\n#\n# Opening words.",
        f"# %% tags=[{tags}]\noptions = {{}}",
        f"# %%\n{textwrap.dedent(code).strip()}",
        "# %% [markdown]\n# An exercise.",
        '# %% [markdown] tags=["solution"]\n# Quaggas explain it.',
        '# %% tags=["solution"]\nquaggas = 2',
    ]
    script.write_text("\n\n".join(cells) + "\n", encoding="utf-8")
    stored = Chapter(script).source
    stored.cells[2].outputs = [new_output("stream", text="stored\n")]
    for count, cell in enumerate(cell for cell in stored.cells if cell.cell_type == "code"):
        cell.execution_count = count + 1
    write_notebook(stored, script.with_suffix(".ipynb"))
    return Chapter(script)


def make_book(root):
    for folder in ("_ext", "_templates"):
        shutil.copytree(BOOK_ROOT / "book" / folder, root / "book" / folder)
    (root / "book" / "_static").mkdir()
    (root / "book" / "references.bib").touch()
    (root / "book" / "index.md").write_text("# Toy\n")
    shutil.copy(BOOK_ROOT / "_config.yml", root)
    contents = "format: jb-book\nroot: book/index\nchapters:\n- glob: notebooks/*\n"
    (root / "_toc.yml").write_text(contents)
    add_chapter(root, "01_first")
    add_chapter(root, "02_second")
    return root


def snapshot(folder):
    """The bytes of every file, but for a build's working files."""
    files = (path for path in folder.rglob("*") if ".affectlib" not in path.parts)
    return {path: path.read_bytes() for path in files if path.is_file()}
