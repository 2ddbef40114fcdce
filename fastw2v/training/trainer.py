"""Training one epoch."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from fastw2v.training._examples import Text
from fastw2v.training._walk import Job, Walker
from fastw2v.training.batches import Batch
from fastw2v.training.network import Network
from fastw2v.training.private_rows import choose_private_rows
from fastw2v.training.progress import Advance
from fastw2v.training.schedule import Schedule, Totals
from fastw2v.training.threads import Crew

logger = logging.getLogger(__name__)

# A stream that kept the workers waiting this often in an epoch is worth a word to the user.
_STARVED_BATCHES = 8


class DivergenceError(FloatingPointError):
    """Training was stopped because the vectors were growing without bound, or held a NaN."""


@dataclass
class Tally:
    """What an epoch came to."""

    tokens: int = 0
    examples: int = 0
    loss: float = 0.0
    diverged: bool = False

    @classmethod
    def sum(cls, tallies: Sequence[Tally]) -> Tally:
        """Add up several."""
        return cls(
            sum(tally.tokens for tally in tallies),
            sum(tally.examples for tally in tallies),
            sum(tally.loss for tally in tallies),
            any(tally.diverged for tally in tallies),
        )


class Trainer:
    """Trains batches on a crew, while the caller's thread reads the next."""

    def __init__(self, crew: Crew[float], keeps_loss: bool, advance: Advance) -> None:
        self._crew, self.keeps_loss, self._advance = crew, keeps_loss, advance
        self.workers = crew.workers
        self._job, self._reported = Job(0, 0), 0
        self._has_hinted = False

    def epoch(
        self, network: Network, batches: Iterable[Batch], schedule: Schedule, totals: Totals
    ) -> Tally:
        """Train every batch, unless training diverges."""
        tally, starved = Tally(), 0
        for batch in batches:
            starved += self._crew.is_idle
            self.finish(tally)
            if tally.diverged:
                break
            timed = schedule._replace(tokens=totals.tokens(batch))
            self.start(network, batch.text, batch.chunks, timed)
        self.finish(tally)
        if starved >= _STARVED_BATCHES and not self._has_hinted:
            self._has_hinted = True
            logger.info("training waits for the iterable: Corpus(sentences) would read it once")
        return tally

    def start(self, network: Network, text: Text, chunks: range, schedule: Schedule) -> None:
        """Set the workers to these chunks."""
        job = self._job = Job(chunks.start, chunks.stop)
        workers = min(self._crew.workers, len(chunks))
        privacy = choose_private_rows(network, workers, len(chunks), schedule)

        def work() -> float:
            walker = Walker(text, network, privacy, learns=True, keeps_loss=self.keeps_loss)
            walker.train(job, schedule)
            return walker.loss

        self._crew.start(job, work, workers)

    def finish(self, tally: Tally, scale: float = 1) -> None:
        """Wait for the chunks that were started, and count them. `scale` applies to progress."""
        tally.loss += sum(self._crew.finish(lambda: self._report(scale)))
        tally.tokens += self._job.tokens
        tally.examples += self._job.examples
        tally.diverged |= self._job.diverged
        self._job, self._reported = Job(0, 0), 0

    def _report(self, scale: float) -> None:
        tokens = int(self._job.tokens * scale)
        self._advance(tokens - self._reported)
        self._reported = tokens
