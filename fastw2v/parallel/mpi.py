"""Training one model on the ranks of an MPI communicator."""

import logging
import math
import os
import sys
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from mpi4py import MPI
from mpi4py.run import set_abort_status
from mpi4py.util.pkl5 import Intracomm
from numpy.typing import NDArray

from fastw2v.kernel._planner import CHUNK_TOKENS
from fastw2v.kernel._rows import RowView
from fastw2v.kernel._sampling import substream
from fastw2v.kernel._walker import Progress, Walker
from fastw2v.kernel.network import Matrix, Network
from fastw2v.parallel._merging import Curvatures
from fastw2v.parallel.pacing import loads_of, stages
from fastw2v.parallel.replicas import Replica
from fastw2v.parallel.trainer import Batch, Processes, Schedule, Tally, Trainer
from fastw2v.system.threads import resolve_workers

logger = logging.getLogger(__name__)

# An exchange costs as much as training far more tokens than the first of these. Where the ranks
# could not each have even that many in a round, they take turns instead.
_SHORTEST_SHARE = 100
_LONGEST_SHARE = 40_000_000
# Once the model's youth is over, ranks cannot afford the short rounds of threads. In longer ones
# the busy rows are averaged, which slows their learning but still brings them to rest.
_ROUNDS_A_RUN = 256
_NAP_SECONDS = 1e-4
# An abort may kill the launcher's relay of stderr before it has passed on the reason.
_LAST_WORDS_SECONDS = 0.2


