# What the hash tables need from the compiler, in a form that every compiler takes.

from libc.stdint cimport uint64_t


cdef extern from *:
    """
    #if defined(__GNUC__)
    #define fastw2v_prefetch(address) __builtin_prefetch(address)
    #else
    #define fastw2v_prefetch(address) ((void)(address))
    #endif
    """
    void prefetch "fastw2v_prefetch"(const void* address) noexcept nogil
    const bint PY_LITTLE_ENDIAN


cdef inline uint64_t scramble(uint64_t value) noexcept nogil:
    """Mix a value, one to one, so that the top bits depend on all of it."""
    value *= 0x9E3779B97F4A7C15ULL
    return (value ^ (value >> 32)) * 0xD6E8FEB86659FD93ULL
