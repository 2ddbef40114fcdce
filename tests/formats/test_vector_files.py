"""word2vec's text and binary files, and their relatives."""

import gzip

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from fastw2v import KeyedVectors, load_vectors
from fastw2v.formats import word2vec_reader

load = KeyedVectors.load_word2vec_format
CLEAN = "3 2\nthe 0.5 -1\nnaïve 2e-3 4\n42 1 2\n"
KEYS, VECTORS = ["the", "naïve", "42"], np.float32([[0.5, -1], [2e-3, 4], [1, 2]])
RECORD = b"a " + VECTORS[0].tobytes()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "vectors"


def numbered(values):
    rows = values.reshape(-1, 10)
    return KeyedVectors.from_arrays([f"w{row}" for row in range(len(rows))], rows)


def read_plainly(data, binary):
    """Give each key and its numbers, by the format's definition and with no leniency."""
    header, data = data.split(b"\n", 1)
    count, size = map(int, header.split(b" "))
    records = []
    for _ in range(count):
        key, data = data.split(b" ", 1)
        if binary:
            numbers, data = np.frombuffer(data, "<f4", size), data[4 * size :].removeprefix(b"\n")
        else:
            line, data = data.split(b"\n", 1)
            numbers = line.removesuffix(b" ").split(b" ")
        records.append((key.decode(), list(map(float, numbers))))
    assert not data
    return records


def awkward_floats():
    rng = np.random.default_rng(0)
    bits = rng.integers(0, 0x7F800000, 30_000, np.uint32)
    powers = np.arange(1, 251, dtype=np.uint32) << 23
    edges = np.float32([0, -0.0, 1, 100, 1e-4, 999999, 1e6, 3.4028235e38, 1e-45, np.inf])
    every = np.concatenate([bits, powers, powers - 1, powers + 1]).view(np.float32)
    return np.concatenate([every, edges, rng.normal(size=30_000).astype(np.float32)])


def test_text_is_shortest_and_reads_back_exactly(path):
    values = awkward_floats()
    numbered(values).save_word2vec_format(path)
    printed = [field for line in path.read_text().splitlines()[1:] for field in line.split()[1:]]
    assert np.float32(list(map(float, printed))).tobytes() == values.tobytes()
    assert load(path).vectors.tobytes() == values.tobytes()
    for text, value in zip(printed, values, strict=True):
        assert value > 1e7 or float(text) == float(np.format_float_scientific(value))


def test_c_dialect_prints_as_printf(path):
    values = np.append(awkward_floats()[-30_000:], np.float32(1 / 128) * np.arange(10, dtype="f"))
    wv = numbered(values)
    wv.save_word2vec_format(path, dialect="c")
    rows = (
        f"w{n} {''.join(f'{x:f} ' for x in row)}\n" for n, row in enumerate(wv.vectors.tolist())
    )
    assert path.read_text() == "3001 10\n" + "".join(rows)
    wv.save_word2vec_format(path, binary=True, dialect="c")
    assert path.read_bytes().endswith(b"\nw3000 " + wv.vectors[-1].tobytes() + b"\n")


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("style", ["%.17g", "%.18e", "%+.3E", "%.25f"])
def test_numbers_read_as_python_reads_them(path, dtype, style):
    floats = np.abs(awkward_floats()[-3000:])
    midpoints = (floats.astype(np.float64) + np.nextafter(floats, np.float32(9))) / 2
    fields = [style % value for value in [*midpoints, *awkward_floats()[:1000]]]
    path.write_text("key " + " ".join(fields))
    assert_array_equal(load(path, datatype=dtype)["key"], dtype(list(map(float, fields))))


@pytest.mark.parametrize("name", ["plain", "packed.gz"])
@pytest.mark.parametrize("dialect", ["gensim", "c"])
@pytest.mark.parametrize("binary", [False, True])
def test_round_trip_in_small_blocks(tmp_path, monkeypatch, name, dialect, binary):
    monkeypatch.setattr(word2vec_reader, "BLOCK_BYTES", 37)
    wv, path = numbered(np.arange(500, dtype=np.float32) / 8), tmp_path / name
    wv.save_word2vec_format(path, binary=binary, dialect=dialect)
    loaded = [load(path, binary=binary), load_vectors(path)]
    assert load(path, binary=binary, limit=7).index_to_key == wv.index_to_key[:7]
    for table in loaded:
        assert_array_equal(table[wv.index_to_key], wv.vectors)
    data = gzip.decompress(path.read_bytes()) if name.endswith(".gz") else path.read_bytes()
    assert read_plainly(data, binary) == list(
        zip(wv.index_to_key, wv.vectors.tolist(), strict=True)
    )


