"""A lane's view of a matrix in deterministic training.

It first marks the rows that the lane's next block will touch. Once every lane has done so, the
block is trained: in place on the rows that are its alone, and on copies of those that are
contested.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from fastw2v.kernel._rows cimport Rows, RowView, prefetch_row
from fastw2v.system._native cimport allocate

cdef enum:
    AHEAD = 6  # rows between fetching one and copying it
    NEIGHBOURS = 4  # rows that may share cache lines, and so belong to one part
    # Every thread reads every lane's marks. A row that shares a bit is only copied needlessly.
    MOST_MARK_WORDS = 512


@cython.final
cdef class LaneView(RowView):
    """`capacity` is the most rows that one block can touch."""

    def __init__(self, matrix, capacity):
        super().__init__(matrix)
        self.memory, self.capacity, self.needs_notice = [], capacity, True
        self.mark_words = min(1 << (len(matrix) // 64).bit_length(), MOST_MARK_WORDS)
        self.rows.last = len(matrix)
        row_bytes = self.rows.stride * sizeof(float)
        self.rows.copies = <float *>allocate(self.memory, capacity, row_bytes)
        self.held = <int32_t *>allocate(self.memory, capacity + 1, sizeof(int32_t))
        self.notes = Notes(
            <uint64_t *>allocate(self.memory, self.mark_words, sizeof(uint64_t)),
            self.rows.copies,
            <Entry *>allocate(self.memory, capacity, sizeof(Entry)),
            <int32_t *>allocate(self.memory, MOST_LANES + 1, sizeof(int32_t)),
        )

    cdef void start_marking(self) noexcept nogil:
        self.contested = NULL
        memset(self.notes.marks, 0, self.mark_words * sizeof(uint64_t))

    cdef void start_copying(self, const uint64_t *contested, int32_t *slots) noexcept nogil:
        """Borrow a thread's table of `slots`, which is all -1, and is left so by `finish`."""
        self.contested, self.slots, self.rows.slots, self.count = contested, slots, slots, 0

    cdef void locate(self, const int32_t *numbers, int count, float **addresses) noexcept nogil:
        if self.contested:
            RowView.locate(self, numbers, count, addresses)
        else:
            self.expect(numbers, count)

    cdef void expect(self, const int32_t *numbers, int64_t count) noexcept nogil:
        cdef Rows rows = self.rows
        cdef const uint64_t *contested = self.contested
        cdef uint64_t *marks = self.notes.marks
        cdef int32_t *slots = self.slots
        cdef int32_t *held = self.held
        cdef int32_t first = self.count, used = first, slot, is_new
        cdef uint32_t row, last_word = self.mark_words - 1
        cdef int64_t at
        if not contested:
            for at in range(count):
                row = numbers[at]
                marks[row // 64 & last_word] |= 1ULL << row % 64
            return
        for at in range(count):
            # Written always and kept by counting, since the CPU cannot predict which are new.
            held[used] = row = numbers[at]
            is_new = (slots[row] < 0) & (contested[row // 64 & last_word] >> row % 64)
            slots[row] += is_new * (used + 1)
            used += is_new
        self.count = used
        for slot in range(first - AHEAD, used):
            if slot + AHEAD < used:
                prefetch_row(rows.shared + held[slot + AHEAD] * rows.width, rows.width)
            if slot >= first:
                memcpy(
                    rows.copies + slot * rows.stride, rows.shared + held[slot] * rows.width,
                    rows.width * sizeof(float),
                )

    cdef void finish(self, int parts) noexcept nogil:
        """List the copies by the part that will merge them."""
        cdef int32_t *ends = self.notes.part_ends
        cdef int32_t slot, row, part, total = 0
        memset(ends, 0, (parts + 1) * sizeof(int32_t))
        for slot in range(self.count):
            ends[1 + part_of(self.held[slot], parts)] += 1
        for part in range(1, parts + 1):
            ends[part], total = total, total + ends[part]
        for slot in range(self.count):
            row = self.held[slot]
            part, self.slots[row] = 1 + part_of(row, parts), -1
            self.notes.entries[ends[part]] = Entry(row, slot)
            ends[part] += 1


cdef inline int32_t part_of(uint32_t row, int parts) noexcept nogil:
    return row // NEIGHBOURS & (parts - 1)
