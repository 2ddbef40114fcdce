"""What a key is: a string, a number, bytes, a UUID, or a tuple or frozenset of keys.

These are the values that equal themselves again after a trip through a file.
"""

import unicodedata
from collections.abc import Container, Iterable
from typing import Any
lazy from uuid import UUID

import numpy as np

MARKERS = frozenset({"</s>", "<unk>"})
"""What word2vec.c and GloVe add to any vocabulary, even one of ids."""

_USUAL_TYPES = frozenset({str, int, bytes})


def python_value(value: Any) -> Any:
    """Turn a scalar of NumPy or Arrow into Python's. Anything else is returned as it is."""
    if isinstance(value, np.generic):
        return value.item()
    return value.as_py() if hasattr(value, "as_py") else value


def refuse_missing(tokens: Iterable[Any]) -> None:
    """Refuse None and NaN, with which tables are padded."""
    for token in tokens:
        if token is None or (isinstance(token, float) and token != token):
            raise ValueError(
                f"{token} is a missing value, and cannot be a token or a key: drop the padding, "
                "as in [token for token in row if pandas.notna(token)]"
            )


def composed(tokens: list[Any], known: Container[Any]) -> list[Any]:
    """Compose the accents of each unknown word, if that makes it a known one."""
    try:
        if unicodedata.is_normalized("NFC", " ".join(tokens)):
            return tokens
    except TypeError:  # They are not all words.
        return tokens
    forms = ((token, unicodedata.normalize("NFC", token)) for token in tokens)
    return [form if form in known and token not in known else token for token, form in forms]


def plain_keys(keys: list[Any]) -> list[Any]:
    """Return keys in Python's own types, having refused what is no key. It may be the same list."""
    if _USUAL_TYPES.issuperset(map(type, keys)):
        return keys
    plain = list(map(_plain, keys))
    refuse_missing(plain)
    return plain


def _plain(key: Any) -> Any:
    match key := python_value(key):
        case None | bool():
            return key
        case str():
            return str.__str__(key)  # The value of a subclass, whatever its own __str__ says.
        case int():
            return int(key)
        case float():
            return float(key)
        case bytes():
            return bytes(key)
        case tuple() | frozenset():
            parts = list(map(_plain, key))
            refuse_missing(part for part in parts if part is not None)
            return tuple(parts) if isinstance(key, tuple) else frozenset(parts)
        case UUID():
            return key if type(key) is UUID else UUID(int=key.int)
    raise TypeError(
        f"{repr(key)[:60]} ({type(key).__name__}) cannot be a key, as no file could hold it: "
        "use strings, numbers, bytes, UUIDs, or tuples or frozensets of them; str(key) will do"
    )
