"""Choosing the rows of which each worker keeps its own copy, so that cores do not fight over them.

A worker adds its changes to the shared row, and takes a fresh copy, every few chunks. Scaling those
changes down by one factor keeps three or more workers from overshooting, but starves the row in
every other direction. So only two workers keep copies.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastw2v.training._examples import CHUNK_TOKENS
from fastw2v.training.merging import LOGISTIC_CURVATURE, Values, merge_factor, row_visits
from fastw2v.training.network import Network
from fastw2v.training.schedule import Schedule

# With fewer merges than this in an epoch, workers would barely see each other's work.
_FEWEST_ROUNDS = 8
# The mean square of the inputs along the direction that they all share, as is usual for text.
_STIFFNESS = 12.0
_SCALED_ROWS = 32
# Of two workers, past this many rows the copies take more from the cache than they give.
_MOST_ROWS = 4096
# A row with this share of all visits is merged after each chunk, and a colder one less often.
_BUSY_SHARE = 4e-3
_LONGEST_PERIOD = 32
# Rows that lag slow the start of training, which a short run does not make up for. So periods
# grow only as far as leaves this many merges in an epoch.
_MERGES_AN_EPOCH = 256
# A merge costs about as much as this many visits to a shared row.
_FEWEST_VISITS = 3


class PrivateRows(NamedTuple):
    """The first rows of a matrix."""

    factors: NDArray[np.float32]  # on a worker's changes, as it adds them to the shared row
    periods: NDArray[np.int32]  # a worker's chunks between merges: powers of two


class Privacy(NamedTuple):
    """The private rows of each matrix."""

    words: PrivateRows | None = None
    sampled: PrivateRows | None = None
    nodes: PrivateRows | None = None


def choose_private_rows(network: Network, workers: int, chunks: int, schedule: Schedule) -> Privacy:
    """Choose for workers that will share `chunks` chunks, and then merge every row."""
    rounds = schedule.tokens / (workers * CHUNK_TOKENS) if workers == 2 else 0
    if rounds < _FEWEST_ROUNDS:
        return Privacy()
    pull = schedule.first_rate * CHUNK_TOKENS * LOGISTIC_CURVATURE  # for each visit of a token
    visits = row_visits(network, _MOST_ROWS)
    # Two workers need no scaling: at worst their sum lands as far past the resting point as it
    # began. That was measured to matter only at the top of the tree, which every word passes.
    longest = max(min(_LONGEST_PERIOD, rounds / _MERGES_AN_EPOCH, chunks / workers / 2), 1)
    words, sampled, nodes = (
        _summed(each / visits.pairs, longest)
        for each in (visits.words, visits.sampled, visits.nodes)
    )
    top = slice(min(_SCALED_ROWS, len(nodes.factors)))
    nodes.factors[top] = merge_factor(pull * _STIFFNESS * visits.nodes[top] * nodes.periods[top], 2)
    return Privacy(words, sampled, nodes)


def _summed(shares: Values, longest_period: float) -> PrivateRows:
    hot = np.count_nonzero(shares * longest_period * CHUNK_TOKENS >= _FEWEST_VISITS)
    periods = np.clip(_BUSY_SHARE / np.maximum(shares[:hot], 1e-9), 1, longest_period)
    return PrivateRows(np.ones(hot, np.float32), 1 << np.log2(periods).astype(np.int32))
