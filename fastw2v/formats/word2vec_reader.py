"""Read word2vec's text and binary files in both dialects, GloVe's, and fastText's .vec."""

import codecs
import re
import warnings
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice
from typing import IO

import numpy as np
from numpy.typing import DTypeLike

from fastw2v.corpus.decoding import Reading, extends_ascii
from fastw2v.formats._word2vec import parse_binary, parse_text
from fastw2v.formats.arrays import bytes_left
from fastw2v.formats.errors import TruncatedFileError
from fastw2v.formats.layout import ENCODING_ADVICE, FIELD, HEADER, LINE, layout_of
from fastw2v.formats.spelling import MAX_KEY_BYTES, is_number
from fastw2v.formats.spreadsheets import as_tabbed, spreadsheet_delimiter
from fastw2v.system.threads import map_in_threads, resolve_workers
from fastw2v.vectors.search import Array
from fastw2v.vectors.table import MAX_VECTOR_SIZE

MAX_LINE_BYTES = 40_000_000
BLOCK_BYTES = 1 << 20
MAX_THREADS = 8  # One thread reads or writes for them all, and cannot keep up with more.

_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_UNCOUNTED = b"\n<unk>\n"  # GloVe adds this last row, and leaves it out of its header's count.

type KeyedRows = tuple[list[str], Array]


