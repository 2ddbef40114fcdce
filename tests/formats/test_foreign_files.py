"""Vectors as other tools write them, and files that are not what was asked for."""

import io
import pickle
import tarfile
import zipfile

import numpy as np
import pandas as pd
import pytest

from fastw2v import Corpus, KeyedVectors, Word2Vec, load_vectors

ROWS = [[0.5, 0.25], [0.75, 1.5]]


def loaded(data, **options):
    wv = load_vectors(io.BytesIO(data), **options)
    return dict(zip(wv.index_to_key, wv.vectors.tolist(), strict=True))


def written(write):
    write(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    ("data", "keys"),
    [
        (b"1 2\nsun .5 .25\n<unk> .75 1.5\n", ["sun", "<unk>"]),
        (b"2 2\nsun .5 .25\n .75 1.5\n", ["sun", ""]),
        (b"2 2\n  .5 .25\nsun .75 1.5\n", [" ", "sun"]),
        (b" .5 .25\nsun .75 1.5\n", ["", "sun"]),
        (
            b"2 2\n " + np.float32(ROWS[0]).tobytes() + b"a " + np.float32(ROWS[1]).tobytes(),
            ["", "a"],
        ),
        (b"sun\t.5 .25\nApollo 11\t.75 1.5\n", ["sun", "Apollo 11"]),
        (b"Apollo 11\t.5 .25\n1 2\t.75\t1.5\n", ["Apollo 11", "1 2"]),
        (b"word\t0\t1\nsun\t.5\t.25\nmoon\t.75\t1.5\n", ["sun", "moon"]),
        (b"\t0\t1\r\n7\t.5\t.25\r\n3\t.75\t1.5\r\n", ["7", "3"]),
        (b',0,1\n"a, b",.5,.25\nvoil\xc3\xa0,.75,1.5\n,,\n', ["a, b", "voilà"]),
        (b"sun, .5, .25\nmoon, .75, 1.5\n", ["sun", "moon"]),
        (b"sun;0,5;0,25\rmoon;0,75;1,5", ["sun", "moon"]),
        (b'"w"\t"0"\t"1"\n"sun"\t".5"\t".25"\n"moon"\t".75"\t"1.5"\n', ["sun", "moon"]),
        (b', .5 .25\n" .75 1.5\n', [",", '"']),
        (b'a\t.5\t.25\n"b"\t.75\t1.5\n', ["a", '"b"']),
        (b"word x y\nsun .5 .25\nmoon .75 1.5\n", ["sun", "moon"]),
    ],
)
def test_ordinary_files_load(data, keys):
    assert loaded(data) == dict(zip(keys, ROWS, strict=True))


def test_a_first_row_of_small_integers_is_a_vector():
    assert loaded(b"a 0 1\nb 1 0\n") == {"a": [0, 1], "b": [1, 0]}


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"0.1\t0.2\t0.3\n0.4\t0.5\t0.6\n", "no keys"),
        (written(lambda file: np.savetxt(file, ROWS)), "no keys"),
        (b"0\t1\t2\n0.1\t0.2\t0.3\n", "no keys"),
        (b"a 0 1\nb .5 .5\n", "a vector or the names of the columns"),
        (b"a\t0.0\t1.0\nb\t.5\t.5\n", "a vector or the names of the columns"),
        (b"0\tsun\t.5\t.25\n1\tmoon\t.75\t1.5\n", "more than one column"),
        (b"1 2\nsun .5 .25\nmoon .75 1.5\n", "more than the 1"),
        (b"1 2\nsun .5 .25\n<unk> .75 1.5\nmoon 1 1\n", "more than the 1"),
    ],
)
def test_the_rest_are_not_guessed_at(data, cause):
    with pytest.raises(ValueError, match=cause):
        loaded(data)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("key", ["Jean Valjean", "('33', '33')", "Apollo 11", "1 2", "", " "])
def test_text_holds_any_key_that_reads_back(key, dtype):
    wv = KeyedVectors.from_arrays([key, "b"], dtype(ROWS))
    for header in True, False:
        data = written(lambda file, on=header: wv.save_word2vec_format(file, write_header=on))
        assert loaded(data) == {key: ROWS[0], "b": ROWS[1]}


def archive(kind):
    file = io.BytesIO()
    if kind == "zip":
        with zipfile.ZipFile(file, "w") as packed:
            packed.writestr("vectors.txt", "a 1 2\n")
    elif kind == "tar":
        with tarfile.open(fileobj=file, mode="w") as packed:
            packed.addfile(tarfile.TarInfo("vectors.txt"))
    else:
        pd.DataFrame(ROWS, columns=["x", "y"]).to_parquet(file)
    return file.getvalue()


@pytest.mark.parametrize("read", [load_vectors, Corpus.from_file, Word2Vec.load])
@pytest.mark.parametrize("kind", ["zip", "tar", "parquet"])
def test_another_kind_of_file_is_shown_and_not_guessed_at(kind, read):
    data = archive(kind)
    with pytest.raises(ValueError, match=r"expected|not a saved model") as caught:
        read(io.BytesIO(data))
    assert repr(data[:4])[2:-1] in str(caught.value)
    assert not any(guess in str(caught.value).lower() for guess in ("utf-16", "cp1252"))


def test_a_git_lfs_pointer_is_shown():
    with pytest.raises(ValueError, match=r"expected.*version https://git-lfs"):
        loaded(b"version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n")


def test_a_format_that_fastw2v_reads_is_named_with_its_call():
    wv = KeyedVectors.from_arrays(["a", "b"], np.float32(ROWS))
    binary = written(lambda file: wv.save_word2vec_format(file, binary=True))
    for data, read, advice in [
        (written(wv.save), KeyedVectors.load_word2vec_format, "saved model.*`load`"),
        (written(wv.save), Corpus.from_file, "saved model.*`load`"),
        (pickle.dumps({}), KeyedVectors.load_word2vec_format, "saved model.*`load`"),
        (binary, Corpus.from_file, "word2vec.*`load_vectors`"),
        (binary, Word2Vec.load, "word2vec.*`load_vectors`"),
    ]:
        with pytest.raises(ValueError, match=advice):
            read(io.BytesIO(data))
