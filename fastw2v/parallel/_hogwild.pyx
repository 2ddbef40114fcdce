"""A Hogwild worker: it takes chunks in turn, and merges its copies of hot rows as it goes."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memcpy

from fastw2v.kernel._planner cimport CHUNK, STRANDS
from fastw2v.kernel._rows cimport RowView, prefetch_row
from fastw2v.kernel._tile cimport Agreement
from fastw2v.kernel._walker cimport Tickets, Walker
from fastw2v.parallel._merging cimport Curvature, Curvatures
from fastw2v.system._native cimport counter_read

import numpy as np

from fastw2v.kernel._rows import zero_matrix

cdef enum:
    AHEAD = 4  # rows between fetching a shared row and merging into it


@cython.final
cdef class HotRowCopies(RowView):
    """A view in which the `hogwild.HotRows` of a matrix are this worker's own copies."""

    cdef const int32_t[::1] numbers, periods, slots
    cdef const float[::1] pulls
    cdef float[:, ::1] history
    cdef float[:, ::1] copies, bases  # A base is the shared row as it was at the last merge.

    def __init__(self, matrix, hot):
        super().__init__(matrix)
        self.numbers, self.periods, self.pulls = hot
        count, width = len(hot.rows), matrix.shape[1]
        self.slots = slots = np.full(hot.rows.max(initial=-1) + 2, -1, np.int32)
        slots[hot.rows] = np.arange(count)
        self.copies = copies = zero_matrix(count + 1, self.rows.stride)
        self.bases = bases = zero_matrix(count + 1, self.rows.stride)
        copies[:count, :width] = bases[:count, :width] = matrix[hot.rows]
        self.rows.copies, self.rows.slots = &self.copies[0, 0], &self.slots[0]
        self.history = np.zeros((count, 2), np.float32)
        self.rows.last = len(slots) - 1

    cdef void merge(
        self, Curvature curvature, int64_t done, bint is_last, float effort, int workers
    ) noexcept nogil:
        """Merge the rows that are due after `done` spans, and copy them afresh.

        Like all else it takes no lock: the rare change that is lost is noise to gradient descent.
        """
        cdef int64_t width = self.rows.width, count = self.numbers.shape[0], slot, spans, later
        cdef float *shared
        for slot in range(count):
            spans = ((done - 1) & (self.periods[slot] - 1)) + 1
            if spans < self.periods[slot] and not is_last:
                return
            later = self.numbers[min(slot + AHEAD, count - 1)]
            prefetch_row(self.rows.shared + later * width, width)
            shared = self.rows.shared + self.numbers[slot] * width
            curvature.merge_one(
                shared, &self.bases[slot, 0], &self.copies[slot, 0],
                self.pulls[slot] * effort * spans, workers, <Agreement *>&self.history[slot, 0],
            )
            memcpy(&self.bases[slot, 0], shared, width * sizeof(float))
            memcpy(&self.copies[slot, 0], &self.bases[slot, 0], width * sizeof(float))


@cython.final
cdef class Worker:
    """Trains a batch with `walker`, whose views are `HotRowCopies`, as a `hogwild.Pace` says.

    `skipped` counts the tokens of the epoch that came before those of the walker's progress.
    """

    cdef readonly Walker walker
    cdef HotRowCopies words, sampled, nodes
    cdef Curvatures curvatures
    cdef Tickets todo
    cdef uint64_t stream
    cdef double first_rate, last_rate, epoch_tokens, rate
    cdef int64_t span, skipped, done, unmeasured
    cdef int64_t first, last  # of the batch, in the walker's text
    cdef int64_t start, end  # of what is left of the present chunk
    cdef int workers
    cdef bint has_copies

    def __init__(
        self, Walker walker not None, Curvatures curvatures not None, Tickets todo not None,
        pace, batch, schedule, skipped,
    ):
        self.walker, self.curvatures, self.todo = walker, curvatures, todo
        self.skipped, self.epoch_tokens = skipped, batch.epoch_tokens
        self.first = max(batch.tokens.start - walker.text.origin, 0)
        self.last = min(batch.tokens.stop - walker.text.origin, len(walker.text))
        self.words, self.sampled = walker.chooser.words, walker.chooser.sampled
        self.nodes = walker.chooser.nodes
        self.stream, self.first_rate, self.last_rate = schedule[:3]
        self.workers, self.span = pace.workers, pace.span
        self.has_copies = any(len(hot.rows) for hot in pace.hot_rows)

    def train(self, int64_t most_spans=2**62):
        """Train spans of chunks until none is left, and tell whether it stopped short of that."""
        cdef int64_t origin = self.walker.text.origin
        cdef int64_t chunk, stop, read
        with nogil:
            while most_spans:
                if self.start == self.end:
                    if (chunk := self.todo.take(self.walker.progress, 1)) >= self.todo.end:
                        self.merge(is_last=True)
                        break
                    self.start = max(chunk * CHUNK - origin, self.first)
                    self.end = min((chunk + 1) * CHUNK - origin, self.last)
                # The rate follows what all have trained, so that the last spans have the lowest.
                read = self.skipped + counter_read(&self.walker.progress.token_count)
                self.rate = self.first_rate + (self.last_rate - self.first_rate) * min(
                    read / self.epoch_tokens, 1.0
                )
                stop = min(self.start + self.span, self.end)
                self.walker.train(self.start, stop, self.stream, self.rate, STRANDS)
                self.start = stop
                self.done += 1
                self.merge(is_last=False)
                most_spans -= 1
        return not most_spans

    cdef void merge(self, bint is_last) noexcept nogil:
        if not (self.has_copies and self.done):
            return
        # Often while the rows are young and change fast, and then once a chunk.
        self.unmeasured += self.span
        if not is_last and self.unmeasured >= min(self.done * self.span // 4, <int64_t>CHUNK):
            self.curvatures.measure(self.walker)
            self.unmeasured = 0
        cdef float effort = self.rate * self.span
        self.words.merge(self.curvatures.inputs, self.done, is_last, effort, self.workers)
        self.sampled.merge(self.curvatures.outputs, self.done, is_last, effort, self.workers)
        self.nodes.merge(self.curvatures.outputs, self.done, is_last, effort, self.workers)
