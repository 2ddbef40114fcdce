"""The kinds of key that a table has. They decide what an integer or a tuple means in it."""

import copy
from collections import Counter
from typing import Any

# What word2vec.c and GloVe add to any vocabulary, even one of ids.
_MARKERS = frozenset({"</s>", "<unk>"})
_SHARE_OF_IDS = 0.9  # It leaves room for a few keys such as "PAD".


class Census:
    """A count of the first `seen` keys of a table, which is kept up as the table grows."""

    def __init__(self) -> None:
        self.seen = 0
        self.types: set[type] = set()
        self._strings = Counter[bool]()  # By whether they are all digits.
        self._spellings: dict[str, Any] = {}
        self._spelled = 0

    def copy(self) -> Census:
        """Return a census that can count on without changing this one."""
        census = copy.copy(self)
        census.types, census._strings = self.types.copy(), self._strings.copy()
        return census

    def count(self, keys: list[Any]) -> None:
        """Count the table's next keys."""
        types = set(map(type, keys))
        strings = keys if types == {str} else [key for key in keys if isinstance(key, str)]
        digits = sum(map(str.isdecimal, strings))
        self._strings[True] += digits
        self._strings[False] += len(strings) - digits - len(_MARKERS.intersection(strings))
        self.types |= {str if issubclass(kind, str) else kind for kind in types}
        self.seen += len(keys)

    @property
    def is_text(self) -> bool:
        """Whether every key is a string. Only then can an integer be a row."""
        return self.types <= {str}

    @property
    def is_spelled_ids(self) -> bool:
        """Whether the keys are integers that a text file has turned into strings."""
        return self.is_text and self._strings[True] > _SHARE_OF_IDS * self._strings.total()

    def has_keys_like(self, value: tuple[Any, ...] | frozenset[Any]) -> bool:
        """Tell whether a tuple, or a frozenset, may be one of the keys."""
        kind = tuple if isinstance(value, tuple) else frozenset
        return any(issubclass(each, kind) for each in self.types)

    def key_spelled(self, word: str, keys: list[Any]) -> Any:
        """Return the one of `keys` that a file would write as `word`, or else what a new one is."""
        if self._spelled != self.seen:
            fresh = keys[self._spelled : self.seen]
            self._spellings |= {str(key): key for key in fresh if not isinstance(key, str)}
            self._spelled = self.seen
        if word in self._spellings:
            return self._spellings[word]
        is_id = int in self.types and not self._strings[True] and _is_integer(word)
        return int(word) if is_id else word


def _is_integer(word: str) -> bool:
    """Tell whether Python would print some integer as `word`. "007" is a code, and not 7."""
    return word.removeprefix("-").isdecimal() and len(word) < 100 and str(int(word)) == word
