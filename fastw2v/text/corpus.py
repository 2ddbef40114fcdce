"""Text that has been turned into integers, once."""

from __future__ import annotations

import operator
import os
from collections.abc import Iterable, Iterator
from typing import IO, Any, overload

import numpy as np
from numpy.typing import NDArray

from fastw2v.cores import resolve_workers
from fastw2v.text._decoding import Speller, token_lists
from fastw2v.text._lexicon import Lexicon
from fastw2v.text.blocks import Reading, Source, read_blocks
from fastw2v.text.encoder import Encoder
from fastw2v.text.pieces import PIECE_SIZE, Piece, cut_pieces, map_in_threads, tidy_sentences
from fastw2v.text.readers import TextFiles
from fastw2v.text.scanning import scan
from fastw2v.text.spool import Spool

_DECODED_AT_ONCE = 64
_ORIGIN = np.zeros(1, np.int64)


class Encodable:
    """Sentences that know a quicker way to become a `Corpus` than being iterated."""

    def encoded(self, workers: int | None = None) -> Corpus:
        """Return the sentences as a corpus."""
        raise NotImplementedError


class Corpus:
    """Sentences encoded as integers. It can be given wherever sentences are accepted.

    Indexing and iterating yield lists of tokens, and empty sentences are kept. A large corpus
    lives in a temporary file that is mapped into memory and vanishes with it.

    Args:
        sentences: Any iterable of lists of tokens, which are strings or other hashable values.
            It is read once.
        workers: Threads for reading a `LineSentence` or its kin; by default, every core.
    """

    _tokens: NDArray[np.int32]
    _offsets: NDArray[np.int64]
    _words: list[Any]
    _counts: NDArray[np.int64]

    def __init__(self, sentences: Iterable[Iterable[Any]], *, workers: int | None = None) -> None:
        if isinstance(sentences, Encodable):
            sentences = sentences.encoded(workers)
        if isinstance(sentences, Corpus):
            vars(self).update(vars(sentences))
        elif isinstance(sentences, TextFiles) and not sentences.is_customised():
            lexicon = Lexicon()
            pieces = scan(sentences.blocks(), lexicon, resolve_workers(workers))
            self._collect(tidy_sentences(pieces, sentences.max_sentence_length), lexicon)
        else:
            encoder = Encoder()
            self._collect(encode(sentences, encoder), encoder)

    @classmethod
    def from_file(
        cls,
        path: Source,
        *,
        encoding: str = "utf-8",
        errors: str = "strict",
        tokenize: bool = False,
        workers: int | None = None,
        share: tuple[int, int] | None = None,
    ) -> Corpus:
        """Read a file in which every line, even a blank one, is a sentence.

        Args:
            path: A path or URL, plain or compressed, or an open file.
            encoding: The file's encoding.
            errors: What to do with bytes that it does not allow, as for `open`.
            tokenize: Lower-case the text and split it into words, dropping punctuation.
                Otherwise it is split on whitespace, as by `str.split`.
            workers: Threads to use; by default, every core. The result does not depend on it.
            share: `(index, count)` reads only one of `count` disjoint parts of the file.
        """
        blocks = read_blocks(path, Reading(encoding, errors, tokenize, share).checked())
        lexicon = Lexicon()
        return cls.from_pieces(scan(blocks, lexicon, resolve_workers(workers)), lexicon)

    @classmethod
    def from_pieces(cls, pieces: Iterable[Piece], lexicon: Lexicon | Encoder) -> Corpus:
        """Build a corpus from encoded pieces and the lexicon that making them fills."""
        corpus = cls.__new__(cls)
        corpus._collect(pieces, lexicon)
        return corpus

    def _collect(self, pieces: Iterable[Piece], lexicon: Lexicon | Encoder) -> None:
        with Spool(np.int32) as tokens, Spool(np.int64) as offsets:
            offsets.append(_ORIGIN)
            for ids, ends in pieces:
                offsets.append(ends + tokens.size)
                tokens.append(ids)
            self._tokens, self._offsets = tokens.array(), offsets.array()
        self._words, self._counts = lexicon.words, lexicon.counts
        self._counts.flags.writeable = False

    @property
    def tokens(self) -> NDArray[np.int32]:
        """The id of every token, sentence after sentence."""
        return self._tokens

    @property
    def offsets(self) -> NDArray[np.int64]:
        """Sentence `i` is `tokens[offsets[i]:offsets[i + 1]]`."""
        return self._offsets

    @property
    def words(self) -> list[Any]:
        """The token of each id, in order of first appearance."""
        return self._words

    @property
    def counts(self) -> NDArray[np.int64]:
        """How often each id occurs."""
        return self._counts

    def __len__(self) -> int:
        return len(self._offsets) - 1

    @overload
    def __getitem__(self, index: int) -> list[Any]: ...
    @overload
    def __getitem__(self, index: slice) -> list[list[Any]]: ...
    def __getitem__(self, index: int | slice) -> list[Any]:
        if isinstance(index, slice):
            return [self[number] for number in range(len(self))[index]]
        if not -len(self) <= operator.index(index) < len(self):
            raise IndexError(f"no sentence {index} in a corpus of {len(self)}")
        return token_lists(self._words, self._tokens, self._offsets[index % len(self) :][:2])[0]

    def __iter__(self) -> Iterator[list[Any]]:
        for first in range(0, len(self), _DECODED_AT_ONCE):
            offsets = self._offsets[first : first + _DECODED_AT_ONCE + 1]
            yield from token_lists(self._words, self._tokens, offsets)

    def write(self, file: IO[bytes], *, workers: int | None = None) -> None:
        """Write a sentence a line to an open binary file, in UTF-8, with spaces between tokens."""
        threads = resolve_workers(workers)
        spellings = [str(word) for word in self._words]
        if " ".join(spellings).split() != spellings:
            word = next(word for word in spellings if word.split() != [word])
            raise ValueError(f"the token {word!r} would not read back: it is empty or has spaces")
        speller = Speller([word.encode() for word in spellings])
        pieces = cut_pieces(self._tokens, self._offsets)
        for text in map_in_threads(lambda piece: speller.text(*piece), pieces, min(threads, 4)):
            file.write(text)

    def __repr__(self) -> str:
        return (
            f"<Corpus of {len(self):,} sentences, {len(self._tokens):,} tokens, "
            f"{len(self._words):,} distinct>"
        )


def check_sentences(sentences: object) -> None:
    """Refuse a text or a file's name where an iterable of sentences belongs."""
    if isinstance(sentences, (str, bytes, os.PathLike)):
        raise TypeError(
            f"sentences must be an iterable of token lists, not a {type(sentences).__name__}: "
            "pass [text.split()] for a text, or Corpus.from_file(path) for a file"
        )


def encode(sentences: Iterable[Iterable[Any]], encoder: Encoder) -> Iterator[Piece]:
    """Encode sentences a piece at a time."""
    check_sentences(sentences)
    iterator = iter(sentences)
    while True:
        tokens, offsets = encoder.take(iterator, PIECE_SIZE, PIECE_SIZE)
        yield tokens, offsets[1:]
        if max(len(tokens), len(offsets) - 1) < PIECE_SIZE:
            return
