"""The kinds of key that a table has. They decide what an integer or a tuple means in it."""

import copy
from typing import Any

from fastw2v.corpus.keys import MARKERS

_MARGIN = 10  # By which ids must outnumber any other strings, such as "PAD" or a code like "B17".


class Census:
    """A count of the first `seen` keys of a table, which is kept up as the table grows."""

    def __init__(self) -> None:
        self.seen = 0
        self.types: set[type] = set()
        self.is_text = True  # Every key is a string. Only then can an integer be a row.
        self.is_spelled_ids = False  # They are integers that a text file has turned into strings.
        self._ids = self._words = 0  # Strings that spell integers, and the others.
        self._spellings: dict[str, Any] = {}
        self._spelled = 0

    def with_more(self, keys: list[Any]) -> Census:
        """Return the census after the table's next keys. Threads may still be reading this one."""
        types = {str if issubclass(kind, str) else kind for kind in set(map(type, keys))}
        strings = keys if types == {str} else [key for key in keys if isinstance(key, str)]
        ids = sum([string.removeprefix("-").isdecimal() for string in strings])
        new = copy.copy(self)
        new.seen, new.types = self.seen + len(keys), self.types | types
        new._ids += ids
        new._words += len(strings) - ids - sum(marker in strings for marker in MARKERS)
        new.is_text = new.types <= {str}
        new.is_spelled_ids = new.is_text and new._ids > (new._words and new._words + _MARGIN)
        return new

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
        is_id = int in self.types and not self._ids and _is_integer(word)
        return int(word) if is_id else word


def _is_integer(word: str) -> bool:
    """Tell whether Python would print some integer as `word`. "007" is a code, and not 7."""
    return word.removeprefix("-").isdecimal() and len(word) < 100 and str(int(word)) == word
