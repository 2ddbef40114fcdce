"""Turning blocks of text into ids.

Threads scan blocks against a lexicon that nobody is writing to, and note the words it lacks.
One thread then adds those, block by block, so ids follow first appearance at any thread count.
"""

cimport cython
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from cpython.unicode cimport PyUnicode_DATA, PyUnicode_DecodeUTF8, PyUnicode_KIND
from libc.stdint cimport int32_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from fastw2v.corpus._lexicon cimport ABSENT, MARGIN, Lexicon, Spelling, Table, find, spell

import numpy as np


cdef extern from "Python.h":
    bint Py_UNICODE_ISSPACE(Py_UCS4 character) noexcept nogil

cdef enum:
    STRIP = 1024  # Bytes whose table slots are fetched ahead together.
    LARGEST_BLOCK = 1 << 26

ctypedef fused unit:
    uint8_t
    uint16_t
    uint32_t

cdef uint8_t IS_SPACE[256]
IS_SPACE[:] = [byte < 128 and chr(byte).isspace() for byte in range(256)]

# For each pattern that `low_bytes` gives, how many bytes it flags, and which.
cdef uint8_t LOW_COUNTS[256]
cdef uint16_t LOW_PLACES[256][8]


cdef inline uint8_t low_bytes(const char* text) noexcept nogil:
    """Flag, with a bit each, those of 8 bytes that are spaces or control characters."""
    cdef uint64_t chunk
    memcpy(&chunk, text, 8)
    chunk = ~((chunk | 0x8080808080808080ULL) - 0x2121212121212121ULL | chunk)
    return <uint8_t>((chunk & 0x8080808080808080ULL) * 0x0002040810204081ULL >> 56)


cdef tabulate_low_bytes():
    """Learn the patterns from examples, so that they hold in either byte order."""
    for example in range(256):
        places = [place for place in range(8) if example >> place & 1]
        text = bytes([ord(" " if place in places else "x") for place in range(8)])
        LOW_COUNTS[low_bytes(text)] = len(places)
        for rank, place in enumerate(places):
            LOW_PLACES[low_bytes(text)][rank] = place


tabulate_low_bytes()


