"""When a model's text is read, and how an epoch of it is cut into batches of whole chunks.

Text is encoded as rarely as is safe, and stale text is never replayed. Chunks lie on one grid over
the epoch, so every kind of input trains the same examples.
"""

import logging
import weakref
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import suppress
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastw2v.corpus._lexicon import Lexicon, rows_of
from fastw2v.corpus.documents import TagCollector, TaggedCorpus, Tags
from fastw2v.corpus.encoded import Corpus
from fastw2v.corpus.sources import Supply, check_sentences, own_source, supply_of
from fastw2v.kernel._planner import CHUNK_TOKENS, Text
from fastw2v.model.settings import Number
from fastw2v.parallel.trainer import Batch, Processes
from fastw2v.vectors.table import VectorTable

logger = logging.getLogger(__name__)

# Tokens of a stream that are encoded at a time, while those before them are trained.
STREAMED_TOKENS = 1 << 19
# A stream's stated length is taken for a mistake if the real one is this many times as great.
_FAR = 2

type Encoded = Corpus | TaggedCorpus


def corpus_of(encoded: Encoded) -> Corpus:
    """Return the words of an encoded text, without any tags."""
    return encoded if isinstance(encoded, Corpus) else encoded.corpus


def keyed(corpus: Corpus, table: VectorTable) -> Corpus:
    """Return a corpus whose words are the keys that they stand for in a table."""
    return corpus._with_words(table._as_keys(corpus._checked_words()))


def tags_without_words(documents: TaggedCorpus, table: VectorTable) -> set[Any]:
    """Find the tags whose documents hold no word that the table has."""
    corpus, (tags, tag_offsets) = keyed(documents.corpus, table), documents.tags
    tokens, starts, stops = corpus.tokens, corpus.offsets[:-1], corpus.offsets[1:]
    is_known = rows_of(corpus.words, table.key_to_index) >= 0
    has_words = starts < stops
    has_words[has_words] = is_known[tokens[starts[has_words]]]  # Most are settled by their first.
    for at in np.flatnonzero(~has_words).tolist():
        has_words[at] = is_known[tokens[starts[at] : stops[at]]].any()
    if has_words.all():
        return set()
    return set(tags).difference(compress(tags, np.repeat(has_words, np.diff(tag_offsets))))


class TextCache:
    """The last text that a model encoded, for when reading it again is needless or impossible."""

    def __init__(self) -> None:
        self._forget()

    def _forget(self) -> None:
        self._text: Callable[[], object] = lambda: None
        self._version: Hashable | None = None
        self._encoded: Encoded | None = None

    def encode(self, text: Iterable[Any], tagged: bool, workers: int) -> Encoded:
        """Encode the text as it is now or, if it was used up by the last reading, as it was."""
        version = None if (source := own_source(text)) is None else source._fingerprint()
        if version is not None and version == self._version and self._encoded is not None:
            return self._encoded
        encoded = (TaggedCorpus if tagged else Corpus)(text, workers=workers)
        if supply_of(text) is Supply.HELD:
            return encoded
        if version is None and not len(encoded) and (earlier := self.last_reading(text)):
            return earlier
        self._text, self._version, self._encoded = lambda: text, version, encoded
        return encoded

    def release(self) -> None:
        """Free the encoded text, unless it is all that is left of an iterator still in use."""
        text = self._text()
        if supply_of(text) is not Supply.ONE_PASS:
            self._forget()
            return
        with suppress(TypeError):  # Some iterators, such as `map`, allow no weak reference.
            self._text = weakref.ref(text, lambda _: self._forget())

    def last_reading(self, text: object) -> Encoded | None:
        """Return what this very object gave when it was last encoded."""
        return self._encoded if text is self._text() else None

    def epochs(
        self,
        text: Iterable[Any],
        batcher: Batcher,
        encode: Callable[[Iterable[Any]], Encoded],
        words: int | None,
        sentences: int | None,
        processes: Processes,
        as_a_whole: bool,
    ) -> tuple[Callable[[], Iterable[Batch]], int | None]:
        """Return a function that gives an epoch's batches, and the words in an epoch if known.

        `words` and `sentences` are what the caller says that an epoch holds. Only a stream needs
        them, as any other text has been counted. MPI's ranks, and a trainer that takes the text
        `as_a_whole`, need all of a stream before they can start.
        """
        for name, total in ("total_words", words), ("total_examples", sentences):
            Number(0, optional=True).check(name, total)
        words, is_stream = int(words) if words else None, supply_of(text) is Supply.STREAM
        if is_stream and (processes.share or as_a_whole):
            return lambda: [batcher.whole(encode(text))], None
        if is_stream:
            reading = self.last_reading(text)
            if reading is None and not (words or sentences):
                reading = encode(text)
            if reading is not None:
                counted = len(corpus_of(reading).tokens)
                is_understated = (
                    words * _FAR <= counted if words else (sentences or 0) * _FAR <= len(reading)
                )
                if is_understated or (not words and sentences == len(reading)):
                    words = counted or None
            return batcher.streamed(text, words, sentences, reading), words
        reading = encode(text)
        length = len(corpus_of(reading).tokens)
        batch = batcher.whole(reading)
        return lambda: [batch], sum(processes.gathered(length)) or None


