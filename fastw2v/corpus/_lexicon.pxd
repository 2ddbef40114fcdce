cimport cython
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t
from libc.string cimport memcmp, memcpy

from fastw2v.system._native cimport PY_LITTLE_ENDIAN, prefetch, scramble

cdef enum:
    ABSENT = -1
    MARGIN = 8  # Bytes that must be readable before a spelling.
    INLINE = 11  # A slot holds this many bytes, so most words are found with one cache miss.

cdef struct Spelling:
    const char* data
    uint32_t size
    uint32_t shape   # Size, width and up to 3 leading bytes; never 0, which marks a free slot.
    uint64_t digest  # The last 8 bytes, or a hash of more than INLINE.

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
    cdef Py_ssize_t size, letters_used, sentences_taken
    cdef bytearray letter_buffer, start_buffer, tally_buffer
    cdef object slot_array
    cdef dict others  # Tokens that have no spelling: all but ordinary strings.
    cdef readonly list words

    cdef int32_t append(self, object word) except -1
    cdef int32_t insert(self, const Spelling* spelling, object word) except -1
    cdef int identify_all(self, list tokens, int32_t* ids, bint add) except -1
    cdef void tally(self, const int32_t* ids, Py_ssize_t size) noexcept nogil
    cdef int32_t identify_other(self, object token, bint add) except -2
    cdef int resize(self, int bits) except -1


cdef inline uint64_t _load(const char* data) noexcept nogil:
    cdef uint64_t value
    memcpy(&value, data, 8)
    return value


cdef inline uint64_t _last(uint64_t loaded, uint32_t size) noexcept nogil:
    """Keep the last `size` of 8 loaded bytes, as the low bytes of the result."""
    if PY_LITTLE_ENDIAN:
        return loaded >> (64 - 8 * size)
    return loaded << (64 - 8 * size) >> (64 - 8 * size)


cdef inline Spelling spell(
    const Table* table, const char* data, uint32_t size, uint32_t width
) noexcept nogil:
    """Prepare to look up `size` >= 1 bytes, `width` to a character, and start to fetch the slot."""
    cdef uint64_t digest = _load(data + size - 8)
    cdef uint32_t at = 0, shape = 8 * size + width
    if size <= 8:
        digest = _last(digest, size)
    elif size <= INLINE:
        shape |= <uint32_t>_last(_load(data + size - 16), size - 8) << 8
    else:
        shape = size << 8 | 128 | width
        while at + 8 < size:
            digest = scramble(digest ^ table.seed) + _load(data + at)
            at += 8
    prefetch(&table.slots[home(table, digest, shape)])
    return Spelling(data, size, shape, digest)


cdef inline uint64_t home(const Table* table, uint64_t digest, uint32_t shape) noexcept nogil:
    return scramble(digest + shape * table.seed) >> table.shift


cdef inline int32_t find(const Table* table, const Spelling* spelling) noexcept nogil:
    """Return a spelling's id, or ABSENT. Any number of threads may do this at once."""
    cdef uint64_t at = home(table, spelling.digest, spelling.shape)
    cdef const Slot* slot
    while True:
        slot = &table.slots[at]
        if slot.digest == spelling.digest and slot.shape == spelling.shape:
            if spelling.size <= INLINE or not memcmp(
                table.letters + table.starts[slot.id], spelling.data, spelling.size
            ):
                return slot.id
        elif not slot.shape:
            return ABSENT
        at = (at + 1) & table.mask


cdef inline list token_list(object sentence, Py_ssize_t number):
    """Return a sentence as a list, itself if it is one. `number` < 0 leaves it unnumbered."""
    if type(sentence) is list:
        return <list>sentence
    if type(sentence) is tuple:
        return list(sentence)
    if hasattr(sentence, "as_py"):  # A row of an Arrow column.
        sentence = sentence.as_py()
    # A mapping would give the names of a record's fields. pandas has `keys` too, but `tolist`.
    is_record = hasattr(sentence, "keys") and not hasattr(sentence, "tolist")
    if is_record or isinstance(sentence, (str, bytes, bytearray)) or not (
        hasattr(sentence, "__iter__") or hasattr(sentence, "__getitem__")
    ):
        name = f"sentence {number}" if number >= 0 else "the sentence"
        advice = (
            "pass the field that holds them"
            if is_record
            else "pass text.split() for one text, [text.split() for text in texts] for many"
        )
        raise TypeError(
            f"{name} is {repr(sentence)[:60]} ({type(sentence).__name__}), but must be a list "
            f"of tokens: {advice}"
        )
    # An array's own conversion is quicker, and gives Python's scalars rather than NumPy's.
    return list(sentence.tolist() if hasattr(sentence, "tolist") else sentence)
