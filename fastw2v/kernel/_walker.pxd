cimport cython
from libc.stdint cimport int64_t, uint64_t

from fastw2v.kernel._chooser cimport Chooser
from fastw2v.kernel._learner cimport Learner
from fastw2v.kernel._planner cimport Planner, Text


@cython.final
cdef class Progress:
    cdef list memory
    cdef int64_t *stops  # read by every worker all the time, so on a cache line of its own
    cdef int64_t divergences, token_count, example_count


@cython.final
cdef class Tickets:
    cdef int64_t next, end

    cdef int64_t take(self, Progress progress, int64_t count) noexcept nogil


@cython.final
cdef class Walker:
    cdef Planner planner
    cdef Chooser chooser
    cdef Learner learner
    cdef Text text
    cdef Progress progress

    cdef void train(
        self, int64_t start, int64_t end, uint64_t stream, float rate, int strands
    ) noexcept nogil
    cdef void announce(self) noexcept nogil
    cdef void learn(self, float rate) noexcept nogil
    cdef void infer_document(
        self, int64_t document, uint64_t seed, const float[::1] rates
    ) noexcept nogil
    cdef void walk_sentence(self, int64_t sentence, uint64_t stream, float rate) noexcept nogil
