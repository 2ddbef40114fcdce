"""The binary tree of hierarchical softmax."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from fastw2v.kernel import _huffman

MAX_DEPTH = 256


@dataclass(frozen=True, eq=False)
class Tree:
    """A leaf for each word, under one fewer inner nodes.

    `links[0, word]` and `links[1, node]` are `2 * parent + branch`, or -1 where there is no
    parent. The root is node 0 and a parent comes before its children, so the busiest nodes have
    the first rows. Branch 0 is the one that a node's output should fire for.
    """

    links: NDArray[np.int32]

    def __post_init__(self) -> None:
        # Trees are also read from files, and compiled code follows these links unchecked.
        links = self.links
        if not (
            links.dtype == np.int32
            and links.shape == (2, links.size // 2)
            and (links[0] >> 1 < len(self) - 1).all()
            and (links[1] >> 1 < np.arange(len(self))).all()
            and _huffman.depths(links).max(initial=0) <= MAX_DEPTH
        ):
            raise ValueError("the hierarchical softmax tree is damaged")

    def __len__(self) -> int:
        return int(self.links.shape[1])

    @classmethod
    def from_counts(cls, counts: NDArray[np.int64]) -> Tree:
        """Build the Huffman tree, in which frequent words have short paths."""
        order = np.argsort(counts, kind="stable")
        links = _huffman.build(counts[order].astype(np.float64))
        links[0, order] = links[0].copy()
        return cls(links)

    def grown(self, counts: NDArray[np.int64]) -> Tree:
        """Add leaves for the words at the end of `counts`, keeping every decision learned so far.

        Each new word splits an old leaf. The leaves that sit highest for their count are split
        first, which costs least and keeps the tree shallow over any number of updates.
        """
        links = np.pad(self.links, ((0, 0), (0, len(counts) - len(self))), constant_values=-1)
        size = len(self)
        while size < len(counts):
            depths = _huffman.depths(np.ascontiguousarray(links[:, :size]))
            crowding = np.log2(counts[:size] + 1) + depths
            hosts = np.argsort(crowding, kind="stable")[: len(counts) - size]
            words = np.arange(size, size + len(hosts))
            nodes = words - 1
            links[1, nodes] = links[0, hosts]
            links[0, hosts] = 2 * nodes
            links[0, words] = 2 * nodes + 1
            size += len(hosts)
        return Tree(links)

    def without_leaf(self, word: int) -> tuple[Tree, NDArray[np.intp]]:
        """Remove a word, whose sibling takes their parent's place. Also list the rows that stay."""
        links = self.links.copy()
        parent = links[0, word] >> 1
        links[links == links[0, word] ^ 1] = links[1, parent]
        links[links >> 1 > parent] -= 2
        links = np.stack([np.delete(links[0], word), np.delete(links[1], parent)])
        return Tree(links), np.delete(np.arange(len(self)), parent)

    @cached_property
    def depths(self) -> NDArray[np.int64]:
        """The number of nodes above each word."""
        return _huffman.depths(self.links)

    @cached_property
    def paths(self) -> tuple[NDArray[np.int64], NDArray[np.uint32]]:
        """Offsets by word, and the links along each word's path from the root."""
        offsets = np.concatenate([[0], np.cumsum(self.depths)])
        return offsets, _huffman.paths(self.links, offsets)

    def node_totals(self, word_values: NDArray[np.float64]) -> NDArray[np.float64]:
        """Sum the values of the words under each node."""
        return _huffman.node_totals(self.links, word_values)
