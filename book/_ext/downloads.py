"""What each page's download button saves."""

import json
from pathlib import Path

from sphinx.application import Sphinx

from affectlib.build.chapters import read_notebook
from affectlib.build.copies import write_copies


def write_downloads(app: Sphinx, error: Exception | None) -> None:
    """Make the notebooks read well in JupyterLab, and write the twins that download.js loads."""
    if error:
        return
    root, downloads = Path(app.srcdir), Path(app.outdir, "_sources")
    chapters = {path.stem: read_notebook(path) for path in root.glob("notebooks/*.ipynb")}
    write_copies(chapters, downloads / "notebooks", root, linked=False)
    for page in app.env.found_docs:
        download = downloads / app.env.doc2path(page, base=False)
        arguments = json.dumps([download.name, download.read_text(encoding="utf-8")])
        Path(f"{download}.js").write_text(f"saveSource(...{arguments});\n", encoding="utf-8")
