"""For authors: render a few stored chapters or prose pages, without running anything."""

import sys
import tempfile
from pathlib import Path

import cyclopts
import yaml

from affectlib.build.chapters import find_chapters, read_notebook, select
from affectlib.build.errors import BuildError
from affectlib.build.render import render, stage
from affectlib.resources import BOOK_ROOT


def preview(names: list[str], folder: Path, root: Path = BOOK_ROOT) -> list[Path]:
    """Render chapters and ``.md`` pages in the empty ``folder``, and return their HTML files."""
    prose = [Path(name).with_suffix("").as_posix() for name in names if name.endswith(".md")]
    chapters = select(find_chapters(root), [name for name in names if not name.endswith(".md")])
    stage(root, {each.name: read_notebook(each.stored) for each in chapters}, folder)
    pages = [f"notebooks/{each.name}" for each in chapters] + prose
    (folder / "preview.md").write_text("# Preview\n", encoding="utf-8")
    listed = [{"file": page} for page in dict.fromkeys([*pages, "book/references"])]
    contents = {"format": "jb-book", "root": "preview", "chapters": listed}
    (folder / "_toc.yml").write_text(yaml.safe_dump(contents), encoding="utf-8")
    html = render(folder, strict=False)
    return [html / f"{page}.html" for page in pages]


def main(*pages: str) -> None:
    """Render chapters, given by number, or pages, given by a path such as book/index.md."""
    try:
        print(*preview(list(pages), Path(tempfile.mkdtemp(prefix="affectlib-preview-"))), sep="\n")
    except (BuildError, FileNotFoundError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    cyclopts.run(main)
