"""The part of a model that only training needs: output weights, the tree, sampling tables."""

from dataclasses import dataclass, field, replace
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from fastw2v.training.backends import choose_backend
from fastw2v.training.huffman import Tree
from fastw2v.training.matrices import with_rows, zero_matrix
from fastw2v.training.network import Combine, Matrix, Network
from fastw2v.training.sampling import Purpose, Sampler, random_stream, starting_vectors
from fastw2v.training.settings import Settings


class Vectors(Protocol):
    """A table of input vectors."""

    vectors: NDArray[Any]
    vectors_lockf: NDArray[Any]
    expandos: dict[str, NDArray[Any]]


@dataclass(eq=False)
class Weights:
    """Output rows for each word. What the settings have not called for is None."""

    sampled: Matrix | None = None
    nodes: Matrix | None = None
    tree: Tree | None = None
    padding: Matrix | None = None
    _sampler: Sampler | None = field(default=None, repr=False)
    _counts_seen: object = field(default=None, repr=False)

    @property
    def exist(self) -> bool:
        """Whether a vocabulary has been given rows."""
        return self.padding is not None

    def grow(self, counts: NDArray[np.int64], settings: Settings) -> None:
        """Give every word its rows. New rows start at zero, and old ones keep their meaning."""
        if self.padding is None:
            stream = random_stream(settings.seed, Purpose.PADDING)
            self.padding = starting_vectors(1, settings.vector_size, stream)
        if settings.negative:
            self.sampled = _grown(self.sampled, len(counts), settings.width)
        if settings.hs:
            self.nodes = _grown(self.nodes, len(counts), settings.width)
            if self.tree is None:
                self.tree = Tree.from_counts(counts)
            elif len(self.tree) < len(counts):
                self.tree = self.tree.grown(counts)

    def network_to_train(
        self, settings: Settings, backend: str, words: Vectors, tags: Vectors | None
    ) -> Network:
        """Make every matrix one that can be trained in place, and describe them.

        A user may have assigned another dtype or order, added words, or mapped a file read-only.
        """
        self.grow(words.expandos["count"], settings)
        for table in (words, tags):
            if table is not None:
                table.vectors = _usable(table.vectors, to_write=True)
        for name in ("sampled", "nodes", "padding"):
            if getattr(self, name) is not None:
                setattr(self, name, _usable(getattr(self, name), to_write=True))
        self._counts_seen = None  # They may have been edited in place.
        return replace(
            self.network(settings, backend, words, tags),
            word_locks=_locks(words),
            tag_locks=None if tags is None else _locks(tags),
        )

    def network(
        self, settings: Settings, backend: str, words: Vectors, tags: Vectors | None
    ) -> Network:
        """Describe the model for reading, in a time that does not grow with its vocabulary."""
        size, nothing = int(settings.vector_size), np.empty((0, settings.vector_size), np.float32)
        if self.padding is None or self.padding.shape != (1, size):
            raise ValueError(f"vector_size is {size}, but the model was built with another")
        if settings.hs and self.tree is None:
            raise ValueError("hs=1 was set after the vocabulary was built: train the model first")
        sampled, nodes, tag_vectors = (
            nothing if matrix is None else _usable(matrix)
            for matrix in (self.sampled, self.nodes, None if tags is None else tags.vectors)
        )
        return Network(
            backend=choose_backend(backend, size),
            combine=settings.combine,
            reads_words=settings.reads_words,
            reads_tags=settings.tagged,
            window=settings.window if settings.reads_words else 0,
            shrink=bool(settings.shrink_windows) and settings.combine != Combine.CONCATENATE,
            negative=int(settings.negative),
            sampler=self.sampler(words.expandos["count"], settings),
            tree=self.tree if settings.hs else None,
            width=settings.width,
            words=_usable(words.vectors),
            tags=tag_vectors,
            padding=_usable(self.padding),
            sampled=sampled,
            nodes=nodes,
        )

    def sampler(self, counts: NDArray[np.int64], settings: Settings) -> Sampler:
        """Return the tables for these counts. They are remade only when something has changed."""
        sampler = self._sampler
        if (
            sampler is None
            or (sampler.sample, sampler.exponent) != (settings.sample, settings.ns_exponent)
            or not (counts is self._counts_seen or np.array_equal(sampler.counts, counts))
        ):
            own = np.array(counts, np.int64)
            if own.ndim != 1 or not len(own) or own.min() < 0:
                raise ValueError("each word needs a count that is not negative")
            sampler = self._sampler = Sampler(own, settings.sample, settings.ns_exponent)
        self._counts_seen = counts
        return sampler


def _grown(matrix: Matrix | None, rows: int, width: int) -> Matrix:
    if matrix is None:
        return zero_matrix(rows, width)
    return with_rows(matrix, rows) if np.ndim(matrix) == 2 and len(matrix) < rows else matrix


def _usable(matrix: Any, to_write: bool = False) -> Matrix:
    """Return the matrix itself if compiled code can use it, or else a copy."""
    array = np.asanyarray(matrix, np.float32, "C")
    flags = array.flags
    return array if flags.aligned and (flags.writeable or not to_write) else np.array(array)


def _locks(table: Vectors) -> Matrix | None:
    locks = np.asarray(table.vectors_lockf, np.float32)
    if (locks == 1).all():
        return None
    return (
        np.full(len(table.vectors), locks.item(), np.float32) if locks.size == 1 else locks.copy()
    )
