"""Turning sentences of Python objects into arrays of ids."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from cpython.pyport cimport PY_SSIZE_T_MAX
from libc.stdint cimport int32_t, int64_t

from fastw2v.text._buffer cimport reserve, trim
from fastw2v.text._lexicon cimport Lexicon
from fastw2v.text._sentences cimport token_list

import numpy as np

cdef enum:
    SIGNAL_PERIOD = 1 << 12


@cython.final
cdef class Encoder:
    """Gives each distinct token an id, in order of first appearance, and counts it."""

    cdef Lexicon lexicon
    cdef Py_ssize_t sentences_seen

    def __cinit__(self):
        self.lexicon = Lexicon()

    @property
    def words(self):
        """The token of each id. The list grows as more text is taken."""
        return self.lexicon.words

    @property
    def counts(self):
        """How often each id has occurred so far, as a new int64 array."""
        return self.lexicon.counts

    def take(self, iterator, Py_ssize_t min_tokens, Py_ssize_t max_sentences=PY_SSIZE_T_MAX):
        """Encode whole sentences until there are `min_tokens` tokens or `max_sentences`.

        Returns int32 ids and int64 offsets from 0. A single offset means the iterator has ended.
        """
        cdef bytearray token_buffer = bytearray(), offset_buffer = bytearray(8)
        cdef Py_ssize_t used = 0, taken = 0, length
        cdef int32_t* ids
        cdef list tokens
        for sentence in iterator:
            tokens = token_list(sentence, self.sentences_seen)
            length = len(tokens)
            ids = <int32_t*>reserve(token_buffer, 4 * (used + length))
            self.lexicon.identify_all(tokens, ids + used, True)
            used += length
            taken += 1
            self.sentences_seen += 1
            (<int64_t*>reserve(offset_buffer, 8 * (taken + 1)))[taken] = used
            if used >= min_tokens or taken >= max_sentences:
                break
            if taken % SIGNAL_PERIOD == 0:
                PyErr_CheckSignals()
        self.lexicon.tally(<int32_t*>reserve(token_buffer, 0), used)
        return (
            np.frombuffer(trim(token_buffer, 4 * used), np.int32),
            np.frombuffer(trim(offset_buffer, 8 * (taken + 1)), np.int64),
        )
