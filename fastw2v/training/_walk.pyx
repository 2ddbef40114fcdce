"""The walk over a text. Workers claim its pieces from a shared counter, without the GIL."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memcpy, memset

from fastw2v.training._buffers cimport allocate
from fastw2v.training._chooser cimport Chooser
from fastw2v.training._examples cimport CHUNK, LANES, Planner, Text
from fastw2v.training._learner cimport Learner
from fastw2v.training._random cimport random_bits, start_vector
from fastw2v.training._tile cimport Likelihood, counter_add, counter_read, likelihood_loss

cdef enum:
    # Documents claimed at a time. Results that share a cache line then come from one worker.
    DOCUMENT_GROUP = 4


@cython.final
cdef class Job:
    """The pieces from `first` to `end`, chunks or documents, and how far the workers have got."""

    cdef int64_t next, end, stopped, diverged_count, token_count, example_count

    def __init__(self, int64_t first, int64_t end):
        self.next, self.end = first, end

    def stop(self):
        """Make every worker return after its current step."""
        counter_add(&self.stopped, 1)

    @property
    def diverged(self):
        return counter_read(&self.diverged_count) > 0

    @property
    def tokens(self):
        """Tokens read so far."""
        return counter_read(&self.token_count)

    @property
    def examples(self):
        """Tokens trained so far: those in the vocabulary that subsampling kept."""
        return counter_read(&self.example_count)

    cdef int64_t claim(self, int64_t pieces) noexcept nogil:
        """Return the first of the next `pieces`, which is past the end if there is no more work."""
        return self.end if counter_read(&self.stopped) else counter_add(&self.next, pieces)


@cython.final
cdef class Walker:
    """One worker's walk."""

    cdef Planner planner
    cdef Chooser chooser
    cdef Learner learner
    cdef Text text

    def __init__(self, Text text not None, network, privacy, bint learns, bint keeps_loss):
        self.text, self.planner = text, Planner(text, network)
        self.chooser = Chooser(self.planner, network, learns, privacy)
        self.learner = Learner(self.chooser, network)
        if keeps_loss:
            self.learner.step.likelihood = &self.learner.likelihood

    @property
    def loss(self):
        return likelihood_loss(&self.learner.likelihood)

    def train(self, Job job not None, schedule):
        """Train chunks, which are numbered from the start of the epoch, until none is left."""
        cdef uint64_t stream = schedule.stream
        cdef double first_rate = schedule.first_rate, last_rate = schedule.last_rate
        cdef double tokens = schedule.tokens, progress
        cdef int64_t chunk, start, end, done = 0
        with nogil:
            while (chunk := job.claim(1)) < job.end:
                if done:
                    self.merge_rows(done)
                start = max(chunk * CHUNK - self.text.origin, 0)
                end = min((chunk + 1) * CHUNK - self.text.origin, self.text.tokens.shape[0])
                progress = min(chunk * CHUNK / tokens, 1.0)
                counter_add(&job.example_count, self.walk(
                    job, start, end, stream, first_rate + (last_rate - first_rate) * progress, LANES
                ))
                counter_add(&job.token_count, end - start)
                done += 1
            self.merge_rows(0)

    def infer(self, Job job not None, uint64_t seed, const float[::1] rates, float[:, ::1] vectors):
        """Fit a row of `vectors` to each document, at one rate an epoch."""
        cdef int64_t first, document
        cdef int size = vectors.shape[1]
        self.chooser.document = <float *>allocate(self.learner.memory, size, sizeof(float))
        with nogil:
            while (first := job.claim(DOCUMENT_GROUP)) < job.end:
                for document in range(first, min(first + DOCUMENT_GROUP, job.end)):
                    self.infer_document(job, document, seed, rates)
                    memcpy(&vectors[document, 0], self.chooser.document, size * sizeof(float))

    def score(self, Job job not None, float[::1] log_likelihoods):
        """Measure each sentence's log-likelihood."""
        cdef int64_t first, sentence
        self.learner.step.likelihood = &self.learner.likelihood
        with nogil:
            while (first := job.claim(DOCUMENT_GROUP)) < job.end:
                for sentence in range(first, min(first + DOCUMENT_GROUP, job.end)):
                    self.learner.likelihood = Likelihood(0, 1)
                    self.walk_sentence(job, sentence, 0, 0)
                    log_likelihoods[sentence] = -likelihood_loss(&self.learner.likelihood)

    cdef void infer_document(
        self, Job job, int64_t document, uint64_t seed, const float[::1] rates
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
        start_vector(self.chooser.document, self.learner.size, ~stream)
        for epoch in range(rates.shape[0]):
            self.walk_sentence(job, document, random_bits(stream, epoch), rates[epoch])

    cdef void walk_sentence(
        self, Job job, int64_t sentence, uint64_t stream, float rate
    ) noexcept nogil:
        """Walk one sentence as if it were the whole text."""
        cdef int64_t start = self.text.offsets[sentence], end = self.text.offsets[sentence + 1]
        self.planner.origin = -start
        while start < end and not counter_read(&job.stopped):
            self.walk(job, start, min(start + CHUNK, end), stream, rate, 1)
            start += CHUNK

    cdef int32_t walk(
        self, Job job, int64_t start, int64_t end, uint64_t stream, float rate, int lanes
    ) noexcept nogil:
        cdef int32_t count = self.planner.plan(start, end, stream, lanes)
        if not self.learner.learn(count, rate, &job.stopped):
            counter_add(&job.diverged_count, 1)
            counter_add(&job.stopped, 1)
        return count

    cdef void merge_rows(self, int64_t chunks) noexcept nogil:
        self.chooser.words.merge(chunks)
        self.chooser.sampled.merge(chunks)
        self.chooser.nodes.merge(chunks)
