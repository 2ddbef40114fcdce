"""Describing an occurrence of a word by the vectors around it."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from fastw2v.cores import resolve_workers
from fastw2v.mwe import MWEMatcher
from fastw2v.text._contexts import around_foci, around_tokens, context
from fastw2v.text.contexts import corpus_around_foci, corpus_around_tokens
from fastw2v.text.corpus import Corpus, check_sentences
from fastw2v.text.pieces import map_in_threads
from fastw2v.vectors._pooling import pool
from fastw2v.vectors.pooling import UNBOUNDED, Scheme, Weighting, readable, weighting

if TYPE_CHECKING:
    from fastw2v.text._trie import Trie

_JOB_INSTANCES = 2048


def context_vectors(
    wv: Any,
    sentences: Iterable[Iterable[Any]],
    focus: Iterable[int] | None = None,
    scheme: Scheme = "pyramid",
    matcher: MWEMatcher | None = None,
    *,
    radius: int = 3,
    slope: float = 0.1,
    mean: bool = False,
    workers: int | None = None,
) -> NDArray[np.float32]:
    """Sum the vectors around one token of each sentence, into one float32 row a sentence.

    The focus itself is included. An unknown token adds nothing but keeps its position, and a
    context with no known token gives zeros.

    Args:
        wv: A `KeyedVectors`, or a model that has one.
        sentences: Lists of tokens, or a `Corpus`.
        focus: A position in each sentence, counted from 0. "fullsent" needs none.
        scheme: The weight of a token at distance d from the focus. "window" is 1 up to `radius`,
            "fullsent" is 1, and "pyramid" is max(0, 1 - slope d). Or give the weights for
            d = 0, 1, 2 and so on; beyond them the weight is 0.
        matcher: Merges MWEs first. The focus moves to the token that holds it, and distances
            are counted in merged tokens.
        radius: How far "window" reaches on each side.
        slope: How much weight "pyramid" loses with each step.
        mean: Divide by the total (absolute) weight of the known tokens.
        workers: Threads to use; by default, every core.
    """
    table, trie, weights = _table(wv), _trie(matcher), weighting(scheme, radius, slope)
    if isinstance(sentences, Corpus):
        foci = _foci(focus, len(sentences), weights)
        threads = resolve_workers(workers)
        rows, bounds = corpus_around_foci(sentences, foci, table.key_to_index, trie, threads)
    else:
        listed = _listed(sentences)
        foci = _foci(focus, len(listed), weights)
        rows, bounds = around_foci(listed, foci, table.key_to_index, trie, weights.reach)
    return _sums(table.vectors, rows, bounds, weights, mean, workers)


def token_context_vectors(
    wv: Any,
    sentences: Iterable[Iterable[Any]],
    scheme: Scheme = "pyramid",
    matcher: MWEMatcher | None = None,
    *,
    radius: int = 3,
    slope: float = 0.1,
    mean: bool = False,
    workers: int | None = None,
) -> list[NDArray[np.float32]]:
    """Return an array for each sentence, with the `context_vectors` row of each of its tokens.

    The tokens of one MWE get equal rows, so the rows line up with a tagger's labels.
    """
    table, trie, weights = _table(wv), _trie(matcher), weighting(scheme, radius, slope)
    if isinstance(sentences, Corpus):
        threads = resolve_workers(workers)
        rows, bounds = corpus_around_tokens(sentences, table.key_to_index, trie, threads)
        offsets = sentences.offsets.tolist()
    else:
        rows, bounds, lengths = around_tokens(_listed(sentences), table.key_to_index, trie)
        offsets = accumulate(lengths, initial=0)
    sums = _sums(table.vectors, rows, bounds, weights, mean, workers)
    return [sums[start:stop] for start, stop in pairwise(offsets)]


def inferred_context_vectors(
    model: Any,
    sentences: Iterable[Iterable[Any]],
    focus: Iterable[int] | None = None,
    scheme: Scheme = "window",
    matcher: MWEMatcher | None = None,
    *,
    radius: int = 3,
) -> NDArray[np.float32]:
    """Infer a `Doc2Vec`'s vector for each focus's "window", or for each sentence ("fullsent").

    The other arguments are those of `context_vectors`.
    """
    if not isinstance(scheme, str) or scheme not in ("window", "fullsent"):
        raise ValueError(
            'a Doc2Vec infers from unweighted text: pass scheme="window" or scheme="fullsent", '
            "or pass its .wv to sum word vectors"
        )
    trie, weights, listed = _trie(matcher), weighting(scheme, radius, 0), _listed(sentences)
    foci = _foci(focus, len(listed), weights) or [None] * len(listed)
    documents = [
        context(sentence, foci[number], trie, weights.reach, number)
        for number, sentence in enumerate(listed)
    ]
    vectors: NDArray[np.float32] = model.infer_vectors(documents)
    return vectors


def _table(wv: Any) -> Any:
    table = wv if hasattr(wv, "key_to_index") else getattr(wv, "wv", None)
    if table is None:
        raise TypeError(f"wv must be a KeyedVectors or a model, not {type(wv).__name__}")
    return table


def _trie(matcher: MWEMatcher | None) -> Trie | None:
    if matcher is None:
        return None
    if not isinstance(matcher, MWEMatcher):
        raise TypeError(f"matcher must be an MWEMatcher, not {type(matcher).__name__}")
    return matcher._trie


def _listed(sentences: Iterable[Any]) -> list[Any]:
    if type(sentences) is list:
        return sentences
    check_sentences(sentences)
    return list(sentences)


def _foci(focus: Any, count: int, weights: Weighting) -> list[Any] | None:
    """List the foci, or return None if there are none and none are needed."""
    if focus is None:
        if weights.reach < UNBOUNDED or weights.slope:
            raise ValueError(
                'this scheme needs a focus for each sentence; only "fullsent" does not'
            )
        return None
    if type(focus) is list and len(focus) == count:
        return focus
    try:
        foci = list(focus.tolist() if isinstance(focus, np.ndarray) else focus)
    except TypeError:
        raise TypeError(f"focus needs a position for each sentence: pass [{focus!r}]") from None
    if len(foci) != count:
        raise ValueError(
            f"instance {min(count, len(foci))} has no {'focus' if count > len(foci) else 'tokens'}"
            f": there are {count} sentences and {len(foci)} foci"
        )
    return foci


def _sums(
    vectors: NDArray[Any],
    rows: NDArray[np.int32],
    bounds: NDArray[np.int64],
    weights: Weighting,
    mean: bool,
    workers: int | None,
) -> NDArray[np.float32]:
    vectors, rows = readable(vectors, rows)
    out = np.empty((len(bounds) // 3, vectors.shape[1]), np.float32)
    if len(out) <= _JOB_INSTANCES and workers is None:
        pool(vectors, rows, bounds, weights.reach, weights.slope, weights.weights, mean, out)
    else:
        _pool_in_threads(vectors, rows, bounds, weights, mean, out, resolve_workers(workers))
    return out


def _pool_in_threads(
    vectors: NDArray[np.float32],
    rows: NDArray[np.int32],
    bounds: NDArray[np.int64],
    weights: Weighting,
    mean: bool,
    out: NDArray[np.float32],
    workers: int,
) -> None:
    def fill(job: tuple[int, int]) -> None:
        start, stop = job
        pool(vectors, rows, bounds[3 * start : 3 * stop], *weights, mean, out[start:stop])

    starts = np.arange(0, len(out), _JOB_INSTANCES)
    if weights.reach == UNBOUNDED:  # A sentence's tokens share one sum, so they share one job.
        starts = np.unique(np.searchsorted(bounds[::3], bounds[3 * starts]))
    jobs = pairwise([*starts.tolist(), len(out)])
    for _ in map_in_threads(fill, jobs, workers):
        pass
