from cpython.bytearray cimport PyByteArray_AS_STRING, PyByteArray_FromStringAndSize
from libc.stdint cimport uintptr_t


cdef inline void *allocate(list owner, size_t count, size_t item_size) except NULL:
    """Return uninitialised memory, on cache lines of its own, that lives as long as `owner`."""
    block = PyByteArray_FromStringAndSize(NULL, count * item_size + 128)
    owner.append(block)
    return <void *>((<uintptr_t>PyByteArray_AS_STRING(block) + 63) & ~<uintptr_t>63)
