"""What fastw2v needs to know of any source of sentences: how, and how often, to read it."""

import os
from collections import deque
from collections.abc import Hashable, Iterator
from enum import Enum
from typing import Any


class Supply(Enum):
    """What a source gives if it is read again."""

    HELD = "the same, unless its owner edits it between calls"
    FILE = "the same, unless its fingerprint has changed"
    ONE_PASS = "nothing"
    STREAM = "perhaps new text, so it is read anew for every epoch"


class Source:
    """Text that knows a quicker way to be encoded than being iterated."""

    @property
    def _supply(self) -> Supply:
        return Supply.HELD

    @property
    def _is_tokenized(self) -> bool:
        """Whether the words were split from raw prose, by `tokenize=True`."""
        return False

    def _fingerprint(self) -> Hashable | None:
        """Return a value that changes whenever the text may have, or None if that is unknowable."""
        return None

    def _encoded(self, workers: int | None) -> Any:
        """Return the text as a `Corpus`, or as a `TaggedCorpus` if it has tags."""
        return self


def own_source(text: Any) -> Source | None:
    """Return `text` if it is a `Source`, and not a user's subclass that iterates in its own way."""
    is_ours = isinstance(text, Source) and type(text).__iter__.__module__.startswith("fastw2v.")  # type: ignore[attr-defined]
    return text if is_ours else None


def is_tokenized(text: object) -> bool:
    """Tell whether any iterable is known to have been split by `tokenize=True`."""
    return isinstance(text, Source) and text._is_tokenized


def supply_of(text: object) -> Supply:
    """Classify any iterable. Arrays and pandas columns are known by their `__array__`."""
    if (source := own_source(text)) is not None:
        return source._supply
    if isinstance(text, list | tuple | deque) or hasattr(text, "__array__"):
        return Supply.HELD
    return Supply.ONE_PASS if isinstance(text, Iterator) else Supply.STREAM


def check_sentences(sentences: object) -> None:
    """Refuse a text, a file's name or a table where an iterable of sentences belongs."""
    if hasattr(type(sentences), "columns"):  # Iterating over it gives its columns, or their names.
        raise TypeError(
            f"sentences must be an iterable of token lists, not a {type(sentences).__name__}: "
            "pass its column of token lists"
        )
    if isinstance(sentences, (str, bytes, os.PathLike)):
        raise TypeError(
            f"sentences must be an iterable of token lists, not a {type(sentences).__name__}: "
            "pass [text.split()] for a text, or Corpus.from_file(path) for a file"
        )
