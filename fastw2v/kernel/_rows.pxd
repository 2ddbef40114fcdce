from libc.stdint cimport int32_t, int64_t, uint32_t, uintptr_t

from fastw2v.system._native cimport CACHE_LINE_FLOATS, prefetch


cdef struct Rows:
    float *shared
    float *copies
    const int32_t *slots  # for each row up to `last`, its place among the copies, or -1
    uint32_t last  # its slot also stands for all later rows
    int64_t width
    int64_t stride  # between copies


cdef inline float *row_at(const Rows *rows, int64_t row) noexcept nogil:
    cdef int64_t slot = rows.slots[min(<uint32_t>row, rows.last)]
    cdef uintptr_t shared = <uintptr_t>rows.shared + row * rows.width * sizeof(float)
    cdef uintptr_t copy = <uintptr_t>rows.copies + slot * rows.stride * sizeof(float)
    # A mask, because a compiler may turn a condition into a branch that no CPU can predict.
    return <float *>(shared ^ ((shared ^ copy) & -<uintptr_t>(slot >= 0)))


cdef inline void prefetch_row(const float *row, int64_t width) noexcept nogil:
    cdef int64_t line
    for line in range((width - 1) // CACHE_LINE_FLOATS + 1):
        prefetch(row + line * CACHE_LINE_FLOATS)
    prefetch(row + width - 1)


cdef class RowView:
    cdef Rows rows
    cdef const float[:, ::1] matrix
    cdef bint needs_notice  # whether `expect` does anything

    cdef void expect(self, const int32_t *numbers, int64_t count) noexcept nogil
    cdef void locate(self, const int32_t *numbers, int count, float **addresses) noexcept nogil
    cdef void release(self) noexcept nogil
