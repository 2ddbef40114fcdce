"""Looking up the tokens around each focus in an encoded corpus."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastw2v.text._contexts import checked_focus
from fastw2v.text._trie import Trie
from fastw2v.text.corpus import Corpus
from fastw2v.text.merging import merged_pieces

_Located = tuple[NDArray[np.int32], NDArray[np.int64]]


def corpus_around_foci(
    corpus: Corpus,
    foci: list[Any] | None,
    index: Mapping[Any, int],
    trie: Trie | None,
    workers: int,
) -> _Located:
    """Return rows (-1 if unknown), and the start, focus and stop among them of each sentence."""
    positions = corpus.offsets[:-1]
    if foci is not None:
        sizes = np.diff(corpus.offsets).tolist()
        checked = map(checked_focus, foci, sizes, range(len(foci)))
        positions = positions + np.fromiter(checked, np.int64, len(foci))
    return _locate(corpus, np.arange(len(corpus)), positions, index, trie, workers)


def corpus_around_tokens(
    corpus: Corpus, index: Mapping[Any, int], trie: Trie | None, workers: int
) -> _Located:
    """Do as `corpus_around_foci` with every token as a focus."""
    sentences = np.repeat(np.arange(len(corpus)), np.diff(corpus.offsets))
    return _locate(corpus, sentences, np.arange(len(sentences)), index, trie, workers)


def _locate(
    corpus: Corpus,
    sentences: NDArray[Any],
    positions: NDArray[Any],
    index: Mapping[Any, int],
    trie: Trie | None,
    workers: int,
) -> _Located:
    """Locate foci, given as ascending positions in the whole corpus, and their sentences."""
    words = corpus.words if trie is None else [*corpus.words, *trie.keys]
    word_rows = np.array([index.get(word, -1) for word in words], np.int32)
    if trie is None:
        rows, offsets = word_rows[corpus.tokens], corpus.offsets
    else:
        rows, all_ends = np.empty(len(corpus.tokens), np.int32), [np.zeros(1, np.int64)]
        moved = np.zeros_like(positions)
        read = used = 0
        for tokens, ends, places in merged_pieces(trie, corpus, workers):
            here = slice(*np.searchsorted(positions, [read, read + len(places)]))
            moved[here] = used + places[positions[here] - read]
            rows[used : used + len(tokens)] = word_rows[tokens]
            all_ends.append(used + ends)
            read, used = read + len(places), used + len(tokens)
        rows, offsets, positions = rows[:used], np.concatenate(all_ends), moved
    bounds = np.stack([offsets[sentences], positions, offsets[sentences + 1]], axis=1)
    return rows, bounds.ravel()
