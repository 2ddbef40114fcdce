"""Merging a trie's expressions throughout a corpus. Phrases and MWEs both end here."""

from collections.abc import Iterator
from operator import getitem
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastw2v.corpus._lexicon import Lexicon
from fastw2v.corpus.encoded import Corpus
from fastw2v.corpus.pieces import Piece, cut_pieces
from fastw2v.corpus.sources import Source, Supply, is_tokenized, supply_of
from fastw2v.phrases._trie import Trie, renumber
from fastw2v.system.threads import map_in_threads

_MAX_MATCHERS = 8  # One thread renumbers for them all, and cannot keep up with more.

type _Merged = tuple[NDArray[np.int32], NDArray[np.int64], NDArray[np.int64]]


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

    return Corpus._from_pieces(pieces(), lexicon, corpus._is_tokenized)


class PhrasedSentences(Source):
    """A view of re-iterable sentences with their phrases joined. `Corpus(view)` is quick."""

    def __init__(self, model: Any, sentences: Any, begun: Iterator[Any] | None = None) -> None:
        self._model = model
        self.source = sentences
        # The pass that was begun to tell a corpus from a sentence. There may never be another.
        self._begun = begun

    def __iter__(self) -> Any:
        return self._model.merge_each(self._next_pass())

    def __len__(self) -> int:
        return len(self.source)

    def __bool__(self) -> bool:
        return bool(self.source)

    def __getitem__(self, index: int | slice) -> Any:
        by_position = getattr(self.source, "iloc", self.source)  # pandas would go by label.
        if isinstance(index, slice):
            return list(self._model.merge_each(by_position[index]))
        return next(self._model.merge_each([by_position[index]]))

    def __reduce__(self) -> tuple[Any, ...]:
        return getitem, (self._model, self.source)

    @property
    def _supply(self) -> Supply:
        return supply_of(self.source)

    @property
    def _is_tokenized(self) -> bool:
        return is_tokenized(self.source)

    def _encoded(self, workers: int | None) -> Any:
        return self._model.merge_corpus(self._next_pass(), workers=workers)

    def _next_pass(self) -> Any:
        begun, self._begun = self._begun, None
        return self.source if begun is None else begun
