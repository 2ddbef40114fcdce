cimport cython
from cpython.unicode cimport PyUnicode_DATA, PyUnicode_GET_LENGTH, PyUnicode_KIND
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t
from libc.string cimport memcmp, memcpy

from fastw2v.text._bits cimport PY_LITTLE_ENDIAN, scramble


cdef extern from "Python.h":
    bint PyUnicode_IS_COMPACT(object text)

cdef enum:
    ABSENT = -1
    FAILED = -2
    LONGEST_SPELLING = 1 << 20
    MARGIN = 8  # Bytes that must be readable before a spelling.

cdef struct Spelling:
    const char* data
    uint64_t digest  # The bytes themselves if there are at most 8, else their hash.
    uint32_t shape   # 8 x the number of bytes + the bytes a character; 0 marks a free slot.

cdef struct Slot:
    uint64_t digest
    uint32_t shape
    int32_t id

cdef struct Table:
    Slot* slots
    uint64_t mask
    int shift
    uint64_t seed
    const char* letters    # Spellings too long for a slot ...
    const int64_t* starts  # ... and where each id's begins.


@cython.final
cdef class Lexicon:
    cdef Table table
    cdef int64_t* tallies
    cdef Py_ssize_t size, letters_used
    cdef bytearray letter_buffer, start_buffer, tally_buffer
    cdef object slot_array
    cdef dict others  # Tokens that have no spelling: all but ordinary strings.
    cdef readonly list words

    cdef int32_t append(self, object word) except -1
    cdef int32_t insert(self, const Spelling* spelling, object word) except -1
    cdef int32_t identify_other(self, object token, bint add) except FAILED
    cdef int resize(self, int bits) except -1


cdef inline uint64_t _load(const char* data) noexcept nogil:
    cdef uint64_t value
    memcpy(&value, data, 8)
    return value


cdef inline Spelling spell(
    const Table* table, const char* data, uint32_t size, uint32_t width
) noexcept nogil:
    """Prepare a look-up of `size` >= 1 bytes, with one load if there are at most 8."""
    cdef Spelling spelling
    cdef uint64_t digest = _load(data + size - 8)
    cdef uint32_t at = 0
    if size <= 8:
        digest = digest >> (64 - 8 * size) if PY_LITTLE_ENDIAN else digest << (64 - 8 * size)
    else:
        while at + 8 < size:
            digest = scramble(digest ^ table.seed) + _load(data + at)
            at += 8
    spelling.data = data
    spelling.digest = digest
    spelling.shape = 8 * size + width
    return spelling


cdef inline uint64_t home(const Table* table, uint64_t digest) noexcept nogil:
    return scramble(digest ^ table.seed) >> table.shift


cdef inline int32_t find(const Table* table, const Spelling* spelling) noexcept nogil:
    """Return a spelling's id, or ABSENT. Any number of threads may do this at once."""
    cdef uint64_t at = home(table, spelling.digest)
    cdef uint32_t size = spelling.shape // 8
    cdef const Slot* slot
    while True:
        slot = &table.slots[at]
        if slot.digest == spelling.digest and slot.shape == spelling.shape:
            if size <= 8 or not memcmp(table.letters + table.starts[slot.id], spelling.data, size):
                return slot.id
        elif not slot.shape:
            return ABSENT
        at = (at + 1) & table.mask


cdef inline int32_t identify(Lexicon lexicon, object token, bint add) except FAILED:
    """Return a token's id. A new token is given one if `add` is set, and is ABSENT if not."""
    # A compact string's header precedes its characters, which is the margin that `spell` needs.
    # Equal strings have equal widths, so their bytes can be compared as they are stored.
    if not (
        type(token) is str
        and PyUnicode_IS_COMPACT(token)
        and 0 < PyUnicode_GET_LENGTH(token) <= LONGEST_SPELLING
    ):
        return lexicon.identify_other(token, add)
    cdef uint32_t width = PyUnicode_KIND(token), size = PyUnicode_GET_LENGTH(token) * width
    cdef Spelling spelling = spell(&lexicon.table, <char*>PyUnicode_DATA(token), size, width)
    cdef int32_t word = find(&lexicon.table, &spelling)
    return lexicon.insert(&spelling, token) if word == ABSENT and add else word
