"""Text files as iterables of sentences. `Corpus` reads the same files in compiled code."""

from __future__ import annotations

import operator
import os
import stat
from collections.abc import Hashable, Iterator
from typing import Any

from fastw2v.files import StrPath, is_remote
from fastw2v.text.blocks import Reading, Source, first_lines, is_path, read_blocks


class TextFiles:
    """Sentences in files, one a line, split on whitespace. Blank lines are skipped.

    Args:
        source: A path or URL, plain or compressed, or an open file.
        max_sentence_length: Cut longer sentences into pieces of this many tokens.
        limit: Read only this many lines of each file.
        encoding: The files' encoding.
        errors: What to do with bytes that it does not allow, as for `open`.
        tokenize: Lower-case the text and split it into words, dropping punctuation.
        share: `(index, count)` reads only one of `count` disjoint parts of each file.
    """

    def __init__(
        self,
        source: Source,
        max_sentence_length: int | None = None,
        limit: int | None = None,
        *,
        encoding: str = "utf-8",
        errors: str = "strict",
        tokenize: bool = False,
        share: tuple[int, int] | None = None,
    ) -> None:
        if max_sentence_length is not None and operator.index(max_sentence_length) < 1:
            raise ValueError(f"max_sentence_length must be at least 1; got {max_sentence_length}")
        if limit is not None and operator.index(limit) < 0:
            raise ValueError(f"limit must not be negative; got {limit}")
        self.source = source
        self.max_sentence_length = max_sentence_length
        self.limit = limit
        self.reading = Reading(encoding, errors, tokenize, share).checked()

    def __iter__(self) -> Iterator[list[str]]:
        longest = self.max_sentence_length
        unfinished: list[str] = []
        for block in self.blocks():
            *lines, rest = block.split("\n")
            for line in lines:
                tokens = line.split()
                if unfinished:
                    tokens, unfinished = unfinished + tokens, []
                if longest and len(tokens) > longest:
                    yield from _pieces(tokens, longest)
                elif tokens:
                    yield tokens
            unfinished += rest.split()
            if longest and len(unfinished) > longest:
                *whole, unfinished = _pieces(unfinished, longest)
                yield from whole

    def blocks(self) -> Iterator[str]:
        """Yield the text in blocks that end between tokens, with an LF after each sentence."""
        for source in self._sources():
            blocks = read_blocks(source, self.reading)
            yield from blocks if self.limit is None else first_lines(blocks, self.limit)

    def is_customised(self) -> bool:
        """Tell whether a subclass yields sentences of its own, which `blocks` would miss."""
        return type(self).__iter__ is not TextFiles.__iter__

    def fingerprint(self) -> Hashable | None:
        """Return a value that changes whenever the sentences may have, or None if unknowable."""
        if self.is_customised():
            return None
        files = tuple(map(_file_state, self._sources()))
        if None in files:
            return None
        kind = type(self).__module__, type(self).__qualname__
        return kind, files, self.max_sentence_length, self.limit, self.reading

    def _sources(self) -> list[Source]:
        return [self.source]


class LineSentence(TextFiles):
    """The sentences of one file, one a line. See `TextFiles` for the arguments."""


class PathLineSentences(TextFiles):
    """The sentences of every file in a folder, in order of name, or of one file.

    Hidden files and subfolders are left out. See `TextFiles` for the arguments.
    """

    def __init__(
        self,
        source: StrPath,
        max_sentence_length: int | None = None,
        limit: int | None = None,
        **options: Any,
    ) -> None:
        super().__init__(source, max_sentence_length, limit, **options)
        path = os.path.expanduser(source)
        if os.path.isdir(path):
            with os.scandir(path) as entries:
                self.input_files = sorted(
                    entry.path for entry in entries if not (entry.is_dir() or entry.name[0] == ".")
                )
        elif os.path.exists(path) or is_remote(path):
            self.input_files = [path]
        else:
            raise ValueError(f"{path} is neither a file nor a folder")

    def _sources(self) -> list[Source]:
        return list(self.input_files)


class Text8Corpus(TextFiles):
    """A file as one stream of words, cut into sentences of `max_sentence_length` tokens.

    Line ends count as spaces. See `TextFiles` for the keyword arguments.
    """

    def __init__(self, fname: Source, max_sentence_length: int = 10000, **options: Any) -> None:
        super().__init__(fname, max_sentence_length, **options)

    @property
    def fname(self) -> Source:
        """The file that is read."""
        return self.source

    def blocks(self) -> Iterator[str]:
        """Yield the text as a single line."""
        for block in super().blocks():
            yield block.replace("\n", " ")
        yield "\n"


def _pieces(tokens: list[str], length: int) -> list[list[str]]:
    return [tokens[start : start + length] for start in range(0, len(tokens), length)]


def _file_state(source: Any) -> Hashable | None:
    if not is_path(source) or is_remote(source):
        return None
    status = os.stat(os.path.expanduser(source))
    if not stat.S_ISREG(status.st_mode):
        return None
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
