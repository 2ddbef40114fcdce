"""Describing an occurrence of a word by the vectors around it."""

from collections.abc import Iterable
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastw2v.corpus._lexicon import Lexicon
from fastw2v.corpus.encoded import Corpus, Sentences
from fastw2v.corpus.sources import check_sentences
from fastw2v.features._contexts import around_foci, around_tokens, context
from fastw2v.features._pooling import pool
from fastw2v.features.corpus_contexts import around, focus_positions
from fastw2v.features.weighting import UNBOUNDED, Scheme, Weighting, readable, weighting
from fastw2v.keyedvectors import KeyedVectors
from fastw2v.phrases._trie import Trie
from fastw2v.phrases.mwe import MWEMatcher
from fastw2v.system.pickling import exported
from fastw2v.system.threads import map_in_threads, resolve_workers
lazy from fastw2v.doc2vec import Doc2Vec
lazy from fastw2v.word2vec import Word2Vec

_MANY_TOKENS = 4096
_JOB_INSTANCES = 2048


@exported
def context_vectors(
    wv: KeyedVectors | Word2Vec,
    sentences: Sentences,
    focus: Iterable[int] | None = None,
    scheme: Scheme = "pyramid",
    matcher: MWEMatcher | None = None,
    *,
    radius: int = 3,
    slope: float = 0.1,
    mean: bool = False,
    workers: int | None = None,
) -> NDArray[np.float32]:
    """Return a float32 row for each sentence: the sum of the vectors around one of its tokens.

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

    >>> wv = KeyedVectors.from_arrays(["river", "bank"], np.float32([[1, 0], [0, 1]]))
    >>> context_vectors(wv, [["the", "river", "bank"]], [2], slope=0.5).tolist()
    [[0.5, 1.0]]
    """
    table, trie, weights = _table(wv), _trie(matcher), weighting(scheme, radius, slope)
    if isinstance(sentences, Corpus):
        positions = focus_positions(sentences, _foci(focus, len(sentences), weights))
        numbers, threads = np.arange(len(sentences)), resolve_workers(workers)
        words, tokens, bounds = around(sentences, numbers, positions, trie, threads)
    else:
        listed, tokens = _listed(sentences), None
        words, bounds = around_foci(listed, _foci(focus, len(listed), weights), trie, weights.reach)
    return _sums(*_rows(table, words, tokens), bounds, weights, mean, workers)


@exported
def token_context_vectors(
    wv: KeyedVectors | Word2Vec,
    sentences: Sentences,
    scheme: Scheme = "pyramid",
    matcher: MWEMatcher | None = None,
    *,
    radius: int = 3,
    slope: float = 0.1,
    mean: bool = False,
    workers: int | None = None,
) -> list[NDArray[np.float32]]:
    """Return an array for each sentence, with a row for each token. See `context_vectors`.

    The tokens of one MWE get equal rows, so the rows line up with a tagger's labels.
    """
    table, trie, weights = _table(wv), _trie(matcher), weighting(scheme, radius, slope)
    if isinstance(sentences, Corpus):
        lengths, threads = np.diff(sentences.offsets).tolist(), resolve_workers(workers)
        numbers = np.repeat(np.arange(len(sentences)), lengths)
        words, tokens, bounds = around(sentences, numbers, np.arange(len(numbers)), trie, threads)
    else:
        (words, bounds, lengths), tokens = around_tokens(_listed(sentences), trie), None
    sums = _sums(*_rows(table, words, tokens), bounds, weights, mean, workers)
    return [sums[start:stop] for start, stop in pairwise(accumulate(lengths, initial=0))]


@exported
def inferred_context_vectors(
    model: Doc2Vec,
    sentences: Sentences,
    focus: Iterable[int] | None = None,
    scheme: Scheme = "window",
    matcher: MWEMatcher | None = None,
    *,
    radius: int = 3,
) -> NDArray[np.float32]:
    """Return what `model` infers for each focus's "window", or for each sentence ("fullsent").

    See `context_vectors` for the other arguments.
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
    return model.infer_vectors(documents)


def _table(wv: object) -> KeyedVectors:
    table = wv if isinstance(wv, KeyedVectors) else getattr(wv, "wv", None)
    if not isinstance(table, KeyedVectors):
        raise TypeError(f"wv must be a KeyedVectors or a model, not {type(wv).__name__}")
    if not len(table):
        raise RuntimeError("there are no vectors to sum: train the model, or load vectors, first")
    table._check_trained()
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


def _rows(
    table: KeyedVectors, words: list[Any], tokens: NDArray[np.int32] | None
) -> tuple[NDArray[Any], NDArray[np.int32]]:
    """Find the vectors of a text: `tokens` that index `words`, or else the `words` themselves."""
    if tokens is None and len(words) >= _MANY_TOKENS:
        # A dict of all the keys misses the cache several times a token, so ask once for each word.
        lexicon = Lexicon()
        tokens, words = lexicon.ids(words, add=True), lexicon.words
    try:
        vectors, rows = table._locate(table._as_keys(words))
    except TypeError as error:
        raise TypeError(f"a sentence is a flat list of tokens: {error}") from None
    return vectors, rows if tokens is None else rows.take(tokens)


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
        pool(vectors, rows, bounds, *weights, mean, out)
        return out

    def fill(job: tuple[int, int]) -> None:
        start, stop = job
        pool(vectors, rows, bounds[3 * start : 3 * stop], *weights, mean, out[start:stop])

    starts = np.arange(0, len(out), _JOB_INSTANCES)
    if weights.reach == UNBOUNDED:  # A sentence's tokens share one sum, so they share one job.
        starts = np.unique(np.searchsorted(bounds[::3], bounds[3 * starts]))
    jobs = pairwise([*starts.tolist(), len(out)])
    list(map_in_threads(fill, jobs, resolve_workers(workers)))
    return out
