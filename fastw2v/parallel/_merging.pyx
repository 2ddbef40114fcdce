"""The rule by which changes to copies of a row are combined, for threads, rounds and MPI alike.

Training pulls a row the share k / (1 + k) of the way to its resting point, where k is the rate,
times the row's visits, times the curvature of the loss. If n workers each do so on a copy, their
sum overshoots once k is large, and their mean learns n times too slowly while k is small. So the
changes are added, and scaled down only as far as keeps the row from passing its resting point.
Scaling them further is not safe: rows on the other side grow to make up for it, until they drown
what they know.

One factor cannot serve a whole row. The loss curves steeply along the axis that the rows on the
other side of its pairs share, and some fifty times less across it. So there is a factor for each. A
row may have steep directions of its own as well. They show as changes that repeat each other, where
those of noise are at right angles. So the sum is also held to about the length that noise would
have.
"""

cimport cython
from cpython.pycapsule cimport PyCapsule_GetPointer
from libc.math cimport sqrtf
from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memcpy, memset

from fastw2v.kernel._chooser cimport EACH
from fastw2v.kernel._tile cimport Tile
from fastw2v.system._native cimport allocate

import numpy as np

cdef enum:
    SAMPLES = 32  # examples from which the curvatures are measured

# The sum of the changes may be this much longer, squared, than if they were at right angles.
cdef float SLACK = 1.5
# The steepest directions across the axis have about this many times the measured curvature.
cdef float SPREAD = 2
# Changes that arrive one by one are stale, and overshoot sooner, so their overlap counts for more.
cdef float STALENESS = 1.5
# How many measurements the axis, and how many merges a row's agreement, are averaged over.
cdef float AXIS_MEMORY = 3, AGREEMENT_MEMORY = 8


cdef inline float scale(float k, float workers) noexcept nogil:
    return (1 + k) / (workers * k) if workers * k > 1 + k else 1


@cython.final
cdef class Curvature:
    """How the loss curves for the rows on one side, as the second moment of those on the other."""

    def __init__(self, int width, backend):
        self.backend = <const Backend *>PyCapsule_GetPointer(backend.table, "Backend")
        self.width, self.memory = width, np.zeros((SAMPLES + 2, width), np.float32)
        self.axis, self.samples = &self.memory[0, 0], &self.memory[2, 0]

    cdef void fit(self, int count, float crowd) noexcept nogil:
        """Turn the axis towards `count` new samples, and measure them along it and across it.

        `crowd` is how many rows move together, as those of a pool do.
        """
        cdef int width = self.width, at, turn
        cdef float *turned = self.axis + width
        cdef float *sample
        cdef float length, along = 0, square = 0, overlap = 0
        if not count:
            return
        # Steps of the power method. A new axis needs a few, and an old one averages out the noise.
        for turn in range(1 if self.along else 4):
            if not self.along and not turn:
                memcpy(self.axis, self.samples, width * sizeof(float))
            memset(turned, 0, width * sizeof(float))
            length = AXIS_MEMORY * self.along * count / crowd
            self.backend.add_scaled(turned, self.axis, length, width)
            for at in range(count):
                sample = self.samples + at * width
                length = self.backend.dot(sample, self.axis, width)
                self.backend.add_scaled(turned, sample, length, width)
            length = sqrtf(self.backend.dot(turned, turned, width))
            memset(self.axis, 0, width * sizeof(float))
            if length > 1e-18:
                self.backend.add_scaled(self.axis, turned, 1 / length, width)
        for at in range(count):
            sample = self.samples + at * width
            length = self.backend.dot(sample, self.axis, width)
            self.backend.add_scaled(sample, self.axis, -length, width)
            along += length * length
            square += self.backend.dot(sample, sample, width)
            if at:
                length = self.backend.dot(sample, sample - width, width)
                overlap += length * length
        # The mean of the other eigenvalues, each weighed by its own size.
        self.along, self.across = crowd * along / count, overlap / square if square else 0

    cdef inline (float, float) factors(
        self, float pull, float workers, Agreement seen
    ) noexcept nogil:
        """Give the scales along the axis and across it. `pull` is k without the curvature."""
        cdef float steep = scale(pull * self.along, workers)
        cdef float flat = scale(SPREAD * pull * self.across, workers)
        if seen.own > 0 and SLACK * seen.own < flat * (seen.own + seen.overlap):
            flat = max(SLACK * seen.own / (seen.own + seen.overlap), 1 / workers)
        return min(steep, flat), flat

    cdef void merge_one(
        self, float *row, const float *base, const float *copy, float pull, float workers,
        Agreement *history,
    ) noexcept nogil:
        """Add one worker's change, from `base` to `copy`, to a row that others change at any time.

        A single overlap is mostly noise, so the worker's `history` of the row averages a few.
        """
        cdef float steep, flat
        steep, flat = self.factors(pull, workers, history[0])
        cdef Agreement seen
        seen = self.backend.merge(row, base, copy, self.axis, steep, flat, self.width)
        history.own += (seen.own - history.own) / AGREEMENT_MEMORY
        # The others' changes were scaled about as this one was.
        history.overlap += (STALENESS * seen.overlap / flat - history.overlap) / AGREEMENT_MEMORY

    cdef void merge_all(
        self, float *row, const float **copies, int workers, float pull, float *spare
    ) noexcept nogil:
        """Add to a row the changes of all its `copies` at once, with the help of a `spare` row."""
        cdef Agreement seen, total = Agreement(0, 0)
        cdef float steep, flat
        cdef int worker
        memcpy(spare, row, self.width * sizeof(float))
        for worker in range(workers):
            seen = self.backend.merge(row, spare, copies[worker], self.axis, 1, 1, self.width)
            total.own += seen.own
            total.overlap += 2 * seen.overlap  # with the earlier changes, and theirs with this one
        steep, flat = self.factors(pull, workers, total)
        if steep < 1:
            self.backend.merge(row, spare, row, self.axis, steep - 1, flat - 1, self.width)

    def merge_changes(self, const float[:, :, ::1] changes, const float[::1] pulls):
        """Combine `changes[worker, row]`, of which those that are zero took no part."""
        if changes.shape[2] != self.width or pulls.shape[0] != changes.shape[1]:
            raise ValueError("the changes do not fit their pulls or the rows")
        merged, memory = np.zeros((changes.shape[1] + 1, self.width), np.float32), []
        cdef float[:, ::1] totals = merged
        cdef const float **copies
        copies = <const float **>allocate(memory, changes.shape[0], sizeof(float *))
        cdef Py_ssize_t row, worker, count = changes.shape[1]
        cdef int workers
        with nogil:
            for row in range(count):
                workers = 0
                for worker in range(changes.shape[0]):
                    copies[workers] = &changes[worker, row, 0]
                    workers += self.backend.dot(copies[workers], copies[workers], self.width) != 0
                if workers:
                    self.merge_all(&totals[row, 0], copies, workers, pulls[row], &totals[count, 0])
        return merged[:count]


