"""Pairs by their joined spelling, as users and gensim's files name them."""

from collections import Counter
from collections.abc import Callable, ItemsView, Iterator, Mapping, MutableMapping, ValuesView
from functools import cached_property
from typing import Any, NamedTuple

from fastw2v.phrases.pair_counts import PairCounts

type Tokens = tuple[Any, ...]


class Spelling(NamedTuple):
    """How the tokens of a phrase become one string, and back."""

    delimiter: str
    connectors: frozenset[Any]

    def join(self, tokens: Tokens) -> str:
        """Spell a phrase."""
        return self.delimiter.join(map(str, tokens))

    def readings(self, key: object) -> Iterator[Tokens]:
        """Yield every (word, *connectors, word) that spells `key`. Words may hold the delimiter."""
        if not isinstance(key, str):
            return
        parts = key.split(self.delimiter) if self.delimiter else list(key)
        for start in range(1, len(parts)):
            first = self.delimiter.join(parts[:start])
            for stop in range(start, len(parts)) if first not in self.connectors else ():
                last = self.delimiter.join(parts[stop:])
                if last not in self.connectors:
                    yield first, *parts[start:stop], last
                if parts[stop] not in self.connectors:
                    break


class CountsView(Mapping[Any, int]):
    """The counts of words and of joined pairs. Those that are spelled alike are added up."""

    def __init__(self, counts: PairCounts, spelling: Spelling) -> None:
        self._counts, self._spelling = counts, spelling

    def __getitem__(self, key: Any) -> int:
        count = self._counts.word_count(key)
        if readings := list(self._spelling.readings(key)):
            count += int(self._counts.found_in(readings, self._spelling.connectors).both.sum())
        if not count:
            raise KeyError(key)
        return count

    def __len__(self) -> int:
        return len(self._spelled) if self._is_ambiguous else self._counts.types

    def __iter__(self) -> Iterator[Any]:
        return iter(self._spelled)

    def items(self) -> ItemsView[Any, int]:
        """Return every key with its count."""
        return self._spelled.items()

    def values(self) -> ValuesView[int]:
        """Return every count."""
        return self._spelled.values()

    @cached_property
    def _is_ambiguous(self) -> bool:
        return any(self._spelling.delimiter in str(word) for word in self._counts.words())

    @cached_property
    def _spelled(self) -> dict[Any, int]:
        spelled = Counter(self._counts.words())
        pairs = self._counts.frequent(1)
        for tokens, count in zip(self._counts.spell(pairs.keys), pairs.both.tolist(), strict=True):
            spelled[self._spelling.join(tokens)] += count
        return spelled


class ScoresView(MutableMapping[str, float]):
    """Scores of phrases by their joined spelling. A change goes through to the phrases."""

    def __init__(
        self, scores: dict[Tokens, float], spelling: Spelling, changed: Callable[[], None]
    ) -> None:
        self._scores, self._spelling, self._changed = scores, spelling, changed
        self._readings: dict[str, list[Tokens]] = {}
        for tokens in scores:
            self._readings.setdefault(spelling.join(tokens), []).append(tokens)

    def __getitem__(self, key: str) -> float:
        return max(self._scores[tokens] for tokens in self._readings[key])

    def __setitem__(self, key: str, score: float) -> None:
        readings = self._readings.get(key) or list(self._spelling.readings(key))
        if not readings:
            raise ValueError(
                f"{key!r} is not two words joined by {self._spelling.delimiter!r}, "
                "with only connector words between them"
            )
        self._scores.update(dict.fromkeys(readings, float(score)))
        self._readings[key] = readings
        self._changed()

    def __delitem__(self, key: str) -> None:
        for tokens in self._readings.pop(key):
            del self._scores[tokens]
        self._changed()

    def __iter__(self) -> Iterator[str]:
        return iter(self._readings)

    def __len__(self) -> int:
        return len(self._readings)

    def __repr__(self) -> str:
        return repr(dict(self))
