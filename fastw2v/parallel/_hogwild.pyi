import numpy as np
from numpy.typing import NDArray

from fastw2v.kernel._rows import RowView
from fastw2v.kernel._walker import Tickets, Walker
from fastw2v.kernel.network import Matrix
from fastw2v.parallel.trainer import Schedule

class HotRowCopies(RowView):
    def __init__(self, matrix: Matrix, factors: Matrix, periods: NDArray[np.int32]) -> None: ...

def train_chunks(
    walker: Walker, todo: Tickets, schedule: Schedule, epoch_tokens: float
) -> None: ...
