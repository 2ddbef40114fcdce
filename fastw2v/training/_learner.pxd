cimport cython
from libc.stdint cimport int32_t, int64_t, uint32_t

from fastw2v.training._examples cimport Example, Planner, Text
from fastw2v.training._table cimport Table
from fastw2v.training._tile cimport Backend, Likelihood, Step, Tile


@cython.final
cdef class Learner:
    cdef Planner planner
    cdef Text text
    cdef const Backend *backend
    cdef Step step
    cdef Likelihood likelihood
    cdef list memory

    cdef Table words
    cdef Table tags
    cdef Table sampled
    cdef Table nodes
    cdef const float[::1] word_locks
    cdef const float[::1] tag_locks
    cdef const int64_t[::1] path_offsets
    cdef const uint32_t[::1] path_links
    cdef float[:, ::1] padding

    cdef int combine
    cdef int size
    cdef bint reads_words
    cdef bint reads_tags
    cdef bint has_tree
    cdef bint learns
    cdef bint in_place
    cdef float *document  # the one row that inference trains, in place of the tags

    cdef float **word_rows
    cdef float **negative_rows
    cdef float *shares
    cdef float **errors
    cdef float *joined

    cdef bint learn(self, int32_t count, float rate, const int64_t *stop) noexcept nogil
    cdef void choose_inputs(self, const Example *example, Tile *tile) noexcept nogil
    cdef void choose_shares(self, const Example *example) noexcept nogil
    cdef void choose_outputs(self, const Example *example, Tile *tile) noexcept nogil
    cdef void choose_upcoming(self, const Example *example) noexcept nogil
    cdef bint run(self) noexcept nogil
    cdef bint run_apart(self, float **inputs, int input_count) noexcept nogil
    cdef bint learn_by_shares(self) noexcept nogil
    cdef bint learn_concatenated(self, const Example *example) noexcept nogil
    cdef int source_of(self, int slot, const Example *example) noexcept nogil
