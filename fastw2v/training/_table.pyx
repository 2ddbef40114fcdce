"""One worker's view of a weight matrix: private copies of its hottest rows, the rest shared."""

cimport cython
from libc.stdint cimport int64_t
from libc.string cimport memcpy

from fastw2v.training._buffers cimport allocate


@cython.final
cdef class Table:
    """The first `len(factors)` rows are private; merging.py explains the factors."""

    def __init__(self, const float[:, ::1] matrix not None, const float[::1] factors=None):
        self.matrix, self.factors, self.memory = matrix, factors, []
        self.rows.shared = <float *>&matrix[0, 0] if matrix.shape[0] else NULL
        self.rows.width = matrix.shape[1]
        self.rows.hot = 0 if factors is None else min(factors.shape[0], matrix.shape[0])
        cdef int64_t floats = self.rows.hot * self.rows.width
        self.rows.private = <float *>allocate(self.memory, floats, sizeof(float))
        self.published = <float *>allocate(self.memory, floats, sizeof(float))
        self.refresh()

    cdef void publish(self) noexcept nogil:
        """Add what this worker learned since `refresh` to the shared rows."""
        cdef int64_t row, at, width = self.rows.width
        cdef float *shared = self.rows.shared
        cdef const float *private = self.rows.private
        cdef const float *published = self.published
        cdef float factor
        for row in range(self.rows.hot):
            factor = self.factors[row]
            for at in range(row * width, (row + 1) * width):
                shared[at] += factor * (private[at] - published[at])

    cdef void refresh(self) noexcept nogil:
        """Take the shared rows as this worker's own."""
        cdef size_t size = self.rows.hot * self.rows.width * sizeof(float)
        if size:
            memcpy(self.published, self.rows.shared, size)
            memcpy(self.rows.private, self.published, size)
