cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t

from fastw2v.corpus._lexicon cimport Lexicon
from fastw2v.phrases._pairs cimport PairTable

# A text's spans are kept as a mark for each token: one of these, or the number of the
# expression that starts there.
cdef enum:
    FREE = -1
    INSIDE = -2

cdef struct Node:
    int32_t fallback  # The node of the longest proper suffix, or NONE.
    int32_t match     # The longest expression that is a suffix, or NONE.

cdef struct Expression:
    int64_t characters
    int32_t length
    int32_t shorter  # The longest other expression that is a suffix of this one, or NONE.


@cython.final
cdef class Trie:
    cdef Lexicon lexicon
    cdef PairTable edges
    cdef Node* nodes
    cdef Expression* expressions
    cdef uint64_t* neighbours  # A bit for each two symbols that are adjacent in some expression.
    cdef int neighbour_shift
    cdef object node_array, expression_array, neighbour_array
    cdef bint leftmost
    cdef readonly tuple keys

    cdef int grow(self, const int32_t[::1] symbols, const int64_t[::1] offsets) except -1
    cdef int note_neighbours(self, const int32_t[::1] symbols, const int64_t[::1] ends) except -1
    cdef int32_t step(self, int32_t node, int32_t symbol) noexcept nogil
    cdef int mark(self, int32_t* cells, int64_t size) except -1 nogil
    cdef int32_t* mark_tokens(self, list tokens, bytearray buffer) except NULL
    cdef list merge_tokens(self, list tokens, Py_ssize_t* focus, int64_t* places)
