"""Combining what replicas of a row learned apart, be they threads' copies or MPI ranks'.

Near its resting point, training pulls a row the share 1 - exp(-k) of the way there, where k is the
rate, times the row's visits, times the curvature of the loss. If T replicas each do so, their sum
overshoots once k is large, and their mean learns T times too slowly while k is small. One worker
doing all of their visits in turn would have gone 1 - exp(-T k) of the way, so the sum is scaled to
go just that far.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastw2v.training._examples import CHUNK_TOKENS
from fastw2v.training.network import Combine, Network

CHUNKS_PER_MERGE = 1

# The logistic loss curves by at most this much for each unit of x . x.
LOGISTIC_CURVATURE = 0.25
# The mean square of the rows along the direction that they all share; 10 is usual for text.
_STIFFEST_DIRECTION = 10.0
# Scaling a row down slows its learning, which only the very hottest can afford. So the more
# workers there are, the fewer rows each keeps to itself.
_PRIVATE_ROWS_IN_ALL = 1024
_FEWEST_PRIVATE_ROWS = 16
# With fewer merges than this in an epoch, replicas would barely see each other's work.
_FEWEST_ROUNDS = 8

Values = NDArray[np.float64]


class Factors(NamedTuple):
    """For each matrix, what a worker's changes to its first rows are scaled by."""

    words: NDArray[np.float32] | None = None
    sampled: NDArray[np.float32] | None = None
    nodes: NDArray[np.float32] | None = None


class Visits(NamedTuple):
    """For each matrix, the pairs that each row takes part in for each token of text."""

    words: Values
    sampled: Values
    nodes: Values


def merge_factor(pull: Values, replicas: float) -> Values:
    """Give the scale on the replicas' summed changes, where `pull` is each one's k."""
    pull = np.maximum(pull, 1e-9)
    return np.expm1(-replicas * pull) / (replicas * np.expm1(-pull))


def mean_context(network: Network) -> float:
    """Give the usual number of words in a window. Sentences cut very wide ones short."""
    return min(network.window + 1 if network.shrink else 2 * network.window, 32)


def row_visits(network: Network, rows: int | None = None) -> Visits:
    """Estimate the visits of every row, or of the first `rows`, from the vocabulary's counts."""
    sampler = network.sampler
    sampled = nodes = np.empty(0)
    outputs = 0.0
    if network.negative:
        sampled = sampler.centres[:rows] + network.negative * sampler.kept * sampler.noise[:rows]
        outputs += 1 + network.negative
    if network.tree is not None:
        nodes = network.tree.node_totals(sampler.centres)
        outputs += nodes.sum() / sampler.kept
    # A pooled window is one input, and each of its words counts for only its share.
    inputs = 1.0
    if network.combine == Combine.EACH and network.reads_words:
        inputs = mean_context(network)
    words = sampler.centres[:rows] * outputs if network.reads_words else np.empty(0)
    return Visits(words * inputs, sampled * inputs, nodes[:rows] * inputs)


def private_row_factors(network: Network, workers: int, rate: float, tokens: float) -> Factors:
    """Choose the rows that each worker copies, so that cores do not fight over them."""
    period = CHUNKS_PER_MERGE * CHUNK_TOKENS
    if workers < 2 or tokens < _FEWEST_ROUNDS * workers * period:
        return Factors()
    rows = max(_PRIVATE_ROWS_IN_ALL // workers, _FEWEST_PRIVATE_ROWS)
    pull = rate * period * LOGISTIC_CURVATURE * _STIFFEST_DIRECTION
    return Factors(
        *(
            merge_factor(pull * visits, workers).astype(np.float32)
            for visits in row_visits(network, rows)
        )
    )
