cimport cython
from libc.stdint cimport int32_t, int64_t

from fastw2v.kernel._chooser cimport Chooser
from fastw2v.kernel._planner cimport Example
from fastw2v.kernel._tile cimport Backend, Likelihood, Step, Tile


@cython.final
cdef class Learner:
    cdef Chooser chooser
    cdef const Backend *backend
    cdef Step step
    cdef Tile *tiles[2]
    cdef Likelihood likelihood
    cdef list memory

    cdef int size
    cdef bint in_place
    cdef int most_inputs, most_outputs  # that are scored before any of them is updated
    cdef float *shares
    cdef float **errors
    cdef float *joined

    cdef bint learn(self, int32_t count, float rate, const int64_t *stop) noexcept nogil
    cdef bint learn_apart(self, const Example *examples) noexcept nogil
    cdef bint learn_in_slices(self, Step *step, const Example *example) noexcept nogil
    cdef bint run_apart(self, Step *step, float **inputs, int input_count) noexcept nogil
    cdef bint learn_by_shares(self, Step *step) noexcept nogil
    cdef bint learn_concatenated(self, Step *step, const Example *example) noexcept nogil
    cdef int source_of(self, int slot, const Tile *tile, const Example *example) noexcept nogil
