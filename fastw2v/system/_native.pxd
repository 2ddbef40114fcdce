# What all the compiled modules need of the CPU and of Python's memory.

from cpython.buffer cimport PyBUF_SIMPLE, PyBuffer_Release, PyObject_GetBuffer
from cpython.bytearray cimport (
    PyByteArray_AS_STRING,
    PyByteArray_FromStringAndSize,
    PyByteArray_GET_SIZE,
)
from libc.stdint cimport int64_t, uint64_t, uintptr_t


cdef extern from "Python.h":
    const bint PY_LITTLE_ENDIAN
    int PyByteArray_Resize(object array, Py_ssize_t size) except -1

cdef extern from "portable.h" nogil:
    enum:
        CACHE_LINE_BYTES
        CACHE_LINE_FLOATS

    int64_t counter_add(int64_t *counter, int64_t amount)
    int64_t counter_read(const int64_t *counter)
    bint counter_advance(int64_t *counter, int64_t start)
    void prefetch(const void *address)


cdef inline uint64_t scramble(uint64_t value) noexcept nogil:
    """Mix a value, one to one, so that the top bits depend on all of it."""
    value *= 0x9E3779B97F4A7C15ULL
    return (value ^ (value >> 32)) * 0xD6E8FEB86659FD93ULL


cdef inline void *allocate(list owner, size_t count, size_t item_size) except NULL:
    """Return uninitialised memory, on cache lines of its own, that lives as long as `owner`."""
    owner.append(PyByteArray_FromStringAndSize(NULL, count * item_size + 2 * CACHE_LINE_BYTES))
    cdef uintptr_t start = <uintptr_t>PyByteArray_AS_STRING(owner[len(owner) - 1])
    return <void *>(start + -start % CACHE_LINE_BYTES)


cdef inline char* reserve(bytearray buffer, Py_ssize_t size) except NULL:
    """Grow a buffer to hold `size` bytes, and return its address, which may have moved."""
    if size > PyByteArray_GET_SIZE(buffer):
        PyByteArray_Resize(buffer, max(size, 2 * PyByteArray_GET_SIZE(buffer)))
    return PyByteArray_AS_STRING(buffer)


cdef inline bytearray trim(bytearray buffer, Py_ssize_t size):
    """Give back the room beyond the first `size` bytes."""
    PyByteArray_Resize(buffer, size)
    return buffer


cdef inline void* address(object array) except NULL:
    """Return where a contiguous array lies. The caller keeps the array alive."""
    cdef Py_buffer view
    PyObject_GetBuffer(array, &view, PyBUF_SIMPLE)
    cdef void* data = view.buf
    PyBuffer_Release(&view)
    return data
