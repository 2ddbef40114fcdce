"""Files of one word and one whole number a line: word2vec's vocabularies, and its classes."""

import re
from collections.abc import Iterable
from typing import Any

from fastw2v.corpus.cells import cells_of
from fastw2v.corpus.decoding import Reading, read_lines
from fastw2v.formats.spelling import ends_in_number, spell_keys
from fastw2v.system.places import Place, StrPath

# As in word2vec.c, only spaces and tabs separate: any other whitespace is part of the word.
_BLANKS = " \t"
# A spreadsheet may write 1200 as 1200.0 or 1.2E+03. But 1.000 may be a thousand, or one.
_COUNT = re.compile(r"[0-9]{1,18}(\.0{1,2})?|[0-9](\.[0-9]+)?[eE]\+?(0?[0-9]|1[0-7])")


def read_counts(path: StrPath, encoding: str = "utf-8", errors: str = "strict") -> dict[str, int]:
    """Read the count of each word. The counts of a repeated word add up."""
    counts: dict[str, int] = {}
    for number, line in enumerate(read_lines(path, Reading(encoding, errors).checked()), 1):
        if not line.strip().strip("\t,;"):
            continue
        if (entry := _entry(line)) is None:
            raise ValueError(
                f"{Place(path)}, line {number}: expected a word and its count: {line[:80]!r}"
            )
        word, count = entry
        counts[word] = counts.get(word, 0) + int(count if count.isdecimal() else float(count))
    return counts


def _entry(line: str) -> tuple[str, str] | None:
    """Split a line into a word and its count, as word2vec.c or else as a spreadsheet has them."""
    text = line.rstrip(_BLANKS)
    cut = max(map(text.rfind, _BLANKS))
    if cut >= 0 and _COUNT.fullmatch(text, cut + 1):
        word = text[:cut].strip(_BLANKS) or text[:cut]  # A key may be all blanks.
        return None if "\t" in word and ends_in_number(word) else (word, text[cut + 1 :])
    for delimiter in "\t;,":
        match cells_of(line, delimiter):
            # The comma of "word 1,200" is no delimiter.
            case [word, count] if _COUNT.fullmatch(count) and not ends_in_number(word):
                return word, count
    return None


def write_counts(path: StrPath, words: Iterable[Any], counts: Iterable[Any]) -> None:
    """Write each word with its number."""
    words = spell_keys(list(words))
    with Place(path).write() as file:
        file.writelines(
            f"{word} {count}\n".encode() for word, count in zip(words, counts, strict=True)
        )
