"""The random choices of training: which words to keep, negatives, and starting vectors."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from fastw2v.kernel import _sampling
from fastw2v.kernel._rows import zero_matrix


class Purpose(IntEnum):
    """The independent random streams that one seed gives."""

    WORDS = 0
    TAGS = 1
    PADDING = 2
    EPOCHS = 3
    INFERENCE = 4


def random_stream(seed: int | None, purpose: Purpose, number: int = 0) -> int:
    """Derive the key of a random stream."""
    return _sampling.substream(_sampling.substream(int(seed or 0) % 2**64, purpose), number)


def starting_vectors(count: int, size: int, stream: int, first_row: int = 0) -> NDArray[np.float32]:
    """Draw vectors uniformly within 1 / size of zero, or down to half of that if they are short.

    A rare key keeps its random start as noise. At 1 / size, that noise would grow as size falls.
    """
    vectors = zero_matrix(count, size)
    _sampling.fill_uniform(vectors, np.clip(size**0.5 / 10, 0.5, 1), stream, first_row)
    return vectors


def keep_probabilities(counts: NDArray[np.int64], sample: float) -> NDArray[np.float64]:
    """Give the chance that an occurrence of each word is trained.

    `sample` is a share of the corpus or, from 1 up, a count; 0 keeps everything.
    """
    if not sample:
        return np.ones(len(counts))
    threshold = sample * counts.sum() if sample < 1 else sample * (3 + 5**0.5) / 2
    ratio = np.divide(threshold, counts, out=np.ones(len(counts)), where=counts > 0)
    chances: NDArray[np.float64] = np.minimum(np.sqrt(ratio) + ratio, 1)
    return chances


def noise_probabilities(counts: NDArray[np.int64], exponent: float) -> NDArray[np.float64]:
    """Give the chance that a negative is each word: its count to the `exponent`, normalised."""
    powers = float(exponent) * np.log(np.maximum(counts, 1))
    if counts.any():  # A word that was never seen, such as a pretrained one, is no negative.
        powers[counts == 0] = -np.inf
    weights: NDArray[np.float64] = np.exp(powers - powers.max())
    weights /= weights.sum()
    return weights


@dataclass(frozen=True, eq=False)
class Sampler:
    """The tables that follow from a vocabulary's counts."""

    counts: NDArray[np.int64]
    sample: float
    exponent: float

    @cached_property
    def keep(self) -> NDArray[np.uint32]:
        """For each word, the greatest 32-bit draw at which it is kept.

        The last entry stands for all later words, which are always kept. That is nearly all of
        them, so the table stays in the cache.
        """
        chances = keep_probabilities(self.counts, self.sample)
        needed = np.flatnonzero(chances < 1).max(initial=-1) + 1
        return np.array(np.append(chances[:needed], 1) * (2**32 - 1), np.uint32)

    @cached_property
    def alias(self) -> NDArray[np.uint32]:
        """The alias table of the negatives."""
        return _sampling.alias_table(self.noise)

    @cached_property
    def noise(self) -> NDArray[np.float64]:
        """The distribution of negatives."""
        return noise_probabilities(self.counts, self.exponent)

    @cached_property
    def centres(self) -> NDArray[np.float64]:
        """How often each word is trained, for each token of text."""
        kept = self.counts * keep_probabilities(self.counts, self.sample)
        return kept / max(int(self.counts.sum()), 1)

    @cached_property
    def typical_share(self) -> float:
        """The entry of `centres` such that half of all training goes to more frequent words."""
        rising = np.sort(self.centres)
        return float(rising[np.cumsum(rising).searchsorted(rising.sum() / 2)])

    @cached_property
    def median_count(self) -> float:
        """How often the median word that occurs is trained in an epoch."""
        seen = self.centres[self.counts > 0]
        return float(np.median(seen) * self.counts.sum()) if len(seen) else 0.0

    @cached_property
    def kept(self) -> float:
        """The share of tokens that are trained, kept above zero so that it can divide."""
        return max(float(self.centres.sum()), 1e-9)
