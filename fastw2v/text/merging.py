"""Merging a trie's expressions throughout a corpus. Phrases and MWEs both end here."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from fastw2v.text._lexicon import Lexicon
from fastw2v.text._trie import Trie, renumber
from fastw2v.text.corpus import Corpus
from fastw2v.text.pieces import Piece, cut_pieces, map_in_threads

_MAX_MATCHERS = 8  # One thread renumbers for them all, and cannot keep up with more.

_Merged = tuple[NDArray[np.int32], NDArray[np.int64], NDArray[np.int64]]


def merged_pieces(trie: Trie, corpus: Corpus, workers: int) -> Iterator[_Merged]:
    """Yield each piece's merged tokens, its sentence ends, and the new place of each old token.

    The tokens index `[*corpus.words, *trie.keys]`.
    """
    symbols = trie.symbols(corpus.words)

    def merge(piece: Piece) -> _Merged:
        tokens, places = trie.merge_piece(*piece, symbols)
        return tokens, places[piece[1]], places[:-1]

    pieces = cut_pieces(corpus.tokens, corpus.offsets, can_start=symbols < 0)
    return map_in_threads(merge, pieces, min(workers, _MAX_MATCHERS))


def merge_corpus(trie: Trie, corpus: Corpus, workers: int) -> Corpus:
    """Return the corpus that encoding the merged sentences would give."""
    words = [*corpus.words, *trie.keys]
    ids = np.full(len(words), -1, np.int32)
    lexicon = Lexicon()

    def pieces() -> Iterator[Piece]:
        for tokens, ends, _ in merged_pieces(trie, corpus, workers):
            renumber(tokens, words, ids, lexicon)
            yield tokens, ends

    return Corpus.from_pieces(pieces(), lexicon)
