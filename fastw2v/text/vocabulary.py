"""Choosing which of a corpus's words get vectors."""

from collections.abc import Callable, Iterable, Mapping
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

RULE_DEFAULT, RULE_DISCARD, RULE_KEEP = range(3)

TrimRule = Callable[[Any, int, int], int | None]
"""Takes a word, its count and `min_count`, and returns one of the RULE constants."""


class Selection(NamedTuple):
    """The words that were kept, their counts, and the count that it took."""

    words: list[Any]
    counts: NDArray[np.int64]
    min_count: int


def select_words(
    frequencies: Mapping[Any, int],
    min_count: int,
    most_words: int | None = None,
    trim_rule: TrimRule | None = None,
    by_frequency: bool = True,
) -> Selection:
    """Keep the words that are frequent enough. Equally frequent words keep their order.

    `most_words` raises the minimum count until no more pass, so ties are never split.
    """
    words = list(frequencies)
    counts = np.fromiter(frequencies.values(), np.int64, len(words))
    if counts.min(initial=0) < 0:
        raise ValueError(f"the count of {words[counts.argmin()]!r} is negative")
    if most_words is not None and most_words < len(words):
        min_count = max(min_count, int(-np.partition(-counts, most_words)[most_words]) + 1)
    kept = counts >= min_count
    if trim_rule is not None:
        rulings = np.array([trim_rule(*entry, min_count) for entry in frequencies.items()], object)
        kept = (kept | (rulings == RULE_KEEP)) & (rulings != RULE_DISCARD)
    chosen = np.flatnonzero(kept)
    if by_frequency:
        chosen = chosen[np.argsort(-counts[chosen], kind="stable")]
    return Selection([words[index] for index in chosen.tolist()], counts[chosen], min_count)


def rows_of(keys: Iterable[Any], key_to_row: Mapping[Any, int]) -> NDArray[np.int32]:
    """Look up the row of each key, or -1."""
    return np.fromiter(map(key_to_row.get, keys, repeat(-1)), np.int32)
