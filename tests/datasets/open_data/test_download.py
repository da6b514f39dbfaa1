import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from affectlib.datasets import OPEN_DATA, OpenDataUnavailableError, fetch
from affectlib.datasets.manifest import manifest
from affectlib.datasets.open_data import download

FILES = {"a.csv": b"first", "b.csv": b"second"}


@pytest.fixture
def server(monkeypatch, tmp_path):
    """A loopback server that stands in for the manifest's addresses."""
    finished = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path)
            if (body := server.files.get(self.path[1:])) == "silence":
                finished.wait()
                return
            self.send_response(200 if body else 404)
            self.end_headers()
            self.wfile.write(body or b"")

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.files, server.asked = dict(FILES), []
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    files = [
        {"name": name, "at": "here", "sha256": hashlib.sha256(body).hexdigest()}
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
    (folder / "b.csv").write_bytes(b"damaged")
    fetch("green")
    assert server.asked == ["/a.csv", "/b.csv", "/b.csv"]
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == FILES


@pytest.mark.parametrize(
    ("body", "cause"), [(b"altered", "checksum"), (None, "HTTPError"), ("silence", "Timeout")]
)
def test_a_bad_server_is_given_up_on_and_leaves_nothing(server, body, cause, tmp_path, monkeypatch):
    if body == "silence":
        monkeypatch.setattr(download, "TIMEOUTS", (2, 0.2))
    server.files["a.csv"] = body
    with pytest.raises(OpenDataUnavailableError, match=cause):
        fetch()
    assert "/b.csv" not in server.asked
    assert not list((tmp_path / "open-data/green").iterdir())


def test_a_mirror_is_verified_and_never_supplemented(server, tmp_path, monkeypatch):
    monkeypatch.setenv("AFFECTLIB_OPEN_DATA", str(tmp_path))
    (tmp_path / "green").mkdir()
    for name, body in FILES.items():
        (tmp_path / "green" / name).write_bytes(body)
    assert fetch(["green"]) == {"green": tmp_path / "green"}
    (tmp_path / "green/b.csv").write_bytes(b"altered")
    with pytest.raises(OpenDataUnavailableError, match=r"b\.csv"):
        fetch("green")
    assert not server.asked


@pytest.mark.parametrize("name", OPEN_DATA)
def test_every_file_has_a_secure_address_and_a_checksum(name):
    facts = manifest(name)
    assert facts["files"]
    for file in facts["files"]:
        assert facts["addresses"][file["at"]].startswith("https://")
        assert len(bytes.fromhex(file["sha256"])) == 32
