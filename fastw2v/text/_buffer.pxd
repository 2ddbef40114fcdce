# A bytearray as a growing array: amortised appends, and NumPy can adopt it without a copy.

from cpython.buffer cimport PyBUF_SIMPLE, PyBuffer_Release, PyObject_GetBuffer
from cpython.bytearray cimport PyByteArray_AS_STRING, PyByteArray_GET_SIZE


cdef extern from "Python.h":
    int PyByteArray_Resize(object array, Py_ssize_t size) except -1


cdef inline char* reserve(bytearray buffer, Py_ssize_t size) except NULL:
    """Make room for `size` bytes, and return the buffer's address, which may have moved."""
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
