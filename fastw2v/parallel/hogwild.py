"""Training on threads that share the weights without locks (Hogwild).

Cores would fight over the cache lines of the hottest rows. So each worker trains copies of those,
and merges them into the shared rows after each span of text, or every few spans for cooler rows.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastw2v.kernel._planner import CHUNK_TOKENS, Text
from fastw2v.kernel._walker import Progress, Tickets, Walker
from fastw2v.kernel.limits import tile_limits
from fastw2v.kernel.network import Network
from fastw2v.parallel._hogwild import HotRowCopies, Worker
from fastw2v.parallel._merging import Curvatures
from fastw2v.parallel.pacing import Load, Stage, loads_of, stages
from fastw2v.parallel.trainer import Batch, Schedule, Tally, Trainer

# Merging more often than this would cost more than the copies gain.
_SHORTEST_SPAN = 250
_LONGEST_PERIOD = 32
# Of a matrix, by all workers. More would crowd the cache of a few, and cost many some accuracy.
_MOST_COPIES = 8192
# A row with this share of a matrix's fetches is merged after each span.
_BUSY_SHARE = 4e-3
# A merge costs about as much as this many fetches of a row that another core wrote last.
_FEWEST_FETCHES = 3


class HotRows(NamedTuple):
    """The rows of a matrix that each worker copies, hottest first."""

    rows: NDArray[np.int32] = np.empty(0, np.int32)
    periods: NDArray[np.int32] = np.empty(0, np.int32)  # spans between merges: powers of two
    pulls: NDArray[np.float32] = np.empty(0, np.float32)


class Pace(NamedTuple):
    """How many workers train, the tokens in a span, and what is copied of `Network.trained`."""

    workers: int
    span: int = CHUNK_TOKENS
    hot_rows: tuple[HotRows, ...] = (HotRows(),) * 5


class Hogwild(Trainer):
    """Workers take chunks from a shared counter, while the caller's thread reads the next batch."""

    def train(self, network: Network, batches: Iterable[Batch], schedule: Schedule) -> Tally:
        """Train every batch, unless training diverges."""
        progress = Progress()

        def work(start_worker: Callable[[], Worker]) -> float:
            worker = start_worker()
            worker.train()
            return worker.walker.loss

        shifts = self.shifts(network, batches, schedule, progress)
        tasks = (partial(work, each) for shift in shifts for each in shift)
        return self._run(tasks, progress, network.backend)

    def shifts(
        self, network: Network, batches: Iterable[Batch], schedule: Schedule, progress: Progress
    ) -> Iterator[list[Callable[[], Worker]]]:
        """For each stretch of text that has one pace, list a function that starts each worker."""
        limits, skipped = tile_limits(network, schedule.peak_rate), None

        def start(batch: Batch, pace: Pace, todo: Tickets) -> Worker:
            views = map(HotRowCopies, network.trained, pace.hot_rows, strict=True)
            walker = Walker(
                batch.text,
                network,
                views,
                progress,
                limits,
                learns=True,
                keeps_loss=self.keeps_loss,
            )
            return Worker(walker, Curvatures(network), todo, pace, batch, schedule, skipped or 0)

        for batch in batches:
            skipped = batch.tokens.start if skipped is None else skipped
            for tokens, pace in choose_paces(network, self.threads, batch, schedule):
                todo = Tickets(range(tokens.start // CHUNK_TOKENS, -(-tokens.stop // CHUNK_TOKENS)))
                yield [partial(start, batch._replace(tokens=tokens), pace, todo)] * pace.workers
            if progress.diverged:
                return


def choose_paces(
    network: Network, workers: int, batch: Batch, schedule: Schedule
) -> list[tuple[range, Pace]]:
    """Fit the workers and their copies to the vocabulary, for each stage of a batch."""
    if workers == 1 or len(batch.tokens) <= CHUNK_TOKENS:
        return [(batch.tokens, Pace(1))]
    return [
        (stage.tokens, _pace(network, batch.text, stage, workers))
        for stage in stages(network, *batch, schedule)
    ]


def _pace(network: Network, text: Text, stage: Stage, workers: int) -> Pace:
    # A tiny vocabulary gets fewer workers: all of its rows are hot, and one core is fast on it.
    chunks = -(-len(stage.tokens) // CHUNK_TOKENS)
    shortest = max(_SHORTEST_SPAN, stage.shortest_part)
    workers = int(min(workers, chunks, max(stage.gentle_round / shortest, 1)))
    # What a worker misses between merges is the others' part of a round.
    apart = min(stage.longest_round / max(workers - 1, 1), len(stage.tokens) / (2 * workers))
    if workers == 1 or apart < shortest:
        return Pace(workers)
    span = -(-CHUNK_TOKENS // -(-CHUNK_TOKENS // int(apart)))  # A chunk holds whole spans.
    loads, period = loads_of(network, text), np.clip(apart / span, 1, _LONGEST_PERIOD)
    words, sampled, nodes = (
        _hottest(load, span, period, workers) for load in (loads.words, loads.sampled, loads.nodes)
    )
    return Pace(workers, span, (words, HotRows(), HotRows(), sampled, nodes))


def _hottest(load: Load, span: int, longest_period: float, workers: int) -> HotRows:
    foreign = span * longest_period * (workers - 1) / workers
    rows = np.flatnonzero(load.fetches * foreign >= _FEWEST_FETCHES)
    rows = rows[np.argsort(-load.fetches[rows], kind="stable")[: _MOST_COPIES // workers]]
    periods = np.clip(_BUSY_SHARE * load.fetches.sum() / load.fetches[rows], 1, longest_period)
    powers = 1 << np.log2(periods).astype(np.int32)
    return HotRows(rows.astype(np.int32), powers, load.pulls[rows].astype(np.float32))
