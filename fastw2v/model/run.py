"""A call to `train`: its epochs, and the learning rate over them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastw2v.kernel.sampling import Sampler
from fastw2v.model.settings import Number, Whole
from fastw2v.parallel.trainer import Schedule

PLAIN_RATE = 0.025
# CBOW gains from up to twice the plain rate while most keys get little training, as in prose. Once
# the rate times the median key's updates passes this, a higher rate only fits noise.
_ENOUGH_TRAINING = 12.0


def cbow_rate(sampler: Sampler | None, epochs: int) -> float:
    """Choose CBOW's first rate for a vocabulary, if there is one yet, and all its epochs."""
    updates = 0 if sampler is None else sampler.median_count * epochs
    return float(np.clip(_ENOUGH_TRAINING / max(updates, 1), PLAIN_RATE, 2 * PLAIN_RATE))


class Run(NamedTuple):
    """A call to `train`, and how far it has got. Rates that are None follow the model's."""

    epochs: int
    start_alpha: float | None
    end_alpha: float | None
    words: int | None = None  # in an epoch, if that is known
    done: int = 0

    @classmethod
    def checked(cls, epochs: int, start: float | None, end: float | None) -> Run:
        """Start a run from a caller's arguments."""
        for name, rate in ("start_alpha", start), ("end_alpha", end):
            Number(0, optional=True).check(name, rate)
        return cls(Whole(1).of("epochs", epochs), start and float(start), end and float(end))

    @classmethod
    def restored(cls, epochs: int, start: float, end: float, words: int | None, done: int) -> Run:
        """Rebuild a run from its stored fields."""
        return cls.checked(epochs, start, end)._replace(words=words and int(words), done=int(done))

    def over(self, words: int | None) -> Run:
        """Note the length of an epoch, which a run that is resumed must keep."""
        if self.words and words and self.words != words:
            raise ValueError(f"the run to resume had {self.words:,} words an epoch, not {words:,}")
        return self._replace(words=words)

    def next_epoch(self, alpha: float, min_alpha: float, stream: int, age: int) -> Schedule:
        """Schedule the next epoch. The rate falls in one line over the whole run."""
        start, end = self._ends(alpha, min_alpha)
        fall = (start - end) / self.epochs
        first, last = start - fall * self.done, start - fall * (self.done + 1)
        return Schedule(stream, first, last, self.done, self.epochs, age)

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