class _Ragged(NamedTuple):
    """Row `i` is `values[offsets[i]:offsets[i + 1]]`."""

    values: NDArray[np.int32]
    offsets: NDArray[np.int64]

    def after(self, carried: _Ragged | None) -> _Ragged:
        if carried is None:
            return self
        offsets = np.concatenate([carried.offsets[:-1], self.offsets + len(carried.values)])
        return _Ragged(np.concatenate([carried.values, self.values]), offsets)

    def from_row(self, row: int) -> _Ragged:
        return _Ragged(self.values[self.offsets[row] :], self.offsets[row:] - self.offsets[row])


class Batcher:
    """Finds the rows that a text's words and tags train.

    With `tags_each`, a document that has another number of known tags is an error.
    """

    def __init__(self, words: VectorTable, tags: VectorTable | None, tags_each: int | None) -> None:
        self._words, self._tags, self._tags_each = words, tags, tags_each
        self._has_warned = False

    def whole(self, encoded: Encoded) -> Batch:
        """Make the one batch of a text that is already encoded."""
        corpus = corpus_of(encoded)
        rows = self._word_rows(corpus._checked_words())
        tags = self._tag_rows(encoded.tags, 0) if isinstance(encoded, TaggedCorpus) else ()
        text = Text(corpus.tokens, corpus.offsets, rows, *tags)
        return Batch(text, range(len(text)), max(len(corpus.tokens), 1))

    def streamed(
        self, text: Iterable[Any], words: int | None, sentences: int | None, spare: Encoded | None
    ) -> Callable[[], Iterator[Batch]]:
        """Return a function that reads `text` anew, as an epoch of about `words` or `sentences`.

        If the text turns out to be used up, the `spare` reading of it stands in.
        """
        lexicon, rows, had_text = Lexicon(), np.empty(0, np.int32), False

        def epoch() -> Iterator[Batch]:
            nonlocal rows, had_text, spare, words
            check_sentences(text)
            collector = TagCollector(text) if self._tags is not None else None
            iterator = collector.words if collector else iter(text)
            carried = carried_tags = None
            origin = start = read = has_ended = 0
            while not has_ended:
                tokens, offsets, has_ended = lexicon.take(iterator, STREAMED_TOKENS)
                rows = np.concatenate([rows, self._word_rows(lexicon.words[len(rows) :])])
                part = _Ragged(tokens, offsets).after(carried)
                tags = (
                    self._tag_rows(collector.take(), read).after(carried_tags)
                    if collector
                    else None
                )
                end, read = origin + len(part.values), read + len(offsets) - 1
                if not read:
                    break
                had_text, spare = True, None
                stop = end if has_ended else end - end % CHUNK_TOKENS
                tag_rows, tag_offsets = tags or (None, None)
                ready = Text(*part, rows, tag_rows, tag_offsets, origin)
                length = words or (sentences or read) * end / read
                yield Batch(ready, range(start, stop), max(length, 1))
                # The sentences that reach into the unfinished chunk go with the next batch.
                cut = int(part.offsets.searchsorted(stop - origin, "right")) - 1
                carried, carried_tags = part.from_row(cut), tags and tags.from_row(cut)
                origin, start = origin + int(part.offsets[cut]), stop
            if spare is not None:
                yield self.whole(spare)
            elif had_text and not read:
                raise RuntimeError(
                    "the corpus gave nothing when it was read again: "
                    "if it can be read only once, pass Corpus(sentences)"
                )
            elif read and 0 < length * _FAR <= end:
                logger.warning(
                    "the epoch had %d words, far more than expected, so its learning rate fell too "
                    "early: give train the true total_words or total_examples",
                    words := end,
                )

        return epoch

    def _word_rows(self, words: list[Any]) -> NDArray[np.int32]:
        return rows_of(self._words._as_keys(words), self._words.key_to_index)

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
