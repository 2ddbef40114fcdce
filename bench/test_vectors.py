"""Files and queries of 65,000 x 100 vectors, beside gensim."""

import numpy as np
import pytest
from harness import Row, peak_megabytes
from workloads.vectors import analogies, loading, queries, saving, table

import fastw2v

PAUSE = 0.15  # The threads of BLAS spin for a while after a call, and would slow the other side.


def random_vectors(count, size):
    return np.random.default_rng(0).normal(0, 0.3, (count, size)).astype(np.float32)


def nearest(vectors, row):
    scores = vectors @ vectors[row] / np.linalg.norm(vectors, axis=1)
    return f"w{np.argsort(scores)[-2]}"


@pytest.fixture
def vectors(scaled):
    return random_vectors(scaled(65_000), 100)


@pytest.mark.parametrize("form", ["text", "binary"])
def test_load(compare, both, vectors, tmp_path, form):
    path, binary = tmp_path / "vectors", form == "binary"
    table(fastw2v, vectors).save_word2vec_format(path, binary=binary)
    compare(f"load {form}", *both(loading, path, binary), expect=vectors[-1].tolist())


@pytest.mark.parametrize("form", ["text", "binary"])
def test_save(compare, gensim, vectors, tmp_path, form):
    ours, theirs, binary = tmp_path / "ours", tmp_path / "theirs", form == "binary"
    compare(
        f"save {form}",
        saving(fastw2v, vectors, ours, binary),
        gensim and gensim.prepare(saving, vectors, theirs, binary),
    )
    for path in [ours, theirs] if gensim else [ours]:
        np.testing.assert_array_equal(fastw2v.load_vectors(path).vectors, vectors)


@pytest.mark.parametrize(
    ("rows", "size", "count"), [(1000, 50, 1000), (65_000, 100, 300), (200_000, 300, 30)]
)
def test_single_query(compare, both, scaled, rows, size, count):
    vectors = random_vectors(scaled(rows), size)
    compare(
        f"{count} single queries, {rows} x {size}",
        *both(queries, vectors, scaled(count)),
        expect=nearest(vectors, scaled(count) - 1),
        pause=PAUSE,
    )


def test_batched_queries(compare, gensim, vectors, scaled):
    count = scaled(1000)
    compare(
        "1000 queries in a batch",
        queries(fastw2v, vectors, count, batched=True),
        gensim and gensim.prepare(queries, vectors, count),
        expect=nearest(vectors, count - 1),
        pause=PAUSE,
    )


def test_analogies(compare, both, vectors, scaled, tmp_path):
    """Like Google's set, the questions combine a few hundred pairs of words."""
    rng = np.random.default_rng(0)
    pairs = rng.choice(len(vectors), (scaled(450) + 1, 2), replace=False)
    vectors[pairs[:, 1]] = vectors[pairs[:, 0]] + 0.2  # One offset makes every analogy true.
    chosen = [rng.choice(pairs, 2, replace=False).ravel() for _ in range(scaled(2000))]
    np.savetxt(tmp_path / "questions", chosen, "w%d", header=": random", comments="")
    sides = both(analogies, vectors, tmp_path / "questions")
    compare("2000 analogies", *sides, expect=1, pause=PAUSE)


def test_mapped_load_leaves_the_matrix_in_the_file(report, benchmark, tmp_path):
    path = tmp_path / "vectors.kv"
    table(fastw2v, np.ones((65_000, 500), np.float32)).save(path)
    benchmark.pedantic(lambda: fastw2v.KeyedVectors.load(path, mmap="r"), rounds=5)
    code = "import fastw2v, time; v = fastw2v.KeyedVectors.load({!r}, {!r}); time.sleep(0.1)"
    mapped, read = (peak_megabytes("-c", code.format(str(path), mmap)) for mmap in ("r", None))
    report(Row("load 130 MB with mmap", "MB", mapped, note=f"{read:.0f} MB without"))
    assert mapped < read - 100
