"""Training on threads that share the weights without locks (Hogwild).

Cores would fight over the cache lines of the hottest rows. So each of two workers trains copies of
those, and adds its changes to the shared rows every few chunks. More workers keep no copies: their
sum would overshoot, and one factor against that starves a row in every other direction.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastw2v.kernel._planner import CHUNK_TOKENS
from fastw2v.kernel._walker import Progress, Tickets, Walker
from fastw2v.kernel.network import Network
from fastw2v.parallel._hogwild import HotRowCopies, train_chunks
from fastw2v.parallel.merging import LOGISTIC_CURVATURE, Values, merge_factor, row_visits
from fastw2v.parallel.trainer import Batch, Schedule, Tally, Trainer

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


class HotRows(NamedTuple):
    """The first rows of a matrix, which each worker copies."""

    factors: NDArray[np.float32] = np.empty(0, np.float32)  # on a worker's changes, as it merges
    periods: NDArray[np.int32] = np.empty(0, np.int32)  # its chunks between merges: powers of two


class Hogwild(Trainer):
    """Workers take chunks from a shared counter, while the caller's thread reads the next batch."""

    def train(self, network: Network, batches: Iterable[Batch], schedule: Schedule) -> Tally:
        """Train every batch, unless training diverges."""
        progress = Progress()

        def work(batch: Batch, todo: Tickets, hot: list[HotRows]) -> float:
            views = [HotRowCopies(m, *rows) for m, rows in zip(network.trained, hot, strict=True)]
            walker = Walker(
                batch.text, network, views, progress, learns=True, keeps_loss=self.keeps_loss
            )
            train_chunks(walker, todo, schedule, batch.epoch_tokens)
            return walker.loss

        def tasks() -> Iterator[Callable[[], float]]:
            for batch in batches:
                workers = min(self.workers, len(batch.chunks))
                hot = choose_hot_rows(network, workers, batch, schedule)
                yield from [partial(work, batch, Tickets(batch.chunks), hot)] * workers
                if progress.diverged:
                    return

        return self._run(tasks(), progress, network.backend)


def choose_hot_rows(
    network: Network, workers: int, batch: Batch, schedule: Schedule
) -> list[HotRows]:
    """Choose the rows of each matrix in `network.trained` that the workers will copy."""
    rounds = batch.epoch_tokens / (workers * CHUNK_TOKENS) if workers == 2 else 0
    if rounds < _FEWEST_ROUNDS:
        return [HotRows()] * 4
    pull = schedule.first_rate * CHUNK_TOKENS * LOGISTIC_CURVATURE  # for each visit of a token
    visits = row_visits(network, _MOST_ROWS)
    # Two workers need no scaling: at worst their sum lands as far past the resting point as it
    # began. That was measured to matter only at the top of the tree, which every word passes.
    longest = max(
        min(_LONGEST_PERIOD, rounds / _MERGES_AN_EPOCH, len(batch.chunks) / workers / 2), 1
    )
    words, sampled, nodes = (
        _summed(each / visits.pairs, longest)
        for each in (visits.words, visits.sampled, visits.nodes)
    )
    top = slice(min(_SCALED_ROWS, len(nodes.factors)))
    nodes.factors[top] = merge_factor(pull * _STIFFNESS * visits.nodes[top] * nodes.periods[top], 2)
    return [words, HotRows(), sampled, nodes]


def _summed(shares: Values, longest_period: float) -> HotRows:
    hot = np.count_nonzero(shares * longest_period * CHUNK_TOKENS >= _FEWEST_VISITS)
    periods = np.clip(_BUSY_SHARE / np.maximum(shares[:hot], 1e-9), 1, longest_period)
    return HotRows(np.ones(hot, np.float32), 1 << np.log2(periods).astype(np.int32))
