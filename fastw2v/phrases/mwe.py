"""Finding and merging multiword expressions (MWEs) from a list."""

import warnings
from collections.abc import Iterable
from typing import Any

from fastw2v.corpus.encoded import Corpus
from fastw2v.phrases import joining
from fastw2v.phrases._trie import Trie
from fastw2v.system.pickling import exported
from fastw2v.system.threads import resolve_workers


@exported
class MWEMatcher:
    """Replaces multiword expressions in text by single tokens.

    Expressions are ranked by more tokens, then more characters. In that order, every occurrence
    whose tokens are all still free is replaced; among equal ranks the leftmost goes first.

    Args:
        expressions: Keys such as "new_york", or tuples of tokens such as ("new", "york"). Any
            that is not two or more non-empty parts is left out, so a vocabulary can be passed.
        delimiter: What joins the parts of a key.

    >>> MWEMatcher(["a_b", "b_c_d"]).merge(["a", "b", "c", "d"])
    ['a', 'b_c_d']
    """

    def __init__(self, expressions: Iterable[str | Iterable[str]], delimiter: str = "_") -> None:
        if isinstance(expressions, str | bytes):
            raise TypeError(f"expressions must be a collection: pass [{expressions[:40]!r}]")
        if not isinstance(delimiter, str) or not delimiter:
            raise ValueError(f"delimiter must be a non-empty str; got {delimiter!r}")
        keys: dict[tuple[str, ...], str] = {}
        expression = None
        for expression in expressions:
            try:
                parts = tuple(
                    expression.split(delimiter) if isinstance(expression, str) else expression
                )
                key = delimiter.join(parts)
            except TypeError:
                raise TypeError(
                    f"an expression is a str or a tuple of them, not {expression!r}"
                ) from None
            if len(parts) > 1 and all(parts):
                keys[parts] = key
        if expression is not None and not keys:
            message = f"no expression, not even {expression!r}, has parts joined by {delimiter!r}"
            warnings.warn(message, stacklevel=2)
        self._delimiter = delimiter
        self._expressions = list(keys)
        self._trie = Trie(self._expressions, list(keys.values()), leftmost=False)

    @classmethod
    def from_vectors(cls, wv: Any, delimiter: str = "_") -> MWEMatcher:
        """Return a matcher of the keys with `delimiter` in `wv`, a table or a model."""
        keys = getattr(wv, "wv", wv).index_to_key
        return cls((key for key in keys if isinstance(key, str) and delimiter in key), delimiter)

    @property
    def delimiter(self) -> str:
        """What joins the parts of a key."""
        return self._delimiter

    @property
    def keys(self) -> tuple[str, ...]:
        """The token that replaces each expression."""
        return self._trie.keys

    def merge(self, tokens: Iterable[str]) -> list[str]:
        """Return `tokens` with each accepted expression as one token."""
        return self._trie.merge(tokens)

    def spans(self, tokens: Iterable[str]) -> list[tuple[int, int]]:
        """Return the `(start, stop)` of each accepted expression in `tokens`, in order."""
        return [span[:2] for span in self._trie.spans(tokens)]

    def merge_corpus(
        self, corpus: Iterable[Iterable[str]], *, workers: int | None = None
    ) -> Corpus:
        """Return `corpus`, or any sentences, merged into a `Corpus` on `workers` threads."""
        encoded = Corpus(corpus, workers=workers)
        return joining.merge_corpus(self._trie, encoded, resolve_workers(workers))

    def __len__(self) -> int:
        return len(self._expressions)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {len(self):,} expressions>"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._expressions, self._delimiter)
