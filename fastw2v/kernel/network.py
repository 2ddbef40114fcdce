"""Everything that a walk reads and writes, checked before compiled code sees it."""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastw2v.kernel.backends import Backend
from fastw2v.kernel.huffman import Tree
from fastw2v.kernel.sampling import Sampler

type Matrix = NDArray[np.float32]


class Combine(IntEnum):
    """How a step's input rows meet its outputs."""

    EACH = 0
    MEAN = 1
    SUM = 2
    CONCATENATE = 3


class Mode(NamedTuple):
    """All that the kernel knows of a kind of model: which rows make up an example."""

    combine: Combine
    window: int  # 0 if the window's words are no inputs
    shrink: bool  # whether each window's radius is drawn from 1 to `window`
    negative: int
    width: int  # of an output row: the vector size, or a multiple of it when concatenating
    reads_tags: bool = False

    @property
    def reads_words(self) -> bool:
        """Whether the window's words are inputs."""
        return self.window > 0

    @property
    def context(self) -> int:
        """The usual number of words in a window that no sentence cuts short."""
        return self.window + 1 if self.shrink and self.window else 2 * self.window

    @property
    def is_cbow(self) -> bool:
        """Whether the one input is a pool of words alone."""
        return self.combine != Combine.EACH and not self.reads_tags


@dataclass(frozen=True, eq=False)
class Network:
    """A mode, its tables and its weights. Matrices that a mode does not use have no rows."""

    mode: Mode
    backend: Backend
    sampler: Sampler
    tree: Tree | None

    words: Matrix
    tags: Matrix
    padding: Matrix  # the one row that stands for positions outside a document
    sampled: Matrix  # the outputs of negative sampling
    nodes: Matrix  # the outputs of hierarchical softmax
    word_locks: Matrix | None = None  # the share of its updates that each row takes; None is all
    tag_locks: Matrix | None = None

    @property
    def trained(self) -> tuple[Matrix, ...]:
        """The matrices that examples choose rows from: three of inputs, and two of outputs."""
        return self.words, self.tags, self.padding, self.sampled, self.nodes

    def __post_init__(self) -> None:
        words, size, width = len(self.sampler.counts), self.padding.shape[1], self.mode.width
        expected = {
            "the word vectors": (self.words, (words, size)),
            "the document vectors": (self.tags, (len(self.tags), size)),
            "the words' vectors_lockf": (self.word_locks, (words,)),
            "the tags' vectors_lockf": (self.tag_locks, (len(self.tags),)),
        }
        if self.mode.negative:
            expected["the negative sampling weights"] = (self.sampled, (words, width))
        if self.tree is not None:
            expected["the hierarchical softmax weights"] = (self.nodes, (words, width))
        for name, (array, shape) in expected.items():
            if array is not None and array.shape != shape:
                raise ValueError(f"{name} should have the shape {shape}, not {array.shape}")
        if self.tree is not None and len(self.tree) != words:
            raise ValueError(f"the tree has {len(self.tree)} leaves for {words} words")
