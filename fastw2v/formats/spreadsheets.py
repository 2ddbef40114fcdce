"""Vectors that a spreadsheet or a data frame saved: with commas, semicolons or quotation marks."""

import csv
from collections.abc import Iterable, Iterator
from itertools import islice

from fastw2v.formats.layout import HEADER, LINE
from fastw2v.formats.spelling import is_number

_BYTES = "latin-1"  # It carries any bytes through the csv module, which needs text.


def spreadsheet_delimiter(start: bytes) -> str | None:
    """Return the delimiter of a file whose rows are numbers only after `as_tabbed`."""
    lines = [found[0] for found in islice(LINE.finditer(start), 2)]
    if HEADER.match(start) or not lines or not any(mark in lines[-1] for mark in b'",;'):
        return None
    for delimiter in "\t;,":
        try:
            [cells] = csv.reader([lines[-1].decode(_BYTES)], delimiter=delimiter, strict=True)
        except csv.Error:
            continue
        numbers = _numbers(cells).split(b"\t")
        is_plain = lines[-1].split()[-len(numbers) :] == numbers  # The marks are in its key.
        if all(map(is_number, numbers)) and not is_plain:
            return delimiter
    return None


def as_tabbed(blocks: Iterable[bytes], delimiter: str) -> Iterator[bytes]:
    """Rewrite blocks of whole lines as keys and numbers between tabs."""
    for block in blocks:
        rows = csv.reader((line.decode(_BYTES) for line in block.splitlines()), delimiter=delimiter)
        yield b"".join(
            b"%s\t%s\n" % ("".join(row[:1]).encode(_BYTES), _numbers(row)) for row in rows
        )


def _numbers(cells: list[str]) -> bytes:
    return "\t".join(cells[1:]).replace(",", ".").encode(_BYTES).rstrip(b"\t")
