"""Turning sentences of Python objects into arrays of ids."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from cpython.pyport cimport PY_SSIZE_T_MAX
from cpython.unicode cimport (
    PyUnicode_DATA,
    PyUnicode_FromKindAndData,
    PyUnicode_GET_LENGTH,
    PyUnicode_KIND,
)
from libc.stdint cimport int32_t, int64_t

from fastw2v.text._buffer cimport reserve, trim
from fastw2v.text._lexicon cimport ABSENT, Lexicon, Spelling, find, spell
from fastw2v.text._sentences cimport token_list

import numpy as np


cdef extern from "Python.h":
    bint PyUnicode_IS_COMPACT(object text)

cdef enum:
    LONGEST_SPELLING = 1 << 20
    SIGNAL_PERIOD = 1 << 12


@cython.final
cdef class Encoder:
    """Gives each distinct token an id, in order of first appearance, and counts it."""

    cdef Lexicon lexicon
    cdef dict others  # Tokens that the lexicon cannot spell: all but ordinary strings.
    cdef Py_ssize_t sentences_seen

    def __cinit__(self):
        self.lexicon = Lexicon()
        self.others = {}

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
        cdef Py_ssize_t used = 0, taken = 0, length, at
        cdef int32_t* ids
        cdef int32_t word
        cdef list tokens
        for sentence in iterator:
            tokens = token_list(sentence, self.sentences_seen)
            length = len(tokens)
            ids = <int32_t*>reserve(token_buffer, 4 * (used + length))
            for at in range(length):
                if at >= len(tokens):  # A token's own __hash__ may have shortened the list.
                    break
                word = self.identify(tokens[at])
                self.lexicon.tallies[word] += 1
                ids[used] = word
                used += 1
            taken += 1
            self.sentences_seen += 1
            (<int64_t*>reserve(offset_buffer, 8 * (taken + 1)))[taken] = used
            if used >= min_tokens or taken >= max_sentences:
                break
            if taken % SIGNAL_PERIOD == 0:
                PyErr_CheckSignals()
        return (
            np.frombuffer(trim(token_buffer, 4 * used), np.int32),
            np.frombuffer(trim(offset_buffer, 8 * (taken + 1)), np.int64),
        )

    cdef inline int32_t identify(self, object token) except -1:
        # A compact string's header precedes its characters, which is the margin `spell` needs.
        # Equal strings have equal widths, so their bytes can be compared as they are stored.
        if type(token) is not str or not PyUnicode_IS_COMPACT(token):
            return self.identify_other(token)
        cdef Py_ssize_t length = PyUnicode_GET_LENGTH(token)
        if not 0 < length <= LONGEST_SPELLING:
            return self.identify_other(token)
        cdef unsigned int width = PyUnicode_KIND(token)
        cdef Spelling spelling = spell(
            &self.lexicon.table, <char*>PyUnicode_DATA(token), <unsigned int>length * width, width
        )
        cdef int32_t word = find(&self.lexicon.table, &spelling)
        return word if word != ABSENT else self.lexicon.insert(&spelling, token)

    cdef int32_t identify_other(self, object token) except -1:
        if isinstance(token, str):
            token = PyUnicode_FromKindAndData(  # A plain, compact copy.
                PyUnicode_KIND(token), PyUnicode_DATA(token), PyUnicode_GET_LENGTH(token)
            )
            if 0 < len(token) <= LONGEST_SPELLING:
                return self.identify(token)
        try:
            word = self.others.get(token)
        except TypeError as error:
            raise TypeError(
                f"sentence {self.sentences_seen} holds a {type(token).__name__} where a token "
                "belongs: a sentence is a flat list of strings or other hashable values"
            ) from error
        if word is None:
            if isinstance(token, np.generic):
                token = token.item()
            word = self.others[token] = self.lexicon.append(token)
        return word
