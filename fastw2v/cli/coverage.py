"""Telling the user how much of a text the vectors know, so that zeros never pass for a result."""

import sys

from fastw2v.corpus.encoded import Corpus
from fastw2v.vectors.table import VectorTable


class Coverage:
    """A count of a text's tokens, and of those that a table has no vector for."""

    def __init__(self, table: VectorTable) -> None:
        self._table = table
        self._tokens = self._unknown = 0
        self._example: object = None

    def add(self, text: Corpus) -> None:
        """Count more of the text."""
        _, rows = self._table._locate(self._table._as_keys(text.words))
        self._tokens += len(text.tokens)
        self._unknown += int(text.counts[rows < 0].sum())
        if self._example is None and (rows < 0).any():
            self._example = text.words[(text.counts * (rows < 0)).argmax()]

    def report(self) -> None:
        """Print the share of unknown tokens, or raise if that is all of them."""
        example = f", such as {self._example!r}" if self._unknown else ""
        if self._unknown == self._tokens > 0:
            raise ValueError(
                f"all {self._tokens:,} tokens are unknown{example}: the text must be split "
                "(--tokenize) and decoded (--encoding) as the training text was"
            )
        if self._tokens:
            share = self._unknown / self._tokens
            print(f"{share:.1%} of {self._tokens:,} tokens are unknown{example}", file=sys.stderr)
