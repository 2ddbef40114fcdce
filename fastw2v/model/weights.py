"""The part of a model that only training needs: output weights, the tree, sampling tables."""

from dataclasses import dataclass, field
from typing import Any
from weakref import WeakMethod

import numpy as np
from numpy.typing import NDArray

from fastw2v.kernel._rows import zero_matrix
from fastw2v.kernel.backends import Backend
from fastw2v.kernel.huffman import Tree
from fastw2v.kernel.network import Matrix, Mode, Network
from fastw2v.kernel.sampling import Sampler, starting_vectors
from fastw2v.vectors.table import VectorTable


@dataclass(eq=False)
class Weights:
    """Output rows for each word. What the settings have not called for is None."""

    sampled: Matrix | None = None
    nodes: Matrix | None = None
    tree: Tree | None = None
    padding: Matrix | None = None
    _sampler: Sampler | None = field(default=None, repr=False)
    _counts_seen: object = field(default=None, repr=False)

    @staticmethod
    def attribute(name: str, description: str) -> Any:
        """Make the property through which a model's user reads and assigns one matrix."""

        def read(model: Any) -> Any:
            if (matrix := getattr(model._weights, name)) is None:
                raise AttributeError(
                    "these weights exist after build_vocab, if the model uses them"
                )
            return matrix

        return property(read, lambda model, m: setattr(model._weights, name, m), doc=description)

    @property
    def exist(self) -> bool:
        """Whether a vocabulary has been given rows."""
        return self.padding is not None

    def state(self) -> dict[str, Any]:
        """Return the arrays, under the names that they are stored by."""
        return {
            "sampled_outputs": self.sampled if self.sampled is None else np.asarray(self.sampled),
            "tree_outputs": self.nodes if self.nodes is None else np.asarray(self.nodes),
            "tree": self.tree and self.tree.links,
            "padding": self.padding,
        }

    @classmethod
    def taken_from(cls, state: dict[str, Any]) -> Weights:
        """Rebuild the weights from a model's state."""
        sampled, nodes, links, padding = arrays = [state[name] for name in cls().state()]
        if not all(isinstance(array, np.ndarray | None) for array in arrays):
            raise ValueError("its output weights are damaged")
        return cls(sampled, nodes, None if links is None else Tree(np.array(links)), padding)

    def grow(
        self,
        words: VectorTable,
        counts: NDArray[np.int64],
        mode: Mode,
        has_tree: bool,
        padding_stream: int,
    ) -> None:
        """Give every word its rows. New rows start at zero, and old ones keep their meaning."""
        self.follow(words)
        if self.padding is None:
            self.padding = starting_vectors(1, np.shape(words.vectors)[-1], padding_stream)
        if mode.negative:
            self.sampled = _grown(self.sampled, len(counts), mode.width)
        if has_tree:
            self.nodes = _grown(self.nodes, len(counts), mode.width)
            if self.tree is None:
                self.tree = Tree.from_counts(counts)
            elif len(self.tree) < len(counts):
                self.tree = self.tree.grown(counts)

    def follow(self, words: VectorTable) -> None:
        """Keep each word's rows with it, if the words are sorted."""
        words._follower = WeakMethod(self._reorder)

    def _reorder(self, rows: NDArray[np.intp]) -> None:
        held = {len(part) for part in (self.sampled, self.tree) if part is not None}
        if held - {len(rows)}:
            raise ValueError("words were added to the model: train it before you sort them")
        if self.sampled is not None:
            self.sampled = self.sampled[rows]
        if self.tree is not None:
            self.tree = Tree(np.stack([self.tree.links[0, rows], self.tree.links[1]]))

    def make_writable(self, *tables: VectorTable) -> None:
        """Make every matrix one that can be trained in place.

        A user may have assigned another dtype or order, or mapped a file read-only.
        """
        for table in tables:
            table.vectors = _usable(table.vectors, to_write=True)
        for name in ("sampled", "nodes", "padding"):
            if getattr(self, name) is not None:
                setattr(self, name, _usable(getattr(self, name), to_write=True))
        self._counts_seen = None  # They may have been edited in place.

    def network(
        self,
        mode: Mode,
        backend: Backend,
        sampler: Sampler,
        has_tree: bool,
        words: VectorTable,
        tags: VectorTable | None = None,
    ) -> Network:
        """Describe the model to the kernel, in a time that does not grow with its vocabulary."""
        if has_tree and self.tree is None:
            raise ValueError("hs=1 was set after the vocabulary was built: train the model first")
        nothing = np.empty((0, mode.width), np.float32)
        matrices = words.vectors, None if tags is None else tags.vectors, self.padding
        usable = (
            nothing if m is None else _usable(m) for m in (*matrices, self.sampled, self.nodes)
        )
        return Network(mode, backend, sampler, self.tree if has_tree else None, *usable)

    def sampler(self, counts: NDArray[np.int64], sample: float, exponent: float) -> Sampler:
        """Return the tables for these counts. They are remade only when something has changed."""
        sampler = self._sampler
        if (
            sampler is None
            or (sampler.sample, sampler.exponent) != (sample, exponent)
            or not (counts is self._counts_seen or np.array_equal(sampler.counts, counts))
        ):
            own = np.array(counts, np.int64)
            if own.ndim != 1 or not len(own) or own.min() < 0:
                raise ValueError("each word needs a count that is not negative")
            sampler = self._sampler = Sampler(own, sample, exponent)
        self._counts_seen = counts
        return sampler


def _grown(matrix: Matrix | None, rows: int, width: int) -> Matrix:
    if matrix is None:
        return zero_matrix(rows, width)
    if np.ndim(matrix) != 2 or len(matrix) >= rows:
        return matrix
    longer = zero_matrix(rows, matrix.shape[1])
    longer[: len(matrix)] = matrix
    return longer


def _usable(matrix: Any, to_write: bool = False) -> Matrix:
    """Return the matrix itself if compiled code can use it, or else a copy."""
    array = np.asanyarray(matrix, np.float32, "C")
    flags = array.flags
    return array if flags.aligned and (flags.writeable or not to_write) else np.array(array)


def locks_of(table: VectorTable) -> Matrix | None:
    """List the share of its updates that each row takes, or return None if all take all."""
    locks = np.asarray(table.vectors_lockf, np.float32)
    if (locks == 1).all():
        return None
    return (
        np.full(len(table.vectors), locks.item(), np.float32) if locks.size == 1 else locks.copy()
    )
