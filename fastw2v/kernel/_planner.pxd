cimport cython
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from fastw2v.kernel._tile cimport MAX_TILES

cdef enum:
    CHUNK = 10000  # tokens that a worker takes at a time
    STRANDS = 5  # stretches of a chunk that are trained in turn and share negatives
    LOOKAHEAD = 2 * MAX_TILES  # examples that may be read past the end of a plan


cdef struct Example:
    int32_t word
    int32_t centre  # the word's index in `words`
    int32_t before  # context words on each side
    int32_t after
    int64_t sentence
    int32_t first_negative  # index into `negatives`
    int32_t known_negatives  # how many of them the example before this one has too


@cython.final
cdef class Text:
    cdef const int32_t[::1] tokens
    cdef const int64_t[::1] offsets
    cdef const int32_t[::1] word_rows
    cdef const int32_t[::1] tag_rows
    cdef const int64_t[::1] tag_offsets
    cdef readonly int64_t origin
    cdef int64_t longest_sentence
    cdef int64_t most_tags
    cdef int64_t words_needed
    cdef int64_t tags_needed

    cdef int64_t sentence_at(self, int64_t position) noexcept nogil


@cython.final
cdef class Planner:
    cdef Text text
    cdef const uint32_t[::1] keep
    cdef const uint32_t[:, ::1] alias
    cdef double kept  # the share of tokens that is expected to survive
    cdef int32_t window
    cdef int32_t reach
    cdef int32_t negative
    cdef bint shrink
    cdef bint is_cbow
    cdef list memory
    cdef uint64_t stream
    cdef int64_t origin  # added to a position to number its random draw
    cdef Example *in_order

    # The plan, which is valid until the next call.
    cdef int32_t *words
    cdef int32_t word_count
    cdef Example *examples
    cdef int32_t *negatives
    cdef int32_t negative_count

    cdef int32_t plan(
        self, int64_t start, int64_t end, uint64_t stream, int strands
    ) noexcept nogil
    cdef bint survives(self, int64_t position) noexcept nogil
    cdef void add_sentence(self, int64_t start, int64_t end, int64_t sentence) noexcept nogil
    cdef void interleave(
        self, const Example *in_order, int32_t count, int strands, uint64_t stream
    ) noexcept nogil
    cdef void draw_negatives(self, uint64_t stream, bint spread) noexcept nogil
