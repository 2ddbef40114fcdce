"""Choosing the rows of each example's tile. This is all that sets one mode apart from another."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint32_t
from libc.string cimport memcpy

from fastw2v.kernel._planner cimport CHUNK, Example, Planner
from fastw2v.kernel._rows cimport Rows, row_at
from fastw2v.kernel._tile cimport MAX_LANES, MAX_TILES, Tile
from fastw2v.system._native cimport allocate, prefetch

from fastw2v.kernel.huffman import MAX_DEPTH

cdef enum:
    # The nodes at the end of a path that are prefetched. A fixed number, which the CPU can predict,
    # is faster than leaving out those that are likely to be in the cache.
    COLD_LEVELS = 5
    MAX_WORD_LEAD = 16  # a row fetched much earlier than this would be evicted before its use
    SHORT_LIST = 6  # rows that copy_rows always copies
    PATH_BATCH = 2048  # nodes that a view is told of at a time

cdef const float *SIGN_OF_BRANCH = [1, -1]


@cython.final
cdef class Chooser:
    """Finds the rows for the examples of `planner`, in one worker's `views` of the matrices."""

    def __init__(self, Planner planner not None, network, views, bint learns):
        self.planner, self.text, self.learns = planner, planner.text, learns
        self.combine = network.mode.combine
        self.reads_words, self.reads_tags = network.mode.reads_words, network.mode.reads_tags
        self.words, self.tags, self.padding, self.sampled, self.nodes = views
        self.word_locks, self.tag_locks = network.word_locks, network.tag_locks
        self.has_tree = network.tree is not None and len(network.tree) > 1
        if self.has_tree:
            self.path_offsets, self.path_links = network.tree.paths

        self.max_inputs = 2 * <int64_t>planner.reach + max(self.text.most_tags, 1) + SHORT_LIST
        self.max_outputs = 1 + planner.negative + (MAX_DEPTH if self.has_tree else 0)
        cdef int64_t examples = min(<int64_t>CHUNK, self.text.tokens.shape[0]) + 1
        self.memory = []
        # An empty side of a ring is read too, and may lie beyond either end of the words.
        self.word_rows = row_list(self.memory, examples + 3 * self.max_inputs) + self.max_inputs
        self.negative_rows = row_list(self.memory, examples * planner.negative)

    cdef Tile *new_tiles(self) except NULL:
        """Allocate a step's tiles, with room for any example's rows."""
        cdef Tile *tiles = <Tile *>allocate(self.memory, MAX_TILES, sizeof(Tile))
        cdef int64_t signs = self.max_outputs + MAX_LANES
        cdef int at
        for at in range(MAX_TILES):
            tiles[at].inputs = tiles[at].sinks = row_list(self.memory, self.max_inputs)
            tiles[at].outputs = row_list(self.memory, self.max_outputs + 1)
            tiles[at].signs = <float *>allocate(self.memory, signs, sizeof(float))
            tiles[at].input_scale = tiles[at].sink_scale = 1
        return tiles

    cdef void locate_words(self) noexcept nogil:
        """Look up the words of a new plan, which each serve several examples.

        Other rows are looked up as they are chosen, so their views are only given notice.
        """
        cdef const Example *centres = self.planner.first_centre
        cdef int32_t at, count = self.planner.centre_count, only_row = 0
        cdef int64_t first, end
        if self.reads_words:
            self.words.locate(self.planner.words, self.planner.word_count, self.word_rows)
        if self.planner.negative:
            self.sampled.expect(self.planner.words + centres.centre, count)
        if self.has_tree and self.nodes.needs_notice:
            self.announce_paths()
        if self.combine == CONCATENATE:
            self.padding.expect(&only_row, 1)
        if self.reads_tags and self.tags.needs_notice:
            for at in range(count):
                if at and centres[at].sentence == centres[at - 1].sentence:
                    continue
                first = self.text.tag_offsets[centres[at].sentence]
                end = self.text.tag_offsets[centres[at].sentence + 1]
                if first < end:
                    self.tags.expect(&self.text.tag_rows[first], end - first)

    cdef void announce_paths(self) noexcept nogil:
        cdef int32_t nodes[PATH_BATCH]
        cdef int32_t at, word, count = 0
        cdef int64_t step
        for at in range(self.planner.centre_count):
            word = self.planner.first_centre[at].word
            for step in range(self.path_offsets[word], self.path_offsets[word + 1]):
                nodes[count] = self.path_links[step] >> 1
                count += 1
                if count == PATH_BATCH:
                    self.nodes.expect(nodes, count)
                    count = 0
        self.nodes.expect(nodes, count)

    cdef void locate_negatives(self) noexcept nogil:
        """Look up the negatives of a new ring."""
        self.sampled.locate(self.planner.negatives, self.planner.negative_count, self.negative_rows)

    cdef void choose(self, const Example *examples, Tile *tiles, int count) noexcept nogil:
        """Fill a tile for each example.

        Outputs are listed so that those which are likely to be in the cache come first. The rest,
        and after them the word at the window's leading edge, are the tile's cold rows.
        """
        cdef int at
        cdef Tile *tile
        for at in range(count):
            tiles[at].input_count = tiles[at].output_count = tiles[at].first_cold = 0
        if self.reads_tags:
            self.add_tags(examples, tiles, count)
        if self.reads_words:
            self.add_windows(examples, tiles, count)
        if self.has_tree:
            self.add_paths(examples, tiles, count)
        if self.planner.negative:
            self.add_negatives(examples, tiles, count)

        cdef int32_t lead = min(self.planner.reach, <int32_t>MAX_WORD_LEAD)
        cdef int32_t last_word = self.planner.word_count - 1
        for at in range(count):
            tile = &tiles[at]
            tile.sink_count = 1 if self.document else tile.input_count
            # As in word2vec.c and gensim. Neither is the exact gradient, but rates carry over.
            if self.combine == MEAN:
                tile.input_scale = <float>1 / max(tile.input_count, 1)
            elif self.combine == SUM:
                tile.sink_scale = <float>1 / max(tile.input_count, 1)
            tile.cold_end = tile.output_count + self.reads_words
            if self.reads_words:
                tile.outputs[tile.output_count] = self.word_rows[
                    min(examples[at].centre + lead, last_word)
                ]

    cdef void add_tags(self, const Example *examples, Tile *tiles, int count) noexcept nogil:
        cdef int64_t first, end, tag
        cdef int at
        for at in range(count):
            if self.document:
                tiles[at].inputs[0], tiles[at].input_count = self.document, 1
                continue
            first, end = self.planner.tags_of(examples + at)
            tiles[at].input_count = end - first
            for tag in range(tiles[at].input_count):
                tiles[at].inputs[tag] = row_at(&self.tags.rows, self.text.tag_rows[first + tag])

    cdef void add_windows(self, const Example *examples, Tile *tiles, int count) noexcept nogil:
        cdef float **left = self.word_rows - self.planner.gap
        cdef float **right = self.word_rows + self.planner.gap + 1
        cdef float **inputs
        cdef Example example
        cdef int at
        for at in range(count):
            example, inputs = examples[at], tiles[at].inputs + tiles[at].input_count
            tiles[at].input_count += example.before + example.after
            copy_rows(inputs, left + example.centre - example.before, example.before)
            copy_rows(inputs + example.before, right + example.centre, example.after)

    cdef void add_paths(self, const Example *examples, Tile *tiles, int count) noexcept nogil:
        """List the nodes above each centre word, from the root down."""
        cdef const int64_t *offsets = &self.path_offsets[0]
        cdef const uint32_t *links = &self.path_links[0]
        cdef const uint32_t *path
        cdef Rows rows = self.nodes.rows
        cdef float **outputs
        cdef float *signs
        cdef int64_t level, depth
        cdef int32_t word
        cdef int at
        # A path is found in two dependent reads, and each is asked for a step ahead.
        for at in range(count):
            word = examples[at + MAX_TILES].word
            prefetch(links + offsets[word])
            prefetch(links + offsets[word + 1])
            prefetch(offsets + examples[at + 2 * MAX_TILES].word)
        for at in range(count):
            word, outputs, signs = examples[at].word, tiles[at].outputs, tiles[at].signs
            path, depth = links + offsets[word], offsets[word + 1] - offsets[word]
            tiles[at].output_count, tiles[at].first_cold = depth, max(depth - <int>COLD_LEVELS, 0)
            for level in range(depth):
                outputs[level] = row_at(&rows, path[level] >> 1)
                signs[level] = SIGN_OF_BRANCH[path[level] & 1]

    cdef void add_negatives(self, const Example *examples, Tile *tiles, int count) noexcept nogil:
        """List each example's negatives, and then its centre word."""
        cdef int64_t negative = self.planner.negative, drawn
        cdef Rows rows = self.sampled.rows
        cdef const Example *example
        cdef float **negatives
        cdef float **outputs
        cdef float *signs
        cdef float *target
        cdef int at
        for at in range(count):
            example = &examples[at]
            negatives = self.negative_rows + example.first_negative
            outputs = tiles[at].outputs + tiles[at].output_count
            signs = tiles[at].signs + tiles[at].output_count
            target = row_at(&rows, example.word)
            for drawn in range(negative):
                outputs[drawn] = negatives[drawn]
                signs[drawn] = -1 if negatives[drawn] != target else 0
            outputs[negative], signs[negative] = target, 1
            tiles[at].output_count += negative + 1
            if not self.has_tree:
                tiles[at].first_cold = example.known_negatives

    cdef void choose_shares(self, const Example *example, float *shares) noexcept nogil:
        """List how much of its error each input takes: its lock, or none if it is frozen."""
        cdef int64_t first, end, at, gap = self.planner.gap
        if self.document:
            shares[0] = 1
            shares += 1
        elif self.reads_tags:
            first, end = self.planner.tags_of(example)
            for at in range(first, end):
                shares[0] = 1 if self.tag_locks is None else self.tag_locks[self.text.tag_rows[at]]
                shares += 1
        if not self.reads_words:
            return
        for at in range(-example.before, example.after):
            if not self.learns or self.word_locks is None:
                shares[0] = self.learns
            else:
                shares[0] = self.word_locks[self.planner.words[
                    example.centre + (at - gap if at < 0 else at + gap + 1)
                ]]
            shares += 1


cdef float **row_list(list memory, int64_t length) except NULL:
    return <float **>allocate(memory, length, sizeof(float *))


cdef inline void copy_rows(float **to, float **rows, int count) noexcept nogil:
    # A copy of fixed length has no branch on the window's size, which is random.
    memcpy(to, rows, SHORT_LIST * sizeof(float *))
    if count > SHORT_LIST:
        memcpy(to, rows, count * sizeof(float *))
