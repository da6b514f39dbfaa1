"""What each page's download button saves."""

import json
from pathlib import Path

from sphinx.application import Sphinx

from affectlib.build.chapters import read_notebook, write_notebook
from affectlib.build.standalone import read_references, standalone


def write_downloads(app: Sphinx, error: Exception | None) -> None:
    """Make the notebooks read well in JupyterLab, and write the twins that download.js loads."""
    if error:
        return
    references = read_references(Path(app.srcdir))
    for page in app.env.found_docs:
        source = Path(app.env.doc2path(page))
        download = Path(app.outdir, "_sources", page + source.suffix)
        if source.suffix == ".ipynb":
            write_notebook(standalone(read_notebook(source), references), download)
        arguments = json.dumps([download.name, download.read_text(encoding="utf-8")])
        Path(f"{download}.js").write_text(f"saveSource(...{arguments});\n", encoding="utf-8")
