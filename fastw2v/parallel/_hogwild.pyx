"""A Hogwild worker: it takes chunks in turn, and merges its copies of hot rows between them."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t

from fastw2v.kernel._planner cimport CHUNK, STRANDS
from fastw2v.kernel._rows cimport Rows, RowView
from fastw2v.kernel._walker cimport Tickets, Walker
from fastw2v.system._native cimport CACHE_LINE_FLOATS

from fastw2v.kernel._rows import zero_matrix


@cython.final
cdef class HotRowCopies(RowView):
    """A view with copies of the first rows, one for each factor; see `hogwild.HotRows`."""

    cdef const float[::1] factors
    cdef const int32_t[::1] periods
    cdef float[:, ::1] memory
    cdef float *merged  # the copies as they were after their last merge

    def __init__(self, matrix, factors, periods):
        super().__init__(matrix)
        self.factors, self.periods = factors, periods
        cdef int64_t count = min(len(factors), len(periods), len(matrix))
        self.rows.copied = count
        # Whole cache lines, as a vector that straddles two is slow to load and store.
        self.rows.stride = (self.rows.width + CACHE_LINE_FLOATS - 1) & -<int64_t>CACHE_LINE_FLOATS
        self.memory = memory = zero_matrix(2 * count + 1, self.rows.stride)
        memory[:count, :matrix.shape[1]] = matrix[:count]
        memory[count : 2 * count] = memory[:count]
        self.rows.copies, self.merged = &self.memory[0, 0], &self.memory[count, 0]

    cdef void merge(self, int64_t chunks) noexcept nogil:
        """Add this worker's changes to the shared rows, and take those as its own.

        That is done for the rows whose period divides `chunks`, and so for all if it is 0. Like
        all else it takes no lock: the rare change that is lost is noise to gradient descent.
        """
        cdef Rows rows = self.rows
        cdef int64_t row, at
        cdef float *shared
        cdef float *copy
        cdef float *merged
        cdef float factor
        for row in range(rows.copied):
            if chunks & (self.periods[row] - 1):
                continue
            shared, factor = rows.shared + row * rows.width, self.factors[row]
            copy, merged = rows.copies + row * rows.stride, self.merged + row * rows.stride
            for at in range(rows.width):
                shared[at] = copy[at] = merged[at] = shared[at] + factor * (copy[at] - merged[at])


def train_chunks(Walker walker not None, Tickets todo not None, schedule, double epoch_tokens):
    """Train chunks, which are numbered from the start of the epoch, until none is left."""
    cdef HotRowCopies words = walker.chooser.words, sampled = walker.chooser.sampled
    cdef HotRowCopies nodes = walker.chooser.nodes
    cdef uint64_t stream = schedule.stream
    cdef double first_rate = schedule.first_rate, last_rate = schedule.last_rate, rate
    cdef int64_t origin = walker.text.origin, length = walker.text.tokens.shape[0], chunk, done = 0
    with nogil:
        while (chunk := todo.take(walker.progress, 1)) < todo.end:
            if done:
                merge_all(words, sampled, nodes, done)
            rate = first_rate + (last_rate - first_rate) * min(chunk * CHUNK / epoch_tokens, 1.0)
            walker.train(
                max(chunk * CHUNK - origin, 0), min((chunk + 1) * CHUNK - origin, length),
                stream, rate, STRANDS,
            )
            done += 1
        merge_all(words, sampled, nodes, 0)


cdef void merge_all(HotRowCopies a, HotRowCopies b, HotRowCopies c, int64_t chunks) noexcept nogil:
    a.merge(chunks)
    b.merge(chunks)
    c.merge(chunks)
