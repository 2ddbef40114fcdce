cimport cython
from libc.stdint cimport int64_t, uint32_t

from fastw2v.kernel._planner cimport Example, Planner, Text
from fastw2v.kernel._rows cimport RowView
from fastw2v.kernel._tile cimport Tile

cdef enum:  # network.Combine
    EACH, MEAN, SUM, CONCATENATE


@cython.final
cdef class Chooser:
    cdef Planner planner
    cdef Text text
    cdef list memory

    cdef RowView words
    cdef RowView tags
    cdef RowView padding
    cdef RowView sampled
    cdef RowView nodes
    cdef const float[::1] word_locks
    cdef const float[::1] tag_locks
    cdef const int64_t[::1] path_offsets
    cdef const uint32_t[::1] path_links

    cdef int combine
    cdef int64_t max_inputs
    cdef int64_t max_outputs
    cdef bint reads_words
    cdef bint reads_tags
    cdef bint has_tree
    cdef bint learns
    cdef float *document  # the one row that inference trains, in place of the tags

    cdef float **word_rows
    cdef float **negative_rows

    cdef Tile *new_tiles(self) except NULL
    cdef void locate_words(self) noexcept nogil
    cdef void announce_paths(self) noexcept nogil
    cdef void locate_negatives(self) noexcept nogil
    cdef void choose(self, const Example *examples, Tile *tiles, int count) noexcept nogil
    cdef void add_tags(self, const Example *examples, Tile *tiles, int count) noexcept nogil
    cdef void add_windows(self, const Example *examples, Tile *tiles, int count) noexcept nogil
    cdef void add_paths(self, const Example *examples, Tile *tiles, int count) noexcept nogil
    cdef void add_negatives(self, const Example *examples, Tile *tiles, int count) noexcept nogil
    cdef void choose_shares(self, const Example *example, float *shares) noexcept nogil
