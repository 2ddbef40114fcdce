"""A hash table from spellings to ids, which threads can read without the GIL."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from cpython.unicode cimport (
    PyUnicode_DATA,
    PyUnicode_FromKindAndData,
    PyUnicode_GET_LENGTH,
    PyUnicode_KIND,
)
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint32_t, uint64_t
from libc.string cimport memcpy

from fastw2v.system._native cimport address, prefetch, reserve, trim

import os

import numpy as np

from fastw2v.corpus.keys import python_value, refuse_missing


cdef extern from "Python.h":
    bint PyUnicode_IS_COMPACT(object text)

cdef enum:
    LONGEST_SPELLING = 1 << 20
    STRIP = 64  # Tokens whose slots are fetched ahead together.
    SIGNAL_PERIOD = 1 << 12  # Sentences between checks for Ctrl-C.

# Ids do not depend on the seed. It keeps a crafted text from colliding on purpose.
cdef uint64_t SEED = int.from_bytes(os.urandom(8), "little") | 1
cdef object INT32 = np.dtype(np.int32), frombuffer = np.frombuffer, generic = np.generic


def rows_of(keys, key_to_row):
    """Look up the row of each key in a mapping; -1 if it has none."""
    cdef tuple listed = tuple(keys)
    cdef bytearray buffer = bytearray(4 * len(listed))
    cdef int32_t* rows = <int32_t*>reserve(buffer, 0)
    get = key_to_row.get
    for at, key in enumerate(listed):
        rows[at] = get(key, -1)
        if rows[at] < 0 and type(key) is not str and type(key) is not int:
            rows[at] = get(python_value(key), -1)
    return frombuffer(buffer, INT32)


@cython.final
cdef class Lexicon:
    """Words, numbered in the order in which they were added, with a count for each.

    One lexicon is filled either from files or from Python objects: the two spell differently.
    """

    def __cinit__(self):
        self.words = []
        self.others = {}
        self.letter_buffer = bytearray()
        self.start_buffer = bytearray()
        self.tally_buffer = bytearray()
        self.table.seed = SEED
        self.resize(6)

    @property
    def counts(self):
        """A copy of the counts, by id."""
        return np.frombuffer(self.tally_buffer[: 8 * self.size], np.int64)

    def ids(self, list tokens not None, bint add=False):
        """Return the tokens' ids. New ones are given ids if `add` is set, and are -1 if not."""
        cdef bytearray buffer = bytearray(4 * len(tokens))
        self.identify_all(tokens, <int32_t*>reserve(buffer, 0), add)
        return np.frombuffer(buffer, np.int32)

    def take(self, sentences, Py_ssize_t size):
        """Encode and count whole sentences of an iterator, up to `size` of them or of tokens.

        Return their ids, their offsets from 0, and whether the iterator has ended.
        """
        cdef bytearray token_buffer = bytearray(), offset_buffer = bytearray(8)
        cdef Py_ssize_t used = 0, taken = 0, length, known = self.size, others = len(self.others)
        cdef list tokens
        for sentence in sentences:
            tokens = token_list(sentence, self.sentences_taken)
            length = len(tokens)
            self.identify_all(
                tokens, <int32_t*>reserve(token_buffer, 4 * (used + length)) + used, True
            )
            used += length
            taken += 1
            self.sentences_taken += 1
            (<int64_t*>reserve(offset_buffer, 8 * (taken + 1)))[taken] = used
            if max(used, taken) >= size:
                break
            if taken % SIGNAL_PERIOD == 0:
                PyErr_CheckSignals()
        if len(self.others) > others:
            refuse_missing(self.words[known:])
        self.tally(<int32_t*>reserve(token_buffer, 0), used)
        return (
            frombuffer(trim(token_buffer, 4 * used), INT32),
            frombuffer(trim(offset_buffer, 8 * (taken + 1)), np.int64),
            max(used, taken) < size,
        )

    def count(self, const int32_t[::1] ids):
        """Count occurrences of ids that this lexicon has given out."""
        with nogil:
            if ids.shape[0]:
                self.tally(&ids[0], ids.shape[0])

    cdef int identify_all(self, list tokens, int32_t* ids, bint add) except -1:
        """Do as `ids`, into an array as long as the list."""
        cdef Spelling spellings[STRIP]
        cdef Py_ssize_t size = len(tokens), done = 0, ready, at
        cdef uint64_t mask
        while done < size:
            ready = 0
            while ready < min(size - done, STRIP) and is_plain(tokens[done + ready]):
                spellings[ready] = spell_string(&self.table, tokens[done + ready])
                ready += 1
            for at in range(ready):
                ids[done] = find(&self.table, &spellings[at])
                done += 1
                if ids[done - 1] == ABSENT and add:
                    mask = self.table.mask
                    ids[done - 1] = self.insert(&spellings[at], tokens[done - 1])
                    if mask != self.table.mask:  # Growing may have let other threads run.
                        break
            if not ready:
                ids[done] = self.identify_other(tokens[done], add)
                done += 1
            if len(tokens) != size:  # Another thread, or a token's __hash__, can do anything.
                raise RuntimeError("a sentence changed while it was being read")
        return 0

    cdef void tally(self, const int32_t* ids, Py_ssize_t size) noexcept nogil:
        cdef int64_t* tallies = self.tallies
        cdef Py_ssize_t at
        for at in range(size):
            if at + STRIP < size:
                prefetch(&tallies[ids[at + STRIP]])
            tallies[ids[at]] += 1

    cdef int32_t identify_other(self, object token, bint add) except -2:
        cdef int32_t word
        if type(token) is not int and type(token) is not tuple and not isinstance(token, generic):
            token = python_value(token)  # Unlike NumPy's, Arrow's scalars do not equal Python's.
        if isinstance(token, str):
            token = PyUnicode_FromKindAndData(  # A plain, compact copy.
                PyUnicode_KIND(token), PyUnicode_DATA(token), PyUnicode_GET_LENGTH(token)
            )
            if is_plain(token):
                self.identify_all([token], &word, add)
                return word
        try:
            word = self.others.get(token, ABSENT)
        except TypeError as error:
            raise TypeError(
                f"a {type(token).__name__} cannot be a token: a sentence is a flat list of "
                "strings or other hashable values"
            ) from error
        if word == ABSENT and add:
            token = python_value(token)
            word = self.append(token)
            self.others[token] = word
        return word

    cdef int32_t append(self, object word) except -1:
        """Give the next id to a word that will not be looked up by its spelling."""
        if self.size == INT32_MAX:
            raise ValueError(f"a corpus can hold at most {INT32_MAX:,} distinct tokens")
        self.tallies = <int64_t*>reserve(self.tally_buffer, 8 * (self.size + 1))
        self.tallies[self.size] = 0
        self.words.append(word)
        self.size += 1
        return <int32_t>(self.size - 1)

    cdef int32_t insert(self, const Spelling* spelling, object word) except -1:
        """Give the next id to a word whose spelling is absent."""
        cdef Py_ssize_t size = spelling.size
        cdef char* letters
        cdef int64_t* starts
        if <uint64_t>(2 * self.size) > self.table.mask:
            self.resize(64 - self.table.shift + 1)
        if size > INLINE:
            self.table.letters = letters = reserve(self.letter_buffer, self.letters_used + size)
            self.table.starts = starts = <int64_t*>reserve(self.start_buffer, 8 * (self.size + 1))
            memcpy(letters + self.letters_used, spelling.data, size)
            starts[self.size] = self.letters_used
            self.letters_used += size
        cdef Slot slot = Slot(spelling.digest, spelling.shape, self.append(word))
        place(&self.table, slot)
        return slot.id

    cdef int resize(self, int bits) except -1:
        cdef uint64_t at
        # NumPy asks the system for huge pages, which makes a large table much quicker.
        slot_array = np.zeros(sizeof(Slot) << bits, np.uint8)
        cdef Slot* slots = <Slot*>address(slot_array)
        cdef Table old = self.table
        self.table.slots = slots
        self.table.mask = (<uint64_t>1 << bits) - 1
        self.table.shift = 64 - bits
        for at in range(old.mask + 1 if old.slots != NULL else 0):
            if old.slots[at].shape:
                place(&self.table, old.slots[at])
        self.slot_array = slot_array
        return 0


cdef inline bint is_plain(object token) noexcept:
    """Tell whether a token is a string whose header precedes it, as the margin `spell` needs."""
    return (
        type(token) is str
        and PyUnicode_IS_COMPACT(token)
        and 0 < PyUnicode_GET_LENGTH(token) <= LONGEST_SPELLING
    )


cdef inline Spelling spell_string(const Table* table, object token) noexcept:
    # Equal strings have equal widths, so their bytes can be compared as they are stored.
    cdef uint32_t width = PyUnicode_KIND(token)
    return spell(table, <char*>PyUnicode_DATA(token), PyUnicode_GET_LENGTH(token) * width, width)


cdef inline void place(Table* table, Slot slot) noexcept nogil:
    cdef uint64_t at = home(table, slot.digest, slot.shape)
    while table.slots[at].shape:
        at = (at + 1) & table.mask
    table.slots[at] = slot
