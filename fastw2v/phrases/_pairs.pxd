cimport cython
from libc.stdint cimport int64_t, uint32_t, uint64_t

from fastw2v.system._native cimport scramble


cdef struct Entry:
    uint64_t key
    int64_t value  # 0 marks a free entry.


@cython.final
cdef class PairTable:
    cdef Entry* entries
    cdef object entry_array
    cdef uint64_t mask, seed
    cdef int shift
    cdef Py_ssize_t size

    cdef int make_room(self, Py_ssize_t extra) except -1
    cdef int rebuild(self, int bits, int64_t floor) except -1


cdef inline uint64_t pair(uint32_t left, uint32_t right) noexcept nogil:
    return <uint64_t>left << 32 | right


cdef inline uint64_t first_probe(PairTable table, uint64_t key) noexcept nogil:
    return scramble(key ^ table.seed) >> table.shift


cdef inline Entry* locate(PairTable table, uint64_t key) noexcept nogil:
    """Return a key's entry, or the free one where it belongs."""
    cdef uint64_t at = first_probe(table, key)
    while table.entries[at].key != key and table.entries[at].value:
        at = (at + 1) & table.mask
    return &table.entries[at]


cdef inline void increase(PairTable table, uint64_t key, int64_t amount) noexcept nogil:
    """Add a positive amount to a key's value. The caller has made room."""
    cdef Entry* entry = locate(table, key)
    table.size += entry.value == 0
    entry.key = key
    entry.value += amount
