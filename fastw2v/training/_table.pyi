import numpy as np
from numpy.typing import NDArray

from fastw2v.training.private_rows import PrivateRows

class Table:
    def __init__(self, matrix: NDArray[np.float32], private: PrivateRows | None = None) -> None: ...
