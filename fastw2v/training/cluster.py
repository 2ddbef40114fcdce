"""Training one model on the ranks of an MPI communicator. Without one, this is a rank alone."""

from __future__ import annotations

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
from typing import Any, Literal, TypeVar

import numpy as np
from numpy.typing import NDArray

from fastw2v.cores import usable_cores
from fastw2v.training._examples import CHUNK_TOKENS
from fastw2v.training._sampling import substream
from fastw2v.training.batches import Batch
from fastw2v.training.network import Combine, Network
from fastw2v.training.replicas import Replicas
from fastw2v.training.schedule import Run, Schedule, Totals
from fastw2v.training.trainer import Tally, Trainer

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

T = TypeVar("T")


class Cluster:
    """The things that all ranks do together. Every rank must make the same calls in order."""

    def __init__(self, comm: Any) -> None:
        self._comm = comm
        self.is_alone = comm is None or comm.size == 1
        self.is_first = comm is None or comm.rank == 0
        self.share = None if self.is_alone else (comm.rank, comm.size)
        self._bytes_reduced = 0

    @contextmanager
    def ending_the_job_on_error(self) -> Iterator[None]:
        """Report an error and abort every rank, as the others would wait for this one forever."""
        if not self.is_alone:
            _abort_on_uncaught_errors()
        try:
            yield
        except BaseException as error:
            if not self.is_alone:
                sys.excepthook(type(error), error, error.__traceback__)
                sys.stderr.flush()
                time.sleep(_LAST_WORDS_SECONDS)
                self._comm.Abort(1)
            raise

    def gathered(self, value: T) -> list[T]:
        """List every rank's value."""
        if self.is_alone:
            return [value]
        self._wait(self._comm.Ibarrier())
        values: list[T] = self._comm.allgather(value)
        return values

    def agreed(self, value: T) -> T:
        """Return rank 0's value."""
        return self.gathered(value)[0]

    def total(self, count: int) -> int:
        """Add up the ranks' counts."""
        return sum(self.gathered(count))

    def cores(self) -> int:
        """Count this rank's usable cores, which ranks on the same machine may have to share."""
        if self.is_alone:
            return usable_cores()
        from mpi4py import MPI

        cores = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else None
        place = (MPI.Get_processor_name(), cores)
        return max(usable_cores() // self.gathered(place).count(place), 1)

    def pooled_counts(self, counts: dict[Any, int]) -> dict[Any, int]:
        """Add up the ranks' counts of words, in the order of the ranks."""
        if self.is_alone:
            return counts
        from mpi4py.util.pkl5 import Intracomm  # A large lexicon is past the usual 2 GB limit.

        self._wait(self._comm.Ibarrier())
        comm, pooled = Intracomm(self._comm), Counter[Any]()
        for each in comm.gather(counts) or ():
            pooled.update(each)
        return dict(comm.bcast(pooled))

    def epoch(
        self,
        trainer: Trainer,
        network: Network,
        batches: Iterable[Batch],
        schedule: Schedule,
        totals: Totals,
        run: Run,
    ) -> Tally:
        """Train the run's next epoch. All ranks end it with the same weights."""
        if self.is_alone:
            return trainer.epoch(network, batches, schedule, totals)
        from threadpoolctl import threadpool_limits

        [batch] = batches
        self._check_same_start(network, schedule, run)
        shares, workers = np.array(self.gathered((batch.tokens, trainer.workers)), np.float64).T
        if not shares.any():
            return Tally()
        # Uneven shares overshoot as a smaller number of even ones would.
        count = float(shares.sum() ** 2 / (shares**2).sum())
        replicas = Replicas(network, count, self._reduce)
        own = schedule._replace(
            stream=substream(schedule.stream, self._comm.rank), tokens=max(batch.tokens, 1)
        )
        tally = Tally()
        ends = round_ends(run, shares, workers, 2 if network.combine == Combine.EACH else 1)
        with threadpool_limits(1, user_api="blas"):
            for start, end in pairwise(ends):
                chunks = range(round(start * len(batch.chunks)), round(end * len(batch.chunks)))
                trainer.start(network, batch.text, chunks, own)
                trainer.finish(tally, scale=shares.sum() / own.tokens)
                diverged = np.array([tally.diverged])
                self._reduce(diverged, "any")
                if diverged[0]:
                    return Tally(diverged=True)
                tokens = (end - start) * shares.sum() / count
                replicas.exchange(schedule.rate_at((start + end) / 2) * tokens, is_last=end == 1)
        # Unlike CPUs round the merges differently.
        for matrix in replicas.matrices:
            for part in np.array_split(matrix, math.ceil(matrix.size / _BROADCAST_FLOATS)):
                self._wait(self._comm.Ibcast(part))
        logger.info("%d rounds exchanged %.1f MB", len(ends) - 1, self._bytes_reduced / 1e6)
        return Tally.sum(self.gathered(tally))

    def _check_same_start(self, network: Network, schedule: Schedule, run: Run) -> None:
        start = (
            (schedule, run, network.combine, network.window, network.negative),
            (network.words.shape, network.nodes.shape, network.words[0].tobytes()),
        )
        if any(other != start for other in self.gathered(start)):
            raise ValueError("every rank must have the same settings, seed and vocabulary")

    def _reduce(self, array: NDArray[Any], operation: Literal["sum", "any"]) -> None:
        from mpi4py import MPI

        self._bytes_reduced += array.nbytes
        self._wait(
            self._comm.Iallreduce(MPI.IN_PLACE, array, MPI.SUM if operation == "sum" else MPI.LOR)
        )

    @staticmethod
    def _wait(request: Any) -> None:
        """Wait without hogging a core that another rank may need, and answer Ctrl-C."""
        started = time.perf_counter()
        while not request.Test():
            time.sleep(_NAP_SECONDS if time.perf_counter() - started > _NAP_SECONDS else 0)


@cache
def _abort_on_uncaught_errors() -> None:
    """Make a rank that dies in the user's own code end the job, as `python -m mpi4py` does."""
    from mpi4py.run import set_abort_status

    report = sys.excepthook

    def report_and_abort(*error: Any) -> None:
        set_abort_status(1)
        report(*error)

    sys.excepthook = report_and_abort


def round_ends(
    run: Run, shares: NDArray[np.float64], workers: NDArray[np.float64], pace: int = 1
) -> list[float]:
    """Cut the run's next epoch into rounds, given each rank's tokens and threads.

    Rounds start short and lengthen. Early on, vectors move fast and the ranks must settle on the
    same axes; later the rate is low. `pace` multiplies the rounds of a mode that learns faster.
    """
    chunks = shares / CHUNK_TOKENS
    first, last = (np.array([run.done, run.done + 1]) / run.epochs) ** 0.5
    wanted = max(
        pace * (ROUNDS_BASE + ROUNDS_PER_RANK * len(shares)) * (last - first),
        (chunks / workers).max() / MOST_CHUNKS_PER_WORKER,
    )
    marks = np.linspace(first, last, math.ceil(wanted) + 1) ** 2 * run.epochs - run.done
    # No round is shorter than a chunk of the largest share.
    most = math.ceil(chunks.max())
    return [
        end / most for end in sorted({*np.clip(np.round(marks * most), 0, most).tolist(), 0, most})
    ]
