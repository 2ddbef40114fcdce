"""Cutting an epoch into batches of whole chunks, however its text arrives.

Chunks lie on one grid over the epoch, so every kind of input trains the same examples.
"""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from fastw2v.text.documents import Tags
from fastw2v.text.encoder import Encoder
from fastw2v.text.vocabulary import rows_of
from fastw2v.training._examples import CHUNK_TOKENS, Text
from fastw2v.training.sources import Encoded, Piece, streamed_pieces, whole_piece

logger = logging.getLogger(__name__)


class Keys(Protocol):
    """A table's keys, by row and by name."""

    @property
    def index_to_key(self) -> list[Any]: ...  # noqa: D102
    @property
    def key_to_index(self) -> Mapping[Any, int]: ...  # noqa: D102


class Batch(NamedTuple):
    """Chunks that are ready to train, and how much of the epoch has been read."""

    text: Text
    chunks: range
    tokens: int
    sentences: int


class _Ragged(NamedTuple):
    values: NDArray[np.int32]
    offsets: NDArray[np.int64]

    def after(self, carried: "_Ragged | None") -> "_Ragged":
        if carried is None:
            return self
        offsets = np.concatenate([carried.offsets[:-1], self.offsets + len(carried.values)])
        return _Ragged(np.concatenate([carried.values, self.values]), offsets)

    def from_row(self, row: int) -> "_Ragged":
        return _Ragged(self.values[self.offsets[row] :], self.offsets[row:] - self.offsets[row])


class Batcher:
    """Finds the rows of one lexicon's words, and of tags.

    With `tags_each`, a document that has another number of known tags is an error.
    """

    def __init__(self, words: Keys, tags: Keys | None, tags_each: int | None) -> None:
        self._words, self._tags, self._tags_each = words, tags, tags_each
        self._word_rows = np.empty(0, np.int32)
        self._has_warned = False

    def batches(self, pieces: Iterable[Piece]) -> Iterator[Batch]:
        """Make one epoch's batches."""
        carried_text = carried_tags = None
        origin = next_chunk = sentences = 0
        for piece in pieces:
            new_words = rows_of(piece.lexicon[len(self._word_rows) :], self._words.key_to_index)
            self._word_rows = np.concatenate([self._word_rows, new_words])
            text = _Ragged(piece.tokens, piece.offsets).after(carried_text)
            tags = piece.tags and self._tag_rows(piece.tags, sentences).after(carried_tags)
            tokens = origin + len(text.values)
            sentences += len(piece.offsets) - 1
            end_chunk = (tokens + (CHUNK_TOKENS - 1) * piece.is_last) // CHUNK_TOKENS
            tag_rows, tag_offsets = tags or (None, None)
            ready = Text(*text, self._word_rows, tag_rows, tag_offsets, origin)
            yield Batch(ready, range(next_chunk, end_chunk), tokens, sentences)
            if not piece.is_last:
                # The sentences that reach into the unfinished chunk go with the next piece.
                first = (
                    int(text.offsets.searchsorted(end_chunk * CHUNK_TOKENS - origin, "right")) - 1
                )
                origin += int(text.offsets[first])
                carried_text, carried_tags = text.from_row(first), tags and tags.from_row(first)
                next_chunk = end_chunk

    def whole(self, encoded: Encoded) -> Batch:
        """Make the one batch of a text that is already encoded, with a lexicon of its own."""
        batcher = Batcher(self._words, self._tags, self._tags_each)
        return next(batcher.batches([whole_piece(encoded)]))

    def _tag_rows(self, tags: Tags, first_document: int) -> _Ragged:
        assert self._tags is not None
        if tags.keys == self._tags.index_to_key:  # The usual case needs no dictionary of tags.
            rows = np.arange(len(tags.keys), dtype=np.int32)
        else:
            rows = rows_of(tags.keys, self._tags.key_to_index)
        unknown = np.flatnonzero(rows < 0)
        offsets = (
            tags.offsets - unknown.searchsorted(tags.offsets) if len(unknown) else tags.offsets
        )
        if self._tags_each is not None:
            for misfit in np.flatnonzero(np.diff(offsets) != self._tags_each)[:1]:
                raise ValueError(
                    f"dm_concat needs dm_tag_count={self._tags_each} known tags on each document, "
                    f"but document {first_document + misfit} has "
                    f"{tags.keys[tags.offsets[misfit] : tags.offsets[misfit + 1]]}"
                )
        if len(unknown) and not self._has_warned:
            self._has_warned = True
            logger.warning(
                "tags such as %r have no vectors and are not trained: "
                "add them with build_vocab(documents, update=True)",
                tags.keys[unknown[0]],
            )
        return _Ragged(np.delete(rows, unknown), offsets)


class RereadBatches:
    """An epoch in one batch, which is made anew each time."""

    def __init__(self, read: Callable[[], Batch]) -> None:
        self._read = read

    def __iter__(self) -> Iterator[Batch]:
        yield self._read()


class StreamedBatches:
    """An iterable that is read anew each epoch. If it is used up, `last_reading` stands in."""

    def __init__(
        self, text: Iterable[Any], tagged: bool, batcher: Batcher, last_reading: Encoded | None
    ) -> None:
        self._text, self._tagged, self._last_reading = text, tagged, last_reading
        self._batcher = batcher
        self._encoder = Encoder()
        self._had_text = False

    def __iter__(self) -> Iterator[Batch]:
        pieces = streamed_pieces(self._text, self._tagged, self._encoder)
        for batch in self._batcher.batches(pieces):
            if batch.sentences:
                self._had_text, self._last_reading = True, None
                yield batch
            elif self._last_reading is not None:
                yield self._batcher.whole(self._last_reading)
            elif self._had_text:
                raise RuntimeError(
                    "the corpus gave nothing when it was read again: "
                    "if it can be read only once, pass Corpus(sentences)"
                )
