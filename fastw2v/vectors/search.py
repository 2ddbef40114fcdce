"""Cosine similarity against every row of a matrix, and the best rows by it.

Lengths are measured afresh by every search, so a search always sees the current vectors. A zero
vector has similarity 0 with everything, and a row that holds NaN is never among the best.
"""

import threading
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastw2v.system.blas import single_threaded_blas
from fastw2v.system.threads import Crew, resolve_workers
from fastw2v.vectors import _search

type Array = NDArray[Any]

_BYTES_PER_THREAD = 4 << 20  # Less work than this does not pay for waking a thread.
_MAX_THREADS = 16  # By then the memory bus is full.
_BLOCK_ROWS = 2048  # With `_BLOCK_QUERIES`, sized so that a block of scores stays in cache.
_BLOCK_QUERIES = 512
_BLOCK_NUMBERS = 1 << 22
_THREADED_PRODUCT = 1 << 29  # Multiplications that outweigh starting threads.


def lengths(vectors: Array) -> Array:
    """Return the Euclidean length along the last axis."""
    dtype = np.promote_types(vectors.dtype, np.float32)
    length: Array = np.sqrt(np.einsum("...i,...i", vectors, vectors, dtype=dtype))
    return length


def unit(vectors: Array, out: Array | None = None) -> Array:
    """Scale to length 1 along the last axis. A zero vector stays zero."""
    divisors: Any
    if vectors.ndim == 1 and vectors.itemsize >= 4:  # The common case of a query, kept quick.
        divisors = float(vectors.dot(vectors)) ** 0.5 or 1.0
    else:
        divisors = lengths(vectors)[..., None]
        divisors[divisors == 0] = 1
    scaled: Array = np.divide(vectors, divisors, out=out)
    return scaled


def cosine(a: Array, b: Array) -> np.float32:
    """Return the cosine of two vectors: exactly 1 for a vector with itself."""
    if a.itemsize < 4:
        a, b = a.astype(np.float32), b.astype(np.float32)
    length = (float(a.dot(a)) * float(b.dot(b))) ** 0.5
    return np.float32(float(a.dot(b)) / length if length else 0)


def cosines(vectors: Array, query: Array) -> Array:
    """Return the cosine of `query` with each row."""
    if query.shape != vectors.shape[1:]:
        raise ValueError(f"expected a vector of size {vectors.shape[-1]}, got shape {query.shape}")
    query = unit(query).astype(np.float32, copy=False)
    out = np.zeros(len(vectors), np.float32)
    if not suits_kernels(vectors):
        for start, block in _blocks(vectors):
            _search.cosines(block, query, out[start : start + len(block)])
    elif vectors.nbytes < 2 * _BYTES_PER_THREAD:
        _search.cosines(vectors, query, out)
    else:
        threads = min(resolve_workers(), _MAX_THREADS, vectors.nbytes // _BYTES_PER_THREAD)
        step = -(-len(vectors) // threads)
        first, *others = (slice(start, start + step) for start in range(0, len(vectors), step))

        def measure(part: slice) -> None:
            _search.cosines(vectors[part], query, out[part])

        with Crew(len(others)) as crew, crew.sharing(measure, others):
            measure(first)
    return out


def best(scores: Array, count: int, first_row: int) -> tuple[list[int], list[float]]:
    """Return the rows, numbered from `first_row`, and the values of the highest scores."""
    values, rows = _empty_heaps(1, min(count, len(scores)))
    _search.keep_best(scores.astype(np.float32, copy=False)[None], first_row, values, rows)
    _search.sort_best(values, rows)
    return rows[0].tolist(), values[0].tolist()


def nearest(vectors: Array, queries: Array, count: int) -> tuple[Array, Array]:
    """Return for each query the rows and cosines of its nearest vectors, best first."""
    queries = unit(queries).astype(np.float32, copy=False)
    count = min(count, len(vectors))
    threads = min(resolve_workers(), len(vectors) // max(_BLOCK_ROWS, 100 * count))
    stop = threading.Event()
    if threads < 2 or vectors.size * len(queries) < _THREADED_PRODUCT:
        return _nearest_in(vectors, 0, queries, count, stop)

    # A thread with rows of its own picks from scores that are still in its cache, which beats
    # leaving the threads to BLAS and picking on one core.
    step = -(-len(vectors) // threads)
    with single_threaded_blas(), Crew(threads, stop.set) as crew:
        found = crew.map(
            lambda start: _nearest_in(vectors[start : start + step], start, queries, count, stop),
            range(0, len(vectors), step),
        )
        rows, values = map(np.hstack, zip(*found, strict=True))
    order = np.argsort(-values, axis=1, kind="stable")[:, :count]
    return np.take_along_axis(rows, order, 1), np.take_along_axis(values, order, 1)


def _nearest_in(
    vectors: Array, first_row: int, queries: Array, count: int, stop: threading.Event
) -> tuple[Array, Array]:
    values, rows = _empty_heaps(len(queries), count)
    scratch = np.empty(min(len(queries), _BLOCK_QUERIES) * _BLOCK_ROWS, np.float32)
    for start, block in _blocks(vectors):
        if stop.is_set():
            break
        columns = unit(block).T
        for first in range(0, len(queries), _BLOCK_QUERIES):
            part = slice(first, first + _BLOCK_QUERIES)
            scores = scratch[: len(rows[part]) * len(block)].reshape(-1, len(block))
            np.matmul(queries[part], columns, out=scores)
            _search.keep_best(scores, first_row + start, values[part], rows[part])
    _search.sort_best(values, rows)
    return rows, values


def answer_analogies(vectors: Array, words: Array, questions: Array, multiply: bool) -> Array:
    """Answer each row (a, b, c) of `questions`: a is to b as c is to what?

    `words[row]` is the first row with the same word as `row`; questions and answers are such rows.
    Questions share few words, so each word's cosines are worked out once and then combined.
    """
    answers = np.full(len(questions), -1, np.int64)
    scores = np.full(len(questions), -np.inf, np.float32)
    step = max(1, len(questions) if len(np.unique(questions)) <= 4096 else 4096 // 3)
    for first in range(0, len(questions), step):
        part = slice(first, first + step)
        asked, positions = np.unique(questions[part].ravel(), return_inverse=True)
        triples = positions.astype(np.int64).reshape(-1, 3)
        queries = unit(vectors[asked].astype(np.float32))
        for start, block in _blocks(vectors):
            candidates = words[start : start + len(block)]
            products = queries @ unit(block).T
            _search.keep_best_answers(
                products, asked, candidates, triples, multiply, scores[part], answers[part]
            )
    return answers


def _empty_heaps(queries: int, count: int) -> tuple[Array, Array]:
    """Make room for the best scores and rows. A place that is never filled keeps the row -1."""
    shape = (queries, max(count, 1))
    values, rows = np.empty(shape, np.float32), np.empty(shape, np.int64)
    values.fill(-np.inf)
    rows.fill(-1)
    return values, rows


def suits_kernels(vectors: Array) -> bool:
    """Tell whether compiled code can read a matrix where it lies."""
    return vectors.dtype == np.float32 and vectors.flags.c_contiguous and vectors.flags.aligned


def _blocks(vectors: Array) -> Iterator[tuple[int, Array]]:
    """Yield each block's first row number and its rows, in the form that the kernels take."""
    step = min(_BLOCK_ROWS, _BLOCK_NUMBERS // max(1, vectors.shape[1]) + 1)
    for start in range(0, len(vectors), step):
        yield start, np.require(vectors[start : start + step], np.float32, ["C", "A"])
