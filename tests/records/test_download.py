import hashlib
import io
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from cdec.errors import CdecError
from cdec.records import read_records
from cdec.records.download import blob_hash, default_cache, download_wikibio

SPLITS = ("train", "valid", "test")


def make_parts():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("../outside.txt", "never written")
        for split in SPLITS:
            for suffix, text in {"box": f"name_1:{split}", "sent": "a\nb", "nb": "2"}.items():
                archive.writestr(f"wikipedia-biography-dataset/{split}/{split}.{suffix}", text)
    return [file.getvalue()[:700], file.getvalue()[700:]]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        number = int(self.path[-2:])
        server.requests.append(number)
        body = server.parts[number]
        if not body:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[: server.cuts.pop(0)] if server.cuts else body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch, tmp_path):
    """Serves two parts on loopback. The next answers stop after `cuts` bytes."""
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.parts, server.requests, server.cuts = make_parts(), [], []
        server.hashes = [hashlib.sha1(b"blob %d\0" % len(p) + p).hexdigest() for p in server.parts]
        monkeypatch.setenv("CDEC_WIKIBIO_URL", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("CDEC_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr("time.sleep", lambda _: None)  # between attempts
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        yield server
        server.shutdown()
        thread.join()


def assert_downloads(server):
    prefixes = download_wikibio(hashes=server.hashes)
    assert {
        s: [(r.fields, r.references) for r in read_records(p)] for s, p in prefixes.items()
    } == {split: [((("name", split),), ("a",))] for split in SPLITS}


def test_the_release_is_fetched_once(server, tmp_path):
    assert_downloads(server)
    assert download_wikibio()["test"] == tmp_path / "cache" / "wikibio" / "test"
    assert server.requests == [0, 1]
    assert [path.name for path in (tmp_path / "cache").iterdir()] == ["wikibio"]


def test_a_lost_connection_is_tried_again(server):
    server.cuts = [100]
    assert_downloads(server)
    assert server.requests == [0, 0, 1]


def test_the_next_run_resumes(server):
    server.cuts = [700, 10, 10, 10, 10]
    with pytest.raises(CdecError, match="again to resume"):
        download_wikibio(hashes=server.hashes)
    server.requests.clear()
    assert_downloads(server)
    assert server.requests == [1]


@pytest.mark.parametrize("size", [50, 700])
def test_a_damaged_part_in_the_cache_is_fetched_again(server, write, size):
    write("cache/wikibio-parts/wikipedia-biography-dataset.z00", b"x" * size)
    assert_downloads(server)
    assert server.requests == [0, 1]


@pytest.mark.parametrize(("part", "cause"), [(b"wrong", "published hash"), (b"", "404")])
def test_a_bad_part_leaves_no_corpus(server, tmp_path, part, cause):
    server.parts[1] = part
    with pytest.raises(CdecError, match=f"z01.*{cause}"):
        download_wikibio(hashes=server.hashes)
    assert not (tmp_path / "cache" / "wikibio").exists()


def test_a_mirror_that_is_no_web_address(server, monkeypatch):
    monkeypatch.setenv("CDEC_WIKIBIO_URL", "mirror")
    with pytest.raises(CdecError, match=r"Invalid URL.*CDEC_WIKIBIO_URL"):
        download_wikibio()


def test_parts_that_make_no_archive(server):
    with pytest.raises(CdecError, match="do not make the WikiBio archive"):
        download_wikibio(hashes=server.hashes[:1])


def test_a_cache_that_cannot_be_written(server, write):
    write("cache", "a file in the way")
    with pytest.raises(CdecError, match="CDEC_CACHE"):
        download_wikibio()


def test_the_default_cache(monkeypatch, tmp_path):
    monkeypatch.delenv("CDEC_CACHE", raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert default_cache() == tmp_path / "cdec"


def test_the_hash_is_the_one_git_gives(write):
    assert blob_hash(write("a", "hello\n")) == "ce013625030ba8dba906f756967f9e9ca394464a"
