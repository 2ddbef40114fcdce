import numpy as np
from numpy.typing import NDArray

class Table:
    def __init__(
        self, matrix: NDArray[np.float32], factors: NDArray[np.float32] | None = None
    ) -> None: ...
