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

from fastw2v.kernel.network import Combine, Network

# The logistic loss curves by at most 0.25 for each unit of x . x, and few pairs are at that peak.
# At 0.1, merges overshoot.
LOGISTIC_CURVATURE = 0.18

type Values = NDArray[np.float64]


class Visits(NamedTuple):
    """For each matrix, the pairs that each row takes part in for each token of text."""

    words: Values
    sampled: Values
    nodes: Values
    pairs: float  # all that a token of text gives, kept above zero so that it can divide


def merge_factor(pull: Values, replicas: float) -> Values:
    """Give the scale on the replicas' summed changes, where `pull` is each one's k."""
    pull = np.maximum(pull, 1e-9)
    return np.expm1(-replicas * pull) / (replicas * np.expm1(-pull))


def mean_context(network: Network) -> float:
    """Give the usual number of words in a window. Sentences cut very wide ones short."""
    return min(network.mode.window + 1 if network.mode.shrink else 2 * network.mode.window, 32)


def row_visits(network: Network, rows: int | None = None) -> Visits:
    """Estimate the visits of every row, or of the first `rows`, from the vocabulary's counts."""
    sampler = network.sampler
    sampled = nodes = np.empty(0)
    outputs = 0.0
    if network.mode.negative:
        sampled = (
            sampler.centres[:rows] + network.mode.negative * sampler.kept * sampler.noise[:rows]
        )
        outputs += 1 + network.mode.negative
    if network.tree is not None:
        nodes = network.tree.node_totals(sampler.centres)
        outputs += nodes.sum() / sampler.kept
    # A pooled window is one input, and each of its words counts for only its share.
    inputs = 1.0
    if network.mode.combine == Combine.EACH and network.mode.reads_words:
        inputs = mean_context(network)
    words = sampler.centres[:rows] * outputs if network.mode.reads_words else np.empty(0)
    pairs = max(sampler.kept * outputs * inputs, 1e-9)
    return Visits(words * inputs, sampled * inputs, nodes[:rows] * inputs, pairs)