@cython.final
cdef class TextScan:
    """A block that ends between tokens and has LF line ends. First `scan` it, then `resolve`."""

    cdef Lexicon lexicon
    cdef str source
    cdef char* buffer
    cdef char* text
    # Ids fill this from the front and line ends from the back. Until it is resolved, a missing
    # word's cell holds the complement of its place in the text.
    cdef object cell_array
    cdef int32_t[::1] cells
    cdef uint32_t size, token_count, line_count

    def __cinit__(self, str text not None, Lexicon lexicon not None):
        if len(text) > LARGEST_BLOCK:
            raise ValueError("the block is too large to scan")
        self.source = text
        self.lexicon = lexicon
        self.buffer = <char*>PyMem_Malloc(MARGIN + min(PyUnicode_KIND(text) + 1, 4) * len(text) + 9)
        if self.buffer == NULL:
            raise MemoryError
        self.text = self.buffer + MARGIN
        memset(self.buffer, 0, MARGIN)
        self.cells = self.cell_array = np.empty(len(text) + 2, np.int32)

    def __dealloc__(self):
        PyMem_Free(self.buffer)

    def scan(self):
        """Split the text and look up its words. No block may `resolve` meanwhile."""
        cdef const void* data = PyUnicode_DATA(self.source)
        cdef uint32_t length = len(self.source), width = PyUnicode_KIND(self.source)
        with nogil:
            if width == 1:
                self.size = to_utf8(<const uint8_t*>data, length, self.text)
            elif width == 2:
                self.size = to_utf8(<const uint16_t*>data, length, self.text)
            else:
                self.size = to_utf8(<const uint32_t*>data, length, self.text)
            memset(self.text + self.size, b"x", 8)  # The last 8-byte load may reach this far.
            self.split()

    cdef void split(self) noexcept nogil:
        cdef Table table = self.lexicon.table
        cdef const char* text = self.text
        cdef uint16_t gaps[STRIP]
        cdef uint16_t places[8]
        cdef uint8_t pattern
        cdef Spelling spellings[STRIP]
        cdef uint32_t strip = 0, start = 0, tokens = 0, lines = 0
        cdef int32_t* ids = &self.cells[0]
        cdef int32_t* last_cell = &self.cells[self.cells.shape[0] - 1]
        cdef uint32_t at, gap, gap_count, found, rank
        cdef int32_t word
        while strip < self.size:
            # Word lengths are unpredictable, so the gaps are listed without a branch.
            gap_count = 0
            for at in range(0, min(<uint32_t>STRIP, self.size - strip), 8):
                pattern = low_bytes(text + strip + at)
                for rank in range(8):
                    places[rank] = LOW_PLACES[pattern][rank] + <uint16_t>at
                memcpy(&gaps[gap_count], places, sizeof(places))
                gap_count += LOW_COUNTS[pattern]
            found = 0
            for at in range(gap_count):
                gap = strip + gaps[at]
                if not IS_SPACE[<uint8_t>text[gap]]:
                    continue
                if gap > start:
                    spellings[found] = spell(&table, text + start, gap - start, 1)
                    found += 1
                (last_cell - lines)[0] = tokens + found
                lines += text[gap] == b"\n"
                start = gap + 1
            for at in range(found):
                word = find(&table, &spellings[at])
                ids[tokens] = word if word != ABSENT else ~<int32_t>(spellings[at].data - text)
                tokens += 1
            strip += STRIP
        self.token_count, self.line_count = tokens, lines

    def resolve(self):
        """Add the words that the scan did not find. Return the ids, and the line ends."""
        cdef int32_t* ids = &self.cells[0]
        cdef Spelling spelling
        cdef const char* start
        cdef uint32_t at, size
        for at in range(self.token_count):
            if ids[at] < 0:
                start, size = self.text + ~ids[at], 1
                while not IS_SPACE[<uint8_t>start[size]]:
                    size += 1
                spelling = spell(&self.lexicon.table, start, size, 1)
                ids[at] = find(&self.lexicon.table, &spelling)
                if ids[at] == ABSENT:
                    word = PyUnicode_DecodeUTF8(start, size, "surrogatepass")
                    ids[at] = self.lexicon.insert(&spelling, word)
        return self.cell_array[: self.token_count], self.cell_array[::-1][: self.line_count]


cdef uint32_t to_utf8(const unit* text, uint32_t length, char* out) noexcept nogil:
    """Encode text and a final space, with a space for any whitespace beyond ASCII.

    `str.encode` would hold the GIL, and takes a third as long as all the rest of a scan.
    """
    cdef char* start = out
    cdef const unit* end = text + length
    cdef unit seen
    cdef int at
    while end - text >= 16:
        seen = 0
        for at in range(16):
            seen |= text[at]
        if seen < 0x80:
            for at in range(16):
                out[at] = <char>text[at]
            out += 16
        else:
            for at in range(16):
                out = put(text[at], out)
        text += 16
    for at in range(end - text):
        out = put(text[at], out)
    return <uint32_t>(put(0x20, out) - start)


cdef inline char* put(uint32_t code, char* out) noexcept nogil:
    cdef int at, trailing = 1 + (code >= 0x800) + (code >= 0x10000)
    if code < 0x80 or Py_UNICODE_ISSPACE(<Py_UCS4>code):
        out[0] = <char>code if code < 0x80 else 0x20
        return out + 1
    out[0] = <char>(0xFF80 >> trailing | code >> 6 * trailing)
    for at in range(trailing):
        out[trailing - at] = <char>(0x80 | code >> 6 * at & 0x3F)
    return out + trailing + 1
