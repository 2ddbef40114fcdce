"""Text that has been turned into integers, once."""

import operator
from collections.abc import Hashable, Iterable, Iterator
from typing import IO, Any, overload

import numpy as np
from numpy.typing import NDArray

from fastw2v.corpus._lexicon import Lexicon
from fastw2v.corpus._writing import Speller, token_lists
from fastw2v.corpus.decoding import Reading, read_blocks
from fastw2v.corpus.pieces import PIECE_SIZE, Piece, cut_pieces
from fastw2v.corpus.scanning import scan
from fastw2v.corpus.sources import Source, check_sentences, own_source
from fastw2v.corpus.spool import Spool
from fastw2v.system.pickling import Versioned, exported
from fastw2v.system.places import PathOrFile
from fastw2v.system.threads import map_in_threads, resolve_workers

type Sentences = Iterable[Iterable[Hashable]]

_DECODED_AT_ONCE = 64
_ORIGIN = np.zeros(1, np.int64)


@exported
class Corpus(Source, Versioned):
    """Sentences encoded as integers. It can be given wherever sentences are accepted.

    Indexing and iterating yield lists of tokens, and empty sentences are kept. A large corpus
    lives in a temporary file that is mapped into memory and vanishes with it.

    Args:
        sentences: Any iterable of lists of tokens, which are strings or other hashable values,
            but not None or NaN. It is read once.
        workers: Threads for reading a `LineSentence` or its kin; by default, every core.

    >>> corpus = Corpus([["the", "cat"], [], ["the", "end"]])
    >>> corpus.words, corpus.tokens.tolist()
    (['the', 'cat', 'end'], [0, 1, 0, 2])
    """

    _managed = ("_tokens", "_offsets", "_words", "_counts", "_tokenized")
    _tokenized = False

    def __init__(self, sentences: Sentences, *, workers: int | None = None) -> None:
        source = own_source(sentences)
        if source is not None and isinstance(corpus := source._encoded(workers), Corpus):
            self._restore(corpus._state())
        else:
            lexicon = Lexicon()
            self._collect(_encode(sentences, lexicon), lexicon)

    @classmethod
    def from_file(
        cls,
        path: PathOrFile,
        *,
        encoding: str = "utf-8",
        errors: str = "strict",
        tokenize: bool = False,
        workers: int | None = None,
        share: tuple[int, int] | None = None,
    ) -> Corpus:
        """Return the corpus of a file in which every line, even a blank one, is a sentence.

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
        return cls._from_pieces(scan(blocks, lexicon, resolve_workers(workers)), lexicon, tokenize)

    @classmethod
    def _from_pieces(cls, pieces: Iterable[Piece], lexicon: Lexicon, tokenized: bool) -> Corpus:
        """Build a corpus from encoded pieces and the lexicon that making them fills."""
        corpus = cls.__new__(cls)
        corpus._collect(pieces, lexicon)
        corpus._tokenized = bool(tokenized)
        return corpus

    def _with_words(self, words: list[Any]) -> Corpus:
        """Return the same text with other tokens in the places of its `words`."""
        if words is self._words:
            return self
        corpus = Corpus(self)
        corpus._words = words
        return corpus

    @property
    def _is_tokenized(self) -> bool:
        return self._tokenized

    def _collect(self, pieces: Iterable[Piece], lexicon: Lexicon) -> None:
        with Spool(np.int32) as tokens, Spool(np.int64) as offsets:
            offsets.append(_ORIGIN)
            for ids, ends in pieces:
                offsets.append(ends + tokens.size)
                tokens.append(ids)
            self._tokens, self._offsets = tokens.array(), offsets.array()
        self._words, self._counts = lexicon.words, lexicon.counts
        self._counts.flags.writeable = False

    def _state(self) -> dict[str, Any]:
        return {name[1:]: getattr(self, name) for name in self._managed}

    def _restore(self, state: dict[str, Any]) -> None:
        state = {"tokenized": False} | state
        vars(self).update({name: state[name[1:]] for name in self._managed})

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

    def _checked_words(self) -> list[Any]:
        """Return `words`, which compiled code will index by token without a check."""
        if len(self._words) != len(self._counts):
            raise ValueError("corpus.words has gained or lost words: encode the text again")
        return self._words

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
        """Write a sentence a line to an open binary `file`, in UTF-8, on `workers` threads."""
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


def _encode(sentences: Sentences, lexicon: Lexicon) -> Iterator[Piece]:
    check_sentences(sentences)
    iterator, has_ended = iter(sentences), False
    while not has_ended:
        tokens, offsets, has_ended = lexicon.take(iterator, PIECE_SIZE)
        yield tokens, offsets[1:]
