"""Allocating weight matrices."""

import numpy as np
from numpy.typing import NDArray

_CACHE_LINE_FLOATS = 16


def zero_matrix(rows: int, width: int) -> NDArray[np.float32]:
    """Allocate a matrix that starts on a cache line, so that fewer loads straddle two.

    NumPy asks the kernel for huge pages itself.
    """
    block = np.zeros(rows * width + _CACHE_LINE_FLOATS, np.float32)
    skip = -block.ctypes.data // block.itemsize % _CACHE_LINE_FLOATS
    return block[skip : skip + rows * width].reshape(rows, width)


def with_rows(matrix: NDArray[np.float32], rows: int) -> NDArray[np.float32]:
    """Copy a matrix into a longer one whose new rows are zero."""
    longer = zero_matrix(rows, matrix.shape[1])
    longer[: len(matrix)] = matrix
    return longer
