cimport cython
from libc.stdint cimport int64_t


cdef struct Rows:
    float *shared
    float *private  # this worker's copy of the first `hot` rows
    int64_t hot
    int64_t width


cdef inline float *row_at(const Rows *rows, int64_t row) noexcept nogil:
    return (rows.private if row < rows.hot else rows.shared) + row * rows.width


@cython.final
cdef class Table:
    cdef Rows rows
    cdef const float[:, ::1] matrix
    cdef const float[::1] factors
    cdef float *published
    cdef list memory

    cdef void publish(self) noexcept nogil
    cdef void refresh(self) noexcept nogil
