import subprocess

import pytest

from affectlib.build import BuildError
from affectlib.build.output import OutputFolder


def publish(path, files):
    output = OutputFolder(path)
    with output.claim():
        write(output.draft, files)
        output.publish()


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def test_a_new_book_replaces_the_old_and_spares_other_files(tmp_path):
    publish(tmp_path, {"html/a.html": "old", "html/gone.html": "old"})
    write(tmp_path, {"html/CNAME": "mine", "notes.txt": "mine"})
    publish(tmp_path, {"html/a.html": "new"})
    found = {path.name: path.read_text() for path in (tmp_path / "html").iterdir()}
    assert found == {"a.html": "new", "CNAME": "mine"}
    assert (tmp_path / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize("name", ["notebooks/thesis.ipynb", "results.csv"])
def test_a_folder_with_someone_elses_work_is_refused_untouched(tmp_path, name):
    write(tmp_path, {name: "mine"})
    with pytest.raises(BuildError, match="in the way"):
        publish(tmp_path, {})
    assert [path.name for path in tmp_path.iterdir()] == [name.split("/")[0]]


@pytest.mark.parametrize("name", ["notebooks/01.ipynb", "notebooks/02.ipynb"])
def test_an_edited_or_foreign_file_is_never_overwritten(tmp_path, name):
    publish(tmp_path, {"notebooks/01.ipynb": "built"})
    write(tmp_path, {name: "my answers"})
    with pytest.raises(BuildError, match="in the way"):
        publish(tmp_path, {name: "built again"})
    assert (tmp_path / name).read_text() == "my answers"


def test_a_move_that_was_cut_short_is_completed_by_the_next_build(tmp_path, monkeypatch):
    publish(tmp_path, {"html/a": "1", "html/b": "1"})
    replace = type(tmp_path).replace

    def interrupt_at_b(source, target):
        if source.name == "b":
            raise KeyboardInterrupt
        return replace(source, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(type(tmp_path), "replace", interrupt_at_b)
        publish(tmp_path, {"html/a": "2", "html/b": "2"})
    publish(tmp_path, {"html/a": "3", "html/b": "3"})
    assert [(tmp_path / "html" / name).read_text() for name in "ab"] == ["3", "3"]


def test_two_builds_cannot_share_a_folder(tmp_path):
    with OutputFolder(tmp_path).claim(), pytest.raises(BuildError, match="another build"):
        publish(tmp_path, {})


@pytest.mark.parametrize("mine", [{}, {".gitignore": "*.log", "notes.txt": ""}])
def test_git_sees_only_the_users_own_files(tmp_path, mine):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    write(tmp_path / "out", mine)
    publish(tmp_path / "out", {"html/a.html": "", "results.csv": ""})
    seen = subprocess.check_output(["git", "ls-files", "-o", "--exclude-standard"], cwd=tmp_path)
    assert seen.decode().split() == [f"out/{name}" for name in mine]
