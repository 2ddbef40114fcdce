"""Files of one word and one whole number a line: word2vec's vocabularies, and its classes."""

from collections.abc import Iterable
from typing import Any

from fastw2v.corpus.decoding import Reading, read_lines
from fastw2v.system.places import Place, StrPath

_MAX_DIGITS = 18


def read_counts(path: StrPath, encoding: str = "utf-8", errors: str = "strict") -> dict[str, int]:
    """Read the count of each word. The counts of a repeated word add up."""
    counts: dict[str, int] = {}
    for number, line in enumerate(read_lines(path, Reading(encoding, errors).checked()), 1):
        match line.strip().rsplit(maxsplit=1):
            case []:
                pass
            case [word, count] if count.isdecimal() and len(count) <= _MAX_DIGITS:
                counts[word] = counts.get(word, 0) + int(count)
            case _:
                raise ValueError(
                    f"{path}, line {number}: expected a word and its count: {line[:80]!r}"
                )
    return counts


def write_counts(path: StrPath, words: Iterable[Any], counts: Iterable[Any]) -> None:
    """Write each word with its number."""
    with Place(path).write() as file:
        file.writelines(
            f"{word} {count}\n".encode() for word, count in zip(words, counts, strict=True)
        )
