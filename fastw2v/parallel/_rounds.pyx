"""The rounds of deterministic training; rounds.py describes them.

A round has two phases, each of one task a lane. In the first, a task merges one part of the rows
that the last round copied, and plans its lane's next block. In the second, it trains that block.
What a task computes does not depend on the thread that takes it.
"""

cimport cython
from cpython.ref cimport PyObject
from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memcpy, memset

from fastw2v.kernel._planner cimport STRANDS
from fastw2v.kernel._random cimport random_bits
from fastw2v.kernel._rows cimport Rows, prefetch_row
from fastw2v.kernel._walker cimport Progress, Walker
from fastw2v.parallel._lanes cimport MOST_LANES, Entry, LaneView, Link, Notes
from fastw2v.parallel._merging cimport Curvature, Curvatures
from fastw2v.system._native cimport (
    CACHE_LINE_BYTES,
    allocate,
    counter_add,
    counter_advance,
    counter_read,
)

import time

import numpy as np

cdef enum:
    MATRICES = 5  # of `Network.trained`
    INPUT_MATRICES = 3
    AHEAD = 4  # rows between fetching one and merging it
    SPINS = 100000  # looks at a counter before a thread with nothing to do takes a nap
    MEASURE_PERIOD = 16  # rounds between measurements of the curvatures, after the first few
    COUNTER_STRIDE = CACHE_LINE_BYTES // 8

MOST_LANE_COUNT = MOST_LANES


@cython.final
cdef class Epoch:
    """What the threads share: a walker and its `LaneView`s for each lane, and each row's pull."""

    cdef list memory
    cdef int lanes
    cdef int64_t block, start, end, stretch, rounds
    cdef uint64_t stream
    cdef double first_rate, last_rate, epoch_tokens
    cdef Progress progress
    cdef Curvatures curvatures
    # Without the GIL, objects can be listed only as borrowed pointers. `memory` owns them.
    cdef PyObject *walkers[MOST_LANES]
    cdef PyObject *views[MOST_LANES][MATRICES]
    cdef Notes notes[MATRICES][MOST_LANES]
    cdef Rows matrices[MATRICES]
    cdef const float *pulls[MATRICES]
    cdef int64_t *phases  # for each task, the phases in which it has been taken
    cdef int64_t *finished  # tasks, over all phases

    def __init__(self, walkers, views, pulls, curvatures, block, batch, schedule):
        cdef const float[::1] values
        cdef LaneView view
        cdef Walker walker
        self.lanes, self.block, self.curvatures = len(walkers), block, curvatures
        if not 0 < self.lanes <= MOST_LANES or self.lanes & (self.lanes - 1):
            raise ValueError(f"there cannot be {self.lanes} lanes")
        self.start, self.end = batch.tokens.start, min(batch.tokens.stop, len(batch.text))
        self.stretch = (self.end - self.start + self.lanes - 1) // self.lanes
        self.rounds = (self.stretch + self.block - 1) // self.block
        self.stream, self.first_rate, self.last_rate = schedule[:3]
        self.epoch_tokens, self.memory = batch.epoch_tokens, [walkers, views]
        for lane, walker in enumerate(walkers):
            self.walkers[lane], self.progress = <PyObject *>walker, walker.progress
            for matrix in range(MATRICES):
                view = views[lane][matrix]
                self.views[lane][matrix], self.notes[matrix][lane] = <PyObject *>view, view.notes
        for matrix in range(MATRICES):
            values = array = np.append(pulls[matrix], 0).astype(np.float32)
            self.pulls[matrix] = &values[0]
            self.matrices[matrix] = (<LaneView>views[0][matrix]).rows
            self.memory.append(array)
        self.phases = <int64_t *>allocate(self.memory, self.lanes + 1, CACHE_LINE_BYTES)
        memset(self.phases, 0, (self.lanes + 1) * CACHE_LINE_BYTES)
        self.finished = self.phases + self.lanes * COUNTER_STRIDE

    cdef float rate_at(self, int64_t round) noexcept nogil:
        cdef double done = (self.start + round * self.block * self.lanes) / self.epoch_tokens
        return self.first_rate + (self.last_rate - self.first_rate) * min(done, 1.0)


