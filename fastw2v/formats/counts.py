"""Files of one word and one whole number a line: word2vec's vocabularies, and its classes."""

import re
from collections.abc import Iterable
from typing import Any

from fastw2v.corpus.decoding import Reading, read_lines
from fastw2v.formats.spelling import spell_keys
from fastw2v.system.places import Place, StrPath

# As in word2vec.c, only spaces and tabs separate: any other whitespace is part of the word.
_COUNT = re.compile(r"[0-9]{1,18}")
_BLANKS = " \t"


def read_counts(path: StrPath, encoding: str = "utf-8", errors: str = "strict") -> dict[str, int]:
    """Read the count of each word. The counts of a repeated word add up."""
    counts: dict[str, int] = {}
    for number, line in enumerate(read_lines(path, Reading(encoding, errors).checked()), 1):
        if not line.strip():
            continue
        text = line.rstrip(_BLANKS)
        cut = max(map(text.rfind, _BLANKS))
        if cut < 0 or not _COUNT.fullmatch(text, cut + 1):
            raise ValueError(
                f"{Place(path)}, line {number}: expected a word and its count, separated by a "
                f"space or a tab: {line[:80]!r}"
            )
        word = text[:cut].strip(_BLANKS) or text[:cut]  # A key may be all blanks.
        counts[word] = counts.get(word, 0) + int(text[cut + 1 :])
    return counts


def write_counts(path: StrPath, words: Iterable[Any], counts: Iterable[Any]) -> None:
    """Write each word with its number."""
    words = spell_keys(list(words))
    with Place(path).write() as file:
        file.writelines(
            f"{word} {count}\n".encode() for word, count in zip(words, counts, strict=True)
        )
