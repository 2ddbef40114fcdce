"""Keeping the ranks' copies of a model together: busy rows often, and the rest rarely."""

from collections.abc import Callable
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from fastw2v.training.merging import (
    LOGISTIC_CURVATURE,
    Values,
    mean_context,
    merge_factor,
    row_visits,
)
from fastw2v.training.network import Combine, Matrix, Network

# The busiest rows are exchanged every round. Each later tier ends this many times further down,
# and is exchanged this many times less often.
FIRST_TIER_ROWS = 512
TIER_RATIO = 4
# Floats exchanged at a time, which bounds the buffers.
_MESSAGE_FLOATS = 1 << 21
# A row that the replicas together pull by less than this takes their plain sum.
_GENTLE_PULL = 0.2
_SAMPLED_ROWS = 512

Reduce = Callable[[NDArray[Any], Literal["sum", "any"]], None]
"""Combines an array over all ranks, in place."""


class _Replica:
    """One matrix, and what it was when each of its rows was last exchanged."""

    def __init__(self, matrix: Matrix, visits: Values) -> None:
        self.matrix = matrix
        self.order = np.argsort(-visits, kind="stable")
        self.visits = visits[self.order]
        self.agreed = matrix[self.order]
        self.exchanged_in = np.zeros(len(visits), np.int64)
        quantiles = (np.arange(_SAMPLED_ROWS) + 0.5) / _SAMPLED_ROWS
        self._typical = np.cumsum(self.visits).searchsorted(quantiles * self.visits.sum())

    def typical_rows(self) -> Values:
        """Sample the agreed rows, in proportion to their visits."""
        return self.agreed[self._typical].astype(np.float64)


class Replicas:
    """This rank's side of the exchanges of one epoch.

    The loss curves a hundred times more steeply along the few directions that all vectors share
    than along the rest. Exchanges are rare enough to afford merging.py's rule for each direction
    apart, so that the steep ones are averaged while the others still add up.
    """

    def __init__(self, network: Network, count: float, reduce: Reduce) -> None:
        self._network, self._count, self._reduce = network, count, reduce
        visits = row_visits(network)
        self._words = _Replica(network.words, visits.words)
        outputs = ((network.sampled, visits.sampled), (network.nodes, visits.nodes))
        self._outputs = [_Replica(matrix, each) for matrix, each in outputs if len(each)]

    @property
    def matrices(self) -> list[Matrix]:
        """The matrices that are being trained."""
        return [replica.matrix for replica in (self._words, *self._outputs)]

    def exchange(self, round_number: int, is_last: bool, rate: float, tokens: float) -> None:
        """Merge the rows that are due after a round, counted from 1, of `tokens` on each rank."""
        due, period = FIRST_TIER_ROWS, TIER_RATIO
        while round_number % period == 0:
            due, period = due * TIER_RATIO, period * TIER_RATIO
        due = len(self._words.order) if is_last else min(due, len(self._words.order))
        pull = rate * tokens * LOGISTIC_CURVATURE
        # A row's curvature is the second moment of the rows on the other side of its pairs.
        outputs = np.concatenate([replica.typical_rows() for replica in self._outputs])
        input_axes = np.linalg.eigh(pull * self._input_moment())
        output_axes = np.linalg.eigh(pull * outputs.T @ outputs / len(outputs))
        step = max(_MESSAGE_FLOATS // self._network.width, 1)
        for start in range(0, due, step):
            rows = slice(start, min(start + step, due))
            self._exchange_rows(self._words, rows, round_number, *output_axes)
            for replica in self._outputs:
                self._exchange_rows(replica, rows, round_number, *input_axes)

    def _input_moment(self) -> Values:
        words = self._words.typical_rows()
        moment: Values = words.T @ words / len(words)
        if self._network.combine == Combine.EACH:
            return moment
        # Pooling shrinks the spread of the words, and not their mean.
        context, mean = mean_context(self._network), words.mean(axis=0)
        common = np.outer(mean, mean)
        moment = common + (moment - common) * min(1.5 / context, 1)
        return moment * context**2 if self._network.combine == Combine.SUM else moment

    def _exchange_rows(
        self, replica: _Replica, rows: slice, round_number: int, curvatures: Values, axes: Values
    ) -> None:
        changes = replica.matrix[replica.order[rows]]
        changes -= replica.agreed[rows]
        touched = changes.any(axis=1)
        self._reduce(touched, "any")
        chosen: Any = rows
        if not touched.all():
            chosen, changes = rows.start + np.flatnonzero(touched), changes[touched]
        self._reduce(changes, "sum")

        visits = replica.visits[chosen] * (round_number - replica.exchanged_in[chosen])
        stiff = visits * curvatures[-1] * self._count > _GENTLE_PULL
        factors = merge_factor(np.outer(visits[stiff], curvatures).astype(np.float32), self._count)
        basis = axes.astype(np.float32)
        changes[stiff] = (changes[stiff] @ basis * factors) @ basis.T

        changes += replica.agreed[chosen]
        replica.matrix[replica.order[chosen]] = replica.agreed[chosen] = changes
        replica.exchanged_in[rows] = round_number
