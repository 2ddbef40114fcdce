"""One worker's walk over a text, without the GIL, and the counters that all workers share."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memcpy, memset

from fastw2v.kernel._planner cimport CHUNK
from fastw2v.kernel._random cimport random_bits, start_vector
from fastw2v.kernel._tile cimport Likelihood, likelihood_loss
from fastw2v.system._native cimport allocate, counter_add, counter_read

cdef enum:
    # Documents claimed at a time. Results that share a cache line then come from one worker.
    DOCUMENT_GROUP = 4


@cython.final
cdef class Progress:
    """How far the workers have got, and whether they should stop."""

    def __cinit__(self):
        self.memory = []
        self.stops = <int64_t *>allocate(self.memory, 1, sizeof(int64_t))
        self.stops[0] = 0

    def stop(self):
        """Make every worker return after its current step."""
        counter_add(self.stops, 1)

    @property
    def diverged(self):
        return counter_read(&self.divergences) > 0

    @property
    def tokens(self):
        """Tokens read so far."""
        return counter_read(&self.token_count)

    @property
    def examples(self):
        """Tokens trained so far: those in the vocabulary that subsampling kept."""
        return counter_read(&self.example_count)


@cython.final
cdef class Tickets:
    """The numbers in a range, of chunks or documents, each of which one worker takes."""

    def __cinit__(self, numbers):
        self.next, self.end = numbers.start, numbers.stop

    cdef int64_t take(self, Progress progress, int64_t count) noexcept nogil:
        """Return the first of the next `count`, which is past the end if there is no more work."""
        return self.end if counter_read(progress.stops) else counter_add(&self.next, count)


@cython.final
cdef class Walker:
    """Plans and learns stretches of `text`. `views` are of the matrices in `network.trained`."""

    def __init__(
        self, Text text not None, network, views, Progress progress not None, limits=None,
        *, learns, keeps_loss,
    ):
        self.text, self.progress, self.planner = text, progress, Planner(text, network)
        self.chooser = Chooser(self.planner, network, views, learns)
        self.learner = Learner(self.chooser, network, limits)
        if keeps_loss:
            self.learner.step.likelihood = &self.learner.likelihood

    @property
    def loss(self):
        return likelihood_loss(&self.learner.likelihood)

    cdef void train(
        self, int64_t start, int64_t end, uint64_t stream, float rate, int strands
    ) noexcept nogil:
        """Learn from the tokens between `start` and `end`, which are a chunk at most."""
        self.planner.plan(start, end, stream, strands)
        self.learn(rate)

    cdef void announce(self) noexcept nogil:
        """Tell the views of every row that the plan will train, and train none."""
        cdef int32_t ring
        if self.planner.ring_count:
            self.chooser.locate_words()
        for ring in range(self.planner.ring_count):
            self.planner.plan_ring(ring)
            self.chooser.locate_negatives()

    cdef void learn(self, float rate) noexcept nogil:
        """Train the plan."""
        cdef int32_t ring
        if self.planner.ring_count:
            self.chooser.locate_words()
        # From the outside in, which leaves the ring that has every example for `Curvatures`.
        for ring in range(self.planner.ring_count - 1, -1, -1):
            if not self.learner.learn(self.planner.plan_ring(ring), rate, self.progress.stops):
                counter_add(&self.progress.divergences, 1)
                counter_add(self.progress.stops, 1)
            if counter_read(self.progress.stops):
                break
        self.chooser.words.release()
        if self.chooser.learns:
            counter_add(&self.progress.token_count, self.planner.length)
            counter_add(&self.progress.example_count, self.planner.centre_count)

    def infer(self, Tickets todo not None, seed, const float[::1] rates, float[:, ::1] vectors):
        """Fit a row of `vectors` to each document, at one rate an epoch."""
        cdef int64_t first, document
        cdef uint64_t stream = seed
        cdef int size = vectors.shape[1]
        self.chooser.document = <float *>allocate(self.learner.memory, size, sizeof(float))
        with nogil:
            while (first := todo.take(self.progress, DOCUMENT_GROUP)) < todo.end:
                for document in range(first, min(first + DOCUMENT_GROUP, todo.end)):
                    self.infer_document(document, stream, rates)
                    memcpy(&vectors[document, 0], self.chooser.document, size * sizeof(float))

    def score(self, Tickets todo not None, float[::1] log_likelihoods):
        """Measure each sentence's log-likelihood."""
        cdef int64_t first, sentence
        self.learner.step.likelihood = &self.learner.likelihood
        with nogil:
            while (first := todo.take(self.progress, DOCUMENT_GROUP)) < todo.end:
                for sentence in range(first, min(first + DOCUMENT_GROUP, todo.end)):
                    self.learner.likelihood = Likelihood(0, 1)
                    self.walk_sentence(sentence, 0, 0)
                    log_likelihoods[sentence] = -likelihood_loss(&self.learner.likelihood)

    cdef void infer_document(
        self, int64_t document, uint64_t seed, const float[::1] rates
    ) noexcept nogil:
        # Random numbers follow from the known words, so equal documents get equal vectors.
        cdef uint64_t stream = seed
        cdef int64_t position, epoch, known = 0
        cdef int32_t row
        for position in range(self.text.offsets[document], self.text.offsets[document + 1]):
            row = self.text.word_rows[self.text.tokens[position]]
            stream = random_bits(stream, row + 1)
            known += row >= 0
        if not known:
            memset(self.chooser.document, 0, self.learner.size * sizeof(float))
            return
        start_vector(self.chooser.document, self.learner.size, 1, ~stream)
        for epoch in range(rates.shape[0]):
            self.walk_sentence(document, random_bits(stream, epoch), rates[epoch])

    cdef void walk_sentence(self, int64_t sentence, uint64_t stream, float rate) noexcept nogil:
        """Walk one sentence as if it were the whole text."""
        cdef int64_t start = self.text.offsets[sentence], end = self.text.offsets[sentence + 1]
        self.planner.origin = -start
        while start < end and not counter_read(self.progress.stops):
            self.train(start, min(start + CHUNK, end), stream, rate, 1)
            start += CHUNK