@cython.final
cdef class Curvatures:
    """The curvature for a network's input rows, and for its output rows."""

    def __init__(self, network):
        self.inputs = Curvature(network.words.shape[1], network.backend)
        self.outputs = Curvature(network.mode.width, network.backend)

    def sample(self, Walker walker not None, int64_t start, uint64_t stream):
        """Measure the rows of a few examples from `start` on, without training them."""
        cdef int64_t end = min(start + 8 * SAMPLES, walker.text.tokens.shape[0])
        walker.planner.plan(min(max(start, 0), end), end, stream, 1)
        if walker.planner.ring_count:
            walker.chooser.locate_words()
            walker.planner.plan_ring(0)
            walker.chooser.locate_negatives()
            self.measure(walker)

    cdef void measure(self, Walker walker) noexcept nogil:
        """Sample the rows of the examples that a walker has just trained."""
        cdef int size = self.inputs.width, width = self.outputs.width, taken = 0, at, slot, row
        cdef int32_t count = walker.planner.example_count
        cdef bint pooled = walker.chooser.combine != EACH
        cdef Tile *tile = walker.learner.tiles[0]
        cdef float *sample
        cdef const Backend *backend = self.outputs.backend
        cdef float pooled_rows = 0
        for at in range(min(count, <int>SAMPLES)):
            walker.chooser.choose(walker.planner.examples + at * max(count // SAMPLES, 1), tile, 1)
            if not (tile.input_count and tile.output_count):
                continue
            sample = self.outputs.samples + taken * width
            memset(sample, 0, width * sizeof(float))
            if pooled and width == size:
                for row in range(tile.input_count):
                    backend.add_scaled(sample, tile.inputs[row], tile.input_scale, size)
            else:  # One input or, as near as need be, a concatenation.
                for slot in range(width // size):
                    row = (slot if pooled else at) % tile.input_count
                    memcpy(sample + slot * size, tile.inputs[row], size * sizeof(float))
            sample = tile.outputs[at % tile.output_count] + at % (width // size) * size
            memcpy(self.inputs.samples + taken * size, sample, size * sizeof(float))
            pooled_rows += tile.input_count if pooled else 1
            taken += 1
        self.outputs.fit(taken, 1)
        # Along the axis, all the rows of a pool move together.
        self.inputs.fit(taken, pooled_rows / max(taken, 1))
