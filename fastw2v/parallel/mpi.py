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
from typing import Any, Literal

import numpy as np
from mpi4py import MPI
from mpi4py.run import set_abort_status
from mpi4py.util.pkl5 import Intracomm
from numpy.typing import NDArray

from fastw2v.kernel._planner import CHUNK_TOKENS
from fastw2v.kernel._sampling import substream
from fastw2v.kernel.network import Combine, Network
from fastw2v.parallel.replicas import Replicas
from fastw2v.parallel.trainer import Batch, Processes, Schedule, Tally, Trainer
from fastw2v.system.threads import resolve_workers, single_threaded_blas

logger = logging.getLogger(__name__)

# Quality follows the number of exchanges in a whole run, and cost the number in a second. So a run
# has a set number of rounds, or more where every worker still has plenty to do in each.
ROUNDS_BASE = 16
ROUNDS_PER_RANK = 14
MOST_CHUNKS_PER_WORKER = 256
_BROADCAST_FLOATS = 1 << 28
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
        self._ranks, self._local, self._bytes_reduced = ranks, local, 0

    def train(self, network: Network, batches: Iterable[Batch], schedule: Schedule) -> Tally:
        [batch], ranks = batches, self._ranks
        start = schedule, network.mode, *map(np.shape, network.trained), network.words[0].tobytes()
        if any(other != start for other in ranks.gathered(start)):
            raise ValueError("every rank must have the same settings, seed and vocabulary")
        own_share = batch.epoch_tokens if batch.chunks else 0
        shares, workers = np.array(ranks.gathered((own_share, self.workers)), np.float64).T
        if not shares.any():
            return Tally()
        self._local.advance = lambda tokens: self.advance(
            int(tokens * shares.sum() / batch.epoch_tokens)
        )
        # Uneven shares overshoot as a smaller number of even ones would.
        count = float(shares.sum() ** 2 / (shares**2).sum())
        replicas = Replicas(network, count, self._reduce)
        own = schedule._replace(stream=substream(schedule.stream, ranks.comm.rank))
        tallies = []
        ends = round_ends(
            schedule, shares, workers, 2 if network.mode.combine == Combine.EACH else 1
        )
        with single_threaded_blas():
            for first, last in pairwise(ends):
                chunks = range(round(first * len(batch.chunks)), round(last * len(batch.chunks)))
                tallies.append(self._local.train(network, [batch._replace(chunks=chunks)], own))
                diverged = np.array([tallies[-1].divergences > 0])
                self._reduce(diverged, "any")
                if diverged[0]:
                    return Tally(divergences=1)
                rate = np.interp((first + last) / 2, (0, 1), (own.first_rate, own.last_rate))
                replicas.exchange(rate * (last - first) * shares.sum() / count, is_last=last == 1)
        # Ranks on different kinds of CPU round their sums differently, so all take rank 0's result.
        for matrix in replicas.matrices:
            for part in np.array_split(matrix, math.ceil(matrix.size / _BROADCAST_FLOATS)):
                _wait(ranks.comm.Ibcast(part))
        logger.info("%d rounds exchanged %.1f MB", len(ends) - 1, self._bytes_reduced / 1e6)
        return Tally.sum(ranks.gathered(Tally.sum(tallies)))

    def _reduce(self, array: NDArray[Any], operation: Literal["sum", "any"]) -> None:
        self._bytes_reduced += array.nbytes
        combine = MPI.SUM if operation == "sum" else MPI.LOR
        _wait(self._ranks.comm.Iallreduce(MPI.IN_PLACE, array, combine))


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


def round_ends(
    epoch: Schedule, shares: NDArray[np.float64], workers: NDArray[np.float64], pace: int = 1
) -> list[float]:
    """Cut an epoch into rounds, given each rank's tokens and threads.

    Rounds start short and lengthen. Early on, vectors move fast and the ranks must settle on the
    same axes; later the rate is low. `pace` multiplies the rounds of a mode that learns faster.
    """
    chunks = shares / CHUNK_TOKENS
    first, last = (np.array([epoch.number, epoch.number + 1]) / epoch.epochs) ** 0.5
    wanted = max(
        pace * (ROUNDS_BASE + ROUNDS_PER_RANK * len(shares)) * (last - first),
        (chunks / workers).max() / MOST_CHUNKS_PER_WORKER,
    )
    marks = np.linspace(first, last, math.ceil(wanted) + 1) ** 2 * epoch.epochs - epoch.number
    # No round is shorter than a chunk of the largest share.
    most = math.ceil(chunks.max())
    return [
        end / most for end in sorted({*np.clip(np.round(marks * most), 0, most).tolist(), 0, most})
    ]
