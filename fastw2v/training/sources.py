"""When text is read. It is encoded as rarely as is safe, and stale text is never replayed."""

from __future__ import annotations

from collections import deque
from collections.abc import Hashable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastw2v.text.corpus import Corpus, check_sentences
from fastw2v.text.documents import TagCollector, TaggedCorpus, TaggedLineDocument, Tags
from fastw2v.text.encoder import Encoder
from fastw2v.text.phrased import PhrasedSentences
from fastw2v.text.readers import TextFiles

# Tokens encoded at a time while the piece before is trained.
STREAMED_TOKENS = 1 << 19

Encoded = Corpus | TaggedCorpus


class Piece(NamedTuple):
    """Whole sentences. `lexicon` names the ids of this piece and of all before it."""

    tokens: NDArray[np.int32]
    offsets: NDArray[np.int64]
    lexicon: list[Any]
    tags: Tags | None
    is_last: bool


def whole_piece(encoded: Encoded) -> Piece:
    """View an encoded text as a single piece."""
    corpus, tags = (
        (encoded, None) if isinstance(encoded, Corpus) else (encoded.corpus, encoded.tags)
    )
    if len(corpus.words) != len(corpus.counts):  # Compiled code looks up each token unchecked.
        raise ValueError("words were added to or removed from corpus.words: encode the text again")
    return Piece(corpus.tokens, corpus.offsets, corpus.words, tags, is_last=True)


def streamed_pieces(text: Iterable[Any], tagged: bool, encoder: Encoder) -> Iterator[Piece]:
    """Read an iterable once, a piece at a time."""
    check_sentences(text)
    collector = TagCollector(text) if tagged else None
    sentences = collector.words if collector else iter(text)
    is_last = False
    while not is_last:
        tokens, offsets = encoder.take(sentences, STREAMED_TOKENS)
        is_last = len(tokens) < STREAMED_TOKENS
        yield Piece(
            tokens, offsets, encoder.words, collector.take() if collector else None, is_last
        )


def is_streamed(text: object) -> bool:
    """Tell whether the text must be read again every epoch, because it may be new each time."""
    source = _source(text)
    return not (_is_file(source) or _is_held(source) or isinstance(source, Iterator))


class TextCache:
    """The last text that a model encoded, for when reading it again is needless or impossible."""

    def __init__(self) -> None:
        self._text: object = None
        self._version: Hashable | None = None
        self._encoded: Encoded | None = None

    def encode(self, text: Iterable[Any], tagged: bool, workers: int) -> Encoded:
        """Encode the text as it is now or, if it was used up by the last reading, as it was."""
        version = text.fingerprint() if _is_file(text) else None  # type: ignore[attr-defined]
        if version is not None and version == self._version and self._encoded is not None:
            return self._encoded
        encoded = (TaggedCorpus if tagged else Corpus)(text, workers=workers)
        if _is_held(_source(text)):
            return encoded
        if version is None and not len(encoded) and (earlier := self.last_reading(text)):
            return earlier
        self._text, self._version, self._encoded = text, version, encoded
        return encoded

    def last_reading(self, text: object) -> Encoded | None:
        """Return what this very object gave when it was last encoded."""
        return self._encoded if text is self._text else None


def _source(text: object) -> object:
    """Look through views that join phrases, which add nothing new from one epoch to the next."""
    return _source(text.source) if isinstance(text, PhrasedSentences) else text


def _is_held(text: object) -> bool:
    """Tell whether the text is data at rest. Arrays and pandas columns have `__array__`."""
    return isinstance(text, Encoded | list | tuple | deque) or hasattr(text, "__array__")


def _is_file(text: object) -> bool:
    return isinstance(text, TextFiles | TaggedLineDocument) and not text.is_customised()
