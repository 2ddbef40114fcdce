"""Paths, URLs and open files."""

import gzip
import io
import threading
import traceback
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from tempfile import NamedTemporaryFile

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from fastw2v import Corpus, KeyedVectors, Phrases, load_vectors
from fastw2v.cli import main
from fastw2v.system import places
from fastw2v.system.places import Place
from fastw2v.system.urls import without_secrets

WV = KeyedVectors.from_arrays(["a", "b"], np.float32([[1, 2], [3, 4]]))
SERVED = {"/v.txt.gz": gzip.compress(b"a 1 2\n"), "/junk": b"\xff junk\n", "/text": b"no numbers\n"}


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def server():
    """The address of a web server on this machine, which has the files of `SERVED`."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if (path := self.path.partition("?")[0]) != "/hangs-up":
                self.send_response(200 if path in SERVED else 404)
                self.end_headers()
                self.wfile.write(SERVED.get(path, b""))

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as web, pytest.MonkeyPatch.context() as patch:
        patch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=web.serve_forever, args=[0.01]).start()
        yield f"127.0.0.1:{web.server_port}"
        web.shutdown()


@pytest.mark.parametrize("spell", [Path.as_uri, lambda path: f"file://{path}"])
def test_a_file_url_is_a_local_path(spell, tmp_path):
    path = tmp_path / "my model #1"
    WV.save(spell(path))
    mapped = KeyedVectors.load(spell(path), mmap="r")
    mapped.note = "This moves the vectors within the file." * 9
    mapped.save(spell(path))
    for wv in mapped, KeyedVectors.load(path):
        assert_array_equal(wv.vectors, WV.vectors)


@pytest.mark.parametrize("name", ["bucket://v.txt", "bucket://v.txt.gz", "file://v.txt", "v.lz4"])
def test_appending_keeps_the_old_rows(name, bucket):
    for prefix in "", "*":
        WV.save_word2vec_format(name, write_header=False, prefix=prefix, append=True)
    assert load_vectors(name).index_to_key == ["a", "b", "*a", "*b"]


def test_an_empty_file_is_written_into():
    with NamedTemporaryFile() as file:
        with pytest.raises(ZeroDivisionError), Place(file.name).write() as output:  # noqa: PT012
            output.write(b"half")
            output.write(1 / 0)
        assert Path(file.name).read_bytes() == b""
        WV.save(file.name)
        assert_array_equal(KeyedVectors.load(io.BytesIO(file.read())).vectors, WV.vectors)


def test_load_takes_the_open_files_that_save_takes():
    with open("model", "wb") as file:
        WV.save(file)
    Phrases([["a", "b"]]).save(buffer := io.BytesIO())
    assert Phrases.load(buffer).vocab["a_b"] == 1
    with open("model", "rb") as file:
        assert_array_equal(KeyedVectors.load(file).vectors, WV.vectors)
        assert not file.closed
    with open("model") as file, pytest.raises(TypeError, match="'rb'"):
        KeyedVectors.load(file)


def test_only_the_string_is_a_standard_stream():
    WV.save(Path("-"))
    assert len(load_vectors("./-")) == 2


def test_a_signed_url_is_read_as_its_suffix_says(server):
    assert load_vectors(f"http://me:pw@{server}/v.txt.gz?signature=1")["a"].tolist() == [1, 2]


@pytest.mark.parametrize("name", ["absent", "junk", "hangs-up"])
@pytest.mark.parametrize(
    "use",
    [load_vectors, KeyedVectors.load, Corpus.from_file, WV.save, WV.evaluate_word_pairs],
    ids=lambda use: use.__name__,
)
def test_an_error_leaves_out_a_urls_secrets(server, use, name):
    url = f"http://me:hunter2@{server}/{name}?signature=s3cr3t"
    with pytest.raises((OSError, ValueError), match=f"http://{server}/{name}") as caught:
        use(url)
    report = "".join(traceback.format_exception(caught.value, limit=0))
    assert "hunter2" not in report
    assert "s3cr3t" not in report


def test_a_bad_command_line_leaves_out_a_urls_secrets(capsys):
    with pytest.raises(SystemExit):
        main(["convert", "a", "b", "bucket://me:hunter2@host/c?signature=s3cr3t"])
    assert "arguments: bucket://host/c (" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("s3://id:se/cr+et@bucket/key", "s3://bucket/key"),
        ("https://token@host:8/a@b", "https://host:8/a@b"),
        ("https://host:8/a@b?X-Amz-Signature=1", "https://host:8/a@b"),
    ],
)
def test_what_is_secret_in_a_url(url, shown):
    assert without_secrets(url) == shown


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("-train absent -output v.txt.lz4", "`lz4` extra"),
        ("-train absent -output http://{server}/v.txt", "`http` extra only reads"),
        ("-train absent -output gopher://{server}/v.txt", "no URL starts with gopher://"),
        ("-train http://{server}/text -output v.txt", "`http` extra"),
    ],
)
def test_a_missing_extra_is_named_before_the_work(server, flags, cause, monkeypatch, capsys):
    monkeypatch.setattr(places, "find_spec", lambda name: None)
    monkeypatch.setattr("smart_open.transport._ERRORS", {"http": "http"})
    assert main(["train", *flags.format(server=server).split()]) == 1
    assert cause in capsys.readouterr().err
