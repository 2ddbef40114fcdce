cimport cython
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from fastw2v.kernel._rows cimport RowView


cdef enum:
    MOST_LANES = 16

cdef struct Entry:
    int32_t row
    int32_t slot

# A lane's notes on one matrix, which other threads read.
cdef struct Notes:
    uint64_t *marks  # a bit for each row that its next block touches; distant rows share bits
    float *copies
    Entry *entries  # of its copies, ordered by the part of the rows that each is in
    int32_t *part_ends

# A copy that waits to be merged. Those of one row form a list, in the order of the lanes.
cdef struct Link:
    const float *copy
    int32_t row, next, last, length


@cython.final
cdef class LaneView(RowView):
    cdef list memory
    cdef Notes notes
    cdef uint32_t mark_words
    cdef int32_t *held  # the row of each copy
    cdef int32_t count
    cdef readonly int64_t capacity
    cdef int32_t *slots
    cdef const uint64_t *contested  # NULL while the view only marks rows

    cdef void start_marking(self) noexcept nogil
    cdef void start_copying(self, const uint64_t *contested, int32_t *slots) noexcept nogil
    cdef void finish(self, int parts) noexcept nogil
