"""Learning planned examples. A mode only chooses rows; the backend's tile does the arithmetic."""

cimport cython
from cpython.pycapsule cimport PyCapsule_GetPointer
from libc.stdint cimport int32_t, int64_t, uint32_t
from libc.string cimport memcpy, memset

from fastw2v.training._buffers cimport allocate
from fastw2v.training._examples cimport CHUNK, LOOKAHEAD, Example, Planner, Text
from fastw2v.training._table cimport Rows, Table, row_at
from fastw2v.training._tile cimport (
    MAX_BLOCK_INPUTS,
    MAX_TILES,
    Backend,
    Likelihood,
    Tile,
    counter_read,
    prefetch,
    scratch_floats,
)

from fastw2v.training.huffman import MAX_DEPTH

cdef enum:  # network.Combine
    EACH, MEAN, SUM, CONCATENATE

cdef enum:
    CACHED_DEPTH = 7  # the tree's first levels are in the cache without being asked for
    MAX_WORD_LEAD = 16  # a row fetched much earlier than this would be evicted before its use
    SHORT_LIST = 8  # rows that copy_rows always copies


@cython.final
cdef class Learner:
    """One worker's rows and buffers. `network` has been checked by network.py."""

    def __init__(self, Text text not None, network, bint learns, factors):
        self.text, self.planner, self.learns = text, Planner(text, network), learns
        self.backend = <const Backend *>PyCapsule_GetPointer(network.backend.table, "Backend")
        self.combine, self.size = network.combine, network.words.shape[1]
        self.reads_words, self.reads_tags = network.reads_words, network.reads_tags
        self.words = Table(network.words, factors.words)
        self.tags = Table(network.tags)
        self.sampled = Table(network.sampled, factors.sampled)
        self.nodes = Table(network.nodes, factors.nodes)
        self.word_locks, self.tag_locks = network.word_locks, network.tag_locks
        self.padding = network.padding if learns else network.padding.copy()
        self.has_tree = network.tree is not None and len(network.tree) > 1
        if self.has_tree:
            self.path_offsets, self.path_links = network.tree.paths
        self.in_place = self.combine != CONCATENATE and (
            network.word_locks is None and network.tag_locks is None if learns else self.reads_tags
        )

        cdef int64_t width = network.width, reach = self.planner.reach, at
        cdef int64_t inputs = 2 * reach + max(text.most_tags, 1) + SHORT_LIST
        cdef int64_t outputs = 1 + network.negative + (MAX_DEPTH if self.has_tree else 0)
        cdef int64_t examples = min(<int64_t>CHUNK, text.tokens.shape[0]) + 1
        memory = self.memory = []
        self.word_rows = <float **>allocate(memory, examples + inputs, sizeof(float *))
        cdef int64_t negatives = examples * network.negative
        self.negative_rows = <float **>allocate(memory, negatives, sizeof(float *))
        self.shares = <float *>allocate(memory, inputs, sizeof(float))
        self.joined = <float *>allocate(memory, width, sizeof(float))
        self.errors = <float **>allocate(memory, MAX_BLOCK_INPUTS, sizeof(float *))
        self.errors[0] = <float *>allocate(memory, MAX_BLOCK_INPUTS * width, sizeof(float))
        for at in range(1, MAX_BLOCK_INPUTS):
            self.errors[at] = self.errors[0] + at * width
        for at in range(MAX_TILES):
            self.step.tiles[at].inputs = <float **>allocate(memory, inputs, sizeof(float *))
            self.step.tiles[at].sinks = self.step.tiles[at].inputs
            self.step.tiles[at].outputs = <float **>allocate(memory, outputs, sizeof(float *))
            self.step.tiles[at].signs = <float *>allocate(memory, outputs, sizeof(float))

        self.likelihood = Likelihood(0, 1)
        self.step.width, self.step.max_outputs, self.step.outputs_learn = width, outputs, learns
        self.step.pooled = self.combine == MEAN or self.combine == SUM
        self.step.upcoming = <float **>allocate(memory, MAX_TILES * (outputs + 1), sizeof(float *))
        self.step.scratch = <float *>allocate(memory, scratch_floats(width, outputs), sizeof(float))

    cdef bint learn(self, int32_t count, float rate, const int64_t *stop) noexcept nogil:
        """Learn the planner's examples, until `stop` is set. Returns false on divergence."""
        cdef const Example *example
        cdef Tile *tile
        cdef int at
        cdef bint healthy = True
        if not count:
            return True
        self.step.rate = rate
        if self.reads_words:
            locate(self.word_rows, self.words.rows, self.planner.words, self.planner.word_count)
        locate(
            self.negative_rows, self.sampled.rows,
            self.planner.negatives, self.planner.negative_count,
        )

        for at in range(count):
            example, tile = &self.planner.examples[at], &self.step.tiles[self.step.tile_count]
            self.choose_inputs(example, tile)
            self.choose_outputs(example, tile)
            if tile.input_count == 0 or tile.output_count == 0:
                continue
            self.choose_upcoming(example + LOOKAHEAD)
            self.step.tile_count += 1
            if self.in_place:
                if self.step.tile_count < MAX_TILES:
                    continue
                healthy = self.run()
            else:
                self.choose_shares(example)
                if self.combine == CONCATENATE:
                    healthy = self.learn_concatenated(example)
                else:
                    healthy = self.learn_by_shares()
            if not healthy or counter_read(stop):
                break
        return healthy and self.run()

    cdef inline void choose_inputs(self, const Example *example, Tile *tile) noexcept nogil:
        """List the document's tags, then the window's words."""
        cdef float **inputs = tile.inputs
        cdef float **centre = self.word_rows + example.centre
        cdef int64_t at
        cdef int count = 0
        if self.document:
            inputs[0] = self.document
            count = 1
        elif self.reads_tags:
            for at in range(
                self.text.tag_offsets[example.sentence], self.text.tag_offsets[example.sentence + 1]
            ):
                inputs[count] = row_at(&self.tags.rows, self.text.tag_rows[at])
                count += 1
        if self.reads_words:
            copy_rows(inputs + count, centre - example.before, example.before)
            copy_rows(inputs + count + example.before, centre + 1, example.after)
            count += example.before + example.after
        tile.input_count = count
        tile.sink_count = 1 if self.document else count
        # As in word2vec.c and gensim. Neither is the exact gradient, but rates carry over.
        if self.combine == MEAN:
            tile.input_scale, tile.sink_scale = <float>1 / max(count, 1), 1
        elif self.combine == SUM:
            tile.input_scale, tile.sink_scale = 1, <float>1 / max(count, 1)

    cdef void choose_shares(self, const Example *example) noexcept nogil:
        """List how much of its error each input takes: its lock, or none if it is frozen."""
        cdef float *share = self.shares
        cdef int64_t at
        if self.document:
            share[0] = 1
            share += 1
        elif self.reads_tags:
            for at in range(
                self.text.tag_offsets[example.sentence], self.text.tag_offsets[example.sentence + 1]
            ):
                share[0] = 1 if self.tag_locks is None else self.tag_locks[self.text.tag_rows[at]]
                share += 1
        if not self.reads_words:
            return
        for at in range(example.centre - example.before, example.centre + example.after + 1):
            if at == example.centre:
                continue
            if not self.learns or self.word_locks is None:
                share[0] = self.learns
            else:
                share[0] = self.word_locks[self.planner.words[at]]
            share += 1

    cdef inline void choose_outputs(self, const Example *example, Tile *tile) noexcept nogil:
        """List the centre word's path in the tree, then the word itself and its negatives."""
        cdef int32_t word = example.word, negative = self.planner.negative
        cdef float **negatives = self.negative_rows + example.first_negative
        cdef float *target
        cdef float **outputs = tile.outputs
        cdef float *signs = tile.signs
        cdef Rows rows
        cdef int64_t at
        cdef uint32_t link
        cdef int count = 0
        if self.has_tree:
            rows = self.nodes.rows
            for at in range(self.path_offsets[word], self.path_offsets[word + 1]):
                link = self.path_links[at]
                outputs[count] = row_at(&rows, link >> 1)
                signs[count] = 1 - 2 * <int>(link & 1)
                count += 1
        if negative:
            target = row_at(&self.sampled.rows, word)
            outputs[count], signs[count] = target, 1
            for at in range(negative):
                outputs[count + 1 + at] = negatives[at]
                signs[count + 1 + at] = -1 if negatives[at] != target else 0
            count += 1 + negative
        tile.output_count = count

    cdef inline void choose_upcoming(self, const Example *example) noexcept nogil:
        """List the rows that `example` needs and that the example before it does not."""
        cdef int32_t word = example.word, negative = self.planner.negative
        cdef float **upcoming = self.step.upcoming
        cdef int64_t at
        cdef int count = self.step.upcoming_count
        if negative:
            upcoming[count] = row_at(&self.sampled.rows, word)
            count += 1
            for at in range((example - 1).first_negative, example.first_negative):
                upcoming[count] = self.negative_rows[at + negative]
                count += 1
        if self.has_tree:
            for at in range(self.path_offsets[word] + CACHED_DEPTH, self.path_offsets[word + 1]):
                upcoming[count] = row_at(&self.nodes.rows, self.path_links[at] >> 1)
                count += 1
            # A path is found in two dependent reads, and each is asked for a stage ahead.
            word = example[LOOKAHEAD].word
            prefetch(&self.path_links[0] + self.path_offsets[word])
            prefetch(&self.path_links[0] + self.path_offsets[word + 1])
            prefetch(&self.path_offsets[example[2 * LOOKAHEAD].word])
        if self.reads_words:
            at = example.centre + min(self.planner.reach, <int32_t>MAX_WORD_LEAD)
            upcoming[count] = self.word_rows[min(at, self.planner.word_count - 1)]
            count += 1
        self.step.upcoming_count = count

    cdef inline bint run(self) noexcept nogil:
        """Hand the waiting tiles to the backend."""
        cdef bint healthy = self.backend.run(&self.step)
        self.step.tile_count = self.step.upcoming_count = 0
        return healthy

    cdef bint run_apart(self, float **inputs, int input_count) noexcept nogil:
        """Run the one waiting tile on these inputs, leaving their errors in `errors`."""
        cdef Tile *tile = &self.step.tiles[0]
        cdef Tile chosen = tile[0]
        tile.inputs, tile.input_count = inputs, input_count
        tile.sinks, tile.sink_count = self.errors, 1 if self.step.pooled else input_count
        memset(self.errors[0], 0, tile.sink_count * self.step.width * sizeof(float))
        self.step.tile_count = 1
        cdef bint healthy = self.run()
        tile[0] = chosen
        return healthy

    cdef bint learn_by_shares(self) noexcept nogil:
        """Give each input only its share of its error."""
        cdef const Tile *tile = &self.step.tiles[0]
        cdef bint pooled = self.step.pooled
        cdef int first = 0, at, count
        while first < tile.input_count:
            count = tile.input_count - first
            if not pooled:
                count = min(count, <int>MAX_BLOCK_INPUTS)
            if not self.run_apart(tile.inputs + first, count):
                return False
            for at in range(count):
                if self.shares[first + at] != 0:
                    self.backend.add_scaled(
                        tile.inputs[first + at], self.errors[0 if pooled else at],
                        self.shares[first + at], self.size,
                    )
            first += count
        return True

    cdef bint learn_concatenated(self, const Example *example) noexcept nogil:
        """Lay the inputs end to end as one row. Padding stands in where the text runs out."""
        cdef const Tile *tile = &self.step.tiles[0]
        cdef int size = self.size, slots = self.step.width // size, slot, source
        cdef float *padding = &self.padding[0, 0]
        cdef float *row
        cdef float share
        for slot in range(slots):
            source = self.source_of(slot, example)
            row = padding if source < 0 else tile.inputs[source]
            memcpy(self.joined + slot * size, row, size * sizeof(float))
        if not self.run_apart(&self.joined, 1):
            return False
        for slot in range(slots):
            source = self.source_of(slot, example)
            row = padding if source < 0 else tile.inputs[source]
            share = self.learns if source < 0 else self.shares[source]
            if share != 0:
                self.backend.add_scaled(row, self.errors[0] + slot * size, share, size)
        return True

    cdef inline int source_of(self, int slot, const Example *example) noexcept nogil:
        """Find the input that fills a slot of the concatenation, or -1 for padding."""
        cdef int window = self.planner.window, middle = self.step.width // self.size - window
        cdef int tags = self.step.tiles[0].input_count - example.before - example.after
        if slot < middle - window:
            return min(slot, tags - 1)  # An inferred document fills every tag's slot.
        if middle - example.before <= slot < middle + example.after:
            return tags + slot - (middle - example.before)
        return -1


cdef void locate(float **addresses, Rows rows, const int32_t *numbers, int count) noexcept nogil:
    cdef int at
    for at in range(count):
        addresses[at] = row_at(&rows, numbers[at])


cdef inline void copy_rows(float **to, float **rows, int count) noexcept nogil:
    # A copy of fixed length has no branch on the window's size, which is random.
    memcpy(to, rows, SHORT_LIST * sizeof(float *))
    if count > SHORT_LIST:
        memcpy(to, rows, count * sizeof(float *))
