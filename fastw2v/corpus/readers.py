"""Text files as iterables of sentences. `Corpus` reads the same files in compiled code."""

import logging
import operator
import os
from collections.abc import Hashable, Iterator
from itertools import filterfalse
from typing import Any

from fastw2v.corpus._lexicon import Lexicon
from fastw2v.corpus.decoding import Reading, first_lines, read_blocks
from fastw2v.corpus.encoded import Corpus
from fastw2v.corpus.pieces import tidy_sentences
from fastw2v.corpus.scanning import scan
from fastw2v.corpus.sources import Source, Supply
from fastw2v.system.pickling import Versioned, exported
from fastw2v.system.places import PathOrFile, Place, StrPath
from fastw2v.system.threads import resolve_workers

logger = logging.getLogger(__name__)


class FileSource(Source, Versioned):
    """Text in files, which are read anew each time."""

    source: PathOrFile
    reading: Reading
    _supply = Supply.FILE

    @property
    def _is_tokenized(self) -> bool:
        return self.reading.tokenize

    def _files(self) -> list[PathOrFile]:
        return [self.source]

    def _fingerprint(self) -> Hashable | None:
        files = tuple(Place(file).fingerprint() for file in self._files())
        cuts = getattr(self, "max_sentence_length", None), getattr(self, "limit", None)
        return None if None in files else (type(self).__name__, files, cuts, self.reading)

    def _state(self) -> dict[str, Any]:
        return {"reading": self.reading._asdict()}

    def _restore(self, state: dict[str, Any]) -> None:
        self.reading = Reading(**state["reading"])


class TextFiles(FileSource):
    """Sentences in files, one a line, split on whitespace. Blank lines are skipped."""

    def __init__(
        self,
        source: PathOrFile,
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
        for block in self._blocks():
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

    def _blocks(self) -> Iterator[str]:
        """Yield the text in blocks that end between tokens, with an LF after each sentence."""
        for source in self._files():
            blocks = read_blocks(source, self.reading)
            yield from blocks if self.limit is None else first_lines(blocks, self.limit)

    def _encoded(self, workers: int | None) -> Corpus:
        lexicon = Lexicon()
        pieces = scan(self._blocks(), lexicon, resolve_workers(workers))
        sentences = tidy_sentences(pieces, self.max_sentence_length)
        return Corpus._from_pieces(sentences, lexicon, self._is_tokenized)


@exported
class LineSentence(TextFiles):
    """The sentences of one file, one a line. Blank lines are skipped.

    Args:
        source: A path or URL, plain or compressed, or an open file.
        max_sentence_length: Cut longer sentences into pieces of this many tokens.
        limit: Read only this many lines of each file.
        encoding: The files' encoding.
        errors: What to do with bytes that it does not allow, as for `open`.
        tokenize: Lower-case the text and split it into words, dropping punctuation.
        share: `(index, count)` reads only one of `count` disjoint parts of each file.
    """


@exported
class PathLineSentences(TextFiles):
    """The sentences of every file in the folder `source`, in order of name, or of one file.

    Hidden files are left out, and so are subfolders, with a warning. `max_sentence_length`, `limit`
    and the `options` are those of `LineSentence`.
    """

    def __init__(
        self,
        source: StrPath,
        max_sentence_length: int | None = None,
        limit: int | None = None,
        **options: Any,
    ) -> None:
        super().__init__(source, max_sentence_length, limit, **options)
        place = Place(source)
        path = place.path or place.name
        if place.is_folder:
            self.input_files, folders = files_in(path)
            if folders:
                message = "the text in %d subfolders of %s, such as %s, is not read"
                logger.warning(message, len(folders), place, folders[0])
        elif place.path is None or os.path.exists(path):
            self.input_files = [path]
        else:
            raise ValueError(f"{path} is neither a file nor a folder")

    def _files(self) -> list[PathOrFile]:
        return list(self.input_files)


@exported
class Text8Corpus(TextFiles):
    """The file `fname` as one stream of words, in sentences of `max_sentence_length` tokens.

    Line ends count as spaces. The `options` are the keyword arguments of `LineSentence`.
    """

    def __init__(self, fname: PathOrFile, max_sentence_length: int = 10000, **options: Any) -> None:
        super().__init__(fname, max_sentence_length, **options)

    @property
    def fname(self) -> PathOrFile:
        """The file that is read."""
        return self.source

    def _blocks(self) -> Iterator[str]:
        """Yield the text as a single line."""
        for block in super()._blocks():
            yield block.replace("\n", " ")
        yield "\n"


def files_in(folder: str) -> tuple[list[str], list[str]]:
    """List a folder's files and its subfolders, in order of name. Hidden ones are left out."""
    paths = sorted(os.path.join(folder, name) for name in os.listdir(folder) if name[0] != ".")
    return list(filterfalse(os.path.isdir, paths)), list(filter(os.path.isdir, paths))


def _pieces(tokens: list[str], length: int) -> list[list[str]]:
    return [tokens[start : start + length] for start in range(0, len(tokens), length)]
