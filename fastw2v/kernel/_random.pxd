# Counter-based random numbers (SplitMix64): draw number n of a stream needs no earlier draw, so
# what happens at a position of the text does not depend on the thread that reaches it.

from libc.stdint cimport int32_t, uint32_t, uint64_t


cdef struct AliasEntry:
    uint32_t threshold
    uint32_t alias


cdef inline uint64_t random_bits(uint64_t stream, uint64_t number) noexcept nogil:
    cdef uint64_t bits = stream + (number + 1) * 0x9E3779B97F4A7C15ULL
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9ULL
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBULL
    return bits ^ (bits >> 31)


cdef inline uint64_t spread_bits(uint64_t start, uint64_t number) noexcept nogil:
    """Multiples of the golden ratio: uniform too, but they meet each range at even intervals."""
    return start + number * 0x9E3779B97F4A7C15ULL


cdef inline uint32_t random_below(uint32_t bits, uint32_t limit) noexcept nogil:
    return (<uint64_t>bits * limit) >> 32


cdef inline uint32_t alias_slot(uint32_t size, uint64_t bits) noexcept nogil:
    return random_below(bits >> 32, size)


cdef inline int32_t alias_draw(
    const AliasEntry *table, uint32_t size, uint64_t bits
) noexcept nogil:
    cdef uint32_t slot = alias_slot(size, bits)
    cdef uint32_t within_slot = (bits * size) >> 32
    # Masks, because a compiler may turn a condition into a branch that no CPU can predict.
    cdef uint32_t own = -<uint32_t>(within_slot < table[slot].threshold)
    return (slot & own) | (table[slot].alias & ~own)


cdef inline void start_vector(float *row, int size, double spread, uint64_t stream) noexcept nogil:
    """Draw a vector to start training from: uniform within spread / size of zero."""
    cdef float scale = spread / (2147483648.0 * size)
    cdef int at
    for at in range(size):
        row[at] = <int32_t>(random_bits(stream, at) >> 32) * scale
