"""Edits that a user has made to `key_to_index`, such as a second name for a row."""

from numbers import Integral
from typing import Any

type Edits = dict[Any, int | None]
"""The row that each key has been given, or None if it has been deleted."""


def edits_in(key_to_index: dict[Any, Any], keys: list[Any]) -> Edits:
    """Find where a mapping differs from the one that `keys` implies. Rows that are gone are not."""
    rows = list(range(len(keys)))
    if list(key_to_index) == keys and list(key_to_index.values()) == rows:
        return {}
    implied = dict(zip(keys, rows, strict=True))
    edits: Edits = dict.fromkeys(implied.keys() - key_to_index.keys())
    for key, row in key_to_index.items():
        if isinstance(row, Integral) and 0 <= int(row) < len(keys) and implied.get(key) != row:
            edits[key] = int(row)
    return edits


def apply_edits(key_to_index: dict[Any, int], edits: Edits, rows: int) -> None:
    """Make the edits again, in a mapping of so many `rows`."""
    for key, row in edits.items():
        if row is None:
            key_to_index.pop(key, None)
        elif type(row) is int and 0 <= row < rows:
            key_to_index[key] = row
        else:
            raise ValueError(f"the key {key!r} has no row {row!r}")
