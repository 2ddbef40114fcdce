"""Turning blocks of text into ids.

Threads scan blocks against a lexicon that nobody is writing to, and note the words it lacks.
One thread then adds those, block by block, so ids follow first appearance at any thread count.
"""

cimport cython
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from cpython.unicode cimport PyUnicode_DecodeUTF8
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t
from libc.string cimport memchr, memcpy, memset

from fastw2v.text._bits cimport prefetch
from fastw2v.text._lexicon cimport ABSENT, MARGIN, Lexicon, Spelling, Table, find, home, spell

import numpy as np


cdef extern from "Python.h":
    bint Py_UNICODE_ISSPACE(Py_UCS4 character) noexcept nogil

cdef enum:
    STRIP = 1024  # Bytes whose table slots are fetched ahead together.
    LARGEST_BLOCK = 1 << 28

cdef struct Miss:
    uint32_t position
    uint32_t start
    uint32_t size

cdef uint8_t WIDE_SPACE_LEADS[4]
WIDE_SPACE_LEADS[:] = [0xC2, 0xE1, 0xE2, 0xE3]
cdef uint8_t IS_SPACE[256]
IS_SPACE[:] = [byte < 128 and chr(byte).isspace() for byte in range(256)]


@cython.final
cdef class Block:
    """UTF-8 text that ends between tokens and has LF line ends: `scan`, `resolve`, `finish`."""

    cdef Lexicon lexicon
    cdef char* buffer
    cdef char* text
    cdef Miss* misses
    cdef int32_t[::1] ids
    cdef int64_t[::1] line_ends
    cdef object id_array, line_end_array
    cdef uint32_t size, token_count, line_count, miss_count

    def __cinit__(self, bytes text not None, Lexicon lexicon not None):
        if len(text) > LARGEST_BLOCK:
            raise ValueError("the block is too large to scan")
        self.lexicon = lexicon
        self.size = len(text) + 1
        self.buffer = <char*>PyMem_Malloc(MARGIN + self.size)
        self.misses = <Miss*>PyMem_Malloc(self.size // 2 * sizeof(Miss))
        if self.buffer == NULL or self.misses == NULL:
            raise MemoryError
        self.text = self.buffer + MARGIN
        memset(self.buffer, 0, MARGIN)
        memcpy(self.text, <const char*>text, len(text))
        self.text[len(text)] = b" "
        self.ids = self.id_array = np.empty(self.size // 2, np.int32)
        self.line_ends = self.line_end_array = np.empty(self.size, np.int64)

    def __dealloc__(self):
        PyMem_Free(self.buffer)
        PyMem_Free(self.misses)

    def scan(self):
        """Split the text and look up its words. No block may `resolve` meanwhile."""
        with nogil:
            blank_wide_spaces(self.text, self.size)
            self.split()

    cdef void split(self) noexcept nogil:
        cdef Table table = self.lexicon.table
        cdef const char* text = self.text
        cdef uint32_t gaps[STRIP + 1]
        cdef Spelling spellings[STRIP]
        cdef uint32_t strip = 0, start = 0, tokens = 0, lines = 0, misses = 0
        cdef uint32_t at, gap, gap_count, found
        cdef int32_t word
        while strip < self.size:
            # Word lengths are unpredictable, so the gaps are listed without a branch.
            gap_count = 0
            for at in range(strip, min(strip + STRIP, self.size)):
                gaps[gap_count] = at
                gap_count += IS_SPACE[<uint8_t>text[at]]
            found = 0
            for at in range(gap_count):
                gap = gaps[at]
                if gap > start:
                    spellings[found] = spell(&table, text + start, gap - start, 1)
                    prefetch(&table.slots[home(&table, spellings[found].digest)])
                    found += 1
                self.line_ends[lines] = tokens + found
                lines += text[gap] == b"\n"
                start = gap + 1
            for at in range(found):
                self.ids[tokens] = word = find(&table, &spellings[at])
                if word == ABSENT:
                    self.misses[misses].position = tokens
                    self.misses[misses].start = <uint32_t>(spellings[at].data - text)
                    self.misses[misses].size = spellings[at].shape // 8
                    misses += 1
                tokens += 1
            strip += STRIP
        self.token_count, self.line_count, self.miss_count = tokens, lines, misses

    def resolve(self):
        """Add the words that the scan did not find to the lexicon."""
        cdef Spelling spelling
        cdef Miss miss
        cdef int32_t word
        for miss in self.misses[: self.miss_count]:
            spelling = spell(&self.lexicon.table, self.text + miss.start, miss.size, 1)
            word = find(&self.lexicon.table, &spelling)
            if word == ABSENT:
                word = self.lexicon.insert(
                    &spelling, PyUnicode_DecodeUTF8(spelling.data, miss.size, "surrogatepass")
                )
            self.ids[miss.position] = word
        self.miss_count = 0

    def finish(self):
        """Count the words. Return the ids, and how many of them precede each line end."""
        cdef int64_t* tallies
        cdef uint32_t at
        self.resolve()
        tallies = self.lexicon.tallies
        with nogil:
            for at in range(self.token_count):
                tallies[self.ids[at]] += 1
        return self.id_array[: self.token_count], self.line_end_array[: self.line_count]


cdef void blank_wide_spaces(char* text, uint32_t size) noexcept nogil:
    """Overwrite whitespace beyond ASCII with spaces. All of it starts with one of four bytes."""
    cdef uint8_t* end = <uint8_t*>text + size
    cdef uint8_t* at
    cdef uint8_t lead
    cdef uint32_t character
    cdef int width
    for lead in WIDE_SPACE_LEADS:
        width = 2 if lead == 0xC2 else 3
        at = <uint8_t*>memchr(text, lead, size)
        while at != NULL and at + width <= end:
            character = at[1] if width == 2 else (
                (lead & 0x0F) << 12 | (at[1] & 0x3F) << 6 | at[2] & 0x3F
            )
            if Py_UNICODE_ISSPACE(<Py_UCS4>character):
                memset(at, b" ", width)
            at = <uint8_t*>memchr(at + 1, lead, end - at - 1)
