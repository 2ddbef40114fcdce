"""What the first lines of a file of vectors say about the rest: its header, and the rows' size."""

import re
from itertools import islice
from typing import NamedTuple

from fastw2v.corpus.unexpected import is_model_file, what_it_holds
from fastw2v.formats.errors import TruncatedFileError
from fastw2v.formats.spelling import is_number

HEADER = re.compile(rb"\s*(\d{1,30})[ \t]+(\d{1,30})[ \t]*(?:\r\n?|\n|\Z)")
LINE = re.compile(rb"(?<![^\r\n])[ \t]*+[^\r\n]+")
FIELD = re.compile(rb"[^ \t]+")
ENCODING_ADVICE = "encoding= (--encoding on the command line) names the encoding of text"

_SAMPLED_LINES = 20
_WHOLE = re.compile(rb"[-+]?\d+")


class Layout(NamedTuple):
    """The rows that a header promises, their size, and the bytes before the first."""

    rows: int | None
    size: int
    skipped: int


def layout_of(start: bytes, no_header: bool, has_keys: bool) -> Layout:
    """Find the layout from the file's first bytes. `has_keys` vouches that rows have keys."""
    if is_model_file(start):
        raise ValueError(f"expected word2vec text or binary, but {what_it_holds(start)}")
    header = None if no_header else HEADER.match(start)
    # "0 1" above some rows is no count, but the names of a data frame's two columns.
    if header and not (header.groups() == (b"0", b"1") and start[header.end() :].strip()):
        return Layout(int(header[1]), int(header[2]), header.end())
    found = list(islice(LINE.finditer(start), _SAMPLED_LINES))
    if not found:
        raise TruncatedFileError("it is empty")
    lines, skipped = [line[0] for line in found], 0
    if len(lines) > 1 and _names_columns(lines[0], lines[1], no_header):
        lines, skipped = lines[1:], found[1].start()
    # A line that starts with a blank may have a blank key, which would hide one of its numbers.
    line = next((line for line in lines if line[0] not in b" \t"), lines[0])
    if b"\0" in line or not (size := _size_of(line)):
        expected = "a key and its numbers" + ("" if no_header else ", or a count and a size")
        advice = f"; {ENCODING_ADVICE}" if b"\0" in line else ""
        found_there = what_it_holds(start) if line is lines[0] else f"a line is {line[:40]!r}"
        raise ValueError(f"expected a line with {expected}, but {found_there}{advice}")
    firsts = [FIELD.findall(line[:100] + b" .")[0] for line in lines]
    are_numbers = all(map(is_number, firsts)) and len(FIELD.findall(line)) == size + 1
    if are_numbers and not has_keys and any(b"." in first or b"e-" in first for first in firsts):
        raise ValueError(
            f"its rows have no keys: the first starts with the number {firsts[0].decode()}. Use "
            "KeyedVectors.from_arrays(keys, numpy.loadtxt(path)), or key_type= if that is a key"
        )
    return Layout(None, size, skipped)


def check_first_keys(names: list[str]) -> None:
    """Refuse keys that, with no header above them, would hide the layout."""
    first = names[:_SAMPLED_LINES]
    is_blank = first and not "".join(first).strip(" \t")
    if is_blank or any("\0" in name or name.startswith("\ufeff") for name in first):
        raise ValueError(f"a file without a header cannot start with the keys {first[:3]}")


def _size_of(line: bytes) -> int:
    """Count the numbers that end a line, back to the last word or to a tab that ends the key."""
    key, _, rest = line.strip(b" \t").partition(b"\t")
    values = FIELD.findall(rest)
    if not (b" " in key and values and all(map(is_number, values))):
        values = FIELD.findall(line)[1:]
    return next(
        (at for at, field in enumerate(reversed(values)) if not is_number(field)), len(values)
    )


def _names_columns(line: bytes, row: bytes, no_header: bool) -> bool:
    """Tell whether a line is the header that a data frame writes above a `row`."""
    names, size = FIELD.findall(line), _size_of(row)
    if not size or len(names) - size not in (0, 1) or b"\0" in line:
        return False
    if not any(map(is_number, names)):
        return size > 1
    columns, is_tabbed = names[-size:], line.count(b"\t") >= size
    is_counting = all(map(is_number, columns)) and list(map(float, columns)) == list(range(size))
    if not is_counting or any(map(_WHOLE.fullmatch, FIELD.findall(row)[-size:])):
        return False
    if all(map(_WHOLE.fullmatch, columns)):
        if size > 2 or is_tabbed or len(names) == size:
            return True
    elif not is_tabbed:
        return False
    if no_header:
        return False
    raise ValueError(
        f"its first line, {line[:40]!r}, may be a vector or the names of the columns: "
        "pass no_header=True to load_word2vec_format for a vector, or delete the line"
    )
