"""Finding the tokens around each focus in an encoded corpus."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastw2v.corpus.encoded import Corpus
from fastw2v.features._contexts import checked_focus
from fastw2v.phrases._trie import Trie
from fastw2v.phrases.joining import merged_pieces


def around(
    corpus: Corpus,
    sentences: NDArray[Any],
    positions: NDArray[Any],
    trie: Trie | None,
    workers: int,
) -> tuple[list[Any], NDArray[np.int32], NDArray[np.int64]]:
    """Merge a corpus, and follow foci that are given as ascending positions in the whole of it.

    Return words, the merged text as indices into them, and each focus's start, place and stop.
    """
    words, tokens, offsets = corpus.words, corpus.tokens, corpus.offsets
    if trie is not None:
        words, tokens = [*words, *trie.keys], np.empty(len(tokens), np.int32)
        moved, all_ends = np.zeros_like(positions), [np.zeros(1, np.int64)]
        read = used = 0
        for merged, ends, places in merged_pieces(trie, corpus, workers):
            here = slice(*np.searchsorted(positions, [read, read + len(places)]))
            moved[here] = used + places[positions[here] - read]
            tokens[used : used + len(merged)] = merged
            all_ends.append(used + ends)
            read, used = read + len(places), used + len(merged)
        tokens, offsets, positions = tokens[:used], np.concatenate(all_ends), moved
    bounds = np.stack([offsets[sentences], positions, offsets[sentences + 1]], axis=1)
    return words, tokens, bounds.ravel()


def focus_positions(corpus: Corpus, foci: list[Any] | None) -> NDArray[np.int64]:
    """Turn a position in each sentence into one in the whole corpus."""
    if foci is None:
        return corpus.offsets[:-1]
    checked = map(
        checked_focus, foci, np.diff(corpus.offsets).tolist(), range(len(foci)), strict=True
    )
    return corpus.offsets[:-1] + np.fromiter(checked, np.int64, len(foci))
