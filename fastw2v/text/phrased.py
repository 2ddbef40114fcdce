"""Sentences whose phrases are joined as they are read."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, Protocol

from fastw2v.text.corpus import Corpus, Encodable


class Joiner(Protocol):
    """What `PhrasedSentences` needs of a phrase model."""

    def merge_each(self, sentences: Iterable[Iterable[Any]]) -> Iterator[list[Any]]:
        """Join the phrases of each sentence in turn."""

    def merge_corpus(self, sentences: Iterable[Iterable[Any]], *, workers: int | None) -> Corpus:
        """Join the phrases of all the sentences."""


class PhrasedSentences(Encodable):
    """A view of re-iterable sentences with their phrases joined. `Corpus(view)` is quick."""

    def __init__(self, model: Joiner, sentences: Any, begun: Iterator[Any] | None = None) -> None:
        self._model = model
        self.source = sentences
        # The pass that was begun to tell a corpus from a sentence. There may never be another.
        self._begun = begun

    def __iter__(self) -> Iterator[list[Any]]:
        return self._model.merge_each(self._next_pass())

    def __len__(self) -> int:
        return len(self.source)

    def __bool__(self) -> bool:
        return bool(self.source)

    def __getitem__(self, index: int | slice) -> list[Any]:
        if isinstance(index, slice):
            return list(self._model.merge_each(self.source[index]))
        return next(self._model.merge_each([self.source[index]]))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._model, self.source)

    def encoded(self, workers: int | None = None) -> Corpus:
        """Return the phrased sentences as a corpus, without making their strings."""
        return self._model.merge_corpus(self._next_pass(), workers=workers)

    def _next_pass(self) -> Any:
        begun, self._begun = self._begun, None
        return self.source if begun is None else begun
