"""Counts of words and of neighbouring pairs, by id."""

import threading
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastw2v.corpus._lexicon import Lexicon
from fastw2v.corpus.encoded import Corpus
from fastw2v.corpus.pieces import PIECE_SIZE, cut_pieces
from fastw2v.phrases._pairs import FIRST_STEM, PairTable, pair_keys
from fastw2v.system.threads import Crew

_MAX_SHARDS = 8  # Each shard's thread reads every key, so more would gain little.


class Pairs(NamedTuple):
    """Some pairs, with the counts of their first words, of their last, and of themselves."""

    keys: NDArray[np.uint64]
    first: NDArray[np.int64]
    last: NDArray[np.int64]
    both: NDArray[np.int64]


class PairCounts:
    """How often each word and each pair occurs. A pair may have connectors between its words.

    The pairs are dealt among several tables, so that each thread counts in its own.
    """

    def __init__(self, workers: int) -> None:
        self.total = 0  # Tokens, connectors among them.
        self.floor = 1  # Counts below this have been pruned.
        self.word_types = 0
        self._lexicon = Lexicon()
        self._word_counts = np.zeros(0, np.int64)
        self._stems = PairTable()
        self._stem_keys = np.zeros(0, np.uint64)
        self._shards = [PairTable() for _ in range(min(workers, _MAX_SHARDS))]
        self._lock = threading.RLock()  # The tables move as they grow, without the GIL.

    @property
    def types(self) -> int:
        """The number of distinct words and pairs."""
        return self.word_types + sum(map(len, self._shards))

    def add(self, corpus: Corpus, connectors: frozenset[Any], max_types: int | None) -> None:
        """Count a corpus, forgetting the rarest whenever there are more than `max_types`."""
        threads = len(self._shards) if len(corpus.tokens) > PIECE_SIZE // 8 else 0
        with self._lock, Crew(threads) as crew:
            ids = self._lexicon.ids(corpus.words, add=True)
            is_connector = _among(corpus.words, connectors)
            self._add_words(ids[~is_connector], corpus.counts[~is_connector])
            self.total += len(corpus.tokens)
            listed = self._keys(corpus, ids, is_connector, add_stems=True)
            shards, pruned, keys = range(len(self._shards)), False, next(listed, None)
            while keys is not None:
                pruned |= self._fit(max_types)
                with crew.sharing(partial(self._count, keys), shards):
                    keys = next(listed, None)
            if self._fit(max_types) or pruned:
                self._prune_pairs()
                self._word_counts[self._word_counts < self.floor] = 0
                self.word_types = int(np.count_nonzero(self._word_counts))

    def add_counted(self, counts: dict[tuple[Any, ...], int], connectors: frozenset[Any]) -> None:
        """Add known counts of words, as 1-tuples, and of pairs, with their connectors."""
        corpus = Corpus(counts)
        amounts = np.fromiter(counts.values(), np.int64, len(counts))
        is_word = np.diff(corpus.offsets) == 1
        with self._lock:
            ids = self._lexicon.ids(corpus.words, add=True)
            self._add_words(ids[corpus.tokens[corpus.offsets[:-1][is_word]]], amounts[is_word])
            keys = self._keys(corpus, ids, _among(corpus.words, connectors), add_stems=True)
            self._add_pairs(np.concatenate([np.zeros(0, np.uint64), *keys]), amounts[~is_word])

    def frequent(self, min_count: int) -> Pairs:
        """Return the pairs that occur at least `min_count` times, in a fixed order."""
        with self._lock:
            keys, counts = self._items(min_count)
            return self._with_word_counts(keys, counts)

    def found_in(self, sentences: Iterable[Iterable[Any]], connectors: frozenset[Any]) -> Pairs:
        """Return the counted pairs that occur in a few sentences."""
        corpus = Corpus(sentences)
        with self._lock:
            ids = self._lexicon.ids(corpus.words)
            found = self._keys(corpus, ids, _among(corpus.words, connectors), add_stems=False)
            keys = np.unique(np.concatenate([np.zeros(0, np.uint64), *found]))
            counts = np.sum([shard.get(keys) for shard in self._shards], axis=0)
            return self._with_word_counts(keys, counts)

    def spell(self, keys: NDArray[np.uint64]) -> Iterator[tuple[Any, ...]]:
        """Yield the tokens of each pair."""
        words, stems = self._lexicon.words, self._stems_by_number()
        for key in keys.tolist():
            left, right = divmod(key, 1 << 32)
            tokens = [words[right]]
            while left >= FIRST_STEM:
                left, right = divmod(int(stems[left - FIRST_STEM]), 1 << 32)
                tokens.append(words[right])
            yield words[left], *reversed(tokens)

    def word_count(self, word: Any) -> int:
        """Return how often a word occurs; 0 for a connector."""
        with self._lock:
            number = self._lexicon.ids([word])[0]
            return int(self._word_counts[number]) if number >= 0 else 0

    def words(self) -> dict[Any, int]:
        """Return the count of every word."""
        counted = zip(self._lexicon.words, self._word_counts.tolist(), strict=False)
        return {word: count for word, count in counted if count}

    def __getstate__(self) -> dict[str, Any]:
        with self._lock:
            keys, counts = self._items(1)
            return {
                "words": self._lexicon.words,
                "word_counts": self._word_counts[: len(self._lexicon.words)],
                "stems": self._stems_by_number(),
                "pairs": keys,
                "pair_counts": counts,
                "total": self.total,
                "floor": self.floor,
                "shards": len(self._shards),
            }

    def __setstate__(self, state: dict[str, Any]) -> None:
        PairCounts.__init__(self, max(1, state["shards"]))
        self.total, self.floor = int(state["total"]), int(state["floor"])
        self._add_words(self._lexicon.ids(list(state["words"]), add=True), state["word_counts"])
        stems, pairs = (np.ascontiguousarray(state[name], np.uint64) for name in ("stems", "pairs"))
        self._stems.add(stems, np.arange(1, len(stems) + 1, dtype=np.int64))
        # A stem can only extend an earlier one, or spelling it would never end.
        for keys, known_stems in (stems, np.arange(len(stems))), (pairs, len(stems)):
            left, right = _halves(keys)
            size = len(self._lexicon.words)
            is_stem = (left >= FIRST_STEM) & (left - FIRST_STEM < known_stems)
            if not (((left < size) | is_stem) & (right < size)).all():
                raise ValueError("a pair refers to a word that is not there")
        if len(self._stems) != len(stems):
            raise ValueError("a pair is listed twice")
        self._add_pairs(pairs, np.ascontiguousarray(state["pair_counts"], np.int64))

    def _keys(
        self,
        corpus: Corpus,
        ids: NDArray[np.int32],
        is_connector: NDArray[np.bool_],
        add_stems: bool,
    ) -> Iterator[NDArray[np.uint64]]:
        left = -1
        for tokens, ends in cut_pieces(corpus.tokens, corpus.offsets):
            keys, left = pair_keys(tokens, ends, ids, is_connector, self._stems, add_stems, left)
            yield keys

    def _count(self, keys: NDArray[np.uint64], shard: int) -> None:
        self._shards[shard].count(keys, shard, len(self._shards))

    def _add_words(self, ids: NDArray[np.int32], counts: NDArray[np.int64]) -> None:
        size = len(self._lexicon.words)
        if size > len(self._word_counts):
            self._word_counts = np.append(self._word_counts, np.zeros(size, np.int64))
        self.word_types += int(np.count_nonzero((self._word_counts[ids] == 0) & (counts > 0)))
        self._word_counts[ids] += counts

    def _add_pairs(self, keys: NDArray[np.uint64], counts: NDArray[np.int64]) -> None:
        for number, shard in enumerate(self._shards):
            shard.add(keys, counts, number, len(self._shards))

    def _fit(self, max_types: int | None) -> bool:
        """Raise the floor until what is above it fits, and tell whether anything had to go.

        The words were counted in full beforehand. They go only at the end, with their pairs.
        """
        if max_types is None or self.types <= max_types:
            return False
        pairs = sum(map(len, self._shards))
        if self.floor == 1 or pairs + np.sum(self._word_counts >= self.floor) > max_types:
            counts = np.concatenate([self._word_counts, *(t.items()[1] for t in self._shards)])
            # A quarter is left free, or a nearly full table would be pruned after every piece.
            if (cut := len(counts) - int(max_types * 0.75) - 1) >= 0:
                self.floor = max(self.floor, int(np.partition(counts, cut)[cut]) + 1)
            self._prune_pairs()
        return True

    def _prune_pairs(self) -> None:
        for shard in self._shards:
            shard.prune(self.floor)

    def _items(self, floor: int) -> tuple[NDArray[np.uint64], NDArray[np.int64]]:
        items = [shard.items(floor) for shard in self._shards]
        keys = np.concatenate([keys for keys, _ in items])
        order = np.argsort(keys)
        return keys[order], np.concatenate([counts for _, counts in items])[order]

    def _stems_by_number(self) -> NDArray[np.uint64]:
        with self._lock:
            if len(self._stem_keys) != len(self._stems):
                keys, numbers = self._stems.items()
                self._stem_keys = np.empty_like(keys)
                self._stem_keys[numbers - 1] = keys
            return self._stem_keys

    def _with_word_counts(self, keys: NDArray[np.uint64], counts: NDArray[np.int64]) -> Pairs:
        left, right = _halves(keys)
        pending = np.flatnonzero(left >= FIRST_STEM)
        while len(pending):
            left[pending] = _halves(self._stems_by_number()[left[pending] - FIRST_STEM])[0]
            pending = pending[left[pending] >= FIRST_STEM]
        first, last = self._word_counts[left], self._word_counts[right]
        known = (first > 0) & (last > 0) & (counts > 0)
        return Pairs(keys[known], first[known], last[known], counts[known])


def _halves(keys: NDArray[np.uint64]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    return (keys >> np.uint64(32)).astype(np.int64), keys.astype(np.uint32).astype(np.int64)


def _among(words: list[Any], connectors: frozenset[Any]) -> NDArray[np.bool_]:
    if not connectors:
        return np.zeros(len(words), np.bool_)
    return np.fromiter(map(connectors.__contains__, words), np.bool_, len(words))
