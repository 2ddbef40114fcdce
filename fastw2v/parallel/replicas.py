"""Keeping the ranks' copies of a model together: busy rows often, and the rest rarely."""

from collections.abc import Callable
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from fastw2v.kernel.network import Combine, Matrix, Network
from fastw2v.parallel import _replicas
from fastw2v.parallel.merging import (
    LOGISTIC_CURVATURE,
    Values,
    mean_context,
    merge_factor,
    row_visits,
)

# The busiest rows are exchanged every round. Each later tier ends this many times further down,
# and is exchanged this many times less often.
FIRST_TIER_ROWS = 8192
TIER_RATIO = 4
# Floats exchanged at a time: enough to fill a network, few enough to stay in the cache.
_MESSAGE_FLOATS = 1 << 19
# Along an axis on which the replicas together pull by less than this, their plain sum is taken.
_GENTLE_PULL = 0.5
_SAMPLED_ROWS = 512
# With negative sampling, skip-gram stays stable with this share of the curvature, and with all of
# it loses .02 of word similarity on eight ranks.
_SKIP_GRAM_SHARE = 0.4

type Reduce = Callable[[NDArray[Any], Literal["sum", "any"]], None]
"""Combines an array over all ranks, in place."""


class _Replica:
    """One matrix, and what it was when each of its rows was last exchanged."""

    def __init__(self, matrix: Matrix, visits: Values) -> None:
        self.matrix = matrix
        self.order = np.argsort(-visits, kind="stable")
        self.visits = visits[self.order]
        self.agreed = matrix.copy()
        self.exchanged_at = np.zeros(len(visits))
        quantiles = (np.arange(_SAMPLED_ROWS) + 0.5) / _SAMPLED_ROWS
        self._typical = self.order[np.cumsum(self.visits).searchsorted(quantiles * visits.sum())]

    def typical_rows(self) -> Values:
        """Sample the agreed rows, in proportion to their visits."""
        return np.asarray(self.agreed[self._typical], np.float64)


class Replicas:
    """This rank's side of the exchanges of one epoch.

    The loss curves a hundred times more steeply along the few directions that all vectors share
    than along the rest. Exchanges are rare enough to afford merging.py's rule for each direction
    apart, so that the steep ones are averaged while the others still add up.
    """

    def __init__(self, network: Network, count: float, reduce: Reduce) -> None:
        self._network, self._count, self._reduce = network, count, reduce
        self._rounds, self._effort = 0, 0.0
        self._message = np.empty(
            (-(-_MESSAGE_FLOATS // network.mode.width), network.mode.width), np.float32
        )
        visits = row_visits(network)
        self._words = _Replica(network.words, visits.words)
        outputs = ((network.sampled, visits.sampled), (network.nodes, visits.nodes))
        self._outputs = [_Replica(matrix, each) for matrix, each in outputs if len(each)]

    @property
    def matrices(self) -> list[Matrix]:
        """The matrices that are being trained."""
        return [replica.matrix for replica in (self._words, *self._outputs)]

    def exchange(self, effort: float, is_last: bool) -> None:
        """Merge the rows that are due after a round. `effort` is its rate times a rank's tokens."""
        self._rounds += 1
        self._effort += effort
        due, period = FIRST_TIER_ROWS, TIER_RATIO
        while self._rounds % period == 0:
            due, period = due * TIER_RATIO, period * TIER_RATIO
        due = len(self._words.order) if is_last else min(due, len(self._words.order))
        # A row's curvature is the second moment of the rows on the other side of its pairs.
        outputs = np.concatenate([replica.typical_rows() for replica in self._outputs])
        curvature = LOGISTIC_CURVATURE
        if self._network.mode.combine == Combine.EACH and self._network.tree is None:
            curvature *= _SKIP_GRAM_SHARE
        input_axes = np.linalg.eigh(curvature * self._input_moment())
        output_axes = np.linalg.eigh(curvature * outputs.T @ outputs / len(outputs))
        self._exchange_rows(self._words, due, *output_axes)
        for replica in self._outputs:
            self._exchange_rows(replica, due, *input_axes)

    def _input_moment(self) -> Values:
        words = self._words.typical_rows()
        moment: Values = words.T @ words / len(words)
        if self._network.mode.combine == Combine.EACH:
            return moment
        # Pooling shrinks the spread of the words, and not their mean.
        context, mean = mean_context(self._network), words.mean(axis=0)
        common = np.outer(mean, mean)
        moment = common + (moment - common) * min(1.5 / context, 1)
        return np.asarray(moment * (context**2 if self._network.mode.combine == Combine.SUM else 1))

    def _exchange_rows(self, replica: _Replica, due: int, curvatures: Values, axes: Values) -> None:
        touched = _replicas.touched(replica.matrix, replica.agreed, replica.order[:due])
        self._reduce(touched, "any")
        places = np.flatnonzero(touched)
        visits = replica.visits[places] * (self._effort - replica.exchanged_at[places])
        replica.exchanged_at[:due] = self._effort
        for start in range(0, len(places), len(self._message)):
            part = slice(start, start + len(self._message))
            rows = replica.order[places[part]]
            changes = self._message[: len(rows)]
            _replicas.take_changes(replica.matrix, replica.agreed, rows, changes)
            self._reduce(changes, "sum")
            self._scale(changes, visits[part], curvatures, axes)
            _replicas.apply_changes(replica.matrix, replica.agreed, rows, changes)

    def _scale(self, changes: Matrix, visits: Values, curvatures: Values, axes: Values) -> None:
        """Scale summed changes along each axis on which the replicas would overshoot."""
        steep = curvatures * visits.max() * self._count > _GENTLE_PULL
        if steep.any():
            basis = axes[:, steep].astype(np.float32)
            # Rows whose visits are within a fifth of each other can share their factors.
            levels, level_of = np.unique(np.ceil(4 * np.log2(visits + 1e-9)), return_inverse=True)
            factors = merge_factor(np.outer(2 ** (levels / 4), curvatures[steep]), self._count)
            along_axes = changes @ basis
            along_axes *= (1 - factors).astype(np.float32)[level_of]
            changes -= along_axes @ basis.T
