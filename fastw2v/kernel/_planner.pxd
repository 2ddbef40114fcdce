cimport cython
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from fastw2v.kernel._tile cimport MAX_TILES

cdef enum:
    CHUNK = 10000  # tokens that a worker takes at a time
    STRANDS = 5  # stretches of a chunk that are trained in turn and share negatives
    RING = 5  # words on each side of a skip-gram centre that may share one set of negatives
    LOOKAHEAD = 2 * MAX_TILES  # examples that may be read past the end of a plan


cdef struct Example:
    int32_t word
    int32_t centre  # the word's index in `words`
    int32_t before  # context words on each side, beyond the planner's `gap`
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
    cdef readonly int64_t longest_sentence
    cdef readonly double usual_length  # of the sentence that a token is in, on average
    cdef readonly int64_t most_tags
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
    cdef bint reads_tags
    cdef bint has_rings
    cdef list memory
    cdef uint64_t stream
    cdef int64_t origin  # added to a position to number its random draw
    cdef Example *in_order
    cdef Example *first_centre
    cdef int64_t place  # of the plan's first token in the epoch
    cdef int64_t length  # of the plan, in tokens
    cdef int strands

    # The plan, which is valid until the next call.
    cdef int32_t *words
    cdef int32_t word_count
    cdef int32_t centre_count
    cdef int32_t ring_count

    # The ring that was planned last.
    cdef int32_t ring
    cdef int32_t gap  # words on each side of a centre that belong to earlier rings
    cdef int32_t ring_width
    cdef Example *examples
    cdef int32_t example_count
    cdef int32_t *negatives
    cdef int32_t negative_count

    cdef void plan(self, int64_t start, int64_t end, uint64_t stream, int strands) noexcept nogil
    cdef int32_t plan_ring(self, int32_t ring) noexcept nogil
    cdef (int64_t, int64_t) tags_of(self, const Example *example) noexcept nogil
    cdef int32_t longest_run(self) noexcept nogil
    cdef bint survives(self, int64_t position) noexcept nogil
    cdef void add_sentence(self, int64_t start, int64_t end, int64_t sentence) noexcept nogil
    cdef int32_t interleave(self, uint64_t stream) noexcept nogil
    cdef void draw_negatives(self, uint64_t stream, bint spread) noexcept nogil
