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

# The logistic loss curves by at most 0.25 for each unit of x . x, and few pairs are at that peak.
# At 0.1, merges overshoot.
LOGISTIC_CURVATURE = 0.18
# The mean square of the rows along the direction that they all share, as is usual for text.
_STIFFEST_DIRECTION = 12.0
# Scaling a row's changes down slows its learning, which only the very hottest rows can afford.
# Two workers can do without it: at worst their sum lands as far past the resting point as it began.
# Only the top of the tree, which every word passes, is at that worst.
_PRIVATE_ROWS_OF_TWO = 512
_PRIVATE_ROWS_OF_MANY = 32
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
    """Choose the rows that each worker copies, so that cores do not fight over them.

    A worker adds its changes to the shared rows, and takes fresh copies, after each chunk.
    """
    if workers < 2 or tokens < _FEWEST_ROUNDS * workers * CHUNK_TOKENS:
        return Factors()
    pull = rate * CHUNK_TOKENS * LOGISTIC_CURVATURE * _STIFFEST_DIRECTION
    visits = row_visits(network, _PRIVATE_ROWS_OF_MANY)
    factors = Factors(*(merge_factor(pull * each, workers).astype(np.float32) for each in visits))
    if workers > 2:
        return factors
    whole, nodes = np.ones((2, _PRIVATE_ROWS_OF_TWO), np.float32)
    nodes[: len(visits.nodes)] = factors.nodes
    return Factors(whole if network.reads_words else None, whole, nodes)
