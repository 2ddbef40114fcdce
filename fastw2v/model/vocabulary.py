"""Choosing which of a corpus's words get vectors."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastw2v.corpus._lexicon import rows_of
from fastw2v.corpus.keys import plain_keys
from fastw2v.kernel.sampling import keep_probabilities, starting_vectors
from fastw2v.vectors.table import NOT_YET_TRAINED, VectorTable

RULE_DEFAULT, RULE_DISCARD, RULE_KEEP = range(3)
MAX_WORDS = 2**30
BYTES_PER_KEY = 150  # A key's string, and its entries in a list and a dict.

type TrimRule = Callable[[Any, int, int], int | None]
"""Takes a word, its count and `min_count`, and returns one of the RULE constants."""


class Selection(NamedTuple):
    """The words that were kept, their counts, and the count that it took."""

    words: list[Any]
    counts: NDArray[np.int64]
    min_count: int
    why_empty: str = ""  # What to tell the user, if no word was kept.

    def report(self, candidates: int, sample: float) -> dict[str, int]:
        """Sum up the choice among `candidates` words, under gensim's names."""
        kept = keep_probabilities(self.counts, sample)
        return {
            "num_retained_words": len(self.words),
            "retain_total": int(self.counts.sum()),
            "drop_unique": candidates - len(self.words),
            "downsample_unique": int((kept < 1).sum()),
            "downsample_total": int((kept * self.counts).sum()),
        }


def select_words(
    frequencies: Mapping[Any, int],
    min_count: int,
    most_words: int,
    trim_rule: TrimRule | None,
    by_frequency: bool,
) -> Selection:
    """Keep the words that are frequent enough. Equally frequent words keep their order.

    `most_words` raises the minimum count until no more pass, so ties are never split.
    """
    words = plain_keys(list(frequencies))
    counts = np.fromiter(frequencies.values(), np.int64, len(words))
    if counts.min(initial=0) < 0:
        raise ValueError(f"the count of {words[counts.argmin()]!r} is negative")
    reason = f"no word occurs min_count={min_count} times"
    if most_words < len(words):
        if counts.max() >= min_count:
            reason = (
                f"max_final_vocab or max_vocab_size allows {most_words} words, and more than that "
                "are tied as the most frequent"
            )
        min_count = max(min_count, int(-np.partition(-counts, most_words)[most_words]) + 1)
    kept = counts >= min_count
    if trim_rule is not None:
        rulings = np.array([trim_rule(*entry, min_count) for entry in frequencies.items()], object)
        reason = "trim_rule discarded every word that is frequent enough" if kept.any() else reason
        kept = (kept | (rulings == RULE_KEEP)) & (rulings != RULE_DISCARD)
    chosen = np.flatnonzero(kept)
    if by_frequency:
        chosen = chosen[np.argsort(-counts[chosen], kind="stable")]
    why_empty = reason if words and not len(chosen) else ""
    return Selection([words[at] for at in chosen.tolist()], counts[chosen], min_count, why_empty)


def keyed_as(table: VectorTable, frequencies: dict[Any, int]) -> dict[Any, int]:
    """Count a text's tokens under the keys that they stand for in a table."""
    keys = table._as_keys(tokens := list(frequencies))
    if keys is tokens:
        return frequencies
    merged = dict.fromkeys(keys, 0)
    for key, count in zip(keys, frequencies.values(), strict=True):
        merged[key] += count
    return merged


def add_keys(table: VectorTable, keys: Iterable[Any], size: int, stream: int) -> None:
    """Give a random starting vector to each key that the table lacks."""
    new = [key for key in keys if key not in table.key_to_index] if len(table) else list(keys)
    vectors = starting_vectors(len(new), size, stream, first_row=len(table))
    if len(table):
        table.append_rows(new, vectors)
    else:
        table.index_to_key, table.vectors, table.vector_size = new, vectors, size
        table._untrained = NOT_YET_TRAINED


def counts_by_row(table: VectorTable, frequencies: Mapping[Any, int]) -> NDArray[np.int64]:
    """List the frequency of each of the table's keys, 0 if it has none."""
    counts, rows = np.zeros(len(table), np.int64), rows_of(frequencies, table.key_to_index)
    counts[rows[rows >= 0]] = np.fromiter(frequencies.values(), np.int64)[rows >= 0]
    return counts
