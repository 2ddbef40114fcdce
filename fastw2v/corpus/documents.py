"""Documents: sentences that carry tags."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastw2v.corpus.decoding import Reading
from fastw2v.corpus.encoded import Corpus
from fastw2v.corpus.keys import plain_keys
from fastw2v.corpus.readers import FileSource
from fastw2v.corpus.sources import Source, check_sentences, own_source
from fastw2v.system.pickling import Versioned, exported
from fastw2v.system.places import PathOrFile


@exported
class TaggedDocument(NamedTuple):
    """A list of `words`, and of the `tags` (strings or integers) whose vectors it trains."""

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
            if type(tags) is not list and (
                isinstance(tags, str | bytes) or not isinstance(tags, Iterable)
            ):
                raise TypeError(f"the tags of document {number} must be a list: pass [{tags!r}]")
            keys.extend(tags)
            mark_end(len(keys))
            yield words

    def take(self) -> Tags:
        """Hand over the tags of the documents that were read since the last call."""
        tags = Tags(plain_keys(self._keys.copy()), np.array(self._offsets, np.int64))
        del self._keys[:], self._offsets[1:]
        return tags


@exported
class TaggedCorpus(Source, Versioned):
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
        if (source := own_source(documents)) is not None:
            documents = source._encoded(workers)
        if isinstance(documents, TaggedCorpus):
            self.corpus, self.tags = documents.corpus, documents.tags
        elif isinstance(documents, Corpus):
            self.corpus = documents
            self.tags = Tags(list(range(len(documents))), np.arange(len(documents) + 1))
        else:
            collector = TagCollector(documents)
            self.corpus = Corpus(collector.words)
            self.tags = collector.take()

    @property
    def _is_tokenized(self) -> bool:
        return self.corpus._is_tokenized

    def __len__(self) -> int:
        return len(self.corpus)

    def __iter__(self) -> Iterator[TaggedDocument]:
        keys, offsets = self.tags
        for words, start, end in zip(self.corpus, offsets[:-1], offsets[1:], strict=True):
            yield TaggedDocument(words, keys[start:end])

    def _state(self) -> dict[str, Any]:
        return {"tags": self.tags._asdict()}

    def _restore(self, state: dict[str, Any]) -> None:
        self.tags = Tags(**state["tags"])


@exported
class TaggedLineDocument(FileSource):
    """The lines of `source` as documents, each tagged with its number from 0. Blank lines count.

    `encoding`, `errors` and `tokenize` are as for `Corpus.from_file`.
    """

    def __init__(
        self,
        source: PathOrFile,
        *,
        encoding: str = "utf-8",
        errors: str = "strict",
        tokenize: bool = False,
    ) -> None:
        self.source, self.reading = source, Reading(encoding, errors, tokenize).checked()

    def __iter__(self) -> Iterator[TaggedDocument]:
        return iter(self._encoded(None))

    def _encoded(self, workers: int | None) -> TaggedCorpus:
        options = self.reading._asdict()
        return TaggedCorpus(Corpus.from_file(self.source, workers=workers, **options))

    def _restore_attributes(self, attributes: dict[str, Any]) -> None:
        if "_options" in attributes:
            self.reading = Reading(**attributes.pop("_options"))
        vars(self).update(attributes)


def distinct_tags(keys: list[Any]) -> list[Any]:
    """Put integer tags first, ascending, so that tags 0 to n-1 are their own rows."""
    distinct = plain_keys(list(dict.fromkeys(keys)))
    integers = sorted(key for key in distinct if isinstance(key, int))
    return integers + [key for key in distinct if not isinstance(key, int)]