class VectorReader:
    """The rows of an open file, a block at a time. `binary=None` goes by the contents."""

    size: int
    count: int | None
    """The number of rows that the header promises, if there is one."""

    def __init__(
        self,
        file: IO[bytes],
        binary: bool | None,
        encoding: str = "utf-8",
        errors: str = "strict",
        no_header: bool = False,
        start: bytes = b"",
        has_keys: bool = False,
    ) -> None:
        """`start` is what has been read already. `has_keys` lets a key such as 0.5 pass."""
        Reading(encoding, errors).checked()
        self._file, self._encoding, self._errors = file, codecs.lookup(encoding).name, errors
        self._chunks: Iterator[bytes] = iter(partial(file.read, BLOCK_BYTES), b"")
        self._recoded = not binary and not extends_ascii(encoding)
        if self._recoded:
            texts = codecs.iterdecode(chain([start], self._chunks), encoding, errors)
            self._chunks, self._encoding, start = map(str.encode, texts), "utf-8", b""
        start = self._first_lines(start)
        if not binary and (delimiter := spreadsheet_delimiter(start)):
            self._chunks = as_tabbed(_whole_lines(chain([start], self._chunks)), delimiter)
            start, self._recoded = self._first_lines(b""), True
        self.count, self.size, skipped = layout_of(start, no_header, has_keys)
        self._lines_read, self._start = len(start[:skipped].splitlines()), start[skipped:]
        header = self.count is not None
        if not 1 <= self.size <= MAX_VECTOR_SIZE:
            raise ValueError(f"its vectors have size {self.size}, not 1 to {MAX_VECTOR_SIZE:,}")
        is_text = self._starts_as_text()
        if binary and (is_text or not header):
            raise ValueError("it is a text file; load it with binary=False")
        if binary is None:
            binary = header and not (is_text or self._recoded) and self._starts_as_binary()
        self._binary = binary

    def _first_lines(self, data: bytes) -> bytes:
        """Read on until `data` has a header or some whole lines that are not blank, or is huge."""
        for chunk in self._chunks:
            data += chunk
            if len(data) > MAX_LINE_BYTES:  # `_whole_lines` will refuse a line that is so long.
                break
            if not chunk.isspace() and (b"\n" in chunk or b"\r" in chunk):
                lines = list(islice(LINE.finditer(data), 3))
                if len(lines) == 3 or (len(lines) == 2 and HEADER.match(data)):
                    break
        return data.removeprefix(codecs.BOM_UTF8)

    def _starts_as_text(self) -> bool:
        sample = self._start[: 64 * self.size + 1000]
        _, rows, _, used = parse_text(sample, np.empty((2, self.size), np.float32))
        return rows == 2 or (rows == 1 and used == len(self._start))

    def _starts_as_binary(self) -> bool:
        sample = self._start[: 16 * self.size + 1000]
        vector = sample.partition(b" ")[2][: 4 * self.size].partition(b"\n")[0]
        return bool(_CONTROL.search(sample)) or not vector.isascii()

    def room(self, limit: int | None) -> int | None:
        """Say how many rows to allocate: None unless the file's size bears out its header."""
        left = None if self._recoded else bytes_left(self._file)
        if self.count is None or left is None:
            return None
        wanted = self.count if limit is None else min(limit, self.count)
        most = self._most_rows(left + len(self._start))
        if wanted > most + 1000:  # A smaller shortfall is cheap to read up to, and to locate.
            raise TruncatedFileError(
                f"its header promises {self.count:,} vectors of size {self.size}, "
                f"but it has room for at most {most:,}"
            )
        return min(wanted, most)

    def _most_rows(self, length: int) -> int:
        return (length + 1) // ((4 if self._binary else 2) * self.size + 2)

    def blocks(self, limit: int | None = None, double: bool = False) -> Iterator[KeyedRows]:
        """Yield keys with their vectors, which the next block may overwrite."""
        if limit is not None and limit < 0:
            raise ValueError(f"limit cannot be negative; got {limit}")
        if limit is not None and self.count is not None and limit > self.count:
            limit = None
        done = 0
        for keys, vectors in self._records() if self._binary else self._rows(double):
            if limit is not None and done + len(vectors) >= limit:
                kept = keys.split(b"\n")[: limit - done]
                yield self._decode(b"\n".join([*kept, b""]), done), vectors[: len(kept)]
                return
            surplus = 0 if self.count is None else done + len(vectors) - self.count
            if len(vectors) and surplus > (b"\n" + keys).endswith(_UNCOUNTED):
                raise ValueError(
                    f"it has more than the {self.count:,} vectors that its header says"
                )
            yield self._decode(keys, done), vectors
            done += len(vectors)
        if self.count is not None and done < self.count:
            raise TruncatedFileError(
                f"it ends after vector {done:,}, but its header promises {self.count:,}"
            )

    def _decode(self, keys: bytes, done: int) -> list[str]:
        try:
            return keys.decode(self._encoding, self._errors).split("\n")[:-1]
        except UnicodeDecodeError as error:
            number = done + keys.count(b"\n", 0, error.start) + 1
            error.reason += f" in key {number:,}; {ENCODING_ADVICE}, and unicode_errors= reads on"
            raise

    def _records(self) -> Iterator[tuple[bytes, Array]]:
        row_bytes = 4 * self.size
        out = np.empty((0, row_bytes), np.uint8)
        rest, done = b"", 0
        for chunk in chain([self._start], self._chunks):
            data = rest + chunk
            if len(out) < self._most_rows(len(data)):
                out = np.empty((2 * self._most_rows(len(data)), row_bytes), np.uint8)
            keys, rows, used = parse_binary(data, out)
            yield keys, out[:rows].view("<f4")
            rest, done = data[used:].lstrip(b"\n"), done + rows
            key, space, vector = rest.partition(b" ")
            if len(key) > MAX_KEY_BYTES or (space and len(vector) >= row_bytes):
                raise ValueError(f"record {done + 1:,} starts with no valid key: {_excerpt(key)}")
        if rest.strip():
            raise TruncatedFileError(f"it ends inside record {done + 1:,}")

    def _rows(self, double: bool) -> Iterator[tuple[bytes, Array]]:
        def parse(block: bytes) -> tuple[bytes, Array, int, bytes]:
            shape = (self._most_rows(len(block)) + 1, self.size)
            out = np.empty(shape, np.float64 if double else np.float32)
            keys, rows, lines, used = parse_text(block, out)
            return keys, out[:rows], lines, block[used:]

        threads = min(resolve_workers(), MAX_THREADS)
        blocks = _whole_lines(chain([self._start], self._chunks))
        for keys, vectors, lines, unread in map_in_threads(parse, blocks, threads):
            yield keys, vectors
            self._lines_read += lines
            if unread:
                line = unread.splitlines()[0]
                raise ValueError(f"line {self._lines_read + 1:,} {self._fault(line)}")

    def _fault(self, line: bytes) -> str:
        """Say what is wrong with a line that the parser refused."""
        values = FIELD.findall(line)[1:]
        if self.count is not None and self._starts_as_binary():
            return "is not text; load a binary file with binary=True"
        if line.strip().count(b"\t") > self.size and not all(map(is_number, values)):
            return f"has more than one column before its {self.size} numbers: {_excerpt(line)}"
        word = next((field for field in values[-self.size :] if not is_number(field)), None)
        if word is not None:
            return f"has {_excerpt(word)} where one of its {self.size} numbers should be"
        fault = f"has {len(values)} numbers after its key instead of {self.size}"
        if self.count is None and HEADER.match(self._start):
            return f"{fault}; the file has a header, so leave out no_header=True"
        return f"{fault}: {_excerpt(line)}"

    def read(self, limit: int | None = None, dtype: DTypeLike = np.float32) -> KeyedRows:
        """Return all the keys and their matrix. A repeated key keeps its first vector."""
        keys: list[str] = []
        matrix = np.empty((max(self.room(limit) or 0, 0) + 1, self.size), dtype)
        for new_keys, vectors in self.blocks(limit, double=matrix.itemsize > 4):
            end = len(keys) + len(new_keys)
            if end > len(matrix):
                matrix.resize((end + end // 4, self.size), refcheck=False)
            matrix[len(keys) : end] = vectors
            keys += new_keys
        if len(set(keys)) < len(keys):
            keys = _drop_repeats(keys, matrix)
        matrix.resize((len(keys), self.size), refcheck=False)
        return keys, matrix


def _whole_lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    rest = b""
    for chunk in chunks:
        # A CR at the very end may be the first half of a CRLF.
        cut = chunk.rfind(b"\n") + 1 or chunk.rfind(b"\r", 0, -1) + 1
        if cut:
            yield b"".join([rest, memoryview(chunk)[:cut]])
            rest = b""
        rest += chunk[cut:]
        _check_line_length(rest)
    if rest:
        yield rest


def _drop_repeats(keys: list[str], matrix: Array) -> list[str]:
    """Move each key's first vector up in place, and return the distinct keys."""
    first: dict[str, int] = {}
    repeated = [key for row, key in enumerate(keys) if first.setdefault(key, row) != row]
    rows = np.fromiter(first.values(), np.intp, len(first))
    step = BLOCK_BYTES // matrix[0].nbytes + 1
    for start in range(0, len(rows), step):
        moved = matrix[rows[start : start + step]]
        matrix[start : start + len(moved)] = moved
    message = f"left out {len(repeated):,} vectors of repeated keys, such as {repeated[0]!r}"
    warnings.warn(message, stacklevel=4)
    return list(first)


def _check_line_length(line: bytes) -> None:
    if len(line) > MAX_LINE_BYTES:
        raise ValueError(f"it has a line of more than {MAX_LINE_BYTES:,} bytes")


def _excerpt(text: bytes) -> str:
    return repr(text[:40].decode("utf-8", "replace") + "..." * (len(text) > 40))
