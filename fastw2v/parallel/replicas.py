"""Keeping the ranks' copies of a model together: busy rows often, and the rest rarely."""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from fastw2v.kernel.network import Matrix
from fastw2v.parallel._merging import Curvature
from fastw2v.parallel.pacing import Load

# The busiest rows are exchanged every round. Each later tier ends this many times further down,
# and is exchanged this many times less often.
FIRST_TIER_ROWS = 4096
TIER_RATIO = 4
# Floats exchanged at a time: enough to fill a network, few enough to stay in the cache.
_MESSAGE_FLOATS = 1 << 19


class Exchange(Protocol):
    """The messages that all ranks pass at once."""

    mergers: int  # the ranks that merge rows: those that have text to measure curvatures on

    def any(self, marks: NDArray[np.bool_]) -> None:
        """Set each mark that any rank has set."""

    def scatter(self, parts: Matrix) -> Matrix:
        """Send a part to each merger, and return the part that each rank sent to this one."""

    def gather(self, part: Matrix, like: Matrix) -> Matrix:
        """Return every merger's part, in an array `like` the one that was scattered."""

    def own(self, parts: Matrix) -> Matrix:
        """Pick this rank's part, which is empty if it is no merger."""


class Replica:
    """This rank's copy of one matrix, and what each row was when it was last exchanged."""

    def __init__(self, matrix: Matrix, load: Load, exchange: Exchange) -> None:
        self._matrix, self._exchange = matrix, exchange
        self._order = np.argsort(-load.fetches, kind="stable")
        self._pulls = load.pulls[self._order]
        self._agreed = matrix.copy()
        self._rounds, self._effort = 0, 0.0
        self._exchanged_at = np.zeros(len(self._order))

    def merge(self, curvature: Curvature, effort: float, everything: bool) -> None:
        """Merge the rows that are due after a round. `effort` is its rate times a rank's tokens."""
        self._rounds += 1
        self._effort += effort
        due, period = FIRST_TIER_ROWS, TIER_RATIO
        while self._rounds % period == 0:
            due, period = due * TIER_RATIO, period * TIER_RATIO
        due = len(self._order) if everything else min(due, len(self._order))
        pulls = self._pulls[:due] * (self._effort - self._exchanged_at[:due])
        self._exchanged_at[:due] = self._effort
        step = -(-_MESSAGE_FLOATS // self._matrix.shape[1])
        for start in range(0, due, step):
            part = slice(start, min(start + step, due))
            self._merge_rows(self._order[part], pulls[part], curvature)

    def _merge_rows(
        self, rows: NDArray[np.intp], pulls: NDArray[np.float64], curvature: Curvature
    ) -> None:
        """Have each rank merge a share of the rows, so that all end with the very same bits."""
        exchange, agreed = self._exchange, self._agreed.take(rows, axis=0)
        changes = self._matrix.take(rows, axis=0)
        changes -= agreed
        touched = changes.any(axis=1)
        exchange.any(touched)
        if not (count := np.count_nonzero(touched)):
            return
        # The rows are padded to equal shares with repeats, whose results are dropped.
        shares = np.resize(
            np.flatnonzero(touched), (exchange.mergers, -(-count // exchange.mergers))
        )
        own_pulls = exchange.own(pulls[shares].astype(np.float32))
        changes = changes.take(shares, axis=0)
        merged = curvature.merge_changes(exchange.scatter(changes), own_pulls)
        agreed = agreed[touched]
        agreed += exchange.gather(merged, changes).reshape(-1, agreed.shape[1])[:count]
        self._matrix[rows[touched]] = self._agreed[rows[touched]] = agreed