class Ranks(Processes):
    """The things that all ranks do together. Every rank must make the same calls in order."""

    def __init__(self, comm: Any) -> None:
        self.comm, self.share, self.is_first = comm, (comm.rank, comm.size), comm.rank == 0

    @contextmanager
    def failing_together(self) -> Iterator[None]:
        """Report an error and abort every rank, as the others would wait for this one forever."""
        _abort_on_uncaught_errors()
        try:
            yield
        except BaseException as error:
            sys.excepthook(type(error), error, error.__traceback__)
            sys.stderr.flush()
            time.sleep(_LAST_WORDS_SECONDS)
            self.comm.Abort(1)
            raise

    def gathered[T](self, value: T) -> list[T]:
        """List every rank's value."""
        _wait(self.comm.Ibarrier())
        return list(self.comm.allgather(value))

    def cores(self) -> int:
        """Count this rank's usable cores, which ranks on the same machine may have to share."""
        cores = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else None
        place = (MPI.Get_processor_name(), cores)
        return max(resolve_workers() // self.gathered(place).count(place), 1)

    def pooled_counts(self, counts: dict[Any, int]) -> dict[Any, int]:
        """Add up the ranks' counts of words, in the order of the ranks."""
        _wait(self.comm.Ibarrier())
        comm, pooled = Intracomm(self.comm), Counter[Any]()  # It is free of MPI's limit of 2 GB.
        for each in comm.gather(counts) or ():
            pooled.update(each)
        return dict(comm.bcast(pooled))

    def trainer(self, local: Trainer) -> Trainer:
        """Return what trains an epoch on all the ranks."""
        return _RankTrainer(self, local)


class _RankTrainer(Trainer):
    """Each rank trains its own text in rounds, and the ranks merge their changes after each."""

    def __init__(self, ranks: Ranks, local: Trainer) -> None:
        super().__init__(local.workers, local.keeps_loss, local.advance)
        self._ranks, self._local = ranks, local

    def train(self, network: Network, batches: Iterable[Batch], schedule: Schedule) -> Tally:
        [batch], ranks = batches, self._ranks
        start = schedule, network.mode, *map(np.shape, network.trained), network.words[0].tobytes()
        if any(other != start for other in ranks.gathered(start)):
            raise ValueError("every rank must have the same settings, seed and vocabulary")
        shares = ranks.gathered(len(batch.tokens))
        if not (total := sum(shares)):
            return Tally()
        self._local.advance = lambda tokens: self.advance(int(tokens * total / batch.epoch_tokens))
        # Each rank's estimates follow its own text, so all take those of the largest share.
        leader = int(np.argmax(shares))
        exchange, loads = _Exchange(ranks.comm, shares), loads_of(network, batch.text)
        rounds = ranks.gathered(plan_rounds(network, batch, schedule, shares))[leader]
        words = Replica(network.words, loads.words, exchange)
        outputs = [
            Replica(matrix, load, exchange)
            for matrix, load in ((network.sampled, loads.sampled), (network.nodes, loads.nodes))
        ]
        own = schedule._replace(stream=substream(schedule.stream, ranks.comm.rank))
        curvatures, tallies, views = Curvatures(network), [], map(RowView, network.trained)
        reader = Walker(batch.text, network, views, Progress(), learns=False, keeps_loss=False)
        for number, (first, last, turn) in enumerate(rounds, 1):
            tokens = batch.tokens[
                round(first * len(batch.tokens)) : round(last * len(batch.tokens))
            ]
            if tokens and turn in (None, ranks.comm.rank):
                tallies.append(self._local.train(network, [batch._replace(tokens=tokens)], own))
            diverged = np.array([bool(tallies and tallies[-1].divergences)])
            exchange.any(diverged)
            if diverged[0]:
                return Tally(divergences=1)
            if turn is None:
                curvatures.sample(reader, tokens.start, own.stream)
            rate = np.interp((first + last) / 2, (0, 1), (own.first_rate, own.last_rate))
            effort = rate * (last - first) * total / np.count_nonzero(shares)
            everything = turn is not None or number == len(rounds)
            words.merge(curvatures.inputs, effort, everything)
            for replica in outputs:
                replica.merge(curvatures.outputs, effort, everything)
        logger.info("%d rounds sent %.1f MB a rank", len(rounds), exchange.bytes_sent / 1e6)
        return Tally.sum(ranks.gathered(Tally.sum(tallies)))


class Round(NamedTuple):
    """The part of its share that each rank trains or, if they take turns, that one rank does."""

    first: float
    last: float
    turn: int | None


def plan_rounds(
    network: Network, batch: Batch, schedule: Schedule, shares: list[int]
) -> list[Round]:
    """Cut an epoch into rounds, given the tokens of each rank."""
    total, busy = sum(shares), [rank for rank, share in enumerate(shares) if share]
    rounds = []
    for stage in stages(network, batch.text, range(total), total, schedule):
        length = stage.longest_round if stage.is_young else schedule.epochs * total / _ROUNDS_A_RUN
        length = min(length, _LONGEST_SHARE * len(busy))
        shortest = max(_SHORTEST_SHARE, stage.shortest_part)
        takes_turns = min(length, stage.gentle_round) < shortest * len(busy)
        if takes_turns:
            length = max(length, CHUNK_TOKENS)
        ends = np.linspace(
            stage.tokens.start, stage.tokens.stop, math.ceil(len(stage.tokens) / length) + 1
        )
        turns = busy if takes_turns else [None]
        rounds += [
            Round(*part, turn) for part in pairwise((ends / total).tolist()) for turn in turns
        ]
    return rounds


class _Exchange:
    """The messages of `replicas.Exchange`.

    The ranks meet in `any`, where they may nap. Rows then move by blocking calls, as MPI moves a
    large message only while it is being called.
    """

    def __init__(self, comm: Any, shares: list[int]) -> None:
        self._comm, self._is_merger = comm, np.array(shares, bool).astype(np.int64)
        self.mergers, self.bytes_sent = int(self._is_merger.sum()), 0
        first = int(self._is_merger[: comm.rank].sum())
        self._own = slice(first, first + self._is_merger[comm.rank])

    def any(self, marks: NDArray[np.bool_]) -> None:
        _wait(self._comm.Iallreduce(MPI.IN_PLACE, marks, MPI.LOR))

    def scatter(self, parts: Matrix) -> Matrix:
        received = np.empty((self._comm.size, *self.own(parts).shape), np.float32)
        sent, each = parts[0].size * self._is_merger, [received[0].size] * self._comm.size
        self._comm.Alltoallv([parts, sent], [received, each])
        self.bytes_sent += 2 * (parts.nbytes - received[0].nbytes)  # `gather` sends as much.
        return received

    def gather(self, part: Matrix, like: Matrix) -> Matrix:
        parts = np.empty_like(like)
        self._comm.Allgatherv(part, [parts, like[0].size * self._is_merger])
        return parts

    def own(self, parts: Matrix) -> Matrix:
        return parts[self._own].reshape(-1, *parts.shape[2:])


def _wait(request: Any) -> None:
    """Wait without hogging a core that another rank may need, and answer Ctrl-C."""
    started = time.perf_counter()
    while not request.Test():
        time.sleep(_NAP_SECONDS if time.perf_counter() - started > _NAP_SECONDS else 0)


@cache
def _abort_on_uncaught_errors() -> None:
    """Make a rank that dies in the user's own code end the job, as `python -m mpi4py` does."""
    report = sys.excepthook

    def report_and_abort(*error: Any) -> None:
        set_abort_status(1)
        report(*error)

    sys.excepthook = report_and_abort
