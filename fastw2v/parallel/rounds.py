"""Deterministic training: the same bits at any number of workers.

The text is cut into a fixed number of lanes. In each round, every lane trains its next short block.
A row that several lanes touch stands still while each trains a copy, and their changes are then
merged in the order of the lanes. Threads only share out lanes and rows, so their number changes
nothing.
"""

from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

import numpy as np

from fastw2v.kernel._planner import CHUNK_TOKENS, RING_WIDTH, Text
from fastw2v.kernel._walker import Progress, Walker
from fastw2v.kernel.limits import tile_limits
from fastw2v.kernel.network import Network
from fastw2v.parallel._lanes import LaneView
from fastw2v.parallel._merging import Curvatures
from fastw2v.parallel._rounds import MOST_LANE_COUNT, Epoch, Worker
from fastw2v.parallel.hogwild import Hogwild
from fastw2v.parallel.pacing import Stage, loads_of, stages
from fastw2v.parallel.trainer import Batch, Schedule, Tally, Trainer

_SHORTEST_BLOCK = 64
_USUAL_BLOCK = 256


class Layout(NamedTuple):
    """A number of lanes, which is a power of two, and the tokens in a block."""

    lanes: int
    block: int


class Rounds(Trainer):
    """Trains an epoch in rounds."""

    needs_whole_text = True

    def train(self, network: Network, batches: Iterable[Batch], schedule: Schedule) -> Tally:
        """Train the one batch, unless training diverges."""
        [batch], tallies = batches, []
        for stage in stages(network, *batch, schedule):
            part = batch._replace(tokens=stage.tokens)
            layout = choose_layout(stage)
            if layout.lanes == 1:
                alone = Hogwild(1, self.keeps_loss, self.advance)
                tallies.append(alone.train(network, [part], schedule))
            else:
                tallies.append(self._train_in_lanes(network, part, schedule, layout))
        return Tally.sum(tallies)

    def _train_in_lanes(
        self, network: Network, batch: Batch, schedule: Schedule, layout: Layout
    ) -> Tally:
        text, progress, limits = batch.text, Progress(), tile_limits(network, schedule.peak_rate)
        loads = loads_of(network, text)
        tags = loads.tags._replace(pulls=loads.tags.pulls * text.tag_shares(len(network.tags)))
        pulls = [load.pulls for load in loads._replace(tags=tags)]
        capacities = _capacities(network, text, layout.block)
        views = [
            list(map(LaneView, network.trained, capacities, strict=True))
            for _ in range(layout.lanes)
        ]
        walkers = [
            Walker(text, network, own, progress, limits, learns=True, keeps_loss=self.keeps_loss)
            for own in views
        ]
        epoch = Epoch(walkers, views, pulls, Curvatures(network), layout.block, batch, schedule)

        def work(first_task: int) -> float:
            Worker(epoch).train(first_task)
            return 0.0  # The loss is the lanes', and is summed in their order.

        threads = min(self.threads, layout.lanes)
        tasks = [partial(work, number * layout.lanes // threads) for number in range(threads)]
        return self._run(tasks, progress, network.backend)._replace(
            loss=sum(walker.loss for walker in walkers)
        )


def choose_layout(stage: Stage) -> Layout:
    """Take as many lanes as a round has room for."""
    room = stage.longest_round
    shortest = min(max(_SHORTEST_BLOCK, stage.shortest_part), CHUNK_TOKENS)
    lanes = 1 << int(np.log2(np.clip(room / shortest, 1, MOST_LANE_COUNT)))
    return Layout(lanes, int(max(min(room / lanes, _USUAL_BLOCK), shortest)))


def _capacities(network: Network, text: Text, block: int) -> list[int]:
    """Bound the rows of each matrix in `network.trained` that one block can touch."""
    mode = network.mode
    reach = min(mode.window, text.longest_sentence)
    rings = max(reach, text.most_tags) // RING_WIDTH + 1
    depth = 0 if network.tree is None else int(network.tree.depths.max())
    most = (
        block + 2 * reach,
        block * text.most_tags,
        1,
        (block + 1) * (1 + rings * mode.negative),
        block * depth,
    )
    return [min(rows, len(matrix)) for rows, matrix in zip(most, network.trained, strict=True)]