@pytest.mark.parametrize("block", [1, 1 << 20])
@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("\ufeff" + CLEAN, "utf-8"),
        (CLEAN.replace("\n", "\r\n"), "utf-8"),
        (CLEAN.replace("\n", "\r"), "utf-8"),
        (CLEAN.replace(" ", "\t"), "utf-8"),
        ("\n" + CLEAN.replace("\n", "  \n\n"), "utf-8"),
        (CLEAN.rstrip(), "utf-8"),
        (CLEAN[4:], "utf-8"),
        (CLEAN, "utf-16"),
        (CLEAN, "utf-8-sig"),
        (CLEAN, "cp1252"),
    ],
)
def test_files_as_people_save_them(path, monkeypatch, block, text, encoding):
    monkeypatch.setattr(word2vec_reader, "BLOCK_BYTES", block)
    path.write_bytes(text.encode(encoding))
    for wv in load(path, encoding=encoding), load_vectors(path, encoding=encoding):
        assert wv.index_to_key == KEYS
        assert_array_equal(wv.vectors, VECTORS)


@pytest.mark.parametrize(
    ("data", "binary", "message"),
    [
        (b"", False, "empty"),
        (b"2 2\na 1 2\n\nb 1\n", False, "line 4 has 1 numbers"),
        (b"2 2\r\na 1 2\r\nb 1 2 3\r\n", False, "line 3 has 3 numbers"),
        (b"1 2\na 1,5 2\n", False, "line 2 has '1,5'"),
        (b"3 2\na 1 2\n", False, "ends after vector 1"),
        (b"1 2\na 1 2\nb 1 2\n", False, "more than the 1"),
        (b"99999999999999 300\na 1 2\n", False, "room for"),
        (b"1 99999999999\na 1 2\n", False, "size 99999999999"),
        (CLEAN.encode("utf-16"), False, "encoding="),
        (CLEAN.encode("cp1252"), False, "key 2.*encoding="),
        (CLEAN.encode(), True, "binary=False"),
        (b"1 2\n" + RECORD, False, "binary=True"),
        (b"2 2\n" + RECORD + RECORD[:-1], True, "inside record 2"),
        (b"2 2\n" + RECORD + b"x\n" + RECORD, True, "record 2"),
    ],
)
def test_malformed_files_name_the_cause(path, data, binary, message):
    path.write_bytes(data)
    with pytest.raises(ValueError, match=message) as caught:
        load(path, binary=binary)
    assert str(path) in str(caught.value)


def test_a_compressed_file_gets_memory_only_for_its_data(tmp_path):
    (tmp_path / "v.gz").write_bytes(gzip.compress(b"99999999999999 2\na 1 2\n"))
    with pytest.raises(EOFError, match="ends after vector 1"):
        load(tmp_path / "v.gz")


def test_spaced_keys_are_read_and_the_first_of_a_repeat_wins(path):
    path.write_text("a 1 2\nroute 66 east 3 4\na 5 6\n. . . 7 8\n")
    with pytest.warns(UserWarning, match="repeated"):
        wv = load(path)
    assert wv.index_to_key == ["a", "route 66 east", ". . ."]
    assert wv.vectors.tolist() == [[1, 2], [3, 4], [7, 8]]


@pytest.mark.parametrize("keys", [["a ", "c"], ["a\n", "c"], ["a\t1", "c"], [1, "1"]])
def test_keys_that_would_not_read_back_are_refused(path, keys):
    with pytest.raises(ValueError, match="native format"):
        KeyedVectors.from_arrays(keys, VECTORS[:2]).save_word2vec_format(path)
    assert not path.exists()


def test_counts_order_prefix_and_append(path, tmp_path):
    wv, vocab = KeyedVectors.from_arrays(KEYS, VECTORS, np.array([2, 9, 2])), tmp_path / "vocab"
    wv.save_word2vec_format(path, vocab, total_vec=6)
    wv.save_word2vec_format(path, vocab, write_header=False, prefix="*", append=True)
    loaded = load(path, vocab)
    assert loaded.index_to_key == ["naïve", "the", "42", "*naïve", "*the", "*42"]
    assert loaded.expandos["count"].tolist() == [9, 2, 2] * 2


def test_intersect_takes_shared_keys_and_locks_them(path):
    path.write_text(CLEAN, "utf-8")
    wv = KeyedVectors.from_arrays(["other", 42, "the"], np.zeros((3, 2), np.float32))
    wv.intersect_word2vec_format(path)
    assert wv.vectors.tolist() == [[0, 0], [1, 2], [0.5, -1]]
    assert wv.vectors_lockf.tolist() == [1, 0, 0]
