"""Learning planned examples, a step of a few tiles at a time. The backend does the arithmetic."""

cimport cython
from cpython.pycapsule cimport PyCapsule_GetPointer
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memcpy, memset

from fastw2v.kernel._chooser cimport CONCATENATE, EACH, Chooser
from fastw2v.kernel._planner cimport Example
from fastw2v.kernel._rows cimport row_at
from fastw2v.kernel._tile cimport (
    MAX_BLOCK_INPUTS,
    MAX_TILES,
    Backend,
    Likelihood,
    Step,
    Tile,
    scratch_floats,
)
from fastw2v.system._native cimport allocate, counter_read


@cython.final
cdef class Learner:
    """One worker's buffers. `limits` is a `TileLimits`, or None if any tile may be taken whole."""

    def __init__(self, Chooser chooser not None, network, limits):
        self.chooser, self.size = chooser, network.words.shape[1]
        self.backend = <const Backend *>PyCapsule_GetPointer(network.backend.table, "Backend")
        cdef bint has_locks = network.word_locks is not None or network.tag_locks is not None
        self.most_inputs, self.most_outputs = limits or (MAX_BLOCK_INPUTS, chooser.max_outputs)
        self.in_place = limits is None and chooser.combine != CONCATENATE and (
            not has_locks if chooser.learns else chooser.reads_tags
        )

        cdef int64_t width = network.mode.width, outputs = chooser.max_outputs, at
        memory = self.memory = []
        self.tiles[0], self.tiles[1] = chooser.new_tiles(), chooser.new_tiles()
        self.shares = <float *>allocate(memory, chooser.max_inputs, sizeof(float))
        self.joined = <float *>allocate(memory, width, sizeof(float))
        self.errors = <float **>allocate(memory, MAX_BLOCK_INPUTS, sizeof(float *))
        self.errors[0] = <float *>allocate(memory, MAX_BLOCK_INPUTS * width, sizeof(float))
        for at in range(1, MAX_BLOCK_INPUTS):
            self.errors[at] = self.errors[0] + at * width

        self.likelihood = Likelihood(0, 1)
        self.step.width, self.step.max_outputs = width, outputs
        self.step.outputs_learn = chooser.learns
        self.step.pooled = chooser.combine != EACH and chooser.combine != CONCATENATE
        self.step.scratch = <float *>allocate(memory, scratch_floats(width, outputs), sizeof(float))

    cdef bint learn(self, int32_t count, float rate, const int64_t *stop) noexcept nogil:
        """Learn the planner's examples, until `stop` is set. Returns false on divergence.

        Each step's tiles are chosen a step early, so that the backend can prefetch their rows.
        """
        cdef const Example *examples = self.chooser.planner.examples
        cdef Step *step = &self.step
        cdef Tile *upcoming = self.tiles[0]
        cdef int32_t chosen = 0
        cdef bint healthy
        if not count:
            return True
        self.chooser.locate_negatives()
        step.rate, step.tile_count = rate, 0
        while True:
            step.upcoming, step.upcoming_count = upcoming, min(count - chosen, <int>MAX_TILES)
            self.chooser.choose(examples + chosen, upcoming, step.upcoming_count)
            if self.in_place:
                healthy = self.backend.run(step)
            else:
                healthy = self.learn_apart(examples + chosen - step.tile_count)
            if not healthy or not step.upcoming_count or counter_read(stop):
                return healthy
            chosen += step.upcoming_count
            step.tiles, step.tile_count = upcoming, step.upcoming_count
            upcoming = self.tiles[upcoming == self.tiles[0]]

    cdef bint learn_apart(self, const Example *examples) noexcept nogil:
        """Learn the step's tiles one by one, where the backend cannot be left to it."""
        cdef Step single = self.step
        cdef int at
        single.tile_count = 1
        for at in range(self.step.tile_count):
            single.tiles, single.upcoming = self.step.tiles + at, self.step.upcoming + at
            single.upcoming_count = at < self.step.upcoming_count
            if not single.tiles.input_count:
                continue
            self.chooser.choose_shares(examples + at, self.shares)
            if not self.learn_in_slices(&single, examples + at):
                return False
        return True

    cdef bint learn_in_slices(self, Step *step, const Example *example) noexcept nogil:
        """Learn a step's one tile, a slice of its outputs at a time."""
        cdef Tile part = step.tiles[0]
        cdef int left = part.output_count
        cdef bint healthy = True
        step.tiles = &part
        while left and healthy:
            part.output_count = min(left, self.most_outputs)
            if self.chooser.combine == CONCATENATE:
                healthy = self.learn_concatenated(step, example)
            else:
                healthy = self.learn_by_shares(step)
            part.outputs += part.output_count
            part.signs += part.output_count
            left -= part.output_count
        return healthy

    cdef bint run_apart(self, Step *step, float **inputs, int input_count) noexcept nogil:
        """Run a step's one tile on these inputs, leaving their errors in `errors`."""
        cdef const Tile *chosen = step.tiles
        cdef Tile tile = chosen[0]
        tile.inputs, tile.input_count = inputs, input_count
        tile.sinks, tile.sink_count = self.errors, 1 if step.pooled else input_count
        memset(self.errors[0], 0, tile.sink_count * step.width * sizeof(float))
        step.tiles = &tile
        cdef bint healthy = self.backend.run(step)
        step.tiles, step.upcoming_count = chosen, 0
        return healthy

    cdef bint learn_by_shares(self, Step *step) noexcept nogil:
        """Give each input only its share of its error."""
        cdef const Tile *tile = step.tiles
        cdef int first = 0, at, count
        while first < tile.input_count:
            count = tile.input_count - first
            if not step.pooled:
                count = min(count, self.most_inputs)
            if not self.run_apart(step, tile.inputs + first, count):
                return False
            for at in range(count):
                if self.shares[first + at] != 0:
                    self.backend.add_scaled(
                        tile.inputs[first + at], self.errors[0 if step.pooled else at],
                        self.shares[first + at], self.size,
                    )
            first += count
        return True

    cdef bint learn_concatenated(self, Step *step, const Example *example) noexcept nogil:
        """Lay the inputs end to end as one row. Padding stands in where the text runs out."""
        cdef const Tile *tile = step.tiles
        cdef int size = self.size, slots = step.width // size, slot, source
        cdef float *padding = row_at(&self.chooser.padding.rows, 0)
        cdef float *row
        cdef float share
        for slot in range(slots):
            source = self.source_of(slot, tile, example)
            row = padding if source < 0 else tile.inputs[source]
            memcpy(self.joined + slot * size, row, size * sizeof(float))
        if not self.run_apart(step, &self.joined, 1):
            return False
        for slot in range(slots):
            source = self.source_of(slot, tile, example)
            row = padding if source < 0 else tile.inputs[source]
            share = step.outputs_learn if source < 0 else self.shares[source]
            if share != 0:
                self.backend.add_scaled(row, self.errors[0] + slot * size, share, size)
        return True

    cdef inline int source_of(
        self, int slot, const Tile *tile, const Example *example
    ) noexcept nogil:
        """Find the input that fills a slot of the concatenation, or -1 for padding."""
        cdef int window = self.chooser.planner.window
        cdef int middle = self.step.width // self.size - window
        cdef int tags = tile.input_count - example.before - example.after
        if slot < middle - window:
            return min(slot, tags - 1)  # An inferred document fills every tag's slot.
        if middle - example.before <= slot < middle + example.after:
            return tags + slot - (middle - example.before)
        return -1
