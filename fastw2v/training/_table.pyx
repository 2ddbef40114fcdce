"""One worker's view of a weight matrix: private copies of its hottest rows, the rest shared."""

cimport cython
from libc.stdint cimport int64_t

from fastw2v.training._tile cimport CACHE_LINE_FLOATS

import numpy as np

from fastw2v.training.matrices import zero_matrix


@cython.final
cdef class Table:
    """`private` is a `PrivateRows`, or None."""

    def __init__(self, const float[:, ::1] matrix not None, private=None):
        self.matrix = matrix
        self.rows.shared = <float *>&matrix[0, 0] if matrix.shape[0] else NULL
        self.rows.width = matrix.shape[1]
        if private is None:
            return
        self.factors, self.periods = private
        cdef int64_t hot = min(self.factors.shape[0], self.periods.shape[0], matrix.shape[0])
        if not hot:
            return
        self.rows.hot = hot
        # Whole cache lines, as a vector that straddles two is slow to load and store.
        self.rows.stride = (self.rows.width + CACHE_LINE_FLOATS - 1) & -<int64_t>CACHE_LINE_FLOATS
        self.copies = copies = zero_matrix(2 * hot, self.rows.stride)
        copies[:hot, :self.rows.width] = np.asarray(matrix[:hot])
        copies[hot:] = copies[:hot]
        self.rows.private, self.merged = &self.copies[0, 0], &self.copies[hot, 0]

    cdef void merge(self, int64_t chunks) noexcept nogil:
        """Add this worker's changes to the shared rows, and take those as its own.

        That is done for the rows whose period divides `chunks`, and so for all if it is 0. Like
        all else it takes no lock: the rare change that is lost is noise to gradient descent.
        """
        cdef Rows rows = self.rows
        cdef int64_t row, at
        cdef float *shared
        cdef float *private
        cdef float *merged
        cdef float factor
        for row in range(rows.hot):
            if chunks & (self.periods[row] - 1):
                continue
            shared, factor = rows.shared + row * rows.width, self.factors[row]
            private, merged = rows.private + row * rows.stride, self.merged + row * rows.stride
            for at in range(rows.width):
                shared[at] = private[at] = merged[at] = (
                    shared[at] + factor * (private[at] - merged[at])
                )
