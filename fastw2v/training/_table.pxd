cimport cython
from libc.stdint cimport int32_t, int64_t, uintptr_t


cdef struct Rows:
    float *shared
    float *private  # this worker's copy of the first `hot` rows
    int64_t hot
    int64_t width
    int64_t stride  # between private rows


cdef inline float *row_at(const Rows *rows, int64_t row) noexcept nogil:
    cdef uintptr_t shared = <uintptr_t>(rows.shared + row * rows.width)
    cdef uintptr_t private = <uintptr_t>(rows.private + row * rows.stride)
    # A mask, because a compiler may turn a condition into a branch that no CPU can predict.
    return <float *>(shared ^ ((shared ^ private) & -<uintptr_t>(row < rows.hot)))


@cython.final
cdef class Table:
    cdef Rows rows
    cdef const float[:, ::1] matrix
    cdef const float[::1] factors
    cdef const int32_t[::1] periods
    cdef float[:, ::1] copies
    cdef float *merged  # the private rows as they were after their last merge

    cdef void merge(self, int64_t chunks) noexcept nogil
