import numpy as np
from numpy.typing import NDArray

def pool(
    vectors: NDArray[np.float32],
    rows: NDArray[np.int32],
    bounds: NDArray[np.int64],
    reach: int,
    slope: float,
    weights: NDArray[np.float64] | None,
    mean: bool,
    out: NDArray[np.float32],
) -> None: ...
