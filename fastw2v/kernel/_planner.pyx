"""Making a chunk of text into training examples: subsampling, windows and negatives.

A whole chunk is planned before any of it is learned, so that rows can be prefetched.

Inputs that are scored apart share their example's negatives. Too many would teach those few rows
the same lesson at once, so a wide window is cut into rings by distance from the centre, and a long
list of tags likewise. Each ring is a pass over the chunk, with negatives of its own.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from fastw2v.kernel._random cimport (
    AliasEntry,
    alias_draw,
    alias_slot,
    random_below,
    random_bits,
    spread_bits,
)
from fastw2v.system._native cimport allocate, prefetch

import numpy as np

from fastw2v.kernel.network import Combine

cdef enum:  # The tables are too large to stay in the cache, so their entries are asked for early.
    DRAW_LEAD = 24
    TOKEN_LEAD = 32

CHUNK_TOKENS = CHUNK
RING_WIDTH = RING
STRAND_COUNT = STRANDS


cdef int64_t widest_gap(const int64_t[::1] offsets, int64_t gaps, int64_t total) except -1:
    """Measure the longest of `gaps` stretches, and check that they run from 0 to `total`."""
    cdef int64_t at, widest = 0
    if not (0 <= gaps == offsets.shape[0] - 1 and offsets[0] == 0 and offsets[gaps] == total):
        raise ValueError("the corpus's offsets do not match its tokens or tags")
    for at in range(gaps):
        if offsets[at + 1] < offsets[at]:
            raise ValueError("the corpus's offsets are out of order")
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
        self.longest_sentence = widest_gap(self.offsets, len(offsets) - 1, len(tokens))
        cdef double squares = 0
        cdef Py_ssize_t at
        for at in range(self.offsets.shape[0] - 1):
            squares += (<double>(self.offsets[at + 1] - self.offsets[at])) ** 2
        self.usual_length = max(squares / max(len(tokens), 1), 1)
        self.words_needed = word_rows.max(initial=-1) + 1
        if tag_rows is not None:
            self.most_tags = widest_gap(self.tag_offsets, len(offsets) - 1, len(tag_rows))
            self.tags_needed = tag_rows.max(initial=-1) + 1

    def __len__(self):
        return self.tokens.shape[0]

    def tag_shares(self, rows):
        """Give the share of the tokens that each of `rows` tags is trained on."""
        if self.tag_rows is None:
            return np.zeros(rows)
        lengths = np.diff(self.offsets).repeat(np.diff(self.tag_offsets))
        return np.bincount(self.tag_rows, lengths, rows) / max(len(self), 1)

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
        if text.words_needed > len(network.sampler.counts) or text.tags_needed > len(network.tags):
            raise ValueError("the model has keys without vectors, or lost some during training")
        self.text, self.keep = text, network.sampler.keep
        mode = network.mode
        self.alias = network.sampler.alias if mode.negative else None
        self.kept, self.is_cbow = network.sampler.kept, mode.is_cbow
        self.window, self.shrink, self.negative = mode.window, mode.shrink, mode.negative
        self.origin, self.reads_tags = text.origin, mode.reads_tags
        self.has_rings = mode.negative and mode.combine == Combine.EACH
        self.reach = min(self.window, text.longest_sentence)
        self.memory = []
        cdef int64_t steps = min(<int64_t>CHUNK, text.tokens.shape[0]) + LOOKAHEAD + 1
        cdef int64_t words = steps + 2 * <int64_t>self.reach
        self.words = <int32_t *>allocate(self.memory, words, sizeof(int32_t))
        self.in_order = <Example *>allocate(self.memory, words, sizeof(Example))
        self.examples = <Example *>allocate(self.memory, steps, sizeof(Example))
        self.negatives = <int32_t *>allocate(self.memory, steps * self.negative, sizeof(int32_t))

    cdef void plan(self, int64_t start, int64_t end, uint64_t stream, int strands) noexcept nogil:
        """Find the centre words from `start` to `end`, and the number of rings to plan for them."""
        cdef int64_t sentence, sentence_end
        cdef int32_t lead = 0, trail = 0, longest = 0, first
        self.place, self.length = self.origin + start, end - start
        self.centre_count = self.ring_count = self.example_count = 0
        self.ring = -1
        self.stream = stream
        while start < end and not self.survives(start):
            start += 1
        if start == end:
            return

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
            first = self.word_count
            self.add_sentence(start, sentence_end, sentence)
            longest = max(longest, self.word_count - first)
            start = sentence_end
            sentence += 1

        self.first_centre, self.centre_count = self.in_order + lead, self.word_count - lead - trail
        # Examples that share negatives must not share inputs: overlapping windows would lose much
        # of the analogy accuracy, and a document would meet fewer negatives than it should.
        self.strands = strands if self.centre_count >= 32 * strands else 1
        if self.reads_tags:
            self.strands = min(self.strands, self.centre_count // self.longest_run())
        cdef int32_t widest = max(min(self.window, longest - 1), (self.text.most_tags + 1) // 2, 1)
        self.ring_count = (widest + RING - 1) // RING if self.has_rings else 1
        self.ring_width = (widest + self.ring_count - 1) // self.ring_count

    cdef int32_t plan_ring(self, int32_t ring) noexcept nogil:
        """List a ring's examples and draw their negatives. Return the number of examples."""
        if ring == self.ring:
            return self.example_count
        self.ring, self.gap = ring, ring * self.ring_width
        cdef int32_t count = self.interleave(random_bits(~self.stream, self.place + 1))
        self.example_count, self.negative_count = count, 0
        if count:
            self.negative_count = self.examples[count - 1].first_negative + self.negative
        # For CBOW, one evenly spread sequence of negatives runs through the epoch; a chunk takes it
        # up about where the chunk before it left off. Other modes need independent draws: their
        # inputs meet long runs of that sequence, and would learn its pattern as if it were a topic.
        cdef uint64_t stream = random_bits(~self.stream, -<int64_t>ring)
        cdef double drawn = self.place * self.kept * self.negative / self.strands
        if self.is_cbow:
            self.draw_negatives(spread_bits(stream, <uint64_t>drawn), spread=True)
        else:
            self.draw_negatives(random_bits(stream, self.place), spread=False)
        return count

    cdef inline (int64_t, int64_t) tags_of(self, const Example *example) noexcept nogil:
        """Give the stretch of the text's `tag_rows` that an example has in this ring."""
        if self.text.tag_offsets is None:
            return 0, 0
        cdef int64_t first = self.text.tag_offsets[example.sentence] + 2 * self.gap
        cdef int64_t end = self.text.tag_offsets[example.sentence + 1]
        return min(first, end), min(first + 2 * self.ring_width, end)

    cdef int32_t longest_run(self) noexcept nogil:
        """Count the most centres in a row that have the same first tag."""
        cdef const Example *example = self.first_centre
        cdef int32_t at = 0, run = 0, longest = 1, tag, last_tag = -1, size
        cdef int64_t first
        while at < self.centre_count and self.text.tag_offsets is not None:
            size = min(example[at].after + 1, self.centre_count - at)
            first = self.text.tag_offsets[example[at].sentence]
            if first < self.text.tag_offsets[example[at].sentence + 1]:
                tag = self.text.tag_rows[first]
                run, last_tag = size + (run if tag == last_tag else 0), tag
                longest = max(longest, run)
            at += size
        return longest

    cdef bint survives(self, int64_t position) noexcept nogil:
        cdef int32_t row = self.text.word_rows[self.text.tokens[position]]
        cdef uint64_t bits = random_bits(self.stream, self.origin + position)
        return is_kept(row, &self.keep[0], self.keep.shape[0] - 1, bits)

    cdef void add_sentence(self, int64_t start, int64_t end, int64_t sentence) noexcept nogil:
        """Drop unknown and subsampled words. Each that is left has the whole sentence as window."""
        cdef int32_t first = self.word_count, count = first, row, at
        cdef int64_t position, origin = self.origin, last = self.text.tokens.shape[0] - 1
        cdef uint64_t stream = self.stream
        cdef const uint32_t *keep = &self.keep[0]
        cdef uint32_t last_keep = self.keep.shape[0] - 1
        cdef const int32_t *tokens = &self.text.tokens[0]
        cdef const int32_t *word_rows = &self.text.word_rows[0]
        cdef int32_t *words = self.words
        for position in range(start, end):
            prefetch(word_rows + tokens[min(position + TOKEN_LEAD, last)])
            # Written always and kept by counting, since the CPU cannot predict which survive.
            words[count] = row = word_rows[tokens[position]]
            count += is_kept(row, keep, last_keep, random_bits(stream, origin + position))
        for at in range(first, count):
            self.in_order[at] = Example(words[at], at, at - first, count - 1 - at, sentence, 0, 0)
        self.word_count = count

    cdef int32_t interleave(self, uint64_t stream) noexcept nogil:
        """Take examples from `strands` distant stretches in turn, sliding along the negatives.

        Each negative then serves `strands` examples in a row, one in each stretch, and is fetched
        from memory once. A turn's examples also share their window's size, which lets the CPU
        predict the loops over it. Each example's own distribution is what it would have been.
        """
        cdef const Example *firsts[STRANDS]
        cdef int32_t lengths[STRANDS]
        cdef int32_t places[STRANDS]
        cdef int32_t slides[STRANDS]
        cdef int32_t known[STRANDS]
        cdef int32_t strand, turn, starts, fresh, radius, negative = self.negative
        cdef int32_t count = self.centre_count, strands = self.strands, gap = self.gap, drawn = 0
        cdef int64_t first_tag, tag_end
        cdef const Example *turn_start
        cdef uint32_t shrinkage = self.window if self.shrink else 0
        cdef Example *example = self.examples
        for strand in range(strands):
            starts = strand * (count // strands) + min(strand, count % strands)
            firsts[strand] = self.first_centre + starts
            lengths[strand] = count // strands + (strand < count % strands)
            # Strands start anywhere and wrap, or text with a period could keep them in phase.
            starts = lengths[strand] if strand else 0
            places[strand] = random_below(random_bits(~stream, strand) >> 32, starts)
            slides[strand] = strand * negative // strands
            fresh = (strand + 1) * negative // strands - slides[strand]
            known[(strand + 1) % strands] = negative - fresh
        for turn in range((count + strands - 1) // strands):
            radius = self.window - random_below(random_bits(stream, turn) >> 32, shrinkage)
            radius, turn_start = min(radius - gap, self.ring_width), example
            for strand in range(min(strands, count - turn * strands)):
                example[0] = firsts[strand][places[strand]]
                places[strand] = places[strand] + 1 if places[strand] + 1 < lengths[strand] else 0
                example.before = max(min(example.before - gap, radius), 0)
                example.after = max(min(example.after - gap, radius), 0)
                example.first_negative = drawn + slides[strand]
                example.known_negatives = known[strand]
                if gap and not example.before + example.after:
                    first_tag, tag_end = self.tags_of(example)
                    if first_tag == tag_end:  # It has no input this far out.
                        continue
                example += 1
            drawn += negative if example != turn_start else 0
        for turn in range(LOOKAHEAD if example != self.examples else 0):
            example[turn] = (example - 1)[0]
        return example - self.examples

    cdef void draw_negatives(self, uint64_t stream, bint spread) noexcept nogil:
        if not self.negative:
            return
        cdef const AliasEntry *table = <const AliasEntry *>&self.alias[0, 0]
        cdef uint32_t size = self.alias.shape[0]
        cdef int32_t *negatives = self.negatives
        cdef int32_t at
        for at in range(self.negative_count):
            prefetch(table + alias_slot(size, draw_bits(stream, at + DRAW_LEAD, spread)))
            negatives[at] = alias_draw(table, size, draw_bits(stream, at, spread))

    def describe(self, int64_t start, int64_t end, uint64_t stream, int strands=STRANDS):
        """List (sentence, centre, left, right, negatives, tags) in training order."""
        cdef int64_t last = min(start + CHUNK, self.text.tokens.shape[0])
        if not (0 <= start <= end <= last and 0 < strands <= STRANDS):
            raise ValueError("not a chunk of this text")
        self.plan(start, end, stream, strands)
        cdef Example e
        described = []
        for ring in reversed(range(self.ring_count)):
            for at in range(self.plan_ring(ring)):
                e = self.examples[at]
                first_tag, tag_end = self.tags_of(&e)
                described.append((
                    e.sentence,
                    e.word,
                    as_list(self.words + e.centre - self.gap - e.before, e.before),
                    as_list(self.words + e.centre + self.gap + 1, e.after),
                    as_list(self.negatives + e.first_negative, self.negative),
                    [self.text.tag_rows[tag] for tag in range(first_tag, tag_end)],
                ))
        return described


cdef inline uint64_t draw_bits(uint64_t stream, uint64_t number, bint spread) noexcept nogil:
    return spread_bits(stream, number) if spread else random_bits(stream, number)


cdef inline bint is_kept(
    int32_t row, const uint32_t *keep, uint32_t last_keep, uint64_t bits
) noexcept nogil:
    return (row >= 0) & ((bits >> 32) <= keep[min(<uint32_t>row, last_keep)])


cdef list as_list(const int32_t *values, int32_t count):
    return [values[at] for at in range(count)]
