"""The depression chapters, run on a copy that counts as licensed."""

import json
import re

from affectlib.build.chapters import find_chapters, select
from affectlib.build.execute import Runner
from affectlib.datasets.daic import load_interviews, write_daic
from affectlib.datasets.inventory import MARKER


def test_a_licensed_copy_shows_no_words_sound_or_participant(tmp_path):
    folder = tmp_path / "copy"
    write_daic(folder, zipped=False, fraction=0.15)
    (folder / MARKER).unlink()
    for path in folder.glob("*/[0-9]*_TRANSCRIPT.csv"):
        path.write_text(path.read_text().replace("\tyeah", "\triver").replace("\tyes", "\triver"))
    corpus = load_interviews(folder)
    # A participant's score could only be shown beside their id, which only the repairs may name.
    private = re.compile(
        rf"river|tell.me|years ago|audio/|<audio|(?<![\d.])({'|'.join(corpus.ids)})\b"
    )
    for chapter in select(find_chapters(), ["11", "12", "13"]):
        options = {"depression_corpus": str(folder)}
        notebook = Runner(tmp_path, 2).execute(chapter.name, chapter.source, options)
        outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
        assert {output.output_type for output in outputs} == {"display_data"}
        shown = re.sub(r"<img .*?>", "", json.dumps([output.data for output in outputs]))
        for note in corpus.source.notes:
            shown = shown.replace(note, "")
        assert "licensed copy" in shown and "1 unreadable recording left out" in shown
        assert not private.search(shown)
        assert "not a screening tool" in notebook.cells[0].source
