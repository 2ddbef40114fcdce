from fastw2v.kernel._rows import RowView
from fastw2v.kernel.network import Matrix

class LaneView(RowView):
    capacity: int
    def __init__(self, matrix: Matrix, capacity: int) -> None: ...
