"""Kernels of nearest-neighbour search: cosines, and choosing the best of many scores."""

from libc.stdint cimport int64_t


cdef extern from "cosine.h" nogil:
    void fastw2v_cosines(const float *rows, size_t count, size_t size, const float *query,
                         float *out)


cdef enum:
    RUN = 64  # Scores are tested a run at a time, in a loop that compilers vectorise.


def cosines(const float[:, ::1] vectors, const float[::1] query, float[::1] out):
    """Write each row's cosine with the unit vector `query`; 0 for a zero row."""
    if query.shape[0] != vectors.shape[1] or out.shape[0] != vectors.shape[0]:
        raise ValueError("the query or the output does not fit the vectors")
    if vectors.shape[0] and vectors.shape[1]:
        with nogil:
            fastw2v_cosines(&vectors[0, 0], vectors.shape[0], vectors.shape[1], &query[0], &out[0])


cdef inline bint any_above(const float *scores, Py_ssize_t count, float bar) noexcept nogil:
    cdef Py_ssize_t i
    cdef int above = 0
    if count < RUN:
        return True
    for i in range(RUN):
        above += scores[i] > bar
    return above


cdef inline bint worse(float a, int64_t a_row, float b, int64_t b_row) noexcept nogil:
    return a < b or (a == b and a_row > b_row)


cdef void replace_worst(float *scores, int64_t *rows, Py_ssize_t size, float score,
                        int64_t row) noexcept nogil:
    """Put an entry in place of the root of a heap that has the worst entry on top."""
    cdef Py_ssize_t at = 0, child = 1
    while child < size:
        if child + 1 < size and worse(scores[child + 1], rows[child + 1], scores[child],
                                      rows[child]):
            child += 1
        if not worse(scores[child], rows[child], score, row):
            break
        scores[at], rows[at] = scores[child], rows[child]
        at, child = child, 2 * child + 1
    scores[at], rows[at] = score, row


cdef check_heaps(float[:, ::1] scores, int64_t[:, ::1] rows, Py_ssize_t count):
    if not (scores.shape[0] == rows.shape[0] == count and scores.shape[1] == rows.shape[1] > 0):
        raise ValueError("there must be one heap, not empty, for each query")


def keep_best(const float[:, ::1] scores, int64_t first_row, float[:, ::1] best_scores,
              int64_t[:, ::1] best_rows):
    """Offer each query's scores, of the rows from `first_row` on, to its heap. NaN never enters."""
    cdef Py_ssize_t query, run, start, i, count = scores.shape[1]
    check_heaps(best_scores, best_rows, scores.shape[0])
    with nogil:
        for query in range(scores.shape[0]):
            for run in range((count + RUN - 1) // RUN):
                start = run * RUN
                if not any_above(&scores[query, start], count - start, best_scores[query, 0]):
                    continue
                for i in range(start, min(start + RUN, count)):
                    if scores[query, i] > best_scores[query, 0]:
                        replace_worst(&best_scores[query, 0], &best_rows[query, 0],
                                      best_rows.shape[1], scores[query, i], first_row + i)


def sort_best(float[:, ::1] scores, int64_t[:, ::1] rows):
    """Turn each heap into a list with the best first, and the earlier row first in a tie."""
    cdef Py_ssize_t query, last
    cdef float score
    cdef int64_t row
    check_heaps(scores, rows, scores.shape[0])
    with nogil:
        for query in range(scores.shape[0]):
            for last in range(scores.shape[1] - 1, 0, -1):
                score, row = scores[query, last], rows[query, last]
                scores[query, last], rows[query, last] = scores[query, 0], rows[query, 0]
                replace_worst(&scores[query, 0], &rows[query, 0], last, score, row)


cdef inline float analogy_score(float a, float b, float c, bint multiply) noexcept nogil:
    if multiply:  # 3CosMul: the cosines are moved to [0, 1] first.
        return (1 + b) * (1 + c) / (2 * (1 + a) + <float>4e-6)
    return b + c - a


def keep_best_answers(const float[:, ::1] cosines, const int64_t[::1] words,
                      const int64_t[::1] candidates, const int64_t[:, ::1] questions,
                      bint multiply, float[::1] best_scores, int64_t[::1] best_words):
    """Improve the answers to "a is to b as c is to what?" with a block of candidates.

    `cosines[i, j]` is between `words[i]` and `candidates[j]`. A question holds three values of i,
    and is never answered with one of its own words.
    """
    cdef Py_ssize_t q, run, start, i, count = candidates.shape[0]
    cdef const float *a
    cdef const float *b
    cdef const float *c
    cdef float scores[RUN]
    cdef int64_t word
    if not (cosines.shape[0] == words.shape[0] and cosines.shape[1] == count > 0
            and questions.shape[1] == 3
            and questions.shape[0] == best_scores.shape[0] == best_words.shape[0]):
        raise ValueError("the questions, words and cosines do not fit one another")
    with nogil:
        for q in range(questions.shape[0]):
            for i in range(3):
                if not 0 <= questions[q, i] < words.shape[0]:
                    raise IndexError("a question names a word that has no cosines")
            for run in range((count + RUN - 1) // RUN):
                start = run * RUN
                a = &cosines[questions[q, 0], start]
                b = &cosines[questions[q, 1], start]
                c = &cosines[questions[q, 2], start]
                for i in range(min(RUN, count - start)):
                    scores[i] = analogy_score(a[i], b[i], c[i], multiply)
                if not any_above(scores, count - start, best_scores[q]):
                    continue
                for i in range(min(RUN, count - start)):
                    word = candidates[start + i]
                    if (scores[i] > best_scores[q] and word != words[questions[q, 0]]
                            and word != words[questions[q, 1]] and word != words[questions[q, 2]]):
                        best_scores[q], best_words[q] = scores[i], word
