from libc.stdint cimport int32_t, int64_t, uintptr_t


cdef struct Rows:
    float *shared
    float *copies  # this worker's own version of the first `copied` rows
    int64_t copied
    int64_t width
    int64_t stride  # between copies


cdef inline float *row_at(const Rows *rows, int64_t row) noexcept nogil:
    cdef uintptr_t shared = <uintptr_t>(rows.shared + row * rows.width)
    cdef uintptr_t copy = <uintptr_t>(rows.copies + row * rows.stride)
    # A mask, because a compiler may turn a condition into a branch that no CPU can predict.
    return <float *>(shared ^ ((shared ^ copy) & -<uintptr_t>(row < rows.copied)))


cdef class RowView:
    cdef Rows rows
    cdef const float[:, ::1] matrix

    cdef void locate(self, const int32_t *numbers, int count, float **addresses) noexcept nogil
    cdef void release(self) noexcept nogil
