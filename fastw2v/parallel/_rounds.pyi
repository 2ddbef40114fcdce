from fastw2v.kernel._walker import Walker
from fastw2v.parallel._lanes import LaneView
from fastw2v.parallel._merging import Curvatures
from fastw2v.parallel.pacing import Values
from fastw2v.parallel.trainer import Batch, Schedule

MOST_LANE_COUNT: int

class Epoch:
    def __init__(
        self,
        walkers: list[Walker],
        views: list[list[LaneView]],
        pulls: list[Values],
        curvatures: Curvatures,
        block: int,
        batch: Batch,
        schedule: Schedule,
    ) -> None: ...

class Worker:
    def __init__(self, epoch: Epoch) -> None: ...
    def train(self, first_task: int) -> None: ...
