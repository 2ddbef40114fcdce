"""Everything that a walk reads and writes, checked before compiled code sees it."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from fastw2v.training.backends import Backend
from fastw2v.training.huffman import Tree
from fastw2v.training.sampling import Sampler

Matrix = NDArray[np.float32]


class Combine(IntEnum):
    """How a step's input rows meet its outputs."""

    EACH = 0
    MEAN = 1
    SUM = 2
    CONCATENATE = 3


@dataclass(frozen=True, eq=False)
class Network:
    """A mode, its tables and its weights. Matrices that a mode does not use have no rows."""

    backend: Backend
    combine: Combine
    reads_words: bool
    reads_tags: bool
    window: int
    shrink: bool
    negative: int
    sampler: Sampler
    tree: Tree | None
    width: int  # of an output row: the vector size, or a multiple of it when concatenating

    words: Matrix
    tags: Matrix
    padding: Matrix  # the one row that stands for positions outside a document
    sampled: Matrix  # the outputs of negative sampling
    nodes: Matrix  # the outputs of hierarchical softmax
    word_locks: Matrix | None = None  # the share of its updates that each row takes; None is all
    tag_locks: Matrix | None = None

    @property
    def is_cbow(self) -> bool:
        """Whether the one input is a pool of words alone."""
        return self.combine != Combine.EACH and not self.reads_tags

    def __post_init__(self) -> None:
        words, size = len(self.sampler.counts), self.padding.shape[1]
        expected = {
            "the word vectors": (self.words, (words, size)),
            "the document vectors": (self.tags, (len(self.tags), size)),
            "the words' vectors_lockf": (self.word_locks, (words,)),
            "the tags' vectors_lockf": (self.tag_locks, (len(self.tags),)),
        }
        if self.negative:
            expected["the negative sampling weights"] = (self.sampled, (words, self.width))
        if self.tree is not None:
            expected["the hierarchical softmax weights"] = (self.nodes, (words, self.width))
        for name, (array, shape) in expected.items():
            if array is not None and array.shape != shape:
                raise ValueError(f"{name} should have the shape {shape}, not {array.shape}")
        if self.tree is not None and len(self.tree) != words:
            raise ValueError(f"the tree has {len(self.tree)} leaves for {words} words")
