"""Where one worker finds the rows of a weight matrix."""

from libc.stdint cimport int32_t, int64_t

from fastw2v.system._native cimport CACHE_LINE_FLOATS

import numpy as np

cdef int32_t NO_SLOT = -1


def zero_matrix(rows, width):
    """Allocate a matrix that starts on a cache line, so that fewer loads straddle two."""
    floats = np.zeros(rows * width + CACHE_LINE_FLOATS, np.float32)
    skip = -floats.ctypes.data // floats.itemsize % CACHE_LINE_FLOATS
    return floats[skip : skip + rows * width].reshape(rows, width)


cdef class RowView:
    """A matrix whose rows are trained where they lie.

    A window's words reach their rows only through `locate` and `release`. So a subclass may hand
    out scratch rows instead: a worker's copies, or the mean of several rows that make up a word.
    """

    def __init__(self, const float[:, ::1] matrix not None):
        self.matrix = matrix
        self.rows.shared = <float *>&matrix[0, 0] if matrix.shape[0] else NULL
        self.rows.width, self.rows.slots = matrix.shape[1], &NO_SLOT
        # Whole cache lines, as a vector that straddles two is slow to load and store.
        self.rows.stride = (self.rows.width + CACHE_LINE_FLOATS - 1) & -<int64_t>CACHE_LINE_FLOATS

    cdef void expect(self, const int32_t *numbers, int64_t count) noexcept nogil:
        """Take notice of rows that a new plan will train."""

    cdef void locate(self, const int32_t *numbers, int count, float **addresses) noexcept nogil:
        """Find the row to train for each number of a new plan."""
        cdef Rows rows = self.rows
        cdef int at
        self.expect(numbers, count)
        for at in range(count):
            addresses[at] = row_at(&rows, numbers[at])

    cdef void release(self) noexcept nogil:
        """Pass on what the located rows have learned, now that their plan is done."""
