"""Weighted sums of the vectors around a focus."""

from libc.math cimport fabs
from libc.stdint cimport int32_t, int64_t
from libc.stdlib cimport free, malloc
from libc.string cimport memcpy, memset

from fastw2v.system._native cimport CACHE_LINE_FLOATS, prefetch

cdef enum:
    AHEAD = 4  # How many tokens before its turn a vector is fetched.


def pool(
    const float[:, ::1] vectors,
    const int32_t[::1] rows,
    const int64_t[::1] bounds,
    int64_t reach,
    double slope,
    const double[::1] weights,
    bint mean,
    float[:, ::1] out,
):
    """Fill a row of `out` for each start, focus and stop in `bounds`, which index `rows`.

    A token at distance d <= reach weighs `weights[d]`, or 1 - slope d if there are no weights.
    A row of -1 adds nothing.
    """
    cdef Py_ssize_t size = out.shape[1], number, column
    cdef int64_t start, focus, stop, at, distance, last_start = 0, last_stop = 0
    cdef bint tabled = weights is not None
    cdef double weight, total
    cdef const float* vector
    if vectors.shape[1] != size or bounds.shape[0] != 3 * out.shape[0]:
        raise ValueError("the arrays to pool do not agree in shape")
    if not 0 <= reach < (weights.shape[0] if tabled else 1LL << 62):
        raise ValueError("the reach does not fit the weights")
    if not size:
        return
    cdef double* sums = <double*>malloc(size * sizeof(double))
    if sums == NULL:
        raise MemoryError
    try:
        with nogil:
            for number in range(out.shape[0]):
                focus = bounds[3 * number + 1]
                start = max(bounds[3 * number], focus - reach, 0)
                stop = min(bounds[3 * number + 2], focus + reach + 1, rows.shape[0])
                if number and not (tabled or slope) and start == last_start and stop == last_stop:
                    memcpy(&out[number, 0], &out[number - 1, 0], size * sizeof(float))
                    continue
                last_start, last_stop = start, stop
                memset(sums, 0, size * sizeof(double))
                total = 0
                for at in range(start, stop):
                    if at + AHEAD < rows.shape[0] and 0 <= rows[at + AHEAD] < vectors.shape[0]:
                        for column in range((size - 1) // CACHE_LINE_FLOATS + 1):
                            prefetch(&vectors[rows[at + AHEAD], column * CACHE_LINE_FLOATS])
                    distance = at - focus if at > focus else focus - at
                    weight = weights[distance] if tabled else max(1 - slope * distance, 0)
                    if rows[at] < 0 or weight == 0:
                        continue
                    if rows[at] >= vectors.shape[0]:
                        raise ValueError("a key's index lies beyond the last vector")
                    vector = &vectors[rows[at], 0]
                    for column in range(size):
                        sums[column] += weight * vector[column]
                    total += fabs(weight)
                weight = 1 / total if mean and total else 1
                for column in range(size):
                    out[number, column] = <float>(weight * sums[column])
    finally:
        free(sums)
