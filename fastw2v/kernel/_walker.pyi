from collections.abc import Iterable

from fastw2v.kernel._planner import Text
from fastw2v.kernel._rows import RowView
from fastw2v.kernel.limits import TileLimits
from fastw2v.kernel.network import Matrix, Network

class Progress:
    diverged: bool
    tokens: int
    examples: int
    def stop(self) -> None: ...

class Tickets:
    def __init__(self, numbers: range) -> None: ...

class Walker:
    loss: float
    def __init__(
        self,
        text: Text,
        network: Network,
        views: Iterable[RowView],
        progress: Progress,
        limits: TileLimits | None = None,
        *,
        learns: bool,
        keeps_loss: bool,
    ) -> None: ...
    def infer(self, todo: Tickets, seed: int, rates: Matrix, vectors: Matrix) -> None: ...
    def score(self, todo: Tickets, log_likelihoods: Matrix) -> None: ...
