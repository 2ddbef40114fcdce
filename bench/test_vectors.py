"""Files and queries of 65,000 x 100 vectors, beside gensim."""

import time

import numpy as np
import pytest
from harness import Row, run_python, seconds, side_by_side

from fastw2v import KeyedVectors

Peer = pytest.importorskip("gensim.models").KeyedVectors


def both(count, size):
    keys = [f"w{row}" for row in range(count)]
    vectors = np.random.default_rng(0).normal(0, 0.3, (count, size)).astype(np.float32)
    peer = Peer(size)
    peer.add_vectors(keys, vectors)
    peer.fill_norms()
    return KeyedVectors.from_arrays(keys, vectors), peer


@pytest.fixture(scope="module")
def tables():
    return both(65_000, 100)


@pytest.mark.parametrize("form", ["text", "binary"])
def test_load(compare, tables, tmp_path, form):
    path, binary = str(tmp_path / "vectors"), form == "binary"
    tables[0].save_word2vec_format(path, binary=binary)
    compare(
        f"load {form}",
        lambda: KeyedVectors.load_word2vec_format(path, binary=binary),
        lambda: Peer.load_word2vec_format(path, binary=binary),
    )


@pytest.mark.parametrize("form", ["text", "binary"])
def test_save(compare, tables, tmp_path, form):
    ours, peer = tables
    compare(
        f"save {form}",
        lambda: ours.save_word2vec_format(tmp_path / "ours", binary=form == "binary"),
        lambda: peer.save_word2vec_format(str(tmp_path / "peer"), binary=form == "binary"),
    )


def at_rest(benchmark, name, ours, peer):
    """Time each side after a pause, as the threads of BLAS spin for a while after gensim's call."""

    def rested(call):
        time.sleep(0.15)
        return seconds(call)

    times = benchmark.pedantic(lambda: [(rested(ours), rested(peer)) for _ in range(3)])
    return side_by_side(name, *zip(*times, strict=True))


def ask(table, queries):
    return lambda: [table.most_similar(f"w{row}") for row in range(queries)]


@pytest.mark.parametrize(
    ("count", "size", "queries"), [(1000, 50, 1000), (65_000, 100, 300), (200_000, 300, 30)]
)
def test_single_query(report, benchmark, count, size, queries):
    sides = [ask(table, queries) for table in both(count, size)]
    report(at_rest(benchmark, f"{queries} single queries, {count} x {size}", *sides))


def test_batched_queries(report, benchmark, tables):
    ours, peer = tables
    keys = ours.index_to_key[:1000]
    sides = lambda: ours.most_similar_batch(keys), ask(peer, 1000)
    report(at_rest(benchmark, "1000 queries in a batch", *sides))


def test_analogies(compare, tables, tmp_path):
    """Like Google's set, the questions combine a few hundred pairs of words."""
    rng = np.random.default_rng(0)
    pairs = rng.choice(65_000, (450, 2), replace=False)
    questions = pairs[rng.integers(450, size=(2000, 2))].reshape(-1, 4)
    path = tmp_path / "questions"
    np.savetxt(path, questions, "w%d", header=": random", comments="")
    ours, peer = tables
    compare(
        "2000 analogies",
        lambda: ours.evaluate_word_analogies(path),
        lambda: peer.evaluate_word_analogies(str(path)),
    )


def test_mapped_load_leaves_the_matrix_in_the_file(report, benchmark, tmp_path):
    path = tmp_path / "vectors.kv"
    KeyedVectors.from_arrays(list(range(65_000)), np.ones((65_000, 500), np.float32)).save(path)
    benchmark.pedantic(lambda: KeyedVectors.load(path, mmap="r"), rounds=5)
    code = "import fastw2v, time; v = fastw2v.KeyedVectors.load({!r}, {!r}); time.sleep(0.1)"
    mapped, read = (run_python("-c", code.format(str(path), mmap)) for mmap in ("r", None))
    report(Row("load 130 MB with mmap", "MB", mapped, note=f"{read:.0f} MB without"))
    assert mapped < read - 100
