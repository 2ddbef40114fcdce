"""Many Hogwild workers on one core, as they would train with a core each.

They take turns of one span, so each merges after all the others have merged since it took its
copies. Threads that share two cores seldom lag so far, and hide what that does to the vectors.
"""

from operator import attrgetter
from unittest import mock

from fastw2v.kernel._walker import Progress
from fastw2v.parallel.hogwild import Hogwild
from fastw2v.parallel.trainer import Tally


def train_in_turns(trainer, network, batches, schedule):
    progress = Progress()
    for shift in trainer.shifts(network, batches, schedule, progress):
        busy = [start() for start in shift]
        while busy:
            busy = [worker for worker in busy if worker.train(most_spans=1)]
    return Tally(progress.tokens, progress.examples, 0, progress.diverged)


def lock_step():
    """Make `train` run its workers in lock step, within a `with` block."""
    return mock.patch.multiple(
        Hogwild, train=train_in_turns, threads=property(attrgetter("workers"))
    )
