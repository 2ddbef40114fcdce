"""Documents: sentences that carry tags."""

from __future__ import annotations

from array import array
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastw2v.text.blocks import Source
from fastw2v.text.corpus import Corpus, check_sentences
from fastw2v.text.readers import LineSentence


class TaggedDocument(NamedTuple):
    """A list of words, and a list of the tags (strings or integers) whose vectors it trains."""

    words: Sequence[Any]
    tags: Sequence[Any]


class Tags(NamedTuple):
    """Document `i` has the tags `keys[offsets[i]:offsets[i + 1]]`."""

    keys: list[Any]
    offsets: NDArray[np.int64]


class TagCollector:
    """Iterates over the words of documents, and sets their tags aside."""

    def __init__(self, documents: Iterable[TaggedDocument]) -> None:
        check_sentences(documents)
        self._keys: list[Any] = []
        self._offsets = array("q", [0])
        self.words = self._split(iter(documents))

    def _split(self, documents: Iterator[TaggedDocument]) -> Iterator[Sequence[Any]]:
        keys, mark_end = self._keys, self._offsets.append
        for number, document in enumerate(documents):
            try:
                words, tags = document.words, document.tags
            except AttributeError:
                raise TypeError(
                    f"document {number} is a {type(document).__name__}: "
                    "pass TaggedDocument(words, [tag]), or Corpus(sentences) to number them"
                ) from None
            if type(tags) is not list and isinstance(tags, str | bytes | int | np.integer):
                raise TypeError(f"the tags of document {number} must be a list: pass [{tags!r}]")
            keys.extend(tags)
            mark_end(len(keys))
            yield words

    def take(self) -> Tags:
        """Hand over the tags of the documents that were read since the last call."""
        tags = Tags(self._keys.copy(), np.array(self._offsets, np.int64))
        del self._keys[:], self._offsets[1:]
        return tags


class TaggedCorpus:
    """Documents encoded once, as `Corpus` does for sentences.

    Args:
        documents: An iterable of `TaggedDocument`s, or a `Corpus`, whose sentences are then
            tagged 0, 1, 2 and so on.
        workers: Threads for reading a `TaggedLineDocument`; by default, every core.
    """

    corpus: Corpus
    tags: Tags

    def __init__(
        self, documents: Iterable[TaggedDocument] | Corpus, *, workers: int | None = None
    ) -> None:
        if isinstance(documents, TaggedLineDocument) and not documents.is_customised():
            documents = documents.read(workers)
        if isinstance(documents, TaggedCorpus):
            self.corpus, self.tags = documents.corpus, documents.tags
        elif isinstance(documents, Corpus):
            self.corpus = documents
            self.tags = Tags(list(range(len(documents))), np.arange(len(documents) + 1))
        else:
            collector = TagCollector(documents)
            self.corpus = Corpus(collector.words)
            self.tags = collector.take()

    def __len__(self) -> int:
        return len(self.corpus)

    def __iter__(self) -> Iterator[TaggedDocument]:
        keys, offsets = self.tags
        for words, start, end in zip(self.corpus, offsets[:-1], offsets[1:], strict=True):
            yield TaggedDocument(words, keys[start:end])


class TaggedLineDocument:
    """The lines of a file as documents, each tagged with its number from 0. Blank lines count.

    `encoding`, `errors` and `tokenize` are as for `Corpus.from_file`.
    """

    def __init__(
        self,
        source: Source,
        *,
        encoding: str = "utf-8",
        errors: str = "strict",
        tokenize: bool = False,
    ) -> None:
        self.source = source
        self._options: dict[str, Any] = {
            "encoding": encoding,
            "errors": errors,
            "tokenize": tokenize,
        }

    def __iter__(self) -> Iterator[TaggedDocument]:
        return iter(TaggedCorpus(self.read()))

    def read(self, workers: int | None = None) -> Corpus:
        """Encode the file."""
        return Corpus.from_file(self.source, workers=workers, **self._options)

    def is_customised(self) -> bool:
        """Tell whether a subclass yields documents of its own, which `read` would miss."""
        return type(self).__iter__ is not TaggedLineDocument.__iter__

    def fingerprint(self) -> Hashable | None:
        """Return a value that changes whenever the documents may have, or None if unknowable."""
        if self.is_customised():
            return None
        return LineSentence(self.source, **self._options).fingerprint()


def distinct_tags(keys: list[Any]) -> list[Any]:
    """Put integer tags first, ascending, so that tags 0 to n-1 are their own rows."""
    distinct = dict.fromkeys(keys)
    integers = sorted(int(key) for key in distinct if isinstance(key, int | np.integer))
    others = (key for key in distinct if not isinstance(key, int | np.integer))
    return integers + [key.item() if isinstance(key, np.generic) else key for key in others]
