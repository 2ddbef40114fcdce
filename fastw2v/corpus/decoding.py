"""Reading a file as blocks of clean text. Every reader of text files starts here."""

import codecs
import io
import operator
import os
import re
from collections.abc import Iterable, Iterator
from typing import IO, Any, NamedTuple

from fastw2v.corpus._prose import last_word_start, separate_words
from fastw2v.corpus.unexpected import SHOWN_BYTES, what_it_holds
from fastw2v.system.places import PathOrFile, Place

BLOCK_SIZE = 1 << 19
MAX_TOKEN_LENGTH = 1_000_000
_LONG_LINE = 1 << 20  # Bytes after which a share gives up looking for a line end.


class Reading(NamedTuple):
    """How the bytes of a file become text."""

    encoding: str = "utf-8"
    errors: str = "strict"
    tokenize: bool = False
    share: tuple[int, int] | None = None

    def checked(self) -> Reading:
        """Return these options, having refused any that cannot work."""
        try:
            "".encode(self.encoding)
            codecs.lookup_error(self.errors)
        except LookupError as error:
            raise ValueError(str(error)) from None
        if self.share is None:
            return self
        index, count = map(operator.index, self.share)
        if not 0 <= index < count:
            raise ValueError(f"share=(index, count) needs 0 <= index < count; got {self.share}")
        return self._replace(share=(index, count) if count > 1 else None)


def extends_ascii(encoding: str) -> bool:
    """Tell whether line ends, spaces and numbers can be known by their bytes."""
    return b"\r\n\t +-.09e".decode(encoding, "replace") == "\r\n\t +-.09e"


def check_shareable(place: Place) -> None:
    """Refuse a stream, of which each reader would get only some, and then keep a share of that."""
    if place.is_stream:
        raise ValueError(f"{place} is a pipe or a stream, which ranks cannot share: give a file")


def read_blocks(source: PathOrFile, reading: Reading) -> Iterator[str]:
    """Yield a file's text in blocks that end between tokens. Every line ends in one LF."""
    place = Place(source)
    name = str(place)
    if reading.share:
        check_shareable(place)
    with place.open() as stream:
        start, stop, dealt = 0, None, reading.share
        if reading.share and place.is_plain and place.is_file and extends_ascii(reading.encoding):
            index, count = reading.share
            size = os.fstat(stream.fileno()).st_size
            start, stop = (_share_edge(stream, size * i // count) for i in (index, index + 1))
            stream.seek(start)
            dealt = None
        blocks = _whole_tokens(_decode(stream, name, reading, start, stop), name, reading.tokenize)
        if dealt:
            blocks = _deal(blocks, *dealt)
        yield from map(separate_words, blocks) if reading.tokenize else blocks


def read_lines(source: PathOrFile, reading: Reading) -> Iterator[str]:
    """Yield each line of a file, without its end."""
    unfinished: list[str] = []
    for block in read_blocks(source, reading):
        *lines, rest = block.split("\n")
        if lines:
            lines[0] = "".join([*unfinished, lines[0]])
            unfinished.clear()
        unfinished.append(rest)
        yield from lines


def first_lines(blocks: Iterable[str], limit: int) -> Iterator[str]:
    """Pass on only the first `limit` lines."""
    for block in blocks if limit else ():
        lines = block.count("\n")
        if lines >= limit:
            yield block[: len(block) - len(block.split("\n", limit)[-1])]
            return
        limit -= lines
        yield block


def _decode(
    stream: IO[Any], name: str, reading: Reading, start: int, stop: int | None
) -> Iterator[str]:
    """Yield the text between two byte positions, with LF line ends and no byte order mark."""
    decoder = codecs.getincrementaldecoder(reading.encoding)(reading.errors)
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    position, at_start, ended, first = start, start == 0, False, b""

    def not_text(fault: str) -> ValueError:
        found = f", and {what_it_holds(first)}" if first else ""
        return ValueError(
            f"expected {reading.encoding} text in {name}, but {fault}{found}; "
            "encoding= (--encoding on the command line) names the encoding of text"
        )

    while not ended:
        data = _read(stream, BLOCK_SIZE if stop is None else min(BLOCK_SIZE, stop - position), name)
        position += len(data)
        ended = not data
        if at_start and isinstance(data, bytes):
            first = (first + data)[:SHOWN_BYTES]
        try:
            text = data if isinstance(data, str) else decoder.decode(data, ended)
        except UnicodeError as error:
            fault = str(error)
            if isinstance(error, UnicodeDecodeError):
                at = position - len(error.object) + error.start
                fault = f"at byte {at:,} it has {error.object[error.start : error.end]!r}"
            raise not_text(fault) from error
        if "\0" in text:
            raise not_text("it holds NUL characters")
        if at_start and text:
            text, at_start = text.removeprefix("\ufeff"), False
        if text := newlines.decode(text, ended):
            yield text


def _read(stream: IO[Any], size: int, name: str) -> Any:
    try:
        return stream.read(size)
    except Exception as error:
        # Each decompressor has exceptions of its own, and none of them names the file.
        raise OSError(f"cannot read {name}: {error}") from error


def _whole_tokens(texts: Iterable[str], name: str, tokenize: bool) -> Iterator[str]:
    """Move each text's unfinished token to the next, and end the last line."""
    unfinished, line_open = "", False
    for text in texts:
        line_open = text[-1] != "\n"
        text = unfinished + text
        # Only the token that was carried over can be longer than a block.
        if len(text) > MAX_TOKEN_LENGTH and not _last_token_start(
            text[: MAX_TOKEN_LENGTH + 1], tokenize
        ):
            raise ValueError(
                f"{name} has a token of more than {MAX_TOKEN_LENGTH:,} characters, starting "
                f"{text[:20]!r}: tokens must be separated by whitespace"
            )
        cut = _last_token_start(text, tokenize)
        unfinished = text[cut:]
        if cut:
            yield text[:cut]
    if line_open:
        yield unfinished + "\n"


def _last_token_start(text: str, tokenize: bool) -> int:
    if text[-1].isspace():
        return len(text)
    cut = len(text) - len(text.rsplit(None, 1)[-1])
    return last_word_start(text) if tokenize and len(text) - cut > BLOCK_SIZE // 2 else cut


def _share_edge(stream: IO[bytes], position: int) -> int:
    """Find the first line start from `position` on or, in a giant line, the first token start."""
    if position == 0:
        return 0
    position -= 1
    patterns = [rb"\r\n?|\n", rb"[ \t]"]
    while True:
        stream.seek(position)
        window = stream.read(_LONG_LINE + 1)  # One more, to see the LF of a CRLF.
        for pattern in patterns:
            if (found := re.search(pattern, window)) and found.start() < _LONG_LINE:
                return position + found.end()
        if len(window) <= _LONG_LINE:
            return position + len(window)
        position += _LONG_LINE
        patterns = [rb"\r\n?|[\n \t]"]


def _deal(blocks: Iterable[str], index: int, count: int) -> Iterator[str]:
    """Regroup blocks into whole lines, where lines fit in them, and keep every `count`-th."""
    unfinished = ""
    for number, block in enumerate(blocks):
        lines, line_end, rest = block.rpartition("\n")
        if not line_end:
            lines, rest = rest, ""
        if number % count == index:
            yield f"{unfinished}{lines}\n"
        unfinished = rest
