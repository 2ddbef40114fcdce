"""Making a chunk of text into training examples: subsampling, windows and negatives.

A whole chunk is planned before any of it is learned, so that rows can be prefetched.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from fastw2v.training._buffers cimport allocate
from fastw2v.training._random cimport AliasEntry, alias_draw, alias_slot, random_below, random_bits
from fastw2v.training._tile cimport prefetch

cdef enum:  # The tables are too large to stay in the cache, so their entries are asked for early.
    DRAW_LEAD = 24
    TOKEN_LEAD = 32

CHUNK_TOKENS = CHUNK


cdef int64_t widest_gap(const int64_t[::1] offsets) noexcept:
    cdef int64_t at, widest = 0
    for at in range(offsets.shape[0] - 1):
        widest = max(widest, offsets[at + 1] - offsets[at])
    return widest


@cython.final
cdef class Text:
    """Encoded sentences, with the rows that their words and tags train.

    `word_rows` maps a token to its row, or to -1. `origin` is the position of the first token in
    the whole epoch, for text that arrives in pieces.
    """

    def __init__(self, tokens, offsets, word_rows, tag_rows=None, tag_offsets=None, origin=0):
        self.tokens, self.offsets, self.word_rows = tokens, offsets, word_rows
        self.tag_rows, self.tag_offsets, self.origin = tag_rows, tag_offsets, origin
        self.longest_sentence = widest_gap(self.offsets)
        self.most_tags = 0 if tag_offsets is None else widest_gap(self.tag_offsets)
        self.words_needed = word_rows.max(initial=-1) + 1
        self.tags_needed = 0 if tag_rows is None else tag_rows.max(initial=-1) + 1

    cdef int64_t sentence_at(self, int64_t position) noexcept nogil:
        cdef int64_t low = 0, high = self.offsets.shape[0] - 1, middle
        while high - low > 1:
            middle = (low + high) // 2
            if self.offsets[middle] <= position:
                low = middle
            else:
                high = middle
        return low


@cython.final
cdef class Planner:
    """Plans one chunk at a time, in buffers of its own."""

    def __init__(self, Text text not None, network):
        if text.words_needed > len(network.words) or text.tags_needed > len(network.tags):
            raise ValueError("the model has keys without vectors, or lost some during training")
        self.text, self.keep = text, network.sampler.keep
        self.alias = network.sampler.alias if network.negative else None
        self.window, self.shrink, self.negative = network.window, network.shrink, network.negative
        self.origin = text.origin
        self.reach = min(self.window, text.longest_sentence)
        self.memory = []
        cdef int64_t steps = min(<int64_t>CHUNK, text.tokens.shape[0]) + 2 * LOOKAHEAD + 1
        cdef int64_t words = steps + 2 * <int64_t>self.reach
        self.words = <int32_t *>allocate(self.memory, words, sizeof(int32_t))
        self.in_order = <Example *>allocate(self.memory, words, sizeof(Example))
        self.examples = <Example *>allocate(self.memory, steps, sizeof(Example))
        self.negatives = <int32_t *>allocate(self.memory, steps * self.negative, sizeof(int32_t))

    cdef int32_t plan(
        self, int64_t start, int64_t end, uint64_t stream, int lanes
    ) noexcept nogil:
        """Plan the tokens from `start` to `end`, and return the number of examples."""
        cdef int64_t chunk_start = start, sentence, sentence_end
        cdef int32_t lead = 0, trail = 0, count
        self.stream = stream
        while start < end and not self.survives(start):
            start += 1
        if start == end:
            return 0

        # A chunk may cut a sentence. The words beyond the cut still serve as context.
        sentence = self.text.sentence_at(start)
        while lead < self.reach and start > self.text.offsets[sentence]:
            start -= 1
            lead += self.survives(start)
        sentence_end = self.text.offsets[self.text.sentence_at(end - 1) + 1]
        while trail < self.reach and end < sentence_end:
            trail += self.survives(end)
            end += 1

        self.word_count = 0
        while start < end:
            sentence_end = min(end, self.text.offsets[sentence + 1])
            self.add_sentence(start, sentence_end, sentence)
            start = sentence_end
            sentence += 1

        count = self.word_count - lead - trail
        # Windows that overlap must not share negatives: it costs much of the analogy accuracy.
        self.interleave(self.in_order + lead, count, lanes if count >= 32 * lanes else 1)
        self.draw_negatives(count, random_bits(~stream, self.origin + chunk_start))
        return count

    cdef bint survives(self, int64_t position) noexcept nogil:
        cdef int32_t row = self.text.word_rows[self.text.tokens[position]]
        cdef uint64_t bits = random_bits(self.stream, self.origin + position)
        return is_kept(row, &self.keep[0], self.keep.shape[0] - 1, bits)

    cdef void add_sentence(self, int64_t start, int64_t end, int64_t sentence) noexcept nogil:
        """Drop unknown and subsampled words, then cut a window around each that is left."""
        cdef int32_t first = self.word_count, count = first, row, at
        cdef int64_t position, origin = self.origin
        cdef uint64_t bits, stream = self.stream
        cdef uint32_t window = self.window, shrinkage = window if self.shrink else 0
        cdef const uint32_t *keep = &self.keep[0]
        cdef uint32_t last_keep = self.keep.shape[0] - 1
        cdef const int32_t *tokens = &self.text.tokens[0]
        cdef const int32_t *word_rows = &self.text.word_rows[0]
        cdef int64_t last = self.text.tokens.shape[0] - 1
        cdef Example *example
        for position in range(start, end):
            prefetch(word_rows + tokens[min(position + TOKEN_LEAD, last)])
            row = word_rows[tokens[position]]
            bits = random_bits(stream, origin + position)
            # Written always and kept by counting, since the CPU cannot predict which survive.
            self.words[count] = row
            self.in_order[count].before = window - random_below(<uint32_t>bits, shrinkage)
            count += is_kept(row, keep, last_keep, bits)
        for at in range(first, count):
            example = &self.in_order[at]
            example.centre = at
            example.after = min(example.before, count - 1 - at)
            example.before = min(example.before, at - first)
            example.sentence = sentence
        self.word_count = count

    cdef void interleave(self, const Example *examples, int32_t count, int lanes) noexcept nogil:
        """Take examples from `lanes` distant stretches in turn, sliding along the negatives.

        Each negative then serves `lanes` steps in a row, one in each stretch, and is fetched from
        memory once. Every example still gets independent draws from the right distribution.
        """
        cdef int32_t lane, step, taken = 0
        for lane in range(lanes):
            step = lane
            while step < count:
                self.examples[step] = examples[taken]
                taken += 1
                step += lanes
        for step in range(count, count + 2 * LOOKAHEAD):
            self.examples[step] = self.examples[count - 1]
        for step in range(count + 2 * LOOKAHEAD):
            self.examples[step].first_negative = <uint32_t>(step * self.negative) // lanes

    cdef void draw_negatives(self, int32_t count, uint64_t stream) noexcept nogil:
        if not self.negative:
            return
        cdef const AliasEntry *table = <const AliasEntry *>&self.alias[0, 0]
        cdef uint32_t size = self.alias.shape[0]
        cdef int32_t at, draws = self.examples[count + 2 * LOOKAHEAD - 1].first_negative
        cdef int32_t *negatives = self.negatives
        for at in range(draws + self.negative):
            prefetch(table + alias_slot(size, random_bits(stream, at + DRAW_LEAD)))
            negatives[at] = alias_draw(table, size, random_bits(stream, at))

    def describe(self, int64_t start, int64_t end, uint64_t stream, int lanes=LANES):
        """List (sentence, centre, left context, right context, negatives) in training order."""
        if not 0 <= start <= end <= min(start + CHUNK, self.text.tokens.shape[0]) or lanes < 1:
            raise ValueError("not a chunk of this text")
        cdef int32_t count = self.plan(start, end, stream, lanes)
        cdef Example e
        return [
            (
                e.sentence,
                self.words[e.centre],
                as_list(self.words + e.centre - e.before, e.before),
                as_list(self.words + e.centre + 1, e.after),
                as_list(self.negatives + e.first_negative, self.negative),
            )
            for e in self.examples[:count]
        ]


cdef inline bint is_kept(
    int32_t row, const uint32_t *keep, uint32_t last_keep, uint64_t bits
) noexcept nogil:
    return (row >= 0) & ((bits >> 32) <= keep[min(<uint32_t>row, last_keep)])


cdef list as_list(const int32_t *values, int32_t count):
    return [values[at] for at in range(count)]
