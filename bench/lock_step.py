"""Many workers on few cores: each takes its private rows before any of them hands its own back.

That is the most that private rows can lag on a machine with a core for every worker. Threads that
share two cores never show it.
"""

from unittest import mock

from fastw2v.kernel._walker import Job, Walker
from fastw2v.parallel.hogwild import choose_private_rows
from fastw2v.parallel.trainer import Tally, Trainer


def epoch_in_lock_step(trainer, network, batches, schedule, totals):
    [batch] = batches
    schedule = schedule._replace(tokens=totals.tokens(batch))
    privacy = choose_private_rows(network, trainer.workers, trainer.workers, schedule)
    tally = Tally()
    for first in batch.chunks[:: trainer.workers]:
        jobs = [Job(chunk, chunk + 1) for chunk in batch.chunks[first : first + trainer.workers]]
        walkers = [Walker(batch.text, network, privacy, True, False) for _ in jobs]
        for walker, job in zip(walkers, jobs, strict=True):
            walker.train(job, schedule)
            tally = Tally.sum([tally, Tally(job.tokens, job.examples, 0, job.diverged)])
    return tally


def lock_step():
    """Make `train` run its workers in lock step, within a `with` block."""
    return mock.patch.object(Trainer, "epoch", epoch_in_lock_step)
