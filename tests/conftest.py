import tarfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def shared_data(tmp_path_factory):
    """`shared_data("weps")` unpacks that archive once and returns its folder, or skips the test without it."""
    root = tmp_path_factory.mktemp("shared")

    def unpack(name):
        archive = SHARED_DATA / f"{name}.tar.xz"
        if not archive.is_file():
            pytest.skip(f"needs ../shared/data/{archive.name}")
        if not (root / name).is_dir():
            with tarfile.open(archive) as tar:
                tar.extractall(root, filter="data")
        return root / name

    return unpack


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    """A cache folder of this test's own."""
    monkeypatch.setenv("PERSONFACTS_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


class LoopbackSite(ThreadingHTTPServer):
    """Serves `routes`: a path gives bytes, (status, headers, bytes), or a function of the request handler."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.routes = {}
        self.requests = []


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        reply = self.server.routes.get(self.path, (404, {}, b""))
        try:
            if callable(reply):
                reply(self)
                return
            status, headers, body = reply if isinstance(reply, tuple) else (200, {}, reply)
            self.send_response(status)
            for header, value in {"Content-Type": "text/html", "Content-Length": len(body), **headers}.items():
                self.send_header(header, str(value))
            self.end_headers()
            self.wfile.write(body)
        except ConnectionError:
            pass  # A client that hangs up on an oversized reply is behaving well.

    def log_message(self, *arguments):
        pass


@pytest.fixture
def site(monkeypatch):
    """A web server on the loopback address, reached without any proxy."""
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setenv("NO_PROXY", "*")
    server = LoopbackSite()
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()
