from fastw2v.kernel._walker import Walker
from fastw2v.kernel.backends import Backend
from fastw2v.kernel.network import Matrix, Network

class Curvature:
    along: float
    across: float
    def __init__(self, width: int, backend: Backend) -> None: ...
    def merge_changes(self, changes: Matrix, pulls: Matrix) -> Matrix: ...

class Curvatures:
    inputs: Curvature
    outputs: Curvature
    def __init__(self, network: Network) -> None: ...
    def sample(self, walker: Walker, start: int, stream: int) -> None: ...
