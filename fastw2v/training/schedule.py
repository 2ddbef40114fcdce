"""The learning rate over a call to `train`."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastw2v.training.batches import Batch


class Schedule(NamedTuple):
    """One epoch's random stream, and its rate, which falls linearly over `tokens`."""

    stream: int
    first_rate: float
    last_rate: float
    tokens: float = 1

    def rate_at(self, progress: float) -> float:
        """Give the rate when this share of the epoch is done."""
        return self.first_rate + (self.last_rate - self.first_rate) * min(progress, 1)


class Totals(NamedTuple):
    """What the caller says that an epoch holds."""

    words: int | None = None
    sentences: int | None = None

    def tokens(self, batch: Batch) -> float:
        """Estimate the epoch's length, given what has been read of it."""
        if self.words is None and self.sentences is not None and batch.sentences:
            return max(self.sentences * batch.tokens / batch.sentences, 1)
        return max(self.words or batch.tokens, 1)


class Run(NamedTuple):
    """A call to `train`, and how far it has got. Rates that are None follow the model's."""

    epochs: int
    start_alpha: float | None
    end_alpha: float | None
    words: int | None = None  # in an epoch, if that is known
    done: int = 0

    def next_epoch(self, alpha: float, min_alpha: float, stream: int) -> Schedule:
        """Schedule the next epoch. The rate falls in one line over the whole run."""
        start, end = self._ends(alpha, min_alpha)
        fall = (start - end) / self.epochs
        return Schedule(stream, start - fall * self.done, start - fall * (self.done + 1))

    def stepped_rates(self, alpha: float, min_alpha: float) -> NDArray[np.float32]:
        """Give one rate for each whole epoch, as inference uses."""
        start, end = self._ends(alpha, min_alpha)
        fall = (start - end) / max(self.epochs - 1, 1)
        return (start - fall * np.arange(self.epochs)).astype(np.float32)

    def _ends(self, alpha: float, min_alpha: float) -> tuple[float, float]:
        return (
            alpha if self.start_alpha is None else self.start_alpha,
            min_alpha if self.end_alpha is None else self.end_alpha,
        )
