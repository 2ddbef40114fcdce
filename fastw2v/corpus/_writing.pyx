"""Turning ids back into tokens and text."""

cimport cython
from cpython.list cimport PyList_New, PyList_SET_ITEM
from cpython.ref cimport Py_INCREF
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memcpy

from fastw2v.system._native cimport prefetch, reserve, trim

import numpy as np

cdef enum:
    SHORT = 16  # Words up to this size are copied as one block, whatever their length.
    AHEAD = 16  # How many tokens before its turn a word is fetched.


@cython.boundscheck(True)
def token_lists(list words not None, const int32_t[::1] tokens, const int64_t[::1] offsets):
    """Return the sentences between `offsets` as lists of words."""
    cdef list sentences = [], sentence
    cdef Py_ssize_t number, start, at
    for number in range(offsets.shape[0] - 1):
        start = offsets[number]
        sentence = PyList_New(offsets[number + 1] - start)
        for at in range(len(sentence)):
            word = words[tokens[start + at]]
            Py_INCREF(word)
            PyList_SET_ITEM(sentence, at, word)
        sentences.append(sentence)
    return sentences


@cython.final
cdef class Speller:
    """Writes ids as lines of text."""

    cdef bytes letters  # Every word, with a space after it.
    cdef const int64_t[::1] starts

    def __cinit__(self, list words not None):
        self.letters = b" ".join(words) + b" " * (SHORT + 1)
        self.starts = np.cumsum([0] + [len(word) + 1 for word in words], dtype=np.int64)

    @cython.boundscheck(True)
    def text(self, const int32_t[::1] tokens, const int64_t[::1] ends):
        """Spell a piece, with an LF at each of `ends` and a space after every other token."""
        cdef const char* letters = self.letters
        cdef const int64_t[::1] starts = self.starts
        cdef Py_ssize_t count = tokens.shape[0], used = 0, at, line, line_start, start, size
        with nogil:
            for at in range(count):
                used += starts[tokens[at] + 1] - starts[tokens[at]]
        cdef bytearray buffer = bytearray()
        cdef char* out = reserve(buffer, used + ends.shape[0] + SHORT)
        at = used = 0
        with nogil:
            for line in range(ends.shape[0] + 1):
                line_start = used
                while at < (ends[line] if line < ends.shape[0] else count):
                    if at + AHEAD < count:
                        prefetch(letters + starts[tokens[at + AHEAD]])
                    start = starts[tokens[at]]
                    size = starts[tokens[at] + 1] - start
                    memcpy(out + used, letters + start, SHORT)
                    if size > SHORT:
                        memcpy(out + used, letters + start, size)
                    used += size
                    at += 1
                if line < ends.shape[0]:
                    used += used == line_start
                    out[used - 1] = b"\n"
        return trim(buffer, used)
