"""The interface behind which an epoch is shared out, and what every way of doing so needs."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any, NamedTuple

from fastw2v.kernel._planner import Text
from fastw2v.kernel._walker import Progress
from fastw2v.kernel.backends import Backend
from fastw2v.kernel.network import Network
from fastw2v.system.blas import single_threaded_blas
from fastw2v.system.pickling import exported
from fastw2v.system.threads import Crew, resolve_workers


@exported
class DivergenceError(FloatingPointError):
    """Training was stopped because the vectors were growing without bound, or held a NaN."""


class Batch(NamedTuple):
    """The positions in an epoch of about `epoch_tokens` that are ready to train."""

    text: Text
    tokens: range
    epoch_tokens: float


class Schedule(NamedTuple):
    """The random stream of epoch `number` of `epochs`, and its rate, which falls linearly."""

    stream: int
    first_rate: float
    last_rate: float
    number: int = 0
    epochs: int = 1
    age: int = 0  # the epochs that the model has had, in this run and before

    @property
    def peak_rate(self) -> float:
        """The highest rate in the epoch."""
        return max(self.first_rate, self.last_rate)


class Tally(NamedTuple):
    """What some training came to."""

    tokens: int = 0
    examples: int = 0
    loss: float = 0.0
    divergences: int = 0

    @classmethod
    def sum(cls, tallies: Iterable[Tally]) -> Tally:
        """Add up several."""
        return cls(*map(sum, zip(*tallies, strict=True)))


class Trainer(ABC):
    """Trains epochs on `workers` threads. `advance` is told how many more tokens were read."""

    needs_whole_text = False
    """Whether an epoch must come as one batch."""

    def __init__(self, workers: int, keeps_loss: bool, advance: Callable[[int], object]) -> None:
        self.workers, self.keeps_loss, self.advance = workers, keeps_loss, advance

    @property
    def threads(self) -> int:
        """No more than the cores. Others would only take turns, and wake up with stale rows."""
        return min(self.workers, resolve_workers())

    @abstractmethod
    def train(self, network: Network, batches: Iterable[Batch], schedule: Schedule) -> Tally:
        """Train every batch, unless training diverges. No worker runs once this returns."""

    def _run(
        self, tasks: Iterable[Callable[[], float]], progress: Progress, backend: Backend
    ) -> Tally:
        """Run tasks that each return their loss, and pass on their progress meanwhile."""
        reported = 0

        def report() -> None:
            nonlocal reported
            self.advance((tokens := progress.tokens) - reported)
            reported = tokens

        with training_crew(self.threads, progress, backend) as crew:
            loss = sum(crew.map(lambda task: task(), tasks, report))
        report()
        return Tally(progress.tokens, progress.examples, loss, progress.diverged)


@contextmanager
def training_crew(workers: int, progress: Progress, backend: Backend) -> Iterator[Crew]:
    """Yield threads whose walkers stop within a step when the `with` block is left."""
    limit = single_threaded_blas() if backend.name == "blas" else nullcontext()
    with limit, Crew(workers, progress.stop) as crew:
        yield crew


class Processes:
    """The processes that train one model. This is a process alone; mpi.py has the other case."""

    share: tuple[int, int] | None = None  # this one's number, and the count, if there are several
    is_first = True

    def failing_together(self) -> AbstractContextManager[object]:
        """Have an error in the `with` block end every process."""
        return nullcontext()

    def gathered[T](self, value: T) -> list[T]:
        """List every process's value."""
        return [value]

    def cores(self) -> int:
        """Count the cores that this process should use."""
        return resolve_workers()

    def pooled_counts(self, counts: dict[Any, int]) -> dict[Any, int]:
        """Add up the processes' counts of words, in their order."""
        return counts

    def trainer(self, local: Trainer) -> Trainer:
        """Return what trains an epoch in all the processes, each through its `local` trainer."""
        return local
