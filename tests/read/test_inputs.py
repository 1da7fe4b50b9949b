"""Input from folders and from a web server."""

import gzip
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from deburr import Pipeline
from deburr.errors import InputError
from deburr.read import download
from deburr.read.inputs import find_inputs
from deburr.run.inputs import configured_inputs, named_inputs

BODY = b"".join(b'{"name": "Item %d"}\n' % n for n in range(1000))
PACKED, GZIP = gzip.compress(BODY), {"Content-Encoding": "gzip"}
ANSWERS = {
    "plain": (200, {"Content-Length": len(BODY)}, BODY),
    "packed": (200, GZIP, PACKED),
    "moved": (302, {"Location": "/plain?token=secret"}, b""),
    "loop": (302, {"Location": "/loop?token=secret"}, b""),
    "cut": (200, {"Content-Length": len(BODY)}, BODY[:190]),
    "cut-packed": (200, GZIP, PACKED[:-20]),
    "cut-chunked": (200, {"Transfer-Encoding": "chunked"}, b"3\r\n{}\n\r\n"),
    "stalled": (200, {"Content-Length": len(BODY)}, BODY[:190]),
    "forbidden": (403, {}, b""),
    "busy": (503, {}, b""),
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        name, _, query = self.path[1:].partition("?")
        status, headers, body = ANSWERS[name] if query == "token=secret" else (400, {}, b"")
        self.send_response(status)
        for key, value in headers.items():
            self.send_header(key, str(value))
        self.end_headers()
        self.wfile.write(body)
        if name == "stalled":
            self.rfile.read()  # until the client hangs up


@pytest.fixture(scope="module")
def url():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://user:se@cret@127.0.0.1:{server.server_port}/{{}}?token=secret".format
        server.shutdown()


def fetched(url):
    (file,) = find_inputs([url], Path())
    assert "cret" not in file.name
    with file.open() as stream:
        return stream.read()


@pytest.mark.parametrize("name", ["plain", "packed", "moved"])
def test_a_url_is_read_whole(url, name):
    assert fetched(url(name)) == BODY


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("cut", "cut off"),
        ("cut-packed", "cut off"),
        ("cut-chunked", "cut off"),
        ("stalled", "timed out"),
        ("loop", "redirects"),
        ("forbidden", "403 Forbidden"),
        ("busy", "503 Service Unavailable"),
    ],
)
def test_a_failed_download_is_named_without_its_secrets(url, name, cause, monkeypatch):
    if name == "stalled":
        monkeypatch.setattr(download, "TIMEOUT", 0.2)
    with pytest.raises(InputError, match=cause) as caught:
        fetched(url(name))
    assert "cret" not in str(caught.value)


def test_a_folder_leaves_out_the_store_and_the_output_database(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("raw/store").mkdir(parents=True)
    for name in ("feed.xml", "shop.db", "clean.db", "store/run.json", "notes.txt"):
        Path("raw", name).touch()
    own = {"store": "raw/store", "output": {"database": "sqlite:///raw/clean.db"}}
    config = Pipeline({"preset": "product", "sources": {"shop": "raw"}} | own).config
    for found in (configured_inputs(config, None), named_inputs(config, ["raw"], None, None)):
        assert [file.name for file in found.files["shop"]] == ["raw/feed.xml", "raw/shop.db"]