@cython.final
cdef class Worker:
    """One thread's share of an epoch."""

    cdef Epoch epoch
    cdef list memory
    cdef int32_t *slots[MATRICES]  # by row, and all -1 between tasks
    cdef uint64_t *contested[MATRICES]  # the marks that several lanes have set ...
    cdef int64_t contested_round  # ... in this round
    cdef Link *links
    cdef int32_t *firsts  # the first link of each row
    cdef float *spare

    def __init__(self, Epoch epoch not None):
        cdef int64_t most_links = 0, rows
        cdef LaneView view
        memory = self.memory = []
        self.epoch, self.contested_round = epoch, -1
        for matrix in range(MATRICES):
            view = <LaneView>epoch.views[0][matrix]
            rows = epoch.matrices[matrix].last + 1
            most_links = max(most_links, epoch.lanes * view.capacity)
            self.slots[matrix] = <int32_t *>allocate(memory, rows, sizeof(int32_t))
            memset(self.slots[matrix], -1, rows * sizeof(int32_t))
            self.contested[matrix] = <uint64_t *>allocate(memory, 2 * view.mark_words, 8)
        self.links = <Link *>allocate(memory, most_links, sizeof(Link))
        self.firsts = <int32_t *>allocate(memory, most_links, sizeof(int32_t))
        self.spare = <float *>allocate(memory, epoch.curvatures.outputs.width, sizeof(float))

    def train(self, int first_task):
        """Take tasks until the epoch ends. Each thread starts a phase with its own `first_task`.

        A thread that waits holds no task, so it holds nothing up if it loses its core.
        """
        cdef int64_t lanes = self.epoch.lanes, phase, spins, task, at
        cdef int64_t *finished = self.epoch.finished
        cdef int64_t *stops = self.epoch.progress.stops
        with nogil:
            while (phase := counter_read(finished) // lanes) <= 2 * self.epoch.rounds:
                for at in range(lanes):
                    task = (first_task + at) % lanes
                    if counter_advance(self.epoch.phases + task * COUNTER_STRIDE, phase):
                        self.do(phase, task)
                        counter_add(finished, 1)
                spins = 0
                while counter_read(finished) < (phase + 1) * lanes and not counter_read(stops):
                    spins += 1
                    if spins > SPINS:
                        with gil:
                            time.sleep(1e-5)
                if counter_read(stops):
                    break

    cdef void do(self, int64_t phase, int task) noexcept nogil:
        cdef int matrix
        if phase % 2:
            self.train_block(phase // 2, task)
            return
        for matrix in range(MATRICES if phase else 0):
            self.merge_part(matrix, task, self.epoch.rate_at(phase // 2 - 1) * self.epoch.block)
        self.plan_block(phase // 2, task)

    cdef void plan_block(self, int64_t round, int lane) noexcept nogil:
        cdef int64_t first = self.epoch.start + lane * self.epoch.stretch
        cdef int64_t end = min(first + self.epoch.stretch, self.epoch.end)
        # Lanes start at random blocks, or text with a period would put them all in phase.
        cdef uint64_t shift = random_bits(self.epoch.stream, ~<uint64_t>lane) >> 1
        cdef int64_t block = (round + shift) % self.epoch.rounds
        cdef int64_t start = min(first + block * self.epoch.block, end)
        cdef PyObject *walker = self.epoch.walkers[lane]
        cdef int matrix
        for matrix in range(MATRICES):
            (<LaneView>self.epoch.views[lane][matrix]).start_marking()
        (<Walker>walker).planner.plan(
            start, min(start + self.epoch.block, end), self.epoch.stream, STRANDS
        )
        (<Walker>walker).announce()

    cdef void train_block(self, int64_t round, int lane) noexcept nogil:
        cdef PyObject **views = self.epoch.views[lane]
        cdef int matrix
        for matrix in range(MATRICES):
            if round != self.contested_round:
                self.find_contested(matrix, (<LaneView>views[matrix]).mark_words)
            (<LaneView>views[matrix]).start_copying(self.contested[matrix], self.slots[matrix])
        self.contested_round = round
        (<Walker>self.epoch.walkers[lane]).learn(self.epoch.rate_at(round))
        if lane == round // MEASURE_PERIOD % self.epoch.lanes and (
            round < MEASURE_PERIOD or round % MEASURE_PERIOD == 0
        ):
            self.epoch.curvatures.measure(<Walker>self.epoch.walkers[lane])
        for matrix in range(MATRICES):
            (<LaneView>views[matrix]).finish(self.epoch.lanes)

    cdef void find_contested(self, int matrix, int words) noexcept nogil:
        cdef uint64_t *twice = self.contested[matrix]
        cdef uint64_t *once = twice + words
        cdef const uint64_t *marks
        cdef int lane, at
        memset(twice, 0, 2 * words * sizeof(uint64_t))
        for lane in range(self.epoch.lanes):
            marks = self.epoch.notes[matrix][lane].marks
            for at in range(words):
                twice[at] |= once[at] & marks[at]
                once[at] |= marks[at]

    cdef int32_t link_copies(self, int matrix, int part, int64_t stride) noexcept nogil:
        """Gather the lanes' copies in a part by row, and count the rows."""
        cdef int32_t *slots = self.slots[matrix]
        cdef Link *links = self.links
        cdef Link *first
        cdef Notes notes
        cdef Entry entry
        cdef int32_t used = 0, rows = 0, lane, at
        for lane in range(self.epoch.lanes):
            notes = self.epoch.notes[matrix][lane]
            for at in range(notes.part_ends[part], notes.part_ends[part + 1]):
                entry = notes.entries[at]
                links[used] = Link(notes.copies + entry.slot * stride, entry.row, -1, used, 1)
                if slots[entry.row] < 0:
                    slots[entry.row] = self.firsts[rows] = used
                    rows += 1
                else:
                    first = &links[slots[entry.row]]
                    links[first.last].next = used
                    first.last, first.length = used, first.length + 1
                used += 1
        return rows

    cdef void merge_part(self, int matrix, int part, float effort) noexcept nogil:
        cdef Rows rows = self.epoch.matrices[matrix]
        cdef PyObject *curvature = <PyObject *>self.epoch.curvatures.outputs
        cdef int32_t count = self.link_copies(matrix, part, rows.stride), at, lane, link
        cdef const float *copies[MOST_LANES]
        cdef Link *first
        cdef float *row
        if matrix < INPUT_MATRICES:
            curvature = <PyObject *>self.epoch.curvatures.inputs
        for at in range(-AHEAD, count):
            if at + AHEAD < count:
                link = self.firsts[at + AHEAD]
                prefetch_row(rows.shared + self.links[link].row * rows.width, rows.width)
                while link >= 0:
                    prefetch_row(self.links[link].copy, rows.width)
                    link = self.links[link].next
            if at < 0:
                continue
            link = self.firsts[at]
            first = &self.links[link]
            row, self.slots[matrix][first.row] = rows.shared + first.row * rows.width, -1
            for lane in range(first.length):
                copies[lane], link = self.links[link].copy, self.links[link].next
            if first.length == 1:
                memcpy(row, first.copy, rows.width * sizeof(float))
            else:
                (<Curvature>curvature).merge_all(
                    row, copies, first.length, effort * self.epoch.pulls[matrix][first.row],
                    self.spare,
                )
