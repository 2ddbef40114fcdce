from fastw2v.kernel._rows import RowView
from fastw2v.kernel._walker import Tickets, Walker
from fastw2v.kernel.network import Matrix
from fastw2v.parallel._merging import Curvatures
from fastw2v.parallel.hogwild import HotRows, Pace
from fastw2v.parallel.trainer import Batch, Schedule

class HotRowCopies(RowView):
    def __init__(self, matrix: Matrix, hot: HotRows) -> None: ...

class Worker:
    walker: Walker
    def __init__(
        self,
        walker: Walker,
        curvatures: Curvatures,
        todo: Tickets,
        pace: Pace,
        batch: Batch,
        schedule: Schedule,
        skipped: int,
    ) -> None: ...
    def train(self, most_spans: int = ...) -> bool: ...
