import hashlib
import threading
import time
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

import pytest

from affectlib.datasets import OPEN_DATA, OpenDataUnavailableError, fetch
from affectlib.datasets.manifest import manifest
from affectlib.datasets.open_data import download

FILES = {"a.csv": b"first", "b's 2.csv": b"second"}


@pytest.fixture
def server(monkeypatch, tmp_path):
    """A loopback server that stands in for the manifest's addresses."""
    finished = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path)
            if server.refusals:
                status, wait = server.refusals.pop(0)
                self.send_response(status)
                if wait:
                    self.send_header("Retry-After", wait)
                self.end_headers()
                return
            if (body := server.files.get(unquote(self.path[1:]))) == "silence":
                finished.wait()
                return
            self.send_response(200 if body else 404)
            self.end_headers()
            self.wfile.write(body or b"")

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.files, server.asked, server.refusals, server.waits = dict(FILES), [], [], []
    monkeypatch.setattr(time, "sleep", server.waits.append)
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    files = [
        {"name": name, "at": "here", "bytes": len(body), "sha256": hashlib.sha256(body).hexdigest()}
        for name, body in FILES.items()
    ]
    addresses = {"here": f"http://127.0.0.1:{server.server_port}"}
    monkeypatch.setattr(download, "manifest", lambda _: {"files": files, "addresses": addresses})
    monkeypatch.setenv("AFFECTLIB_CACHE", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("AFFECTLIB_OPEN_DATA", raising=False)
    yield server
    finished.set()
    server.shutdown()
    server.server_close()


def test_files_are_downloaded_once_and_again_if_damaged(server):
    folder = fetch("green")["green"]
    (folder / "b's 2.csv").write_bytes(b"damaged")
    fetch("green")
    assert server.asked == ["/a.csv", "/b%27s%202.csv", "/b%27s%202.csv"]
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == FILES


@pytest.mark.parametrize(
    ("body", "cause"), [(b"altered", "checksum"), (None, "404"), ("silence", "Timeout")]
)
def test_a_bad_server_is_given_up_on_and_leaves_nothing(server, body, cause, tmp_path, monkeypatch):
    if body == "silence":
        monkeypatch.setattr(download, "TIMEOUTS", (2, 0.1))
    server.files["a.csv"] = body
    with pytest.raises(OpenDataUnavailableError, match=cause):
        fetch()
    assert server.asked == ["/a.csv"] * (1 + download.RETRIES)
    assert not list((tmp_path / "open-data/green").iterdir())


@pytest.mark.parametrize(
    ("status", "header", "wait"),
    [(429, "40", 40), (503, "date", 90), (503, "soon", 0), (500, None, 0)],
)
def test_a_busy_server_is_asked_again_when_it_says(server, status, header, wait):
    server.refusals = [(status, formatdate(time.time() + 90) if header == "date" else header)]
    folder = fetch("green")["green"]
    assert (folder / "a.csv").read_bytes() == FILES["a.csv"]
    assert wait - 30 < server.waits[0] <= wait


def test_a_wait_of_hours_is_reported_at_once(server):
    server.refusals = [(429, "7200")]
    with pytest.raises(OpenDataUnavailableError, match="wait 120 minutes"):
        fetch("green")
    assert (server.asked, server.waits) == (["/a.csv"], [])


def test_progress_is_shown_only_on_request(server, capsys):
    folder = fetch("green")["green"]
    assert capsys.readouterr() == ("", "")
    (folder / "a.csv").unlink()
    fetch("green", progress=True)
    said, bar = capsys.readouterr()
    assert said == f"green: 2 files checked in the cache at {folder}; 1 downloaded\n"
    assert "100%" in bar


def test_a_mirror_is_verified_and_never_supplemented(server, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("AFFECTLIB_OPEN_DATA", str(tmp_path))
    (tmp_path / "green").mkdir()
    for name, body in FILES.items():
        (tmp_path / "green" / name).write_bytes(body)
    assert fetch(["green"], progress=True) == {"green": tmp_path / "green"}
    assert f"mirror at {tmp_path / 'green'}; nothing was downloaded" in capsys.readouterr().out
    (tmp_path / "green/b's 2.csv").write_bytes(b"altered")
    with pytest.raises(OpenDataUnavailableError, match=r"2\.csv"):
        fetch("green")
    assert not server.asked


@pytest.mark.parametrize("name", OPEN_DATA)
def test_every_file_has_a_secure_address_and_a_checksum(name):
    facts = manifest(name)
    assert facts["files"]
    for file in facts["files"]:
        assert facts["addresses"][file["at"]].startswith("https://")
        assert len(bytes.fromhex(file["sha256"])) == 32
